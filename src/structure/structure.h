// The internal layout of a structure: the live state of one instance of a bond graph.
#pragma once

#include "structure/graph/health.h"
#include "structure/solver/solver.h"

#include <sunder/split.h>

enum {
    CHUNK_PINNED = 1,
    CHUNK_RELEASED = 2, // It will be unpinned by the next update.
    CHUNK_UNBREAKABLE = 4,
    CHUNK_SOLVED = 8, // Its bonds' forces are no longer the intact ones.
    CHUNK_SPLIT = 16, // Its children have replaced it.
    CHUNK_FINAL = 32  // A world has tried to fracture it, and it stayed whole.
};

typedef struct live_chunk {
    uint32_t island;            // A slot of `islands`, or NONE once it is removed or split.
    uint32_t previous, next;    // Its island's linked list.
    uint32_t mark, next_queued; // For graph searches: the visit mark, and the next chunk in the queue.
} live_chunk;

// Why a bond breaks: the tag and the sunder_cause for its event.
typedef struct break_reason {
    uint64_t tag;
    uint32_t cause;
} break_reason;

// A connected set of chunks. An unused slot has no chunks, and `first` is then the next unused slot.
typedef struct island {
    uint32_t generation, first, count;
    uint32_t summed_count; // Its chunk count when `mass` was last summed from scratch.
    uint32_t new_index;    // Its index in `new_islands`, or NONE.
    bool anchored;
    bool stressed;   // Whether the stored bond forces apply. A free island has none until it is loaded.
    dvec3 reference; // The point that the next two are about.
    moments mass;
    spatial_vector velocity;
} island;

// A bond that the next update will break. If `bond` is NONE, a chunk that it will unpin.
typedef struct pending_break {
    uint32_t bond, chunk;
    break_reason why;
} pending_break;

// An island that came off during this update, and whose event is still to be emitted.
typedef struct island_origin {
    uint32_t island;
    bool freed; // Whether its parent was anchored.
    sunder_island_id parent;
    break_reason why;
} island_origin;

// Damage to one bond.
typedef struct bond_hit {
    uint32_t bond;
    float fraction; // Of full health.
} bond_hit;

// Reference-counted pieces of a split. The structure and the jobs that read them each hold a reference.
typedef struct shared_breakable {
    arena memory;
    uint32_t reference_count;
    sunder_breakable *breakable;
    void (*destroy)(sunder_breakable *breakable);
} shared_breakable;

typedef struct split_record {
    sunder_split info;
    shared_breakable *shared_pieces; // Owns the pieces; NULL if they are borrowed or freed.
} split_record;

typedef ARRAY(split_record) split_array;

// A structure's private copy of its graph, with spare room for splits.
typedef struct growable_graph {
    // The shared graph's records, followed by those of the splits. In its info, only the counts of chunks and
    // bonds are kept up to date.
    sunder_bond_graph graph;
    const sunder_bond_graph *shared;
    uint32_t reserved_chunks, reserved_bonds, reserved_neighbours, neighbours_used;
    split_array splits;
    uint32_t reported_count; // How many splits have had their event.
    uint32_t compaction_count;
} growable_graph;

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

    ARRAY(pending_break) breaks;
    ARRAY(island_origin) new_islands;
    ARRAY(sunder_structure_event) events;
    ARRAY(bond_hit) hits;
    struct stress_state *stress; // NULL without stress.
    growable_graph *grown;       // NULL until room is made for splits. `graph` then points into it.
};

// The graph that the structure was created from.
static inline const sunder_bond_graph *shared_graph(const sunder_structure *structure)
{
    return structure->grown ? structure->grown->shared : structure->graph;
}

static inline uint32_t reserved_bond_count(const sunder_structure *structure)
{
    return structure->grown ? structure->grown->reserved_bonds : structure->graph->info.bond_count;
}

static inline uint32_t split_count(const sunder_structure *structure)
{
    return structure->grown ? structure->grown->splits.count : 0;
}

static inline uint32_t compaction_count_of(const sunder_structure *structure)
{
    return structure->grown ? structure->grown->compaction_count : 0;
}

static inline uint32_t unreported_splits(const sunder_structure *structure)
{
    return structure->grown ? structure->grown->splits.count - structure->grown->reported_count : 0;
}

static inline sunder_island_id id_of_slot(const sunder_structure *structure, uint32_t slot)
{
    return slot == NONE ? SUNDER_NO_ISLAND : (uint64_t)structure->islands.items[slot].generation << 32 | slot;
}

static inline sunder_island_id island_id_of(const sunder_structure *structure, uint32_t chunk)
{
    return id_of_slot(structure, structure->chunks[chunk].island);
}

static inline island *find_island(const sunder_structure *structure, sunder_island_id id)
{
    island *found = (uint32_t)id < structure->islands.count ? &structure->islands.items[(uint32_t)id] : NULL;
    return found && found->count && found->generation == id >> 32 ? found : NULL;
}

// The island of a chunk, or NULL if the chunk was removed or split.
static inline island *island_of(const sunder_structure *structure, uint32_t chunk)
{
    uint32_t slot = structure->chunks[chunk].island;
    return slot == NONE ? NULL : &structure->islands.items[slot];
}

static inline dvec3 island_centre(const island *body)
{
    return add(body->reference, centroid_of(body->mass));
}

