// Triangulates 2D polygons with holes, and keeps every vertex. For loops in 3D, see capper.h.
//
// It always ends, and whatever the loops look like, the triangles have exactly those loops as their
// boundary. So a surface capped with them is closed even where the loops cross themselves.
#pragma once

#include "base/numerics.h"
#include "base/sort.h"

typedef struct polygon_node {
    dvec2 at;
    uint32_t id; // The caller's. It may come more than once; triangles that would repeat it are left out.
    uint32_t previous, next;
    bool may_block; // It is reflex or flat, and not yet clipped.
} polygon_node;

typedef struct polygon_loop {
    uint32_t first, count;
    // Results. A hole has the loop around it as `outer`; any other loop has itself, and the triangles.
    uint32_t outer, hole_count;
    uint32_t first_index, index_count;
    bool fan;    // It is convex, and its triangles run in order around its first point.
    double area; // Negative if it runs clockwise.
} polygon_loop;

// Keeps its buffers from one polygon to the next. Zero it and set `memory`.
typedef struct triangulator {
    arena *memory;
    ARRAY(polygon_node) nodes;
    ARRAY(polygon_loop) loops;
    index_array indices; // The result: three ids for each triangle.
    key_value_array holes, blockers;
} triangulator;

static inline void polygon_begin(triangulator *polygon)
{
    polygon->nodes.count = polygon->loops.count = polygon->indices.count = 0;
}

// Triangulates the caller's `loops` of `nodes`. Outer loops run counter-clockwise and holes clockwise, and a
// loop may be empty. Avoids triangles flatter than `tolerance` where it can.
sunder_result su_triangulate(triangulator *polygon, double tolerance);
