#include "base/map.h"

sunder_result su_map_grow(arena *memory, map *table, size_t needed)
{
    if (needed >= 1u << 30)
        return SUNDER_OUT_OF_MEMORY;
    map grown = {.capacity = 256, .era = 1, .shift = 64 - 8};
    for (; grown.capacity <= needed * 2; grown.shift--)
        grown.capacity *= 2;
    TRY(ALLOCATE_ZERO(memory, grown.entries, grown.capacity));

    for (uint32_t i = 0; table->count && i < table->capacity; i++)
        if (table->entries[i].era == table->era)
            *map_at(&grown, table->entries[i].key) = table->entries[i].value;
    su_free(memory, table->entries);
    *table = grown;
    return SUNDER_OK;
}
