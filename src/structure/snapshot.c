// Saves and loads a structure's snapshot; docs/formats.md gives the layout. The solver's arrays are not
// stored: a solve that was under way is run again to the same point.
#include "structure/snapshot.h"

#include "base/random.h"
#include "structure/stress.h"

// The fewest bytes that each record takes.
enum {
    ISLAND_BYTES = 12,
    BREAK_BYTES = 20,
    LOAD_BYTES = 56,
    DIRTY_BYTES = 16,
    IMPACT_BYTES = 72,
    OVERLOAD_BYTES = 8
};

// Codes what identifies the shared graph, and whether the structure has stress.
static void code_header(codec *stream, sunder_bond_graph_info *head, bool *has_stress)
{
    CODE(stream, head->hash);
    CODE(stream, head->chunk_count);
    CODE(stream, head->bond_count);
    su_code_bool(stream, has_stress);
}

// Codes an index, which must be below `limit`.
static void code_index(codec *stream, uint32_t *index, uint32_t limit)
{
    CODE(stream, *index);
    if (!su_expect(stream, *index < limit))
        *index = 0;
}

// Its chunks are stored from the last to the first, the order in which linking rebuilds the list.
static void code_island(codec *stream, sunder_structure *structure, uint32_t slot)
{
    island *body = &structure->islands.items[slot];
    uint32_t count = body->count, chunk = body->first;
    CODE(stream, body->generation);
    code_index(stream, &count, structure->graph->info.chunk_count + 1);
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
    while (!stream->source && structure->chunks[chunk].next != NONE)
        chunk = structure->chunks[chunk].next;
    for (uint32_t i = 0; i < count && stream->result == SUNDER_OK; i++) {
        code_index(stream, &chunk, structure->graph->info.chunk_count);
        if (!stream->source)
            chunk = structure->chunks[chunk].previous;
        else if (su_expect(stream, structure->chunks[chunk].island == NONE))
            su_link_chunk(structure, chunk, slot);
    }
}

static void code_load(codec *stream, const sunder_structure *structure, chunk_load *load)
{
    code_index(stream, &load->chunk, structure->graph->info.chunk_count);
    su_code_bool(stream, &load->pinned);
    CODE_FINITE(stream, load->force);
    CODE_FINITE(stream, load->point);
}

static void code_loads(codec *stream, const sunder_structure *structure, load_array *loads)
{
    CODE_ARRAY(stream, *loads, LOAD_BYTES);
    for (uint32_t i = 0; i < loads->count; i++)
        code_load(stream, structure, &loads->items[i]);
}

static void code_impacts(codec *stream, const sunder_structure *structure, impact_array *impacts)
{
    CODE_ARRAY(stream, *impacts, IMPACT_BYTES);
    for (uint32_t i = 0; i < impacts->count; i++) {
        code_load(stream, structure, &impacts->items[i].load);
        CODE(stream, impacts->items[i].update);
        code_index(stream, &impacts->items[i].round, IMPACT_ROUNDS);
        CODE(stream, impacts->items[i].tag);
    }
}

// Codes the stress job. `work` is how far its solve has got.
static void code_job(codec *stream, sunder_structure *structure, uint64_t *work)
{
    stress_job *job = &structure->stress->job;
    const sunder_bond_graph_info *info = &structure->graph->info;
    code_index(stream, &job->stage, STAGE_BREAKING + 1);
    if (job->stage == STAGE_IDLE)
        return;
    CODE(stream, *work);
    CODE(stream, job->island);
    CODE(stream, job->tag);
    su_code_bool(stream, &job->anchored);
    su_code_bool(stream, &job->freed_island);
    CODE_FINITE(stream, job->gravity);
    CODE_FINITE(stream, job->threshold);
    code_index(stream, &job->cursor, info->chunk_count + info->bond_count + 1);
    CODE_ARRAY(stream, job->seeds, sizeof(uint32_t));
    for (uint32_t i = 0; i < job->seeds.count; i++)
        code_index(stream, &job->seeds.items[i], info->chunk_count);
    code_loads(stream, structure, &job->loads);
    code_impacts(stream, structure, &job->impacts);
    CODE_ARRAY(stream, job->overloads, OVERLOAD_BYTES);
    for (uint32_t i = 0; i < job->overloads.count; i++) {
        CODE(stream, job->overloads.items[i].usage);
        code_index(stream, &job->overloads.items[i].bond, info->bond_count);
        su_expect(stream, job->overloads.items[i].usage >= 1);
    }
    su_expect(stream, job->stage != STAGE_BREAKING || job->overloads.count);
}

