// On the server: reads what a client has loaded, and spends its budget on histories, rests and motion.
#include "world/replay/streams.h"

#define MAX_SUBSCRIPTIONS (1u << 18)

// Histories and rests get this fraction of the free bytes while pieces move, and always this many seconds of
// the budget in a tick.
#define BACKLOG_FRACTION 0.4
#define MIN_BACKLOG_SECONDS (0.25 / 30)

// The most states in a record. Those of moving pieces always fit the smallest packet.
#define RESTS_PER_RECORD 128
#define MOVERS_PER_RECORD 8

// Until the next tick, `pending` may hold the handles of subscriptions that have ended. It always has room
// for all that have not.
static sunder_result reserve_pending(sunder_stream *stream)
{
    if (stream->pending.count > 2 * stream->subscriptions.count)
        DROP_WHERE(stream->pending, i, !su_find_handle(stream, stream->pending.items[i]));
    return RESERVE(&stream->memory, &stream->pending, stream->subscriptions.count + 1);
}

static sunder_result read_subscription(sunder_stream *stream, record_view record)
{
    subscribe_record wanted = {0};
    su_code_subscribe_record(&record.body, &wanted);
    su_expect(&record.body, record.head.subject > stream->last_handle &&
                                stream->subscriptions.count < MAX_SUBSCRIPTIONS &&
                                !su_find_subscription(stream, wanted.kind, wanted.key));
    TRY(record.body.result);
    TRY(reserve_pending(stream));
    TRY(su_add_subscription(stream, (subscription){wanted.kind, wanted.key, .handle = record.head.subject}));
    su_mark_pending(stream, su_find_handle(stream, record.head.subject));
    return SUNDER_OK;
}

static sunder_result read_client_record(sunder_stream *stream, record_view record)
{
    if (record.head.kind == RECORD_SUBSCRIBE)
        return read_subscription(stream, record);
    if (record.head.kind == RECORD_SNOW)
        return su_read_snow_subscription(stream, record);
    if (record.head.kind == RECORD_INTEREST) {
        interest_area area;
        su_code_interest_area(&record.body, &area);
        if (record.body.result == SUNDER_OK && !stream->owns_area)
            stream->area = area;
        return record.body.result;
    }
    subscription *ended = su_find_handle(stream, record.head.subject);
    if (record.head.kind != RECORD_UNSUBSCRIBE || !ended)
        return SUNDER_INVALID_DATA;
    su_remove_subscription(stream, ended);
    return SUNDER_OK;
}

sunder_result su_read_client_records(sunder_context *context, sunder_stream *stream)
{
    sunder_result result = SUNDER_OK;
    for (record_view record;
         result == SUNDER_OK && su_view_record(&stream->received, stream->received_start, &record);
         stream->received_start += result == SUNDER_OK ? (uint32_t)record.body.end : 0)
        result = read_client_record(stream, record);
    stream->is_broken = result == SUNDER_INVALID_DATA;
    if (stream->is_broken)
        return FAIL(context, SUNDER_INVALID_DATA,
                    "the client's packet has a damaged record, or the client has loaded more than %u things",
                    MAX_SUBSCRIPTIONS);
    return result;
}

// The pieces of a replica that have come to rest since the client last heard, the earliest first.
static sunder_result list_new_rests(sunder_world *world, const replica *subject, uint64_t serial,
                                    key_value_array *rests)
{
    rests->count = 0;
    TRY(su_list_replica_pieces(world, subject, &world->selected));
    for (uint32_t i = 0; i < world->selected.count; i++) {
        const shared_motion *shared = &world->selected.items[i]->shared;
        if (shared->is_resting && shared->rest_serial > serial)
            TRY(PUSH(&world->memory, rests, (key_value){shared->rest_serial, i}));
    }
    return su_sort(&world->memory, rests->items, rests->count);
}

