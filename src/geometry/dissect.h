// The one clipper: cuts a solid into the closed pieces that the cells of some sites hold.
//
// Each triangle is visited once. Each new point is made once, named by what meets there, and shared by
// every piece that touches it. Each cut face is triangulated once, and the neighbour takes it reversed.
#ifndef SUNDER_GEOMETRY_DISSECT_H
#define SUNDER_GEOMETRY_DISSECT_H

#include "geometry/solid.h"
#include "geometry/voronoi.h"
#include "math/moments.h"

// Point ids begin with the solid's vertices; the cut points follow.
typedef struct cut_point {
    dvec3 position;
    // The two cells that meet on an edge of the solid, three in a triangle, or four inside; then NONE.
    uint32_t cells[4];
    uint32_t merged;    // The point that stands for it, if they are only rounding apart; otherwise itself.
    uint32_t half_edge; // The one that it lies on, or NONE.
    double along;       // On that half-edge, from 0 to 1.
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
    uint32_t first_rim, rim_count;     // The points of its outlines, while its lot is being cut.
} cap;

// A connected part of one body in one cell.
typedef struct cell_piece {
    box bounds;
    dvec3 origin;
    moments volume; // Relative to `origin`.
    uint32_t lot, body;
    uint32_t site; // As given.
    uint32_t first_facet, facet_count;
} cell_piece;

// Zero it, and set `memory` and `solid`.
typedef struct dissection {
    arena *memory;
    const sunder_solid *solid;
    ARRAY(cut_point) points;
    ARRAY(cap) caps;
    index_array cap_indices;
    ARRAY(cell_piece) pieces;
    ARRAY(facet) facets;
} dissection;

// Cuts one lot of the solid, and appends its pieces.
sunder_result su_dissect(sunder_context *context, dissection *parts, uint32_t lot, const site_set *sites);

// Sets a piece's origin, bounds and volume from its facets.
void su_measure_piece(const dissection *parts, cell_piece *part);

// NULL for a vertex of the solid.
static inline cut_point *cut_point_of(const dissection *parts, uint32_t point)
{
    uint32_t vertices = parts->solid->positions.count;
    return point < vertices ? NULL : &parts->points.items[point - vertices];
}

static inline dvec3 point_position(const dissection *parts, uint32_t point)
{
    uint32_t vertices = parts->solid->positions.count;
    // Which kind of point comes next is a toss-up, so this picks a table and does not branch.
    const char *const tables[2] = {(const char *)parts->solid->positions.items,
                                   (const char *)parts->points.items};
    size_t made = point >= vertices;
    size_t offset =
        (point - (vertices & (0 - made))) * (sizeof(dvec3) + made * (sizeof(cut_point) - sizeof(dvec3)));
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the table that holds a point exists.
    return *(const dvec3 *)(tables[made] + offset);
}

static inline uint32_t next_point_id(const dissection *parts)
{
    return parts->solid->positions.count + parts->points.count;
}

static inline void load_points(const dissection *parts, const uint32_t points[3], dvec3 corners[3])
{
    for (int i = 0; i < 3; i++)
        corners[i] = point_position(parts, points[i]);
}

static inline const facet *facets_of(const dissection *parts, const cell_piece *part)
{
    return parts->facets.items + part->first_facet;
}

// NULL for a facet of the solid's surface.
static inline const cap *cap_of(const dissection *parts, const facet *triangle)
{
    return triangle->source & CAP_SOURCE ? &parts->caps.items[triangle->source & ~CAP_SOURCE] : NULL;
}

#endif
