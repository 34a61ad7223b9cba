// Makes a part of some of a model's meshes.
#include "rigged/part_reader.h"

#define VERTEX_BYTES 64 // Roughly what a part stores for each vertex.

// Moves a rigid mesh's joint to the nearest bone at or above its node. An omitted node may have none, and
// then takes the first bone, which is a root.
static void attach_to_bone(const part_reader *reader, skin_joint *joint)
{
    const rigged_model *source = reader->source;
    for (affine local; joint->node != SUNDER_NONE && source->node_bones[joint->node] == SUNDER_NONE;
         joint->node = source->model->parents[joint->node]) {
        sio_read_local_transform(get_node(reader, joint->node), &local);
        joint->inverse_bind = affine_mul(local, joint->inverse_bind);
    }
    if (joint->node != SUNDER_NONE)
        return;
    for (joint->node = 0; source->node_bones[joint->node] != 0;)
        joint->node++;
    joint->inverse_bind = affine_mul(affine_inverse(source->model->worlds[joint->node]), joint->inverse_bind);
}

// Sets a mesh's joints and weights. A rigid mesh gets one joint.
static sunder_result read_joints(part_reader *reader, const mesh_binding *bound, uint32_t node,
                                 sunder_skinned_mesh *mesh)
{
    const rigged_model *source = reader->source;
    skin_joint rigid = {node, bound->instance_transform}, *skin_joints = &rigid;
    size_t count = 1;
    if (bound->skinned)
        TRY(sio_read_skin(reader->load, bound->skinned->skin, &skin_joints, &count));
    else
        attach_to_bone(reader, &rigid);
    sunder_joint *joints;
    TRY(ALLOCATE(&reader->load->scratch, joints, count));
    for (size_t i = 0; i < count; i++)
        joints[i] = (sunder_joint){source->node_bones[skin_joints[i].node],
                                   sio_affine_to_floats(skin_joints[i].inverse_bind)};
    bool repeats = reader->count && mesh[-1].joint_count == count &&
                   memcmp((const void *)mesh[-1].joints, (const void *)joints, count * sizeof *joints) == 0;
    mesh->joints = repeats ? mesh[-1].joints : joints;
    mesh->joint_count = (uint32_t)count;
    for (uint32_t set = 0; bound->skinned && set < 2 && set < bound->skinned->weights.sets; set++) {
        mesh->joint_indices[set] = bound->skinned->weights.joints[set];
        mesh->weights[set] = bound->skinned->weights.weights[set];
    }
    if (bound->skinned && bound->skinned->weights.sets > 2)
        sio_warn(reader->load->context, "%s: \"%.200s\" keeps only its first 8 influences",
                 reader->load->path, mesh->name);
    return SUNDER_OK;
}

// An unnamed morph target is named after its mesh, so that it is not merged with another mesh's target.
static const char *get_morph_name(const part_reader *reader, uint32_t node, size_t index)
{
    const char *name = json_string_value(json_array_get(
        json_object_get(json_object_get(get_node_mesh(reader, node), "extras"), "targetNames"), index));
    const char *owner = name && *name ? NULL : get_mesh_name(reader, node);
    return owner ? sio_format(&reader->load->scratch, "%s_%zu", owner, index) : name;
}

static float get_morph_weight(const part_reader *reader, uint32_t node, size_t index)
{
    const json_t *weights = json_object_get(get_node(reader, node), "weights");
    weights = weights ? weights : json_object_get(get_node_mesh(reader, node), "weights");
    return (float)json_number_value(json_array_get(weights, index));
}

static sunder_result read_morphs(part_reader *reader, const json_t *primitive, uint32_t node,
                                 sunder_skinned_mesh *mesh)
{
    const json_t *targets = json_object_get(primitive, "targets");
    sunder_morph_source *morphs;
    mesh->morph_count = (uint32_t)json_array_size(targets);
    TRY(ALLOCATE_BUDGETED(reader->load, &reader->load->scratch, morphs, mesh->morph_count));
    for (uint32_t i = 0, vertices = mesh->mesh->vertex_count; i < mesh->morph_count; i++) {
        TRY(ALLOCATED(morphs[i].name = get_morph_name(reader, node, i)));
        morphs[i].weight = get_morph_weight(reader, node, i);
        const json_t *target = json_array_get(targets, i);
        TRY(sio_read_morph_offsets(&reader->mesh_data, target, "POSITION", vertices, &morphs[i].positions));
        TRY(sio_read_morph_offsets(&reader->mesh_data, target, "NORMAL", vertices, &morphs[i].normals));
        TRY(sio_read_morph_offsets(&reader->mesh_data, target, "TANGENT", vertices, &morphs[i].tangents));
    }
    mesh->morphs = morphs;
    return SUNDER_OK;
}

