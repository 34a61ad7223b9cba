// SIMD types: `lanes` is two doubles, `quad` four floats and `octet` eight. GCC and Clang turn them into
// SSE2, AVX2, NEON or WebAssembly SIMD. Elsewhere, or with SUNDER_NO_SIMD, plain code does the same
// operations in the same order, and so gives the same bits.
#pragma once

#include "base/numerics.h"

#ifdef __GNUC__
#define KERNEL static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")
#else
#define KERNEL static inline
#define UNROLLED
#endif

#if defined(__GNUC__) && !defined(SUNDER_NO_SIMD)
#define HAS_SIMD

typedef double lanes __attribute__((vector_size(16)));
typedef float quad __attribute__((vector_size(16), aligned(4)));
// Eight floats are one register only with AVX2, so they never cross a call that is not inlined.
#pragma GCC diagnostic ignored "-Wpsabi"
typedef float octet __attribute__((vector_size(32), aligned(4)));

#define SIMD_OF(type, ...) ((type){__VA_ARGS__})
#define LANE_AT(a, lane) ((a)[lane])
#define LANEWISE_OPERATOR(type, name, operator) \
    KERNEL type name(type a, type b)            \
    {                                           \
        return a operator b;                    \
    }

#else

typedef struct lanes {
    double at[2];
} lanes;
typedef struct quad {
    float at[4];
} quad;
typedef struct octet {
    float at[8];
} octet;

#define SIMD_OF(type, ...) ((type){{__VA_ARGS__}})
#define LANE_AT(a, lane) ((a).at[lane])
#define LANEWISE_OPERATOR(type, name, operator)     \
    KERNEL type name(type a, type b)                \
    {                                               \
        for (size_t i = 0; i < COUNT_OF(a.at); i++) \
            a.at[i] = a.at[i] operator b.at[i];     \
        return a;                                   \
    }

#endif

// Defines run_<kernel>(job), which takes a second build for AVX2 where the processor has that.
#if defined(HAS_SIMD) && defined(__x86_64__) && !defined(__AVX2__)
#define DISPATCH(kernel, type)                                                 \
    __attribute__((target("avx2"))) static void kernel##_avx2(const type *job) \
    {                                                                          \
        kernel(job);                                                           \
    }                                                                          \
    static void run_##kernel(const type *job)                                  \
    {                                                                          \
        if (__builtin_cpu_supports("avx2"))                                    \
            kernel##_avx2(job);                                                \
        else                                                                   \
            kernel(job);                                                       \
    }
#else
#define DISPATCH(kernel, type)                \
    static void run_##kernel(const type *job) \
    {                                         \
        kernel(job);                          \
    }
#endif

LANEWISE_OPERATOR(lanes, lanes_add, +)
LANEWISE_OPERATOR(lanes, lanes_sub, -)
LANEWISE_OPERATOR(lanes, lanes_mul, *)
LANEWISE_OPERATOR(quad, quad_add, +)
LANEWISE_OPERATOR(quad, quad_mul, *)
LANEWISE_OPERATOR(octet, octet_add, +)
LANEWISE_OPERATOR(octet, octet_sub, -)
LANEWISE_OPERATOR(octet, octet_mul, *)
LANEWISE_OPERATOR(octet, octet_div, /)

#define OCTET(...) SIMD_OF(octet, __VA_ARGS__)

static inline double lanes_sum(lanes a)
{
    return LANE_AT(a, 0) + LANE_AT(a, 1);
}
static inline float quad_at(quad a, int lane)
{
    return LANE_AT(a, lane);
}
static inline quad quad_of(float a, float b, float c, float d)
{
    return SIMD_OF(quad, a, b, c, d);
}

// Picks lanes from two octets; those of the second count from 8.
#if defined(HAS_SIMD) && (defined(__clang__) || __GNUC__ >= 12)
#define HAS_SHUFFLES
#define OCTET_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
KERNEL float octet_lane(octet a, octet b, int i)
{
    return i < 8 ? LANE_AT(a, i % 8) : LANE_AT(b, i % 8);
}
#define OCTET_PICK(a, b, i, j, k, l, m, n, o, p)                                              \
    OCTET(octet_lane(a, b, i), octet_lane(a, b, j), octet_lane(a, b, k), octet_lane(a, b, l), \
          octet_lane(a, b, m), octet_lane(a, b, n), octet_lane(a, b, o), octet_lane(a, b, p))
