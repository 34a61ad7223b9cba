#include "base/simd.h"
#include "snow/journal.h"

// Levels reach four times the depth. In thin snow they reach this many metres, for the heap before a plough.
#define LEAST_RANGE 1.0

#define FEWEST_TILES 4

sunder_result su_begin_tiles(tile_store *store, arena *memory, double depth, double texel, size_t max_bytes)
{
    uint32_t full = 1 << 14;
    while (full > FALLS_IN_DEPTH && depth * UINT16_MAX / full < LEAST_RANGE)
        full /= 2;
    size_t fitting = max_bytes / sizeof(tile);
    *store = (tile_store){.memory = memory,
                          .kernels = &su_snow_kernels,
                          .most = (uint32_t)clamp((double)fitting, FEWEST_TILES, 1 << 28),
                          .step = (float)(depth / texel / full),
                          .full = (float)full,
                          .peak = (float)full,
                          .era = 1};
    TRY(map_reset(memory, &store->places, 0));
    return RESERVE(memory, &store->changes, 1u);
}

static uint64_t tile_key(int32_t x, int32_t y)
{
    return pair_key((uint32_t)x / TILE_SIDE, (uint32_t)y / TILE_SIDE);
}

tile *su_find_tile(const tile_store *store, int32_t x, int32_t y)
{
    uint32_t slot = map_get(&store->places, tile_key(x, y));
    return slot == NONE ? NULL : store->all.items[slot];
}

// With the texels around it, whose normals it sways.
static rect reach_of_tile(const tile *own)
{
    return rect_grown((rect){own->x, own->y, TILE_SIDE, TILE_SIDE}, 1);
}

// Joins the change to the last that was noted for `near`, if there is one.
static void note_dirt(tile_store *store, tile *near, rect changed)
{
    store->changes.count = store->told ? 0 : store->changes.count;
    store->told = false;
    if (near->change_era != store->era) {
        // If nobody takes them, the last one grows instead of the list.
        bool has_room = store->changes.count < 2 * store->most &&
                        PUSH(store->memory, &store->changes, changed) == SUNDER_OK;
        near->change = store->changes.count - 1;
        near->change_era = store->era;
        if (has_room)
            return;
    }
    store->changes.items[near->change] = rect_union(store->changes.items[near->change], changed);
}

const rect *su_take_changes(tile_store *store, rect bounds, uint32_t *count)
{
    store->changes.count = store->told ? 0 : store->changes.count;
    for (uint32_t i = 0; store->falls_told != store->falls && i < store->all.count; i++)
        note_dirt(store, store->all.items[i], reach_of_tile(store->all.items[i]));
    for (uint32_t i = 0; i < store->changes.count; i++)
        store->changes.items[i] = rect_shared(store->changes.items[i], bounds);
    DROP_WHERE(store->changes, i, is_empty(store->changes.items[i]));
    store->falls_told = store->falls;
    store->told = true;
    store->era = store->era % UINT32_MAX + 1;
    *count = store->changes.count;
    return store->changes.items;
}

void su_end_tiles(tile_store *store)
{
    for (uint32_t i = 0; i < store->all.count; i++)
        su_free(store->memory, store->all.items[i]);
    su_free(store->memory, store->all.items);
    su_free(store->memory, store->changes.items);
    su_free(store->memory, store->places.entries);
}

void su_swap_tiles(tile_store *store, tile_store *other)
{
    SWAP(tile_store, *store, *other);
    SWAP(rect *, store->changes.items, other->changes.items);
    SWAP(uint32_t, store->changes.capacity, other->changes.capacity);
    store->changes.count = other->told ? 0 : other->changes.count;
    for (int side = 0; side < 2; side++) {
        const tile_store *from = side ? other : store;
        for (uint32_t i = 0; i < from->all.count; i++) {
            from->all.items[i]->change_era = 0;
            note_dirt(store, from->all.items[i], reach_of_tile(from->all.items[i]));
        }
    }
}

static void index_tile(tile_store *store, tile *own)
{
    *map_at(&store->places, tile_key(own->x, own->y)) = own->slot = store->all.count++;
    store->all.items[own->slot] = own;
}

void su_index_tiles(tile_store *store)
{
    store->all.count = 0;
    map_reset(store->memory, &store->places, 0);
    for (tile *next = store->oldest; next; next = next->newer)
        index_tile(store, next);
}

static tile *retire_oldest(tile_store *store)
{
    tile *own = store->oldest, *last = store->all.items[--store->all.count];
    note_dirt(store, own, reach_of_tile(own));
    unlink_tile(store, own);
    store->all.items[last->slot = own->slot] = last;
    *map_at(&store->places, tile_key(last->x, last->y)) = last->slot;
    su_map_remove(&store->places, tile_key(own->x, own->y));
    return own;
}

