// Slices the characters and limbs of a world that a blade reaches.
#include "world/characters/slices.h"

#include "world/characters/commands.h"

// Skin may lie outside a body's shapes by this fraction of their size.
#define SKIN_OVERHANG 0.5

static bool blade_may_reach_skin(const sunder_blade *blade, box bounds)
{
    dvec3 seeds[2];
    return su_blade_sites(blade, box_expand(bounds, SKIN_OVERHANG * box_max_extent(bounds)), seeds);
}

static transform limb_placement(const world_piece *limb)
{
    return (transform){limb->pose.position, limb->pose.rotation, limb->scale};
}

static box hit_box_bounds(const world_character *character)
{
    box bounds = empty_box();
    for (uint32_t i = 0; i < character->asset.body_count; i++) {
        const world_piece *body = character->boxes[i].piece;
        transform frame = character->view.is_ragdoll ? body->pose : bone_body_pose(character, body->bone);
        bounds = character->boxes[i].gone ? bounds : box_union(bounds, transform_box(&frame, body->bounds));
    }
    return bounds;
}

sunder_result su_begin_character_slices(sunder_context *context, sunder_world *world,
                                        const sunder_blade *blade, arena *memory,
                                        character_slice_array *slices)
{
    TRY(RESERVE(memory, slices, world->characters->limbs.count + world->characters->all.count));
    for (uint32_t i = 0; i < world->characters->limbs.count; i++) {
        const world_piece *piece = world->characters->limbs.items[i];
        if (piece->state == PIECE_FADING ||
            !blade_may_reach_skin(blade, transform_box(&piece->pose, su_limb_bounds(piece))))
            continue;
        cut_job *job = NULL;
        transform placement = su_pose_limb(world, piece, false);
        const limb_rig *rig = &limb_slot_of(piece)->rig;
        limb_pose pose = {rig->matrices, .cloth = {rig->cloth.vertex_count ? rig->targets : NULL,
                                                   rig->cloth.vertex_count ? rig->positions : NULL}};
        sunder_result result =
            su_begin_limb_slice(context, piece->limb->source, &placement, &pose, blade, &job);
        slices->items[slices->count++] = (character_slice){(sunder_job *)job, 0, piece->serial};
        TRY(result);
    }
    for (uint32_t i = 0; i < world->characters->all.count; i++) {
        const world_character *character = world->characters->all.items[i];
        box bounds = hit_box_bounds(character);
        if (!character->live || !(box_max_extent(bounds) > 0) || !blade_may_reach_skin(blade, bounds))
            continue;
        slices->items[slices->count] = (character_slice){NULL, character->id, 0};
        TRY(sunder_character_begin_slice(context, character->live, blade,
                                         &slices->items[slices->count++].job));
    }
    return SUNDER_OK;
}

sunder_result su_step_character_slices(sunder_context *context, const character_slice_array *slices,
                                       bool *done)
{
    uint32_t next = 0;
    while (next < slices->count && slices->items[next].job->done)
        next++;
    *done = next == slices->count;
    return *done ? SUNDER_OK : sunder_job_step(context, slices->items[next].job, NULL);
}

sunder_result su_prepare_character_slices(sunder_world *world, const character_slice_array *slices,
                                          size_t log_bytes)
{
    uint32_t limb_count = 0;
    for (const character_slice *slice = slices->items; slice < END_OF(*slices); slice++) {
        cut_job *job = (cut_job *)slice->job;
        size_t bytes = 0;
        if (su_look_up_id(world, ENTRY_CHARACTER, slice->character))
            TRY(su_prepare_cut(job, &bytes));
        log_bytes += bytes;
        limb_count += job->components.count;
    }
    return su_reserve_log_and_pieces(world, log_bytes, limb_count);
}

// Replaces a sliced limb by its pieces. Their hulls overlap, so they begin with the avoidance profile.
static void replace_limb_in_world(sunder_world *world, world_piece *piece, cut_job *job)
{
    world_limb desc = *piece->limb;
    spatial_vector velocity =
        shift_motion(su_limb_velocity(piece), rotate(piece->pose.rotation, negate(piece->centre)));
    uint64_t tag = piece->tag;
    dvec3 centre = centre_in_world(piece);
    job->pose.model = limb_placement(piece);
    su_remove_piece(world, piece);
    for (uint32_t i = 0; i < job->components.count; i++) {
        size_t bytes = su_piece_bytes(job, i);
        limb_slot *slot = bytes ? su_take_world_limb_slot(world, bytes) : NULL;
        if (!slot)
            continue;
        desc.number = 0;
        desc.source = su_build_limb_piece(job, i, velocity, slot);
        su_add_limb(world, &desc,
                    desc.avoidance.name ? max_u32(desc.steps_left, 1) * world->desc.step_seconds : 0, tag,
                    centre);
    }
}

bool su_apply_character_slices(sunder_world *world, const character_slice_array *slices)
{
    const piece_array *limbs = &world->characters->limbs;
    bool any = false;
    for (const character_slice *slice = slices->items; slice < END_OF(*slices); slice++) {
        bool changed = false;
        if (su_look_up_id(world, ENTRY_CHARACTER, slice->character))
            track_result(world, sunder_job_apply(world->context, slice->job, &changed));
        cut_job *job = (cut_job *)slice->job;
        for (uint32_t i = 0; slice->serial && !changed && has_cut_anything(job) && i < limbs->count; i++)
            if ((changed = limbs->items[i]->serial == slice->serial))
                replace_limb_in_world(world, limbs->items[i], job);
        any |= changed;
    }
    return any;
}

void su_destroy_character_slices(const character_slice_array *slices)
{
    for (uint32_t i = 0; i < slices->count; i++)
        sunder_job_destroy(slices->items[i].job);
}
