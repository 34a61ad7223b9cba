// Joins the loose pieces of a physics asset.
#include "base/sets.h"
#include "geometry/shapes.h"
#include "merge/anatomy.h"

#define LIMIT 0.4f

typedef struct joiner {
    arena scratch;
    sunder_physics_asset_desc asset;
    uint32_t *bones, *bodies; // Each body's bone, and the reverse.
    uint32_t *pieces;
    transform *frames;
    ARRAY(sunder_bone_constraint) constraints;
    ARRAY(sunder_body_pair) pairs;
} joiner;

static sunder_result find_body_groups(joiner *work, const sunder_part *part)
{
    const sunder_physics_asset_desc *asset = &work->asset;
    TRY(ALLOCATE(&work->scratch, work->bones, asset->body_count));
    TRY(ALLOCATE(&work->scratch, work->frames, asset->body_count));
    TRY(ALLOCATE_NONE(&work->scratch, work->bodies, part->skeleton->info.bone_count));
    TRY(sets_create(&work->scratch, &work->pieces, asset->body_count));
    for (uint32_t i = 0; i < asset->body_count; i++) {
        work->bodies[work->bones[i] = sunder_skeleton_find(part->skeleton, asset->bodies[i].bone)] = i;
        work->frames[i] = rigid_part_of_matrix(&part->skeleton->info.rest_matrices[work->bones[i]]);
    }
    for (uint32_t i = 0; i < asset->constraint_count; i++) {
        sets_join(work->pieces, asset->constraints[i].bodies[0], asset->constraints[i].bodies[1]);
        TRY(PUSH(&work->scratch, &work->constraints, asset->constraints[i]));
    }
    for (uint32_t i = 0; i < asset->ignored_pair_count; i++)
        TRY(PUSH(&work->scratch, &work->pairs, asset->ignored_pairs[i]));
    // Bodies of different pieces were not made to fit each other.
    for (uint32_t b = 1; b < asset->body_count; b++)
        for (uint32_t a = 0; a < b; a++)
            if (sets_find(work->pieces, a) != sets_find(work->pieces, b) &&
                boxes_overlap(transform_box(&work->frames[a], su_body_bounds(&asset->bodies[a])),
                              transform_box(&work->frames[b], su_body_bounds(&asset->bodies[b]))))
                TRY(PUSH(&work->scratch, &work->pairs, (sunder_body_pair){{a, b}}));
    return SUNDER_OK;
}

static sunder_result join(sunder_context *context, joiner *work, sunder_part *part)
{
    anatomy body;
    TRY(find_body_groups(work, part));
    TRY(su_study_anatomy(context, &work->scratch, part, &body));
    for (uint32_t i = 0; i < work->asset.body_count; i++) {
        uint32_t above = body.carriers[work->bones[i]];
        while (above != NONE && work->bodies[above] == NONE)
            above = body.carriers[above];
        uint32_t carrier = above == NONE ? 0 : work->bodies[above];
        if (sets_find(work->pieces, i) == sets_find(work->pieces, carrier))
            continue;
        sets_join(work->pieces, i, carrier);
        transform seen = relative_transform(&work->frames[carrier], &work->frames[i]);
        TRY(PUSH(&work->scratch, &work->constraints,
                 (sunder_bone_constraint){{carrier, i},
                                          {to_vec3(seen.position)},
                                          {seen.rotation, QUAT_IDENTITY},
                                          {-LIMIT, -LIMIT, -LIMIT},
                                          {LIMIT, LIMIT, LIMIT}}));
    }
    if (work->constraints.count == work->asset.constraint_count)
        return SUNDER_OK;
    work->asset.constraints = work->constraints.items;
    work->asset.constraint_count = work->constraints.count;
    work->asset.ignored_pairs = work->pairs.items;
    work->asset.ignored_pair_count = work->pairs.count;
    return su_give_physics(context, part, &work->asset);
}

sunder_result sunder_part_join_physics(sunder_context *context, sunder_part *part)
{
    REQUIRE(context, context && part && part->physics,
            "sunder_part_join_physics: an argument is NULL, or the part has no physics asset");
    joiner work = {arena_like(&context->memory), .asset = *sunder_physics_asset_get_desc(part->physics)};
    return end_call(context, release_after(&work.scratch, join(context, &work, part)));
}
