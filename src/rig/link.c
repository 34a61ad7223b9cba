// Matches the bones of a follower to those of a leader, and refuses skeletons of different rigs.
#include "rig/link.h"

#include "base/numerics.h"

// Bones whose scales differ by less than this fraction are taken to be in the same unit.
#define UNIT_TOLERANCE 1e-3

// A skeleton that shares only the leader's root, and has more other bones than this, is a different rig.
#define MAX_UNMATCHED_BONES 24

// Returns the ratio of two bones' rest scales, or exactly 1 if they are in the same unit.
static float unit_ratio(const sunder_matrix *follower, const sunder_matrix *leader)
{
    double volume_ratio = fabs(matrix_determinant(affine_from_matrix(follower).linear) /
                               matrix_determinant(affine_from_matrix(leader).linear));
    return volume_ratio > 1e-30 && volume_ratio < 1e30 && fabs(volume_ratio - 1) > 3 * UNIT_TOLERANCE
               ? (float)su_cube_root(volume_ratio)
               : 1;
}

// For each bone, finds the nearest ancestor that has a match, or without `matches` that is not a helper.
static sunder_result list_ancestors(arena *memory, const sunder_skeleton *skeleton, const uint32_t *matches,
                                    const uint32_t **result)
{
    uint32_t *ancestors;
    TRY(ALLOCATE(memory, ancestors, skeleton->info.bone_count));
    for (uint32_t i = 0; i < skeleton->info.bone_count; i++) {
        uint32_t parent = skeleton->info.bones[i].parent;
        bool is_found =
            parent == NONE || (matches ? matches[parent] != NONE : !skeleton->info.bones[parent].is_helper);
        ancestors[i] = is_found ? parent : ancestors[parent];
    }
    *result = ancestors;
    return SUNDER_OK;
}

sunder_result su_find_shared_ancestors(arena *memory, skeleton_pair *pair)
{
    return list_ancestors(memory, pair->follower, pair->matches, &pair->ancestors);
}

static const char *name_or_root(const sunder_skeleton *skeleton, uint32_t bone)
{
    return bone == NONE ? "the root" : skeleton->info.bones[bone].name;
}

// The ancestors of every bone: of the follower in the first array of each two, and of the leader in the
// second.
typedef struct ancestry {
    const uint32_t *shared[2], *named[2];
} ancestry;

// Checks that a shared bone has the same ancestor in both skeletons. One skeleton may have extra bones
// between two shared bones, but not both skeletons.
static sunder_result check_ancestry(sunder_context *context, const skeleton_pair *pair,
                                    const ancestry *ancestors, uint32_t bone)
{
    uint32_t shared[2] = {ancestors->shared[0][bone], ancestors->shared[1][pair->matches[bone]]};
    uint32_t parents[2] = {ancestors->named[0][bone], ancestors->named[1][pair->matches[bone]]};
    const uint32_t *compared =
        shared[0] != NONE && parents[0] != shared[0] && parents[1] != shared[1] ? parents : shared;
    const char *names[2] = {name_or_root(pair->follower, compared[0]),
                            name_or_root(pair->leader, compared[1])};
    REQUIRE(context, strcmp(su_strip_namespace(names[0]), su_strip_namespace(names[1])) == 0,
            "bone \"%s\" hangs from \"%s\", but in the leader from \"%s\"",
            pair->follower->info.bones[bone].name,
            name_or_root(pair->follower, compared[0] == NONE ? parents[0] : compared[0]),
            name_or_root(pair->leader, compared[1] == NONE ? parents[1] : compared[1]));
    return SUNDER_OK;
}

