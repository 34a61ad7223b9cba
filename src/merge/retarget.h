// Fits one input's clips to the merged skeleton.
#pragma once

#include "merge/merge.h"

// How the keys of one bone change.
typedef struct bone_retarget {
    matrix linear; // A translation t becomes `linear` * t + `offset`.
    dvec3 offset;
    quat before, after; // A rotation q becomes `before` * q * `after`.
    dvec3 scale_factors;
} bone_retarget;

typedef struct retargeter {
    const merge_input *input;
    skeleton_pair pair;          // Its matches leave out the bones that the input itself adds.
    sunder_bone_pose *reference; // The input's rest pose, with the bone lengths that its clips were made for.
    sunder_matrix *matrices;     // The same in model space.
    bone_retarget *bones;        // NULL if the keys fit as they are.
} retargeter;

// Compares the input's skeleton with the merged one. The retargeter lasts as long as the merge's scratch.
sunder_result su_create_retargeter(merge_state *merge, const merge_input *input, retargeter *retarget);

// Lists a clip's channels with the merged part's targets. Their keys are in `memory`, or are the clip's own.
// Fails with SUNDER_INVALID_ARGUMENT, and no message, if a key overflows.
sunder_result su_retarget_clip(arena *memory, const retargeter *retarget, const sunder_clip *clip,
                               channel_array *channels);

// Returns the value of a track's key, which a cubic track keeps between two tangents.
static inline const float *key_value_at(const sunder_track *track, size_t key)
{
    return track->values +
           track->width * (track->interpolation == SUNDER_INTERPOLATION_CUBIC ? 3 * key + 1 : key);
}
