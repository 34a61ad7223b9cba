// Where a chunk's render vertices come from.
#ifndef SUNDER_FRACTURE_MESHES_H
#define SUNDER_FRACTURE_MESHES_H

#include "fracture/state.h"

// A point, as a facet with this source has it.
typedef struct vertex_source {
    uint32_t point, source;
} vertex_source;

void su_write_surface_vertices(const job *work, const section *range, const vertex_source *sources);
void su_write_interior_vertices(const job *work, const section *range, const vertex_source *sources,
                                double uv_scale);

// NONE for the interior.
static inline uint32_t look_of(const job *work, uint32_t source)
{
    return source & CAP_SOURCE ? NONE : work->solid->triangles.items[source].look;
}

// Marks a version of a point that only one triangle has. No record or cap has this bit.
#define OWN_VARIANT 0x40000000u

// A triangle that repair added has none, but the interior of a chunk that breaks again does.
static inline bool has_records(const job *work, uint32_t source)
{
    return !(source & CAP_SOURCE) && work->solid->triangles.items[source].corners[0] != NONE;
}

// The record of attributes of a point that is a corner of its triangle, or NONE.
static inline uint32_t corner_record(const solid_triangle *triangle, uint32_t point)
{
    uint32_t k = (uint32_t)((triangle->vertices[1] == point) + 2 * (triangle->vertices[2] == point));
    return triangle->vertices[k] == point ? triangle->corners[k] : NONE;
}

// Tells apart the versions of a point on the surface. Facets that agree on it share one vertex.
static inline uint32_t surface_variant(const job *work, vertex_source vertex)
{
    const sunder_solid *solid = work->solid;
    const solid_triangle *triangle = &solid->triangles.items[vertex.source];
    const cut_point *made = cut_point_of(&work->parts, vertex.point);
    uint32_t own = OWN_VARIANT | vertex.source;
    if (!made)
        return min_u32(corner_record(triangle, vertex.point), own);
    if (made->half_edge == NONE)
        return own;
    // A point on an edge is shared unless that edge is a seam.
    const solid_triangle *owner = &solid->triangles.items[made->half_edge / 3];
    uint32_t k = made->half_edge % 3, next = k == 2 ? 0 : k + 1;
    bool shared =
        triangle == owner ||
        (owner->corners[k] != NONE && corner_record(triangle, owner->vertices[k]) == owner->corners[k] &&
         corner_record(triangle, owner->vertices[next]) == owner->corners[next]);
    return shared ? NONE : own;
}

#endif
