// Chunks and characters in motion, as a glTF animation.
#include "rigged/rigged.h"

#include "breakable/breakable.h"
#include "simulation/surface.h"

enum {
    TRANSLATION,
    ROTATION,
    SCALE,
    PART_COUNT
};

static const size_t WIDTHS[PART_COUNT] = {3, 4, 3};

// Where an actor's breakable was written.
typedef struct written {
    uint32_t first_mesh, first_material, source_material_count;
    json_t *made_materials;
} written;

typedef struct recorder {
    baker bake;
    sunder_actor *actors;
    written *places;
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

static uint32_t mover_count(const sunder_actor *actor)
{
    return actor->breakable ? sunder_breakable_get_info(actor->breakable)->chunk_count : 1;
}

static void set_key(const recorder *record, uint32_t frame, int part, const sunder_bone_pose *now, bool gone)
{
    float *key = record->keys + frame * WIDTHS[part];
    sunder_quat q = now->rotation;
    // Some viewers turn the long way round between opposite signs.
    float sign =
        part == ROTATION && frame && q.x * key[-4] + q.y * key[-3] + q.z * key[-2] + q.w * key[-1] < 0 ? -1
                                                                                                       : 1;
    q = (sunder_quat){sign * q.x, sign * q.y, sign * q.z, sign * q.w};
    const void *all[PART_COUNT] = {&now->translation, &q, &now->scale};
    // What is gone stays where it last was.
    memcpy(key, part != SCALE && gone && frame ? key - WIDTHS[part] : all[part], WIDTHS[part] * sizeof *key);
}

static void sample(const recorder *record, const sunder_actor *actor, uint32_t chunk, int part)
{
    sunder_dvec3 centre =
        actor->breakable ? sunder_breakable_get_chunk(actor->breakable, chunk)->centre : (sunder_dvec3){0};
    for (uint32_t frame = 0; frame < record->frame_count; frame++) {
        const sunder_transform *now = &actor->frames[(size_t)frame * mover_count(actor) + chunk];
        sunder_dvec3 at = sunder_transform_point(now, centre);
        float size = (float)now->scale;
        set_key(record, frame, part, &(sunder_bone_pose){to_vec3(at), now->rotation, {size, size, size}},
                size == 0);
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

// Whether a scale is either 0 or one other value, so that it must not grow between two keys.
static bool only_comes_and_goes(const recorder *record)
{
    float full = 0;
    for (uint32_t frame = 0; frame < record->frame_count; frame++) {
        float size = record->keys[frame * WIDTHS[SCALE]];
        if (size != 0 && full != 0 && size != full)
            return false;
        full = size != 0 ? size : full;
    }
    return true;
}

static sunder_result add_channel(recorder *record, uint32_t node, int part, uint32_t count, bool steps)
{
    uint32_t *input = &record->time_accessors[count], sampler;
    if (!*input) {
        json_t *times = sio_describe_accessor(record->time_view, 0, GL_FLOAT, 1, count, NULL);
        json_object_update_new(times, time_range_json(record->times, count));
        TRY(sio_write_item(&record->bake.writer, LIST_ACCESSORS, times, input));
        ++*input;
    }
    TRY(sio_append(&record->outputs, &(output){record->values.size, WIDTHS[part], count}, sizeof(output)));
    TRY(sio_append(&record->values, record->keys, count * WIDTHS[part] * sizeof(float)));
    TRY(sio_push(
        record->animation, "samplers",
        json_pack("{sIss*}", "input", (json_int_t)*input - 1, "interpolation", steps ? "STEP" : NULL),
        &sampler));
    return sio_add_channel(record->animation, sampler, node, (uint32_t)part);
}

static json_t *next_name(const recorder *record, const sunder_actor *actor)
{
    const char *name = actor->name ? actor->name : "chunk";
    size_t number = size_of(record->numbers, name, 0);
    return json_object_set_new_nocheck(record->numbers, name, json_integer((json_int_t)number + 1))
               ? NULL
               : json_sprintf("%s_%zu", name, number);
}

// Takes the node over.
static sunder_result write_node(recorder *record, const sunder_actor *actor, uint32_t chunk, json_t *node)
{
    gltf_writer *writer = &record->bake.writer;
    uint32_t index = writer->counts[LIST_NODES];
    sunder_result result = ALLOCATED(node);
    for (int part = 0; result == SUNDER_OK && part < PART_COUNT; part++) {
        sample(record, actor, chunk, part);
        for (size_t k = 0; result == SUNDER_OK && k < WIDTHS[part]; k++)
            result = sio_push(node, property_path((uint32_t)part), json_real(record->keys[k]), NULL);
        // The first channel runs to the end, and so gives the animation its length.
        uint32_t count = !record->outputs.size ? record->frame_count : keys_needed(record, WIDTHS[part]);
        if (result == SUNDER_OK && (count > 1 || !record->outputs.size))
            result = add_channel(record, index, part, count,
                                 part == SCALE && (!actor->breakable || only_comes_and_goes(record)));
    }
    TRY(sio_write_item(writer, LIST_NODES, node, NULL));
    TRY(result);
    return sio_add_to_scene(writer, index);
}

static sunder_result write_character(recorder *record, const sunder_actor *actor)
{
    uint32_t bones = sunder_skeleton_get_info(sunder_part_get_info(actor->part)->skeleton)->bone_count;
    uint32_t first = record->bake.writer.counts[LIST_NODES];
    for (size_t i = 0; i < (size_t)bones * record->frame_count * (sizeof *actor->poses / sizeof(float)); i++)
        if (!isfinite(((const float *)actor->poses)[i]))
            return FAIL(record->bake.context, SUNDER_INVALID_ARGUMENT,
                        "an actor has a pose that is not finite");
    json_t *carrier = json_pack("{so}", "name", next_name(record, actor));
    sunder_result result =
        carrier ? sio_write_part(&record->bake, &(part_shot){.part = actor->part,
                                                             .pose = actor->poses,
                                                             .indices = actor->indices,
                                                             .sections = actor->sections,
                                                             .section_count = actor->section_count,
                                                             .carrier = carrier})
                : SUNDER_OUT_OF_MEMORY;
    if (result != SUNDER_OK)
        json_decref(carrier);
    TRY(result);
    TRY(write_node(record, actor, 0, carrier));
    for (uint32_t i = 0; i < PART_COUNT * bones; i++) {
        int part = (int)(i % PART_COUNT);
        for (uint32_t frame = 0; frame < record->frame_count; frame++)
            set_key(record, frame, part, &actor->poses[(size_t)frame * bones + i / PART_COUNT], false);
        uint32_t count = keys_needed(record, WIDTHS[part]);
        TRY(count > 1 ? add_channel(record, first + i / PART_COUNT, part, count, false) : SUNDER_OK);
    }
    return SUNDER_OK;
}

// The first actor before `index` with this breakable and the same looks, or else `index`.
static uint32_t find_twin(const recorder *record, uint32_t index, const sunder_breakable *breakable)
{
    uint32_t twin = 0;
    while (twin < index && (!breakable || record->actors[twin].breakable != breakable ||
                            record->actors[twin].looks != record->actors[index].looks))
        twin++;
    return twin;
}

// A baked source has materials for the interiors already, which it knows by the sections of the whole.
static sunder_result take_looks_of(baker *bake, const sunder_breakable *origin, const written *place)
{
    json_decref(bake->made_materials);
    bake->made_materials = json_incref(place->made_materials);
    bake->first_material = place->first_material;
    bake->source_material_count = place->source_material_count;
    sunder_mesh section = sunder_mesh_default();
    for (uint32_t i = 0; sunder_breakable_get_section(origin, i, &section); i++) {
        if (section.render_material != SUNDER_INTERIOR)
            continue;
        uint32_t material;
        char id[32];
        snprintf(id, sizeof id, "interior %u", section.material);
        if (json_object_get(bake->made_materials, id))
            continue;
        sio_keep_interior(bake, i, &section);
        TRY(sio_material_for(bake, &section, &material));
        TRY(set_integer(bake->made_materials, id, material));
    }
    return SUNDER_OK;
}

static sunder_result write_meshes(recorder *record, uint32_t index)
{
    baker *bake = &record->bake;
    const sunder_actor *actor = &record->actors[index];
    uint32_t first_mesh = bake->writer.counts[LIST_MESHES], kin = find_twin(record, index, actor->origin);
    bake->desc = actor->looks ? *actor->looks : sunder_export_desc_default();
    TRY(kin < index ? take_looks_of(bake, actor->origin, &record->places[kin]) : SUNDER_OK);
    bake->has_looks = kin < index;
    bake->keeps_interiors = !actor->origin;
    TRY(sio_write_meshes(bake));
    bake->has_looks = false;
    bake->keeps_interiors = true;
    record->places[index] = (written){first_mesh, bake->first_material, bake->source_material_count,
                                      json_incref(bake->made_materials)};
    return SUNDER_OK;
}

static sunder_result write_actor(recorder *record, const sunder_actor *given, uint32_t index)
{
    baker *bake = &record->bake;
    sunder_actor *actor = &record->actors[index];
    *actor = given[index];
    if (!actor->frames || (actor->breakable != NULL) + (actor->part && actor->poses) + (actor->limb != NULL) +
                                  (actor->surface != NULL) !=
                              1)
        return FAIL(bake->context, SUNDER_INVALID_ARGUMENT,
                    "actor %u needs frames, and one of a breakable, a part with poses, a limb and a surface",
                    index);
    bake->breakable = actor->breakable;
    bake->info = sunder_breakable_get_info(actor->breakable);
    for (size_t i = 0; i < (size_t)mover_count(actor) * record->frame_count; i++) {
        const sunder_transform *t = &actor->frames[i];
        if (!(fabs(t->position.x) + fabs(t->position.y) + fabs(t->position.z) + fabs(t->scale) < 1e18) ||
            !isfinite(t->rotation.x + t->rotation.y + t->rotation.z + t->rotation.w))
            return FAIL(bake->context, SUNDER_INVALID_ARGUMENT, "actor %u has a transform that is not finite",
                        index);
    }
    if (!actor->breakable) {
        memcpy(bake->interior_color, actor->interior_color, sizeof bake->interior_color);
        memcpy(bake->core_color, actor->core_color, sizeof bake->core_color);
        if (!index || actor[-1].breakable || actor[-1].surface || actor[-1].looks != actor->looks) {
            bake->desc = actor->looks ? *actor->looks : sunder_export_desc_default();
            TRY(sio_copy_looks(bake));
        }
        uint32_t mesh;
        if (!actor->limb && !actor->surface)
            return write_character(record, actor);
        TRY(actor->limb ? sio_write_limb_mesh(bake, actor->limb, &mesh)
                        : sio_write_surface_mesh(bake, actor->surface, NULL, &mesh, NULL));
        return write_node(record, actor, 0,
                          json_pack("{sosI}", "name", next_name(record, actor), "mesh", (json_int_t)mesh));
    }
    uint32_t twin = find_twin(record, index, actor->breakable);
    TRY(twin == index ? write_meshes(record, index) : SUNDER_OK);
    for (uint32_t chunk = 0; chunk < bake->info->chunk_count; chunk++)
        TRY(write_node(record, actor, chunk,
                       json_pack("{sosI}", "name", next_name(record, actor), "mesh",
                                 (json_int_t)record->places[twin].first_mesh + chunk)));
    return SUNDER_OK;
}

static sunder_result write_recording(recorder *record, const sunder_actor *given, uint32_t count)
{
    gltf_writer *writer = &record->bake.writer;
    TRY(sio_begin_document(writer));
    TRY(ALLOCATE(&writer->memory, record->actors, count));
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
        TRY(sio_write_accessor(writer, view, next->offset, GL_FLOAT, next->width, next->count, NULL,
                               &accessor_index));
        TRY(set_integer(json_array_get(json_object_get(record->animation, "samplers"), i), "output",
                        accessor_index));
    }
    return SUNDER_OK;
}

sunder_actor sunder_actor_default(void)
{
    return (sunder_actor){0};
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
    record.places = calloc(actor_count, sizeof *record.places);
    sunder_result result = sio_finish_bake(
        &record.bake, record.places ? write_recording(&record, actors, actor_count) : SUNDER_OUT_OF_MEMORY,
        path);
    for (uint32_t i = 0; record.places && i < actor_count; i++)
        json_decref(record.places[i].made_materials);
    free(record.places);
    json_decref(record.numbers);
    free(record.values.data);
    free(record.outputs.data);
    return result;
}
