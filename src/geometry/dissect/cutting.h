// The state of one lot while it is being cut, and the steps of that cut in order.
#ifndef SUNDER_GEOMETRY_DISSECT_CUTTING_H
#define SUNDER_GEOMETRY_DISSECT_CUTTING_H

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
    uint32_t edge; // The lower of its two directions.
    uint32_t point, body;
    int32_t step; // The change in winding number, going that way.
    double along;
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

typedef struct cutting {
    sunder_context *context;
    arena *memory;
    dissection *parts;
    const sunder_solid *solid;
    const solid_lot *lot;
    uint32_t lot_index, first_point, first_cap;
    voronoi cells;

    uint32_t *vertex_cells;   // From the lot's first vertex.
    uint32_t *triangle_cells; // From its first triangle; NONE if the triangle is cut.
    index_array cut_triangles;
    // For each half-edge of a cut triangle that is lower than its twin, its first cut point. The rest
    // follow in order.
    uint32_t *first_cuts;

    ARRAY(fragment) fragments;
    index_array fragment_points;
    ARRAY(junction) junctions;
    ARRAY(cap_edge) surface_edges;
    short_edge_array short_edges;

    ARRAY(edge_span) spans;
    uint32_t *span_starts; // For each edge of the cells; only its lower direction has any.
    index_array rims;
} cutting;

sunder_result su_cut_edges(cutting *cut);
sunder_result su_cut_triangles(cutting *cut);
sunder_result su_find_spans(cutting *cut);
sunder_result su_cap_faces(cutting *cut);
sunder_result su_gather_pieces(cutting *cut);

static inline dvec3 lattice_vertex(const cutting *cut, uint32_t vertex)
{
    return to_lattice(&cut->cells.grid,
                      add(cut->solid->positions.items[vertex], to_dvec3(cut->solid->nudges.items[vertex])));
}

static inline uint32_t vertex_cell(const cutting *cut, uint32_t vertex)
{
    return cut->vertex_cells[vertex - cut->lot->first_vertex];
}

static inline uint32_t merged_point(const dissection *parts, uint32_t point)
{
    const cut_point *made = cut_point_of(parts, point);
    return made ? made->merged : point;
}

static inline bool is_short(const cutting *cut, uint32_t body, dvec3 from, dvec3 to)
{
    return distance_squared(from, to) < square(cut->solid->tolerances.items[body]);
}

#endif
