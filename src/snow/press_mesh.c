// Applies a stroke to a mesh, or to a mixed group. The texels near the deformer become samples with 3D
// positions. Samples with similar normals are projected onto one 2D window, so the kernels can ignore UV
// seams and borders. The underside is rasterised in that window, and each sample finds its ceiling by
// marching along its own normal.
#include "snow/texel_samples.h"

#include "geometry/polygon.h"

// The cosine of 60 degrees: the largest angle between a sample's normal and its window's.
#define WINDOW_CONE 0.5
#define MAX_WINDOWS 12

// The underside is rasterised this many times finer than the texels, since samples fall between its cells.
#define SUPERSAMPLING 2

// A sample fully takes the slumped window's level once that has changed by this fraction of the talus.
#define SLUMP_BLEND_RANGE 0.1f

// A sample this many texels from a cell's mean ground height is on another layer of the mesh.
#define LAYER_TOLERANCE 4

typedef struct mesh_stroke {
    const snow_stroke *stroke;
    sunder_surface *surface;
    sunder_snow *snow;
    dvec3 origin;
    matrix to_window; // A rotation.
    box ground;       // Bounds the projected samples, in the window's space.
    snow_window row;  // A list in the form of a window, with one cell for each projected sample.
    snow_window window;
    bool dips; // The deformer is below some samples, and the window's `displaced` has its top.
    bool has_dug;
} mesh_stroke;

// Among the unassigned samples that the deformer may reach, returns the one whose snow is nearest its centre.
static const texel_sample *find_seed_sample(const mesh_stroke *state)
{
    const sunder_surface *surface = state->surface;
    const texel_sample *seed = NULL;
    double min_distance = DBL_MAX, peak = su_max_sample_height(&state->snow->group) / surface->info.texel;
    dvec3 half = scale(box_extent(state->stroke->bounds), 0.5 / surface->info.texel);
    for (const texel_sample *next = state->snow->samples.items; next < END_OF(state->snow->samples); next++) {
        dvec3 point = to_dvec3(next->point),
              top = add_scaled(point, to_dvec3(next->normal), peak * next->coverage);
        double distance = length_squared(add_scaled(point, to_dvec3(next->normal), surface->depth));
        if (!next->done && distance < min_distance &&
            boxes_overlap(box_including((box){point, point}, top), (box){negate(half), half})) {
            min_distance = distance;
            seed = next;
        }
    }
    return seed;
}

static texel_sample *projected_sample(const mesh_stroke *state, uint32_t index)
{
    return &state->snow->samples.items[state->snow->projected.items[index]];
}

// Picks the unassigned samples that face `up`, rotates their points and normals into the window's space, and
// loads their levels. The row's `scratch` keeps the original levels.
static sunder_result project_samples(mesh_stroke *state, dvec3 up)
{
    sunder_snow *snow = state->snow;
    dvec3 tangent = axes_from_normal(up).u;
    state->to_window = matrix_transpose((matrix){tangent, up, cross(tangent, up)});
    state->ground = empty_box();
    snow->projected.count = 0;
    for (uint32_t i = 0; i < snow->samples.count; i++) {
        texel_sample *sample = &snow->samples.items[i];
        if (sample->done || dot(to_dvec3(sample->normal), up) < WINDOW_CONE)
            continue;
        TRY(PUSH(&snow->memory, &snow->projected, i));
        sample->done = true;
        sample->point = to_vec3(matrix_apply(&state->to_window, to_dvec3(sample->point)));
        sample->normal = to_vec3(matrix_apply(&state->to_window, to_dvec3(sample->normal)));
        state->ground = box_including(state->ground, to_dvec3(sample->point));
    }
    TRY(su_open_window(snow, &snow->cells[1],
                       (rect){0, 0, (int32_t)snow->projected.count / BLOCK_HEIGHT + 1, 1}, &state->row));
    for (uint32_t i = 0; i < texels_in(state->row.area); i++) {
        const texel_sample *sample = i < snow->projected.count ? projected_sample(state, i) : NULL;
        dvec2 stored = sample ? su_read_sample(&snow->group, sample) : (dvec2){0, 0};
        state->row.levels[i] = state->row.scratch[i] = (float)stored.x;
        state->row.compaction[i] = (float)stored.y;
        state->row.ceiling[i] = sample ? SNOW_INFINITY : 0;
    }
    return SUNDER_OK;
}

