// Tracks the connected components as bonds break. Two searches start from a broken bond's ends and take turns
// (Even and Shiloach, 1981), so the cost follows the smaller side, or the path around the hole.
#include "structure/stress.h"

typedef struct island_search {
    uint32_t first, head, tail; // Its queue is linked through the chunks. `head` is NONE once it is empty.
    uint32_t mark;
    bool grounded;
} island_search;

uint32_t su_new_visit_mark(sunder_structure *structure)
{
    if (structure->last_mark >= UINT32_MAX - 2) {
        for (uint32_t i = 0; i < structure->graph->info.chunk_count; i++)
            structure->chunks[i].mark = 0;
        structure->last_mark = 0;
    }
    structure->last_mark += 2;
    return structure->last_mark - 1;
}

void su_link_chunk(sunder_structure *structure, uint32_t chunk, uint32_t slot)
{
    island *body = &structure->islands.items[slot];
    live_chunk *links = &structure->chunks[chunk];
    links->island = slot;
    links->previous = NONE;
    links->next = body->count++ ? body->first : NONE;
    if (links->next != NONE)
        structure->chunks[links->next].previous = chunk;
    body->first = chunk;
}

static void unlink_chunk(sunder_structure *structure, uint32_t chunk)
{
    live_chunk *links = &structure->chunks[chunk];
    island *body = island_of(structure, chunk);
    *(links->previous == NONE ? &body->first : &structure->chunks[links->previous].next) = links->next;
    if (links->next != NONE)
        structure->chunks[links->next].previous = links->previous;
    body->count--;
    links->island = links->previous = links->next = NONE;
}

// Stores an island in a free slot, under a new generation, and returns the slot. `islands` must have room.
static uint32_t allocate_island_slot(sunder_structure *structure, island body)
{
    uint32_t slot = structure->free_slot;
    if (slot == NONE)
        structure->islands.items[slot = structure->islands.count++] = (island){.first = NONE};
    structure->free_slot = structure->islands.items[slot].first;
    body.generation = structure->islands.items[slot].generation % UINT32_MAX + 1;
    body.new_index = NONE;
    structure->islands.items[slot] = body;
    structure->info.island_count++;
    return slot;
}

static void free_island_slot(sunder_structure *structure, uint32_t slot)
{
    structure->islands.items[slot].first = structure->free_slot;
    structure->free_slot = slot;
    structure->info.island_count--;
}

// Subtracting the mass that leaves an island loses digits, so this runs again whenever half has gone.
void su_recompute_island_mass(const sunder_structure *structure, island *body)
{
    dvec3 reference = structure->graph->chunks[body->first].centre;
    body->velocity = shift_motion(body->velocity, sub(reference, body->reference));
    body->reference = reference;
    body->mass = (moments){0};
    body->summed_count = body->count;
    for (uint32_t chunk = body->first; chunk != NONE; chunk = structure->chunks[chunk].next)
        body->mass =
            moments_add_scaled(body->mass, chunk_moments(&structure->graph->chunks[chunk], reference), 1);
}

sunder_result su_make_initial_islands(sunder_structure *structure)
{
    const sunder_bond_graph *graph = structure->graph;
    uint32_t anchored = NONE;
    TRY(RESERVE(&structure->memory, &structure->islands, graph->components.count));
    for (uint32_t chunk = 0; chunk < graph->info.chunk_count; chunk++) {
        graph_component connected = graph->components.items[graph->chunks[chunk].component];
        uint32_t slot = connected.anchored ? anchored : structure->chunks[connected.chunk].island;
        if (slot == NONE)
            slot = allocate_island_slot(
                structure, (island){.anchored = connected.anchored, .stressed = connected.anchored});
        anchored = connected.anchored ? slot : anchored;
        su_link_chunk(structure, chunk, slot);
    }
    for (uint32_t slot = 0; slot < structure->islands.count; slot++)
        su_recompute_island_mass(structure, &structure->islands.items[slot]);
    return SUNDER_OK;
}

bool su_is_in_place(const sunder_structure *structure, uint32_t slot)
{
    const island *body = &structure->islands.items[slot];
    return body->anchored || (body->generation == 1 && slot < structure->graph->initial_island_count);
}

void su_replace_chunk(sunder_structure *structure, const sunder_split *split)
{
    uint32_t slot = structure->chunks[split->chunk].island;
    island *body = &structure->islands.items[slot];
    const graph_chunk *chunks = structure->graph->chunks;
    for (uint32_t child = split->first_chunk; child < split->first_chunk + split->chunk_count; child++) {
        su_link_chunk(structure, child, slot);
        body->mass = moments_add_scaled(body->mass, chunk_moments(&chunks[child], body->reference), 1);
    }
    unlink_chunk(structure, split->chunk);
    structure->info.wear_version++;
    body->mass = moments_add_scaled(body->mass, chunk_moments(&chunks[split->chunk], body->reference), -1);
    body->summed_count += split->chunk_count;
    if (body->mass.measure < chunks[split->chunk].mass / 2)
        su_recompute_island_mass(structure, body);
}