#endif

KERNEL octet octet_splat(float v)
{
    // GCC would build a list of eight lane by lane.
    octet first = OCTET(v);
    return OCTET_PICK(first, first, 0, 0, 0, 0, 0, 0, 0, 0);
}

KERNEL octet octet_load(const float *at)
{
#ifdef HAS_SIMD
    return *(const octet *)at;
#else
    return OCTET(at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7]);
#endif
}

KERNEL void octet_store(float *at, octet v)
{
#ifdef HAS_SIMD
    *(octet *)at = v;
#else
    for (int i = 0; i < 8; i++)
        at[i] = v.at[i];
#endif
}

KERNEL quad quad_load(const float *at)
{
    quad values;
    memcpy(&values, at, sizeof values);
    return values;
}

KERNEL octet octet_join(quad low, quad high)
{
#ifdef HAS_SHUFFLES
    return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
#else
    return OCTET(quad_at(low, 0), quad_at(low, 1), quad_at(low, 2), quad_at(low, 3), quad_at(high, 0),
                 quad_at(high, 1), quad_at(high, 2), quad_at(high, 3));
#endif
}

KERNEL quad octet_half(octet v, int half)
{
#ifdef HAS_SHUFFLES
    return half ? __builtin_shufflevector(v, v, 4, 5, 6, 7) : __builtin_shufflevector(v, v, 0, 1, 2, 3);
#else
    return quad_of(LANE_AT(v, 4 * half), LANE_AT(v, 4 * half + 1), LANE_AT(v, 4 * half + 2),
                   LANE_AT(v, 4 * half + 3));
#endif
}

KERNEL octet octet_mul_add(octet a, octet b, octet c)
{
    return octet_add(octet_mul(a, b), c);
}

// C has no operator for these, but compilers turn each loop into one instruction; GCC only if it has not
// unrolled it first.
#if defined(HAS_SIMD) && !defined(__clang__)
#define KEPT_ROLLED _Pragma("GCC unroll 1")
#else
#define KEPT_ROLLED
#endif

#define RETURN_LANES(expression)                                      \
    float lanes_[8];                                                  \
    KEPT_ROLLED for (int i = 0; i < 8; i++) lanes_[i] = (expression); \
    return octet_load(lanes_)

// A build for size would leave the loops as they are, so WebAssembly names its instructions.
#if defined(HAS_SIMD) && defined(__wasm_simd128__)

#define BY_HALVES(instruction, v) octet_join(instruction(octet_half(v, 0)), instruction(octet_half(v, 1)))
#define BY_HALVES_OF_TWO(instruction, a, b)                     \
    octet_join(instruction(octet_half(a, 0), octet_half(b, 0)), \
               instruction(octet_half(a, 1), octet_half(b, 1)))

KERNEL octet octet_sqrt(octet v)
{
    return BY_HALVES(__builtin_wasm_sqrt_f32x4, v);
}
KERNEL octet octet_abs(octet v)
{
    return BY_HALVES(__builtin_wasm_abs_f32x4, v);
}
// Of equal or unordered lanes, pmin and pmax give their first operand's.
KERNEL octet octet_min(octet a, octet b)
{
    return BY_HALVES_OF_TWO(__builtin_wasm_pmin_f32x4, b, a);
}
KERNEL octet octet_max(octet a, octet b)
{
    return BY_HALVES_OF_TWO(__builtin_wasm_pmax_f32x4, b, a);
}

#else

KERNEL octet octet_sqrt(octet v)
{
    RETURN_LANES(sqrtf(LANE_AT(v, i)));
}
KERNEL octet octet_abs(octet v)
{
    RETURN_LANES(fabsf(LANE_AT(v, i)));
}
KERNEL octet octet_min(octet a, octet b)
{
    RETURN_LANES(LANE_AT(a, i) < LANE_AT(b, i) ? LANE_AT(a, i) : LANE_AT(b, i));
}
KERNEL octet octet_max(octet a, octet b)
{
    RETURN_LANES(LANE_AT(a, i) > LANE_AT(b, i) ? LANE_AT(a, i) : LANE_AT(b, i));
}

