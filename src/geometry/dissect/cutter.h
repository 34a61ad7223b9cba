// The state of one material group while it is being cut, and the steps of that cut in order.
#pragma once

#include "base/map.h"
#include "base/sort.h"
#include "base/tasks.h"
#include "geometry/dissect.h"

// The part of a triangle in one cell: a convex polygon of points.
typedef struct fragment {
    uint32_t cell, triangle;
    uint32_t first, count;
} fragment;

// Where an edge of the cells passes through a triangle.
typedef struct junction {
    uint32_t edge; // The lower id of the edge's two directions.
    uint32_t point, body;
    int32_t step; // The change in winding number in that direction.
    double along; // Orders the junctions on one edge.
} junction;

// An edge of a cap, counter-clockwise about the normal from the lower cell to the higher.
typedef struct cap_edge {
    uint32_t face;
    uint32_t from, to, body;
} cap_edge;

// A stretch of an edge of the cells that lies inside a body.
typedef struct edge_span {
    uint32_t ends[2], body;
} edge_span;

// Two points that are only rounding apart.
typedef struct short_edge {
    uint32_t from, to;
} short_edge;

typedef ARRAY(short_edge) short_edge_array;

typedef struct solid_cutter {
    sunder_context *context;
    arena *memory;
    dissection *result;
    const sunder_solid *solid;
    const material_group *group;
    uint32_t group_index, first_point, first_cap;
    voronoi cells;

    uint32_t *vertex_cells;   // The cell of each vertex, counted from the group's first.
    uint32_t *triangle_cells; // The same for each triangle; NONE if the triangle is cut.
    index_array cut_triangles;
    // For each half-edge of a cut triangle that is lower than its twin, the first of its cut points.
    uint32_t *first_cuts;

    ARRAY(fragment) fragments;
    index_array fragment_points;
    ARRAY(junction) junctions;
    ARRAY(cap_edge) surface_edges; // The edges of caps that lie on the solid's surface.
    groups edges_by_face;          // Of `surface_edges`, while the faces are capped.
    short_edge_array short_edges;

    ARRAY(edge_span) spans;
    uint32_t *span_starts; // Each cell edge's first span. Only its lower direction has spans.
    index_array rims;      // The outline points of all caps.
} solid_cutter;

// Finds the cell of each vertex, and the points where the solid's edges cross from cell to cell.
sunder_result su_cut_edges(solid_cutter *cut);
// Splits each triangle that is in several cells into fragments.
sunder_result su_cut_triangles(solid_cutter *cut);
// Finds the stretches of the cells' edges that lie inside the solid.
sunder_result su_find_inside_spans(solid_cutter *cut);
// Triangulates the parts of the cells' faces that lie inside the solid.
sunder_result su_cap_faces(solid_cutter *cut);
// Joins each cell's triangles, fragments and caps into connected pieces.
sunder_result su_gather_pieces(solid_cutter *cut);

static inline dvec3 vertex_on_lattice(const solid_cutter *cut, uint32_t vertex)
{
    return to_lattice(&cut->cells.grid,
                      add(cut->solid->positions.items[vertex], to_dvec3(cut->solid->nudges.items[vertex])));
}

static inline uint32_t vertex_cell(const solid_cutter *cut, uint32_t vertex)
{
    return cut->vertex_cells[vertex - cut->group->first_vertex];
}

// The point that replaces `point` once short edges are collapsed.
static inline uint32_t merged_point(const dissection *result, uint32_t point)
{
    const cut_point *added = find_cut_point(result, point);
    return added ? added->merged : point;
}

static inline bool is_below_tolerance(const solid_cutter *cut, uint32_t body, dvec3 from, dvec3 to)
{
    return distance_squared(from, to) < square(cut->solid->tolerances.items[body]);
}
