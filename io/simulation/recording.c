// Exports moving chunks and characters as a glTF animation.
#include "breakable/breakable.h"
#include "rigged/rigged.h"
#include "simulation/cracks.h"
#include "simulation/surface.h"

#define PROPERTY_COUNT 3 // The sunder_property values of a transform: translation, rotation and scale.

static const size_t WIDTHS[PROPERTY_COUNT] = {3, 4, 3};

// Where the meshes and materials of an actor's breakable are in the file.
typedef struct actor_offsets {
    uint32_t first_mesh, first_material, source_material_count;
    json_t *added_materials;
    uint32_t *cut_meshes; // For each chunk, the mesh of its see-through interior, or SUNDER_NONE.
    interior_tints tints;
} actor_offsets;

typedef struct recorder {
    gltf_exporter exporter;
    const sunder_actor *actors;
    const float *times;
    uint32_t frame_count, time_view;
    actor_offsets *offsets;
    uint32_t *time_accessors; // By key count: the index plus one, or 0 until it is written.
    float *keys;              // The keys of the channel being written.
    buffer values;            // The keys of all channels. Their buffer view is written last.
    json_t *animation, *name_counts;
    buffer outputs;  // `pending_accessor`: one for each channel, into that view.
    bool has_length; // A channel runs to the last frame.
} recorder;

typedef struct pending_accessor {
    size_t offset, width, count;
} pending_accessor;

// The number of transforms that an actor has in each frame.
static uint32_t count_transforms(const sunder_actor *actor)
{
    return actor->breakable ? sunder_breakable_get_info(actor->breakable)->chunk_count : 1;
}

// Stores one property of a pose as the key of a frame.
static void set_key(const recorder *state, uint32_t frame, uint32_t property, const sunder_bone_pose *pose,
                    bool is_removed)
{
    float *key = state->keys + frame * WIDTHS[property];
    sunder_quat q = pose->rotation;
    // q and -q are one rotation, but some viewers turn the long way round from one to the other.
    if (property == SUNDER_PROPERTY_ROTATION && frame && dot(quat_xyz(q), load3(key - 4)) + q.w * key[-1] < 0)
        q = (quat){-q.x, -q.y, -q.z, -q.w};
    const void *all[PROPERTY_COUNT] = {&pose->translation, &q, &pose->scale};
    // A removed chunk stays where it last was.
    bool stays = property != SUNDER_PROPERTY_SCALE && is_removed && frame;
    memcpy(key, stays ? key - WIDTHS[property] : all[property], WIDTHS[property] * sizeof *key);
}

static void sample_chunk_keys(const recorder *state, const sunder_actor *actor, uint32_t chunk,
                              uint32_t property)
{
    sunder_dvec3 centre =
        actor->breakable ? sunder_breakable_get_chunk(actor->breakable, chunk)->centre : (sunder_dvec3){0};
    for (uint32_t frame = 0; frame < state->frame_count; frame++) {
        const sunder_transform *placement = &actor->frames[(size_t)frame * count_transforms(actor) + chunk];
        sunder_dvec3 at = sunder_transform_point(placement, centre);
        float size = (float)placement->scale;
        set_key(state, frame, property,
                &(sunder_bone_pose){to_vec3(at), placement->rotation, {size, size, size}}, size == 0);
    }
}

// The number of keys up to the last change, or 1 if the value never changes.
static uint32_t count_needed_keys(const recorder *state, size_t width)
{
    uint32_t count = state->frame_count;
    for (size_t k = (size_t)count * width; count > 1; count = (uint32_t)((--k + width - 1) / width))
        if (state->keys[k - 1] != state->keys[k - 1 - width])
            break;
    return count;
}

// Whether the scale keys take only 0 and one other value, and so must not be interpolated.
static bool is_scale_on_off(const recorder *state)
{
    float full = 0;
    for (uint32_t frame = 0; frame < state->frame_count; frame++) {
        float size = state->keys[frame * WIDTHS[SUNDER_PROPERTY_SCALE]];
        if (size != 0 && full != 0 && size != full)
            return false;
        full = size != 0 ? size : full;
    }
    return true;
}

