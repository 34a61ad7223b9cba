// The life of a character in a world.
#include "world/characters/characters.h"

static sunder_result build_world_character(sunder_world *world, world_character *character,
                                           const sunder_world_character_desc *desc)
{
    const sunder_skeleton_info *skeleton = &desc->part->skeleton->info;
    character->world = world;
    character->part = desc->part;
    character->key = desc->key;
    character->tag = desc->tag;
    character->live = desc->character;
    TRY(character->live ? su_prepare_to_host(world, character) : SUNDER_OK);
    character->view.transform = desc->transform;
    TRY(ALLOCATED(character->view.matrices = character->matrices =
                      su_copy(&character->memory, desc->matrices ? desc->matrices : skeleton->rest_matrices,
                              skeleton->bone_count, sizeof *character->matrices)));
    TRY(su_make_hit_boxes(world, character));
    TRY(su_make_cloths(world, character));
    TRY(world->desc.snow ? su_make_foot_deformers(world, character) : SUNDER_OK);
    TRY(su_reserve_ids(world, ENTRY_CHARACTER, 1));
    return PUSH(&world->memory, &world->characters->all, character);
}

sunder_world_character_desc sunder_world_character_desc_default(void)
{
    return (sunder_world_character_desc){.transform = sunder_transform_at(0, 0, 0)};
}

sunder_result sunder_world_add_character(sunder_context *context, sunder_world *world,
                                         const sunder_world_character_desc *given,
                                         sunder_character_id *character)
{
    REQUIRE(context, context && world && given && character,
            "sunder_world_add_character: an argument is NULL");
    sunder_world_character_desc desc = given ? *given : sunder_world_character_desc_default();
    if (desc.character) {
        TRY(su_check_character(context, desc.character));
        REQUIRE(context, !desc.character->world, "the character is in a world already");
        desc.part = desc.character->asset->part;
    }
    REQUIRE(context, desc.part, "both part and character are NULL");
    TRY(su_check_pose(context, desc.part, &desc.transform, desc.matrices));
    desc.key = desc.key ? desc.key : world->characters->last_key + 1;
    REQUIRE(context,
            desc.key && (desc.key > world->characters->last_key || !su_character_with_key(world, desc.key)),
            "the key %u is taken; give the character another", desc.key);
    begin_call(context, world);
    world_character *made;
    TRY(end_call(context, CREATE(context, made)));
    sunder_result result = build_world_character(world, made, &desc);
    if (result != SUNDER_OK) {
        su_destroy_world_character(world, made);
        return end_call(context, result);
    }
    world->characters->last_key = max_u32(world->characters->last_key, desc.key);
    *character = made->id = su_register(world, ENTRY_CHARACTER, made);
    for (uint32_t i = 0; i < made->asset.body_count; i++)
        made->boxes[i].piece->character = *character;
    if (made->live)
        su_begin_hosting(made);
    return SUNDER_OK;
}

world_character *su_character_with_key(const sunder_world *world, uint64_t key)
{
    for (uint32_t i = 0; i < world->characters->all.count; i++)
        if (world->characters->all.items[i]->key == key)
            return world->characters->all.items[i];
    return NULL;
}

static sunder_result find_world_character(sunder_context *context, sunder_world *world,
                                          sunder_character_id id, world_character **character)
{
    REQUIRE(context, (*character = su_look_up(world, ENTRY_CHARACTER, id)),
            "the world has no character with the id %#llx", (unsigned long long)id);
    begin_call(context, world);
    return SUNDER_OK;
}

static void steer_world_character(sunder_world *world, world_character *character, bool jump)
{
    if (!character->view.is_ragdoll)
        su_steer_hit_boxes(world, character, jump);
    else if (character->cloths)
        su_read_ragdoll(world, character, false);
    su_steer_cloths(world, character, jump);
}

void su_teleport_character(sunder_world *world, world_character *character)
{
    su_lift_foot_deformers(world, character);
    steer_world_character(world, character, true);
}

sunder_result sunder_world_pose_character(sunder_context *context, sunder_world *world,
                                          sunder_character_id id, const sunder_transform *given,
                                          const sunder_matrix *matrices, bool jump)
{
    world_character *character;
    TRY(find_world_character(context, world, id, &character));
    REQUIRE(context, given && matrices, "sunder_world_pose_character: an argument is NULL");
    transform placed = {given->position, given->rotation, character->view.transform.scale};
    TRY(su_check_pose(context, character->part, &placed, matrices));
    if (character->view.is_ragdoll)
        return SUNDER_OK;
    character->view.transform = placed;
    memmove(character->matrices, matrices, character->part->skeleton->info.bone_count * sizeof *matrices);
    if (jump)
        su_teleport_character(world, character);
    else if (!world->physics.step)
        steer_world_character(world, character, false);
    return SUNDER_OK;
}

