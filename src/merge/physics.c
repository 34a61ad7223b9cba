// Unites the members' physics assets, each fitted to the leader's proportions.
#include "merge/merge.h"

// A bone is as long as the leader's if they agree to this share.
#define FIT_TOLERANCE 0.01

typedef struct physics_union {
    merger *work;
    ARRAY(sunder_bone_body) bodies;
    ARRAY(sunder_bone_constraint) constraints;
    ARRAY(sunder_body_pair) pairs;
    map pairs_seen, constraints_seen;
    bool reshaped;
} physics_union;

// Where a constraint's second end lies in its first body's frame, at rest.
static dvec3 pivot_at_rest(const sunder_skeleton *skeleton, const sunder_physics_asset_desc *asset,
                           const sunder_bone_constraint *link)
{
    transform frames[2];
    for (int i = 0; i < 2; i++)
        frames[i] = rigid_part_of_matrix(
            &skeleton->info
                 .rest_matrices[sunder_skeleton_find(skeleton, asset->bodies[link->bodies[i]].bone)]);
    return inverse_transform_point(&frames[0], transform_point(&frames[1], to_dvec3(link->positions[1])));
}

// Makes shapes longer by `ratio` along a unit direction.
static sunder_result stretch_shapes(arena *memory, sunder_bone_body *body, dvec3 way, double ratio)
{
    sunder_bone_shape *shapes = su_copy(memory, body->shapes, body->shape_count, sizeof *shapes);
    TRY(ALLOCATED(body->shapes = shapes));
    for (sunder_bone_shape *shape = shapes; shape < shapes + body->shape_count; shape++) {
        dvec3 within = rotate(quat_conjugate(shape->rotation), way);
        sunder_vec3 *points = su_copy(memory, shape->points, shape->point_count, sizeof *points);
        TRY(ALLOCATED(shape->points = points));
        for (uint32_t i = 0; i < shape->point_count; i++)
            points[i] = to_vec3(
                add_scaled(to_dvec3(points[i]), within, (ratio - 1) * dot(to_dvec3(points[i]), within)));
        shape->position = to_vec3(
            add_scaled(to_dvec3(shape->position), way, (ratio - 1) * dot(to_dvec3(shape->position), way)));
        shape->half_extents =
            to_vec3(mul(to_dvec3(shape->half_extents), add_scaled(splat(1), mul(within, within), ratio - 1)));
    }
    return SUNDER_OK;
}

// Moves each constraint to where the leader has that joint, and stretches a body to reach the first that it
// carries.
static sunder_result fit_asset(physics_union *join, const sunder_part *part, sunder_physics_asset_desc *asset)
{
    arena *memory = &join->work->scratch;
    sunder_bone_body *bodies = su_copy(memory, asset->bodies, asset->body_count, sizeof *bodies);
    sunder_bone_constraint *links =
        su_copy(memory, asset->constraints, asset->constraint_count, sizeof *links);
    TRY(ALLOCATED(bodies && links));
    for (sunder_bone_constraint *link = links; link < links + asset->constraint_count; link++) {
        dvec3 own = pivot_at_rest(part->skeleton, asset, link),
              leading = pivot_at_rest(join->work->made->skeleton, asset, link);
        if (length(own) == 0 || length(leading) == 0 ||
            fabs(length(leading) / length(own) - 1) <= FIT_TOLERANCE)
            continue;
        join->reshaped = true;
        link->positions[0] = to_vec3(add(to_dvec3(link->positions[0]), sub(leading, own)));
        if (bodies[link->bodies[0]].shapes == asset->bodies[link->bodies[0]].shapes)
            TRY(stretch_shapes(memory, &bodies[link->bodies[0]], normalize(own),
                               clamp(length(leading) / length(own), 0.25, 4)));
    }
    asset->bodies = bodies;
    asset->constraints = links;
    return SUNDER_OK;
}

