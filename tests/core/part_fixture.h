// The fixture of the tests of parts. It builds small parts, and destroys them when a test ends.
#pragma once

#include "structure_fixture.h"

#include "demos/models/mannequin.h"
#include "math/affine.h"
#include "shared/posing.h"

extern struct part_fixture {
    sunder_part *parts[32];
    uint32_t part_count, warning_count;
    char warning[1024];
    part_pose current;
} part_test;

// Also sets up the structure fixture. The context records its warnings in `part_test`.
int set_up_parts(void **state);
int tear_down_parts(void **state);

// Has the fixture destroy `part` when the test ends. Returns `part`.
sunder_part *keep_part(sunder_part *part);
sunder_part *garment_part(garment which);

// Returns a box 0.2 m across, bound rigidly to bone `box_bone` and reaching up to the next. The skeleton is a
// chain up the Y axis with bones `length` apart, and `names` lists them with commas.
sunder_part *box_on_bone(const char *names, float length, uint32_t box_bone, uint32_t material);

// Merges a list of parts that ends with NULL. `desc` may be NULL.
sunder_part *merge_parts(const sunder_merge_desc *desc, ...);

// Returns the skinned positions, which the caller frees. NULL `matrices` mean the rest pose.
sunder_vec3 *skin_positions(const sunder_part *part, const sunder_matrix *matrices,
                            const float *morph_weights);

// Returns the part's blob, which the caller frees.
void *save_part(const sunder_part *part, size_t *size);

#define INFO(part) sunder_part_get_info(part)
#define BONES(part) sunder_skeleton_get_info(INFO(part)->skeleton)
#define BONE(part, name) sunder_skeleton_find(INFO(part)->skeleton, name)

#define assert_at(actual, expected, tolerance) assert_near(length(sub(actual, expected)), 0, tolerance)
