// A stroke on a terrain, whose windows are rectangles of its own texels.
#include "snow/stroke.h"

// A slump that reaches its window's border gets so many texels more, so many times.
#define SPILL_MARGIN 8
#define MOST_SPILLS 24

// A slump has reached a cell that it has changed by this share of the talus.
#define SPILLED 0.05

typedef struct furrow {
    const stroke *pass;
    sunder_surface *surface;
    quilt *all;
    sweep motion;
    double floor; // The height from which the sweep is measured.
    bool may_dip; // Below the ground.
    rect print;   // Under the deformer and its skirt.
    window view;
} furrow;

static void shut_outside(const furrow *work, float *cells, const float *values)
{
    const window *view = &work->view;
    bool is_inside = rect_holds(work->surface->info.bounds, view->area);
    for (int32_t y = view->area.y; !is_inside && y < bottom_of(view->area); y++)
        for (int32_t x = view->area.x; x < right_of(view->area); x++)
            if (!su_plot_at(work->all, x, y))
                cells[cell_of(view, x, y)] = values ? values[cell_of(view, x, y)] : 0;
}

// What passes under the ground, as under a bridge, leaves the snow above it alone.
static void spare_what_is_above(const furrow *work)
{
    const window *view = &work->view;
    const float *ground = work->all->has_relief ? view->spare : NULL;
    size_t count = texels_in(view->area);
    int dips = 0; // A bool would keep the loops from being vectorised.
    for (size_t i = 0; ground && i < count; i++)
        dips |= view->ceiling[i] + SHALLOW < ground[i];
    for (size_t i = 0; !ground && i < count; i++)
        dips |= view->ceiling[i] + SHALLOW < 0;
    if (!dips)
        return;
    su_find_crown(work->pass, work->motion, view, rect_shared(work->print, view->area));
    for (size_t i = 0; i < count; i++) {
        float base = ground ? ground[i] : 0;
        view->ceiling[i] = (float)maximum(view->ceiling[i], base + spared(work->pass, base - view->loose[i]));
    }
}

// Without `draws`, nothing is overhead.
static sunder_result open_furrow(furrow *work, rect wanted, bool draws)
{
    sunder_surface *own = work->surface;
    const window *view = &work->view;
    TRY(su_open_window(own->snow, &own->snow->cells[0], wanted, &work->view));
    su_prefetch_window(&own->tiles, view);
    if (draws)
        su_draw_sweep(own->snow->kernels, &work->motion, view, rect_shared(work->print, view->area));
    su_unpack_quilt(work->all, view);
    size_t count = texels_in(view->area);
    if (work->all->has_relief)
        su_lay_quilt_ground(work->all, view, work->floor);
    if (draws && work->may_dip)
        spare_what_is_above(work);
    for (size_t i = 0; work->all->has_relief && i < count; i++)
        view->ceiling[i] -= view->spare[i];
    for (size_t i = 0; work->pass->deformer->desc.strength < 1 && i < count; i++)
        view->ceiling[i] = eased(work->pass, view->ceiling[i]);
    shut_outside(work, view->ceiling, view->levels);
    return SUNDER_OK;
}

static sunder_result keep(const furrow *work, rect changed)
{
    return su_pack_quilt(work->all, &work->view, changed);
}

static sunder_result hold(const furrow *work, float height, bool held)
{
    FOR_PLOTS (next, work->all) {
        window seen = seen_from(next, &work->view);
        TRY(su_hold_window(&next->surface->tiles, &next->surface->snow->undo, &seen, height, held));
    }
    return SUNDER_OK;
}

static void cover_held(const furrow *work)
{
    FOR_PLOTS (next, work->all) {
        window seen = seen_from(next, &work->view);
        su_cover_held(&next->surface->tiles, &seen);
    }
}

