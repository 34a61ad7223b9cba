// One surface is the guide: the coarser, or else the one with the lower angle of repose. It first takes up
// its share of each step as a smooth swell or hollow. The follower, which can hold any shape that the guide
// can, then takes up the rest exactly, and makes good the volume. Both changes fade out over a band beside
// the seam.
#include "snow/stitch.h"

#include "snow/borders.h"
#include "snow/seams.h"
#include "snow/texel_samples.h"

enum {
    FOLLOWER,
    GUIDE
};

// The width of a band, as a multiple of the depth, and within these numbers of its surface's texels.
#define BAND_DEPTHS 1.25
#define MIN_BAND_TEXELS 2
#define MAX_BAND_TEXELS 32

// The guide blurs the steps by this fraction of the run of its slope over the depth, so as to keep its angle.
#define GUIDE_BLUR 0.25

// A surface's border dams the wave that a deformer pushes. The crest that this leaves is cut down to this
// slope.
#define MAX_CREST_SLOPE 0.12

// A heap of this fraction of the depth gets half as much of the volume that the follower has to add.
#define HEAP_RANGE 0.2

// The texels of two surfaces count as alike up to this ratio.
#define ALIKE_TEXEL_RATIO 1.5

// A step under this fraction of the depth is left.
#define STEP_TOLERANCE 0.005

// A step hardly spreads to snow whose level differs by over this fraction of the depth, so a rim's step does
// not change the floor of a print.
#define LEVEL_RANGE 0.4

// A seam is stitched in runs of points that span at most this many of the follower's texels.
#define RUN_TEXELS 64

typedef struct seam_stitch {
    sunder_snow *snow;
    sunder_surface *sides[2];
    double bands[2], blurs[2], depth; // In metres.
    double surplus;                   // The volume that has been added and not yet taken back.

    // The current run, and the side that it is applied to.
    seam_point *first, *end;
    box steps; // Bounds its points that have a step.
    int side;
    dvec3 origin; // Of the samples, in that side's space.
} seam_stitch;

// Moves on to the next run. The first follows one that is empty and at the start of the seam.
static bool next_seam_run(seam_stitch *stitch)
{
    box bounds = empty_box();
    stitch->steps = empty_box();
    for (stitch->first = stitch->end; stitch->end < END_OF(stitch->snow->seam); stitch->end++) {
        bounds = box_including(bounds, stitch->end->position);
        if (box_max_extent(bounds) > RUN_TEXELS * stitch->sides[FOLLOWER]->info.texel)
            break;
        if (stitch->end->step != 0 || stitch->end->given != 0)
            stitch->steps = box_including(stitch->steps, stitch->end->position);
    }
    return stitch->first < stitch->end;
}

static void measure_seam(seam_stitch *stitch)
{
    for (seam_point *at = stitch->snow->seam.items; at < END_OF(stitch->snow->seam); at++) {
        at->step = su_measure_seam_step(stitch->sides, at, at->depths);
        at->step = fabs(at->step) > STEP_TOLERANCE * stitch->depth ? at->step : 0;
    }
}

static dvec3 band_sample_point(const seam_stitch *stitch, const texel_sample *sample)
{
    return add_scaled(stitch->origin, to_dvec3(sample->point), stitch->sides[stitch->side]->info.texel);
}

// In square metres.
static double band_sample_area(const seam_stitch *stitch, const texel_sample *sample)
{
    return sample->coverage > 0
               ? sample->area / sample->coverage * square(stitch->sides[stitch->side]->info.texel)
               : 0;
}

// Fills the snow's `samples` and `band` with the texels of the current side that the run's steps may change.
static sunder_result gather_band(seam_stitch *stitch)
{
    sunder_snow *snow = stitch->snow;
    sunder_surface *surface = stitch->sides[stitch->side];
    box near = box_on_surface(surface, box_expand(stitch->steps, stitch->bands[stitch->side]));
    stitch->origin = box_centre(near);
    TRY(su_begin_surface_group(&snow->group, surface, 1));
    TRY(su_gather_samples_in(&snow->group, near, stitch->origin));
    TRY(RESIZE(&snow->memory, &snow->band, snow->samples.count));
    for (uint32_t i = 0; i < snow->samples.count; i++) {
        const texel_sample *sample = &snow->samples.items[i];
        snow->band.items[i] = (band_texel){
            transform_point(&surface->info.transform, band_sample_point(stitch, sample)),
            .depth = su_read_sample(&snow->group, sample).x * surface->info.texel * sample->coverage};
    }
    return SUNDER_OK;
}

