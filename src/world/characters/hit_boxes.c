// Creates, steers and destroys the hit boxes: the bodies of a character's physics asset.
#include "geometry/shapes.h"
#include "world/characters/characters.h"

// In metres or radians a second. Rounding alone would move a figure that stands still, and keep awake all
// that touches it.
#define MIN_HIT_BOX_SPEED 1e-3

// A joint is unstable if its body spins too easily. So this fraction of a body's mass adds to its inertia
// once more, at the distance of its furthest joint or corner.
#define EXTRA_INERTIA_FRACTION 0.3

// A hit box is built again when its bone's scale differs from its own by this fraction. It stays within the
// second factor of its size at rest.
#define SCALE_TOLERANCE 0.05
#define MIN_BONE_SCALE 0.1

// The distance from a hit box's centre to its furthest joint or corner.
static double hit_box_radius(const world_character *character, uint32_t index)
{
    const world_piece *piece = character->boxes[index].piece;
    double radius = piece_diagonal(piece) / 2;
    for (uint32_t i = 0; i < 2 * character->asset.constraint_count; i++) {
        const sunder_bone_constraint *constraint = &character->asset.constraints[i / 2];
        if (constraint->bodies[i % 2] == index)
            radius = maximum(radius, length(add_scaled(piece->centre, to_dvec3(constraint->positions[i % 2]),
                                                       -piece->scale)));
    }
    return radius;
}

// Describes a hit box's body. Also sets its piece's mass and centre, which are zero unless it is a ragdoll.
static sunder_body_desc describe_hit_box_body(const world_character *character, uint32_t index)
{
    const sunder_bone_body *source = &character->asset.bodies[index];
    const hit_box *target = &character->boxes[index];
    world_piece *piece = target->piece;
    bool is_ragdoll = character->view.is_ragdoll;
    dvec3 centre = is_ragdoll ? box_centre(piece->bounds) : splat(0);
    piece->velocity.linear = piece_velocity_at(piece, transform_point(&piece->pose, centre));
    piece->centre = centre;
    piece->mass = is_ragdoll ? source->mass * square(piece->scale) * piece->scale : 0;
    sunder_mass mass = su_box_mass(piece->bounds, piece->mass);
    mass.inertia = to_vec3(add(to_dvec3(mass.inertia), splat(EXTRA_INERTIA_FRACTION * piece->mass *
                                                             square(hit_box_radius(character, index)))));
    return (sunder_body_desc){.motion = is_ragdoll ? SUNDER_MOTION_DYNAMIC : SUNDER_MOTION_KINEMATIC,
                              .children = character->children.items + target->first_child,
                              .child_count = target->child_count,
                              .mass = mass,
                              .state = piece_body_state(piece),
                              .friction = source->friction,
                              .restitution = source->restitution,
                              .spin_damping = character->asset.spin_damping,
                              .channel = target->profile.channel,
                              .ignores = target->profile.ignores,
                              .reports_contacts = true,
                              .user = piece};
}

static void ignore_hit_box_pair(sunder_world *world, const world_character *character, const uint32_t pair[2])
{
    if (character->bodies[pair[0]] && character->bodies[pair[1]])
        PHYSICS(world, ignore_pair, character->bodies[pair[0]], character->bodies[pair[1]], true);
}

void su_ignore_capsule(sunder_world *world, const world_character *character, bool ignored)
{
    sunder_body_id capsule = body_of_handle(&character->capsule);
    for (uint32_t i = 0; capsule && i < character->asset.body_count; i++)
        if (character->boxes[i].piece->body)
            PHYSICS(world, ignore_pair, character->boxes[i].piece->body, capsule, ignored);
}

// The scale that a hit box should have: its character's, times that of its bone against the rest pose.
static double hit_box_scale(const world_character *character, uint32_t bone)
{
    affine posed = affine_from_matrix(&character->matrices[bone]),
           rest = affine_from_matrix(&character->part->skeleton->info.rest_matrices[bone]);
    double ratio =
        max_component(ellipsoid_radii(&posed)) / maximum(max_component(ellipsoid_radii(&rest)), DBL_MIN);
    return character->view.transform.scale *
           (fabs(ratio - 1) < SCALE_TOLERANCE ? 1 : clamp(ratio, MIN_BONE_SCALE, 1 / MIN_BONE_SCALE));
}