// Queues rests until the queue has about `limit` bytes.
static sunder_result queue_rests(sunder_stream *stream, subscription *subscribed, replica *subject,
                                 uint32_t limit)
{
    sunder_world *world = stream->world;
    motion_source *source = world->motion;
    key_value_array *rests = &source->ranked;
    TRY(list_new_rests(world, subject, subscribed->rest_serial, rests));
    uint32_t count = min_u32(rests->count, (limit - queued_bytes(stream)) / REST_STATE_BYTES + 1);
    source->pieces.count = source->order.count = 0;
    for (uint32_t i = 0; i < count; i++)
        TRY(su_add_piece_to_send(world, subject, world->selected.items[rests->items[i].value]));
    TRY(su_sort(&world->memory, source->order.items, source->order.count));
    if (count && stream->stamped_tick != stream->tick) {
        TRY(queue_record(stream, RECORD_STEP, stream->tick, NULL, NULL));
        stream->stamped_tick = stream->tick;
    }
    for (motion_run run = {world, true, .most = RESTS_PER_RECORD}; su_next_motion_run(&run);)
        TRY(queue_record(stream, RECORD_RESTS, subscribed->handle, su_write_motion_run, &run));
    subscribed->rest_serial = count < rests->count ? rests->items[count - 1].key : subject->rest_serial;
    return SUNDER_OK;
}

static sunder_result queue_history(sunder_stream *stream, subscription *subscribed, const replica *subject,
                                   uint32_t limit)
{
    uint32_t room = limit - queued_bytes(stream);
    if (subscribed->epoch != subject->epoch) {
        // The client keeps a ruin that it has until all of the new one has come.
        bool is_held = subject->history.count > 0;
        TRY(queue_record(stream, RECORD_BEGIN, subscribed->handle, su_code_begin_record,
                         &(begin_record){subject->kind, subject->fingerprint,
                                         is_held ? RESTARTS_WITH_HISTORY : 1, subject->first_limb}));
        *subscribed = (subscription){subject->kind,      subject->key,       subscribed->handle,
                                     .is_pending = true, .is_held = is_held, .epoch = subject->epoch};
    }
    uint32_t count = min_u32(subject->history.count - subscribed->sent_bytes, room);
    if (!count && (subscribed->is_held || subscribed->rest_serial >= subject->rest_serial))
        return SUNDER_OK;
    byte_span part = {count ? subject->history.items + subscribed->sent_bytes : NULL, count};
    TRY(queue_record(stream, RECORD_BACKLOG, subscribed->handle, su_code_byte_span, &part));
    subscribed->sent_bytes += count;
    subscribed->is_held = true;
    return SUNDER_OK;
}

// Queues what the client lacks of a replica, until the queue has about `limit` bytes. It has fewer now.
static sunder_result queue_backlog(sunder_stream *stream, subscription *subscribed, replica *subject,
                                   uint32_t limit)
{
    TRY(subscribed->is_live ? SUNDER_OK : queue_history(stream, subscribed, subject, limit));
    if (!subscribed->is_live && subscribed->sent_bytes < subject->history.count)
        return SUNDER_OK;
    if (subscribed->rest_serial < subject->rest_serial && queued_bytes(stream) < limit)
        TRY(queue_rests(stream, subscribed, subject, limit));
    if (subscribed->rest_serial < subject->rest_serial)
        return SUNDER_OK;
    TRY(subscribed->is_held ? queue_record(stream, RECORD_CAUGHT_UP, subscribed->handle, NULL, NULL)
                            : SUNDER_OK);
    subscribed->is_live = true;
    subscribed->is_held = subscribed->is_pending = false;
    return SUNDER_OK;
}

// Ranks a pending subscription by its distance, if it can be served now. Returns whether it stays pending. A
// replica that nothing has happened to takes one short record, so it is served wherever it is, last.
static bool rank_pending(sunder_stream *stream, uint64_t handle)
{
    subscription *subscribed = su_find_handle(stream, handle);
    replica *subject = subscribed ? su_find_replica(stream->world, subscribed->kind, subscribed->key) : NULL;
    if (subscribed && !subject)
        subscribed->is_pending = false;
    if (!subject || !subscribed->is_pending)
        return false;
    double distance = su_distance_in_area(stream, subject);
    if (distance < 0 && !subject->history.count && !subject->rest_serial)
        distance = DBL_MAX;
    if (distance >= 0 && (subscribed->is_live || !subject->needs_state))
        stream->nearest.items[stream->nearest.count++] =
            (key_value){double_sort_key(distance), (uint32_t)(subscribed - stream->subscriptions.items)};
    return true;
}