// In steps.
static float fall_on(const tile_store *store, const tile *own)
{
    return (float)minimum((double)(store->falls - own->falls) * store->full / FALLS_IN_DEPTH, 2 * UINT16_MAX);
}

void su_bury_tiles(tile_store *store, uint64_t falls)
{
    store->falls = falls;
    while (store->oldest &&
           fall_on(store, store->oldest) >= maximum(store->full, 2 * (store->peak - store->full)))
        su_free(store->memory, retire_oldest(store));
}

// A new one or, in a full store, the oldest.
static tile *find_room(tile_store *store, journal *undo)
{
    if (store->all.count >= store->most)
        return su_journal_tile(undo, store->oldest) == SUNDER_OK &&
                       su_journal_taking(undo, store, store->oldest, false) == SUNDER_OK
                   ? retire_oldest(store)
                   : NULL;
    tile *made = su_allocate(store->memory, 1, sizeof *made);
    if (!made)
        return NULL;
    memset(made, 0, offsetof(tile, held));
    if (su_journal_taking(undo, store, made, true) == SUNDER_OK)
        return made;
    su_free(store->memory, made);
    return NULL;
}

static tile *make_tile(tile_store *store, journal *undo, int32_t x, int32_t y)
{
    if (map_reserve(store->memory, &store->places, 2) != SUNDER_OK ||
        RESERVE(store->memory, &store->all, 1u) != SUNDER_OK)
        return NULL;
    tile *made = find_room(store, undo);
    if (!made)
        return NULL;
    made->x = aligned(x, TILE_SIDE);
    made->y = aligned(y, TILE_SIDE);
    made->change_era = 0;
    made->falls = store->falls;
    made->marked = empty_box();
    memset(made->held, 0, sizeof made->held);
    texel_run fresh = {0};
    for (size_t i = 0; i < BLOCK_WIDTH; i++)
        fresh.steps[i] = (uint16_t)store->full;
    for (size_t i = 0; i < COUNT_OF(made->runs); i++)
        made->runs[i] = fresh;
    index_tile(store, made);
    return made;
}

// It does not read the tile, which a prefetch would have to wait for.
static texel_run *run_at(const tile *own, int32_t x, int32_t y)
{
    return (texel_run *)own->runs + (size_t)((uint32_t)x % TILE_SIDE) / BLOCK_WIDTH * TILE_SIDE +
           (uint32_t)y % TILE_SIDE;
}

static transfer transfer_with(const tile_store *store, const tile *own, const window *view, rect part)
{
    return (transfer){view,        part,        run_at(own, part.x, part.y), TILE_SIDE,
                      store->step, store->full, fall_on(store, own),         (float *)&store->peak};
}

static void let_snow_settle(tile_store *store, tile *own)
{
    enum {
        ROWS = 8
    };
    float levels[ROWS * TILE_SIDE], packing[ROWS * TILE_SIDE];
    for (int32_t y = own->y; y < own->y + TILE_SIDE; y += ROWS) {
        window view = {{own->x, y, TILE_SIDE, ROWS}, .levels = levels, .packing = packing};
        transfer job = transfer_with(store, own, &view, view.area);
        store->kernels->unpack(&job);
        store->kernels->pack(&job);
    }
    own->falls = store->falls;
}

// The caller tells the journal which texels it changes.
static tile *take_tile(tile_store *store, journal *undo, int32_t x, int32_t y)
{
    tile *own = su_find_tile(store, x, y);
    if (own && su_journal_taking(undo, store, own, false) != SUNDER_OK)
        return NULL;
    if (own)
        unlink_tile(store, own);
    else if (!(own = make_tile(store, undo, x, y)))
        return NULL;
    link_tile(store, own, store->newest);
    if (own->falls == store->falls)
        return own;
    if (su_journal_tile(undo, own) != SUNDER_OK)
        return NULL;
    let_snow_settle(store, own);
    return own;
}

tile *su_touch_tile(tile_store *store, journal *undo, int32_t x, int32_t y)
{
    tile *own = take_tile(store, undo, x, y);
    return own && su_journal_tile(undo, own) == SUNDER_OK ? own : NULL;
}

dvec2 su_read_texel(const tile_store *store, const tile *own, int32_t x, int32_t y)
{
    if (!own)
        return (dvec2){store->full * store->step, 0};
    const texel_run *run = run_at(own, x, y);
    double level = run->steps[(uint32_t)x % BLOCK_WIDTH], fall = fall_on(store, own);
    return (dvec2){maximum(minimum(level + fall, store->full), level - fall / 2) * store->step,
                   maximum(run->packs[(uint32_t)x % BLOCK_WIDTH] / 255.0 - fall / store->full, 0)};
}