static sunder_result join_body(physics_union *join, const sunder_bone_body *body, uint32_t *index)
{
    merger *work = join->work;
    for (*index = 0; *index < join->bodies.count && strcmp(join->bodies.items[*index].bone, body->bone) != 0;)
        ++*index;
    if (*index == join->bodies.count)
        return PUSH(&work->scratch, &join->bodies, *body);
    sunder_bone_body *first = &join->bodies.items[*index];
    const char *differing = first->mass != body->mass                    ? "mass"
                            : first->friction != body->friction          ? "friction"
                            : first->restitution != body->restitution    ? "restitution"
                            : strcmp(first->profile, body->profile) != 0 ? "collision profile"
                                                                         : NULL;
    if (differing)
        WARN(work->context, "the parts' bodies on \"%s\" differ in %s; the first one's is kept", body->bone,
             differing);
    sunder_bone_shape *shapes;
    TRY(ALLOCATE(&work->scratch, shapes, (size_t)first->shape_count + body->shape_count));
    memcpy(shapes + first->shape_count, body->shapes, body->shape_count * sizeof *shapes);
    first->shapes = memcpy(shapes, first->shapes, first->shape_count * sizeof *shapes);
    first->shape_count += body->shape_count;
    return SUNDER_OK;
}

// Renumbers a pair, and gives a key that is the same either way round.
static uint64_t renumber(uint32_t bodies[2], const uint32_t *places)
{
    bodies[0] = places[bodies[0]];
    bodies[1] = places[bodies[1]];
    return pair_key(min_u32(bodies[0], bodies[1]), max_u32(bodies[0], bodies[1]));
}

static sunder_result join_asset(physics_union *join, const sunder_part *part)
{
    arena *memory = &join->work->scratch;
    sunder_physics_asset_desc asset = *sunder_physics_asset_get_desc(part->physics);
    uint32_t *places;
    TRY(fit_asset(join, part, &asset));
    TRY(ALLOCATE(memory, places, asset.body_count));
    TRY(map_reserve(memory, &join->constraints_seen, asset.constraint_count));
    TRY(map_reserve(memory, &join->pairs_seen, asset.ignored_pair_count));
    for (uint32_t i = 0; i < asset.body_count; i++)
        TRY(join_body(join, &asset.bodies[i], &places[i]));
    for (uint32_t i = 0; i < asset.constraint_count; i++) {
        sunder_bone_constraint link = asset.constraints[i];
        uint32_t known =
            *map_at_or(&join->constraints_seen, renumber(link.bodies, places), join->constraints.count);
        if (known == join->constraints.count)
            TRY(PUSH(memory, &join->constraints, link));
        const sunder_bone_constraint *kept = &join->constraints.items[known];
        if (!same_point(to_dvec3(kept->lowest), to_dvec3(link.lowest)) ||
            !same_point(to_dvec3(kept->highest), to_dvec3(link.highest)))
            WARN(join->work->context,
                 "the parts' constraints between \"%s\" and \"%s\" differ in their limits; the first one's "
                 "are kept",
                 join->bodies.items[link.bodies[0]].bone, join->bodies.items[link.bodies[1]].bone);
    }
    for (uint32_t i = 0; i < asset.ignored_pair_count; i++) {
        sunder_body_pair pair = asset.ignored_pairs[i];
        if (map_add(&join->pairs_seen, renumber(pair.bodies, places)))
            TRY(PUSH(memory, &join->pairs, pair));
    }
    return SUNDER_OK;
}

sunder_result su_unite_physics(merger *work)
{
    physics_union join = {.work = work};
    const sunder_physics_asset *first = NULL;
    uint32_t taken = 0;
    for (const merge_member *own = work->members; own < work->members + work->member_count; own++) {
        const merge_member *twin = work->members;
        while (twin->part->physics != own->part->physics)
            twin++;
        if (!own->part->physics || twin != own)
            continue;
        first = taken++ ? first : own->part->physics;
        TRY(join_asset(&join, own->part));
    }
    if (taken <= 1 && !join.reshaped)
        return sunder_part_set_physics(work->context, work->made, first);
    sunder_physics_asset_desc desc = *sunder_physics_asset_get_desc(first);
    desc.bodies = join.bodies.items;
    desc.body_count = join.bodies.count;
    desc.constraints = join.constraints.items;
    desc.constraint_count = join.constraints.count;
    desc.ignored_pairs = join.pairs.items;
    desc.ignored_pair_count = join.pairs.count;
    return su_give_physics(work->context, work->made, &desc);
}
