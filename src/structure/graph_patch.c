// Prepares and commits a graph patch.
#include "structure/graph_patch.h"

#include "structure/stress.h"

// The highest strengthening among a chunk's bonds. The bonds between its children get the same.
static float max_strengthening(const sunder_bond_graph *graph, uint32_t chunk)
{
    double most = 1;
    FOR_NEIGHBOURS (next, graph, chunk)
        most = maximum(most, graph->faces[next->bond].strengthening);
    return (float)most;
}

static void write_split_bonds(sunder_structure *structure, const graph_patch *patch,
                              const sunder_split *split)
{
    sunder_bond_graph *graph = &structure->grown->graph;
    float between_siblings = max_strengthening(graph, split->chunk);
    for (uint32_t bond = split->first_bond; bond < split->first_bond + split->bond_count; bond++) {
        const patch_bond *added = &patch->bonds.items[bond - graph->info.bond_count];
        su_set_bond(graph, bond, &added->bond);
        // A part of a joint between planks stays as weak.
        if (added->origin != NONE)
            set_bond_strength(graph, bond, added->bond.area, graph->faces[added->origin].strength);
        strengthen_bond(graph, bond,
                        added->origin == NONE ? between_siblings : graph->faces[added->origin].strengthening);
        structure->health[bond] = added->origin == NONE ? FULL_HEALTH : structure->health[added->origin];
    }
}

sunder_result su_index_graph_patch(sunder_structure *structure, graph_patch *patch)
{
    const sunder_bond_graph *graph = structure->graph;
    box_tree longer = graph->tree;
    for (uint32_t i = 0; i < patch->splits.count; i++) {
        const sunder_split *split = &patch->splits.items[i].info;
        TRY(su_extend_box_tree(patch->scratch, split->first_bond, split->bond_count, su_bond_bounds, graph,
                               &longer));
    }
    patch->node_count = longer.count;

    key_value_array *ends = &patch->ends;
    for (uint32_t bond = graph->info.bond_count; bond < patch->bond_count; bond++) {
        TRY(PUSH(patch->scratch, ends, (key_value){graph->bonds[bond].a, bond}));
        if (graph->bonds[bond].b != SUNDER_GROUND)
            TRY(PUSH(patch->scratch, ends, (key_value){graph->bonds[bond].b, bond}));
    }
    TRY(su_sort(patch->scratch, ends->items, ends->count));
    size_t entries = ends->count;
    for (uint32_t i = 0; i < ends->count && ends->items[i].key < graph->info.chunk_count;
         i = run_end(ends->items, ends->count, i))
        entries += neighbour_count(graph, (uint32_t)ends->items[i].key);
    TRY(su_reserve_graph(structure, 0, 0, entries));
    return RESERVE(&structure->memory, &structure->grown->splits, patch->splits.count);
}

// Adds new bonds to a chunk's adjacency list, which moves to the end of all lists to have room.
static void add_neighbours(growable_graph *grown, const key_value *ends, uint32_t count)
{
    sunder_bond_graph *graph = &grown->graph;
    uint32_t chunk = (uint32_t)ends->key, first = grown->neighbours_used;
    FOR_NEIGHBOURS (next, graph, chunk)
        graph->neighbours[grown->neighbours_used++] = *next;
    for (uint32_t i = 0; i < count; i++) {
        const graph_bond *bond = &graph->bonds[ends[i].value];
        graph->neighbours[grown->neighbours_used++] = (neighbour){bond->a ^ bond->b ^ chunk, ends[i].value};
    }
    graph->first_neighbour[chunk] = first;
    graph->end_neighbour[chunk] = grown->neighbours_used;
}

void su_append_graph_patch(sunder_structure *structure, const graph_patch *patch)
{
    growable_graph *grown = structure->grown;
    sunder_bond_graph *graph = &grown->graph;
    for (uint32_t chunk = graph->info.chunk_count; chunk < patch->chunk_count; chunk++) {
        graph->first_neighbour[chunk] = graph->end_neighbour[chunk] = 0;
        structure->chunks[chunk] = (live_chunk){NONE, NONE, NONE, 0, NONE};
        if (structure->stress)
            structure->stress->chunks[chunk] = (stress_chunk){0, NONE};
    }
    for (uint32_t bond = graph->info.bond_count; structure->stress && bond < patch->bond_count; bond++) {
        graph->intact_forces[bond] = (bond_force){0};
        if (structure->stress->forces)
            structure->stress->forces[bond] = (bond_force){0};
    }
    for (uint32_t first = 0, end; first < patch->ends.count; first = end) {
        end = run_end(patch->ends.items, patch->ends.count, first);
        add_neighbours(grown, patch->ends.items + first, end - first);
    }
    for (uint32_t i = 0; i < patch->splits.count; i++) {
        su_retain_breakable(patch->splits.items[i].shared_pieces);
        grown->splits.items[grown->splits.count++] = patch->splits.items[i];
    }
    graph->info.chunk_count = patch->chunk_count;
    graph->info.bond_count = patch->bond_count;
    graph->tree.count = patch->node_count;
}

