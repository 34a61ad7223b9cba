// Applies a stroke to a group of terrains. Each window is a rectangle of the group's texels.
#include "snow/stroke.h"

// If slumping reaches a window's border, the window grows by this many texels, up to this many times.
#define SPILL_MARGIN 8
#define MAX_SPILL_ROUNDS 24

// Slumping has reached a cell if it changed the level by this fraction of the talus.
#define SPILL_THRESHOLD 0.05

typedef struct terrain_stroke {
    const snow_stroke *stroke;
    sunder_surface *surface;
    surface_group *group;
    shape_sweep sweep;
    double floor; // The height from which the sweep is measured.
    bool may_dip; // The deformer may reach below the ground.
    rect print;   // The texels under the deformer and its sloped walls.
    snow_window window;
} terrain_stroke;

// Sets the cells that lie on no terrain to `values`, or to 0 if that is NULL.
static void fill_outside_terrains(const terrain_stroke *state, float *cells, const float *values)
{
    const snow_window *window = &state->window;
    bool is_inside = rect_contains(state->surface->info.bounds, window->area);
    for (int32_t y = window->area.y; !is_inside && y < rect_bottom(window->area); y++)
        for (int32_t x = window->area.x; x < rect_right(window->area); x++)
            if (!su_find_group_member(state->group, x, y))
                cells[cell_index(window, x, y)] = values ? values[cell_index(window, x, y)] : 0;
}

// A deformer that passes under the ground, as under a bridge, must not dig the snow above it.
static void raise_ceiling_where_buried(const terrain_stroke *state)
{
    const snow_window *window = &state->window;
    const float *ground = state->group->has_height_map ? window->scratch : NULL;
    size_t count = texels_in(window->area);
    int dips = 0; // A bool would keep the loops from being vectorised.
    for (size_t i = 0; ground && i < count; i++)
        dips |= window->ceiling[i] + MIN_BURIED_DEPTH < ground[i];
    for (size_t i = 0; !ground && i < count; i++)
        dips |= window->ceiling[i] + MIN_BURIED_DEPTH < 0;
    if (!dips)
        return;
    su_rasterize_top(state->stroke, state->sweep, window, rect_intersect(state->print, window->area));
    for (size_t i = 0; i < count; i++) {
        float base = ground ? ground[i] : 0;
        window->ceiling[i] = (float)maximum(
            window->ceiling[i], base + buried_ceiling(state->stroke, base - window->displaced[i]));
    }
}

// Unpacks a window over `wanted`. With `rasterize` its ceiling is the deformer; otherwise it has none.
static sunder_result load_terrain_window(terrain_stroke *state, rect wanted, bool rasterize)
{
    sunder_surface *surface = state->surface;
    const snow_window *window = &state->window;
    TRY(su_open_window(surface->snow, &surface->snow->cells[0], wanted, &state->window));
    su_prefetch_window(&surface->tiles, window);
    if (rasterize)
        su_rasterize_sweep(surface->snow->kernels, &state->sweep, window,
                           rect_intersect(state->print, window->area));
    su_unpack_group(state->group, window);
    size_t count = texels_in(window->area);
    if (state->group->has_height_map)
        su_fill_group_ground(state->group, window, state->floor);
    if (rasterize && state->may_dip)
        raise_ceiling_where_buried(state);
    for (size_t i = 0; state->group->has_height_map && i < count; i++)
        window->ceiling[i] -= window->scratch[i];
    for (size_t i = 0; state->stroke->deformer->desc.strength < 1 && i < count; i++)
        window->ceiling[i] = apply_strength(state->stroke, window->ceiling[i]);
    fill_outside_terrains(state, window->ceiling, window->levels);
    return SUNDER_OK;
}

// Like su_hold_window(), over all the members.
static sunder_result hold_terrain_texels(const terrain_stroke *state, float height, bool held)
{
    FOR_SURFACES (member, state->group) {
        snow_window local = window_in_member(member, &state->window);
        TRY(su_hold_window(&member->surface->tiles, &member->surface->snow->undo, &local, height, held));
    }
    return SUNDER_OK;
}

static void measure_terrain_contact(const terrain_stroke *state, const group_member *member)
{
    const sunder_surface *surface = state->surface;
    const snow_window *window = &state->window;
    size_t width = (size_t)window->area.width;
    rect part = rect_intersect(state->print, member->bounds);
    for (int32_t y = part.y; y < rect_bottom(part); y++) {
        for (int32_t x = part.x; x < rect_right(part); x++) {
            size_t cell = cell_index(window, x, y);
            if (!is_touched(window->levels[cell], window->ceiling[cell]))
                continue;
            dvec3 ground = terrain_point(surface, (dvec2){x, y}), normal = unit_axis(1);
            if (state->group->has_height_map) {
                const float *at = window->scratch + cell;
                ground.y = state->floor + *at * surface->info.texel;
                normal = normalize((dvec3){at[-1] - at[1], 2, *(at - width) - at[width]});
            }
            su_add_contact_texel(state->stroke, member->surface, window->levels[cell], window->ceiling[cell],
                                 1, sub(ground, state->stroke->ends[1].position), normal);
        }
    }
}

