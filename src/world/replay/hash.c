// A hash of all that two worlds must agree on.
#include "world/replay/replay.h"

static uint64_t hash_world_structure(const world_structure *structure)
{
    const sunder_structure *live = structure->live;
    const sunder_bond_graph *graph = live->graph;
    uint64_t hash = structure->key;
    for (uint32_t i = 0; i < graph->info.chunk_count; i++)
        hash = mix_bits(hash + (island_of(live, i) ? hash_point(graph->chunks[i].centre) : 1));
    for (uint32_t i = 0; i < graph->info.bond_count; i++)
        if (connects(live->health[i]) && island_of(live, graph->bonds[i].a))
            hash = mix_bits(hash + i + 1);
    return hash;
}

uint64_t sunder_world_instance_hash(const sunder_world *world, sunder_instance_id instance)
{
    const world_instance *found = su_look_up_id(world, ENTRY_INSTANCE, instance);
    return found ? hash_world_structure(found->structure) : 0;
}

// A sum, since things may have been added in any order.
uint64_t sunder_world_hash(const sunder_world *world)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; world && i < world->structures->all.count; i++)
        hash += hash_world_structure(world->structures->all.items[i]);
    for (uint32_t i = 0; world && i < world->characters->all.count; i++) {
        const world_character *character = world->characters->all.items[i];
        hash += character->live ? mix_bits(su_hash_character(character->live) + character->key) : 0;
    }
    return hash;
}
