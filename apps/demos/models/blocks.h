// Bond graphs made by code, for tests and benchmarks.
#ifndef SUNDER_APPS_DEMOS_MODELS_BLOCKS_H
#define SUNDER_APPS_DEMOS_MODELS_BLOCKS_H

#include <sunder/fracture.h>

// A zeroed one is empty. Running out of memory ends the program.
typedef struct blocks {
    sunder_chunk *chunks;
    sunder_bond *bonds;
    uint32_t chunk_count, bond_count;
} blocks;

void blocks_free(blocks *model);

// Concrete cubes with this `edge`, from the origin on, X fastest and then Y. `anchors` are sunder_anchor
// bits.
blocks blocks_grid(uint32_t nx, uint32_t ny, uint32_t nz, double edge, uint32_t anchors);

blocks blocks_of(const sunder_breakable *breakable);

// A frame of floors, pillars and walls with doorways, anchored at the bottom, in about this many chunks.
blocks blocks_building(sunder_context *context, uint32_t chunk_count);

// A view of it, valid until it next changes.
sunder_bond_graph_desc blocks_desc(const blocks *model);

#endif
