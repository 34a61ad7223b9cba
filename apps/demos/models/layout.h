// Small helpers for laying out scenes by code.
#pragma once

#include "shared/common.h"

// Returns a pseudo-random number from 0 to 1 that depends only on the arguments.
static inline float hash01(uint32_t index, uint32_t salt)
{
    uint32_t bits = (index + 1) * 0x9e3779b1u + salt * 0x85ebca6bu;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return (float)((bits ^ bits >> 13) & 1023) / 1023;
}

// Returns a transform at a position, rotated about Y by `heading` radians, from +Z towards +X.
static inline sunder_transform yaw_transform(dvec3 position, double heading)
{
    return (sunder_transform){position, {0, (float)sin(heading / 2), 0, (float)cos(heading / 2)}, 1};
}

// Rises smoothly from 0 at `from` to 1 at `to`. `from` may be the larger.
static inline double smoothstep(double from, double to, double value)
{
    double t = clamp((value - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}