static sunder_result read_mesh(part_reader *reader, const mesh_binding *bound, uint32_t node)
{
    sunder_skinned_mesh *skinned = &reader->meshes[reader->count];
    sunder_mesh *mesh;
    const char *key;
    json_t *value;
    TRY(ALLOCATE(&reader->load->scratch, mesh, 1));
    *skinned = (sunder_skinned_mesh){mesh, .name = get_mesh_name(reader, node)};
    TRY(ALLOCATED(skinned->name));
    TRY(sio_read_primitive(&reader->mesh_data, bound->primitive, mesh));
    TRY(sio_intern_material(reader->wardrobe, reader->source, mesh->render_material, &mesh->render_material));
    // The part will copy its vertices, and visit them once for each morph target.
    size_t targets = json_array_size(json_object_get(bound->primitive, "targets"));
    TRY(sio_spend_budget(reader->load, (uint64_t)mesh->vertex_count * (VERTEX_BYTES + targets) +
                                           mesh->index_count * sizeof(uint32_t)));
    TRY(read_joints(reader, bound, node, skinned));
    TRY(read_morphs(reader, bound->primitive, node, skinned));
    json_object_foreach (json_object_get(bound->primitive, "attributes"), key, value)
        if (*key == '_')
            sio_warn(reader->load->context, "%s: the custom attribute %.100s of \"%.200s\" is left out",
                     reader->load->path, key, skinned->name);
    reader->mesh_nodes[reader->count++] = node;
    return SUNDER_OK;
}

// Finds the part's morph target of this name and default weight. If the name was taken by one with another
// weight, it has a number appended. Returns `morph_count` if there is none.
static uint32_t find_morph(const sunder_part_info *info, const char *name, float weight)
{
    uint32_t found = info->morph_count;
    size_t size = strlen(name);
    for (uint32_t i = 0; i < info->morph_count; i++) {
        if (info->morphs[i].weight != weight || strncmp(info->morphs[i].name, name, size) != 0)
            continue;
        const char *suffix = info->morphs[i].name + size;
        if (!*suffix)
            return i;
        if (*suffix == '.' && !suffix[1 + strspn(suffix + 1, "0123456789")])
            found = min_u32(found, i);
    }
    return found;
}

// Extracts the weights of one morph target from a track of all the node's, unless the target has a channel.
static sunder_result add_morph_channel(part_reader *reader, const sunder_part_info *info,
                                       const node_channel *source, uint32_t morph)
{
    const char *name = get_morph_name(reader, source->node, morph);
    TRY(ALLOCATED(name));
    TRY(sio_spend_budget(reader->load, sizeof *source + info->morph_count +
                                           reader->channels.size / sizeof(sunder_clip_channel)));
    uint32_t target = find_morph(info, name, get_morph_weight(reader, source->node, morph));
    const sunder_clip_channel *known = (const sunder_clip_channel *)reader->channels.data;
    for (size_t i = 0; i < reader->channels.size / sizeof *known; i++)
        if (known[i].property == SUNDER_PROPERTY_MORPH && known[i].target == target)
            return SUNDER_OK;
    if (target >= info->morph_count)
        return SUNDER_OK;
    sunder_clip_channel channel = {target, SUNDER_PROPERTY_MORPH, source->track};
    size_t count = count_key_values(&channel.track);
    float *values;
    TRY(ALLOCATE_BUDGETED(reader->load, &reader->load->scratch, values, count));
    for (size_t i = 0; i < count; i++)
        values[i] = source->track.values[i * source->track.width + morph];
    channel.track.values = values;
    channel.track.width = 1;
    return sio_append(&reader->channels, &channel, sizeof channel);
}

static sunder_result read_clip(part_reader *reader, const json_t *source, float **converted,
                               sunder_part *part)
{
    sunder_clip clip = {.name = get_string(source, "name")};
    reader->node_channels.size = reader->channels.size = 0;
    TRY(sio_read_clip(reader->load, source, &reader->load->scratch, converted, &reader->node_channels,
                      &clip.duration));
    for (size_t i = 0; i < reader->node_channels.size / sizeof(node_channel); i++) {
        const node_channel *next = (const node_channel *)reader->node_channels.data + i;
        sunder_clip_channel channel = {reader->source->node_bones[next->node], next->property, next->track};
        TRY(sio_spend_budget(reader->load,
                             (uint64_t)next->track.key_count * (1 + next->track.width) * sizeof(float)));
        if (next->property != SUNDER_PROPERTY_MORPH)
            TRY(sio_append(&reader->channels, &channel, sizeof channel));
        else
            for (uint32_t k = 0; reader->is_node_picked[next->node] && k < next->track.width; k++)
                TRY(add_morph_channel(reader, sunder_part_get_info(part), next, k));
    }
    clip.channels = (const sunder_clip_channel *)reader->channels.data;
    clip.channel_count = (uint32_t)(reader->channels.size / sizeof *clip.channels);
    return sunder_part_add_clip(reader->load->context, part, &clip);
}

