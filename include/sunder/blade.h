/// A blade cuts characters, limbs, props and structures.
#ifndef SUNDER_BLADE_H
#define SUNDER_BLADE_H

#include "context.h"

/// A plane, or the part of it within `radius` of the line from `point` to `point + sweep`. It cuts each
/// cross-section that lies wholly on it, and leaves the others whole.
typedef struct sunder_blade {
    sunder_dvec3 point;
    sunder_dvec3 normal;  ///< Of any length but 0.
    double radius;        ///< With 0, the default, it has no end.
    sunder_dvec3 sweep;   ///< What is not along the plane is ignored.
    double parting_speed; ///< What it frees moves away from the plane at this speed.
} sunder_blade;

SUNDER_API sunder_blade sunder_blade_default(void);

#endif
