// Finds the closed skin that a wound is carved from.
//
// A pose may push a hand into a hip of the same shell, and one cavity would then join the two. So sites that
// are not neighbours fall into separate groups, which are carved one by one.
#pragma once

#include "character/cut/seal.h"

typedef struct carve_groups {
    index_array *triangles; // Each group's triangles, which form closed surfaces.
    uint32_t count;         // 0 if the wound reaches no skin.
    uint32_t *shells;       // The number of each vertex's shell, or NONE if the wound does not reach that.
    hole_cap dividers;      // Triangles that only close one group against another. The caller removes them.
} carve_groups;

// `to_model` leads from wound space to model space. Seals the shells that the wound reaches.
sunder_result su_find_carve_groups(mesh_sealer *sealer, const affine *to_model, carve_groups *found);
