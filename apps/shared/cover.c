#include "shared/cover.h"

#include "math/transform.h"

static const sunder_instance_info *find_matching_instance(sunder_world *world,
                                                          const sunder_instance_info *like)
{
    for (sunder_instance_id id = 0; (id = sunder_world_next_instance(world, id));) {
        const sunder_instance_info *info = sunder_world_get_instance(world, id);
        if (info->key == like->key && info->first_chunk == like->first_chunk)
            return info;
    }
    return NULL;
}

static double chunk_difference(const sunder_instance_info *a, const sunder_instance_info *b, uint32_t index,
                               dvec3 offset)
{
    const sunder_chunk *chunk = sunder_breakable_get_chunk(a->breakable, index);
    const sunder_collider *hull = sunder_breakable_get_collider(a->breakable, chunk->first_collider);
    double furthest = 0;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        dvec3 corner = add(chunk->centre, to_dvec3(hull->vertices[i]));
        furthest = maximum(furthest, length(sub(add(transform_point(&a->transforms[index], corner), offset),
                                                transform_point(&b->transforms[index], corner))));
    }
    return furthest;
}

double cover_difference(sunder_world *first, sunder_world *second, uint64_t key, double solid_mass)
{
    dvec3 offset = sub(sunder_world_get_info(first)->origin, sunder_world_get_info(second)->origin);
    double furthest = 0;
    for (sunder_instance_id id = 0; (id = sunder_world_next_instance(first, id));) {
        const sunder_instance_info *ours = sunder_world_get_instance(first, id);
        const sunder_instance_info *theirs = ours->key == key ? find_matching_instance(second, ours) : NULL;
        for (uint32_t i = 0; ours->key == key && i < ours->chunk_count; i++) {
            sunder_island body = sunder_island_default();
            sunder_island_id island_id = sunder_structure_island_of(ours->structure, ours->first_chunk + i);
            if (sunder_structure_get_island(ours->structure, island_id, &body) && body.mass >= solid_mass)
                furthest = maximum(furthest, theirs ? chunk_difference(ours, theirs, i, offset) : DBL_MAX);
        }
    }
    return furthest;
}
