// A part's nodes and skin, and the entry points.
#include "rigged/rigged.h"

sunder_result sio_add_node(part_writer *out, uint32_t parent, json_t *node, uint32_t *index)
{
    *index = out->first_node + (uint32_t)json_array_size(out->nodes);
    TRY(STORED(json_array_append_new(out->nodes, node)));
    return parent == SUNDER_NONE ? SUNDER_OK
                                 : sio_push(json_array_get(out->nodes, parent - out->first_node), "children",
                                            json_integer(*index), NULL);
}

static sunder_result add_to_scene(const part_writer *out, uint32_t node)
{
    return sio_push(json_array_get(json_object_get(out->bake->writer.root, "scenes"), 0), "nodes",
                    json_integer(node), NULL);
}

// The joints of a skin must have one root.
static sunder_result write_bones(part_writer *out)
{
    const sunder_bone *bones = out->skeleton->bones;
    uint32_t roots = 0, index;
    for (uint32_t i = 0; i < out->skeleton->bone_count; i++) {
        roots += bones[i].parent == SUNDER_NONE;
        TRY(sio_add_node(
            out, bones[i].parent == SUNDER_NONE ? SUNDER_NONE : out->first_node + bones[i].parent,
            sio_posed_node(bones[i].name, out->shot.pose ? &out->shot.pose[i] : &bones[i].rest), &index));
    }
    json_t *carrier = out->shot.carrier;
    if (!carrier && roots == 1)
        return add_to_scene(out, out->first_node);
    if (!carrier) {
        TRY(sio_add_node(out, SUNDER_NONE, carrier = json_pack("{ss}", "name", "armature"), &index));
        TRY(add_to_scene(out, index));
    }
    for (uint32_t i = 0; i < out->skeleton->bone_count; i++)
        TRY(bones[i].parent == SUNDER_NONE
                ? sio_push(carrier, "children", json_integer(out->first_node + i), NULL)
                : SUNDER_OK);
    return SUNDER_OK;
}

