// Keeps track of what is joined to what. When a bond goes, two searches start from its ends and take turns
// (Even and Shiloach, 1981), so the work follows the smaller side, or the way round the hole.
#include "structure/stress.h"

typedef struct search {
    uint32_t first, head, tail; // Its queue runs through the chunks. `head` is NONE once it has run dry.
    uint32_t mark;
    bool grounded;
} search;

uint32_t su_fresh_marks(sunder_structure *self)
{
    if (self->last_mark >= UINT32_MAX - 2) {
        for (uint32_t i = 0; i < self->graph->info.chunk_count; i++)
            self->chunks[i].mark = 0;
        self->last_mark = 0;
    }
    self->last_mark += 2;
    return self->last_mark - 1;
}

void su_link_chunk(sunder_structure *self, uint32_t chunk, uint32_t slot)
{
    island *body = &self->islands.items[slot];
    live_chunk *own = &self->chunks[chunk];
    own->island = slot;
    own->previous = NONE;
    own->next = body->count++ ? body->first : NONE;
    if (own->next != NONE)
        self->chunks[own->next].previous = chunk;
    body->first = chunk;
}

static void unlink_chunk(sunder_structure *self, uint32_t chunk)
{
    live_chunk *own = &self->chunks[chunk];
    island *body = island_of(self, chunk);
    *(own->previous == NONE ? &body->first : &self->chunks[own->previous].next) = own->next;
    if (own->next != NONE)
        self->chunks[own->next].previous = own->previous;
    body->count--;
    own->island = own->previous = own->next = NONE;
}

// There must be room.
static uint32_t open_slot(sunder_structure *self, island body)
{
    uint32_t slot = self->free_slot;
    if (slot == NONE)
        self->islands.items[slot = self->islands.count++] = (island){.first = NONE};
    self->free_slot = self->islands.items[slot].first;
    body.generation = self->islands.items[slot].generation % UINT32_MAX + 1;
    body.birth = NONE;
    self->islands.items[slot] = body;
    self->info.island_count++;
    return slot;
}

static void close_slot(sunder_structure *self, uint32_t slot)
{
    self->islands.items[slot].first = self->free_slot;
    self->free_slot = slot;
    self->info.island_count--;
}

// Subtracting what leaves an island costs digits, so this is done again whenever half has gone.
static void sum_mass(const sunder_structure *self, island *body)
{
    dvec3 reference = self->graph->chunks[body->first].centre;
    body->velocity = shift_motion(body->velocity, sub(reference, body->reference));
    body->reference = reference;
    body->mass = (moments){0};
    body->summed_count = body->count;
    for (uint32_t chunk = body->first; chunk != NONE; chunk = self->chunks[chunk].next)
        body->mass = moments_add_scaled(body->mass, chunk_moments(&self->graph->chunks[chunk], reference), 1);
}

sunder_result su_make_first_islands(sunder_structure *self)
{
    const sunder_bond_graph *graph = self->graph;
    uint32_t anchored = NONE;
    TRY(RESERVE(&self->memory, &self->islands, graph->parts.count));
    for (uint32_t chunk = 0; chunk < graph->info.chunk_count; chunk++) {
        graph_part part = graph->parts.items[graph->chunks[chunk].part];
        uint32_t slot = part.anchored ? anchored : self->chunks[part.chunk].island;
        if (slot == NONE)
            slot = open_slot(self, (island){.anchored = part.anchored, .stressed = part.anchored});
        anchored = part.anchored ? slot : anchored;
        su_link_chunk(self, chunk, slot);
    }
    for (uint32_t slot = 0; slot < self->islands.count; slot++)
        sum_mass(self, &self->islands.items[slot]);
    return SUNDER_OK;
}

bool su_is_in_place(const sunder_structure *self, uint32_t slot)
{
    const island *body = &self->islands.items[slot];
    return body->anchored || (body->generation == 1 && slot < self->graph->first_island_count);
}

void su_replace_chunk(sunder_structure *self, const sunder_split *made)
{
    uint32_t slot = self->chunks[made->chunk].island;
    island *body = &self->islands.items[slot];
    const graph_chunk *chunks = self->graph->chunks;
    for (uint32_t child = made->first_chunk; child < made->first_chunk + made->chunk_count; child++) {
        su_link_chunk(self, child, slot);
        body->mass = moments_add_scaled(body->mass, chunk_moments(&chunks[child], body->reference), 1);
    }
    unlink_chunk(self, made->chunk);
    body->mass = moments_add_scaled(body->mass, chunk_moments(&chunks[made->chunk], body->reference), -1);
    body->summed_count += made->chunk_count;
    if (body->mass.measure < chunks[made->chunk].mass / 2)
        sum_mass(self, body);
}

static search begin_search(sunder_structure *self, uint32_t chunk, uint32_t mark)
{
    if (chunk == SUNDER_GROUND)
        return (search){NONE, NONE, NONE, mark, true};
    self->chunks[chunk].mark = mark;
    self->chunks[chunk].queued = NONE;
    return (search){chunk, chunk, chunk, mark, false};
}

// Looks around one chunk. Returns whether that met the other search.
static bool advance(sunder_structure *self, search *side, uint32_t other_mark)
{
    if (side->head == NONE)
        return false;
    side->grounded |= (self->flags[side->head] & CHUNK_PINNED) != 0;
    FOR_NEIGHBOURS (next, self->graph, side->head) {
        if (!joins(self->health[next->bond]))
            continue;
        live_chunk *found = next->chunk == SUNDER_GROUND ? NULL : &self->chunks[next->chunk];
        side->grounded |= !found;
        if (found && found->mark == other_mark)
            return true;
        if (found && found->mark != side->mark) {
            found->mark = side->mark;
            found->queued = NONE;
            self->chunks[side->tail].queued = next->chunk;
            side->tail = next->chunk;
        }
    }
    side->head = self->chunks[side->head].queued;
    return false;
}

