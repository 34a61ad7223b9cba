// Creates snow, and makes fuzzed calls on it.
#pragma once

#include "models.h"

// Every pointer except `snow` may be NULL.
typedef struct snow_fixture {
    sunder_snow *snow;
    sunder_surface *surfaces[2];
    sunder_deformer *deformer;
    sunder_deformer_desc deformer_desc;
} snow_fixture;

// Creates coarse snow on a terrain of one tile, with ground at y = 0. `with_mesh` adds a surface on a slab.
snow_fixture open_snow(bool with_mesh);
void close_snow(snow_fixture *fixture);

// Drags a ball through the snow.
void drag_ball(snow_fixture *fixture);

// Makes one fuzzed call.
void act_on_snow(snow_fixture *fixture);

void read_snow(snow_fixture *fixture);

// The shape's points are in scratch memory.
sunder_shape_desc choose_shape(void);
