// Quaternions and transforms. Quaternions are stored as floats, and computed in doubles.
#pragma once

#include "math/box.h"
#include "math/matrix.h"
#include "math/spatial.h"

typedef sunder_quat quat;
typedef sunder_transform transform;

#define QUAT_IDENTITY ((quat){0, 0, 0, 1})

static inline dvec3 quat_xyz(quat q)
{
    return (dvec3){q.x, q.y, q.z};
}

static inline quat unit_quat(dvec3 axis, double w)
{
    double size = sqrt(length_squared(axis) + w * w);
    return size > 0 ? (quat){(float)(axis.x / size), (float)(axis.y / size), (float)(axis.z / size),
                             (float)(w / size)}
                    : QUAT_IDENTITY;
}

static inline quat quat_conjugate(quat q)
{
    return (quat){-q.x, -q.y, -q.z, q.w};
}

// First `inner`, and then `outer`.
static inline quat quat_mul(quat outer, quat inner)
{
    dvec3 a = quat_xyz(outer), b = quat_xyz(inner);
    return unit_quat(add_scaled(add_scaled(cross(a, b), a, inner.w), b, outer.w),
                     (double)outer.w * inner.w - dot(a, b));
}

// Rounding leaves a quaternion a little off length 1. Dividing that out keeps far points from drifting.
static inline dvec3 rotate(quat q, dvec3 v)
{
    dvec3 axis = quat_xyz(q), twice = scale(cross(axis, v), 2 / (length_squared(axis) + square(q.w)));
    return add(add_scaled(v, twice, q.w), cross(axis, twice));
}

static inline dvec3 inverse_rotate(quat q, dvec3 v)
{
    return rotate(quat_conjugate(q), v);
}

static inline matrix rotation_matrix(quat q)
{
    return (matrix){rotate(q, unit_axis(0)), rotate(q, unit_axis(1)), rotate(q, unit_axis(2))};
}

// Normalised linear interpolation, along the shorter arc. Its speed is not constant.
static inline quat quat_nlerp(quat a, quat b, double t)
{
    double far = dot(quat_xyz(a), quat_xyz(b)) + (double)a.w * b.w < 0 ? -t : t;
    return unit_quat(add_scaled(scale(quat_xyz(a), 1 - t), quat_xyz(b), far), (1 - t) * a.w + far * b.w);
}

// Halving the arc this often leaves so little of it that a straight blend is exact to a float. Unlike the
// usual sines, that gives the same bits everywhere.
#define SLERP_HALVINGS 6

static inline quat quat_slerp(quat from, quat to, double t)
{
    for (int i = 0; i < SLERP_HALVINGS; i++) {
        *(t < 0.5 ? &to : &from) = quat_nlerp(from, to, 0.5);
        t = t < 0.5 ? 2 * t : 2 * t - 1;
    }
    return quat_nlerp(from, to, t);
}

// The rotation that takes X, Y and Z to these right-handed unit axes (Shepperd, 1978).
static inline quat quat_from_matrix(matrix m)
{
    dvec3 skew = {m.y.z - m.z.y, m.z.x - m.x.z, m.x.y - m.y.x}, diagonal = {m.x.x, m.y.y, m.z.z};
    double sum = diagonal.x + diagonal.y + diagonal.z;
    if (sum >= max_component(diagonal))
        return unit_quat(skew, 1 + sum);
    dvec3 axis = unit_axis(largest_axis(diagonal));
    matrix both = matrix_add(m, matrix_transpose(m));
    return unit_quat(add_scaled(matrix_apply(&both, axis), axis, 1 - sum), dot(skew, axis));
}

static inline dvec3 transform_point(const transform *t, dvec3 point)
{
    return add_scaled(t->position, rotate(t->rotation, point), t->scale);
}

static inline dvec3 inverse_transform_point(const transform *t, dvec3 point)
{
    return scale(inverse_rotate(t->rotation, sub(point, t->position)), 1 / t->scale);
}

static inline transform transform_mul(const transform *outer, const transform *inner)
{
    return (transform){transform_point(outer, inner->position), quat_mul(outer->rotation, inner->rotation),
                       outer->scale * inner->scale};
}

// `t` in the space of `frame`.
static inline transform relative_transform(const transform *frame, const transform *t)
{
    return (transform){inverse_transform_point(frame, t->position),
                       quat_mul(quat_conjugate(frame->rotation), t->rotation), t->scale / frame->scale};
}

static inline transform translation(dvec3 offset)
{
    return (transform){offset, QUAT_IDENTITY, 1};
}

// The constant linear and angular velocity from one pose to another. The series is that of the arc sine.
static inline spatial_vector velocity_between(const transform *from, const transform *to, double seconds)
{
    quat delta = quat_mul(to->rotation, quat_conjugate(from->rotation));
    double sine_squared = length_squared(quat_xyz(delta)),
           arc = sine_squared < 1e-13 ? 0 : 2 + sine_squared / 3 + sine_squared * sine_squared * 0.15;
    return (spatial_vector){scale(sub(to->position, from->position), 1 / seconds),
                            scale(quat_xyz(delta), (delta.w < 0 ? -arc : arc) / seconds)};
}

static inline box transform_box(const transform *t, box b)
{
    matrix m = rotation_matrix(t->rotation), reach = {absolute(m.x), absolute(m.y), absolute(m.z)};
    dvec3 centre = transform_point(t, box_centre(b)),
          half = matrix_apply(&reach, scale(box_extent(b), t->scale / 2));
    return (box){sub(centre, half), add(centre, half)};
}

// `factor` * M * t * transpose(M), where M is `linear`.
static inline tensor transform_tensor(const matrix *linear, tensor t, double factor)
{
    matrix half = matrix_mul(linear, tensor_to_matrix(t)),
           m = matrix_scale(matrix_mul(&half, matrix_transpose(*linear)), factor);
    return (tensor){m.x.x, m.y.y, m.z.z, m.y.x, m.z.x, m.z.y};
}

static inline tensor rotate_tensor(quat q, tensor t, double factor)
{
    matrix m = rotation_matrix(q);
    return transform_tensor(&m, t, factor);
}

static inline bool is_unit_quat(quat q)
{
    return fabs(length_squared(quat_xyz(q)) + square(q.w) - 1) < 1e-3;
}

// Whether positions and rotations are exactly equal. Scales are not compared.
static inline bool same_pose(const transform *a, const transform *b)
{
    return same_point(a->position, b->position) && same_point(quat_xyz(a->rotation), quat_xyz(b->rotation)) &&
           (a->rotation.w < 0) == (b->rotation.w < 0);
}
