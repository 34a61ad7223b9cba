// The calls that split a structure's chunks without a world.
#include "base/job.h"
#include "split/surgery.h"

typedef struct split_job {
    sunder_job job;
    surgery work;
} split_job;

static sunder_result step_split_job(sunder_context *context, sunder_job *job, uint32_t stage, bool *done)
{
    const surgery *work = &((split_job *)job)->work;
    *done = stage + 1 >= work->incisions.count;
    return work->incisions.count ? su_make_incision(context, &work->incisions.items[stage]) : SUNDER_OK;
}

static sunder_result operate(sunder_context *context, sunder_job *job, bool *changed)
{
    (void)context;
    surgery *work = &((split_job *)job)->work;
    if (su_is_stale(work))
        return SUNDER_OK;
    TRY(su_prepare_surgery(work));
    su_commit_graft(work->target, &work->plan);
    *changed = changes_anything(work);
    return SUNDER_OK;
}

static void end(sunder_job *job)
{
    su_end_surgery(&((split_job *)job)->work);
}

static sunder_result new_job(sunder_context *context, sunder_structure *structure, uint64_t tag,
                             split_job **made)
{
    static const job_kind KIND = {step_split_job, operate, end};
    TRY(end_call(context, CREATE(context, *made)));
    (*made)->job.kind = &KIND;
    (*made)->work = (surgery){&(*made)->job.memory, structure, .tag = tag};
    return SUNDER_OK;
}

static sunder_result aim_at_pieces(sunder_context *context, surgery *work, uint32_t chunk,
                                   const sunder_breakable *pieces)
{
    incision *cut;
    TRY(su_add_incision(work, chunk, (chunk_shape){.placement = translation(splat(0))}, &cut));
    cut->pieces = pieces;
    return su_check_pieces(context, work->memory, pieces);
}

sunder_result sunder_structure_split(sunder_context *context, sunder_structure *structure, uint32_t chunk,
                                     const sunder_breakable *pieces, uint64_t tag)
{
    REQUIRE(context, context && pieces, "sunder_structure_split: the context or the pieces are NULL");
    TRY(su_check_chunk(context, structure, chunk));
    REQUIRE(context, island_of(structure, chunk), "chunk %u has been split or removed", chunk);
    split_job *made;
    sunder_job *job = NULL;
    TRY(new_job(context, structure, tag, &made));
    return su_finish_job(
        context,
        su_deliver_job(context, aim_at_pieces(context, &made->work, chunk, pieces), &made->job, &job), &job,
        NULL);
}

static bool has_chunks_of(const sunder_structure *structure, uint32_t first, uint32_t count,
                          const sunder_breakable *breakable)
{
    return breakable->chunks.count == count && same_point(breakable->chunks.items[count - 1].centre,
                                                          structure->graph->chunks[first + count - 1].centre);
}

sunder_result sunder_structure_restore_pieces(sunder_context *context, sunder_structure *structure,
                                              uint32_t split, const sunder_breakable *pieces)
{
    REQUIRE(context, structure && pieces, "the structure or the pieces are NULL");
    REQUIRE(context, split < split_count(structure), "split is %u, and there are %u", split,
            split_count(structure));
    sunder_split *made = &structure->grown->splits.items[split].info;
    REQUIRE(context, !made->pieces, "split %u still has its pieces", split);
    REQUIRE(context, has_chunks_of(structure, made->first_chunk, made->chunk_count, pieces),
            "these are not the pieces of split %u: their count or their centres differ", split);
    made->pieces = pieces;
    return SUNDER_OK;
}

static sunder_result check_shapes(sunder_context *context, const sunder_structure *structure,
                                  const sunder_breakable *breakable)
{
    REQUIRE(context, context && structure && breakable,
            "the context, the structure or the breakable is NULL");
    REQUIRE(context, has_chunks_of(structure, 0, shared_graph(structure)->info.chunk_count, breakable),
            "the structure's bond graph was not made of this breakable");
    return SUNDER_OK;
}

