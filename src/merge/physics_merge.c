// Merges the inputs' physics assets, each fitted to the leader's proportions.
#include "merge/merge.h"

// A bone needs no fitting if its length is within this fraction of the leader's.
#define FIT_TOLERANCE 0.01

typedef struct physics_merge {
    merge_state *merge;
    ARRAY(sunder_bone_body) bodies;
    ARRAY(sunder_bone_constraint) constraints;
    ARRAY(sunder_body_pair) pairs;
    map pairs_seen, constraints_seen;
    bool reshaped;
} physics_merge;

// Returns a constraint's pivot on its second body, in its first body's frame, in the rest pose.
static dvec3 pivot_at_rest(const sunder_skeleton *skeleton, const sunder_physics_asset_desc *asset,
                           const sunder_bone_constraint *constraint)
{
    transform frames[2];
    for (int i = 0; i < 2; i++)
        frames[i] = rigid_part_of_matrix(
            &skeleton->info
                 .rest_matrices[sunder_skeleton_find(skeleton, asset->bodies[constraint->bodies[i]].bone)]);
    return inverse_transform_point(&frames[0],
                                   transform_point(&frames[1], to_dvec3(constraint->positions[1])));
}

// Makes shapes longer by `ratio` along a unit direction.
static sunder_result stretch_shapes(arena *memory, sunder_bone_body *body, dvec3 direction, double ratio)
{
    sunder_bone_shape *shapes = su_copy(memory, body->shapes, body->shape_count, sizeof *shapes);
    TRY(ALLOCATED(body->shapes = shapes));
    for (sunder_bone_shape *shape = shapes; shape < shapes + body->shape_count; shape++) {
        dvec3 axis = inverse_rotate(shape->rotation, direction), position = to_dvec3(shape->position);
        sunder_vec3 *points = su_copy(memory, shape->points, shape->point_count, sizeof *points);
        TRY(ALLOCATED(shape->points = points));
        for (uint32_t i = 0; i < shape->point_count; i++)
            points[i] =
                to_vec3(add_scaled(to_dvec3(points[i]), axis, (ratio - 1) * dot(to_dvec3(points[i]), axis)));
        shape->position = to_vec3(add_scaled(position, direction, (ratio - 1) * dot(position, direction)));
        dvec3 factors = add_scaled(splat(1), mul(axis, axis), ratio - 1);
        shape->half_extents = to_vec3(mul(to_dvec3(shape->half_extents), factors));
    }
    return SUNDER_OK;
}

// Gives each body its merged bone's name, and turns its shapes and constraints into that bone's axes.
static sunder_result link_asset_to_leader(physics_merge *physics, const merge_input *input,
                                          sunder_physics_asset_desc *asset)
{
    arena *memory = &physics->merge->scratch;
    const sunder_skeleton *skeleton = input->part->skeleton;
    TRY(DUPLICATE(memory, asset->bodies, asset->body_count));
    TRY(DUPLICATE(memory, asset->constraints, asset->constraint_count));
    for (uint32_t i = 0; i < 2 * asset->constraint_count; i++) {
        sunder_bone_constraint *constraint = (sunder_bone_constraint *)&asset->constraints[i / 2];
        const sunder_bone_link *link =
            &input->bones[sunder_skeleton_find(skeleton, asset->bodies[constraint->bodies[i % 2]].bone)];
        if (!is_link_rotated(link))
            continue;
        constraint->positions[i % 2] =
            to_vec3(rotate(link->rotation, to_dvec3(constraint->positions[i % 2])));
        constraint->rotations[i % 2] = quat_mul(link->rotation, constraint->rotations[i % 2]);
    }
    for (uint32_t i = 0; i < asset->body_count; i++) {
        sunder_bone_body *body = (sunder_bone_body *)&asset->bodies[i];
        const sunder_bone_link *link = &input->bones[sunder_skeleton_find(skeleton, body->bone)];
        const char *name = physics->merge->merged->skeleton->info.bones[link->bone].name;
        physics->reshaped |= is_link_rotated(link) || strcmp(name, body->bone) != 0;
        body->bone = name;
        TRY(DUPLICATE(memory, body->shapes, body->shape_count));
        for (uint32_t k = 0; is_link_rotated(link) && k < body->shape_count; k++) {
            sunder_bone_shape *shape = (sunder_bone_shape *)&body->shapes[k];
            shape->position = to_vec3(rotate(link->rotation, to_dvec3(shape->position)));
            shape->rotation = quat_mul(link->rotation, shape->rotation);
        }
    }
    return SUNDER_OK;
}

// Moves each constraint to where the leader has that joint, and stretches each body towards the first of its
// constraints that moves.
static sunder_result fit_asset_to_leader(physics_merge *physics, const merge_input *input,
                                         sunder_physics_asset_desc *asset)
{
    arena *memory = &physics->merge->scratch;
    sunder_bone_body *bodies = su_copy(memory, asset->bodies, asset->body_count, sizeof *bodies);
    sunder_bone_constraint *constraints =
        su_copy(memory, asset->constraints, asset->constraint_count, sizeof *constraints);
    TRY(ALLOCATED(bodies && constraints));
    const sunder_skeleton *skeleton = input->part->skeleton;
    const sunder_physics_asset_desc *source = sunder_physics_asset_get_desc(input->part->physics);
    for (uint32_t i = 0; i < asset->constraint_count; i++) {
        sunder_bone_constraint *constraint = &constraints[i];
        uint32_t bone = sunder_skeleton_find(skeleton, source->bodies[constraint->bodies[0]].bone);
        dvec3 pivot = rotate(input->bones[bone].rotation,
                             pivot_at_rest(skeleton, source, &source->constraints[i])),
              leader_pivot = pivot_at_rest(physics->merge->merged->skeleton, asset, constraint);
        double ratio = length(pivot) == 0 ? 0 : length(leader_pivot) / length(pivot);
        if (ratio == 0 || fabs(ratio - 1) <= FIT_TOLERANCE)
            continue;
        physics->reshaped = true;
        constraint->positions[0] = to_vec3(add(to_dvec3(constraint->positions[0]), sub(leader_pivot, pivot)));
        if (bodies[constraint->bodies[0]].shapes == asset->bodies[constraint->bodies[0]].shapes)
            TRY(stretch_shapes(memory, &bodies[constraint->bodies[0]], normalize(pivot),
                               clamp(ratio, 0.25, 4)));
    }
    asset->bodies = bodies;
    asset->constraints = constraints;
    return SUNDER_OK;
}

