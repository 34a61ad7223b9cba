// Frees the splits' bonds that no longer connect anything, and renumbers the rest. The result is the same as
// loading a snapshot of it.
#include "structure/stress.h"

// The arrays that have an item for each bond, or hold bond indices.
typedef struct bond_arrays {
    sunder_bond_graph graph;
    uint32_t *health, *new_indices;
    bond_force *forces;
    uint32_t reserved_bonds, reserved_neighbours;
} bond_arrays;

// Whether a bond comes from a split, and is broken, divided or on a removed island.
static bool is_dead_bond(const sunder_structure *structure, uint32_t bond)
{
    return bond >= shared_graph(structure)->info.bond_count &&
           (!joins(structure->health[bond]) || !island_of(structure, structure->graph->bonds[bond].a));
}

uint32_t su_spent_bond_count(const sunder_structure *structure)
{
    uint32_t count = 0;
    for (uint32_t bond = shared_graph(structure)->info.bond_count; bond < structure->graph->info.bond_count;
         bond++)
        count += is_dead_bond(structure, bond);
    return count;
}

// `items` is the address of an array's pointer, which is set to a compacted copy. A NULL array stays NULL.
static sunder_result copy_live_bonds(sunder_structure *structure, const bond_arrays *compacted, void *items,
                                     size_t size)
{
    char *before, *after;
    memcpy(&before, items, sizeof before);
    if (!before)
        return SUNDER_OK;
    TRY(ALLOCATED(after = su_allocate(&structure->memory, compacted->reserved_bonds, size)));
    for (uint32_t bond = 0; bond < structure->graph->info.bond_count; bond++)
        if (compacted->new_indices[bond] != NONE)
            memcpy(after + compacted->new_indices[bond] * size, before + bond * size, size);
    memcpy(items, &after, sizeof after);
    return SUNDER_OK;
}
#define COPY_LIVE_BONDS(array) copy_live_bonds(structure, compacted, &(array), sizeof *(array))

static uint32_t count_live_bonds(const bond_arrays *compacted, const sunder_split *old)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < old->bond_count; i++)
        count += compacted->new_indices[old->first_bond + i] != NONE;
    return count;
}

static sunder_result build_compacted_arrays(sunder_structure *structure, arena *scratch,
                                            bond_arrays *compacted)
{
    const sunder_bond_graph *shared = shared_graph(structure);
    uint32_t count = 0;
    TRY(ALLOCATE(scratch, compacted->new_indices, structure->graph->info.bond_count));
    for (uint32_t bond = 0; bond < structure->graph->info.bond_count; bond++)
        compacted->new_indices[bond] = is_dead_bond(structure, bond) ? NONE : count++;
    compacted->graph.info.bond_count = count;
    compacted->reserved_bonds = count + 1;
    compacted->reserved_neighbours = 2 * count + 1;
    TRY(COPY_LIVE_BONDS(compacted->graph.bonds));
    TRY(COPY_LIVE_BONDS(compacted->graph.faces));
    TRY(COPY_LIVE_BONDS(compacted->graph.springs));
    TRY(COPY_LIVE_BONDS(compacted->graph.intact_forces));
    TRY(COPY_LIVE_BONDS(compacted->health));
    TRY(COPY_LIVE_BONDS(compacted->forces));
    TRY(ALLOCATE(&structure->memory, compacted->graph.neighbours, compacted->reserved_neighbours));
    TRY(ALLOCATE(&structure->memory, compacted->graph.tree.nodes, 2 * (size_t)compacted->reserved_bonds));
    compacted->graph.tree.count = shared->tree.count;
    memcpy(compacted->graph.tree.nodes, structure->graph->tree.nodes,
           shared->tree.count * sizeof *shared->tree.nodes);
    for (uint32_t i = 0, first = shared->info.bond_count; i < split_count(structure); i++, first += count) {
        count = count_live_bonds(compacted, &structure->grown->splits.items[i].info);
        TRY(su_extend_box_tree(scratch, first, count, su_bond_bounds, &compacted->graph,
                               &compacted->graph.tree));
    }
    return SUNDER_OK;
}

static void renumber_bonds(sunder_structure *structure, const bond_arrays *compacted)
{
    growable_graph *growable = structure->grown;
    growable->neighbours_used = 0;
    for (uint32_t chunk = 0; chunk < growable->graph.info.chunk_count; chunk++) {
        uint32_t first = growable->neighbours_used;
        FOR_NEIGHBOURS (next, &growable->graph, chunk)
            if (compacted->new_indices[next->bond] != NONE)
                compacted->graph.neighbours[growable->neighbours_used++] =
                    (neighbour){next->chunk, compacted->new_indices[next->bond]};
        growable->graph.first_neighbour[chunk] = first;
        growable->graph.end_neighbour[chunk] = growable->neighbours_used;
    }
    for (uint32_t i = 0, first = growable->shared->info.bond_count; i < growable->splits.count; i++) {
        sunder_split *record = &growable->splits.items[i].info;
        record->bond_count = count_live_bonds(compacted, record);
        record->first_bond = first;
        first += record->bond_count;
    }
    growable->compaction_count++;
}

// Frees each array of `dropped` that `kept` does not share.
static void free_replaced_arrays(sunder_structure *structure, const bond_arrays *dropped,
                                 const bond_arrays *kept)
{
    void *const pairs[][2] = {{dropped->graph.bonds, kept->graph.bonds},
                              {dropped->graph.faces, kept->graph.faces},
                              {dropped->graph.springs, kept->graph.springs},
                              {dropped->graph.intact_forces, kept->graph.intact_forces},
                              {dropped->graph.neighbours, kept->graph.neighbours},
                              {dropped->graph.tree.nodes, kept->graph.tree.nodes},
                              {dropped->health, kept->health},
                              {dropped->forces, kept->forces}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] != pairs[i][1])
            su_free(&structure->memory, pairs[i][0]);
}

sunder_result sunder_structure_compact(sunder_context *context, sunder_structure *structure)
{
    REQUIRE(context, structure, "the structure is NULL");
    REQUIRE(context, structure->info.at_rest, "the structure is not at rest; update it until it is");
    if (!su_spent_bond_count(structure))
        return SUNDER_OK;
    growable_graph *growable = structure->grown;
    arena scratch = arena_like(&structure->memory);
    const bond_arrays old = {growable->graph, structure->health,
                             .forces = structure->stress ? structure->stress->forces : NULL};
    bond_arrays compacted = old;
    sunder_result result = build_compacted_arrays(structure, &scratch, &compacted);
    if (result == SUNDER_OK) {
        renumber_bonds(structure, &compacted);
        growable->graph = compacted.graph;
        growable->reserved_bonds = compacted.reserved_bonds;
        growable->reserved_neighbours = compacted.reserved_neighbours;
        structure->health = compacted.health;
        if (structure->stress)
            structure->stress->forces = compacted.forces;
        sunder_structure_trim(structure);
    }
    free_replaced_arrays(structure, result == SUNDER_OK ? &old : &compacted,
                         result == SUNDER_OK ? &compacted : &old);
    return end_call(context, release_after(&scratch, result));
}