// Adds each `rise` to its texel, and the volume that this comes to after rounding to `volume`.
static sunder_result store_band(const seam_stitch *stitch, double *volume)
{
    sunder_snow *snow = stitch->snow;
    const sunder_surface *surface = stitch->sides[stitch->side];
    snow_tile *last = NULL;
    for (uint32_t i = 0; i < snow->samples.count; i++) {
        const texel_sample *sample = &snow->samples.items[i];
        double unit = surface->info.texel * sample->coverage, rise = snow->band.items[i].rise;
        if (unit == 0 || fabs(rise) < unit * surface->tiles.step / 2)
            continue;
        dvec2 before = su_read_sample(&snow->group, sample);
        TRY(su_write_sample(&snow->group, sample, (dvec2){before.x + rise / unit, before.y},
                            band_sample_point(stitch, sample), &last));
        *volume +=
            (su_read_sample(&snow->group, sample).x - before.x) * unit * band_sample_area(stitch, sample);
    }
    return SUNDER_OK;
}

// Interpolates the run's steps by Shepard's method, which is exact at the seam but for the side's blur, and
// ever smoother away from it. The points of other runs count as having no step. The texel's `weight` is its
// share in making good the volume, which is 0 at the seam and on bare ground.
static void interpolate_steps(const seam_stitch *stitch, double share, band_texel *texel)
{
    const sunder_snow *snow = stitch->snow;
    double blur = square(stitch->blurs[stitch->side]), reach = square(stitch->bands[stitch->side]);
    double total = 0, steps = 0, changed = 0, nearest = reach;
    for (uint32_t i = 0; i < snow->projected.count; i++) {
        const seam_point *at = &snow->seam.items[snow->projected.items[i]];
        double squared = distance_squared(texel->position, at->position);
        if (squared >= reach)
            continue;
        double weight = at->length * square((reach - squared) / (squared + blur));
        double contrast = (texel->depth - at->depths[stitch->side]) / (LEVEL_RANGE * stitch->depth),
               likeness = 1 / (1 + square(square(contrast)));
        nearest = minimum(nearest, squared);
        total += weight * (0.1 + 0.9 * likeness);
        if (at >= stitch->first && at < stitch->end) {
            steps += weight * likeness * at->step;
            changed += at->step != 0 || at->given != 0 ? weight * likeness : 0;
        }
    }
    if (total == 0)
        return;
    double across = sqrt(nearest / reach), fade = 1 - square(across) * (3 - 2 * across);
    texel->rise = maximum(share * fade * steps / total, -texel->depth);
    texel->weight = fade * (1 - fade) * changed / total * (texel->depth + texel->rise);
}

// Gathers the band, and gives it a share of the run's steps as its `rise`.
static sunder_result spread_steps(seam_stitch *stitch, double share)
{
    sunder_snow *snow = stitch->snow;
    box near = box_expand(stitch->steps, 2 * stitch->bands[stitch->side]);
    snow->projected.count = 0;
    for (uint32_t i = 0; i < snow->seam.count; i++)
        if (box_contains(near, (box){snow->seam.items[i].position, snow->seam.items[i].position}))
            TRY(PUSH(&snow->memory, &snow->projected, i));
    TRY(gather_band(stitch));
    for (uint32_t i = 0; i < snow->band.count; i++)
        interpolate_steps(stitch, share, &snow->band.items[i]);
    return SUNDER_OK;
}

