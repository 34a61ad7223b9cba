// The `bodies` of a character config, which edit a physics asset.
#pragma once

#include "config/config.h"

// The significant digits of the numbers in a config that is written.
#define CONFIG_DIGITS 7

// Gives a part `original` as its physics asset, with the edits in `list`.
sunder_result sio_edit_bodies(sunder_context *context, pool *scratch, json_t *list,
                              const sunder_physics_asset *original, sunder_part *part);

// Describes each of a part's bodies in full, and its other skinned bones as having none. Returns NULL if
// memory runs out.
json_t *sio_describe_bodies(const sunder_part_info *part);

// One item of that list.
json_t *sio_describe_body(const sunder_physics_asset_desc *physics, uint32_t index);

// Returns `body_count` if the bone has no body.
static inline uint32_t sio_find_body_on_bone(const sunder_physics_asset_desc *physics,
                                             const sunder_skeleton *skeleton, uint32_t bone)
{
    uint32_t index = 0;
    while (index < physics->body_count && sunder_skeleton_find(skeleton, physics->bodies[index].bone) != bone)
        index++;
    return index;
}

// The constraint that a body hangs on, or `constraint_count`.
static inline uint32_t sio_find_constraint_of_body(const sunder_physics_asset_desc *physics, uint32_t body)
{
    uint32_t index = 0;
    while (index < physics->constraint_count && physics->constraints[index].bodies[1] != body)
        index++;
    return index;
}