// Adds the first `count` keys as a channel of a node. `steps` selects STEP interpolation.
static sunder_result add_channel(recorder *state, uint32_t node, uint32_t property, uint32_t count,
                                 bool steps)
{
    uint32_t *input = &state->time_accessors[count];
    if (!*input) {
        TRY(sio_write_accessor(&state->exporter.writer, state->time_view, 0, GL_FLOAT, 1, count,
                               &(sunder_view){state->times, sizeof(float)}, input));
        ++*input;
    }
    pending_accessor output = {state->values.size, WIDTHS[property], count};
    TRY(sio_append(&state->outputs, &output, sizeof output));
    TRY(sio_append(&state->values, state->keys, count * WIDTHS[property] * sizeof(float)));
    json_t *sampler = json_pack("{siss*}", "input", *input - 1, "interpolation", steps ? "STEP" : NULL);
    return sio_add_channel(state->animation, sampler, node, property);
}

// Makes the actor's next node, called `<name>_<i>`. `mesh` may be SUNDER_NONE.
static json_t *make_actor_node(const recorder *state, const sunder_actor *actor, uint32_t mesh)
{
    const char *name = actor->name ? actor->name : "chunk";
    size_t number = get_size(state->name_counts, name, 0);
    if (json_object_set_new_nocheck(state->name_counts, name, json_integer((json_int_t)number + 1)))
        return NULL;
    return json_pack("{soso*}", "name", json_sprintf("%s_%zu", name, number), "mesh",
                     mesh == SUNDER_NONE ? NULL : json_integer(mesh));
}

// Writes `node` at its first pose, with a channel for each property that changes. Takes ownership of `node`.
static sunder_result write_animated_node(recorder *state, const sunder_actor *actor, uint32_t chunk,
                                         json_t *node)
{
    gltf_writer *writer = &state->exporter.writer;
    uint32_t index = writer->counts[LIST_NODES];
    sunder_result result = ALLOCATED(node);
    for (uint32_t property = 0; result == SUNDER_OK && property < PROPERTY_COUNT; property++) {
        sample_chunk_keys(state, actor, chunk, property);
        result = set_member(node, property_path(property), sio_json_floats(state->keys, WIDTHS[property]));
        // The first channel runs to the end, and so gives the animation its length.
        uint32_t count = state->has_length ? count_needed_keys(state, WIDTHS[property]) : state->frame_count;
        bool steps = property == SUNDER_PROPERTY_SCALE && (!actor->breakable || is_scale_on_off(state));
        if (result == SUNDER_OK && (count > 1 || !state->has_length))
            result = add_channel(state, index, property, count, steps);
        state->has_length = true;
    }
    TRY(sio_write_item(writer, LIST_NODES, node, NULL));
    TRY(result);
    return sio_add_to_scene(writer, index);
}

static sunder_result write_character(recorder *state, const sunder_actor *actor)
{
    uint32_t bones = sunder_skeleton_get_info(sunder_part_get_info(actor->part)->skeleton)->bone_count;
    uint32_t first = state->exporter.writer.counts[LIST_NODES];
    for (size_t i = 0; i < (size_t)bones * state->frame_count * (sizeof *actor->poses / sizeof(float)); i++)
        if (!isfinite(((const float *)actor->poses)[i]))
            return FAIL(state->exporter.context, SUNDER_INVALID_ARGUMENT,
                        "an actor has a pose that is not finite");
    json_t *root_node = make_actor_node(state, actor, SUNDER_NONE);
    TRY(ALLOCATED(sio_adopt_json(&state->exporter.writer.memory, root_node)));
    part_state part = {actor->part,          actor->poses,          NULL, actor->indices, actor->sections,
                       actor->section_count, .root_node = root_node};
    TRY(sio_write_part(&state->exporter, &part));
    TRY(write_animated_node(state, actor, 0, json_incref(root_node)));
    for (uint32_t i = 0; i < PROPERTY_COUNT * bones; i++) {
        uint32_t property = i % PROPERTY_COUNT;
        for (uint32_t frame = 0; frame < state->frame_count; frame++)
            set_key(state, frame, property, &actor->poses[(size_t)frame * bones + i / PROPERTY_COUNT], false);
        uint32_t count = count_needed_keys(state, WIDTHS[property]);
        TRY(count > 1 ? add_channel(state, first + i / PROPERTY_COUNT, property, count, false) : SUNDER_OK);
    }
    return SUNDER_OK;
}

