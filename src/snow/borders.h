// The open edges of a surface: a terrain's four sides, or the edges of a mesh that have no neighbour.
#pragma once

#include "snow/surface.h"

// An iterator over the edges near a box. All of it is in the surface's space, and a terrain's edges have a y
// of 0.
typedef struct border_scan {
    const sunder_surface *surface;
    box_search search;
    uint32_t side; // The next one of the terrain, or of the triangle that `search` has found.

    dvec3 from, to; // The current edge.
    dvec3 inside;   // A point of the surface that is not on that edge.
} border_scan;

static inline border_scan begin_border_scan(const sunder_surface *surface, box near)
{
    return (border_scan){surface, search_boxes(&surface->atlas.tree, near),
                         .side = surface->is_terrain ? 0 : 3};
}

// Moves to the next edge, or returns false at the end.
bool su_next_border_edge(border_scan *scan);

// Converts a box from world space to a surface's.
static inline box box_on_surface(const sunder_surface *surface, box bounds)
{
    transform from_world =
        relative_transform(&surface->info.transform, &(transform){splat(0), QUAT_IDENTITY, 1});
    return transform_box(&from_world, bounds);
}
