// A structure's life, its update, and the state of its bonds.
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
                               sunder_structure **made)
{
    TRY(CREATE(context, *made));
    sunder_structure *self = *made;
    self->graph = graph;
    self->free_slot = NONE;
    TRY(ALLOCATE(&self->memory, self->chunks, graph->info.chunk_count));
    TRY(ALLOCATE(&self->memory, self->flags, graph->info.chunk_count));
    TRY(ALLOCATE(&self->memory, self->health, graph->info.bond_count));
    for (uint32_t i = 0; i < graph->info.chunk_count; i++) {
        self->chunks[i] = (live_chunk){NONE, NONE, NONE, 0, NONE};
        self->flags[i] = material_of(graph, i)->unbreakable ? CHUNK_UNBREAKABLE : 0;
    }
    for (uint32_t i = 0; i < graph->info.bond_count; i++)
        self->health[i] = FULL_HEALTH;
    return with_stress ? su_create_stress(self) : SUNDER_OK;
}

sunder_result su_deliver_structure(sunder_context *context, sunder_result result, sunder_structure *made,
                                   sunder_structure **structure)
{
    if (result != SUNDER_OK) {
        sunder_structure_destroy(made);
        return end_call(context, result);
    }
    su_refresh_info(made);
    *structure = made;
    return SUNDER_OK;
}

static sunder_result start_intact(sunder_structure *self, const sunder_structure_desc *desc)
{
    self->strength = desc->strength;
    TRY(su_make_first_islands(self));
    if (!self->stress)
        return SUNDER_OK;
    self->stress->tolerance = desc->tolerance;
    return self->graph->intact_usage > desc->strength ? su_note_all_changed(self) : SUNDER_OK;
}

sunder_result sunder_structure_create(sunder_context *context, const sunder_bond_graph *graph,
                                      const sunder_structure_desc *desc, sunder_structure **structure)
{
    REQUIRE(context, context && graph && structure, "sunder_structure_create: an argument is NULL");
    sunder_structure_desc options = desc ? *desc : sunder_structure_desc_default();
    REQUIRE(context, is_positive(options.strength), "strength is %g; it must be finite and above 0",
            options.strength);
    REQUIRE(context, is_tolerance(options.tolerance), "tolerance is %g; it must be from 1e-10 to 0.1",
            options.tolerance);
    sunder_structure *made = NULL;
    sunder_result result = su_new_structure(context, graph, options.stress && graph->springs, &made);
    return su_deliver_structure(context, result == SUNDER_OK ? start_intact(made, &options) : result, made,
                                structure);
}

void sunder_structure_destroy(sunder_structure *structure)
{
    if (!structure)
        return;
    if (structure->stress)
        su_destroy_solver(structure->stress->solver);
    for (uint32_t i = 0; i < split_count(structure); i++)
        su_forget_pieces(&structure->grown->splits.items[i]);
    su_release(&structure->memory);
}

void su_forget_pending(sunder_structure *self)
{
    for (uint32_t i = 0; i < self->orders.count; i++)
        if (self->orders.items[i].bond != NONE)
            self->health[self->orders.items[i].bond] = NO_HEALTH + 1;
    self->orders.count = 0;
    stress *state = self->stress;
    if (state) {
        for (uint32_t i = state->next_change; i < state->changes.count; i++)
            state->chunks[state->changes.items[i].chunk].changed = 0;
        state->changes.count = state->next_change = state->impacts.count = 0;
        state->job.stage = STAGE_IDLE;
    }
    su_refresh_info(self);
}

sunder_result sunder_structure_set_unbreakable(sunder_context *context, sunder_structure *structure,
                                               uint32_t chunk, bool unbreakable)
{
    TRY(su_check_chunk(context, structure, chunk));
    uint8_t *flags = &structure->flags[chunk];
    if (*flags & CHUNK_UNBREAKABLE && !unbreakable) {
        TRY(end_call(context, su_reserve_changes(structure, 1)));
        su_note_change(structure, (change){.chunk = chunk});
    }
    *flags = (uint8_t)(unbreakable ? *flags | CHUNK_UNBREAKABLE : *flags & ~CHUNK_UNBREAKABLE);
    su_refresh_info(structure);
    return SUNDER_OK;
}

sunder_result sunder_structure_update(sunder_context *context, sunder_structure *structure, uint32_t budget)
{
    REQUIRE(context, structure, "the structure is NULL");
    if (structure->orders.count || unannounced_splits(structure)) {
        sunder_result reserved = su_reserve_breaks(structure, structure->orders.count);
        su_refresh_info(structure);
        TRY(end_call(context, reserved));
    }
    structure->events.count = 0;
    su_announce_splits(structure);
    for (uint32_t i = 0; i < structure->orders.count; i++)
        su_carry_out(structure, &structure->orders.items[i]);
    structure->orders.count = 0;

    uint64_t work = 0;
    if (!stress_is_at_rest(structure->stress))
        work = su_run_stress(context, structure,
                             budget == SUNDER_UNLIMITED ? UINT64_MAX : (uint64_t)budget * WORK_PER_UNIT);
    structure->info.work = (uint32_t)minimum(ceil((double)work / WORK_PER_UNIT), UINT32_MAX);
    su_announce_births(structure);
    su_refresh_info(structure);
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

void sunder_structure_trim(sunder_structure *structure)
{
    if (!structure)
        return;
    arena *memory = &structure->memory;
    FREE_ARRAY(memory, &structure->events);
    FREE_ARRAY(memory, &structure->births);
    FREE_ARRAY(memory, &structure->hits);
    SHRINK(memory, &structure->islands);
    if (!structure->orders.count)
        FREE_ARRAY(memory, &structure->orders);
    su_trim_splits(structure);
    stress *state = structure->stress;
    if (state && stress_is_at_rest(state)) {
        su_destroy_solver(state->solver);
        state->solver = NULL;
        state->next_change = 0;
        FREE_ARRAY(memory, &state->changes);
        FREE_ARRAY(memory, &state->impacts);
        FREE_ARRAY(memory, &state->job.overloads);
    }
    su_refresh_info(structure);
}

bool sunder_structure_get_bond(const sunder_structure *structure, uint32_t bond, sunder_bond_state *state)
{
    if (!structure || !state || bond >= structure->graph->info.bond_count)
        return false;
    const sunder_bond_graph *graph = structure->graph;
    const graph_bond *given = &graph->bonds[bond];
    *state = (sunder_bond_state){.a = given->a,
                                 .b = given->b,
                                 .centroid = given->centroid,
                                 .area = given->area,
                                 .health = health_share(structure->health[bond]),
                                 .strengthening = graph->faces[bond].strengthening};
    const bond_force *force = su_resting_force(structure, bond);
    if (force) {
        stresses borne = su_face_stresses(&graph->faces[bond], force);
        state->force = to_dvec3(force->force);
        state->moment = to_dvec3(force->moment);
        state->tension = borne.tension;
        state->compression = borne.compression;
        state->shear = borne.shear;
        state->usage = su_bond_usage(structure, bond, force);
    }
    return true;
}
