// Samples the inside of a closed surface along a jittered grid of parallel rays.
#pragma once

#include "base/numerics.h"
#include "base/sort.h"
#include "geometry/polygon.h"
#include "math/moments.h"

// A stretch of one ray, along the grid's normal, over which the winding number is not zero.
typedef struct ray_grid_span {
    dvec3 start;
    double length;
    int winding;
    bool excluded; // It is also inside an excluded surface.
} ray_grid_span;

typedef struct ray_hit_record {
    double depth;
    uint32_t ray;
    int16_t sign;
    bool excluded;
} ray_hit_record;

typedef struct ray_layout {
    plane_axes axes;
    dvec3 origin;
    dvec2 spacing;
    uint32_t width, height;
    uint64_t seed;
} ray_layout;

// Keeps its buffers from one use to the next. Zero it and set `memory`.
typedef struct ray_grid {
    arena *memory;
    ray_layout layout;
    key_value_array order;
    ARRAY(ray_hit_record) hits;
    ARRAY(ray_grid_span) spans; // The result.
} ray_grid;

// Starts with about `count` rays over a box, which is in the coordinates of `axes` and relative to `origin`.
void su_begin_ray_grid(ray_grid *rays, plane_axes axes, dvec3 origin, box bounds, double count,
                       uint64_t seed);

// Starts with about `count` rays along the shortest side of a box in the model's space.
void su_begin_ray_grid_in_box(ray_grid *rays, box bounds, double count, uint64_t seed);

// Turns the triangles added so far into a thin slab through the origin, so that they have an inside.
sunder_result su_thicken_ray_hits(ray_grid *rays, double thickness);

// Intersects a triangle with the rays. An excluded one is of a closed surface whose inside does not count.
sunder_result su_add_triangle_to_rays(ray_grid *rays, const dvec3 triangle[3], bool excluded);
// Sorts the hits along each ray, and fills `spans`.
sunder_result su_find_ray_grid_spans(ray_grid *rays);

// Corrects exact moments, relative to `origin`, that count each overlap as often as it is covered. It
// subtracts the excess that the rays found. Without overlaps the moments stay exact.
moments su_count_overlaps_once(const ray_grid *rays, moments exact, dvec3 origin);
