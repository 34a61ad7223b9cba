// The core's SIMD kernels, built again with SUNDER_NO_SIMD and without the compiler's own vectorising.
#pragma once

#include "rig/skin.h"
#include "snow/kernels.h"

void scalar_skin(const skin_job *job);
extern const snow_kernels scalar_snow_kernels;
