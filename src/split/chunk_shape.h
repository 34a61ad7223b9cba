// The geometry of a structure's chunk, and how a breakable's records transform into the structure's space.
#pragma once

#include "base/transform.h"
#include "fracture/breakable.h"

// The chunk of a breakable that gives a structure's chunk its meshes and hulls.
typedef struct chunk_shape {
    const sunder_breakable *breakable;
    uint32_t chunk;
    transform placement;
} chunk_shape;

static inline const sunder_chunk *chunk_of_shape(const chunk_shape *shape)
{
    return &shape->breakable->chunks.items[shape->chunk];
}

// One of the chunk's colliders, or NULL past the last.
static inline const sunder_collider *hull_of_shape(const chunk_shape *shape, uint32_t index)
{
    const sunder_chunk *chunk = chunk_of_shape(shape);
    return index < chunk->collider_count ? &shape->breakable->colliders.items[chunk->first_collider + index]
                                         : NULL;
}

#define FOR_HULLS(collider, shape)                                                                      \
    for (const sunder_collider *(collider) = hull_of_shape(shape, 0), *first_ = (collider); (collider); \
         (collider) = hull_of_shape(shape, (uint32_t)((collider)-first_) + 1))

static inline dvec3 hull_normal(const sunder_collider *collider, uint32_t first_corner)
{
    const uint8_t *corners = collider->indices + first_corner;
    return normalize(area_normal(to_dvec3(collider->vertices[corners[0]]),
                                 to_dvec3(collider->vertices[corners[1]]),
                                 to_dvec3(collider->vertices[corners[2]])));
}

// The support function: how far a hull extends from its chunk's centre along `direction`.
static inline double hull_support(const sunder_collider *collider, dvec3 direction)
{
    double reach = -DBL_MAX;
    for (uint32_t i = 0; i < collider->vertex_count; i++)
        reach = maximum(reach, dot(to_dvec3(collider->vertices[i]), direction));
    return reach;
}

static inline sunder_chunk transform_chunk(const transform *pose, sunder_chunk chunk)
{
    double cubed = pose->scale * pose->scale * pose->scale;
    chunk.centre = transform_point(pose, chunk.centre);
    chunk.inertia = rotate_tensor(pose->rotation, chunk.inertia, cubed * pose->scale * pose->scale);
    chunk.mass *= cubed;
    chunk.volume *= cubed;
    return chunk;
}

// Transforms a bond, and adds `first_chunk` to its chunks' indices.
static inline sunder_bond transform_bond(const transform *pose, uint32_t first_chunk, sunder_bond bond)
{
    bond.centroid = transform_point(pose, bond.centroid);
    bond.second_moments = rotate_tensor(pose->rotation, bond.second_moments, square(square(pose->scale)));
    bond.area *= square(pose->scale);
    bond.normal = to_vec3(rotate(pose->rotation, to_dvec3(bond.normal)));
    for (uint32_t k = 0; k < bond.outline_count; k++)
        bond.outline[k] = to_vec3(scale(rotate(pose->rotation, to_dvec3(bond.outline[k])), pose->scale));
    bond.a += first_chunk;
    bond.b += bond.b == SUNDER_GROUND ? 0 : first_chunk;
    return bond;
}
