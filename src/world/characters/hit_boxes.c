// The bodies of a character's physics asset.
#include "geometry/shapes.h"
#include "world/characters/characters.h"

// Engines lose their grip on a joint whose body spins too easily. So this share of a body's mass counts once
// more, as far out as its furthest joint or corner.
#define OUTLYING_SHARE 0.3

static double furthest_reach(const world_character *character, uint32_t index)
{
    const world_piece *body = character->boxes[index].piece;
    double reach = size_of(body) / 2;
    for (uint32_t i = 0; i < 2 * character->asset.constraint_count; i++) {
        const sunder_bone_constraint *link = &character->asset.constraints[i / 2];
        if (link->bodies[i % 2] == index)
            reach = maximum(reach,
                            length(add_scaled(body->centre, to_dvec3(link->positions[i % 2]), -body->scale)));
    }
    return reach;
}

static sunder_body_desc describe_box(const world_character *character, uint32_t index)
{
    const sunder_bone_body *source = &character->asset.bodies[index];
    const hit_box *part = &character->boxes[index];
    world_piece *body = part->piece;
    bool is_ragdoll = character->view.is_ragdoll;
    dvec3 centre = is_ragdoll ? box_centre(body->bounds) : splat(0);
    body->velocity.linear = velocity_of(body, transform_point(&body->pose, centre));
    body->centre = centre;
    body->mass = is_ragdoll ? source->mass * square(body->scale) * body->scale : 0;
    sunder_mass mass = su_box_mass(body->bounds, body->mass);
    mass.inertia = to_vec3(add(to_dvec3(mass.inertia), splat(OUTLYING_SHARE * body->mass *
                                                             square(furthest_reach(character, index)))));
    return (sunder_body_desc){.motion = is_ragdoll ? SUNDER_MOTION_DYNAMIC : SUNDER_MOTION_KINEMATIC,
                              .children = character->children.items + part->first_child,
                              .child_count = part->child_count,
                              .mass = mass,
                              .state = body_state_of(body),
                              .friction = source->friction,
                              .restitution = source->restitution,
                              .spin_damping = character->asset.spin_damping,
                              .channel = part->profile.channel,
                              .ignores = part->profile.ignores,
                              .reports_contacts = true,
                              .user = body};
}

static void ignore_pair(sunder_world *world, const world_character *character, const uint32_t pair[2])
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

void su_create_hit_box_bodies(sunder_world *world, world_character *character)
{
    for (uint32_t i = 0; i < character->asset.body_count; i++) {
        world_piece *body = character->boxes[i].piece;
        if (character->boxes[i].gone)
            continue;
        su_release_body(world, body);
        su_set_state(world, body, PIECE_AWAKE);
        sunder_body_desc desc = describe_box(character, i);
        attempt(world, ALLOCATED(su_take_body(world, body, &desc)));
        character->bodies[i] = body->body;
    }
    su_ignore_capsule(world, character, true);
    for (uint32_t i = 0; character->view.is_ragdoll && i < character->asset.constraint_count; i++)
        ignore_pair(world, character, character->asset.constraints[i].bodies);
    for (uint32_t i = 0; character->view.is_ragdoll && i < character->asset.ignored_pair_count; i++)
        ignore_pair(world, character, character->asset.ignored_pairs[i].bodies);
}

// A cut never gives a body more shapes than it began with. If the engine cannot make one, the old ones stay.
sunder_result su_shape_hit_box(sunder_world *world, world_character *character,
                               const sunder_bone_body *source, hit_box *made)
{
    double size = character->view.transform.scale;
    sunder_child *children = character->children.items + made->first_child;
    world->children.count = 0;
    TRY(RESERVE(&world->memory, &world->children, source->shape_count));
    sunder_child *fresh = world->children.items;
    uint32_t count = 0;
    for (const sunder_bone_shape *shape = source->shapes; count < source->shape_count; shape++, count++) {
        sunder_shape_desc desc = desc_of_shape(shape);
        fresh[count] =
            (sunder_child){su_create_shape(&world->physics, &desc),
                           to_vec3(scale(to_dvec3(shape->position), size)), shape->rotation, (float)size, 0};
        if (!fresh[count].shape)
            break;
    }
    bool whole = count == source->shape_count;
    for (uint32_t i = 0; i < (whole ? made->child_count : count); i++)
        PHYSICS(world, destroy_shape, (whole ? children : fresh)[i].shape);
    TRY(ALLOCATED(whole));
    memcpy(children, fresh, (made->child_count = count) * sizeof *fresh);
    made->piece->bounds = transform_box(&(transform){splat(0), QUAT_IDENTITY, size}, su_body_bounds(source));
    return SUNDER_OK;
}

