// Begins a cut job by copying a character, and runs the job's stages.
#include "character/cut/job.h"

enum {
    STAGE_POSE_MESH,
    STAGE_CUT_MESH,
    STAGE_WEIGH_COMPONENTS
};

static sunder_result cut_posed_mesh(sunder_context *context, cut_job *job)
{
    if (job->request.kind == CUT_WOUND)
        return su_wound_mesh(context, job);
    if (job->request.kind == CUT_SEVER)
        return su_sever_mesh(&job->mesh, job->source.asset, job->request.site,
                             su_tag_tears(job->request.kick.tag), &job->components);
    TRY(su_slice_mesh(context, &job->mesh, &job->request.blade));
    return su_find_cut_components(&job->mesh, &job->request.blade, &job->components);
}

static sunder_result record_wound(const cut_job *job, const shader_wound *wound)
{
    const sunder_part *part = job->source.asset->part;
    cut_record record = {.wound_to_model = su_wound_to_model(part, wound, part->skeleton->info.rest_matrices),
                         .is_slash = wound->sharpness > 0};
    return affine_is_finite(record.wound_to_model)
               ? su_record_cut(&job->result->memory, part->skeleton, record, &job->result->history)
               : SUNDER_OK;
}

// Gives the result the source's history and this cut. A sever needs no record, since its site is gone.
static sunder_result record_cut(const cut_job *job)
{
    const sunder_skeleton *skeleton = job->source.asset->part->skeleton;
    const cut_history *before =
        job->source.mesh ? &job->source.mesh->history : &(cut_history){.is_complete = true};
    cut_mesh *result = job->result;
    result->history.is_complete = before->is_complete;
    for (uint32_t i = 0; i < before->records.count; i++)
        TRY(su_record_cut(&result->memory, skeleton, before->records.items[i], &result->history));
    if (job->request.kind == CUT_SLICE)
        return su_record_cut(&result->memory, skeleton,
                             (cut_record){job->pose.matrices, .blade = job->request.blade}, &result->history);
    for (uint32_t i = 0; i < job->wounds.existing.count; i++)
        TRY(job->wounds.carved_mask >> i & 1 ? record_wound(job, &job->wounds.existing.items[i]) : SUNDER_OK);
    return job->request.kind == CUT_WOUND ? record_wound(job, &job->wounds.added) : SUNDER_OK;
}

static sunder_result list_posed_bones(cut_job *job)
{
    const sunder_character_asset *asset = job->source.asset;
    posed_mesh *mesh = &job->mesh;
    TRY(RESERVE(mesh->memory, &mesh->bones, 2 * asset->sites.count));
    for (uint32_t i = 0; i < asset->sites.count; i++)
        mesh->bones.count +=
            su_get_site_bones(asset, job->pose.matrices, i, mesh->bones.items + mesh->bones.count);
    return SUNDER_OK;
}

sunder_result su_step_cut_job(sunder_context *context, sunder_job *base, uint32_t stage, bool *done)
{
    cut_job *job = (cut_job *)base;
    switch (stage) {
    case STAGE_POSE_MESH:
        TRY(su_pose_mesh(context, &job->mesh, &job->source, &job->pose));
        TRY(job->source.asset ? list_posed_bones(job) : SUNDER_OK);
        *done = !job->mesh.triangles.count && job->request.kind != CUT_SEVER;
        return SUNDER_OK;
    case STAGE_CUT_MESH:
        TRY(cut_posed_mesh(context, job));
        *done = !has_cut_anything(job);
        return SUNDER_OK;
    case STAGE_WEIGH_COMPONENTS:
        // A wound has done this already, to tell whether it went through.
        return job->components.hulls.count ? SUNDER_OK
                                           : su_measure_component_hulls(&job->mesh, &job->components);
    default:
        *done = true;
        TRY(su_group_triangle_runs(&job->mesh, &job->components));
        if (!job->target)
            return SUNDER_OK;
        TRY(su_build_cut_mesh(context, &job->mesh, &job->components, job->source.asset, &job->result));
        return record_cut(job);
    }
}

