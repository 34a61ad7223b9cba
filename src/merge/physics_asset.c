// Validates, copies and reference-counts physics assets.
#include "base/counter.h"
#include "geometry/shapes.h"
#include "merge/part.h"

#define MAX_BODIES 1024

struct sunder_physics_asset {
    arena memory;
    sunder_physics_asset_desc info;
    long reference_count;
};

sunder_physics_asset_desc sunder_physics_asset_desc_default(void)
{
    return (sunder_physics_asset_desc){.iterations = 30, .spin_damping = 3};
}

static bool is_valid_frame(sunder_vec3 position, quat rotation)
{
    return length(to_dvec3(position)) <= 1e6 &&
           fabs(length_squared(quat_xyz(rotation)) + square(rotation.w) - 1) < 0.02;
}

static sunder_result copy_body(sunder_context *context, arena *memory, sunder_bone_body *body)
{
    REQUIRE(context, body->shapes && body->shape_count, "it has no shapes");
    REQUIRE(context, body->mass >= 1e-12f && body->mass <= 1e15f,
            "its mass is %g; it must be from 1e-12 to 1e15", (double)body->mass);
    REQUIRE(context,
            body->friction >= 0 && body->friction <= 1e3f && body->restitution >= 0 && body->restitution <= 1,
            "its friction must be from 0 to 1000, and its restitution from 0 to 1");
    sunder_bone_shape *shapes = su_copy(memory, body->shapes, body->shape_count, sizeof *shapes);
    TRY(ALLOCATED(body->shapes = shapes));
    for (sunder_bone_shape *shape = shapes; shape < shapes + body->shape_count; shape++) {
        box bounds;
        sunder_shape_desc desc = bone_shape_to_desc(shape);
        TRY(su_compute_shape_bounds(context, &desc, &bounds));
        REQUIRE(context, is_valid_frame(shape->position, shape->rotation),
                "a shape's position is not finite, or its rotation is not of length 1");
        shape->point_count = shape->kind == SUNDER_SHAPE_HULL ? shape->point_count : 0;
        TRY(DUPLICATE(memory, shape->points, shape->point_count));
    }
    TRY(ALLOCATED(body->profile = su_copy_string(memory, body->profile ? body->profile : "character")));
    return ALLOCATED(body->bone = su_copy_string(memory, body->bone));
}

static bool is_valid_body_pair(const sunder_physics_asset_desc *desc, const uint32_t bodies[2])
{
    return bodies[0] != bodies[1] && max_u32(bodies[0], bodies[1]) < desc->body_count;
}

static sunder_result check_constraints(sunder_context *context, const sunder_physics_asset_desc *desc)
{
    for (uint32_t i = 0; i < desc->constraint_count; i++) {
        const sunder_bone_constraint *constraint = &desc->constraints[i];
        REQUIRE(context, is_valid_body_pair(desc, constraint->bodies),
                "constraint %u does not join two of the bodies", i);
        REQUIRE(context,
                is_valid_frame(constraint->positions[0], constraint->rotations[0]) &&
                    is_valid_frame(constraint->positions[1], constraint->rotations[1]),
                "constraint %u: a position is not finite, or a rotation is not of length 1", i);
        uint32_t axis = su_find_invalid_limit(constraint->lowest, constraint->highest);
        REQUIRE(context, axis == NONE,
                "constraint %u: the limits about %c must rise, and lie within %g radians of 0", i,
                "XYZ"[axis % 3], max_joint_angle(axis));
    }
    for (uint32_t i = 0; i < desc->ignored_pair_count; i++)
        REQUIRE(context, is_valid_body_pair(desc, desc->ignored_pairs[i].bodies),
                "ignored pair %u is not two of the bodies", i);
    return SUNDER_OK;
}