static island_search begin_search(sunder_structure *structure, uint32_t chunk, uint32_t mark)
{
    if (chunk == SUNDER_GROUND)
        return (island_search){NONE, NONE, NONE, mark, true};
    structure->chunks[chunk].mark = mark;
    structure->chunks[chunk].next_queued = NONE;
    return (island_search){chunk, chunk, chunk, mark, false};
}

// Visits the neighbours of the next chunk in a search's queue. Returns whether it met the other search.
static bool expand_search(sunder_structure *structure, island_search *side, uint32_t other_mark)
{
    if (side->head == NONE)
        return false;
    side->grounded |= (structure->flags[side->head] & CHUNK_PINNED) != 0;
    FOR_NEIGHBOURS (next, structure->graph, side->head) {
        if (!connects(structure->health[next->bond]))
            continue;
        live_chunk *reached = next->chunk == SUNDER_GROUND ? NULL : &structure->chunks[next->chunk];
        side->grounded |= !reached;
        if (reached && reached->mark == other_mark)
            return true;
        if (reached && reached->mark != side->mark) {
            reached->mark = side->mark;
            reached->next_queued = NONE;
            structure->chunks[side->tail].next_queued = next->chunk;
            side->tail = next->chunk;
        }
    }
    side->head = structure->chunks[side->head].next_queued;
    return false;
}

// Makes a new island of the chunks that a search has visited.
static void detach_island(sunder_structure *structure, uint32_t first, break_reason why)
{
    uint32_t parent_slot = structure->chunks[first].island;
    island *parent = &structure->islands.items[parent_slot];
    uint32_t slot = allocate_island_slot(
        structure, (island){.reference = parent->reference, .velocity = parent->velocity});
    island *child = &structure->islands.items[slot];
    island_origin origin = parent->new_index == NONE
                               ? (island_origin){0, parent->anchored, id_of_slot(structure, parent_slot), why}
                               : structure->new_islands.items[parent->new_index];
    child->new_index = structure->new_islands.count;
    structure->new_islands.items[structure->new_islands.count++] =
        (island_origin){slot, origin.freed, origin.parent, why};

    for (uint32_t chunk = first; chunk != NONE; chunk = structure->chunks[chunk].next_queued) {
        unlink_chunk(structure, chunk);
        su_link_chunk(structure, chunk, slot);
    }
    su_recompute_island_mass(structure, child);
    moments lost = moments_translate(child->mass, sub(child->reference, parent->reference));
    parent->mass = moments_add_scaled(parent->mass, lost, -1);
    if (!parent->count)
        free_island_slot(structure, parent_slot);
    else if (parent->count <= parent->summed_count / 2 || parent->mass.measure < lost.measure)
        su_recompute_island_mass(structure, parent);
}

// Searches from both ends of a broken bond, until the searches meet, both reach the ground, or one runs out.
static void detach_if_disconnected(sunder_structure *structure, uint32_t a, uint32_t b, break_reason why)
{
    uint32_t mark = su_new_visit_mark(structure);
    island_search sides[2] = {begin_search(structure, a, mark), begin_search(structure, b, mark + 1)};
    for (int turn = 0; !sides[0].grounded || !sides[1].grounded; turn ^= 1) {
        island_search *side = &sides[turn];
        if (expand_search(structure, side, sides[turn ^ 1].mark))
            return;
        if (side->head == NONE && !side->grounded) {
            detach_island(structure, side->first, why);
            return;
        }
    }
}

sunder_result su_reserve_breaks(sunder_structure *structure, size_t count)
{
    size_t islands = min_u32((uint32_t)count, structure->graph->info.chunk_count);
    TRY(RESERVE(&structure->memory, &structure->islands, islands + 1));
    TRY(RESERVE(&structure->memory, &structure->new_islands, islands + 1));
    TRY(RESERVE(&structure->memory, &structure->events,
                count + islands + structure->new_islands.count + unreported_splits(structure) + 1));
    return su_reserve_dirty(structure, 2 * count);
}

