// The built-in scenes.
#pragma once

#include "shared/scene/runner.h"

enum {
    DEMO_COUNT = 7,
    DEMO_STILLS = 3
};

typedef struct demo {
    const char *name, *summary;
    sunder_result (*build)(scene_runner *scene);
    double still_times[DEMO_STILLS]; // In seconds. The scene ends with the last still.
    struct {
        dvec3 eye, target;
    } camera, last_camera; // The last still has `last_camera`, unless that is zero.
    double webp_span[2];   // If not zero, these seconds become a WebP, in place of a recording.
} demo;

extern const demo DEMOS[DEMO_COUNT];

// Each of these fills an empty scene. The caller starts it.
sunder_result build_siege(scene_runner *scene);
sunder_result build_wall(scene_runner *scene);
sunder_result build_tower(scene_runner *scene);
sunder_result build_wardrobe(scene_runner *scene);
sunder_result build_dummy(scene_runner *scene);
sunder_result build_snow(scene_runner *scene);
sunder_result build_slice(scene_runner *scene);

// Adds a dressed mannequin that takes damage, and walks along +Z from `start_z`. It becomes `desc`'s leader.
sunder_result add_mannequin(scene_runner *scene, sunder_character_asset_desc desc, double start_z);
