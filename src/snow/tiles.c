// Stores snow levels in tiles, evicts the oldest, applies snowfall lazily, and tracks what has changed.
#include "base/simd.h"
#include "snow/journal.h"

// Stored levels go up to four times the depth. In thin snow they go up to this many metres, for the pile in
// front of a plough.
#define MIN_LEVEL_RANGE 1.0

#define MIN_TILE_COUNT 4

sunder_result su_init_tiles(tile_store *store, arena *memory, double depth, double texel, size_t max_bytes)
{
    uint32_t rest_level = 1 << 14;
    while (rest_level > SNOWFALL_STEPS && depth * UINT16_MAX / rest_level < MIN_LEVEL_RANGE)
        rest_level /= 2;
    size_t fitting = max_bytes / sizeof(snow_tile);
    *store = (tile_store){.memory = memory,
                          .kernels = &su_snow_kernels,
                          .max_tiles = (uint32_t)clamp((double)fitting, MIN_TILE_COUNT, 1 << 28),
                          .step = (float)(depth / texel / rest_level),
                          .rest_level = (float)rest_level,
                          .peak = (float)rest_level,
                          .generation = 1};
    TRY(map_reset(memory, &store->slots, 0));
    return RESERVE(memory, &store->changes, 1u);
}

static uint64_t tile_key(int32_t x, int32_t y)
{
    return pair_key((uint32_t)x / TILE_SIDE, (uint32_t)y / TILE_SIDE);
}

snow_tile *su_find_tile(const tile_store *store, int32_t x, int32_t y)
{
    uint32_t slot = map_get(&store->slots, tile_key(x, y));
    return slot == NONE ? NULL : store->all.items[slot];
}

static float float_below(double value)
{
    float rounded = (float)clamp(value, -FLT_MAX / 2, FLT_MAX / 2);
    return rounded > value ? rounded - fabsf(rounded) * FLT_EPSILON : rounded;
}

void su_set_tile_tracks(snow_tile *tile, box bounds)
{
    tile->track_bounds =
        (float_box){{float_below(bounds.min.x), float_below(bounds.min.y), float_below(bounds.min.z)},
                    {-float_below(-bounds.max.x), -float_below(-bounds.max.y), -float_below(-bounds.max.z)}};
}

// Returns a tile's rectangle with a border of one texel, since the normals there depend on the tile.
static rect tile_dirty_rect(const snow_tile *tile)
{
    return rect_expand((rect){tile->x, tile->y, TILE_SIDE, TILE_SIDE}, 1);
}

// Records a changed rectangle. It is merged with the one that `near` already has in the list, if any.
static void record_change(tile_store *store, snow_tile *near, rect changed)
{
    store->changes.count = store->changes_taken ? 0 : store->changes.count;
    store->changes_taken = false;
    if (near->change_generation != store->generation) {
        // If nobody takes the changes, the last rectangle grows instead of the list.
        bool has_room = store->changes.count < 2 * store->max_tiles &&
                        PUSH(store->memory, &store->changes, changed) == SUNDER_OK;
        near->change = store->changes.count - 1;
        near->change_generation = store->generation;
        if (has_room)
            return;
    }
    store->changes.items[near->change] = rect_union(store->changes.items[near->change], changed);
}

const rect *su_take_changes(tile_store *store, rect bounds, uint32_t *count)
{
    store->changes.count = store->changes_taken ? 0 : store->changes.count;
    for (uint32_t i = 0; store->reported_snowfall != store->snowfall && i < store->all.count; i++)
        record_change(store, store->all.items[i], tile_dirty_rect(store->all.items[i]));
    for (uint32_t i = 0; i < store->changes.count; i++)
        store->changes.items[i] = rect_intersect(store->changes.items[i], bounds);
    DROP_WHERE(store->changes, i, rect_empty(store->changes.items[i]));
    store->reported_snowfall = store->snowfall;
    store->changes_taken = true;
    store->generation = store->generation % UINT32_MAX + 1;
    *count = store->changes.count;
    return store->changes.items;
}

void su_free_tiles(tile_store *store)
{
    for (uint32_t i = 0; i < store->all.count; i++)
        su_free(store->memory, store->all.items[i]);
    su_free(store->memory, store->all.items);
    su_free(store->memory, store->changes.items);
    su_free(store->memory, store->slots.entries);
}

void su_swap_tiles(tile_store *store, tile_store *other)
{
    SWAP(tile_store, *store, *other);
    SWAP(rect *, store->changes.items, other->changes.items);
    SWAP(uint32_t, store->changes.capacity, other->changes.capacity);
    store->changes.count = other->changes_taken ? 0 : other->changes.count;
    for (int side = 0; side < 2; side++) {
        const tile_store *from = side ? other : store;
        for (uint32_t i = 0; i < from->all.count; i++) {
            from->all.items[i]->change_generation = 0;
            record_change(store, from->all.items[i], tile_dirty_rect(from->all.items[i]));
        }
    }
}

