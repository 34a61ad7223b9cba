// Chunks in motion, as a glTF animation.
#include "bake/baker.h"

#include "gltf/accessor.h"

#include <math.h>

enum {
    TRANSLATION,
    ROTATION,
    SCALE,
    PART_COUNT
};

static const char *const PATHS[PART_COUNT] = {"translation", "rotation", "scale"};
static const size_t WIDTHS[PART_COUNT] = {3, 4, 3};

typedef struct recorder {
    baker bake;
    sunder_actor *actors;
    uint32_t *first_meshes;
    const float *times;
    uint32_t frame_count, time_view;
    uint32_t *time_accessors; // By their count of keys, plus one; 0 until it is written.
    float *keys;              // Of the channel in hand.
    buffer values;            // Of all channels. Their view is written last.
    json_t *animation, *numbers;
    buffer outputs; // `output`: the accessors that wait for that view.
} recorder;

typedef struct output {
    size_t offset, width, count;
} output;

static void sample(const recorder *record, const sunder_actor *actor, uint32_t chunk, int part)
{
    uint32_t chunks = sunder_breakable_get_info(actor->breakable)->chunk_count;
    sunder_dvec3 centre = sunder_breakable_chunk(actor->breakable, chunk)->centre;
    float *key = record->keys, sign = 1;
    for (uint32_t frame = 0; frame < record->frame_count; frame++, key += WIDTHS[part]) {
        const sunder_transform *now = &actor->frames[(size_t)frame * chunks + chunk];
        sunder_dvec3 at = sunder_transform_point(now, centre);
        sunder_quat q = now->rotation;
        // Some viewers turn the long way round between opposite signs.
        if (part == ROTATION && frame)
            sign = q.x * key[-4] + q.y * key[-3] + q.z * key[-2] + q.w * key[-1] < 0 ? -1 : 1;
        const float all[PART_COUNT][4] = {{(float)at.x, (float)at.y, (float)at.z},
                                          {sign * q.x, sign * q.y, sign * q.z, sign * q.w},
                                          {(float)now->scale, (float)now->scale, (float)now->scale}};
        // A chunk that is gone stays where it last was.
        memcpy(key, part != SCALE && now->scale == 0 && frame ? key - WIDTHS[part] : all[part],
               WIDTHS[part] * sizeof *key);
    }
}

// The keys up to the last change; 1 if there is none.
static uint32_t keys_needed(const recorder *record, size_t width)
{
    uint32_t count = record->frame_count;
    for (size_t k = (size_t)count * width; count > 1; count = (uint32_t)((--k + width - 1) / width))
        if (record->keys[k - 1] != record->keys[k - 1 - width])
            break;
    return count;
}

static sunder_result add_channel(recorder *record, uint32_t node, int part, uint32_t count)
{
    uint32_t *input = &record->time_accessors[count], sampler;
    if (!*input) {
        json_t *times = sio_describe_accessor(record->time_view, 0, GL_FLOAT, 1, count, NULL);
        json_object_update_new(times, json_pack("{s[f]s[f]}", "min", (double)record->times[0], "max",
                                                (double)record->times[count - 1]));
        TRY(sio_write_item(&record->bake.writer, LIST_ACCESSORS, times, input));
        ++*input;
    }
    TRY(sio_append(&record->outputs, &(output){record->values.size, WIDTHS[part], count}, sizeof(output)));
    TRY(sio_append(&record->values, record->keys, count * WIDTHS[part] * sizeof(float)));
    TRY(sio_push(record->animation, "samplers", json_pack("{sI}", "input", (json_int_t)*input - 1),
                 &sampler));
    return sio_push(record->animation, "channels",
                    json_pack("{sIs{sIss}}", "sampler", (json_int_t)sampler, "target", "node",
                              (json_int_t)node, "path", PATHS[part]),
                    NULL);
}

static sunder_result write_node(recorder *record, const sunder_actor *actor, uint32_t chunk, uint32_t mesh)
{
    gltf_writer *writer = &record->bake.writer;
    const char *name = actor->name ? actor->name : "chunk";
    uint32_t index = writer->counts[LIST_NODES], number = (uint32_t)size_of(record->numbers, name, 0);
    TRY(STORED(json_object_set_new_nocheck(record->numbers, name, json_integer(number + 1))));
    json_t *node = json_pack("{sosI}", "name", json_sprintf("%s_%u", name, number), "mesh", (json_int_t)mesh);
    sunder_result result = ALLOCATED(node);
    for (int part = 0; result == SUNDER_OK && part < PART_COUNT; part++) {
        sample(record, actor, chunk, part);
        for (size_t k = 0; result == SUNDER_OK && k < WIDTHS[part]; k++)
            result = sio_push(node, PATHS[part], json_real(record->keys[k]), NULL);
        // The first channel runs to the end, and so gives the animation its length.
        uint32_t count =
            index == 0 && part == TRANSLATION ? record->frame_count : keys_needed(record, WIDTHS[part]);
        if (result == SUNDER_OK && (count > 1 || !record->outputs.size))
            result = add_channel(record, index, part, count);
    }
    TRY(sio_write_item(writer, LIST_NODES, node, NULL));
    TRY(result);
    return sio_push(json_array_get(json_object_get(writer->root, "scenes"), 0), "nodes", json_integer(index),
                    NULL);
}

