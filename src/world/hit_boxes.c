// The bodies of a character's physics asset.
#include "geometry/shapes.h"
#include "world/performer.h"

// Engines lose their grip on a joint whose body spins too easily. So this share of a body's mass counts once
// more, as far out as its furthest joint or corner.
#define OUTLYING_SHARE 0.3

static double furthest_reach(const performer *own, uint32_t index)
{
    const piece *body = own->boxes[index].own;
    double reach = size_of(body) / 2;
    for (uint32_t i = 0; i < 2 * own->asset.constraint_count; i++) {
        const sunder_bone_constraint *link = &own->asset.constraints[i / 2];
        if (link->bodies[i % 2] == index)
            reach =
                greater(reach, length(add_scaled(body->centre, widen(link->positions[i % 2]), -body->scale)));
    }
    return reach;
}

static sunder_body_desc describe_box(const performer *own, uint32_t index)
{
    const sunder_bone_body *source = &own->asset.bodies[index];
    const hit_box *part = &own->boxes[index];
    piece *body = part->own;
    bool limp = own->view.is_ragdoll;
    dvec3 centre = limp ? box_centre(body->bounds) : splat(0);
    body->velocity.linear = velocity_of(body, place(&body->pose, centre));
    body->centre = centre;
    body->mass = limp ? source->mass * square(body->scale) * body->scale : 0;
    sunder_mass mass = su_box_mass(body->bounds, body->mass);
    mass.inertia = narrow(
        add(widen(mass.inertia), splat(OUTLYING_SHARE * body->mass * square(furthest_reach(own, index)))));
    return (sunder_body_desc){.size = sizeof(sunder_body_desc),
                              .motion = limp ? SUNDER_MOTION_DYNAMIC : SUNDER_MOTION_KINEMATIC,
                              .children = own->children.items + part->first_child,
                              .child_count = part->child_count,
                              .mass = mass,
                              .state = body_state_of(body),
                              .friction = source->friction,
                              .restitution = source->restitution,
                              .spin_damping = own->asset.spin_damping,
                              .channel = part->profile.channel,
                              .ignores = part->profile.ignores,
                              .reports_contacts = true,
                              .user = body};
}

static void ignore_pair(sunder_world *world, const performer *own, const uint32_t pair[2])
{
    if (own->bodies[pair[0]] && own->bodies[pair[1]])
        PHYSICS(world, ignore_pair, own->bodies[pair[0]], own->bodies[pair[1]], true);
}

void su_embody_hit_boxes(sunder_world *world, performer *own)
{
    for (uint32_t i = 0; i < own->asset.body_count; i++) {
        piece *body = own->boxes[i].own;
        if (own->boxes[i].gone)
            continue;
        su_release_body(world, body);
        su_set_state(world, body, PIECE_AWAKE);
        sunder_body_desc desc = describe_box(own, i);
        attempt(world, ALLOCATED(own->bodies[i] = body->body = su_take_body(world, &desc)));
    }
    for (uint32_t i = 0; own->view.is_ragdoll && i < own->asset.constraint_count; i++)
        ignore_pair(world, own, own->asset.constraints[i].bodies);
    for (uint32_t i = 0; own->view.is_ragdoll && i < own->asset.ignored_pair_count; i++)
        ignore_pair(world, own, own->asset.ignored_pairs[i].bodies);
}

// A cut never gives a body more shapes than it began with. If the engine cannot make one, the old ones stay.
static sunder_result shape_box(sunder_world *world, performer *own, const sunder_bone_body *source,
                               hit_box *made)
{
    double size = own->view.transform.scale;
    sunder_child *children = own->children.items + made->first_child;
    world->children.count = 0;
    TRY(RESERVE(&world->memory, &world->children, source->shape_count));
    sunder_child *fresh = world->children.items;
    uint32_t count = 0;
    for (const sunder_bone_shape *shape = source->shapes; count < source->shape_count; shape++, count++) {
        sunder_shape_desc desc = desc_of_shape(shape);
        fresh[count] =
            (sunder_child){su_create_shape(&world->physics, &desc),
                           narrow(scale(widen(shape->position), size)), shape->rotation, (float)size, 0};
        if (!fresh[count].shape)
            break;
    }
    bool whole = count == source->shape_count;
    for (uint32_t i = 0; i < (whole ? made->child_count : count); i++)
        PHYSICS(world, destroy_shape, (whole ? children : fresh)[i].shape);
    TRY(ALLOCATED(whole));
    memcpy(children, fresh, (made->child_count = count) * sizeof *fresh);
    made->own->bounds = place_box(&(transform){splat(0), NO_TURN, size}, su_body_bounds(source));
    return SUNDER_OK;
}

static sunder_result make_box(sunder_world *world, performer *own, const sunder_bone_body *source,
                              hit_box *made)
{
    made->bone = sunder_skeleton_find(own->part->skeleton, source->bone);
    made->first_child = own->children.count;
    TRY(su_find_profile(world->context, world, source->profile, &made->profile));
    TRY(EXTEND(&own->memory, &own->children, source->shape_count));
    TRY(ALLOCATED(made->own = su_new_piece(world, NULL, PIECE_AWAKE)));
    made->own->bone = made->bone;
    made->own->scale = own->view.transform.scale;
    made->own->pose = made->own->before = frame_in_world(own, made->bone);
    return shape_box(world, own, source, made);
}

