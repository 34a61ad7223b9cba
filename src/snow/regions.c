// Saves, clears and restores the tracks in a region of a surface. docs/blobs.md gives the layout.
#include "snow/snapshot.h"

static const blob_format REGION_SNAPSHOT = {{'S', 'N', 'R', 'G'}, 1, "surface snapshot"};

typedef struct surface_region {
    const sunder_surface *surface;
    rect texels;
    uint32_t fingerprint;
    uint64_t snowfall;
} surface_region;

static void code_region_head(codec *stream, surface_region *region)
{
    CODE(stream, region->fingerprint);
    su_code(stream, &region->texels, sizeof(int32_t), 4);
    su_code_number(stream, &region->snowfall);
}

static void region_layout(codec *stream, void *object)
{
    surface_region *region = object;
    region->fingerprint = su_surface_fingerprint(region->surface);
    region->snowfall = region->surface->tiles.snowfall;
    code_region_head(stream, region);
    su_write_tiles(stream, region->surface, region->texels);
}

size_t sunder_surface_snapshot_size(const sunder_surface *surface, sunder_rect region)
{
    return surface
               ? su_blob_size(&REGION_SNAPSHOT, region_layout, &(surface_region){surface, .texels = region})
               : 0;
}

sunder_result sunder_surface_save(sunder_context *context, const sunder_surface *surface, sunder_rect region,
                                  void *snapshot, size_t capacity)
{
    REQUIRE_ARGUMENTS(context, surface);
    return su_save_blob(context, &REGION_SNAPSHOT, region_layout,
                        &(surface_region){surface, .texels = region}, snapshot, capacity);
}

void su_clear_tracks(sunder_surface *surface, rect region)
{
    for (uint32_t i = surface->tiles.all.count; i-- > 0;)
        if (is_tile_in_region(surface, surface->tiles.all.items[i], region))
            su_remove_tile(&surface->tiles, surface->tiles.all.items[i]);
    surface->changed = ++surface->snow->clock;
    su_update_tile_info(surface);
}

void sunder_surface_clear(sunder_surface *surface, sunder_rect region)
{
    if (!surface)
        return;
    su_clear_tracks(surface, region);
    surface->cleared = surface->changed;
}

static sunder_result restore_region(sunder_context *context, sunder_surface *surface, codec *stream,
                                    tile_store *staged)
{
    surface_region region = {0};
    code_region_head(stream, &region);
    if (region.fingerprint != su_surface_fingerprint(surface))
        return FAIL(context, SUNDER_INVALID_DATA,
                    "the snapshot is of a surface of another size, depth or texel");
    TRY(su_init_staged_tiles(surface, staged));
    // What has fallen since the snapshot fills its tracks too.
    staged->snowfall = region.snowfall < surface->tiles.snowfall ? region.snowfall : surface->tiles.snowfall;
    TRY(su_read_tiles(stream, surface, staged));
    TRY(su_end_reading(context, &REGION_SNAPSHOT, stream));
    TRY(map_reserve(&surface->memory, &surface->tiles.slots, staged->all.count + 1));
    TRY(RESERVE(&surface->memory, &surface->tiles.all, staged->all.count));
    sunder_surface_clear(surface, region.texels);
    su_move_tiles(&surface->tiles, staged);
    su_update_tile_info(surface);
    return SUNDER_OK;
}

sunder_result sunder_surface_restore(sunder_context *context, sunder_surface *surface, const void *snapshot,
                                     size_t size)
{
    REQUIRE_ARGUMENTS(context, surface && snapshot);
    codec stream;
    TRY(su_begin_reading(context, &REGION_SNAPSHOT, snapshot, size, NULL, &stream));
    tile_store staged = {0};
    sunder_result result = restore_region(context, surface, &stream, &staged);
    su_free_tiles(&staged);
    return end_call(context, result);
}
