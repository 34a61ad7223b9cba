// The public calls that split a structure's chunks without a world.
#include "base/job.h"
#include "split/split_job.h"

typedef struct standalone_job {
    sunder_job job;
    split_job splits;
    const sunder_breakable *breakable; // The one that the structure was made from, or NULL.
} standalone_job;

static sunder_result step_split_job(sunder_context *context, sunder_job *job, uint32_t stage, bool *done)
{
    const split_job *splits = &((standalone_job *)job)->splits;
    *done = stage + 1 >= splits->chunk_splits.count;
    return splits->chunk_splits.count ? su_fracture_chunk_split(context, &splits->chunk_splits.items[stage])
                                      : SUNDER_OK;
}

static sunder_result apply_split_job(sunder_context *context, sunder_job *job, bool *changed)
{
    (void)context;
    split_job *splits = &((standalone_job *)job)->splits;
    if (su_split_job_is_stale(splits))
        return SUNDER_OK;
    TRY(su_prepare_split_job(splits));
    su_commit_graph_patch(splits->target, &splits->patch);
    *changed = changes_anything(splits);
    return SUNDER_OK;
}

static void end_split_job(sunder_job *job)
{
    su_end_split_job(&((standalone_job *)job)->splits);
}

static sunder_result new_standalone_job(sunder_context *context, sunder_structure *structure,
                                        const sunder_breakable *breakable, uint64_t tag,
                                        standalone_job **created)
{
    static const job_kind KIND = {step_split_job, apply_split_job, end_split_job};
    TRY(end_call(context, CREATE(context, *created)));
    (*created)->job.kind = &KIND;
    (*created)->splits = (split_job){&(*created)->job.memory, structure, .tag = tag};
    (*created)->breakable = breakable;
    return SUNDER_OK;
}

static sunder_result plan_split_into_pieces(sunder_context *context, split_job *splits, uint32_t chunk,
                                            const sunder_breakable *pieces)
{
    chunk_split *split;
    TRY(su_add_chunk_split(splits, chunk, (chunk_shape){.placement = translation(splat(0))}, &split));
    split->pieces = pieces;
    return su_check_pieces(context, splits->memory, pieces);
}

sunder_result sunder_structure_split(sunder_context *context, sunder_structure *structure, uint32_t chunk,
                                     const sunder_breakable *pieces, uint64_t tag)
{
    REQUIRE(context, context && pieces, "sunder_structure_split: the context or the pieces are NULL");
    TRY(check_chunk_index(context, structure, chunk));
    REQUIRE(context, island_of(structure, chunk), "chunk %u has been split or removed", chunk);
    standalone_job *created;
    sunder_job *job = NULL;
    TRY(new_standalone_job(context, structure, NULL, tag, &created));
    sunder_result planned = plan_split_into_pieces(context, &created->splits, chunk, pieces);
    return su_finish_job(context, su_deliver_job(context, planned, &created->job, &job), &job, NULL);
}

// A cheap test that a range of the structure's chunks came from a breakable: by their count and last centre.
static bool chunks_match_breakable(const sunder_structure *structure, uint32_t first, uint32_t count,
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
    sunder_split *record = &structure->grown->splits.items[split].info;
    REQUIRE(context, chunks_match_breakable(structure, record->first_chunk, record->chunk_count, pieces),
            "these are not the pieces of split %u: their count or their centres differ", split);
    if (record->pieces != pieces)
        su_release_pieces(&structure->grown->splits.items[split]);
    record->pieces = pieces;
    return SUNDER_OK;
}

static sunder_result check_source_breakable(sunder_context *context, const sunder_structure *structure,
                                            const sunder_breakable *breakable)
{
    REQUIRE(context, context && structure && breakable,
            "the context, the structure or the breakable is NULL");
    REQUIRE(context,
            chunks_match_breakable(structure, 0, shared_graph(structure)->info.chunk_count, breakable),
            "the structure's bond graph was not made of this breakable");
    return SUNDER_OK;
}