static void measure_bearing(const furrow *work, const plot *met)
{
    const sunder_surface *own = work->surface;
    const window *view = &work->view;
    size_t width = (size_t)view->area.width;
    rect part = rect_shared(work->print, met->bounds);
    for (int32_t y = part.y; y < bottom_of(part); y++) {
        for (int32_t x = part.x; x < right_of(part); x++) {
            size_t cell = cell_of(view, x, y);
            if (!is_touched(view->levels[cell], view->ceiling[cell]))
                continue;
            dvec3 ground = terrain_point(own, (dvec2){x, y}), normal = unit_axis(1);
            if (work->all->has_relief) {
                const float *at = view->spare + cell;
                ground.y = work->floor + *at * own->info.texel;
                normal = normalize((dvec3){at[-1] - at[1], 2, *(at - width) - at[width]});
            }
            su_bear(work->pass, met->surface, view->levels[cell], view->ceiling[cell], 1,
                    sub(ground, work->pass->ends[1].position), normal);
        }
    }
}

static sunder_result dig_and_heap(const furrow *work)
{
    const sunder_surface *own = work->surface;
    const snow_kernels *kernels = own->snow->kernels;
    const window *view = &work->view;
    size_t width = (size_t)view->area.width;
    int32_t first_row = work->print.y - view->area.y;
    int32_t row_count = aligned(work->print.height + BLOCK_HEIGHT - 1, BLOCK_HEIGHT);
    dig_sums sums;
    digging job = {view,       (size_t)first_row * width, (size_t)row_count * width,
                   own->depth, own->substance.compaction, 0,
                   &sums,      0.6f * own->tiles.step};
    kernels->dig(&job);
    if (sums.deepest < own->tiles.step)
        return SUNDER_OK;
    if (!work->pass->rim)
        return keep(work, sums.dug);
    int32_t dug_rows = aligned(sums.dug.height + BLOCK_HEIGHT - 1, BLOCK_HEIGHT);
    first_row = least_of(sums.dug.y - view->area.y, first_row + row_count - dug_rows);
    memset(view->loose + (size_t)(first_row - 1) * width, 0, width * sizeof *view->loose);
    memset(view->loose + (size_t)(first_row + dug_rows) * width, 0, width * sizeof *view->loose);
    su_spread_loose(work->pass, view, &AFFINE_IDENTITY.linear, first_row, dug_rows);
    job.first = 0;
    job.count = texels_in(view->area);
    float left = sums.volume * (1 - job.compaction);
    bool strays = false;
    for (int round = 0; round < MOST_HEAPINGS && left > UNHEAPED * sums.volume; round++) {
        kernels->weigh(&job);
        job.gain = sums.weight > 0 ? left / sums.weight : 0;
        kernels->heap(&job);
        left -= sums.heaped;
        strays |= job.gain * LAST_RESORT * sums.volume > own->tiles.step / 2;
    }
    return keep(work, rect_grown(strays ? work->print : sums.dug, work->pass->rim));
}

// Whether a cell of the border, which could not give way, is left too steep beside one that did.
static bool spills_at(const furrow *work, int32_t x, int32_t y, int32_t inner_x, int32_t inner_y)
{
    const sunder_surface *own = work->surface;
    const plot *inner;
    float level = work->view.levels[cell_of(&work->view, inner_x, inner_y)];
    return fabsf(level - work->view.levels[cell_of(&work->view, x, y)]) > steepest_step(own) &&
           su_plot_at(work->all, x, y) && (inner = su_plot_at(work->all, inner_x, inner_y)) &&
           fabs(level - su_read_plot(inner, inner_x, inner_y).x) > SPILLED * own->talus;
}

static bool spills(const furrow *work)
{
    rect inner = rect_grown(work->view.area, -1);
    int32_t right = right_of(inner), bottom = bottom_of(inner);
    bool found = false;
    for (int32_t x = inner.x; x < right; x++)
        found |= spills_at(work, x, inner.y - 1, x, inner.y) || spills_at(work, x, bottom, x, bottom - 1);
    for (int32_t y = inner.y; y < bottom; y++)
        found |= spills_at(work, inner.x - 1, y, inner.x, y) || spills_at(work, right, y, right - 1, y);
    return found;
}

