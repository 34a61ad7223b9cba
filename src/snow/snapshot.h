// Restores a snow in two steps, of which only the first can fail, for a world that restores all or nothing.
#pragma once

#include "snow/surface.h"

typedef struct staged_surface {
    transform pose;
    double snowfall;
    tile_store tiles;
} staged_surface;

// A snapshot that has been read but not applied. Zero it first, and always free it.
typedef struct staged_snow {
    sunder_snow *snow;
    staged_surface *surfaces;
} staged_snow;

// Validates a snapshot and stages its contents, without changing the snow.
sunder_result su_stage_snow(sunder_context *context, sunder_snow *snow, const void *snapshot, size_t size,
                            staged_snow *staged);

// Swaps the staged tiles and poses into the snow. Cannot fail.
void su_apply_staged_snow(staged_snow *staged);
void su_free_staged_snow(staged_snow *staged);
