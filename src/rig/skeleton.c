// Creates and poses skeletons, and finds their bones by name.
#include "base/random.h"
#include "rig/link.h"

// In `bones_by_local_name`: bones of several namespaces have the name.
#define AMBIGUOUS_BONE (NONE - 1)

uint64_t su_hash_name(const char *name)
{
    uint64_t hash = 0xcbf29ce484222325u;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001b3u;
    return mix_bits(hash);
}

const char *su_strip_namespace(const char *name)
{
    // glTF's importers drop the colon of Mixamo's namespace, or replace it by an underscore.
    static const char MIXAMO[] = "mixamorig";
    const char *local = name;
    if (strncmp(name, MIXAMO, sizeof MIXAMO - 1) == 0)
        local += sizeof MIXAMO - 1 + strspn(name + sizeof MIXAMO - 1, "0123456789_");
    for (const char *at = name; *at; at++)
        local = *at == ':' || *at == '|' ? at + 1 : local;
    return *local ? local : name;
}

static sunder_result copy_bone(sunder_context *context, sunder_skeleton *skeleton, uint32_t index,
                               sunder_bone *bone)
{
    TRY(ALLOCATED(bone->name = su_copy_string(&skeleton->memory, bone->name ? bone->name : "")));
    REQUIRE(context, bone->parent < index || bone->parent == NONE,
            "bone %u, \"%s\": its parent must come before it", index, bone->name);
    REQUIRE(context, affine_is_finite(affine_from_pose(&bone->rest)),
            "bone %u, \"%s\": its rest pose is not finite, or its rotation is zero", index, bone->name);
    skeleton->name_hashes[index] = su_hash_name(bone->name);
    skeleton->hash =
        mix_bits(skeleton->hash ^ skeleton->name_hashes[index]) + pair_key(bone->parent, bone->is_helper);
    if (bone->is_helper || *map_at_or(&skeleton->bones_by_name, skeleton->name_hashes[index], index) != index)
        return SUNDER_OK;
    uint32_t *local =
        map_at_or(&skeleton->bones_by_local_name, su_hash_name(su_strip_namespace(bone->name)), index);
    *local = *local == index ? index : AMBIGUOUS_BONE;
    return SUNDER_OK;
}

static sunder_result build_skeleton(sunder_context *context, sunder_skeleton *skeleton,
                                    const sunder_bone *source, uint32_t count)
{
    sunder_bone *bones;
    sunder_bone_pose *pose;
    sunder_matrix *matrices;
    TRY(ALLOCATE(&skeleton->memory, bones, count));
    TRY(ALLOCATE(&skeleton->memory, pose, count));
    TRY(ALLOCATE(&skeleton->memory, matrices, count));
    TRY(ALLOCATE(&skeleton->memory, skeleton->name_hashes, count));
    TRY(map_reset(&skeleton->memory, &skeleton->bones_by_name, count));
    TRY(map_reset(&skeleton->memory, &skeleton->bones_by_local_name, count));
    for (uint32_t i = 0; i < count; i++) {
        bones[i] = source[i];
        pose[i] = source[i].rest;
        TRY(copy_bone(context, skeleton, i, &bones[i]));
    }
    skeleton->info = (sunder_skeleton_info){bones, pose, matrices, count};
    sunder_skeleton_pose(skeleton, pose, matrices);
    return SUNDER_OK;
}

sunder_result sunder_skeleton_create(sunder_context *context, const sunder_bone *bones, uint32_t bone_count,
                                     sunder_skeleton **skeleton)
{
    REQUIRE_ARGUMENTS(context, context && bones && skeleton);
    REQUIRE(context, bone_count >= 1 && bone_count <= SUNDER_MAX_BONES,
            "a skeleton has from 1 to %d bones, not %u", SUNDER_MAX_BONES, bone_count);
    sunder_skeleton *created;
    TRY(end_call(context, CREATE(context, created)));
    sunder_result result = build_skeleton(context, created, bones, bone_count);
    if (result == SUNDER_OK)
        *skeleton = created;
    else
        sunder_skeleton_destroy(created);
    return end_call(context, result);
}

void sunder_skeleton_destroy(sunder_skeleton *skeleton)
{
    if (skeleton)
        su_release(&skeleton->memory);
}

const sunder_skeleton_info *sunder_skeleton_get_info(const sunder_skeleton *skeleton)
{
    return skeleton ? &skeleton->info : NULL;
}

