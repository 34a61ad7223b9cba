// Gives each plank, pane or modelled brick a material group of its own, so that no chunk spans two of them
// unless there are too many. The groups of one material divide its chunks.
#include "fracture/patterns.h"

#include "geometry/parts.h"

// Bodies below this fraction of the mean chunk's volume, such as nails, share one group.
#define MIN_PART_VOLUME 0.02

// Masonry was modelled brick by brick if most of it is in bodies of at most this many mean chunks.
#define MAX_BRICK_VOLUME 2

// If the parts use up the count, the largest still split, into at most this fraction more chunks.
#define MIN_SPLIT_SHARE 0.25

// With the allowance that su_form_chunks() adds, a target of this many times the count keeps to that
// fraction.
#define MAX_TARGET 1.13

typedef struct part_sorter {
    fracture_state *state;
    solid_divider divider;
    double *volumes;          // For each body.
    uint32_t *group_of;       // For each body, its group before the division.
    uint32_t *part_of;        // For each body.
    index_array joint_groups; // For each triangle that caps a joint, its group.
    index_array sources;      // For each part, that group.
} part_sorter;

static bool may_have_parts(const fracture_state *state, uint32_t group)
{
    const group_plan *plan = &state->plans[group];
    bool has_bodies = group_at(state, group)->body_count > 1;
    return plan->target_count > 1 && (plan->pattern == SUNDER_PATTERN_PLANKS ||
                                      (has_bodies && (plan->pattern == SUNDER_PATTERN_COURSES ||
                                                      plan->pattern == SUNDER_PATTERN_SHARDS)));
}

static bool is_modelled_brick_by_brick(const part_sorter *sorter, const groups *bodies, uint32_t group)
{
    double total = group_at(sorter->state, group)->volume, small = 0;
    for (uint32_t i = 0; i < group_size(bodies, group); i++) {
        double volume = sorter->volumes[group_members(bodies, group)[i]];
        small += volume * sorter->state->plans[group].target_count <= MAX_BRICK_VOLUME * total ? volume : 0;
    }
    return small > total / 2;
}

// A card, such as a leaf, is no plank however large it is.
static bool is_card_body(const sunder_solid *solid, uint32_t body)
{
    return format_at(&solid->formats, solid->cut_formats.items[body]).opacity == SUNDER_OPACITY_INVISIBLE;
}

static sunder_result number_parts_of_group(part_sorter *sorter, const groups *bodies, uint32_t group)
{
    const fracture_state *state = sorter->state;
    const group_plan *plan = &state->plans[group];
    bool divides = may_have_parts(state, group) && (plan->pattern != SUNDER_PATTERN_COURSES ||
                                                    is_modelled_brick_by_brick(sorter, bodies, group));
    double least =
        divides ? MIN_PART_VOLUME * fabs(group_at(state, group)->volume) / plan->target_count : DBL_MAX;
    uint32_t shared = NONE;
    for (uint32_t i = 0; i < group_size(bodies, group); i++) {
        uint32_t body = group_members(bodies, group)[i];
        bool is_small = sorter->volumes[body] <= least ||
                        (plan->pattern == SUNDER_PATTERN_PLANKS && is_card_body(sorter->divider.solid, body));
        if (!is_small || shared == NONE)
            TRY(PUSH(state->memory, &sorter->sources, group));
        shared = is_small && shared == NONE ? sorter->sources.count - 1 : shared;
        sorter->part_of[body] = is_small ? shared : sorter->sources.count - 1;
    }
    return SUNDER_OK;
}

static sunder_result number_parts(part_sorter *sorter)
{
    const fracture_state *state = sorter->state;
    const sunder_solid *solid = sorter->divider.solid;
    uint32_t body_count = solid->tolerances.count, group_count = state->solid->material_groups.count;
    groups bodies;
    TRY(ALLOCATE(state->memory, sorter->volumes, body_count));
    TRY(ALLOCATE(state->memory, sorter->part_of, body_count));
    TRY(ALLOCATE_NONE(state->memory, sorter->group_of, body_count));
    su_measure_bodies(solid, sorter->volumes);
    for (uint32_t group = 0; group < group_count; group++)
        for (uint32_t i = 0; i < group_at(state, group)->triangle_count; i++)
            sorter->group_of[solid->triangles.items[group_at(state, group)->first_triangle + i].body] = group;
    for (uint32_t i = 0; i < sorter->joint_groups.count; i++)
        sorter->group_of[solid->triangles.items[state->solid->triangles.count + i].body] =
            sorter->joint_groups.items[i];
    TRY(su_group(state->memory, sorter->group_of, sizeof(uint32_t), body_count, group_count, &bodies));
    for (uint32_t group = 0; group < group_count; group++)
        TRY(number_parts_of_group(sorter, &bodies, group));
    return SUNDER_OK;
}

