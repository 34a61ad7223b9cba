// 3x3 matrices, and symmetric ones as tensors.
#pragma once

#include "math/vector.h"

typedef sunder_tensor tensor;

// A linear map, by its columns.
typedef struct matrix {
    dvec3 x, y, z;
} matrix;

static inline dvec3 matrix_apply(const matrix *m, dvec3 v)
{
    return add_scaled(add_scaled(scale(m->x, v.x), m->y, v.y), m->z, v.z);
}

static inline matrix matrix_add(matrix a, matrix b)
{
    return (matrix){add(a.x, b.x), add(a.y, b.y), add(a.z, b.z)};
}

static inline matrix matrix_transpose(matrix m)
{
    return (matrix){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

static inline matrix matrix_scale(matrix m, double factor)
{
    return (matrix){scale(m.x, factor), scale(m.y, factor), scale(m.z, factor)};
}

static inline matrix matrix_mul(const matrix *outer, matrix inner)
{
    return (matrix){matrix_apply(outer, inner.x), matrix_apply(outer, inner.y), matrix_apply(outer, inner.z)};
}

// Zero if there is no inverse.
static inline matrix matrix_inverse(matrix m)
{
    matrix rows = {cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)};
    double determinant = dot(m.x, rows.x);
    return matrix_scale(matrix_transpose(rows), determinant != 0 ? 1 / determinant : 0);
}

// Adds `weight` times the outer product of `v` with itself.
static inline tensor tensor_add_outer(tensor t, dvec3 v, double weight)
{
    dvec3 w = scale(v, weight);
    return (tensor){t.xx + w.x * v.x, t.yy + w.y * v.y, t.zz + w.z * v.z,
                    t.xy + w.x * v.y, t.xz + w.x * v.z, t.yz + w.y * v.z};
}

static inline tensor tensor_add_scaled(tensor a, tensor b, double factor)
{
    return (tensor){a.xx + b.xx * factor, a.yy + b.yy * factor, a.zz + b.zz * factor,
                    a.xy + b.xy * factor, a.xz + b.xz * factor, a.yz + b.yz * factor};
}

static inline bool tensor_is_finite(tensor t)
{
    return is_finite((dvec3){t.xx, t.yy, t.zz}) && is_finite((dvec3){t.xy, t.xz, t.yz});
}

static inline matrix tensor_to_matrix(tensor t)
{
    return (matrix){{t.xx, t.xy, t.xz}, {t.xy, t.yy, t.yz}, {t.xz, t.yz, t.zz}};
}

static inline dvec3 tensor_apply(tensor t, dvec3 v)
{
    matrix m = tensor_to_matrix(t);
    return matrix_apply(&m, v);
}

static inline double trace(tensor t)
{
    return t.xx + t.yy + t.zz;
}

static inline tensor isotropic_tensor(double value)
{
    return (tensor){value, value, value, 0, 0, 0};
}
