// Copies what a character shows into a plain part, for files and for renderers that know nothing of
// characters.
#include "character/cut/job.h"

// The joint that takes over each joint's weights: itself, or one on the bone that holds its stump, or NONE.
static sunder_result find_stump_joints(arena *memory, const sunder_character *character,
                                       uint32_t **stump_joints)
{
    const sunder_part *part = character->asset->part;
    uint32_t *bone_joints;
    TRY(ALLOCATE_NONE(memory, bone_joints, part->skeleton->info.bone_count));
    TRY(ALLOCATE(memory, *stump_joints, part->joints.count));
    for (uint32_t i = part->joints.count; i-- > 0;)
        bone_joints[part->joints.items[i].bone] = i;
    for (uint32_t i = 0; i < part->joints.count; i++) {
        const bone_site *sites = character->asset->sites.items;
        uint32_t site = character->asset->bone_sites[part->joints.items[i].bone];
        (*stump_joints)[i] = character->sites[site].gone ? NONE : i;
        while ((*stump_joints)[i] == NONE && (site = sites[site].parent) != NONE)
            (*stump_joints)[i] = character->sites[site].gone ? NONE : bone_joints[sites[site].bone];
    }
    return SUNDER_OK;
}

// Moves a vertex's weights to the stumps' joints, heaviest first. Returns whether any has moved.
static bool move_lost_weights(const uint32_t *stump_joints, unpacked_vertex *vertex)
{
    const unpacked_vertex before = *vertex;
    uint32_t count = 0;
    bool has_moved = false;
    memset(vertex->weights, 0, sizeof vertex->weights);
    memset(vertex->joints, 0, sizeof vertex->joints);
    for (uint32_t i = 0; i < SUNDER_MAX_INFLUENCES && before.weights[i] > 0; i++) {
        uint16_t joint = stump_joints[before.joints[i]] == NONE ? before.joints[i]
                                                                : (uint16_t)stump_joints[before.joints[i]];
        uint32_t at = 0;
        while (at < count && vertex->joints[at] != joint)
            at++;
        count = max_u32(count, at + 1);
        vertex->joints[at] = joint;
        vertex->weights[at] += before.weights[i];
        for (; at && vertex->weights[at] > vertex->weights[at - 1]; at--) {
            SWAP(float, vertex->weights[at], vertex->weights[at - 1]);
            SWAP(uint16_t, vertex->joints[at], vertex->joints[at - 1]);
        }
        has_moved |= joint != before.joints[i];
    }
    return has_moved;
}

// Takes all weight off the lost bones, and moves each such vertex so that it stays where the pose has it.
static sunder_result reweight_stumps(cut_job *job)
{
    sunder_part *part = job->result->part;
    const vertex_layout *layout = &job->mesh.layout;
    uint32_t *stump_joints;
    TRY(find_stump_joints(&job->base.memory, job->target, &stump_joints));
    for (uint32_t i = 0; i < part->vertex_count; i++) {
        unpacked_vertex vertex;
        su_load_vertex(part, layout, i, &vertex);
        affine before = vertex_skinning_map(job->pose.palette, &vertex);
        if (!move_lost_weights(stump_joints, &vertex))
            continue;
        affine change = affine_mul(affine_inverse(vertex_skinning_map(job->pose.palette, &vertex)), before);
        dvec3 moved = affine_point(&change, load3(vertex.position));
        if (matrix_determinant(change.linear) > 0 && is_in_range(moved)) {
            store3(vertex.position, moved);
            store3(vertex.attributes,
                   normalize_or(matrix_apply(&change.linear, load3(vertex.attributes)), unit_axis(1)));
        }
        su_store_vertex(part, layout, i, &vertex);
    }
    return SUNDER_OK;
}

static sunder_result build_shown_part(sunder_context *context, cut_job *job, sunder_part **part)
{
    posed_mesh *mesh = &job->mesh;
    component_set *whole = &job->components;
    TRY(su_pose_mesh(context, mesh, &job->source, &job->pose));
    TRY(su_carve_shader_wounds(context, job, NULL));
    *whole = (component_set){.count = 1};
    TRY(ALLOCATE_NONE(mesh->memory, whole->of_vertex, mesh->vertices.count));
    FOR_POSED_TRIANGLES (triangle, mesh)
        for (int k = 0; triangle->section != NONE && k < 3; k++)
            whole->of_vertex[triangle->corners[k]] = 0;
    TRY(su_measure_component_hulls(mesh, whole));
    TRY(su_group_triangle_runs(mesh, whole));
    TRY(su_build_cut_mesh(context, mesh, whole, job->source.asset, &job->result));
    TRY(reweight_stumps(job));
    return sunder_part_copy(context, job->result->part, part);
}

sunder_result sunder_character_copy_part(sunder_context *context, const sunder_character *character,
                                         sunder_part **part)
{
    TRY(su_check_character(context, character));
    REQUIRE_ARGUMENTS(context, context && part);
    cut_job *job = NULL;
    // The job is never applied, so the character stays as it is.
    sunder_result result = su_begin_character_cut(context, (sunder_character *)character, (cloth_pose){0},
                                                  (cut_request){.kind = CUT_SEVER}, &job);
    if (result == SUNDER_OK)
        result = build_shown_part(context, job, part);
    sunder_job_destroy((sunder_job *)job);
    return end_call(context, result);
}
