// A structure's own copy of its graph, the room in it, and the list of its splits.
#include "structure/stress.h"

// Each bond is listed twice, and a chunk's whole list moves when it gains one.
#define NEIGHBOURS_PER_BOND 4

// `items` is the address of an array's pointer. What `shared` points to is copied but not freed.
static sunder_result move_array(arena *memory, void *items, const void *shared, size_t count, size_t room,
                                size_t size)
{
    void *before, *after;
    memcpy(&before, items, sizeof before);
    TRY(ALLOCATED(after = su_allocate(memory, room, size)));
    if (count)
        memcpy(after, before, count * size);
    if (before != shared)
        su_free(memory, before);
    memcpy(items, &after, sizeof after);
    return SUNDER_OK;
}
#define MOVE(array, count, room) move_array(&self->memory, &(array), NULL, count, room, sizeof *(array))
#define MOVE_SHARED(field, count, room)                                                           \
    move_array(&self->memory, &self->grown->graph.field, self->grown->shared->field, count, room, \
               sizeof *self->graph->field)

static sunder_result widen_chunks(sunder_structure *self, uint32_t room)
{
    uint32_t count = self->graph->info.chunk_count;
    TRY(MOVE_SHARED(chunks, count, room));
    TRY(MOVE_SHARED(first_neighbour, count, room));
    TRY(MOVE_SHARED(end_neighbour, count, room));
    TRY(MOVE(self->chunks, count, room));
    TRY(MOVE(self->flags, count, room));
    return self->stress ? MOVE(self->stress->chunks, count, room) : SUNDER_OK;
}

static sunder_result widen_bonds(sunder_structure *self, uint32_t room)
{
    uint32_t count = self->graph->info.bond_count;
    TRY(MOVE_SHARED(bonds, count, room));
    TRY(MOVE_SHARED(faces, count, room));
    TRY(MOVE_SHARED(tree.nodes, self->graph->tree.count, 2 * (size_t)room));
    TRY(MOVE(self->health, count, room));
    if (!self->stress)
        return SUNDER_OK;
    su_redirect_solver(self->stress->solver, self->graph, self->health);
    TRY(MOVE_SHARED(springs, count, room));
    TRY(MOVE_SHARED(intact_forces, count, room));
    return self->stress->forces ? MOVE(self->stress->forces, count, room) : SUNDER_OK;
}

static sunder_result widen_neighbours(sunder_structure *self, uint32_t room)
{
    return MOVE_SHARED(neighbours, self->grown->neighbours_used, room);
}

// An array that is full is still the shared one, so room is made even for nothing more.
static sunder_result fit(sunder_structure *self, sunder_result (*widen_to)(sunder_structure *, uint32_t),
                         uint32_t *room, size_t needed)
{
    if (needed < *room)
        return SUNDER_OK;
    size_t wider = needed + needed / 4 + 1;
    TRY(wider > MAX_GRAPH_COUNT ? SUNDER_OUT_OF_MEMORY : widen_to(self, (uint32_t)wider));
    *room = (uint32_t)wider;
    return SUNDER_OK;
}

sunder_result su_make_graph_room(sunder_structure *self, size_t chunks, size_t bonds, size_t neighbours)
{
    sunder_bond_graph_info info = self->graph->info;
    if (!self->grown) {
        TRY(ALLOCATE(&self->memory, self->grown, 1));
        uint32_t used = self->graph->end_neighbour[info.chunk_count - 1];
        *self->grown = (growth){*self->graph,    self->graph, info.chunk_count,
                                info.bond_count, used,        .neighbours_used = used};
        if (!self->stress) {
            self->grown->graph.springs = NULL;
            self->grown->graph.intact_forces = NULL;
        }
        self->graph = &self->grown->graph;
    }
    growth *own = self->grown;
    TRY(fit(self, widen_chunks, &own->chunk_room, info.chunk_count + chunks));
    TRY(fit(self, widen_bonds, &own->bond_room, info.bond_count + bonds));
    return fit(self, widen_neighbours, &own->neighbour_room, own->neighbours_used + neighbours);
}

sunder_result sunder_structure_reserve(sunder_context *context, sunder_structure *structure,
                                       uint32_t chunk_count, uint32_t bond_count)
{
    REQUIRE(context, structure, "the structure is NULL");
    REQUIRE(context, max_u32(chunk_count, bond_count) <= MAX_GRAPH_COUNT / NEIGHBOURS_PER_BOND,
            "room can be made for at most %u chunks and as many bonds",
            MAX_GRAPH_COUNT / NEIGHBOURS_PER_BOND);
    return end_call(context, su_make_graph_room(structure, chunk_count, bond_count,
                                                NEIGHBOURS_PER_BOND * (size_t)bond_count));
}

const sunder_split *sunder_structure_get_split(const sunder_structure *structure, uint32_t index)
{
    return structure && index < split_count(structure) ? &structure->grown->splits.items[index].info : NULL;
}

split_record *su_split_of(const sunder_structure *self, uint32_t chunk)
{
    if (chunk < shared_graph(self)->info.chunk_count)
        return NULL;
    split_record *found = self->grown->splits.items;
    for (uint32_t left = split_count(self); left > 1; left -= left / 2)
        found += found[left / 2].info.first_chunk <= chunk ? left / 2 : 0;
    return found;
}

keepsake *su_hold(keepsake *kept)
{
    if (kept)
        kept->holders++;
    return kept;
}

void su_let_go(keepsake *kept)
{
    if (!kept || --kept->holders)
        return;
    kept->destroy(kept->breakable);
    su_release(&kept->memory);
}

void su_forget_pieces(split_record *record)
{
    su_let_go(record->kept);
    record->kept = NULL;
    record->info.pieces = NULL;
}

void su_trim_splits(sunder_structure *self)
{
    for (uint32_t i = 0; i < split_count(self); i++) {
        split_record *record = &self->grown->splits.items[i];
        uint32_t gone = 0;
        while (gone < record->info.chunk_count && !island_of(self, record->info.first_chunk + gone))
            gone++;
        if (gone == record->info.chunk_count)
            su_forget_pieces(record);
    }
}

void su_announce_splits(sunder_structure *self)
{
    for (growth *own = self->grown; unannounced_splits(self); own->announced++) {
        const sunder_split *made = &own->splits.items[own->announced].info;
        const graph_chunk *parent = &self->graph->chunks[made->chunk];
        self->events.items[self->events.count++] =
            (sunder_structure_event){.kind = SUNDER_EVENT_CHUNK_SPLIT,
                                     .cause = SUNDER_CAUSE_DAMAGE,
                                     .tag = made->tag,
                                     .position = parent->centre,
                                     .mass = clamp_to_float(parent->mass),
                                     .bond = NONE,
                                     .chunk_count = made->chunk_count,
                                     .split = own->announced};
    }
}
