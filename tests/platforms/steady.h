// The models for the hashes must be the same everywhere, and C libraries differ in the last bits of a sine.
#ifndef SUNDER_TESTS_PLATFORMS_STEADY_H
#define SUNDER_TESTS_PLATFORMS_STEADY_H

#include <math.h>

#define STEADY(value) (floor((value)*0x1p24 + 0.5) * 0x1p-24)
#define sin(angle) STEADY(sin(angle))
#define cos(angle) STEADY(cos(angle))

#endif
