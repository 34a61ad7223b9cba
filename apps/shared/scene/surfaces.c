// The snow on a stage.
#include "shared/scene/stage.h"

// A field without a size reaches this many radii of the scene past it, and this many metres more.
#define FIELD_RADII 2
#define FIELD_MARGIN 4

void stage_add_surface(stage *scene, sunder_surface_desc desc, bool is_placed)
{
    stage_surface made = {desc, *desc.substance, .is_placed = is_placed};
    APPEND(scene->surfaces, made);
}

sunder_result stage_load_surface(stage *scene, const sunder_scene_surface *given, bool allow_outside)
{
    stage_add_surface(scene, *given->desc, given->is_placed || given->path);
    stage_surface *own = &scene->surfaces.items[scene->surfaces.count - 1];
    if (!given->path)
        return SUNDER_OK;
    sunder_load_desc desc = load_options(allow_outside);
    TRY(sunder_model_load(scene->context, given->path, &desc, &own->model));
    own->desc.meshes = sunder_model_get_info(own->model)->meshes;
    own->desc.mesh_count = sunder_model_get_info(own->model)->mesh_count;
    return own->desc.mesh_count
               ? SUNDER_OK
               : fail_in(scene->context, given->path,
                         sunder_context_fail(scene->context, SUNDER_INVALID_DATA, "it has no triangles"));
}

sunder_box surface_bounds(sunder_box bounds, const stage_surface *own)
{
    const sunder_surface_desc *desc = &own->desc;
    for (uint32_t i = 0; i < desc->mesh_count; i++)
        bounds = bounds_with_mesh(bounds, &desc->meshes[i], &desc->transform);
    dvec3 half = {desc->size_x > 0 ? desc->size_x / 2 : FIELD_MARGIN, 0,
                  desc->size_z > 0 ? desc->size_z / 2 : FIELD_MARGIN};
    for (int corner = 0; !desc->mesh_count && corner < 8; corner++)
        bounds = box_including(
            bounds, transform_point(&desc->transform, box_corner((sunder_box){negate(half), half}, corner)));
    return bounds;
}

// The engine's height fields are square, so the map's border is drawn out to fill one.
static sunder_result add_hills(stage *scene, const sunder_surface_desc *desc)
{
    sunder_physics *physics = scene->physics;
    uint32_t columns = desc->height_columns, rows = desc->height_rows, side = columns > rows ? columns : rows;
    float *heights = zeroed((size_t)side * side, sizeof *heights);
    for (uint32_t i = 0; i < side * side; i++)
        heights[i] = desc->heights[(i / side < rows ? i / side : rows - 1) * columns +
                                   (i % side < columns ? i % side : columns - 1)];
    sunder_child field = {
        physics->create_height_field(physics->self, heights, side, (float)desc->height_spacing),
        .rotation = {0, 0, 0, 1}, (float)desc->transform.scale};
    free(heights);
    sunder_body_desc body = sunder_body_desc_default();
    body.children = &field;
    body.child_count = 1;
    body.state.position = transform_point(
        &desc->transform, scale((dvec3){columns - 1, 0, rows - 1}, -desc->height_spacing / 2));
    body.state.rotation = desc->transform.rotation;
    return field.shape && physics->create_body(physics->self, &body)
               ? SUNDER_OK
               : sunder_context_fail(scene->context, SUNDER_INVALID_DATA,
                                     "the physics engine refuses the heights of a surface");
}

sunder_result stage_lay_surfaces(stage *scene)
{
    for (stage_surface *own = scene->surfaces.items;
         own && own < scene->surfaces.items + scene->surfaces.count; own++) {
        sunder_surface_desc desc = own->desc;
        dvec3 middle = box_centre(scene->bounds);
        desc.substance = &own->substance;
        desc.transform.position = own->is_placed ? sub(desc.transform.position, scene->offset)
                                                 : (dvec3){middle.x, scene->settings.ground, middle.z};
        if (desc.size_x == 0 || desc.size_z == 0)
            desc.size_x = desc.size_z = 2 * ((1 + FIELD_RADII) * box_radius(scene->bounds) + FIELD_MARGIN);
        TRY(sunder_snow_add_surface(scene->context, scene->snow, &desc, &own->surface));
        TRY(desc.heights && scene->physics->create_height_field ? add_hills(scene, &desc) : SUNDER_OK);
    }
    return SUNDER_OK;
}

double stage_ground_at(const stage *scene, dvec3 point)
{
    sunder_snow_sample under = sunder_snow_sample_default();
    return sunder_snow_get_sample(scene->snow, point, 1, &under) ? under.point.y - under.depth
                                                                 : scene->settings.ground;
}
