// Parts on one skeleton of three bones up the Y axis: making them, and using them.
#ifndef SUNDER_FUZZ_PARTS_H
#define SUNDER_FUZZ_PARTS_H

#include "models.h"

#define BONE_COUNT 3
extern const char *const BONE_NAMES[BONE_COUNT];

// A closed prism 2 m tall. With `extras` it has a morph target, a clip, a physics asset and cloth.
sunder_part *make_prism(bool extras);

// Any mesh with any weights, or NULL if that is refused.
sunder_part *choose_part(void);

uint32_t bone_count_of(const sunder_part *part);
const char *choose_bone(const sunder_part *part);

// Matrices for its bones, and from those for its joints; both in scratch memory.
sunder_matrix *choose_pose(const sunder_part *part);
sunder_matrix *palette_of(const sunder_part *part, const sunder_matrix *matrices);

// Reads all of it, and skins it in a pose.
void read_part(const sunder_part *part);

#endif
