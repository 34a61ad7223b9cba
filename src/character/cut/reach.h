#ifndef SUNDER_CHARACTER_CUT_REACH_H
#define SUNDER_CHARACTER_CUT_REACH_H

#include "character/cut/carving.h"

typedef struct wound_reach {
    index_array *clans; // The triangles of each, which are closed. There are none if no skin is reached.
    uint32_t clan_count;
    uint32_t *bodies;                    // For each vertex, the number of its shell.
    uint32_t first_stopper, end_stopper; // Triangles that only close the clans, for the caller to drop.
} wound_reach;

// `placed` leads from the wound's space. It seals the shells that it reaches.
sunder_result su_find_reach(carving *work, const affine *placed, wound_reach *found);

#endif
