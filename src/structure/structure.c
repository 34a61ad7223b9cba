// Creates, updates and destroys a structure, and reports the state of its bonds.
#include "structure/stress.h"

// The solver counts in nanoseconds.
#define WORK_PER_UNIT 1000

sunder_bond_state sunder_bond_state_default(void)
{
    return (sunder_bond_state){0};
}

sunder_structure_desc sunder_structure_desc_default(void)
{
    return (sunder_structure_desc){.stress = true, .strength = 1, .tolerance = DEFAULT_TOLERANCE};
}

sunder_result su_new_structure(sunder_context *context, const sunder_bond_graph *graph, bool with_stress,
                               sunder_structure **result)
{
    TRY(CREATE(context, *result));
    sunder_structure *structure = *result;
    structure->graph = graph;
    structure->free_slot = NONE;
    TRY(ALLOCATE(&structure->memory, structure->chunks, graph->info.chunk_count));
    TRY(ALLOCATE(&structure->memory, structure->flags, graph->info.chunk_count));
    TRY(ALLOCATE(&structure->memory, structure->health, graph->info.bond_count));
    for (uint32_t i = 0; i < graph->info.chunk_count; i++) {
        structure->chunks[i] = (live_chunk){NONE, NONE, NONE, 0, NONE};
        structure->flags[i] = material_of(graph, i)->unbreakable ? CHUNK_UNBREAKABLE : 0;
    }
    for (uint32_t i = 0; i < graph->info.bond_count; i++)
        structure->health[i] = FULL_HEALTH;
    if (!with_stress)
        return SUNDER_OK;
    TRY(ALLOCATE_ZERO(&structure->memory, structure->stress, 1));
    stress_state *state = structure->stress;
    state->gravity = graph->gravity;
    state->solve_number = 1;
    TRY(ALLOCATE(&structure->memory, state->chunks, graph->info.chunk_count));
    for (uint32_t i = 0; i < graph->info.chunk_count; i++)
        state->chunks[i] = (stress_chunk){0, NONE};
    return SUNDER_OK;
}

sunder_result su_return_structure(sunder_context *context, sunder_result result, sunder_structure *created,
                                  sunder_structure **structure)
{
    if (result != SUNDER_OK) {
        sunder_structure_destroy(created);
        return end_call(context, result);
    }
    refresh_structure_info(created);
    *structure = created;
    return SUNDER_OK;
}

static sunder_result init_intact_structure(sunder_structure *structure, const sunder_structure_desc *desc)
{
    structure->strength = desc->strength;
    TRY(su_make_initial_islands(structure));
    if (!structure->stress)
        return SUNDER_OK;
    structure->stress->tolerance = desc->tolerance;
    return structure->graph->intact_usage > desc->strength ? su_mark_all_dirty(structure) : SUNDER_OK;
}

sunder_result sunder_structure_create(sunder_context *context, const sunder_bond_graph *graph,
                                      const sunder_structure_desc *desc, sunder_structure **structure)
{
    REQUIRE_ARGUMENTS(context, context && graph && structure);
    sunder_structure_desc options = desc ? *desc : sunder_structure_desc_default();
    REQUIRE(context, is_positive(options.strength), "strength is %g; it must be finite and above 0",
            options.strength);
    REQUIRE(context, is_valid_tolerance(options.tolerance), "tolerance is %g; it must be from 1e-10 to 0.1",
            options.tolerance);
    sunder_structure *created = NULL;
    sunder_result result = su_new_structure(context, graph, options.stress && graph->springs, &created);
    return su_return_structure(
        context, result == SUNDER_OK ? init_intact_structure(created, &options) : result, created, structure);
}

void sunder_structure_destroy(sunder_structure *structure)
{
    if (!structure)
        return;
    if (structure->stress)
        su_destroy_solver(structure->stress->solver);
    for (uint32_t i = 0; i < split_count(structure); i++)
        su_release_pieces(&structure->grown->splits.items[i]);
    su_release(&structure->memory);
}

void su_cancel_pending_breaks(sunder_structure *structure)
{
    for (uint32_t i = 0; i < structure->breaks.count; i++)
        if (structure->breaks.items[i].bond != NONE)
            structure->health[structure->breaks.items[i].bond] = NO_HEALTH + 1;
    structure->breaks.count = 0;
    stress_state *state = structure->stress;
    if (state) {
        for (uint32_t i = state->next_dirty; i < state->dirty.count; i++)
            state->chunks[state->dirty.items[i].chunk].dirty_since = 0;
        state->dirty.count = state->next_dirty = state->impacts.count = 0;
        state->job.stage = STAGE_IDLE;
    }
    refresh_structure_info(structure);
}

