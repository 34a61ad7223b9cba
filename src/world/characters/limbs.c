// Limbs as debris. A new limb begins with an avoidance phase, in which it passes through other loose bodies.
#include "world/characters/characters.h"

// A limb looks for the ground this many steps ahead, and this many metres below itself.
#define GROUND_STEPS_AHEAD 2
#define GROUND_MARGIN 0.02

// It looks past at most this many bodies that are not ground.
#define MAX_GROUND_RAYS 4

static void release_world_limb(sunder_world *world, world_piece *piece)
{
    world_limb *limb = piece->limb;
    su_destroy_limb_shapes(world, limb);
    su_destroy_limb_cloth(world, limb);
    sunder_limb_release(limb->source);
    DROP_WHERE(world->characters->limbs, i, world->characters->limbs.items[i] == piece);
    limb->source = NULL;
}

static bool limb_is_debris(const world_piece *piece)
{
    return !piece->limb->avoiding;
}

static const sunder_profile *get_limb_profile(const world_piece *piece)
{
    return &piece->limb->profile;
}

// The piece of a limb's segment, or NULL if that has no body. A static limb has one segment.
static const world_piece *segment_piece(const world_piece *root, uint32_t index)
{
    return !root->body ? NULL : index ? limb_slot_of(root)->rig.states[index].body : root;
}

// Whether a piece is about to enter ground that only its avoidance profile ignores: any static body, or the
// top of a kinematic one that is no person.
static bool is_piece_about_to_sink(const sunder_world *world, const world_piece *piece)
{
    const world_limb *limb = piece->limb;
    uint32_t ignores = ~limb->avoidance.ignores | limb->profile.ignores | LOOSE_CHANNELS;
    dvec3 down = normalize(world->gravity), local = inverse_rotate(piece->pose.rotation, down),
          centre = centre_in_world(piece),
          from = add_scaled(centre, down, -su_limb_reach(piece, negate(local))),
          to = add_scaled(
              add_scaled(centre, piece->velocity.linear, GROUND_STEPS_AHEAD * world->desc.step_seconds), down,
              su_limb_reach(piece, local) + GROUND_MARGIN);
    sunder_ray_hit hit;
    for (int i = 0; i < MAX_GROUND_RAYS && distance_squared(from, to) > 0 &&
                    PHYSICS(world, cast_ray, from, to_vec3(sub(to, from)), ignores, &hit);
         i++) {
        sunder_body_info info = {0};
        if (hit.motion == SUNDER_MOTION_KINEMATIC && world->physics.describe_body)
            PHYSICS(world, describe_body, hit.body, &info);
        if (hit.motion == SUNDER_MOTION_STATIC ||
            (hit.motion == SUNDER_MOTION_KINEMATIC && dot(to_dvec3(hit.normal), down) < 0 && !info.upright &&
             !su_is_capsule(world, &hit)))
            return true;
        from = lerp(from, to, minimum(hit.fraction + 1.0 / MAX_GROUND_RAYS, 1));
    }
    return false;
}

static bool is_limb_about_to_sink(const sunder_world *world, const world_piece *root)
{
    for (uint32_t i = 0; i < max_u32(root->limb->source->bone_count, 1); i++)
        if (segment_piece(root, i) && is_piece_about_to_sink(world, segment_piece(root, i)))
            return true;
    return false;
}

// Lets a piece of a limb pass through each body that it overlaps until they have parted, or that body would
// be flung away. The segments of one limb have their own pairs that never collide.
static void ignore_overlapping_pieces(sunder_world *world, const world_piece *piece)
{
    const segment_state *states = limb_slot_of(piece)->rig.states;
    FOR_PIECES (other, world, PIECE_AWAKE, PIECE_ASLEEP) {
        bool is_movable = other->limb || other->character || other->mass > 0,
             is_settled =
                 other->limb == piece->limb &&
                 (other->segment >= piece->segment || states[piece->segment].ignored >> other->segment & 1);
        if (!is_settled && other->body && is_movable && su_bounds_overlap(piece, other) &&
            WORLD_PUSH(world, bodies.overlap_ignores,
                       (overlap_ignore_pair){piece, other, piece->body, other->body}))
            PHYSICS(world, ignore_pair, piece->body, other->body, true);
    }
}

void su_end_limb_avoidance(sunder_world *world, world_piece *root)
{
    root->limb->avoiding = false;
    su_create_limb_body(world, root);
    for (uint32_t i = 0; i < max_u32(root->limb->source->bone_count, 1); i++)
        if (segment_piece(root, i))
            ignore_overlapping_pieces(world, segment_piece(root, i));
}

static void start_limb(sunder_world *world, world_piece *root)
{
    su_create_limb_body(world, root);
    if (root->limb->avoiding && is_limb_about_to_sink(world, root))
        su_end_limb_avoidance(world, root);
}