static sunder_result check_same_rig(sunder_context *context, arena *scratch, const skeleton_pair *pair)
{
    const sunder_skeleton_info *follower = &pair->follower->info;
    ancestry ancestors = {.shared = {pair->ancestors}};
    uint32_t *leader_matches, shared = 0, below_root = 0, unmatched = 0, first_unmatched = NONE;
    TRY(ALLOCATE_NONE(scratch, leader_matches, pair->leader->info.bone_count));
    for (uint32_t i = 0; i < follower->bone_count; i++)
        if (pair->matches[i] != NONE)
            leader_matches[pair->matches[i]] = i;
    TRY(list_ancestors(scratch, pair->leader, leader_matches, &ancestors.shared[1]));
    TRY(list_ancestors(scratch, pair->follower, NULL, &ancestors.named[0]));
    TRY(list_ancestors(scratch, pair->leader, NULL, &ancestors.named[1]));
    for (uint32_t i = 0; i < follower->bone_count; i++) {
        if (pair->matches[i] == NONE) {
            unmatched += !follower->bones[i].is_helper;
            first_unmatched = first_unmatched == NONE && unmatched ? i : first_unmatched;
            continue;
        }
        shared++;
        below_root += ancestors.named[1][pair->matches[i]] != NONE;
        TRY(check_ancestry(context, pair, &ancestors, i));
    }
    REQUIRE(context, below_root || (shared && unmatched <= MAX_UNMATCHED_BONES),
            "the leader has no bone \"%s\", nor any other of this skeleton%s",
            name_or_root(pair->follower, first_unmatched), shared ? " but its root" : "");
    return SUNDER_OK;
}

// Matches by the whole name, or else by a name without its namespace that each skeleton has only once.
static uint32_t find_leader_bone(const skeleton_pair *pair, uint32_t bone, uint32_t namespace_end)
{
    const sunder_skeleton *follower = pair->follower, *leader = pair->leader;
    if (follower->hash == leader->hash)
        return bone;
    if (map_get(&follower->bones_by_name, follower->name_hashes[bone]) != bone)
        return NONE;
    const char *name = follower->info.bones[bone].name;
    uint32_t match = map_get(&leader->bones_by_name, follower->name_hashes[bone]);
    if (match != NONE || su_find_local_name(follower, name) != bone)
        return match;
    match = su_find_local_name(leader, name);
    return match < namespace_end ? match : NONE;
}

static sunder_result link_bones(sunder_context *context, arena *scratch, skeleton_pair pair,
                                uint32_t namespace_end, sunder_bone_link *result)
{
    const sunder_skeleton_info *follower = &pair.follower->info;
    uint32_t *matches;
    sunder_bone_link *links;
    TRY(ALLOCATE(scratch, matches, follower->bone_count));
    TRY(ALLOCATE(scratch, links, follower->bone_count));
    for (uint32_t i = 0; i < follower->bone_count; i++) {
        matches[i] = find_leader_bone(&pair, i, namespace_end);
        links[i] = (sunder_bone_link){matches[i], 1, QUAT_IDENTITY};
        if (matches[i] != NONE)
            links[i].scale =
                unit_ratio(&follower->rest_matrices[i], &pair.leader->info.rest_matrices[matches[i]]);
    }
    pair.matches = matches;
    TRY(su_find_shared_ancestors(scratch, &pair));
    TRY(pair.follower->hash == pair.leader->hash ? SUNDER_OK : check_same_rig(context, scratch, &pair));
    TRY(su_align_bone_axes(scratch, &pair, links));
    memcpy(result, links, follower->bone_count * sizeof *links);
    return SUNDER_OK;
}

sunder_result su_link_skeletons(sunder_context *context, const sunder_skeleton *follower,
                                const sunder_skeleton *leader, uint32_t namespace_end,
                                sunder_bone_link *links)
{
    if (su_are_skeletons_equal(follower, leader)) {
        for (uint32_t i = 0; i < follower->info.bone_count; i++)
            links[i] = (sunder_bone_link){i, 1, QUAT_IDENTITY};
        return SUNDER_OK;
    }
    arena scratch = arena_like(context ? &context->memory : &follower->memory);
    skeleton_pair pair = {follower, .leader = leader};
    return release_after(&scratch, link_bones(context, &scratch, pair, namespace_end, links));
}

sunder_result sunder_skeleton_link(sunder_context *context, const sunder_skeleton *follower,
                                   const sunder_skeleton *leader, sunder_bone_link *links)
{
    REQUIRE_ARGUMENTS(context, follower && leader && links);
    return end_call(context, su_link_skeletons(context, follower, leader, NONE, links));
}
