// Closes every open shell: one that encloses something has its holes filled, and a sheet is thickened.
#include "geometry/repair/draft.h"

// An open shell that encloses something.
typedef struct vessel {
    draft *work;
    uint32_t shell;
} vessel;

typedef struct closing {
    bool several_lots;
    index_array rim;
    map waiting, traced;
    loop_capper holes;
    inlays sheets;
    ARRAY(vessel) vessels; // With several lots, they wait until all sheets are known.
} closing;

// Twins the added half-edges with each other and with the rim. Those that close a shell always pair up.
static sunder_result twin_added(closing *close, draft *work, uint32_t first_added)
{
    const index_array *rim = &close->rim;
    map *waiting = &close->waiting;
    const solid_triangle *triangles = work->triangles.items;
    uint32_t *twins = work->twins.items, total = rim->count + work->twins.count - 3 * first_added;
    TRY(map_reset(work->memory, waiting, 2 * (size_t)total));
    for (uint32_t i = 0; i < total; i++) {
        uint32_t half_edge = i < rim->count ? rim->items[i] : 3 * first_added + i - rim->count;
        uint32_t from = start_of(triangles, half_edge), to = end_of(triangles, half_edge);
        // Half-edges that wait for a twin form a list through `twins`.
        uint32_t *opposite = map_at(waiting, pair_key(to, from)), other = *opposite;
        if (other != NONE) {
            *opposite = twins[other];
            set_twins(work, half_edge, other);
        } else {
            uint32_t *alike = map_at(waiting, pair_key(from, to));
            twins[half_edge] = *alike;
            *alike = half_edge;
        }
    }
    return SUNDER_OK;
}

// Returns the open half-edge that ends where this one starts.
static uint32_t open_edge_before(const draft *work, uint32_t half_edge)
{
    half_edge = previous_half_edge(half_edge);
    while (work->twins.items[half_edge] != NONE)
        half_edge = previous_half_edge(work->twins.items[half_edge]);
    return half_edge;
}

// Chains the open half-edges into loops, and leaves their caps in `holes`.
static sunder_result cap_shell_holes(closing *close, const draft *work)
{
    capper_reset(&close->holes);
    TRY(map_reset(work->memory, &close->traced, close->rim.count));
    for (const uint32_t *first = close->rim.items; first < END_OF(close->rim); first++) {
        for (uint32_t edge = *first; map_add(&close->traced, edge); edge = open_edge_before(work, edge)) {
            uint32_t vertex = start_of(work->triangles.items, edge);
            TRY(edge == *first ? capper_begin_loop(&close->holes) : SUNDER_OK);
            TRY(capper_add_point(&close->holes, work->positions.items[vertex], vertex));
        }
    }
    return su_cap_holes(&close->holes);
}

// Adds the triangles in `holes` to a shell.
static sunder_result add_hole_caps(closing *close, draft *work, uint32_t index)
{
    const loop_capper *holes = &close->holes;
    uint32_t first_added = work->triangles.count;
    for (uint32_t i = 0; i < holes->corners.count; i += 3)
        TRY(su_add_interior_triangle(work, capper_corner(holes, i)->id, capper_corner(holes, i + 1)->id,
                                     capper_corner(holes, i + 2)->id, index));
    return twin_added(close, work, first_added);
}

static shell_measure measure_open_shell(const draft *work, uint32_t index)
{
    const shell *open = &work->shells.items[index];
    const uint32_t *members = group_members(&work->shell_triangles, index);
    dvec3 apex = work->positions.items[work->triangles.items[members[0]].vertices[0]];
    shell_measure measure = {open->bounds, apex, open->area, open->volume, 0};
    for (uint32_t i = 0; i < group_size(&work->shell_triangles, index); i++)
        if (work->flags.items[members[i]] & TRIANGLE_TWO_SIDED)
            measure.two_sided_area += length(draft_normal(work, members[i])) / 2;
    return measure;
}