static sunder_result check_shape(sunder_context *context, const sunder_structure *structure, uint32_t chunk)
{
    const split_record *made = su_split_of(structure, chunk);
    REQUIRE(context, !made || made->info.pieces,
            "the pieces of split %u are missing; call sunder_structure_restore_pieces() after a load",
            (uint32_t)(made - structure->grown->splits.items));
    return SUNDER_OK;
}

typedef struct shelf {
    const sunder_structure *structure;
    const sunder_breakable *breakable;
} shelf;

static chunk_shape find_shape(const void *data, uint32_t chunk)
{
    const shelf *shapes = data;
    const split_record *made = su_split_of(shapes->structure, chunk);
    return (chunk_shape){made ? made->info.pieces : shapes->breakable,
                         made ? chunk - made->info.first_chunk : chunk, translation(splat(0))};
}

static sunder_result aim_fracture(sunder_context *context, surgery *work, const sunder_breakable *breakable,
                                  const sunder_impact_desc *impact)
{
    if (!island_of(work->target, impact->chunk) || work->target->flags[impact->chunk] & CHUNK_UNBREAKABLE)
        return SUNDER_OK;
    TRY(check_shape(context, work->target, impact->chunk));
    return su_aim_impact(context, work, find_shape(&(shelf){work->target, breakable}, impact->chunk), impact);
}

sunder_result sunder_structure_begin_fracture(sunder_context *context, sunder_structure *structure,
                                              const sunder_breakable *breakable,
                                              const sunder_impact_desc *desc, sunder_job **job)
{
    TRY(check_shapes(context, structure, breakable));
    REQUIRE(context, desc && job, "the desc or the place for the job is NULL");
    TRY(su_check_chunk(context, structure, desc->chunk));
    TRY(su_check_impact(context, desc));
    split_job *made;
    TRY(new_job(context, structure, desc->tag, &made));
    return su_deliver_job(context, aim_fracture(context, &made->work, breakable, desc), &made->job, job);
}

sunder_result sunder_structure_fracture(sunder_context *context, sunder_structure *structure,
                                        const sunder_breakable *breakable, const sunder_impact_desc *desc,
                                        bool *changed)
{
    sunder_job *job = NULL;
    return su_finish_job(context, sunder_structure_begin_fracture(context, structure, breakable, desc, &job),
                         &job, changed);
}

static sunder_result aim_slice(sunder_context *context, surgery *work, const sunder_breakable *breakable,
                               sunder_island_id only, const sunder_blade *blade)
{
    const sunder_structure *target = work->target;
    for (sunder_island_id id = only ? only : sunder_structure_next_island(target, 0); id;
         id = only ? 0 : sunder_structure_next_island(target, id)) {
        if (!only && !su_is_in_place(target, (uint32_t)id))
            continue;
        const island *body = find_island(target, id);
        for (uint32_t chunk = body->first; chunk != NONE; chunk = target->chunks[chunk].next)
            TRY(check_shape(context, target, chunk));
        TRY(su_aim_blade(work, body, blade, find_shape, &(shelf){target, breakable}));
    }
    return SUNDER_OK;
}

sunder_result sunder_structure_begin_slice(sunder_context *context, sunder_structure *structure,
                                           const sunder_breakable *breakable, sunder_island_id island_id,
                                           const sunder_blade *blade, uint64_t tag, sunder_job **job)
{
    TRY(check_shapes(context, structure, breakable));
    REQUIRE(context, job, "the place for the job is NULL");
    sunder_blade checked;
    TRY(su_read_blade(context, blade, &checked));
    TRY(island_id ? su_check_island(context, structure, island_id) : SUNDER_OK);
    split_job *made;
    TRY(new_job(context, structure, tag, &made));
    return su_deliver_job(context, aim_slice(context, &made->work, breakable, island_id, &checked),
                          &made->job, job);
}

sunder_result sunder_structure_slice(sunder_context *context, sunder_structure *structure,
                                     const sunder_breakable *breakable, sunder_island_id island_id,
                                     const sunder_blade *blade, uint64_t tag, bool *changed)
{
    sunder_job *job = NULL;
    return su_finish_job(
        context, sunder_structure_begin_slice(context, structure, breakable, island_id, blade, tag, &job),
        &job, changed);
}