// Gives a retired limb a body again. Others may have come to rest in it meanwhile, so it begins by avoiding.
static void revive_limb(sunder_world *world, world_piece *piece)
{
    piece->limb->avoiding = piece->limb->avoidance.name != NULL;
    start_limb(world, piece);
}

const piece_type su_limb_type = {release_world_limb,
                                 su_visit_limb_shapes,
                                 limb_is_debris,
                                 get_limb_profile,
                                 su_limb_reach,
                                 .create_body = revive_limb,
                                 .release_dependents = su_release_limb_segments};

limb_slot *su_take_world_limb_slot(sunder_world *world, size_t bytes)
{
    limb_slot *slot = su_take_slot(world->characters->limb_pool, bytes);
    for (; !slot && world->characters->limbs.count && bytes <= world->desc.limb_bytes;
         slot = su_take_slot(world->characters->limb_pool, bytes))
        su_remove_piece(world, world->characters->limbs.items[0]);
    return slot;
}

sunder_result su_ensure_limb_pool(sunder_world *world)
{
    if (world->characters->limb_pool)
        return SUNDER_OK;
    if (!world->characters->world_limbs)
        TRY(ALLOCATE_ZERO(&world->memory, world->characters->world_limbs, world->desc.max_limbs));
    TRY(RESERVE(&world->memory, &world->characters->limbs, world->desc.max_limbs));
    return sunder_limb_pool_create(world->context, world->desc.max_limbs, world->desc.limb_bytes,
                                   &world->characters->limb_pool);
}

// Puts a limb on top of any ground between it and `origin`. Cloth that is not simulated may hang through the
// ground, and be cut off there.
static void lift_limb_out_of_ground(const sunder_world *world, world_piece *piece, dvec3 origin)
{
    sunder_ray_hit hit;
    dvec3 reach = sub(piece->pose.position, origin);
    uint32_t ignores =
        piece->limb->profile.ignores | LOOSE_CHANNELS | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_PROP);
    if (!is_in_range(reach) || !(dot(reach, world->gravity) > 0) ||
        !PHYSICS(world, cast_ray, origin, to_vec3(reach), ignores, &hit) ||
        hit.motion != SUNDER_MOTION_STATIC || !(dot(to_dvec3(hit.normal), world->gravity) < 0))
        return;
    dvec3 normal = to_dvec3(hit.normal), down = inverse_rotate(piece->pose.rotation, negate(normal));
    double depth =
        (hit.fraction - 1) * dot(reach, normal) + su_limb_reach(piece, down) + dot(piece->centre, down);
    piece->previous_pose.position = piece->pose.position = add_scaled(piece->pose.position, normal, depth);
}

void su_add_limb(sunder_world *world, const world_limb *desc, double avoidance_seconds, uint64_t tag,
                 dvec3 origin)
{
    const sunder_limb *source = desc->source;
    world_limb *limb = world->characters->world_limbs;
    while (limb->source)
        limb++;
    *limb = (world_limb){source,
                         desc->character,
                         desc->profile,
                         .avoidance = desc->avoidance,
                         .character_key = desc->character_key,
                         .number = desc->number};
    limb->avoiding = avoidance_seconds > 0;
    limb->steps_left = (uint32_t)ceil(avoidance_seconds / world->desc.step_seconds - 1e-6);
    world_piece *piece =
        su_new_piece(world, (world_piece){&su_limb_type, .state = PIECE_AWAKE, .tag = tag, .limb = limb});
    if (!piece) {
        sunder_limb_release(source);
        limb->source = NULL;
        return;
    }
    world->characters->limbs.items[world->characters->limbs.count++] = piece;
    piece->scale = source->transform.scale;
    piece->pose = piece->previous_pose =
        (transform){source->transform.position, source->transform.rotation, 1};
    const limb_rig *rig = &slot_of_limb(source)->rig;
    for (uint32_t i = 0; i < source->bone_count; i++)
        rig->states[i] = (segment_state){.pose = translation(splat(0))};
    for (uint32_t i = 0; i < rig->cloth.vertex_count; i++)
        rig->offsets[i] = (sunder_vec3){0, 0, 0};
    bool has_shapes = su_create_limb_shapes(world, piece);
    piece->velocity =
        shift_motion((spatial_vector){to_dvec3(source->velocity), to_dvec3(source->angular_velocity)},
                     rotate(piece->pose.rotation, piece->centre));
    lift_limb_out_of_ground(world, piece, origin);
    if (desc->relaxes && world->physics.create_joint)
        su_relax_limb(piece);
    if (has_shapes)
        start_limb(world, piece);
    else
        su_remove_piece(world, piece);
}

void su_update_limb_avoidance(sunder_world *world)
{
    for (uint32_t i = 0; i < world->characters->limbs.count; i++) {
        world_piece *root = world->characters->limbs.items[i];
        root->limb->steps_left -= root->limb->steps_left > 0;
        if (root->limb->avoiding && root->body &&
            (!root->limb->steps_left || is_limb_about_to_sink(world, root)))
            su_end_limb_avoidance(world, root);
    }
}
