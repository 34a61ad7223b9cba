// A carving as a deed. It carries the pose that it was made in, so that it cuts the same bits anywhere.
#include "character/cut/carving.h"
#include "character/runtime/deeds.h"

static sunder_result (*const WAYS[])(carving *) = {su_slice_skin, su_wound_skin, su_unjoint};

static void code_wound(codec *stream, carving *work)
{
    sunder_wound *wound = &work->wound;
    su_code_small(stream, &wound->kind, SUNDER_WOUND_SLASH + 1);
    CODE_DOUBLES(stream, wound->point);
    CODE_DOUBLES(stream, wound->reach);
    CODE_DOUBLES(stream, wound->along);
    CODE_FLOATS(stream, wound->radii);
    su_code_bool(stream, &wound->carves);
    su_expect(stream, su_check_wound(NULL, wound) == SUNDER_OK);
    if (wound->carves)
        return;
    su_code_small(stream, &work->wound_count, SUNDER_MAX_WOUNDS + 1);
    for (uint32_t i = 0; i < work->wound_count; i++)
        su_code_scar(stream, work->asset, &work->scars[i]);
}

// A level may have changed since the job began.
static void code_shown_patches(codec *stream, carving *work)
{
    const uint32_t all = work->asset->patches.count;
    su_code_small(stream, &work->patches.count, work->source_flesh ? 1 : all + 1);
    for (uint32_t i = 0, next = 0; i < work->patches.count; next = work->patches.items[i++] + 1) {
        uint32_t skipped = stream->source ? 0 : work->patches.items[i] - next;
        su_code_small(stream, &skipped, all - min_u32(next, all));
        work->patches.items[i] = next + skipped;
    }
}

static void code_carving_pose(codec *stream, carving *work)
{
    const sunder_part *part = work->asset->part;
    bool draped = work->cloth[0];
    su_code(stream, work->matrices, sizeof(float),
            part->skeleton->info.bone_count * (sizeof(sunder_matrix) / sizeof(float)));
    su_code(stream, work->morph_weights, sizeof(float), part->morphs.count);
    su_code_bool(stream, &draped);
    for (int i = 0; i < 2; i++) {
        if (stream->source && stream->result == SUNDER_OK && draped)
            stream->result = ALLOCATE(work->memory, work->cloth[i], part->info.cloth_vertex_count);
        if (draped && stream->result == SUNDER_OK)
            su_code(stream, (void *)work->cloth[i], sizeof(float), 3 * (size_t)part->info.cloth_vertex_count);
        else
            work->cloth[i] = NULL;
    }
}

void su_code_carving(codec *stream, carving *work)
{
    uint32_t way = 0;
    while (way + 1 < COUNT_OF(WAYS) && WAYS[way] != work->cut)
        way++;
    su_code_small(stream, &way, COUNT_OF(WAYS));
    work->cut = WAYS[way];
    if (work->cut == su_slice_skin) {
        su_code_blade(stream, &work->blade);
    } else if (work->cut == su_wound_skin) {
        code_wound(stream, work);
    } else {
        su_code_small(stream, &work->severed, work->asset->sites.count);
        su_code_kick(stream, &work->kick);
        su_expect(stream,
                  severs(work->asset, work->severed) && su_check_kick(NULL, &work->kick) == SUNDER_OK);
    }
    code_shown_patches(stream, work);
    code_carving_pose(stream, work);
}

static sunder_result read_carving(carving *work, codec *stream)
{
    TRY(RESERVE(work->memory, &work->patches, work->asset->patches.count));
    su_code_carving(stream, work);
    su_expect(stream, su_check_pose(NULL, work->source, &work->model, work->matrices) == SUNDER_OK);
    TRY(stream->result);
    sunder_part_palette(work->source, work->matrices, work->palette);
    sunder_character_get_wounds(work->target, work->matrices, work->wounds);
    for (uint32_t i = 0; i < work->regions.count; i++)
        work->regions.items[i].placed = affine_from_matrix(&work->matrices[work->asset->sites.items[i].bone]);
    return SUNDER_OK;
}

sunder_result su_redo_carving(sunder_context *context, sunder_character *self, codec *stream)
{
    carving *work = NULL;
    sunder_job *job;
    bool changed = false;
    sunder_result result = su_begin_carving(context, self, su_slice_skin, &work);
    result = result == SUNDER_OK ? read_carving(work, stream) : result;
    TRY(su_finish_job(context, su_deliver_job(context, result, (sunder_job *)work, &job), &job, &changed));
    return changed ? SUNDER_OK : SUNDER_INVALID_DATA;
}
