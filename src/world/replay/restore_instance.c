// Replaces one structure's state in place. A replacement is built beside it, which may fail and change
// nothing, and then takes its ids and its replica.
#include "world/debris/debris.h"
#include "world/replay/motion.h"
#include "world/replay/restore.h"

#include "structure/stress.h"

// A saved gravity is set again if it differs from the graph's by more than this fraction.
#define RESTORED_GRAVITY_TOLERANCE 2e-3

// What a state costs of a follower's work in a step, for each chunk of its structure.
#define STATE_WORK_PER_CHUNK 16

// Gives `saved` its one structure, with new instances of the old one's models.
static sunder_result begin_replacement(saved_world *saved, const world_structure *old)
{
    TRY(RESERVE(&saved->scratch, &saved->structures, 1u));
    TRY(CREATE(saved->context, saved->structures.items[0]));
    world_structure *fresh = saved->structures.items[saved->structures.count++];
    fresh->key = old->key;
    fresh->first_place = old->first_place;
    fresh->starts_asleep = old->starts_asleep;
    fresh->carrier = old->carrier;
    fresh->carrier_offset = old->carrier_offset;
    fresh->initial.cached = old->initial.cached;
    fresh->initial.cached->reference_count++;
    fresh->gravity = fresh->initial.cached->gravity;
    return su_create_instances(saved->context, saved->world, fresh);
}

// Where a structure's space is on its carrier now, or else where it was first placed.
static transform find_whole_place(const sunder_world *world, const world_structure *structure)
{
    sunder_body_state state;
    transform place = structure->first_place;
    shift_pose(&place, world->origin);
    if (!body_of_handle(&structure->carrier) || !PHYSICS(world, get_state, structure->carrier.id, &state))
        return place;
    place = state_pose(&state);
    return transform_mul(&place, &structure->carrier_offset);
}

static sunder_result make_replacement_whole(saved_world *saved, double strength)
{
    world_structure *fresh = saved->structures.items[0];
    transform place = find_whole_place(saved->world, fresh);
    TRY(su_create_whole_structure(saved->context, fresh, strength));
    for (sunder_island_id id = 0; (id = sunder_structure_next_island(fresh->live, id));) {
        world_piece *piece;
        TRY(su_add_saved_piece(saved, &piece));
        piece->structure = fresh;
        piece->state = su_first_piece_state(fresh, id);
        su_place_island(piece, id, &place);
    }
    return SUNDER_OK;
}

static sunder_result reserve_for_replacement(sunder_world *world, const saved_world *saved)
{
    world_structure *fresh = saved->structures.items[0];
    const stress_state *stress = fresh->live->stress;
    if (stress &&
        length(sub(stress->gravity, fresh->gravity)) > RESTORED_GRAVITY_TOLERANCE * length(fresh->gravity))
        TRY(sunder_structure_set_gravity(world->context, fresh->live, fresh->gravity));
    TRY(su_reserve_restored_structures(world, saved));
    TRY(RESERVE(&world->memory, &world->events, fresh->instance_count));
    return su_reserve_ids(world, ENTRY_INSTANCE, fresh->child_instances.count);
}

static void take_instance_ids(sunder_world *world, world_structure *old, world_structure *fresh)
{
    for (uint32_t i = 0; i < fresh->instance_count; i++) {
        world_instance *instance = &fresh->instances[i];
        SWAP(sunder_instance_id, instance->id, old->instances[i].id);
        world->tables[ENTRY_INSTANCE].entries.items[slot_of_id(instance->id)].object = instance;
        instance->info.key = fresh->key;
        instance->info.revision = old->instances[i].info.revision + 1;
        sunder_world_event event = damage_event(SUNDER_EVENT_INSTANCE_RESTORED, 0,
                                                sub(fresh->first_place.position, world->origin), 0);
        event.instance = instance->id;
        event.chunk = 0;
        world->events.items[world->events.count++] = event;
    }
    for (uint32_t i = 0; i < fresh->child_instances.count; i++) {
        world_instance *children = fresh->child_instances.items[i];
        if (children)
            children->id = su_register_id(world, ENTRY_INSTANCE, children);
    }
}