static void index_tile(tile_store *store, snow_tile *tile)
{
    *map_at(&store->slots, tile_key(tile->x, tile->y)) = tile->slot = store->all.count++;
    store->all.items[tile->slot] = tile;
}

void su_index_tiles(tile_store *store)
{
    store->all.count = 0;
    map_reset(store->memory, &store->slots, 0);
    for (snow_tile *next = store->oldest; next; next = next->newer)
        index_tile(store, next);
}

static snow_tile *evict_tile(tile_store *store, snow_tile *tile)
{
    snow_tile *last = store->all.items[--store->all.count];
    record_change(store, tile, tile_dirty_rect(tile));
    unlink_tile(store, tile);
    store->all.items[last->slot = tile->slot] = last;
    *map_at(&store->slots, tile_key(last->x, last->y)) = last->slot;
    su_map_remove(&store->slots, tile_key(tile->x, tile->y));
    return tile;
}

void su_remove_tile(tile_store *store, snow_tile *tile)
{
    su_free(store->memory, evict_tile(store, tile));
}

void su_move_tiles(tile_store *store, tile_store *from)
{
    for (snow_tile *tile; (tile = from->oldest);) {
        snow_tile *replaced = su_find_tile(store, tile->x, tile->y);
        if (replaced || store->all.count >= store->max_tiles)
            su_remove_tile(store, replaced ? replaced : store->oldest);
        unlink_tile(from, tile);
        link_tile(store, tile, store->newest);
        index_tile(store, tile);
        tile->revision = tile->pressed = ++store->revision;
        tile->change_generation = 0;
        record_change(store, tile, tile_dirty_rect(tile));
    }
    from->all.count = 0;
    store->peak = (float)maximum(store->peak, from->peak);
}

// Returns the snowfall that has not yet been applied to a tile, in quantisation steps.
static float pending_snowfall(const tile_store *store, const snow_tile *tile)
{
    return (float)minimum((double)(store->snowfall - tile->snowfall) * store->rest_level / SNOWFALL_STEPS,
                          2 * UINT16_MAX);
}

void su_apply_snowfall(tile_store *store, uint64_t snowfall)
{
    store->snowfall = snowfall;
    while (store->oldest && pending_snowfall(store, store->oldest) >=
                                maximum(store->rest_level, 2 * (store->peak - store->rest_level)))
        su_remove_tile(store, store->oldest);
}

// Allocates a tile, or evicts the oldest if the store is full.
static sunder_result allocate_tile(tile_store *store, journal *undo, snow_tile **tile)
{
    if (store->all.count >= store->max_tiles) {
        TRY(su_journal_tile(undo, store->oldest));
        TRY(su_journal_touch(undo, store, store->oldest, false));
        *tile = evict_tile(store, store->oldest);
        return SUNDER_OK;
    }
    // With room in the journal, nothing can fail once the tile is allocated.
    TRY(undo ? RESERVE(undo->memory, &undo->touched, 1u) : SUNDER_OK);
    TRY(ALLOCATE(store->memory, *tile, 1));
    memset(*tile, 0, offsetof(snow_tile, held));
    return su_journal_touch(undo, store, *tile, true);
}

// Fills a tile with untouched snow around a texel, and indexes it. The index must have room.
static void init_tile(tile_store *store, snow_tile *tile, int32_t x, int32_t y)
{
    tile->x = align_down(x, TILE_SIDE);
    tile->y = align_down(y, TILE_SIDE);
    tile->change_generation = 0;
    tile->pressed = 0;
    tile->snowfall = store->snowfall;
    su_set_tile_tracks(tile, empty_box());
    memset(tile->held, 0, sizeof tile->held);
    texel_run fresh = {0};
    for (size_t i = 0; i < BLOCK_WIDTH; i++)
        fresh.steps[i] = (uint16_t)store->rest_level;
    for (size_t i = 0; i < COUNT_OF(tile->runs); i++)
        tile->runs[i] = fresh;
    index_tile(store, tile);
}

// Returns the address of a texel's run. It does not read the tile, which would stall a prefetch.
static texel_run *run_at(const snow_tile *tile, int32_t x, int32_t y)
{
    return (texel_run *)tile->runs + (size_t)((uint32_t)x % TILE_SIDE) / BLOCK_WIDTH * TILE_SIDE +
           (uint32_t)y % TILE_SIDE;
}

