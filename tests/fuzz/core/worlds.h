// A small world on Bullet, and all that can be done to it.
#ifndef SUNDER_FUZZ_WORLDS_H
#define SUNDER_FUZZ_WORLDS_H

#include "characters.h"
#include "snows.h"

typedef struct scene {
    sunder_physics *physics;
    sunder_world *world; // NULL if its desc was refused.
    sunder_asset_id asset;
    sunder_character *character;
    sunder_character_id performer;
    sunder_prop_id prop; // The last one added.
} scene;

// Room for a few limbs.
sunder_world_desc small_world_desc(sunder_log_mode log);
sunder_world_desc choose_world_desc(void);

// It has ground at y = 0, an instance of `breakable` that splits, and a character of `figure` behind that.
// Either may be NULL, and what the world refuses is left out.
scene open_scene(sunder_world_desc desc, const sunder_breakable *breakable,
                 const sunder_character_asset *figure);
void close_scene(scene *own);

// Each makes one call. The first only breaks things.
void attack_scene(scene *own);
void act_on_scene(scene *own);

// Steps it, and reads all of it.
void run_scene(scene *own, uint32_t steps);

#endif
