// Creates and reads parts that share a skeleton of three bones up the Y axis.
#pragma once

#include "models.h"

#define BONE_COUNT 3
extern const char *const BONE_NAMES[BONE_COUNT];

// A closed prism 2 m tall. With `extras` it has a morph target, a clip, a physics asset and cloth.
sunder_part *make_prism(bool extras);

// Returns a fuzzed mesh with fuzzed weights, or NULL if it is refused.
sunder_part *choose_part(void);

uint32_t bone_count_of(const sunder_part *part);
const char *choose_bone(const sunder_part *part);

// These return the bones' matrices of a fuzzed pose, and the joints' palette for it, in scratch memory.
sunder_matrix *choose_pose(const sunder_part *part);
sunder_matrix *palette_of(const sunder_part *part, const sunder_matrix *matrices);

// Reads all of a part, and skins it in a fuzzed pose.
void read_part(const sunder_part *part);
