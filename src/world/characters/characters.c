// Adds, poses, pushes and reads the characters of a world.
#include "world/characters/commands.h"

// Looks up the profiles of the character's limbs, and makes sure that the world has a pool for them.
static sunder_result prepare_for_limbs(sunder_world *world, world_character *character)
{
    const sunder_character_asset_desc *settings = &character->live->asset->settings;
    TRY(su_find_profile(world->context, world, settings->limb_profile, &character->limb_profile));
    if (settings->avoidance_profile)
        TRY(su_find_profile(world->context, world, settings->avoidance_profile, &character->avoidance));
    return su_ensure_limb_pool(world);
}

static sunder_result build_world_character(sunder_world *world, world_character *character,
                                           const sunder_world_character_desc *desc)
{
    const sunder_skeleton_info *skeleton = &desc->part->skeleton->info;
    character->world = world;
    character->part = desc->part;
    character->key = desc->key;
    character->tag = desc->tag;
    character->live = desc->character;
    TRY(character->live ? prepare_for_limbs(world, character) : SUNDER_OK);
    character->view.transform = desc->transform;
    TRY(ALLOCATED(character->view.matrices = character->matrices =
                      su_copy(&character->memory, desc->matrices ? desc->matrices : skeleton->rest_matrices,
                              skeleton->bone_count, sizeof *character->matrices)));
    TRY(su_create_hit_boxes(world, character));
    TRY(character->attachments ? su_find_bone_holders(world, character) : SUNDER_OK);
    TRY(su_create_cloths(world, character));
    TRY(world->desc.snow ? su_create_foot_deformers(world, character) : SUNDER_OK);
    TRY(su_reserve_ids(world, ENTRY_CHARACTER, 1));
    TRY(su_reserve_replicas(world, 1));
    if (character->live && su_is_character_damaged(character->live))
        TRY(su_reserve_log_and_pieces(
            world, 3 * SMALL_COMMAND_BYTES + sunder_character_snapshot_size(character->live), 0));
    return PUSH(&world->memory, &world->characters->all, character);
}

// A server tells its followers of the damage that a character comes with. A follower's gives way to that.
static void share_earlier_damage(sunder_world *world, const world_character *character)
{
    if (!su_is_character_damaged(character->live))
        return;
    su_find_replica(world, REPLICA_CHARACTER, character->key)->is_changed = true;
    su_log_command((character_command){COMMAND_RESTORE, .character = character->live});
}

// The limbs of an earlier character with a key may still lie about, and keep their numbers.
static uint32_t last_limb_of_key(const sunder_world *world, uint32_t key)
{
    uint32_t last = 0;
    for (uint32_t i = 0; i < world->characters->limbs.count; i++) {
        const world_limb *limb = world->characters->limbs.items[i]->limb;
        last = limb->character_key == key ? max_u32(last, limb->number) : last;
    }
    return last;
}

sunder_world_character_desc sunder_world_character_desc_default(void)
{
    return (sunder_world_character_desc){.transform = sunder_transform_at(0, 0, 0)};
}

sunder_result sunder_world_add_character(sunder_context *context, sunder_world *world,
                                         const sunder_world_character_desc *desc,
                                         sunder_character_id *character)
{
    REQUIRE_ARGUMENTS(context, context && world && desc && character);
    sunder_world_character_desc checked = *desc;
    if (checked.character) {
        TRY(su_check_character(context, checked.character));
        REQUIRE(context, !checked.character->owner, "the character is in a world already");
        TRY(end_call(context, su_reserve_cut_state(checked.character)));
        checked.part = checked.character->asset->part;
    }
    REQUIRE(context, checked.part, "both part and character are NULL");
    TRY(su_check_pose(context, checked.part, &checked.transform, checked.matrices));
    checked.key = checked.key ? checked.key : world->characters->last_key + 1;
    REQUIRE(context, checked.key && !su_find_character_by_key(world, checked.key),
            "the key %u is taken; give the character another", checked.key);
    begin_call(context, world);
    world_character *added;
    TRY(end_call(context, CREATE(context, added)));
    sunder_result result = build_world_character(world, added, &checked);
    if (result != SUNDER_OK) {
        su_destroy_world_character(world, added);
        return end_call(context, result);
    }
    world->characters->last_key = max_u32(world->characters->last_key, checked.key);
    if (writes_log(world))
        su_ensure_replica(world, REPLICA_CHARACTER, added->key)->first_limb =
            last_limb_of_key(world, added->key);
    su_load_replica(world, REPLICA_CHARACTER, added->key, added,
                    mix_bits(pair_key(added->part->skeleton->info.bone_count, added->asset.body_count)) | 1);
    *character = added->id = su_register_id(world, ENTRY_CHARACTER, added);
    for (uint32_t i = 0; i < added->asset.body_count; i++)
        added->boxes[i].piece->character = *character;
    if (added->live) {
        added->live->owner = added;
        share_earlier_damage(world, added);
        su_sync_bodies(context, added->live);
    }
    return SUNDER_OK;
}

