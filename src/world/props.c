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

static sunder_result check_prop(sunder_context *context, const sunder_prop_desc *desc)
{
    REQUIRE(context, desc->motion <= SUNDER_MOTION_DYNAMIC, "motion is %u, which is not a sunder_motion",
            desc->motion);
    REQUIRE(context, desc->mass >= 1e-12 && desc->mass <= 1e15,
            "the prop's mass is %g; it must be from 1e-12 to 1e15", desc->mass);
    REQUIRE(context, length(desc->velocity) <= FASTEST,
            "the prop's velocity must be finite, and at most %g m/s", FASTEST);
    REQUIRE(context,
            desc->friction >= 0 && desc->friction <= 1e3 && desc->restitution >= 0 && desc->restitution <= 1,
            "the prop's friction must be from 0 to 1000, and its restitution from 0 to 1");
    return SUNDER_OK;
}

sunder_result su_describe_prop(sunder_context *context, const sunder_world *world,
                               const sunder_prop_desc *desc, piece *own)
{
    bool dynamic = desc->motion == SUNDER_MOTION_DYNAMIC;
    TRY(check_prop(context, desc));
    TRY(su_measure_shape(context, desc->shape, &own->bounds));
    TRY(CREATE(context, own->prop));
    recipe *made = own->prop;
    *made = (recipe){made->memory, *desc->shape,   .motion = desc->motion,
                     desc->mass,   desc->friction, desc->restitution};
    made->shape.point_count *= made->shape.kind == SUNDER_SHAPE_HULL;
    TRY(made->shape.point_count ? OWN(&made->memory, made->shape.points, made->shape.point_count)
                                : SUNDER_OK);
    own->scale = desc->transform.scale;
    own->mass = dynamic ? desc->mass : 0;
    own->bounds = (box){scale(own->bounds.min, own->scale), scale(own->bounds.max, own->scale)};
    own->centre = dynamic ? box_centre(own->bounds) : splat(0);
    return su_find_profile(context, world,
                           desc->profile ? desc->profile
                           : dynamic     ? "prop"
                                         : "world",
                           &made->profile);
}

sunder_result su_embody_prop(sunder_context *context, sunder_world *world, piece *own)
{
    recipe *prop = own->prop;
    TRY(ALLOCATED(prop->made = PHYSICS(world, create_shape, &prop->shape)));
    sunder_body_desc body = {.size = sizeof body,
                             .motion = prop->motion,
                             .children =
                                 &(sunder_child){prop->made, {0, 0, 0}, NO_TURN, (float)own->scale, 0},
                             .child_count = 1,
                             .mass = mass_of(own, prop->shape.kind),
                             .state = body_state_of(own),
                             .friction = prop->friction,
                             .restitution = prop->restitution,
                             .spin_damping = ROLLING_DAMPING,
                             .channel = prop->profile.channel,
                             .ignores = prop->profile.ignores,
                             .fast = prop->motion == SUNDER_MOTION_DYNAMIC,
                             .user = own};
    REQUIRE(context, (own->body = su_take_body(world, &body)), "the physics has no room for another body");
    return SUNDER_OK;
}

void su_forget_recipe(const sunder_world *world, piece *own)
{
    if (!own->prop)
        return;
    if (own->prop->made)
        PHYSICS(world, destroy_shape, own->prop->made);
    su_release(&own->prop->memory);
    own->prop = NULL;
}

static sunder_result build_prop(sunder_context *context, sunder_world *world, const sunder_prop_desc *desc,
                                piece *own)
{
    TRY(su_describe_prop(context, world, desc, own));
    own->tag = desc->tag;
    own->pose = own->before = (transform){desc->transform.position, desc->transform.rotation, 1};
    own->velocity.linear = desc->velocity;
    TRY(su_embody_prop(context, world, own));
    TRY(world->desc.snow && own->state != PIECE_FIXED ? su_give_footing(world, own) : SUNDER_OK);
    return su_reserve_ids(world, ENTRY_PROP, 1);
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
    options.shape = &shape;
    begin_call(context, world);
    piece *made =
        su_new_piece(world, NULL, options.motion == SUNDER_MOTION_STATIC ? PIECE_FIXED : PIECE_AWAKE);
    TRY(finish(context, ALLOCATED(made)));
    sunder_result result = build_prop(context, world, &options, made);
    if (result != SUNDER_OK) {
        su_remove_piece(world, made);
        return finish(context, result);
    }
    sunder_prop_id id = su_register(world, ENTRY_PROP, made);
    if (prop)
        *prop = id;
    return SUNDER_OK;
}

sunder_body_id sunder_world_get_prop(const sunder_world *world, sunder_prop_id prop, sunder_transform *result)
{
    const piece *own = su_look_up(world, ENTRY_PROP, prop);
    if (own && result) {
        *result = su_shown_pose(world, own);
        result->scale = own->scale;
    }
    return own ? own->body : 0;
}
