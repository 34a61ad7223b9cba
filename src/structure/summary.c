// The layout of a structure's summary; docs/blobs.md describes it.
#include "structure/snapshot.h"

#define SUMMARY_FLAGS (CHUNK_UNBREAKABLE | CHUNK_SPLIT)

// A rising list of indices holds how far each is past the last, and ends with 0. `*next` is one past the
// last.
static void write_listed_index(codec *stream, uint32_t index, uint32_t *next)
{
    su_code_number(stream, &(uint64_t){index + 1 - *next});
    *next = index + 1;
}

// Returns false at the list's end. Otherwise the index is `*next - 1`, and is below `limit`.
static bool read_listed_index(codec *stream, uint32_t limit, uint32_t *next)
{
    uint32_t stride = 0;
    su_code_small(stream, &stride, limit - *next + 1);
    *next += stride;
    return stride > 0;
}

// Whether only its own state says if a bond connects. Any other cannot.
static bool is_within_island(const sunder_structure *structure, const graph_bond *bond)
{
    const island *body = island_of(structure, bond->a);
    return body && (bond->b == SUNDER_GROUND ? body->anchored : body == island_of(structure, bond->b));
}

static void write_summary_islands(codec *stream, const sunder_structure *structure)
{
    int64_t last = 0;
    for (const island *body = structure->islands.items; body < END_OF(structure->islands); body++) {
        if (!body->count)
            continue;
        su_code_number(stream, &(uint64_t){2 * (uint64_t)body->count + body->anchored});
        for (uint32_t chunk = body->first; chunk != NONE; last = chunk, chunk = structure->chunks[chunk].next)
            su_code_number(stream, &(uint64_t){zigzag(chunk - last)});
    }
    su_code_number(stream, &(uint64_t){0});
}

void su_write_structure_summary(codec *stream, sunder_structure *structure)
{
    const sunder_bond_graph *graph = structure->graph;
    CODE(stream, structure->strength);
    su_code_splits(stream, structure, SPLITS_IN_SUMMARY);
    for (uint32_t chunk = 0, next = 0; chunk < graph->info.chunk_count; chunk++) {
        uint8_t flags = structure->flags[chunk] & SUMMARY_FLAGS;
        if (flags != (material_of(graph, chunk)->unbreakable ? CHUNK_UNBREAKABLE : 0)) {
            write_listed_index(stream, chunk, &next);
            CODE(stream, flags);
        }
    }
    su_code_number(stream, &(uint64_t){0});
    write_summary_islands(stream, structure);
    for (uint32_t bond = 0, next = 0; bond < graph->info.bond_count; bond++)
        if (!connects(structure->health[bond]) && is_within_island(structure, &graph->bonds[bond]))
            write_listed_index(stream, bond, &next);
    su_code_number(stream, &(uint64_t){0});
    su_code_number(stream, &(uint64_t){structure->info.broken_count});
}

static void read_summary_flags(codec *stream, sunder_structure *structure)
{
    const sunder_bond_graph *graph = structure->graph;
    for (uint32_t chunk = shared_graph(structure)->info.chunk_count; chunk < graph->info.chunk_count; chunk++)
        structure->flags[chunk] = material_of(graph, chunk)->unbreakable ? CHUNK_UNBREAKABLE : 0;
    for (uint32_t next = 0; read_listed_index(stream, graph->info.chunk_count, &next);) {
        CODE(stream, structure->flags[next - 1]);
        su_expect(stream, !(structure->flags[next - 1] & ~SUMMARY_FLAGS));
    }
}

static sunder_result read_summary_islands(codec *stream, sunder_structure *structure)
{
    uint32_t chunk_count = structure->graph->info.chunk_count, size = 0;
    for (uint64_t chunk = 0, stride = 0;;) {
        su_code_small(stream, &size, 2 * (uint64_t)chunk_count + 2);
        if (size < 2)
            return stream->result;
        TRY(PUSH(&structure->memory, &structure->islands, (island){.generation = 1, .anchored = size % 2}));
        for (uint32_t i = 0; i < size / 2; i++) {
            su_code_number(stream, &stride);
            chunk += (uint64_t)unzigzag(stride);
            if (!su_expect(stream, chunk < chunk_count && !island_of(structure, (uint32_t)chunk)))
                return stream->result;
            su_link_chunk(structure, (uint32_t)chunk, structure->islands.count - 1);
        }
        su_recompute_island_mass(structure, END_OF(structure->islands) - 1);
    }
}

static void read_summary_bonds(codec *stream, sunder_structure *structure)
{
    const sunder_bond_graph *graph = structure->graph;
    for (uint32_t i = 0; i < graph->info.bond_count; i++) {
        const graph_bond *bond = &graph->bonds[i];
        uint32_t flags =
            structure->flags[bond->a] | (bond->b == SUNDER_GROUND ? 0 : structure->flags[bond->b]);
        structure->health[i] = is_within_island(structure, bond) ? FULL_HEALTH
                               : flags & CHUNK_SPLIT             ? HEALTH_DIVIDED
                                                                 : HEALTH_BROKEN;
    }
    for (uint32_t next = 0; read_listed_index(stream, graph->info.bond_count, &next);)
        structure->health[next - 1] = HEALTH_BROKEN;
}

sunder_result su_read_structure_summary(sunder_context *context, codec *stream,
                                        const sunder_bond_graph *graph, sunder_structure **result)
{
    TRY(su_new_structure(context, graph, graph->springs != NULL, result));
    sunder_structure *structure = *result;
    CODE(stream, structure->strength);
    su_expect(stream, is_positive(structure->strength));
    su_code_splits(stream, structure, SPLITS_IN_SUMMARY);
    TRY(stream->result);
    if (structure->grown)
        structure->grown->reported_count = split_count(structure);
    read_summary_flags(stream, structure);
    TRY(read_summary_islands(stream, structure));
    read_summary_bonds(stream, structure);
    su_check_read_structure(stream, structure);
    // The bonds of chunks that were removed have not all broken.
    uint32_t broken_count = 0;
    su_code_small(stream, &broken_count, 2 * (uint64_t)MAX_GRAPH_COUNT);
    structure->info.broken_count = broken_count;
    TRY(stream->result);
    return su_restart_stress(structure);
}
