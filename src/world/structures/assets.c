// What the instances of a breakable share in a world.
#include "world/structures/structures.h"

#include "base/random.h"
#include "split/surgery.h"

sunder_asset_desc sunder_asset_desc_default(void)
{
    return (sunder_asset_desc){.stress = true,
                               .safety_factor = sunder_bond_graph_desc_default().safety_factor,
                               .profile = "structure",
                               .debris_profile = "debris",
                               .impact_depth = 2,
                               .impact_size = 0.02f};
}

static sunder_shape_id make_shape(const sunder_world *world, const sunder_collider *hull, float *radius)
{
    sunder_vec3 points[SUNDER_MAX_COLLIDER_VERTICES];

    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        points[i] = to_vec3(scale(to_dvec3(hull->vertices[i]), LOOSE_SCALE));
        *radius = (float)maximum(*radius, length(to_dvec3(hull->vertices[i])));
    }
    sunder_shape_desc desc = {SUNDER_SHAPE_HULL, .points = points, .point_count = hull->vertex_count};
    return PHYSICS(world, create_shape, &desc);
}

sunder_result su_make_shapes(sunder_context *context, const sunder_world *world, world_asset *asset)
{
    const sunder_breakable *breakable = asset->breakable;
    TRY(asset->radii ? SUNDER_OK : ALLOCATE_ZERO(&asset->memory, asset->radii, breakable->chunks.count));
    TRY(ALLOCATE_ZERO(&asset->memory, asset->shapes, 2 * (size_t)breakable->colliders.count));
    asset->covers = asset->shapes + breakable->colliders.count;
    for (uint32_t i = 0; i < breakable->chunks.count; i++) {
        const sunder_chunk *chunk = &breakable->chunks.items[i];
        REQUIRE(context, chunk->collider_count,
                "chunk %u has no collider; fracture it with max_colliders above 0", i);
        for (uint32_t k = chunk->first_collider; k < chunk->first_collider + chunk->collider_count; k++)
            TRY(ALLOCATED(asset->shapes[k] =
                              make_shape(world, &breakable->colliders.items[k], &asset->radii[i])));
    }
    return su_make_covers(world, asset);
}

void su_drop_shapes(const sunder_world *world, world_asset *asset)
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
    sunder_impact_desc impact = sunder_impact_desc_default();
    impact.chunk_count = desc->impact_chunks ? desc->impact_chunks : impact.chunk_count;
    impact.least_size = desc->impact_size;
    impact.roughness = desc->impact_roughness;
    TRY(su_check_impact(context, &impact));
    asset->impacts = (split_settings){impact.chunk_count, desc->impact_chunks ? desc->impact_depth : 0,
                                      impact.least_size, impact.roughness};
    asset->splits = asset->impacts.depth_left > 0;
    for (uint32_t i = 0; i < asset->breakable->chunks.count; i++)
        asset->splits |= sunder_breakable_get_children(asset->breakable, i) != NULL;
    return SUNDER_OK;
}

// Of what decides how it breaks, and not of how it looks or what it collides with.
static uint64_t fingerprint_of(const world_asset *asset)
{
    const sunder_breakable *breakable = asset->breakable;
    const split_settings *impacts = &asset->impacts;
    uint64_t hash = hash_point((dvec3){asset->safety_factor, asset->stress, breakable->bonds.count});
    hash =
        mix_bits(hash + hash_point((dvec3){impacts->chunk_count, impacts->least_size, impacts->roughness}));
    hash = mix_bits(hash + impacts->depth_left);
    for (uint32_t i = 0; i < breakable->chunks.count; i++) {
        const sunder_chunk *chunk = &breakable->chunks.items[i];
        hash = mix_bits(mix_bits(hash + hash_point(chunk->centre)) + double_sort_key(chunk->mass));
    }
    return hash;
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
    TRY(su_make_shapes(context, world, asset));
    asset->fingerprint = fingerprint_of(asset);
    return su_reserve_ids(world, ENTRY_ASSET, 1);
}

sunder_result sunder_world_add_asset(sunder_context *context, sunder_world *world,
                                     const sunder_asset_desc *desc, sunder_asset_id *id)
{
    REQUIRE(context, context && world && desc && id, "sunder_world_add_asset: an argument is NULL");
    sunder_asset_desc options = desc ? *desc : sunder_asset_desc_default();
    REQUIRE(context, options.breakable, "the asset's breakable is NULL");
    world_asset *made;
    TRY(end_call(context, CREATE(context, made)));
    sunder_result result = build_asset(context, world, &options, made);
    if (result != SUNDER_OK) {
        su_destroy_asset(world, made);
        return end_call(context, result);
    }
    *id = su_register(world, ENTRY_ASSET, made);
    return SUNDER_OK;
}

void su_destroy_asset(const sunder_world *world, world_asset *asset)
{
    su_drop_shapes(world, asset);
    for (uint32_t i = 0; i < asset->graphs.count; i++)
        sunder_bond_graph_destroy(asset->graphs.items[i].graph);
    sunder_drawable_destroy(asset->drawable);
    su_release(&asset->memory);
}
