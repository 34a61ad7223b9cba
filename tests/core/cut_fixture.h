// Slices, wounds and saves the character of character_fixture.h, and collects the limbs that come off it.
#pragma once

#include "character_fixture.h"

#define AT_ORIGIN translation(splat(0))
#define MOST_PIECES 512

extern struct loose_limbs {
    const sunder_limb *items[MOST_PIECES];
    uint32_t count;
} loose;

// Bakes the character with a pool large enough for many pieces, in its rest pose.
void new_character(void);

// Moves new limbs from the events to `loose`, and returns how many there were.
uint32_t collect_limbs(void);

// These two collect the limbs, and return whether anything changed.
bool slice(sunder_blade blade);
bool wound(sunder_wound desc);

sunder_wound sphere_wound(dvec3 point, double radius, bool carves);

// Returns a snapshot, which the caller frees.
void *save_character(size_t *size);

// Asserts that a snapshot would be these bytes.
void assert_state(const void *expected, size_t expected_size);
