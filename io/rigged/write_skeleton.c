// Writes a part's bones as glTF nodes, and its joints as a skin.
#include "rigged/rigged.h"

sunder_result sio_add_node(part_writer *out, uint32_t parent, json_t *node, uint32_t *index)
{
    *index = out->first_node + (uint32_t)json_array_size(out->nodes);
    TRY(JSON_RESULT(json_array_append_new(out->nodes, node)));
    return parent == SUNDER_NONE ? SUNDER_OK
                                 : sio_push(json_array_get(out->nodes, parent - out->first_node), "children",
                                            json_integer(*index), NULL);
}

// glTF requires one root above a skin's joints, so several root bones get a common parent.
sunder_result sio_write_bones(part_writer *out)
{
    const sunder_bone *bones = out->skeleton->bones;
    uint32_t roots = 0, index;
    for (uint32_t i = 0; i < out->skeleton->bone_count; i++) {
        roots += bones[i].parent == SUNDER_NONE;
        uint32_t parent = bones[i].parent == SUNDER_NONE ? SUNDER_NONE : out->first_node + bones[i].parent;
        const sunder_bone_pose *pose = out->state.pose ? &out->state.pose[i] : &bones[i].rest;
        TRY(sio_add_node(out, parent, sio_describe_node(bones[i].name, pose), &index));
    }
    json_t *root_node = out->state.root_node;
    if (!root_node && roots == 1)
        return sio_add_to_scene(&out->exporter->writer, out->first_node);
    if (!root_node) {
        TRY(sio_add_node(out, SUNDER_NONE, root_node = json_pack("{ss}", "name", "armature"), &index));
        TRY(sio_add_to_scene(&out->exporter->writer, index));
    }
    for (uint32_t i = 0; i < out->skeleton->bone_count; i++)
        if (bones[i].parent == SUNDER_NONE)
            TRY(sio_push(root_node, "children", json_integer(out->first_node + i), NULL));
    return SUNDER_OK;
}

// A node can be a joint only once, so a bone's further joints become its children. A bone without a joint
// gets one, so that it is read back as a bone.
sunder_result sio_write_skin(part_writer *out, uint32_t *index)
{
    gltf_writer *writer = &out->exporter->writer;
    uint32_t count = 0, accessor_index, *uses;
    sunder_matrix *inverse_binds;
    json_t *skin = json_object();
    TRY(sio_push(writer->root, "skins", skin, index));
    TRY(ALLOCATE(&writer->memory, uses, out->skeleton->bone_count));
    TRY(ALLOCATE(&writer->memory, inverse_binds, (size_t)out->info->joint_count + out->skeleton->bone_count));
    for (; count < out->info->joint_count; count++) {
        uint32_t bone = out->info->joints[count].bone, node = out->first_node + bone;
        if (uses[bone]++) {
            char *name =
                sio_format(&writer->memory, "%s_bind%u", out->skeleton->bones[bone].name, uses[bone]);
            TRY(sio_add_node(out, node, json_pack("{so}", "name", sio_json_string(name)), &node));
        }
        inverse_binds[count] = out->info->joints[count].inverse_bind;
        TRY(sio_push(skin, "joints", json_integer(node), NULL));
    }
    for (uint32_t bone = 0; bone < out->skeleton->bone_count; bone++) {
        if (uses[bone] || (out->skeleton->bones[bone].is_helper && count))
            continue;
        inverse_binds[count++] = affine_to_matrix(AFFINE_IDENTITY);
        TRY(sio_push(skin, "joints", json_integer(out->first_node + bone), NULL));
    }
    TRY(sio_write_array(writer, inverse_binds, GL_FLOAT, 16, count, 0, false, &accessor_index));
    return set_integer(skin, "inverseBindMatrices", accessor_index);
}
