// Shows what cannot be seen of a breakable or a character.
#ifndef SUNDER_APPS_SHARED_RENDER_OVERLAY_H
#define SUNDER_APPS_SHARED_RENDER_OVERLAY_H

#include "shared/render/renderer.h"

typedef enum overlay {
    SHOW_NOTHING,
    SHOW_STRESS,
    SHOW_BONDS,
    SHOW_COLLIDERS, // The caller draws figure_of_colliders() for this.
    SHOW_ANCHORS,
    SHOW_CHUNKS,
    SHOW_SKELETON, // These two are for characters alone.
    SHOW_CLOTH,
    SHOW_COUNT
} overlay;

// NULL for the first.
extern const char *const OVERLAY_NAMES[SHOW_COUNT];

// For a legend. Bonds go by sunder_bond_kind, and each step of stress is the root of ten times the last.
#define STRESS_STEPS 5
extern const float BOND_COLORS[4][3], STRESS_RAMP[STRESS_STEPS][3], ANCHORED_TINT[4];

void add_line(frame *shot, dvec3 from, dvec3 to, const float color[3]);

// Tints an instance's puppet, and adds lines to the frame. For stress, returns the usage that is shown as
// red.
double add_overlay(frame *shot, overlay shown, puppet *own, const sunder_breakable *breakable,
                   const sunder_instance_info *instance);

#endif
