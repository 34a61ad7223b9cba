// The Voronoi cells of a set of sites, as the dual of their Delaunay tetrahedra. A tetrahedron is a corner of
// four cells, each of its sides is an edge of three cells, and two neighbouring sites make a face.
#pragma once

#include "geometry/delaunay.h"
#include "geometry/predicates.h"

// The map from a model's space to the integer lattice on which the predicates are exact.
typedef struct lattice {
    dvec3 origin;
    matrix forward, backward;
} lattice;

static inline dvec3 to_lattice(const lattice *grid, dvec3 point)
{
    return round_vector(matrix_apply(&grid->forward, sub(point, grid->origin)));
}

static inline dvec3 from_lattice(const lattice *grid, dvec3 point)
{
    return add(grid->origin, matrix_apply(&grid->backward, point));
}

// Voronoi sites and their metric. Distance along the unit vector `grain` is divided by `stretch`, which makes
// cells that much longer. Below 1, it makes them flat.
typedef struct site_set {
    const dvec3 *points;
    uint32_t count;
    dvec3 grain;
    double stretch;
} site_set;

// What lies behind a plane.
typedef struct half_space {
    dvec3 normal, point;
} half_space;

// The half of space that is nearer to site `own` than to site `other`, in the sites' metric.
static inline half_space nearer_half_space(const site_set *sites, uint32_t own, uint32_t other)
{
    dvec3 offset = sub(sites->points[other], sites->points[own]);
    return (half_space){
        add_scaled(offset, sites->grain, (1 / square(sites->stretch) - 1) * dot(offset, sites->grain)),
        lerp(sites->points[own], sites->points[other], 0.5)};
}

// A face of a cell, as the site beyond it and one of its corners.
typedef struct cell_face {
    uint32_t site, corner;
} cell_face;

typedef struct voronoi {
    lattice grid;
    // On the lattice. Four far sites follow the real ones, so that every real cell is bounded.
    dvec3 *sites;
    uint32_t site_count;
    uint32_t *source_indices; // Each site's index in the input, less sites too far away to matter.
    tetrahedron_array tetrahedra;
    cell_corner *corners;
    uint32_t *face_starts; // Each cell's first face. Far sites make no faces, and a repeated site has none.
    ARRAY(cell_face) faces;
} voronoi;

// Builds the cells, which are exact within `bounds`.
sunder_result su_build_voronoi(sunder_context *context, arena *memory, const site_set *sites, box bounds,
                               voronoi *cells);

// Finds the site nearest to a lattice point by walking from `start`, which is 0 or an earlier result.
uint32_t su_find_nearest_site(const voronoi *cells, dvec3 point, uint32_t start);

// Finds the cell that a segment enters when it leaves the cell of `site`, which must not contain `to`.
uint32_t su_find_next_cell(const voronoi *cells, dvec3 from, dvec3 to, uint32_t site);

// The index in `faces` of the face of cell `a` towards its neighbour `b`.
static inline uint32_t find_face(const voronoi *cells, uint32_t a, uint32_t b)
{
    uint32_t face = cells->face_starts[a];
    while (cells->faces.items[face].site != b)
        face++;
    return face;
}

// The unit normal, in the model's space, of the face from cell `a` to cell `b`.
static inline dvec3 face_normal(const voronoi *cells, uint32_t a, uint32_t b)
{
    // The lattice's map is symmetric, so it also carries normals back.
    return normalize(matrix_apply(&cells->grid.forward, sub(cells->sites[b], cells->sites[a])));
}

// Returns the index of `site` among a tetrahedron's four sites, which must include it.
static inline uint32_t corner_slot_of(const uint32_t sites[4], uint32_t site)
{
    return (uint32_t)((sites[1] == site) | 2 * (sites[2] == site) | 3 * (sites[3] == site));
}

// The edge that leaves a corner of the face between `a` and `b`, counter-clockwise as seen from `b`.
static inline uint32_t edge_after(const voronoi *cells, uint32_t corner, uint32_t a, uint32_t b)
{
    // The third slot of the even permutation that begins with the first two.
    static const uint8_t THIRD[4][4] = {{0, 2, 3, 1}, {3, 0, 0, 2}, {1, 3, 0, 0}, {2, 0, 1, 0}};
    const uint32_t *sites = cells->tetrahedra.items[corner].sites;
    return corner * 4 + THIRD[corner_slot_of(sites, a)][corner_slot_of(sites, b)];
}

// The same edge, run from its other end.
static inline uint32_t reversed_edge(const voronoi *cells, uint32_t edge)
{
    return cells->tetrahedra.items[edge / 4].neighbours[edge % 4];
}

// One of the three sites around an edge; `which` is 1, 2 or 3.
static inline uint32_t edge_site(const voronoi *cells, uint32_t edge, uint32_t which)
{
    return cells->tetrahedra.items[edge / 4].sites[(edge % 4) ^ which];
}
