// The one hash map: 64-bit keys to indices, by linear probing. Emptying it costs nothing, so it also
// serves loops that need a fresh small map for every triangle or face.
#ifndef SUNDER_BASE_MAP_H
#define SUNDER_BASE_MAP_H

#include "base/memory.h"

typedef struct map_entry {
    uint64_t key;
    uint32_t value;
    uint32_t era; // An entry from an earlier era is free.
} map_entry;

// A zeroed map is empty.
typedef struct map {
    map_entry *entries;
    uint32_t count, capacity, era;
} map;

sunder_result su_map_grow(arena *memory, map *table, size_t needed);

static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline uint64_t unordered_key(uint32_t a, uint32_t b)
{
    return a < b ? pair_key(a, b) : pair_key(b, a);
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
    table->era++;
    return map_reserve(memory, table, expected);
}

static inline map_entry *map_probe(const map *table, uint64_t key)
{
    uint32_t slot = (uint32_t)(((key ^ key >> 29) * 0x9e3779b97f4a7c15u) >> 32);
    for (;; slot++) {
        map_entry *entry = &table->entries[slot & (table->capacity - 1)];
        if (entry->era != table->era || entry->key == key)
            return entry;
    }
}

// The value of `key`, or NONE. The map must have been reset or reserved once.
static inline uint32_t map_get(const map *table, uint64_t key)
{
    const map_entry *entry = map_probe(table, key);
    return entry->era == table->era ? entry->value : NONE;
}

// The place of a key's value, which is NONE if the key is new. There must be room.
static inline uint32_t *map_at(map *table, uint64_t key)
{
    map_entry *entry = map_probe(table, key);
    if (entry->era != table->era) {
        *entry = (map_entry){key, NONE, table->era};
        table->count++;
    }
    return &entry->value;
}

// Uses the map as a set: adds a key and returns whether it is new. There must be room.
static inline bool map_add(map *table, uint64_t key)
{
    map_entry *entry = map_probe(table, key);
    bool added = entry->era != table->era;
    *entry = (map_entry){key, 0, table->era};
    table->count += added;
    return added;
}

#endif
