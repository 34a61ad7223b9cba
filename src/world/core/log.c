// Writes records into a world's log.
#include "world/core/core.h"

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

sunder_result su_append_record(arena *memory, byte_array *bytes, record_kind kind, uint64_t subject,
                               layout_function *layout, const void *object)
{
    codec stream = {0};
    if (layout)
        layout(&stream, (void *)object);
    record_head head = {kind, (uint32_t)stream.offset, subject};
    su_code_record_head(&stream, &head);
    TRY(RESERVE(memory, bytes, stream.offset));
    stream = (codec){.target = bytes->items + bytes->count};
    su_code_record_head(&stream, &head);
    if (layout)
        layout(&stream, (void *)object);
    bytes->count += (uint32_t)stream.offset;
    return SUNDER_OK;
}

bool su_view_record(const byte_array *bytes, uint32_t offset, record_view *record)
{
    if (offset >= bytes->count)
        return false;
    *record = (record_view){.body = {.source = bytes->items + offset, .end = bytes->count - offset}};
    su_code_record_head(&record->body, &record->head);
    record->body.end = record->body.offset + record->head.size;
    return record->body.result == SUNDER_OK;
}

sunder_result su_copy_record(arena *memory, byte_array *bytes, const record_view *record, uint64_t subject)
{
    byte_span body = {record->body.source + record->body.end - record->head.size, record->head.size};
    return su_append_record(memory, bytes, record->head.kind, subject, su_code_byte_span, &body);
}

void su_code_byte_span(codec *stream, void *object)
{
    byte_span *span = object;
    if (stream->source) {
        *span = (byte_span){stream->source + stream->offset, (uint32_t)(stream->end - stream->offset)};
        stream->offset += span->count;
    } else {
        su_code(stream, (void *)span->bytes, 1, span->count);
    }
}

sunder_result su_append_bytes(arena *memory, byte_array *bytes, byte_span more)
{
    if (!more.count)
        return SUNDER_OK;
    TRY(EXTEND(memory, bytes, more.count));
    memcpy(bytes->items + bytes->count - more.count, more.bytes, more.count);
    return SUNDER_OK;
}

void su_drop_consumed_bytes(byte_array *bytes, uint32_t *consumed)
{
    if (*consumed > bytes->count / 2) {
        memmove(bytes->items, bytes->items + *consumed, bytes->count -= *consumed);
        *consumed = 0;
    }
}

static sunder_result append_to_log(sunder_world *world, record_kind kind, uint64_t subject,
                                   layout_function *layout, const void *object)
{
    world_log *log = &world->log;
    uint32_t first = log->bytes.count;
    TRY(su_append_record(&world->memory, &log->bytes, kind, subject, layout, object));
    log->end = su_mark_after(log->end, log->bytes.items + first, log->bytes.count - first);
    return SUNDER_OK;
}

// Drops the waiting records when one could not be written. The position skips, so followers see the gap.
static void drop_log(world_log *log)
{
    log->end.position++;
    log->first = log->end;
    log->bytes.count = log->filed = 0;
    log->step = 0;
    log->has_gap = log->has_unfiled_gap = true;
}

void su_log_record(sunder_world *world, record_kind kind, uint64_t subject, layout_function *layout,
                   const void *object)
{
    if (!writes_log(world))
        return;
    world_log *log = &world->log;
    uint64_t step = world->info.step_count + (world->steps_left == 0);
    sunder_result result =
        step == log->step ? SUNDER_OK : append_to_log(world, RECORD_STEP, step, NULL, NULL);
    log->step = step;
    if (result == SUNDER_OK)
        result = append_to_log(world, kind, subject, layout, object);
    if (!track_result(world, result))
        drop_log(log);
}

void su_code_index(codec *stream, void *index)
{
    su_code_small(stream, index, UINT32_MAX);
}

void su_code_quantised_vector(codec *stream, dvec3 *vector, double unit, uint32_t most_units)
{
    dvec3 read = splat(0);
    for (unsigned axis = 0; axis < 3; axis++) {
        double units = clamp(component(*vector, axis) / unit, -(double)most_units, most_units);
        uint32_t bits = isfinite(units) ? (uint32_t)zigzag((int64_t)floor(units + 0.5)) : 0;
        su_code_small(stream, &bits, 2 * (uint64_t)most_units + 1);
        read = add_scaled(read, unit_axis(axis), unit * (double)unzigzag(bits));
    }
    *vector = read;
}

sunder_result su_check_not_following(sunder_context *context, const sunder_world *world)
{
    REQUIRE(context, !follows_log(world), "the world follows a log, and only that can break things in it");
    return SUNDER_OK;
}