static sunder_result queue_backlogs(sunder_stream *stream)
{
    sunder_world *world = stream->world;
    double share = stream->free_bytes * (world->motion->movers.count ? BACKLOG_FRACTION : 1);
    uint32_t limit =
        (uint32_t)maximum(share, queued_bytes(stream) + MIN_BACKLOG_SECONDS * stream->desc.bytes_per_second);
    stream->nearest.count = 0;
    TRY(RESERVE(&stream->memory, &stream->nearest, stream->pending.count));
    DROP_WHERE(stream->pending, i, !rank_pending(stream, stream->pending.items[i]));
    sunder_result result = su_sort(&stream->memory, stream->nearest.items, stream->nearest.count);
    stream->info.behind_count = stream->nearest.count;
    for (uint32_t i = 0; result == SUNDER_OK && i < stream->nearest.count && queued_bytes(stream) < limit;
         i++) {
        subscription *subscribed = &stream->subscriptions.items[stream->nearest.items[i].value];
        result = queue_backlog(stream, subscribed, su_find_replica(world, subscribed->kind, subscribed->key),
                               limit);
        stream->info.behind_count -= !subscribed->is_pending;
    }
    DROP_WHERE(stream->pending, i, !su_find_handle(stream, stream->pending.items[i])->is_pending);
    return result;
}

// Remembers the last mover's subscription, since those of one replica lie together.
typedef struct mover_filter {
    const sunder_stream *stream;
    const mover *last;
    bool is_live;
} mover_filter;

static double mover_distance_in_area(void *user, const mover *moving)
{
    mover_filter *filter = user;
    const sunder_stream *stream = filter->stream;
    if (!filter->last || filter->last->key != moving->key || filter->last->kind != moving->kind) {
        const subscription *subscribed = su_find_subscription(stream, moving->kind, moving->key);
        filter->is_live = subscribed && subscribed->is_live;
    }
    filter->last = moving;
    if (!filter->is_live || !stream->area.is_set)
        return filter->is_live ? 0 : -1;
    double distance =
        length(sub(add(moving->piece->pose.position, stream->world->origin), stream->area.centre));
    return distance <= stream->area.radius + piece_diagonal(moving->piece) ? distance : -1;
}

static sunder_result write_movers(sunder_stream *stream)
{
    sunder_world *world = stream->world;
    double framing = NETWORK_HEADER_BYTES + PACKET_FRAME_BYTES,
           left = stream->free_bytes - queued_bytes(stream);
    double bytes = (left - 2 * framing) * (1 - framing / stream->desc.packet_bytes);
    TRY(su_choose_movers(world, stream->tick / 2, (uint32_t)maximum(bytes / MOTION_STATE_BYTES, 0),
                         mover_distance_in_area, &(mover_filter){.stream = stream}));
    for (motion_run run = {world, false, .most = MOVERS_PER_RECORD}; su_next_motion_run(&run);)
        TRY(su_append_record(&stream->memory, &stream->motion, RECORD_MOTION,
                             su_find_subscription(stream, run.subject->kind, run.subject->key)->handle,
                             su_write_motion_run, &run));
    return SUNDER_OK;
}

sunder_result su_serve_client(sunder_stream *stream, bool sends_motion)
{
    stream->motion.count = stream->motion_start = 0;
    // A client that cannot keep up with the damage gets no more for now.
    if (queued_bytes(stream) < 2 * stream->desc.bytes_per_second) {
        TRY(queue_backlogs(stream));
        TRY(su_serve_snow(stream));
    }
    return sends_motion && stream->world->motion->movers.count ? write_movers(stream) : SUNDER_OK;
}