#endif

#ifdef HAS_SIMD

typedef int32_t int_octet __attribute__((vector_size(32)));
typedef uint16_t short_octet __attribute__((vector_size(16), aligned(2), may_alias));
typedef uint8_t byte_octet __attribute__((vector_size(8), aligned(1), may_alias));

KERNEL octet octet_of_shorts(const uint16_t *at)
{
    short_octet v = *(const short_octet *)at;
    return __builtin_convertvector(((int_octet){v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]}), octet);
}
KERNEL octet octet_of_bytes(const uint8_t *at)
{
    byte_octet v = *(const byte_octet *)at;
    return __builtin_convertvector(((int_octet){v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]}), octet);
}

// These two round towards zero.
KERNEL void octet_to_shorts(uint16_t *at, octet v)
{
    *(short_octet *)at = __builtin_convertvector(__builtin_convertvector(v, int_octet), short_octet);
}
KERNEL void octet_to_bytes(uint8_t *at, octet v)
{
    short_octet narrowed = __builtin_convertvector(__builtin_convertvector(v, int_octet), short_octet);
    *(byte_octet *)at = __builtin_convertvector(narrowed, byte_octet);
}

// Rounds four octets to the nearest signed bytes, and interleaves them.
KERNEL void octet_to_signed_quads(int8_t *at, octet a, octet b, octet c, octet d)
{
    typedef uint32_t word_octet __attribute__((vector_size(32), aligned(1), may_alias));
    octet parts[4] = {a, b, c, d};
    word_octet words = {0};
    UNROLLED
    for (int i = 0; i < 4; i++)
        words |= (word_octet) __builtin_convertvector(parts[i] + 128.5f, int_octet) << 8 * i;
    *(word_octet *)at = words ^ 0x80808080u;
}

#else

KERNEL octet octet_of_shorts(const uint16_t *at)
{
    RETURN_LANES(at[i]);
}
KERNEL octet octet_of_bytes(const uint8_t *at)
{
    RETURN_LANES(at[i]);
}
KERNEL void octet_to_shorts(uint16_t *at, octet v)
{
    for (int i = 0; i < 8; i++)
        at[i] = (uint16_t)LANE_AT(v, i);
}
KERNEL void octet_to_bytes(uint8_t *at, octet v)
{
    for (int i = 0; i < 8; i++)
        at[i] = (uint8_t)LANE_AT(v, i);
}

KERNEL void octet_to_signed_quads(int8_t *at, octet a, octet b, octet c, octet d)
{
    octet parts[4] = {a, b, c, d};
    for (int i = 0; i < 8; i++) {
        UNROLLED
        for (int k = 0; k < 4; k++)
            at[4 * i + k] = (int8_t)((int32_t)(LANE_AT(parts[k], i) + 128.5f) - 128);
    }
}

#endif

KERNEL float octet_sum(octet v)
{
    quad halves = quad_add(octet_half(v, 0), octet_half(v, 1));
    return (quad_at(halves, 0) + quad_at(halves, 2)) + (quad_at(halves, 1) + quad_at(halves, 3));
}

KERNEL float octet_max_lane(octet v)
{
    v = octet_max(v, OCTET_PICK(v, v, 4, 5, 6, 7, 0, 1, 2, 3));
    v = octet_max(v, OCTET_PICK(v, v, 2, 3, 0, 1, 6, 7, 4, 5));
    return LANE_AT(v, 0) > LANE_AT(v, 1) ? LANE_AT(v, 0) : LANE_AT(v, 1);
}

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
    return SIMD_OF(lanes, two[0], two[1]);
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
    return (lanes3){SIMD_OF(lanes, a.x, b.x), SIMD_OF(lanes, a.y, b.y), SIMD_OF(lanes, a.z, b.z)};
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