void su_apply_break(sunder_structure *structure, const pending_break *pending)
{
    uint32_t a = pending->chunk, b = SUNDER_GROUND;
    if (pending->bond != NONE) {
        const graph_bond *bond = &structure->graph->bonds[pending->bond];
        a = bond->a;
        b = bond->b;
        structure->health[pending->bond] =
            HEALTH_BROKEN | (structure->stress ? structure->stress->solve_number : 0);
        structure->info.broken_count++;
    } else if (structure->flags[a] & CHUNK_RELEASED) {
        structure->flags[a] &= (uint8_t) ~(CHUNK_PINNED | CHUNK_RELEASED);
        su_unpin(structure, a);
    } else {
        return;
    }
    structure->info.wear_version++;
    const island *body = island_of(structure, a);
    if (!body)
        return;
    if (pending->bond != NONE)
        structure->events.items[structure->events.count++] = (sunder_structure_event){
            .kind = SUNDER_EVENT_BOND_BROKEN,
            .cause = pending->why.cause,
            .tag = pending->why.tag,
            .position = structure->graph->bonds[pending->bond].centroid,
            .parent = body->new_index == NONE ? island_id_of(structure, a)
                                              : structure->new_islands.items[body->new_index].parent,
            .area = structure->graph->bonds[pending->bond].area,
            .bond = pending->bond};
    detach_if_disconnected(structure, a, b, pending->why);
    su_mark_dirty(structure, (dirty_chunk){a, MAX_BLAME, pending->why.tag});
    if (b != SUNDER_GROUND)
        su_mark_dirty(structure, (dirty_chunk){b, MAX_BLAME, pending->why.tag});
}

void su_emit_island_events(sunder_structure *structure)
{
    for (sunder_structure_event *event = structure->events.items; event < END_OF(structure->events); event++)
        if (event->kind == SUNDER_EVENT_BOND_BROKEN)
            event->island = island_id_of(structure, structure->graph->bonds[event->bond].a);
    for (uint32_t i = 0; i < structure->new_islands.count; i++) {
        const island_origin *origin = &structure->new_islands.items[i];
        island *body = &structure->islands.items[origin->island];
        body->new_index = NONE;
        structure->events.items[structure->events.count++] = (sunder_structure_event){
            .kind = origin->freed ? SUNDER_EVENT_ISLAND_FREED : SUNDER_EVENT_ISLAND_SPLIT,
            .cause = origin->why.cause,
            .tag = origin->why.tag,
            .position = island_centre(body),
            .island = id_of_slot(structure, origin->island),
            .parent = origin->parent,
            .mass = clamp_to_float(body->mass.measure),
            .bond = NONE,
            .chunk_count = body->count};
    }
    structure->new_islands.count = 0;
}

sunder_island sunder_island_default(void)
{
    return (sunder_island){0};
}

bool sunder_structure_get_island(const sunder_structure *structure, sunder_island_id id,
                                 sunder_island *result)
{
    const island *body = structure && result ? find_island(structure, id) : NULL;
    if (!body)
        return false;
    *result = (sunder_island){.chunk_count = body->count,
                              .first_chunk = body->first,
                              .anchored = body->anchored,
                              .mass = body->mass.measure,
                              .centre = island_centre(body),
                              .inertia = inertia_of(central_moments(body->mass)),
                              .velocity = shift_motion(body->velocity, centroid_of(body->mass)).linear,
                              .angular_velocity = body->velocity.angular};
    return true;
}

sunder_island_id sunder_structure_next_island(const sunder_structure *structure, sunder_island_id id)
{
    for (uint64_t slot = id ? (id & UINT32_MAX) + 1 : 0; structure && slot < structure->islands.count; slot++)
        if (structure->islands.items[slot].count)
            return id_of_slot(structure, (uint32_t)slot);
    return SUNDER_NO_ISLAND;
}

sunder_island_id sunder_structure_island_of(const sunder_structure *structure, uint32_t chunk)
{
    return structure && chunk < structure->graph->info.chunk_count ? island_id_of(structure, chunk)
                                                                   : SUNDER_NO_ISLAND;
}

uint32_t sunder_structure_next_chunk(const sunder_structure *structure, uint32_t chunk)
{
    return structure && chunk < structure->graph->info.chunk_count ? structure->chunks[chunk].next : NONE;
}

sunder_result su_check_island(sunder_context *context, const sunder_structure *structure, sunder_island_id id)
{
    REQUIRE(context, structure, "the structure is NULL");
    REQUIRE(context, find_island(structure, id), "no island has the id %#llx; it may have been removed",
            (unsigned long long)id);
    return SUNDER_OK;
}

sunder_result sunder_structure_set_velocity(sunder_context *context, sunder_structure *structure,
                                            sunder_island_id id, sunder_dvec3 velocity,
                                            sunder_dvec3 angular_velocity)
{
    TRY(su_check_island(context, structure, id));
    REQUIRE(context, is_in_range(velocity) && is_in_range(angular_velocity), "a velocity is not finite");
    island *body = find_island(structure, id);
    body->velocity =
        shift_motion((spatial_vector){velocity, angular_velocity}, negate(centroid_of(body->mass)));
    return SUNDER_OK;
}

sunder_result sunder_structure_remove_island(sunder_context *context, sunder_structure *structure,
                                             sunder_island_id id)
{
    TRY(su_check_island(context, structure, id));
    for (island *body = find_island(structure, id); body->count;) {
        su_remove_load(structure, body->first);
        unlink_chunk(structure, body->first);
    }
    free_island_slot(structure, (uint32_t)id);
    structure->info.wear_version++;
    return SUNDER_OK;
}
