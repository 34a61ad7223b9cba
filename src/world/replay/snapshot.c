// The layout of a world's snapshot: its clock and ids, its props, and what waits for the next step.
#include "world/replay/snapshot.h"

static const blob_format WORLD_SNAPSHOT = {{'W', 'R', 'L', 'D'}, 2, "world snapshot"};

// The fewest bytes that each record takes.
enum {
    PUSH_BYTES = 66,
    BLADE_PUSH_BYTES = 49,
    THROW_BYTES = 26,
    RESTING_LOAD_BYTES = 53,
    TIMED_IGNORE_BYTES = 11
};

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

static sunder_result code_prop(codec *stream, world_image *image, id_slot *entry)
{
    world_piece *piece = entry->object;
    TRY(su_code_piece(stream, image, &piece));
    prop_desc prop = stream->source ? (prop_desc){.shape = sunder_shape_desc_default()} : *piece->prop;
    sunder_transform placed = {piece->pose.position, piece->pose.rotation, piece->scale};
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
        !su_expect(stream,
                   prop.motion == SUNDER_MOTION_STATIC ? piece->state == PIECE_FIXED : is_dynamic(piece)))
        return stream->result;
    entry->object = piece;
    TRY(su_check_transform(image->context, &placed));
    sunder_prop_desc desc = {&prop.shape,   prop.motion,      placed,           .mass = prop.mass,
                             prop.friction, prop.restitution, prop.profile.name};
    return su_describe_prop(image->context, image->world, &desc, piece);
}

// Of a chunk that may be gone, in a structure that may be none.
static void code_world_chunk(codec *stream, const world_image *image, world_structure **structure,
                             uint32_t *chunk)
{
    uint32_t key = *structure ? (*structure)->key : 0;
    su_code_index(stream, &key);
    if (stream->source)
        *structure = su_structure_with_key(&image->structures, key);
    su_code_small(stream, chunk, *structure ? (*structure)->live->graph->info.chunk_count : 1);
}

static void code_pushes(codec *stream, world_image *image)
{
    CODE_ARRAY(stream, image->pushes, PUSH_BYTES);
    for (uint32_t i = 0; i < image->pushes.count; i++) {
        pending_push *push = &image->pushes.items[i];
        code_world_chunk(stream, image, &push->structure, &push->chunk);
        su_code_blast(stream, push);
        su_code_point(stream, &push->impulse);
        su_expect(stream, push->structure || push->radius > 0);
    }
    CODE_ARRAY(stream, image->blade_pushes, BLADE_PUSH_BYTES);
    for (uint32_t i = 0; i < image->blade_pushes.count; i++) {
        blade_push *cut = &image->blade_pushes.items[i];
        su_code_reference(stream, image, &cut->piece, cut->serial);
        su_code_point(stream, &cut->point);
        su_code_point(stream, &cut->velocity);
    }
}

// Those of a step are over by its end, so none of these has a striker.
static void code_throws(codec *stream, world_image *image)
{
    CODE_ARRAY(stream, image->throws, THROW_BYTES);
    for (uint32_t i = 0; i < image->throws.count; i++) {
        pending_throw *thrown = &image->throws.items[i];
        code_world_chunk(stream, image, &thrown->structure, &thrown->chunk);
        su_code_point(stream, &thrown->impulse);
        su_expect(stream, thrown->structure);
    }
}

static void code_resting_loads(codec *stream, world_image *image)
{
    CODE_ARRAY(stream, image->resting_loads, RESTING_LOAD_BYTES);
    for (uint32_t i = 0; i < image->resting_loads.count; i++) {
        resting_load *load = &image->resting_loads.items[i];
        world_piece *source = body_of_handle(&load->source) ? (world_piece *)load->source.piece : NULL;
        code_world_chunk(stream, image, &load->structure, &load->chunk);
        su_code_reference(stream, image, &source, source ? source->serial : 0);
        su_code_point(stream, &load->force);
        su_code_point(stream, &load->point);
        // Version 1 has the force of the weighing before here.
        if (stream->version == 1)
            su_code_point(stream, &(dvec3){0});
        else
            su_code_bool(stream, &load->is_given);
        su_code_number(stream, &load->tag);
        su_expect(stream, load->structure && load->structure->live->stress);
        if (stream->source)
            load->source.piece = source;
    }
}

static sunder_result code_timed_ignores(codec *stream, world_image *image)
{
    CODE_ARRAY(stream, image->timed_ignores, TIMED_IGNORE_BYTES);
    for (uint32_t i = 0; i < image->timed_ignores.count; i++) {
        timed_ignore_pair *pair = &image->timed_ignores.items[i];
        body_reference striker = {0};
        su_code_reference(stream, image, &pair->piece, pair->serial);
        su_code_body(stream, image, pair->other, &striker);
        CODE_FINITE(stream, pair->until);
        if (stream->source) {
            pair->other = striker.foreign;
            TRY(PUSH(&image->scratch, &image->strikers, striker.piece));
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
    TRY(su_code_structures(stream, image));
    TRY(su_code_characters(stream, image));
    TRY(su_code_limbs(stream, image));
    code_pushes(stream, image);
    if (stream->version > 1)
        code_throws(stream, image);
    code_resting_loads(stream, image);
    TRY(code_timed_ignores(stream, image));
    CODE_ARRAY(stream, image->disturbed, sizeof(box));
    for (uint32_t i = 0; i < image->disturbed.count; i++)
        CODE_FINITE(stream, image->disturbed.items[i]);
    return code_snow(stream, image);
}

static void write_world(codec *stream, void *object)
{
    sunder_world *world = object;
    code_image(stream, &(world_image){world, world->time, world->owed, world->info.step_count,
                                      world->structures->last_key, world->characters->last_key,
                                      follows_log(world) ? world->log.first : world->log.end,
                                      world->tables[ENTRY_INSTANCE], world->tables[ENTRY_PROP],
                                      world->structures->pushes, world->structures->blade_pushes,
                                      world->structures->throws, world->structures->resting_loads,
                                      world->bodies.timed_ignores, world->pieces.disturbed,
                                      .structures = world->structures->all});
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
