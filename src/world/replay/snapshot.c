// The layout of a world's snapshot: its clock and ids, its props, and what waits for the next step.
#include "world/replay/snapshot.h"

static const blob_format WORLD_SNAPSHOT = {{'W', 'R', 'L', 'D'}, 1, "world snapshot"};

// No engine keeps a body this fast, in metres or radians a second.
#define WILDEST_MOTION 1e9

// The fewest bytes that each record takes.
enum {
    PUSH_BYTES = 66,
    PARTING_BYTES = 49,
    BURDEN_BYTES = 76,
    TRUCE_BYTES = 11
};

static void code_point(codec *stream, dvec3 *point)
{
    CODE_DOUBLES(stream, *point);
    su_expect(stream, is_in_range(*point));
}

static void code_table(codec *stream, id_table *table)
{
    CODE(stream, table->last_generation);
    CODE_ARRAY(stream, table->entries, 1);
    su_expect(stream, table->entries.count <= SLOT_LIMIT);
    for (uint32_t i = 0; i < table->entries.count; i++)
        su_code_small(stream, &table->entries.items[i].generation, (uint64_t)UINT32_MAX + 1);
}

static void code_world_header(codec *stream, world_image *image)
{
    CODE_FINITE(stream, image->time);
    CODE(stream, image->owed);
    CODE(stream, image->step_count);
    CODE(stream, image->last_key);
    CODE(stream, image->last_character_key);
    CODE(stream, image->mark.position);
    CODE(stream, image->mark.digest);
    su_expect(stream, image->owed >= 0 && image->owed <= 1 && image->last_key < UINT32_MAX);
    stream->memory = &image->world->memory;
    code_table(stream, &image->instances);
    code_table(stream, &image->props);
    stream->memory = &image->scratch;
}

// A push since the last step has reached only the engine.
void su_code_motion(codec *stream, const sunder_world *world, piece *own)
{
    transform pose = own->pose;
    six velocity = own->velocity;
    sunder_body_state state;
    uint32_t stage = own->state;
    if (!stream->source && own->body && is_dynamic(own) && PHYSICS(world, get_state, own->body, &state) &&
        state.awake) {
        pose = (transform){state.position, state.rotation, 1};
        velocity = (six){widen(state.velocity), widen(state.angular_velocity)};
        stage = PIECE_AWAKE;
    }
    su_code_small(stream, &stage, PIECE_SPARE);
    su_code_pose(stream, &pose);
    CODE_FINITE(stream, velocity);
    code_point(stream, &own->centre);
    su_expect(stream, six_dot(velocity, velocity) <= square(WILDEST_MOTION));
    if (stream->source) {
        own->state = (piece_state)stage;
        own->pose = own->before = pose;
        own->velocity = velocity;
    }
}

static sunder_result add_piece(world_image *image, piece **own)
{
    TRY(RESERVE(&image->scratch, &image->pieces, 1u));
    TRY(map_reserve(&image->scratch, &image->by_serial, 1));
    TRY(ALLOCATE_ZERO(&image->world->memory, *own, 1));
    image->pieces.items[image->pieces.count++] = *own;
    return SUNDER_OK;
}

sunder_result su_code_piece(codec *stream, world_image *image, piece **own)
{
    TRY(stream->result);
    TRY(stream->source ? add_piece(image, own) : SUNDER_OK);
    piece *coded = *own;
    su_code_number(stream, &coded->serial);
    su_code_number(stream, &coded->tag);
    CODE_FINITE(stream, coded->born);
    CODE_FINITE(stream, coded->since);
    su_code_motion(stream, image->world, coded);
    su_code_bool(stream, &coded->supports);
    if (coded->supports)
        su_code_pose(stream, &coded->rest);
    if (stream->source)
        *map_at(&image->by_serial, coded->serial) = image->pieces.count - 1;
    return stream->result;
}

// Reads as NULL if the piece is gone, or is a hit box.
static void code_reference(codec *stream, const world_image *image, piece **own, uint64_t serial)
{
    serial = !stream->source && *own && (*own)->serial == serial ? serial : 0;
    su_code_number(stream, &serial);
    uint32_t place_in_list = serial && image->pieces.count ? map_get(&image->by_serial, serial) : NONE;
    if (stream->source)
        *own = place_in_list == NONE ? NULL : image->pieces.items[place_in_list];
}