// The first actor before `index` that has this breakable and the same `looks`, or else `index`.
static uint32_t find_first_user(const recorder *state, uint32_t index, const sunder_breakable *breakable)
{
    uint32_t first_user = 0;
    while (first_user < index && (!breakable || state->actors[first_user].breakable != breakable ||
                                  state->actors[first_user].looks != state->actors[index].looks))
        first_user++;
    return first_user;
}

// Makes the exporter use the materials that were written for `origin`. That includes the interior materials
// of a baked source, which are found through the sections of `origin`.
static sunder_result reuse_materials_of(gltf_exporter *exporter, const sunder_breakable *origin,
                                        const actor_offsets *offsets)
{
    exporter->added_materials = offsets->added_materials;
    exporter->tints = offsets->tints;
    exporter->first_material = offsets->first_material;
    exporter->source_material_count = offsets->source_material_count;
    sunder_mesh section = sunder_mesh_default();
    for (uint32_t i = 0; sunder_breakable_get_section(origin, i, &section); i++) {
        if (section.render_material != SUNDER_INTERIOR)
            continue;
        uint32_t material;
        const char *id = INTERIOR_KEY(section.material, section.opacity);
        if (json_object_get(exporter->added_materials, id))
            continue;
        sio_reuse_interior_material(exporter, i, &section);
        TRY(sio_get_material_index(exporter, &section, &material));
        TRY(set_integer(exporter->added_materials, id, material));
    }
    return SUNDER_OK;
}

// Writes the chunk meshes of a breakable actor, and records its `offsets`.
static sunder_result write_actor_meshes(recorder *state, uint32_t index)
{
    gltf_exporter *exporter = &state->exporter;
    const sunder_actor *actor = &state->actors[index];
    uint32_t first_mesh = exporter->writer.counts[LIST_MESHES],
             relative = find_first_user(state, index, actor->origin);
    exporter->desc = actor->looks ? *actor->looks : sunder_export_desc_default();
    TRY(relative < index ? reuse_materials_of(exporter, actor->origin, &state->offsets[relative])
                         : SUNDER_OK);
    exporter->shares_materials = relative < index;
    exporter->reuses_interiors = !actor->origin;
    uint32_t *cut_meshes;
    TRY(ALLOCATE(&exporter->writer.memory, cut_meshes, exporter->info->chunk_count));
    TRY(sio_write_chunk_meshes(exporter, cut_meshes));
    exporter->shares_materials = false;
    exporter->reuses_interiors = true;
    state->offsets[index] = (actor_offsets){
        first_mesh, exporter->first_material, exporter->source_material_count, exporter->added_materials,
        cut_meshes, exporter->tints};
    return SUNDER_OK;
}

static bool are_placed_alike(const sunder_transform *a, const sunder_transform *b)
{
    sunder_quat p = a->rotation, q = b->rotation;
    return distance_squared(a->position, b->position) == 0 && a->scale == b->scale && p.x == q.x &&
           p.y == q.y && p.z == q.z && p.w == q.w;
}

// Finds for each chunk the first frame in which it has parted from a bonded neighbour, or else the frame
// count. The shards of a split are broken from the start.
static sunder_result find_break_frames(recorder *state, const sunder_actor *actor, uint32_t **break_frames)
{
    size_t count = count_transforms(actor);
    TRY(ALLOCATE(&state->exporter.writer.memory, *break_frames, count));
    uint32_t *frames = *break_frames;
    for (size_t i = 0; i < count && !actor->origin; i++)
        frames[i] = state->frame_count;
    const sunder_bond *bond;
    for (uint32_t i = 0; (bond = sunder_breakable_get_bond(actor->breakable, i)); i++) {
        if (bond->b == SUNDER_GROUND)
            continue;
        uint32_t frame = 0;
        while (frame < state->frame_count && are_placed_alike(&actor->frames[frame * count + bond->a],
                                                              &actor->frames[frame * count + bond->b]))
            frame++;
        frames[bond->a] = frame < frames[bond->a] ? frame : frames[bond->a];
        frames[bond->b] = frame < frames[bond->b] ? frame : frames[bond->b];
    }
    return SUNDER_OK;
}

