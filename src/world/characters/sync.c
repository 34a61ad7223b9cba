// Gives a character what its world knows, and gives the world what has happened to the character.
#include "world/characters/commands.h"

void su_sync_pose(const sunder_character *character)
{
    world_character *owner = owner_of(character);
    if (!owner)
        return;
    if (owner->view.is_ragdoll)
        su_read_ragdoll(owner->world, owner, false);
    owner->live->info.transform = owner->view.transform;
    memcpy(owner->live->matrices, owner->matrices,
           owner->part->skeleton->info.bone_count * sizeof *owner->matrices);
}

cloth_pose su_get_cloth_pose(const sunder_character *character)
{
    world_character *owner = owner_of(character);
    if (!owner)
        return (cloth_pose){0};
    su_update_cloth_view(owner);
    return (cloth_pose){owner->cloth_targets, owner->cloth_positions};
}

// The velocity of a bone's origin, from the nearest hit box at or above the bone, or else from the first.
static spatial_vector bone_velocity_in_world(const world_character *character, uint32_t bone)
{
    const world_piece *piece = NULL;
    for (uint32_t above = bone; above != NONE && !piece;
         above = character->part->skeleton->info.bones[above].parent)
        for (uint32_t i = 0; i < character->asset.body_count; i++)
            if (character->boxes[i].bone == above && character->bodies[i])
                piece = character->boxes[i].piece;
    piece = piece || !character->boxes ? piece : character->boxes->piece;
    if (!piece)
        return (spatial_vector){0};
    // A hit box is a step behind its bone, so the lever arm is measured within the pose.
    transform frame = bone_body_pose(character, piece->bone);
    return shift_motion(piece->velocity, sub(bone_body_pose(character, bone).position,
                                             transform_point(&frame, piece->centre)));
}

const sunder_limb *su_detach_into_pool(sunder_context *context, sunder_character *character,
                                       const detachment *plan)
{
    const world_character *owner = owner_of(character);
    uint32_t bone = character->asset->sites.items[plan->site].bone;
    limb_slot *slot = NULL;
    if (plan->bytes) {
        if (owner)
            slot = su_take_world_limb_slot(owner->world, plan->bytes);
        else if (character->desc.pool)
            slot = su_take_slot(character->desc.pool, plan->bytes);
        if (!slot && context)
            WARN(context,
                 "the limb pool has no room for the %llu bytes of \"%s\", so it comes off without a limb",
                 (unsigned long long)plan->bytes, site_name(character->asset, plan->site));
    }
    spatial_vector velocity = owner ? bone_velocity_in_world(owner, bone) : su_bone_velocity(character, bone);
    su_detach_limb(character, plan, slot, velocity,
                   slot && !plan->job ? su_get_cloth_pose(character) : (cloth_pose){0});
    return slot ? &slot->limb : NULL;
}

void su_spawn_limb(sunder_context *context, const sunder_character *character, const sunder_limb *limb)
{
    const world_character *owner = owner_of(character);
    if (!owner)
        return;
    // A limb that this world has no room for still takes its number.
    uint32_t number = ++su_find_replica(owner->world, REPLICA_CHARACTER, owner->key)->last_limb;
    if (!limb)
        return;
    double avoidance_seconds = sunder_character_asset_avoidance_seconds(
        character->asset, length(to_dvec3(limb->velocity)), owner->world->desc.step_seconds);
    begin_call(context, owner->world);
    su_add_limb(owner->world,
                &(world_limb){limb, owner->id, owner->limb_profile, .avoidance = owner->avoidance,
                              .relaxes = true, .character_key = owner->key, .number = number},
                avoidance_seconds, owner->tag,
                bone_body_pose(owner, character->asset->sites.items->bone).position);
    su_refresh_world_info(owner->world);
}

void su_sync_bodies(sunder_context *context, const sunder_character *character)
{
    world_character *owner = owner_of(character);
    if (!owner)
        return;
    begin_call(context, owner->world);
    su_refit_hit_boxes(owner->world, owner);
    su_refit_cloths(owner->world, owner);
    if (owner->world->call_result != SUNDER_OK)
        WARN(context, "the physics has no room for a character's new hit boxes or cloth");
    su_refresh_world_info(owner->world);
}

bool sunder_character_get_stump(const sunder_character *character, uint32_t bone, sunder_dvec3 *position,
                                sunder_vec3 *direction)
{
    uint32_t site = su_find_site_on_bone(character, bone);
    if (site == NONE || !site_can_sever(character->asset, site) || !position || !direction)
        return false;
    su_sync_pose(character);
    su_locate_stump(character, site, position, direction);
    return true;
}

uint32_t sunder_character_take_events(sunder_character *character, sunder_character_event *events,
                                      uint32_t capacity)
{
    if (!character || !character->asset || !events)
        return 0;
    bool needs_pose = false;
    for (uint32_t i = 0; owner_of(character) && i < character->asset->sites.count; i++)
        needs_pose |= character->sites[i].pending_events || character->has_fall_event;
    if (needs_pose)
        su_sync_pose(character);
    return su_take_character_events(character, events, capacity);
}
