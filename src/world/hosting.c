// What a performer does for the character that it plays.
#include "world/performer.h"

static void give_pose(void *self)
{
    performer *own = self;
    sunder_character *character = own->character;
    if (own->view.is_ragdoll)
        su_read_ragdoll(own->world, own, false);
    character->info.transform = own->view.transform;
    memcpy(character->matrices, own->matrices, own->part->skeleton->info.bone_count * sizeof *own->matrices);
}

// That of the nearest body at or above it.
static six give_motion(void *self, uint32_t bone)
{
    const performer *own = self;
    const piece *carrier = NULL;
    for (uint32_t above = bone; above != NONE && !carrier;
         above = own->part->skeleton->info.bones[above].parent)
        for (uint32_t i = 0; i < own->asset.body_count; i++)
            carrier = own->boxes[i].bone == above && own->bodies[i] ? own->boxes[i].own : carrier;
    carrier = carrier || !own->boxes ? carrier : own->boxes->own;
    if (!carrier)
        return (six){0};
    // A hit box is a step behind its bone, so the arm is taken within the pose.
    transform frame = frame_in_world(own, carrier->bone);
    return motion_at(carrier->velocity,
                     sub(frame_in_world(own, bone).position, place(&frame, carrier->centre)));
}

static void give_cloth(void *self, const sunder_vec3 *cloth[2])
{
    performer *own = self;
    su_show_cloths(own);
    cloth[0] = own->cloth_targets;
    cloth[1] = own->cloth_positions;
}

static limb_slot *give_room(void *self, size_t bytes)
{
    return su_make_room(((performer *)self)->world, bytes);
}

static void host_limb(void *self, sunder_context *context, const sunder_limb *limb)
{
    performer *own = self;
    begin_call(context, own->world);
    su_add_limb(own->world,
                &(loose_limb){limb, own->id, own->limb_profile, own->avoidance, .avoiding = false},
                sunder_character_asset_avoidance_seconds(own->character->asset, length(widen(limb->velocity)),
                                                         own->world->desc.step_seconds),
                own->tag);
    su_refresh_world_info(own->world);
}

static void take_changes(void *self, sunder_context *context)
{
    performer *own = self;
    begin_call(context, own->world);
    su_match_hit_boxes(own->world, own);
    su_match_cloths(own->world, own);
    if (own->world->outcome != SUNDER_OK)
        WARN(context, "the physics has no room for a character's new hit boxes or cloth");
    su_refresh_world_info(own->world);
}

static void leave_world(void *self)
{
    performer *own = self;
    sunder_world_remove(NULL, own->world, own->id);
}

static sunder_result provide(void *self, size_t log_bytes, uint32_t limb_count)
{
    return su_provide(((performer *)self)->world, log_bytes, limb_count);
}

static void record(void *self, layout_function *layout, void *deed)
{
    performer *own = self;
    su_log(own->world, RECORD_DEED, own->key, layout, deed);
}

sunder_result su_prepare_to_host(sunder_world *world, performer *own)
{
    const sunder_character_asset_desc *settings = &own->character->asset->settings;
    TRY(su_find_profile(world->context, world, settings->limb_profile, &own->limb_profile));
    TRY(settings->avoidance_profile
            ? su_find_profile(world->context, world, settings->avoidance_profile, &own->avoidance)
            : SUNDER_OK);
    return su_prepare_for_limbs(world);
}

void su_begin_hosting(performer *own)
{
    static const host HOST = {give_pose,    give_motion, give_cloth, give_room, host_limb,
                              take_changes, leave_world, provide,    record};
    own->character->world = &HOST;
    own->character->performer = own;
    own->character->follows = follows_log(own->world);
    take_changes(own, own->world->context);
}

static void disown(const sunder_world *world, const sunder_limb **limb)
{
    *limb = *limb && ((const limb_slot *)*limb)->pool == world->limb_pool ? NULL : *limb;
}

void su_disown_limbs(performer *own)
{
    sunder_character *character = own->character;
    for (uint32_t i = 0; i < character->asset->sites.count; i++)
        disown(own->world, &character->sites[i].limb);
    for (uint32_t i = 0; character->harmed && i < character->harmed->offcuts.count; i++)
        disown(own->world, &character->harmed->offcuts.items[i].event.limb);
}

// The limbs that wait with its events are the world's, which may go first.
void su_end_hosting(performer *own)
{
    sunder_character *character = own->character;
    if (!character || character->performer != own)
        return;
    su_disown_limbs(own);
    character->follows = false;
    character->world = NULL;
    character->performer = NULL;
    character->seconds = 0;
}
