// A structure as a blob; docs/formats.md gives the layout. The solver's arrays are not stored: a solve that
// was under way is run again to the same point.
#include "base/codec.h"
#include "structure/graph_patch.h"
#include "structure/stress.h"

static const blob_format STRUCTURE_SNAPSHOT = {{'S', 'T', 'R', 'C'}, 2, "structure snapshot"};

// The fewest bytes that each record takes.
enum {
    ISLAND_BYTES = 12,
    ORDER_BYTES = 20,
    LOAD_BYTES = 56,
    CHANGE_BYTES = 16,
    IMPACT_BYTES = 72,
    OVERLOAD_BYTES = 8
};

typedef struct header {
    uint64_t hash;
    uint32_t chunk_count, bond_count;
    bool stress;
} header;

static void code_header(codec *stream, header *head)
{
    CODE(stream, head->hash);
    CODE(stream, head->chunk_count);
    CODE(stream, head->bond_count);
    su_code_bool(stream, &head->stress);
}

// Codes an index, which must be below `limit`.
static void code_index(codec *stream, uint32_t *index, uint32_t limit)
{
    CODE(stream, *index);
    if (!su_expect(stream, *index < limit))
        *index = 0;
}

// Its chunks are stored from the last to the first, the order in which linking rebuilds the list.
static void code_island(codec *stream, sunder_structure *self, uint32_t slot)
{
    island *body = &self->islands.items[slot];
    uint32_t count = body->count, chunk = body->first;
    CODE(stream, body->generation);
    code_index(stream, &count, self->graph->info.chunk_count + 1);
    if (!count) {
        CODE(stream, body->first);
        return;
    }
    CODE(stream, body->summed_count);
    su_code_bool(stream, &body->anchored);
    su_code_bool(stream, &body->stressed);
    CODE_FINITE(stream, body->reference);
    CODE_FINITE(stream, body->mass);
    CODE_FINITE(stream, body->velocity);
    su_expect(stream, body->generation && body->mass.measure > 0);
    while (!stream->source && self->chunks[chunk].next != NONE)
        chunk = self->chunks[chunk].next;
    for (uint32_t i = 0; i < count && stream->result == SUNDER_OK; i++) {
        code_index(stream, &chunk, self->graph->info.chunk_count);
        if (!stream->source)
            chunk = self->chunks[chunk].previous;
        else if (su_expect(stream, self->chunks[chunk].island == NONE))
            su_link_chunk(self, chunk, slot);
    }
}

static void code_load(codec *stream, const sunder_structure *self, chunk_load *load)
{
    code_index(stream, &load->chunk, self->graph->info.chunk_count);
    su_code_bool(stream, &load->pinned);
    CODE_FINITE(stream, load->force);
    CODE_FINITE(stream, load->point);
}

static void code_loads(codec *stream, const sunder_structure *self, load_array *loads)
{
    CODE_ARRAY(stream, *loads, LOAD_BYTES);
    for (uint32_t i = 0; i < loads->count; i++)
        code_load(stream, self, &loads->items[i]);
}

static void code_impacts(codec *stream, const sunder_structure *self, impact_array *impacts)
{
    CODE_ARRAY(stream, *impacts, IMPACT_BYTES);
    for (uint32_t i = 0; i < impacts->count; i++) {
        code_load(stream, self, &impacts->items[i].load);
        CODE(stream, impacts->items[i].update);
        code_index(stream, &impacts->items[i].round, IMPACT_ROUNDS);
        CODE(stream, impacts->items[i].tag);
    }
}

static void code_job(codec *stream, sunder_structure *self, uint64_t *work)
{
    stress_job *job = &self->stress->job;
    code_index(stream, &job->stage, STAGE_BREAKING + 1);
    if (job->stage == STAGE_IDLE)
        return;
    CODE(stream, *work);
    CODE(stream, job->island);
    CODE(stream, job->tag);
    su_code_bool(stream, &job->anchored);
    su_code_bool(stream, &job->parted);
    CODE_FINITE(stream, job->gravity);
    CODE_FINITE(stream, job->threshold);
    code_index(stream, &job->cursor, self->graph->info.chunk_count + self->graph->info.bond_count + 1);
    CODE_ARRAY(stream, job->seeds, sizeof(uint32_t));
    for (uint32_t i = 0; i < job->seeds.count; i++)
        code_index(stream, &job->seeds.items[i], self->graph->info.chunk_count);
    code_loads(stream, self, &job->loads);
    code_impacts(stream, self, &job->impacts);
    CODE_ARRAY(stream, job->overloads, OVERLOAD_BYTES);
    for (uint32_t i = 0; i < job->overloads.count; i++) {
        CODE(stream, job->overloads.items[i].usage);
        code_index(stream, &job->overloads.items[i].bond, self->graph->info.bond_count);
        su_expect(stream, job->overloads.items[i].usage >= 1);
    }
    su_expect(stream, job->stage != STAGE_BREAKING || job->overloads.count);
}

