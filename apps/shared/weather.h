// The sun, haze and particles that a scene asks the renderer for. A zeroed weather gives a clear noon.
#pragma once

#include "shared/common.h"

// A sphere of dust, smoke or fire.
typedef struct particle {
    dvec3 centre, velocity;
    double radius, growth; // `growth` is in metres a second.
    double age, life;
    float color[3]; // It glows if red is above 1.
    float opacity;
    float seed; // From 0 to 1. Varies its shape.
} particle;

typedef struct scene_weather {
    dvec3 sun;         // The direction to the sun. A low sun is red.
    double visibility; // In metres. Above 0, clouds and far mountains are drawn too.
    LIST(particle) particles;
} scene_weather;
