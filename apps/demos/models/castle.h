// The pieces of a castle and its surroundings. Each stands on y = 0, about the origin, and faces +Z.
#pragma once

#include "shared/common.h"

// In metres.
#define COURSE_HEIGHT 0.5
#define TOWER_RADIUS 2.3
#define GATEHOUSE_WIDTH 6.4
#define GATE_WIDTH 3.2
#define BRIDGE_LENGTH 8.0
#define BRIDGE_HEIGHT 2.5               // The height of the deck.
#define MUZZLE ((dvec3){0, 1.45, 1.75}) // In the cannon's space.

// These are laid stone by stone, in castle.c. The tower and the hall have no roof.
sunder_result create_rampart(sunder_context *context, double length, sunder_breakable **breakable);
sunder_result create_tower(sunder_context *context, int courses, sunder_breakable **breakable);
sunder_result create_gatehouse(sunder_context *context, sunder_breakable **breakable);
sunder_result create_hall(sunder_context *context, double width, int courses, sunder_breakable **breakable);
sunder_result create_bridge(sunder_context *context, sunder_breakable **breakable);

// These are modelled whole and fractured, in castle_props.c. A roof's `radius` is to the middle of a side.
sunder_result create_roof(sunder_context *context, double radius, uint32_t sides,
                          sunder_breakable **breakable);
sunder_result create_gate(sunder_context *context, sunder_breakable **breakable);
sunder_result create_cannon(sunder_context *context, sunder_breakable **breakable);
sunder_result create_fir(sunder_context *context, sunder_breakable **breakable);
