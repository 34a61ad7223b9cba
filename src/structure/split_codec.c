// The part of a snapshot that holds the splits: the records that they added to the graph, bit for bit.
#include "structure/graph_patch.h"

// The fewest bytes that each record takes.
enum {
    SPLIT_BYTES = 20,
    SPLIT_CHUNK_BYTES = 84,
    SPLIT_BOND_BYTES = 108
};

static void code_numbers(codec *stream, void *values, size_t bytes, float least)
{
    su_code(stream, values, sizeof(float), bytes / sizeof(float));
    for (const float *value = values; value < (const float *)values + bytes / sizeof(float); value++)
        su_expect(stream, *value >= least && *value <= FLT_MAX);
}
#define CODE_NUMBERS(stream, field) code_numbers(stream, &(field), sizeof(field), -FLT_MAX)
#define CODE_POSITIVE(stream, field) code_numbers(stream, &(field), sizeof(field), FLT_TRUE_MIN)

static void code_added_chunk(codec *stream, graph_chunk *chunk)
{
    CODE_DOUBLES(stream, chunk->centre);
    CODE(stream, chunk->mass);
    CODE_DOUBLES(stream, chunk->second);
    CODE_POSITIVE(stream, chunk->size);
    su_expect(stream,
              is_in_range(chunk->centre) && is_positive(chunk->mass) && tensor_is_finite(chunk->second));
}

static void code_face(codec *stream, face *shape)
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
        code_numbers(stream, shape->corners, shape->corner_count * sizeof *shape->corners, -FLT_MAX);
}

static void code_added_bond(codec *stream, sunder_bond_graph *graph, uint32_t index, uint32_t chunk_count)
{
    graph_bond *bond = &graph->bonds[index];
    CODE(stream, bond->a);
    CODE(stream, bond->b);
    CODE_DOUBLES(stream, bond->centroid);
    CODE_POSITIVE(stream, bond->capacity);
    code_face(stream, &graph->faces[index]);
    if (graph->springs)
        CODE_NUMBERS(stream, graph->springs[index]);
    su_expect(stream, bond->a < chunk_count && (bond->b < chunk_count || bond->b == SUNDER_GROUND) &&
                          bond->a != bond->b && is_in_range(bond->centroid));
    if (stream->source)
        bond->area = graph->faces[index].area;
}

// Also counts the structure's chunks and bonds.
static void code_list(codec *stream, const sunder_bond_graph *shared, graft *plan)
{
    uint64_t chunks = 0, bonds = 0;
    CODE_ARRAY(stream, plan->splits, SPLIT_BYTES);
    for (uint32_t i = 0; i < plan->splits.count; i++) {
        sunder_split *made = &plan->splits.items[i].info;
        CODE(stream, made->chunk);
        CODE(stream, made->chunk_count);
        CODE(stream, made->bond_count);
        CODE(stream, made->tag);
        if (stream->source) {
            made->first_chunk = (uint32_t)(shared->info.chunk_count + chunks);
            made->first_bond = (uint32_t)(shared->info.bond_count + bonds);
        }
        chunks += made->chunk_count;
        bonds += made->bond_count;
        su_expect(stream,
                  made->chunk < made->first_chunk && made->chunk_count && chunks + bonds <= MAX_GRAPH_COUNT &&
                      chunks * SPLIT_CHUNK_BYTES + bonds * SPLIT_BOND_BYTES <= stream->end - stream->offset);
    }
    plan->chunk_count = (uint32_t)(shared->info.chunk_count + chunks);
    plan->bond_count = (uint32_t)(shared->info.bond_count + bonds);
}

static void code_records(codec *stream, growth *own, const graft *plan)
{
    graph_chunk *chunks = own->graph.chunks;
    CODE(stream, own->announced);
    su_expect(stream, own->announced <= plan->splits.count);
    for (uint32_t i = 0; i < plan->splits.count; i++) {
        const sunder_split *made = &plan->splits.items[i].info;
        for (uint32_t child = made->first_chunk; child < made->first_chunk + made->chunk_count; child++) {
            if (stream->source)
                chunks[child] = chunks[made->chunk];
            code_added_chunk(stream, &chunks[child]);
        }
    }
    for (uint32_t bond = own->shared->info.bond_count; bond < plan->bond_count; bond++)
        code_added_bond(stream, &own->graph, bond, plan->chunk_count);
}

static sunder_result read_splits(codec *stream, sunder_structure *self, graft *plan)
{
    code_list(stream, self->graph, plan);
    if (stream->result != SUNDER_OK || !plan->splits.count)
        return stream->result;
    TRY(su_make_graph_room(self, plan->chunk_count - self->graph->info.chunk_count,
                           plan->bond_count - self->graph->info.bond_count, 0));
    code_records(stream, self->grown, plan);
    TRY(stream->result);
    TRY(su_index_graft(self, plan));
    su_join_graft(self, plan);
    return SUNDER_OK;
}

void su_code_splits(codec *stream, sunder_structure *self)
{
    arena scratch = arena_like(&self->memory), *lasting = stream->memory;
    graft plan = {.scratch = &scratch};
    if (stream->source) {
        stream->memory = &scratch;
        stream->result = release_after(&scratch, read_splits(stream, self, &plan));
        stream->memory = lasting;
        return;
    }
    if (self->grown)
        plan.splits = self->grown->splits;
    code_list(stream, shared_graph(self), &plan);
    if (split_count(self))
        code_records(stream, self->grown, &plan);
}
