// The characters and limbs in a world's snapshot.
#include "world/snapshots/snapshot.h"

// What must match between a saved character and the one in the world.
typedef struct character_signature {
    uint32_t key, bones, bodies;
    bool takes_damage;
} character_signature;

static character_signature make_character_signature(const world_character *character)
{
    return (character_signature){character->key, character->part->skeleton->info.bone_count,
                                 character->asset.body_count, character->live != NULL};
}

static void code_character_signature(codec *stream, character_signature *signature)
{
    su_code_index(stream, &signature->key);
    su_code_index(stream, &signature->bones);
    su_code_index(stream, &signature->bodies);
    su_code_bool(stream, &signature->takes_damage);
}

static sunder_result find_saved_world_character(codec *stream, const saved_world *saved,
                                                world_character **character)
{
    character_signature wanted = {0};
    code_character_signature(stream, &wanted);
    TRY(stream->result);
    *character = su_find_character_by_key(saved->world, wanted.key);
    REQUIRE(saved->context, *character,
            "the snapshot has a character with the key %u; add it to the world first", wanted.key);
    character_signature found = make_character_signature(*character);
    REQUIRE(
        saved->context,
        found.bones == wanted.bones && found.bodies == wanted.bodies &&
            found.takes_damage == wanted.takes_damage,
        "the character with the key %u is another in the snapshot: there it has %u bones and %u bodies, and "
        "takes %sdamage",
        wanted.key, wanted.bones, wanted.bodies, wanted.takes_damage ? "" : "no ");
    for (uint32_t i = 0; i < saved->characters.count; i++)
        su_expect(stream, saved->characters.items[i].character != *character);
    return stream->result;
}

static sunder_result code_character_pose(codec *stream, saved_world *saved, saved_world_character *entry)
{
    const world_character *character = entry->character;
    uint32_t bones = character->part->skeleton->info.bone_count;
    bool is_ragdoll = character->view.is_ragdoll;
    if (stream->version > 3)
        su_code_index(stream, &entry->last_limb);
    su_code_world_pose(stream, saved, &entry->placed);
    TRY(stream->source ? ALLOCATE(&saved->scratch, entry->matrices, bones) : SUNDER_OK);
    su_code(stream, entry->matrices, sizeof(float), bones * (sizeof(sunder_matrix) / sizeof(float)));
    su_code_bool(stream, &is_ragdoll);
    if (stream->source) {
        TRY(stream->result);
        entry->placed.scale = character->view.transform.scale;
        TRY(su_check_pose(saved->context, character->part, &entry->placed, entry->matrices));
        REQUIRE(saved->context, !is_ragdoll || can_be_ragdoll(saved->world, character),
                "the snapshot has a ragdoll, and the physics table has no joints");
        TRY(is_ragdoll ? ALLOCATE_ZERO(&saved->scratch, entry->ragdoll_boxes, character->asset.body_count)
                       : SUNDER_OK);
    }
    for (uint32_t i = 0; is_ragdoll && i < character->asset.body_count; i++)
        su_code_motion(stream, saved, stream->source ? &entry->ragdoll_boxes[i] : character->boxes[i].piece);
    return stream->result;
}

static void write_world_character(codec *stream, saved_world *saved, world_character *character)
{
    character_signature signature = make_character_signature(character);
    code_character_signature(stream, &signature);
    saved_world_character entry = {character, character->view.transform, .matrices = character->matrices};
    entry.last_limb = su_find_replica(saved->world, REPLICA_CHARACTER, character->key)->last_limb;
    code_character_pose(stream, saved, &entry);
    if (character->live)
        NEST_BLOB(stream, sunder_character_snapshot_size, sunder_character_save, character->live);
}

static sunder_result read_world_character(codec *stream, saved_world *saved)
{
    world_character *character;
    TRY(find_saved_world_character(stream, saved, &character));
    TRY(PUSH(&saved->scratch, &saved->characters, (saved_world_character){.character = character}));
    saved_world_character *entry = &saved->characters.items[saved->characters.count - 1];
    TRY(code_character_pose(stream, saved, entry));
    if (!character->live)
        return SUNDER_OK;
    size_t size;
    const void *blob = su_next_blob(stream, &size);
    return su_read_character(saved->context, character->live, blob, size, &entry->damage);
}