static piece *piece_with_body(const sunder_world *world, sunder_body_id body)
{
    for (piece_state state = PIECE_FIXED; body && state <= PIECE_ASLEEP; state++)
        FOR_PIECES (own, world, state)
            if (own->body == body)
                return own;
    return NULL;
}

static bool is_foreign(const sunder_world *world, sunder_body_id body)
{
    for (uint32_t i = 0; i < world->parked.count; i++)
        if (world->parked.items[i] == body)
            return false;
    return body && !piece_with_body(world, body) && PHYSICS(world, get_state, body, &(sunder_body_state){0});
}

void su_code_body(codec *stream, const world_image *image, sunder_body_id body, body_reference *read)
{
    piece *own = stream->source ? NULL : piece_with_body(image->world, body);
    uint64_t foreign = own ? 0 : body;
    code_reference(stream, image, &own, own ? own->serial : 0);
    su_code_number(stream, &foreign);
    if (stream->source)
        *read = (body_reference){own, is_foreign(image->world, foreign) ? foreign : 0};
}

static sunder_result code_prop(codec *stream, world_image *image, listing *entry)
{
    piece *own = entry->object;
    TRY(su_code_piece(stream, image, &own));
    recipe prop = stream->source ? (recipe){.shape = sunder_shape_desc_default()} : *own->prop;
    sunder_transform placed = {own->pose.position, own->pose.rotation, own->scale};
    CODE(stream, placed.scale);
    CODE(stream, prop.motion);
    CODE(stream, prop.mass);
    CODE(stream, prop.friction);
    CODE(stream, prop.restitution);
    su_code_string(stream, &prop.profile.name);
    CODE(stream, prop.shape.kind);
    CODE(stream, prop.shape.radius);
    CODE_FLOATS(stream, prop.shape.half_extents);
    CODE_COUNT(stream, prop.shape.points, prop.shape.point_count, sizeof *prop.shape.points);
    su_code(stream, (void *)prop.shape.points, sizeof(float), 3 * (size_t)prop.shape.point_count);
    if (!stream->source ||
        !su_expect(stream, prop.motion == SUNDER_MOTION_STATIC ? own->state == PIECE_FIXED : is_dynamic(own)))
        return stream->result;
    entry->object = own;
    TRY(su_check_transform(image->context, &placed));
    sunder_prop_desc desc = {sizeof desc,       &prop.shape,   prop.motion,      placed,
                             .mass = prop.mass, prop.friction, prop.restitution, prop.profile.name};
    return su_describe_prop(image->context, image->world, &desc, own);
}

// Of a chunk that may be gone, in an assembly that may be none.
static void code_world_chunk(codec *stream, const world_image *image, assembly **owner, uint32_t *chunk)
{
    uint32_t key = *owner ? (*owner)->key : 0;
    su_code_index(stream, &key);
    if (stream->source)
        *owner = su_assembly_with_key(&image->assemblies, key);
    su_code_small(stream, chunk, *owner ? (*owner)->structure->graph->info.chunk_count : 1);
}

static void code_pushes(codec *stream, world_image *image)
{
    CODE_ARRAY(stream, image->pushes, PUSH_BYTES);
    for (uint32_t i = 0; i < image->pushes.count; i++) {
        push *own = &image->pushes.items[i];
        code_world_chunk(stream, image, &own->owner, &own->chunk);
        su_code_blast(stream, own);
        code_point(stream, &own->impulse);
        su_expect(stream, own->owner || own->radius > 0);
    }
    CODE_ARRAY(stream, image->partings, PARTING_BYTES);
    for (uint32_t i = 0; i < image->partings.count; i++) {
        parting *cut = &image->partings.items[i];
        code_reference(stream, image, &cut->own, cut->serial);
        code_point(stream, &cut->point);
        code_point(stream, &cut->velocity);
    }
}