sunder_result sunder_structure_set_unbreakable(sunder_context *context, sunder_structure *structure,
                                               uint32_t chunk, bool unbreakable)
{
    TRY(check_chunk_index(context, structure, chunk));
    uint8_t *flags = &structure->flags[chunk];
    if (*flags & CHUNK_UNBREAKABLE && !unbreakable) {
        TRY(end_call(context, su_reserve_dirty(structure, 1)));
        su_mark_dirty(structure, (dirty_chunk){.chunk = chunk});
    }
    *flags = (uint8_t)(unbreakable ? *flags | CHUNK_UNBREAKABLE : *flags & ~CHUNK_UNBREAKABLE);
    refresh_structure_info(structure);
    return SUNDER_OK;
}

sunder_result sunder_structure_update(sunder_context *context, sunder_structure *structure, uint32_t budget)
{
    REQUIRE(context, structure, "the structure is NULL");
    if (structure->breaks.count || unreported_splits(structure)) {
        sunder_result reserved = su_reserve_breaks(structure, structure->breaks.count);
        refresh_structure_info(structure);
        TRY(end_call(context, reserved));
    }
    structure->events.count = 0;
    su_emit_split_events(structure);
    for (uint32_t i = 0; i < structure->breaks.count; i++)
        su_apply_break(structure, &structure->breaks.items[i]);
    structure->breaks.count = 0;

    uint64_t work = 0;
    if (!stress_is_at_rest(structure->stress))
        work = su_run_stress(context, structure,
                             budget == SUNDER_UNLIMITED ? UINT64_MAX : (uint64_t)budget * WORK_PER_UNIT);
    structure->info.work = (uint32_t)minimum(ceil((double)work / WORK_PER_UNIT), UINT32_MAX);
    su_emit_island_events(structure);
    refresh_structure_info(structure);
    return SUNDER_OK;
}

const sunder_structure_info *sunder_structure_get_info(const sunder_structure *structure)
{
    return structure ? &structure->info : NULL;
}

const sunder_structure_event *sunder_structure_get_event(const sunder_structure *structure, uint32_t index)
{
    return structure && index < structure->events.count ? &structure->events.items[index] : NULL;
}

// Releases the pieces of the splits that have no chunk left.
static void release_unused_pieces(sunder_structure *structure)
{
    for (uint32_t i = 0; i < split_count(structure); i++) {
        split_record *record = &structure->grown->splits.items[i];
        uint32_t gone = 0;
        while (gone < record->info.chunk_count && !island_of(structure, record->info.first_chunk + gone))
            gone++;
        if (gone == record->info.chunk_count)
            su_release_pieces(record);
    }
}

void sunder_structure_trim(sunder_structure *structure)
{
    if (!structure)
        return;
    arena *memory = &structure->memory;
    FREE_ARRAY(memory, &structure->events);
    FREE_ARRAY(memory, &structure->new_islands);
    FREE_ARRAY(memory, &structure->hits);
    SHRINK(memory, &structure->islands);
    if (!structure->breaks.count)
        FREE_ARRAY(memory, &structure->breaks);
    release_unused_pieces(structure);
    stress_state *state = structure->stress;
    if (state && stress_is_at_rest(state)) {
        su_destroy_solver(state->solver);
        state->solver = NULL;
        state->next_dirty = 0;
        FREE_ARRAY(memory, &state->dirty);
        FREE_ARRAY(memory, &state->impacts);
        FREE_ARRAY(memory, &state->job.overloads);
    }
    refresh_structure_info(structure);
}

bool sunder_structure_get_bond(const sunder_structure *structure, uint32_t bond, sunder_bond_state *state)
{
    if (!structure || !state || bond >= structure->graph->info.bond_count)
        return false;
    const sunder_bond_graph *graph = structure->graph;
    const graph_bond *record = &graph->bonds[bond];
    *state = (sunder_bond_state){.a = record->a,
                                 .b = record->b,
                                 .centroid = record->centroid,
                                 .area = record->area,
                                 .health = health_fraction(structure->health[bond]),
                                 .strengthening = graph->faces[bond].strengthening};
    const bond_force *force = su_resting_force(structure, bond);
    if (force) {
        stresses peak = su_face_stresses(&graph->faces[bond], force);
        state->force = to_dvec3(force->force);
        state->moment = to_dvec3(force->moment);
        state->tension = peak.tension;
        state->compression = peak.compression;
        state->shear = peak.shear;
        state->usage = su_bond_usage(structure, bond, force);
    }
    return true;
}