static transfer_job make_transfer_job(const tile_store *store, const snow_tile *tile,
                                      const snow_window *window, rect part)
{
    texel_run *runs = run_at(tile, part.x, part.y);
    float fall = pending_snowfall(store, tile), *peak = (float *)&store->peak;
    return (transfer_job){window, part, runs, TILE_SIDE, store->step, store->rest_level, fall, peak};
}

static void apply_pending_snowfall(tile_store *store, snow_tile *tile)
{
    enum {
        ROWS = 8
    };
    float levels[ROWS * TILE_SIDE], compaction[ROWS * TILE_SIDE];
    for (int32_t y = tile->y; y < tile->y + TILE_SIDE; y += ROWS) {
        snow_window window = {{tile->x, y, TILE_SIDE, ROWS}, .levels = levels, .compaction = compaction};
        transfer_job job = make_transfer_job(store, tile, &window, window.area);
        store->kernels->unpack(&job);
        store->kernels->pack(&job);
    }
    tile->snowfall = store->snowfall;
}

// Like su_touch_tile(), but the caller must journal the texels that it changes.
static sunder_result acquire_tile(tile_store *store, journal *undo, int32_t x, int32_t y, snow_tile **tile)
{
    if ((*tile = su_find_tile(store, x, y))) {
        TRY(su_journal_touch(undo, store, *tile, false));
        unlink_tile(store, *tile);
    } else {
        TRY(map_reserve(store->memory, &store->slots, 2));
        TRY(RESERVE(store->memory, &store->all, 1u));
        TRY(allocate_tile(store, undo, tile));
        init_tile(store, *tile, x, y);
    }
    link_tile(store, *tile, store->newest);
    (*tile)->revision = ++store->revision;
    if (!undo || !undo->is_repeat)
        (*tile)->pressed = store->revision;
    if ((*tile)->snowfall != store->snowfall) {
        TRY(su_journal_tile(undo, *tile));
        apply_pending_snowfall(store, *tile);
    }
    return SUNDER_OK;
}

sunder_result su_touch_tile(tile_store *store, journal *undo, int32_t x, int32_t y, snow_tile **tile)
{
    TRY(acquire_tile(store, undo, x, y, tile));
    return su_journal_tile(undo, *tile);
}

sunder_result su_put_tile(tile_store *store, snow_tile *source, bool merges)
{
    snow_tile *tile;
    TRY(acquire_tile(store, NULL, source->x, source->y, &tile));
    if (merges)
        apply_pending_snowfall(store, source);
    tile->snowfall = source->snowfall;
    su_set_tile_tracks(tile, box_union(merges ? tile_tracks(tile) : empty_box(), tile_tracks(source)));
    uint16_t rest = (uint16_t)store->rest_level, peak = 0;
    for (size_t i = 0; i < COUNT_OF(tile->runs); i++) {
        for (size_t k = 0; k < BLOCK_WIDTH; k++) {
            uint16_t old = tile->runs[i].steps[k], given = source->runs[i].steps[k];
            if (merges && (given == rest || (old < rest && old < given)))
                continue;
            tile->runs[i].steps[k] = given;
            tile->runs[i].compactions[k] = source->runs[i].compactions[k];
            peak = given > peak ? given : peak;
        }
    }
    store->peak = (float)maximum(store->peak, peak);
    record_change(store, tile, tile_dirty_rect(tile));
    return SUNDER_OK;
}

dvec2 su_read_texel(const tile_store *store, int32_t x, int32_t y)
{
    const snow_tile *tile = su_find_tile(store, x, y);
    if (!tile)
        return (dvec2){store->rest_level * store->step, 0};
    const texel_run *run = run_at(tile, x, y);
    double level = run->steps[(uint32_t)x % BLOCK_WIDTH], fall = pending_snowfall(store, tile);
    return (dvec2){
        maximum(minimum(level + fall, store->rest_level), level - fall / 2) * store->step,
        maximum(run->compactions[(uint32_t)x % BLOCK_WIDTH] / 255.0 - fall / store->rest_level, 0)};
}

void su_write_texel(tile_store *store, snow_tile *tile, int32_t x, int32_t y, dvec2 values)
{
    uint16_t steps = (uint16_t)clamp(values.x / store->step + 0.5, 0, UINT16_MAX);
    texel_run *run = run_at(tile, x, y);
    run->steps[(uint32_t)x % BLOCK_WIDTH] = steps;
    run->compactions[(uint32_t)x % BLOCK_WIDTH] = (uint8_t)clamp(values.y * 255 + 0.5, 0, 255);
    store->peak = (float)maximum(store->peak, steps);
    record_change(store, tile, (rect){x - 1, y - 1, 3, 3});
}

// Loops over the parts of a rectangle that lie in different tiles.
#define FOR_TILE_PARTS(part, whole)                                                                \
    for (rect part = next_tile_part((rect){(whole).x, (whole).y, 0, 0}, whole); !rect_empty(part); \
         (part) = next_tile_part(part, whole))

