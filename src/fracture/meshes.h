// Maps the points of a chunk's facets to render vertices.
#pragma once

#include "fracture/state.h"

// One corner of a facet: its point, and the facet's source triangle or cap.
typedef struct vertex_source {
    uint32_t point, source;
} vertex_source;

void su_write_outer_vertices(const fracture_state *state, const section *range, const vertex_source *sources);
void su_write_interior_vertices(const fracture_state *state, const section *range,
                                const vertex_source *sources, double uv_scale);

// Fills in the interiors' second set of UVs, if the layout has one.
sunder_result su_add_lightmap_uvs(sunder_breakable *breakable);

// Marks a variant of a point that belongs to one triangle alone. No attribute or cap index has this bit.
#define UNSHARED_VARIANT 0x40000000u

// Whether a facet's source has vertex attributes. Caps and the interior that repair added have none, but the
// old interior of a chunk that breaks again does.
static inline bool has_attributes(const fracture_state *state, uint32_t source)
{
    return !(source & CAP_SOURCE) && state->solid->triangles.items[source].corners[0] != NONE;
}

// The index of the attributes at `point` if it is a corner of the triangle, or NONE.
static inline uint32_t corner_attributes(const solid_triangle *triangle, uint32_t point)
{
    uint32_t k = (uint32_t)((triangle->vertices[1] == point) + 2 * (triangle->vertices[2] == point));
    return triangle->vertices[k] == point ? triangle->corners[k] : NONE;
}

// A key for a surface point's attributes in one facet. Facets with the same point and key share a vertex.
static inline uint32_t surface_variant(const fracture_state *state, vertex_source vertex)
{
    const sunder_solid *solid = state->solid;
    const solid_triangle *triangle = &solid->triangles.items[vertex.source];
    const cut_point *crossing = find_cut_point(&state->cut, vertex.point);
    uint32_t unshared = UNSHARED_VARIANT | vertex.source;
    if (!crossing)
        return min_u32(corner_attributes(triangle, vertex.point), unshared);
    if (crossing->half_edge == NONE)
        return unshared;
    // A point on an edge is shared unless the attributes differ across that edge.
    const solid_triangle *owner = &solid->triangles.items[crossing->half_edge / 3];
    uint32_t k = crossing->half_edge % 3, next = k == 2 ? 0 : k + 1;
    bool shared =
        triangle == owner ||
        (owner->corners[k] != NONE && corner_attributes(triangle, owner->vertices[k]) == owner->corners[k] &&
         corner_attributes(triangle, owner->vertices[next]) == owner->corners[next]);
    return shared ? NONE : unshared;
}