static void code_stress(codec *stream, sunder_structure *structure, uint64_t *work)
{
    stress_state *state = structure->stress;
    const sunder_bond_graph *graph = structure->graph;
    CODE(stream, state->tolerance);
    CODE_FINITE(stream, state->gravity);
    code_index(stream, &state->solve_number, MAX_SOLVE_NUMBER + 1);
    CODE(stream, state->update_number);
    su_code_bool(stream, &state->impacts_turn);
    su_expect(stream, is_valid_tolerance(state->tolerance) && state->solve_number);
    for (uint32_t i = 0; i < graph->info.chunk_count; i++) {
        CODE(stream, state->chunks[i].dirty_since);
        if (stream->source && stream->result == SUNDER_OK && structure->flags[i] & CHUNK_SOLVED &&
            !state->forces)
            stream->result = ALLOCATE_ZERO(stream->memory, state->forces, reserved_bond_count(structure));
    }
    for (uint32_t i = 0; state->forces && i < graph->info.bond_count; i++) {
        if (!(structure->flags[graph->bonds[i].a] & CHUNK_SOLVED) || !has_health(structure->health[i]))
            continue;
        CODE_FLOATS(stream, state->forces[i]);
        su_expect(stream,
                  is_finite(add(to_dvec3(state->forces[i].force), to_dvec3(state->forces[i].moment))));
    }
    code_loads(stream, structure, &state->loads);

    dirty_chunk *waiting = state->next_dirty ? state->dirty.items + state->next_dirty : state->dirty.items;
    uint32_t count = state->dirty.count - state->next_dirty;
    CODE_COUNT(stream, waiting, count, DIRTY_BYTES);
    for (uint32_t i = 0; i < count; i++) {
        code_index(stream, &waiting[i].chunk, graph->info.chunk_count);
        CODE(stream, waiting[i].weight);
        CODE(stream, waiting[i].tag);
    }
    if (stream->source) {
        state->dirty.items = waiting;
        state->dirty.count = state->dirty.capacity = count;
    }
    code_impacts(stream, structure, &state->impacts);
    code_job(stream, structure, work);
}

static void code_state(codec *stream, sunder_structure *structure)
{
    CODE(stream, structure->strength);
    su_expect(stream, is_positive(structure->strength));
    su_code(stream, structure->flags, 1, structure->graph->info.chunk_count);
    su_code(stream, structure->health, sizeof *structure->health, structure->graph->info.bond_count);
    CODE_ARRAY(stream, structure->islands, ISLAND_BYTES);
    for (uint32_t slot = 0; slot < structure->islands.count; slot++)
        code_island(stream, structure, slot);
    CODE(stream, structure->free_slot);
    // The count of broken bonds that compaction has freed. The others are counted when it is read.
    uint32_t freed = structure->info.broken_count;
    for (uint32_t i = 0; !stream->source && i < structure->graph->info.bond_count; i++)
        freed -= is_broken(structure->health[i]);
    if (stream->version > 1)
        su_code_small(stream, stream->source ? &structure->info.broken_count : &freed,
                      MAX_GRAPH_COUNT * (uint64_t)2);
    CODE_ARRAY(stream, structure->breaks, BREAK_BYTES);
    for (pending_break *pending = structure->breaks.items; pending < END_OF(structure->breaks); pending++) {
        CODE(stream, pending->bond);
        CODE(stream, pending->chunk);
        CODE(stream, pending->why.tag);
        code_index(stream, &pending->why.cause, SUNDER_CAUSE_RELEASE + 1);
    }
}

