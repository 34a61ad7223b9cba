// Walls laid block by block, where each block is one chunk.
#pragma once

#include "shared/common.h"

typedef struct masonry_block {
    sunder_box bounds;
    float color[4];
    uint32_t material;
    bool is_snowy; // Snow is drawn on top of it, with no mass or collider.
} masonry_block;

typedef LIST(masonry_block) block_list;

typedef struct masonry_style {
    const sunder_material *materials;
    uint32_t material_count;
    float bevel, mortar[4];
    // Above 0, the wall is bent into a ring about Y: this much X is one turn, and Z is the radius.
    double ring_length;
} masonry_style;

extern const float SNOW_COLOR[4];

// Makes a breakable of the blocks, and frees them. They bond where they meet, and are anchored at y = 0.
sunder_result create_masonry(sunder_context *context, const block_list *blocks, const masonry_style *style,
                             sunder_breakable **breakable);
