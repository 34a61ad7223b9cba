// The internals of a skeleton.
#pragma once

#include "base/context.h"
#include "base/map.h"
#include "math/affine.h"

struct sunder_skeleton {
    arena memory;
    sunder_skeleton_info info;
    uint64_t *name_hashes;
    map bones_by_name, bones_by_local_name; // A local name is one without its namespace.
    uint64_t hash; // Of the names and parents. Skeletons with equal hashes are linked by bone index.
};

uint64_t su_hash_name(const char *name);

// Returns the end of a bone's name, after any namespace such as "mixamorig:" or "Armature|".
const char *su_strip_namespace(const char *name);

// Returns the one bone that has this name in any namespace, or NONE.
uint32_t su_find_local_name(const sunder_skeleton *skeleton, const char *name);

// Whether two skeletons have the same names, parents and rest pose.
bool su_are_skeletons_equal(const sunder_skeleton *a, const sunder_skeleton *b);

// Returns the model-space bounds of the joints at rest.
box su_skeleton_bounds(const sunder_skeleton *skeleton);

// Finds a bone by name, or fails with a message that suggests the nearest names.
sunder_result su_find_bone(sunder_context *context, const sunder_skeleton *skeleton, const char *name,
                           uint32_t *bone);