// The stress comes after its size, so that a structure with other settings can skip it.
void su_write_structure(codec *stream, sunder_structure *structure)
{
    sunder_bond_graph_info head = shared_graph(structure)->info;
    const stress_state *state = structure->stress;
    code_header(stream, &head, &(bool){state != NULL});
    su_code_splits(stream, structure, state ? SPLITS_WITH_STRESS : SPLITS_WITHOUT_STRESS);
    code_state(stream, structure);
    if (!state)
        return;
    bool solving = state->job.stage == STAGE_SOLVING && state->job.begun;
    uint64_t work = solving ? su_get_solution(state->solver)->work : 0;
    codec measure = {0};
    code_stress(&measure, structure, &work);
    su_code_number(stream, &(uint64_t){measure.offset});
    code_stress(stream, structure, &work);
}

// Each of these recomputes what was not stored, and returns whether the stored values are consistent.

static bool link_islands(sunder_structure *structure)
{
    for (uint32_t slot = 0; slot < structure->islands.count; slot++) {
        structure->islands.items[slot].new_index = NONE;
        structure->info.island_count += structure->islands.items[slot].count > 0;
    }
    uint32_t slot = structure->free_slot;
    for (uint32_t left = structure->islands.count - structure->info.island_count; left; left--) {
        if (slot >= structure->islands.count || structure->islands.items[slot].count)
            return false;
        slot = structure->islands.items[slot].first;
    }
    return slot == NONE;
}

static bool check_saved_bonds(sunder_structure *structure)
{
    for (uint32_t i = 0; i < structure->graph->info.bond_count; i++) {
        const graph_bond *bond = &structure->graph->bonds[i];
        const island *body = island_of(structure, bond->a);
        structure->info.broken_count += is_broken(structure->health[i]);
        // Snapshots do not hold the version. Different ones must still get different versions.
        if (structure->health[i] != FULL_HEALTH)
            structure->info.wear_version =
                (uint32_t)(hash_words((uint64_t)i << 32 | structure->info.wear_version, &structure->health[i],
                                      1) >>
                           33) |
                1;
        if (connects(structure->health[i]) &&
            (structure->health[i] > FULL_HEALTH ||
             (bond->b == SUNDER_GROUND ? body && !body->anchored : body != island_of(structure, bond->b))))
            return false;
    }
    for (uint32_t i = 0; i < structure->graph->info.chunk_count; i++)
        if ((structure->flags[i] & CHUNK_PINNED && island_of(structure, i) &&
             !island_of(structure, i)->anchored) ||
            (structure->flags[i] & (CHUNK_PINNED | CHUNK_RELEASED)) == CHUNK_RELEASED)
            return false;
    return true;
}

// Each pending break must name a bond with no health left, or a chunk.
static bool check_pending_breaks(const sunder_structure *structure)
{
    for (uint32_t i = 0; i < structure->breaks.count; i++) {
        const pending_break *pending = &structure->breaks.items[i];
        if (pending->bond == NONE ? pending->chunk >= structure->graph->info.chunk_count
                                  : pending->bond >= structure->graph->info.bond_count ||
                                        structure->health[pending->bond] != NO_HEALTH)
            return false;
    }
    return true;
}

static bool link_loads(stress_state *state)
{
    for (uint32_t i = 0; state && i < state->loads.count; i++) {
        uint32_t *index = &state->chunks[state->loads.items[i].chunk].load;
        if (*index != NONE)
            return false;
        *index = i;
    }
    return true;
}

// Runs the solve that was under way again, up to the same `work`.
static sunder_result resume_job(sunder_structure *structure, uint64_t work)
{
    stress_state *state = structure->stress;
    if (!state || (state->job.stage != STAGE_SOLVING && state->job.stage != STAGE_MEASURING))
        return SUNDER_OK;
    TRY(su_begin_stress_job(structure));
    state->job.begun = true;
    su_advance_solve(state->solver, state->job.stage == STAGE_SOLVING ? work : UINT64_MAX);
    const stress_solution *solution = su_get_solution(state->solver);
    if (solution->state == SOLVE_OUT_OF_MEMORY)
        return SUNDER_OUT_OF_MEMORY;
    if (state->job.stage != STAGE_MEASURING)
        return SUNDER_OK;
    if (solution->state == SOLVE_FAILED)
        state->job.cursor = max_u32(state->job.cursor, solution->bond_count);
    else if (!state->job.impacts.count)
        for (uint32_t i = 0; i < min_u32(state->job.cursor, solution->bond_count); i++)
            state->forces[solution->bonds[i]] = solution->forces[i];
    return SUNDER_OK;
}