sunder_result su_make_hit_boxes(sunder_world *world, performer *own)
{
    if (!own->part->physics)
        return SUNDER_OK;
    const sunder_physics_asset_desc *source = sunder_physics_asset_get_desc(own->part->physics);
    TRY(ALLOCATE_ZERO(&own->memory, own->boxes, source->body_count));
    TRY(ALLOCATE_ZERO(&own->memory, own->bodies, source->body_count));
    TRY(ALLOCATE_ZERO(&own->memory, own->joints, source->constraint_count));
    TRY(ALLOCATE(&own->memory, own->rides, own->part->skeleton->info.bone_count));
    own->asset = *source;
    own->fitted = su_share_physics(own->part->physics);
    own->view.bodies = own->bodies;
    for (uint32_t i = 0; i < source->body_count; i++) {
        TRY(make_box(world, own, &source->bodies[i], &own->boxes[i]));
        own->boxes[i].own->tag = own->tag;
    }
    su_embody_hit_boxes(world, own);
    REQUIRE(world->context, world->outcome == SUNDER_OK, "the physics has no room for another body");
    return SUNDER_OK;
}

void su_destroy_hit_boxes(sunder_world *world, performer *own)
{
    su_destroy_joints(world, own);
    for (uint32_t i = 0; i < own->asset.body_count; i++)
        if (own->boxes[i].own)
            su_remove_piece(world, own->boxes[i].own);
    for (uint32_t i = 0; i < own->asset.body_count; i++)
        for (uint32_t k = 0; k < own->boxes[i].child_count; k++)
            PHYSICS(world, destroy_shape, own->children.items[own->boxes[i].first_child + k].shape);
    sunder_physics_asset_destroy(own->fitted);
}

static void take_away(sunder_world *world, performer *own, uint32_t index)
{
    for (uint32_t i = 0; i < own->asset.constraint_count; i++) {
        const uint32_t *ends = own->asset.constraints[i].bodies;
        if (own->joints[i] && (ends[0] == index || ends[1] == index)) {
            PHYSICS(world, destroy_joint, own->joints[i]);
            own->joints[i] = 0;
        }
    }
    // Its body's id will name another.
    for (uint32_t i = 0; own->bodies[index] && i < own->asset.body_count; i++)
        if (own->bodies[i] && i != index)
            PHYSICS(world, ignore_pair, own->bodies[i], own->bodies[index], false);
    su_release_body(world, own->boxes[index].own);
    own->bodies[index] = 0;
}

static bool has_same_hull(const sunder_bone_body *a, const sunder_bone_body *b)
{
    return a->mass == b->mass && a->shape_count == b->shape_count &&
           a->shapes->point_count == b->shapes->point_count &&
           (!a->shapes->point_count || memcmp((const void *)a->shapes->points, b->shapes->points,
                                              a->shapes->point_count * sizeof(sunder_vec3)) == 0);
}

// Takes up the character's physics asset. Returns whether a body must be made anew for it.
static bool refit_hit_boxes(sunder_world *world, performer *own)
{
    sunder_physics_asset *latest = own->character->info.part->physics;
    const sunder_physics_asset_desc *desc = sunder_physics_asset_get_desc(latest);
    bool changes = false;
    for (uint32_t i = 0; latest != own->fitted && i < desc->body_count; i++) {
        if (has_same_hull(&desc->bodies[i], &own->asset.bodies[i]))
            continue;
        take_away(world, own, i);
        attempt(world, shape_box(world, own, &desc->bodies[i], &own->boxes[i]));
        changes = true;
    }
    su_share_physics(latest);
    sunder_physics_asset_destroy(own->fitted);
    own->fitted = latest;
    own->asset = *desc;
    return changes;
}

void su_match_hit_boxes(sunder_world *world, performer *own)
{
    if (own->view.is_ragdoll)
        su_read_ragdoll(world, own, false);
    bool grows = refit_hit_boxes(world, own);
    for (uint32_t i = 0; i < own->asset.body_count; i++) {
        hit_box *part = &own->boxes[i];
        bool gone = sunder_character_is_gone(own->character, part->bone);
        if (gone && !part->gone)
            take_away(world, own, i);
        if (part->gone && !gone) {
            part->own->pose = part->own->before = frame_in_world(own, part->bone);
            part->own->velocity = (six){0};
            grows = true;
        }
        part->gone = gone;
    }
    if (grows) {
        su_destroy_joints(world, own);
        (own->view.is_ragdoll ? su_go_limp : su_embody_hit_boxes)(world, own);
    } else if (own->view.is_ragdoll) {
        su_seat_bones(own);
    }
}

void su_steer_hit_boxes(sunder_world *world, performer *own, bool jump)
{
    double seconds = world->desc.step_seconds * greater_index(world->steps_left, 1);
    for (uint32_t i = 0; i < own->asset.body_count; i++) {
        piece *body = own->boxes[i].own;
        if (!body->body)
            continue;
        transform goal = frame_in_world(own, own->boxes[i].bone);
        if (jump || length(sub(goal.position, body->pose.position)) > FASTEST * seconds)
            body->pose = body->before = goal;
        body->velocity = motion_between(&body->pose, &goal, seconds);
        sunder_body_state state = body_state_of(body);
        state.awake = six_dot(body->velocity, body->velocity) > 0;
        PHYSICS(world, set_state, body->body, &state);
    }
}
