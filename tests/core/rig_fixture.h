// One figure of boxes, rigged in the ways that riggers' tools do. It is 1.8 m tall and faces +Z before it is
// placed.
#pragma once

#include "character_fixture.h"

typedef enum rig_style {
    RIG_PLAIN,
    RIG_TWIST_LEAVES,   // The far half of each limb bone's skin is on a child with no telling name.
    RIG_TWIST_SIBLINGS, // Of the lower bones, that half is on a child of the upper bone.
    RIG_BARE_JOINTS,    // All of a limb bone's skin is on two twist bones.
    RIG_CONTROLS,       // Deform bones in halves, below control bones, with hair bones on the head's control.
    RIG_TARGETS,        // Hands and feet hang on targets below the root.
    RIG_FLAT,           // Every bone hangs on the root.
    RIG_BIPED,          // The thighs hang on the chest, and the arms on the head.
    RIG_SMALL_HAND,     // By its size alone, the right hand would be part of its forearm.
    RIG_STYLE_COUNT
} rig_style;

// The figure's parts are boxes with these widths and lengths.
#define ARM_WIDTH 0.08
#define FOREARM_LENGTH 0.28
#define HAND_LENGTH 0.18
#define LEG_WIDTH 0.12
#define HEAD_WIDTH 0.2
#define HEAD_LENGTH 0.25
#define BEARD_WIDTH 0.04
#define BEARD_LENGTH 0.08

// Its joints are hips, chest and head, and with ".l" and ".r", arm, forearm, hand, thigh, shin and foot. It
// has a beard that touches only the head, but is weighted to the chest. Hair has render material 1.
sunder_part *create_figure(rig_style style, transform placement);

// The plain figure, and at `offset` a copy with the same names. The copy has one more bone, for a hat.
sunder_part *create_two_figures(dvec3 offset);

#define HAT_HEIGHT 0.3

// An animal that faces +Z, with a neck and a tail like its legs, and a tiny head. The middle bone of each leg
// has a name that begins with "knee".
sunder_part *create_quadruped(transform placement);