// Adds each node's cloth. Neighbouring meshes with the same joints and name form one range of the part.
static sunder_result read_cloths(part_reader *reader, sunder_part *part)
{
    const sunder_part_info *info = sunder_part_get_info(part);
    for (uint32_t i = 0, range = 0; i < reader->count; i++) {
        if (i && reader->meshes[i].joints == reader->meshes[i - 1].joints &&
            strcmp(reader->meshes[i].name, reader->meshes[i - 1].name) == 0)
            continue;
        // Cloth numbers the vertices through all of its node's primitives.
        uint32_t node = reader->mesh_nodes[i];
        if (!reader->is_node_split[node])
            TRY(sio_read_cloth(reader->load, reader->wardrobe, reader->source, get_node(reader, node),
                               &info->ranges[range], part));
        else if (get_extension(get_node(reader, node), CLOTH_EXTENSION))
            sio_warn(reader->load->context, "%s: \"%.200s\" loses its cloth, as only some of it is picked",
                     reader->load->path, reader->meshes[i].name);
        range++;
    }
    return SUNDER_OK;
}

// Makes the part. Figures in one file may have the same names for their bones, and a name then means the bone
// that the picked meshes have: the others become helpers.
static sunder_result create_part(part_reader *reader, sunder_part **part)
{
    const sunder_skeleton *shared = reader->source->skeleton;
    const sunder_skeleton_info *info = sunder_skeleton_get_info(shared);
    bool *is_used, *is_name_used, has_new_helpers = false;
    sunder_bone *bones;
    TRY(ALLOCATE(&reader->load->scratch, is_used, info->bone_count));
    TRY(ALLOCATE(&reader->load->scratch, is_name_used, info->bone_count));
    TRY(ALLOCATE(&reader->load->scratch, bones, info->bone_count));
    for (const sunder_skinned_mesh *mesh = reader->meshes; mesh < reader->meshes + reader->count; mesh++)
        for (uint32_t i = 0; i < mesh->joint_count; i++)
            is_used[mesh->joints[i].bone] = true;
    for (uint32_t i = info->bone_count; i-- > 0;) {
        bones[i] = info->bones[i];
        uint32_t first = bones[i].is_helper ? i : sunder_skeleton_find(shared, bones[i].name);
        is_name_used[first] |= is_used[i];
        bones[i].is_helper |= is_name_used[first] && !is_used[i];
        has_new_helpers |= bones[i].is_helper != info->bones[i].is_helper;
    }
    if (!has_new_helpers)
        return sunder_part_create(reader->load->context, shared, reader->meshes, reader->count, part);
    sunder_skeleton *skeleton;
    TRY(sunder_skeleton_create(reader->load->context, bones, info->bone_count, &skeleton));
    sunder_result result =
        sunder_part_create(reader->load->context, skeleton, reader->meshes, reader->count, part);
    sunder_skeleton_destroy(skeleton);
    return result;
}

static sunder_result read_part(part_reader *reader, const char *names, bool clips, sunder_part **part)
{
    const sunder_model *model = reader->source->model;
    pool *scratch = &reader->load->scratch;
    size_t accessors = list_size(model, "accessors");
    float **converted;
    TRY(ALLOCATE(scratch, reader->mesh_data.converted, accessors));
    TRY(ALLOCATE(scratch, converted, accessors));
    TRY(ALLOCATE(scratch, reader->picked, model->placed_mesh_count));
    TRY(ALLOCATE(scratch, reader->is_node_picked, model->info.node_count));
    TRY(ALLOCATE(scratch, reader->is_node_split, model->info.node_count));
    TRY(ALLOCATE(scratch, reader->meshes, model->placed_mesh_count));
    TRY(ALLOCATE(scratch, reader->mesh_nodes, model->placed_mesh_count));
    TRY(sio_pick_meshes(reader, names));
    // Skins go first, so that rigid meshes take on their bind pose.
    for (int rigid = 0; rigid < 2; rigid++) {
        for (uint32_t i = 0; i < model->placed_mesh_count; i++) {
            const mesh_binding *bound = (const mesh_binding *)model->bindings.data + i;
            uint32_t node = mesh_node(model, i);
            (reader->picked[i] ? reader->is_node_picked : reader->is_node_split)[node] = true;
            if (reader->picked[i] && (bound->skinned == NULL) == rigid)
                TRY(read_mesh(reader, bound, node));
        }
    }
    TRY(create_part(reader, part));
    for (uint32_t i = 0; clips && i < model->info.clip_count; i++)
        TRY(read_clip(reader, item_at(model, "animations", i), converted, *part));
    TRY(read_cloths(reader, *part));
    return sunder_part_set_physics(reader->load->context, *part, reader->source->physics);
}

sunder_result sio_read_part(loader *load, sunder_wardrobe *wardrobe, rigged_model *source, const char *names,
                            bool clips, sunder_part **part)
{
    part_reader reader = {load, wardrobe, source, .mesh_data = {.load = load}};
    sunder_result result = read_part(&reader, names, clips, part);
    free(reader.node_channels.data);
    free(reader.channels.data);
    return result;
}
