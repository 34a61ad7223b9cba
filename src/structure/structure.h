// The inside of a structure.
#ifndef SUNDER_STRUCTURE_STRUCTURE_H
#define SUNDER_STRUCTURE_STRUCTURE_H

#include "structure/health.h"
#include "structure/solver/solver.h"

#include <sunder/split.h>

enum {
    CHUNK_PINNED = 1,
    CHUNK_RELEASED = 2, // Its pin holds until the next update.
    CHUNK_UNBREAKABLE = 4,
    CHUNK_SOLVED = 8, // Its bonds' forces are no longer the intact ones.
    CHUNK_SPLIT = 16,
    CHUNK_FINAL = 32 // A world has tried to fracture it, and it stayed whole.
};

typedef struct live_chunk {
    uint32_t island;         // A slot, or NONE once removed.
    uint32_t previous, next; // In its island.
    uint32_t mark, queued;   // For searches: who has been here, and the next in that search's queue.
} live_chunk;

// Why something happened.
typedef struct reason {
    uint64_t tag;
    uint32_t cause;
} reason;

// A free slot has no chunks, and `first` is then the next free slot.
typedef struct island {
    uint32_t generation, first, count;
    uint32_t summed_count; // How many it had when `mass` was last summed afresh.
    uint32_t birth;        // Its place among the births of this update, or NONE.
    bool anchored;
    bool stressed;   // Whether the stored forces are its own. A free island has none until it is loaded.
    dvec3 reference; // The point that the next two are about.
    moments mass;
    spatial_vector velocity;
} island;

// A bond that waits to be parted or, with NONE, a chunk that waits to be unpinned.
typedef struct break_order {
    uint32_t bond, chunk;
    reason why;
} break_order;

typedef struct birth {
    uint32_t island;
    bool freed;
    sunder_island_id parent;
    reason why;
} birth;

typedef struct bond_hit {
    uint32_t bond;
    float share; // Of full health.
} bond_hit;

// The pieces that a job made, which the structure and any jobs that read them hold together.
typedef struct keepsake {
    arena memory;
    uint32_t holders;
    sunder_breakable *breakable;
    void (*destroy)(sunder_breakable *breakable);
} keepsake;

typedef struct split_record {
    sunder_split info;
    keepsake *kept; // NULL if its pieces are borrowed or gone.
} split_record;

typedef ARRAY(split_record) split_array;

// What a structure needs once its chunks can be split.
typedef struct growth {
    // The shared graph and then its own records. Its counts of chunks and bonds are the only figures in its
    // info that keep up.
    sunder_bond_graph graph;
    const sunder_bond_graph *shared;
    uint32_t chunk_room, bond_room, neighbour_room, neighbours_used;
    split_array splits;
    uint32_t announced; // How many of those have had their event.
    uint32_t compaction_count;
} growth;

struct sunder_structure {
    arena memory;
    const sunder_bond_graph *graph;
    sunder_structure_info info;
    double strength;

    live_chunk *chunks;
    uint8_t *flags;
    uint32_t *health;
    ARRAY(island) islands;
    uint32_t free_slot, last_mark;

    ARRAY(break_order) orders;
    ARRAY(birth) births;
    ARRAY(sunder_structure_event) events;
    ARRAY(bond_hit) hits;
    struct stress *stress; // NULL without it.
    growth *grown;         // NULL until room is made for splits. `graph` then points into it.
};

static inline const sunder_bond_graph *shared_graph(const sunder_structure *self)
{
    return self->grown ? self->grown->shared : self->graph;
}

static inline uint32_t bond_room(const sunder_structure *self)
{
    return self->grown ? self->grown->bond_room : self->graph->info.bond_count;
}

static inline uint32_t split_count(const sunder_structure *self)
{
    return self->grown ? self->grown->splits.count : 0;
}

static inline uint32_t compactions_of(const sunder_structure *self)
{
    return self->grown ? self->grown->compaction_count : 0;
}

static inline uint32_t unannounced_splits(const sunder_structure *self)
{
    return self->grown ? self->grown->splits.count - self->grown->announced : 0;
}

static inline sunder_island_id id_of_slot(const sunder_structure *self, uint32_t slot)
{
    return slot == NONE ? SUNDER_NO_ISLAND : (uint64_t)self->islands.items[slot].generation << 32 | slot;
}

static inline sunder_island_id island_id_of(const sunder_structure *self, uint32_t chunk)
{
    return id_of_slot(self, self->chunks[chunk].island);
}

static inline island *find_island(const sunder_structure *self, sunder_island_id id)
{
    island *found = (uint32_t)id < self->islands.count ? &self->islands.items[(uint32_t)id] : NULL;
    return found && found->count && found->generation == id >> 32 ? found : NULL;
}

