// The piece of a prop: a plain body of one shape.
#include "geometry/shapes.h"
#include "world/core/core.h"

// Without it a ball would roll for ever.
#define ROLLING_DAMPING 1.5f

static sunder_result check_prop(sunder_context *context, const sunder_prop_desc *desc)
{
    REQUIRE(context, desc->motion <= SUNDER_MOTION_DYNAMIC, "motion is %u, which is not a sunder_motion",
            desc->motion);
    REQUIRE(context, desc->mass >= 1e-12 && desc->mass <= 1e15,
            "the prop's mass is %g; it must be from 1e-12 to 1e15", desc->mass);
    REQUIRE(context, length(desc->velocity) <= MAX_BODY_SPEED,
            "the prop's velocity must be finite, and at most %g m/s", MAX_BODY_SPEED);
    REQUIRE(context,
            desc->friction >= 0 && desc->friction <= 1e3 && desc->restitution >= 0 && desc->restitution <= 1,
            "the prop's friction must be from 0 to 1000, and its restitution from 0 to 1");
    return SUNDER_OK;
}

sunder_result su_init_prop(sunder_context *context, const sunder_world *world, const sunder_prop_desc *desc,
                           world_piece *piece)
{
    bool dynamic = desc->motion == SUNDER_MOTION_DYNAMIC;
    TRY(check_prop(context, desc));
    TRY(su_compute_shape_bounds(context, desc->shape, &piece->bounds));
    TRY(CREATE(context, piece->prop));
    prop_desc *prop = piece->prop;
    *prop = (prop_desc){prop->memory,   *desc->shape,      .motion = desc->motion, desc->mass,
                        desc->friction, desc->restitution, .key = desc->key};
    prop->shape.point_count *= prop->shape.kind == SUNDER_SHAPE_HULL;
    TRY(prop->shape.point_count ? DUPLICATE(&prop->memory, prop->shape.points, prop->shape.point_count)
                                : SUNDER_OK);
    piece->scale = desc->transform.scale;
    piece->mass = dynamic ? desc->mass : 0;
    piece->bounds = (box){scale(piece->bounds.min, piece->scale), scale(piece->bounds.max, piece->scale)};
    piece->centre = dynamic ? box_centre(piece->bounds) : splat(0);
    const char *default_profile = dynamic ? "prop" : "world";
    return su_find_profile(context, world, desc->profile ? desc->profile : default_profile, &prop->profile);
}

sunder_result su_create_prop_body(sunder_context *context, sunder_world *world, world_piece *piece)
{
    prop_desc *prop = piece->prop;
    TRY(ALLOCATED(prop->shape_id = PHYSICS(world, create_shape, &prop->shape)));
    // A capsule or a hull has the inertia of its box.
    sunder_mass mass = su_box_mass(piece->bounds, piece->mass);
    mass.inertia = to_vec3(scale(to_dvec3(mass.inertia), prop->shape.kind == SUNDER_SHAPE_SPHERE ? 0.6 : 1));
    sunder_body_desc body = {
        .motion = prop->motion,
        .children = &(sunder_child){prop->shape_id, {0, 0, 0}, QUAT_IDENTITY, (float)piece->scale, 0},
        .child_count = 1,
        .mass = mass,
        .state = piece_body_state(piece),
        .friction = prop->friction,
        .restitution = prop->restitution,
        .spin_damping = ROLLING_DAMPING,
        .channel = prop->profile.channel,
        .ignores = prop->profile.ignores,
        .fast = prop->motion == SUNDER_MOTION_DYNAMIC,
        .reports_contacts = prop->key != 0, // A follower must see what pushes it.
        .user = piece};
    REQUIRE(context, su_acquire_body(world, piece, &body), "the physics has no room for another body");
    return SUNDER_OK;
}

void su_load_prop_replica(sunder_world *world, world_piece *piece)
{
    if (piece->prop->key)
        su_load_replica(world, REPLICA_PROP, piece->prop->key, piece, 1);
}

void su_free_prop_desc(sunder_world *world, world_piece *piece)
{
    if (!piece->prop)
        return;
    su_unload_replica(world, REPLICA_PROP, piece->prop->key, piece);
    if (piece->prop->shape_id)
        PHYSICS(world, destroy_shape, piece->prop->shape_id);
    su_release(&piece->prop->memory);
    piece->prop = NULL;
}

static sunder_result visit_prop_shapes(const sunder_world *world, const world_piece *piece,
                                       shape_visitor *visit, void *user)
{
    (void)world;
    return visit(user, &piece->prop->shape, &(transform){{0, 0, 0}, QUAT_IDENTITY, piece->scale});
}

const piece_type su_prop_type = {su_free_prop_desc, .visit_shapes = visit_prop_shapes};

void su_remove_prop(sunder_world *world, sunder_prop_id id)
{
    su_remove_piece(world, su_look_up_id(world, ENTRY_PROP, id));
    su_unregister_id(world, id);
}
