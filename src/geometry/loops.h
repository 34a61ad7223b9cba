// The border of a set of triangles: the edges that are not run as often one way as the other, in loops.
#ifndef SUNDER_GEOMETRY_LOOPS_H
#define SUNDER_GEOMETRY_LOOPS_H

#include "base/map.h"
#include "base/sort.h"

typedef struct border_edge {
    uint32_t from, to;
    uint32_t label; // The caller's; NONE once the edge is cancelled or chained.
    uint32_t next;  // The one before it with the same key.
} border_edge;

// Keeps its buffers from one border to the next. Zero it and set `memory`.
typedef struct loop_finder {
    arena *memory;
    ARRAY(border_edge) edges;
    map latest;
    index_array labels, ends; // The result: those of each loop's edges in turn, and where each loop ends.
} loop_finder;

sunder_result su_begin_border(loop_finder *border);
sunder_result su_add_border_edge(loop_finder *border, uint32_t from, uint32_t to, uint32_t label);
sunder_result su_chain_border(loop_finder *border);

// Groups the loops by shell. `shells` has the shell of each label.
sunder_result su_group_loops(const loop_finder *border, const uint32_t *shells, uint32_t shell_count,
                             groups *loops);

static inline uint32_t loop_start(const loop_finder *border, uint32_t loop)
{
    return loop ? border->ends.items[loop - 1] : 0;
}

#endif
