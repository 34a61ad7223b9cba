// The pattern in which a rim breaks into clumps. It is fixed to the ground, so it does not depend on how a
// rim came to be there.
#pragma once

#include "base/memory.h"
#include "snow/kernels.h"

// A tileable map of the height of clumps, from 0 to 255. Each row ends with its first block again.
typedef struct clump_map {
    uint32_t cells; // The number of large clumps along a side.
    uint8_t heights[CLUMP_SIDE][CLUMP_SIDE + BLOCK_WIDTH];
} clump_map;

typedef ARRAY(clump_map *) clump_map_array;

// Makes a surface's pattern, and adds its map to `maps` if that is new.
sunder_result su_lay_out_clumps(arena *memory, clump_map_array *maps, const sunder_surface_info *surface,
                                clump_pattern *pattern);

// Returns the height of the clumps at a surface's texel coordinates, in texels.
float su_clump_height(const clump_pattern *pattern, dvec2 point);
