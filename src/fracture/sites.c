// Decides how many chunks each lot gets, and scatters their sites inside it.
#include "fracture/patterns.h"

#include "base/blade.h"

#define SPLINTER_STRETCH 6.0

// A cluster's radius as a share of the lot's size, and the density far from any, as a share of the peak.
#define CLUSTER_RADIUS 0.12
#define CLUSTER_BACKGROUND 0.01
enum {
    // For each site.
    CLUSTER_CANDIDATES = 12,
    DENSITY_CANDIDATES = 32,
    MAX_CLUSTERS = 6
};

// Takes the first of some ranked points as the sites, in spatial order, so that near chunks have near ids.
static sunder_result keep_in_spatial_order(sowing *sow, dvec3 *points, key_value *ranked, uint32_t count)
{
    TRY(RESERVE(sow->work->memory, &sow->sites, sow->plan->wanted));
    for (uint32_t i = 0; i < count && sow->sites.count < sow->plan->wanted; i++)
        TRY(su_offer_site(sow, points[ranked[i].value]));
    for (uint32_t i = 0; i < sow->sites.count; i++) {
        points[i] = sow->sites.items[i];
        ranked[i] = (key_value){su_morton_code(points[i], sow->lot->bounds), i};
    }
    TRY(su_sort(sow->scratch, ranked, sow->sites.count));
    for (uint32_t i = 0; i < sow->sites.count; i++)
        sow->sites.items[i] = points[ranked[i].value];
    return SUNDER_OK;
}

static sunder_result density_at(const sowing *sow, dvec3 point, const dvec3 *centres, uint32_t clusters,
                                double *density)
{
    const sunder_fracture_desc *desc = &sow->work->desc;
    double radius = CLUSTER_RADIUS * box_max_extent(sow->lot->bounds),
           given = desc->density ? desc->density(desc->density_user, point) : 1;
    REQUIRE(sow->work->context, given >= 0 && isfinite(given),
            "the density is %g at (%g, %g, %g); it must be finite and not negative", given, point.x, point.y,
            point.z);
    *density = clusters ? CLUSTER_BACKGROUND : 1;
    for (uint32_t k = 0; k < clusters; k++)
        *density += 1 / (1 + square(square(distance_squared(point, centres[k]) / square(radius))));
    *density *= given;
    return SUNDER_OK;
}

// Draws from even candidates with a chance that follows the caller's density, and falls away from some spots.
static sunder_result sow_by_density(sowing *sow, uint32_t clusters)
{
    uint32_t count = (sow->work->desc.density ? DENSITY_CANDIDATES : CLUSTER_CANDIDATES) * sow->plan->wanted,
             kept = 0;
    dvec3 *points, centres[MAX_CLUSTERS];
    key_value *ranked;
    TRY(su_sample_inside(sow, count, &points));
    TRY(ALLOCATE(sow->scratch, ranked, count));
    for (uint32_t i = 0; i < clusters; i++)
        centres[i] = points[random_bits(&sow->random) % count];
    for (uint32_t i = 0; i < count; i++) {
        double density;
        TRY(density_at(sow, points[i], centres, clusters, &density));
        if (density > 0)
            ranked[kept++] = (key_value){double_sort_key(random_unit(&sow->random) / density), i};
    }
    TRY(su_sort(sow->scratch, ranked, kept));
    return keep_in_spatial_order(sow, points, ranked, kept);
}

static sunder_result sow_clustered(sowing *sow)
{
    return sow_by_density(sow, min_u32(2 + sow->plan->wanted / 200, MAX_CLUSTERS));
}

static sunder_result sow_uniform(sowing *sow)
{
    if (sow->work->desc.density)
        return sow_by_density(sow, 0);
    dvec3 *points;
    key_value *ranked;
    uint32_t count = sites_to_offer(sow);
    TRY(su_sample_inside(sow, count, &points));
    TRY(ALLOCATE(sow->scratch, ranked, count));
    for (uint32_t i = 0; i < count; i++)
        ranked[i] = (key_value){count > sow->plan->wanted ? random_bits(&sow->random) : 0, i};
    TRY(su_sort(sow->scratch, ranked, count));
    return keep_in_spatial_order(sow, points, ranked, count);
}

