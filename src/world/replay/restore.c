// Replaces what a world holds by a saved_world.
#include "world/replay/restore.h"

// Reserves room for `needed` items in all, for an array that is about to be emptied.
#define RESERVE_TOTAL(world, array, needed)                                            \
    ((needed) > (world)->array.count                                                   \
         ? RESERVE(&(world)->memory, &(world)->array, (needed) - (world)->array.count) \
         : SUNDER_OK)

// Reserves room for the saved items of one of the structures' arrays. A single structure's add to the
// others'.
#define RESERVE_FOR_SAVED(array)            \
    RESERVE_TOTAL(world, structures->array, \
                  saved->array.count + (saved->is_single ? world->structures->array.count : 0))

static uint32_t count_structure_hulls(const world_structure *structure)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < structure->instance_count; i++)
        count += structure->instances[i].asset->breakable->colliders.count;
    for (uint32_t i = 0; i < structure->child_instances.count; i++)
        if (structure->child_instances.items[i])
            count += structure->child_instances.items[i]->asset->breakable->colliders.count;
    return count;
}

sunder_result su_reserve_restored_structures(sunder_world *world, const saved_world *saved)
{
    for (uint32_t i = 0; i < saved->structures.count; i++) {
        uint32_t hulls = count_structure_hulls(saved->structures.items[i]);
        TRY(RESERVE_TOTAL(world, children, hulls));
    }
    TRY(RESERVE_FOR_SAVED(pushes));
    TRY(RESERVE_FOR_SAVED(blade_pushes));
    TRY(RESERVE_FOR_SAVED(throws));
    return RESERVE_FOR_SAVED(resting_loads);
}

// After this, only the engine can run out of anything.
static sunder_result reserve_for_restore(sunder_world *world, const saved_world *saved)
{
    TRY(su_reserve_restored_structures(world, saved));
    TRY(saved->segment_count ? su_reserve_log_and_pieces(world, 0, saved->segment_count) : SUNDER_OK);
    TRY(su_reserve_replicas(world, saved->structures.count + saved->props.entries.count));
    TRY(RESERVE_TOTAL(world, structures->all, saved->structures.count));
    TRY(RESERVE_TOTAL(world, structures->busy, saved->structures.count));
    TRY(RESERVE_TOTAL(world, structures->carried, saved->structures.count));
    TRY(RESERVE_TOTAL(world, bodies.timed_ignores, saved->timed_ignores.count));
    return RESERVE_TOTAL(world, pieces.wake_regions, saved->wake_regions.count);
}

static void clear_world(sunder_world *world)
{
    structure_state *state = world->structures;
    while (state->all.count)
        su_destroy_world_structure(world, state->all.items[state->all.count - 1]);
    FOR_IDS (id, world, ENTRY_PROP)
        su_remove_prop(world, id);
    for (uint32_t i = 0; i < world->characters->all.count; i++)
        if (world->characters->all.items[i]->live)
            su_forget_world_limbs(world->characters->all.items[i]);
    while (world->characters->limbs.count)
        su_remove_piece(world, world->characters->limbs.items[0]);
    state->pushes.count = state->blade_pushes.count = world->bodies.timed_ignores.count =
        state->new_pieces.count = 0;
    world->events.count = world->collisions.count = world->published_events = world->published_collisions = 0;
    state->recent_strikers.count = 0;
    state->chunk_size_sum = state->chunk_count = 0;
    world->bodies.overloaded_until = 0;
    // The snapshot may hold scenery that is heavy enough to be solid in this world.
    world->bodies.lacks_bodies = true;
}

static void restore_id_table(sunder_world *world, entry_kind kind, id_table *read)
{
    read->last_generation = max_u32(read->last_generation, world->tables[kind].last_generation);
    SWAP(id_table, world->tables[kind], *read);
}

static void restore_clock_and_ids(sunder_world *world, saved_world *saved)
{
    world->restore_count++;
    world->time = saved->time;
    world->accumulator = saved->accumulator;
    world->interpolation = 1;
    world->info.step_count = saved->step_count;
    world->structures->last_number = saved->last_number;
    world->characters->last_key = max_u32(world->characters->last_key, saved->last_character_key);
    restore_id_table(world, ENTRY_INSTANCE, &saved->instances);
    restore_id_table(world, ENTRY_PROP, &saved->props);
    FOR_IDS (id, world, ENTRY_INSTANCE)
        ((world_instance *)su_look_up_id(world, ENTRY_INSTANCE, id))->id = id;
}

