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

static sunder_result append_record(sunder_world *world, record_head head, layout_function *layout,
                                   void *object)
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

// Drops the waiting records when one could not be written. The position skips, so followers see the gap.
static void drop_log(world_log *log)
{
    log->end.position++;
    log->first = log->end;
    log->bytes.count = 0;
    log->step = 0;
    log->has_gap = true;
}

void su_log_record(sunder_world *world, record_kind kind, uint64_t subject, layout_function *layout,
                   const void *object)
{
    if (world->desc.log != SUNDER_LOG_WRITE)
        return;
    world_log *log = &world->log;
    uint64_t step = world->info.step_count + (world->steps_left == 0);
    sunder_result result =
        step == log->step ? SUNDER_OK : append_record(world, (record_head){RECORD_STEP, 0, step}, NULL, NULL);
    log->step = step;
    if (result == SUNDER_OK)
        result = append_record(world, (record_head){kind, 0, subject}, layout, (void *)object);
    if (!track_result(world, result))
        drop_log(log);
}

void su_code_index(codec *stream, void *index)
{
    su_code_small(stream, index, UINT32_MAX);
}

sunder_result su_check_not_following(sunder_context *context, const sunder_world *world)
{
    REQUIRE(context, !follows_log(world), "the world follows a log, and only that can break things in it");
    return SUNDER_OK;
}