// Firm snow gives way only here and there, so this is just the rows that are too steep.
static rect unsettled_area(const furrow *work)
{
    const window *view = &work->view;
    rect area = rect_grown(work->print, work->pass->rim + 1), found = {0};
    if (is_loose(work->surface))
        return area;
    for (int32_t y = view->area.y; y < bottom_of(view->area); y += BLOCK_HEIGHT) {
        window band = {rect_shared((rect){view->area.x, y, view->area.width, BLOCK_HEIGHT + 1}, view->area),
                       .levels = view->levels + cell_of(view, view->area.x, y)};
        found = su_is_too_steep(work->surface, &band) ? rect_union(found, band.area) : found;
    }
    return rect_shared(found, area);
}

// Only where the deformer ends up does it hold the snow back.
static sunder_result settle_terrain(furrow *work)
{
    rect area = unsettled_area(work);
    work->motion.from = work->motion.to;
    for (int round = 0; round < MOST_SPILLS && !is_empty(area); round++) {
        area = rect_shared(rect_grown(area, round ? SPILL_MARGIN : 2), rect_grown(work->all->bounds, 1));
        TRY(open_furrow(work, area, work->pass->kind == STROKE_PRESS));
        const window *view = &work->view;
        if (is_loose(work->surface))
            cover_held(work);
        for (size_t i = 0; i < texels_in(view->area); i++)
            view->loose[i] = 1;
        shut_outside(work, view->loose, NULL);
        if (!su_let_slump(work->surface, view))
            break;
        bool goes_on = spills(work);
        TRY(keep(work, view->area));
        if (!goes_on)
            break;
    }
    if (is_loose(work->surface) && work->pass->kind == STROKE_PRESS)
        TRY(hold(work, work->surface->depth, true));
    return SUNDER_OK;
}

static bool is_within_trace(const stroke *pass, const quilt *all)
{
    if (pass->deformer->desc.trace_length == 0)
        return true;
    double least = DBL_MAX;
    for (int end = 0; end < 2; end++) {
        dvec3 at = pass->ends[end].position;
        least = minimum(least, at.y - su_quilt_ground_range(all, (box){at, at}).y);
    }
    return is_traced(pass, least - pass->surface->info.depth);
}

sunder_result su_press_terrain(const stroke *pass)
{
    sunder_surface *own = pass->surface;
    quilt *all = &own->snow->pressed;
    double texels = 1 / own->info.texel;
    dvec2 ground = su_quilt_ground_range(all, pass->reach),
          centre = terrain_texel(own, box_centre(pass->reach));
    if (pass->reach.min.y > ground.y + all->peak || !is_within_trace(pass, all))
        return SUNDER_OK;
    furrow work = {pass,
                   own,
                   all,
                   {.x = texel_at(centre.x), .y = texel_at(centre.y)},
                   .floor = ground.x,
                   .may_dip = (ground.y - pass->reach.min.y) * texels > SHALLOW};
    dvec3 origin =
        add_scaled(terrain_point(own, (dvec2){work.motion.x, work.motion.y}), unit_axis(1), ground.x);
    TRY(su_place_mould(pass, (affine){affine_scaling(texels).linear, scale(origin, -texels)}, &work.motion));
    float headroom = pass->rim ? HEADROOM * own->depth : own->depth, highest;
    work.motion.top = (float)((ground.y - ground.x) * texels + maximum(headroom, all->peak * texels));
    work.motion.hem = headroom / pass->skirt;
    work.print = rect_shared(su_footprint(&work.motion, &highest), all->bounds);
    if (is_empty(work.print) || highest < 0)
        return SUNDER_OK;

    rect wanted = rect_grown(work.print, pass->rim + 1);
    wanted.height =
        most_of(wanted.height, pass->rim + 2 + aligned(work.print.height + BLOCK_HEIGHT - 1, BLOCK_HEIGHT));
    TRY(open_furrow(&work, wanted, true));
    if (pass->sums)
        FOR_PLOTS (next, all)
            measure_bearing(&work, next);
    if (pass->kind == STROKE_PROBE)
        return SUNDER_OK;
    if (is_loose(own))
        TRY(hold(&work, letting_go_height(own), false));
    if (pass->kind != STROKE_PRESS)
        return pass->kind == STROKE_LEAVE ? settle_terrain(&work) : SUNDER_OK;
    TRY(dig_and_heap(&work));
    return su_is_too_steep(own, &work.view) ? settle_terrain(&work) : SUNDER_OK;
}