// A node is a joint only once, so a bone's further joints are children of it. A bone that has none gets one,
// so that it is read as a bone again.
static sunder_result write_skin(part_writer *out, uint32_t *index)
{
    gltf_writer *writer = &out->bake->writer;
    uint32_t count = 0, accessor_index, *uses;
    sunder_matrix *binds;
    json_t *skin = json_object();
    TRY(sio_push(writer->root, "skins", skin, index));
    TRY(ALLOCATE(&writer->memory, uses, out->skeleton->bone_count));
    TRY(ALLOCATE(&writer->memory, binds, (size_t)out->info->joint_count + out->skeleton->bone_count));
    for (; count < out->info->joint_count; count++) {
        uint32_t bone = out->info->joints[count].bone, node = out->first_node + bone;
        if (uses[bone]++)
            TRY(sio_add_node(
                out, node,
                json_pack("{so}", "name",
                          sio_json_text(sio_format(&writer->memory, "%s_bind%u",
                                                   out->skeleton->bones[bone].name, uses[bone]))),
                &node));
        binds[count] = out->info->joints[count].inverse_bind;
        TRY(sio_push(skin, "joints", json_integer(node), NULL));
    }
    for (uint32_t bone = 0; bone < out->skeleton->bone_count; bone++) {
        if (uses[bone] || (out->skeleton->bones[bone].is_helper && count))
            continue;
        binds[count++] = (sunder_matrix){{{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}};
        TRY(sio_push(skin, "joints", json_integer(out->first_node + bone), NULL));
    }
    TRY(sio_write_array(writer, binds, GL_FLOAT, 16, count, 0, false, &accessor_index));
    return STORED(json_object_set_new(skin, "inverseBindMatrices", json_integer(accessor_index)));
}

static sunder_result write_part(part_writer *out)
{
    uint32_t skin, mesh, node;
    json_t *body = json_pack("{ss}", "name", "body");
    sunder_result result = out->nodes ? write_bones(out) : SUNDER_OUT_OF_MEMORY;
    TRY(sio_add_node(out, SUNDER_NONE, body, &node));
    TRY(result);
    TRY(add_to_scene(out, node));
    TRY(write_skin(out, &skin));
    TRY(sio_write_skinned_mesh(out, &mesh));
    if (mesh != SUNDER_NONE)
        TRY(STORED(json_object_update_new(
            body, json_pack("{sIsI}", "mesh", (json_int_t)mesh, "skin", (json_int_t)skin))));
    for (uint32_t i = 0; out->shot.whole && i < out->info->clip_count; i++)
        TRY(sio_write_clip(out, &out->info->clips[i], mesh == SUNDER_NONE ? SUNDER_NONE : node));
    TRY(out->shot.whole && out->info->physics ? sio_write_physics(out) : SUNDER_OK);
    TRY(out->shot.whole && out->info->cloth_count && mesh != SUNDER_NONE ? sio_write_cloth(out, body)
                                                                         : SUNDER_OK);
    for (size_t i = 0; i < json_array_size(out->nodes); i++)
        TRY(sio_write_item(&out->bake->writer, LIST_NODES, json_incref(json_array_get(out->nodes, i)), NULL));
    return SUNDER_OK;
}

sunder_result sio_write_part(baker *bake, const part_shot *shot)
{
    const sunder_part_info *info = sunder_part_get_info(shot->part);
    part_writer out = {bake,         *shot,
                       info,         sunder_skeleton_get_info(info->skeleton),
                       json_array(), bake->writer.counts[LIST_NODES],
                       NULL,         0};
    if (!shot->indices) {
        out.shot.indices = info->mesh->indices;
        out.shot.sections = info->sections;
        out.shot.section_count = info->section_count;
    }
    sunder_result result = write_part(&out);
    json_decref(out.nodes);
    return result;
}

static sunder_result write_document(baker *bake, const sunder_part *part)
{
    sunder_result result = sio_begin_document(&bake->writer);
    result = result == SUNDER_OK ? sio_copy_looks(bake) : result;
    result = result == SUNDER_OK ? sio_write_part(bake, &(part_shot){.part = part, .whole = true}) : result;
    json_decref(bake->made_materials);
    return result;
}

sunder_result sunder_part_export(sunder_context *context, const sunder_part *part,
                                 const sunder_export_desc *desc, const char *path)
{
    if (!context || !part)
        return FAIL(context, SUNDER_INVALID_ARGUMENT, "sunder_part_export: an argument is NULL");
    baker bake = {.context = context};
    TRY(sunder_check_export_path(context, path));
    bake.desc = desc ? *desc : sunder_export_desc_default();
    if (!sio_has_extension(path, ".sunder"))
        return sio_finish_gltf(context, &bake.writer, write_document(&bake, part), path);
    size_t size = sunder_part_blob_size(part);
    uint8_t *data = malloc(size);
    return sio_write_blob(context, sunder_part_save(context, part, data, size), data, size, path);
}

static bool has_tag(bytes file, const char *tag)
{
    return file.size >= 12 && memcmp(file.data + 8, tag, 4) == 0;
}

bool sio_is_rigged_blob(bytes file)
{
    return has_tag(file, "PART") || has_tag(file, "CHAR");
}

sunder_result sio_read_rigged_blob(loader *load, bytes file)
{
    sunder_part *part = NULL;
    sunder_character_asset *asset = NULL;
    baker bake = {.context = load->context};
    TRY(has_tag(file, "PART") ? sunder_part_load(load->context, file.data, file.size, &part)
                              : sunder_character_asset_load(load->context, file.data, file.size, &asset));
    sunder_result result = sio_finish_in_memory(
        &bake.writer, part ? write_document(&bake, part) : sio_write_character_asset(&bake, asset),
        &load->model->memory, &file);
    sunder_part_destroy(part);
    sunder_character_asset_destroy(asset);
    return result == SUNDER_OK ? sio_read_gltf(load, file) : result;
}
