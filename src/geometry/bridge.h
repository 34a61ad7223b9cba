// Closes two loops that run opposite ways with a band between them, as at the edge of a wall.
#pragma once

#include "geometry/capper.h"

// Matching loops takes quadratic time. Among more than this many, none are matched.
#define MAX_BRIDGED_LOOPS 256

// Two of a capper's loops.
typedef struct bridge_candidate {
    uint32_t loops[2];
} bridge_candidate;

// Finds the two largest of some capped holes, the larger first. Returns whether they may be the edges of a
// ring: they run opposite ways, and neither was capped around the other.
bool su_find_ring_edges(const loop_capper *capper, bridge_candidate *pair);

// Matches the loops before `first_other` with those from it on that have about the same bounds, when their
// surfaces are `gap` apart. Writes at most MAX_BRIDGED_LOOPS pairs, and returns how many.
uint32_t su_match_loops(loop_capper *capper, uint32_t first_other, double gap, bridge_candidate *pairs);

// Like su_cap_holes(), but closes each pair with a band.
sunder_result su_bridge_and_cap(loop_capper *capper, const bridge_candidate *pairs, uint32_t count);
