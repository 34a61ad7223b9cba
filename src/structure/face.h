// A bond as a bed of springs over its face: how stiff it is, and what stress a force puts on it.
#ifndef SUNDER_STRUCTURE_FACE_H
#define SUNDER_STRUCTURE_FACE_H

#include "base/numerics.h"
#include "math/spatial.h"

#include <sunder/bond_graph.h>

// What a bond exerts on its chunk `a`, about its centroid.
typedef struct bond_force {
    sunder_vec3 force, moment;
} bond_force;

typedef struct small_tensor {
    float xx, yy, zz, xy, xz, yz;
} small_tensor;

// About the centroid, where moving and turning are not coupled.
typedef struct stiffness {
    small_tensor moving, turning;
} stiffness;

typedef struct stresses {
    float tension, compression, shear;
} stresses;

// In the face's principal axes.
typedef struct face {
    sunder_vec3 u, v, normal;
    float area, uu, vv; // The integrals of 1, uu and vv.
    uint32_t corner_count;
    float corners[SUNDER_MAX_OUTLINE_POINTS][2];
    stresses strength; // Of the material.
    float strengthening;
} face;

// One side of a bond: the material between a chunk's centre and the face. The ground has no material.
typedef struct bond_side {
    dvec3 centre;
    const sunder_material *material;
} bond_side;

void su_make_face(const sunder_bond *bond, bond_side a, bond_side b, face *shape, stiffness *spring);

// The reverse, but for the centroid and the chunks.
void su_describe_face(const face *shape, sunder_bond *bond);

// The highest of each on the face.
stresses su_face_stresses(const face *shape, const bond_force *load);

// The highest share of the material's strength.
static inline double face_usage(const face *shape, stresses borne)
{
    return maximum(maximum((double)borne.tension / shape->strength.tension,
                           (double)borne.compression / shape->strength.compression),
                   (double)borne.shear / shape->strength.shear);
}

static inline small_tensor narrow_tensor(tensor t)
{
    return (small_tensor){clamp_to_float(t.xx), clamp_to_float(t.yy), clamp_to_float(t.zz),
                          clamp_to_float(t.xy), clamp_to_float(t.xz), clamp_to_float(t.yz)};
}

static inline tensor widen_tensor(small_tensor t)
{
    return (tensor){t.xx, t.yy, t.zz, t.xy, t.xz, t.yz};
}

#endif
