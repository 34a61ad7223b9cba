// Rotations and placements. They are stored as floats and worked with as doubles.
#ifndef SUNDER_BASE_TRANSFORM_H
#define SUNDER_BASE_TRANSFORM_H

#include "base/context.h"
#include "base/six.h"

typedef sunder_quat quat;
typedef sunder_transform transform;

#define NO_TURN ((quat){0, 0, 0, 1})

static inline dvec3 quat_axis(quat q)
{
    return (dvec3){q.x, q.y, q.z};
}

static inline quat unit_quat(dvec3 axis, double w)
{
    double size = sqrt(length_squared(axis) + w * w);
    return size > 0 ? (quat){(float)(axis.x / size), (float)(axis.y / size), (float)(axis.z / size),
                             (float)(w / size)}
                    : NO_TURN;
}

static inline quat reversed(quat q)
{
    return (quat){-q.x, -q.y, -q.z, q.w};
}

// First `inner`, and then `outer`.
static inline quat turned(quat outer, quat inner)
{
    dvec3 a = quat_axis(outer), b = quat_axis(inner);
    return unit_quat(add_scaled(add_scaled(cross(a, b), a, inner.w), b, outer.w),
                     (double)outer.w * inner.w - dot(a, b));
}

// Rounding leaves a quaternion a little off length 1. Dividing that out keeps far points from drifting.
static inline dvec3 rotate(quat q, dvec3 v)
{
    dvec3 axis = quat_axis(q), twice = scale(cross(axis, v), 2 / (length_squared(axis) + square(q.w)));
    return add(add_scaled(v, twice, q.w), cross(axis, twice));
}

static inline matrix rotation_matrix(quat q)
{
    return (matrix){rotate(q, unit_axis(0)), rotate(q, unit_axis(1)), rotate(q, unit_axis(2))};
}

// The short way round, though not at an even speed.
static inline quat blend_turns(quat a, quat b, double t)
{
    double far = dot(quat_axis(a), quat_axis(b)) + (double)a.w * b.w < 0 ? -t : t;
    return unit_quat(add_scaled(scale(quat_axis(a), 1 - t), quat_axis(b), far), (1 - t) * a.w + far * b.w);
}

// Halving the arc this often leaves so little of it that a straight blend is exact to a float. Unlike the
// usual sines, that gives the same bits everywhere.
#define HALVINGS 6

static inline quat turn_evenly(quat from, quat to, double t)
{
    for (int i = 0; i < HALVINGS; i++) {
        *(t < 0.5 ? &to : &from) = blend_turns(from, to, 0.5);
        t = t < 0.5 ? 2 * t : 2 * t - 1;
    }
    return blend_turns(from, to, t);
}

// The rotation that takes X, Y and Z to these right-handed unit axes (Shepperd, 1978).
static inline quat quat_of_axes(matrix m)
{
    dvec3 skew = {m.y.z - m.z.y, m.z.x - m.x.z, m.x.y - m.y.x}, diagonal = {m.x.x, m.y.y, m.z.z};
    double sum = diagonal.x + diagonal.y + diagonal.z;
    if (sum >= largest(diagonal))
        return unit_quat(skew, 1 + sum);
    dvec3 axis = unit_axis(largest_axis(diagonal));
    matrix both = matrix_add(m, transposed(m));
    return unit_quat(add_scaled(apply(&both, axis), axis, 1 - sum), dot(skew, axis));
}

static inline dvec3 place(const transform *t, dvec3 point)
{
    return add_scaled(t->position, rotate(t->rotation, point), t->scale);
}

static inline dvec3 unplace(const transform *t, dvec3 point)
{
    return scale(rotate(reversed(t->rotation), sub(point, t->position)), 1 / t->scale);
}

static inline transform compose(const transform *outer, const transform *inner)
{
    return (transform){place(outer, inner->position), turned(outer->rotation, inner->rotation),
                       outer->scale * inner->scale};
}

// `t`, as seen from `frame`.
static inline transform relative_to(const transform *frame, const transform *t)
{
    return (transform){unplace(frame, t->position), turned(reversed(frame->rotation), t->rotation),
                       t->scale / frame->scale};
}

static inline transform translation(dvec3 offset)
{
    return (transform){offset, NO_TURN, 1};
}

// The even motion of a frame's origin that leads from one to the other. The series is that of the arc sine.
static inline six motion_between(const transform *from, const transform *to, double seconds)
{
    quat turn = turned(to->rotation, reversed(from->rotation));
    double sines = length_squared(quat_axis(turn)),
           arc = sines < 1e-13 ? 0 : 2 + sines / 3 + sines * sines * 0.15;
    return (six){scale(sub(to->position, from->position), 1 / seconds),
                 scale(quat_axis(turn), (turn.w < 0 ? -arc : arc) / seconds)};
}

static inline box place_box(const transform *t, box b)
{
    matrix m = rotation_matrix(t->rotation), reach = {absolute(m.x), absolute(m.y), absolute(m.z)};
    dvec3 centre = place(t, box_centre(b)), half = apply(&reach, scale(box_extent(b), t->scale / 2));
    return (box){sub(centre, half), add(centre, half)};
}

static inline tensor map_tensor(const matrix *linear, tensor t, double factor)
{
    matrix half = multiply(linear, matrix_of(t)),
           m = matrix_scale(multiply(&half, transposed(*linear)), factor);
    return (tensor){m.x.x, m.y.y, m.z.z, m.y.x, m.z.x, m.z.y};
}

static inline tensor rotate_tensor(quat q, tensor t, double factor)
{
    matrix turn = rotation_matrix(q);
    return map_tensor(&turn, t, factor);
}

// Makes the rotation exactly of length 1.
sunder_result su_check_transform(sunder_context *context, transform *given);

static inline bool is_turn(quat turn)
{
    return fabs(length_squared(quat_axis(turn)) + square(turn.w) - 1) < 1e-3;
}

static inline bool same_pose(const transform *a, const transform *b)
{
    return same_point(a->position, b->position) && same_point(quat_axis(a->rotation), quat_axis(b->rotation));
}

#endif
