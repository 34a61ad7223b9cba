// Rebuilds Assimp's bones, blend shapes and animations as glTF.
#include "gltf/scene.h"
#include "import/import.h"

#define INFLUENCES 8

// Inserts a joint among a vertex's influences, which are sorted heaviest first. The lightest drops out.
static void insert_influence(uint16_t *joints, float *weights, size_t set_stride, uint16_t joint,
                             float weight)
{
    for (size_t i = 0; i < INFLUENCES; i++) {
        size_t at = i / 4 * set_stride + i % 4;
        if (weight > weights[at]) {
            uint16_t pushed_joint = joints[at];
            float pushed_weight = weights[at];
            joints[at] = joint;
            weights[at] = weight;
            joint = pushed_joint;
            weight = pushed_weight;
        }
    }
}

// Returns SUNDER_NONE if no node has the name. A mesh may share a bone's name, so a node without a mesh wins.
static uint32_t find_node(const sunder_model *model, const char *name)
{
    json_t *wanted = sio_json_string(name), *node;
    uint32_t found = SUNDER_NONE;
    size_t i;
    json_array_foreach (get_list(model, "nodes"), i, node)
        if (json_equal(json_object_get(node, "name"), wanted) &&
            (found == SUNDER_NONE || json_object_get(item_at(model, "nodes", found), "mesh")))
            found = (uint32_t)i;
    json_decref(wanted);
    return found;
}

// The joint of a bone among those that the node's meshes have named so far.
static sunder_result find_or_add_joint(loader *load, const struct aiBone *bone, json_t *skin,
                                       float *inverse_binds, uint32_t *joint)
{
    const json_t *joints = json_object_get(skin, "joints");
    uint32_t node = find_node(load->model, bone->mName.data);
    CHECK(load->context, node != SUNDER_NONE, "bone \"%.100s\" has no node", bone->mName.data);
    for (*joint = 0; *joint < json_array_size(joints); ++*joint)
        if (json_integer_value(json_array_get(joints, *joint)) == node)
            return SUNDER_OK;
    CHECK(load->context,
          *joint < UINT16_MAX &&
              sio_convert_matrix(&bone->mOffsetMatrix, inverse_binds + 16 * (size_t)*joint),
          "bone \"%.100s\" is not finite, or there are too many", bone->mName.data);
    return sio_push(skin, "joints", json_integer(node), NULL);
}

// Adds a mesh's JOINTS_n and WEIGHTS_n attributes, and adds its bones to `skin`.
static sunder_result add_weights(loader *load, const struct aiMesh *mesh, json_t *skin, float *inverse_binds,
                                 json_t *attributes)
{
    size_t set_stride = 4 * (size_t)mesh->mNumVertices, sets = 1;
    uint16_t *joints;
    float *weights;
    TRY(ALLOCATE(&load->model->memory, joints, 2 * set_stride));
    TRY(ALLOCATE(&load->model->memory, weights, 2 * set_stride));
    for (unsigned i = 0; i < mesh->mNumBones; i++) {
        uint32_t joint;
        TRY(find_or_add_joint(load, mesh->mBones[i], skin, inverse_binds, &joint));
        for (unsigned k = 0; k < mesh->mBones[i]->mNumWeights; k++) {
            struct aiVertexWeight influence = mesh->mBones[i]->mWeights[k];
            if (influence.mVertexId >= mesh->mNumVertices || !isfinite(influence.mWeight))
                continue;
            size_t first = 4 * (size_t)influence.mVertexId;
            insert_influence(joints + first, weights + first, set_stride, (uint16_t)joint, influence.mWeight);
            sets = weights[set_stride + first] > 0 ? 2 : sets;
        }
    }
    for (size_t set = 0; set < sets; set++) {
        TRY(sio_add_accessor(load->model, joints + set * set_stride, mesh->mNumVertices, GL_UNSIGNED_SHORT, 4,
                             attributes, set ? "JOINTS_1" : "JOINTS_0"));
        TRY(sio_add_accessor(load->model, weights + set * set_stride, mesh->mNumVertices, GL_FLOAT, 4,
                             attributes, set ? "WEIGHTS_1" : "WEIGHTS_0"));
    }
    return sio_repair_attributes(load, attributes);
}

// Assimp gives a blend shape's positions, where glTF has offsets.
static sunder_result add_morph_targets(loader *load, const struct aiMesh *mesh, json_t *primitive,
                                       json_t *gltf_mesh)
{
    json_t *extras = mesh->mNumAnimMeshes ? json_object() : NULL;
    TRY(extras ? set_member(gltf_mesh, "extras", extras) : SUNDER_OK);
    for (unsigned i = 0; i < mesh->mNumAnimMeshes; i++) {
        const struct aiAnimMesh *shape = mesh->mAnimMeshes[i];
        float *offsets;
        json_t *target = json_object();
        TRY(sio_push(primitive, "targets", target, NULL));
        TRY(ALLOCATE(&load->model->memory, offsets, 3 * (size_t)mesh->mNumVertices));
        const float *moved = (const float *)shape->mVertices, *rest = (const float *)mesh->mVertices;
        size_t count =
            moved && shape->mNumVertices == mesh->mNumVertices ? 3 * (size_t)mesh->mNumVertices : 0;
        for (size_t k = 0; k < count; k++)
            CHECK(load->context, isfinite(offsets[k] = moved[k] - rest[k]), "a blend shape is not finite");
        TRY(sio_add_accessor(load->model, offsets, mesh->mNumVertices, GL_FLOAT, 3, target, "POSITION"));
        TRY(sio_push(extras, "targetNames", sio_json_string(shape->mName.data), NULL));
    }
    return SUNDER_OK;
}