static rect next_tile_part(rect last, rect whole)
{
    bool wraps = rect_right(last) == rect_right(whole);
    int32_t x = wraps ? whole.x : rect_right(last), y = wraps ? rect_bottom(last) : last.y;
    return rect_from_edges(x, y, min_i32(align_down(x, TILE_SIDE) + TILE_SIDE, rect_right(whole)),
                           min_i32(align_down(y, TILE_SIDE) + TILE_SIDE, rect_bottom(whole)));
}

void su_prefetch_window(const tile_store *store, const snow_window *window)
{
    FOR_TILE_PARTS (part, window->area) {
        const snow_tile *tile = su_find_tile(store, part.x, part.y);
        if (!tile)
            continue;
        prefetch(tile, offsetof(snow_tile, held));
        for (int32_t x = part.x; x < rect_right(part); x += BLOCK_WIDTH)
            prefetch(run_at(tile, x, part.y), (size_t)part.height * sizeof(texel_run));
    }
}

void su_unpack_window(const tile_store *store, const snow_window *window)
{
    FOR_TILE_PARTS (part, window->area) {
        const snow_tile *tile = su_find_tile(store, part.x, part.y);
        if (tile) {
            transfer_job job = make_transfer_job(store, tile, window, part);
            store->kernels->unpack(&job);
            continue;
        }
        // One empty column with a full depth of snowfall unpacks as untouched snow.
        static const texel_run BARE[TILE_SIDE];
        store->kernels->unpack(&(transfer_job){window, part, (texel_run *)BARE, 0, store->step,
                                               store->rest_level, store->rest_level, NULL});
    }
}

// Sets or clears the `held` bits of one row that are set in `texels`.
static sunder_result hold_row(journal *undo, snow_tile *tile, int32_t y, uint64_t texels, bool held)
{
    uint64_t *row = &tile->held[y - tile->y], after = held ? *row | texels : *row & ~texels;
    TRY(after == *row ? SUNDER_OK : su_journal_span(undo, tile, row, sizeof *row));
    *row = after;
    return SUNDER_OK;
}

sunder_result su_hold_texel(tile_store *store, journal *undo, int32_t x, int32_t y, bool held)
{
    snow_tile *tile = su_find_tile(store, x, y);
    return tile ? hold_row(undo, tile, y, UINT64_C(1) << (x - tile->x), held) : SUNDER_OK;
}

sunder_result su_hold_window(tile_store *store, journal *undo, const snow_window *window, float height,
                             bool held)
{
    FOR_TILE_PARTS (part, window->area) {
        snow_tile *tile = su_find_tile(store, part.x, part.y);
        for (int32_t y = part.y; tile && y < rect_bottom(part); y++) {
            uint64_t under = 0;
            for (int32_t x = part.x; (held || tile->held[y - tile->y]) && x < rect_right(part); x++)
                under |= (uint64_t)(window->ceiling[cell_index(window, x, y)] < height) << (x - tile->x);
            TRY(hold_row(undo, tile, y, under, held));
        }
    }
    return SUNDER_OK;
}

void su_block_held_texels(const tile_store *store, const snow_window *window)
{
    FOR_TILE_PARTS (part, window->area) {
        const snow_tile *tile = su_find_tile(store, part.x, part.y);
        for (int32_t y = part.y; tile && y < rect_bottom(part); y++)
            for (int32_t x = part.x; tile->held[y - tile->y] && x < rect_right(part); x++)
                if (is_held(tile, x, y))
                    window->ceiling[cell_index(window, x, y)] = window->levels[cell_index(window, x, y)];
    }
}

sunder_result su_pack_window(tile_store *store, journal *undo, const snow_window *window, rect changed,
                             box track_bounds)
{
    rect whole = rect_from_edges(align_down(changed.x, BLOCK_WIDTH), changed.y,
                                 align_up(rect_right(changed), BLOCK_WIDTH), rect_bottom(changed));
    FOR_TILE_PARTS (part, whole) {
        snow_tile *tile;
        TRY(acquire_tile(store, undo, part.x, part.y, &tile));
        for (int32_t x = part.x; x < rect_right(part); x += BLOCK_WIDTH)
            TRY(su_journal_span(undo, tile, run_at(tile, x, part.y),
                                (size_t)part.height * sizeof(texel_run)));
        transfer_job job = make_transfer_job(store, tile, window, part);
        store->kernels->pack(&job);
        su_set_tile_tracks(tile, box_union(tile_tracks(tile), track_bounds));
        if (part.x == whole.x && part.y == whole.y)
            record_change(store, tile, rect_expand(changed, 1));
    }
    return SUNDER_OK;
}
