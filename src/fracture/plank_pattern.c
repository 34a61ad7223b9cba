// The grain of a plank, and the sites that split it into cells that are long that way.
#include "fracture/boards.h"

#include "math/moments.h"

// Two sides of a part are about equally long if their second moments are within this ratio.
#define EQUAL_MOMENTS 0.85
// A round part whose third moment is at least this fraction of those two is a barrel, and not a disc.
#define BARREL_MOMENT 0.45

// How many times longer than wide the cells are.
#define MIN_PLANK_STRETCH 2.5
#define MAX_PLANK_STRETCH 8.0

#define PLANK_CANDIDATES 5

// The direction of the longest sharp edge along which the group is about as long as `longest`, or `fallback`.
static dvec3 find_long_edge(const site_placer *placer, tensor spread, double longest, dvec3 fallback)
{
    const sunder_solid *solid = placer->state->solid;
    double best = 0;
    for (uint32_t i = 0; i < 3 * placer->group->triangle_count; i++) {
        uint32_t half_edge = 3 * placer->group->first_triangle + i;
        const solid_triangle *triangles = solid->triangles.items;
        dvec3 edge = sub(solid->positions.items[half_edge_end(triangles, half_edge)],
                         solid->positions.items[half_edge_start(triangles, half_edge)]);
        if (length_squared(edge) <= 1.01 * best ||
            dot(edge, tensor_apply(spread, edge)) < EQUAL_MOMENTS * longest * length_squared(edge))
            continue;
        dvec3 normal = normalize(triangle_normal(solid->positions.items, &triangles[half_edge / 3]));
        if (dot(normal, normalize(triangle_normal(solid->positions.items,
                                                  &triangles[solid->twins.items[half_edge] / 3]))) < 0.95) {
            best = length_squared(edge);
            fallback = normalize(edge);
        }
    }
    return fallback;
}

// The longest direction of the group; in a barrel, its axis; and in a square panel, one of its sides.
static dvec3 find_grain(const site_placer *placer)
{
    dvec3 centre, axes[3];
    double values[3];
    tensor spread = su_group_second_moments(placer, &centre);
    su_principal_axes(spread, values, axes);
    if (values[1] < EQUAL_MOMENTS * values[0])
        return axes[0];
    bool is_barrel = values[2] > BARREL_MOMENT * values[0] && values[2] < EQUAL_MOMENTS * values[0];
    return is_barrel ? axes[2] : find_long_edge(placer, spread, values[0], axes[0]);
}

void su_choose_grain(site_placer *placer)
{
    const fracture_state *state = placer->state;
    const sunder_material *material = &state->result->materials[placer->group->material];
    if (placer->plan->pattern != SUNDER_PATTERN_PLANKS && material->pattern != SUNDER_PATTERN_PLANKS &&
        material->interior_kind != SUNDER_TEXTURE_WOOD)
        return;
    dvec3 grain = to_dvec3(state->desc.grain);
    // A short piece keeps the grain of its plank.
    if (length_squared(grain) == 0 && state->parent &&
        placer->group->volume > state->solid->report.volume / 2)
        grain = to_dvec3(state->parent->grain);
    placer->plan->grain = length_squared(grain) > 0 ? normalize_or(grain, unit_axis(0)) : find_grain(placer);
}

// Takes one site from each equal share of the plank along its grain, so that even two make it break across.
static sunder_result place_sites_along_grain(site_placer *placer)
{
    uint32_t count = PLANK_CANDIDATES * placer->plan->target_count;
    dvec3 *points;
    key_value *order;
    TRY(su_sample_inside(placer, count, &points));
    TRY(ALLOCATE(placer->scratch, order, count));
    for (uint32_t i = 0; i < count; i++)
        order[i] = (key_value){double_sort_key(dot(points[i], placer->plan->grain)), i};
    TRY(su_sort(placer->scratch, order, count));
    for (uint32_t i = 0; i < count; i += PLANK_CANDIDATES)
        TRY(su_try_add_site(
            placer, points[order[i + 1 + random_bits(&placer->random) % (PLANK_CANDIDATES - 2)].value]));
    return SUNDER_OK;
}

sunder_result su_place_plank_sites(site_placer *placer)
{
    const sunder_fracture_desc *desc = &placer->state->desc;
    // A chunk's own jagged faces would be taken for grooves.
    if (!placer->state->parent && !desc->density)
        TRY(su_place_board_sites(placer));
    if (placer->plan->has_columns)
        return SUNDER_OK;
    plane_axes axes = axes_from_normal(placer->plan->grain);
    dvec3 extent = box_extent(su_bounds_in_axes(placer, &axes, placer->group->bounds.min));
    double slenderness = extent.z / maximum(maximum(extent.x, extent.y), DBL_MIN);
    placer->plan->sites.grain = placer->plan->grain;
    placer->plan->sites.stretch = clamp(sqrt(placer->plan->target_count) * maximum(0.17 * slenderness, 1.2),
                                        MIN_PLANK_STRETCH, MAX_PLANK_STRETCH);
    if (desc->impact || desc->density)
        return su_place_weighted_sites(placer, su_plank_site_density, placer);
    return place_sites_along_grain(placer);
}
