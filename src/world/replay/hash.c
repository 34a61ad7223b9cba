// One number for all that two worlds must agree on.
#include "character/deeds.h"
#include "world/performer.h"

static uint64_t hash_assembly(const assembly *own)
{
    const sunder_structure *structure = own->structure;
    const sunder_bond_graph *graph = structure->graph;
    uint64_t hash = own->key;
    for (uint32_t i = 0; i < graph->info.chunk_count; i++)
        hash = scramble(hash + (island_of(structure, i) ? hash_point(graph->chunks[i].centre) : 1));
    for (uint32_t i = 0; i < graph->info.bond_count; i++)
        if (joins(structure->health[i]) && island_of(structure, graph->bonds[i].a))
            hash = scramble(hash + i + 1);
    return hash;
}

// A sum, since characters may have been added in any order.
uint64_t sunder_world_hash(const sunder_world *world)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; world && i < world->assemblies.count; i++)
        hash += hash_assembly(world->assemblies.items[i]);
    for (uint32_t i = 0; world && i < world->performers.count; i++) {
        const performer *own = world->performers.items[i];
        hash += own->character ? scramble(su_hash_character(own->character) + own->key) : 0;
    }
    return hash;
}
