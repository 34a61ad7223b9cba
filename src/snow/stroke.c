// The steps of a stroke that are the same on terrains and on meshes.
#include "snow/stroke.h"

#include "snow/gait.h"

// The number of zeros before and after each of a window's arrays, since kernels read a little past them.
#define WINDOW_PADDING 8

// Slumping ends when no flow is above this fraction of the talus, or after this many cell updates.
#define SETTLED_FLOW 0.05f
#define MAX_SLUMP_CELLS 2e8

// With a `bow_wave` of 1, no snow lands further behind than the rim's width divided by this.
#define MAX_RIM_BIAS 4

sunder_result su_open_window(sunder_snow *snow, float_array *cells, rect wanted, snow_window *window)
{
    int32_t left = align_down(wanted.x, BLOCK_WIDTH);
    window->area = (rect){left, wanted.y, align_up(rect_right(wanted) - left, BLOCK_WIDTH),
                          align_up(wanted.height, BLOCK_HEIGHT)};
    size_t count = texels_in(window->area);
    TRY(RESERVE(&snow->memory, cells, 5 * (count + WINDOW_PADDING) + 2 * WINDOW_PADDING));
    // Loads that straddle a cache line are slow.
    float *next = cells->items + (0 - (uintptr_t)cells->items) / sizeof(float) % WINDOW_PADDING;
    float **arrays[] = {&window->levels, &window->compaction, &window->ceiling, &window->displaced,
                        &window->scratch};
    for (int i = 0; i < 5; i++, next += WINDOW_PADDING + count) {
        memset(next, 0, WINDOW_PADDING * sizeof *next);
        *arrays[i] = next + WINDOW_PADDING;
    }
    for (size_t i = 0; i < count; i++)
        window->ceiling[i] = SNOW_INFINITY;
    return SUNDER_OK;
}

sunder_result su_transform_shape(const snow_stroke *stroke, affine to_window, shape_sweep *sweep)
{
    sunder_snow *snow = stroke->surface->snow;
    const sunder_deformer *deformer = stroke->deformer;
    uint32_t count = deformer->shape.points.count;
    TRY(RESERVE(&snow->memory, &snow->points, 2 * (size_t)count));
    for (uint32_t end = 0; end < 2; end++) {
        affine to_points = affine_mul(to_window, affine_from_transform(&stroke->ends[end]));
        sunder_vec3 *points = snow->points.items + (size_t)end * count;
        for (uint32_t i = 0; i < count; i++) {
            dvec3 point = to_dvec3(deformer->shape.points.items[i]);
            point = stroke->blends[end] < 1
                        ? lerp(to_dvec3(deformer->previous_points[i]), point, stroke->blends[end])
                        : point;
            points[i] = to_vec3(affine_point(&to_points, point));
        }
    }
    sweep->shape = &deformer->shape;
    sweep->from = snow->points.items;
    sweep->to = snow->points.items + count;
    sweep->scale = (float)(length(to_window.linear.x) * stroke->ends[1].scale);
    sweep->wall_slope = stroke->wall_slope;
    if (stroke->kind == STROKE_PRESS)
        su_lift_swinging_points(deformer, stroke->surface->info.depth / stroke->ends[1].scale, sweep->scale,
                                snow->points.items);
    return SUNDER_OK;
}

static void mirror_points(const snow_stroke *stroke)
{
    sunder_vec3 *points = stroke->surface->snow->points.items;
    for (uint32_t i = 0; i < 2 * stroke->deformer->shape.points.count; i++)
        points[i].y = -points[i].y;
}

// The top is the underside of the mirror image. Outside the silhouette, the two sets of walls have equal and
// opposite slopes, so their mean is the silhouette's height.
void su_rasterize_top(const snow_stroke *stroke, shape_sweep sweep, const snow_window *window, rect part)
{
    snow_window mirrored = {window->area, .ceiling = window->displaced};
    for (size_t i = 0; i < texels_in(window->area); i++)
        window->displaced[i] = SNOW_INFINITY;
    sweep.top = SNOW_INFINITY;
    sweep.is_mirrored = true;
    mirror_points(stroke);
    su_rasterize_sweep(stroke->surface->snow->kernels, &sweep, &mirrored, part);
    mirror_points(stroke);
    for (size_t i = 0; i < texels_in(window->area); i++)
        window->displaced[i] =
            (float)maximum(-window->displaced[i], (window->ceiling[i] - window->displaced[i]) / 2);
}