sunder_result su_code_characters(codec *stream, saved_world *saved)
{
    uint32_t count = saved->world->characters->all.count;
    su_code_index(stream, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (stream->source)
            TRY(read_world_character(stream, saved));
        else
            write_world_character(stream, saved, saved->world->characters->all.items[i]);
    }
    return stream->result;
}

// A profile is stored by its name. An empty name means no profile.
static sunder_result code_profile_name(codec *stream, const saved_world *saved, sunder_profile *profile)
{
    const char *name = profile->name ? profile->name : "";
    su_code_string(stream, &name);
    return stream->source && *name ? su_find_profile(saved->context, saved->world, name, profile)
                                   : stream->result;
}

static sunder_result read_world_limb(codec *stream, saved_world *saved, world_piece *piece, uint32_t key)
{
    const world_character *parent_character = su_find_character_by_key(saved->world, key);
    sunder_limb *source;
    transform placement = {piece->pose.position, piece->pose.rotation, piece->scale};
    su_expect(stream, piece->state != PIECE_FIXED && piece->limb->profile.name &&
                          (piece->limb->avoidance.name || !piece->limb->avoiding));
    TRY(stream->result);
    TRY(su_check_transform(saved->context, &placement));
    TRY(su_read_limb(saved->context, stream, saved->limb_pool, &source));
    source->transform = placement;
    piece->limb->source = source;
    piece->limb->character_key = key;
    piece->limb->character = parent_character ? parent_character->id : 0;
    return SUNDER_OK;
}

// Codes how a jointed limb's segments and cloth lie.
static void code_limb_pose(codec *stream, saved_world *saved, const world_piece *root)
{
    const limb_slot *slot = limb_slot_of(root);
    for (uint32_t i = 0; i < slot->limb.bone_count; i++) {
        segment_state state =
            stream->source ? (segment_state){.pose = translation(splat(0))} : su_get_segment_state(root, i);
        if (i) {
            su_code_pose(stream, &state.pose);
            su_code_point(stream, &state.velocity.linear);
            su_code_point(stream, &state.velocity.angular);
        }
        if (stream->source)
            slot->rig.states[i] = state;
    }
    saved->segment_count += slot->limb.bone_count;
    for (uint32_t i = 0; i < slot->rig.cloth.vertex_count; i++) {
        CODE_FLOATS(stream, slot->rig.offsets[i]);
        su_expect(stream, is_in_range(to_dvec3(slot->rig.offsets[i])));
    }
}

static sunder_result code_world_limb(codec *stream, saved_world *saved, world_piece *piece)
{
    TRY(su_code_piece(stream, saved, &piece));
    TRY(stream->source ? ALLOCATE_ZERO(&saved->scratch, piece->limb, 1) : SUNDER_OK);
    world_limb *limb = piece->limb;
    const world_character *parent_character = su_look_up_id(saved->world, ENTRY_CHARACTER, limb->character);
    uint32_t key = parent_character ? parent_character->key : 0;
    su_code_index(stream, &key);
    if (stream->version > 3)
        su_code_index(stream, &limb->number);
    CODE(stream, piece->scale);
    TRY(code_profile_name(stream, saved, &limb->profile));
    TRY(code_profile_name(stream, saved, &limb->avoidance));
    su_code_bool(stream, &limb->avoiding);
    CODE(stream, limb->steps_left);
    if (stream->source)
        TRY(read_world_limb(stream, saved, piece, key));
    else
        su_write_limb(stream, limb->source);
    code_limb_pose(stream, saved, piece);
    return stream->result;
}

// Limbs are read into a new pool, since the world's is still in use.
sunder_result su_code_limbs(codec *stream, saved_world *saved)
{
    sunder_world *world = saved->world;
    uint32_t count = world->characters->limbs.count;
    su_code_index(stream, &count);
    if (stream->source && count) {
        TRY(su_ensure_limb_pool(world));
        TRY(sunder_limb_pool_create(saved->context, world->desc.max_limbs, world->desc.limb_bytes,
                                    &saved->limb_pool));
        saved->limb_pool->last_serial = world->characters->limb_pool->last_serial;
    }
    for (uint32_t i = 0; i < count; i++)
        TRY(code_world_limb(stream, saved, stream->source ? NULL : world->characters->limbs.items[i]));
    return stream->result;
}
