// Axis-aligned bounding boxes.
#pragma once

#include "math/vector.h"

typedef sunder_box box;

static inline box empty_box(void)
{
    return (box){splat(DBL_MAX), splat(-DBL_MAX)};
}

static inline box box_union(box a, box b)
{
    return (box){{minimum(a.min.x, b.min.x), minimum(a.min.y, b.min.y), minimum(a.min.z, b.min.z)},
                 {maximum(a.max.x, b.max.x), maximum(a.max.y, b.max.y), maximum(a.max.z, b.max.z)}};
}

static inline box box_including(box b, dvec3 point)
{
    return box_union(b, (box){point, point});
}
static inline box box_expand(box b, double margin)
{
    return (box){sub(b.min, splat(margin)), add(b.max, splat(margin))};
}
static inline dvec3 box_extent(box b)
{
    return sub(b.max, b.min);
}
static inline dvec3 box_centre(box b)
{
    return lerp(b.min, b.max, 0.5);
}
static inline double box_max_extent(box b)
{
    return max_component(box_extent(b));
}

static inline box box_of_points(const dvec3 *points, uint32_t count)
{
    box bounds = empty_box();
    for (uint32_t i = 0; i < count; i++)
        bounds = box_including(bounds, points[i]);
    return bounds;
}

static inline bool boxes_overlap(box a, box b)
{
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
           a.min.z <= b.max.z && b.min.z <= a.max.z;
}

static inline bool box_contains(box outer, box inner)
{
    return max_component(sub(outer.min, inner.min)) <= 0 && max_component(sub(inner.max, outer.max)) <= 0;
}

static inline double box_distance_squared(box a, box b)
{
    dvec3 below = sub(a.min, b.max), above = sub(b.min, a.max);
    return square(maximum(0, maximum(below.x, above.x))) + square(maximum(0, maximum(below.y, above.y))) +
           square(maximum(0, maximum(below.z, above.z)));
}
