// What the instances of a breakable share in a world.
#include "world/structures/structures.h"

#include "base/random.h"

sunder_asset_desc sunder_asset_desc_default(void)
{
    return (sunder_asset_desc){.stress = true,
                               .safety_factor = sunder_bond_graph_desc_default().safety_factor,
                               .profile = "structure",
                               .debris_profile = "debris",
                               .impact_depth = 2,
                               .impact_size = 0.02f};
}

static sunder_shape_id make_collider_shape(const sunder_world *world, const sunder_collider *hull,
                                           float *radius_out)
{
    sunder_vec3 points[SUNDER_MAX_COLLIDER_VERTICES];
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        points[i] = to_vec3(scale(to_dvec3(hull->vertices[i]), LOOSE_SCALE));
        *radius_out = (float)maximum(*radius_out, length(to_dvec3(hull->vertices[i])));
    }
    sunder_shape_desc desc = {SUNDER_SHAPE_HULL, .points = points, .point_count = hull->vertex_count};
    return PHYSICS(world, create_shape, &desc);
}

sunder_result su_make_asset_shapes(sunder_context *context, const sunder_world *world, world_asset *asset)
{
    const sunder_breakable *breakable = asset->breakable;
    TRY(asset->radii ? SUNDER_OK : ALLOCATE_ZERO(&asset->memory, asset->radii, breakable->chunks.count));
    TRY(ALLOCATE_ZERO(&asset->memory, asset->shapes, 2 * (size_t)breakable->colliders.count));
    asset->enlarged_shapes = asset->shapes + breakable->colliders.count;
    for (uint32_t i = 0; i < breakable->chunks.count; i++) {
        const sunder_chunk *chunk = &breakable->chunks.items[i];
        REQUIRE(context, chunk->collider_count,
                "chunk %u has no collider; fracture with max_colliders above 0, or call "
                "sunder_breakable_add_colliders()",
                i);
        for (uint32_t k = chunk->first_collider; k < chunk->first_collider + chunk->collider_count; k++)
            TRY(ALLOCATED(asset->shapes[k] =
                              make_collider_shape(world, &breakable->colliders.items[k], &asset->radii[i])));
    }
    return su_make_enlarged_hulls(world, asset);
}

void su_destroy_asset_shapes(const sunder_world *world, world_asset *asset)
{
    for (uint32_t i = 0; asset->shapes && i < 2 * asset->breakable->colliders.count; i++)
        if (asset->shapes[i])
            PHYSICS(world, destroy_shape, asset->shapes[i]);
    su_free(&asset->memory, asset->shapes);
    asset->shapes = NULL;
}

static sunder_result read_split_settings(sunder_context *context, const sunder_asset_desc *desc,
                                         world_asset *asset)
{
    sunder_impact_desc checked = sunder_impact_desc_default();
    checked.chunk_count = desc->impact_chunks ? desc->impact_chunks : checked.chunk_count;
    checked.least_size = desc->impact_size;
    checked.roughness = desc->impact_roughness;
    TRY(su_check_impact(context, &checked));
    asset->splitting = (split_settings){checked.chunk_count, desc->impact_chunks ? desc->impact_depth : 0,
                                        checked.least_size, checked.roughness};
    asset->can_split = asset->splitting.depth_left > 0;
    for (uint32_t i = 0; i < asset->breakable->chunks.count; i++)
        asset->can_split |= sunder_breakable_get_children(asset->breakable, i) != NULL;
    return SUNDER_OK;
}

// Hashes what decides how an asset breaks, and not how it looks or what it collides with.
static void set_asset_hashes(world_asset *asset)
{
    const sunder_breakable *breakable = asset->breakable;
    const split_settings *splitting = &asset->splitting;
    uint64_t hash = hash_point((dvec3){asset->safety_factor, asset->stress, breakable->bonds.count});
    hash = mix_bits(hash +
                    hash_point((dvec3){splitting->chunk_count, splitting->least_size, splitting->roughness}));
    hash = mix_bits(hash + splitting->depth_left);
    for (uint32_t i = 0; i < breakable->chunks.count; i++) {
        const sunder_chunk *chunk = &breakable->chunks.items[i];
        hash = mix_bits(mix_bits(hash + hash_point(chunk->centre)) + double_sort_key(chunk->mass));
        asset->shape_hash = mix_bits(asset->shape_hash + hash_point(chunk->centre));
    }
    asset->fingerprint = hash;
}

static sunder_result build_asset(sunder_context *context, sunder_world *world, const sunder_asset_desc *desc,
                                 world_asset *asset)
{
    const sunder_breakable *breakable = asset->breakable = desc->breakable;
    asset->stress = desc->stress;
    asset->safety_factor = desc->safety_factor;
    TRY(su_find_profile(context, world, desc->profile, &asset->profile));
    TRY(su_find_profile(context, world, desc->debris_profile, &asset->debris_profile));
    TRY(su_check_safety_factor(context, desc->safety_factor));
    TRY(sunder_drawable_create(context, breakable, desc->meshes, desc->mesh_count, &asset->drawable));
    TRY(read_split_settings(context, desc, asset));
    TRY(su_make_asset_shapes(context, world, asset));
    set_asset_hashes(asset);
    return su_reserve_ids(world, ENTRY_ASSET, 1);
}

sunder_result sunder_world_add_asset(sunder_context *context, sunder_world *world,
                                     const sunder_asset_desc *desc, sunder_asset_id *id)
{
    REQUIRE_ARGUMENTS(context, context && world && desc && id);
    REQUIRE(context, desc->breakable, "the asset's breakable is NULL");
    world_asset *asset;
    TRY(end_call(context, CREATE(context, asset)));
    sunder_result result = build_asset(context, world, desc, asset);
    if (result != SUNDER_OK) {
        su_destroy_asset(world, asset);
        return end_call(context, result);
    }
    *id = asset->id = su_register_id(world, ENTRY_ASSET, asset);
    return SUNDER_OK;
}

void su_destroy_asset(const sunder_world *world, world_asset *asset)
{
    su_destroy_asset_shapes(world, asset);
    for (uint32_t i = 0; i < asset->graphs.count; i++)
        su_release_cached_graph(asset->graphs.items[i]);
    sunder_drawable_destroy(asset->drawable);
    su_release(&asset->memory);
}
