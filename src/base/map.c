#include "base/map.h"

sunder_result su_map_grow(arena *memory, map *table, size_t needed)
{
    if (needed >= 1u << 30)
        return SUNDER_OUT_OF_MEMORY;
    map grown = {.capacity = 256, .generation = 1, .shift = 64 - 8};
    for (; grown.capacity <= needed * 2; grown.shift--)
        grown.capacity *= 2;
    TRY(ALLOCATE_ZERO(memory, grown.entries, grown.capacity));

    for (uint32_t i = 0; table->count && i < table->capacity; i++)
        if (table->entries[i].generation == table->generation)
            *map_at(&grown, table->entries[i].key) = table->entries[i].value;
    su_free(memory, table->entries);
    *table = grown;
    return SUNDER_OK;
}

// What follows in the same run is put in again, since its search may have passed through the gap.
void su_map_remove(map *table, uint64_t key)
{
    map_entry *gap = map_probe(table, key);
    uint32_t slot = (uint32_t)(gap - table->entries);
    gap->generation--;
    table->count--;
    while (table->entries[slot = (slot + 1) & (table->capacity - 1)].generation == table->generation) {
        map_entry moved = table->entries[slot];
        table->entries[slot].generation--;
        *map_probe(table, moved.key) = moved;
    }
}
