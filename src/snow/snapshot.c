// Saves and restores a snow's tracks. docs/blobs.md gives the layout.
#include "snow/snapshot.h"

static const blob_format SNOW_SNAPSHOT = {"SNOW", 2, "snow snapshot"};

// A count of snowfall steps must fit a double exactly.
#define MAX_SNOWFALL 0x1p52

// Codes the fields of a surface's info that a snapshot must agree with.
static void code_surface_format(codec *stream, sunder_surface_info *format)
{
    CODE(stream, format->depth);
    CODE(stream, format->texel);
    su_code(stream, &format->bounds, sizeof(int32_t), 4);
}

// Version 1 stores texels as they are.
static void read_plain_texels(codec *stream, snow_tile *tile)
{
    box bounds;
    CODE_DOUBLES(stream, bounds);
    su_expect(stream, !isnan(dot(absolute(bounds.min), splat(1)) + dot(absolute(bounds.max), splat(1))));
    su_set_tile_tracks(tile, bounds);
    for (size_t row = 0; row < TILE_SIDE; row++)
        for (size_t i = row; i < COUNT_OF(tile->runs); i += TILE_SIDE)
            su_code(stream, tile->runs[i].steps, sizeof(uint16_t), BLOCK_WIDTH);
    for (size_t row = 0; row < TILE_SIDE; row++)
        for (size_t i = row; i < COUNT_OF(tile->runs); i += TILE_SIDE)
            su_code(stream, tile->runs[i].compactions, sizeof(uint8_t), BLOCK_WIDTH);
}

void su_write_tiles(codec *stream, const sunder_surface *surface, rect region)
{
    uint32_t count = 0;
    for (const snow_tile *next = surface->tiles.oldest; next; next = next->newer)
        count += is_tile_in_region(surface, next, region);
    CODE(stream, count);
    tile_model model = su_initial_tile_model();
    for (snow_tile *next = surface->tiles.oldest; next; next = next->newer)
        if (is_tile_in_region(surface, next, region))
            su_code_tile(stream, &model, surface, surface->tiles.snowfall, next);
}

static void snow_layout(codec *stream, void *object)
{
    sunder_snow *snow = object;
    CODE(stream, snow->surfaces.count);
    for (uint32_t i = 0; i < snow->surfaces.count; i++)
        CODE(stream, snow->surfaces.items[i]->info.key);
    for (uint32_t i = 0; i < snow->surfaces.count; i++) {
        sunder_surface *surface = snow->surfaces.items[i];
        code_surface_format(stream, &surface->info);
        transform pose = surface->info.transform;
        pose.position = add(pose.position, snow->origin);
        su_code_pose(stream, &pose);
        CODE(stream, surface->snowfall);
        float peak = (float)align_up(-floor_texel(-surface->tiles.peak), su_level_quantum(&surface->tiles));
        CODE(stream, peak);
        su_write_tiles(stream, surface, (rect){0});
    }
}

void su_nest_snow(codec *stream, const sunder_snow *snow)
{
    su_nest_blob(stream, &SNOW_SNAPSHOT, snow_layout, snow);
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

sunder_result su_init_staged_tiles(sunder_surface *surface, tile_store *staged)
{
    TRY(su_init_tiles(staged, &surface->memory, surface->info.depth, surface->info.texel,
                      surface->tiles.max_tiles * sizeof(snow_tile)));
    staged->kernels = surface->tiles.kernels;
    return SUNDER_OK;
}

static void read_plain_tile(codec *stream, const sunder_surface *surface, uint64_t snowfall, snow_tile *tile)
{
    CODE(stream, tile->x);
    CODE(stream, tile->y);
    CODE(stream, tile->snowfall);
    su_expect(stream, may_have_tile(surface, tile->x, tile->y) && tile->snowfall <= snowfall);
    read_plain_texels(stream, tile);
}

static sunder_result read_tile_list(codec *stream, const sunder_surface *surface, bool is_plain,
                                    tile_store *staged)
{
    uint32_t count;
    CODE(stream, count);
    tile_model model = su_initial_tile_model();
    snow_tile tile;
    for (uint32_t i = 0; i < count; i++) {
        if (is_plain)
            read_plain_tile(stream, surface, staged->snowfall, &tile);
        else
            su_code_tile(stream, &model, surface, staged->snowfall, &tile);
        if (!su_expect(stream, !su_find_tile(staged, tile.x, tile.y)))
            break;
        TRY(su_put_tile(staged, &tile, false));
    }
    return SUNDER_OK;
}

sunder_result su_read_tiles(codec *stream, const sunder_surface *surface, tile_store *staged)
{
    return read_tile_list(stream, surface, false, staged);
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
    TRY(su_init_staged_tiles(surface, &staged->tiles));
    su_code_pose(stream, &staged->pose);
    staged->pose.position = su_find_saved_position(surface, staged->pose.position);
    CODE(stream, staged->snowfall);
    CODE(stream, staged->tiles.peak);
    if (!su_expect(stream, staged->snowfall >= 0 && staged->snowfall <= MAX_SNOWFALL &&
                               staged->tiles.peak >= staged->tiles.rest_level &&
                               staged->tiles.peak <= UINT16_MAX + 1))
        return SUNDER_OK;
    staged->tiles.snowfall = whole_snowfall_steps(staged->snowfall);
    return read_tile_list(stream, surface, stream->version < 2, &staged->tiles);
}

// Reads the key of the snapshot's surface number `index`, and finds the snow's. One whose key came of its
// place may have been added elsewhere, and is then known by its order.
static sunder_result match_surface(sunder_context *context, codec *keys, staged_snow *staged, uint32_t *index)
{
    const sunder_snow *snow = staged->snow;
    uint64_t key;
    CODE(keys, key);
    uint32_t found = map_get(&snow->by_key, key);
    bool are_derived =
        key / DERIVED_SURFACE_KEY == 1 && snow->surfaces.items[*index]->info.key / DERIVED_SURFACE_KEY == 1;
    *index = found == NONE && are_derived ? *index : found;
    if (*index == NONE || staged->surfaces[*index].is_named)
        return FAIL(context, SUNDER_INVALID_DATA,
                    "the snapshot has a surface with the key %llu, and the snow has none for it",
                    (unsigned long long)key);
    staged->surfaces[*index].is_named = true;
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
    codec keys = stream;
    for (uint32_t i = 0; i < count && stream.version >= 2; i++)
        su_code(&stream, &(uint64_t){0}, sizeof(uint64_t), 1);
    for (uint32_t i = 0; i < count && stream.result == SUNDER_OK; i++) {
        uint32_t index = i;
        TRY(stream.version >= 2 ? match_surface(context, &keys, staged, &index) : SUNDER_OK);
        TRY(read_surface(context, &stream, snow->surfaces.items[index], &staged->surfaces[index]));
    }
    return su_end_reading(context, &SNOW_SNAPSHOT, &stream);
}

void su_apply_staged_snow(staged_snow *staged)
{
    for (uint32_t i = 0; staged->snow && i < staged->snow->surfaces.count; i++) {
        sunder_surface *surface = staged->snow->surfaces.items[i];
        su_swap_tiles(&surface->tiles, &staged->surfaces[i].tiles);
        surface->snowfall = staged->surfaces[i].snowfall;
        surface->changed = surface->restored = ++staged->snow->clock;
        surface->own_revisions[0] = surface->own_revisions[1] = surface->tiles.revision;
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
