/// Skeletons, poses and clips. An engine with its own animation needs only the skeleton, and passes in its
/// bones' matrices.
#ifndef SUNDER_RIG_H
#define SUNDER_RIG_H

#include "context.h"

/// A bone in its parent's space: scaled, then turned, then moved. A pose is one of these for each bone.
typedef struct sunder_bone_pose {
    sunder_vec3 translation;
    sunder_quat rotation;
    sunder_vec3 scale;
} sunder_bone_pose;

/// Affine and column-major.
typedef struct sunder_matrix {
    float columns[4][4];
} sunder_matrix;

/// The nearest pose to a matrix, which loses any shear.
SUNDER_API sunder_bone_pose sunder_matrix_pose(const sunder_matrix *matrix);

/// Like the other plain structs here, it is fixed for good.
typedef struct sunder_bone {
    const char *name;
    uint32_t parent; ///< An earlier bone, or SUNDER_NONE.
    sunder_bone_pose rest;
    bool is_helper; ///< It only carries others, as an armature's own node does, and is never found by name.
} sunder_bone;

#define SUNDER_MAX_BONES 16384

/// Immutable.
typedef struct sunder_skeleton sunder_skeleton;

/// Copies its input.
SUNDER_API sunder_result sunder_skeleton_create(sunder_context *context, const sunder_bone *bones,
                                                uint32_t bone_count, sunder_skeleton **skeleton);
SUNDER_API void sunder_skeleton_destroy(sunder_skeleton *skeleton);

typedef struct sunder_skeleton_info {
    const sunder_bone *bones;
    const sunder_bone_pose *rest_pose;
    const sunder_matrix *rest_matrices; ///< In the model's space.
    uint32_t bone_count;
} sunder_skeleton_info;

SUNDER_API const sunder_skeleton_info *sunder_skeleton_get_info(const sunder_skeleton *skeleton);

/// The first bone with this name, or SUNDER_NONE.
SUNDER_API uint32_t sunder_skeleton_find(const sunder_skeleton *skeleton, const char *name);

/// Writes each bone's matrix in the model's space.
SUNDER_API void sunder_skeleton_pose(const sunder_skeleton *skeleton, const sunder_bone_pose *pose,
                                     sunder_matrix *matrices);

/// The reverse, such as for a ragdoll's matrices.
SUNDER_API void sunder_skeleton_unpose(const sunder_skeleton *skeleton, const sunder_matrix *matrices,
                                       sunder_bone_pose *pose);

/// What a bone of one skeleton follows in another.
typedef struct sunder_bone_link {
    uint32_t bone; ///< The leader's, or SUNDER_NONE if it has none of that name.
    float scale;   ///< Makes up for skeletons that are in different units.
} sunder_bone_link;

/// Writes a link for each of the follower's bones. Fails, naming the bone, if the two are different figures:
/// they have no bone in common, or only the root, or they hang a shared bone from different ones.
SUNDER_API sunder_result sunder_skeleton_link(sunder_context *context, const sunder_skeleton *follower,
                                              const sunder_skeleton *leader, sunder_bone_link *links);

/// Leader pose: writes the follower's matrices from the leader's. Bones that only it has take their places
/// from its own `pose`, or with NULL stay at rest.
SUNDER_API void sunder_skeleton_follow(const sunder_skeleton *follower, const sunder_bone_link *links,
                                       const sunder_matrix *leader_matrices, const sunder_bone_pose *pose,
                                       sunder_matrix *matrices);

/// Cross-fades: `share` 0 gives `from`, and 1 gives `to`. `result` may be either.
SUNDER_API void sunder_pose_blend(const sunder_bone_pose *from, const sunder_bone_pose *to,
                                  uint32_t bone_count, float share, sunder_bone_pose *result);

/// As in glTF.
typedef enum sunder_interpolation {
    SUNDER_INTERPOLATION_LINEAR = 0,
    SUNDER_INTERPOLATION_STEP = 1,
    SUNDER_INTERPOLATION_CUBIC = 2 ///< Each key is a tangent in, a value and a tangent out.
} sunder_interpolation;

/// One animated value. It owns nothing, and is fixed for good.
typedef struct sunder_track {
    const float *times; ///< In seconds, rising.
    const float *values;
    uint32_t key_count;     ///< At least 1.
    uint32_t width;         ///< The floats in one value.
    uint32_t interpolation; ///< A sunder_interpolation.
    bool is_rotation;       ///< Its values are quaternions.
} sunder_track;

/// Writes `width` floats. Before the first key and after the last, those hold.
SUNDER_API void sunder_track_sample(const sunder_track *track, double time, float *value);

typedef enum sunder_property {
    SUNDER_PROPERTY_TRANSLATION = 0,
    SUNDER_PROPERTY_ROTATION = 1,
    SUNDER_PROPERTY_SCALE = 2,
    SUNDER_PROPERTY_MORPH = 3 ///< One morph target's weight.
} sunder_property;

typedef struct sunder_clip_channel {
    uint32_t target;   ///< A bone, or a morph target.
    uint32_t property; ///< A sunder_property, whose width the track must have.
    sunder_track track;
} sunder_clip_channel;

/// It owns nothing.
typedef struct sunder_clip {
    const char *name;
    double duration;
    const sunder_clip_channel *channels;
    uint32_t channel_count;
} sunder_clip;

/// Overwrites what the clip animates, so start from the rest pose. `morph_weights` may be NULL.
SUNDER_API void sunder_clip_sample(const sunder_clip *clip, double time, sunder_bone_pose *pose,
                                   float *morph_weights);

#endif