void su_check_read_structure(codec *stream, sunder_structure *structure)
{
    if (stream->result == SUNDER_OK)
        su_expect(stream, link_islands(structure) && check_saved_bonds(structure) &&
                              check_pending_breaks(structure) && link_loads(structure->stress));
}

sunder_result su_restart_stress(sunder_structure *structure)
{
    const sunder_bond_graph *graph = structure->graph;
    for (uint32_t i = 0; i < graph->info.chunk_count; i++)
        structure->flags[i] &= (uint8_t)~CHUNK_SOLVED;
    // Solves are numbered anew.
    for (uint32_t i = 0; i < graph->info.bond_count; i++)
        structure->health[i] = is_broken(structure->health[i]) ? HEALTH_BROKEN : structure->health[i];
    for (island *body = structure->islands.items; body < END_OF(structure->islands); body++)
        body->stressed = body->anchored;
    if (!structure->stress)
        return SUNDER_OK;
    structure->stress->tolerance = DEFAULT_TOLERANCE;
    bool is_intact = !structure->info.wear_version && graph->intact_usage <= structure->strength;
    return is_intact ? SUNDER_OK : su_mark_all_dirty(structure);
}

static sunder_result check_snapshot_graph(sunder_context *context, const sunder_bond_graph_info *head,
                                          const sunder_bond_graph *graph, bool adapts)
{
    if ((head->hash != graph->info.hash && !adapts) || head->chunk_count != graph->info.chunk_count ||
        head->bond_count != graph->info.bond_count)
        return FAIL(context, SUNDER_INVALID_DATA,
                    "the snapshot is of another bond graph: it has %u chunks, %u bonds and hash %016llx, and "
                    "this graph has %u, %u and %016llx",
                    head->chunk_count, head->bond_count, (unsigned long long)head->hash,
                    graph->info.chunk_count, graph->info.bond_count, (unsigned long long)graph->info.hash);
    return SUNDER_OK;
}

sunder_result su_read_structure(sunder_context *context, codec *stream, const sunder_bond_graph *graph,
                                bool adapts, sunder_structure **result)
{
    sunder_bond_graph_info head = {0};
    bool has_stress = false;
    code_header(stream, &head, &has_stress);
    TRY(check_snapshot_graph(context, &head, graph, adapts));
    if (has_stress && !graph->springs && !adapts)
        return FAIL(context, SUNDER_INVALID_DATA, "the snapshot has stress, and this graph was made without");

    TRY(su_new_structure(context, graph, adapts ? graph->springs != NULL : has_stress, result));
    sunder_structure *structure = *result;
    bool keeps_stress = has_stress && structure->stress && head.hash == graph->info.hash;
    uint64_t work = 0, stress_bytes = 0;
    stream->memory = &structure->memory;
    su_code_splits(stream, structure, has_stress ? SPLITS_WITH_STRESS : SPLITS_WITHOUT_STRESS);
    code_state(stream, structure);
    if (has_stress && stream->version > 2)
        su_code_number(stream, &stress_bytes);
    size_t stress_start = stream->offset;
    if (keeps_stress)
        code_stress(stream, structure, &work);
    else if (su_expect(stream, stress_bytes <= stream->end - stream->offset))
        stream->offset += (size_t)stress_bytes;
    su_expect(stream, stream->version < 3 || stream->offset - stress_start == stress_bytes);
    su_check_read_structure(stream, structure);
    TRY(stream->result);
    return keeps_stress ? resume_job(structure, work) : adapts ? su_restart_stress(structure) : SUNDER_OK;
}
