// For laying scenes out by code.
#ifndef SUNDER_APPS_DEMOS_MODELS_LAYOUT_H
#define SUNDER_APPS_DEMOS_MODELS_LAYOUT_H

#include "shared/common.h"

// From 0 to 1, and the same for the same thing every time.
static inline float luck(uint32_t index, uint32_t salt)
{
    uint32_t bits = (index + 1) * 0x9e3779b1u + salt * 0x85ebca6bu;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return (float)((bits ^ bits >> 13) & 1023) / 1023;
}

// Turns +Z towards +X by `heading`.
static inline sunder_transform facing(dvec3 at, double heading)
{
    return (sunder_transform){at, {0, (float)sin(heading / 2), 0, (float)cos(heading / 2)}, 1};
}

// Eases from 0 at `from` to 1 at `to`.
static inline double eased(double from, double to, double value)
{
    double share = clamp((value - from) / (to - from), 0, 1);
    return share * share * (3 - 2 * share);
}

#endif
