// The characters and limbs in a world's snapshot.
#include "world/replay/snapshot.h"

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

static sunder_result find_saved_world_character(codec *stream, const world_image *image,
                                                world_character **character)
{
    character_signature wanted = {0};
    code_character_signature(stream, &wanted);
    TRY(stream->result);
    *character = su_character_with_key(image->world, wanted.key);
    REQUIRE(image->context, *character,
            "the snapshot has a character with the key %u; add it to the world first", wanted.key);
    character_signature found = make_character_signature(*character);
    REQUIRE(
        image->context,
        found.bones == wanted.bones && found.bodies == wanted.bodies &&
            found.takes_damage == wanted.takes_damage,
        "the character with the key %u is another in the snapshot: there it has %u bones and %u bodies, and "
        "takes %sdamage",
        wanted.key, wanted.bones, wanted.bodies, wanted.takes_damage ? "" : "no ");
    for (uint32_t i = 0; i < image->characters.count; i++)
        su_expect(stream, image->characters.items[i].character != *character);
    return stream->result;
}

static sunder_result code_character_pose(codec *stream, world_image *image, character_image *saved)
{
    const world_character *character = saved->character;
    uint32_t bones = character->part->skeleton->info.bone_count;
    bool is_ragdoll = character->view.is_ragdoll;
    su_code_pose(stream, &saved->placed);
    TRY(stream->source ? ALLOCATE(&image->scratch, saved->matrices, bones) : SUNDER_OK);
    su_code(stream, saved->matrices, sizeof(float), bones * (sizeof(sunder_matrix) / sizeof(float)));
    su_code_bool(stream, &is_ragdoll);
    if (stream->source) {
        TRY(stream->result);
        saved->placed.scale = character->view.transform.scale;
        TRY(su_check_pose(image->context, character->part, &saved->placed, saved->matrices));
        REQUIRE(image->context, !is_ragdoll || can_be_ragdoll(image->world, character),
                "the snapshot has a ragdoll, and the physics table has no joints");
        TRY(is_ragdoll ? ALLOCATE_ZERO(&image->scratch, saved->ragdoll_boxes, character->asset.body_count)
                       : SUNDER_OK);
    }
    for (uint32_t i = 0; is_ragdoll && i < character->asset.body_count; i++)
        su_code_motion(stream, image->world,
                       stream->source ? &saved->ragdoll_boxes[i] : character->boxes[i].piece);
    return stream->result;
}

static void write_world_character(codec *stream, world_image *image, world_character *character)
{
    character_signature signature = make_character_signature(character);
    code_character_signature(stream, &signature);
    code_character_pose(
        stream, image,
        &(character_image){character, character->view.transform, .matrices = character->matrices});
    if (character->live)
        NEST_BLOB(stream, sunder_character_snapshot_size, sunder_character_save, character->live);
}

static sunder_result read_world_character(codec *stream, world_image *image)
{
    world_character *character;
    TRY(find_saved_world_character(stream, image, &character));
    TRY(PUSH(&image->scratch, &image->characters, (character_image){.character = character}));
    character_image *saved = &image->characters.items[image->characters.count - 1];
    TRY(code_character_pose(stream, image, saved));
    if (!character->live)
        return SUNDER_OK;
    size_t size;
    const void *blob = su_next_blob(stream, &size);
    return su_read_character(image->context, character->live, blob, size, &saved->harmed);
}

sunder_result su_code_characters(codec *stream, world_image *image)
{
    uint32_t count = image->world->characters->all.count;
    su_code_index(stream, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (stream->source)
            TRY(read_world_character(stream, image));
        else
            write_world_character(stream, image, image->world->characters->all.items[i]);
    }
    return stream->result;
}

// A profile is stored by its name. An empty name means no profile.
static sunder_result code_profile_name(codec *stream, const world_image *image, sunder_profile *profile)
{
    const char *name = profile->name ? profile->name : "";
    su_code_string(stream, &name);
    return stream->source && *name ? su_find_profile(image->context, image->world, name, profile)
                                   : stream->result;
}

static sunder_result read_world_limb(codec *stream, world_image *image, world_piece *piece, uint32_t key)
{
    const world_character *parent_character = su_character_with_key(image->world, key);
    sunder_limb *source;
    transform placement = {piece->pose.position, piece->pose.rotation, piece->scale};
    su_expect(stream, piece->state != PIECE_FIXED && piece->limb->profile.name &&
                          (piece->limb->avoidance.name || !piece->limb->avoiding));
    TRY(stream->result);
    TRY(su_check_transform(image->context, &placement));
    TRY(su_read_limb(image->context, stream, image->limb_pool, &source));
    source->transform = placement;
    piece->limb->source = source;
    piece->limb->character = parent_character ? parent_character->id : 0;
    return SUNDER_OK;
}

static sunder_result code_world_limb(codec *stream, world_image *image, world_piece *piece)
{
    TRY(su_code_piece(stream, image, &piece));
    TRY(stream->source ? ALLOCATE_ZERO(&image->scratch, piece->limb, 1) : SUNDER_OK);
    loose_limb *limb = piece->limb;
    const world_character *parent_character = su_look_up(image->world, ENTRY_CHARACTER, limb->character);
    uint32_t key = parent_character ? parent_character->key : 0;
    su_code_index(stream, &key);
    CODE(stream, piece->scale);
    TRY(code_profile_name(stream, image, &limb->profile));
    TRY(code_profile_name(stream, image, &limb->avoidance));
    su_code_bool(stream, &limb->avoiding);
    CODE(stream, limb->steps_left);
    if (stream->source)
        return read_world_limb(stream, image, piece, key);
    su_write_limb(stream, limb->source);
    return SUNDER_OK;
}

// Limbs are read into a new pool, since the world's is still in use.
sunder_result su_code_limbs(codec *stream, world_image *image)
{
    sunder_world *world = image->world;
    uint32_t count = world->characters->limbs.count;
    su_code_index(stream, &count);
    if (stream->source && count) {
        TRY(su_ensure_limb_pool(world));
        TRY(sunder_limb_pool_create(image->context, world->desc.max_limbs, world->desc.limb_bytes,
                                    &image->limb_pool));
        image->limb_pool->last_serial = world->characters->limb_pool->last_serial;
    }
    for (uint32_t i = 0; i < count; i++)
        TRY(code_world_limb(stream, image, stream->source ? NULL : world->characters->limbs.items[i]));
    return stream->result;
}
