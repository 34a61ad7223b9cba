// Saves and restores a snow's tracks. docs/formats.md gives the layout.
#include "snow/snapshot.h"

#include "base/codec.h"

static const blob_format SNOW_SNAPSHOT = {"SNOW", 1, "snow snapshot"};

// A count of snowfall steps must fit a double exactly.
#define MAX_SNOWFALL 0x1p52

// Codes the fields of a surface's info that a snapshot must agree with.
static void code_surface_format(codec *stream, sunder_surface_info *format)
{
    CODE(stream, format->depth);
    CODE(stream, format->texel);
    su_code(stream, &format->bounds, sizeof(int32_t), 4);
}

static void code_texels(codec *stream, snow_tile *tile)
{
    CODE_DOUBLES(stream, tile->track_bounds);
    su_expect(stream, !isnan(dot(absolute(tile->track_bounds.min), splat(1)) +
                             dot(absolute(tile->track_bounds.max), splat(1))));
    for (size_t row = 0; row < TILE_SIDE; row++)
        for (size_t i = row; i < COUNT_OF(tile->runs); i += TILE_SIDE)
            su_code(stream, tile->runs[i].steps, sizeof(uint16_t), BLOCK_WIDTH);
    for (size_t row = 0; row < TILE_SIDE; row++)
        for (size_t i = row; i < COUNT_OF(tile->runs); i += TILE_SIDE)
            su_code(stream, tile->runs[i].compactions, sizeof(uint8_t), BLOCK_WIDTH);
}

static void snow_layout(codec *stream, void *object)
{
    sunder_snow *snow = object;
    CODE(stream, snow->surfaces.count);
    for (uint32_t i = 0; i < snow->surfaces.count; i++) {
        sunder_surface *surface = snow->surfaces.items[i];
        code_surface_format(stream, &surface->info);
        transform pose = surface->info.transform;
        pose.position = add(pose.position, snow->origin);
        su_code_pose(stream, &pose);
        CODE(stream, surface->snowfall);
        CODE(stream, surface->tiles.peak);
        CODE(stream, surface->tiles.all.count);
        for (snow_tile *next = surface->tiles.oldest; next; next = next->newer) {
            CODE(stream, next->x);
            CODE(stream, next->y);
            CODE(stream, next->snowfall);
            code_texels(stream, next);
        }
    }
}

size_t sunder_snow_snapshot_size(const sunder_snow *snow)
{
    return su_blob_size(&SNOW_SNAPSHOT, snow_layout, snow);
}

sunder_result sunder_snow_save(sunder_context *context, const sunder_snow *snow, void *snapshot,
                               size_t capacity)
{
    return su_save_blob(context, &SNOW_SNAPSHOT, snow_layout, snow, snapshot, capacity);
}

static sunder_result read_tiles(codec *stream, rect bounds, uint64_t snowfall, tile_store *store)
{
    uint32_t count;
    CODE(stream, count);
    // A tile may lie just outside the surface, where the edge of a window did.
    bounds = rect_expand(bounds, 2 * TILE_SIDE);
    for (uint32_t i = 0; i < count; i++) {
        int32_t x, y;
        CODE(stream, x);
        CODE(stream, y);
        CODE(stream, store->snowfall);
        if (!su_expect(stream,
                       rect_has(bounds, x, y) && !su_find_tile(store, x, y) && store->snowfall <= snowfall))
            break;
        snow_tile *tile;
        TRY(su_touch_tile(store, NULL, x, y, &tile));
        code_texels(stream, tile);
    }
    store->snowfall = snowfall;
    return SUNDER_OK;
}

static sunder_result read_surface(sunder_context *context, codec *stream, sunder_surface *surface,
                                  staged_surface *staged)
{
    sunder_surface_info format;
    code_surface_format(stream, &format);
    if (format.depth != surface->info.depth || format.texel != surface->info.texel ||
        memcmp(&format.bounds, &surface->info.bounds, sizeof format.bounds) != 0)
        return FAIL(
            context, SUNDER_INVALID_DATA,
            "the snapshot has a surface of another size, depth or texel: %g m deep, in texels of %g m",
            format.depth, format.texel);
    TRY(su_init_tiles(&staged->tiles, &surface->memory, format.depth, format.texel,
                      surface->tiles.max_tiles * sizeof(snow_tile)));
    staged->tiles.kernels = surface->tiles.kernels;
    su_code_pose(stream, &staged->pose);
    staged->pose.position = su_find_saved_position(surface, staged->pose.position);
    CODE(stream, staged->snowfall);
    CODE(stream, staged->tiles.peak);
    if (su_expect(stream, staged->snowfall >= 0 && staged->snowfall <= MAX_SNOWFALL &&
                              staged->tiles.peak >= staged->tiles.rest_level &&
                              staged->tiles.peak <= UINT16_MAX + 1))
        TRY(read_tiles(stream, format.bounds, whole_snowfall_steps(staged->snowfall), &staged->tiles));
    return SUNDER_OK;
}

sunder_result su_stage_snow(sunder_context *context, sunder_snow *snow, const void *snapshot, size_t size,
                            staged_snow *staged)
{
    codec stream;
    uint32_t count;
    TRY(su_begin_reading(context, &SNOW_SNAPSHOT, snapshot, size, NULL, &stream));
    CODE(&stream, count);
    if (count != snow->surfaces.count)
        return FAIL(context, SUNDER_INVALID_DATA, "the snapshot has %u surfaces, and the snow has %u", count,
                    snow->surfaces.count);
    TRY(ALLOCATE_ZERO(&snow->memory, staged->surfaces, count));
    staged->snow = snow;
    for (uint32_t i = 0; i < count && stream.result == SUNDER_OK; i++)
        TRY(read_surface(context, &stream, snow->surfaces.items[i], &staged->surfaces[i]));
    return su_end_reading(context, &SNOW_SNAPSHOT, &stream);
}

void su_apply_staged_snow(staged_snow *staged)
{
    for (uint32_t i = 0; staged->snow && i < staged->snow->surfaces.count; i++) {
        sunder_surface *surface = staged->snow->surfaces.items[i];
        su_swap_tiles(&surface->tiles, &staged->surfaces[i].tiles);
        surface->snowfall = staged->surfaces[i].snowfall;
        surface->changed = ++staged->snow->clock;
        su_update_tile_info(surface);
        if (!same_pose(&surface->info.transform, &staged->surfaces[i].pose)) {
            sunder_surface_move(NULL, surface, &staged->surfaces[i].pose);
            surface->previous_pose = surface->info.transform;
        }
    }
}

void su_free_staged_snow(staged_snow *staged)
{
    for (uint32_t i = 0; staged->snow && i < staged->snow->surfaces.count; i++)
        su_free_tiles(&staged->surfaces[i].tiles);
    if (staged->snow)
        su_free(&staged->snow->memory, staged->surfaces);
}

sunder_result sunder_snow_restore(sunder_context *context, sunder_snow *snow, const void *snapshot,
                                  size_t size)
{
    REQUIRE_ARGUMENTS(context, snow && snapshot);
    staged_snow staged = {0};
    sunder_result result = su_stage_snow(context, snow, snapshot, size, &staged);
    if (result == SUNDER_OK)
        su_apply_staged_snow(&staged);
    su_free_staged_snow(&staged);
    return end_call(context, result);
}
