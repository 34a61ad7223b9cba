// What acts on a structure from outside: anchors, resting loads and gravity; and the queue of what changed.
#include "structure/stress.h"

sunder_result su_create_stress(sunder_structure *self)
{
    TRY(ALLOCATE_ZERO(&self->memory, self->stress, 1));
    stress *state = self->stress;
    state->gravity = self->graph->gravity;
    state->solve_number = 1;
    TRY(ALLOCATE(&self->memory, state->chunks, self->graph->info.chunk_count));
    for (uint32_t i = 0; i < self->graph->info.chunk_count; i++)
        state->chunks[i] = (stress_chunk){0, NONE};
    return SUNDER_OK;
}

sunder_result su_reserve_changes(sunder_structure *self, size_t count)
{
    stress *state = self->stress;
    if (!state)
        return SUNDER_OK;
    if (state->next_change > state->changes.count / 2) {
        state->changes.count -= state->next_change;
        memmove(state->changes.items, state->changes.items + state->next_change,
                state->changes.count * sizeof(change));
        state->next_change = 0;
    }
    return RESERVE(&self->memory, &state->changes, count);
}

void su_note_change(sunder_structure *self, change what)
{
    stress *state = self->stress;
    const island *body = island_of(self, what.chunk);
    if (!state || !body || (!body->stressed && !state->loads.count && state->job.stage == STAGE_IDLE))
        return;
    if (!state->chunks[what.chunk].changed || what.tag)
        state->changes.items[state->changes.count++] = what;
    state->chunks[what.chunk].changed = state->solve_number;
}

sunder_result su_note_all_changed(sunder_structure *self)
{
    TRY(su_reserve_changes(self, self->graph->info.chunk_count));
    for (uint32_t chunk = 0; chunk < self->graph->info.chunk_count; chunk++)
        if (island_of(self, chunk) && island_of(self, chunk)->anchored)
            su_note_change(self, (change){.chunk = chunk});
    return SUNDER_OK;
}

static chunk_load load_on(const sunder_structure *self, uint32_t chunk)
{
    uint32_t place = self->stress->chunks[chunk].load;
    return place == NONE ? (chunk_load){.chunk = chunk} : self->stress->loads.items[place];
}

void su_forget_load(sunder_structure *self, uint32_t chunk)
{
    stress *state = self->stress;
    if (!state || state->chunks[chunk].load == NONE)
        return;
    chunk_load last = state->loads.items[--state->loads.count];
    state->loads.items[state->chunks[chunk].load] = last;
    state->chunks[last.chunk].load = state->chunks[chunk].load;
    state->chunks[chunk].load = NONE;
}

// There must be room for a load that is new.
static void store_load(sunder_structure *self, chunk_load load)
{
    stress *state = self->stress;
    uint32_t *place = &state->chunks[load.chunk].load;
    if (!load.pinned && same_point(load.force, splat(0))) {
        su_forget_load(self, load.chunk);
        return;
    }
    if (*place == NONE)
        *place = state->loads.count++;
    state->loads.items[*place] = load;
}

static sunder_result change_load(sunder_structure *self, chunk_load load, uint64_t tag)
{
    chunk_load before = load_on(self, load.chunk);
    if (before.pinned == load.pinned && same_point(before.force, load.force) &&
        (same_point(before.point, load.point) || same_point(load.force, splat(0))))
        return SUNDER_OK;
    TRY(RESERVE(&self->memory, &self->stress->loads, 1u));
    TRY(su_reserve_changes(self, 1));
    store_load(self, load);
    su_note_change(self, (change){load.chunk, clamp_to_float(length(sub(load.force, before.force))), tag});
    su_refresh_info(self);
    return SUNDER_OK;
}

void su_unpin(sunder_structure *self, uint32_t chunk)
{
    if (!self->stress)
        return;
    chunk_load load = load_on(self, chunk);
    load.pinned = false;
    store_load(self, load);
}

