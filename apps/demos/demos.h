// The built-in scenes.
#ifndef SUNDER_APPS_DEMOS_DEMOS_H
#define SUNDER_APPS_DEMOS_DEMOS_H

#include "shared/scene/stage.h"

enum {
    DEMO_COUNT = 7,
    DEMO_STILLS = 3
};

typedef struct demo {
    const char *name, *summary;
    sunder_result (*build)(stage *scene);
    double stills[DEMO_STILLS]; // When to take them. The scene ends with the last.
    dvec3 eye, target;
    dvec3 last_eye, last_target; // For the last still, unless they are zero.
    double animated[2];          // From when to when it makes an animated picture, in place of a recording.
} demo;

extern const demo DEMOS[DEMO_COUNT];

sunder_result build_siege(stage *scene);
sunder_result build_wall(stage *scene);
sunder_result build_tower(stage *scene);
sunder_result build_wardrobe(stage *scene);
sunder_result build_dummy(stage *scene);
sunder_result build_winter(stage *scene);
sunder_result build_dojo(stage *scene);

// Adds a dressed figure that takes damage, and walks along +Z from the origin. `desc` lacks its leader.
sunder_result add_mannequin(stage *scene, const sunder_character_asset_desc *desc, scene_character **added);

#endif
