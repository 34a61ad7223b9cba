// Shifts the origin of a snow. A snow keeps no list of its deformers, so each catches up when it is next
// used.
#include "base/origin.h"
#include "snow/deformer.h"
#include "snow/surface.h"

sunder_result sunder_snow_shift_origin(sunder_context *context, sunder_snow *snow, sunder_dvec3 offset)
{
    REQUIRE_ARGUMENTS(context, snow);
    TRY(check_origin_shift(context, snow->origin, offset));
    snow->origin = add(snow->origin, offset);
    snow->tree.count = 0;
    for (uint32_t i = 0; i < snow->surfaces.count; i++) {
        sunder_surface *surface = snow->surfaces.items[i];
        shift_pose(&surface->info.transform, offset);
        shift_pose(&surface->previous_pose, offset);
        shift_box(&surface->world_bounds, offset);
    }
    return SUNDER_OK;
}

void su_rebase_deformer(const sunder_snow *snow, sunder_deformer *deformer)
{
    shift_pose(&deformer->pose, sub(snow->origin, deformer->origin));
    deformer->origin = snow->origin;
}

dvec3 su_find_saved_position(const sunder_surface *surface, dvec3 absolute)
{
    dvec3 position = sub(absolute, surface->snow->origin), present = surface->info.transform.position;
    double rounding = 64 * DBL_EPSILON * (length(absolute) + length(present));
    return length(sub(position, present)) <= rounding ? present : position;
}
