// Finds the tiles that a log or a stream has yet to carry, and writes their records.
#include "world/replay/streams.h"

// A tile is sent once it has not changed for the first of these, in seconds, or has waited for the second.
// The first outlasts the gap between a car's axles.
#define SETTLE_SECONDS 0.3
#define MAX_WAIT_SECONDS 2.0

// Changes are looked for this often, and a log then takes at most so many tiles.
#define LOOK_SECONDS 0.06
#define MAX_LOGGED_TILES 24

// The fractions of a stream's budget for snow, while rubble needs the rest and otherwise.
#define SHARED_BUDGET 0.3
#define SOLE_BUDGET 0.8

// No tile joins a queue that holds this many seconds of the budget.
#define MAX_QUEUE_SECONDS 0.15

#define MAX_SNOW_FEEDS (1u << 16)

typedef struct snow_record {
    uint32_t action; // A snow_action.
    const sunder_surface *surface;
    snow_tile *tile;
} snow_record;

static void write_snow_record(codec *stream, void *object)
{
    snow_record *record = object;
    su_code_small(stream, &record->action, SNOW_ACTION_COUNT);
    if (!record->tile)
        return;
    uint32_t fingerprint = su_surface_fingerprint(record->surface);
    CODE(stream, fingerprint);
    tile_model model = su_initial_tile_model();
    su_code_tile(stream, &model, record->surface, record->surface->tiles.snowfall, record->tile);
}

static snow_feed *find_feed(const sunder_world *world, const snow_sender *sender, uint64_t key)
{
    uint32_t index = sender->feeds.count ? map_get(&sender->by_key, salted_key(world, key)) : NONE;
    return index == NONE ? NULL : &sender->feeds.items[index];
}

static sunder_result ensure_feed(const sunder_world *world, arena *memory, snow_sender *sender, uint64_t key)
{
    if (find_feed(world, sender, key))
        return SUNDER_OK;
    TRY(map_reserve(memory, &sender->by_key, 1));
    TRY(PUSH(memory, &sender->feeds, (snow_feed){.key = key}));
    *map_at(&sender->by_key, salted_key(world, key)) = sender->feeds.count - 1;
    return SUNDER_OK;
}

// The last feed takes its place.
static void remove_feed(const sunder_world *world, arena *memory, snow_sender *sender, snow_feed *feed)
{
    uint64_t key = feed->key;
    FREE_ARRAY(memory, &feed->unsent);
    *feed = sender->feeds.items[--sender->feeds.count];
    *map_at(&sender->by_key, salted_key(world, feed->key)) = (uint32_t)(feed - sender->feeds.items);
    su_map_remove(&sender->by_key, salted_key(world, key));
}

