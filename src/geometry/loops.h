// Finds the boundary loops of a set of triangles: the edges that no opposite edge cancels.
#pragma once

#include "base/map.h"
#include "base/sort.h"

typedef struct border_edge {
    uint32_t from, to;
    uint32_t label; // The caller's; NONE once the edge is cancelled or chained.
    uint32_t next;  // The edge that was listed before it under the same key.
} border_edge;

// Keeps its buffers from one border to the next. Zero it and set `memory`.
typedef struct loop_finder {
    arena *memory;
    ARRAY(border_edge) edges;
    map latest;               // From a key to the last edge that was listed under it.
    index_array labels, ends; // The result: the labels of each loop's edges, and where each loop ends.
} loop_finder;

sunder_result su_begin_border(loop_finder *border);
// Adds a directed edge, or cancels an earlier one that runs the other way.
sunder_result su_add_border_edge(loop_finder *border, uint32_t from, uint32_t to, uint32_t label);
// Chains the remaining edges into loops.
sunder_result su_chain_border(loop_finder *border);

// Groups the loops by shell. `shells` has the shell of each label.
sunder_result su_group_loops(const loop_finder *border, const uint32_t *shells, uint32_t shell_count,
                             groups *loops);

static inline uint32_t loop_start(const loop_finder *border, uint32_t loop)
{
    return loop ? border->ends.items[loop - 1] : 0;
}
