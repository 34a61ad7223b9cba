// The Delaunay tetrahedra of lattice points.
#pragma once

#include "base/context.h"
#include "base/numerics.h"

// A side is the face opposite one site. Its id is the tetrahedron's index times four, plus that site's slot.
typedef struct tetrahedron {
    uint32_t sites[4];      // Positively oriented.
    uint32_t neighbours[4]; // The same face as a side of the neighbour, or NONE on the outside.
} tetrahedron;

static inline uint32_t largest_site(const tetrahedron *t)
{
    return max_u32(max_u32(t->sites[0], t->sites[1]), max_u32(t->sites[2], t->sites[3]));
}

typedef ARRAY(tetrahedron) tetrahedron_array;

// `sites` holds `count` points and then four more, which are positively oriented and enclose the rest.
// Of equal points only the first is used. It is fastest if the points are in spatial order.
sunder_result su_build_delaunay(sunder_context *context, arena *memory, const dvec3 *sites, uint32_t count,
                                tetrahedron_array *tetrahedra);
