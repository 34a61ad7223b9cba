// The keys by which logs, streams and snapshots name structures.
#include "world/structures/structures.h"

// A key that a structure is given from its model and place has this many bits, and the next one set.
#define DERIVED_KEY_BITS 48

// Places are compared on a grid of this many cells to the metre, and directions and scales on ones of these.
#define PLACE_CELLS 16
#define DIRECTION_CELLS 8
#define SCALE_CELLS 64

// No round number lies on the border of two cells, where rounding would decide.
#define GRID_OFFSET (1 / PI)

uint64_t su_structure_fingerprint(const world_structure *structure)
{
    return structure->initial.cached->fingerprint;
}

static uint64_t hash_grid_cell(uint64_t hash, dvec3 point, double cells)
{
    dvec3 at = add_scaled(splat(GRID_OFFSET), point, cells);
    return mix_bits(hash + hash_point((dvec3){floor(at.x), floor(at.y), floor(at.z)}));
}

// The key of the prop or the structure that carries a structure, or 0.
static uint64_t find_carrier_key(const world_structure *structure)
{
    const world_piece *carrier = structure->carrier.piece;
    if (carrier && carrier->structure)
        return carrier->structure->key;
    return carrier && carrier->prop ? carrier->prop->key : 0;
}

// A carrier is not in the same place in all worlds, so a structure is placed on it if it has a key. Without
// one, only the place in the world tells like carriers apart.
static uint64_t hash_place(const sunder_world *world, const world_structure *structure, transform place)
{
    place.position = add(place.position, world->origin);
    if (find_carrier_key(structure))
        place = structure->carrier_offset;
    uint64_t hash = hash_grid_cell(su_structure_fingerprint(structure) + find_carrier_key(structure),
                                   place.position, PLACE_CELLS);
    hash = hash_grid_cell(hash, rotate(place.rotation, unit_axis(0)), DIRECTION_CELLS);
    hash = hash_grid_cell(hash, rotate(place.rotation, unit_axis(1)), DIRECTION_CELLS);
    return hash_grid_cell(hash, splat(structure->instances->placement.scale), SCALE_CELLS);
}

static void warn_of_same_place(sunder_context *context, sunder_world *world)
{
    if (world->desc.log == SUNDER_LOG_NONE || world->replicas.warned_of_same_place)
        return;
    WARN(context, "two instances of one model were added in the same place, so other worlds tell them apart "
                  "only by the order of adding; give each a key");
    world->replicas.warned_of_same_place = true;
}

sunder_result su_choose_structure_key(sunder_context *context, sunder_world *world,
                                      world_structure *structure, uint64_t wanted, const transform *place)
{
    const uint64_t top_bit = (uint64_t)1 << DERIVED_KEY_BITS;
    structure->key = world->replicas.keys_by_number ? world->structures->last_number + 1 : wanted;
    REQUIRE(context, !structure->key || !su_find_by_key(world, REPLICA_STRUCTURE, structure->key),
            "the key %llu is taken; give the instance another", (unsigned long long)structure->key);
    // Those of one model in one place get the keys in turn.
    for (uint64_t hash = structure->key ? 0 : hash_place(world, structure, *place);
         !structure->key || su_find_by_key(world, REPLICA_STRUCTURE, structure->key);
         hash = mix_bits(hash + 1)) {
        if (structure->key)
            warn_of_same_place(context, world);
        structure->key = top_bit | hash % top_bit;
    }
    return su_reserve_replicas(world, 1);
}

void su_load_structure_replica(sunder_world *world, world_structure *structure)
{
    su_load_replica(world, REPLICA_STRUCTURE, structure->key, structure, su_structure_fingerprint(structure));
    for (uint32_t i = 0; i < structure->instance_count; i++)
        structure->instances[i].info.key = structure->key;
}

void su_key_structures_by_number(sunder_world *world)
{
    const structure_array *all = &world->structures->all;
    for (uint32_t i = 0; i < all->count; i++)
        if (all->items[i]->key != all->items[i]->number)
            su_unload_replica(world, REPLICA_STRUCTURE, all->items[i]->key, all->items[i]);
    for (uint32_t i = 0; i < all->count; i++) {
        if (all->items[i]->key != all->items[i]->number) {
            all->items[i]->key = all->items[i]->number;
            su_load_structure_replica(world, all->items[i]);
        }
    }
}
