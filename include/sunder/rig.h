/// Skeletons, poses and clips. An engine that animates by itself needs only a skeleton and bone matrices.
#ifndef SUNDER_RIG_H
#define SUNDER_RIG_H

#include "context.h"

/// A bone's transform in its parent's space: scale, then rotation, then translation. A pose is an array with
/// one for each bone.
typedef struct sunder_bone_pose {
    sunder_vec3 translation;
    sunder_quat rotation;
    sunder_vec3 scale;
} sunder_bone_pose;

/// An affine 4x4 matrix, stored column by column.
typedef struct sunder_matrix {
    float columns[4][4];
} sunder_matrix;

/// Decomposes a matrix into translation, rotation and scale. Any shear is lost.
SUNDER_API sunder_bone_pose sunder_matrix_pose(const sunder_matrix *matrix);

/// One bone of a skeleton.
typedef struct sunder_bone {
    const char *name;
    uint32_t parent; ///< An earlier bone, or SUNDER_NONE.
    sunder_bone_pose rest;
    bool is_helper; ///< A node that only groups others, such as an armature. It is never found by name.
} sunder_bone;

/// The most bones in a skeleton.
#define SUNDER_MAX_BONES 16384

/// An immutable tree of named bones, with a rest pose.
typedef struct sunder_skeleton sunder_skeleton;

/// Creates a skeleton from a copy of the bones and their names. Destroy it with sunder_skeleton_destroy().
/// Fails with SUNDER_INVALID_ARGUMENT if there are no bones or too many, a parent does not come before its
/// child, or a rest pose is not finite.
SUNDER_API sunder_result sunder_skeleton_create(sunder_context *context, const sunder_bone *bones,
                                                uint32_t bone_count, sunder_skeleton **skeleton);

/// Frees a skeleton. Parts have their own copies. NULL is allowed.
SUNDER_API void sunder_skeleton_destroy(sunder_skeleton *skeleton);

/// A read-only view of a skeleton. Each array has `bone_count` elements.
typedef struct sunder_skeleton_info {
    const sunder_bone *bones;
    const sunder_bone_pose *rest_pose;
    const sunder_matrix *rest_matrices; ///< In the model's space.
    uint32_t bone_count;
} sunder_skeleton_info;

/// Returns the skeleton's contents, which live as long as it does, or NULL if `skeleton` is NULL.
SUNDER_API const sunder_skeleton_info *sunder_skeleton_get_info(const sunder_skeleton *skeleton);

/// Returns the index of the first bone with this name that is not a helper, or SUNDER_NONE. Failing
/// that, it ignores namespaces such as "mixamorig:" on both sides, if only one bone then has the name.
SUNDER_API uint32_t sunder_skeleton_find(const sunder_skeleton *skeleton, const char *name);

/// Converts a pose into model-space matrices. Both arrays have one element for each bone. `pose` may be NULL
/// for the rest pose. Does not allocate.
SUNDER_API void sunder_skeleton_pose(const sunder_skeleton *skeleton, const sunder_bone_pose *pose,
                                     sunder_matrix *matrices);

/// Converts model-space matrices, such as a ragdoll's, back into a pose. Both arrays have one element for
/// each bone. Any shear is lost. Does not allocate.
SUNDER_API void sunder_skeleton_unpose(const sunder_skeleton *skeleton, const sunder_matrix *matrices,
                                       sunder_bone_pose *pose);

/// The bone of a leader skeleton that one bone of a follower copies.
typedef struct sunder_bone_link {
    uint32_t bone; ///< The leader's bone, or SUNDER_NONE if the leader has none of that name.
    float scale;   ///< The scale factor between skeletons that are in different units.
    /// From the axes of the follower's bone to those of the leader's, if the skeletons are from tools that
    /// orient bones differently. Otherwise the identity, for which all zeros may stand.
    sunder_quat rotation;
} sunder_bone_link;

/// Matches the follower's bones to the leader's by name, as sunder_skeleton_find() does. `links` gets one
/// element for each of the follower's bones. Fails with SUNDER_INVALID_ARGUMENT, naming a bone, if the two
/// are different rigs: they share no bone, they share only the root and the follower has over 24 others, or a
/// shared bone has different ancestors.
SUNDER_API sunder_result sunder_skeleton_link(sunder_context *context, const sunder_skeleton *follower,
                                              const sunder_skeleton *leader, sunder_bone_link *links);

/// Poses a follower from its leader's model-space matrices, with `links` from sunder_skeleton_link().
/// `matrices` gets one element for each of the follower's bones. A bone that the leader lacks takes its local
/// transform from the follower's `pose`, or from the rest pose if that is NULL. Does not allocate.
SUNDER_API void sunder_skeleton_follow(const sunder_skeleton *follower, const sunder_bone_link *links,
                                       const sunder_matrix *leader_matrices, const sunder_bone_pose *pose,
                                       sunder_matrix *matrices);

/// Interpolates two poses: a `share` of 0 gives `from`, and 1 gives `to`. Rotations take the shortest arc.
/// `result` may be the same array as either input.
SUNDER_API void sunder_pose_blend(const sunder_bone_pose *from, const sunder_bone_pose *to,
                                  uint32_t bone_count, float share, sunder_bone_pose *result);

/// How a track's value changes between keys, as in glTF.
typedef enum sunder_interpolation {
    SUNDER_INTERPOLATION_LINEAR = 0,
    SUNDER_INTERPOLATION_STEP = 1,
    SUNDER_INTERPOLATION_CUBIC = 2 ///< Each key is a tangent in, a value and a tangent out.
} sunder_interpolation;

/// The keyframes of one animated value. It does not own its arrays.
typedef struct sunder_track {
    const float *times;     ///< In seconds, rising.
    const float *values;    ///< `width` floats for each key, or three times as many if cubic.
    uint32_t key_count;     ///< At least 1.
    uint32_t width;         ///< The floats in one value.
    uint32_t interpolation; ///< A sunder_interpolation.
    bool is_rotation;       ///< Its values are quaternions.
} sunder_track;

/// Evaluates a track at `time` seconds. `value` gets the track's `width` floats. A time outside the keys
/// gives the first or last key's value.
SUNDER_API void sunder_track_sample(const sunder_track *track, double time, float *value);

/// What a clip's channel animates.
typedef enum sunder_property {
    SUNDER_PROPERTY_TRANSLATION = 0,
    SUNDER_PROPERTY_ROTATION = 1,
    SUNDER_PROPERTY_SCALE = 2,
    SUNDER_PROPERTY_MORPH = 3 ///< One morph target's weight.
} sunder_property;

/// A track, and the property that it animates.
typedef struct sunder_clip_channel {
    uint32_t target;   ///< A bone, or a morph target.
    uint32_t property; ///< A sunder_property, whose width the track must have.
    sunder_track track;
} sunder_clip_channel;

/// An animation. It does not own its name or channels.
typedef struct sunder_clip {
    const char *name;
    double duration; ///< In seconds.
    const sunder_clip_channel *channels;
    uint32_t channel_count;
} sunder_clip;

/// Evaluates a clip at `time` seconds, without looping. It overwrites only what the clip animates, so start
/// from the rest pose. `pose` has an element for each bone, and `morph_weights` one for each morph target, or
/// is NULL. Does not allocate.
SUNDER_API void sunder_clip_sample(const sunder_clip *clip, double time, sunder_bone_pose *pose,
                                   float *morph_weights);

#endif
