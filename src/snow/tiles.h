// The sparse store of a surface's levels. Where there is no tile, the snow is untouched.
#ifndef SUNDER_SNOW_TILES_H
#define SUNDER_SNOW_TILES_H

#include "base/map.h"
#include "snow/kernels.h"

typedef struct tile {
    struct tile *older, *newer; // By when they were last pressed.
    uint32_t slot;
    uint32_t change; // Its place among the changes, if `change_era` is the store's.
    uint32_t change_era;
    uint16_t saved_bytes; // These two are the journal's, and 0 between presses.
    bool is_taken;

    int32_t x, y;             // Of its first texel.
    uint64_t falls;           // The store's, when its levels were last brought up to date.
    box marked;               // Holds the ground under its marks, in the surface's space.
    uint64_t held[TILE_SIDE]; // A bit for each texel that a deformer stands in, so that nothing slumps there.
    texel_run runs[TILE_SIDE / BLOCK_WIDTH * TILE_SIDE];
} tile;

// Snow falls in this many parts of the depth.
#define FALLS_IN_DEPTH 256

typedef struct tile_store {
    arena *memory;
    const snow_kernels *kernels;
    map places;
    ARRAY(tile *) all;
    tile *oldest, *newest;
    uint32_t most;

    float step;       // Of a stored level, in texels.
    float full, peak; // In steps: the untouched level, and the highest there has been.
    uint64_t falls, falls_told;

    ARRAY(rect) changes;
    uint32_t era; // Never 0.
    bool told;    // The changes have been handed out.
} tile_store;

typedef struct journal journal;

static inline void unlink_tile(tile_store *store, const tile *own)
{
    *(own->older ? &own->older->newer : &store->oldest) = own->newer;
    *(own->newer ? &own->newer->older : &store->newest) = own->older;
}

// With NULL for `older`, it becomes the oldest.
static inline void link_tile(tile_store *store, tile *own, tile *older)
{
    tile **before = older ? &older->newer : &store->oldest;
    own->older = older;
    own->newer = *before;
    *before = *(own->newer ? &own->newer->older : &store->newest) = own;
}

// `depth` is in metres.
sunder_result su_begin_tiles(tile_store *store, arena *memory, double depth, double texel, size_t max_bytes);

// Frees all that it has. It may be zeroed.
void su_end_tiles(tile_store *store);

// Trades two stores' tiles. All that either had is among the first one's changes.
void su_swap_tiles(tile_store *store, tile_store *other);

// `fallen` is in parts of the depth.
static inline uint64_t whole_falls(double fallen)
{
    return (uint64_t)(fallen + 1e-6);
}

// The tile that holds a texel, or NULL.
tile *su_find_tile(const tile_store *store, int32_t x, int32_t y);

// The same, made if need be, up to date, and now the newest. NULL if memory ran out. `undo` may be NULL.
tile *su_touch_tile(tile_store *store, journal *undo, int32_t x, int32_t y);

// Makes `all` and `places` anew from the list, which is no longer than they have been.
void su_index_tiles(tile_store *store);

// `own` may be NULL.
static inline bool tile_has(const tile *own, int32_t x, int32_t y)
{
    return own && rect_has((rect){own->x, own->y, TILE_SIDE, TILE_SIDE}, x, y);
}

// `own` is the texel's tile, or NULL.
static inline bool is_held(const tile *own, int32_t x, int32_t y)
{
    return own && own->held[y - own->y] >> (x - own->x) & 1;
}

sunder_result su_hold_texel(tile_store *store, journal *undo, int32_t x, int32_t y, bool held);

// The level in texels, and the compaction. `own` is the texel's tile.
dvec2 su_read_texel(const tile_store *store, const tile *own, int32_t x, int32_t y);

// The reverse, for a tile that has just been touched. It notes the change.
void su_write_texel(tile_store *store, tile *own, int32_t x, int32_t y, dvec2 values);

// Asks for the texels that unpacking will read, so that other work can be done meanwhile.
void su_prefetch_window(const tile_store *store, const window *view);
void su_unpack_window(const tile_store *store, const window *view);

// Holds, or lets go of, the texels whose ceiling is below `height`.
sunder_result su_hold_window(tile_store *store, journal *undo, const window *view, float height, bool held);

// Brings the ceiling down onto the texels that are held.
void su_cover_held(const tile_store *store, const window *view);

// Stores the part of a window that holds `changed`, and notes the change. `marked` is for the tiles.
sunder_result su_pack_window(tile_store *store, journal *undo, const window *view, rect changed, box marked);

const rect *su_take_changes(tile_store *store, rect bounds, uint32_t *count);

// Frees the tiles that so many falls in all have buried.
void su_bury_tiles(tile_store *store, uint64_t falls);

#endif
