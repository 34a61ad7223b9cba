// Shapes one region of a cap: bands that follow its rim, and a floor within them.
#include "base/noise.h"
#include "base/random.h"
#include "character/bake/stump/shaper.h"
#include "geometry/dissect.h"

// The samples of a rim are this fraction of the region's radius apart. That is kept between two fractions of
// the mesh's size, and there are no more than about MAX_RIM_SAMPLES.
#define CLEAN_SPACING 0.38
#define TORN_SPACING 0.27
#define MIN_SPACING 0.004
#define MAX_SPACING 0.014
#define MAX_RIM_SAMPLES 40
// A long, winding rim gets more, or its bands would cut its corners.
#define WIDEST_SPACING 0.5
// The innermost band ends within this fraction of a sample's reach.
#define MAX_BAND_REACH 0.6
// As fractions of the relief: the height of torn skin, and the depth of a sunken region.
#define TOOTH_HEIGHT 0.5
#define CLEAN_SINKING 0.05
#define TORN_SINKING 0.25

// A band, and the ring at which it ends.
typedef struct stump_band {
    uint8_t layer;    // A tissue.
    float inset;      // From the rim, as a fraction of the region's radius.
    float unevenness; // The fraction by which that varies.
    float tooth;      // How far the ring follows torn skin.
    float retraction, stain;
} stump_band;

#define MAX_BANDS 3

// By whether the cut is torn. A list ends early with an inset of 0.
static const stump_band FLESH_BANDS[2][MAX_BANDS] = {
    {{TISSUE_SKIN, 0.04f, 0.1f, 0, 0, 0.3f}, {TISSUE_FAT, 0.14f, 0.55f, 0, 0.25f, 0.85f}},
    {{TISSUE_NONE, 0.03f, 0.9f, 1, 0, 1.1f},
     {TISSUE_SKIN, 0.085f, 0.2f, 0.9f, 0, 0.5f},
     {TISSUE_FAT, 0.19f, 0.5f, 0.3f, 0.4f, 1}}};
static const stump_band MACHINE_BANDS[2][MAX_BANDS] = {
    {{TISSUE_SKIN, 0.1f, 0, 0, 0, 0}, {TISSUE_FAT, 0.15f, 0, 0, 1, 0.5f}},
    {{TISSUE_NONE, 0.02f, 0.9f, 1, 0, 0.7f},
     {TISSUE_SKIN, 0.1f, 0, 1, 0, 0.15f},
     {TISSUE_FAT, 0.16f, 0, 0, 1, 0.5f}}};
static const stump_band SUNKEN_BANDS[2][MAX_BANDS] = {
    {{TISSUE_NONE, 0.08f, 0, 0, 0, 0.5f}},
    {{TISSUE_NONE, 0.01f, 0.9f, 0.7f, 0, 0.4f}, {TISSUE_NONE, 0.08f, 0, 0, 0, 0.7f}}};

// Noise whose wavelength is a fraction of the region's radius.
static double stump_noise(const stump_shaper *shaper, uint64_t use, dvec3 point, double wavelength)
{
    dvec3 offset = flatten_z(sub(point, shaper->region->centre));
    return su_value_noise(shaper->seed + use, scale(offset, 1 / (wavelength * shaper->region->radius)), 0);
}

// The plain face of a region: muscle, or else its covering.
static stump_face plain_region_face(const stump_region *region)
{
    bool is_covering = region->edge != NONE && region->role != REGION_LAYERS;
    return (stump_face){.edge = region->edge, .layer = is_covering ? TISSUE_NONE : TISSUE_MUSCLE};
}

static stump_face band_face(const stump_shaper *shaper, const stump_band *band, uint32_t edge)
{
    bool is_flap = band->layer == TISSUE_NONE && band->tooth > 0;
    stump_face plain = plain_region_face(shaper->region);
    if (shaper->builder->edges.items[edge].is_bare ||
        (band->layer == TISSUE_NONE && !is_flap && plain.layer != TISSUE_NONE))
        return plain;
    // Painted clothes have no thickness of their own, so they take the skin's.
    bool is_painted =
        band->layer == TISSUE_SKIN && shaper->builder->edges.items[edge].covering & PAINTED_COVERING;
    return (stump_face){
        .edge = edge, .layer = is_painted ? TISSUE_NONE : band->layer, .extends_skin = is_flap};
}

