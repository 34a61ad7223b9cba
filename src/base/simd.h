// Two doubles at a time. GCC and Clang turn these into SSE2, NEON or WebAssembly SIMD. Elsewhere, or with
// SUNDER_NO_SIMD, plain code does the same operations in the same order, and so gives the same bits.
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

#endif

// Rounds twice: it is never fused.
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
