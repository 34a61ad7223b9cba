// Creates streams, and cuts what they have to send into packets within their budgets.
#include "world/replay/streams.h"

static const blob_format STREAM_PACKET = {{'W', 'S', 'T', 'R'}, 1, "stream packet"};

#define MIN_BYTES_PER_SECOND 8000
#define MIN_PACKET_BYTES 576
#define MAX_PACKET_BYTES 65000

// A stream chooses what to send this many times a second, and sends motion at every other time.
#define TICK_RATE (2 * MOTION_RATE)

// It may save up this fraction of a second's budget, and so earns only the rest in a second.
#define BURST_FRACTION 0.1

// A packet that the budget would cut shorter than this waits.
#define MIN_CUT_BYTES 256

// A client that takes no steps keeps no more bytes than this of moving states.
#define MAX_WAITING_MOTION (256 << 10)

// No record of a client's is longer.
#define MAX_CLIENT_RECORD_BYTES 64

// Reading a head stops within its three numbers, of ten bytes at most.
#define MAX_HEAD_BYTES 32

typedef struct stream_packet {
    uint32_t channel;  // A packet_channel.
    uint64_t position; // Of its first byte in its channel. For motion, the server's tick.
    byte_span records;
} stream_packet;

static void code_stream_packet(codec *stream, void *object)
{
    stream_packet *packet = object;
    su_code_small(stream, &packet->channel, CHANNEL_COUNT);
    su_code_number(stream, &packet->position);
    su_code_byte_span(stream, &packet->records);
}

sunder_stream_desc sunder_stream_desc_default(void)
{
    return (sunder_stream_desc){.bytes_per_second = 32000, .packet_bytes = 1200};
}

sunder_packet sunder_packet_default(void)
{
    return (sunder_packet){0};
}

static sunder_result check_stream_desc(sunder_context *context, const sunder_world *world,
                                       const sunder_stream_desc *desc)
{
    REQUIRE(context, world->desc.log != SUNDER_LOG_NONE,
            "the world has no log; create a server's with SUNDER_LOG_SERVE, and a client's with "
            "SUNDER_LOG_FOLLOW");
    REQUIRE(context, !follows_log(world) || !world->streams.count, "the client's world has a stream already");
    REQUIRE(context, desc->bytes_per_second >= MIN_BYTES_PER_SECOND && desc->bytes_per_second <= 1u << 30,
            "bytes_per_second is %u; it must be from %d to 2^30", desc->bytes_per_second,
            MIN_BYTES_PER_SECOND);
    REQUIRE(context, desc->packet_bytes >= MIN_PACKET_BYTES && desc->packet_bytes <= MAX_PACKET_BYTES,
            "packet_bytes is %u; it must be from %d to %d", desc->packet_bytes, MIN_PACKET_BYTES,
            MAX_PACKET_BYTES);
    return SUNDER_OK;
}

sunder_result sunder_stream_create(sunder_context *context, sunder_world *world,
                                   const sunder_stream_desc *desc, sunder_stream **stream)
{
    REQUIRE_ARGUMENTS(context, context && world && stream);
    sunder_stream_desc checked = desc ? *desc : sunder_stream_desc_default();
    TRY(check_stream_desc(context, world, &checked));
    sunder_stream *created;
    TRY(end_call(context, RESERVE(&world->memory, &world->streams, 1u)));
    TRY(end_call(context, CREATE(context, created)));
    if (RESERVE(&created->memory, &created->packet, checked.packet_bytes) != SUNDER_OK)
        return end_call(context, release_after(&created->memory, SUNDER_OUT_OF_MEMORY));
    created->world = world;
    created->desc = checked;
    created->is_server = !follows_log(world);
    created->area.radius = DBL_MAX;
    created->ticked_at = world->time - 1;
    created->restart_count = world->replicas.restart_count;
    created->first_stamp = world->replicas.last_stamp;
    if (follows_log(world)) {
        world->replicas.is_streamed = true;
        world->log.consumed = world->log.bytes.count;
    }
    *stream = world->streams.items[world->streams.count++] = created;
    return SUNDER_OK;
}

void sunder_stream_destroy(sunder_stream *stream)
{
    if (stream && stream->world)
        DROP_WHERE(stream->world->streams, i, stream->world->streams.items[i] == stream);
    if (stream)
        su_release(&stream->memory);
}