world_character *su_find_character_by_key(const sunder_world *world, uint64_t key)
{
    return su_find_by_key(world, REPLICA_CHARACTER, key);
}

// Begins a public call on a character, or fails if the id is wrong.
static sunder_result find_world_character(sunder_context *context, sunder_world *world,
                                          sunder_character_id id, world_character **character)
{
    REQUIRE(context, (*character = su_look_up_id(world, ENTRY_CHARACTER, id)),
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
                                          sunder_character_id id, const sunder_transform *placement,
                                          const sunder_matrix *matrices, bool jump)
{
    world_character *character;
    TRY(find_world_character(context, world, id, &character));
    REQUIRE_ARGUMENTS(context, placement && matrices);
    transform checked = {placement->position, placement->rotation, character->view.transform.scale};
    TRY(su_check_pose(context, character->part, &checked, matrices));
    if (character->view.is_ragdoll)
        return SUNDER_OK;
    character->view.transform = checked;
    memmove(character->matrices, matrices, character->part->skeleton->info.bone_count * sizeof *matrices);
    if (character->live)
        su_pin_lost_bones(character->live, character->matrices);
    if (su_has_bone_scale_changed(character))
        su_create_hit_box_bodies(world, character);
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
    for (uint32_t i = 0; i < character->asset.body_count; i++)
        character->boxes[i].piece->shared = (shared_motion){0};
    if (ragdoll) {
        su_start_ragdoll(world, character);
    } else {
        su_read_ragdoll(world, character, false);
        su_destroy_ragdoll_joints(world, character, NONE);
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
    su_log_replica_record(world, REPLICA_CHARACTER, character->key, RECORD_RAGDOLL, su_code_index,
                          &(uint32_t){ragdoll});
    su_set_ragdoll(world, character, ragdoll);
    su_topple_ragdoll(world, character);
    return end_call(context, world->call_result);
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
    impulse = scale(impulse, MAX_BODY_SPEED * mass / maximum(length(impulse), MAX_BODY_SPEED * mass));
    if (character->view.is_ragdoll)
        su_apply_impulse(world, nearest->body, nearest, impulse, point);
    else
        su_record_knockback(world, character, scale(impulse, 1 / mass));
    return SUNDER_OK;
}

void su_steer_characters(sunder_world *world)
{
    for (uint32_t i = 0; i < world->characters->all.count; i++)
        steer_world_character(world, world->characters->all.items[i], false);
}

const sunder_character_view *sunder_world_get_character(sunder_world *world, sunder_character_id id)
{
    world_character *character = su_look_up_id(world, ENTRY_CHARACTER, id);
    if (!character)
        return NULL;
    character->view.is_asleep = character->view.is_ragdoll;
    for (uint32_t i = 0; i < character->asset.body_count; i++)
        character->view.is_asleep &=
            !character->bodies[i] || character->boxes[i].piece->state == PIECE_ASLEEP;
    if (character->view.is_ragdoll)
        su_read_ragdoll(world, character, true);
    su_update_cloth_view(character);
    return &character->view;
}
