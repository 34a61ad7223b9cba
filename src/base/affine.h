// Affine maps in double precision, which may scale unevenly and mirror.
#ifndef SUNDER_BASE_AFFINE_H
#define SUNDER_BASE_AFFINE_H

#include "base/transform.h"

#include <sunder/rig.h>

typedef struct affine {
    matrix linear;
    dvec3 offset;
} affine;

#define IDENTITY ((affine){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}})

static inline dvec3 map_point(const affine *mapping, dvec3 point)
{
    return add(apply(&mapping->linear, point), mapping->offset);
}

// First `inner`, and then `outer`.
static inline affine chain(affine outer, affine inner)
{
    return (affine){multiply(&outer.linear, inner.linear), map_point(&outer, inner.offset)};
}

static inline affine undone(affine mapping)
{
    matrix back = inverted(mapping.linear);
    return (affine){back, negate(apply(&back, mapping.offset))};
}

static inline affine scaling_by(double factor)
{
    return (affine){matrix_scale(IDENTITY.linear, factor), {0, 0, 0}};
}

static inline double determinant_of(matrix m)
{
    return dot(m.x, cross(m.y, m.z));
}

static inline affine widen_affine(const sunder_matrix *m)
{
    return (affine){{load3(m->columns[0]), load3(m->columns[1]), load3(m->columns[2])}, load3(m->columns[3])};
}

static inline sunder_matrix narrow_affine(affine mapping)
{
    sunder_matrix m = {.columns[3][3] = 1};
    store3(m.columns[0], mapping.linear.x);
    store3(m.columns[1], mapping.linear.y);
    store3(m.columns[2], mapping.linear.z);
    store3(m.columns[3], mapping.offset);
    return m;
}

static inline affine affine_of_pose(const sunder_bone_pose *pose)
{
    matrix turn = rotation_matrix(pose->rotation);
    return (affine){
        {scale(turn.x, pose->scale.x), scale(turn.y, pose->scale.y), scale(turn.z, pose->scale.z)},
        widen(pose->translation)};
}

// What is left of a map without its scale, shear and mirroring.
static inline transform rigid_part(affine mapping)
{
    dvec3 y = normalize_or(mapping.linear.y, unit_axis(1));
    dvec3 x = normalize_or(cross(y, mapping.linear.z), axes_of(y).u);
    return (transform){mapping.offset, quat_of_axes((matrix){x, y, cross(x, y)}), 1};
}

static inline sunder_bone_pose pose_of_affine(affine mapping)
{
    quat turn = rigid_part(mapping).rotation;
    matrix axes = rotation_matrix(turn);
    return (sunder_bone_pose){narrow(mapping.offset), turn,
                              narrow((dvec3){dot(axes.x, mapping.linear.x), dot(axes.y, mapping.linear.y),
                                             dot(axes.z, mapping.linear.z)})};
}

static inline affine affine_of_transform(const transform *t)
{
    return (affine){matrix_scale(rotation_matrix(t->rotation), t->scale), t->position};
}

static inline transform frame_of_bone(const sunder_matrix *bone)
{
    return rigid_part(widen_affine(bone));
}

// What takes normals along with a map, but for their length.
static inline matrix normal_map_of(matrix m)
{
    return transposed(inverted(m));
}

static inline affine affine_of_mesh(const double m[16])
{
    return (affine){{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}, {m[12], m[13], m[14]}};
}

static inline bool affine_is_finite(affine mapping)
{
    return is_finite(mapping.linear.x) && is_finite(mapping.linear.y) && is_finite(mapping.linear.z) &&
           is_finite(mapping.offset);
}

#endif
