// The life of debris: sleep, retirement and revival.
#pragma once

#include "world/core/core.h"

// Once in each step: moves flying debris, retires, fades and revives the rest, and enforces the limits.
void su_manage_debris(sunder_world *world);

// Gives the scenery in the regions that have been woken its bodies again. Each step does this.
void su_revive_woken_scenery(sunder_world *world);

// Raises the engine mass of light pieces under heavy bodies, and restores it once they are free.
void su_limit_mass_ratios(sunder_world *world);

// Puts the piles to sleep that have hardly moved. Call it about twice a second, with resting contacts.
sunder_result su_sleep_calm_piles(sunder_world *world);

// Removes a piece. A world that follows a log only hides an island, until the log removes it.
void su_discard_debris(sunder_world *world, world_piece *piece);
