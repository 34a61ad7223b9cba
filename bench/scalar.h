// The core's SIMD kernels, built again with SUNDER_NO_SIMD and without the compiler's own vectorising.
#ifndef SUNDER_BENCH_SCALAR_H
#define SUNDER_BENCH_SCALAR_H

#include "rig/skin.h"

void scalar_skin(const skin_job *job);

#endif
