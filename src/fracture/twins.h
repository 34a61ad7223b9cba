// Pairs the points that two bonded chunks have in common on the two sides of a cut.
#pragma once

#include "fracture/breakable.h"

typedef struct twin_point {
    dvec3 position; // Relative to the first chunk's centre.
    uint32_t chunk;
    uint32_t bond; // Between its chunk and its twin's. Start it as NONE.
} twin_point;

// Sets the `bond` of each point that coincides with a point of a bonded chunk.
sunder_result su_find_twins(arena *scratch, const sunder_breakable *breakable, twin_point *points,
                            uint32_t count);
