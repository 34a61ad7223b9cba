// The part of a snapshot that holds the splits: the records that they added to the graph, bit for bit.
#include "structure/snapshot.h"

// The fewest bytes that each record takes.
enum {
    SPLIT_BYTES = 20,
    SPLIT_CHUNK_BYTES = 84,
    SPLIT_BOND_BYTES = 108,
    SUMMARY_BOND_BYTES = 15
};

// Reads or writes floats, which must be finite and at least `least`.
static void code_floats_in_range(codec *stream, void *values, size_t bytes, float least)
{
    su_code(stream, values, sizeof(float), bytes / sizeof(float));
    for (const float *value = values; value < (const float *)values + bytes / sizeof(float); value++)
        su_expect(stream, *value >= least && *value <= FLT_MAX);
}
#define CODE_NUMBERS(stream, field) code_floats_in_range(stream, &(field), sizeof(field), -FLT_MAX)
#define CODE_POSITIVE(stream, field) code_floats_in_range(stream, &(field), sizeof(field), FLT_TRUE_MIN)

static void code_added_chunk(codec *stream, graph_chunk *chunk)
{
    CODE_DOUBLES(stream, chunk->centre);
    CODE(stream, chunk->mass);
    CODE_DOUBLES(stream, chunk->second);
    CODE_POSITIVE(stream, chunk->size);
    su_expect(stream,
              is_in_range(chunk->centre) && is_positive(chunk->mass) && tensor_is_finite(chunk->second));
}

static void code_face(codec *stream, bond_face *shape)
{
    CODE_NUMBERS(stream, shape->u);
    CODE_NUMBERS(stream, shape->v);
    CODE_NUMBERS(stream, shape->normal);
    CODE_POSITIVE(stream, shape->area);
    CODE_POSITIVE(stream, shape->uu);
    CODE_POSITIVE(stream, shape->vv);
    CODE_POSITIVE(stream, shape->strength);
    CODE_POSITIVE(stream, shape->strengthening);
    CODE(stream, shape->corner_count);
    if (su_expect(stream, shape->corner_count <= SUNDER_MAX_OUTLINE_POINTS))
        code_floats_in_range(stream, shape->corners, shape->corner_count * sizeof *shape->corners, -FLT_MAX);
}

// In a summary, codes whether a bond is still there, and so is stored in full.
static bool code_presence(codec *stream, split_detail detail, bool is_present)
{
    uint32_t stored = is_present;
    if (detail == SPLITS_IN_SUMMARY)
        su_code_small(stream, &stored, 2);
    return detail != SPLITS_IN_SUMMARY || stored;
}

static void code_bond_ends(codec *stream, split_detail detail, graph_bond *bond)
{
    if (detail != SPLITS_IN_SUMMARY) {
        CODE(stream, bond->a);
        CODE(stream, bond->b);
        return;
    }
    uint32_t after_b = stream->source || bond->b == SUNDER_GROUND ? 0 : bond->b + 1;
    su_code_small(stream, &bond->a, MAX_GRAPH_COUNT);
    su_code_small(stream, &after_b, MAX_GRAPH_COUNT);
    if (stream->source)
        bond->b = after_b ? after_b - 1 : SUNDER_GROUND;
}

