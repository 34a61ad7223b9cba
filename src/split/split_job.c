// Builds the graph patch of a split job from the pieces of its chunks.
#include "split/split_job.h"

#include "base/map.h"

typedef struct patch_builder {
    split_job *job;
    graph_patch *patch;
    ARRAY(child_hulls) children; // For each split.
    map split_of_chunk;          // From a parent chunk to its index in `children`.
    patch_bond_array halfway;    // A bond's parts after the first of its two chunks has divided it.
} patch_builder;

bool su_split_job_is_stale(const split_job *job)
{
    for (uint32_t i = 0; i < job->chunk_splits.count; i++)
        if (!island_of(job->target, job->chunk_splits.items[i].chunk))
            return true;
    for (uint32_t i = 0; i < job->crossed_bonds.count; i++)
        if ((job->compaction_count != compaction_count_of(job->target) &&
             job->crossed_bonds.items[i] >= shared_graph(job->target)->info.bond_count) ||
            job->target->health[job->crossed_bonds.items[i]] == HEALTH_DIVIDED)
            return true;
    return false;
}

static sunder_result add_child_chunks(patch_builder *builder, const chunk_split *split)
{
    graph_patch *patch = builder->patch;
    const sunder_bond_graph *graph = builder->job->target->graph;
    uint32_t first = graph->info.chunk_count + patch->chunks.count, count = split->pieces->chunks.count;
    for (uint32_t i = 0; i < count; i++) {
        sunder_chunk child = transform_chunk(&split->source.placement, split->pieces->chunks.items[i]);
        child.material = graph->chunks[split->chunk].material;
        TRY(PUSH(patch->scratch, &patch->chunks, child));
    }
    child_hulls hulls = {patch->scratch, split->chunk, first, .size = graph->chunks[split->chunk].size};
    TRY(su_build_child_hulls(&hulls, split->pieces, &split->source.placement));
    *map_at(&builder->split_of_chunk, split->chunk) = builder->children.count;
    TRY(PUSH(patch->scratch, &builder->children, hulls));
    return PUSH(patch->scratch, &patch->splits,
                (split_record){{split->chunk, first, count, .tag = patch->tag, .pieces = split->pieces},
                               split->shared_pieces});
}

// A bond between two chunks that both split is divided by one's children, and then by the other's.
static sunder_result divide_parent_bond(patch_builder *builder, uint32_t split_index, const neighbour *next)
{
    const sunder_bond_graph *graph = builder->job->target->graph;
    const graph_bond *bond = &graph->bonds[next->bond];
    uint32_t other = map_get(&builder->split_of_chunk, next->chunk);
    patch_bond whole = {{.centroid = bond->centroid, .a = bond->a, .b = bond->b}, next->bond};
    su_describe_face(&graph->faces[next->bond], &whole.bond);
    if (other == NONE)
        return su_divide_bond(&builder->children.items[split_index], whole, &builder->patch->bonds);
    builder->halfway.count = 0;
    TRY(other > split_index ? su_divide_bond(&builder->children.items[split_index], whole, &builder->halfway)
                            : SUNDER_OK);
    for (uint32_t i = 0; i < builder->halfway.count; i++)
        TRY(su_divide_bond(&builder->children.items[other], builder->halfway.items[i],
                           &builder->patch->bonds));
    return SUNDER_OK;
}

// Adds the bonds between a split's children, and then the parts of the parent's bonds.
static sunder_result add_child_bonds(patch_builder *builder, const chunk_split *split)
{
    graph_patch *patch = builder->patch;
    const sunder_structure *target = builder->job->target;
    uint32_t split_index = map_get(&builder->split_of_chunk, split->chunk), before = patch->bonds.count;
    sunder_split *record = &patch->splits.items[split_index].info;
    for (uint32_t i = 0; i < split->pieces->bonds.count; i++) {
        sunder_bond bond =
            transform_bond(&split->source.placement, record->first_chunk, split->pieces->bonds.items[i]);
        if (bond.b != SUNDER_GROUND)
            TRY(PUSH(patch->scratch, &patch->bonds, (patch_bond){bond, NONE}));
    }
    FOR_NEIGHBOURS (next, target->graph, split->chunk)
        TRY(connects(target->health[next->bond]) ? divide_parent_bond(builder, split_index, next)
                                                 : SUNDER_OK);
    record->first_bond = target->graph->info.bond_count + before;
    record->bond_count = patch->bonds.count - before;
    return SUNDER_OK;
}

sunder_result su_prepare_split_job(split_job *job)
{
    patch_builder builder = {job, .patch = &job->patch};
    const chunk_split *splits = job->chunk_splits.items;
    job->patch = (graph_patch){job->memory, .tag = job->tag};
    TRY(map_reset(job->memory, &builder.split_of_chunk, job->chunk_splits.count));
    for (uint32_t i = 0; i < job->chunk_splits.count; i++)
        TRY(splits[i].pieces ? add_child_chunks(&builder, &splits[i]) : SUNDER_OK);
    for (uint32_t i = 0; i < job->chunk_splits.count; i++)
        TRY(splits[i].pieces ? add_child_bonds(&builder, &splits[i]) : SUNDER_OK);
    TRY(su_prepare_graph_patch(job->target, &job->patch));
    TRY(su_list_severed_bonds(job));
    return RESERVE(&job->target->memory, &job->target->breaks,
                   job->patch.severed.count + job->patch.breaks.count);
}