sunder_result su_visit_bone_shapes(const sunder_bone_shape *shapes, uint32_t count, double size,
                                   shape_visitor *visit, void *user)
{
    for (uint32_t i = 0; i < count; i++) {
        sunder_shape_desc shape = desc_of_shape(&shapes[i]);
        TRY(visit(user, &shape,
                  &(transform){scale(to_dvec3(shapes[i].position), size), shapes[i].rotation, size}));
    }
    return SUNDER_OK;
}

static sunder_result visit_hit_box_shapes(const sunder_world *world, const world_piece *piece,
                                          shape_visitor *visit, void *user)
{
    const world_character *character = su_look_up(world, ENTRY_CHARACTER, piece->character);
    for (uint32_t i = 0; character && i < character->asset.body_count; i++)
        if (character->boxes[i].piece == piece)
            return su_visit_bone_shapes(character->asset.bodies[i].shapes,
                                        character->asset.bodies[i].shape_count, piece->scale, visit, user);
    return SUNDER_OK;
}

static const piece_type HIT_BOX_TYPE = {.visit_shapes = visit_hit_box_shapes};

static sunder_result make_box(sunder_world *world, world_character *character, const sunder_bone_body *source,
                              hit_box *made)
{
    made->bone = sunder_skeleton_find(character->part->skeleton, source->bone);
    made->first_child = character->children.count;
    TRY(su_find_profile(world->context, world, source->profile, &made->profile));
    TRY(EXTEND(&character->memory, &character->children, source->shape_count));
    TRY(ALLOCATED(made->piece = su_new_piece(world, (world_piece){&HIT_BOX_TYPE, .state = PIECE_AWAKE})));
    made->piece->bone = made->bone;
    made->piece->scale = character->view.transform.scale;
    made->piece->pose = made->piece->before = frame_in_world(character, made->bone);
    return su_shape_hit_box(world, character, source, made);
}

sunder_result su_make_hit_boxes(sunder_world *world, world_character *character)
{
    if (!character->part->physics)
        return SUNDER_OK;
    const sunder_physics_asset_desc *source = sunder_physics_asset_get_desc(character->part->physics);
    TRY(ALLOCATE_ZERO(&character->memory, character->boxes, source->body_count));
    TRY(ALLOCATE_ZERO(&character->memory, character->bodies, source->body_count));
    TRY(ALLOCATE_ZERO(&character->memory, character->joints, source->constraint_count));
    TRY(ALLOCATE(&character->memory, character->attachments, character->part->skeleton->info.bone_count));
    character->asset = *source;
    character->fitted = su_share_physics(character->part->physics);
    character->view.bodies = character->bodies;
    for (uint32_t i = 0; i < source->body_count; i++) {
        TRY(make_box(world, character, &source->bodies[i], &character->boxes[i]));
        character->boxes[i].piece->tag = character->tag;
    }
    su_create_hit_box_bodies(world, character);
    REQUIRE(world->context, world->outcome == SUNDER_OK, "the physics has no room for another body");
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
    sunder_physics_asset_destroy(character->fitted);
}

void su_steer_hit_boxes(sunder_world *world, world_character *character, bool jump)
{
    double seconds = world->desc.step_seconds * max_u32(world->steps_left, 1);
    for (uint32_t i = 0; i < character->asset.body_count; i++) {
        world_piece *body = character->boxes[i].piece;
        if (!body->body)
            continue;
        transform goal = frame_in_world(character, character->boxes[i].bone);
        if (jump || length(sub(goal.position, body->pose.position)) > FASTEST * seconds)
            body->pose = body->before = goal;
        body->velocity = velocity_between(&body->pose, &goal, seconds);
        sunder_body_state state = body_state_of(body);
        state.awake = spatial_dot(body->velocity, body->velocity) > 0;
        PHYSICS(world, set_state, body->body, &state);
    }
}