static uint64_t later_clock(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

// Brings a feed's unsent tiles up to date. Tiles are in the order of their presses, so the walk is short.
static sunder_result list_unsent_tiles(arena *memory, snow_feed *feed, tile_store *store, double time)
{
    for (unsent_tile *each = feed->unsent.items; each < END_OF(feed->unsent); each++) {
        snow_tile *tile = su_find_tile(store, each->x, each->y);
        each->is_sent |= !tile;
        if (each->is_sent)
            continue;
        each->last_change = tile->pressed == each->pressed ? each->last_change : time;
        each->pressed = tile->pressed;
        tile->is_listed = true;
    }
    DROP_WHERE(feed->unsent, i, feed->unsent.items[i].is_sent);
    sunder_result result = SUNDER_OK;
    for (const snow_tile *tile = store->newest;
         result == SUNDER_OK && tile && tile->revision > feed->revision; tile = tile->older)
        if (!tile->is_listed && (!feed->revision || tile->pressed > feed->revision))
            result = PUSH(memory, &feed->unsent,
                          (unsent_tile){tile->x, tile->y, tile->pressed, time, time, false});
    for (const unsent_tile *each = feed->unsent.items; each < END_OF(feed->unsent); each++)
        su_find_tile(store, each->x, each->y)->is_listed = false;
    TRY(result);
    feed->revision = store->revision;
    return SUNDER_OK;
}

// The world's time goes back if a snapshot is restored.
static bool has_waited(const sunder_world *world, double since, double seconds)
{
    return world->time < since || world->time - since >= seconds;
}

static sunder_result list_due_tiles(const sunder_world *world, arena *memory, snow_sender *sender,
                                    snow_feed *feed, const sunder_surface *surface)
{
    dvec3 centre = inverse_transform_point(&surface->info.transform, sub(sender->centre, world->origin));
    bool is_behind = false;
    for (unsent_tile *each = feed->unsent.items; each < END_OF(feed->unsent); each++) {
        box bounds = tile_tracks(su_find_tile(&surface->tiles, each->x, each->y));
        double distance = minimum(sqrt(box_distance_squared(bounds, (box){centre, centre})), DBL_MAX);
        is_behind |= distance <= sender->radius;
        if (distance <= sender->radius && (has_waited(world, each->last_change, SETTLE_SECONDS) ||
                                           has_waited(world, each->first_change, MAX_WAIT_SECONDS))) {
            TRY(PUSH(memory, &sender->nearest, (key_value){double_sort_key(distance), sender->due.count}));
            TRY(PUSH(memory, &sender->due, (due_tile){feed, each}));
        }
    }
    sender->behind_count += is_behind;
    return SUNDER_OK;
}

// Lists the tiles that may be sent now, the nearest first. Unless `looks_again`, it passes over the surfaces
// that have not changed.
static sunder_result find_due_tiles(const sunder_world *world, arena *memory, snow_sender *sender,
                                    bool looks_again)
{
    const sunder_snow *snow = world->desc.snow;
    looks_again |= sender->behind_count > 0;
    sender->due.count = sender->nearest.count = sender->behind_count = 0;
    sunder_result result = SUNDER_OK;
    for (uint32_t i = 0; result == SUNDER_OK && i < snow->surfaces.count; i++) {
        sunder_surface *surface = snow->surfaces.items[i];
        snow_feed *feed = find_feed(world, sender, surface->info.key);
        uint64_t loaded = later_clock(surface->added, surface->restored);
        if (feed && feed->loaded != loaded) {
            feed->needs_clear |= feed->loaded && surface->restored;
            feed->loaded = loaded;
            feed->revision = feed->unsent.count = 0;
        }
        bool has_moved = !same_pose(&surface->previous_pose, &surface->info.transform);
        if (!feed || !(looks_again || has_moved || feed->revision != surface->tiles.revision))
            continue;
        result = list_unsent_tiles(memory, feed, &surface->tiles, world->time);
        result = result == SUNDER_OK ? list_due_tiles(world, memory, sender, feed, surface) : result;
    }
    result = result == SUNDER_OK ? su_sort(memory, sender->nearest.items, sender->nearest.count) : result;
    sender->behind_count += result != SUNDER_OK;
    return result;
}

static snow_record due_record(const sunder_world *world, const due_tile *due)
{
    const sunder_surface *surface = su_find_surface(world->desc.snow, due->feed->key);
    return (snow_record){SNOW_PUT_TILE, surface, su_find_tile(&surface->tiles, due->tile->x, due->tile->y)};
}

// A log has a feed for each surface that has had tracks.
static sunder_result find_tiles_to_log(sunder_world *world, snow_sender *sender)
{
    const sunder_snow *snow = world->desc.snow;
    for (uint32_t i = sender->feeds.count; i-- > 0;)
        if (!su_find_surface(snow, sender->feeds.items[i].key))
            remove_feed(world, &world->memory, sender, &sender->feeds.items[i]);
    for (uint32_t i = 0; i < snow->surfaces.count; i++)
        if (snow->surfaces.items[i]->tiles.all.count)
            TRY(ensure_feed(world, &world->memory, sender, snow->surfaces.items[i]->info.key));
    sender->radius = DBL_MAX;
    return find_due_tiles(world, &world->memory, sender, false);
}

void su_log_snow(sunder_world *world)
{
    snow_sender *sender = &world->snow_sharing->log;
    if (!world->desc.snow || world->desc.log != SUNDER_LOG_WRITE ||
        !has_waited(world, sender->looked_at, LOOK_SECONDS))
        return;
    sender->looked_at = world->time;
    if (!track_result(world, find_tiles_to_log(world, sender)))
        return;
    for (snow_feed *feed = sender->feeds.items; feed < END_OF(sender->feeds); feed++) {
        if (feed->needs_clear)
            su_log_record(world, RECORD_SNOW, feed->key, write_snow_record,
                          &(snow_record){.action = SNOW_CLEAR});
        feed->needs_clear = false;
    }
    // A log has no area of interest, so its tiles go in the order in which they have waited.
    for (uint32_t i = 0; i < min_u32(sender->due.count, MAX_LOGGED_TILES); i++) {
        const due_tile *due = &sender->due.items[i];
        snow_record record = due_record(world, due);
        su_log_record(world, RECORD_SNOW, due->feed->key, write_snow_record, &record);
        due->tile->is_sent = true;
    }
}

static sunder_result queue_due_tiles(sunder_stream *stream)
{
    snow_sender *sender = &stream->snow;
    for (uint32_t i = 0; i < stream->world->desc.snow->surfaces.count; i++) {
        snow_feed *feed =
            find_feed(stream->world, sender, stream->world->desc.snow->surfaces.items[i]->info.key);
        if (feed && feed->needs_clear) {
            TRY(queue_record(stream, RECORD_SNOW, feed->key, write_snow_record,
                             &(snow_record){.action = SNOW_CLEAR}));
            feed->needs_clear = false;
        }
    }
    for (uint32_t i = 0; i < sender->nearest.count && sender->free_bytes > 0 &&
                         queued_bytes(stream) < MAX_QUEUE_SECONDS * stream->desc.bytes_per_second;
         i++) {
        const due_tile *due = &sender->due.items[sender->nearest.items[i].value];
        snow_record record = due_record(stream->world, due);
        uint32_t before = stream->queue.count;
        TRY(queue_record(stream, RECORD_SNOW, due->feed->key, write_snow_record, &record));
        sender->free_bytes -= stream->queue.count - before;
        due->tile->is_sent = true;
    }
    return SUNDER_OK;
}

sunder_result su_serve_snow(sunder_stream *stream)
{
    const sunder_world *world = stream->world;
    snow_sender *sender = &stream->snow;
    if (world->desc.snow && has_waited(world, sender->looked_at, LOOK_SECONDS)) {
        bool is_shared = stream->info.behind_count || world->motion->movers.count;
        double rate = (is_shared ? SHARED_BUDGET : SOLE_BUDGET) * stream->desc.bytes_per_second;
        sender->free_bytes = minimum(sender->free_bytes, 0) +
                             rate * clamp(world->time - sender->looked_at, 0, MAX_QUEUE_SECONDS);
        bool has_moved = sender->radius != stream->area.radius ||
                         distance_squared(sender->centre, stream->area.centre) > 0;
        sender->looked_at = world->time;
        sender->centre = stream->area.centre;
        sender->radius = stream->area.radius;
        TRY(find_due_tiles(world, &stream->memory, sender, has_moved));
        TRY(queue_due_tiles(stream));
    }
    stream->info.behind_count += sender->behind_count;
    return SUNDER_OK;
}

sunder_result su_report_surfaces(sunder_stream *stream)
{
    const sunder_world *world = stream->world;
    const sunder_snow *snow = world->desc.snow;
    snow_sender *sender = &stream->snow;
    for (uint32_t i = sender->feeds.count; i-- > 0;) {
        snow_feed *feed = &sender->feeds.items[i];
        if (su_find_surface(snow, feed->key))
            continue;
        TRY(queue_record(stream, RECORD_SNOW, feed->key, write_snow_record,
                         &(snow_record){.action = SNOW_UNSUBSCRIBE}));
        remove_feed(world, &stream->memory, sender, feed);
    }
    for (uint32_t i = 0; snow && i < snow->surfaces.count; i++) {
        const sunder_surface *surface = snow->surfaces.items[i];
        TRY(ensure_feed(world, &stream->memory, sender, surface->info.key));
        snow_feed *feed = find_feed(world, sender, surface->info.key);
        uint64_t loaded = later_clock(surface->added, later_clock(surface->restored, surface->cleared));
        if (feed->loaded != loaded)
            TRY(queue_record(stream, RECORD_SNOW, feed->key, write_snow_record,
                             &(snow_record){.action = SNOW_SUBSCRIBE}));
        feed->loaded = loaded;
    }
    return SUNDER_OK;
}

// To subscribe again is to ask for all tiles again.
sunder_result su_read_snow_subscription(sunder_stream *stream, record_view record)
{
    uint32_t action = 0;
    su_code_small(&record.body, &action, SNOW_ACTION_COUNT);
    su_expect(&record.body, action == SNOW_UNSUBSCRIBE ||
                                (action == SNOW_SUBSCRIBE && stream->snow.feeds.count < MAX_SNOW_FEEDS));
    TRY(record.body.result);
    snow_feed *feed = find_feed(stream->world, &stream->snow, record.head.subject);
    if (feed)
        remove_feed(stream->world, &stream->memory, &stream->snow, feed);
    return action == SNOW_SUBSCRIBE
               ? ensure_feed(stream->world, &stream->memory, &stream->snow, record.head.subject)
               : SUNDER_OK;
}
