// A surface's snow levels, stored sparsely as tiles in an LRU list. Snow without a tile is untouched.
#pragma once

#include "base/map.h"
#include "snow/kernels.h"

// A box in floats, which keep a tile small.
typedef struct float_box {
    sunder_vec3 min, max;
} float_box;

typedef struct snow_tile {
    struct snow_tile *older, *newer; // In order of their last press.
    uint32_t slot;                   // Its index in the store's `all`.
    uint32_t change;                 // Its index in the store's `changes`, if `change_generation` is current.
    uint32_t change_generation;
    uint16_t saved_bytes; // These two belong to the journal, and are 0 between presses.
    bool is_journaled;
    bool is_listed; // Only while a list of tiles to send is brought up to date: it is in that list.
    // The store's revision when it was last written, and when a deformer last moved through it.
    uint64_t revision, pressed;

    int32_t x, y;             // Of its first texel.
    uint64_t snowfall;        // The store's snowfall count when the levels were last updated.
    float_box track_bounds;   // Bounds the ground under its tracks, in the surface's space.
    uint64_t held[TILE_SIDE]; // A bit for each texel that a deformer stands in, so that nothing slumps there.
    texel_run runs[TILE_SIDE / BLOCK_WIDTH * TILE_SIDE];
} snow_tile;

// Snowfall is counted in steps, of which this many make up the depth.
#define SNOWFALL_STEPS 256

typedef struct tile_store {
    arena *memory;
    const snow_kernels *kernels;
    map slots; // From a tile's position to its slot.
    ARRAY(snow_tile *) all;
    snow_tile *oldest, *newest;
    uint32_t max_tiles;
    uint64_t revision; // Rises whenever a tile is written, which makes that the newest.

    float step;                           // The quantisation step of a stored level, in texels.
    float rest_level, peak;               // In steps: the untouched level, and the highest there has been.
    uint64_t snowfall, reported_snowfall; // Snowfall steps: so far, and at the last su_take_changes().

    ARRAY(rect) changes;
    uint32_t generation; // Counts the calls of su_take_changes(), and is never 0.
    bool changes_taken;  // The changes have been handed out.
} tile_store;

typedef struct journal journal;

static inline box tile_tracks(const snow_tile *tile)
{
    sunder_vec3 low = tile->track_bounds.min, high = tile->track_bounds.max;
    return (box){{low.x, low.y, low.z}, {high.x, high.y, high.z}};
}

// Sets a tile's `track_bounds`, rounded outward.
void su_set_tile_tracks(snow_tile *tile, box bounds);

static inline void unlink_tile(tile_store *store, const snow_tile *tile)
{
    *(tile->older ? &tile->older->newer : &store->oldest) = tile->newer;
    *(tile->newer ? &tile->newer->older : &store->newest) = tile->older;
}

// Inserts a tile into the LRU list after `older`, or as the oldest if that is NULL.
static inline void link_tile(tile_store *store, snow_tile *tile, snow_tile *older)
{
    snow_tile **before = older ? &older->newer : &store->oldest;
    tile->older = older;
    tile->newer = *before;
    *before = *(tile->newer ? &tile->newer->older : &store->newest) = tile;
}

// Sets up an empty store. `depth` and `texel` are in metres.
sunder_result su_init_tiles(tile_store *store, arena *memory, double depth, double texel, size_t max_bytes);

// Frees a store's memory. The store may be zeroed.
void su_free_tiles(tile_store *store);

// Swaps the tiles of two stores, and lists the tiles of both among the changes of `store`.
void su_swap_tiles(tile_store *store, tile_store *other);

// Rounds an amount of snowfall, in steps, down to whole steps.
static inline uint64_t whole_snowfall_steps(double snowfall)
{
    return (uint64_t)(snowfall + 1e-6);
}

// Returns the tile that contains a texel, or NULL.
snow_tile *su_find_tile(const tile_store *store, int32_t x, int32_t y);

// Gets a texel's tile, ready to be written: created if need be, with the snowfall applied, and now the
// newest. `undo` may be NULL.
sunder_result su_touch_tile(tile_store *store, journal *undo, int32_t x, int32_t y, snow_tile **tile);

// Stores a copy of a tile's contents as the newest tile. With `merges`, the texels that are already dug
// deeper stay, as do those that the copy leaves untouched, and `source` has its snowfall applied.
sunder_result su_put_tile(tile_store *store, snow_tile *source, bool merges);

// Frees a tile, and records the change.
void su_remove_tile(tile_store *store, snow_tile *tile);

// Moves all tiles of a store with the same memory into `store`, whose `all` and `slots` must have room.
void su_move_tiles(tile_store *store, tile_store *from);

// Rebuilds `all` and `slots` from the LRU list, which must fit in them. Does not allocate.
void su_index_tiles(tile_store *store);

// Whether a texel is in the tile, which may be NULL.
static inline bool tile_has(const snow_tile *tile, int32_t x, int32_t y)
{
    return tile && rect_has((rect){tile->x, tile->y, TILE_SIDE, TILE_SIDE}, x, y);
}

// Whether a deformer stands in a texel. `tile` is the texel's tile, or NULL.
static inline bool is_held(const snow_tile *tile, int32_t x, int32_t y)
{
    return tile && tile->held[y - tile->y] >> (x - tile->x) & 1;
}

// Sets or clears a texel's `held` bit. Does nothing if the texel has no tile.
sunder_result su_hold_texel(tile_store *store, journal *undo, int32_t x, int32_t y, bool held);

// Returns a texel's level in `x`, in texels, and its compaction in `y`.
dvec2 su_read_texel(const tile_store *store, int32_t x, int32_t y);

// Stores those two values in a tile from su_touch_tile(), and records the change.
void su_write_texel(tile_store *store, snow_tile *tile, int32_t x, int32_t y, dvec2 values);

// Prefetches the texels that su_unpack_window() will read, so that other work can be done meanwhile.
void su_prefetch_window(const tile_store *store, const snow_window *window);

// Fills in a window's levels and compaction from the tiles.
void su_unpack_window(const tile_store *store, const snow_window *window);

// Sets or clears the `held` bits of the texels whose ceiling is below `height`.
sunder_result su_hold_window(tile_store *store, journal *undo, const snow_window *window, float height,
                             bool held);

// Lowers the ceiling onto the held texels, so that no snow slumps into them.
void su_block_held_texels(const tile_store *store, const snow_window *window);

// Stores the window's blocks that cover `changed`, and records the change. The tiles' bounds of tracks grow
// to include `track_bounds`.
sunder_result su_pack_window(tile_store *store, journal *undo, const snow_window *window, rect changed,
                             box track_bounds);

// Returns the rectangles that changed since the last call, clipped to `bounds`.
const rect *su_take_changes(tile_store *store, rect bounds, uint32_t *count);

// Sets the total snowfall, in steps, and frees the tiles whose tracks it has filled.
void su_apply_snowfall(tile_store *store, uint64_t snowfall);
