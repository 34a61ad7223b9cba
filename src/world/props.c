// The public calls for props, which are plain bodies of one shape.
#include "world/snow/snow.h"

sunder_prop_desc sunder_prop_desc_default(void)
{
    return (sunder_prop_desc){.motion = SUNDER_MOTION_DYNAMIC,
                              .transform = sunder_transform_at(0, 0, 0),
                              .mass = 1,
                              .friction = 0.7f,
                              .restitution = 0.1f};
}

static sunder_result build_prop(sunder_context *context, sunder_world *world, const sunder_prop_desc *desc,
                                world_piece *piece)
{
    TRY(su_init_prop(context, world, desc, piece));
    piece->tag = desc->tag;
    piece->pose = piece->previous_pose = (transform){desc->transform.position, desc->transform.rotation, 1};
    piece->velocity.linear = desc->velocity;
    TRY(su_create_prop_body(context, world, piece));
    TRY(world->desc.snow && piece->state != PIECE_FIXED ? su_create_snow_contact(world, piece) : SUNDER_OK);
    TRY(su_reserve_replicas(world, 1));
    return su_reserve_ids(world, ENTRY_PROP, 1);
}

sunder_result sunder_world_add_prop(sunder_context *context, sunder_world *world,
                                    const sunder_prop_desc *desc, sunder_prop_id *prop)
{
    REQUIRE_ARGUMENTS(context, context && world && desc);
    REQUIRE(context, desc->shape, "the prop's shape is NULL");
    sunder_prop_desc checked = *desc;
    TRY(su_check_transform(context, &checked.transform));
    REQUIRE(context, !su_find_by_key(world, REPLICA_PROP, desc->key),
            "the key %llu is taken; give the prop another", (unsigned long long)desc->key);
    begin_call(context, world);
    piece_state state = desc->motion == SUNDER_MOTION_STATIC ? PIECE_FIXED : PIECE_AWAKE;
    world_piece *piece = su_new_piece(world, (world_piece){&su_prop_type, .state = state});
    TRY(end_call(context, ALLOCATED(piece)));
    sunder_result result = build_prop(context, world, &checked, piece);
    if (result != SUNDER_OK) {
        su_remove_piece(world, piece);
        return end_call(context, result);
    }
    su_load_prop_replica(world, piece);
    sunder_prop_id id = su_register_id(world, ENTRY_PROP, piece);
    if (prop)
        *prop = id;
    return SUNDER_OK;
}

sunder_body_id sunder_world_get_prop(const sunder_world *world, sunder_prop_id prop, sunder_transform *result)
{
    const world_piece *piece = su_look_up_id(world, ENTRY_PROP, prop);
    if (piece && result) {
        *result = su_interpolated_pose(world, piece);
        result->scale = piece->scale;
    }
    return piece ? piece->body : 0;
}
