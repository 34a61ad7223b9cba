// Restoring a snow in two steps, for a world that must restore all or nothing.
#ifndef SUNDER_SNOW_SNAPSHOT_H
#define SUNDER_SNOW_SNAPSHOT_H

#include "snow/surface.h"

typedef struct surface_reading {
    transform pose;
    double fallen;
    tile_store tiles;
} surface_reading;

// Zero it first, and end it whatever happens.
typedef struct snow_reading {
    sunder_snow *snow;
    surface_reading *surfaces;
} snow_reading;

sunder_result su_read_snow(sunder_context *context, sunder_snow *snow, const void *snapshot, size_t size,
                           snow_reading *read);
void su_adopt_snow(snow_reading *read);
void su_end_snow_reading(snow_reading *read);

#endif
