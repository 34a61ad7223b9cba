// What a scene asks of the renderer beyond its models. A zeroed one asks nothing.
#ifndef SUNDER_APPS_SHARED_WEATHER_H
#define SUNDER_APPS_SHARED_WEATHER_H

#include "shared/common.h"

// A ball of dust, smoke or fire.
typedef struct puff {
    dvec3 centre, velocity;
    double radius, growth; // The latter in metres a second.
    double age, life;
    float color[3]; // Above 1, it glows.
    float opacity;
    float seed; // From 0 to 1, for its shape.
} puff;

typedef struct weather {
    dvec3 sun;         // Towards it. A low one is red.
    double visibility; // In metres. With this, there are clouds and far mountains too.
    LIST(puff) puffs;
} weather;

#endif
