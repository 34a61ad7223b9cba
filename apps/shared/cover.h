// Compares where two worlds have the solid pieces of one structure.
#pragma once

#include <sunder/sunder.h>

// The furthest that a corner of a chunk's collider is drawn from its place in the other world, over the
// chunks of all islands that have `solid_mass` kilograms or more. Both worlds must have the structure, broken
// alike.
double cover_difference(sunder_world *first, sunder_world *second, uint64_t key, double solid_mass);
