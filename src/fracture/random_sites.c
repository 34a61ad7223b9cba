// The patterns whose sites are random points of the solid: uniform, clustered and splinter.
#include "fracture/patterns.h"

#define SPLINTER_STRETCH 6.0

// A cluster's radius relative to the group's size, and the density far from any relative to the peak.
#define CLUSTER_RADIUS 0.12
#define CLUSTER_BACKGROUND 0.01
enum {
    // Candidate points for each site.
    PATTERN_CANDIDATES = 4,
    CLUSTER_CANDIDATES = 12,
    DENSITY_CANDIDATES = 32,
    MAX_CLUSTERS = 6
};

// Adds the points with the lowest keys as sites, in Z-order, so that nearby chunks get nearby indices.
static sunder_result add_best_sites(site_placer *placer, dvec3 *points, key_value *ranked, uint32_t count)
{
    TRY(su_sort(placer->scratch, ranked, count));
    TRY(RESERVE(placer->state->memory, &placer->sites, placer->plan->target_count));
    for (uint32_t i = 0; i < count && placer->sites.count < placer->plan->target_count; i++)
        TRY(su_try_add_site(placer, points[ranked[i].value]));
    for (uint32_t i = 0; i < placer->sites.count; i++) {
        points[i] = placer->sites.items[i];
        ranked[i] = (key_value){su_morton_code(points[i], placer->group->bounds), i};
    }
    TRY(su_sort(placer->scratch, ranked, placer->sites.count));
    for (uint32_t i = 0; i < placer->sites.count; i++)
        placer->sites.items[i] = points[ranked[i].value];
    return SUNDER_OK;
}

// The density of sites that the caller asks for.
static sunder_result read_user_density(const site_placer *placer, dvec3 point, double *density)
{
    const sunder_fracture_desc *desc = &placer->state->desc;
    *density = desc->density ? desc->density(desc->density_user, point) : 1;
    REQUIRE(placer->state->context, *density >= 0 && isfinite(*density),
            "the density is %g at (%g, %g, %g); it must be finite and not negative", *density, point.x,
            point.y, point.z);
    return SUNDER_OK;
}

static uint32_t weighted_candidate_count(const site_placer *placer)
{
    return (placer->state->desc.density ? DENSITY_CANDIDATES : CLUSTER_CANDIDATES) *
           placer->plan->target_count;
}

// Picks among candidates, weighted by the caller's density and by the pattern's, if it has one.
static sunder_result pick_weighted_sites(site_placer *placer, dvec3 *points, uint32_t count,
                                         site_density *pattern, const void *data)
{
    uint32_t kept = 0;
    key_value *ranked;
    TRY(ALLOCATE(placer->scratch, ranked, count));
    for (uint32_t i = 0; i < count; i++) {
        double density;
        TRY(read_user_density(placer, points[i], &density));
        density *= pattern ? pattern(data, points[i]) : 1;
        if (density > 0)
            ranked[kept++] = (key_value){double_sort_key(random_unit(&placer->random) / density), i};
    }
    return add_best_sites(placer, points, ranked, kept);
}

typedef struct site_clusters {
    dvec3 centres[MAX_CLUSTERS];
    uint32_t count;
    double radius;
} site_clusters;

static double density_near_clusters(const void *data, dvec3 point)
{
    const site_clusters *clusters = data;
    double density = CLUSTER_BACKGROUND;
    for (uint32_t k = 0; k < clusters->count; k++)
        density +=
            1 /
            (1 + square(square(distance_squared(point, clusters->centres[k]) / square(clusters->radius))));
    return density;
}

sunder_result su_place_clustered_sites(site_placer *placer)
{
    site_clusters clusters = {.count = min_u32(2 + placer->plan->target_count / 200, MAX_CLUSTERS),
                              .radius = CLUSTER_RADIUS * box_max_extent(placer->group->bounds)};
    uint32_t count = weighted_candidate_count(placer);
    dvec3 *points;
    TRY(su_sample_inside(placer, count, &points));
    for (uint32_t i = 0; i < clusters.count; i++)
        clusters.centres[i] = points[random_bits(&placer->random) % count];
    return pick_weighted_sites(placer, points, count, density_near_clusters, &clusters);
}

sunder_result su_place_weighted_sites(site_placer *placer, site_density *pattern, const void *data)
{
    uint32_t count = placer->state->desc.density ? weighted_candidate_count(placer)
                                                 : PATTERN_CANDIDATES * placer->plan->target_count;
    dvec3 *points;
    TRY(su_sample_inside(placer, count, &points));
    return pick_weighted_sites(placer, points, count, pattern, data);
}

sunder_result su_place_uniform_sites(site_placer *placer)
{
    if (placer->state->desc.density)
        return su_place_weighted_sites(placer, NULL, NULL);
    dvec3 *points;
    key_value *ranked;
    uint32_t count = candidate_site_count(placer);
    TRY(su_sample_inside(placer, count, &points));
    TRY(ALLOCATE(placer->scratch, ranked, count));
    for (uint32_t i = 0; i < count; i++)
        ranked[i] = (key_value){count > placer->plan->target_count ? random_bits(&placer->random) : 0, i};
    return add_best_sites(placer, points, ranked, count);
}

sunder_result su_place_splinter_sites(site_placer *placer)
{
    dvec3 centre, longest = su_group_principal_axes(placer, false, &centre).u;
    placer->plan->grain = placer->plan->sites.grain =
        normalize_or(to_dvec3(placer->state->desc.grain), longest);
    placer->plan->sites.stretch = SPLINTER_STRETCH;
    return su_place_uniform_sites(placer);
}