// NULL if the chunk was removed.
static inline island *island_of(const sunder_structure *self, uint32_t chunk)
{
    return self->chunks[chunk].island == NONE ? NULL : &self->islands.items[self->chunks[chunk].island];
}

static inline dvec3 island_centre(const island *body)
{
    return add(body->reference, centroid_of(body->mass));
}

static inline bool can_break(const sunder_structure *self, uint32_t index)
{
    const graph_bond *bond = &self->graph->bonds[index];
    uint32_t both = self->flags[bond->a] & (bond->b == SUNDER_GROUND ? 0xff : self->flags[bond->b]);
    return is_whole(self->health[index]) && !(both & CHUNK_UNBREAKABLE) && island_of(self, bond->a);
}

// The bond must be one that can break, and `orders` must have room.
static inline void order_break(sunder_structure *self, uint32_t bond, reason why)
{
    self->health[bond] = NO_HEALTH;
    self->orders.items[self->orders.count++] = (break_order){bond, NONE, why};
}

// Takes a share of full health from a bond that can break. Returns whether none is left.
static inline bool wear_out(uint32_t *health, double share)
{
    *health -= (uint32_t)minimum(ceil(share * FULL_HEALTH), *health);
    return *health == NO_HEALTH;
}

static inline sunder_result su_check_chunk(sunder_context *context, const sunder_structure *self,
                                           uint32_t chunk)
{
    REQUIRE(context, self, "the structure is NULL");
    REQUIRE(context, chunk < self->graph->info.chunk_count, "chunk is %u, and there are %u", chunk,
            self->graph->info.chunk_count);
    return SUNDER_OK;
}

// structure.c

// With every array, and no islands yet.
sunder_result su_new_structure(sunder_context *context, const sunder_bond_graph *graph, bool stress,
                               sunder_structure **made);

// Ends a call that made a structure: hands it to the caller if `result` is good, or else destroys it.
sunder_result su_deliver_structure(sunder_context *context, sunder_result result, sunder_structure *made,
                                   sunder_structure **structure);

// compaction.c

// The bonds that sunder_structure_compact() would free.
uint32_t su_spent_bond_count(const sunder_structure *self);

// damage.c

sunder_result su_check_damage(sunder_context *context, const sunder_damage *d, uint32_t chunk_count,
                              uint32_t bond_count);

// Makes room for all that one damage to each island, and then any number of breaks, can do, were there
// `more_bonds`. They then cannot run out of memory.
sunder_result su_reserve_damage(sunder_structure *self, size_t more_bonds, bool is_impact);

// Takes from each bond in `hits` its share of full health, or fails and changes nothing.
sunder_result su_apply_hits(sunder_structure *self, uint64_t tag);

// Has the chunk's island solved once under this force, and breaks what that overloads.
sunder_result su_queue_impact(sunder_structure *self, chunk_load load, uint64_t tag);

// Whether a plane passes between a bond's chunks' centres, or between its chunk's and its anchor.
bool su_plane_parts(const sunder_bond_graph *graph, dvec3 point, dvec3 normal, const graph_bond *bond);

// growth.c

// Makes room for this many more chunks, bonds and entries in lists of neighbours.
sunder_result su_make_graph_room(sunder_structure *self, size_t chunks, size_t bonds, size_t neighbours);

// The split that made a chunk, or NULL.
split_record *su_split_of(const sunder_structure *self, uint32_t chunk);

// `kept` may be NULL.
keepsake *su_hold(keepsake *kept);
void su_let_go(keepsake *kept);

void su_forget_pieces(split_record *record);

// Forgets those of the splits that have no chunk left.
void su_trim_splits(sunder_structure *self);
void su_announce_splits(sunder_structure *self);

// islands.c

sunder_result su_make_first_islands(sunder_structure *self);
void su_link_chunk(sunder_structure *self, uint32_t chunk, uint32_t slot);

// Puts a split's children in their parent's place in its island.
void su_replace_chunk(sunder_structure *self, const sunder_split *made);

sunder_result su_check_island(sunder_context *context, const sunder_structure *self, sunder_island_id id);

// Whether an island is one that the structure began with, or is anchored. Any other has come off, and moved.
bool su_is_in_place(const sunder_structure *self, uint32_t slot);

// Two marks that no chunk has: this and the next.
uint32_t su_fresh_marks(sunder_structure *self);

// Makes room for carrying out this many orders, which then cannot fail.
sunder_result su_reserve_breaks(sunder_structure *self, size_t count);
void su_carry_out(sunder_structure *self, const break_order *order);

// Ends an update's events with the islands born in it.
void su_announce_births(sunder_structure *self);

#endif