// Digs the print, deposits the displaced snow as a rim, and stores the result.
static sunder_result dig_and_deposit_terrain(const terrain_stroke *state)
{
    const sunder_surface *surface = state->surface;
    const snow_kernels *kernels = surface->snow->kernels;
    const snow_window *window = &state->window;
    size_t width = (size_t)window->area.width;
    int32_t first_row = state->print.y - window->area.y;
    int32_t row_count = align_up(state->print.height, BLOCK_HEIGHT);
    dig_sums sums;
    dig_job job = {window,
                   (size_t)first_row * width,
                   (size_t)row_count * width,
                   surface->depth,
                   surface->substance.compaction,
                   0,
                   &sums,
                   0.6f * surface->tiles.step,
                   &surface->clumps,
                   NULL};
    kernels->dig(&job);
    if (sums.deepest < surface->tiles.step)
        return SUNDER_OK;
    if (!state->stroke->rim)
        return su_pack_group(state->group, window, sums.dug);
    int32_t dug_rows = align_up(sums.dug.height, BLOCK_HEIGHT);
    first_row = min_i32(sums.dug.y - window->area.y, first_row + row_count - dug_rows);
    memset(window->displaced + (size_t)(first_row - 1) * width, 0, width * sizeof *window->displaced);
    memset(window->displaced + (size_t)(first_row + dug_rows) * width, 0, width * sizeof *window->displaced);
    su_blur_displaced(state->stroke, window, &AFFINE_IDENTITY.linear, first_row, dug_rows);
    job.first = 0;
    job.count = texels_in(window->area);
    if (surface->clumps.rate > 0) {
        job.clump_gaps = window->scratch;
        kernels->measure_clumps(&job);
    }
    float remaining = sums.volume;
    bool spread_wide = false;
    for (int round = 0; round < MAX_DEPOSIT_ROUNDS && remaining > DEPOSIT_TOLERANCE * sums.volume; round++) {
        kernels->weigh_deposit(&job);
        job.gain = sums.weight > 0 ? remaining / sums.weight : 0;
        kernels->deposit(&job);
        job.clump_gaps = NULL;
        remaining -= sums.deposited;
        spread_wide |= job.gain * MIN_DEPOSIT_WEIGHT * sums.volume > surface->tiles.step / 2;
    }
    rect changed = rect_expand(spread_wide ? state->print : sums.dug, state->stroke->rim);
    return su_pack_group(state->group, window, changed);
}

// Whether a border cell, which cannot slump, is now too steep beside an inner cell that did slump.
static bool spills_at(const terrain_stroke *state, int32_t x, int32_t y, int32_t inner_x, int32_t inner_y)
{
    const sunder_surface *surface = state->surface;
    const group_member *inner;
    float level = state->window.levels[cell_index(&state->window, inner_x, inner_y)];
    return fabsf(level - state->window.levels[cell_index(&state->window, x, y)]) > max_stable_step(surface) &&
           su_find_group_member(state->group, x, y) &&
           (inner = su_find_group_member(state->group, inner_x, inner_y)) &&
           fabs(level - su_read_member_texel(inner, inner_x, inner_y).x) > SPILL_THRESHOLD * surface->talus;
}

static bool spills_over_border(const terrain_stroke *state)
{
    rect inner = rect_expand(state->window.area, -1);
    int32_t right = rect_right(inner), bottom = rect_bottom(inner);
    bool found = false;
    for (int32_t x = inner.x; x < right; x++)
        found |= spills_at(state, x, inner.y - 1, x, inner.y) || spills_at(state, x, bottom, x, bottom - 1);
    for (int32_t y = inner.y; y < bottom; y++)
        found |= spills_at(state, inner.x - 1, y, inner.x, y) || spills_at(state, right, y, right - 1, y);
    return found;
}

