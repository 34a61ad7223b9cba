// Creates character assets, and makes fuzzed calls on characters.
#pragma once

#include "parts.h"

// Returns a prism whose two upper bones sever. `extras` adds levels, an authored limb, a notify and layers.
sunder_character_asset *make_character_asset(bool extras);

// Returns an asset with fuzzed rules and a fuzzed part, or NULL if it is refused.
sunder_character_asset *choose_character_asset(void);

// A character with a pool of its own. Both are NULL if memory ran out.
typedef struct character_fixture {
    sunder_character *character;
    sunder_limb_pool *pool;
} character_fixture;

character_fixture open_character(const sunder_character_asset *asset);
void close_character(character_fixture fixture);

// Each makes one call. cut_character() poses, slices or wounds; act_on_character() may make any call.
void cut_character(sunder_character *character);
void act_on_character(sunder_character *character);

// Takes the character's events, and slices or releases their limbs. The character must not be in a world.
void take_limbs(sunder_character *character);

// These read all that the public API returns, and check its ranges.
void read_character(const sunder_character *character);
void read_limb(const sunder_limb *limb);