static void code_stress(codec *stream, sunder_structure *self, uint64_t *work)
{
    stress *state = self->stress;
    const sunder_bond_graph *graph = self->graph;
    CODE(stream, state->tolerance);
    CODE_FINITE(stream, state->gravity);
    code_index(stream, &state->solve_number, LAST_SOLVE_NUMBER + 1);
    CODE(stream, state->update_number);
    su_code_bool(stream, &state->impacts_turn);
    su_expect(stream, is_tolerance(state->tolerance) && state->solve_number);
    for (uint32_t i = 0; i < graph->info.chunk_count; i++)
        CODE(stream, state->chunks[i].changed);
    for (uint32_t i = 0; i < graph->info.bond_count; i++) {
        if (!(self->flags[graph->bonds[i].a] & CHUNK_SOLVED) || !is_whole(self->health[i]))
            continue;
        CODE_FLOATS(stream, state->forces[i]);
        su_expect(stream,
                  is_finite(add(to_dvec3(state->forces[i].force), to_dvec3(state->forces[i].moment))));
    }
    code_loads(stream, self, &state->loads);

    change *waiting = state->next_change ? state->changes.items + state->next_change : state->changes.items;
    uint32_t count = state->changes.count - state->next_change;
    CODE_COUNT(stream, waiting, count, CHANGE_BYTES);
    for (uint32_t i = 0; i < count; i++) {
        code_index(stream, &waiting[i].chunk, graph->info.chunk_count);
        CODE(stream, waiting[i].weight);
        CODE(stream, waiting[i].tag);
    }
    if (stream->source) {
        state->changes.items = waiting;
        state->changes.count = state->changes.capacity = count;
    }
    code_impacts(stream, self, &state->impacts);
    code_job(stream, self, work);
}

static void code_state(codec *stream, sunder_structure *self, uint64_t *work)
{
    CODE(stream, self->strength);
    su_expect(stream, is_positive(self->strength));
    su_code(stream, self->flags, 1, self->graph->info.chunk_count);
    su_code(stream, self->health, sizeof *self->health, self->graph->info.bond_count);
    CODE_ARRAY(stream, self->islands, ISLAND_BYTES);
    for (uint32_t slot = 0; slot < self->islands.count; slot++)
        code_island(stream, self, slot);
    CODE(stream, self->free_slot);
    // The broken bonds that it has freed. The others are counted when it is read.
    uint32_t freed = self->info.broken_count;
    for (uint32_t i = 0; !stream->source && i < self->graph->info.bond_count; i++)
        freed -= is_broken(self->health[i]);
    if (stream->version > 1)
        su_code_small(stream, stream->source ? &self->info.broken_count : &freed,
                      MAX_GRAPH_COUNT * (uint64_t)2);
    CODE_ARRAY(stream, self->orders, ORDER_BYTES);
    for (uint32_t i = 0; i < self->orders.count; i++) {
        CODE(stream, self->orders.items[i].bond);
        CODE(stream, self->orders.items[i].chunk);
        CODE(stream, self->orders.items[i].why.tag);
        code_index(stream, &self->orders.items[i].why.cause, SUNDER_CAUSE_RELEASE + 1);
    }
    if (self->stress)
        code_stress(stream, self, work);
}

static void write_snapshot(codec *stream, void *object)
{
    sunder_structure *self = object;
    const sunder_bond_graph_info *info = &shared_graph(self)->info;
    const stress *state = self->stress;
    bool solving = state && state->job.stage == STAGE_SOLVING && state->job.begun;
    code_header(stream, &(header){info->hash, info->chunk_count, info->bond_count, state != NULL});
    su_code_splits(stream, self);
    code_state(stream, self, &(uint64_t){solving ? su_solution(state->solver)->work : 0});
}

size_t sunder_structure_snapshot_size(const sunder_structure *structure)
{
    return su_blob_size(&STRUCTURE_SNAPSHOT, write_snapshot, structure);
}

sunder_result sunder_structure_save(sunder_context *context, const sunder_structure *structure,
                                    void *snapshot, size_t capacity)
{
    return su_save_blob(context, &STRUCTURE_SNAPSHOT, write_snapshot, structure, snapshot, capacity);
}

// Each of these works out what was not stored, and returns whether the rest hangs together.

static bool link_islands(sunder_structure *self)
{
    for (uint32_t slot = 0; slot < self->islands.count; slot++) {
        self->islands.items[slot].birth = NONE;
        self->info.island_count += self->islands.items[slot].count > 0;
    }
    uint32_t slot = self->free_slot;
    for (uint32_t left = self->islands.count - self->info.island_count; left; left--) {
        if (slot >= self->islands.count || self->islands.items[slot].count)
            return false;
        slot = self->islands.items[slot].first;
    }
    return slot == NONE;
}

