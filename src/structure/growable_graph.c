// A structure's private copy of its graph, which grows as chunks split, and the list of those splits.
#include "structure/stress.h"

// Each bond is listed twice, and a chunk's whole list moves when it gains one.
#define NEIGHBOURS_PER_BOND 4

// These reallocate an array of the structure, and one of its graph, which may still be the shared one.
#define MOVE_ARRAY(array, count, capacity) \
    su_reallocate(&structure->memory, &(array), NULL, count, capacity, sizeof *(array))
#define MOVE_SHARED(field, count, capacity)                                                            \
    su_reallocate(&structure->memory, &structure->grown->graph.field, structure->grown->shared->field, \
                  count, capacity, sizeof *structure->graph->field)

static sunder_result grow_chunk_arrays(sunder_structure *structure, uint32_t capacity)
{
    uint32_t count = structure->graph->info.chunk_count;
    TRY(MOVE_SHARED(chunks, count, capacity));
    TRY(MOVE_SHARED(first_neighbour, count, capacity));
    TRY(MOVE_SHARED(end_neighbour, count, capacity));
    TRY(MOVE_ARRAY(structure->chunks, count, capacity));
    TRY(MOVE_ARRAY(structure->flags, count, capacity));
    return structure->stress ? MOVE_ARRAY(structure->stress->chunks, count, capacity) : SUNDER_OK;
}

static sunder_result grow_bond_arrays(sunder_structure *structure, uint32_t capacity)
{
    uint32_t count = structure->graph->info.bond_count;
    TRY(MOVE_SHARED(bonds, count, capacity));
    TRY(MOVE_SHARED(faces, count, capacity));
    TRY(MOVE_SHARED(tree.nodes, structure->graph->tree.count, 2 * (size_t)capacity));
    TRY(MOVE_ARRAY(structure->health, count, capacity));
    if (!structure->stress)
        return SUNDER_OK;
    su_redirect_solver(structure->stress->solver, structure->graph, structure->health);
    TRY(MOVE_SHARED(springs, count, capacity));
    TRY(MOVE_SHARED(intact_forces, count, capacity));
    return structure->stress->forces ? MOVE_ARRAY(structure->stress->forces, count, capacity) : SUNDER_OK;
}

static sunder_result grow_neighbour_array(sunder_structure *structure, uint32_t capacity)
{
    return MOVE_SHARED(neighbours, structure->grown->neighbours_used, capacity);
}

// Grows some arrays to hold more than `needed`. A full array is still the shared one, so it is copied too.
static sunder_result ensure_capacity(sunder_structure *structure,
                                     sunder_result (*grow)(sunder_structure *, uint32_t), uint32_t *capacity,
                                     size_t needed)
{
    if (needed < *capacity)
        return SUNDER_OK;
    size_t grown_capacity = needed + needed / 4 + 1;
    TRY(grown_capacity > MAX_GRAPH_COUNT ? SUNDER_OUT_OF_MEMORY : grow(structure, (uint32_t)grown_capacity));
    *capacity = (uint32_t)grown_capacity;
    return SUNDER_OK;
}

sunder_result su_reserve_graph(sunder_structure *structure, size_t chunks, size_t bonds, size_t neighbours)
{
    sunder_bond_graph_info info = structure->graph->info;
    if (!structure->grown) {
        TRY(ALLOCATE(&structure->memory, structure->grown, 1));
        uint32_t used = structure->graph->end_neighbour[info.chunk_count - 1];
        *structure->grown = (growable_graph){
            *structure->graph,      structure->graph, info.chunk_count, info.bond_count, used,
            .neighbours_used = used};
        if (!structure->stress) {
            structure->grown->graph.springs = NULL;
            structure->grown->graph.intact_forces = NULL;
        }
        structure->graph = &structure->grown->graph;
    }
    growable_graph *grown = structure->grown;
    TRY(ensure_capacity(structure, grow_chunk_arrays, &grown->reserved_chunks, info.chunk_count + chunks));
    TRY(ensure_capacity(structure, grow_bond_arrays, &grown->reserved_bonds, info.bond_count + bonds));
    return ensure_capacity(structure, grow_neighbour_array, &grown->reserved_neighbours,
                           grown->neighbours_used + neighbours);
}

sunder_result sunder_structure_reserve(sunder_context *context, sunder_structure *structure,
                                       uint32_t chunk_count, uint32_t bond_count)
{
    REQUIRE(context, structure, "the structure is NULL");
    REQUIRE(context, max_u32(chunk_count, bond_count) <= MAX_GRAPH_COUNT / NEIGHBOURS_PER_BOND,
            "room can be made for at most %u chunks and as many bonds",
            MAX_GRAPH_COUNT / NEIGHBOURS_PER_BOND);
    return end_call(context, su_reserve_graph(structure, chunk_count, bond_count,
                                              NEIGHBOURS_PER_BOND * (size_t)bond_count));
}

const sunder_split *sunder_structure_get_split(const sunder_structure *structure, uint32_t index)
{
    return structure && index < split_count(structure) ? &structure->grown->splits.items[index].info : NULL;
}

split_record *su_split_of(const sunder_structure *structure, uint32_t chunk)
{
    if (chunk < shared_graph(structure)->info.chunk_count)
        return NULL;
    split_record *found = structure->grown->splits.items;
    for (uint32_t left = split_count(structure); left > 1; left -= left / 2)
        found += found[left / 2].info.first_chunk <= chunk ? left / 2 : 0;
    return found;
}

shared_breakable *su_retain_breakable(shared_breakable *shared)
{
    if (shared)
        shared->reference_count++;
    return shared;
}

void su_release_breakable(shared_breakable *shared)
{
    if (!shared || --shared->reference_count)
        return;
    shared->destroy(shared->breakable);
    su_release(&shared->memory);
}

void su_release_pieces(split_record *record)
{
    su_release_breakable(record->shared_pieces);
    record->shared_pieces = NULL;
    record->info.pieces = NULL;
}

void su_emit_split_events(sunder_structure *structure)
{
    for (growable_graph *grown = structure->grown; unreported_splits(structure); grown->reported_count++) {
        const sunder_split *split = &grown->splits.items[grown->reported_count].info;
        const graph_chunk *parent = &structure->graph->chunks[split->chunk];
        structure->events.items[structure->events.count++] =
            (sunder_structure_event){.kind = SUNDER_EVENT_CHUNK_SPLIT,
                                     .cause = SUNDER_CAUSE_DAMAGE,
                                     .tag = split->tag,
                                     .position = parent->centre,
                                     .mass = clamp_to_float(parent->mass),
                                     .bond = NONE,
                                     .chunk_count = split->chunk_count,
                                     .split = grown->reported_count};
    }
}
