// Converts values between the axes of engines.
#include "base/memory.h"
#include "math/affine.h"

#include <sunder/axes.h>

typedef struct convention {
    matrix from_gltf; // It only swaps and reverses axes, so it is exact.
    double units_per_metre;
    bool swaps_corners, flips_v;
} convention;

// Unity and Unreal both mirror, but Unreal also takes the other side of a triangle for its front.
static const convention CONVENTIONS[] = {
    [SUNDER_AXES_GLTF] = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 1, false, false},
    [SUNDER_AXES_UNITY] = {{{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 1, true, true},
    [SUNDER_AXES_UNREAL] = {{{1, 0, 0}, {0, 0, 1}, {0, 1, 0}}, 100, false, false},
    [SUNDER_AXES_BLENDER] = {{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}, 1, false, true}};

static const convention *convention_of(uint32_t axes)
{
    return &CONVENTIONS[axes < COUNT_OF(CONVENTIONS) ? axes : SUNDER_AXES_GLTF];
}

static matrix change_of_axes(uint32_t from, uint32_t to)
{
    return matrix_mul(&convention_of(to)->from_gltf, matrix_transpose(convention_of(from)->from_gltf));
}

sunder_dvec3 sunder_convert_direction(uint32_t from, uint32_t to, sunder_dvec3 direction)
{
    matrix change = change_of_axes(from, to);
    return matrix_apply(&change, direction);
}

sunder_dvec3 sunder_convert_point(uint32_t from, uint32_t to, sunder_dvec3 point)
{
    return scale(sunder_convert_direction(from, to, point),
                 convention_of(to)->units_per_metre / convention_of(from)->units_per_metre);
}

sunder_dvec3 sunder_convert_spin(uint32_t from, uint32_t to, sunder_dvec3 spin)
{
    return scale(sunder_convert_direction(from, to, spin), matrix_determinant(change_of_axes(from, to)));
}

sunder_quat sunder_convert_rotation(uint32_t from, uint32_t to, sunder_quat rotation)
{
    sunder_vec3 axis = to_vec3(sunder_convert_spin(from, to, quat_xyz(rotation)));
    return (quat){axis.x, axis.y, axis.z, rotation.w};
}

sunder_transform sunder_convert_transform(uint32_t from, uint32_t to, const sunder_transform *pose)
{
    return (transform){sunder_convert_point(from, to, pose->position),
                       sunder_convert_rotation(from, to, pose->rotation), pose->scale};
}

sunder_matrix sunder_convert_matrix(uint32_t from, uint32_t to, const sunder_matrix *m)
{
    affine mapping = affine_from_matrix(m);
    matrix change = change_of_axes(from, to);
    return affine_to_matrix(
        (affine){matrix_mul(&change, matrix_mul(&mapping.linear, change_of_axes(to, from))),
                 sunder_convert_point(from, to, mapping.offset)});
}

bool sunder_convert_swaps_corners(uint32_t from, uint32_t to)
{
    return convention_of(from)->swaps_corners != convention_of(to)->swaps_corners;
}

bool sunder_convert_flips_v(uint32_t from, uint32_t to)
{
    return convention_of(from)->flips_v != convention_of(to)->flips_v;
}
