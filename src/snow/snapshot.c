// A snow's tracks as a snapshot; docs/formats.md gives the layout.
#include "snow/snapshot.h"

#include "base/codec.h"

static const blob_format SNOW_SNAPSHOT = {"SNOW", 1, "snow snapshot"};

// A count of falls must fit a double exactly.
#define MOST_FALLS 0x1p52

typedef struct surface_kind {
    double depth, texel;
    rect bounds;
} surface_kind;

static void code_kind(codec *stream, surface_kind *own)
{
    CODE(stream, own->depth);
    CODE(stream, own->texel);
    su_code(stream, &own->bounds, sizeof(int32_t), 4);
}

static void code_texels(codec *stream, tile *own)
{
    CODE_DOUBLES(stream, own->marked);
    su_expect(stream,
              !isnan(dot(absolute(own->marked.min), splat(1)) + dot(absolute(own->marked.max), splat(1))));
    for (size_t row = 0; row < TILE_SIDE; row++)
        for (size_t i = row; i < COUNT_OF(own->runs); i += TILE_SIDE)
            su_code(stream, own->runs[i].steps, sizeof(uint16_t), BLOCK_WIDTH);
    for (size_t row = 0; row < TILE_SIDE; row++)
        for (size_t i = row; i < COUNT_OF(own->runs); i += TILE_SIDE)
            su_code(stream, own->runs[i].packs, sizeof(uint8_t), BLOCK_WIDTH);
}

static void snow_layout(codec *stream, void *object)
{
    sunder_snow *snow = object;
    CODE(stream, snow->surfaces.count);
    for (uint32_t i = 0; i < snow->surfaces.count; i++) {
        sunder_surface *own = snow->surfaces.items[i];
        code_kind(stream, &(surface_kind){own->info.depth, own->info.texel, own->info.bounds});
        su_code_pose(stream, &own->info.transform);
        CODE(stream, own->fallen);
        CODE(stream, own->tiles.peak);
        CODE(stream, own->tiles.all.count);
        for (tile *next = own->tiles.oldest; next; next = next->newer) {
            CODE(stream, next->x);
            CODE(stream, next->y);
            CODE(stream, next->falls);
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

static sunder_result read_tiles(codec *stream, rect bounds, uint64_t falls, tile_store *store)
{
    uint32_t count;
    CODE(stream, count);
    // A window's edge may lie just outside.
    bounds = rect_grown(bounds, 2 * TILE_SIDE);
    for (uint32_t i = 0; i < count; i++) {
        int32_t x, y;
        CODE(stream, x);
        CODE(stream, y);
        CODE(stream, store->falls);
        if (!su_expect(stream, rect_has(bounds, x, y) && !su_find_tile(store, x, y) && store->falls <= falls))
            break;
        tile *made = su_touch_tile(store, NULL, x, y);
        TRY(ALLOCATED(made));
        code_texels(stream, made);
    }
    store->falls = falls;
    return SUNDER_OK;
}

static sunder_result read_surface(sunder_context *context, codec *stream, sunder_surface *own,
                                  surface_reading *read)
{
    surface_kind kind;
    code_kind(stream, &kind);
    if (kind.depth != own->info.depth || kind.texel != own->info.texel ||
        memcmp(&kind.bounds, &own->info.bounds, sizeof kind.bounds) != 0)
        return FAIL(
            context, SUNDER_INVALID_DATA,
            "the snapshot has a surface of another size, depth or texel: %g m deep, in texels of %g m",
            kind.depth, kind.texel);
    TRY(su_begin_tiles(&read->tiles, &own->memory, kind.depth, kind.texel, own->tiles.most * sizeof(tile)));
    read->tiles.kernels = own->tiles.kernels;
    su_code_pose(stream, &read->pose);
    CODE(stream, read->fallen);
    CODE(stream, read->tiles.peak);
    if (su_expect(stream, read->fallen >= 0 && read->fallen <= MOST_FALLS &&
                              read->tiles.peak >= read->tiles.full && read->tiles.peak <= UINT16_MAX + 1))
        TRY(read_tiles(stream, kind.bounds, whole_falls(read->fallen), &read->tiles));
    return SUNDER_OK;
}

sunder_result su_read_snow(sunder_context *context, sunder_snow *snow, const void *snapshot, size_t size,
                           snow_reading *read)
{
    codec stream;
    uint32_t count;
    TRY(su_begin_reading(context, &SNOW_SNAPSHOT, snapshot, size, NULL, &stream));
    CODE(&stream, count);
    if (count != snow->surfaces.count)
        return FAIL(context, SUNDER_INVALID_DATA, "the snapshot has %u surfaces, and the snow has %u", count,
                    snow->surfaces.count);
    TRY(ALLOCATE_ZERO(&snow->memory, read->surfaces, count));
    read->snow = snow;
    for (uint32_t i = 0; i < count && stream.result == SUNDER_OK; i++)
        TRY(read_surface(context, &stream, snow->surfaces.items[i], &read->surfaces[i]));
    return su_end_reading(context, &SNOW_SNAPSHOT, &stream);
}

void su_adopt_snow(snow_reading *read)
{
    for (uint32_t i = 0; read->snow && i < read->snow->surfaces.count; i++) {
        sunder_surface *own = read->snow->surfaces.items[i];
        su_swap_tiles(&own->tiles, &read->surfaces[i].tiles);
        own->fallen = read->surfaces[i].fallen;
        own->changed = ++read->snow->clock;
        su_count_tiles(own);
        if (!same_pose(&own->info.transform, &read->surfaces[i].pose)) {
            sunder_surface_move(NULL, own, &read->surfaces[i].pose);
            own->before = own->info.transform;
        }
    }
}

void su_end_snow_reading(snow_reading *read)
{
    for (uint32_t i = 0; read->snow && i < read->snow->surfaces.count; i++)
        su_end_tiles(&read->surfaces[i].tiles);
    if (read->snow)
        su_free(&read->snow->memory, read->surfaces);
}

sunder_result sunder_snow_restore(sunder_context *context, sunder_snow *snow, const void *snapshot,
                                  size_t size)
{
    REQUIRE(context, snow && snapshot, "sunder_snow_restore: an argument is NULL");
    snow_reading read = {0};
    sunder_result result = su_read_snow(context, snow, snapshot, size, &read);
    if (result == SUNDER_OK)
        su_adopt_snow(&read);
    su_end_snow_reading(&read);
    return end_call(context, result);
}
