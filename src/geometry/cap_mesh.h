// The triangles of caps as half-edges, for adding points to them.
#pragma once

#include "base/map.h"
#include "geometry/dissect.h"

// Keeps its buffers from one cap to the next. Zero it, and set `points` and `scratch`.
typedef struct cap_mesh {
    const dissection *points;
    arena *scratch;
    index_array corners; // Three for each triangle; half-edge `i` starts at corner `i`.
    index_array twins;   // NONE on an outline.

    dvec3 normal; // Of the cap that was loaded last.
    map edges;
    index_array edges_to_check;
} cap_mesh;

// Appends the triangles of one of `source`'s caps, and pairs their half-edges.
sunder_result su_load_cap(cap_mesh *mesh, const dissection *source, const cap *face);

// Makes the triangles from corner `first` on Delaunay, by Lawson's flips.
sunder_result su_flip_to_delaunay(cap_mesh *mesh, uint32_t first);

// Ends a half-edge at the point `middle`. The rest of it is the first half-edge that this appends.
sunder_result su_split_cap_edge(cap_mesh *mesh, uint32_t half_edge, uint32_t middle);

static inline dvec3 half_edge_position(const cap_mesh *mesh, uint32_t half_edge)
{
    return point_position(mesh->points, mesh->corners.items[half_edge]);
}

static inline double half_edge_length_squared(const cap_mesh *mesh, uint32_t half_edge)
{
    return distance_squared(half_edge_position(mesh, half_edge),
                            half_edge_position(mesh, next_half_edge(half_edge)));
}
