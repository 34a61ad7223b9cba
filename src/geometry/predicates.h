// The exact predicates of cutting, and the points that it constructs.
//
// All points lie on a lattice: their coordinates are integers up to 2^50, so their differences are exact. A
// predicate is tried in doubles, and redone in integers if rounding could have changed its sign.
//
// No answer is ever a tie. Site i is given an infinitesimal weight that dwarfs those of all later sites,
// which makes the cells a power diagram in general position. After Edelsbrunner and Muecke, "Simulation of
// Simplicity" (1990), as Levy applies it to restricted Voronoi diagrams (2016).
#pragma once

#include "base/numerics.h"

// The point where four cells meet, and a bound on its rounding error.
typedef struct cell_corner {
    dvec3 position;
    double error;
} cell_corner;

// The sign of the volume of the tetrahedron abcd. Unlike the other predicates, it may be zero.
int su_orientation(dvec3 a, dvec3 b, dvec3 c, dvec3 d);

// Whether site `other` lies in the sphere through a positive tetrahedron of sites.
bool su_in_sphere(const dvec3 *sites, const uint32_t tetrahedron[4], uint32_t other);

// The exact fallback of is_closer().
bool su_is_closer_exactly(const dvec3 *sites, dvec3 point, uint32_t other, uint32_t site);

// Whether `point` is closer to site `other` than to `site`, given its squared distance to both.
static inline bool is_closer(const dvec3 *sites, dvec3 point, uint32_t other, double other_squared,
                             uint32_t site, double site_squared)
{
    if (other_squared > site_squared * (1 + 8 * DBL_EPSILON))
        return false;
    return other_squared < site_squared * (1 - 8 * DBL_EPSILON) ||
           su_is_closer_exactly(sites, point, other, site);
}

// Whether a segment that leaves the cell of `site` crosses the bisector with `first` before the bisector with
// `second`. It must cross both.
bool su_crosses_in_order(const dvec3 *sites, dvec3 from, dvec3 to, uint32_t site, uint32_t first,
                         uint32_t second);

// Whether the corner of a positive tetrahedron of sites lies on the front of a triangle's plane.
bool su_corner_in_front(const dvec3 *sites, const uint32_t tetrahedron[4], const cell_corner *corner,
                        const dvec3 triangle[3]);

// Returns the circumcentre of a tetrahedron of sites.
cell_corner su_compute_cell_corner(const dvec3 *sites, const uint32_t tetrahedron[4]);

// How far along an edge, from 0 to 1, it crosses the bisector of a and b.
double su_edge_crossing(dvec3 from, dvec3 to, dvec3 a, dvec3 b);

// The weights of a triangle's second and third corner at the point equally far from a, b and c.
dvec2 su_triangle_crossing(const dvec3 triangle[3], dvec3 a, dvec3 b, dvec3 c);
