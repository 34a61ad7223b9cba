// The state of one merge.
#ifndef SUNDER_MERGE_MERGE_H
#define SUNDER_MERGE_MERGE_H

#include "merge/part.h"

typedef struct merge_member {
    const sunder_part *part;
    const bool *removed;
    sunder_bone_link *bones; // Into the merged skeleton.
    uint16_t *joints;        // Likewise.
    affine rebinding;        // From its own mesh space to the merged one,
    bool moves;              // unless those are the same.
    uint32_t first_vertex;
    uint32_t bone_end; // How many bones there were once it had joined.
    uint32_t *morphs;  // Each one's index in the merged part.
} merge_member;

typedef struct merger {
    sunder_context *context;
    arena scratch;
    merge_member *members;
    uint32_t member_count;
    sunder_part *made;
} merger;

// Gives the merged part its skeleton, and each member its `bones`.
sunder_result su_unite_skeletons(merger *work);

// Gives the merged part its joints, and each member its `joints` and `rebinding`.
sunder_result su_unite_joints(merger *work);

// Does the last of those, and then copies the vertices, sections and morph targets.
sunder_result su_join_meshes(merger *work);

// These follow it.
sunder_result su_unite_clips(merger *work);
sunder_result su_unite_physics(merger *work);
sunder_result su_unite_cloths(merger *work);

#endif