static bool needs_new_scale(const world_character *character, const hit_box *target)
{
    return !target->gone &&
           fabs(hit_box_scale(character, target->bone) / target->piece->scale - 1) > SCALE_TOLERANCE;
}

bool su_has_bone_scale_changed(const world_character *character)
{
    for (uint32_t i = 0; i < character->asset.body_count; i++)
        if (needs_new_scale(character, &character->boxes[i]))
            return true;
    return false;
}

// The hit box must have no body. If there is no memory for its new shapes, it keeps the old.
static void rescale_hit_box(sunder_world *world, world_character *character, uint32_t index)
{
    hit_box *target = &character->boxes[index];
    double before = target->piece->scale;
    target->piece->scale = hit_box_scale(character, target->bone);
    if (!track_result(world,
                      su_set_hit_box_shapes(world, character, &character->asset.bodies[index], target)))
        target->piece->scale = before;
}

void su_create_hit_box_bodies(sunder_world *world, world_character *character)
{
    for (uint32_t i = 0; i < character->asset.body_count; i++) {
        world_piece *piece = character->boxes[i].piece;
        if (character->boxes[i].gone)
            continue;
        su_release_body(world, piece);
        if (needs_new_scale(character, &character->boxes[i]))
            rescale_hit_box(world, character, i);
        su_set_piece_state(world, piece, PIECE_AWAKE);
        sunder_body_desc desc = describe_hit_box_body(character, i);
        track_result(world, ALLOCATED(su_acquire_body(world, piece, &desc)));
        character->bodies[i] = piece->body;
    }
    su_ignore_capsule(world, character, true);
    for (uint32_t i = 0; character->view.is_ragdoll && i < character->asset.constraint_count; i++)
        ignore_hit_box_pair(world, character, character->asset.constraints[i].bodies);
    for (uint32_t i = 0; character->view.is_ragdoll && i < character->asset.ignored_pair_count; i++)
        ignore_hit_box_pair(world, character, character->asset.ignored_pairs[i].bodies);
}

// A cut never gives a body more shapes than it began with, so the new ones fit in place of the old.
sunder_result su_set_hit_box_shapes(sunder_world *world, world_character *character,
                                    const sunder_bone_body *source, hit_box *target)
{
    double size = target->piece->scale;
    sunder_child *children = character->children.items + target->first_child;
    world->children.count = 0;
    TRY(RESERVE(&world->memory, &world->children, source->shape_count));
    sunder_child *created = world->children.items;
    uint32_t count = 0;
    for (const sunder_bone_shape *shape = source->shapes; count < source->shape_count; shape++, count++) {
        sunder_shape_desc desc = bone_shape_to_desc(shape);
        created[count] =
            (sunder_child){su_create_shape(&world->physics, &desc),
                           to_vec3(scale(to_dvec3(shape->position), size)), shape->rotation, (float)size, 0};
        if (!created[count].shape)
            break;
    }
    bool succeeded = count == source->shape_count;
    for (uint32_t i = 0; i < (succeeded ? target->child_count : count); i++)
        PHYSICS(world, destroy_shape, (succeeded ? children : created)[i].shape);
    TRY(ALLOCATED(succeeded));
    memcpy(children, created, (target->child_count = count) * sizeof *created);
    target->piece->bounds =
        transform_box(&(transform){splat(0), QUAT_IDENTITY, size}, su_body_bounds(source));
    return SUNDER_OK;
}

sunder_result su_visit_bone_shapes(const sunder_bone_shape *shapes, uint32_t count, double size,
                                   shape_visitor *visit, void *user)
{
    for (uint32_t i = 0; i < count; i++) {
        sunder_shape_desc shape = bone_shape_to_desc(&shapes[i]);
        TRY(visit(user, &shape,
                  &(transform){scale(to_dvec3(shapes[i].position), size), shapes[i].rotation, size}));
    }
    return SUNDER_OK;
}

