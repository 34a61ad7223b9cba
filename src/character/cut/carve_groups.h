// Finds the closed skin that a wound is carved from.
//
// A pose may push a hand into a hip of the same shell, and one cavity would then join the two. So sites that
// are not neighbours fall into separate groups, which are carved one by one.
#pragma once

#include "character/cut/carve_layers.h"
#include "character/cut/seal.h"

typedef struct carve_groups {
    index_array *triangles; // Each group's triangles, which form closed surfaces.
    uint32_t count;         // 0 if the wound reaches no skin.
    uint32_t *shells;       // The number of each vertex's shell, or NONE if the wound does not reach that.
    hole_cap dividers;      // Triangles that only close one group against another. The caller removes them.
    bool *is_open;          // For each of those shells: it has been sealed.
} carve_groups;

bool su_wound_reaches_layer(const posed_mesh *mesh, const carve_layer *layer);

// Seals the shells that the wound reaches.
sunder_result su_find_carve_groups(mesh_sealer *sealer, const carve_layer *layer, carve_groups *found);
