// What all apps share: error handling, allocation that cannot fail, growable lists, and bounds of meshes.
#pragma once

#include "math/affine.h"
#include "math/macros.h"

#include <sunder/sunder.h>

#include <stdio.h>
#include <stdlib.h>

// Returns `result`. If it is a failure, first prefixes the context's message with `path`.
static inline sunder_result fail_in(sunder_context *context, const char *path, sunder_result result)
{
    char message[1200];
    snprintf(message, sizeof message, "%s: %s", path, sunder_error_message(context));
    return result == SUNDER_OK ? result : sunder_context_fail(context, result, message);
}

// Fails with SUNDER_INVALID_DATA, and a message that starts with `path`.
static inline sunder_result reject_file(sunder_context *context, const char *path, const char *message)
{
    return fail_in(context, path, sunder_context_fail(context, SUNDER_INVALID_DATA, message));
}

// Like realloc() of `count` items, but ends the program when memory runs out.
static inline void *xrealloc(void *items, size_t count, size_t size)
{
    void *block = count < SIZE_MAX / size ? realloc(items, count * size + 1) : NULL;
    if (!block) {
        fputs("sunder: out of memory\n", stderr);
        exit(1);
    }
    return block;
}

// Like calloc(), but ends the program when memory runs out.
static inline void *xcalloc(size_t count, size_t size)
{
    return memset(xrealloc(NULL, count, size), 0, count * size);
}

// A growable array. A zeroed list is empty. The owner frees `items`.
#define LIST(type)                \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

// NOLINTBEGIN(bugprone-sizeof-expression): items may be pointers.
#define APPEND(list, ...)                                                                             \
    do {                                                                                              \
        if ((list).count == (list).capacity)                                                          \
            (list).items =                                                                            \
                xrealloc((list).items, (list).capacity = 2 * (list).count + 8, sizeof *(list).items); \
        (list).items[(list).count] = (__VA_ARGS__);                                                   \
        (list).count++;                                                                               \
    } while (0)

// NOLINTEND(bugprone-sizeof-expression)

#define LAST(list) ((list).items[(list).count - 1])

// Bits 0, 1 and 2 of `signs` choose the upper side in X, Y and Z.
static inline dvec3 box_corner(sunder_box b, int signs)
{
    return (dvec3){signs & 1 ? b.max.x : b.min.x, signs & 2 ? b.max.y : b.min.y,
                   signs & 4 ? b.max.z : b.min.z};
}

// Returns half the box's diagonal.
static inline double box_radius(sunder_box b)
{
    return length(box_extent(b)) / 2;
}

// Copies `count` floats of one vertex. Leaves `values` unchanged if the mesh lacks the attribute.
static inline void read_attribute(sunder_view view, uint32_t vertex, float *values, size_t count)
{
    if (view.data)
        memcpy(values,
               (const char *)view.data + vertex * (view.stride ? view.stride : count * sizeof *values),
               count * sizeof *values);
}

// Returns a vertex's position, transformed by a column-major 4x4 matrix.
static inline dvec3 mesh_position(const sunder_mesh *mesh, const double columns[16], uint32_t vertex)
{
    float position[3] = {0};
    read_attribute(mesh->positions, vertex, position, 3);
    affine mapping = affine_from_doubles(columns);
    return affine_point(&mapping, load3(position));
}

// Grows `bounds` to hold the mesh's vertices. `placement` is applied to them, and may be NULL.
static inline sunder_box box_including_mesh(sunder_box bounds, const sunder_mesh *mesh,
                                            const sunder_transform *placement)
{
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        dvec3 point = mesh_position(mesh, mesh->transform, i);
        bounds = box_including(bounds, placement ? transform_point(placement, point) : point);
    }
    return bounds;
}
