// The outer faces of what still stands of a destructible, for the snow that lies on it.
#include "nodes/destructible.h"

typedef LIST(sunder_mesh) mesh_list;

static bool is_standing(const sunder_instance_info *info, uint32_t chunk)
{
    sunder_island island = sunder_island_default();
    return info->transforms[chunk].scale > 0 &&
           sunder_structure_get_island(info->structure,
                                       sunder_structure_island_of(info->structure, info->first_chunk + chunk),
                                       &island) &&
           island.anchored;
}

// The node's own instance is the first, and then come those of its split chunks. NULL if it is gone.
static const sunder_instance_info *instance_at(const destructible *self, uint32_t index)
{
    return sunder_world_get_instance(self->base.simulation->world,
                                     index ? self->children.items[index - 1] : self->base.id);
}

uint64_t standing_key(const destructible *self)
{
    uint64_t key = 1;
    if (!self->is_displayed)
        return 0;
    for (uint32_t i = 0; i <= self->children.count; i++) {
        const sunder_instance_info *info = instance_at(self, i);
        for (uint32_t chunk = 0; info && chunk < info->chunk_count; chunk++)
            key = is_standing(info, chunk) ? hash_bytes(key, (uint32_t[]){i, chunk}, 2 * sizeof chunk) : key;
    }
    return key;
}

static void add_outer_sections(const sunder_breakable *breakable, uint32_t index, affine to_space, box bounds,
                               mesh_list *meshes)
{
    const sunder_chunk *chunk = sunder_breakable_get_chunk(breakable, index);
    for (uint32_t i = 0; i < chunk->section_count; i++) {
        sunder_mesh mesh = sunder_mesh_default();
        sunder_breakable_get_section(breakable, chunk->first_section + i, &mesh);
        affine placed = affine_mul(to_space, affine_from_doubles(mesh.transform));
        dvec3 corner = affine_point(&placed, load3(mesh.positions.data));
        affine_to_doubles(placed, mesh.transform);
        if (mesh.render_material != SUNDER_INTERIOR && box_contains(bounds, (box){corner, corner}))
            APPEND(*meshes, mesh);
    }
}

sunder_mesh *read_standing_meshes(const destructible *self, affine from_world, box bounds, uint32_t *count)
{
    mesh_list meshes = {0};
    affine to_world = affine_mul(global_transform(self->base.base.object), affine_inverse(self->in_model));
    for (uint32_t i = 0; i <= self->children.count; i++) {
        const sunder_instance_info *info = instance_at(self, i);
        for (uint32_t chunk = 0; info && chunk < info->chunk_count; chunk++)
            if (is_standing(info, chunk))
                add_outer_sections(info->breakable, chunk, affine_mul(from_world, to_world), bounds, &meshes);
    }
    sunder_mesh *copy = SCRATCH(sunder_mesh, meshes.count);
    *count = meshes.count;
    for (uint32_t i = 0; i < meshes.count; i++)
        copy[i] = meshes.items[i];
    FREE_LIST(meshes);
    return copy;
}
