// Caps closed 3D loops with triangles that run the same way as the loops. No vertex is added.
#pragma once

#include "geometry/triangulate.h"

// A corner flatter than this fraction of a cap's size lies on a straight edge, to the precision of a float.
#define CAP_TOLERANCE 1e-6

typedef struct capper_point {
    dvec3 position;
    uint32_t id; // The caller's. An id may come more than once; triangles that repeat one are left out.
} capper_point;

typedef struct capper_loop {
    uint32_t first, count; // Its points.
    // Results of su_cap_holes(). A loop inside another has no triangles of its own.
    uint32_t first_corner, corner_count;
    box bounds;
    dvec3 normal;
    bool capped;
} capper_loop;

// Keeps its buffers from one set of loops to the next.
typedef struct loop_capper {
    triangulator polygon; // Set its `memory`, and zero all else.
    ARRAY(capper_point) points;
    ARRAY(capper_loop) loops;
    // Results of su_cap_holes().
    index_array corners; // Three indices into `points` for each triangle.
    bool all_flat;       // Every hole lies in a plane.
} loop_capper;

// Forgets all loops.
static inline void capper_reset(loop_capper *capper)
{
    capper->points.count = capper->loops.count = 0;
}

static inline sunder_result capper_begin_loop(loop_capper *capper)
{
    return PUSH(capper->polygon.memory, &capper->loops, (capper_loop){.first = capper->points.count});
}

// Appends a point to the loop that was begun last.
static inline sunder_result capper_add_point(loop_capper *capper, dvec3 position, uint32_t id)
{
    capper->loops.items[capper->loops.count - 1].count++;
    return PUSH(capper->polygon.memory, &capper->points, (capper_point){position, id});
}

// The point at a corner of the triangles that su_cap_holes() made.
static inline const capper_point *capper_corner(const loop_capper *capper, uint32_t corner)
{
    return &capper->points.items[capper->corners.items[corner]];
}

static inline box capper_loop_bounds(const loop_capper *capper, const capper_loop *loop)
{
    box bounds = empty_box();
    for (uint32_t i = loop->first; i < loop->first + loop->count; i++)
        bounds = box_including(bounds, capper->points.items[i].position);
    return bounds;
}

// Appends a triangle to `corners`, unless it repeats an id, as one can where a hole touches itself.
sunder_result su_add_hole_triangle(loop_capper *capper, const uint32_t corners[3]);

// Returns a loop's normal by Newell's method. Its length is twice the area that the loop encloses.
dvec3 su_loop_area_normal(const loop_capper *capper, uint32_t loop);

// Caps all loops as one polygon with holes, projected along a unit normal. `origin` is a point near them.
// Leaves the triangles, as ids, in `polygon`. Avoids triangles flatter than `tolerance` where it can.
sunder_result su_cap_in_plane(loop_capper *capper, dvec3 normal, dvec3 origin, double tolerance);

// Caps loops that may lie anywhere, such as the holes of a mesh. A flat loop is capped in its plane, around
// the loops inside it. A bent loop gets the triangles of least area. No loop may be empty.
sunder_result su_cap_holes(loop_capper *capper);
