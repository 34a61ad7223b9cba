// A bond as springs spread over its face: how stiff it is, and what stress a force puts on it.
#pragma once

#include "base/numerics.h"
#include "math/spatial.h"

#include <sunder/bond_graph.h>

// What a bond exerts on its chunk `a`, about its centroid.
typedef struct bond_force {
    sunder_vec3 force, moment;
} bond_force;

typedef struct float_tensor {
    float xx, yy, zz, xy, xz, yz;
} float_tensor;

// A bond's stiffness about its centroid, where translation and rotation are not coupled.
typedef struct stiffness {
    float_tensor linear, angular;
} stiffness;

typedef struct stresses {
    float tension, compression, shear;
} stresses;

// The shape and strength of a bond, in its principal axes `u` and `v`.
typedef struct bond_face {
    sunder_vec3 u, v, normal;
    float area, uu, vv; // The integrals of 1, uu and vv.
    uint32_t corner_count;
    float corners[SUNDER_MAX_OUTLINE_POINTS][2];
    stresses strength; // Of the material.
    float strengthening;
} bond_face;

// One side of a bond: the material between a chunk's centre and the face. The ground has no material.
typedef struct bond_side {
    dvec3 centre;
    const sunder_material *material;
} bond_side;

// Computes the face and the stiffness of a bond between two sides.
void su_make_face(const sunder_bond *bond, bond_side a, bond_side b, bond_face *shape, stiffness *spring);

// Fills in a bond's area, normal, second moments and outline from a face.
void su_describe_face(const bond_face *shape, sunder_bond *bond);

// The highest tension, compression and shear on a face, in pascals.
stresses su_face_stresses(const bond_face *shape, const bond_force *load);

// The highest ratio of a stress to the material's strength.
static inline double face_usage(const bond_face *shape, stresses peak)
{
    return maximum(maximum((double)peak.tension / shape->strength.tension,
                           (double)peak.compression / shape->strength.compression),
                   (double)peak.shear / shape->strength.shear);
}

static inline float_tensor to_float_tensor(tensor t)
{
    return (float_tensor){clamp_to_float(t.xx), clamp_to_float(t.yy), clamp_to_float(t.zz),
                          clamp_to_float(t.xy), clamp_to_float(t.xz), clamp_to_float(t.yz)};
}

static inline tensor from_float_tensor(float_tensor t)
{
    return (tensor){t.xx, t.yy, t.zz, t.xy, t.xz, t.yz};
}

// Whether a face is a joint between two planks, judged by its strength. `b` is NULL for the ground.
bool su_is_nailed_joint(const bond_face *shape, const sunder_material *a, const sunder_material *b);
