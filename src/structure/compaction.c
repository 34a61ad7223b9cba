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
           (!connects(structure->health[bond]) || !island_of(structure, structure->graph->bonds[bond].a));
}

uint32_t su_dead_bond_count(const sunder_structure *structure)
{
    uint32_t count = 0;
    for (uint32_t bond = shared_graph(structure)->info.bond_count; bond < structure->graph->info.bond_count;
         bond++)
        count += is_dead_bond(structure, bond);
    return count;
}

// `items` is the address of an array's pointer, which is set to a compacted copy. A NULL array stays NULL.
static sunder_result copy_live_bonds(sunder_structure *structure, const bond_arrays *packed, void *items,
                                     size_t size)
{
    char *before, *after;
    memcpy(&before, items, sizeof before);
    if (!before)
        return SUNDER_OK;
    TRY(ALLOCATED(after = su_allocate(&structure->memory, packed->reserved_bonds, size)));
    for (uint32_t bond = 0; bond < structure->graph->info.bond_count; bond++)
        if (packed->new_indices[bond] != NONE)
            memcpy(after + packed->new_indices[bond] * size, before + bond * size, size);
    memcpy(items, &after, sizeof after);
    return SUNDER_OK;
}
#define COPY_LIVE_BONDS(array) copy_live_bonds(structure, packed, &(array), sizeof *(array))

static uint32_t count_live_bonds(const bond_arrays *packed, const sunder_split *old)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < old->bond_count; i++)
        count += packed->new_indices[old->first_bond + i] != NONE;
    return count;
}

// Makes compacted copies of the arrays in `packed`. The structure does not change yet.
static sunder_result build_packed_arrays(sunder_structure *structure, arena *scratch, bond_arrays *packed)
{
    const sunder_bond_graph *shared = shared_graph(structure);
    uint32_t count = 0;
    TRY(ALLOCATE(scratch, packed->new_indices, structure->graph->info.bond_count));
    for (uint32_t bond = 0; bond < structure->graph->info.bond_count; bond++)
        packed->new_indices[bond] = is_dead_bond(structure, bond) ? NONE : count++;
    packed->graph.info.bond_count = count;
    packed->reserved_bonds = count + 1;
    packed->reserved_neighbours = 2 * count + 1;
    TRY(COPY_LIVE_BONDS(packed->graph.bonds));
    TRY(COPY_LIVE_BONDS(packed->graph.faces));
    TRY(COPY_LIVE_BONDS(packed->graph.springs));
    TRY(COPY_LIVE_BONDS(packed->graph.intact_forces));
    TRY(COPY_LIVE_BONDS(packed->health));
    TRY(COPY_LIVE_BONDS(packed->forces));
    TRY(ALLOCATE(&structure->memory, packed->graph.neighbours, packed->reserved_neighbours));
    TRY(ALLOCATE(&structure->memory, packed->graph.tree.nodes, 2 * (size_t)packed->reserved_bonds));
    packed->graph.tree.count = shared->tree.count;
    memcpy(packed->graph.tree.nodes, structure->graph->tree.nodes,
           shared->tree.count * sizeof *shared->tree.nodes);
    for (uint32_t i = 0, first = shared->info.bond_count; i < split_count(structure); i++, first += count) {
        count = count_live_bonds(packed, &structure->grown->splits.items[i].info);
        TRY(su_extend_box_tree(scratch, first, count, su_bond_bounds, &packed->graph, &packed->graph.tree));
    }
    return SUNDER_OK;
}

static void renumber_bonds(sunder_structure *structure, const bond_arrays *packed)
{
    growable_graph *grown = structure->grown;
    grown->neighbours_used = 0;
    for (uint32_t chunk = 0; chunk < grown->graph.info.chunk_count; chunk++) {
        uint32_t first = grown->neighbours_used;
        FOR_NEIGHBOURS (next, &grown->graph, chunk)
            if (packed->new_indices[next->bond] != NONE)
                packed->graph.neighbours[grown->neighbours_used++] =
                    (neighbour){next->chunk, packed->new_indices[next->bond]};
        grown->graph.first_neighbour[chunk] = first;
        grown->graph.end_neighbour[chunk] = grown->neighbours_used;
    }
    for (uint32_t i = 0, first = grown->shared->info.bond_count; i < grown->splits.count; i++) {
        sunder_split *record = &grown->splits.items[i].info;
        record->bond_count = count_live_bonds(packed, record);
        record->first_bond = first;
        first += record->bond_count;
    }
    grown->compaction_count++;
}

// Frees each array of `dropped` that `kept` does not share.
static void free_old_arrays(sunder_structure *structure, const bond_arrays *dropped, const bond_arrays *kept)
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
    if (!su_dead_bond_count(structure))
        return SUNDER_OK;
    growable_graph *grown = structure->grown;
    arena scratch = arena_like(&structure->memory);
    const bond_arrays old = {grown->graph, structure->health,
                             .forces = structure->stress ? structure->stress->forces : NULL};
    bond_arrays packed = old;
    sunder_result result = build_packed_arrays(structure, &scratch, &packed);
    if (result == SUNDER_OK) {
        renumber_bonds(structure, &packed);
        grown->graph = packed.graph;
        grown->reserved_bonds = packed.reserved_bonds;
        grown->reserved_neighbours = packed.reserved_neighbours;
        structure->health = packed.health;
        if (structure->stress)
            structure->stress->forces = packed.forces;
        sunder_structure_trim(structure);
    }
    free_old_arrays(structure, result == SUNDER_OK ? &old : &packed, result == SUNDER_OK ? &packed : &old);
    return end_call(context, release_after(&scratch, result));
}
