// Builds the graph patch of a split job from the pieces of its chunks.
#include "split/split_job.h"

#include "base/map.h"
#include "base/material.h"

// A bump on a jagged face is at most this fraction of its chunk.
#define MAX_BUMP_VOLUME 0.02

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

static const sunder_chunk *patch_chunk_at(const patch_builder *builder, uint32_t chunk)
{
    return &builder->patch->chunks.items[chunk - builder->job->target->graph->info.chunk_count];
}

// Whether a child of a slice is a bump of a jagged face. No bond lies on that, but the one that the blade
// cuts.
static bool is_cut_off_bump(const patch_builder *builder, const chunk_split *split, uint32_t child)
{
    const sunder_bond_graph *graph = builder->job->target->graph;
    if (!split->uses_blade || !is_jagged_pattern(material_of(graph, split->chunk)->pattern) ||
        patch_chunk_at(builder, child)->mass > MAX_BUMP_VOLUME * graph->chunks[split->chunk].mass)
        return false;
    uint32_t count = 0;
    for (const patch_bond *added = builder->patch->bonds.items; added < END_OF(builder->patch->bonds);
         added++)
        count += added->bond.a == child || added->bond.b == child;
    return count == 1;
}

// Makes a bump's bond lead to the nearest child of a neighbour on its side of the blade, in whose dent it
// lies.
static void bond_bump_to_neighbour(const patch_builder *builder, const chunk_split *split, uint32_t bump,
                                   patch_bond *bond)
{
    const sunder_structure *target = builder->job->target;
    dvec3 centre = patch_chunk_at(builder, bump)->centre;
    double side = blade_signed_distance(&split->blade, centre), nearest = DBL_MAX;
    FOR_NEIGHBOURS (next, target->graph, split->chunk) {
        uint32_t other = map_get(&builder->split_of_chunk, next->chunk);
        const sunder_split *record = other != NONE && connects(target->health[next->bond])
                                         ? &builder->patch->splits.items[other].info
                                         : NULL;
        for (uint32_t i = 0; record && i < record->chunk_count; i++) {
            const sunder_chunk *host = patch_chunk_at(builder, record->first_chunk + i);
            if (side * blade_signed_distance(&split->blade, host->centre) > 0 &&
                host->mass > patch_chunk_at(builder, bump)->mass &&
                distance_squared(host->centre, centre) < nearest) {
                nearest = distance_squared(host->centre, centre);
                *(bond->bond.a == bump ? &bond->bond.b : &bond->bond.a) = record->first_chunk + i;
                bond->origin = next->bond;
            }
        }
    }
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
    for (uint32_t i = before; i < patch->bonds.count && patch->bonds.items[i].origin == NONE; i++) {
        patch_bond *cut = &patch->bonds.items[i];
        uint32_t a = cut->bond.a, b = cut->bond.b,
                 smaller = patch_chunk_at(builder, a)->mass < patch_chunk_at(builder, b)->mass ? a : b;
        if (is_cut_off_bump(builder, split, smaller))
            bond_bump_to_neighbour(builder, split, smaller, cut);
    }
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