sunder_result sio_import_skin(importer *import, const struct aiNode *source, json_t *node)
{
    loader *load = import->load;
    json_t *gltf_mesh = referenced_item(load->model, "meshes", node, "mesh"), *skin = NULL;
    size_t bones = 0, next = 0;
    uint32_t index;
    float *inverse_binds;
    for (unsigned i = 0; gltf_mesh && i < source->mNumMeshes; i++)
        if (json_is_object(json_array_get(import->primitives, source->mMeshes[i])))
            bones += import->scene->mMeshes[source->mMeshes[i]]->mNumBones;
    TRY(ALLOCATE(&load->model->memory, inverse_binds, 16 * bones));
    if (bones) {
        TRY(sio_push(load->model->root, "skins", skin = json_object(), &index));
        TRY(set_integer(node, "skin", index));
    }
    for (unsigned i = 0; gltf_mesh && i < source->mNumMeshes; i++) {
        if (!json_is_object(json_array_get(import->primitives, source->mMeshes[i])))
            continue;
        json_t *primitive = json_array_get(json_object_get(gltf_mesh, "primitives"), next++);
        const struct aiMesh *mesh = import->scene->mMeshes[source->mMeshes[i]];
        if (skin)
            TRY(add_weights(load, mesh, skin, inverse_binds, json_object_get(primitive, "attributes")));
        TRY(add_morph_targets(load, mesh, primitive, gltf_mesh));
    }
    size_t joint_count = json_array_size(json_object_get(skin, "joints"));
    return skin ? sio_add_accessor(load->model, inverse_binds, joint_count, GL_FLOAT, 16, skin,
                                   "inverseBindMatrices")
                : SUNDER_OK;
}

// Replaces a node's matrix with translation, rotation and scale, as glTF requires of an animated node.
static sunder_result decompose_node_matrix(json_t *node)
{
    affine local;
    sio_read_local_transform(node, &local);
    if (json_object_del(node, "matrix"))
        return SUNDER_OK;
    sunder_bone_pose pose = sio_affine_to_pose(local);
    return JSON_RESULT(json_object_update_new(node, sio_describe_node(get_string(node, "name"), &pose)));
}

// Adds the keys of one sunder_property, with strictly rising times. `rate` is in ticks a second.
static sunder_result add_channel(loader *load, const struct aiNodeAnim *source, uint32_t node,
                                 uint32_t property, double rate, json_t *animation)
{
    bool is_rotation = property == SUNDER_PROPERTY_ROTATION;
    const struct aiVectorKey *vectors =
        property == SUNDER_PROPERTY_SCALE ? source->mScalingKeys : source->mPositionKeys;
    size_t key_count = is_rotation                         ? source->mNumRotationKeys
                       : property == SUNDER_PROPERTY_SCALE ? source->mNumScalingKeys
                                                           : source->mNumPositionKeys;
    size_t count = 0, width = 3u + is_rotation;
    float *times, *values;
    TRY(ALLOCATE(&load->model->memory, times, key_count));
    TRY(ALLOCATE(&load->model->memory, values, key_count * width));
    for (size_t i = 0; i < key_count; i++) {
        float time = (float)fmin(
            fmax((is_rotation ? source->mRotationKeys[i].mTime : vectors[i].mTime) / rate, 0), 1e9);
        struct aiQuaternion q = is_rotation ? source->mRotationKeys[i].mValue
                                            : (struct aiQuaternion){0, vectors[i].mValue.x,
                                                                    vectors[i].mValue.y, vectors[i].mValue.z};
        CHECK(load->context, isfinite(q.x + q.y + q.z + q.w), "a key of \"%.100s\" is not finite",
              source->mNodeName.data);
        count -= count && time <= times[count - 1];
        times[count] = count ? fmaxf(time, nextafterf(times[count - 1], INFINITY)) : time;
        memcpy(values + width * count++, (float[]){q.x, q.y, q.z, q.w}, width * sizeof *values);
    }
    if (!count)
        return SUNDER_OK;
    json_t *sampler = json_object();
    TRY(sio_add_channel(animation, sampler, node, property));
    TRY(sio_add_accessor(load->model, times, count, GL_FLOAT, 1, sampler, "input"));
    return sio_add_accessor(load->model, values, count, GL_FLOAT, width, sampler, "output");
}

sunder_result sio_import_clip(loader *load, const struct aiAnimation *source)
{
    json_t *animation = NULL;
    for (unsigned i = 0; i < source->mNumChannels; i++) {
        uint32_t node = find_node(load->model, source->mChannels[i]->mNodeName.data);
        if (node == SUNDER_NONE)
            continue;
        if (!animation)
            TRY(sio_push(load->model->root, "animations",
                         animation = json_pack("{so}", "name", sio_json_string(source->mName.data)), NULL));
        TRY(decompose_node_matrix(item_at(load->model, "nodes", node)));
        for (uint32_t property = 0; property < SUNDER_PROPERTY_MORPH; property++)
            TRY(add_channel(load, source->mChannels[i], node, property,
                            source->mTicksPerSecond > 0 ? source->mTicksPerSecond : 25, animation));
    }
    return SUNDER_OK;
}

bool sio_convert_matrix(const struct aiMatrix4x4 *source, float columns[16])
{
    float rows[16];
    bool finite = true;
    memcpy(rows, source, sizeof rows);
    for (int i = 0; i < 16; i++)
        finite &= isfinite(columns[i] = i % 4 == 3 ? (float)(i == 15) : rows[i % 4 * 4 + i / 4]) != 0;
    return finite;
}
