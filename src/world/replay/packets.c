// Cuts a log into packets, and checks and appends the packets that a following world is given.
#include "world/replay/streams.h"

static const blob_format LOG_PACKET = {{'W', 'L', 'O', 'G'}, 4, "log packet"};

typedef struct packet {
    uint64_t position, digest; // The log's position at its first byte, and digest after its last.
    byte_span records;
    uint32_t version;
} packet;

static void code_packet(codec *stream, void *object)
{
    packet *next = object;
    su_code_number(stream, &next->position);
    CODE(stream, next->digest);
    su_code_byte_span(stream, &next->records);
}

static packet next_packet(const world_log *log)
{
    return (packet){log->first.position, log->end.digest, .records = {log->bytes.items, log->bytes.count}};
}

size_t sunder_world_log_size(const sunder_world *world)
{
    if (!world || world->desc.log != SUNDER_LOG_WRITE || !(world->log.bytes.count || world->log.has_gap))
        return 0;
    packet next = next_packet(&world->log);
    return su_blob_size(&LOG_PACKET, code_packet, &next);
}

sunder_result sunder_world_take_log(sunder_context *context, sunder_world *world, void *log, size_t capacity)
{
    REQUIRE(context, world, "the world is NULL");
    REQUIRE(context, world->desc.log == SUNDER_LOG_WRITE,
            "the world keeps no log; create it with SUNDER_LOG_WRITE");
    if (!sunder_world_log_size(world))
        return SUNDER_OK;
    begin_call(context, world);
    su_publish_records(world);
    packet next = next_packet(&world->log);
    TRY(su_save_blob(context, &LOG_PACKET, code_packet, &next, log, capacity));
    world->log.first = world->log.end;
    world->log.bytes.count = world->log.filed = 0;
    world->log.has_gap = false;
    return SUNDER_OK;
}

static bool holds_whole_records(const packet *next)
{
    codec stream = {.source = next->records.bytes, .end = next->records.count};
    for (record_head head; stream.result == SUNDER_OK && stream.offset < stream.end;
         stream.offset += head.size)
        su_code_record_head(&stream, &head);
    return stream.result == SUNDER_OK;
}

// Reads one packet into `fresh`, without the bytes that the world already has, and advances `end`.
static sunder_result read_packet(sunder_context *context, const void *blob, size_t size, log_mark *end,
                                 packet *fresh)
{
    codec stream;
    TRY(su_begin_reading(context, &LOG_PACKET, blob, size, NULL, &stream));
    code_packet(&stream, fresh);
    fresh->version = stream.version;
    TRY(su_end_reading(context, &LOG_PACKET, &stream));
    if (fresh->position > end->position)
        return FAIL(
            context, SUNDER_INVALID_DATA,
            "a packet is missing: this one begins at byte %llu of the log, and the world has %llu; give "
            "it that packet, or restore a newer snapshot",
            (unsigned long long)fresh->position, (unsigned long long)end->position);
    uint64_t seen = end->position - fresh->position;
    if (seen > fresh->records.count) {
        fresh->records.count = 0;
        return SUNDER_OK;
    }
    fresh->records.bytes += seen;
    fresh->records.count -= (uint32_t)seen;
    *end = su_mark_after(*end, fresh->records.bytes, fresh->records.count);
    if (end->digest != fresh->digest)
        return FAIL(
            context, SUNDER_INVALID_DATA,
            "the packet is of another log than the world has followed; restore a snapshot of its world");
    su_expect(&stream, holds_whole_records(fresh));
    return su_end_reading(context, &LOG_PACKET, &stream);
}

static sunder_result append_packets(sunder_context *context, sunder_world *world, const uint8_t *packets,
                                    size_t size)
{
    world_log *log = &world->log;
    bool keys_by_number = world->replicas.keys_by_number;
    for (size_t next; size; packets += next, size -= next) {
        packet fresh = {0};
        next = su_first_blob_size(packets, size);
        TRY(read_packet(context, packets, next, &log->end, &fresh));
        TRY(su_append_bytes(&world->memory, &log->bytes, fresh.records));
        keys_by_number = fresh.records.count ? fresh.version < 4 : keys_by_number;
    }
    if (keys_by_number && !world->replicas.keys_by_number) {
        TRY(su_reserve_replicas(world, world->structures->all.count));
        su_key_structures_by_number(world);
    }
    world->replicas.keys_by_number = keys_by_number;
    return SUNDER_OK;
}

sunder_result sunder_world_follow_log(sunder_context *context, sunder_world *world, const void *log,
                                      size_t size)
{
    REQUIRE_ARGUMENTS(context, context && world && (log || !size));
    REQUIRE(context, follows_log(world), "the world follows no log; create it with SUNDER_LOG_FOLLOW");
    world_log *log_state = &world->log;
    REQUIRE(context, !world->replicas.is_streamed, "the world has had a stream, so it follows no other log");
    if (log_state->bytes.count - log_state->consumed > world->desc.max_backlog_bytes)
        return FAIL(
            context, SUNDER_INVALID_DATA,
            "%u bytes of the log are waiting, which is more than max_backlog_bytes; step the world first",
            log_state->bytes.count - log_state->consumed);
    su_drop_consumed_bytes(&log_state->bytes, &log_state->consumed);
    const world_log before = *log_state;
    sunder_result result = append_packets(context, world, log, size);
    if (result != SUNDER_OK) {
        log_state->bytes.count = before.bytes.count;
        log_state->end = before.end;
    }
    su_refresh_structure_info(world);
    return end_call(context, result);
}