bool su_are_skeletons_equal(const sunder_skeleton *a, const sunder_skeleton *b)
{
    return a->hash == b->hash && a->info.bone_count == b->info.bone_count &&
           memcmp((const void *)a->info.rest_pose, (const void *)b->info.rest_pose,
                  a->info.bone_count * sizeof *a->info.rest_pose) == 0;
}

box su_skeleton_bounds(const sunder_skeleton *skeleton)
{
    box bounds = empty_box();
    for (uint32_t i = 0; i < skeleton->info.bone_count; i++)
        bounds = box_including(bounds, rest_position(skeleton, i));
    return bounds;
}

uint32_t su_find_local_name(const sunder_skeleton *skeleton, const char *name)
{
    uint32_t bone = map_get(&skeleton->bones_by_local_name, su_hash_name(su_strip_namespace(name)));
    return bone == AMBIGUOUS_BONE ? NONE : bone;
}

uint32_t sunder_skeleton_find(const sunder_skeleton *skeleton, const char *name)
{
    if (!skeleton || !name)
        return NONE;
    uint32_t bone = map_get(&skeleton->bones_by_name, su_hash_name(name));
    return bone != NONE ? bone : su_find_local_name(skeleton, name);
}

sunder_result su_find_bone(sunder_context *context, const sunder_skeleton *skeleton, const char *name,
                           uint32_t *bone)
{
    REQUIRE(context, name, "a bone's name is NULL");
    if ((*bone = sunder_skeleton_find(skeleton, name)) != NONE)
        return SUNDER_OK;
    const char *nearest[3] = {NULL};
    uint32_t distances[3] = {NONE, NONE, NONE};
    for (uint32_t i = 0; i < skeleton->info.bone_count; i++) {
        const char *known = skeleton->info.bones[i].name;
        uint32_t distance = skeleton->info.bones[i].is_helper
                                ? NONE
                                : sunder_name_distance(su_strip_namespace(name), su_strip_namespace(known));
        for (int k = 0; k < 3; k++) {
            if (distance < distances[k]) {
                SWAP(uint32_t, distance, distances[k]);
                SWAP(const char *, known, nearest[k]);
            }
        }
    }
    REQUIRE(context, nearest[2], "no bone \"%.200s\"%s%.200s%s", name, nearest[0] ? "; did you mean \"" : "",
            nearest[0] ? nearest[0] : "", nearest[0] ? "\"?" : "");
    return FAIL(context, SUNDER_INVALID_ARGUMENT,
                "no bone \"%.200s\"; did you mean \"%.200s\", \"%.200s\" or \"%.200s\"?", name, nearest[0],
                nearest[1], nearest[2]);
}

void sunder_skeleton_pose(const sunder_skeleton *skeleton, const sunder_bone_pose *pose,
                          sunder_matrix *matrices)
{
    sunder_skeleton_follow(skeleton, NULL, NULL, pose, matrices);
}

void sunder_skeleton_follow(const sunder_skeleton *follower, const sunder_bone_link *links,
                            const sunder_matrix *leader_matrices, const sunder_bone_pose *pose,
                            sunder_matrix *matrices)
{
    for (uint32_t i = 0; follower && i < follower->info.bone_count; i++) {
        uint32_t parent = follower->info.bones[i].parent;
        if (links && links[i].bone != NONE) {
            matrices[i] = affine_to_matrix(
                affine_mul(affine_from_matrix(&leader_matrices[links[i].bone]), link_transform(&links[i])));
            continue;
        }
        affine local = affine_from_pose(pose ? &pose[i] : &follower->info.rest_pose[i]);
        matrices[i] = affine_to_matrix(
            parent == NONE ? local : affine_mul(affine_from_matrix(&matrices[parent]), local));
    }
}

sunder_bone_pose sunder_matrix_pose(const sunder_matrix *model_matrix)
{
    return affine_to_pose(affine_from_matrix(model_matrix));
}

void sunder_skeleton_unpose(const sunder_skeleton *skeleton, const sunder_matrix *matrices,
                            sunder_bone_pose *pose)
{
    for (uint32_t i = 0; skeleton && i < skeleton->info.bone_count; i++) {
        uint32_t parent = skeleton->info.bones[i].parent;
        affine to_parent =
            parent == NONE ? AFFINE_IDENTITY : affine_inverse(affine_from_matrix(&matrices[parent]));
        pose[i] = affine_to_pose(affine_mul(to_parent, affine_from_matrix(&matrices[i])));
    }
}
