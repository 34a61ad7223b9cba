// What the apps share: errors, memory that cannot fail, and a little vector arithmetic.
#ifndef SUNDER_APPS_SHARED_COMMON_H
#define SUNDER_APPS_SHARED_COMMON_H

#include <sunder/sunder.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

typedef sunder_dvec3 vector;

static inline vector plus(vector a, vector b, double factor)
{
    return (vector){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}
static inline vector times(vector v, double factor)
{
    return plus((vector){0, 0, 0}, v, factor);
}
static inline double inner(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline vector across(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline double norm(vector v)
{
    return sqrt(inner(v, v));
}
static inline vector unit(vector v)
{
    return times(v, norm(v) > 0 ? 1 / norm(v) : 0);
}
static inline vector vector_of(sunder_vec3 v)
{
    return (vector){v.x, v.y, v.z};
}

static inline sunder_vec3 narrowed(vector v)
{
    return (sunder_vec3){(float)v.x, (float)v.y, (float)v.z};
}

#define NO_BOUNDS ((sunder_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline sunder_box bounds_with(sunder_box b, vector p)
{
    return (sunder_box){{fmin(b.min.x, p.x), fmin(b.min.y, p.y), fmin(b.min.z, p.z)},
                        {fmax(b.max.x, p.x), fmax(b.max.y, p.y), fmax(b.max.z, p.z)}};
}
static inline vector corner_of(sunder_box b, int signs)
{
    return (vector){signs & 1 ? b.max.x : b.min.x, signs & 2 ? b.max.y : b.min.y,
                    signs & 4 ? b.max.z : b.min.z};
}
static inline vector middle_of(sunder_box b)
{
    return times(plus(b.min, b.max, 1), 0.5);
}
static inline double radius_of(sunder_box b)
{
    return norm(plus(b.max, b.min, -1)) / 2;
}

// A point through a column-major matrix.
static inline vector through(const double m[16], vector p)
{
    return (vector){m[0] * p.x + m[4] * p.y + m[8] * p.z + m[12],
                    m[1] * p.x + m[5] * p.y + m[9] * p.z + m[13],
                    m[2] * p.x + m[6] * p.y + m[10] * p.z + m[14]};
}

// Leaves `values` as they are where a mesh lacks the attribute.
static inline void read_attribute(sunder_view view, uint32_t vertex, float *values, size_t count)
{
    if (view.data)
        memcpy(values,
               (const char *)view.data + vertex * (view.stride ? view.stride : count * sizeof *values),
               count * sizeof *values);
}

static inline sunder_box bounds_with_mesh(sunder_box bounds, const sunder_mesh *mesh,
                                          const sunder_transform *placed)
{
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        float p[3] = {0};
        read_attribute(mesh->positions, i, p, 3);
        vector point = through(mesh->transform, (vector){p[0], p[1], p[2]});
        bounds = bounds_with(bounds, placed ? sunder_transform_point(placed, point) : point);
    }
    return bounds;
}

#endif