void su_set_ragdoll(sunder_world *world, world_character *character, bool ragdoll)
{
    if (ragdoll == character->view.is_ragdoll)
        return;
    character->view.is_ragdoll = ragdoll;
    if (ragdoll) {
        su_start_ragdoll(world, character);
    } else {
        su_read_ragdoll(world, character, false);
        su_destroy_joints(world, character);
        su_create_hit_box_bodies(world, character);
    }
}

sunder_result sunder_world_set_ragdoll(sunder_context *context, sunder_world *world, sunder_character_id id,
                                       bool ragdoll)
{
    world_character *character;
    TRY(find_world_character(context, world, id, &character));
    if (ragdoll == character->view.is_ragdoll)
        return SUNDER_OK;
    REQUIRE(context, character->asset.body_count,
            "the character has no physics asset; sunder_part_generate_physics() makes one");
    REQUIRE(context, can_be_ragdoll(world, character), "the physics table has no joints");
    TRY(end_call(context, su_reserve_log_and_pieces(world, RECORD_HEAD_BYTES, 0)));
    su_log(world, RECORD_RAGDOLL, character->key, su_code_index, &(uint32_t){ragdoll});
    su_set_ragdoll(world, character, ragdoll);
    return end_call(context, world->outcome);
}

// The piece of the hit box whose bounds are nearest to a point, or NULL if no hit box has a body.
static world_piece *find_nearest_hit_box(const world_character *character, dvec3 point)
{
    world_piece *nearest = NULL;
    double least = DBL_MAX;
    for (uint32_t i = 0; i < character->asset.body_count; i++) {
        world_piece *piece = character->boxes[i].piece;
        dvec3 local = inverse_transform_point(&piece->pose, point);
        double distance = box_distance_squared(piece->bounds, (box){local, local});
        if (piece->body && distance < least) {
            nearest = piece;
            least = distance;
        }
    }
    return nearest;
}

sunder_result sunder_world_push_character(sunder_context *context, sunder_world *world,
                                          sunder_character_id id, sunder_dvec3 point, sunder_dvec3 impulse)
{
    world_character *character;
    TRY(find_world_character(context, world, id, &character));
    REQUIRE(context, is_in_range(point) && is_in_range(impulse), "the point or the impulse is not finite");
    REQUIRE(context, character->asset.body_count,
            "the character has no physics asset; sunder_part_generate_physics() makes one");
    world_piece *nearest = find_nearest_hit_box(character, point);
    if (!nearest)
        return SUNDER_OK;
    double mass = character->view.is_ragdoll ? nearest->mass : su_character_mass(character);
    impulse = scale(impulse, FASTEST * mass / maximum(length(impulse), FASTEST * mass));
    if (character->view.is_ragdoll)
        su_apply_impulse(world, nearest->body, nearest, impulse, point);
    else
        su_knock_back(world, character, scale(impulse, 1 / mass));
    return SUNDER_OK;
}

void su_steer_characters(sunder_world *world)
{
    for (uint32_t i = 0; i < world->characters->all.count; i++)
        steer_world_character(world, world->characters->all.items[i], false);
}

void su_follow_characters(sunder_world *world)
{
    for (uint32_t i = 0; i < world->characters->all.count; i++)
        su_follow_cloths(world, world->characters->all.items[i]);
}

const sunder_character_view *sunder_world_get_character(sunder_world *world, sunder_character_id id)
{
    world_character *character = su_look_up(world, ENTRY_CHARACTER, id);
    if (!character)
        return NULL;
    character->view.is_asleep = character->view.is_ragdoll;
    for (uint32_t i = 0; i < character->asset.body_count; i++)
        character->view.is_asleep &=
            !character->bodies[i] || character->boxes[i].piece->state == PIECE_ASLEEP;
    if (character->view.is_ragdoll)
        su_read_ragdoll(world, character, true);
    su_show_cloths(character);
    return &character->view;
}

void su_press_all_feet(sunder_world *world)
{
    for (uint32_t i = 0; i < world->characters->all.count; i++)
        su_press_foot_deformers(world, world->characters->all.items[i]);
}
