// The life of a character in a world.
#include "world/performer.h"

static sunder_result build_performer(sunder_world *world, performer *own,
                                     const sunder_world_character_desc *desc)
{
    const sunder_skeleton_info *skeleton = &desc->part->skeleton->info;
    own->world = world;
    own->part = desc->part;
    own->key = desc->key;
    own->tag = desc->tag;
    own->character = desc->character;
    TRY(own->character ? su_prepare_to_host(world, own) : SUNDER_OK);
    own->view.transform = desc->transform;
    TRY(ALLOCATED(own->view.matrices = own->matrices =
                      su_copy(&own->memory, desc->matrices ? desc->matrices : skeleton->rest_matrices,
                              skeleton->bone_count, sizeof *own->matrices)));
    TRY(su_make_hit_boxes(world, own));
    TRY(su_make_cloths(world, own));
    TRY(world->desc.snow ? su_make_soles(world, own) : SUNDER_OK);
    TRY(su_reserve_ids(world, ENTRY_CHARACTER, 1));
    return PUSH(&world->memory, &world->performers, own);
}

void sunder_world_character_desc_init(sunder_world_character_desc *desc, size_t size)
{
    const sunder_world_character_desc defaults = {.transform = sunder_transform_at(0, 0, 0)};
    su_write_sized(desc, size, &defaults, sizeof defaults);
}

sunder_result sunder_world_add_character(sunder_context *context, sunder_world *world,
                                         const sunder_world_character_desc *given,
                                         sunder_character_id *character)
{
    REQUIRE(context, context && world && given && character,
            "sunder_world_add_character: an argument is NULL");
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    TRY(su_read_sized(context, "sunder_world_character_desc", &desc, sizeof desc, given));
    if (desc.character) {
        TRY(su_check_character(context, desc.character));
        REQUIRE(context, !desc.character->world, "the character is in a world already");
        desc.part = desc.character->asset->part;
    }
    REQUIRE(context, desc.part, "both part and character are NULL");
    TRY(su_check_pose(context, desc.part, &desc.transform, desc.matrices));
    desc.key = desc.key ? desc.key : world->last_character_key + 1;
    REQUIRE(context,
            desc.key && (desc.key > world->last_character_key || !su_performer_with_key(world, desc.key)),
            "the key %u is taken; give the character another", desc.key);
    begin_call(context, world);
    performer *made;
    TRY(finish(context, CREATE(context, made)));
    sunder_result result = build_performer(world, made, &desc);
    if (result != SUNDER_OK) {
        su_destroy_performer(world, made);
        return finish(context, result);
    }
    world->last_character_key = greater_index(world->last_character_key, desc.key);
    *character = made->id = su_register(world, ENTRY_CHARACTER, made);
    for (uint32_t i = 0; i < made->asset.body_count; i++)
        made->boxes[i].own->character = *character;
    if (made->character)
        su_begin_hosting(made);
    return SUNDER_OK;
}

void su_destroy_performer(sunder_world *world, performer *own)
{
    su_end_hosting(own);
    su_destroy_soles(world, own);
    su_destroy_cloths(world, own);
    su_destroy_hit_boxes(world, own);
    DROP_WHERE(world->performers, i, world->performers.items[i] == own);
    su_release(&own->memory);
}

performer *su_performer_with_key(const sunder_world *world, uint64_t key)
{
    for (uint32_t i = 0; i < world->performers.count; i++)
        if (world->performers.items[i]->key == key)
            return world->performers.items[i];
    return NULL;
}

static sunder_result find_performer(sunder_context *context, sunder_world *world, sunder_character_id id,
                                    performer **own)
{
    REQUIRE(context, (*own = su_look_up(world, ENTRY_CHARACTER, id)),
            "the world has no character with the id %#llx", (unsigned long long)id);
    begin_call(context, world);
    return SUNDER_OK;
}

static void steer_performer(sunder_world *world, performer *own, bool jump)
{
    if (!own->view.is_ragdoll)
        su_steer_hit_boxes(world, own, jump);
    else if (own->cloths)
        su_read_ragdoll(world, own, false);
    su_steer_cloths(world, own, jump);
}

void su_jump(sunder_world *world, performer *own)
{
    su_lift_soles(world, own);
    steer_performer(world, own, true);
}

sunder_result sunder_world_pose_character(sunder_context *context, sunder_world *world,
                                          sunder_character_id character, const sunder_transform *given,
                                          const sunder_matrix *matrices, bool jump)
{
    performer *own;
    TRY(find_performer(context, world, character, &own));
    REQUIRE(context, given && matrices, "sunder_world_pose_character: an argument is NULL");
    transform placed = {given->position, given->rotation, own->view.transform.scale};
    TRY(su_check_pose(context, own->part, &placed, matrices));
    if (own->view.is_ragdoll)
        return SUNDER_OK;
    own->view.transform = placed;
    memmove(own->matrices, matrices, own->part->skeleton->info.bone_count * sizeof *matrices);
    if (jump)
        su_jump(world, own);
    else if (!world->physics.step)
        steer_performer(world, own, false);
    return SUNDER_OK;
}

void su_set_ragdoll(sunder_world *world, performer *own, bool ragdoll)
{
    if (ragdoll == own->view.is_ragdoll)
        return;
    own->view.is_ragdoll = ragdoll;
    if (ragdoll) {
        su_go_limp(world, own);
    } else {
        su_read_ragdoll(world, own, false);
        su_destroy_joints(world, own);
        su_embody_hit_boxes(world, own);
    }
}

sunder_result sunder_world_set_ragdoll(sunder_context *context, sunder_world *world,
                                       sunder_character_id character, bool ragdoll)
{
    performer *own;
    TRY(find_performer(context, world, character, &own));
    if (ragdoll == own->view.is_ragdoll)
        return SUNDER_OK;
    REQUIRE(context, own->asset.body_count,
            "the character has no physics asset; sunder_part_generate_physics() makes one");
    REQUIRE(context, can_go_limp(world, own), "the physics table has no joints");
    TRY(finish(context, su_provide(world, RECORD_HEAD_BYTES, 0)));
    su_log_ragdoll(world, own->key, ragdoll);
    su_set_ragdoll(world, own, ragdoll);
    return finish(context, world->outcome);
}

void su_steer_performers(sunder_world *world)
{
    for (uint32_t i = 0; i < world->performers.count; i++)
        steer_performer(world, world->performers.items[i], false);
}

void su_follow_performers(sunder_world *world)
{
    for (uint32_t i = 0; i < world->performers.count; i++)
        su_follow_cloths(world, world->performers.items[i]);
}

const sunder_character_view *sunder_world_get_character(sunder_world *world, sunder_character_id character)
{
    performer *own = su_look_up(world, ENTRY_CHARACTER, character);
    if (!own)
        return NULL;
    own->view.is_asleep = own->view.is_ragdoll;
    for (uint32_t i = 0; i < own->asset.body_count; i++)
        own->view.is_asleep &= !own->bodies[i] || own->boxes[i].own->state == PIECE_ASLEEP;
    if (own->view.is_ragdoll)
        su_read_ragdoll(world, own, true);
    su_show_cloths(own);
    return &own->view;
}
