// The scene "siege": siege.c lays it out and fires the guns, soldiers.c has the besiegers, and dust.c the
// air.
#ifndef SUNDER_APPS_DEMOS_SIEGE_H
#define SUNDER_APPS_DEMOS_SIEGE_H

#include "shared/scene/stage.h"

#define SIEGE_SECONDS 9

// The first placements.
enum {
    SIEGE_TOWER,
    SIEGE_WALL
};

sunder_result build_siege_of(stage *scene, uint32_t soldier_count);

typedef struct soldier {
    dvec3 start;
    double arrival, halt; // When it would have marched as far as it can, and when it stops.
    double last_blow;     // When it was last struck,
    uint32_t blows;       // and how often in all.
} soldier;

// The stage's roles are these, in the same order.
typedef LIST(soldier) army;

// Adds one that marches from `start` straight to `goal`.
sunder_result enlist(stage *scene, army *troops, dvec3 start, dvec3 goal);

// Moves them on, and harms those that something ran into in the last step.
sunder_result command_army(stage *scene, army *troops);

// Makes the last step's breaks raise dust, and lets what is in the air drift.
void stir_dust(stage *scene, double seconds);

// Fire and smoke that are thrown this way.
void add_burst(stage *scene, dvec3 centre, dvec3 velocity, double size);

#endif
