// The keys by which snapshots, logs and streams name surfaces.
#include "base/codec.h"
#include "base/random.h"
#include "snow/surface.h"

// Hashes a point by its cell in a grid. No round number lies on a border, where rounding would decide.
static uint64_t hash_cell_of(uint64_t hash, dvec3 point, double cells)
{
    for (unsigned axis = 0; axis < 3; axis++)
        hash = mix_bits(hash +
                        zigzag((int64_t)floor(clamp(component(point, axis) * cells, -1e18, 1e18) + 1 / PI)));
    return hash;
}

uint32_t su_surface_fingerprint(const sunder_surface *surface)
{
    const sunder_surface_info *info = &surface->info;
    uint64_t hash = hash_cell_of(0, (dvec3){info->depth, info->texel, surface->tiles.rest_level}, 1e9);
    return (uint32_t)hash_cell_of(
        hash, (dvec3){info->bounds.width, info->bounds.height, surface->atlas.triangles.count}, 1);
}

sunder_surface *su_find_surface(const sunder_snow *snow, uint64_t key)
{
    uint32_t index = snow->surfaces.count ? map_get(&snow->by_key, key) : NONE;
    return index == NONE ? NULL : snow->surfaces.items[index];
}

sunder_result su_choose_surface_key(sunder_context *context, sunder_surface *surface, uint64_t wanted)
{
    sunder_snow *snow = surface->snow;
    REQUIRE(context, !wanted || !su_find_surface(snow, wanted),
            "the key %llu is taken; give the surface another", (unsigned long long)wanted);
    const transform *pose = &surface->info.transform;
    uint64_t hash = hash_cell_of(su_surface_fingerprint(surface), add(pose->position, snow->origin), 16);
    hash = hash_cell_of(hash_cell_of(hash, surface->extent.min, 16), surface->extent.max, 16);
    for (unsigned axis = 0; axis < 2; axis++)
        hash = hash_cell_of(hash, rotate(pose->rotation, unit_axis(axis)), 8);
    // Those of one shape in one place get the keys in turn.
    for (surface->info.key = wanted; !surface->info.key || su_find_surface(snow, surface->info.key);
         hash = mix_bits(hash + 1))
        surface->info.key = DERIVED_SURFACE_KEY | hash % DERIVED_SURFACE_KEY;
    return map_reserve(&snow->memory, &snow->by_key, 1);
}

void su_index_surfaces(sunder_snow *snow)
{
    map_reset(&snow->memory, &snow->by_key, 0);
    for (uint32_t i = 0; i < snow->surfaces.count; i++)
        *map_at(&snow->by_key, snow->surfaces.items[i]->info.key) = i;
}
