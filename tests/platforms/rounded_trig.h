// Rounds sin() and cos(), whose last bits differ between C libraries, so that the hashed models are the same
// on every platform.
#pragma once

#include <math.h>

#define ROUNDED(value) (floor((value)*0x1p24 + 0.5) * 0x1p-24)
#define sin(angle) ROUNDED(sin(angle))
#define cos(angle) ROUNDED(cos(angle))
