// Walls laid block by block, where each block is one chunk.
#ifndef SUNDER_APPS_SCENES_MASONRY_H
#define SUNDER_APPS_SCENES_MASONRY_H

#include "common/common.h"

typedef struct masonry_block {
    sunder_box bounds;
    float color[4];
    uint32_t material;
} masonry_block;

// Blocks are bonded where their faces meet, and anchored where they stand at y = 0.
sunder_result lay_masonry(sunder_context *context, const masonry_block *blocks, uint32_t count,
                          const sunder_material *materials, uint32_t material_count,
                          sunder_breakable **breakable);

#endif
