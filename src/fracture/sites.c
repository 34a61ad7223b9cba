// Decides how many chunks each material group gets, and places its Voronoi sites by the chosen pattern.
#include "fracture/patterns.h"

#include "base/blade.h"

#define SPLINTER_STRETCH 6.0

// A cluster's radius relative to the group's size, and the density far from any relative to the peak.
#define CLUSTER_RADIUS 0.12
#define CLUSTER_BACKGROUND 0.01
enum {
    // Candidate points for each site.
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

static sunder_result density_at(const site_placer *placer, dvec3 point, const dvec3 *centres,
                                uint32_t clusters, double *density)
{
    const sunder_fracture_desc *desc = &placer->state->desc;
    double radius = CLUSTER_RADIUS * box_max_extent(placer->group->bounds),
           user_density = desc->density ? desc->density(desc->density_user, point) : 1;
    REQUIRE(placer->state->context, user_density >= 0 && isfinite(user_density),
            "the density is %g at (%g, %g, %g); it must be finite and not negative", user_density, point.x,
            point.y, point.z);
    *density = clusters ? CLUSTER_BACKGROUND : 1;
    for (uint32_t k = 0; k < clusters; k++)
        *density += 1 / (1 + square(square(distance_squared(point, centres[k]) / square(radius))));
    *density *= user_density;
    return SUNDER_OK;
}

// Picks among uniform candidates, weighted by the caller's density and by nearness to some random clusters.
static sunder_result place_sites_by_density(site_placer *placer, uint32_t clusters)
{
    uint32_t per_site = placer->state->desc.density ? DENSITY_CANDIDATES : CLUSTER_CANDIDATES;
    uint32_t count = per_site * placer->plan->target_count, kept = 0;
    dvec3 *points, centres[MAX_CLUSTERS];
    key_value *ranked;
    TRY(su_sample_inside(placer, count, &points));
    TRY(ALLOCATE(placer->scratch, ranked, count));
    for (uint32_t i = 0; i < clusters; i++)
        centres[i] = points[random_bits(&placer->random) % count];
    for (uint32_t i = 0; i < count; i++) {
        double density;
        TRY(density_at(placer, points[i], centres, clusters, &density));
        if (density > 0)
            ranked[kept++] = (key_value){double_sort_key(random_unit(&placer->random) / density), i};
    }
    return add_best_sites(placer, points, ranked, kept);
}

static sunder_result place_clustered_sites(site_placer *placer)
{
    return place_sites_by_density(placer, min_u32(2 + placer->plan->target_count / 200, MAX_CLUSTERS));
}

static sunder_result place_uniform_sites(site_placer *placer)
{
    if (placer->state->desc.density)
        return place_sites_by_density(placer, 0);
    dvec3 *points;
    key_value *ranked;
    uint32_t count = candidate_site_count(placer);
    TRY(su_sample_inside(placer, count, &points));
    TRY(ALLOCATE(placer->scratch, ranked, count));
    for (uint32_t i = 0; i < count; i++)
        ranked[i] = (key_value){count > placer->plan->target_count ? random_bits(&placer->random) : 0, i};
    return add_best_sites(placer, points, ranked, count);
}

static sunder_result place_splinter_sites(site_placer *placer)
{
    dvec3 centre, longest = su_group_principal_axes(placer, false, &centre).u;
    placer->plan->sites.grain = normalize_or(to_dvec3(placer->state->desc.grain), longest);
    placer->plan->sites.stretch = SPLINTER_STRETCH;
    return place_uniform_sites(placer);
}

// Places one site on each side of the blade, or none if the blade misses the group.
static sunder_result place_blade_sites(site_placer *placer)
{
    TRY(RESERVE(placer->state->memory, &placer->sites, 2u));
    placer->sites.count =
        su_blade_sites(&placer->state->blade, placer->group->bounds, placer->sites.items) ? 2 : 0;
    placer->plan->target_count = 0;
    placer->plan->has_aligned_sites = true;
    return SUNDER_OK;
}

static sunder_result place_group_sites(site_placer *placer)
{
    static sunder_result (*const PATTERNS[])(site_placer *) = {
        place_uniform_sites,  place_clustered_sites, su_place_radial_sites, place_splinter_sites,
        su_place_brick_sites, su_place_impact_sites, place_splinter_sites,  place_uniform_sites,
        su_place_brick_sites, su_place_impact_sites};
    const sunder_fracture_desc *desc = &placer->state->desc;
    if (placer->plan->target_count > 1)
        TRY((desc->blade     ? place_blade_sites
             : desc->stencil ? su_place_stencil_sites
                             : PATTERNS[placer->plan->pattern])(placer));
    if (!placer->sites.count)
        TRY(PUSH(placer->state->memory, &placer->sites, box_centre(placer->group->bounds)));
    placer->plan->sites.points = placer->sites.items;
    placer->plan->sites.count = placer->sites.count;
    return SUNDER_OK;
}

// How many chunks of `size` fill a group. Twice its volume over its area is a sheet's thickness but only a
// third of a cube's side, so the estimate of thickness blends the two.
static double chunk_count_for_size(const material_group *group, double size)
{
    double slab = 2 * group->volume / group->area, thickness = slab * (1 + 2 * square(3 * slab / size));
    return group->volume / (square(size) * minimum(size, thickness));
}

// Whether a group takes part of the desc's `chunk_count`, and does not use its material's `chunk_size`.
static bool uses_chunk_count(const fracture_state *state, const material_group *group)
{
    const sunder_material *material = &state->result->materials[group->material];
    return !material->unbreakable && (material->chunk_size == 0 || state->parent);
}

// Groups divide the count half by volume and half by area. By volume alone, a house's windows would get none.
static sunder_result distribute_chunk_count(fracture_state *state)
{
    bool is_blade_or_stencil = state->desc.blade || state->desc.stencil;
    double volume = 0, area = 0;
    for (uint32_t i = 0; i < state->solid->material_groups.count; i++) {
        volume += uses_chunk_count(state, group_at(state, i)) ? group_at(state, i)->volume : 0;
        area += uses_chunk_count(state, group_at(state, i)) ? group_at(state, i)->area : 0;
    }
    for (uint32_t i = 0; i < state->solid->material_groups.count; i++) {
        const material_group *group = group_at(state, i);
        const sunder_material *material = &state->result->materials[group->material];
        double count = 1;
        if (is_blade_or_stencil)
            count = material->unbreakable ? 1 : 2;
        else if (uses_chunk_count(state, group))
            count = state->desc.chunk_count * (group->volume / volume + group->area / area) / 2;
        else if (!material->unbreakable)
            count = chunk_count_for_size(group, material->chunk_size);
        if (state->desc.least_size > 0 && !is_blade_or_stencil)
            count = minimum(count, chunk_count_for_size(group, state->desc.least_size));
        bool has_explicit_sites =
            state->desc.site_count && !is_blade_or_stencil && uses_chunk_count(state, group);
        REQUIRE(state->context, has_explicit_sites || count < SUNDER_MAX_SITES + 0.5,
                "material \"%s\": a chunk_size of %g m would make %.3g chunks, and the limit is %u",
                material->name, (double)material->chunk_size, count, SUNDER_MAX_SITES);
        uint32_t pattern =
            state->desc.pattern == SUNDER_PATTERN_MATERIAL ? material->pattern : state->desc.pattern;
        state->plans[i] = (group_plan){
            .pattern = has_explicit_sites || is_blade_or_stencil ? SUNDER_PATTERN_UNIFORM : pattern,
            .sites = {state->desc.sites, state->desc.site_count, splat(0), 1},
            .has_aligned_sites = has_explicit_sites,
            .target_count = has_explicit_sites ? 0 : (uint32_t)maximum(count + 0.5, 1)};
    }
    return SUNDER_OK;
}

sunder_result su_place_sites(fracture_state *state)
{
    TRY(ALLOCATE(state->memory, state->plans, state->solid->material_groups.count));
    TRY(distribute_chunk_count(state));
    for (uint32_t i = 0; i < state->solid->material_groups.count; i++) {
        arena scratch = arena_like(state->memory);
        site_placer placer = {state, &scratch, group_at(state, i), &state->plans[i],
                              .random = {mix_bits(state->desc.seed) + i}};
        if (placer.plan->target_count)
            TRY(release_after(&scratch, place_group_sites(&placer)));
    }
    return SUNDER_OK;
}
