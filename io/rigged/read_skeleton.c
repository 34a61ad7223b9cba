// Chooses the nodes that become bones: the joints, those that clips move, and all above them. A model without
// a skin has a bone for each node that holds or carries a mesh.
#include "rigged/rigged.h"

enum {
    HELPER = 1,
    JOINT = 2
};

static void mark_node(const sunder_model *model, uint8_t *flags, size_t node, uint8_t flag)
{
    if (node < model->info.node_count)
        flags[node] |= flag;
}

// Flags each node that becomes a bone: JOINT, or HELPER for one that only moves or carries others.
static void classify_nodes(const sunder_model *model, uint8_t *flags)
{
    size_t i, k;
    json_t *item, *inner;
    json_array_foreach (get_list(model, "skins"), i, item)
        json_array_foreach (json_object_get(item, "joints"), k, inner)
            mark_node(model, flags, to_size(inner, SIZE_MAX), JOINT);
    json_array_foreach (get_list(model, "animations"), i, item)
        json_array_foreach (json_object_get(item, "channels"), k, inner)
            if (strcmp(get_string(json_object_get(inner, "target"), "path"), "weights") != 0)
                mark_node(model, flags, get_size(json_object_get(inner, "target"), "node", SIZE_MAX), HELPER);
    for (i = 0; i < model->info.mesh_count; i++) {
        uint32_t node = mesh_node(model, i);
        while (model->info.skin_count && model->parents[node] != SUNDER_NONE)
            node = model->parents[node];
        mark_node(model, flags, node, ((const mesh_binding *)model->bindings.data)[i].skinned ? 0 : HELPER);
    }
    for (i = model->info.node_count; i-- > 0;) {
        uint32_t node = model->order[i];
        flags[node] = flags[node] && !model->info.skin_count ? JOINT : flags[node];
        mark_node(model, flags, model->parents[node], flags[node] ? HELPER : 0);
    }
}

static sunder_bone_pose read_rest_pose(const json_t *node)
{
    affine local;
    if (json_object_get(node, "matrix") && sio_read_local_transform(node, &local))
        return sio_affine_to_pose(local);
    node_trs trs;
    float values[3][4];
    sio_read_trs(node, &trs);
    for (int i = 0; i < 12; i++)
        values[i / 4][i % 4] = clamp_input(trs.values[i / 4][i % 4]);
    const float *t = values[0], *q = values[1], *s = values[2];
    return (sunder_bone_pose){{t[0], t[1], t[2]}, {q[0], q[1], q[2], q[3]}, {s[0], s[1], s[2]}};
}

sunder_result sio_read_skeleton(loader *load, rigged_model *source)
{
    sunder_model *model = source->model;
    uint32_t nodes = model->info.node_count, count = 0;
    uint8_t *flags;
    sunder_bone *bones;
    TRY(ALLOCATE(&load->scratch, flags, nodes));
    TRY(ALLOCATE(&load->scratch, bones, nodes));
    TRY(ALLOCATE(&model->memory, source->node_bones, nodes));
    classify_nodes(model, flags);
    for (uint32_t i = 0; i < nodes; i++) {
        uint32_t index = model->order[i], parent = model->parents[index];
        const json_t *node = item_at(model, "nodes", index);
        source->node_bones[index] = flags[index] ? count : SUNDER_NONE;
        if (!flags[index])
            continue;
        const char *name = *get_string(node, "name") ? get_string(node, "name")
                                                     : sio_format(&load->scratch, "node_%u", index);
        TRY(ALLOCATED(name));
        bones[count++] = (sunder_bone){name, parent == SUNDER_NONE ? SUNDER_NONE : source->node_bones[parent],
                                       read_rest_pose(node), !(flags[index] & JOINT)};
    }
    CHECK(load->context, count, "it has neither triangles nor a skeleton");
    return sunder_skeleton_create(load->context, bones, count, &source->skeleton);
}
