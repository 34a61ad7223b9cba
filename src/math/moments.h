// Integrals of 1, x and xx over a solid or a face. Points are relative to a nearby origin of the caller's
// choice, which keeps the sums exact far from the world's.
#pragma once

#include "math/matrix.h"

typedef struct moments {
    double measure; // Volume or area.
    dvec3 first;
    tensor second;
} moments;

// Adds a simplex of `corners` corners, of which any beyond these three are at the origin.
static inline void add_simplex(moments *sum, dvec3 a, dvec3 b, dvec3 c, double corners, double measure)
{
    dvec3 total = add(add(a, b), c);
    double weight = measure * (1 / (corners * (corners + 1)));
    sum->measure += measure;
    sum->first = add_scaled(sum->first, total, measure * (1 / corners));
    tensor squares = tensor_add_outer(tensor_add_outer(sum->second, a, weight), b, weight);
    sum->second = tensor_add_outer(tensor_add_outer(squares, c, weight), total, weight);
}

// Adds the solid between a surface triangle and the origin.
static inline void add_tetrahedron(moments *sum, dvec3 a, dvec3 b, dvec3 c)
{
    add_simplex(sum, a, b, c, 4, dot(a, cross(b, c)) * (1.0 / 6));
}

static inline void add_triangle(moments *sum, dvec3 a, dvec3 b, dvec3 c, double area)
{
    add_simplex(sum, a, b, c, 3, area);
}

static inline moments moments_add_scaled(moments a, moments b, double factor)
{
    return (moments){a.measure + b.measure * factor, add_scaled(a.first, b.first, factor),
                     tensor_add_scaled(a.second, b.second, factor)};
}

static inline dvec3 centroid_of(moments m)
{
    return m.measure != 0 ? scale(m.first, 1 / m.measure) : splat(0);
}

// The moments of the same shape moved by `offset`.
static inline moments moments_translate(moments m, dvec3 offset)
{
    dvec3 f = m.first, o = offset;
    tensor mixed = {2 * f.x * o.x,         2 * f.y * o.y,         2 * f.z * o.z,
                    f.x * o.y + f.y * o.x, f.x * o.z + f.z * o.x, f.y * o.z + f.z * o.y};
    return (moments){m.measure, add_scaled(f, o, m.measure),
                     tensor_add_outer(tensor_add_scaled(m.second, mixed, 1), o, m.measure)};
}

// The second moments about the centroid.
static inline tensor central_moments(moments m)
{
    return tensor_add_outer(m.second, centroid_of(m), -m.measure);
}

// The inertia of a body with these second moments of mass.
static inline tensor inertia_of(tensor t)
{
    return (tensor){t.yy + t.zz, t.xx + t.zz, t.xx + t.yy, -t.xy, -t.xz, -t.yz};
}
