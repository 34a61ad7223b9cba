// Places the Voronoi sites of each material group by its pattern.
#include "fracture/patterns.h"

#include "base/blade.h"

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
        su_place_uniform_sites, su_place_clustered_sites, su_place_radial_sites, su_place_splinter_sites,
        su_place_brick_sites,   su_place_impact_sites,    su_place_plank_sites,  su_place_rubble_sites,
        su_place_course_sites,  su_place_shard_sites};
    const sunder_fracture_desc *desc = &placer->state->desc;
    double count = placer->plan->target_count;
    placer->plan->chunk_width =
        maximum(su_cube_root(fabs(placer->group->volume) / count), sqrt(placer->group->area / (2 * count)));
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

sunder_result su_place_sites(fracture_state *state)
{
    for (uint32_t i = 0; i < state->solid->material_groups.count; i++) {
        arena scratch = arena_like(state->memory);
        site_placer placer = {state, &scratch, group_at(state, i), &state->plans[i],
                              .random = {mix_bits(state->desc.seed) + i}};
        su_choose_grain(&placer);
        if (placer.plan->target_count)
            TRY(release_after(&scratch, place_group_sites(&placer)));
    }
    return SUNDER_OK;
}