// The guide's share is such that it gives about the volume that the follower will gain. Where it is the
// higher, and the two would meet in a crest, it gives that too.
static sunder_result stitch_guide(seam_stitch *stitch)
{
    double band = stitch->bands[FOLLOWER], share = band / (band + stitch->bands[GUIDE]), steps = 0,
           gained = 0;
    for (seam_point *at = stitch->first; at < stitch->end; at++) {
        steps += fabs(at->step);
        if (at->step <= 0)
            continue;
        double heap = at->depths[GUIDE] - share * at->step - stitch->sides[GUIDE]->info.depth;
        double crest = heap - su_heap_beside_seam(stitch->sides, at, band) - MAX_CREST_SLOPE * band;
        double extra = clamp(crest, 0, at->step) / share;
        at->step += extra;
        steps += extra;
    }
    TRY(spread_steps(stitch, -share));
    TRY(store_band(stitch, &gained));
    for (seam_point *at = stitch->first; steps > 0 && at < stitch->end; at++)
        at->given = -gained * fabs(at->step) / steps;
    return SUNDER_OK;
}

static sunder_result stitch_follower(seam_stitch *stitch)
{
    const sunder_snow *snow = stitch->snow;
    for (const seam_point *at = stitch->first; at < stitch->end; at++)
        stitch->surplus -= at->given;
    TRY(spread_steps(stitch, 1));
    double surplus = stitch->surplus, total = 0, heaviest = 0;
    for (uint32_t i = 0; i < snow->band.count; i++)
        surplus += snow->band.items[i].rise * band_sample_area(stitch, &snow->samples.items[i]);
    for (uint32_t i = 0; i < snow->band.count; i++) {
        band_texel *texel = &snow->band.items[i];
        // What is added runs off a heap, and settles beside it.
        double heap = maximum((texel->depth + texel->rise) / stitch->sides[FOLLOWER]->info.depth - 1, 0);
        texel->weight /= surplus < 0 ? 1 + square(heap / HEAP_RANGE) : 1;
        total += texel->weight * band_sample_area(stitch, &snow->samples.items[i]);
        heaviest = maximum(heaviest, texel->weight);
    }
    // What would dig or heap more than the depth is left to the next run.
    double gain =
        total > 0 ? clamp(-surplus / total, -stitch->depth / heaviest, stitch->depth / heaviest) : 0;
    for (band_texel *texel = snow->band.items; texel < END_OF(snow->band); texel++)
        texel->rise += gain * texel->weight;
    return store_band(stitch, &stitch->surplus);
}

static bool is_guide_of(const sunder_surface *a, const sunder_surface *b)
{
    double ratio = a->info.texel / b->info.texel;
    bool are_alike = ratio <= ALIKE_TEXEL_RATIO && ratio >= 1 / ALIKE_TEXEL_RATIO;
    return are_alike && a->talus != b->talus ? a->talus < b->talus : ratio > 1;
}

sunder_result su_stitch_surfaces(sunder_surface *a, sunder_surface *b, box near)
{
    bool swaps = is_guide_of(a, b);
    seam_stitch stitch = {
        a->snow, {swaps ? b : a, swaps ? a : b}, .depth = maximum(a->info.depth, b->info.depth)};
    for (int side = 0; side < 2; side++) {
        double texel = stitch.sides[side]->info.texel;
        stitch.bands[side] =
            texel * clamp(BAND_DEPTHS * stitch.depth / texel, MIN_BAND_TEXELS, MAX_BAND_TEXELS);
    }
    const sunder_surface *guide = stitch.sides[GUIDE];
    stitch.blurs[FOLLOWER] = stitch.sides[FOLLOWER]->info.texel / 8;
    stitch.blurs[GUIDE] = maximum(guide->info.texel, GUIDE_BLUR * stitch.depth / guide->talus);
    TRY(su_trace_seam(stitch.sides, near));
    for (stitch.side = GUIDE; stitch.side >= FOLLOWER && a->snow->seam.count; stitch.side--) {
        measure_seam(&stitch);
        for (stitch.end = a->snow->seam.items; next_seam_run(&stitch);)
            if (stitch.steps.min.x <= stitch.steps.max.x)
                TRY(stitch.side == GUIDE ? stitch_guide(&stitch) : stitch_follower(&stitch));
        su_update_tile_info(stitch.sides[stitch.side]);
    }
    return SUNDER_OK;
}