static sunder_result sow_splinters(sowing *sow)
{
    dvec3 centre, axes[3];
    su_main_axes(sow, false, &centre, axes);
    sow->plan->sites.grain = normalize_or(to_dvec3(sow->work->desc.grain), axes[0]);
    sow->plan->sites.stretch = SPLINTER_STRETCH;
    return sow_uniform(sow);
}

// A blade that misses leaves no sites.
static sunder_result sow_sides(sowing *sow)
{
    TRY(RESERVE(sow->work->memory, &sow->sites, 2u));
    sow->sites.count = su_blade_sites(&sow->work->blade, sow->lot->bounds, sow->sites.items) ? 2 : 0;
    sow->plan->wanted = 0;
    sow->plan->regular = true;
    return SUNDER_OK;
}

static sunder_result sow_pattern(sowing *sow)
{
    static sunder_result (*const PATTERNS[])(sowing *) = {sow_uniform,   sow_clustered, su_sow_radial,
                                                          sow_splinters, su_sow_bricks, su_sow_impact};
    const sunder_fracture_desc *desc = &sow->work->desc;
    if (sow->plan->wanted > 1)
        TRY((desc->blade ? sow_sides : desc->stencil ? su_sow_stencil : PATTERNS[desc->pattern])(sow));
    if (!sow->sites.count)
        TRY(PUSH(sow->work->memory, &sow->sites, box_centre(sow->lot->bounds)));
    sow->plan->sites.points = sow->sites.items;
    sow->plan->sites.count = sow->sites.count;
    return SUNDER_OK;
}

// Twice volume over area is a sheet's thickness, but only a third of a cube's side; this blends the two.
static double count_of_size(const solid_lot *lot, double size)
{
    double slab = 2 * lot->volume / lot->area, thickness = slab * (1 + 2 * square(3 * slab / size));
    return lot->volume / (square(size) * minimum(size, thickness));
}

static bool shares_the_count(const job *work, const solid_lot *lot)
{
    const sunder_material *material = &work->result->materials[lot->material];
    return !material->unbreakable && (material->chunk_size == 0 || work->parent);
}

// Lots share the count half by volume and half by area, or a house would leave none for its windows.
static sunder_result count_chunks(job *work)
{
    const solid_lot *lots = work->solid->lots.items;
    double volume = 0, area = 0;
    for (uint32_t i = 0; i < work->solid->lots.count; i++) {
        volume += shares_the_count(work, &lots[i]) ? lots[i].volume : 0;
        area += shares_the_count(work, &lots[i]) ? lots[i].area : 0;
    }
    for (uint32_t i = 0; i < work->solid->lots.count; i++) {
        const sunder_material *material = &work->result->materials[lots[i].material];
        double count = 1;
        bool drawn = work->desc.blade || work->desc.stencil;
        if (drawn)
            count = material->unbreakable ? 1 : 2;
        else if (shares_the_count(work, &lots[i]))
            count = work->desc.chunk_count * (lots[i].volume / volume + lots[i].area / area) / 2;
        else if (!material->unbreakable)
            count = count_of_size(&lots[i], material->chunk_size);
        if (work->desc.least_size > 0 && !drawn)
            count = minimum(count, count_of_size(&lots[i], work->desc.least_size));
        bool given = work->desc.site_count && !drawn && shares_the_count(work, &lots[i]);
        REQUIRE(work->context, given || count < SUNDER_MAX_SITES + 0.5,
                "material \"%s\": a chunk_size of %g m would make %.3g chunks, and the limit is %u",
                material->name, (double)material->chunk_size, count, SUNDER_MAX_SITES);
        work->plans[i] = (lot_plan){.sites = {work->desc.sites, work->desc.site_count, splat(0), 1},
                                    .regular = given,
                                    .wanted = given ? 0 : (uint32_t)maximum(count + 0.5, 1)};
    }
    return SUNDER_OK;
}

sunder_result su_plan_lots(job *work)
{
    TRY(ALLOCATE(work->memory, work->plans, work->solid->lots.count));
    TRY(count_chunks(work));
    for (uint32_t i = 0; i < work->solid->lots.count; i++) {
        arena scratch = arena_like(work->memory);
        sowing sow = {work, &scratch, &work->solid->lots.items[i], &work->plans[i],
                      .random = {mix_bits(work->desc.seed) + i}};
        if (sow.plan->wanted)
            TRY(release_after(&scratch, sow_pattern(&sow)));
    }
    return SUNDER_OK;
}