// The four cells around a point of a window, and their bilinear weights.
typedef struct bilinear_tap {
    size_t cells[4];
    float weights[4];
} bilinear_tap;

static bilinear_tap bilinear_tap_at(const snow_window *window, float x, float z)
{
    int32_t column = floor_texel(x), row = floor_texel(z);
    size_t first = cell_index(window, column, row), width = (size_t)window->area.width;
    float right = x - (float)column, down = z - (float)row;
    return (bilinear_tap){{first, first + 1, first + width, first + width + 1},
                          {(1 - right) * (1 - down), right * (1 - down), (1 - right) * down, right * down}};
}

static inline float gather_cells(bilinear_tap at, const float *cells)
{
    float sum = 0;
    for (int i = 0; i < 4; i++)
        sum += cells[at.cells[i]] * at.weights[i];
    return sum;
}

static inline void scatter_to_cells(bilinear_tap at, float *cells, float value)
{
    for (int i = 0; i < 4; i++)
        cells[at.cells[i]] += value * at.weights[i];
}

// Marches along a sample's normal, and returns the level at which it meets the underside. Returns
// SNOW_INFINITY if that is above `max_level`.
static float march_to_ceiling(const mesh_stroke *state, const texel_sample *sample, float max_level,
                              float highest)
{
    const snow_window *fine = &state->window;
    dvec3 start = scale(to_dvec3(sample->point), SUPERSAMPLING),
          ray = scale(to_dvec3(sample->normal), SUPERSAMPLING * sample->coverage * max_level);
    box ray_bounds = box_including((box){start, start}, add(start, ray));
    rect inner = {fine->area.x, fine->area.y, fine->area.width - 1, fine->area.height - 1};
    if (ray_bounds.max.x < inner.x || ray_bounds.min.x > rect_right(inner) || ray_bounds.max.z < inner.y ||
        ray_bounds.min.z > rect_bottom(inner) || ray_bounds.min.y > highest)
        return SNOW_INFINITY;
    int steps = 1 + (int)maximum(fabs(ray.x), fabs(ray.z));
    double previous_room = 0;
    for (int step = 0; step <= steps; step++) {
        sunder_vec3 at = to_vec3(add_scaled(start, ray, (double)step / steps));
        if (!rect_has(inner, floor_texel(at.x), floor_texel(at.z))) {
            previous_room = SNOW_INFINITY;
            continue;
        }
        bilinear_tap around = bilinear_tap_at(fine, at.x, at.z);
        double room = gather_cells(around, fine->ceiling) - at.y;
        if (room <= 0) {
            double fraction = step ? (step + room / (previous_room - room)) / steps : 0;
            float buried =
                state->dips ? ((float)start.y - gather_cells(around, fine->displaced)) / SUPERSAMPLING : 0;
            return start.y + ray.y * fraction > highest
                       ? SNOW_INFINITY
                       : (float)maximum(fraction * max_level, buried_ceiling(state->stroke, buried));
        }
        previous_room = room;
    }
    return SNOW_INFINITY;
}

static rect texels_under_box(box bounds, double factor)
{
    return rect_within((dvec2){bounds.min.x * factor, bounds.min.z * factor},
                       (dvec2){bounds.max.x * factor, bounds.max.z * factor});
}

// Whether the deformer's underside is more than MIN_BURIED_DEPTH below the ground at some sample.
static bool is_below_a_sample(const mesh_stroke *state)
{
    const snow_window *fine = &state->window;
    for (uint32_t i = 0; i < state->snow->projected.count; i++) {
        sunder_vec3 point = projected_sample(state, i)->point;
        int32_t x = floor_texel(SUPERSAMPLING * point.x), y = floor_texel(SUPERSAMPLING * point.z);
        if (rect_has(fine->area, x, y) &&
            fine->ceiling[cell_index(fine, x, y)] < SUPERSAMPLING * (point.y - MIN_BURIED_DEPTH))
            return true;
    }
    return false;
}

