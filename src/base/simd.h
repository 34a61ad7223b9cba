// Two doubles or four floats at a time. GCC and Clang turn these into SSE2, NEON or WebAssembly SIMD.
// Elsewhere, or with SUNDER_NO_SIMD, plain code does the same operations in the same order, and so gives the
// same bits.
#ifndef SUNDER_BASE_SIMD_H
#define SUNDER_BASE_SIMD_H

#include "base/vector.h"

#if defined(__GNUC__) && !defined(SUNDER_NO_SIMD)

typedef double lanes __attribute__((vector_size(16)));

static inline lanes lanes_add(lanes a, lanes b)
{
    return a + b;
}
static inline lanes lanes_sub(lanes a, lanes b)
{
    return a - b;
}
static inline lanes lanes_mul(lanes a, lanes b)
{
    return a * b;
}
static inline double lanes_sum(lanes a)
{
    return a[0] + a[1];
}

typedef float quad __attribute__((vector_size(16), aligned(4)));

static inline quad quad_add(quad a, quad b)
{
    return a + b;
}
static inline quad quad_mul(quad a, quad b)
{
    return a * b;
}
static inline float quad_at(quad a, int lane)
{
    return a[lane];
}
static inline quad quad_of(float a, float b, float c, float d)
{
    return (quad){a, b, c, d};
}

#else

typedef struct lanes {
    double first, second;
} lanes;

static inline lanes lanes_add(lanes a, lanes b)
{
    return (lanes){a.first + b.first, a.second + b.second};
}
static inline lanes lanes_sub(lanes a, lanes b)
{
    return (lanes){a.first - b.first, a.second - b.second};
}
static inline lanes lanes_mul(lanes a, lanes b)
{
    return (lanes){a.first * b.first, a.second * b.second};
}
static inline double lanes_sum(lanes a)
{
    return a.first + a.second;
}

typedef struct quad {
    float at[4];
} quad;

static inline quad quad_of(float a, float b, float c, float d)
{
    return (quad){{a, b, c, d}};
}
static inline quad quad_add(quad a, quad b)
{
    return quad_of(a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2], a.at[3] + b.at[3]);
}
static inline quad quad_mul(quad a, quad b)
{
    return quad_of(a.at[0] * b.at[0], a.at[1] * b.at[1], a.at[2] * b.at[2], a.at[3] * b.at[3]);
}
static inline float quad_at(quad a, int lane)
{
    return a.at[lane];
}

#endif

// Asks for memory that will soon be read.
static inline void prefetch(const void *start, size_t bytes)
{
#ifdef __GNUC__
    for (size_t offset = 0; offset < bytes; offset += 64)
        __builtin_prefetch((const char *)start + offset);
#else
    (void)start;
    (void)bytes;
#endif
}

static inline lanes lanes_load(const double *two)
{
    return (lanes){two[0], two[1]};
}

// These round twice: they are never fused.
static inline quad quad_mul_add(quad a, quad b, quad c)
{
    return quad_add(quad_mul(a, b), c);
}
static inline lanes lanes_mul_add(lanes a, lanes b, lanes c)
{
    return lanes_add(lanes_mul(a, b), c);
}

// Two vectors side by side.
typedef struct lanes3 {
    lanes x, y, z;
} lanes3;

static inline lanes3 lanes3_of(dvec3 a, dvec3 b)
{
    return (lanes3){{a.x, b.x}, {a.y, b.y}, {a.z, b.z}};
}
static inline lanes3 lanes3_add(lanes3 a, lanes3 b)
{
    return (lanes3){lanes_add(a.x, b.x), lanes_add(a.y, b.y), lanes_add(a.z, b.z)};
}
static inline lanes3 lanes3_sub(lanes3 a, lanes3 b)
{
    return (lanes3){lanes_sub(a.x, b.x), lanes_sub(a.y, b.y), lanes_sub(a.z, b.z)};
}
static inline dvec3 lanes3_sum(lanes3 a)
{
    return (dvec3){lanes_sum(a.x), lanes_sum(a.y), lanes_sum(a.z)};
}

static inline lanes lanes3_dot(lanes3 a, lanes3 b)
{
    return lanes_mul_add(a.z, b.z, lanes_mul_add(a.y, b.y, lanes_mul(a.x, b.x)));
}

static inline lanes3 lanes3_cross(lanes3 a, lanes3 b)
{
    return (lanes3){lanes_sub(lanes_mul(a.y, b.z), lanes_mul(a.z, b.y)),
                    lanes_sub(lanes_mul(a.z, b.x), lanes_mul(a.x, b.z)),
                    lanes_sub(lanes_mul(a.x, b.y), lanes_mul(a.y, b.x))};
}

#endif