void su_write_texel(tile_store *store, tile *own, int32_t x, int32_t y, dvec2 values)
{
    uint16_t steps = (uint16_t)clamp(values.x / store->step + 0.5, 0, UINT16_MAX);
    texel_run *run = run_at(own, x, y);
    run->steps[(uint32_t)x % BLOCK_WIDTH] = steps;
    run->packs[(uint32_t)x % BLOCK_WIDTH] = (uint8_t)clamp(values.y * 255 + 0.5, 0, 255);
    store->peak = (float)maximum(store->peak, steps);
    note_dirt(store, own, (rect){x - 1, y - 1, 3, 3});
}

#define FOR_TILE_PARTS(part, whole)                                                         \
    for (rect part = next_part((rect){(whole).x, (whole).y, 0, 0}, whole); !is_empty(part); \
         (part) = next_part(part, whole))

static rect next_part(rect last, rect whole)
{
    bool wraps = right_of(last) == right_of(whole);
    int32_t x = wraps ? whole.x : right_of(last), y = wraps ? bottom_of(last) : last.y;
    return rect_between(x, y, least_of(aligned(x, TILE_SIDE) + TILE_SIDE, right_of(whole)),
                        least_of(aligned(y, TILE_SIDE) + TILE_SIDE, bottom_of(whole)));
}

void su_prefetch_window(const tile_store *store, const window *view)
{
    FOR_TILE_PARTS (part, view->area) {
        const tile *own = su_find_tile(store, part.x, part.y);
        if (!own)
            continue;
        prefetch(own, offsetof(tile, held));
        for (int32_t x = part.x; x < right_of(part); x += BLOCK_WIDTH)
            prefetch(run_at(own, x, part.y), (size_t)part.height * sizeof(texel_run));
    }
}

void su_unpack_window(const tile_store *store, const window *view)
{
    FOR_TILE_PARTS (part, view->area) {
        const tile *own = su_find_tile(store, part.x, part.y);
        if (own) {
            transfer job = transfer_with(store, own, view, part);
            store->kernels->unpack(&job);
            continue;
        }
        // One bare column, snowed full, stands for them all.
        static const texel_run BARE[TILE_SIDE];
        store->kernels->unpack(
            &(transfer){view, part, (texel_run *)BARE, 0, store->step, store->full, store->full, NULL});
    }
}

static sunder_result hold_row(journal *undo, tile *own, int32_t y, uint64_t texels, bool held)
{
    uint64_t *row = &own->held[y - own->y], after = held ? *row | texels : *row & ~texels;
    TRY(after == *row ? SUNDER_OK : su_journal_span(undo, own, row, sizeof *row));
    *row = after;
    return SUNDER_OK;
}

sunder_result su_hold_texel(tile_store *store, journal *undo, int32_t x, int32_t y, bool held)
{
    tile *own = su_find_tile(store, x, y);
    return own ? hold_row(undo, own, y, UINT64_C(1) << (x - own->x), held) : SUNDER_OK;
}

sunder_result su_hold_window(tile_store *store, journal *undo, const window *view, float height, bool held)
{
    FOR_TILE_PARTS (part, view->area) {
        tile *own = su_find_tile(store, part.x, part.y);
        for (int32_t y = part.y; own && y < bottom_of(part); y++) {
            uint64_t under = 0;
            for (int32_t x = part.x; (held || own->held[y - own->y]) && x < right_of(part); x++)
                under |= (uint64_t)(view->ceiling[cell_of(view, x, y)] < height) << (x - own->x);
            TRY(hold_row(undo, own, y, under, held));
        }
    }
    return SUNDER_OK;
}

void su_cover_held(const tile_store *store, const window *view)
{
    FOR_TILE_PARTS (part, view->area) {
        const tile *own = su_find_tile(store, part.x, part.y);
        for (int32_t y = part.y; own && y < bottom_of(part); y++)
            for (int32_t x = part.x; own->held[y - own->y] && x < right_of(part); x++)
                if (is_held(own, x, y))
                    view->ceiling[cell_of(view, x, y)] = view->levels[cell_of(view, x, y)];
    }
}

sunder_result su_pack_window(tile_store *store, journal *undo, const window *view, rect changed, box marked)
{
    rect whole = rect_between(aligned(changed.x, BLOCK_WIDTH), changed.y,
                              aligned(right_of(changed) + BLOCK_WIDTH - 1, BLOCK_WIDTH), bottom_of(changed));
    bool noted = false;
    FOR_TILE_PARTS (part, whole) {
        tile *own = take_tile(store, undo, part.x, part.y);
        TRY(ALLOCATED(own));
        for (int32_t x = part.x; x < right_of(part); x += BLOCK_WIDTH)
            TRY(su_journal_span(undo, own, run_at(own, x, part.y), (size_t)part.height * sizeof(texel_run)));
        transfer job = transfer_with(store, own, view, part);
        store->kernels->pack(&job);
        own->marked = box_union(own->marked, marked);
        if (!noted)
            note_dirt(store, own, rect_grown(changed, 1));
        noted = true;
    }
    return SUNDER_OK;
}