// Finds each projected sample's ceiling: under the whole sweep, or without `swept` under its end only.
static sunder_result find_ceilings(mesh_stroke *state, bool swept)
{
    const snow_stroke *stroke = state->stroke;
    const sunder_surface *surface = state->surface;
    double peak = su_max_sample_height(&state->snow->group) / surface->info.texel;
    float max_level = (float)maximum(HEADROOM * surface->depth, peak), highest;
    shape_sweep sweep = {.top = SUPERSAMPLING * ((float)state->ground.max.y + max_level),
                         .wall_width = SUPERSAMPLING * max_level / stroke->wall_slope};
    matrix linear = matrix_scale(state->to_window, SUPERSAMPLING / surface->info.texel);
    TRY(su_transform_shape(stroke, (affine){linear, negate(matrix_apply(&linear, state->origin))}, &sweep));
    sweep.from = swept ? sweep.from : sweep.to;
    rect print = rect_intersect(su_sweep_footprint(&sweep, &highest),
                                texels_under_box(box_expand(state->ground, max_level + 1), SUPERSAMPLING));
    print = rect_empty(print) ? (rect){0} : print;
    TRY(su_open_window(state->snow, &state->snow->cells[0], rect_expand(print, 1), &state->window));
    su_rasterize_sweep(state->snow->kernels, &sweep, &state->window, print);
    state->dips = is_below_a_sample(state);
    if (state->dips)
        su_rasterize_top(stroke, sweep, &state->window, print);
    for (uint32_t i = 0; i < state->snow->projected.count; i++)
        state->row.ceiling[i] =
            apply_strength(stroke, march_to_ceiling(state, projected_sample(state, i), max_level, highest));
    return SUNDER_OK;
}

// Opens a zeroed window, at the texels' resolution, around the projected samples.
static sunder_result open_flat_window(mesh_stroke *state)
{
    TRY(su_open_window(state->snow, &state->snow->cells[0],
                       rect_expand(texels_under_box(state->ground, 1), state->stroke->rim + 3),
                       &state->window));
    size_t bytes = texels_in(state->window.area) * sizeof(float);
    memset(state->window.levels, 0, bytes);
    memset(state->window.ceiling, 0, bytes);
    memset(state->window.displaced, 0, bytes);
    return SUNDER_OK;
}

static bilinear_tap sample_tap(const mesh_stroke *state, uint32_t index)
{
    return bilinear_tap_at(&state->window, projected_sample(state, index)->point.x,
                           projected_sample(state, index)->point.z);
}

static double sum_sample_volume(const mesh_stroke *state, const float *heights)
{
    double sum = 0;
    for (uint32_t i = 0; i < state->snow->projected.count; i++)
        sum += (double)heights[i] * projected_sample(state, i)->area;
    return sum;
}

// Like the kernel measure_clumps(), for the projected samples.
static sunder_result measure_sample_clumps(const mesh_stroke *state, dig_job *job)
{
    float_array *gaps = &state->snow->cells[2];
    TRY(RESERVE(&state->snow->memory, gaps, job->count));
    job->clump_gaps = gaps->items;
    for (uint32_t i = 0; i < job->count; i++) {
        float top = i < state->snow->projected.count ? projected_sample(state, i)->clump_height : 0;
        gaps->items[i] = (float)clamp(job->depth + top - state->row.levels[i], 0, top);
    }
    return SUNDER_OK;
}

static sunder_result dig_and_deposit_mesh(mesh_stroke *state)
{
    const snow_kernels *kernels = state->snow->kernels;
    const snow_window *row = &state->row, *window = &state->window;
    dig_sums sums;
    dig_job job = {row,
                   .count = texels_in(row->area),
                   .depth = state->surface->depth,
                   .compaction = state->surface->substance.compaction,
                   .sums = &sums,
                   .pattern = &state->surface->clumps};
    kernels->dig(&job);
    state->has_dug = sums.deepest >= state->surface->tiles.step;
    if (!state->has_dug || !state->stroke->rim)
        return SUNDER_OK;
    TRY(open_flat_window(state));
    double volume = sum_sample_volume(state, row->displaced), before = sum_sample_volume(state, row->levels);
    for (uint32_t i = 0; i < state->snow->projected.count; i++)
        scatter_to_cells(sample_tap(state, i), window->displaced,
                         row->displaced[i] * projected_sample(state, i)->area);
    su_blur_displaced(state->stroke, window, &state->to_window, BLOCK_HEIGHT / 2,
                      window->area.height - BLOCK_HEIGHT);
    for (uint32_t i = 0; i < state->snow->projected.count; i++)
        row->displaced[i] = gather_cells(sample_tap(state, i), window->displaced);
    TRY(measure_sample_clumps(state, &job));
    double remaining = volume, goal = before + remaining;
    for (int round = 0; round < MAX_DEPOSIT_ROUNDS && remaining > DEPOSIT_TOLERANCE * volume; round++) {
        kernels->weigh_deposit(&job);
        double weight = sum_sample_volume(state, row->displaced);
        for (uint32_t i = 0; job.clump_gaps && i < state->snow->projected.count; i++)
            weight += (double)row->displaced[i] * job.pattern->rate * job.clump_gaps[i] *
                      projected_sample(state, i)->area;
        job.gain = weight > 0 ? clamp_to_float(remaining / weight) : 0;
        kernels->deposit(&job);
        job.clump_gaps = NULL;
        remaining = goal - sum_sample_volume(state, row->levels);
    }
    return SUNDER_OK;
}

