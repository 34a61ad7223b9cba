// Turns a glTF primitive into a mesh of floats and triangles.
#include "gltf/scene.h"

enum {
    MODE_TRIANGLES = 4,
    MODE_STRIP = 5,
    MODE_FAN = 6
};

sunder_result sio_read_attribute(mesh_reader *reader, const json_t *attributes, const char *name,
                                 size_t components, uint32_t vertex_count, sunder_view *view)
{
    loader *load = reader->load;
    *view = (sunder_view){0};
    if (!json_object_get(attributes, name))
        return SUNDER_OK;
    accessor source;
    size_t index = get_size(attributes, name, 0);
    TRY(sio_get_accessor(load, index, &source));
    CHECK(load->context, source.count >= vertex_count, "%s has %zu elements for %u vertices", name,
          source.count, vertex_count);
    CHECK(load->context, source.components == components || (source.components == 3 && components == 4),
          "%s has %zu components, not %zu", name, source.components, components);
    if (source.component_type == GL_FLOAT && source.data && !source.sparse_count &&
        source.components == components) {
        *view = (sunder_view){source.data, source.stride};
        return SUNDER_OK;
    }
    if (reader->converted[index].components != components) {
        float *floats;
        TRY(ALLOCATE_BUDGETED(load, &load->model->memory, floats, source.count * components));
        sio_read_floats(&source, components, floats);
        reader->converted[index] = (struct converted){floats, components};
    }
    *view = (sunder_view){reader->converted[index].data, components * sizeof(float)};
    return SUNDER_OK;
}

sunder_result sio_read_morph_offsets(mesh_reader *reader, const json_t *target, const char *name,
                                     uint32_t vertex_count, sunder_view *view)
{
    const json_t *source = referenced_item(reader->load->model, "accessors", target, name);
    *view = (sunder_view){0};
    if (source && !json_object_get(source, "bufferView") && !json_object_get(source, "sparse"))
        return SUNDER_OK;
    return sio_read_attribute(reader, target, name, 3, vertex_count, view);
}

static sunder_result read_indices(mesh_reader *reader, size_t index, sunder_mesh *mesh)
{
    loader *load = reader->load;
    accessor source;
    TRY(sio_get_accessor(load, index, &source));
    size_t type = source.component_type;
    CHECK(load->context,
          source.components == 1 &&
              (type == GL_UNSIGNED_BYTE || type == GL_UNSIGNED_SHORT || type == GL_UNSIGNED_INT),
          "its indices are not unsigned integers");
    if (!reader->converted[index].data || reader->converted[index].components) {
        uint32_t *indices;
        TRY(ALLOCATE_BUDGETED(load, &load->model->memory, indices, source.count));
        sio_read_indices(&source, indices);
        reader->converted[index] = (struct converted){indices, 0};
    }
    const uint32_t *indices = mesh->indices = reader->converted[index].data;
    mesh->index_count = (uint32_t)source.count;
    for (size_t i = 0; i < source.count; i++)
        CHECK(load->context, indices[i] < mesh->vertex_count,
              "index %zu is %u, but there are only %u vertices", i, indices[i], mesh->vertex_count);
    return SUNDER_OK;
}

static sunder_result convert_to_triangle_list(loader *load, size_t mode, sunder_mesh *mesh)
{
    const uint32_t *source = mesh->indices;
    uint32_t *indices, count = mesh->index_count < 3 ? 0 : mesh->index_count - 2;
    TRY(ALLOCATE_BUDGETED(load, &load->model->memory, indices, 3 * (size_t)count));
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

// Reads PREFIX_0, PREFIX_1 and so on into `views`, until one is missing.
static sunder_result read_attribute_sets(mesh_reader *reader, const json_t *attributes, const char *prefix,
                                         size_t components, uint32_t vertex_count, sunder_view *views,
                                         int limit)
{
    for (int set = 0; set < limit; set++) {
        const char *name = LABEL("%s_%d", prefix, set);
        TRY(sio_read_attribute(reader, attributes, name, components, vertex_count, &views[set]));
        if (!views[set].data)
            break;
    }
    return SUNDER_OK;
}

sunder_result sio_read_primitive(mesh_reader *reader, const json_t *primitive, sunder_mesh *mesh)
{
    const sunder_model *model = reader->load->model;
    const json_t *attributes = json_object_get(primitive, "attributes");
    size_t mode = get_size(primitive, "mode", MODE_TRIANGLES);
    *mesh = sunder_mesh_default();
    if (mode < MODE_TRIANGLES || mode > MODE_FAN || !json_object_get(attributes, "POSITION"))
        return SUNDER_OK;

    accessor positions;
    TRY(sio_get_accessor(reader->load, get_size(attributes, "POSITION", 0), &positions));
    uint32_t count = mesh->vertex_count = mesh->index_count = (uint32_t)positions.count;
    TRY(sio_read_attribute(reader, attributes, "POSITION", 3, count, &mesh->positions));
    TRY(sio_read_attribute(reader, attributes, "NORMAL", 3, count, &mesh->normals));
    TRY(sio_read_attribute(reader, attributes, "TANGENT", 4, count, &mesh->tangents));
    TRY(read_attribute_sets(reader, attributes, "TEXCOORD", 2, count, mesh->uvs, SUNDER_MAX_UV_SETS));
    TRY(read_attribute_sets(reader, attributes, "COLOR", 4, count, mesh->colors, SUNDER_MAX_COLOR_SETS));
    if (json_object_get(primitive, "indices"))
        TRY(read_indices(reader, get_size(primitive, "indices", 0), mesh));
    if (mode != MODE_TRIANGLES)
        TRY(convert_to_triangle_list(reader->load, mode, mesh));
    mesh->index_count -= mesh->index_count % 3;
    if (!mesh->indices)
        mesh->vertex_count = mesh->index_count;

    size_t material = get_size(primitive, "material", model->info.material_count);
    const char *name = sunder_model_get_name(model, SUNDER_MODEL_MATERIALS, (uint32_t)material);
    CHECK(reader->load->context, name || !json_object_get(primitive, "material"),
          "it refers to a material that does not exist");
    mesh->render_material = (uint32_t)material;
    mesh->render_material_name = name ? name : "default";
    return SUNDER_OK;
}
