// Measures and scales a model, and warns if its unit does not look like the metre.
#include "gltf/model.h"
#include "math/affine.h"

// In metres. Few props are larger, and nearly every STL is in millimetres.
#define USUAL_SIZE 50
#define USUAL_STL_SIZE 10

sunder_box sio_bound_meshes(const sunder_mesh *meshes, uint32_t count)
{
    box bounds = empty_box();
    for (const sunder_mesh *mesh = meshes; count-- > 0; mesh++) {
        size_t stride = mesh->positions.stride ? mesh->positions.stride : 3 * sizeof(float);
        affine to_world = affine_from_doubles(mesh->transform);
        for (uint32_t i = 0; i < mesh->vertex_count; i++) {
            float local[3];
            memcpy(local, (const char *)mesh->positions.data + i * stride, sizeof local);
            bounds = box_including(bounds, affine_point(&to_world, load3(local)));
        }
    }
    return bounds;
}

void sunder_model_warn_about_units(sunder_context *context, const sunder_model *model,
                                   const sunder_mesh *meshes, uint32_t mesh_count)
{
    double extent = box_max_extent(sio_bound_meshes(meshes, mesh_count));
    if (!model->info.chunk_count &&
        extent > (sio_has_extension(model->path, ".stl") ? USUAL_STL_SIZE : USUAL_SIZE))
        sio_warn(
            context,
            "%s: it is %.0f m across; if it is in millimetres, `sunder convert` or `sunder fracture` it with "
            "--scale 0.001, and if in centimetres with 0.01",
            model->path, extent);
}

sunder_result sunder_model_scale(sunder_context *context, sunder_model *model, double factor)
{
    const char *name;
    bool is_baked = model->info.chunk_count;
    for (uint32_t i = 0; (name = sunder_model_get_name(model, SUNDER_MODEL_EXTENSIONS, i)); i++)
        is_baked |= strncmp(name, "SUNDER_", 7) == 0;
    CHECK(context, !is_baked, "%s: it is baked; scale its source", model->path);
    // A node may be a root of several scenes, but the child of only one node.
    json_t *scenes = get_list(model, "scenes");
    CHECK(context, json_array_size(scenes) == 1,
          "%s: only a model with one scene can be scaled, and it has %zu", model->path,
          json_array_size(scenes));
    json_t *node = json_pack("{sss[fff]}", "name", "scale", "scale", factor, factor, factor);
    return prefix_error(context, model->path, sio_add_scene_root(model, json_array_get(scenes, 0), node));
}