static sunder_result list_rim(draft *work, uint32_t index, index_array *rim)
{
    const uint32_t *members = group_members(&work->shell_triangles, index);
    rim->count = 0;
    for (uint32_t i = 0; i < group_size(&work->shell_triangles, index); i++)
        for (uint32_t half_edge = 3 * members[i]; half_edge < 3 * members[i] + 3; half_edge++)
            if (work->twins.items[half_edge] == NONE)
                TRY(PUSH(work->memory, rim, half_edge));
    return SUNDER_OK;
}

static sunder_result close_shell(closing *close, draft *work, uint32_t index, uint32_t *back_of)
{
    uint32_t first_added = work->triangles.count;
    shell_measure measure = measure_open_shell(work, index);
    TRY(list_rim(work, index, &close->rim));
    TRY(cap_shell_holes(close, work));
    if (!su_is_sheet(&measure, &close->holes)) {
        work->solid->report.closed_holes += close->holes.loops.count;
        if (close->several_lots)
            return PUSH(work->memory, &close->vessels, (vessel){work, index});
        return add_hole_caps(close, work, index);
    }
    work->solid->report.thickened_sheets++;
    TRY(su_thicken(work, index, &close->rim, back_of));
    if (close->several_lots)
        TRY(su_offer_inlay(&close->sheets, work, &close->rim, first_added));
    return twin_added(close, work, first_added);
}

static sunder_result close_vessel(closing *close, draft *work, uint32_t index)
{
    uint32_t first_added = work->triangles.count;
    TRY(list_rim(work, index, &close->rim));
    TRY(su_line_holes(&close->sheets, work, index, &close->rim));
    TRY(twin_added(close, work, first_added));

    // What the linings left open is the new rim.
    for (uint32_t half_edge = 3 * first_added; half_edge < work->twins.count; half_edge++)
        TRY(PUSH(work->memory, &close->rim, half_edge));
    uint32_t *rim = close->rim.items, *twins = work->twins.items, open = 0;
    for (uint32_t i = 0; i < close->rim.count; i++) {
        if (twins[rim[i]] == NONE || twins[twins[rim[i]]] != rim[i]) {
            twins[rim[i]] = NONE;
            rim[open++] = rim[i];
        }
    }
    close->rim.count = open;
    TRY(cap_shell_holes(close, work));
    return add_hole_caps(close, work, index);
}

static void drop_shell(draft *work, uint32_t index)
{
    for (uint32_t i = 0; i < group_size(&work->shell_triangles, index); i++)
        work->triangles.items[group_members(&work->shell_triangles, index)[i]].body = NONE;
    work->solid->report.empty_triangles += group_size(&work->shell_triangles, index);
}

static bool needs_closing(const shell *measured)
{
    return measured->open_edges || encloses_nothing(measured, measured->volume);
}

static sunder_result close_lot(closing *close, draft *work)
{
    uint32_t *back_of = NULL;
    for (uint32_t index = 0; index < work->shells.count; index++) {
        const shell *open = &work->shells.items[index];
        if (!needs_closing(open))
            continue;
        if (!back_of)
            TRY(ALLOCATE_NONE(work->memory, back_of, work->positions.count));
        if (open->area <= FLAT_SHELL * square(box_max_extent(open->bounds)))
            drop_shell(work, index);
        else
            TRY(close_shell(close, work, index, back_of));
    }
    return SUNDER_OK;
}

sunder_result su_close_shells(draft *lots, uint32_t count)
{
    closing close = {.several_lots = count > 1, .holes.polygon.memory = lots->memory};
    for (uint32_t i = 0; i < count; i++)
        TRY(close_lot(&close, &lots[i]));
    for (uint32_t i = 0; i < close.vessels.count; i++)
        TRY(close_vessel(&close, close.vessels.items[i].work, close.vessels.items[i].shell));
    su_free(lots->memory, close.waiting.entries);

    for (draft *work = lots; work < lots + count; work++) {
        bool changed = false;
        for (uint32_t i = 0; i < work->shells.count; i++)
            changed = changed || needs_closing(&work->shells.items[i]);
        if (changed)
            TRY(su_measure_shells(work));
    }
    return SUNDER_OK;
}
