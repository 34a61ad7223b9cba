// The characters and limbs in a world's snapshot.
#include "world/replay/snapshot.h"

// What tells whether a performer is the same.
typedef struct casting {
    uint32_t key, bones, bodies;
    bool takes_damage;
} casting;

static casting casting_of(const performer *own)
{
    return (casting){own->key, own->part->skeleton->info.bone_count, own->asset.body_count,
                     own->character != NULL};
}

static void code_casting(codec *stream, casting *own)
{
    su_code_index(stream, &own->key);
    su_code_index(stream, &own->bones);
    su_code_index(stream, &own->bodies);
    su_code_bool(stream, &own->takes_damage);
}

static sunder_result find_saved_performer(codec *stream, const world_image *image, performer **own)
{
    casting wanted = {0};
    code_casting(stream, &wanted);
    TRY(stream->result);
    *own = su_performer_with_key(image->world, wanted.key);
    REQUIRE(image->context, *own, "the snapshot has a character with the key %u; add it to the world first",
            wanted.key);
    casting found = casting_of(*own);
    REQUIRE(
        image->context,
        found.bones == wanted.bones && found.bodies == wanted.bodies &&
            found.takes_damage == wanted.takes_damage,
        "the character with the key %u is another in the snapshot: there it has %u bones and %u bodies, and "
        "takes %sdamage",
        wanted.key, wanted.bones, wanted.bodies, wanted.takes_damage ? "" : "no ");
    for (uint32_t i = 0; i < image->performers.count; i++)
        su_expect(stream, image->performers.items[i].own != *own);
    return stream->result;
}

static sunder_result code_pose(codec *stream, world_image *image, performer_image *shot)
{
    const performer *own = shot->own;
    uint32_t bones = own->part->skeleton->info.bone_count;
    bool limp = own->view.is_ragdoll;
    su_code_pose(stream, &shot->placed);
    TRY(stream->source ? ALLOCATE(&image->scratch, shot->matrices, bones) : SUNDER_OK);
    su_code(stream, shot->matrices, sizeof(float), bones * (sizeof(sunder_matrix) / sizeof(float)));
    su_code_bool(stream, &limp);
    if (stream->source) {
        TRY(stream->result);
        shot->placed.scale = own->view.transform.scale;
        TRY(su_check_pose(image->context, own->part, &shot->placed, shot->matrices));
        REQUIRE(image->context, !limp || can_go_limp(image->world, own),
                "the snapshot has a ragdoll, and the physics table has no joints");
        TRY(limp ? ALLOCATE_ZERO(&image->scratch, shot->limp_boxes, own->asset.body_count) : SUNDER_OK);
    }
    for (uint32_t i = 0; limp && i < own->asset.body_count; i++)
        su_code_motion(stream, image->world, stream->source ? &shot->limp_boxes[i] : own->boxes[i].own);
    return stream->result;
}

static void write_performer(codec *stream, world_image *image, performer *own)
{
    casting known = casting_of(own);
    code_casting(stream, &known);
    code_pose(stream, image, &(performer_image){own, own->view.transform, .matrices = own->matrices});
    if (own->character)
        NEST_BLOB(stream, sunder_character_snapshot_size, sunder_character_save, own->character);
}

static sunder_result read_performer(codec *stream, world_image *image)
{
    performer *own;
    TRY(find_saved_performer(stream, image, &own));
    TRY(PUSH(&image->scratch, &image->performers, (performer_image){.own = own}));
    performer_image *shot = &image->performers.items[image->performers.count - 1];
    TRY(code_pose(stream, image, shot));
    if (!own->character)
        return SUNDER_OK;
    size_t size;
    const void *blob = su_next_blob(stream, &size);
    return su_read_character(image->context, own->character, blob, size, &shot->harmed);
}

sunder_result su_code_performers(codec *stream, world_image *image)
{
    uint32_t count = image->world->performers.count;
    su_code_index(stream, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (stream->source)
            TRY(read_performer(stream, image));
        else
            write_performer(stream, image, image->world->performers.items[i]);
    }
    return stream->result;
}

// A profile without a name is none.
static sunder_result code_profile(codec *stream, const world_image *image, sunder_profile *profile)
{
    const char *name = profile->name ? profile->name : "";
    su_code_string(stream, &name);
    return stream->source && *name ? su_find_profile(image->context, image->world, name, profile)
                                   : stream->result;
}

static sunder_result read_limb(codec *stream, world_image *image, piece *own, uint32_t key)
{
    const performer *wearer = su_performer_with_key(image->world, key);
    sunder_limb *source;
    transform placed = {own->pose.position, own->pose.rotation, own->scale};
    su_expect(stream, own->state != PIECE_FIXED && own->limb->profile.name &&
                          (own->limb->avoidance.name || !own->limb->avoiding));
    TRY(stream->result);
    TRY(su_check_transform(image->context, &placed));
    TRY(su_read_limb(image->context, stream, image->limb_pool, &source));
    source->transform = placed;
    own->limb->source = source;
    own->limb->character = wearer ? wearer->id : 0;
    return SUNDER_OK;
}

static sunder_result code_limb(codec *stream, world_image *image, piece *own)
{
    TRY(su_code_piece(stream, image, &own));
    TRY(stream->source ? ALLOCATE_ZERO(&image->scratch, own->limb, 1) : SUNDER_OK);
    loose_limb *limb = own->limb;
    const performer *wearer = su_look_up(image->world, ENTRY_CHARACTER, limb->character);
    uint32_t key = wearer ? wearer->key : 0;
    su_code_index(stream, &key);
    CODE(stream, own->scale);
    TRY(code_profile(stream, image, &limb->profile));
    TRY(code_profile(stream, image, &limb->avoidance));
    su_code_bool(stream, &limb->avoiding);
    CODE(stream, limb->steps_left);
    if (stream->source)
        return read_limb(stream, image, own, key);
    su_write_limb(stream, limb->source);
    return SUNDER_OK;
}

// They are read into a new pool, since the world's is still in use.
sunder_result su_code_limbs(codec *stream, world_image *image)
{
    sunder_world *world = image->world;
    uint32_t count = world->limbs.count;
    su_code_index(stream, &count);
    if (stream->source && count) {
        TRY(su_prepare_for_limbs(world));
        TRY(sunder_limb_pool_create(image->context, world->desc.max_limbs, world->desc.limb_bytes,
                                    &image->limb_pool));
        image->limb_pool->last_serial = world->limb_pool->last_serial;
    }
    for (uint32_t i = 0; i < count; i++)
        TRY(code_limb(stream, image, stream->source ? NULL : world->limbs.items[i]));
    return stream->result;
}
