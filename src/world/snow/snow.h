// Couples the pieces of a world to its snow.
#pragma once

#include "world/core/core.h"

// Creates a piece's deformer from its shapes, in place of any that it had.
sunder_result su_create_snow_contact(sunder_world *world, world_piece *piece);

// Once in each step: presses the moving pieces into the snow, and applies its resistance to their bodies.
void su_couple_snow(sunder_world *world);

// Keeps a piece's last print in place when the origin is shifted.
void su_shift_snow_contact(world_piece *piece, dvec3 offset);
