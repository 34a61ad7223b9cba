// The state of one merge pass, and its steps in the order that they run.
#pragma once

#include "merge/part.h"
#include "rig/link.h"

// One input part, and where its contents go in the merged part.
typedef struct merge_input {
    const sunder_part *part;
    const bool *removed; // A flag for each triangle to leave out, or NULL.
    const char *name;
    affine *bone_maps; // NULL, or for each bone the map to the merged bone's space, in place of its link's.
    sunder_bone_link *bones; // For each of its bones, the merged bone.
    uint16_t *joints;        // For each of its joints, the merged joint.
    uint32_t *morphs;        // For each of its morph targets, the merged one.
    affine rebinding;        // From its mesh space to the merged mesh space.
    bool is_rebound;         // False if `rebinding` is the identity.
    uint32_t first_vertex;
    uint32_t bone_end; // The merged skeleton's bone count after this part's bones were added.
} merge_input;

// A morph target that differs from the `original` of its name in its default weight.
typedef struct renamed_morph {
    uint32_t index, original;
} renamed_morph;

typedef struct merge_state {
    sunder_context *context;
    arena scratch;
    merge_input *inputs;
    uint32_t input_count;
    sunder_part *merged;
    ARRAY(renamed_morph) renamed_morphs;
    bool *free_bones; // For retargeting; see proportions.c.
} merge_state;

// Creates the merged skeleton, and fills in each input's `bones`.
sunder_result su_merge_skeletons(merge_state *merge);

// Creates the merged joints, and fills in each input's `joints` and `rebinding`.
sunder_result su_merge_joints(merge_state *merge);

// Calls su_merge_joints(), and then copies the vertices, sections and morph targets.
sunder_result su_merge_meshes(merge_state *merge);

sunder_result su_merge_clips(merge_state *merge);
sunder_result su_merge_cloths(merge_state *merge);
sunder_result su_merge_physics(merge_state *merge);

// Gives the items `removed` flags that include their clipping meshes and what those enclose. `merged` is the
// plain merge of the items, which tells where they rest on the leader.
sunder_result su_apply_clipping_meshes(sunder_context *context, arena *scratch, const sunder_part *merged,
                                       sunder_merge_item *items, uint32_t count);

// Returns "first.second", or NULL if memory runs out.
const char *su_join_names(arena *memory, const char *first, const char *second);

// Appends ".2", ".3" and so on to a name whose hash is in `names`, and adds the resulting name's hash.
sunder_result su_make_name_unique(arena *memory, map *names, const char **name);
