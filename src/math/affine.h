// Affine maps in double precision, which may scale unevenly and mirror.
#pragma once

#include "math/transform.h"

#include <sunder/rig.h>

typedef struct affine {
    matrix linear;
    dvec3 offset;
} affine;

#define AFFINE_IDENTITY ((affine){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}})

static inline dvec3 affine_point(const affine *mapping, dvec3 point)
{
    return add(matrix_apply(&mapping->linear, point), mapping->offset);
}

// First `inner`, and then `outer`.
static inline affine affine_mul(affine outer, affine inner)
{
    return (affine){matrix_mul(&outer.linear, inner.linear), affine_point(&outer, inner.offset)};
}

static inline affine affine_inverse(affine mapping)
{
    matrix inverse = matrix_inverse(mapping.linear);
    return (affine){inverse, negate(matrix_apply(&inverse, mapping.offset))};
}

static inline affine affine_scaling(double factor)
{
    return (affine){matrix_scale(AFFINE_IDENTITY.linear, factor), {0, 0, 0}};
}

static inline double matrix_determinant(matrix m)
{
    return dot(m.x, cross(m.y, m.z));
}

static inline affine affine_from_matrix(const sunder_matrix *m)
{
    return (affine){{load3(m->columns[0]), load3(m->columns[1]), load3(m->columns[2])}, load3(m->columns[3])};
}

static inline sunder_matrix affine_to_matrix(affine mapping)
{
    sunder_matrix m = {.columns[3][3] = 1};
    store3(m.columns[0], mapping.linear.x);
    store3(m.columns[1], mapping.linear.y);
    store3(m.columns[2], mapping.linear.z);
    store3(m.columns[3], mapping.offset);
    return m;
}

static inline affine affine_from_pose(const sunder_bone_pose *pose)
{
    matrix axes = rotation_matrix(pose->rotation);
    return (affine){
        {scale(axes.x, pose->scale.x), scale(axes.y, pose->scale.y), scale(axes.z, pose->scale.z)},
        to_dvec3(pose->translation)};
}

// A map's translation and rotation, without its scale, shear and mirroring.
static inline transform rigid_part(affine mapping)
{
    dvec3 y = normalize_or(mapping.linear.y, unit_axis(1));
    dvec3 x = normalize_or(cross(y, mapping.linear.z), axes_from_normal(y).u);
    return (transform){mapping.offset, quat_from_matrix((matrix){x, y, cross(x, y)}), 1};
}

static inline sunder_bone_pose affine_to_pose(affine mapping)
{
    quat rotation = rigid_part(mapping).rotation;
    matrix axes = rotation_matrix(rotation);
    return (sunder_bone_pose){to_vec3(mapping.offset), rotation,
                              to_vec3((dvec3){dot(axes.x, mapping.linear.x), dot(axes.y, mapping.linear.y),
                                              dot(axes.z, mapping.linear.z)})};
}

static inline affine affine_from_transform(const transform *t)
{
    return (affine){matrix_scale(rotation_matrix(t->rotation), t->scale), t->position};
}

static inline transform rigid_part_of_matrix(const sunder_matrix *bone)
{
    return rigid_part(affine_from_matrix(bone));
}

// The inverse transpose, which transforms normals. They must then be normalised again.
static inline matrix normal_matrix(matrix m)
{
    return matrix_transpose(matrix_inverse(m));
}

static inline affine affine_from_doubles(const double m[16])
{
    return (affine){{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}, {m[12], m[13], m[14]}};
}

static inline void affine_to_doubles(affine mapping, double m[16])
{
    const dvec3 columns[] = {mapping.linear.x, mapping.linear.y, mapping.linear.z, mapping.offset};
    for (size_t i = 0; i < 4; i++)
        memcpy(m + 4 * i, (double[]){columns[i].x, columns[i].y, columns[i].z, i == 3}, 4 * sizeof *m);
}

static inline bool affine_is_finite(affine mapping)
{
    return is_finite(mapping.linear.x) && is_finite(mapping.linear.y) && is_finite(mapping.linear.z) &&
           is_finite(mapping.offset);
}
