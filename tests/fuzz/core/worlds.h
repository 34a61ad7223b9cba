// Creates a small world on Bullet, and makes fuzzed calls on it.
#pragma once

#include "characters.h"
#include "snow.h"

#include <stdlib.h>

typedef struct world_fixture {
    sunder_physics *physics;
    sunder_world *world; // NULL if its desc was refused.
    sunder_asset_id asset;
    sunder_character *character;
    sunder_character_id character_id;
    sunder_prop_id prop; // The last one added.
    snow_fixture snow;   // Only from open_snowy_world().
} world_fixture;

// Like open_world(), with a terrain of snow that the fixture owns.
world_fixture open_snowy_world(sunder_world_desc desc, const sunder_breakable *breakable,
                               const sunder_character_asset *character_asset);

// Returns a desc with room for only a few limbs.
sunder_world_desc small_world_desc(sunder_log_mode log);
sunder_world_desc choose_world_desc(void);

// Creates a world with ground at y = 0, an instance of `breakable` that splits, and a character of
// `character_asset` behind it. Either may be NULL, and what the world refuses is left out.
world_fixture open_world(sunder_world_desc desc, const sunder_breakable *breakable,
                         const sunder_character_asset *character_asset);
void close_world(world_fixture *fixture);

// Each makes one call. attack_world() only causes damage; act_on_world() may make any call.
void attack_world(world_fixture *fixture);
void act_on_world(world_fixture *fixture);

// Returns the snapshot of the world's first instance, which the caller frees. `*size` is 0 if it has none.
void *save_first_instance(const world_fixture *fixture, size_t *size);

// Steps the world, and reads all of it.
void run_world(world_fixture *fixture, uint32_t steps);
