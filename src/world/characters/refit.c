// Fits a character's hit boxes to the bones and the skin that it has lost or regained.
#include "world/characters/characters.h"

static void remove_hit_box_body(sunder_world *world, world_character *character, uint32_t index)
{
    su_destroy_ragdoll_joints(world, character, index);
    // The body's id will be reused, so its ignored pairs must end.
    for (uint32_t i = 0; character->bodies[index] && i < character->asset.body_count; i++)
        if (character->bodies[i] && i != index)
            PHYSICS(world, ignore_pair, character->bodies[i], character->bodies[index], false);
    su_release_body(world, character->boxes[index].piece);
    character->bodies[index] = 0;
}

static bool has_same_hull(const sunder_bone_body *a, const sunder_bone_body *b)
{
    return a->mass == b->mass && a->shape_count == b->shape_count &&
           a->shapes->point_count == b->shapes->point_count &&
           (!a->shapes->point_count || memcmp((const void *)a->shapes->points, b->shapes->points,
                                              a->shapes->point_count * sizeof(sunder_vec3)) == 0);
}

// Switches to the physics asset of the character's present part. Returns whether a body must be recreated.
static bool adopt_physics_asset(sunder_world *world, world_character *character)
{
    sunder_physics_asset *latest = character->live->info.part->physics;
    const sunder_physics_asset_desc *desc = sunder_physics_asset_get_desc(latest);
    bool changed = false;
    for (uint32_t i = 0; latest != character->physics_asset && i < desc->body_count; i++) {
        if (has_same_hull(&desc->bodies[i], &character->asset.bodies[i]))
            continue;
        remove_hit_box_body(world, character, i);
        track_result(world, su_set_hit_box_shapes(world, character, &desc->bodies[i], &character->boxes[i]));
        changed = true;
    }
    su_retain_physics_asset(latest);
    sunder_physics_asset_destroy(character->physics_asset);
    character->physics_asset = latest;
    character->asset = *desc;
    return changed;
}

void su_refit_hit_boxes(sunder_world *world, world_character *character)
{
    if (character->view.is_ragdoll)
        su_read_ragdoll(world, character, false);
    bool needs_bodies = adopt_physics_asset(world, character);
    for (uint32_t i = 0; i < character->asset.body_count; i++) {
        hit_box *entry = &character->boxes[i];
        bool gone = sunder_character_is_gone(character->live, entry->bone);
        if (gone && !entry->gone)
            remove_hit_box_body(world, character, i);
        if (entry->gone && !gone) {
            entry->piece->pose = entry->piece->previous_pose = bone_body_pose(character, entry->bone);
            entry->piece->velocity = (spatial_vector){0};
            needs_bodies = true;
        }
        entry->gone = gone;
    }
    if (needs_bodies) {
        su_destroy_ragdoll_joints(world, character, NONE);
        (character->view.is_ragdoll ? su_start_ragdoll : su_create_hit_box_bodies)(world, character);
    } else if (character->view.is_ragdoll) {
        su_attach_ragdoll_bones(character);
    }
}
