// What a world does for a character that takes damage in it.
#include "world/characters/characters.h"

static void give_pose(void *self)
{
    world_character *character = self;
    sunder_character *live = character->live;
    if (character->view.is_ragdoll)
        su_read_ragdoll(character->world, character, false);
    live->info.transform = character->view.transform;
    memcpy(live->matrices, character->matrices,
           character->part->skeleton->info.bone_count * sizeof *character->matrices);
}

// That of the nearest body at or above it.
static spatial_vector give_motion(void *self, uint32_t bone)
{
    const world_character *character = self;
    const world_piece *carrier = NULL;
    for (uint32_t above = bone; above != NONE && !carrier;
         above = character->part->skeleton->info.bones[above].parent)
        for (uint32_t i = 0; i < character->asset.body_count; i++)
            carrier = character->boxes[i].bone == above && character->bodies[i] ? character->boxes[i].piece
                                                                                : carrier;
    carrier = carrier || !character->boxes ? carrier : character->boxes->piece;
    if (!carrier)
        return (spatial_vector){0};
    // A hit box is a step behind its bone, so the arm is taken within the pose.
    transform frame = frame_in_world(character, carrier->bone);
    return shift_motion(carrier->velocity, sub(frame_in_world(character, bone).position,
                                               transform_point(&frame, carrier->centre)));
}

static void give_cloth(void *self, const sunder_vec3 *cloth[2])
{
    world_character *character = self;
    su_show_cloths(character);
    cloth[0] = character->cloth_targets;
    cloth[1] = character->cloth_positions;
}

static limb_slot *give_room(void *self, size_t bytes)
{
    return su_make_room(((world_character *)self)->world, bytes);
}

static void host_limb(void *self, sunder_context *context, const sunder_limb *limb)
{
    world_character *character = self;
    begin_call(context, character->world);
    su_add_limb(
        character->world,
        &(loose_limb){limb, character->id, character->limb_profile, character->avoidance, .avoiding = false},
        sunder_character_asset_avoidance_seconds(character->live->asset, length(to_dvec3(limb->velocity)),
                                                 character->world->desc.step_seconds),
        character->tag);
    su_refresh_world_info(character->world);
}

static void take_changes(void *self, sunder_context *context)
{
    world_character *character = self;
    begin_call(context, character->world);
    su_match_hit_boxes(character->world, character);
    su_match_cloths(character->world, character);
    if (character->world->outcome != SUNDER_OK)
        WARN(context, "the physics has no room for a character's new hit boxes or cloth");
    su_refresh_world_info(character->world);
}

static void leave_world(void *self)
{
    world_character *character = self;
    sunder_world *world = character->world;
    begin_call(NULL, world);
    su_destroy_world_character(world, character);
    su_refresh_world_info(world);
}

static sunder_result reserve_for_command(void *self, size_t log_bytes, uint32_t limb_count)
{
    return su_reserve_log_and_pieces(((world_character *)self)->world, log_bytes, limb_count);
}

static void record(void *self, layout_function *layout, void *command)
{
    world_character *character = self;
    su_log(character->world, RECORD_CHARACTER, character->key, layout, command);
}

sunder_result su_prepare_to_host(sunder_world *world, world_character *character)
{
    const sunder_character_asset_desc *settings = &character->live->asset->settings;
    TRY(su_find_profile(world->context, world, settings->limb_profile, &character->limb_profile));
    TRY(settings->avoidance_profile
            ? su_find_profile(world->context, world, settings->avoidance_profile, &character->avoidance)
            : SUNDER_OK);
    return su_prepare_for_limbs(world);
}

void su_begin_hosting(world_character *character)
{
    static const host HOST = {give_pose,    give_motion, give_cloth,          give_room, host_limb,
                              take_changes, leave_world, reserve_for_command, record};
    character->live->world = &HOST;
    character->live->performer = character;
    character->live->follows = follows_log(character->world);
    take_changes(character, character->world->context);
}