// Adds a body, or adds its shapes to the body that its bone already has. `index` gets the merged body.
static sunder_result merge_body(physics_merge *physics, const sunder_bone_body *body, uint32_t *index)
{
    merge_state *merge = physics->merge;
    *index = 0;
    while (*index < physics->bodies.count && strcmp(physics->bodies.items[*index].bone, body->bone) != 0)
        ++*index;
    if (*index == physics->bodies.count)
        return PUSH(&merge->scratch, &physics->bodies, *body);
    sunder_bone_body *first = &physics->bodies.items[*index];
    const char *differing = first->mass != body->mass                    ? "mass"
                            : first->friction != body->friction          ? "friction"
                            : first->restitution != body->restitution    ? "restitution"
                            : strcmp(first->profile, body->profile) != 0 ? "collision profile"
                                                                         : NULL;
    if (differing)
        WARN(merge->context, "the parts' bodies on \"%s\" differ in %s; the first one's is kept", body->bone,
             differing);
    sunder_bone_shape *shapes;
    TRY(ALLOCATE(&merge->scratch, shapes, (size_t)first->shape_count + body->shape_count));
    memcpy(shapes + first->shape_count, body->shapes, body->shape_count * sizeof *shapes);
    first->shapes = memcpy(shapes, first->shapes, first->shape_count * sizeof *shapes);
    first->shape_count += body->shape_count;
    return SUNDER_OK;
}

// Maps a pair to the merged bodies, and returns a key that does not depend on their order.
static uint64_t remap_body_pair(uint32_t bodies[2], const uint32_t *body_map)
{
    bodies[0] = body_map[bodies[0]];
    bodies[1] = body_map[bodies[1]];
    return pair_key(min_u32(bodies[0], bodies[1]), max_u32(bodies[0], bodies[1]));
}

static sunder_result merge_asset(physics_merge *physics, const merge_input *input)
{
    arena *memory = &physics->merge->scratch;
    sunder_physics_asset_desc asset = *sunder_physics_asset_get_desc(input->part->physics);
    uint32_t *body_map;
    TRY(link_asset_to_leader(physics, input, &asset));
    TRY(fit_asset_to_leader(physics, input, &asset));
    TRY(ALLOCATE(memory, body_map, asset.body_count));
    TRY(map_reserve(memory, &physics->constraints_seen, asset.constraint_count));
    TRY(map_reserve(memory, &physics->pairs_seen, asset.ignored_pair_count));
    for (uint32_t i = 0; i < asset.body_count; i++)
        TRY(merge_body(physics, &asset.bodies[i], &body_map[i]));
    for (uint32_t i = 0; i < asset.constraint_count; i++) {
        sunder_bone_constraint constraint = asset.constraints[i];
        uint32_t index = *map_at_or(&physics->constraints_seen, remap_body_pair(constraint.bodies, body_map),
                                    physics->constraints.count);
        if (index == physics->constraints.count)
            TRY(PUSH(memory, &physics->constraints, constraint));
        const sunder_bone_constraint *kept = &physics->constraints.items[index];
        if (!same_point(to_dvec3(kept->lowest), to_dvec3(constraint.lowest)) ||
            !same_point(to_dvec3(kept->highest), to_dvec3(constraint.highest)))
            WARN(physics->merge->context,
                 "the parts' constraints between \"%s\" and \"%s\" differ in their limits; the first one's "
                 "are kept",
                 physics->bodies.items[constraint.bodies[0]].bone,
                 physics->bodies.items[constraint.bodies[1]].bone);
    }
    for (uint32_t i = 0; i < asset.ignored_pair_count; i++) {
        sunder_body_pair pair = asset.ignored_pairs[i];
        if (map_add(&physics->pairs_seen, remap_body_pair(pair.bodies, body_map)))
            TRY(PUSH(memory, &physics->pairs, pair));
    }
    return SUNDER_OK;
}

sunder_result su_merge_physics(merge_state *merge)
{
    physics_merge physics = {.merge = merge};
    const sunder_physics_asset *first = NULL;
    uint32_t asset_count = 0;
    for (const merge_input *input = merge->inputs; input < merge->inputs + merge->input_count; input++) {
        const merge_input *first_user = merge->inputs;
        while (first_user->part->physics != input->part->physics)
            first_user++;
        if (!input->part->physics || first_user != input)
            continue;
        first = asset_count++ ? first : input->part->physics;
        TRY(merge_asset(&physics, input));
    }
    if (asset_count <= 1 && !physics.reshaped)
        return sunder_part_set_physics(merge->context, merge->merged, first);
    const sunder_physics_asset_desc *settings = sunder_physics_asset_get_desc(first);
    sunder_physics_asset_desc desc = {physics.bodies.items, physics.constraints.items, physics.pairs.items,
                                      physics.bodies.count, physics.constraints.count, physics.pairs.count,
                                      settings->iterations, settings->spin_damping};
    return su_create_part_physics(merge->context, merge->merged, &desc);
}
