// What acts on a structure from outside: pins, resting loads and gravity. Also the queue of dirty chunks.
#include "structure/stress.h"

sunder_result su_reserve_dirty(sunder_structure *structure, size_t count)
{
    stress_state *state = structure->stress;
    if (!state)
        return SUNDER_OK;
    if (state->next_dirty > state->dirty.count / 2) {
        state->dirty.count -= state->next_dirty;
        memmove(state->dirty.items, state->dirty.items + state->next_dirty,
                state->dirty.count * sizeof(dirty_chunk));
        state->next_dirty = 0;
    }
    return RESERVE(&structure->memory, &state->dirty, count);
}

void su_mark_dirty(sunder_structure *structure, dirty_chunk entry)
{
    stress_state *state = structure->stress;
    const island *body = island_of(structure, entry.chunk);
    if (!state || !body || (!body->stressed && !state->loads.count && state->job.stage == STAGE_IDLE))
        return;
    if (!state->chunks[entry.chunk].dirty_since || entry.tag)
        state->dirty.items[state->dirty.count++] = entry;
    state->chunks[entry.chunk].dirty_since = state->solve_number;
}

sunder_result su_mark_all_dirty(sunder_structure *structure)
{
    TRY(su_reserve_dirty(structure, structure->graph->info.chunk_count));
    for (uint32_t chunk = 0; chunk < structure->graph->info.chunk_count; chunk++)
        if (island_of(structure, chunk) && island_of(structure, chunk)->anchored)
            su_mark_dirty(structure, (dirty_chunk){.chunk = chunk});
    return SUNDER_OK;
}

static chunk_load load_on(const sunder_structure *structure, uint32_t chunk)
{
    uint32_t index = structure->stress->chunks[chunk].load;
    return index == NONE ? (chunk_load){.chunk = chunk} : structure->stress->loads.items[index];
}

void su_remove_load(sunder_structure *structure, uint32_t chunk)
{
    stress_state *state = structure->stress;
    if (!state || state->chunks[chunk].load == NONE)
        return;
    chunk_load last = state->loads.items[--state->loads.count];
    state->loads.items[state->chunks[chunk].load] = last;
    state->chunks[last.chunk].load = state->chunks[chunk].load;
    state->chunks[chunk].load = NONE;
}

// Sets a chunk's entry in `loads`, or removes it if it is empty. There must be room for a new entry.
static void store_load(sunder_structure *structure, chunk_load load)
{
    stress_state *state = structure->stress;
    uint32_t *index = &state->chunks[load.chunk].load;
    if (!load.pinned && same_point(load.force, splat(0))) {
        su_remove_load(structure, load.chunk);
        return;
    }
    if (*index == NONE)
        *index = state->loads.count++;
    state->loads.items[*index] = load;
}

// Stores a load and marks its chunk dirty, unless nothing changes.
static sunder_result change_load(sunder_structure *structure, chunk_load load, uint64_t tag)
{
    chunk_load before = load_on(structure, load.chunk);
    if (before.pinned == load.pinned && same_point(before.force, load.force) &&
        (same_point(before.point, load.point) || same_point(load.force, splat(0))))
        return SUNDER_OK;
    TRY(RESERVE(&structure->memory, &structure->stress->loads, 1u));
    TRY(su_reserve_dirty(structure, 1));
    store_load(structure, load);
    su_mark_dirty(structure,
                  (dirty_chunk){load.chunk, clamp_to_float(length(sub(load.force, before.force))), tag});
    refresh_structure_info(structure);
    return SUNDER_OK;
}

void su_unpin(sunder_structure *structure, uint32_t chunk)
{
    if (!structure->stress)
        return;
    chunk_load load = load_on(structure, chunk);
    load.pinned = false;
    store_load(structure, load);
}

// If a load is on the split chunk, moves it to the child whose centre is nearest to its point.
static void move_load_to_child(const sunder_structure *structure, const sunder_split *split, chunk_load *load)
{
    if (load->chunk != split->chunk)
        return;
    const graph_chunk *chunks = structure->graph->chunks;
    load->chunk = split->first_chunk;
    for (uint32_t child = split->first_chunk; child < split->first_chunk + split->chunk_count; child++)
        if (distance_squared(chunks[child].centre, load->point) <
            distance_squared(chunks[load->chunk].centre, load->point))
            load->chunk = child;
}

void su_pass_loads_to_children(sunder_structure *structure, const sunder_split *split)
{
    stress_state *state = structure->stress;
    if (!state)
        return;
    chunk_load load = load_on(structure, split->chunk);
    su_remove_load(structure, split->chunk);
    for (uint32_t i = 0; i < split->chunk_count; i++)
        store_load(structure, (chunk_load){.chunk = split->first_chunk + i, .pinned = load.pinned});
    move_load_to_child(structure, split, &load);
    store_load(structure, load);
    for (uint32_t i = 0; i < state->impacts.count; i++)
        move_load_to_child(structure, split, &state->impacts.items[i].load);
    for (uint32_t i = 0; i < state->job.impacts.count; i++)
        move_load_to_child(structure, split, &state->job.impacts.items[i].load);
}

static sunder_result pin_chunk(sunder_structure *structure, uint32_t chunk, uint64_t tag)
{
    if (structure->stress) {
        chunk_load load = load_on(structure, chunk);
        load.pinned = true;
        TRY(change_load(structure, load, tag));
    }
    island *body = island_of(structure, chunk);
    structure->flags[chunk] = (uint8_t)((structure->flags[chunk] | CHUNK_PINNED) & ~CHUNK_RELEASED);
    if (!body->anchored)
        body->velocity = (spatial_vector){0};
    body->anchored = true;
    return SUNDER_OK;
}

// Queues the removal of a chunk's pin and of its baked anchors.
static sunder_result release_anchors(sunder_structure *structure, uint32_t chunk, uint64_t tag)
{
    break_reason why = {tag, SUNDER_CAUSE_RELEASE};
    TRY(RESERVE(&structure->memory, &structure->breaks, neighbour_count(structure->graph, chunk) + 1));
    if ((structure->flags[chunk] & (CHUNK_PINNED | CHUNK_RELEASED)) == CHUNK_PINNED) {
        structure->flags[chunk] |= CHUNK_RELEASED;
        structure->breaks.items[structure->breaks.count++] = (pending_break){NONE, chunk, why};
    }
    FOR_NEIGHBOURS (next, structure->graph, chunk)
        if (next->chunk == SUNDER_GROUND && has_health(structure->health[next->bond]))
            queue_break(structure, next->bond, why);
    refresh_structure_info(structure);
    return SUNDER_OK;
}

sunder_result sunder_structure_set_anchored(sunder_context *context, sunder_structure *structure,
                                            uint32_t chunk, bool anchored, uint64_t tag)
{
    TRY(check_chunk_index(context, structure, chunk));
    if (!island_of(structure, chunk))
        return SUNDER_OK;
    return end_call(context,
                    anchored ? pin_chunk(structure, chunk, tag) : release_anchors(structure, chunk, tag));
}

sunder_result sunder_structure_set_load(sunder_context *context, sunder_structure *structure, uint32_t chunk,
                                        sunder_dvec3 force, sunder_dvec3 point, uint64_t tag)
{
    TRY(check_chunk_index(context, structure, chunk));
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
    TRY(end_call(context, su_mark_all_dirty(structure)));
    structure->stress->gravity = gravity;
    refresh_structure_info(structure);
    return SUNDER_OK;
}
