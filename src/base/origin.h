// What shifting an origin by `offset` does to the things that are relative to it.
#pragma once

#include "base/memory.h"
#include "base/transform.h"

// In metres along each axis from the absolute origin.
#define MAX_ORIGIN 1e9

static inline sunder_result check_origin_shift(sunder_context *context, dvec3 origin, dvec3 offset)
{
    dvec3 shifted = add(origin, offset);
    REQUIRE(context,
            is_in_range(offset) && max_component(shifted) <= MAX_ORIGIN &&
                max_component(negate(shifted)) <= MAX_ORIGIN,
            "the offset must be finite, and leave the origin within 1e9 m of where it began");
    return SUNDER_OK;
}

static inline void shift_point(dvec3 *point, dvec3 offset)
{
    *point = sub(*point, offset);
}

static inline void shift_pose(transform *pose, dvec3 offset)
{
    shift_point(&pose->position, offset);
}

static inline void shift_box(box *bounds, dvec3 offset)
{
    shift_point(&bounds->min, offset);
    shift_point(&bounds->max, offset);
}
