// Writes a cut job to a log, and reads it back. The record has the pose, so a replay cuts the same bits.
#include "character/cut/job.h"

// Codes a wound. A shader wound may go through a limb together with the existing ones, so they are coded too.
static void code_wound_request(codec *stream, const sunder_character_asset *asset, sunder_wound *wound,
                               wound_list *existing)
{
    su_code_small(stream, &wound->kind, SUNDER_WOUND_SLASH + 1);
    CODE_DOUBLES(stream, wound->point);
    CODE_DOUBLES(stream, wound->reach);
    CODE_DOUBLES(stream, wound->along);
    CODE_FLOATS(stream, wound->radii);
    su_code_bool(stream, &wound->carves);
    su_expect(stream, su_check_wound(NULL, wound) == SUNDER_OK);
    if (wound->carves)
        return;
    su_code_small(stream, &existing->count, SUNDER_MAX_WOUNDS + 1);
    for (uint32_t i = 0; i < existing->count; i++)
        su_code_shader_wound(stream, asset, &existing->items[i]);
}

// Codes which patches the job cuts, because a damage level may have changed since the job began.
static void code_source_patches(codec *stream, cut_source *source)
{
    const uint32_t total = source->asset->patches.count;
    su_code_small(stream, &source->patches.count, source->mesh ? 1 : total + 1);
    for (uint32_t i = 0, next = 0; i < source->patches.count; next = source->patches.items[i++] + 1) {
        uint32_t skipped = stream->source ? 0 : source->patches.items[i] - next;
        su_code_small(stream, &skipped, total - min_u32(next, total));
        source->patches.items[i] = next + skipped;
    }
}

static void code_cut_pose(codec *stream, arena *memory, const sunder_part *part, cut_pose *pose)
{
    const sunder_vec3 **arrays[2] = {&pose->cloth.targets, &pose->cloth.positions};
    bool has_cloth = pose->cloth.targets;
    su_code(stream, pose->matrices, sizeof(float),
            part->skeleton->info.bone_count * (sizeof(sunder_matrix) / sizeof(float)));
    su_code(stream, pose->morph_weights, sizeof(float), part->morphs.count);
    su_code_bool(stream, &has_cloth);
    for (int i = 0; i < 2; i++) {
        if (stream->source && stream->result == SUNDER_OK && has_cloth)
            stream->result = ALLOCATE(memory, *arrays[i], part->info.cloth_vertex_count);
        if (has_cloth && stream->result == SUNDER_OK)
            su_code(stream, (void *)*arrays[i], sizeof(float), 3 * (size_t)part->info.cloth_vertex_count);
        else
            *arrays[i] = NULL;
    }
}

void su_code_cut_job(codec *stream, cut_job *job)
{
    const sunder_character_asset *asset = job->source.asset;
    cut_request *request = &job->request;
    su_code_small(stream, &request->kind, CUT_KIND_COUNT);
    if (request->kind == CUT_SLICE) {
        su_code_blade(stream, &request->blade);
    } else if (request->kind == CUT_WOUND) {
        code_wound_request(stream, asset, &request->wound, &job->wounds.existing);
    } else {
        su_code_small(stream, &request->site, asset->sites.count);
        su_code_kick(stream, &request->kick);
        su_expect(stream,
                  site_can_sever(asset, request->site) && su_check_kick(NULL, &request->kick) == SUNDER_OK);
    }
    code_source_patches(stream, &job->source);
    code_cut_pose(stream, &job->base.memory, asset->part, &job->pose);
}

sunder_result su_read_cut_job(codec *stream, cut_job *job)
{
    TRY(RESERVE(&job->base.memory, &job->source.patches, job->source.asset->patches.count));
    su_code_cut_job(stream, job);
    su_expect(stream,
              su_check_pose(NULL, job->source.part, &job->pose.model, job->pose.matrices) == SUNDER_OK);
    TRY(stream->result);
    sunder_part_palette(job->source.part, job->pose.matrices, job->pose.palette);
    sunder_character_get_wounds(job->target, job->pose.matrices, job->wounds.shapes);
    return SUNDER_OK;
}
