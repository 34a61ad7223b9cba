// On the client: tells the server what is loaded, and applies what the server sends.
#include "world/replay/streams.h"

// The server hears of the area of interest again once it has moved or grown by this many metres.
#define AREA_TOLERANCE 2

// The replica that a subscription is for, or NULL if that has been unloaded since.
static replica *subscribed_replica(const sunder_stream *stream, const subscription *subscribed)
{
    replica *subject = subscribed ? su_find_replica(stream->world, subscribed->kind, subscribed->key) : NULL;
    return subject && subject->object && subject->load_serial == subscribed->load_serial ? subject : NULL;
}

static sunder_result subscribe(sunder_stream *stream, const replica *subject)
{
    uint64_t handle = stream->last_handle + 1;
    TRY(RESERVE(&stream->memory, &stream->queue, 2 * RECORD_HEAD_BYTES));
    TRY(su_add_subscription(
        stream, (subscription){subject->kind, subject->key, handle, .load_serial = subject->load_serial}));
    return queue_record(stream, RECORD_SUBSCRIBE, handle, su_code_subscribe_record,
                        &(subscribe_record){subject->kind, subject->key});
}

static sunder_result report_loads(sunder_stream *stream)
{
    const replica_table *table = &stream->world->replicas;
    for (uint32_t i = stream->subscriptions.count; i-- > 0;) {
        subscription *subscribed = &stream->subscriptions.items[i];
        if (!subscribed_replica(stream, subscribed)) {
            TRY(queue_record(stream, RECORD_UNSUBSCRIBE, subscribed->handle, NULL, NULL));
            su_remove_subscription(stream, subscribed);
        }
    }
    for (const replica *each = table->all.items; each < END_OF(table->all); each++)
        if (each->object && !su_find_subscription(stream, each->kind, each->key))
            TRY(subscribe(stream, each));
    stream->revision = table->revision;
    return SUNDER_OK;
}

static bool has_area_changed(const interest_area *area, const interest_area *sent)
{
    return area->is_set &&
           (!sent->is_set || length(sub(area->centre, sent->centre)) > AREA_TOLERANCE ||
            (area->radius != sent->radius && fabs(area->radius - sent->radius) > AREA_TOLERANCE));
}

sunder_result su_report_to_server(sunder_stream *stream)
{
    if (has_area_changed(&stream->area, &stream->sent_area)) {
        TRY(queue_record(stream, RECORD_INTEREST, 0, su_code_interest_area, &stream->area));
        stream->sent_area = stream->area;
    }
    TRY(su_report_surfaces(stream));
    return stream->revision != stream->world->replicas.revision ? report_loads(stream) : SUNDER_OK;
}

// Records for what has been unloaded are passed over. Returns false as su_follow_record() does.
static bool follow_streamed_record(sunder_stream *stream, record_view record, uint64_t *tick)
{
    sunder_world *world = stream->world;
    if (record.head.kind == RECORD_STEP) {
        *tick = record.head.subject;
        return true;
    }
    if (record.head.kind == RECORD_SNOW)
        return su_follow_snow_record(world, record);
    replica *subject = subscribed_replica(stream, su_find_handle(stream, record.head.subject));
    uint64_t stamp = stream->first_stamp + *tick;
    world->replicas.last_stamp = stamp > world->replicas.last_stamp ? stamp : world->replicas.last_stamp;
    return (!subject && record.head.subject) || su_follow_record(world, subject, record, stamp);
}

void su_replay_stream(sunder_stream *stream)
{
    record_view record;
    while (!stream->is_broken && su_view_record(&stream->received, stream->received_start, &record) &&
           follow_streamed_record(stream, record, &stream->tick))
        stream->received_start += (uint32_t)record.body.end;
    uint64_t tick = 0;
    for (uint32_t offset = 0; su_view_record(&stream->motion, offset, &record);
         offset += (uint32_t)record.body.end)
        follow_streamed_record(stream, record, &tick);
    stream->motion.count = 0;
}
