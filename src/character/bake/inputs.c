// Merges the leader, the levels and the artist's limbs into one part.
#include "character/bake/baker.h"

static sunder_result add_bake_input(asset_baker *baker, const sunder_part *part, uint32_t rule,
                                    uint32_t level, uint32_t model)
{
    uint32_t before = baker->inputs.count ? baker->inputs.items[baker->inputs.count - 1].vertex_end : 0;
    return PUSH(&baker->scratch, &baker->inputs,
                (bake_input){part, rule, level, model, before + part->vertex_count});
}

// Merges the inputs so far into a temporary part. `intact_only` takes only what the undamaged body shows.
static sunder_result merge_inputs(asset_baker *baker, bool intact_only, sunder_part **merged)
{
    ARRAY(sunder_merge_item) items = {0};
    for (const bake_input *input = baker->inputs.items; input < END_OF(baker->inputs); input++)
        if (!intact_only || !input->level)
            TRY(PUSH(&baker->scratch, &items, (sunder_merge_item){.part = input->part}));
    TRY(RESERVE(&baker->scratch, &baker->owned, 1u));
    TRY(sunder_merge(baker->context, items.items, items.count,
                     &(sunder_merge_desc){.clips = !intact_only, .cloth = true}, merged));
    baker->owned.items[baker->owned.count++] = *merged;
    return SUNDER_OK;
}

static const sunder_joint *find_joint_of_bone(const sunder_part *part, uint32_t bone)
{
    for (uint32_t i = 0; i < part->joints.count; i++)
        if (part->joints.items[i].bone == bone)
            return &part->joints.items[i];
    return NULL;
}

// Returns the map from the model's space in the bind pose to a bone's space. It assumes that the highest
// joint's rest pose is its bind pose.
static affine bind_pose_to_bone(const sunder_part *body, uint32_t bone)
{
    const sunder_matrix *rest = body->skeleton->info.rest_matrices;
    const sunder_joint *bone_joint = find_joint_of_bone(body, bone), *highest = bone_joint;
    if (!bone_joint)
        return affine_inverse(affine_from_matrix(&rest[bone]));
    for (uint32_t above = bone; above != NONE; above = body->skeleton->info.bones[above].parent)
        if (find_joint_of_bone(body, above) && !body->skeleton->info.bones[above].is_helper)
            highest = find_joint_of_bone(body, above);
    return affine_mul(affine_from_matrix(&bone_joint->inverse_bind),
                      affine_inverse(affine_mul(affine_from_matrix(&rest[highest->bone]),
                                                affine_from_matrix(&highest->inverse_bind))));
}

// Skins a limb rigidly to its bone. A limb already skinned to that bone keeps its inverse bind matrix.
static sunder_result attach_limb_to_bone(asset_baker *baker, const sunder_part *body, const sunder_part *limb,
                                         uint32_t bone, sunder_part **attached)
{
    const sunder_joint *bone_joint =
        find_joint_of_bone(limb, sunder_skeleton_find(limb->skeleton, body->skeleton->info.bones[bone].name));
    sunder_mesh limb_mesh = limb->mesh, *meshes;
    sunder_skinned_mesh *skinned;
    sunder_joint joint = {bone, bone_joint ? bone_joint->inverse_bind
                                           : affine_to_matrix(bind_pose_to_bone(body, bone))};
    if (!bone_joint) {
        sunder_vec3 *positions, *normals;
        sunder_matrix *palette;
        TRY(su_skin_rest_pose(baker->context, &baker->scratch, limb, &positions, &palette));
        TRY(ALLOCATE(&baker->scratch, normals, limb->vertex_count));
        sunder_part_skin(limb, palette, NULL, positions, normals, NULL);
        limb_mesh.positions.data = positions;
        limb_mesh.normals.data = normals;
        limb_mesh.tangents.data = NULL;
    }
    TRY(ALLOCATE(&baker->scratch, meshes, limb->sections.count));
    TRY(ALLOCATE(&baker->scratch, skinned, limb->sections.count));
    for (uint32_t i = 0; i < limb->sections.count; i++) {
        const sunder_section *section = &limb->sections.items[i];
        meshes[i] = limb_mesh;
        meshes[i].indices = limb->indices.items + section->first_index;
        meshes[i].index_count = section->index_count;
        meshes[i].render_material = section->render_material;
        meshes[i].render_material_name = section->render_material_name;
        skinned[i] = (sunder_skinned_mesh){&meshes[i], &joint, .joint_count = 1};
    }
    TRY(RESERVE(&baker->scratch, &baker->owned, 1u));
    TRY(sunder_part_create(baker->context, body->skeleton, skinned, limb->sections.count, attached));
    baker->owned.items[baker->owned.count++] = *attached;
    return SUNDER_OK;
}

static sunder_result add_level_inputs(asset_baker *baker, uint32_t index)
{
    const sunder_bone_rule *rule = &baker->rules.items[index];
    for (uint32_t level = 0; level < rule->level_count; level++) {
        sunder_bone_link *links;
        TRY(ALLOCATE(&baker->scratch, links, rule->levels[level]->skeleton->info.bone_count));
        sunder_result result = sunder_skeleton_link(baker->context, rule->levels[level]->skeleton,
                                                    baker->leader->skeleton, links);
        if (result != SUNDER_OK)
            return FAIL(baker->context, result, "level %u of \"%s\" does not fit: %s", level, rule->bone,
                        sunder_error_message(baker->context));
        TRY(add_bake_input(baker, rule->levels[level], index, level, NONE));
    }
    return SUNDER_OK;
}

static sunder_result add_limb_inputs(asset_baker *baker, const sunder_part *body, uint32_t index)
{
    const sunder_bone_rule *rule = &baker->rules.items[index];
    uint32_t bone;
    TRY(su_find_bone(baker->context, body->skeleton, rule->bone, &bone));
    for (uint32_t model = 0; model < rule->limb_count; model++) {
        for (uint32_t level = 0; level < rule->limbs[model].level_count; level++) {
            sunder_part *attached;
            TRY(attach_limb_to_bone(baker, body, rule->limbs[model].levels[level], bone, &attached));
            TRY(add_bake_input(baker, attached, index, level, model));
        }
    }
    return SUNDER_OK;
}

sunder_result su_merge_bake_inputs(asset_baker *baker)
{
    sunder_part *body;
    TRY(add_bake_input(baker, baker->leader, NONE, 0, NONE));
    for (uint32_t i = 0; i < baker->rules.count; i++)
        TRY(add_level_inputs(baker, i));
    TRY(merge_inputs(baker, true, &body));
    REQUIRE(baker->context, body->indices.count, "neither the leader nor a level has any triangles");
    TRY(body->physics ? SUNDER_OK : sunder_part_generate_physics(baker->context, body, 0));
    for (uint32_t i = 0; i < baker->rules.count; i++)
        TRY(add_limb_inputs(baker, body, i));
    TRY(merge_inputs(baker, false, &baker->source));
    return sunder_part_set_physics(baker->context, baker->source, body->physics);
}