static void code_burdens(codec *stream, world_image *image)
{
    CODE_ARRAY(stream, image->burdens, BURDEN_BYTES);
    for (uint32_t i = 0; i < image->burdens.count; i++) {
        burden *own = &image->burdens.items[i];
        code_world_chunk(stream, image, &own->owner, &own->chunk);
        code_reference(stream, image, (piece **)&own->source_piece, own->source_serial);
        code_point(stream, &own->force);
        code_point(stream, &own->point);
        code_point(stream, &own->earlier);
        su_code_number(stream, &own->tag);
        su_expect(stream, own->owner && own->owner->structure->stress);
    }
}

static sunder_result code_truces(codec *stream, world_image *image)
{
    CODE_ARRAY(stream, image->truces, TRUCE_BYTES);
    for (uint32_t i = 0; i < image->truces.count; i++) {
        truce *pause = &image->truces.items[i];
        body_reference striker = {0};
        code_reference(stream, image, &pause->own, pause->serial);
        su_code_body(stream, image, pause->other, &striker);
        CODE_FINITE(stream, pause->until);
        if (stream->source) {
            pause->other = striker.foreign;
            TRY(PUSH(&image->scratch, &image->strikers, striker.own));
        }
    }
    return SUNDER_OK;
}

static sunder_result code_snow(codec *stream, world_image *image)
{
    sunder_snow *snow = image->world->desc.snow;
    bool stored = snow != NULL;
    su_code_bool(stream, &stored);
    if (!stored)
        return stream->result;
    if (!stream->source) {
        NEST_BLOB(stream, sunder_snow_snapshot_size, sunder_snow_save, snow);
        return SUNDER_OK;
    }
    size_t size;
    const void *blob = su_next_blob(stream, &size);
    REQUIRE(image->context, snow, "the snapshot has snow, and this world was made without");
    return su_read_snow(image->context, snow, blob, size, &image->snow);
}

static sunder_result code_image(codec *stream, world_image *image)
{
    code_world_header(stream, image);
    for (uint32_t i = 0; i < image->props.entries.count; i++)
        if (image->props.entries.items[i].generation)
            TRY(code_prop(stream, image, &image->props.entries.items[i]));
    TRY(su_code_assemblies(stream, image));
    TRY(su_code_performers(stream, image));
    TRY(su_code_limbs(stream, image));
    code_pushes(stream, image);
    code_burdens(stream, image);
    TRY(code_truces(stream, image));
    CODE_ARRAY(stream, image->disturbed, sizeof(box));
    for (uint32_t i = 0; i < image->disturbed.count; i++)
        CODE_FINITE(stream, image->disturbed.items[i]);
    return code_snow(stream, image);
}

static void write_world(codec *stream, void *object)
{
    sunder_world *world = object;
    code_image(stream, &(world_image){world, world->time, world->owed, world->info.step_count,
                                      world->last_key, world->last_character_key,
                                      follows_log(world) ? world->log.first : world->log.end,
                                      world->tables[ENTRY_INSTANCE], world->tables[ENTRY_PROP], world->pushes,
                                      world->partings, world->burdens, world->truces, world->disturbed,
                                      .assemblies = world->assemblies});
}

size_t sunder_world_snapshot_size(const sunder_world *world)
{
    return su_blob_size(&WORLD_SNAPSHOT, write_world, world);
}

sunder_result sunder_world_save(sunder_context *context, const sunder_world *world, void *snapshot,
                                size_t capacity)
{
    return su_save_blob(context, &WORLD_SNAPSHOT, write_world, world, snapshot, capacity);
}

sunder_result su_read_image(world_image *image, const void *snapshot, size_t size)
{
    codec stream;
    TRY(su_begin_reading(image->context, &WORLD_SNAPSHOT, snapshot, size, &image->scratch, &stream));
    sunder_result result = code_image(&stream, image);
    if (result == SUNDER_OK || stream.result != SUNDER_OK)
        return su_end_reading(image->context, &WORLD_SNAPSHOT, &stream);
    // The checks of descs serve here too.
    return result == SUNDER_INVALID_ARGUMENT ? SUNDER_INVALID_DATA : result;
}
