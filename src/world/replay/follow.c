// Gives each record that a follower gets to its subject, or keeps it for when that is loaded.
#include "world/replay/motion.h"
#include "world/replay/snow_sharing.h"

static bool has_backlog_room(const sunder_world *world, size_t bytes)
{
    return world->replicas.backlog_bytes + bytes <= world->desc.max_backlog_bytes;
}

// Whether a replica is to keep this many more bytes. One that has no room for them loses all.
static bool keeps_bytes(sunder_world *world, replica *subject, size_t bytes)
{
    if (subject->is_incomplete || (world->replicas.is_streamed && !subject->is_behind))
        return false;
    if (has_backlog_room(world, bytes))
        return true;
    su_clear_history(world, subject);
    subject->is_incomplete = true;
    return false;
}

static sunder_result follow_history_record(sunder_world *world, replica *subject, record_view record)
{
    bool keeps = keeps_bytes(world, subject, record.body.end), is_live = is_replica_live(subject);
    uint32_t before = subject->history.count;
    TRY(keeps ? su_copy_record(&world->memory, &subject->history, &record, 0) : SUNDER_OK);
    sunder_result result = is_live ? su_replay_record(world, subject, record) : SUNDER_OK;
    if (result != SUNDER_OK)
        subject->history.count = before;
    world->replicas.backlog_bytes += subject->history.count - before;
    if (is_live) {
        subject->applied = subject->history.count;
        su_limit_history(world, subject);
    }
    return result;
}

static sunder_result follow_backlog(sunder_world *world, replica *subject, record_view record)
{
    byte_span part;
    su_code_byte_span(&record.body, &part);
    su_mark_behind(world, subject);
    subject->is_held = true;
    if (!keeps_bytes(world, subject, part.count))
        return SUNDER_OK;
    TRY(su_append_bytes(&world->memory, &subject->history, part));
    world->replicas.backlog_bytes += part.count;
    return SUNDER_OK;
}

static sunder_result keep_rest(sunder_world *world, replica *subject, const motion_state *state)
{
    uint64_t key = salted_key(world, state->name);
    uint32_t index = subject->rests.count ? map_get(&subject->rest_indices, key) : NONE;
    if (index != NONE) {
        subject->rests.items[index] = *state;
    } else if (keeps_bytes(world, subject, sizeof *state)) {
        TRY(map_reserve(&world->memory, &subject->rest_indices, 1));
        TRY(PUSH(&world->memory, &subject->rests, *state));
        *map_at(&subject->rest_indices, key) = subject->rests.count - 1;
        world->replicas.backlog_bytes += sizeof *state;
    }
    return SUNDER_OK;
}

static sunder_result follow_motion(sunder_world *world, replica *subject, record_view record, uint64_t stamp)
{
    motion_cursor cursor = {.is_rest = record.head.kind == RECORD_RESTS};
    su_code_index(&record.body, &(uint32_t){0});
    // The server's states are from after its pushes.
    su_apply_pushes(world);
    while (record.body.offset < record.body.end) {
        motion_state state = {.stamp = stamp};
        su_code_motion_state(&record.body, &cursor, &state);
        TRY(record.body.result);
        TRY(cursor.is_rest ? keep_rest(world, subject, &state) : SUNDER_OK);
        if (is_replica_live(subject))
            su_apply_motion_state(world, subject, &state, cursor.is_rest, true);
    }
    return SUNDER_OK;
}

static sunder_result follow_begin(sunder_world *world, replica *subject, record_view record)
{
    begin_record begin = {0};
    su_code_begin_record(&record.body, &begin);
    TRY(record.body.result);
    subject->logged_fingerprint = begin.fingerprint;
    if (begin.restarts) {
        su_clear_history(world, subject);
        subject->first_limb = begin.first_limb;
        subject->is_incomplete = subject->is_refused = false;
        subject->is_held = world->replicas.is_streamed && begin.restarts == RESTARTS_WITH_HISTORY;
        subject->needs_reset = true;
    }
    if (!subject->object)
        return SUNDER_OK;
    // What needs no more than its limbs counted anew goes on taking records as they come.
    if (begin.fingerprint != subject->fingerprint || (subject->needs_reset && subject->is_changed) ||
        begin.restarts == RESTARTS_WITH_HISTORY)
        su_mark_behind(world, subject);
    else if (begin.restarts)
        return su_reset_replica(world, subject);
    return SUNDER_OK;
}

// The server has removed the object. This world's stays as it is until the game removes it too.
static void follow_end(sunder_world *world, replica *subject)
{
    su_clear_history(world, subject);
    subject->logged_fingerprint = 0;
    subject->is_incomplete = subject->is_held = false;
    su_destroy_replica_if_idle(world, subject);
}

static sunder_result dispatch_record(sunder_world *world, replica *subject, record_view record,
                                     uint64_t stamp)
{
    uint32_t kind = record.head.kind;
    if (!subject)
        return is_place_record(kind) ? su_replay_record(world, NULL, record) : SUNDER_INVALID_DATA;
    if (kind == RECORD_BACKLOG || kind == RECORD_CAUGHT_UP) {
        subject->is_held = false;
        return kind == RECORD_BACKLOG ? follow_backlog(world, subject, record) : SUNDER_OK;
    }
    if (su_record_subject_kind(record) != subject->kind)
        return SUNDER_INVALID_DATA;
    switch (kind) {
    case RECORD_BEGIN:
        return follow_begin(world, subject, record);
    case RECORD_END:
        follow_end(world, subject);
        return SUNDER_OK;
    case RECORD_RESTS:
    case RECORD_MOTION:
        return follow_motion(world, subject, record, stamp);
    case RECORD_KICK:
        return is_replica_live(subject) ? su_replay_record(world, subject, record) : SUNDER_OK;
    default:
        return follow_history_record(world, subject, record);
    }
}

bool su_follow_record(sunder_world *world, replica *subject, record_view record, uint64_t stamp)
{
    if (!su_take_step_work(world, &record.head))
        return false;
    sunder_result result = dispatch_record(world, subject, record, stamp);
    if (result == SUNDER_OUT_OF_MEMORY)
        return track_result(world, result);
    if (result != SUNDER_OK)
        su_report_misfit(world, subject, "a record is damaged, or is for another model");
    return true;
}

static bool follow_logged_record(sunder_world *world, record_view record)
{
    if (record.head.kind == RECORD_SNOW)
        return su_follow_snow_record(world, record);
    replica_kind kind = su_record_subject_kind(record);
    replica *subject = kind < REPLICA_KIND_COUNT ? su_find_replica(world, kind, record.head.subject) : NULL;
    if (kind < REPLICA_KIND_COUNT && !subject) {
        if (!has_backlog_room(world, sizeof *subject)) {
            su_report_misfit(world, NULL,
                             "it names more things that are not loaded than max_backlog_bytes holds");
            return true;
        }
        if (!track_result(world, su_reserve_replicas(world, 1)))
            return false;
        subject = su_ensure_replica(world, kind, record.head.subject);
    }
    return su_follow_record(world, subject, record, ++world->replicas.last_stamp);
}

void su_replay_due_records(sunder_world *world)
{
    world_log *log = &world->log;
    for (record_view record; su_view_record(&log->bytes, log->consumed, &record);) {
        if (record.head.kind == RECORD_STEP ? record.head.subject > world->info.step_count
                                            : !follow_logged_record(world, record))
            return;
        log->first = su_mark_after(log->first, record.body.source, record.body.end);
        log->consumed += (uint32_t)record.body.end;
    }
}