static sunder_result visit_hit_box_shapes(const sunder_world *world, const world_piece *piece,
                                          shape_visitor *visit, void *user)
{
    const world_character *character = su_look_up_id(world, ENTRY_CHARACTER, piece->character);
    for (uint32_t i = 0; character && i < character->asset.body_count; i++)
        if (character->boxes[i].piece == piece)
            return su_visit_bone_shapes(character->asset.bodies[i].shapes,
                                        character->asset.bodies[i].shape_count, piece->scale, visit, user);
    return SUNDER_OK;
}

static const piece_type HIT_BOX_TYPE = {.visit_shapes = visit_hit_box_shapes};

static sunder_result create_hit_box(sunder_world *world, world_character *character,
                                    const sunder_bone_body *source, hit_box *target)
{
    target->bone = sunder_skeleton_find(character->part->skeleton, source->bone);
    target->first_child = character->children.count;
    TRY(su_find_profile(world->context, world, source->profile, &target->profile));
    TRY(EXTEND(&character->memory, &character->children, source->shape_count));
    world_piece prototype = {&HIT_BOX_TYPE, .state = PIECE_AWAKE, .tag = character->tag, .bone = target->bone,
                             .scale = character->view.transform.scale};
    TRY(ALLOCATED(target->piece = su_new_piece(world, prototype)));
    target->piece->pose = target->piece->previous_pose = bone_body_pose(character, target->bone);
    return su_set_hit_box_shapes(world, character, source, target);
}

sunder_result su_create_hit_boxes(sunder_world *world, world_character *character)
{
    if (!character->part->physics)
        return SUNDER_OK;
    const sunder_physics_asset_desc *source = sunder_physics_asset_get_desc(character->part->physics);
    TRY(ALLOCATE_ZERO(&character->memory, character->boxes, source->body_count));
    TRY(ALLOCATE_ZERO(&character->memory, character->bodies, source->body_count));
    TRY(ALLOCATE_ZERO(&character->memory, character->joints, source->constraint_count));
    TRY(ALLOCATE(&character->memory, character->attachments, character->part->skeleton->info.bone_count));
    character->asset = *source;
    character->physics_asset = su_retain_physics_asset(character->part->physics);
    character->view.bodies = character->bodies;
    for (uint32_t i = 0; i < source->body_count; i++)
        TRY(create_hit_box(world, character, &source->bodies[i], &character->boxes[i]));
    su_create_hit_box_bodies(world, character);
    REQUIRE(world->context, world->call_result == SUNDER_OK, "the physics has no room for another body");
    return SUNDER_OK;
}

void su_destroy_hit_boxes(sunder_world *world, world_character *character)
{
    for (uint32_t i = 0; i < character->asset.body_count; i++)
        if (character->boxes[i].piece)
            su_remove_piece(world, character->boxes[i].piece);
    for (uint32_t i = 0; i < character->asset.body_count; i++)
        for (uint32_t k = 0; k < character->boxes[i].child_count; k++)
            PHYSICS(world, destroy_shape,
                    character->children.items[character->boxes[i].first_child + k].shape);
    sunder_physics_asset_destroy(character->physics_asset);
}

void su_steer_hit_boxes(sunder_world *world, world_character *character, bool jump)
{
    double seconds = world->desc.step_seconds * max_u32(world->steps_left, 1);
    for (uint32_t i = 0; i < character->asset.body_count; i++) {
        world_piece *piece = character->boxes[i].piece;
        if (!piece->body)
            continue;
        transform goal = bone_body_pose(character, character->boxes[i].bone);
        if (jump || length(sub(goal.position, piece->pose.position)) > MAX_BODY_SPEED * seconds)
            piece->pose = piece->previous_pose = goal;
        piece->velocity = velocity_between(&piece->pose, &goal, seconds);
        if (spatial_dot(piece->velocity, piece->velocity) < square(MIN_HIT_BOX_SPEED))
            piece->velocity = (spatial_vector){0};
        sunder_body_state state = piece_body_state(piece);
        state.awake = spatial_dot(piece->velocity, piece->velocity) > 0;
        PHYSICS(world, set_state, piece->body, &state);
    }
}
