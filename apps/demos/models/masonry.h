// Walls laid block by block, where each block is one chunk.
#ifndef SUNDER_APPS_DEMOS_MODELS_MASONRY_H
#define SUNDER_APPS_DEMOS_MODELS_MASONRY_H

#include "shared/common.h"

typedef struct masonry_block {
    sunder_box bounds;
    float color[4];
    uint32_t material;
    bool is_snowy; // It wears a cap, which is only for show.
} masonry_block;

typedef LIST(masonry_block) block_list;

typedef struct masonry_style {
    const sunder_material *materials;
    uint32_t material_count;
    float bevel, mortar[4];
    // Above 0, the wall is bent about the Y axis until it meets itself after this much X, and Z is the
    // radius.
    double girth;
} masonry_style;

extern const float SNOW_PAINT[4];

// Blocks are bonded where their faces meet, and anchored where they stand at y = 0.
sunder_result lay_masonry(sunder_context *context, const block_list *blocks, const masonry_style *style,
                          sunder_breakable **breakable);

#endif
