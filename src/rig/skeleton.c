// Creates and poses skeletons, and links the bones of a follower to those of a leader.
#include "rig/skeleton.h"

#include "base/random.h"

// Bones whose scales differ by less than this fraction are taken to be in the same unit.
#define UNIT_TOLERANCE 1e-3

// A skeleton that shares only the leader's root, and has more other bones than this, is a different rig.
#define MAX_UNMATCHED_BONES 24

uint64_t su_hash_name(const char *name)
{
    uint64_t hash = 0xcbf29ce484222325u;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001b3u;
    return mix_bits(hash);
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
    if (!bone->is_helper)
        map_at_or(&skeleton->bones_by_name, skeleton->name_hashes[index], index);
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

uint32_t sunder_skeleton_find(const sunder_skeleton *skeleton, const char *name)
{
    return skeleton && name ? map_get(&skeleton->bones_by_name, su_hash_name(name)) : NONE;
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
        uint32_t distance = skeleton->info.bones[i].is_helper ? NONE : sunder_name_distance(name, known);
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
            matrices[i] = affine_to_matrix(affine_mul(affine_from_matrix(&leader_matrices[links[i].bone]),
                                                      affine_scaling(links[i].scale)));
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

// Returns the ratio of two bones' rest scales, or exactly 1 if they are in the same unit.
static float unit_ratio(const sunder_matrix *follower, const sunder_matrix *leader)
{
    double volume_ratio = fabs(matrix_determinant(affine_from_matrix(follower).linear) /
                               matrix_determinant(affine_from_matrix(leader).linear));
    return volume_ratio > 1e-30 && volume_ratio < 1e30 && fabs(volume_ratio - 1) > 3 * UNIT_TOLERANCE
               ? (float)su_cube_root(volume_ratio)
               : 1;
}

// Returns the nearest ancestor that the other skeleton has too, or NONE.
static uint32_t find_shared_ancestor(const sunder_skeleton *skeleton, uint32_t bone,
                                     const sunder_skeleton *other)
{
    do
        bone = skeleton->info.bones[bone].parent;
    while (bone != NONE && (skeleton->info.bones[bone].is_helper ||
                            map_get(&other->bones_by_name, skeleton->name_hashes[bone]) == NONE));
    return bone;
}

static const char *name_or_root(const sunder_skeleton *skeleton, uint32_t bone)
{
    return bone == NONE ? "the root" : skeleton->info.bones[bone].name;
}

// Returns the nearest ancestor that is not a helper, or NONE.
static uint32_t find_named_ancestor(const sunder_skeleton *skeleton, uint32_t bone)
{
    return find_shared_ancestor(skeleton, bone, skeleton);
}

// Checks that a shared bone has the same ancestor in both skeletons. One skeleton may have extra bones
// between two shared bones, but not both skeletons.
static sunder_result check_ancestry(sunder_context *context, const sunder_skeleton *follower,
                                    uint32_t follower_bone, const sunder_skeleton *leader,
                                    uint32_t leader_bone)
{
    uint32_t shared[2] = {find_shared_ancestor(follower, follower_bone, leader),
                          find_shared_ancestor(leader, leader_bone, follower)};
    uint32_t parents[2] = {find_named_ancestor(follower, follower_bone),
                           find_named_ancestor(leader, leader_bone)};
    const uint32_t *compared =
        shared[0] != NONE && parents[0] != shared[0] && parents[1] != shared[1] ? parents : shared;
    const char *names[2] = {name_or_root(follower, compared[0]), name_or_root(leader, compared[1])};
    REQUIRE(context, strcmp(names[0], names[1]) == 0,
            "bone \"%s\" hangs from \"%s\", but in the leader from \"%s\"",
            follower->info.bones[follower_bone].name, names[0], names[1]);
    return SUNDER_OK;
}

static uint32_t find_leader_bone(const sunder_skeleton *follower, uint32_t bone,
                                 const sunder_skeleton *leader)
{
    if (follower->hash == leader->hash)
        return bone;
    bool named = !follower->info.bones[bone].is_helper &&
                 map_get(&follower->bones_by_name, follower->name_hashes[bone]) == bone;
    return named ? map_get(&leader->bones_by_name, follower->name_hashes[bone]) : NONE;
}

sunder_result sunder_skeleton_link(sunder_context *context, const sunder_skeleton *follower,
                                   const sunder_skeleton *leader, sunder_bone_link *links)
{
    REQUIRE_ARGUMENTS(context, follower && leader && links);
    uint32_t shared = 0, below_root = 0, unmatched = 0, first_unmatched = NONE;
    for (uint32_t i = 0; follower->hash != leader->hash && i < follower->info.bone_count; i++) {
        uint32_t bone = find_leader_bone(follower, i, leader);
        if (bone == NONE) {
            unmatched += !follower->info.bones[i].is_helper;
            first_unmatched = first_unmatched == NONE && unmatched ? i : first_unmatched;
            continue;
        }
        shared++;
        below_root += find_named_ancestor(leader, bone) != NONE;
        TRY(check_ancestry(context, follower, i, leader, bone));
    }
    REQUIRE(context,
            follower->hash == leader->hash || below_root || (shared && unmatched <= MAX_UNMATCHED_BONES),
            "the leader has no bone \"%s\", nor any other of this skeleton%s",
            name_or_root(follower, first_unmatched), shared ? " but its root" : "");
    for (uint32_t i = 0; i < follower->info.bone_count; i++) {
        uint32_t bone = find_leader_bone(follower, i, leader);
        links[i] = (sunder_bone_link){bone, 1};
        if (bone != NONE)
            links[i].scale = unit_ratio(&follower->info.rest_matrices[i], &leader->info.rest_matrices[bone]);
    }
    return SUNDER_OK;
}