// Writes a node whose scale is 0 outside a span of frames, and adds it to `children`. `name` may be NULL.
static sunder_result write_timed_node(recorder *state, const char *name, uint32_t mesh, uint32_t first_frame,
                                      uint32_t end_frame, json_t *children)
{
    uint32_t index, count = (end_frame < state->frame_count ? end_frame : first_frame) + 1;
    for (size_t i = 0; i < WIDTHS[SUNDER_PROPERTY_SCALE] * count; i++) {
        size_t frame = i / WIDTHS[SUNDER_PROPERTY_SCALE];
        state->keys[i] = frame >= first_frame && frame < end_frame ? 1 : 0;
    }
    json_t *node =
        json_pack("{ss*siso}", "name", name, "mesh", mesh, "scale", sio_json_floats(state->keys, 3));
    TRY(sio_write_item(&state->exporter.writer, LIST_NODES, node, &index));
    TRY(JSON_RESULT(json_array_append_new(children, json_integer(index))));
    return count > 1 ? add_channel(state, index, SUNDER_PROPERTY_SCALE, count, true) : SUNDER_OK;
}

// Writes the nodes of an actor's cracks. `children` has a list for each chunk.
static sunder_result write_crack_nodes(recorder *state, const sunder_actor *actor, json_t *children)
{
    for (uint32_t i = 0; i < actor->crack_count; i++) {
        const sunder_recorded_cracks *cracks = actor->cracks ? &actor->cracks[i] : NULL;
        if (!cracks || !cracks->edges || !cracks->edge_count ||
            cracks->edges->chunk >= count_transforms(actor) ||
            cracks->first_frame >= min_u32(cracks->end_frame, state->frame_count))
            return FAIL(state->exporter.context, SUNDER_INVALID_ARGUMENT,
                        "cracks[%u] of an actor has no edges, or its chunk or frames are out of range", i);
        uint32_t mesh;
        TRY(sio_write_crack_mesh(&state->exporter, cracks, &mesh));
        TRY(write_timed_node(state, "cracks", mesh, cracks->first_frame, cracks->end_frame,
                             json_array_get(children, cracks->edges->chunk)));
    }
    return SUNDER_OK;
}

// A chunk's see-through interior is a child of its node too, which shows once the chunk has broken off.
static sunder_result write_chunk_nodes(recorder *state, const sunder_actor *actor,
                                       const actor_offsets *offsets)
{
    uint32_t *break_frames = NULL;
    json_t *all_children = sio_adopt_json(&state->exporter.writer.memory, json_array());
    for (uint32_t chunk = 0; chunk < count_transforms(actor); chunk++)
        TRY(JSON_RESULT(json_array_append_new(all_children, json_array())));
    TRY(write_crack_nodes(state, actor, all_children));
    for (uint32_t chunk = 0; chunk < count_transforms(actor); chunk++) {
        uint32_t cuts = offsets->cut_meshes[chunk];
        json_t *children = json_array_get(all_children, chunk);
        TRY(cuts != SUNDER_NONE && !break_frames ? find_break_frames(state, actor, &break_frames)
                                                 : SUNDER_OK);
        if (cuts != SUNDER_NONE && break_frames[chunk] < state->frame_count)
            TRY(write_timed_node(state, NULL, cuts, break_frames[chunk], SUNDER_NONE, children));
        json_t *node = make_actor_node(state, actor, offsets->first_mesh + chunk);
        sunder_result adopted = node && json_array_size(children)
                                    ? set_member(node, "children", json_incref(children))
                                    : SUNDER_OK;
        TRY(write_animated_node(state, actor, chunk, node));
        TRY(adopted);
    }
    return SUNDER_OK;
}

