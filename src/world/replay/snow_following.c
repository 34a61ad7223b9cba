// Puts the server's tiles into a follower's snow. A plain log sends none twice, so its tiles are also kept,
// for surfaces that are added later.
#include "world/replay/snow_sharing.h"

// A follower's own presses are newer than the server's word for one to two times this many seconds.
#define OWN_PRESS_SECONDS 2.0

// A record takes as much of a step's work as one of this many plain bytes.
#define TILE_WORK (16u << 10)

// No more tiles are kept than this, nor more than this fraction of `max_backlog_bytes`.
#define MAX_KEPT_TILES (1u << 15)
#define KEPT_FRACTION 0.25

static bool take_tile_work(sunder_world *world)
{
    return su_take_step_work(world, &(record_head){RECORD_SNOW, .size = TILE_WORK});
}

// Reads a record from after its action. `fallen` metres of snow have fallen since it came.
static sunder_result put_logged_tile(sunder_surface *surface, codec body, double fallen)
{
    uint32_t fingerprint;
    CODE(&body, fingerprint);
    if (!su_expect(&body, fingerprint == su_surface_fingerprint(surface)))
        return body.result;
    tile_store *store = &surface->tiles;
    uint64_t steps = whole_snowfall_steps(minimum(fallen / surface->info.depth * SNOWFALL_STEPS, UINT32_MAX));
    snow_tile read;
    tile_model model = su_initial_tile_model();
    su_code_tile(&body, &model, surface, store->snowfall - steps, &read);
    if (!su_expect(&body, body.offset == body.end))
        return body.result;
    const snow_tile *own = su_find_tile(store, read.x, read.y);
    uint64_t pressed = own ? own->pressed : 0;
    TRY(su_put_tile(store, &read, pressed > surface->own_revisions[0]));
    store->newest->pressed = pressed;
    su_update_tile_info(surface);
    return SUNDER_OK;
}

// Drops the kept tiles before `first`, and with a `key` those of that surface.
static void drop_kept_tiles(sunder_world *world, uint32_t first, uint64_t key)
{
    snow_sharing *sharing = world->snow_sharing;
    uint32_t count = 0;
    if (sharing->kept.count)
        map_reset(&world->memory, &sharing->kept_indices, 0);
    for (uint32_t i = 0; i < sharing->kept.count; i++) {
        kept_tile each = sharing->kept.items[i];
        if (i < first || each.key == key) {
            sharing->kept_bytes -= each.size;
            su_free(&world->memory, each.body);
        } else {
            *map_at(&sharing->kept_indices, each.id) = count;
            sharing->kept.items[count++] = each;
        }
    }
    sharing->kept.count = count;
    sharing->next_kept = 0;
}

static sunder_result keep_tile(sunder_world *world, uint64_t key, codec body, const sunder_surface *surface)
{
    snow_sharing *sharing = world->snow_sharing;
    kept_tile kept = {key,
                      salted_key(world, key),
                      surface ? surface->added : 0,
                      world->desc.snow->fallen,
                      (uint8_t *)body.source + body.offset,
                      (uint32_t)(body.end - body.offset)};
    // The tile's position follows the fingerprint.
    su_code(&body, &(uint32_t){0}, sizeof(uint32_t), 1);
    for (int axis = 0; axis < 2; axis++) {
        uint64_t coordinate;
        su_code_number(&body, &coordinate);
        kept.id = mix_bits(kept.id + coordinate);
    }
    double most = KEPT_FRACTION * (double)world->desc.max_backlog_bytes;
    if (body.result != SUNDER_OK || kept.size > most)
        return body.result;
    while (sharing->kept.count >= MAX_KEPT_TILES || (double)(sharing->kept_bytes + kept.size) > most)
        drop_kept_tiles(world, sharing->kept.count / 4 + 1, 0);
    TRY(map_reserve(&world->memory, &sharing->kept_indices, 1));
    TRY(RESERVE(&world->memory, &sharing->kept, 1u));
    TRY(DUPLICATE(&world->memory, kept.body, kept.size));
    uint32_t index = *map_at_or(&sharing->kept_indices, kept.id, sharing->kept.count);
    if (index == sharing->kept.count)
        sharing->kept.items[sharing->kept.count++] = (kept_tile){0};
    sharing->kept_bytes = sharing->kept_bytes - sharing->kept.items[index].size + kept.size;
    su_free(&world->memory, sharing->kept.items[index].body);
    sharing->kept.items[index] = kept;
    return SUNDER_OK;
}

static sunder_result apply_snow_record(sunder_world *world, uint64_t key, codec body)
{
    uint32_t action = 0;
    su_code_small(&body, &action, SNOW_SUBSCRIBE);
    TRY(body.result);
    sunder_surface *surface = su_find_surface(world->desc.snow, key);
    if (action == SNOW_CLEAR) {
        drop_kept_tiles(world, 0, key);
        if (surface)
            su_clear_tracks(surface, (rect){0});
        return SUNDER_OK;
    }
    TRY(surface ? put_logged_tile(surface, body, 0) : SUNDER_OK);
    return world->replicas.is_streamed ? SUNDER_OK : keep_tile(world, key, body, surface);
}

// Returns false if the record must be given again.
static bool track_snow_result(sunder_world *world, sunder_result result)
{
    if (result == SUNDER_INVALID_DATA)
        su_report_misfit(world, NULL,
                         "a tile of snow is damaged, or is for a surface of another size, depth or texel");
    return result == SUNDER_INVALID_DATA || track_result(world, result);
}

bool su_follow_snow_record(sunder_world *world, record_view record)
{
    if (!world->desc.snow)
        return su_take_step_work(world, &record.head);
    return take_tile_work(world) &&
           track_snow_result(world, apply_snow_record(world, record.head.subject, record.body));
}

static void offer_kept_tiles(sunder_world *world)
{
    snow_sharing *sharing = world->snow_sharing;
    const sunder_snow *snow = world->desc.snow;
    for (; snow && sharing->next_kept < sharing->kept.count; sharing->next_kept++) {
        kept_tile *kept = &sharing->kept.items[sharing->next_kept];
        sunder_surface *surface = su_find_surface(snow, kept->key);
        if (!surface || kept->applied == surface->added)
            continue;
        codec body = {.source = kept->body, .end = kept->size};
        if (!take_tile_work(world) ||
            !track_snow_result(world, put_logged_tile(surface, body, snow->fallen - kept->fallen)))
            return;
        kept->applied = surface->added;
    }
}

void su_catch_up_snow(sunder_world *world)
{
    snow_sharing *sharing = world->snow_sharing;
    const sunder_snow *snow = world->desc.snow;
    bool ages = fabs(world->time - sharing->aged_at) >= OWN_PRESS_SECONDS;
    sharing->aged_at = ages ? world->time : sharing->aged_at;
    for (uint32_t i = 0; snow && i < snow->surfaces.count; i++) {
        sunder_surface *surface = snow->surfaces.items[i];
        if (surface->added > sharing->last_added) {
            sharing->last_added = surface->added;
            sharing->next_kept = 0;
        }
        if (ages) {
            surface->own_revisions[0] = surface->own_revisions[1];
            surface->own_revisions[1] = surface->tiles.revision;
        }
    }
    offer_kept_tiles(world);
}
