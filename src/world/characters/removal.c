// Takes a character out of its world.
#include "world/characters/characters.h"

void su_forget_world_limbs(world_character *character)
{
    su_clear_event_limbs(character->live, character->world->characters->limb_pool, false);
}

void su_destroy_world_character(sunder_world *world, world_character *character)
{
    if (character->live && character->live->owner == character) {
        // The limbs of its pending events are the world's, which may be destroyed first.
        su_forget_world_limbs(character);
        character->live->owner = NULL;
        character->live->pose_seconds = 0;
    }
    su_unload_replica(world, REPLICA_CHARACTER, character->key, character);
    su_destroy_foot_deformers(world, character);
    su_destroy_cloths(world, character);
    su_destroy_ragdoll_joints(world, character, NONE);
    su_destroy_hit_boxes(world, character);
    DROP_WHERE(world->characters->all, i, world->characters->all.items[i] == character);
    if (character->id)
        su_unregister_id(world, character->id);
    su_release(&character->memory);
}

void sunder_character_destroy(sunder_character *character)
{
    world_character *owner = character ? owner_of(character) : NULL;
    if (owner) {
        sunder_world *world = owner->world;
        begin_call(NULL, world);
        su_destroy_world_character(world, owner);
        su_refresh_world_info(world);
    }
    if (character)
        su_destroy_character(character);
}