// Whether a bond has health, is on an island, and has a breakable chunk on at least one side.
static inline bool can_break(const sunder_structure *structure, uint32_t index)
{
    const graph_bond *bond = &structure->graph->bonds[index];
    uint32_t both = structure->flags[bond->a] & (bond->b == SUNDER_GROUND ? 0xff : structure->flags[bond->b]);
    return has_health(structure->health[index]) && !(both & CHUNK_UNBREAKABLE) &&
           island_of(structure, bond->a);
}

// Queues a bond for the next update to break. It must have health, and `breaks` must have room.
static inline void queue_break(sunder_structure *structure, uint32_t bond, break_reason why)
{
    structure->health[bond] = NO_HEALTH;
    structure->breaks.items[structure->breaks.count++] = (pending_break){bond, NONE, why};
}

// Takes a fraction of full health from a bond that can break. Returns whether none is left.
static inline bool reduce_health(uint32_t *health, double fraction)
{
    *health -= (uint32_t)minimum(ceil(fraction * FULL_HEALTH), *health);
    return *health == NO_HEALTH;
}

static inline sunder_result check_chunk_index(sunder_context *context, const sunder_structure *structure,
                                              uint32_t chunk)
{
    REQUIRE(context, structure, "the structure is NULL");
    REQUIRE(context, chunk < structure->graph->info.chunk_count, "chunk is %u, and there are %u", chunk,
            structure->graph->info.chunk_count);
    return SUNDER_OK;
}

// structure.c

// Allocates a structure with all its arrays, but no islands yet.
sunder_result su_new_structure(sunder_context *context, const sunder_bond_graph *graph, bool stress,
                               sunder_structure **result);

// Ends a public call: on success stores `created` in `*structure`; otherwise destroys it.
sunder_result su_return_structure(sunder_context *context, sunder_result result, sunder_structure *created,
                                  sunder_structure **structure);

// Cancels all queued solves and breaks. For a replay client, which is told what breaks.
void su_cancel_pending_breaks(sunder_structure *structure);

// compaction.c

// The number of bonds that sunder_structure_compact() would free.
uint32_t su_dead_bond_count(const sunder_structure *structure);

// damage.c

// Checks a caller's damage against a structure of this size.
sunder_result su_check_damage(sunder_context *context, const sunder_damage *damage, uint32_t chunk_count,
                              uint32_t bond_count);

// Reserves memory for one damage to each island and any number of breaks, even after `more_bonds` are added.
// Those calls then cannot run out of memory.
sunder_result su_reserve_damage(sunder_structure *structure, size_t more_bonds, bool is_impact);

// Applies the damage listed in `structure->hits`, or fails and changes nothing.
sunder_result su_apply_hits(sunder_structure *structure, uint64_t tag);

// Queues one solve of the chunk's island under this force. The bonds that it overloads then break.
sunder_result su_queue_impact(sunder_structure *structure, chunk_load load, uint64_t tag);

// Whether a plane passes between a bond's two chunk centres, or between a chunk's centre and its anchor.
bool su_plane_separates(const sunder_bond_graph *graph, dvec3 point, dvec3 normal, const graph_bond *bond);

// growable_graph.c

// Makes room for this many more chunks, bonds and neighbour entries. The first call copies the shared graph.
sunder_result su_reserve_graph(sunder_structure *structure, size_t chunks, size_t bonds, size_t neighbours);

// The split that made a chunk, or NULL.
split_record *su_split_of(const sunder_structure *structure, uint32_t chunk);

// Adds a reference, and returns its argument, which may be NULL.
shared_breakable *su_retain_breakable(shared_breakable *shared);
// Drops a reference, and destroys the breakable with the last one. Accepts NULL.
void su_release_breakable(shared_breakable *shared);

// Drops a split's reference to its pieces.
void su_release_pieces(split_record *record);

// Adds an event for each split that has not had one. `events` must have room.
void su_emit_split_events(sunder_structure *structure);

// islands.c

// Makes one island of all anchored components, and one of each free component.
sunder_result su_make_initial_islands(sunder_structure *structure);
// Adds a chunk to the island in `slot`, without changing that island's mass.
void su_link_chunk(sunder_structure *structure, uint32_t chunk, uint32_t slot);

// Sums an island's mass from its chunks.
void su_recompute_island_mass(const sunder_structure *structure, island *body);

// Puts a split's children in their parent's place in its island.
void su_replace_chunk(sunder_structure *structure, const sunder_split *split);

sunder_result su_check_island(sunder_context *context, const sunder_structure *structure,
                              sunder_island_id id);

// Whether an island is anchored or one that the structure began with. Any other has come off and moved.
bool su_is_in_place(const sunder_structure *structure, uint32_t slot);

// Returns a visit mark that no chunk has. The next higher mark is unused too.
uint32_t su_new_visit_mark(sunder_structure *structure);

// Reserves memory for `count` calls of su_apply_break(), which then cannot fail.
sunder_result su_reserve_breaks(sunder_structure *structure, size_t count);
// Breaks a bond or unpins a chunk, and makes a new island of whatever that disconnects.
void su_apply_break(sunder_structure *structure, const pending_break *pending);

// Ends an update's events: fills in the islands of the broken bonds, and adds an event for each new island.
void su_emit_island_events(sunder_structure *structure);
