// Bond graphs made by code, for tests and benchmarks.
#pragma once

#include <sunder/fracture.h>

// A zeroed one is empty. Running out of memory ends the program.
typedef struct blocks {
    sunder_chunk *chunks;
    sunder_bond *bonds;
    uint32_t chunk_count, bond_count;
} blocks;

void blocks_free(blocks *model);

// Builds a grid of concrete cubes from the origin on, X fastest and then Y. `anchors` are sunder_anchor bits.
blocks blocks_grid(uint32_t nx, uint32_t ny, uint32_t nz, double edge, uint32_t anchors);

// Copies a breakable's chunks and bonds.
blocks blocks_from_breakable(const sunder_breakable *breakable);

// Fractures a building of floors, pillars and walls into about this many chunks, anchored at the bottom.
blocks blocks_building(sunder_context *context, uint32_t chunk_count);

// Returns a desc that points into the model.
sunder_bond_graph_desc blocks_desc(const blocks *model);