// Makes an island of the chunks that a search has been through.
static void cut_loose(sunder_structure *self, uint32_t first, reason why)
{
    uint32_t parent_slot = self->chunks[first].island;
    island *parent = &self->islands.items[parent_slot];
    uint32_t slot = open_slot(self, (island){.reference = parent->reference, .velocity = parent->velocity});
    island *child = &self->islands.items[slot];
    birth news = parent->birth == NONE ? (birth){0, parent->anchored, id_of_slot(self, parent_slot), why}
                                       : self->births.items[parent->birth];
    child->birth = self->births.count;
    self->births.items[self->births.count++] = (birth){slot, news.freed, news.parent, why};

    for (uint32_t chunk = first; chunk != NONE; chunk = self->chunks[chunk].queued) {
        unlink_chunk(self, chunk);
        su_link_chunk(self, chunk, slot);
    }
    sum_mass(self, child);
    moments lost = moments_translate(child->mass, sub(child->reference, parent->reference));
    parent->mass = moments_add_scaled(parent->mass, lost, -1);
    if (!parent->count)
        close_slot(self, parent_slot);
    else if (parent->count <= parent->summed_count / 2 || parent->mass.measure < lost.measure)
        sum_mass(self, parent);
}

static void part(sunder_structure *self, uint32_t a, uint32_t b, reason why)
{
    uint32_t mark = su_fresh_marks(self);
    search sides[2] = {begin_search(self, a, mark), begin_search(self, b, mark + 1)};
    for (int turn = 0; !sides[0].grounded || !sides[1].grounded; turn ^= 1) {
        search *side = &sides[turn];
        if (advance(self, side, sides[turn ^ 1].mark))
            return;
        if (side->head == NONE && !side->grounded) {
            cut_loose(self, side->first, why);
            return;
        }
    }
}

sunder_result su_reserve_breaks(sunder_structure *self, size_t count)
{
    size_t islands = min_u32((uint32_t)count, self->graph->info.chunk_count);
    TRY(RESERVE(&self->memory, &self->islands, islands + 1));
    TRY(RESERVE(&self->memory, &self->births, islands + 1));
    TRY(RESERVE(&self->memory, &self->events,
                count + islands + self->births.count + unannounced_splits(self) + 1));
    return su_reserve_changes(self, 2 * count);
}

void su_carry_out(sunder_structure *self, const break_order *order)
{
    uint32_t a = order->chunk, b = SUNDER_GROUND;
    if (order->bond != NONE) {
        const graph_bond *bond = &self->graph->bonds[order->bond];
        a = bond->a;
        b = bond->b;
        self->health[order->bond] = PARTED | (self->stress ? self->stress->solve_number : 0);
        self->info.broken_count++;
    } else if (self->flags[a] & CHUNK_RELEASED) {
        self->flags[a] &= (uint8_t) ~(CHUNK_PINNED | CHUNK_RELEASED);
        su_unpin(self, a);
    } else {
        return;
    }
    const island *body = island_of(self, a);
    if (!body)
        return;
    if (order->bond != NONE)
        self->events.items[self->events.count++] = (sunder_structure_event){
            .kind = SUNDER_EVENT_BOND_BROKEN,
            .cause = order->why.cause,
            .tag = order->why.tag,
            .position = self->graph->bonds[order->bond].centroid,
            .parent = body->birth == NONE ? island_id_of(self, a) : self->births.items[body->birth].parent,
            .area = self->graph->bonds[order->bond].area,
            .bond = order->bond};
    part(self, a, b, order->why);
    su_note_change(self, (change){a, DECISIVE, order->why.tag});
    if (b != SUNDER_GROUND)
        su_note_change(self, (change){b, DECISIVE, order->why.tag});
}

void su_announce_births(sunder_structure *self)
{
    for (uint32_t i = 0; i < self->events.count; i++)
        if (self->events.items[i].kind == SUNDER_EVENT_BOND_BROKEN)
            self->events.items[i].island =
                island_id_of(self, self->graph->bonds[self->events.items[i].bond].a);
    for (uint32_t i = 0; i < self->births.count; i++) {
        const birth *news = &self->births.items[i];
        island *body = &self->islands.items[news->island];
        body->birth = NONE;
        self->events.items[self->events.count++] = (sunder_structure_event){
            .kind = news->freed ? SUNDER_EVENT_ISLAND_FREED : SUNDER_EVENT_ISLAND_SPLIT,
            .cause = news->why.cause,
            .tag = news->why.tag,
            .position = island_centre(body),
            .island = id_of_slot(self, news->island),
            .parent = news->parent,
            .mass = clamp_to_float(body->mass.measure),
            .bond = NONE,
            .chunk_count = body->count};
    }
    self->births.count = 0;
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

sunder_result su_check_island(sunder_context *context, const sunder_structure *self, sunder_island_id id)
{
    REQUIRE(context, self, "the structure is NULL");
    REQUIRE(context, find_island(self, id), "no island has the id %#llx; it may have been removed",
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
        su_forget_load(structure, body->first);
        unlink_chunk(structure, body->first);
    }
    close_slot(structure, (uint32_t)id);
    return SUNDER_OK;
}
