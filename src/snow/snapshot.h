// Restores a snow in two steps, of which only the first can fail, for a world that restores all or nothing.
#pragma once

#include "snow/tile_coder.h"

typedef struct staged_surface {
    bool is_named; // The snapshot has this surface.
    transform pose;
    double snowfall;
    tile_store tiles;
} staged_surface;

// A snapshot that has been read but not applied. Zero it first, and always free it.
typedef struct staged_snow {
    sunder_snow *snow;
    staged_surface *surfaces;
} staged_snow;

// An empty region has all tiles. One that lies outside the surface counts as at its border.
static inline bool is_tile_in_region(const sunder_surface *surface, const snow_tile *tile, rect region)
{
    rect bounds = surface->info.bounds;
    int64_t x = min_i32(max_i32(tile->x, bounds.x), rect_right(bounds) - 1),
            y = min_i32(max_i32(tile->y, bounds.y), rect_bottom(bounds) - 1);
    return rect_empty(region) ||
           (x >= region.x && x - region.x < region.width && y >= region.y && y - region.y < region.height);
}

// Writes a snapshot inside another blob.
void su_nest_snow(codec *stream, const sunder_snow *snow);

// Writes a list of the tiles in a region.
void su_write_tiles(codec *stream, const sunder_surface *surface, rect region);

// Sets up an empty store like a surface's.
sunder_result su_init_staged_tiles(sunder_surface *surface, tile_store *staged);

// Reads a list of tiles into such a store.
sunder_result su_read_tiles(codec *stream, const sunder_surface *surface, tile_store *staged);

// Validates a snapshot and stages its contents, without changing the snow.
sunder_result su_stage_snow(sunder_context *context, sunder_snow *snow, const void *snapshot, size_t size,
                            staged_snow *staged);

// Swaps the staged tiles and poses into the snow. Cannot fail.
void su_apply_staged_snow(staged_snow *staged);
void su_free_staged_snow(staged_snow *staged);
