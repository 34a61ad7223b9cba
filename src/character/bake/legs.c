// Finds a figure's legs, which are the pairs of limbs that reach the ground at rest, and its trunk.
#include "character/bake/asset.h"

// As fractions of the figure's height: how far above the ground the lower and the higher foot of a pair may
// be, which allows for a stride, and by how much the two sides may differ in their joints and in their feet.
#define LOWER_FOOT_HEIGHT 0.05
#define HIGHER_FOOT_HEIGHT 0.15
#define JOINT_SKEW 0.06
#define FOOT_SKEW 0.25

// The lighter leg of a pair has at least this fraction of the other's mass.
#define PAIR_MASS_RATIO 0.4

// A branch of the body has at least this fraction of its mass, unlike an ear or a finger.
#define MIN_BRANCH_MASS 0.005

void su_add_site_to_extent(const sunder_character_asset *asset, uint32_t site, const mass_hull *body,
                           subtree_extent *extent)
{
    affine to_model =
        affine_from_matrix(&asset->part->skeleton->info.rest_matrices[asset->sites.items[site].bone]);
    extent->mass += body->mass;
    for (uint32_t i = 0; i < body->convex.vertex_count; i++) {
        dvec3 point = affine_point(&to_model, to_dvec3(body->convex.vertices[i]));
        extent->lowest = point.y < extent->lowest.y ? point : extent->lowest;
        extent->top = maximum(extent->top, point.y);
    }
}

static subtree_extent measure_whole_subtree(const sunder_character_asset *asset, uint32_t site)
{
    subtree_extent extent = EMPTY_EXTENT;
    for (uint32_t i = site; i < asset->sites.items[site].end; i++)
        su_add_site_to_extent(asset, i, &asset->sites.items[i].body, &extent);
    return extent;
}

static dvec3 site_rest_joint(const sunder_character_asset *asset, uint32_t site)
{
    return load3(asset->part->skeleton->info.rest_matrices[asset->sites.items[site].bone].columns[3]);
}

// Whether a site that reaches the ground has a sibling that mirrors it. A tail has none.
static bool is_one_of_a_pair(const sunder_character_asset *asset, uint32_t site, const subtree_extent *own,
                             const subtree_extent *whole)
{
    const bone_site *sites = asset->sites.items;
    uint32_t parent = sites[site].parent;
    double height = whole->top - whole->lowest.y;
    dvec3 hip = site_rest_joint(asset, parent), joint = sub(site_rest_joint(asset, site), hip);
    for (uint32_t i = parent + 1; i < sites[parent].end; i = sites[i].end) {
        dvec3 other_joint = sub(site_rest_joint(asset, i), hip);
        if (i == site || maximum(fabs(joint.y - other_joint.y), fabs(length(joint) - length(other_joint))) >
                             JOINT_SKEW * height)
            continue;
        subtree_extent other = measure_whole_subtree(asset, i);
        if (minimum(own->lowest.y, other.lowest.y) - whole->lowest.y <= LOWER_FOOT_HEIGHT * height &&
            other.lowest.y - whole->lowest.y <= HIGHER_FOOT_HEIGHT * height &&
            minimum(own->mass, other.mass) >= PAIR_MASS_RATIO * maximum(own->mass, other.mass) &&
            fabs(length(sub(own->lowest, hip)) - length(sub(other.lowest, hip))) <= FOOT_SKEW * height)
            return true;
    }
    return false;
}

static void find_trunk(sunder_character_asset *asset, double mass)
{
    bone_site *sites = asset->sites.items;
    for (uint32_t i = asset->sites.count; i-- > 0;) {
        uint32_t branches = 0;
        for (uint32_t child = i + 1; child < sites[i].end; child = sites[child].end) {
            double own = 0;
            for (uint32_t k = child; k < sites[child].end; k++)
                own += sites[k].body.mass;
            branches += sites[child].is_trunk ? 2 : own >= MIN_BRANCH_MASS * mass;
        }
        sites[i].is_trunk = branches >= 2;
        asset->trunk_mass += sites[i].is_trunk ? sites[i].body.mass : 0;
    }
}

void su_find_legs(sunder_character_asset *asset)
{
    subtree_extent whole = measure_whole_subtree(asset, 0);
    find_trunk(asset, whole.mass);
    for (uint32_t i = 1; i < asset->sites.count && asset->leg_count < MAX_LEGS;) {
        subtree_extent extent = measure_whole_subtree(asset, i);
        bool is_low = extent.lowest.y - whole.lowest.y <= HIGHER_FOOT_HEIGHT * (whole.top - whole.lowest.y),
             is_leg = is_low && is_one_of_a_pair(asset, i, &extent, &whole);
        if (is_leg)
            asset->legs[asset->leg_count++] = (figure_leg){i, extent};
        i = is_low && !is_leg ? i + 1 : asset->sites.items[i].end;
    }
}
