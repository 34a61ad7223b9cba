// Plain bodies.
#include "geometry/shapes.h"
#include "world/world.h"

// Without it a ball would roll for ever.
#define ROLLING_DAMPING 1.5f

void sunder_prop_desc_init(sunder_prop_desc *desc, size_t size)
{
    sunder_prop_desc defaults = {.motion = SUNDER_MOTION_DYNAMIC,
                                 .transform = sunder_transform_at(0, 0, 0),
                                 .mass = 1,
                                 .friction = 0.7f,
                                 .restitution = 0.1f};
    su_write_sized(desc, size, &defaults, sizeof defaults);
}

// A capsule or a hull has the inertia of its box.
static sunder_mass mass_of(const piece *own, uint32_t kind)
{
    sunder_mass mass = su_box_mass(own->bounds, own->mass);
    mass.inertia = narrow(scale(widen(mass.inertia), kind == SUNDER_SHAPE_SPHERE ? 0.6 : 1));
    return mass;
}

static sunder_result embody_prop(sunder_context *context, sunder_world *world, const sunder_prop_desc *desc,
                                 const sunder_shape_desc *shape, piece *own)
{
    bool dynamic = desc->motion == SUNDER_MOTION_DYNAMIC;
    sunder_profile profile;
    TRY(su_find_profile(context, world,
                        desc->profile ? desc->profile
                        : dynamic     ? "prop"
                                      : "world",
                        &profile));
    TRY(su_measure_shape(context, shape, &own->bounds));
    own->tag = desc->tag;
    own->scale = desc->transform.scale;
    own->mass = dynamic ? desc->mass : 0;
    own->bounds = (box){scale(own->bounds.min, own->scale), scale(own->bounds.max, own->scale)};
    own->centre = dynamic ? box_centre(own->bounds) : splat(0);
    own->pose = own->before = (transform){desc->transform.position, desc->transform.rotation, 1};
    own->velocity.linear = desc->velocity;
    TRY(ALLOCATED(own->shape = PHYSICS(world, create_shape, shape)));
    sunder_body_desc body = {
        .size = sizeof body,
        .motion = desc->motion,
        .children = &(sunder_child){own->shape, {0, 0, 0}, NO_TURN, (float)own->scale, 0},
        .child_count = 1,
        .mass = mass_of(own, shape->kind),
        .state = {own->pose.position, own->pose.rotation, narrow(desc->velocity), {0, 0, 0}, true},
        .friction = desc->friction,
        .restitution = desc->restitution,
        .spin_damping = ROLLING_DAMPING,
        .channel = profile.channel,
        .ignores = profile.ignores,
        .fast = dynamic,
        .user = own};
    REQUIRE(context, (own->body = su_take_body(world, &body)), "the physics has no room for another body");
    TRY(world->desc.snow && own->state != PIECE_FIXED ? su_give_footing(world, own, shape) : SUNDER_OK);
    return su_reserve_ids(world, 1);
}

sunder_result sunder_world_add_prop(sunder_context *context, sunder_world *world,
                                    const sunder_prop_desc *desc, sunder_prop_id *prop)
{
    REQUIRE(context, context && world && desc, "sunder_world_add_prop: an argument is NULL");
    sunder_prop_desc options = sunder_prop_desc_default();
    sunder_shape_desc shape = sunder_shape_desc_default();
    TRY(su_read_sized(context, "sunder_prop_desc", &options, sizeof options, desc));
    REQUIRE(context, options.shape, "the prop's shape is NULL");
    TRY(su_read_sized(context, "sunder_shape_desc", &shape, sizeof shape, options.shape));
    TRY(su_check_transform(context, &options.transform));
    REQUIRE(context, options.motion <= SUNDER_MOTION_DYNAMIC, "motion is %u, which is not a sunder_motion",
            options.motion);
    REQUIRE(context, options.mass >= 1e-12 && options.mass <= 1e15,
            "the prop's mass is %g; it must be from 1e-12 to 1e15", options.mass);
    REQUIRE(context, length(options.velocity) <= FASTEST,
            "the prop's velocity must be finite, and at most %g m/s", FASTEST);
    REQUIRE(context,
            options.friction >= 0 && options.friction <= 1e3 && options.restitution >= 0 &&
                options.restitution <= 1,
            "the prop's friction must be from 0 to 1000, and its restitution from 0 to 1");
    begin_call(context, world);
    piece *made =
        su_new_piece(world, NULL, options.motion == SUNDER_MOTION_STATIC ? PIECE_FIXED : PIECE_AWAKE);
    TRY(finish(context, ALLOCATED(made)));
    sunder_result result = embody_prop(context, world, &options, &shape, made);
    if (result != SUNDER_OK) {
        su_remove_piece(world, made);
        return finish(context, result);
    }
    sunder_prop_id id = su_register(world, ENTRY_PROP, made);
    if (prop)
        *prop = id;
    return SUNDER_OK;
}

sunder_body_id sunder_world_prop(const sunder_world *world, sunder_prop_id prop, sunder_transform *result)
{
    const piece *own = su_look_up(world, ENTRY_PROP, prop);
    if (own && result) {
        *result = su_shown_pose(world, own);
        result->scale = own->scale;
    }
    return own ? own->body : 0;
}