static sunder_character_asset_desc get_actor_tissues(const sunder_actor *actor)
{
    sunder_character_asset_desc tissues = sunder_character_asset_desc_default();
    memcpy(tissues.interior_color, actor->interior_color, sizeof tissues.interior_color);
    memcpy(tissues.core_color, actor->core_color, sizeof tissues.core_color);
    return actor->settings ? *actor->settings : tissues;
}

static sunder_result write_actor(recorder *state, uint32_t index)
{
    gltf_exporter *exporter = &state->exporter;
    const sunder_actor *actor = &state->actors[index];
    int kinds = !!actor->breakable + (actor->part && actor->poses) + !!actor->limb + !!actor->surface;
    if (!actor->frames || kinds != 1)
        return FAIL(exporter->context, SUNDER_INVALID_ARGUMENT,
                    "actor %u needs frames, and one of a breakable, a part with poses, a limb and a surface",
                    index);
    exporter->breakable = actor->breakable;
    exporter->info = sunder_breakable_get_info(actor->breakable);
    for (size_t i = 0; i < (size_t)count_transforms(actor) * state->frame_count; i++) {
        const sunder_transform *t = &actor->frames[i];
        if (!(fabs(t->position.x) + fabs(t->position.y) + fabs(t->position.z) + fabs(t->scale) < 1e18) ||
            !isfinite(t->rotation.x + t->rotation.y + t->rotation.z + t->rotation.w))
            return FAIL(exporter->context, SUNDER_INVALID_ARGUMENT,
                        "actor %u has a transform that is not finite", index);
    }
    if (!actor->breakable) {
        exporter->tissues = get_actor_tissues(actor);
        if (!index || actor[-1].breakable || actor[-1].surface || actor[-1].looks != actor->looks) {
            exporter->desc = actor->looks ? *actor->looks : sunder_export_desc_default();
            TRY(sio_copy_materials(exporter));
        }
        uint32_t mesh;
        if (!actor->limb && !actor->surface)
            return write_character(state, actor);
        TRY(actor->limb ? sio_write_limb_mesh(exporter, actor->limb, &mesh)
                        : sio_write_surface_mesh(exporter, actor->surface, NULL, &mesh, NULL));
        return write_animated_node(state, actor, 0, make_actor_node(state, actor, mesh));
    }
    uint32_t first_user = find_first_user(state, index, actor->breakable);
    TRY(first_user == index ? write_actor_meshes(state, index) : SUNDER_OK);
    return write_chunk_nodes(state, actor, &state->offsets[first_user]);
}

static sunder_result write_recording(recorder *state, uint32_t count)
{
    gltf_writer *writer = &state->exporter.writer;
    TRY(sio_begin_document(writer));
    TRY(ALLOCATE(&writer->memory, state->time_accessors, (size_t)state->frame_count + 1));
    TRY(ALLOCATE(&writer->memory, state->keys, 4 * (size_t)state->frame_count));
    TRY(ALLOCATE(&writer->memory, state->offsets, count));
    TRY(ALLOCATED(state->name_counts = sio_adopt_json(&writer->memory, json_object())));
    TRY(sio_push(writer->root, "animations", state->animation = json_pack("{ss}", "name", "simulation"),
                 NULL));
    TRY(sio_write_view(writer, json_object(), state->times, state->frame_count * sizeof(float),
                       &state->time_view));
    for (uint32_t i = 0; i < count; i++)
        TRY(write_actor(state, i));

    uint32_t view, accessor_index;
    TRY(sio_write_view(writer, json_object(), state->values.data, state->values.size, &view));
    for (size_t i = 0; i < state->outputs.size / sizeof(pending_accessor); i++) {
        const pending_accessor *next = (const pending_accessor *)state->outputs.data + i;
        TRY(sio_write_accessor(writer, view, next->offset, GL_FLOAT, next->width, next->count, NULL,
                               &accessor_index));
        TRY(set_integer(json_array_get(json_object_get(state->animation, "samplers"), i), "output",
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
    recorder state = {{context, .reuses_interiors = true}, actors, times, .frame_count = frame_count};
    sunder_result result = write_recording(&state, actor_count);
    result = sio_finish_gltf(context, &state.exporter.writer, result, path);
    free(state.values.data);
    free(state.outputs.data);
    return result;
}
