// The steps that terrains and meshes share.
#include "snow/stroke.h"

// Zeros on each side of a window's arrays, which kernels read a little past.
#define GUARD 8

// Slumping ends once no flow is above this share of the talus, or once it has visited so many cells.
#define SETTLED 0.05f
#define MOST_SLUMPING 2e8

// With a full bow wave, nothing is thrown further back than the rim's width over this.
#define FULL_LEAN 4

sunder_result su_open_window(sunder_snow *snow, float_array *cells, rect wanted, window *view)
{
    int32_t left = aligned(wanted.x, BLOCK_WIDTH);
    view->area = (rect){left, wanted.y, aligned(right_of(wanted) - left + BLOCK_WIDTH - 1, BLOCK_WIDTH),
                        aligned(wanted.height + BLOCK_HEIGHT - 1, BLOCK_HEIGHT)};
    size_t count = texels_in(view->area);
    TRY(RESERVE(&snow->memory, cells, 5 * (count + GUARD) + 2 * GUARD));
    // Loads that straddle a cache line are slow.
    float *next = cells->items + (0 - (uintptr_t)cells->items) / sizeof(float) % GUARD;
    float **arrays[] = {&view->levels, &view->packing, &view->ceiling, &view->loose, &view->spare};
    for (int i = 0; i < 5; i++, next += GUARD + count) {
        memset(next, 0, GUARD * sizeof *next);
        *arrays[i] = next + GUARD;
    }
    for (size_t i = 0; i < count; i++)
        view->ceiling[i] = OPEN_SKY;
    return SUNDER_OK;
}

sunder_result su_place_mould(const stroke *pass, affine to_window, sweep *motion)
{
    sunder_snow *snow = pass->surface->snow;
    const sunder_deformer *own = pass->deformer;
    uint32_t count = own->shape.points.count;
    TRY(RESERVE(&snow->memory, &snow->points, 2 * (size_t)count));
    for (uint32_t end = 0; end < 2; end++) {
        affine placed = affine_mul(to_window, affine_from_transform(&pass->ends[end]));
        sunder_vec3 *points = snow->points.items + (size_t)end * count;
        for (uint32_t i = 0; i < count; i++) {
            dvec3 point = to_dvec3(own->shape.points.items[i]);
            point = pass->shares[end] < 1 ? lerp(to_dvec3(own->earlier[i]), point, pass->shares[end]) : point;
            points[i] = to_vec3(affine_point(&placed, point));
        }
    }
    motion->shape = &own->shape;
    motion->from = snow->points.items;
    motion->to = snow->points.items + count;
    motion->scale = (float)(length(to_window.linear.x) * pass->ends[1].scale);
    motion->skirt = pass->skirt;
    return SUNDER_OK;
}

static void mirror_points(const stroke *pass)
{
    sunder_vec3 *points = pass->surface->snow->points.items;
    for (uint32_t i = 0; i < 2 * pass->deformer->shape.points.count; i++)
        points[i].y = -points[i].y;
}

// The top is the underside of the mirror image. Past the outline their skirts cross, at equal slopes.
void su_find_crown(const stroke *pass, sweep motion, const window *view, rect part)
{
    window mirrored = {view->area, .ceiling = view->loose};
    for (size_t i = 0; i < texels_in(view->area); i++)
        view->loose[i] = OPEN_SKY;
    motion.top = OPEN_SKY;
    motion.is_mirrored = true;
    mirror_points(pass);
    su_draw_sweep(pass->surface->snow->kernels, &motion, &mirrored, part);
    mirror_points(pass);
    for (size_t i = 0; i < texels_in(view->area); i++)
        view->loose[i] = (float)maximum(-view->loose[i], (view->ceiling[i] - view->loose[i]) / 2);
}

void su_spread_loose(const stroke *pass, const window *view, const matrix *to_window, int32_t first_row,
                     int32_t row_count)
{
    enum {
        MIDDLE = MAX_RIM + BLOCK_HEIGHT
    };
    float taps[2][2 * MIDDLE + 1], unit = 1 / (float)(pass->rim + 1);
    dvec3 centre = box_centre(pass->deformer->shape.bounds);
    dvec3 way = matrix_apply(
        to_window, sub(transform_point(&pass->ends[1], centre), transform_point(&pass->ends[0], centre)));
    sunder_vec3 lean = to_vec3(scale(normalize(way), FULL_LEAN * pass->surface->substance.bow_wave));
    for (int32_t tap = -pass->rim - BLOCK_HEIGHT; tap <= pass->rim + BLOCK_HEIGHT; tap++) {
        float out = (float)tap * unit, bell = (float)square(maximum(1 - out * out, 0));
        taps[0][MIDDLE + tap] = bell * (float)maximum(1 + lean.x * out, 0);
        taps[1][MIDDLE + tap] = bell * (float)maximum(1 + lean.z * out, 0);
    }
    pass->surface->snow->kernels->blur(
        &(blurring){view, first_row, row_count, pass->rim, {taps[0] + MIDDLE, taps[1] + MIDDLE}});
}

bool su_is_too_steep(const sunder_surface *own, const window *view)
{
    float steepest = 0;
    if (own->talus < OPEN_SKY)
        own->snow->kernels->find_steepest(&(slumping){view, own->talus, &steepest});
    return steepest > steepest_step(own);
}

bool su_let_slump(const sunder_surface *own, const window *view)
{
    size_t count = texels_in(view->area), width = (size_t)view->area.width, rounds = 0;
    for (size_t i = 0; i < count; i += width)
        view->loose[i] = view->loose[i + width - 1] = 0;
    memset(view->loose, 0, width * sizeof *view->loose);
    memset(view->loose + count - width, 0, width * sizeof *view->loose);
    for (float flow = OPEN_SKY;
         flow > SETTLED * own->talus + own->tiles.step && (double)(rounds * count) < MOST_SLUMPING; rounds++)
        own->snow->kernels->slump(&(slumping){view, AT_REST * own->talus, &flow});
    return rounds > 1;
}

// The pressure rises with sinkage as in Bekker's law, with an exponent of 1.
void su_bear(const stroke *pass, const sunder_surface *own, float level, float ceiling, double area,
             dvec3 ground, dvec3 normal)
{
    if (!is_touched(level, ceiling))
        return;
    bearing *sums = pass->sums;
    double texel = own->info.texel, left = clamp(ceiling, 0, level), sunk = maximum(own->depth - left, 0);
    area *= square(texel);
    double force = area * (0.1 + sunk / own->depth);
    dvec3 arm = add_scaled(ground, normal, left * texel);
    sums->surface = own;
    sums->volume += (level - left) * texel * area;
    sums->overlap = maximum(sums->overlap, (level - left) * texel);
    sums->area += area;
    sums->sinkage += sunk * texel * area;
    sums->force += force;
    sums->arm = add_scaled(sums->arm, arm, force);
    sums->normal = add_scaled(sums->normal, normal, force);
    sums->spread = tensor_add_outer(sums->spread, arm, force);
}
