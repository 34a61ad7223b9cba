// Frees the bonds of splits that no longer join anything, and numbers the rest anew. The result is what
// loading a snapshot of it would give.
#include "structure/stress.h"

// The arrays that have an item for each bond, or lead to one.
typedef struct bond_arrays {
    sunder_bond_graph graph;
    uint32_t *health, *new_indices;
    bond_force *forces;
    uint32_t bond_room, neighbour_room;
} bond_arrays;

static bool is_spent(const sunder_structure *self, uint32_t bond)
{
    return bond >= shared_graph(self)->info.bond_count &&
           (!joins(self->health[bond]) || !island_of(self, self->graph->bonds[bond].a));
}

uint32_t su_spent_bond_count(const sunder_structure *self)
{
    uint32_t count = 0;
    for (uint32_t bond = shared_graph(self)->info.bond_count; bond < self->graph->info.bond_count; bond++)
        count += is_spent(self, bond);
    return count;
}

// `items` is the address of an array's pointer, which gets a shorter copy. An array that is NULL stays so.
static sunder_result copy_kept(sunder_structure *self, const bond_arrays *made, void *items, size_t size)
{
    char *before, *after;
    memcpy(&before, items, sizeof before);
    if (!before)
        return SUNDER_OK;
    TRY(ALLOCATED(after = su_allocate(&self->memory, made->bond_room, size)));
    for (uint32_t bond = 0; bond < self->graph->info.bond_count; bond++)
        if (made->new_indices[bond] != NONE)
            memcpy(after + made->new_indices[bond] * size, before + bond * size, size);
    memcpy(items, &after, sizeof after);
    return SUNDER_OK;
}
#define COPY_KEPT(array) copy_kept(self, made, &(array), sizeof *(array))

static uint32_t kept_bonds_of(const bond_arrays *made, const sunder_split *old)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < old->bond_count; i++)
        count += made->new_indices[old->first_bond + i] != NONE;
    return count;
}

static sunder_result make_arrays(sunder_structure *self, arena *scratch, bond_arrays *made)
{
    const sunder_bond_graph *shared = shared_graph(self);
    uint32_t count = 0;
    TRY(ALLOCATE(scratch, made->new_indices, self->graph->info.bond_count));
    for (uint32_t bond = 0; bond < self->graph->info.bond_count; bond++)
        made->new_indices[bond] = is_spent(self, bond) ? NONE : count++;
    made->graph.info.bond_count = count;
    made->bond_room = count + 1;
    made->neighbour_room = 2 * count + 1;
    TRY(COPY_KEPT(made->graph.bonds));
    TRY(COPY_KEPT(made->graph.faces));
    TRY(COPY_KEPT(made->graph.springs));
    TRY(COPY_KEPT(made->graph.intact_forces));
    TRY(COPY_KEPT(made->health));
    TRY(COPY_KEPT(made->forces));
    TRY(ALLOCATE(&self->memory, made->graph.neighbours, made->neighbour_room));
    TRY(ALLOCATE(&self->memory, made->graph.tree.nodes, 2 * (size_t)made->bond_room));
    made->graph.tree.count = shared->tree.count;
    memcpy(made->graph.tree.nodes, self->graph->tree.nodes, shared->tree.count * sizeof *shared->tree.nodes);
    for (uint32_t i = 0, first = shared->info.bond_count; i < split_count(self); i++, first += count) {
        count = kept_bonds_of(made, &self->grown->splits.items[i].info);
        TRY(su_extend_box_tree(scratch, first, count, su_bond_bounds, &made->graph, &made->graph.tree));
    }
    return SUNDER_OK;
}

static void renumber_bonds(sunder_structure *self, const bond_arrays *made)
{
    growth *own = self->grown;
    own->neighbours_used = 0;
    for (uint32_t chunk = 0; chunk < own->graph.info.chunk_count; chunk++) {
        uint32_t first = own->neighbours_used;
        FOR_NEIGHBOURS (next, &own->graph, chunk)
            if (made->new_indices[next->bond] != NONE)
                made->graph.neighbours[own->neighbours_used++] =
                    (neighbour){next->chunk, made->new_indices[next->bond]};
        own->graph.first_neighbour[chunk] = first;
        own->graph.end_neighbour[chunk] = own->neighbours_used;
    }
    for (uint32_t i = 0, first = own->shared->info.bond_count; i < own->splits.count; i++) {
        sunder_split *record = &own->splits.items[i].info;
        record->bond_count = kept_bonds_of(made, record);
        record->first_bond = first;
        first += record->bond_count;
    }
    own->compaction_count++;
}

// Frees each of the arrays that `kept` does not have too.
static void free_arrays(sunder_structure *self, const bond_arrays *dropped, const bond_arrays *kept)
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
            su_free(&self->memory, pairs[i][0]);
}

sunder_result sunder_structure_compact(sunder_context *context, sunder_structure *structure)
{
    REQUIRE(context, structure, "the structure is NULL");
    REQUIRE(context, structure->info.at_rest, "the structure is not at rest; update it until it is");
    if (!su_spent_bond_count(structure))
        return SUNDER_OK;
    growth *own = structure->grown;
    arena scratch = arena_like(&structure->memory);
    const bond_arrays old = {own->graph, structure->health,
                             .forces = structure->stress ? structure->stress->forces : NULL};
    bond_arrays made = old;
    sunder_result result = make_arrays(structure, &scratch, &made);
    if (result == SUNDER_OK) {
        renumber_bonds(structure, &made);
        own->graph = made.graph;
        own->bond_room = made.bond_room;
        own->neighbour_room = made.neighbour_room;
        structure->health = made.health;
        if (structure->stress)
            structure->stress->forces = made.forces;
        sunder_structure_trim(structure);
    }
    free_arrays(structure, result == SUNDER_OK ? &old : &made, result == SUNDER_OK ? &made : &old);
    return end_call(context, release_after(&scratch, result));
}