static sunder_result write_actor(recorder *record, const sunder_actor *given, uint32_t index)
{
    baker *bake = &record->bake;
    sunder_actor *actor = &record->actors[index];
    TRY(sio_read_desc(bake->context, "sunder_actor", actor, sizeof *actor,
                      (const char *)given + (size_t)index * given->size));
    if (!actor->breakable || !actor->frames)
        return FAIL(bake->context, SUNDER_INVALID_ARGUMENT, "actor %u has no breakable or no frames", index);
    bake->breakable = actor->breakable;
    bake->info = sunder_breakable_get_info(actor->breakable);
    for (size_t i = 0; i < (size_t)bake->info->chunk_count * record->frame_count; i++) {
        const sunder_transform *t = &actor->frames[i];
        if (!(fabs(t->position.x) + fabs(t->position.y) + fabs(t->position.z) + fabs(t->scale) < 1e18) ||
            !isfinite(t->rotation.x + t->rotation.y + t->rotation.z + t->rotation.w))
            return FAIL(bake->context, SUNDER_INVALID_ARGUMENT, "actor %u has a transform that is not finite",
                        index);
    }
    uint32_t twin = 0;
    while (record->actors[twin].breakable != actor->breakable || record->actors[twin].looks != actor->looks)
        twin++;
    record->first_meshes[index] =
        twin < index ? record->first_meshes[twin] : bake->writer.counts[LIST_MESHES];
    if (twin == index) {
        TRY(sio_read_desc(bake->context, "sunder_export_desc", &bake->desc, sizeof bake->desc, actor->looks));
        TRY(sio_write_meshes(bake));
    }
    for (uint32_t chunk = 0; chunk < bake->info->chunk_count; chunk++)
        TRY(write_node(record, actor, chunk, record->first_meshes[index] + chunk));
    return SUNDER_OK;
}

static sunder_result write_recording(recorder *record, const sunder_actor *given, uint32_t count)
{
    gltf_writer *writer = &record->bake.writer;
    TRY(sio_begin_document(writer));
    TRY(ALLOCATE(&writer->memory, record->actors, count));
    TRY(ALLOCATE(&writer->memory, record->first_meshes, count));
    TRY(ALLOCATE(&writer->memory, record->time_accessors, (size_t)record->frame_count + 1));
    TRY(ALLOCATE(&writer->memory, record->keys, 4 * (size_t)record->frame_count));
    TRY(ALLOCATED(record->numbers = json_object()));
    TRY(sio_push(writer->root, "animations", record->animation = json_pack("{ss}", "name", "simulation"),
                 NULL));
    TRY(sio_write_view(writer, json_object(),
                       (bytes){(const uint8_t *)record->times, record->frame_count * sizeof(float)},
                       &record->time_view));
    for (uint32_t i = 0; i < count; i++)
        TRY(write_actor(record, given, i));

    uint32_t view, accessor_index;
    TRY(sio_write_view(writer, json_object(), (bytes){record->values.data, record->values.size}, &view));
    for (size_t i = 0; i < record->outputs.size / sizeof(output); i++) {
        const output *next = (const output *)record->outputs.data + i;
        TRY(sio_write_accessor(&record->bake, view, next->offset, GL_FLOAT, next->width, next->count, NULL,
                               &accessor_index));
        TRY(STORED(json_object_set_new(json_array_get(json_object_get(record->animation, "samplers"), i),
                                       "output", json_integer(accessor_index))));
    }
    if (!json_object_size(json_object_get(writer->root, "extensions")))
        json_object_del(writer->root, "extensions");
    return SUNDER_OK;
}

sunder_result sunder_recording_export(sunder_context *context, const sunder_actor *actors,
                                      uint32_t actor_count, const float *times, uint32_t frame_count,
                                      const char *path)
{
    if (!context || !actors || !actor_count || !times || !frame_count || !path)
        return FAIL(context, SUNDER_INVALID_ARGUMENT, "sunder_recording_export: an argument is NULL or 0");
    if (!sio_has_extension(path, ".glb") && !sio_has_extension(path, ".gltf"))
        return FAIL(context, SUNDER_INVALID_ARGUMENT, "%s: a recording must end in .glb or .gltf", path);
    for (uint32_t i = 0; i < frame_count; i++)
        if (!isfinite(times[i]) || times[i] < 0 || (i && times[i] <= times[i - 1]))
            return FAIL(context, SUNDER_INVALID_ARGUMENT,
                        "times[%u] is not finite, is negative or does not rise", i);
    recorder record = {
        .bake = {.context = context, .keeps_interiors = true}, .times = times, .frame_count = frame_count};
    sunder_result result =
        sio_finish_gltf(context, &record.bake.writer, write_recording(&record, actors, actor_count), path);
    json_decref(record.bake.made_materials);
    json_decref(record.numbers);
    free(record.values.data);
    free(record.outputs.data);
    return result;
}
