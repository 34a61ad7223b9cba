// Hands out generational ids, and looks them up.
#include "world/core/core.h"

static uint64_t make_id(const sunder_world *world, entry_kind kind, uint32_t slot)
{
    return (uint64_t)world->tables[kind].entries.items[slot].generation << 32 | (uint32_t)kind << SLOT_BITS |
           slot;
}

sunder_result su_reserve_ids(sunder_world *world, entry_kind kind, uint32_t count)
{
    id_table *table = &world->tables[kind];
    return count <= SLOT_LIMIT - table->entries.count ? RESERVE(&world->memory, &table->entries, count)
                                                      : SUNDER_OUT_OF_MEMORY;
}

uint64_t su_register_id(sunder_world *world, entry_kind kind, void *object)
{
    id_table *table = &world->tables[kind];
    uint32_t slot = table->first_free;
    while (slot < table->entries.count && table->entries.items[slot].object)
        slot++;
    table->first_free = slot + 1;
    table->entries.count += slot == table->entries.count;
    table->last_generation = table->last_generation % UINT32_MAX + 1;
    table->entries.items[slot] = (id_slot){object, table->last_generation};
    return make_id(world, kind, slot);
}

void su_unregister_id(sunder_world *world, uint64_t id)
{
    id_table *table = &world->tables[kind_of_id(id)];
    table->entries.items[slot_of_id(id)] = (id_slot){0};
    table->first_free = min_u32(table->first_free, slot_of_id(id));
}

void *su_look_up_id(const sunder_world *world, entry_kind kind, uint64_t id)
{
    uint32_t slot = slot_of_id(id);
    bool is_valid = world && slot < world->tables[kind].entries.count && make_id(world, kind, slot) == id;
    return is_valid ? world->tables[kind].entries.items[slot].object : NULL;
}

uint64_t su_next_id(const sunder_world *world, entry_kind kind, uint64_t id)
{
    for (uint32_t slot = id ? slot_of_id(id) + 1 : 0; slot < world->tables[kind].entries.count; slot++)
        if (world->tables[kind].entries.items[slot].object)
            return make_id(world, kind, slot);
    return 0;
}