// A part's claim on its material's chunks, which is greater near an impact.
static double weigh_part(const fracture_state *state, const material_group *whole, const material_group *part)
{
    double weight = fabs(part->volume / whole->volume) + part->area / whole->area;
    const dvec3 *impact = state->desc.impact;
    if (!impact)
        return weight;
    return weight * impact_weight(box_distance_squared(part->bounds, (box){*impact, *impact}), whole->bounds);
}

// Gives each of `count` parts one chunk, and divides the rest among those whose share is greater than that.
static void share_chunks(const fracture_state *state, const material_group *whole,
                         const material_group *parts, group_plan *plans, uint32_t count)
{
    double wanted = plans->target_count, total = 0, excess = 0, passed = 0.5;
    for (uint32_t i = 0; i < count; i++)
        total += weigh_part(state, whole, &parts[i]);
    for (uint32_t i = 0; i < count; i++)
        excess += maximum(wanted * weigh_part(state, whole, &parts[i]) / total - 1, 0);
    double spare = clamp(wanted - count, minimum(MIN_SPLIT_SHARE * wanted, excess), wanted);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t before = (uint32_t)passed;
        passed += excess > 0
                      ? spare * maximum(wanted * weigh_part(state, whole, &parts[i]) / total - 1, 0) / excess
                      : 0;
        plans[i].target_count = 1 + (uint32_t)passed - before;
        plans[i].material_target_count =
            (uint32_t)minimum(minimum(count, wanted) + spare, MAX_TARGET * wanted + 0.5);
    }
}

static sunder_result plan_parts(const part_sorter *sorter)
{
    fracture_state *state = sorter->state;
    material_group *parts = sorter->divider.solid->material_groups.items;
    const uint32_t *sources = sorter->sources.items;
    group_plan *plans;
    TRY(ALLOCATE(state->memory, plans, sorter->sources.count));
    for (uint32_t first = 0, end = 0; first < sorter->sources.count; first = end) {
        for (; end < sorter->sources.count && sources[end] == sources[first]; end++) {
            parts[end].material = group_at(state, sources[end])->material;
            plans[end] = state->plans[sources[end]];
        }
        if (end - first > 1)
            share_chunks(state, group_at(state, sources[first]), parts + first, plans + first, end - first);
    }
    const index_array *origins = &sorter->divider.source_bodies;
    for (uint32_t body = 0; body < origins->count; body++)
        plans[sorter->part_of[body]].parted_body = 1 + origins->items[body];
    for (uint32_t body = 0; body < origins->count; body++)
        if (plans[sorter->part_of[body]].parted_body != 1 + origins->items[body])
            plans[sorter->part_of[body]].parted_body = 0;
    // Long cells would cut each card many times, and a card has no fibres to show.
    for (uint32_t body = 0; body < origins->count; body++)
        if (plans[sorter->part_of[body]].pattern == SUNDER_PATTERN_PLANKS &&
            is_card_body(sorter->divider.solid, body))
            plans[sorter->part_of[body]].pattern = SUNDER_PATTERN_UNIFORM;
    state->plans = plans;
    state->solid = state->cut.solid = sorter->divider.solid;
    return SUNDER_OK;
}

sunder_result su_divide_into_parts(fracture_state *state)
{
    part_sorter sorter = {state, .divider.memory = state->memory};
    for (uint32_t group = 0; group < state->solid->material_groups.count; group++) {
        if (!may_have_parts(state, group))
            continue;
        if (!sorter.divider.solid)
            TRY(su_copy_solid_to_divide(&sorter.divider, state->solid));
        if (state->plans[group].pattern == SUNDER_PATTERN_PLANKS)
            TRY(su_part_at_joints(&sorter.divider, group_at(state, group)));
        while (state->solid->triangles.count + sorter.joint_groups.count <
               sorter.divider.solid->triangles.count)
            TRY(PUSH(state->memory, &sorter.joint_groups, group));
    }
    if (!sorter.divider.solid)
        return SUNDER_OK;
    TRY(number_parts(&sorter));
    if (sorter.sources.count == state->solid->material_groups.count)
        return SUNDER_OK;
    TRY(su_regroup_solid(&sorter.divider, sorter.part_of, sorter.sources.count));
    return plan_parts(&sorter);
}
