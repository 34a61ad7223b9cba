// Convex hulls of few vertices, for physics.
#pragma once

#include "base/numerics.h"

enum {
    HULL_VERTICES = 32,
    HULL_TRIANGLES = 2 * HULL_VERTICES - 4
};

typedef struct hull {
    sunder_vec3 vertices[HULL_VERTICES];
    uint8_t indices[3 * HULL_TRIANGLES];
    uint32_t vertex_count, index_count;
    double volume;
} hull;

// A point on the builder's integer grid, in a linked list.
typedef struct hull_point {
    int32_t x, y, z;
    uint32_t next;
} hull_point;

// Keeps its buffer from one hull to the next. Zero it and set `memory`.
typedef struct hull_builder {
    arena *memory;
    ARRAY(hull_point) points;
} hull_builder;

// Builds a hull from the points that add the most volume, at most HULL_VERTICES, so it lies within the true
// hull. It has no vertices if the points are coplanar.
sunder_result su_build_hull(hull_builder *builder, const dvec3 *points, uint32_t count, hull *result);

static inline void load_hull_triangle(const hull *convex, uint32_t first_index, dvec3 corners[3])
{
    for (uint32_t i = 0; i < 3; i++)
        corners[i] = to_dvec3(convex->vertices[convex->indices[first_index + i]]);
}

// If two hulls overlap, cuts both back to a plane through the overlap. `offset` leads from the first one's
// origin to the second's.
// With `is_quick`, a shallow overlap is cut from one hull alone.
sunder_result su_separate_hulls(hull_builder *builder, hull *a, hull *b, dvec3 offset, bool is_quick);