static sunder_result check_stream(sunder_context *context, const sunder_stream *stream)
{
    REQUIRE(context, context && stream, "the context or the stream is NULL");
    REQUIRE(context, stream->world, "the stream's world has been destroyed");
    return SUNDER_OK;
}

sunder_result sunder_stream_set_interest(sunder_context *context, sunder_stream *stream, sunder_dvec3 centre,
                                         double radius)
{
    TRY(check_stream(context, stream));
    REQUIRE(context, is_in_range(centre) && radius >= 0,
            "the centre is not finite, or the radius is negative");
    stream->area = (interest_area){add(centre, stream->world->origin), radius, true};
    stream->owns_area = true;
    return SUNDER_OK;
}

// The world's time goes back if a snapshot is restored.
static sunder_result tick_if_due(sunder_stream *stream)
{
    sunder_world *world = stream->world;
    double seconds = world->time - (stream->ticked_at = minimum(stream->ticked_at, world->time));
    if (seconds < 1 / TICK_RATE - 1e-9)
        return SUNDER_OK;
    stream->ticked_at = world->time;
    stream->free_bytes =
        minimum(stream->free_bytes + (1 - BURST_FRACTION) * stream->desc.bytes_per_second * seconds,
                BURST_FRACTION * stream->desc.bytes_per_second);
    stream->is_sending = true;
    su_drop_consumed_bytes(&stream->queue, &stream->queue_start);
    if (!stream->is_server)
        return su_report_to_server(stream);
    su_publish_records(world);
    return su_serve_client(stream, ++stream->tick % 2 == 0);
}

// The most bytes of records that the next packet may have.
static uint32_t packet_room(const sunder_stream *stream)
{
    double bytes = minimum(stream->free_bytes - NETWORK_HEADER_BYTES, stream->desc.packet_bytes);
    return (uint32_t)maximum(bytes - PACKET_FRAME_BYTES, 0);
}

static stream_packet take_reliable_records(sunder_stream *stream)
{
    uint32_t count = min_u32(queued_bytes(stream), packet_room(stream));
    if (!count || (count < queued_bytes(stream) && count < MIN_CUT_BYTES))
        return (stream_packet){0};
    stream_packet next = {stream->is_server ? CHANNEL_TO_CLIENT : CHANNEL_TO_SERVER,
                          stream->sent_position,
                          {stream->queue.items + stream->queue_start, count}};
    stream->queue_start += count;
    stream->sent_position += count;
    return next;
}

static stream_packet take_motion_records(sunder_stream *stream)
{
    uint32_t first = stream->motion_start;
    for (record_view record; su_view_record(&stream->motion, stream->motion_start, &record) &&
                             stream->motion_start - first + record.body.end <= packet_room(stream);)
        stream->motion_start += (uint32_t)record.body.end;
    uint32_t count = stream->motion_start - first;
    return (stream_packet){
        CHANNEL_MOTION, stream->tick, {count ? stream->motion.items + first : NULL, count}};
}

sunder_result sunder_stream_take_packet(sunder_context *context, sunder_stream *stream, sunder_packet *packet)
{
    TRY(check_stream(context, stream));
    REQUIRE_ARGUMENTS(context, packet);
    begin_call(context, stream->world);
    *packet = sunder_packet_default();
    TRY(end_call(context, tick_if_due(stream)));
    stream_packet next = stream->is_sending ? take_reliable_records(stream) : (stream_packet){0};
    if (!next.records.count && stream->is_sending && stream->is_server)
        next = take_motion_records(stream);
    stream->info.queued_bytes = queued_bytes(stream);
    stream->info.loaded_count = stream->subscriptions.count;
    if (!(stream->is_sending = next.records.count > 0))
        return SUNDER_OK;
    uint32_t size = (uint32_t)su_blob_size(&STREAM_PACKET, code_stream_packet, &next);
    stream->free_bytes -= size + NETWORK_HEADER_BYTES;
    stream->info.sent_bytes += size + NETWORK_HEADER_BYTES;
    *packet = (sunder_packet){stream->packet.items, size, next.channel != CHANNEL_MOTION};
    return su_save_blob(context, &STREAM_PACKET, code_stream_packet, &next, stream->packet.items, size);
}

