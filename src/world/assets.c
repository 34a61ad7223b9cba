// What the instances of a breakable share in a world.
#include "world/world.h"

#include "base/random.h"
#include "split/surgery.h"

// Hulls are this much smaller than their chunks, so that new pieces do not start out pressed together.
#define CLEARANCE 0.015

void sunder_asset_desc_init(sunder_asset_desc *desc, size_t size)
{
    sunder_asset_desc defaults = {.stress = true,
                                  .safety_factor = sunder_bond_graph_desc_default().safety_factor,
                                  .profile = "structure",
                                  .debris_profile = "debris",
                                  .impact_depth = 2,
                                  .impact_size = 0.02f};
    su_write_sized(desc, size, &defaults, sizeof defaults);
}

static sunder_shape_id make_shape(const sunder_world *world, const sunder_collider *hull, float *radius)
{
    sunder_vec3 points[SUNDER_MAX_COLLIDER_VERTICES];
    dvec3 middle = splat(0);
    for (uint32_t i = 0; i < hull->vertex_count; i++)
        middle = add_scaled(middle, widen(hull->vertices[i]), 1.0 / hull->vertex_count);
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        points[i] = narrow(lerp(widen(hull->vertices[i]), middle, CLEARANCE));
        *radius = (float)greater(*radius, length(widen(hull->vertices[i])));
    }
    sunder_shape_desc desc = {sizeof desc, SUNDER_SHAPE_HULL, .points = points,
                              .point_count = hull->vertex_count};
    return PHYSICS(world, create_shape, &desc);
}

sunder_result su_make_shapes(sunder_context *context, const sunder_world *world, asset *own)
{
    const sunder_breakable *breakable = own->breakable;
    TRY(own->radii ? SUNDER_OK : ALLOCATE_ZERO(&own->memory, own->radii, breakable->chunks.count));
    TRY(ALLOCATE_ZERO(&own->memory, own->shapes, breakable->colliders.count));
    for (uint32_t i = 0; i < breakable->chunks.count; i++) {
        const sunder_chunk *chunk = &breakable->chunks.items[i];
        REQUIRE(context, chunk->collider_count,
                "chunk %u has no collider; fracture it with max_colliders above 0", i);
        for (uint32_t k = chunk->first_collider; k < chunk->first_collider + chunk->collider_count; k++)
            TRY(ALLOCATED(own->shapes[k] =
                              make_shape(world, &breakable->colliders.items[k], &own->radii[i])));
    }
    return SUNDER_OK;
}

void su_drop_shapes(const sunder_world *world, asset *own)
{
    for (uint32_t i = 0; own->shapes && i < own->breakable->colliders.count && own->shapes[i]; i++)
        PHYSICS(world, destroy_shape, own->shapes[i]);
    su_free(&own->memory, own->shapes);
    own->shapes = NULL;
}

static sunder_result read_fragility(sunder_context *context, const sunder_asset_desc *desc, asset *own)
{
    sunder_impact_desc impact = sunder_impact_desc_default();
    impact.chunk_count = desc->impact_chunks ? desc->impact_chunks : impact.chunk_count;
    impact.least_size = desc->impact_size;
    impact.roughness = desc->impact_roughness;
    TRY(su_check_impact(context, &impact));
    own->impacts = (fragility){impact.chunk_count, desc->impact_chunks ? desc->impact_depth : 0,
                               impact.least_size, impact.roughness};
    own->splits = own->impacts.depth_left > 0;
    for (uint32_t i = 0; i < own->breakable->chunks.count; i++)
        own->splits |= sunder_breakable_get_children(own->breakable, i) != NULL;
    return SUNDER_OK;
}

// Of what decides how it breaks, and not of how it looks or what it collides with.
static uint64_t fingerprint_of(const asset *own)
{
    const sunder_breakable *breakable = own->breakable;
    const fragility *impacts = &own->impacts;
    uint64_t hash = hash_point((dvec3){own->safety_factor, own->stress, breakable->bonds.count});
    hash =
        scramble(hash + hash_point((dvec3){impacts->chunk_count, impacts->least_size, impacts->roughness}));
    hash = scramble(hash + impacts->depth_left);
    for (uint32_t i = 0; i < breakable->chunks.count; i++) {
        const sunder_chunk *chunk = &breakable->chunks.items[i];
        hash = scramble(scramble(hash + hash_point(chunk->centre)) + real_key(chunk->mass));
    }
    return hash;
}

static sunder_result build_asset(sunder_context *context, sunder_world *world, const sunder_asset_desc *desc,
                                 asset *own)
{
    const sunder_breakable *breakable = own->breakable = desc->breakable;
    own->stress = desc->stress;
    own->safety_factor = desc->safety_factor;
    TRY(su_find_profile(context, world, desc->profile, &own->profile));
    TRY(su_find_profile(context, world, desc->debris_profile, &own->debris_profile));
    TRY(su_check_safety_factor(context, desc->safety_factor));
    TRY(sunder_drawable_create(context, breakable, desc->meshes, desc->mesh_count, &own->drawable));
    TRY(read_fragility(context, desc, own));
    TRY(su_make_shapes(context, world, own));
    own->fingerprint = fingerprint_of(own);
    return su_reserve_ids(world, ENTRY_ASSET, 1);
}

sunder_result sunder_world_add_asset(sunder_context *context, sunder_world *world,
                                     const sunder_asset_desc *desc, sunder_asset_id *id)
{
    REQUIRE(context, context && world && desc && id, "sunder_world_add_asset: an argument is NULL");
    sunder_asset_desc options = sunder_asset_desc_default();
    TRY(su_read_sized(context, "sunder_asset_desc", &options, sizeof options, desc));
    REQUIRE(context, options.breakable, "the asset's breakable is NULL");
    asset *made;
    TRY(finish(context, CREATE(context, made)));
    sunder_result result = build_asset(context, world, &options, made);
    if (result == SUNDER_OK)
        *id = su_register(world, ENTRY_ASSET, made);
    else
        su_destroy_asset(world, made);
    return finish(context, result);
}

void su_destroy_asset(const sunder_world *world, asset *own)
{
    su_drop_shapes(world, own);
    for (uint32_t i = 0; i < own->blueprints.count; i++)
        sunder_bond_graph_destroy(own->blueprints.items[i].graph);
    sunder_drawable_destroy(own->drawable);
    su_release(&own->memory);
}
