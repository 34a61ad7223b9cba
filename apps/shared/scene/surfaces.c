// Adds, measures and creates a scene's snow surfaces.
#include "shared/scene/runner.h"

// A field without a size reaches this many radii of the scene past it, and this many metres more.
#define FIELD_RADII 2
#define FIELD_MARGIN 4

void scene_add_surface(scene_runner *scene, sunder_surface_desc desc, bool is_placed)
{
    APPEND(scene->surfaces, (scene_surface){desc, *desc.substance, .is_placed = is_placed});
}

sunder_box box_including_surface(sunder_box bounds, const scene_surface *surface)
{
    const sunder_surface_desc *desc = &surface->desc;
    for (uint32_t i = 0; i < desc->mesh_count; i++)
        bounds = box_including_mesh(bounds, &desc->meshes[i], &desc->transform);
    dvec3 half = {desc->size_x > 0 ? desc->size_x / 2 : FIELD_MARGIN, 0,
                  desc->size_z > 0 ? desc->size_z / 2 : FIELD_MARGIN};
    for (int corner = 0; !desc->mesh_count && corner < 8; corner++)
        bounds = box_including(
            bounds, transform_point(&desc->transform, box_corner((sunder_box){negate(half), half}, corner)));
    return bounds;
}

// Adds a static collider for a terrain. The engine's height fields are square, so the border is repeated.
static sunder_result add_height_field(scene_runner *scene, const sunder_surface_desc *desc)
{
    sunder_physics *physics = scene->physics;
    uint32_t columns = desc->height_columns, rows = desc->height_rows, size = max_u32(columns, rows);
    float *heights = xcalloc((size_t)size * size, sizeof *heights);
    for (uint32_t i = 0; i < size * size; i++)
        heights[i] = desc->heights[min_u32(i / size, rows - 1) * columns + min_u32(i % size, columns - 1)];
    sunder_child field = {
        physics->create_height_field(physics->self, heights, size, (float)desc->height_spacing),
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

sunder_result scene_create_surfaces(scene_runner *scene)
{
    for (scene_surface *surface = scene->surfaces.items;
         surface && surface < scene->surfaces.items + scene->surfaces.count; surface++) {
        sunder_surface_desc desc = surface->desc;
        dvec3 middle = box_centre(scene->bounds);
        desc.substance = &surface->substance;
        desc.transform.position = surface->is_placed ? sub(desc.transform.position, scene->offset)
                                                     : (dvec3){middle.x, scene->settings.ground, middle.z};
        if (desc.size_x == 0 || desc.size_z == 0)
            desc.size_x = desc.size_z = 2 * ((1 + FIELD_RADII) * box_radius(scene->bounds) + FIELD_MARGIN);
        TRY(sunder_snow_add_surface(scene->context, scene->snow, &desc, &surface->surface));
        TRY(desc.heights && scene->physics->create_height_field ? add_height_field(scene, &desc) : SUNDER_OK);
    }
    return SUNDER_OK;
}

double scene_ground_height(const scene_runner *scene, dvec3 point)
{
    sunder_snow_sample under = sunder_snow_sample_default();
    return sunder_snow_get_sample(scene->snow, point, 1, &under) ? under.point.y - under.depth
                                                                 : scene->settings.ground;
}
