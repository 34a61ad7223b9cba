// Replaces a character's hulls by capsules.
#include "demos/models/capsules.h"

#define ITERATIONS 10

// Returns a capsule along the longest side of the hull's bounding box.
static sunder_bone_shape fit_capsule(const sunder_bone_shape *hull)
{
    sunder_box bounds = empty_box();
    sunder_transform local = {to_dvec3(hull->position), hull->rotation, 1};
    for (uint32_t i = 0; i < hull->point_count; i++)
        bounds = box_including(bounds, transform_point(&local, to_dvec3(hull->points[i])));
    dvec3 half = scale(sub(bounds.max, bounds.min), 0.5);
    double longest = max_component(half), radius = (half.x + half.y + half.z - longest) / 2;
    const float sin45 = sqrtf(0.5f);
    return (sunder_bone_shape){.kind = SUNDER_SHAPE_CAPSULE,
                               .radius = (float)radius,
                               .half_extents = {0, (float)fmax(longest - radius, radius / 10), 0},
                               .position = to_vec3(box_centre(bounds)),
                               .rotation = longest == half.y   ? QUAT_IDENTITY
                                           : longest == half.x ? (sunder_quat){0, 0, sin45, sin45}
                                                               : (sunder_quat){sin45, 0, 0, sin45}};
}

sunder_result fit_capsules(sunder_context *context, sunder_part *part)
{
    sunder_physics_asset_desc desc = *sunder_physics_asset_get_desc(sunder_part_get_info(part)->physics);
    sunder_bone_body *bodies = xcalloc(desc.body_count, sizeof *bodies);
    sunder_bone_shape *shapes = xcalloc(desc.body_count, sizeof *shapes);
    for (uint32_t i = 0; i < desc.body_count; i++) {
        bodies[i] = desc.bodies[i];
        shapes[i] = fit_capsule(bodies[i].shapes);
        bodies[i].shapes = &shapes[i];
        bodies[i].shape_count = 1;
    }
    desc.bodies = bodies;
    desc.iterations = ITERATIONS;
    sunder_physics_asset *asset = NULL;
    sunder_result result = sunder_physics_asset_create(context, &desc, &asset);
    result = result == SUNDER_OK ? sunder_part_set_physics(context, part, asset) : result;
    sunder_physics_asset_destroy(asset);
    free(bodies);
    free(shapes);
    return result;
}
