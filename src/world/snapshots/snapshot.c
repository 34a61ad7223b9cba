// The layout of a world's snapshot: its clock and ids, its props, and the order of its other parts.
#include "world/snapshots/snapshot.h"

static const blob_format WORLD_SNAPSHOT = {{'W', 'R', 'L', 'D'}, 4, "world snapshot"};

// The fewest bytes that one takes.
#define TIMED_IGNORE_BYTES 11

static void code_id_table(codec *stream, id_table *table)
{
    CODE(stream, table->last_generation);
    CODE_ARRAY(stream, table->entries, 1);
    su_expect(stream, table->entries.count <= SLOT_LIMIT);
    for (uint32_t i = 0; i < table->entries.count; i++)
        su_code_small(stream, &table->entries.items[i].generation, (uint64_t)UINT32_MAX + 1);
}

static void code_world_header(codec *stream, saved_world *saved)
{
    su_code_time(stream, &saved->time);
    CODE(stream, saved->accumulator);
    CODE(stream, saved->step_count);
    CODE(stream, saved->last_number);
    CODE(stream, saved->last_character_key);
    CODE(stream, saved->mark.position);
    CODE(stream, saved->mark.digest);
    if (stream->version > 3)
        su_code_point(stream, &saved->origin);
    su_expect(stream, saved->accumulator >= 0 && saved->accumulator <= 1 && saved->last_number < UINT32_MAX);
    stream->memory = &saved->world->memory;
    code_id_table(stream, &saved->instances);
    code_id_table(stream, &saved->props);
    stream->memory = &saved->scratch;
}

static sunder_result code_prop(codec *stream, saved_world *saved, id_slot *entry)
{
    world_piece *piece = entry->object;
    TRY(su_code_piece(stream, saved, &piece));
    prop_desc prop = stream->source ? (prop_desc){.shape = sunder_shape_desc_default()} : *piece->prop;
    sunder_transform placed = {piece->pose.position, piece->pose.rotation, piece->scale};
    CODE(stream, placed.scale);
    CODE(stream, prop.motion);
    if (stream->version > 3)
        TRY(su_code_key(stream, saved, REPLICA_PROP, &prop.key));
    CODE(stream, prop.mass);
    CODE(stream, prop.friction);
    CODE(stream, prop.restitution);
    su_code_string(stream, &prop.profile.name);
    CODE(stream, prop.shape.kind);
    CODE(stream, prop.shape.radius);
    CODE_FLOATS(stream, prop.shape.half_extents);
    CODE_COUNT(stream, prop.shape.points, prop.shape.point_count, sizeof *prop.shape.points);
    su_code(stream, (void *)prop.shape.points, sizeof(float), 3 * (size_t)prop.shape.point_count);
    bool state_fits = prop.motion == SUNDER_MOTION_STATIC ? piece->state == PIECE_FIXED : is_dynamic(piece);
    if (!stream->source || !su_expect(stream, state_fits))
        return stream->result;
    entry->object = piece;
    TRY(su_check_transform(saved->context, &placed));
    sunder_prop_desc desc = {&prop.shape,       prop.motion,    placed,
                             .mass = prop.mass, prop.friction,  prop.restitution,
                             prop.profile.name, .key = prop.key};
    return su_init_prop(saved->context, saved->world, &desc, piece);
}

static sunder_result code_timed_ignores(codec *stream, saved_world *saved)
{
    CODE_ARRAY(stream, saved->timed_ignores, TIMED_IGNORE_BYTES);
    for (uint32_t i = 0; i < saved->timed_ignores.count; i++) {
        timed_ignore_pair *pair = &saved->timed_ignores.items[i];
        body_reference striker = {0};
        su_code_piece_reference(stream, saved, &pair->piece, pair->piece ? pair->piece->serial : 0);
        su_code_body_reference(stream, saved, pair->other, &striker);
        CODE_FINITE(stream, pair->until);
        if (stream->source) {
            pair->other = striker.game_body;
            TRY(PUSH(&saved->scratch, &saved->strikers, striker.piece));
        }
    }
    return SUNDER_OK;
}

static sunder_result code_snow(codec *stream, saved_world *saved)
{
    sunder_snow *snow = saved->world->desc.snow;
    bool stored = snow != NULL;
    su_code_bool(stream, &stored);
    if (!stored)
        return stream->result;
    if (!stream->source) {
        su_nest_snow(stream, snow);
        return SUNDER_OK;
    }
    size_t size;
    const void *blob = su_next_blob(stream, &size);
    REQUIRE(saved->context, snow, "the snapshot has snow, and this world was made without");
    return su_stage_snow(saved->context, snow, blob, size, &saved->snow);
}

static sunder_result code_saved_world(codec *stream, saved_world *saved)
{
    code_world_header(stream, saved);
    for (uint32_t i = 0; i < saved->props.entries.count; i++)
        if (saved->props.entries.items[i].generation)
            TRY(code_prop(stream, saved, &saved->props.entries.items[i]));
    TRY(su_code_structures(stream, saved));
    TRY(su_code_characters(stream, saved));
    TRY(su_code_limbs(stream, saved));
    su_code_pending_forces(stream, saved);
    TRY(code_timed_ignores(stream, saved));
    CODE_ARRAY(stream, saved->wake_regions, sizeof(box));
    for (uint32_t i = 0; i < saved->wake_regions.count; i++) {
        CODE_FINITE(stream, saved->wake_regions.items[i]);
        if (stream->source)
            shift_box(&saved->wake_regions.items[i], su_origin_offset(stream, saved));
    }
    return code_snow(stream, saved);
}

static void write_world(codec *stream, void *object)
{
    sunder_world *world = object;
    code_saved_world(stream, &(saved_world){world, world->time, world->accumulator, world->info.step_count,
                                            world->structures->last_number, world->characters->last_key,
                                            follows_log(world) ? world->log.first : world->log.end,
                                            world->tables[ENTRY_INSTANCE], world->tables[ENTRY_PROP],
                                            world->structures->pushes, world->structures->blade_pushes,
                                            world->structures->throws, world->structures->resting_loads,
                                            world->bodies.timed_ignores, world->pieces.wake_regions,
                                            .structures = world->structures->all, .origin = world->origin});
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

sunder_result su_read_saved_world(saved_world *saved, const void *snapshot, size_t size)
{
    codec stream;
    TRY(su_begin_reading(saved->context, &WORLD_SNAPSHOT, snapshot, size, &saved->scratch, &stream));
    sunder_result result = code_saved_world(&stream, saved);
    if (result == SUNDER_OK || stream.result != SUNDER_OK)
        return su_end_reading(saved->context, &WORLD_SNAPSHOT, &stream);
    // Saved descs go through the usual checks, which call bad data an invalid argument.
    return result == SUNDER_INVALID_ARGUMENT ? SUNDER_INVALID_DATA : result;
}
