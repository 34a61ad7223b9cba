// Snow, and all that can be done to it.
#ifndef SUNDER_FUZZ_SNOWS_H
#define SUNDER_FUZZ_SNOWS_H

#include "models.h"

// A snow, and what is in it. Any but the first may be NULL.
typedef struct drift {
    sunder_snow *snow;
    sunder_surface *surfaces[2];
    sunder_deformer *deformer;
    sunder_deformer_desc made_from;
} drift;

// Coarse snow on a terrain of one tile, whose ground is at y = 0; and with `coated`, on a slab too.
drift open_drift(bool coated);
void close_drift(drift *own);

// Drags a ball through it.
void plough(drift *own);

// Makes one call.
void act_on_snow(drift *own);

void read_snow(drift *own);

// Its points live in scratch memory.
sunder_shape_desc choose_shape(void);

#endif
