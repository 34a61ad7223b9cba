// Copies what a character or a limb shows into a plain mesh with its wounds carved, for files and for
// renderers that know nothing of characters.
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

// Makes all of a job's mesh one component.
static sunder_result keep_whole_mesh(cut_job *job)
{
    const posed_mesh *mesh = &job->mesh;
    component_set *whole = &job->components;
    *whole = (component_set){.count = 1};
    TRY(ALLOCATE_NONE(mesh->memory, whole->of_vertex, mesh->vertices.count));
    FOR_POSED_TRIANGLES (triangle, mesh)
        for (int k = 0; triangle->section != NONE && k < 3; k++)
            whole->of_vertex[triangle->corners[k]] = 0;
    TRY(su_measure_component_hulls(mesh, whole));
    return su_group_triangle_runs(mesh, whole);
}

static sunder_result build_shown_part(sunder_context *context, cut_job *job, sunder_part **part)
{
    TRY(su_pose_mesh(context, &job->mesh, &job->source, &job->pose));
    TRY(su_carve_shader_wounds(context, job, NULL));
    TRY(keep_whole_mesh(job));
    TRY(su_build_cut_mesh(context, &job->mesh, &job->components, job->source.asset, &job->result));
    TRY(reweight_stumps(job));
    return sunder_part_copy(context, job->result->part, part);
}

static sunder_result copy_shown_part(sunder_context *context, const sunder_character *character, bool carves,
                                     sunder_part **part)
{
    TRY(su_check_character(context, character));
    REQUIRE_ARGUMENTS(context, context && part);
    cut_job *job = NULL;
    // The job is never applied, so the character stays as it is.
    sunder_result result = su_begin_character_cut(context, (sunder_character *)character, (cloth_pose){0},
                                                  (cut_request){.kind = CUT_SEVER}, &job);
    if (result == SUNDER_OK) {
        job->wounds.existing.count *= carves;
        result = build_shown_part(context, job, part);
    }
    sunder_job_destroy((sunder_job *)job);
    return end_call(context, result);
}

sunder_result sunder_character_copy_part(sunder_context *context, const sunder_character *character,
                                         sunder_part **part)
{
    return copy_shown_part(context, character, true, part);
}

sunder_result sunder_character_copy_uncarved_part(sunder_context *context, const sunder_character *character,
                                                  sunder_part **part)
{
    return copy_shown_part(context, character, false, part);
}

static sunder_result carve_limb_wounds(sunder_context *context, cut_job *job, const sunder_limb *limb)
{
    // A limb's sites have no parents, and nothing comes off it here, so one site serves for all.
    memset(job->source.mesh->sites, 0, limb->mesh->vertex_count * sizeof *job->source.mesh->sites);
    job->mesh.regions.count = 1;
    TRY(su_pose_mesh(context, &job->mesh, &job->source, &job->pose));
    for (uint32_t index = 0; index < limb->wound_count; index++) {
        const sunder_wound_shape *shape = &limb->wounds[index];
        affine to_limb = invert_or_collapse(load_affine_rows(shape->from_pose), splat(0));
        shader_wound wound = {.to_core = load_affine_rows(shape->to_core),
                              .sharpness = shape->sharpness,
                              .layers = {(float)clamp(shape->unused[0], 0, MAX_COVER_HEIGHT),
                                         (uint8_t)clamp(shape->unused[1], 0, COVERING_KINDS - 1),
                                         shape->unused[2] > 0}};
        if (su_can_carve_wound(&job->mesh, &to_limb))
            TRY(su_carve_wound(context, &job->mesh, &wound, &to_limb));
    }
    return keep_whole_mesh(job);
}

// Like any copy, this is the only limb of a pool of its own.
static sunder_result build_carved_limb(sunder_context *context, const cut_job *job, const sunder_limb *limb,
                                       sunder_limb **copy)
{
    limb_size size = su_measure_component(&job->mesh, &job->components, 0);
    size.shapes = limb->shape_count;
    size.is_jointed = limb->bone_count > 0;
    size.bindings = su_bind_component(&job->mesh, &job->components, 0, NULL);
    size_t bytes = su_limb_bytes(job->source.part, size);
    sunder_limb_pool *pool;
    TRY(sunder_limb_pool_create(context, 1, bytes, &pool));
    limb_slot *slot = su_take_slot(pool, bytes);
    slot->limb = *limb;
    slot->limb.section_count = slot->limb.shape_count = slot->limb.wound_count = 0;
    slot->limb.next = NULL;
    limb_builder builder = su_begin_limb(slot, job->source.part, size);
    slot->limb.model = limb->model;
    builder.keeps_all_cloth = true;
    for (uint32_t i = 0; i < limb->shape_count; i++) {
        sunder_bone_shape *shape = su_add_limb_shape(&builder);
        shape->point_count = limb->shapes[i].point_count;
        memcpy((void *)shape->points, limb->shapes[i].points, shape->point_count * sizeof *shape->points);
    }
    for (uint32_t i = 0; i < limb->bone_count; i++) {
        slot->rig.segments[i] = job->limb_segments[i];
        slot->rig.bones[i] = limb->bones[i];
        slot->rig.scratch[i] = i;
    }
    su_add_component_to_limb(&job->mesh, &job->components, 0, &builder);
    su_finish_limb_rig(&builder, job->source.part, job->pose.palette, splat(0), (cloth_pose){0});
    *copy = &slot->limb;
    return SUNDER_OK;
}

sunder_result sunder_limb_copy_carved(sunder_context *context, const sunder_limb *limb, sunder_limb **copy)
{
    REQUIRE_ARGUMENTS(context, context && limb && copy);
    if (!limb->serial || !limb->wound_count)
        return sunder_limb_copy(context, limb, copy);
    cut_job *job = NULL;
    sunder_result result = su_begin_limb_cut(context, limb, &limb->transform, &(limb_pose){0}, &job);
    result = result == SUNDER_OK ? carve_limb_wounds(context, job, limb) : result;
    result = result == SUNDER_OK ? build_carved_limb(context, job, limb, copy) : result;
    sunder_job_destroy((sunder_job *)job);
    return end_call(context, result);
}