// Blocks slumping in cells where one layer of the mesh hides another, by zeroing the area in `displaced`.
static void block_layered_cells(const mesh_stroke *state)
{
    const snow_window *window = &state->window;
    memset(window->scratch, 0, texels_in(window->area) * sizeof *window->scratch);
    for (uint32_t i = 0; i < state->snow->projected.count; i++) {
        const texel_sample *sample = projected_sample(state, i);
        scatter_to_cells(sample_tap(state, i), window->scratch, sample->point.y * sample->area);
    }
    for (uint32_t i = 0; i < state->snow->projected.count; i++) {
        const texel_sample *sample = projected_sample(state, i);
        bilinear_tap at = sample_tap(state, i);
        for (int k = 0; k < 4 && sample->area > 0; k++) {
            float *area = &window->displaced[at.cells[k]];
            if (fabsf(sample->point.y * *area - window->scratch[at.cells[k]]) > LAYER_TOLERANCE * *area)
                *area = 0;
        }
    }
}

// Averages the samples' levels and ceilings into a flat window. Afterwards its `compaction` holds a copy of
// the levels, and `displaced` is 1 in each cell that has samples.
static sunder_result resample_levels_to_window(mesh_stroke *state)
{
    const snow_window *row = &state->row, *window = &state->window;
    TRY(open_flat_window(state));
    for (uint32_t i = 0; i < state->snow->projected.count; i++) {
        bilinear_tap at = sample_tap(state, i);
        float area = projected_sample(state, i)->area;
        scatter_to_cells(at, window->levels, row->levels[i] * area);
        scatter_to_cells(at, window->ceiling,
                         (float)minimum(row->ceiling[i], row->levels[i] + state->surface->depth) * area);
        scatter_to_cells(at, window->displaced, area);
    }
    block_layered_cells(state);
    for (size_t i = 0; i < texels_in(window->area); i++) {
        float unit = window->displaced[i] > 1e-6f ? 1 / window->displaced[i] : 0;
        window->compaction[i] = window->levels[i] *= unit;
        window->ceiling[i] *= unit;
        window->displaced[i] = unit > 0 ? 1.0f : 0.0f;
    }
    return SUNDER_OK;
}

// Like su_hold_window(), for the projected samples. Only a granular surface has held texels.
static sunder_result hold_samples(const mesh_stroke *state, float height, bool held)
{
    for (uint32_t i = 0; is_granular(state->surface) && i < state->snow->projected.count; i++) {
        const texel_sample *sample = projected_sample(state, i);
        if (state->row.ceiling[i] < height)
            TRY(su_hold_texel(&surface_of_sample(&state->snow->group, sample)->tiles, &state->snow->undo,
                              sample->x, sample->y, held));
    }
    return SUNDER_OK;
}

