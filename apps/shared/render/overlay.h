// Debug overlays, which show the hidden structure of a breakable or a character.
#pragma once

#include "shared/render/renderer.h"

typedef enum overlay {
    SHOW_NOTHING,
    SHOW_STRESS,
    SHOW_BONDS,
    SHOW_COLLIDERS, // The caller draws gpu_mesh_from_colliders() for this.
    SHOW_ANCHORS,
    SHOW_CHUNKS,
    SHOW_SKELETON, // These two are for characters alone.
    SHOW_CLOTH,
    SHOW_COUNT
} overlay;

// The values of --show. NULL for SHOW_NOTHING.
extern const char *const OVERLAY_NAMES[SHOW_COUNT];

// For legends. BOND_COLORS is indexed by sunder_bond_kind. Each stress step is sqrt(10) times the last.
#define STRESS_STEPS 5
extern const float BOND_COLORS[4][3], STRESS_RAMP[STRESS_STEPS][3], ANCHORED_TINT[4];
extern const float BONE_COLOR[3], PINNED_COLOR[3], CLOTH_COLOR[3];

// Adds a line between two points in simulation space.
void add_line(render_frame *frame, dvec3 from, dvec3 to, const float color[3]);

// Tints the instance's chunks, and adds lines to the frame. For stress, returns the usage that is drawn red.
double add_overlay(render_frame *frame, overlay kind, draw_instance *gpu,
                   const sunder_instance_info *instance);
