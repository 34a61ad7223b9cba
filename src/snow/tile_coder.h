// Codes tiles compactly. Levels and compactions are rounded, and coding what was read loses nothing more.
#pragma once

#include "snow/range_coder.h"
#include "snow/surface.h"

enum {
    LEVEL_INPUTS = 11,
    ERROR_CLASSES = 14
};

// What the coder has learnt from earlier tiles.
typedef struct tile_model {
    bit_model touched_runs[8];
    float weights[2][LEVEL_INPUTS]; // These two are for rims, and then for prints.
    number_model levels[2][ERROR_CLASSES];
    number_model compactions[4];
} tile_model;

// The model for a first tile, which expects the usual kind of track.
tile_model su_initial_tile_model(void);

// The number of a store's steps to which levels are rounded, which is a power of two.
int32_t su_level_quantum(const tile_store *store);

// Codes a tile's position, age, bounds and texels. Only reading changes `tile`, whose `snowfall` is then
// counted back from the argument of that name.
void su_code_tile(codec *stream, tile_model *model, const sunder_surface *surface, uint64_t snowfall,
                  snow_tile *tile);
