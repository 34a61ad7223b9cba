// The built-in scenes.
#ifndef SUNDER_APPS_STAGE_DEMOS_H
#define SUNDER_APPS_STAGE_DEMOS_H

#include "stage/stage.h"

enum {
    DEMO_COUNT = 5,
    DEMO_STILLS = 3
};

typedef struct demo {
    const char *name, *summary;
    sunder_result (*build)(stage *scene);
    double stills[DEMO_STILLS]; // When to take them. The scene ends with the last.
    vector eye, target;
} demo;

extern const demo DEMOS[DEMO_COUNT];

sunder_result build_winter(stage *scene);

#endif