static stump_point place_ring_point(const stump_shaper *shaper, const stump_band *band,
                                    const rim_sample *sample, double deepest)
{
    double inset = band->inset * (1 + band->unevenness * stump_noise(shaper, 1, sample->position, 0.55)) *
                   minimum(shaper->region->radius, MAX_BAND_REACH * sample->reach / deepest);
    stump_point point = su_place_beside_sample(shaper, sample, inset);
    double height = band->tooth * TOOTH_HEIGHT * sample->tooth;
    if (shaper->region->role == REGION_SUNKEN && band->tooth == 0)
        height = shaper->cut->is_torn ? -TORN_SINKING : -CLEAN_SINKING;
    point.position.z += shaper->outward * shaper->relief * height;
    point.stain = band->stain + (shaper->cut->tissues.is_machine ? 0.2 : 0.55) *
                                    stump_noise(shaper, 2, sample->position, 0.4);
    point.retraction = band->retraction;
    return point;
}

// Joins the rim's edges between two samples to those samples' points on the first ring.
static sunder_result join_rim_to_ring(stump_shaper *shaper, const stump_band *band, const polygon_loop *loop,
                                      const rim_sample *from, const rim_sample *to, bool is_last)
{
    uint32_t first = from->edge - loop->first + (from->along > 0.5),
             end = is_last ? loop->count : to->edge - loop->first + (to->along > 0.5),
             middle = (first + end + 1) / 2;
    for (uint32_t i = first; i < end; i++)
        TRY(add_stump_face(shaper->builder, band_face(shaper, band, loop->first + i), loop->first + i,
                           loop->first + (i + 1) % loop->count, i < middle ? from->last : to->last));
    uint32_t edge = first == end ? from->edge : loop->first + min_u32(middle, end - 1);
    return add_stump_face(shaper->builder, band_face(shaper, band, edge), loop->first + middle % loop->count,
                          to->last, from->last);
}

// Adds a band along one loop, whose samples are from `first` up to `end`.
static sunder_result add_loop_band(stump_shaper *shaper, const stump_band *band, bool is_outermost,
                                   double deepest, uint32_t first, uint32_t end)
{
    stump_builder *builder = shaper->builder;
    rim_sample *samples = shaper->samples.items + first;
    const polygon_loop *loop = builder->rim.polygon.loops.items;
    uint32_t count = end - first, before = samples->last;
    while (loop->first != samples->edge || !loop->count)
        loop++;
    for (uint32_t i = 0; i < count; i++) {
        samples[i].last = builder->points.count;
        TRY(PUSH(builder->memory, &builder->points, place_ring_point(shaper, band, &samples[i], deepest)));
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t next = (i + 1) % count;
        TRY(is_outermost ? join_rim_to_ring(shaper, band, loop, &samples[i], &samples[next], !next)
                         : add_stump_quad(builder, band_face(shaper, band, samples[i].edge), before + i,
                                          before + next, samples[i].last, samples[next].last));
    }
    return SUNDER_OK;
}

// Adds the bands, and makes their innermost rings the loops of the floor.
static sunder_result add_stump_bands(stump_shaper *shaper, const stump_band *bands)
{
    random_stream rng = {~shaper->seed};
    uint32_t band_count = 0;
    while (band_count < MAX_BANDS && bands[band_count].inset > 0)
        band_count++;
    for (rim_sample *sample = shaper->samples.items; sample < END_OF(shaper->samples); sample++) {
        double flap = 0.5 + 0.6 * stump_noise(shaper, 3, sample->position, 0.9);
        sample->tooth = clamp(flap * random_between(&rng, 0.25, 1.4), 0.03, 1) *
                        !shaper->builder->edges.items[sample->edge].is_bare;
    }
    double deepest = bands[band_count - 1].inset * (1 + bands[band_count - 1].unevenness);
    polygon_begin(&shaper->floor);
    for (uint32_t loop = 0, first = 0; loop < shaper->sample_ends.count;
         first = shaper->sample_ends.items[loop++]) {
        uint32_t end = shaper->sample_ends.items[loop];
        for (uint32_t i = 0; i < band_count; i++)
            TRY(add_loop_band(shaper, &bands[i], !i, deepest, first, end));
        TRY(begin_floor_loop(shaper));
        for (uint32_t i = first; i < end; i++)
            TRY(add_floor_point(shaper, shaper->samples.items[i].last));
    }
    return SUNDER_OK;
}

static stump_point place_muscle_point(const stump_shaper *shaper, dvec3 at)
{
    stump_point point = su_span_stump_rim(shaper, at);
    double lump = stump_noise(shaper, 4, at, 0.55), shred = stump_noise(shaper, 5, at, 0.2);
    double height = shaper->cut->is_torn ? 0.2 * lump + 0.12 * shred + 0.05 : 0.035 * (lump - 0.3);
    point.position.z += shaper->cut->tissues.is_machine ? 0 : shaper->outward * shaper->relief * height;
    // Blood gathers in the hollows.
    point.stain = shaper->cut->is_torn ? 0.3 - 0.55 * lump - 0.4 * shred : 0.12 - 0.3 * lump - 0.15 * shred;
    point.retraction = 1;
    return point;
}