static void restore_world_character(sunder_world *world, saved_world_character *saved)
{
    world_character *character = saved->character;
    sunder_result earlier_result = world->call_result;
    su_set_ragdoll(world, character, false);
    character->knockback = splat(0);
    character->view.transform = saved->placed;
    memcpy(character->matrices, saved->matrices,
           character->part->skeleton->info.bone_count * sizeof *character->matrices);
    if (character->live)
        su_restore_character(world->context, character->live, &saved->damage);
    for (uint32_t i = 0; saved->ragdoll_boxes && i < character->asset.body_count; i++) {
        world_piece *body = character->boxes[i].piece;
        body->pose = body->previous_pose = saved->ragdoll_boxes[i].pose;
        body->centre = saved->ragdoll_boxes[i].centre;
        body->velocity = saved->ragdoll_boxes[i].velocity;
    }
    su_set_ragdoll(world, character, saved->ragdoll_boxes != NULL);
    for (uint32_t i = 0; saved->ragdoll_boxes && i < character->asset.body_count; i++)
        character->boxes[i].piece->shared.is_resting = saved->ragdoll_boxes[i].shared.is_resting;
    su_find_replica(world, REPLICA_CHARACTER, character->key)->last_limb = saved->last_limb;
    su_teleport_character(world, character);
    track_result(world, earlier_result);
}

void su_insert_restored_structure(sunder_world *world, world_structure *structure)
{
    world->structures->all.items[world->structures->all.count++] = structure;
    world_instance **children = structure->child_instances.items;
    for (uint32_t i = 0; i < structure->child_instances.count; i++)
        if (children[i])
            children[i]->info.origin = structure->instances[children[i]->info.origin - 1].id;
    if (structure->carrier.id)
        world->structures->carried.items[world->structures->carried.count++] = structure;
    structure->damaged = structure->live->info.broken_count || structure->child_instances.count ||
                         !structure->live->info.island_count;
    if (follows_log(world))
        su_cancel_pending_breaks(structure->live);
    if (!structure->live->info.at_rest)
        su_mark_busy(world, structure);
}

// A carrier was added before its structure, and so has its body by now.
static void restore_world_structure(sunder_world *world, world_structure *structure, body_reference carrier)
{
    structure->carrier =
        handle_of_body(carrier.piece ? carrier.piece->body : carrier.game_body, carrier.piece);
    su_insert_restored_structure(world, structure);
    su_load_structure_replica(world, structure);
    su_suggest_tolerance(world, structure);
}

static void restore_limb(sunder_world *world, world_piece *piece)
{
    world_limb *limb = &world->characters->world_limbs[world->characters->limbs.count];
    *limb = *piece->limb;
    piece->limb = limb;
    world->characters->limbs.items[world->characters->limbs.count++] = piece;
    if (!su_create_limb_shapes(world, piece))
        su_destroy_limb_shapes(world, limb);
}

bool su_insert_restored_piece(sunder_world *world, world_piece *piece)
{
    bool has_body = piece->state == PIECE_FIXED || is_dynamic(piece);
    if (piece->limb)
        restore_limb(world, piece);
    piece->type = piece->structure ? &su_island_type : piece->prop ? &su_prop_type : &su_limb_type;
    su_insert_piece(world, piece);
    if (piece->structure) {
        FOR_CHUNKS (chunk, piece)
            piece->structure->pieces[chunk] = piece;
        if (has_body)
            su_create_island_body(world, piece);
        else
            su_update_island_mass(piece);
    } else if (piece->prop) {
        su_load_prop_replica(world, piece);
        track_result(world, su_create_prop_body(world->context, world, piece));
    } else if (has_body && piece->limb->child_count) {
        su_create_limb_body(world, piece);
    }
    piece->world_bounds =
        transform_box(piece->may_support_scenery ? &piece->rest_pose : &piece->pose, piece->bounds);
    return !has_body || piece->body;
}

static void restore_piece(sunder_world *world, world_piece *piece)
{
    if (!su_insert_restored_piece(world, piece))
        world->call_result =
            FAIL(world->context, SUNDER_INVALID_ARGUMENT, "the physics has no room for another body");
}

static void restore_pieces(sunder_world *world, saved_world *saved)
{
    world_piece **pieces = saved->pieces.items;
    uint32_t next = 0, count = saved->pieces.count;
    for (; next < count && pieces[next]->prop; next++)
        restore_piece(world, pieces[next]);
    for (uint32_t i = 0; i < saved->structures.count; i++) {
        restore_world_structure(world, saved->structures.items[i], saved->carriers.items[i]);
        for (; next < count && pieces[next]->structure == saved->structures.items[i]; next++)
            restore_piece(world, pieces[next]);
    }
    if (saved->limb_pool)
        SWAP(sunder_limb_pool *, world->characters->limb_pool, saved->limb_pool);
    for (; next < count; next++)
        restore_piece(world, pieces[next]);
    saved->pieces.count = saved->structures.count = 0;
}

