// A caller's mesh as a list of attributes, and the interleaved form in which the core keeps them.
#pragma once

#include "base/context.h"

#include <sunder/mesh.h>

// Every attribute but the position.
typedef enum attribute {
    ATTRIBUTE_NORMAL,
    ATTRIBUTE_UV,
    ATTRIBUTE_TANGENT = ATTRIBUTE_UV + SUNDER_MAX_UV_SETS,
    ATTRIBUTE_COLOR,
    ATTRIBUTE_COUNT = ATTRIBUTE_COLOR + SUNDER_MAX_COLOR_SETS
} attribute;

#define ATTRIBUTE_BIT(which) (1u << (which))

// Every layout has a normal and one set of UVs, in its first five floats.
#define BASIC_ATTRIBUTES (ATTRIBUTE_BIT(ATTRIBUTE_NORMAL) | ATTRIBUTE_BIT(ATTRIBUTE_UV))

#define MAX_ATTRIBUTE_FLOATS (3 + 2 * SUNDER_MAX_UV_SETS + 4 + 4 * SUNDER_MAX_COLOR_SETS)

typedef struct vertex_layout {
    uint32_t attributes;              // A bit for each one present.
    uint32_t floats;                  // In each vertex.
    uint8_t offsets[ATTRIBUTE_COUNT]; // In floats.
} vertex_layout;

vertex_layout su_vertex_layout(uint32_t attributes);

static inline uint32_t attribute_floats(unsigned which)
{
    return which == ATTRIBUTE_NORMAL ? 3 : which < ATTRIBUTE_TANGENT ? 2 : 4;
}

static inline sunder_view *attribute_view(sunder_mesh *mesh, unsigned which)
{
    return which == ATTRIBUTE_NORMAL    ? &mesh->normals
           : which < ATTRIBUTE_TANGENT  ? &mesh->uvs[which - ATTRIBUTE_UV]
           : which == ATTRIBUTE_TANGENT ? &mesh->tangents
                                        : &mesh->colors[which - ATTRIBUTE_COLOR];
}

// Reads one vertex of a checked mesh. The data need not be aligned.
static inline void read_view(sunder_view view, uint32_t vertex, float *target, uint32_t floats)
{
    const char *source = (const char *)view.data + vertex * view.stride;
    for (uint32_t i = 0; i < floats; i++)
        memcpy(&target[i], source + i * sizeof(float), sizeof(float));
}

static inline uint32_t read_index(const sunder_mesh *mesh, uint32_t corner)
{
    if (!mesh->indices)
        return corner;
    return mesh->index_size == 2 ? ((const uint16_t *)mesh->indices)[corner]
                                 : ((const uint32_t *)mesh->indices)[corner];
}

// Copies mesh `index` of a caller's array and checks all of it. In the copy, strides and the index count
// are filled in. `attributes` gets a bit for each one that it has.
sunder_result su_check_mesh(sunder_context *context, const sunder_mesh *meshes, uint32_t index,
                            sunder_mesh *mesh, uint32_t *attributes);