static const sunder_split *find_split(const graph_patch *patch, uint32_t chunk)
{
    for (uint32_t i = 0; i < patch->splits.count; i++)
        if (patch->splits.items[i].info.chunk == chunk)
            return &patch->splits.items[i].info;
    return NULL;
}

// A pending break of a split chunk's pin, or of a divided bond, becomes one for each of its parts.
static sunder_result inherit_break(const sunder_bond_graph *graph, graph_patch *patch, pending_break pending)
{
    if (pending.bond == NONE) {
        const sunder_split *split = find_split(patch, pending.chunk);
        for (uint32_t i = 0; split && i < split->chunk_count; i++)
            TRY(PUSH(patch->scratch, &patch->breaks,
                     (pending_break){NONE, split->first_chunk + i, pending.why}));
    } else if (find_split(patch, graph->bonds[pending.bond].a) ||
               find_split(patch, graph->bonds[pending.bond].b)) {
        for (uint32_t i = 0; i < patch->bonds.count; i++)
            if (patch->bonds.items[i].origin == pending.bond)
                TRY(PUSH(patch->scratch, &patch->breaks,
                         (pending_break){graph->info.bond_count + i, NONE, pending.why}));
    }
    return SUNDER_OK;
}

sunder_result su_prepare_graph_patch(sunder_structure *structure, graph_patch *patch)
{
    for (uint32_t i = 0; i < structure->breaks.count; i++)
        TRY(inherit_break(structure->graph, patch, structure->breaks.items[i]));
    if (!patch->splits.count)
        return SUNDER_OK;
    TRY(su_reserve_graph(structure, patch->chunks.count, patch->bonds.count, 0));
    sunder_bond_graph *graph = &structure->grown->graph;
    patch->chunk_count = graph->info.chunk_count + patch->chunks.count;
    patch->bond_count = graph->info.bond_count + patch->bonds.count;
    for (uint32_t i = 0; i < patch->chunks.count; i++)
        su_set_chunk(graph, graph->info.chunk_count + i, &patch->chunks.items[i]);
    for (uint32_t i = 0; i < patch->splits.count; i++)
        write_split_bonds(structure, patch, &patch->splits.items[i].info);
    TRY(su_index_graph_patch(structure, patch));
    if (!structure->stress)
        return SUNDER_OK;
    TRY(RESERVE(&structure->memory, &structure->stress->loads, patch->chunks.count));
    TRY(RESERVE(&structure->memory, &structure->stress->impacts, structure->stress->job.impacts.count));
    return su_reserve_dirty(structure, patch->splits.count + 1);
}

// Retires a split chunk and its bonds. Its children take its flags, its loads and its place in its island.
static void replace_parent_by_children(sunder_structure *structure, const sunder_split *split)
{
    FOR_NEIGHBOURS (next, structure->graph, split->chunk)
        if (connects(structure->health[next->bond]))
            structure->health[next->bond] = HEALTH_DIVIDED;
    memset(structure->flags + split->first_chunk, structure->flags[split->chunk] & ~CHUNK_SOLVED,
           split->chunk_count);
    structure->flags[split->chunk] = CHUNK_SPLIT;
    su_pass_loads_to_children(structure, split);
    su_replace_chunk(structure, split);
    su_mark_dirty(structure, (dirty_chunk){split->first_chunk, MAX_BLAME, split->tag});
}

void su_commit_graph_patch(sunder_structure *structure, const graph_patch *patch)
{
    if (patch->splits.count) {
        su_abandon_solve(structure);
        su_append_graph_patch(structure, patch);
        for (uint32_t i = 0; i < patch->splits.count; i++)
            replace_parent_by_children(structure, &patch->splits.items[i].info);
        DROP_WHERE(structure->breaks, i,
                   structure->breaks.items[i].bond != NONE &&
                       structure->health[structure->breaks.items[i].bond] == HEALTH_DIVIDED);
        for (uint32_t i = 0; i < patch->breaks.count; i++)
            structure->breaks.items[structure->breaks.count++] = patch->breaks.items[i];
    }
    for (uint32_t i = 0; i < patch->severed.count; i++)
        if (can_break(structure, patch->severed.items[i]))
            queue_break(structure, patch->severed.items[i], (break_reason){patch->tag, SUNDER_CAUSE_DAMAGE});
    refresh_structure_info(structure);
}
