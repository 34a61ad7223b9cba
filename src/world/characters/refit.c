// Makes a character's hit boxes follow what it has lost.
#include "world/characters/characters.h"

static void take_away(sunder_world *world, world_character *character, uint32_t index)
{
    for (uint32_t i = 0; i < character->asset.constraint_count; i++) {
        const uint32_t *ends = character->asset.constraints[i].bodies;
        if (character->joints[i] && (ends[0] == index || ends[1] == index)) {
            PHYSICS(world, destroy_joint, character->joints[i]);
            character->joints[i] = 0;
        }
    }
    // Its body's id will name another.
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

// Takes up the character's physics asset. Returns whether a body must be made anew for it.
static bool refit_hit_boxes(sunder_world *world, world_character *character)
{
    sunder_physics_asset *latest = character->live->info.part->physics;
    const sunder_physics_asset_desc *desc = sunder_physics_asset_get_desc(latest);
    bool changes = false;
    for (uint32_t i = 0; latest != character->fitted && i < desc->body_count; i++) {
        if (has_same_hull(&desc->bodies[i], &character->asset.bodies[i]))
            continue;
        take_away(world, character, i);
        attempt(world, su_shape_hit_box(world, character, &desc->bodies[i], &character->boxes[i]));
        changes = true;
    }
    su_share_physics(latest);
    sunder_physics_asset_destroy(character->fitted);
    character->fitted = latest;
    character->asset = *desc;
    return changes;
}

void su_match_hit_boxes(sunder_world *world, world_character *character)
{
    if (character->view.is_ragdoll)
        su_read_ragdoll(world, character, false);
    bool grows = refit_hit_boxes(world, character);
    for (uint32_t i = 0; i < character->asset.body_count; i++) {
        hit_box *part = &character->boxes[i];
        bool gone = sunder_character_is_gone(character->live, part->bone);
        if (gone && !part->gone)
            take_away(world, character, i);
        if (part->gone && !gone) {
            part->piece->pose = part->piece->before = frame_in_world(character, part->bone);
            part->piece->velocity = (spatial_vector){0};
            grows = true;
        }
        part->gone = gone;
    }
    if (grows) {
        su_destroy_joints(world, character);
        (character->view.is_ragdoll ? su_start_ragdoll : su_create_hit_box_bodies)(world, character);
    } else if (character->view.is_ragdoll) {
        su_attach_bones(character);
    }
}