// Divides the floor's triangles, as the one cap of a dissection whose solid has the floor's points.
static sunder_result refine_stump_floor(stump_shaper *shaper, double spacing, sunder_solid *solid,
                                        dissection *refined)
{
    const triangulator *floor = &shaper->floor;
    const stump_builder *builder = shaper->builder;
    uint32_t count = floor->indices.count / 3;
    double longest = spacing;
    TRY(RESIZE(floor->memory, &solid->positions, builder->points.count));
    for (uint32_t i = 0; i < builder->points.count; i++)
        solid->positions.items[i] = flatten_z(builder->points.items[i].position);
    // No edge of the outline may be split.
    for (const polygon_loop *loop = floor->loops.items; loop < END_OF(floor->loops); loop++)
        for (uint32_t i = 0; i < loop->count; i++)
            longest = maximum(
                longest,
                1.001 *
                    length(sub(
                        solid->positions.items[floor->nodes.items[loop->first + i].id],
                        solid->positions.items[floor->nodes.items[loop->first + (i + 1) % loop->count].id])));
    *refined = (dissection){floor->memory, solid, .cap_indices = floor->indices};
    TRY(PUSH(floor->memory, &refined->caps, (cap){unit_axis(2), .pieces = {0, 1}, .index_count = 3 * count}));
    TRY(PUSH(floor->memory, &refined->pieces, (cell_piece){.facet_count = count}));
    for (uint32_t i = 0; i < count; i++)
        TRY(PUSH(floor->memory, &refined->facets, (facet){.source = CAP_SOURCE}));
    return su_refine_caps(refined, &longest);
}

static sunder_result add_muscle_floor(stump_shaper *shaper, double spacing)
{
    stump_builder *builder = shaper->builder;
    sunder_solid solid = {0};
    dissection refined;
    TRY(refine_stump_floor(shaper, spacing, &solid, &refined));
    for (const cut_point *added = refined.points.items; added < END_OF(refined.points); added++)
        TRY(PUSH(builder->memory, &builder->points, place_muscle_point(shaper, added->position)));
    for (const facet *face = refined.facets.items; face < END_OF(refined.facets); face++)
        TRY(add_stump_face(builder, (stump_face){.layer = TISSUE_MUSCLE}, face->points[0], face->points[1],
                           face->points[2]));
    return SUNDER_OK;
}

static sunder_result add_plain_floor(stump_shaper *shaper, const uint32_t *indices, uint32_t count)
{
    for (uint32_t i = 0; i < count; i += 3)
        TRY(add_stump_face(shaper->builder, plain_region_face(shaper->region), indices[i], indices[i + 1],
                           indices[i + 2]));
    return SUNDER_OK;
}

sunder_result su_shape_stump_region(stump_shaper *shaper, const stump_region *region)
{
    const stump_cut *cut = shaper->cut;
    const triangulator *rim = &shaper->builder->rim.polygon;
    const polygon_loop *outer = &rim->loops.items[region->loop];
    shaper->region = region;
    if (region->role == REGION_FLAT)
        return outer->index_count
                   ? add_plain_floor(shaper, rim->indices.items + outer->first_index, outer->index_count)
                   : SUNDER_OK;
    bool is_sunken = region->role == REGION_SUNKEN;
    double spacing = maximum(clamp((cut->is_torn ? TORN_SPACING : CLEAN_SPACING) * region->radius,
                                   MIN_SPACING * cut->size, MAX_SPACING * cut->size),
                             minimum(region->perimeter / MAX_RIM_SAMPLES, WIDEST_SPACING * region->radius));
    shaper->relief =
        minimum(is_sunken ? shaper->regions.items[region->owner].radius : region->radius, cut->depth);
    shaper->seed = mix_bits(pair_key(outer->count, 2 * region->loop + cut->is_backwards));
    TRY(su_sample_stump_rim(shaper, spacing));
    TRY(add_stump_bands(shaper, (is_sunken                 ? SUNKEN_BANDS
                                 : cut->tissues.is_machine ? MACHINE_BANDS
                                                           : FLESH_BANDS)[cut->is_torn]));
    TRY(is_sunken ? SUNDER_OK : su_add_stump_stubs(shaper));
    TRY(su_triangulate(&shaper->floor, CAP_TOLERANCE * cut->size));
    if (is_sunken || !shaper->floor.indices.count)
        return add_plain_floor(shaper, shaper->floor.indices.items, shaper->floor.indices.count);
    // Only torn muscle has much relief.
    return add_muscle_floor(shaper, spacing * (cut->tissues.is_machine ? 4 : cut->is_torn ? 1 : 2));
}
