// Merges the leader, the levels and the artist's limbs into one part.
#include "character/bake/draft.h"

static sunder_result add_ingredient(bakery *work, const sunder_part *part, uint32_t rule, uint32_t level,
                                    uint32_t model)
{
    uint32_t before =
        work->ingredients.count ? work->ingredients.items[work->ingredients.count - 1].vertex_end : 0;
    return PUSH(&work->scratch, &work->ingredients,
                (ingredient){part, rule, level, model, before + part->vertex_count});
}

// With `whole`, only what the intact body shows.
static sunder_result merge_ingredients(bakery *work, bool whole, sunder_part **merged)
{
    ARRAY(sunder_merge_item) items = {0};
    for (const ingredient *at = work->ingredients.items; at < END_OF(work->ingredients); at++)
        TRY(whole && at->level ? SUNDER_OK
                               : PUSH(&work->scratch, &items, (sunder_merge_item){at->part, NULL}));
    TRY(RESERVE(&work->scratch, &work->owned, 1u));
    TRY(sunder_merge(work->context, items.items, items.count,
                     &(sunder_merge_desc){.clips = !whole, .cloth = true}, merged));
    work->owned.items[work->owned.count++] = *merged;
    return SUNDER_OK;
}

static const sunder_joint *joint_on(const sunder_part *part, uint32_t bone)
{
    for (uint32_t i = 0; i < part->joints.count; i++)
        if (part->joints.items[i].bone == bone)
            return &part->joints.items[i];
    return NULL;
}

// From the model's space in the bind pose to a bone's. The highest joint is taken to be in that pose at rest.
static affine into_bone(const sunder_part *body, uint32_t bone)
{
    const sunder_matrix *rest = body->skeleton->info.rest_matrices;
    const sunder_joint *own = joint_on(body, bone), *highest = own;
    if (!own)
        return affine_inverse(affine_from_matrix(&rest[bone]));
    for (uint32_t above = bone; above != NONE; above = body->skeleton->info.bones[above].parent)
        highest = joint_on(body, above) && !body->skeleton->info.bones[above].is_helper
                      ? joint_on(body, above)
                      : highest;
    return affine_mul(affine_from_matrix(&own->inverse_bind),
                      affine_inverse(affine_mul(affine_from_matrix(&rest[highest->bone]),
                                                affine_from_matrix(&highest->inverse_bind))));
}

// Hangs a limb rigidly on its bone. One that is skinned to that bone knows its own bind pose.
static sunder_result hang_limb(bakery *work, const sunder_part *body, const sunder_part *limb, uint32_t bone,
                               sunder_part **hung)
{
    const sunder_joint *own =
        joint_on(limb, sunder_skeleton_find(limb->skeleton, body->skeleton->info.bones[bone].name));
    sunder_mesh whole = limb->mesh, *meshes;
    sunder_skinned_mesh *pieces;
    sunder_joint joint = {bone, own ? own->inverse_bind : affine_to_matrix(into_bone(body, bone))};
    if (!own) {
        sunder_vec3 *positions, *normals;
        sunder_matrix *palette;
        TRY(su_rest_positions(work->context, &work->scratch, limb, &positions, &palette));
        TRY(ALLOCATE(&work->scratch, normals, limb->vertex_count));
        sunder_part_skin(limb, palette, NULL, positions, normals, NULL);
        whole.positions.data = positions;
        whole.normals.data = normals;
        whole.tangents.data = NULL;
    }
    TRY(ALLOCATE(&work->scratch, meshes, limb->sections.count));
    TRY(ALLOCATE(&work->scratch, pieces, limb->sections.count));
    for (uint32_t i = 0; i < limb->sections.count; i++) {
        const sunder_section *section = &limb->sections.items[i];
        meshes[i] = whole;
        meshes[i].indices = limb->indices.items + section->first_index;
        meshes[i].index_count = section->index_count;
        meshes[i].render_material = section->render_material;
        meshes[i].render_material_name = section->render_material_name;
        pieces[i] = (sunder_skinned_mesh){&meshes[i], &joint, .joint_count = 1};
    }
    TRY(RESERVE(&work->scratch, &work->owned, 1u));
    TRY(sunder_part_create(work->context, body->skeleton, pieces, limb->sections.count, hung));
    work->owned.items[work->owned.count++] = *hung;
    return SUNDER_OK;
}

static sunder_result add_levels(bakery *work, uint32_t index)
{
    const sunder_bone_rule *rule = &work->rules.items[index];
    for (uint32_t level = 0; level < rule->level_count; level++) {
        sunder_bone_link *links;
        TRY(ALLOCATE(&work->scratch, links, rule->levels[level]->skeleton->info.bone_count));
        if (sunder_skeleton_link(work->context, rule->levels[level]->skeleton, work->leader->skeleton,
                                 links) != SUNDER_OK)
            return FAIL(work->context, SUNDER_INVALID_ARGUMENT, "level %u of \"%s\" does not fit: %s", level,
                        rule->bone, sunder_error_message(work->context));
        TRY(add_ingredient(work, rule->levels[level], index, level, NONE));
    }
    return SUNDER_OK;
}

static sunder_result add_limbs(bakery *work, const sunder_part *body, uint32_t index)
{
    const sunder_bone_rule *rule = &work->rules.items[index];
    uint32_t bone;
    TRY(su_find_bone(work->context, body->skeleton, rule->bone, &bone));
    for (uint32_t model = 0; model < rule->limb_count; model++) {
        for (uint32_t level = 0; level < rule->limbs[model].level_count; level++) {
            sunder_part *hung;
            TRY(hang_limb(work, body, rule->limbs[model].levels[level], bone, &hung));
            TRY(add_ingredient(work, hung, index, level, model));
        }
    }
    return SUNDER_OK;
}

sunder_result su_gather_ingredients(bakery *work)
{
    sunder_part *body;
    TRY(add_ingredient(work, work->leader, NONE, 0, NONE));
    for (uint32_t i = 0; i < work->rules.count; i++)
        TRY(add_levels(work, i));
    TRY(merge_ingredients(work, true, &body));
    REQUIRE(work->context, body->indices.count, "neither the leader nor a level has any triangles");
    TRY(body->physics ? SUNDER_OK : sunder_part_generate_physics(work->context, body, 0));
    for (uint32_t i = 0; i < work->rules.count; i++)
        TRY(add_limbs(work, body, i));
    TRY(merge_ingredients(work, false, &work->source));
    return sunder_part_set_physics(work->context, work->source, body->physics);
}