void su_restore_pending_forces(sunder_world *world, const saved_world *saved)
{
    structure_state *state = world->structures;
    if (follows_log(world))
        return;
    for (uint32_t i = 0; i < saved->pushes.count; i++)
        state->pushes.items[state->pushes.count++] = saved->pushes.items[i];
    for (uint32_t i = 0; i < saved->blade_pushes.count; i++) {
        blade_push cut = saved->blade_pushes.items[i];
        cut.serial = cut.piece ? cut.piece->serial : 0;
        if (cut.piece)
            state->blade_pushes.items[state->blade_pushes.count++] = cut;
    }
    for (uint32_t i = 0; i < saved->throws.count; i++)
        state->throws.items[state->throws.count++] = saved->throws.items[i];
    for (uint32_t i = 0; i < saved->resting_loads.count; i++) {
        resting_load load = saved->resting_loads.items[i];
        load.source = handle_of_body(load.source.piece ? load.source.piece->body : 0, load.source.piece);
        if (load.structure->live->stress)
            state->resting_loads.items[state->resting_loads.count++] = load;
    }
}

static void restore_timed_ignores(sunder_world *world, const saved_world *saved)
{
    for (uint32_t i = 0; i < saved->timed_ignores.count; i++) {
        timed_ignore_pair pair = saved->timed_ignores.items[i];
        pair.other = saved->strikers.items[i] ? saved->strikers.items[i]->body : pair.other;
        if (!pair.piece || !pair.piece->body || !pair.other || pair.other == pair.piece->body)
            continue;
        world->bodies.timed_ignores.items[world->bodies.timed_ignores.count++] = pair;
        PHYSICS(world, ignore_pair, pair.piece->body, pair.other, true);
    }
}

static sunder_result restore_world(sunder_world *world, saved_world *saved, const void *snapshot, size_t size)
{
    TRY(su_read_saved_world(saved, snapshot, size));
    TRY(reserve_for_restore(world, saved));
    clear_world(world);
    world->call_result = SUNDER_OK;
    restore_clock_and_ids(world, saved);
    for (uint32_t i = 0; i < saved->characters.count; i++)
        restore_world_character(world, &saved->characters.items[i]);
    restore_pieces(world, saved);
    // Nothing points to them any more, and a world that is restored often must not grow.
    su_free_spare_pieces(world);
    su_restore_pending_forces(world, saved);
    restore_timed_ignores(world, saved);
    world->pieces.wake_regions.count = 0;
    for (uint32_t i = 0; i < saved->wake_regions.count; i++)
        world->pieces.wake_regions.items[world->pieces.wake_regions.count++] = saved->wake_regions.items[i];
    if (saved->snow.snow)
        su_apply_staged_snow(&saved->snow);
    world->log.bytes.count = 0;
    world->log = (world_log){world->log.bytes, .first = saved->mark, .end = saved->mark};
    su_begin_restored_histories(world);
    for (const saved_history *each = saved->histories.items; each < END_OF(saved->histories); each++)
        su_adopt_history(world, su_find_replica(world, REPLICA_STRUCTURE, each->key), &each->records);
    su_rewrite_histories(world);
    su_refresh_structure_info(world);
    return world->call_result;
}

void su_free_saved_world(sunder_world *world, saved_world *saved)
{
    for (uint32_t i = 0; i < saved->pieces.count; i++) {
        su_free_prop_desc(world, saved->pieces.items[i]);
        su_free(&world->memory, saved->pieces.items[i]);
    }
    for (uint32_t i = 0; i < saved->structures.count && saved->structures.items[i]; i++)
        su_destroy_world_structure(world, saved->structures.items[i]);
    for (uint32_t i = 0; i < saved->characters.count; i++)
        su_release_saved_character(&saved->characters.items[i].damage);
    su_free(&world->memory, saved->instances.entries.items);
    su_free(&world->memory, saved->props.entries.items);
    sunder_limb_pool_destroy(saved->limb_pool);
    su_free_staged_snow(&saved->snow);
    su_release(&saved->scratch);
}

sunder_result sunder_world_restore(sunder_context *context, sunder_world *world, const void *snapshot,
                                   size_t size)
{
    REQUIRE_ARGUMENTS(context, context && world && snapshot);
    saved_world saved = {world, .context = context, .scratch = arena_like(&world->memory)};
    begin_call(context, world);
    sunder_result result = restore_world(world, &saved, snapshot, size);
    su_free_saved_world(world, &saved);
    return end_call(context, result);
}
