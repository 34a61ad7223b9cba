// Restores a snow in two steps, of which only the first can fail, for a world that restores all or nothing.
#ifndef SUNDER_SNOW_SNAPSHOT_H
#define SUNDER_SNOW_SNAPSHOT_H

#include "snow/surface.h"

typedef struct staged_surface {
    transform pose;
    double snowfall;
    tile_store tiles;
} staged_surface;

// A snapshot that has been read but not applied. Zero it first, and always free it.
typedef struct snow_reading {
    sunder_snow *snow;
    staged_surface *surfaces;
} snow_reading;

// Validates a snapshot and stages its contents, without changing the snow.
sunder_result su_read_snow(sunder_context *context, sunder_snow *snow, const void *snapshot, size_t size,
                           snow_reading *staged);

// Swaps the staged tiles and poses into the snow. Cannot fail.
void su_adopt_snow(snow_reading *staged);
void su_end_snow_reading(snow_reading *staged);

#endif
