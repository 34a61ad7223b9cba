// On the server: passes each logged record on to the clients that are to have it at once.
#include "world/replay/streams.h"

// Once a queue holds this many seconds of its budget, it takes no more throws, shots and explosions; and at
// the second, damage is left for later too.
#define MAX_EFFECT_DELAY 0.25
#define MAX_DAMAGE_DELAY 2.0

static bool is_queue_shorter(const sunder_stream *stream, size_t more_bytes, double seconds)
{
    return (double)(queued_bytes(stream) + more_bytes) < seconds * stream->desc.bytes_per_second;
}

void su_mark_pending(sunder_stream *stream, subscription *subscribed)
{
    if (!subscribed->is_pending)
        stream->pending.items[stream->pending.count++] = subscribed->handle;
    subscribed->is_pending = true;
}

static void restart_subscription(sunder_stream *stream, subscription *subscribed)
{
    subscribed->is_live = false;
    subscribed->epoch = 0;
    su_mark_pending(stream, subscribed);
}

void su_check_for_restart(sunder_stream *stream)
{
    if (stream->restart_count == stream->world->replicas.restart_count)
        return;
    stream->restart_count = stream->world->replicas.restart_count;
    stream->ticked_at = minimum(stream->ticked_at, stream->world->time);
    for (subscription *each = stream->subscriptions.items; each < END_OF(stream->subscriptions); each++)
        restart_subscription(stream, each);
}

double su_distance_in_area(const sunder_stream *stream, replica *subject)
{
    double distance =
        stream->area.is_set ? su_distance_to_replica(stream->world, subject, stream->area.centre) : 0;
    return distance <= stream->area.radius ? distance : -1;
}

// A client goes without it if there is no memory.
static void forward_effect(sunder_stream *stream, record_view record, uint64_t handle)
{
    if (is_queue_shorter(stream, 0, MAX_EFFECT_DELAY))
        su_copy_record(&stream->memory, &stream->queue, &record, handle);
}

static void forward_place_record(sunder_stream *stream, record_view record)
{
    dvec3 place;
    codec body = record.body;
    CODE_DOUBLES(&body, place);
    if (length(sub(place, stream->area.centre)) <= stream->area.radius)
        forward_effect(stream, record, 0);
}

// Call it before the record is filed.
static void forward_replica_record(sunder_stream *stream, replica *subject, record_view record)
{
    subscription *subscribed = su_find_subscription(stream, subject->kind, subject->key);
    uint32_t kind = record.head.kind;
    begin_record begin = {0};
    if (subscribed && kind == RECORD_BEGIN)
        su_code_begin_record(&record.body, &begin);
    if (begin.restarts)
        restart_subscription(stream, subscribed);
    if (!subscribed || !subscribed->is_live || !(kind == RECORD_KICK || is_history_record(kind)))
        return;
    bool is_near = su_distance_in_area(stream, subject) >= 0;
    if (kind == RECORD_KICK) {
        if (is_near)
            forward_effect(stream, record, subscribed->handle);
    } else if (!is_near || !is_queue_shorter(stream, record.body.end, MAX_DAMAGE_DELAY) ||
               su_copy_record(&stream->memory, &stream->queue, &record, subscribed->handle) != SUNDER_OK) {
        restart_subscription(stream, subscribed);
        subscribed->epoch = subject->epoch;
        subscribed->sent_bytes = subject->history.count;
    }
}

void su_publish_records(sunder_world *world)
{
    world_log *log = &world->log;
    // What was logged after the gap has happened, and so is in the states that the histories will begin with.
    if (log->has_unfiled_gap) {
        log->filed = log->bytes.count;
        log->has_unfiled_gap = false;
        su_forget_histories(world);
    }
    for (uint32_t i = 0; i < world->streams.count; i++)
        su_check_for_restart(world->streams.items[i]);
    for (record_view record; su_view_record(&log->bytes, log->filed, &record);
         log->filed += (uint32_t)record.body.end) {
        replica_kind kind = su_record_subject_kind(record);
        replica *subject =
            kind < REPLICA_KIND_COUNT ? su_find_replica(world, kind, record.head.subject) : NULL;
        for (uint32_t i = 0; i < world->streams.count; i++) {
            if (subject)
                forward_replica_record(world->streams.items[i], subject, record);
            else if (is_place_record(record.head.kind))
                forward_place_record(world->streams.items[i], record);
        }
        if (subject)
            su_file_record(world, subject, record);
    }
    if (world->desc.log == SUNDER_LOG_SERVE) {
        log->bytes.count = log->filed = 0;
        log->first = log->end;
    }
}

void su_announce_rests(sunder_world *world)
{
    for (uint32_t i = 0; i < world->motion->rested.count; i++) {
        const replica *subject = &world->replicas.all.items[world->motion->rested.items[i]];
        for (uint32_t k = 0; k < world->streams.count; k++) {
            subscription *subscribed =
                su_find_subscription(world->streams.items[k], subject->kind, subject->key);
            if (subscribed)
                su_mark_pending(world->streams.items[k], subscribed);
        }
    }
}
