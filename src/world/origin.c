// Shifts a world's origin. Each position in world space that outlasts a call must be shifted here; those in a
// structure's or a model's space, and the absolute ones of logs and streams, stay as they are.
#include "base/origin.h"
#include "snow/deformer.h"
#include "world/replay/motion.h"
#include "world/snow/snow.h"

// An engine in floats may have a body this fraction of its distance from the origin out of place.
#define ENGINE_ROUNDING (4 * FLT_EPSILON)

static double engine_rounding(const world_piece *piece, double distance)
{
    return ENGINE_ROUNDING * (distance + length(piece->centre) + piece_diagonal(piece));
}

// Gives a shifted piece's body the precision that it lacked while it was far. A body that the game has moved
// since the last step is where the engine says.
static void place_shifted_body(sunder_world *world, const world_piece *piece, dvec3 offset)
{
    sunder_body_state state;
    if (!piece->body || !PHYSICS(world, get_state, piece->body, &state))
        return;
    transform pose = state_pose(&state);
    double distance = length(piece->pose.position);
    if (!world->physics.shift_origin)
        shift_pose(&pose, offset);
    if (distance_moved(piece, &pose) <= engine_rounding(piece, 2 * distance + length(offset)))
        pose = piece->pose;
    if (length(sub(pose.position, state.position)) <= engine_rounding(piece, distance) / 4)
        return;
    state.position = pose.position;
    state.rotation = pose.rotation;
    PHYSICS(world, set_state, piece->body, &state);
}

static void shift_piece(sunder_world *world, world_piece *piece, dvec3 offset)
{
    shift_pose(&piece->pose, offset);
    shift_pose(&piece->previous_pose, offset);
    shift_pose(&piece->rest_pose, offset);
    shift_pose(&piece->sleep_check_pose, offset);
    shift_pose(&piece->shared.rest_pose, offset);
    shift_box(&piece->world_bounds, offset);
    su_shift_snow_contact(piece, offset);
    place_shifted_body(world, piece, offset);
}

static void shift_structures(sunder_world *world, dvec3 offset)
{
    structure_state *state = world->structures;
    for (uint32_t i = 0; i < state->all.count; i++) {
        world_structure *structure = state->all.items[i];
        for (uint32_t k = 0; k < structure->instance_count; k++)
            structure->instances[k].transforms_are_cached = false;
        for (uint32_t k = 0; k < structure->child_instances.count; k++)
            if (structure->child_instances.items[k])
                structure->child_instances.items[k]->transforms_are_cached = false;
    }
    for (uint32_t i = 0; i < state->pushes.count; i++)
        shift_point(&state->pushes.items[i].point, offset);
    for (uint32_t i = 0; i < state->recent_strikers.count; i++)
        shift_point(&state->recent_strikers.items[i].hole_point, offset);
}

static void shift_live_character(sunder_character *character, dvec3 offset)
{
    character->origin = add(character->origin, offset);
    shift_pose(&character->info.transform, offset);
    shift_pose(&character->previous_transform, offset);
    for (uint32_t i = 0; character->cuts && i < character->cuts->events.count; i++)
        shift_point(&character->cuts->events.items[i].event.position, offset);
}

// For an engine that cannot shift it: puts the cloth where it hangs, at rest.
static void teleport_cloth(sunder_world *world, sunder_body_id cloth, dvec3 origin, dvec3 offset,
                           sunder_vec3 *scratch)
{
    if (!cloth || world->physics.shift_origin)
        return;
    PHYSICS(world, read_cloth, cloth, add(origin, offset), scratch);
    PHYSICS(world, steer_cloth, cloth, origin, scratch, true);
}

static void shift_character(sunder_world *world, world_character *character, dvec3 offset)
{
    shift_pose(&character->view.transform, offset);
    if (character->live)
        shift_live_character(character->live, offset);
    for (uint32_t i = 0; i < character->foot_deformers.count; i++)
        su_rebase_deformer(world->desc.snow, character->foot_deformers.items[i].deformer);
    for (uint32_t i = 0; character->cloths && i < character->part->cloths.count; i++)
        teleport_cloth(world, character->cloths[i], character->view.transform.position, offset,
                       character->cloth_positions);
    if (character->cloths && !world->physics.shift_origin)
        su_update_cloth_view(character);
}

static void shift_limb(sunder_world *world, world_piece *root, dvec3 offset)
{
    limb_slot *slot = limb_slot_of(root);
    shift_pose(&slot->limb.transform, offset);
    shift_pose(&root->limb->moved_to, offset);
    shift_point(&root->limb->cloth_origin, offset);
    teleport_cloth(world, root->limb->cloth, root->limb->cloth_origin, offset, slot->rig.positions);
}

// What the game may not have read yet.
static void shift_results(sunder_world *world, dvec3 offset)
{
    weapon_state *weapons = world->weapons;
    for (uint32_t i = 0; i < world->events.count; i++)
        shift_point(&world->events.items[i].position, offset);
    for (uint32_t i = 0; i < world->collisions.count; i++)
        shift_point(&world->collisions.items[i].point, offset);
    for (uint32_t i = 0; i < weapons->hits.count; i++)
        shift_point(&weapons->hits.items[i].point, offset);
    for (uint32_t i = 0; i < weapons->penetrations.count; i++) {
        shift_point(&weapons->penetrations.items[i].entry, offset);
        shift_point(&weapons->penetrations.items[i].exit, offset);
    }
    shift_point(&weapons->shot_info.end, offset);
}

sunder_result sunder_world_shift_origin(sunder_context *context, sunder_world *world, sunder_dvec3 offset)
{
    REQUIRE_ARGUMENTS(context, context && world);
    TRY(check_origin_shift(context, world->origin, offset));
    TRY(world->desc.snow ? sunder_snow_shift_origin(context, world->desc.snow, offset) : SUNDER_OK);
    world->info.origin = world->origin = add(world->origin, offset);
    if (world->physics.shift_origin)
        PHYSICS(world, shift_origin, offset);
    FOR_PIECES (piece, world, PIECE_FIXED, PIECE_AWAKE, PIECE_ASLEEP, PIECE_FLYING, PIECE_SCENERY,
                PIECE_FADING)
        shift_piece(world, piece, offset);
    for (uint32_t i = 0; i < world->pieces.wake_regions.count; i++)
        shift_box(&world->pieces.wake_regions.items[i], offset);
    for (uint32_t i = 0; i < world->motion->movers.count; i++)
        shift_pose(&world->motion->movers.items[i].still_pose, offset);
    shift_structures(world, offset);
    for (uint32_t i = 0; i < world->characters->all.count; i++)
        shift_character(world, world->characters->all.items[i], offset);
    for (uint32_t i = 0; i < world->characters->limbs.count; i++)
        shift_limb(world, world->characters->limbs.items[i], offset);
    shift_results(world, offset);
    return SUNDER_OK;
}