// The replacement has a new number, so jobs that began on the old one are stale.
static void commit_replacement(sunder_world *world, saved_world *saved, replica *subject)
{
    world_structure *old = subject->object, *fresh = saved->structures.items[0];
    subject->object = fresh;
    subject->bounds = empty_box();
    take_instance_ids(world, old, fresh);
    su_destroy_world_structure(world, old);
    // Done now, it spares the scenery that is restored.
    su_revive_woken_scenery(world);
    fresh->number = ++world->structures->last_number;
    su_insert_restored_structure(world, fresh);
    for (uint32_t i = 0; i < saved->pieces.count; i++) {
        world_piece *piece = saved->pieces.items[i];
        piece->created_at += world->time - saved->time;
        piece->state_changed_at += world->time - saved->time;
        if (!su_insert_restored_piece(world, piece) && piece->state == PIECE_FIXED)
            world->call_result =
                FAIL(world->context, SUNDER_INVALID_ARGUMENT, "the physics has no room for another body");
        su_hold_restored_piece(world, piece);
        world->bodies.lacks_bodies |= !piece->body && piece->mass >= world->desc.solid_mass;
    }
    su_restore_pending_forces(world, saved);
    saved->pieces.count = saved->structures.count = 0;
}

static saved_world begin_saved_structure(sunder_world *world)
{
    return (saved_world){world, .is_single = true, .context = world->context,
                         .scratch = arena_like(&world->memory)};
}

static sunder_result replace_by_state(sunder_world *world, saved_world *saved, replica *subject,
                                      codec *record)
{
    const world_structure *old = subject->object;
    uint32_t *work_left = &world->replicas.work_left;
    *work_left -=
        (uint32_t)minimum(STATE_WORK_PER_CHUNK * (double)old->live->graph->info.chunk_count, *work_left);
    TRY(begin_replacement(saved, old));
    TRY(record ? su_read_state_record(record, saved) : make_replacement_whole(saved, old->live->strength));
    TRY(reserve_for_replacement(world, saved));
    commit_replacement(world, saved, subject);
    return SUNDER_OK;
}

sunder_result su_replace_structure_state(sunder_world *world, replica *subject, codec *record)
{
    saved_world saved = begin_saved_structure(world);
    sunder_result result = replace_by_state(world, &saved, subject, record);
    su_free_saved_world(world, &saved);
    return result;
}

static void log_restored_structure(sunder_world *world, const saved_world *saved, replica *subject)
{
    world_structure *structure = subject->object;
    record_view record;
    if (!saved->histories.count) {
        su_log_restart(world, subject);
        if (su_is_structure_changed(structure))
            su_log_structure_record(world, structure, RECORD_STATE, su_write_state_record,
                                    &(structure_in_world){world, structure});
        return;
    }
    su_log_old_history(world, subject);
    for (uint32_t at = 0; su_view_record(&saved->histories.items->records, at, &record);
         at += (uint32_t)record.body.end) {
        byte_span body;
        su_code_byte_span(&record.body, &body);
        su_log_structure_record(world, structure, record.head.kind, su_code_byte_span, &body);
    }
}

// A state is smaller than the snapshot that it comes from, and a history only gains keys, so logging cannot
// fail.
static sunder_result replace_by_snapshot(sunder_world *world, saved_world *saved, replica *subject,
                                         const void *snapshot, size_t size)
{
    TRY(begin_replacement(saved, subject->object));
    TRY(su_read_saved_instance(saved, snapshot, size));
    TRY(reserve_for_replacement(world, saved));
    size_t history_bytes = saved->histories.count ? saved->histories.items->records.count : 0;
    TRY(su_reserve_log_and_pieces(world, size + 3 * history_bytes, 0));
    commit_replacement(world, saved, subject);
    if (writes_log(world))
        log_restored_structure(world, saved, subject);
    su_refresh_structure_info(world);
    return world->call_result;
}

sunder_result sunder_world_restore_instance(sunder_context *context, sunder_world *world,
                                            sunder_instance_id id, const void *snapshot, size_t size)
{
    REQUIRE_ARGUMENTS(context, context && world && id && snapshot);
    world_instance *instance;
    TRY(su_check_not_following(context, world));
    TRY(su_find_instance(context, world, id, &instance));
    begin_call(context, world);
    saved_world saved = begin_saved_structure(world);
    replica *subject = su_find_replica(world, REPLICA_STRUCTURE, instance->structure->key);
    sunder_result result = replace_by_snapshot(world, &saved, subject, snapshot, size);
    su_free_saved_world(world, &saved);
    return end_call(context, result);
}