static sunder_result receive_motion(sunder_context *context, sunder_stream *stream,
                                    const stream_packet *packet)
{
    const byte_array records = {(uint8_t *)packet->records.bytes, .count = packet->records.count};
    uint32_t offset = 0;
    for (record_view record; su_view_record(&records, offset, &record) && record.head.kind == RECORD_MOTION;)
        offset += (uint32_t)record.body.end;
    if (offset < records.count)
        return FAIL(context, SUNDER_INVALID_DATA, "the stream packet has a damaged record");
    if (stream->motion.count > MAX_WAITING_MOTION)
        stream->motion.count = 0;
    TRY(su_append_record(&stream->memory, &stream->motion, RECORD_STEP, packet->position, NULL, NULL));
    return su_append_bytes(&stream->memory, &stream->motion, packet->records);
}

// Checks the heads of the records that have come, so that the stream never waits for one that cannot be.
static bool are_heads_sound(sunder_stream *stream)
{
    size_t most = stream->is_server ? MAX_CLIENT_RECORD_BYTES : stream->world->desc.max_backlog_bytes;
    while (stream->checked_position < stream->received_position) {
        size_t left = (size_t)(stream->received_position - stream->checked_position);
        uint8_t padded[MAX_HEAD_BYTES] = {0};
        memcpy(padded, stream->received.items + stream->received.count - left,
               min_u32((uint32_t)left, sizeof padded));
        codec reader = {.source = padded, .end = SIZE_MAX};
        record_head head = {0};
        su_code_record_head(&reader, &head);
        if (reader.result != SUNDER_OK || head.size > most)
            return false;
        if (reader.offset > left)
            break;
        stream->checked_position += reader.offset + head.size;
    }
    return true;
}

static sunder_result receive_reliable(sunder_context *context, sunder_stream *stream,
                                      const stream_packet *packet)
{
    if (packet->position > stream->received_position)
        return FAIL(
            context, SUNDER_INVALID_DATA,
            "a reliable packet is missing: this one begins at byte %llu of the stream, and %llu have come; "
            "send them over a reliable and ordered channel",
            (unsigned long long)packet->position, (unsigned long long)stream->received_position);
    su_drop_consumed_bytes(&stream->received, &stream->received_start);
    if (stream->received.count - stream->received_start > stream->world->desc.max_backlog_bytes)
        return FAIL(context, SUNDER_INVALID_DATA,
                    "more than max_backlog_bytes of the stream are waiting; step the world as packets come");
    if (packet->position == stream->received_position) {
        TRY(su_append_bytes(&stream->memory, &stream->received, packet->records));
        stream->received_position += packet->records.count;
    }
    if (!are_heads_sound(stream)) {
        stream->is_broken = true;
        return FAIL(context, SUNDER_INVALID_DATA,
                    "the stream packet has a record that is damaged or too long");
    }
    return stream->is_server ? su_read_client_records(context, stream) : SUNDER_OK;
}

sunder_result sunder_stream_receive(sunder_context *context, sunder_stream *stream, const void *packet,
                                    size_t size)
{
    TRY(check_stream(context, stream));
    REQUIRE_ARGUMENTS(context, packet || !size);
    if (stream->is_broken)
        return FAIL(context, SUNDER_INVALID_DATA,
                    "an earlier packet of the stream was damaged; close the connection");
    if (size > MAX_PACKET_BYTES)
        return FAIL(context, SUNDER_INVALID_DATA, "the packet has %llu bytes, and no stream's has over %d",
                    (unsigned long long)size, MAX_PACKET_BYTES);
    codec reader;
    stream_packet read = {0};
    TRY(su_begin_reading(context, &STREAM_PACKET, packet, size, NULL, &reader));
    code_stream_packet(&reader, &read);
    TRY(su_end_reading(context, &STREAM_PACKET, &reader));
    if ((read.channel == CHANNEL_TO_SERVER) != stream->is_server)
        return FAIL(context, SUNDER_INVALID_DATA, "the packet is from a %s, and so is this stream's own end",
                    stream->is_server ? "server" : "client");
    TRY(end_call(context, (read.channel == CHANNEL_MOTION ? receive_motion
                                                          : receive_reliable)(context, stream, &read)));
    stream->info.received_bytes += size;
    stream->info.loaded_count = stream->subscriptions.count;
    return SUNDER_OK;
}

const sunder_stream_info *sunder_stream_get_info(const sunder_stream *stream)
{
    return stream ? &stream->info : NULL;
}
