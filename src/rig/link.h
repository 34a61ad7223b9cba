// Links between the bones of two skeletons.
#pragma once

#include "rig/skeleton.h"

// Like sunder_skeleton_link(), but only the leader's first `namespace_end` bones match across namespaces.
sunder_result su_link_skeletons(sunder_context *context, const sunder_skeleton *follower,
                                const sunder_skeleton *leader, uint32_t namespace_end,
                                sunder_bone_link *links);

// A follower and a leader, with the bones that they share.
typedef struct skeleton_pair {
    const sunder_skeleton *follower, *leader;
    const uint32_t *matches;   // For each of the follower's bones, the leader's, or NONE.
    const uint32_t *ancestors; // For each of the follower's bones, its nearest shared ancestor, or NONE.
} skeleton_pair;

// Allocates and fills the pair's `ancestors` from its `matches`.
sunder_result su_find_shared_ancestors(arena *memory, skeleton_pair *pair);

// Gives the model-space offsets at rest from a bone's shared ancestor to the bone: the follower's, and then
// the leader's. Returns false unless the bone is shared and has such an ancestor, at another place.
bool su_get_bone_offsets(const skeleton_pair *pair, uint32_t bone, dvec3 offsets[2]);

// Returns the quarter turns about Y that make the follower face as the leader does, or the identity.
quat su_find_heading(const skeleton_pair *pair);

// Sets the `rotation` of the shared bones' links, if the two skeletons give their bones different axes.
sunder_result su_align_bone_axes(arena *scratch, const skeleton_pair *pair, sunder_bone_link *links);

static inline dvec3 rest_position(const sunder_skeleton *skeleton, uint32_t bone)
{
    return load3(skeleton->info.rest_matrices[bone].columns[3]);
}

static inline bool is_link_rotated(const sunder_bone_link *link)
{
    return !same_point(quat_xyz(link->rotation), splat(0));
}

// Returns the map from the space of a follower's bone to that of the leader's bone.
static inline affine link_transform(const sunder_bone_link *link)
{
    return is_link_rotated(link) ? affine_from_transform(&(transform){splat(0), link->rotation, link->scale})
                                 : affine_scaling(link->scale);
}
