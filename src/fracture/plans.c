// Decides how many chunks each material group gets, and by which pattern.
#include "fracture/state.h"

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

static uint32_t choose_pattern(const fracture_state *state, const sunder_material *material)
{
    if (state->desc.pattern != SUNDER_PATTERN_MATERIAL)
        return state->desc.pattern;
    // Courses and spokes have no room for the caller's density of sites.
    if (state->desc.density &&
        (material->pattern == SUNDER_PATTERN_COURSES || material->pattern == SUNDER_PATTERN_SHARDS))
        return SUNDER_PATTERN_UNIFORM;
    return !state->parent || is_inherited_pattern(material->pattern) ? material->pattern
                                                                     : SUNDER_PATTERN_UNIFORM;
}

// Groups divide the count half by volume and half by area. By volume alone, a house's windows would get none.
sunder_result su_plan_groups(fracture_state *state)
{
    TRY(ALLOCATE(state->memory, state->plans, state->solid->material_groups.count));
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
        uint32_t pattern = choose_pattern(state, material);
        state->plans[i] = (group_plan){
            .pattern = has_explicit_sites || is_blade_or_stencil ? SUNDER_PATTERN_UNIFORM : pattern,
            .sites = {state->desc.sites, state->desc.site_count, splat(0), 1},
            .has_aligned_sites = has_explicit_sites,
            .target_count = has_explicit_sites ? 0 : (uint32_t)maximum(count + 0.5, 1)};
        state->plans[i].material_target_count = state->plans[i].target_count;
    }
    return SUNDER_OK;
}