void su_blur_displaced(const snow_stroke *stroke, const snow_window *window, const matrix *to_window,
                       int32_t first_row, int32_t row_count)
{
    enum {
        MIDDLE = MAX_RIM + BLOCK_HEIGHT
    };
    float taps[2][2 * MIDDLE + 1], unit = 1 / (float)(stroke->rim + 1);
    dvec3 centre = box_centre(stroke->deformer->shape.bounds);
    dvec3 direction = matrix_apply(
        to_window, sub(transform_point(&stroke->ends[1], centre), transform_point(&stroke->ends[0], centre)));
    sunder_vec3 bias =
        to_vec3(scale(normalize(direction), MAX_RIM_BIAS * stroke->surface->substance.bow_wave));
    for (int32_t tap = -stroke->rim - BLOCK_HEIGHT; tap <= stroke->rim + BLOCK_HEIGHT; tap++) {
        float offset = (float)tap * unit, bell = (float)maximum(1 - offset * offset, 0);
        taps[0][MIDDLE + tap] = bell * (float)maximum(1 + bias.x * offset, 0);
        taps[1][MIDDLE + tap] = bell * (float)maximum(1 + bias.z * offset, 0);
    }
    stroke->surface->snow->kernels->blur(
        &(blur_job){window, first_row, row_count, stroke->rim, {taps[0] + MIDDLE, taps[1] + MIDDLE}});
}

bool su_is_too_steep(const sunder_surface *surface, const snow_window *window)
{
    float steepest = 0;
    if (surface->talus < SNOW_INFINITY)
        surface->snow->kernels->find_steepest(&(slump_job){window, surface->talus, &steepest});
    return steepest > max_stable_step(surface);
}

bool su_slump(const sunder_surface *surface, const snow_window *window)
{
    size_t count = texels_in(window->area), width = (size_t)window->area.width, rounds = 0;
    for (size_t i = 0; i < count; i += width)
        window->displaced[i] = window->displaced[i + width - 1] = 0;
    memset(window->displaced, 0, width * sizeof *window->displaced);
    memset(window->displaced + count - width, 0, width * sizeof *window->displaced);
    for (float flow = SNOW_INFINITY; flow > SETTLED_FLOW * surface->talus + surface->tiles.step &&
                                     (double)(rounds * count) < MAX_SLUMP_CELLS;
         rounds++)
        surface->snow->kernels->slump(&(slump_job){window, SETTLED_SLOPE_FRACTION * surface->talus, &flow});
    return rounds > 1;
}

// The pressure rises with sinkage as in Bekker's law, with an exponent of 1.
void su_add_contact_texel(const snow_stroke *stroke, const sunder_surface *surface, float level,
                          float ceiling, double area, dvec3 ground, dvec3 normal)
{
    if (!is_touched(level, ceiling))
        return;
    contact_sums *sums = stroke->sums;
    double texel = surface->info.texel, remaining = clamp(ceiling, 0, level),
           sunk = maximum(surface->depth - remaining, 0);
    area *= square(texel);
    double force = area * (0.1 + sunk / surface->depth);
    dvec3 arm = add_scaled(ground, normal, remaining * texel);
    sums->surface = surface;
    sums->volume += (level - remaining) * texel * area;
    sums->overlap = maximum(sums->overlap, (level - remaining) * texel);
    sums->area += area;
    sums->sinkage += sunk * texel * area;
    sums->force += force;
    sums->arm = add_scaled(sums->arm, arm, force);
    sums->normal = add_scaled(sums->normal, normal, force);
    sums->spread = tensor_add_outer(sums->spread, arm, force);
}
