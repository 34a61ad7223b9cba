// Conversions between linear colour and sRGB that give the same bits everywhere. Values are from 0 to 1.
#pragma once

#include "base/numerics.h"

static inline double decode_srgb(double value)
{
    return value <= 0.04045 ? value / 12.92 : su_exp(2.4 * su_ln((value + 0.055) / 1.055));
}

static inline double encode_srgb(double value)
{
    return value <= 0.0031308 ? 12.92 * value : 1.055 * su_exp(su_ln(value) / 2.4) - 0.055;
}