// A bond that is gone only keeps its index and its place. It gets a square face of its chunk's size.
static void code_gone_bond(codec *stream, sunder_bond_graph *graph, uint32_t index)
{
    graph_bond *bond = &graph->bonds[index];
    sunder_vec3 centroid = to_vec3(stream->source ? splat(0) : bond->centroid);
    CODE_NUMBERS(stream, centroid);
    if (!stream->source)
        return;
    const graph_chunk *chunk = &graph->chunks[bond->a];
    float area = (float)clamp(square(chunk->size), 1e-12, 1e12), moment = area * area / 12;
    bond->centroid = to_dvec3(centroid);
    bond->capacity = area;
    graph->faces[index] = (bond_face){
        {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, area, moment, moment, .strength = {1, 1, 1}, .strengthening = 1};
}

static void compute_stiffness(sunder_bond_graph *graph, uint32_t index)
{
    graph_bond stored = graph->bonds[index];
    bond_face shape = graph->faces[index];
    sunder_bond bond = {.centroid = stored.centroid, .a = stored.a, .b = stored.b};
    su_describe_face(&shape, &bond);
    su_set_bond(graph, index, &bond);
    graph->bonds[index] = stored;
    graph->faces[index] = shape;
}

static void code_added_bond(codec *stream, const sunder_structure *structure, split_detail detail,
                            uint32_t index, uint32_t chunk_count)
{
    sunder_bond_graph *graph = &structure->grown->graph;
    graph_bond *bond = &graph->bonds[index];
    stiffness unused, *spring = graph->springs ? &graph->springs[index] : &unused;
    code_bond_ends(stream, detail, bond);
    if (!su_expect(stream, bond->a < chunk_count && (bond->b < chunk_count || bond->b == SUNDER_GROUND) &&
                               bond->a != bond->b))
        return;
    if (code_presence(stream, detail,
                      !stream->source && connects(structure->health[index]) &&
                          island_of(structure, bond->a))) {
        CODE_DOUBLES(stream, bond->centroid);
        CODE_POSITIVE(stream, bond->capacity);
        code_face(stream, &graph->faces[index]);
    } else {
        code_gone_bond(stream, graph, index);
    }
    if (detail == SPLITS_WITH_STRESS)
        CODE_NUMBERS(stream, *spring);
    if (!stream->source || !su_expect(stream, is_in_range(bond->centroid)))
        return;
    bond->area = graph->faces[index].area;
    if (graph->springs && detail != SPLITS_WITH_STRESS)
        compute_stiffness(graph, index);
}

// Reads or writes the list of splits, and counts the structure's chunks and bonds.
static void code_split_list(codec *stream, const sunder_bond_graph *shared, split_detail detail,
                            graph_patch *patch)
{
    uint64_t chunks = 0, bonds = 0;
    uint64_t bond_bytes = detail == SPLITS_IN_SUMMARY ? SUMMARY_BOND_BYTES : SPLIT_BOND_BYTES;
    CODE_ARRAY(stream, patch->splits, SPLIT_BYTES);
    for (uint32_t i = 0; i < patch->splits.count; i++) {
        sunder_split *split = &patch->splits.items[i].info;
        CODE(stream, split->chunk);
        CODE(stream, split->chunk_count);
        CODE(stream, split->bond_count);
        CODE(stream, split->tag);
        if (stream->source) {
            split->first_chunk = (uint32_t)(shared->info.chunk_count + chunks);
            split->first_bond = (uint32_t)(shared->info.bond_count + bonds);
        }
        chunks += split->chunk_count;
        bonds += split->bond_count;
        su_expect(stream,
                  split->chunk < split->first_chunk && split->chunk_count &&
                      chunks + bonds <= MAX_GRAPH_COUNT &&
                      chunks * SPLIT_CHUNK_BYTES + bonds * bond_bytes <= stream->end - stream->offset);
    }
    patch->chunk_count = (uint32_t)(shared->info.chunk_count + chunks);
    patch->bond_count = (uint32_t)(shared->info.bond_count + bonds);
}

static void code_split_records(codec *stream, const sunder_structure *structure, split_detail detail,
                               const graph_patch *patch)
{
    growable_graph *grown = structure->grown;
    graph_chunk *chunks = grown->graph.chunks;
    CODE(stream, grown->reported_count);
    su_expect(stream, grown->reported_count <= patch->splits.count);
    for (uint32_t i = 0; i < patch->splits.count; i++) {
        const sunder_split *split = &patch->splits.items[i].info;
        for (uint32_t child = split->first_chunk; child < split->first_chunk + split->chunk_count; child++) {
            if (stream->source)
                chunks[child] = chunks[split->chunk];
            code_added_chunk(stream, &chunks[child]);
        }
    }
    for (uint32_t bond = grown->shared->info.bond_count; bond < patch->bond_count; bond++)
        code_added_bond(stream, structure, detail, bond, patch->chunk_count);
}

static sunder_result read_splits(codec *stream, sunder_structure *structure, split_detail detail,
                                 graph_patch *patch)
{
    code_split_list(stream, structure->graph, detail, patch);
    if (stream->result != SUNDER_OK || !patch->splits.count)
        return stream->result;
    TRY(su_reserve_graph(structure, patch->chunk_count - structure->graph->info.chunk_count,
                         patch->bond_count - structure->graph->info.bond_count, 0));
    code_split_records(stream, structure, detail, patch);
    TRY(stream->result);
    TRY(su_index_graph_patch(structure, patch));
    su_append_graph_patch(structure, patch);
    return SUNDER_OK;
}

void su_code_splits(codec *stream, sunder_structure *structure, split_detail detail)
{
    arena scratch = arena_like(&structure->memory), *structure_memory = stream->memory;
    graph_patch patch = {.scratch = &scratch};
    if (stream->source) {
        stream->memory = &scratch;
        stream->result = release_after(&scratch, read_splits(stream, structure, detail, &patch));
        stream->memory = structure_memory;
        return;
    }
    if (structure->grown)
        patch.splits = structure->grown->splits;
    code_split_list(stream, shared_graph(structure), detail, &patch);
    if (split_count(structure))
        code_split_records(stream, structure, detail, &patch);
}
