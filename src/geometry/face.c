// The triangulator for importers, whose files hold faces of any number of corners.
#include "base/context.h"
#include "geometry/capper.h"

#include <sunder/solid.h>

static sunder_result triangulate_face(arena *scratch, const sunder_vec3 *corners, uint32_t count,
                                      uint32_t *indices)
{
    loop_capper capper = {.polygon = {.memory = scratch}};
    box bounds = empty_box();
    TRY(capper_begin_loop(&capper));
    for (uint32_t i = 0; i < count; i++) {
        TRY(capper_add_point(&capper, to_dvec3(corners[i]), i));
        bounds = box_including(bounds, to_dvec3(corners[i]));
    }
    TRY(su_cap_in_plane(&capper, normalize_or(su_loop_area_normal(&capper, 0), unit_axis(1)),
                        to_dvec3(corners[0]), CAP_TOLERANCE * box_max_extent(bounds)));
    memcpy(indices, capper.polygon.indices.items, capper.polygon.indices.count * sizeof *indices);
    return SUNDER_OK;
}

sunder_result sunder_triangulate_face(sunder_context *context, const sunder_vec3 *corners, uint32_t count,
                                      uint32_t *indices)
{
    REQUIRE(context, context && corners && indices, "sunder_triangulate_face: an argument is NULL");
    REQUIRE(context, count >= 3, "a face needs three corners, and this has %u", count);
    for (uint32_t i = 0; i < count; i++)
        REQUIRE(context, is_finite(to_dvec3(corners[i])), "corner %u of a face is not finite", i);
    arena scratch = arena_like(&context->memory);
    return end_call(context, release_after(&scratch, triangulate_face(&scratch, corners, count, indices)));
}