static void bequeath(const sunder_structure *self, const sunder_split *made, chunk_load *load)
{
    if (load->chunk != made->chunk)
        return;
    const graph_chunk *chunks = self->graph->chunks;
    load->chunk = made->first_chunk;
    for (uint32_t child = made->first_chunk; child < made->first_chunk + made->chunk_count; child++)
        if (distance_squared(chunks[child].centre, load->point) <
            distance_squared(chunks[load->chunk].centre, load->point))
            load->chunk = child;
}

void su_bequeath_loads(sunder_structure *self, const sunder_split *made)
{
    stress *state = self->stress;
    if (!state)
        return;
    chunk_load load = load_on(self, made->chunk);
    su_forget_load(self, made->chunk);
    for (uint32_t i = 0; i < made->chunk_count; i++)
        store_load(self, (chunk_load){.chunk = made->first_chunk + i, .pinned = load.pinned});
    bequeath(self, made, &load);
    store_load(self, load);
    for (uint32_t i = 0; i < state->impacts.count; i++)
        bequeath(self, made, &state->impacts.items[i].load);
    for (uint32_t i = 0; i < state->job.impacts.count; i++)
        bequeath(self, made, &state->job.impacts.items[i].load);
}

static sunder_result pin(sunder_structure *self, uint32_t chunk, uint64_t tag)
{
    if (self->stress) {
        chunk_load load = load_on(self, chunk);
        load.pinned = true;
        TRY(change_load(self, load, tag));
    }
    island *body = island_of(self, chunk);
    self->flags[chunk] = (uint8_t)((self->flags[chunk] | CHUNK_PINNED) & ~CHUNK_RELEASED);
    if (!body->anchored)
        body->velocity = (spatial_vector){0};
    body->anchored = true;
    return SUNDER_OK;
}

static sunder_result release(sunder_structure *self, uint32_t chunk, uint64_t tag)
{
    reason why = {tag, SUNDER_CAUSE_RELEASE};
    TRY(RESERVE(&self->memory, &self->orders, neighbour_count(self->graph, chunk) + 1));
    if ((self->flags[chunk] & (CHUNK_PINNED | CHUNK_RELEASED)) == CHUNK_PINNED) {
        self->flags[chunk] |= CHUNK_RELEASED;
        self->orders.items[self->orders.count++] = (break_order){NONE, chunk, why};
    }
    FOR_NEIGHBOURS (next, self->graph, chunk)
        if (next->chunk == SUNDER_GROUND && is_whole(self->health[next->bond]))
            order_break(self, next->bond, why);
    su_refresh_info(self);
    return SUNDER_OK;
}

sunder_result sunder_structure_set_anchored(sunder_context *context, sunder_structure *structure,
                                            uint32_t chunk, bool anchored, uint64_t tag)
{
    TRY(su_check_chunk(context, structure, chunk));
    if (!island_of(structure, chunk))
        return SUNDER_OK;
    return end_call(context, anchored ? pin(structure, chunk, tag) : release(structure, chunk, tag));
}

sunder_result sunder_structure_set_load(sunder_context *context, sunder_structure *structure, uint32_t chunk,
                                        sunder_dvec3 force, sunder_dvec3 point, uint64_t tag)
{
    TRY(su_check_chunk(context, structure, chunk));
    REQUIRE(context, is_in_range(force) && is_in_range(point), "the load's force or point is not finite");
    if (!structure->stress || !island_of(structure, chunk))
        return SUNDER_OK;
    chunk_load load = {force, point, chunk, load_on(structure, chunk).pinned};
    return end_call(context, change_load(structure, load, tag));
}

sunder_result sunder_structure_set_gravity(sunder_context *context, sunder_structure *structure,
                                           sunder_dvec3 gravity)
{
    REQUIRE(context, structure, "the structure is NULL");
    REQUIRE(context, is_in_range(gravity), "gravity is not finite");
    if (!structure->stress || same_point(gravity, structure->stress->gravity))
        return SUNDER_OK;
    TRY(end_call(context, su_note_all_changed(structure)));
    structure->stress->gravity = gravity;
    su_refresh_info(structure);
    return SUNDER_OK;
}
