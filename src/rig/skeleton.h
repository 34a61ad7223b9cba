// The internals of a skeleton.
#pragma once

#include "base/context.h"
#include "base/map.h"
#include "math/affine.h"

struct sunder_skeleton {
    arena memory;
    sunder_skeleton_info info;
    uint64_t *name_hashes;
    map bones_by_name;
    uint64_t hash; // Of the names and parents. Skeletons with equal hashes are linked by bone index.
};

uint64_t su_hash_name(const char *name);

// Finds a bone by name, or fails with a message that suggests the nearest names.
sunder_result su_find_bone(sunder_context *context, const sunder_skeleton *skeleton, const char *name,
                           uint32_t *bone);
