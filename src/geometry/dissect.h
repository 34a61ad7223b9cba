// The mesh clipper: cuts a solid into closed pieces along the Voronoi cells of some sites.
//
// Each triangle is visited once. Each new point is made once, is named by the cells that meet there, and is
// shared by all pieces that touch it. Each cut face is triangulated once, for both of its sides.
#pragma once

#include "geometry/solid.h"
#include "geometry/voronoi.h"
#include "math/moments.h"

// A point that the cut adds. Point ids number the solid's vertices first, and then the cut points.
typedef struct cut_point {
    dvec3 position;
    // The cells that meet here: two on a mesh edge, three in a triangle, or four inside. The rest are NONE.
    uint32_t cells[4];
    uint32_t merged;    // The point that replaces it, if only rounding parts them; otherwise its own id.
    uint32_t half_edge; // The solid's half-edge that it lies on, or NONE.
    double along;       // Its position on that half-edge, from 0 to 1.
} cut_point;

// A facet's source is a triangle of the solid, or this flag with a cap's index.
#define CAP_SOURCE 0x80000000u

// A triangle of a piece.
typedef struct facet {
    uint32_t points[3];
    uint32_t source;
} facet;

// A connected part of a cut face, between two pieces.
typedef struct cap {
    dvec3 normal; // From the first piece to the second.
    double area;
    uint32_t cells[2], pieces[2];
    uint32_t body;
    bool fan; // It is convex, and its triangles run in order around their first point.
    uint32_t first_index, index_count; // In `cap_indices`, facing out of the first piece.
    uint32_t first_rim, rim_count; // Its outline points in the cutter's `rims`, valid only during the cut.
} cap;

// A connected part of one body in one cell.
typedef struct cell_piece {
    box bounds;
    dvec3 origin;
    moments volume;       // Relative to `origin`.
    uint32_t group, body; // Its material group and body in the solid.
    uint32_t site;        // The index of its cell's site in the caller's array.
    uint32_t first_facet, facet_count;
} cell_piece;

// The result of cutting a solid. Zero it, and set `memory` and `solid`.
typedef struct dissection {
    arena *memory;
    const sunder_solid *solid;
    ARRAY(cut_point) points;
    ARRAY(cap) caps;
    index_array cap_indices;
    ARRAY(cell_piece) pieces;
    ARRAY(facet) facets;
} dissection;

// Cuts one material group of the solid, and appends its pieces.
sunder_result su_dissect(sunder_context *context, dissection *result, uint32_t group, const site_set *sites);

// Sets a piece's origin, bounds and volume from its facets.
void su_measure_piece(const dissection *result, cell_piece *piece);

// Divides the caps into small, well-shaped triangles, so that they can be bent. `longest` has the edge length
// limit of each cap, or 0 to leave that cap alone. Caps that share an edge must not have different limits.
// Facets beside a cap are split to match, so every piece stays closed. No point moves.
//
// The pieces get new facets, and the old facet array is left as it was. Caps stop being fans, and their
// ranges of `cap_indices` keep the old triangles.
sunder_result su_refine_caps(dissection *result, const double *longest);

// Returns NULL for a vertex of the solid.
static inline cut_point *find_cut_point(const dissection *result, uint32_t point)
{
    uint32_t vertices = result->solid->positions.count;
    return point < vertices ? NULL : &result->points.items[point - vertices];
}

static inline dvec3 point_position(const dissection *result, uint32_t point)
{
    uint32_t vertices = result->solid->positions.count;
    // The kind of point is unpredictable, so this indexes a table and does not branch.
    const char *const tables[2] = {(const char *)result->solid->positions.items,
                                   (const char *)result->points.items};
    size_t is_cut = point >= vertices;
    size_t offset =
        (point - (vertices & (0 - is_cut))) * (sizeof(dvec3) + is_cut * (sizeof(cut_point) - sizeof(dvec3)));
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the table that holds a point exists.
    return *(const dvec3 *)(tables[is_cut] + offset);
}

static inline uint32_t next_point_id(const dissection *result)
{
    return result->solid->positions.count + result->points.count;
}

// Appends a point that lies on no edge of the solid.
static inline sunder_result append_cut_point(dissection *result, dvec3 position)
{
    cut_point point = {position, .merged = next_point_id(result), .half_edge = NONE};
    return PUSH(result->memory, &result->points, point);
}

static inline void load_points(const dissection *result, const uint32_t points[3], dvec3 corners[3])
{
    for (int i = 0; i < 3; i++)
        corners[i] = point_position(result, points[i]);
}

static inline const facet *piece_facets(const dissection *result, const cell_piece *piece)
{
    return result->facets.items + piece->first_facet;
}

// Returns NULL for a facet of the solid's surface.
static inline const cap *facet_cap(const dissection *result, const facet *triangle)
{
    return triangle->source & CAP_SOURCE ? &result->caps.items[triangle->source & ~CAP_SOURCE] : NULL;
}