void su_end_cut_job(sunder_job *base)
{
    su_release_cut_mesh(((cut_job *)base)->source.mesh);
    su_release_cut_mesh(((cut_job *)base)->result);
}

sunder_result su_create_cut_job(sunder_context *context, cut_job **job)
{
    static const job_kind KIND = {su_step_cut_job, NULL, su_end_cut_job};
    TRY(CREATE(context, *job));
    (*job)->base.kind = &KIND;
    (*job)->mesh.memory = &(*job)->base.memory;
    return SUNDER_OK;
}

static sunder_result copy_cut_source(arena *memory, const sunder_character *character, cut_source *source)
{
    const sunder_character_asset *asset = source->asset = character->asset;
    source->mesh = su_retain_cut_mesh(cut_mesh_of(character));
    source->part = character->info.part;
    source->welds = source->mesh ? source->mesh->welds : asset->welds;
    source->weld_count = source->part->vertex_count;
    for (uint32_t i = 0; !source->mesh && i < asset->patches.count; i++)
        if (is_patch_attached(character, asset->patches.items[i].when))
            TRY(PUSH(memory, &source->patches, i));
    return SUNDER_OK;
}

static sunder_result copy_cut_pose(arena *memory, const sunder_character *character, cloth_pose cloth,
                                   cut_pose *pose)
{
    const sunder_part *part = character->info.part;
    *pose = (cut_pose){character->info.transform, character->matrices, NULL, character->morph_weights, cloth};
    TRY(DUPLICATE(memory, pose->matrices, part->skeleton->info.bone_count));
    TRY(DUPLICATE(memory, pose->morph_weights, part->morphs.count));
    TRY(ALLOCATE(memory, pose->palette, part->joints.count));
    sunder_part_palette(part, pose->matrices, pose->palette);
    if (!cloth.targets)
        return SUNDER_OK;
    TRY(DUPLICATE(memory, pose->cloth.targets, part->info.cloth_vertex_count));
    return DUPLICATE(memory, pose->cloth.positions, part->info.cloth_vertex_count);
}

static sunder_wound wound_to_local(const transform *model, sunder_wound wound)
{
    quat inverse = quat_conjugate(model->rotation);
    dvec3 radii = scale(to_dvec3(wound.radii), 1 / model->scale);
    wound.point = inverse_transform_point(model, wound.point);
    wound.reach = scale(rotate(inverse, wound.reach), 1 / model->scale);
    wound.along = rotate(inverse, wound.along);
    wound.radii = (sunder_vec3){clamp_to_float(radii.x), clamp_to_float(radii.y), clamp_to_float(radii.z)};
    return wound;
}

sunder_result su_begin_character_cut(sunder_context *context, sunder_character *character, cloth_pose cloth,
                                     cut_request request, cut_job **job)
{
    TRY(su_create_cut_job(context, job));
    cut_job *cut = *job;
    const sunder_character_asset *asset = character->asset;
    if (request.kind == CUT_SLICE)
        request.blade = blade_to_local(&character->info.transform, request.blade);
    if (request.kind == CUT_WOUND)
        request.wound = wound_to_local(&character->info.transform, request.wound);
    cut->request = request;
    cut->mesh.tissues = su_tissue_palette(&asset->settings);
    cut->target = character;
    cut->origin = character->origin;
    cut->shape_version = character->shape_version;
    if (sunder_character_get_wounds(character, NULL, cut->wounds.shapes))
        cut->wounds.existing = character->cuts->wounds;
    TRY(copy_cut_source(&cut->base.memory, character, &cut->source));
    TRY(copy_cut_pose(&cut->base.memory, character, cloth, &cut->pose));
    TRY(RESIZE(&cut->base.memory, &cut->mesh.regions, asset->sites.count));
    for (uint32_t i = 0; i < asset->sites.count; i++) {
        posed_hull uncut = {site_hull(character, i), &cut->pose.matrices[asset->sites.items[i].bone], i};
        cut->mesh.regions.items[i] =
            (site_region){uncut, empty_box(), asset->sites.items[i].parent, .group = i};
    }
    return SUNDER_OK;
}
