// Limbs as debris. A new limb begins with an avoidance phase, in which it passes through other loose bodies.
#include "geometry/shapes.h"
#include "world/characters/characters.h"

#define LIMB_FRICTION 0.8f
#define LIMB_DAMPING 1.5f

void su_create_limb_body(sunder_world *world, world_piece *piece)
{
    const world_limb *limb = piece->limb;
    const sunder_profile *profile = limb->avoiding ? &limb->avoidance : &limb->profile;
    sunder_body_desc desc = {SUNDER_MOTION_DYNAMIC,
                             limb->children,
                             limb->child_count,
                             limb->source->mass,
                             piece_body_state(piece),
                             LIMB_FRICTION,
                             0,
                             LIMB_DAMPING,
                             profile->channel,
                             profile->ignores,
                             .fast = true,
                             .user = piece};
    su_release_body(world, piece);
    su_acquire_body(world, piece, &desc);
    piece->world_bounds = transform_box(&piece->pose, piece->bounds);
    if (!piece->body)
        su_set_piece_state(world, piece, PIECE_FLYING);
}

static double limb_support_distance(const world_piece *piece, dvec3 direction)
{
    double reach = 0;
    const sunder_limb *limb = piece->limb->source;
    for (const sunder_bone_shape *shape = limb->shapes; shape < limb->shapes + limb->shape_count; shape++)
        for (uint32_t i = 0; i < shape->point_count; i++)
            reach = maximum(reach, piece->scale * dot(to_dvec3(shape->points[i]), direction));
    return reach;
}

static void release_world_limb(sunder_world *world, world_piece *piece)
{
    world_limb *limb = piece->limb;
    for (uint32_t i = 0; i < limb->child_count; i++)
        PHYSICS(world, destroy_shape, limb->children[i].shape);
    sunder_limb_release(limb->source);
    DROP_WHERE(world->characters->limbs, i, world->characters->limbs.items[i] == piece);
    limb->source = NULL;
}

static sunder_result visit_limb_shapes(const sunder_world *world, const world_piece *piece,
                                       shape_visitor *visit, void *user)
{
    (void)world;
    return su_visit_bone_shapes(piece->limb->source->shapes, piece->limb->source->shape_count, piece->scale,
                                visit, user);
}

static bool limb_is_debris(const world_piece *piece)
{
    return !piece->limb->avoiding;
}

static const sunder_profile *get_limb_profile(const world_piece *piece)
{
    return &piece->limb->profile;
}

// Gives a retired limb a body again. Others may have come to rest in it meanwhile, so it begins by avoiding.
static void revive_limb(sunder_world *world, world_piece *piece)
{
    piece->limb->avoiding = piece->limb->avoidance.name != NULL;
    su_create_limb_body(world, piece);
}

const piece_type su_limb_type = {release_world_limb, visit_limb_shapes,     limb_is_debris,
                                 get_limb_profile,   limb_support_distance, .create_body = revive_limb};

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

bool su_create_limb_shapes(sunder_world *world, world_piece *piece)
{
    world_limb *limb = piece->limb;
    const sunder_limb *source = limb->source;
    piece->mass = piece->initial_mass = source->mass.mass;
    piece->bone = source->bone;
    piece->chunk_count = 1;
    piece->bounds = transform_box(
        &(transform){splat(0), QUAT_IDENTITY, piece->scale},
        su_body_bounds(&(sunder_bone_body){.shapes = source->shapes, .shape_count = source->shape_count}));
    for (uint32_t i = 0; i < source->shape_count && limb->child_count < MAX_LIMB_SHAPES; i++) {
        sunder_shape_desc desc = bone_shape_to_desc(&source->shapes[i]);
        limb->children[limb->child_count] = (sunder_child){
            su_create_shape(&world->physics, &desc), {0, 0, 0}, QUAT_IDENTITY, (float)piece->scale, 0};
        limb->child_count += limb->children[limb->child_count].shape != 0;
    }
    return limb->child_count > 0;
}

void su_add_limb(sunder_world *world, const world_limb *desc, double avoidance_seconds, uint64_t tag)
{
    const sunder_limb *source = desc->source;
    world_limb *limb = world->characters->world_limbs;
    while (limb->source)
        limb++;
    *limb = (world_limb){source, desc->character, desc->profile, .avoidance = desc->avoidance};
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
    piece->velocity = (spatial_vector){to_dvec3(source->velocity), to_dvec3(source->angular_velocity)};
    if (su_create_limb_shapes(world, piece))
        su_create_limb_body(world, piece);
    else
        su_remove_piece(world, piece);
}

// Gives a limb its usual profile. It passes through each body that it still overlaps until they have parted,
// or that body would be flung away.
static void end_avoidance(sunder_world *world, world_piece *piece)
{
    piece->limb->avoiding = false;
    su_create_limb_body(world, piece);
    for (piece_state state = PIECE_AWAKE; piece->body && state <= PIECE_ASLEEP; state++) {
        FOR_PIECES (other, world, state) {
            bool is_movable = other->limb || other->character || other->mass > 0;
            if (other != piece && other->body && is_movable && su_bounds_overlap(piece, other) &&
                WORLD_PUSH(world, bodies.overlap_ignores,
                           (overlap_ignore_pair){piece, other, piece->body, other->body}))
                PHYSICS(world, ignore_pair, piece->body, other->body, true);
        }
    }
}

void su_update_limb_avoidance(sunder_world *world)
{
    for (uint32_t i = 0; i < world->characters->limbs.count; i++) {
        world_piece *piece = world->characters->limbs.items[i];
        piece->limb->steps_left -= piece->limb->steps_left > 0;
        if (piece->limb->avoiding && !piece->limb->steps_left && piece->body)
            end_avoidance(world, piece);
    }
}

const sunder_limb_view *sunder_world_get_limb(sunder_world *world, uint32_t index)
{
    if (!world || index >= world->characters->limbs.count)
        return NULL;
    const world_piece *piece = world->characters->limbs.items[index];
    world->characters->limb_view =
        (sunder_limb_view){piece->limb->source, su_interpolated_pose(world, piece), piece->limb->character,
                           piece->body, piece->limb->avoiding};
    world->characters->limb_view.transform.scale *= piece->scale;
    return &world->characters->limb_view;
}
