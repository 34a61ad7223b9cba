// What the apps share: errors, memory that cannot fail, and a little vector arithmetic.
#ifndef SUNDER_APPS_SHARED_COMMON_H
#define SUNDER_APPS_SHARED_COMMON_H

#include "math/affine.h"

#include <sunder/sunder.h>

#include <stdio.h>
#include <stdlib.h>

// Tests and benchmarks may have these two from the core already.
#ifndef TRY
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define TRY(call)                              \
    do {                                       \
        const sunder_result stopped_ = (call); \
        if (stopped_ != SUNDER_OK)             \
            return stopped_;                   \
    } while (0)
#endif

// Passes a result on. If it is a failure, puts `path` before its message.
static inline sunder_result fail_in(sunder_context *context, const char *path, sunder_result result)
{
    char message[1200];
    snprintf(message, sizeof message, "%s: %s", path, sunder_error_message(context));
    return result == SUNDER_OK ? result : sunder_context_fail(context, result, message);
}

// Running out of memory ends the program.
static inline void *resized(void *items, size_t count, size_t size)
{
    void *block = count < SIZE_MAX / size ? realloc(items, count * size + 1) : NULL;
    if (!block) {
        fputs("sunder: out of memory\n", stderr);
        exit(1);
    }
    return block;
}

static inline void *zeroed(size_t count, size_t size)
{
    return memset(resized(NULL, count, size), 0, count * size);
}

// A zeroed list is empty; free its `items`.
#define LIST(type)                \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

// NOLINTBEGIN(bugprone-sizeof-expression): items may be pointers.
#define APPEND(list, ...)                                                                            \
    do {                                                                                             \
        if ((list).count == (list).capacity)                                                         \
            (list).items =                                                                           \
                resized((list).items, (list).capacity = 2 * (list).count + 8, sizeof *(list).items); \
        (list).items[(list).count] = (__VA_ARGS__);                                                  \
        (list).count++;                                                                              \
    } while (0)

// NOLINTEND(bugprone-sizeof-expression)

typedef dvec3 dvec3;
static inline dvec3 box_corner(sunder_box b, int signs)
{
    return (dvec3){signs & 1 ? b.max.x : b.min.x, signs & 2 ? b.max.y : b.min.y,
                   signs & 4 ? b.max.z : b.min.z};
}
static inline double box_radius(sunder_box b)
{
    return length(box_extent(b)) / 2;
}

// Leaves `values` as they are where a mesh lacks the attribute.
static inline void read_attribute(sunder_view view, uint32_t vertex, float *values, size_t count)
{
    if (view.data)
        memcpy(values,
               (const char *)view.data + vertex * (view.stride ? view.stride : count * sizeof *values),
               count * sizeof *values);
}

static inline dvec3 mesh_position(const sunder_mesh *mesh, const double columns[16], uint32_t vertex)
{
    float position[3] = {0};
    read_attribute(mesh->positions, vertex, position, 3);
    affine mapping = affine_from_doubles(columns);
    return affine_point(&mapping, load3(position));
}

static inline sunder_box bounds_with_mesh(sunder_box bounds, const sunder_mesh *mesh,
                                          const sunder_transform *placed)
{
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        dvec3 point = mesh_position(mesh, mesh->transform, i);
        bounds = box_including(bounds, placed ? transform_point(placed, point) : point);
    }
    return bounds;
}

#endif
