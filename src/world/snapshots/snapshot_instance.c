// The layout of the snapshot of one structure in a world.
#include "world/snapshots/snapshot.h"

// It shares its parts with a world's snapshot, and so has that one's version.
static const blob_format INSTANCE_SNAPSHOT = {{'I', 'N', 'S', 'T'}, 4, "instance snapshot"};

// Scales that agree to this many binary digits count as the same.
#define SCALE_BITS 12

// Tells apart models whose chunks are bonded alike, whatever their settings.
static uint64_t hash_structure_models(const world_structure *structure)
{
    uint64_t hash = su_structure_fingerprint(structure);
    for (uint32_t i = 0; i < structure->instance_count; i++) {
        const world_instance *instance = &structure->instances[i];
        // The factor keeps round scales off the borders.
        uint64_t rough_scale = double_sort_key(PI * instance->placement.scale) >> (DBL_MANT_DIG - SCALE_BITS);
        hash = mix_bits(mix_bits(hash + instance->asset->shape_hash) + rough_scale);
    }
    return hash;
}

static sunder_result code_saved_instance(codec *stream, saved_world *saved)
{
    world_structure *structure = saved->structures.items[0];
    uint64_t models = hash_structure_models(structure), stored = models;
    CODE(stream, stored);
    su_code_time(stream, &saved->time);
    su_code_point(stream, &structure->gravity);
    su_expect(stream, stream->version >= 4);
    TRY(stream->result);
    if (stored != models)
        return FAIL(saved->context, SUNDER_INVALID_DATA,
                    "the snapshot is of another model than the instance with the key %llu; add the same "
                    "breakables, scaled and anchored alike, and bonded in the same order",
                    (unsigned long long)structure->key);
    TRY(su_code_structure_state(stream, saved, structure));
    su_code_pending_forces(stream, saved);
    return stream->result;
}

static void write_saved_instance(codec *stream, void *saved)
{
    code_saved_instance(stream, saved);
}

static saved_world view_structure(const sunder_world *world, world_instance *instance)
{
    const structure_state *state = world->structures;
    return (saved_world){(sunder_world *)world,
                         world->time,
                         .pushes = state->pushes,
                         .blade_pushes = state->blade_pushes,
                         .throws = state->throws,
                         .resting_loads = state->resting_loads,
                         .structures = {&instance->structure, 1, 1},
                         .is_single = true};
}

size_t sunder_world_instance_snapshot_size(const sunder_world *world, sunder_instance_id id)
{
    world_instance *instance = su_look_up_id(world, ENTRY_INSTANCE, id);
    if (!instance)
        return 0;
    saved_world saved = view_structure(world, instance);
    return su_blob_size(&INSTANCE_SNAPSHOT, write_saved_instance, &saved);
}

sunder_result sunder_world_save_instance(sunder_context *context, const sunder_world *world,
                                         sunder_instance_id id, void *snapshot, size_t capacity)
{
    REQUIRE_ARGUMENTS(context, context && world && id);
    world_instance *instance;
    TRY(su_find_instance(context, world, id, &instance));
    saved_world saved = view_structure(world, instance);
    return su_save_blob(context, &INSTANCE_SNAPSHOT, write_saved_instance, &saved, snapshot, capacity);
}

sunder_result su_read_saved_instance(saved_world *saved, const void *snapshot, size_t size)
{
    codec stream;
    TRY(su_begin_reading(saved->context, &INSTANCE_SNAPSHOT, snapshot, size, &saved->scratch, &stream));
    sunder_result result = code_saved_instance(&stream, saved);
    if (result == SUNDER_OK || stream.result != SUNDER_OK)
        return su_end_reading(saved->context, &INSTANCE_SNAPSHOT, &stream);
    // The pieces of splits go through the usual checks, which call bad data an invalid argument.
    return result == SUNDER_INVALID_ARGUMENT ? SUNDER_INVALID_DATA : result;
}