// Returns the area to slump. In firm snow, which seldom slumps, that is only the rows that are too steep.
static rect unsettled_area(const terrain_stroke *state)
{
    const snow_window *window = &state->window;
    rect area = rect_expand(state->print, state->stroke->rim + 1), found = {0};
    if (is_granular(state->surface))
        return area;
    for (int32_t y = window->area.y; y < rect_bottom(window->area); y += BLOCK_HEIGHT) {
        snow_window band = {
            rect_intersect((rect){window->area.x, y, window->area.width, BLOCK_HEIGHT + 1}, window->area),
            .levels = window->levels + cell_index(window, window->area.x, y)};
        found = su_is_too_steep(state->surface, &band) ? rect_union(found, band.area) : found;
    }
    return rect_intersect(found, area);
}

// Slumps the snow around the print. The deformer holds snow back only at the end of its stroke.
static sunder_result slump_terrain(terrain_stroke *state)
{
    rect area = unsettled_area(state);
    state->sweep.from = state->sweep.to;
    for (int round = 0; round < MAX_SPILL_ROUNDS && !rect_empty(area); round++) {
        area =
            rect_intersect(rect_expand(area, round ? SPILL_MARGIN : 2), rect_expand(state->group->bounds, 1));
        TRY(load_terrain_window(state, area, state->stroke->kind == STROKE_PRESS));
        const snow_window *window = &state->window;
        if (is_granular(state->surface)) {
            FOR_SURFACES (member, state->group) {
                snow_window local = window_in_member(member, window);
                su_block_held_texels(&member->surface->tiles, &local);
            }
        }
        for (size_t i = 0; i < texels_in(window->area); i++)
            window->displaced[i] = 1;
        fill_outside_terrains(state, window->displaced, NULL);
        if (!su_slump(state->surface, window))
            break;
        bool spills = spills_over_border(state);
        TRY(su_pack_group(state->group, window, window->area));
        if (!spills)
            break;
    }
    if (is_granular(state->surface) && state->stroke->kind == STROKE_PRESS)
        TRY(hold_terrain_texels(state, state->surface->depth, true));
    return SUNDER_OK;
}

static bool is_within_trace(const snow_stroke *stroke, const surface_group *group)
{
    if (stroke->deformer->desc.trace_length == 0)
        return true;
    double min_distance = DBL_MAX;
    for (int end = 0; end < 2; end++) {
        dvec3 at = stroke->ends[end].position;
        min_distance = minimum(min_distance, at.y - su_group_ground_range(group, (box){at, at}).y);
    }
    return is_in_trace_range(stroke, min_distance - stroke->surface->info.depth);
}

sunder_result su_press_terrain(const snow_stroke *stroke)
{
    sunder_surface *surface = stroke->surface;
    surface_group *group = &surface->snow->group;
    double texels = 1 / surface->info.texel;
    dvec2 ground = su_group_ground_range(group, stroke->bounds),
          centre = terrain_texel(surface, box_centre(stroke->bounds));
    if (stroke->bounds.min.y > ground.y + group->peak || !is_within_trace(stroke, group))
        return SUNDER_OK;
    terrain_stroke state = {stroke, surface, group, .floor = ground.x};
    state.sweep = (shape_sweep){.x = floor_texel(centre.x), .y = floor_texel(centre.y)};
    state.may_dip = (ground.y - stroke->bounds.min.y) * texels > MIN_BURIED_DEPTH;
    dvec3 origin =
        add_scaled(terrain_point(surface, (dvec2){state.sweep.x, state.sweep.y}), unit_axis(1), ground.x);
    TRY(su_transform_shape(stroke, (affine){affine_scaling(texels).linear, scale(origin, -texels)},
                           &state.sweep));
    float headroom = stroke->rim ? HEADROOM * surface->depth : surface->depth, highest;
    state.sweep.top = (float)((ground.y - ground.x) * texels + maximum(headroom, group->peak * texels));
    state.sweep.wall_width = headroom / stroke->wall_slope;
    state.print = rect_intersect(su_sweep_footprint(&state.sweep, &highest), group->bounds);
    if (rect_empty(state.print) || highest < 0)
        return SUNDER_OK;

    rect wanted = rect_expand(state.print, stroke->rim + 1);
    wanted.height = max_i32(wanted.height, stroke->rim + 2 + align_up(state.print.height, BLOCK_HEIGHT));
    TRY(load_terrain_window(&state, wanted, true));
    if (stroke->sums)
        FOR_SURFACES (member, group)
            measure_terrain_contact(&state, member);
    if (stroke->kind == STROKE_PROBE)
        return SUNDER_OK;
    if (is_granular(surface))
        TRY(hold_terrain_texels(&state, release_height(surface), false));
    if (stroke->kind != STROKE_PRESS)
        return stroke->kind == STROKE_LIFT ? slump_terrain(&state) : SUNDER_OK;
    TRY(dig_and_deposit_terrain(&state));
    return su_is_too_steep(surface, &state.window) ? slump_terrain(&state) : SUNDER_OK;
}
