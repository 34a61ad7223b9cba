/// A blade cuts characters, limbs, props and structures.
#ifndef SUNDER_BLADE_H
#define SUNDER_BLADE_H

#include "context.h"

/// A cutting plane, or the part of it within `radius` of the line from `point` to `point + sweep`. It cuts a
/// cross-section only if it covers all of it, and leaves the others whole. Lengths are in metres.
typedef struct sunder_blade {
    sunder_dvec3 point;
    sunder_dvec3 normal;  ///< Of any length but 0.
    double radius;        ///< With 0, the default, the plane is unlimited.
    sunder_dvec3 sweep;   ///< Its part along the normal is ignored.
    double parting_speed; ///< What it cuts free moves away from the plane at this speed, in m/s.
} sunder_blade;

/// Returns a blade of unlimited radius. Set its `point` and `normal`.
SUNDER_API sunder_blade sunder_blade_default(void);

#endif
