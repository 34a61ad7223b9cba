// The bytes of a log, on their way out of one world and into another.
#include "world/world.h"

static const blob_format LOG_PACKET = {{'W', 'L', 'O', 'G'}, 1, "log packet"};

// FNV-1a, which gives the same however the bytes are cut into packets.
log_mark su_mark_after(log_mark mark, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        mark.digest = (mark.digest ^ bytes[i]) * 0x100000001b3u;
    mark.position += count;
    return mark;
}

void su_code_record_head(codec *stream, record_head *head)
{
    su_code_small(stream, &head->kind, RECORD_KIND_COUNT);
    su_code_number(stream, &head->subject);
    su_code_small(stream, &head->size, UINT32_MAX);
    su_expect(stream, head->size <= stream->end - stream->offset);
}

static sunder_result append(sunder_world *world, record_head head, layout_function *layout, void *object)
{
    world_log *log = &world->log;
    codec stream = {0};
    if (layout)
        layout(&stream, object);
    head.size = (uint32_t)stream.offset;
    su_code_record_head(&stream, &head);
    TRY(RESERVE(&world->memory, &log->bytes, stream.offset));
    stream = (codec){.target = log->bytes.items + log->bytes.count};
    su_code_record_head(&stream, &head);
    if (layout)
        layout(&stream, object);
    log->bytes.count += (uint32_t)stream.offset;
    log->end = su_mark_after(log->end, stream.target, stream.offset);
    return SUNDER_OK;
}

// A log that lacks a record must not be followed, so it skips a position, which followers report.
static void lose_log(world_log *log)
{
    log->end.position++;
    log->first = log->end;
    log->bytes.count = 0;
    log->stamp = 0;
    log->has_gap = true;
}

void su_log(sunder_world *world, record_kind kind, uint64_t subject, layout_function *layout,
            const void *object)
{
    if (world->desc.log != SUNDER_LOG_WRITE)
        return;
    world_log *log = &world->log;
    uint64_t stamp = world->info.step_count + (world->steps_left == 0);
    bool stamped = stamp == log->stamp ||
                   attempt(world, append(world, (record_head){RECORD_STEP, 0, stamp}, NULL, NULL));
    log->stamp = stamp;
    if (!stamped || !attempt(world, append(world, (record_head){kind, 0, subject}, layout, (void *)object)))
        lose_log(log);
}

static void code_packet(codec *stream, void *object)
{
    packet *own = object;
    su_code_number(stream, &own->position);
    CODE(stream, own->digest);
    if (stream->source) {
        own->bytes = stream->source + stream->offset;
        own->count = (uint32_t)(stream->end - stream->offset);
        stream->offset += own->count;
    } else {
        su_code(stream, (void *)own->bytes, 1, own->count);
    }
}

static packet next_packet(const world_log *log)
{
    return (packet){log->first.position, log->end.digest, log->bytes.items, log->bytes.count};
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
    packet next = next_packet(&world->log);
    TRY(su_save_blob(context, &LOG_PACKET, code_packet, &next, log, capacity));
    world->log.first = world->log.end;
    world->log.bytes.count = 0;
    world->log.has_gap = false;
    return SUNDER_OK;
}

static bool holds_whole_records(const packet *own)
{
    codec stream = {.source = own->bytes, .end = own->count};
    for (record_head head; stream.result == SUNDER_OK && stream.offset < stream.end;
         stream.offset += head.size)
        su_code_record_head(&stream, &head);
    return stream.result == SUNDER_OK;
}

// Reads one packet, and keeps of it what lies past `end`, which moves on.
static sunder_result read_news(sunder_context *context, const void *blob, size_t size, log_mark *end,
                               packet *news)
{
    codec stream;
    TRY(su_begin_reading(context, &LOG_PACKET, blob, size, NULL, &stream));
    code_packet(&stream, news);
    TRY(su_end_reading(context, &LOG_PACKET, &stream));
    if (news->position > end->position)
        return FAIL(
            context, SUNDER_INVALID_DATA,
            "a packet is missing: this one begins at byte %llu of the log, and the world has %llu; give "
            "it that packet, or restore a newer snapshot",
            (unsigned long long)news->position, (unsigned long long)end->position);
    uint64_t known = end->position - news->position;
    if (known > news->count) {
        news->count = 0;
        return SUNDER_OK;
    }
    news->bytes += known;
    news->count -= (uint32_t)known;
    *end = su_mark_after(*end, news->bytes, news->count);
    if (end->digest != news->digest)
        return FAIL(
            context, SUNDER_INVALID_DATA,
            "the packet is of another log than the world has followed; restore a snapshot of its world");
    su_expect(&stream, holds_whole_records(news));
    return su_end_reading(context, &LOG_PACKET, &stream);
}

static sunder_result take_in(sunder_context *context, sunder_world *world, const uint8_t *packets,
                             size_t size)
{
    world_log *log = &world->log;
    for (size_t next; size; packets += next, size -= next) {
        packet news = {0};
        next = su_first_blob_size(packets, size);
        TRY(read_news(context, packets, next, &log->end, &news));
        TRY(EXTEND(&world->memory, &log->bytes, news.count));
        memcpy(log->bytes.items + log->bytes.count - news.count, news.bytes, news.count);
    }
    return SUNDER_OK;
}

sunder_result sunder_world_follow_log(sunder_context *context, sunder_world *world, const void *log,
                                      size_t size)
{
    REQUIRE(context, context && world && (log || !size), "sunder_world_follow_log: an argument is NULL");
    REQUIRE(context, follows_log(world), "the world follows no log; create it with SUNDER_LOG_FOLLOW");
    world_log *own = &world->log;
    if (own->used > own->bytes.count / 2) {
        memmove(own->bytes.items, own->bytes.items + own->used, own->bytes.count -= own->used);
        own->used = 0;
    }
    const world_log before = *own;
    sunder_result result = take_in(context, world, log, size);
    if (result != SUNDER_OK) {
        own->bytes.count = before.bytes.count;
        own->end = before.end;
    }
    su_refresh_world_info(world);
    return finish(context, result);
}
