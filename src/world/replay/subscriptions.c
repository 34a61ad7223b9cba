// A stream's table of what the client has loaded, and the records by which the client tells that.
#include "world/replay/streams.h"

static subscription *look_up_subscription(const sunder_stream *stream, const map *indices, uint64_t key)
{
    uint32_t index = indices->count ? map_get(indices, salted_key(stream->world, key)) : NONE;
    return index == NONE ? NULL : &stream->subscriptions.items[index];
}

subscription *su_find_subscription(const sunder_stream *stream, replica_kind kind, uint64_t key)
{
    return look_up_subscription(stream, &stream->by_key[kind], key);
}

subscription *su_find_handle(const sunder_stream *stream, uint64_t handle)
{
    return look_up_subscription(stream, &stream->by_handle, handle);
}

static void index_subscription(sunder_stream *stream, uint32_t index)
{
    const subscription *indexed = &stream->subscriptions.items[index];
    *map_at(&stream->by_handle, salted_key(stream->world, indexed->handle)) = index;
    *map_at(&stream->by_key[indexed->kind], salted_key(stream->world, indexed->key)) = index;
}

sunder_result su_add_subscription(sunder_stream *stream, subscription added)
{
    TRY(map_reserve(&stream->memory, &stream->by_handle, 1));
    TRY(map_reserve(&stream->memory, &stream->by_key[added.kind], 1));
    TRY(PUSH(&stream->memory, &stream->subscriptions, added));
    index_subscription(stream, stream->subscriptions.count - 1);
    stream->last_handle = added.handle;
    return SUNDER_OK;
}

void su_remove_subscription(sunder_stream *stream, subscription *removed)
{
    su_map_remove(&stream->by_handle, salted_key(stream->world, removed->handle));
    su_map_remove(&stream->by_key[removed->kind], salted_key(stream->world, removed->key));
    *removed = stream->subscriptions.items[--stream->subscriptions.count];
    if (removed < stream->subscriptions.items + stream->subscriptions.count)
        index_subscription(stream, (uint32_t)(removed - stream->subscriptions.items));
}

void su_code_subscribe_record(codec *stream, void *object)
{
    subscribe_record *record = object;
    su_code_small(stream, &record->kind, REPLICA_KIND_COUNT);
    su_code_number(stream, &record->key);
}

void su_code_interest_area(codec *stream, void *object)
{
    interest_area *area = object;
    CODE_DOUBLES(stream, area->centre);
    CODE(stream, area->radius);
    area->is_set = true;
    su_expect(stream, is_in_range(area->centre) && area->radius >= 0);
}
