// What the character examples share: a training dummy from plain arrays, with a box on each of three bones.
#ifndef EXAMPLES_DUMMY_H
#define EXAMPLES_DUMMY_H

#include "wall.h"

enum {
    HIPS,
    CHEST,
    HEAD,
    BONE_COUNT
};

// A part of one box from `low` to `high`, which is skinned to one bone. Every part has the whole skeleton.
static inline sunder_part *box_part(sunder_context *context, uint32_t bone, sunder_vec3 low, sunder_vec3 high,
                                    uint32_t render_material)
{
    static const sunder_bone BONES[BONE_COUNT] = {
        {"hips", SUNDER_NONE, {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}, false},
        {"chest", HIPS, {{0, 1, 0}, {0, 0, 0, 1}, {1, 1, 1}}, false},
        {"head", CHEST, {{0, 0.5f, 0}, {0, 0, 0, 1}, {1, 1, 1}}, false}};
    static const uint32_t INDICES[36] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                         2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    sunder_skeleton *skeleton = NULL;
    check(context, sunder_skeleton_create(context, BONES, BONE_COUNT, &skeleton));

    sunder_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = (sunder_vec3){i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z};
    sunder_mesh mesh = sunder_mesh_default();
    mesh.positions.data = corners;
    mesh.vertex_count = 8;
    mesh.indices = INDICES;
    mesh.index_count = 36;
    mesh.render_material = render_material;

    // The inverse bind matrix leads from the mesh's space to the bone's. These bones are only raised.
    sunder_joint joint = {bone, sunder_skeleton_get_info(skeleton)->rest_matrices[bone]};
    joint.inverse_bind.columns[3][1] *= -1;
    sunder_skinned_mesh skinned = sunder_skinned_mesh_default();
    skinned.mesh = &mesh;
    skinned.joints = &joint; // Without weights, every vertex follows the first joint.
    skinned.joint_count = 1;

    sunder_part *part = NULL;
    check(context, sunder_part_create(context, skeleton, &skinned, 1, &part));
    sunder_skeleton_destroy(skeleton);
    return part;
}

// 1.8 m tall, in one part.
static inline sunder_part *make_dummy(sunder_context *context)
{
    sunder_part *parts[BONE_COUNT] = {
        box_part(context, HIPS, (sunder_vec3){-0.15f, 0, -0.1f}, (sunder_vec3){0.15f, 1, 0.1f}, 0),
        box_part(context, CHEST, (sunder_vec3){-0.2f, 1, -0.12f}, (sunder_vec3){0.2f, 1.5f, 0.12f}, 0),
        box_part(context, HEAD, (sunder_vec3){-0.1f, 1.5f, -0.1f}, (sunder_vec3){0.1f, 1.8f, 0.1f}, 0)};
    sunder_merge_item items[BONE_COUNT];
    for (int i = 0; i < BONE_COUNT; i++) {
        items[i] = sunder_merge_item_default();
        items[i].part = parts[i];
    }
    sunder_part *dummy = NULL;
    check(context, sunder_merge(context, items, BONE_COUNT, NULL, &dummy));
    for (int i = 0; i < BONE_COUNT; i++)
        sunder_part_destroy(parts[i]);
    return dummy;
}

#endif