// Slumps the levels in a flat window, and blends the result back into the samples.
static sunder_result slump_mesh(mesh_stroke *state)
{
    const snow_window *row = &state->row, *window = &state->window;
    TRY(state->stroke->kind == STROKE_PRESS ? find_ceilings(state, false) : SUNDER_OK);
    for (uint32_t i = 0; i < state->snow->projected.count; i++) {
        const texel_sample *sample = projected_sample(state, i);
        if (is_granular(state->surface) &&
            is_held(
                su_find_tile(&surface_of_sample(&state->snow->group, sample)->tiles, sample->x, sample->y),
                sample->x, sample->y))
            row->ceiling[i] = row->levels[i];
        else if (state->stroke->kind == STROKE_LIFT)
            row->ceiling[i] = SNOW_INFINITY;
    }
    TRY(resample_levels_to_window(state));
    if (!su_slump(state->surface, window))
        return SUNDER_OK;
    double gained = 0, weight = 0;
    for (uint32_t i = 0; i < state->snow->projected.count; i++) {
        bilinear_tap at = sample_tap(state, i);
        float open = gather_cells(at, window->displaced), level = gather_cells(at, window->levels);
        float slumped = fabsf(level - gather_cells(at, window->compaction));
        float blend =
            open > 0.1f ? (float)minimum(slumped / (SLUMP_BLEND_RANGE * state->surface->talus), 1) : 0;
        double limit = maximum(row->ceiling[i], row->levels[i]);
        float change = blend > 0 ? blend * ((float)minimum(level / open, limit) - row->levels[i]) : 0;
        row->levels[i] += change;
        row->displaced[i] = blend;
        gained += change * projected_sample(state, i)->area;
        weight += blend * projected_sample(state, i)->area;
    }
    // Resampling must conserve the volume.
    for (uint32_t i = 0; weight > 0 && i < state->snow->projected.count; i++)
        row->levels[i] = (float)maximum(row->levels[i] - row->displaced[i] * gained / weight, 0);
    return SUNDER_OK;
}

static sunder_result store_samples(const mesh_stroke *state)
{
    matrix from_window = matrix_scale(matrix_transpose(state->to_window), state->surface->info.texel);
    snow_tile *last = NULL;
    for (uint32_t i = 0; i < state->snow->projected.count; i++) {
        const texel_sample *sample = projected_sample(state, i);
        if (fabsf(state->row.levels[i] - state->row.scratch[i]) < state->surface->tiles.step / 2)
            continue;
        TRY(su_write_sample(&state->snow->group, sample,
                            (dvec2){state->row.levels[i], state->row.compaction[i]},
                            add(state->origin, matrix_apply(&from_window, to_dvec3(sample->point))), &last));
    }
    return SUNDER_OK;
}

static sunder_result press_samples(mesh_stroke *state)
{
    const snow_stroke *stroke = state->stroke;
    matrix from_window = matrix_transpose(state->to_window);
    TRY(find_ceilings(state, true));
    for (uint32_t i = 0; stroke->sums && i < state->snow->projected.count; i++) {
        const texel_sample *sample = projected_sample(state, i);
        dvec3 ground =
            add_scaled(sub(state->origin, stroke->ends[1].position),
                       matrix_apply(&from_window, to_dvec3(sample->point)), state->surface->info.texel);
        su_add_contact_texel(stroke, state->surface, state->row.levels[i], state->row.ceiling[i],
                             sample->area, ground, matrix_apply(&from_window, to_dvec3(sample->normal)));
        if (is_touched(state->row.levels[i], state->row.ceiling[i]))
            stroke->sums->surface = surface_of_sample(&state->snow->group, sample);
    }
    if (stroke->kind == STROKE_PROBE)
        return SUNDER_OK;
    TRY(hold_samples(state, release_height(state->surface), false));
    if (stroke->kind == STROKE_RELEASE)
        return SUNDER_OK;
    TRY(stroke->kind == STROKE_PRESS ? dig_and_deposit_mesh(state) : SUNDER_OK);
    if (is_granular(state->surface) || (state->has_dug && state->surface->talus < SNOW_INFINITY))
        TRY(slump_mesh(state));
    TRY(store_samples(state));
    return hold_samples(state, state->surface->depth, true);
}

sunder_result su_press_mesh(const snow_stroke *stroke)
{
    sunder_surface *surface = stroke->surface;
    mesh_stroke state = {stroke, surface, surface->snow, .origin = box_centre(stroke->bounds)};
    TRY(su_gather_samples(stroke, state.origin));
    const texel_sample *seed;
    for (int round = 0;
         round < MAX_WINDOWS && surface->snow->samples.count && (seed = find_seed_sample(&state)); round++) {
        dvec3 up = normalize(to_dvec3(seed->normal)),
              ground = add_scaled(state.origin, to_dvec3(seed->point), surface->info.texel);
        double height =
            minimum(dot(stroke->ends[0].position, up), dot(stroke->ends[1].position, up)) - dot(ground, up);
        TRY(project_samples(&state, up));
        TRY(is_in_trace_range(stroke, height - surface->info.depth) ? press_samples(&state) : SUNDER_OK);
    }
    return SUNDER_OK;
}
