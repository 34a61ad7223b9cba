// Character assets, and all that can be done to a character.
#ifndef SUNDER_FUZZ_CHARACTERS_H
#define SUNDER_FUZZ_CHARACTERS_H

#include "parts.h"

// A prism whose two upper bones sever. With `extras` it has levels, an artist's limb, a notify and layers
// too.
sunder_character_asset *make_figure(bool extras);

// Any rules on any part, or NULL if that is refused.
sunder_character_asset *choose_figure(void);

// A character with a pool of its own. Both are NULL if memory ran out.
typedef struct actor {
    sunder_character *character;
    sunder_limb_pool *pool;
} actor;

actor open_actor(const sunder_character_asset *asset);
void close_actor(actor own);

// Each makes one call. The first poses, slices or wounds it; the second may do anything.
void carve_character(sunder_character *character);
void act_on_character(sunder_character *character);

// Takes its events, and cuts or releases their limbs. Not for one that is in a world.
void take_limbs(sunder_character *character);

void read_character(const sunder_character *character);
void read_limb(const sunder_limb *limb);

#endif
