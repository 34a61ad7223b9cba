// The one hash map: 64-bit keys to indices, by linear probing. Emptying it costs nothing, so it also
// serves loops that need a fresh small map for every triangle or face.
#pragma once

#include "base/memory.h"

typedef struct map_entry {
    uint64_t key;
    uint32_t value;
    uint32_t generation; // An entry from an earlier generation is free.
} map_entry;

// A zeroed map is empty.
typedef struct map {
    map_entry *entries;
    uint32_t count, capacity, generation;
    uint32_t shift; // Leaves as many of a hash's top bits as the capacity needs.
} map;

sunder_result su_map_grow(arena *memory, map *table, size_t needed);

// Removes a key, which must be in the map.
void su_map_remove(map *table, uint64_t key);

static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

// Makes room for `extra` more keys.
static inline sunder_result map_reserve(arena *memory, map *table, size_t extra)
{
    size_t needed = table->count + extra;
    return needed * 2 < table->capacity ? SUNDER_OK : su_map_grow(memory, table, needed);
}

// Empties the map and makes room for `expected` keys.
static inline sunder_result map_reset(arena *memory, map *table, size_t expected)
{
    table->count = 0;
    table->generation++;
    return map_reserve(memory, table, expected);
}

// The entry of `key`, or the free one where it belongs. Both are likely, so only a collision branches.
static inline map_entry *map_probe(const map *table, uint64_t key)
{
    for (uint32_t slot = (uint32_t)(key * 0x9e3779b97f4a7c15u >> table->shift);;
         slot = (slot + 1) & (table->capacity - 1)) {
        map_entry *entry = &table->entries[slot];
        if (((entry->key ^ key) & (0 - (uint64_t)(entry->generation == table->generation))) == 0)
            return entry;
    }
}

// The value of `key`, or NONE. The map must have been reset or reserved once.
static inline uint32_t map_get(const map *table, uint64_t key)
{
    const map_entry *entry = map_probe(table, key);
    return entry->value | (0 - (uint32_t)(entry->generation != table->generation));
}

// A pointer to a key's value. A new key is added with the value `initial`. There must be room.
static inline uint32_t *map_at_or(map *table, uint64_t key, uint32_t initial)
{
    map_entry *entry = map_probe(table, key);
    uint32_t generation = table->generation, added = entry->generation != generation;
    table->count += added;
    entry->value ^= (entry->value ^ initial) & (0 - added);
    entry->key = key;
    entry->generation = generation;
    return &entry->value;
}

static inline uint32_t *map_at(map *table, uint64_t key)
{
    return map_at_or(table, key, NONE);
}

// Uses the map as a set: adds a key and returns whether it is new. There must be room.
static inline bool map_add(map *table, uint64_t key)
{
    uint32_t before = table->count;
    map_at(table, key);
    return table->count != before;
}
