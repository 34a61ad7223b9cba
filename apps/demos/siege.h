// The scene "siege": its layout and guns (siege.c), soldiers (soldiers.c) and particles (dust.c).
#pragma once

#include "shared/scene/runner.h"

#define SIEGE_SECONDS 9

// The indices of the first placements.
enum {
    SIEGE_TOWER,
    SIEGE_WALL
};

// Like build_siege(), with this many soldiers.
sunder_result build_siege_with_soldiers(scene_runner *scene, uint32_t soldier_count);

typedef struct soldier {
    dvec3 start;
    double arrival_time, halt_time; // When it would reach its goal, and when it stops.
    double last_hit_time;
    uint32_t hit_count;
} soldier;

// In the same order as the scene's characters.
typedef LIST(soldier) soldier_list;

// Adds a soldier who marches straight from `start` to `goal`.
sunder_result add_soldier(scene_runner *scene, soldier_list *soldiers, dvec3 start, dvec3 goal);

// Moves the soldiers, and damages those that something ran into in the last step.
sunder_result update_soldiers(scene_runner *scene, soldier_list *soldiers);

// Moves the particles, and spawns dust where the last step broke something.
void update_dust(scene_runner *scene, double seconds);

// Spawns fire and smoke that move at about `velocity`.
void add_fireball(scene_runner *scene, dvec3 centre, dvec3 velocity, double size);
