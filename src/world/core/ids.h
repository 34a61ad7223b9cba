// A world's ids. Each kind has its own table, so that a snapshot can bring back those of its instances and
// props while the game keeps those of its assets and characters.
#pragma once

#include "base/memory.h"

#include <sunder/world.h>

// An id is a generation in 32 bits, a kind in 4 and a slot in the rest.
#define SLOT_BITS 28
#define SLOT_LIMIT (1u << SLOT_BITS)

typedef enum entry_kind {
    ENTRY_ASSET,
    ENTRY_INSTANCE,
    ENTRY_PROP,
    ENTRY_CHARACTER,
    ENTRY_KIND_COUNT
} entry_kind;

// A slot is all zero while it is free.
typedef struct id_slot {
    void *object;
    uint32_t generation;
} id_slot;

typedef struct id_table {
    ARRAY(id_slot) entries;
    uint32_t first_free; // No slot below this is free.
    uint32_t last_generation;
} id_table;

static inline uint32_t slot_of_id(uint64_t id)
{
    return (uint32_t)id % SLOT_LIMIT;
}

static inline entry_kind kind_of_id(uint64_t id)
{
    return (entry_kind)((uint32_t)id >> SLOT_BITS);
}

// Makes room for this many more ids, so that su_register_id() cannot fail.
sunder_result su_reserve_ids(sunder_world *world, entry_kind kind, uint32_t count);
uint64_t su_register_id(sunder_world *world, entry_kind kind, void *object);
void su_unregister_id(sunder_world *world, uint64_t id);
// The object with this id, or NULL if the id is stale or of another kind, or `world` is NULL.
void *su_look_up_id(const sunder_world *world, entry_kind kind, uint64_t id);

// The next id of a kind, in the order of slots. Pass 0 for the first; it returns 0 after the last.
uint64_t su_next_id(const sunder_world *world, entry_kind kind, uint64_t id);

#define FOR_IDS(id, world, kind) for (uint64_t id = 0; ((id) = su_next_id(world, kind, id));)
