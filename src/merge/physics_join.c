// Adds constraints between the disconnected groups of bodies in a physics asset.
#include "base/sets.h"
#include "geometry/shapes.h"
#include "merge/segmentation.h"

// The swing and twist limit of an added constraint, in radians.
#define JOIN_LIMIT 0.4f

typedef struct physics_join {
    arena scratch;
    sunder_physics_asset_desc asset;
    uint32_t *bones, *bodies; // Each body's bone, and each bone's body or NONE.
    uint32_t *groups;         // Disjoint sets of the bodies that constraints connect.
    transform *frames;
    ARRAY(sunder_bone_constraint) constraints;
    ARRAY(sunder_body_pair) pairs;
} physics_join;

// Groups the bodies that constraints connect, and copies the asset's constraints and ignored pairs.
static sunder_result find_body_groups(physics_join *join, const sunder_part *part)
{
    const sunder_physics_asset_desc *asset = &join->asset;
    TRY(ALLOCATE(&join->scratch, join->bones, asset->body_count));
    TRY(ALLOCATE(&join->scratch, join->frames, asset->body_count));
    TRY(ALLOCATE_NONE(&join->scratch, join->bodies, part->skeleton->info.bone_count));
    TRY(sets_create(&join->scratch, &join->groups, asset->body_count));
    for (uint32_t i = 0; i < asset->body_count; i++) {
        join->bodies[join->bones[i] = sunder_skeleton_find(part->skeleton, asset->bodies[i].bone)] = i;
        join->frames[i] = rigid_part_of_matrix(&part->skeleton->info.rest_matrices[join->bones[i]]);
    }
    for (uint32_t i = 0; i < asset->constraint_count; i++) {
        sets_join(join->groups, asset->constraints[i].bodies[0], asset->constraints[i].bodies[1]);
        TRY(PUSH(&join->scratch, &join->constraints, asset->constraints[i]));
    }
    for (uint32_t i = 0; i < asset->ignored_pair_count; i++)
        TRY(PUSH(&join->scratch, &join->pairs, asset->ignored_pairs[i]));
    // Bodies of different groups were not made to fit each other, so those that overlap must not collide.
    for (uint32_t b = 1; b < asset->body_count; b++)
        for (uint32_t a = 0; a < b; a++)
            if (sets_find(join->groups, a) != sets_find(join->groups, b) &&
                boxes_overlap(transform_box(&join->frames[a], su_body_bounds(&asset->bodies[a])),
                              transform_box(&join->frames[b], su_body_bounds(&asset->bodies[b]))))
                TRY(PUSH(&join->scratch, &join->pairs, (sunder_body_pair){{a, b}}));
    return SUNDER_OK;
}

static sunder_result join_body_groups(sunder_context *context, physics_join *join, sunder_part *part)
{
    segmentation body;
    TRY(find_body_groups(join, part));
    TRY(su_segment_body(context, &join->scratch, part, &body));
    for (uint32_t i = 0; i < join->asset.body_count; i++) {
        uint32_t ancestor = body.skin_parents[join->bones[i]];
        while (ancestor != NONE && join->bodies[ancestor] == NONE)
            ancestor = body.skin_parents[ancestor];
        uint32_t parent = ancestor == NONE ? 0 : join->bodies[ancestor];
        if (sets_find(join->groups, i) == sets_find(join->groups, parent))
            continue;
        sets_join(join->groups, i, parent);
        transform relative = relative_transform(&join->frames[parent], &join->frames[i]);
        TRY(PUSH(&join->scratch, &join->constraints,
                 (sunder_bone_constraint){{parent, i},
                                          {to_vec3(relative.position)},
                                          {relative.rotation, QUAT_IDENTITY},
                                          {-JOIN_LIMIT, -JOIN_LIMIT, -JOIN_LIMIT},
                                          {JOIN_LIMIT, JOIN_LIMIT, JOIN_LIMIT}}));
    }
    if (join->constraints.count == join->asset.constraint_count)
        return SUNDER_OK;
    join->asset.constraints = join->constraints.items;
    join->asset.constraint_count = join->constraints.count;
    join->asset.ignored_pairs = join->pairs.items;
    join->asset.ignored_pair_count = join->pairs.count;
    return su_create_part_physics(context, part, &join->asset);
}

sunder_result sunder_part_join_physics(sunder_context *context, sunder_part *part)
{
    REQUIRE(context, context && part && part->physics,
            "sunder_part_join_physics: an argument is NULL, or the part has no physics asset");
    physics_join join = {arena_like(&context->memory),
                         .asset = *sunder_physics_asset_get_desc(part->physics)};
    return end_call(context, release_after(&join.scratch, join_body_groups(context, &join, part)));
}