static sunder_result copy_asset(sunder_context *context, sunder_physics_asset *asset,
                                const sunder_physics_asset_desc *source)
{
    sunder_physics_asset_desc *desc = &asset->info;
    *desc = *source;
    REQUIRE(context, desc->bodies && desc->body_count >= 1 && desc->body_count <= MAX_BODIES,
            "a physics asset has from 1 to %d bodies", MAX_BODIES);
    REQUIRE(context,
            (desc->constraints || !desc->constraint_count) &&
                (desc->ignored_pairs || !desc->ignored_pair_count),
            "constraints or ignored_pairs is NULL");
    REQUIRE(context, desc->iterations <= 255 && desc->spin_damping >= 0 && desc->spin_damping <= 50,
            "iterations must be at most 255, and spin_damping from 0 to 50");
    TRY(check_constraints(context, desc));
    TRY(DUPLICATE(&asset->memory, desc->constraints, desc->constraint_count));
    TRY(DUPLICATE(&asset->memory, desc->ignored_pairs, desc->ignored_pair_count));
    sunder_bone_body *bodies = su_copy(&asset->memory, desc->bodies, desc->body_count, sizeof *bodies);
    TRY(ALLOCATED(desc->bodies = bodies));
    for (uint32_t i = 0; i < desc->body_count; i++) {
        REQUIRE(context, bodies[i].bone, "body %u has no bone", i);
        for (uint32_t k = 0; k < i; k++)
            REQUIRE(context, strcmp(bodies[k].bone, bodies[i].bone) != 0,
                    "two bodies are on bone \"%s\"; give one the shapes of both", bodies[i].bone);
        sunder_result result = end_call(context, copy_body(context, &asset->memory, &bodies[i]));
        if (result != SUNDER_OK)
            return FAIL(context, result, "the body on \"%s\": %s", source->bodies[i].bone,
                        sunder_error_message(context));
    }
    return SUNDER_OK;
}

sunder_result sunder_physics_asset_create(sunder_context *context, const sunder_physics_asset_desc *desc,
                                          sunder_physics_asset **asset)
{
    REQUIRE_ARGUMENTS(context, context && desc && asset);
    sunder_physics_asset *created;
    TRY(end_call(context, CREATE(context, created)));
    created->reference_count = 1;
    sunder_result result = copy_asset(context, created, desc);
    if (result == SUNDER_OK)
        *asset = created;
    else
        sunder_physics_asset_destroy(created);
    return end_call(context, result);
}

sunder_physics_asset *su_retain_physics_asset(const sunder_physics_asset *asset)
{
    sunder_physics_asset *shared = (sunder_physics_asset *)asset;
    if (shared)
        atomic_add(&shared->reference_count, 1);
    return shared;
}

void sunder_physics_asset_destroy(sunder_physics_asset *asset)
{
    if (asset && atomic_add(&asset->reference_count, -1) == 0)
        su_release(&asset->memory);
}

const sunder_physics_asset_desc *sunder_physics_asset_get_desc(const sunder_physics_asset *asset)
{
    return asset ? &asset->info : NULL;
}

sunder_result sunder_part_set_physics(sunder_context *context, sunder_part *part,
                                      const sunder_physics_asset *asset)
{
    REQUIRE(context, part, "sunder_part_set_physics: the part is NULL");
    for (uint32_t i = 0, bone; asset && i < asset->info.body_count; i++)
        TRY(su_find_bone(context, part->skeleton, asset->info.bodies[i].bone, &bone));
    sunder_physics_asset *old = part->physics;
    part->info.physics = part->physics = su_retain_physics_asset(asset);
    sunder_physics_asset_destroy(old);
    return SUNDER_OK;
}

sunder_result su_create_part_physics(sunder_context *context, sunder_part *part,
                                     const sunder_physics_asset_desc *desc)
{
    sunder_physics_asset *asset;
    TRY(sunder_physics_asset_create(context, desc, &asset));
    sunder_result result = sunder_part_set_physics(context, part, asset);
    sunder_physics_asset_destroy(asset);
    return result;
}
