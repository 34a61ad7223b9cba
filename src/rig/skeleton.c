#include "rig/skeleton.h"

#include "base/random.h"

// Bones whose sizes differ by less than this share are taken to be in the same unit.
#define UNIT_TOLERANCE 1e-3

// A skeleton that shares only the leader's root, and has more bones than this, is another figure.
#define MOST_STRANGE_BONES 24

uint64_t su_hash_name(const char *name)
{
    uint64_t hash = 0xcbf29ce484222325u;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001b3u;
    return mix_bits(hash);
}

static sunder_result copy_bone(sunder_context *context, sunder_skeleton *self, uint32_t index,
                               sunder_bone *bone)
{
    TRY(ALLOCATED(bone->name = su_copy_string(&self->memory, bone->name ? bone->name : "")));
    REQUIRE(context, bone->parent < index || bone->parent == NONE,
            "bone %u, \"%s\": its parent must come before it", index, bone->name);
    REQUIRE(context, affine_is_finite(affine_from_pose(&bone->rest)),
            "bone %u, \"%s\": its rest pose is not finite, or its rotation is zero", index, bone->name);
    self->name_hashes[index] = su_hash_name(bone->name);
    self->hash = mix_bits(self->hash ^ self->name_hashes[index]) + pair_key(bone->parent, bone->is_helper);
    if (!bone->is_helper)
        map_at_or(&self->bones_by_name, self->name_hashes[index], index);
    return SUNDER_OK;
}

static sunder_result build_skeleton(sunder_context *context, sunder_skeleton *self, const sunder_bone *given,
                                    uint32_t count)
{
    sunder_bone *bones;
    sunder_bone_pose *pose;
    sunder_matrix *matrices;
    TRY(ALLOCATE(&self->memory, bones, count));
    TRY(ALLOCATE(&self->memory, pose, count));
    TRY(ALLOCATE(&self->memory, matrices, count));
    TRY(ALLOCATE(&self->memory, self->name_hashes, count));
    TRY(map_reset(&self->memory, &self->bones_by_name, count));
    for (uint32_t i = 0; i < count; i++) {
        bones[i] = given[i];
        pose[i] = given[i].rest;
        TRY(copy_bone(context, self, i, &bones[i]));
    }
    self->info = (sunder_skeleton_info){bones, pose, matrices, count};
    sunder_skeleton_pose(self, pose, matrices);
    return SUNDER_OK;
}

sunder_result sunder_skeleton_create(sunder_context *context, const sunder_bone *bones, uint32_t bone_count,
                                     sunder_skeleton **skeleton)
{
    REQUIRE(context, context && bones && skeleton, "sunder_skeleton_create: an argument is NULL");
    REQUIRE(context, bone_count >= 1 && bone_count <= SUNDER_MAX_BONES,
            "a skeleton has from 1 to %d bones, not %u", SUNDER_MAX_BONES, bone_count);
    sunder_skeleton *made;
    TRY(end_call(context, CREATE(context, made)));
    sunder_result result = build_skeleton(context, made, bones, bone_count);
    if (result == SUNDER_OK)
        *skeleton = made;
    else
        sunder_skeleton_destroy(made);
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

sunder_bone_pose sunder_matrix_pose(const sunder_matrix *given)
{
    return affine_to_pose(affine_from_matrix(given));
}

void sunder_skeleton_unpose(const sunder_skeleton *skeleton, const sunder_matrix *matrices,
                            sunder_bone_pose *pose)
{
    for (uint32_t i = 0; skeleton && i < skeleton->info.bone_count; i++) {
        uint32_t parent = skeleton->info.bones[i].parent;
        affine back =
            parent == NONE ? AFFINE_IDENTITY : affine_inverse(affine_from_matrix(&matrices[parent]));
        pose[i] = affine_to_pose(affine_mul(back, affine_from_matrix(&matrices[i])));
    }
}

static float unit_ratio(const sunder_matrix *own, const sunder_matrix *leading)
{
    double volumes = fabs(matrix_determinant(affine_from_matrix(own).linear) /
                          matrix_determinant(affine_from_matrix(leading).linear));
    return volumes > 1e-30 && volumes < 1e30 && fabs(volumes - 1) > 3 * UNIT_TOLERANCE
               ? (float)su_cube_root(volumes)
               : 1;
}

// The nearest bone above this one that the other skeleton has too, or NONE.
static uint32_t shared_above(const sunder_skeleton *own, uint32_t bone, const sunder_skeleton *other)
{
    do
        bone = own->info.bones[bone].parent;
    while (bone != NONE && (own->info.bones[bone].is_helper ||
                            map_get(&other->bones_by_name, own->name_hashes[bone]) == NONE));
    return bone;
}

static const char *name_or_root(const sunder_skeleton *skeleton, uint32_t bone)
{
    return bone == NONE ? "the root" : skeleton->info.bones[bone].name;
}

// The nearest bone above this one that is not a helper, or NONE.
static uint32_t named_above(const sunder_skeleton *own, uint32_t bone)
{
    return shared_above(own, bone, own);
}

// One skeleton may have bones between two shared ones that the other lacks, but not each its own.
static sunder_result check_ancestry(sunder_context *context, const sunder_skeleton *follower, uint32_t own,
                                    const sunder_skeleton *leader, uint32_t leading)
{
    uint32_t above[2] = {shared_above(follower, own, leader), shared_above(leader, leading, follower)};
    uint32_t next[2] = {named_above(follower, own), named_above(leader, leading)};
    const uint32_t *compared = above[0] != NONE && next[0] != above[0] && next[1] != above[1] ? next : above;
    const char *names[2] = {name_or_root(follower, compared[0]), name_or_root(leader, compared[1])};
    REQUIRE(context, strcmp(names[0], names[1]) == 0,
            "bone \"%s\" hangs from \"%s\", but in the leader from \"%s\"", follower->info.bones[own].name,
            names[0], names[1]);
    return SUNDER_OK;
}

static uint32_t bone_followed(const sunder_skeleton *follower, uint32_t bone, const sunder_skeleton *leader)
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
    REQUIRE(context, follower && leader && links, "sunder_skeleton_link: an argument is NULL");
    uint32_t shared = 0, below_root = 0, strange = 0, first = NONE;
    for (uint32_t i = 0; follower->hash != leader->hash && i < follower->info.bone_count; i++) {
        uint32_t bone = bone_followed(follower, i, leader);
        if (bone == NONE) {
            strange += !follower->info.bones[i].is_helper;
            first = first == NONE && strange ? i : first;
            continue;
        }
        shared++;
        below_root += named_above(leader, bone) != NONE;
        TRY(check_ancestry(context, follower, i, leader, bone));
    }
    REQUIRE(context,
            follower->hash == leader->hash || below_root || (shared && strange <= MOST_STRANGE_BONES),
            "the leader has no bone \"%s\", nor any other of this skeleton%s", name_or_root(follower, first),
            shared ? " but its root" : "");
    for (uint32_t i = 0; i < follower->info.bone_count; i++) {
        uint32_t bone = bone_followed(follower, i, leader);
        links[i] = (sunder_bone_link){bone, bone == NONE ? 1
                                                         : unit_ratio(&follower->info.rest_matrices[i],
                                                                      &leader->info.rest_matrices[bone])};
    }
    return SUNDER_OK;
}
