// Keeps each replica's history: the records that a late or returning follower needs of it.
#include "world/characters/commands.h"
#include "world/replay/motion.h"
#include "world/replay/restore.h"

// A character can be hurt and healed for ever. Its history gives way to its state once it has this many
// bytes, and this many times those of the last such state.
#define MIN_REWRITTEN_BYTES (64 << 10)
#define MAX_HISTORY_RATIO 4

static void ask_for_state(sunder_world *world, replica *subject)
{
    subject->needs_state = world->replicas.any_needs_state = true;
}

void su_limit_history(sunder_world *world, replica *subject)
{
    if (subject->kind == REPLICA_CHARACTER && subject->history.count > MIN_REWRITTEN_BYTES &&
        subject->history.count / MAX_HISTORY_RATIO > subject->state_bytes)
        ask_for_state(world, subject);
}

void su_file_record(sunder_world *world, replica *subject, record_view record)
{
    begin_record begin = {0};
    if (record.head.kind == RECORD_BEGIN)
        su_code_begin_record(&record.body, &begin);
    if (begin.restarts)
        su_clear_history(world, subject);
    if (!is_history_record(record.head.kind) || subject->needs_state)
        return;
    if (su_copy_record(&world->memory, &subject->history, &record, 0) == SUNDER_OK)
        su_limit_history(world, subject);
    else
        ask_for_state(world, subject);
}

static sunder_result write_character_history(sunder_world *world, const world_character *character,
                                             byte_array *history)
{
    if (character->live)
        TRY(su_append_record(&world->memory, history, RECORD_CHARACTER, 0, su_code_command,
                             &(character_command){COMMAND_RESTORE, .character = character->live}));
    return su_append_record(&world->memory, history, RECORD_RAGDOLL, 0, su_code_index,
                            &(uint32_t){character->view.is_ragdoll});
}

// Swaps a replica's history for one that its object has had all of.
static void swap_history(sunder_world *world, replica *subject, byte_array *history)
{
    if (follows_log(world))
        world->replicas.backlog_bytes += (size_t)history->count - subject->history.count;
    SWAP(byte_array, *history, subject->history);
    subject->applied = subject->state_bytes = subject->history.count;
    subject->first_limb = subject->last_limb;
    subject->epoch = ++world->replicas.last_serial;
    subject->needs_state = subject->is_incomplete = false;
}

void su_adopt_history(sunder_world *world, replica *subject, const byte_array *records)
{
    byte_array history = {0};
    if (writes_log(world) && subject->needs_state &&
        su_append_bytes(&world->memory, &history, (byte_span){records->items, records->count}) == SUNDER_OK)
        swap_history(world, subject, &history);
    su_free(&world->memory, history.items);
}

static sunder_result rewrite_history(sunder_world *world, replica *subject)
{
    byte_array history = {0};
    sunder_result result =
        subject->kind == REPLICA_CHARACTER ? write_character_history(world, subject->object, &history)
        : subject->kind == REPLICA_STRUCTURE
            ? su_append_record(&world->memory, &history, RECORD_STATE, 0, su_write_state_record,
                               &(structure_in_world){world, subject->object})
            : SUNDER_OK;
    if (result == SUNDER_OK)
        swap_history(world, subject, &history);
    su_free(&world->memory, history.items);
    return result;
}

void su_rewrite_histories(sunder_world *world)
{
    replica_table *table = &world->replicas;
    if (!table->any_needs_state)
        return;
    table->any_needs_state = false;
    for (replica *each = table->all.items; each < END_OF(table->all); each++)
        if (each->needs_state && (!is_replica_live(each) || rewrite_history(world, each) != SUNDER_OK))
            table->any_needs_state = true;
}

static bool may_be_changed(const replica *subject)
{
    if (subject->kind != REPLICA_STRUCTURE)
        return subject->kind == REPLICA_CHARACTER;
    return su_is_structure_changed(subject->object);
}

void su_forget_histories(sunder_world *world)
{
    replica_table *table = &world->replicas;
    table->restart_count++;
    table->waiting_bytes = 0;
    for (uint32_t i = table->all.count; i-- > 0;) {
        replica *each = &table->all.items[i];
        su_clear_history(world, each);
        each->is_incomplete = each->is_behind = each->is_held = each->is_refused = each->needs_reset = false;
        each->logged_fingerprint = 0;
        each->load_serial = table->revision = ++table->last_serial;
        each->is_changed = each->object && may_be_changed(each);
        if (each->is_changed && keeps_histories(world))
            ask_for_state(world, each);
        su_destroy_replica_if_idle(world, each);
    }
}

void su_begin_restored_histories(sunder_world *world)
{
    world->motion->movers.count = world->motion->rested.count = 0;
    world->motion->logged_at = world->time;
    FOR_PIECES (piece, world, PIECE_FIXED, PIECE_AWAKE, PIECE_ASLEEP, PIECE_FLYING, PIECE_SCENERY,
                PIECE_FADING)
        su_hold_restored_piece(world, piece);
    su_forget_histories(world);
}