static bool check_saved_bonds(sunder_structure *self)
{
    for (uint32_t i = 0; i < self->graph->info.bond_count; i++) {
        const graph_bond *bond = &self->graph->bonds[i];
        const island *body = island_of(self, bond->a);
        self->info.broken_count += is_broken(self->health[i]);
        if (joins(self->health[i]) &&
            (self->health[i] > FULL_HEALTH ||
             (bond->b == SUNDER_GROUND ? body && !body->anchored : body != island_of(self, bond->b))))
            return false;
    }
    for (uint32_t i = 0; i < self->graph->info.chunk_count; i++)
        if ((self->flags[i] & CHUNK_PINNED && island_of(self, i) && !island_of(self, i)->anchored) ||
            (self->flags[i] & (CHUNK_PINNED | CHUNK_RELEASED)) == CHUNK_RELEASED)
            return false;
    return true;
}

// Each order is for a bond that has no health left, or for a chunk.
static bool check_orders(const sunder_structure *self)
{
    for (uint32_t i = 0; i < self->orders.count; i++) {
        const break_order *order = &self->orders.items[i];
        if (order->bond == NONE
                ? order->chunk >= self->graph->info.chunk_count
                : order->bond >= self->graph->info.bond_count || self->health[order->bond] != NO_HEALTH)
            return false;
    }
    return true;
}

static bool link_loads(stress *state)
{
    for (uint32_t i = 0; state && i < state->loads.count; i++) {
        uint32_t *place = &state->chunks[state->loads.items[i].chunk].load;
        if (*place != NONE)
            return false;
        *place = i;
    }
    return true;
}

static sunder_result resume_job(sunder_structure *self, uint64_t work)
{
    stress *state = self->stress;
    if (!state || (state->job.stage != STAGE_SOLVING && state->job.stage != STAGE_MEASURING))
        return SUNDER_OK;
    TRY(su_begin_job(self));
    state->job.begun = true;
    su_advance_solve(state->solver, state->job.stage == STAGE_SOLVING ? work : UINT64_MAX);
    const solution *found = su_solution(state->solver);
    if (found->state == SOLVE_OUT_OF_MEMORY)
        return SUNDER_OUT_OF_MEMORY;
    if (state->job.stage != STAGE_MEASURING)
        return SUNDER_OK;
    if (found->state == SOLVE_FAILED)
        state->job.cursor = max_u32(state->job.cursor, found->bond_count);
    else if (!state->job.impacts.count)
        for (uint32_t i = 0; i < min_u32(state->job.cursor, found->bond_count); i++)
            state->forces[found->bonds[i]] = found->forces[i];
    return SUNDER_OK;
}

static sunder_result read_snapshot(sunder_context *context, const sunder_bond_graph *graph, codec *stream,
                                   sunder_structure **made)
{
    header head = {0};
    code_header(stream, &head);
    if (head.hash != graph->info.hash || head.chunk_count != graph->info.chunk_count ||
        head.bond_count != graph->info.bond_count)
        return FAIL(context, SUNDER_INVALID_DATA,
                    "the snapshot is of another bond graph: it has %u chunks, %u bonds and hash %016llx, and "
                    "this graph has %u, %u and %016llx",
                    head.chunk_count, head.bond_count, (unsigned long long)head.hash, graph->info.chunk_count,
                    graph->info.bond_count, (unsigned long long)graph->info.hash);
    if (head.stress && !graph->springs)
        return FAIL(context, SUNDER_INVALID_DATA, "the snapshot has stress, and this graph was made without");

    TRY(su_new_structure(context, graph, head.stress, made));
    sunder_structure *self = *made;
    stream->memory = &self->memory;
    su_code_splits(stream, self);
    if (head.stress)
        TRY(ALLOCATE_ZERO(&self->memory, self->stress->forces, bond_room(self)));
    uint64_t work = 0;
    code_state(stream, self, &work);
    if (stream->result == SUNDER_OUT_OF_MEMORY)
        return stream->result;
    if (stream->result != SUNDER_OK || stream->offset != stream->end || !link_islands(self) ||
        !check_saved_bonds(self) || !check_orders(self) || !link_loads(self->stress))
        return FAIL(context, SUNDER_INVALID_DATA, "the snapshot is damaged: its values are out of range");
    return resume_job(self, work);
}

sunder_result sunder_structure_load(sunder_context *context, const sunder_bond_graph *graph,
                                    const void *snapshot, size_t size, sunder_structure **structure)
{
    REQUIRE(context, context && graph && snapshot && structure, "sunder_structure_load: an argument is NULL");
    codec stream;
    sunder_structure *made = NULL;
    TRY(su_begin_reading(context, &STRUCTURE_SNAPSHOT, snapshot, size, NULL, &stream));
    sunder_result result = read_snapshot(context, graph, &stream, &made);
    return su_deliver_structure(context, result, made, structure);
}
