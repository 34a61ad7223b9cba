// Finds the body among the surfaces that a ray crosses.
//
// Artists often delete the skin under clothes. So a covering counts as the body's surface where no flesh lies
// under it, and it encloses enough room for some.
#pragma once

#include "character/bake/asset.h"

#define MAX_CROSSINGS 24

typedef struct surface_crossing {
    double depth;  // Along the ray.
    uint32_t face; // The caller's.
    uint8_t covering;
    bool enters; // The ray meets the face's front.
} surface_crossing;

// It starts zeroed, and keeps the nearest crossings in order. Of hair it keeps only the first.
typedef struct layer_probe {
    surface_crossing items[MAX_CROSSINGS];
    uint32_t count;
} layer_probe;

void su_add_crossing(layer_probe *probe, surface_crossing crossing);

// Returns the crossing at which the ray enters the body, or NULL. `size` is the character's.
const surface_crossing *su_find_body_crossing(const layer_probe *probe, double size);
