// The triangulator for importers, whose files hold faces of any number of corners.
#include "base/context.h"
#include "geometry/triangulate.h"

#include <sunder/solid.h>

// A corner flatter than this share of the face's size lies on a straight edge, as floats have it.
#define FLAT_CORNER 1e-6

static sunder_result triangulate_face(arena *scratch, const sunder_vec3 *corners, uint32_t count,
                                      uint32_t *indices)
{
    dvec3 origin = to_dvec3(corners[0]), normal = splat(0);
    box bounds = {origin, origin};
    for (uint32_t i = 1; i < count; i++) {
        normal = add(normal, area_normal(origin, to_dvec3(corners[i - 1]), to_dvec3(corners[i])));
        bounds = box_including(bounds, to_dvec3(corners[i]));
    }
    plane_axes axes = axes_from_normal(normalize_or(normal, unit_axis(1)));
    triangulator polygon = {.memory = scratch};
    TRY(polygon_begin_loop(&polygon));
    for (uint32_t i = 0; i < count; i++)
        TRY(polygon_add_point(&polygon, to_plane_coords(&axes, sub(to_dvec3(corners[i]), origin)), i));
    TRY(su_triangulate(&polygon, FLAT_CORNER * box_max_extent(bounds)));
    memcpy(indices, polygon.indices.items, polygon.indices.count * sizeof *indices);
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
