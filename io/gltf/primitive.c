// Turns a glTF primitive into a mesh of floats and triangles.
#include "gltf/scene.h"

enum {
    MODE_TRIANGLES = 4,
    MODE_STRIP = 5,
    MODE_FAN = 6
};

sunder_result sio_attribute(placer *place, const json_t *attributes, const char *name, size_t components,
                            uint32_t vertex_count, sunder_view *view)
{
    loader *load = place->load;
    *view = (sunder_view){0};
    if (!json_object_get(attributes, name))
        return SUNDER_OK;
    accessor source;
    size_t index = size_of(attributes, name, 0);
    TRY(sio_accessor(load, index, &source));
    CHECK(load->context, source.count >= vertex_count, "%s has %zu elements for %u vertices", name,
          source.count, vertex_count);
    CHECK(load->context, source.components == components || (source.components == 3 && components == 4),
          "%s has %zu components, not %zu", name, source.components, components);
    if (source.component_type == GL_FLOAT && source.data && !source.sparse_count &&
        source.components == components) {
        *view = (sunder_view){source.data, source.stride};
        return SUNDER_OK;
    }
    if (place->converted[index].components != components) {
        float *floats;
        TRY(UNFOLD(load, &load->model->memory, floats, source.count * components));
        sio_read_floats(&source, components, floats);
        place->converted[index] = (struct converted){floats, components};
    }
    *view = (sunder_view){place->converted[index].data, components * sizeof(float)};
    return SUNDER_OK;
}

static sunder_result read_indices(placer *place, size_t index, sunder_mesh *mesh)
{
    loader *load = place->load;
    accessor source;
    TRY(sio_accessor(load, index, &source));
    size_t type = source.component_type;
    CHECK(load->context,
          source.components == 1 &&
              (type == GL_UNSIGNED_BYTE || type == GL_UNSIGNED_SHORT || type == GL_UNSIGNED_INT),
          "its indices are not unsigned integers");
    if (!place->converted[index].data || place->converted[index].components) {
        uint32_t *indices;
        TRY(UNFOLD(load, &load->model->memory, indices, source.count));
        sio_read_indices(&source, indices);
        place->converted[index] = (struct converted){indices, 0};
    }
    const uint32_t *indices = mesh->indices = place->converted[index].data;
    mesh->index_count = (uint32_t)source.count;
    for (size_t i = 0; i < source.count; i++)
        CHECK(load->context, indices[i] < mesh->vertex_count,
              "index %zu is %u, but there are only %u vertices", i, indices[i], mesh->vertex_count);
    return SUNDER_OK;
}

static sunder_result unroll(loader *load, size_t mode, sunder_mesh *mesh)
{
    const uint32_t *source = mesh->indices;
    uint32_t *indices, count = mesh->index_count < 3 ? 0 : mesh->index_count - 2;
    TRY(UNFOLD(load, &load->model->memory, indices, 3 * (size_t)count));
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t strip[3] = {i, i + 1 + i % 2, i + 2 - i % 2}, fan[3] = {i + 1, i + 2, 0};
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t corner = mode == MODE_STRIP ? strip[k] : fan[k];
            indices[3 * i + k] = source ? source[corner] : corner;
        }
    }
    mesh->indices = indices;
    mesh->index_count = 3 * count;
    return SUNDER_OK;
}

static sunder_result read_sets(placer *place, const json_t *attributes, const char *prefix, size_t components,
                               uint32_t vertex_count, sunder_view *views, int limit)
{
    char name[32];
    for (int set = 0; set < limit; set++) {
        snprintf(name, sizeof name, "%s_%d", prefix, set);
        TRY(sio_attribute(place, attributes, name, components, vertex_count, &views[set]));
        if (!views[set].data)
            break;
    }
    return SUNDER_OK;
}

sunder_result sio_read_primitive(placer *place, const json_t *primitive, sunder_mesh *mesh)
{
    const sunder_model *model = place->load->model;
    const json_t *attributes = json_object_get(primitive, "attributes");
    size_t mode = size_of(primitive, "mode", MODE_TRIANGLES);
    *mesh = sunder_mesh_default();
    if (mode < MODE_TRIANGLES || mode > MODE_FAN || !json_object_get(attributes, "POSITION"))
        return SUNDER_OK;

    accessor positions;
    TRY(sio_accessor(place->load, size_of(attributes, "POSITION", 0), &positions));
    uint32_t count = mesh->vertex_count = mesh->index_count = (uint32_t)positions.count;
    TRY(sio_attribute(place, attributes, "POSITION", 3, count, &mesh->positions));
    TRY(sio_attribute(place, attributes, "NORMAL", 3, count, &mesh->normals));
    TRY(sio_attribute(place, attributes, "TANGENT", 4, count, &mesh->tangents));
    TRY(read_sets(place, attributes, "TEXCOORD", 2, count, mesh->uvs, SUNDER_MAX_UV_SETS));
    TRY(read_sets(place, attributes, "COLOR", 4, count, mesh->colors, SUNDER_MAX_COLOR_SETS));
    if (json_object_get(primitive, "indices"))
        TRY(read_indices(place, size_of(primitive, "indices", 0), mesh));
    if (mode != MODE_TRIANGLES)
        TRY(unroll(place->load, mode, mesh));
    mesh->index_count -= mesh->index_count % 3;
    if (!mesh->indices)
        mesh->vertex_count = mesh->index_count;

    size_t material = size_of(primitive, "material", model->info.material_count);
    CHECK(place->load->context,
          material < model->info.material_count || !json_object_get(primitive, "material"),
          "it refers to a material that does not exist");
    mesh->render_material = (uint32_t)material;
    mesh->render_material_name =
        material < model->info.material_count
            ? sunder_model_get_name(model, SUNDER_MODEL_MATERIALS, mesh->render_material)
            : "default";
    return SUNDER_OK;
}