static sunder_result check_pieces_present(sunder_context *context, const sunder_structure *structure,
                                          uint32_t chunk)
{
    const split_record *record = su_split_of(structure, chunk);
    REQUIRE(context, !record || record->info.pieces,
            "the pieces of split %u are missing; call sunder_structure_restore_pieces() after loading an old "
            "snapshot",
            (uint32_t)(record - structure->grown->splits.items));
    return SUNDER_OK;
}

static chunk_shape find_chunk_shape(const void *data, uint32_t chunk)
{
    const standalone_job *job = data;
    const split_record *record = su_split_of(job->splits.target, chunk);
    return (chunk_shape){record ? record->info.pieces : job->breakable,
                         record ? chunk - record->info.first_chunk : chunk, translation(splat(0))};
}

static sunder_result plan_impact_fracture(sunder_context *context, standalone_job *job,
                                          const sunder_impact_desc *impact)
{
    const sunder_structure *target = job->splits.target;
    if (!island_of(target, impact->chunk) || target->flags[impact->chunk] & CHUNK_UNBREAKABLE)
        return SUNDER_OK;
    TRY(check_pieces_present(context, target, impact->chunk));
    return su_plan_impact_split(context, &job->splits, find_chunk_shape(job, impact->chunk), impact);
}

sunder_result sunder_structure_begin_fracture(sunder_context *context, sunder_structure *structure,
                                              const sunder_breakable *breakable,
                                              const sunder_impact_desc *desc, sunder_job **job)
{
    TRY(check_source_breakable(context, structure, breakable));
    REQUIRE(context, desc && job, "the desc or the place for the job is NULL");
    TRY(check_chunk_index(context, structure, desc->chunk));
    TRY(su_check_impact(context, desc));
    standalone_job *created;
    TRY(new_standalone_job(context, structure, breakable, desc->tag, &created));
    return su_deliver_job(context, plan_impact_fracture(context, created, desc), &created->job, job);
}

sunder_result sunder_structure_fracture(sunder_context *context, sunder_structure *structure,
                                        const sunder_breakable *breakable, const sunder_impact_desc *desc,
                                        bool *changed)
{
    sunder_job *job = NULL;
    return su_finish_job(context, sunder_structure_begin_fracture(context, structure, breakable, desc, &job),
                         &job, changed);
}

// Plans the slice of one island, or with SUNDER_NO_ISLAND of all islands that are still in place.
static sunder_result plan_island_slices(sunder_context *context, standalone_job *job,
                                        sunder_island_id only_island, const sunder_blade *blade)
{
    const sunder_structure *target = job->splits.target;
    for (sunder_island_id id = only_island ? only_island : sunder_structure_next_island(target, 0); id;
         id = only_island ? 0 : sunder_structure_next_island(target, id)) {
        if (!only_island && !su_is_in_place(target, (uint32_t)id))
            continue;
        const island *body = find_island(target, id);
        for (uint32_t chunk = body->first; chunk != NONE; chunk = target->chunks[chunk].next)
            TRY(check_pieces_present(context, target, chunk));
        TRY(su_plan_island_slice(&job->splits, body, blade, find_chunk_shape, job));
    }
    return SUNDER_OK;
}

sunder_result sunder_structure_begin_slice(sunder_context *context, sunder_structure *structure,
                                           const sunder_breakable *breakable, sunder_island_id island_id,
                                           const sunder_blade *blade, uint64_t tag, sunder_job **job)
{
    TRY(check_source_breakable(context, structure, breakable));
    REQUIRE(context, job, "the place for the job is NULL");
    sunder_blade checked;
    TRY(su_read_blade(context, blade, &checked));
    TRY(island_id ? su_check_island(context, structure, island_id) : SUNDER_OK);
    standalone_job *created;
    TRY(new_standalone_job(context, structure, breakable, tag, &created));
    return su_deliver_job(context, plan_island_slices(context, created, island_id, &checked), &created->job,
                          job);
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
