// Small parts for tests, which are all destroyed when a test ends.
#ifndef SUNDER_TESTS_TROUPE_H
#define SUNDER_TESTS_TROUPE_H

#include "stand.h"

#include "demos/models/mannequin.h"
#include "math/affine.h"
#include "shared/posing.h"

extern struct troupe {
    sunder_part *parts[32];
    uint32_t part_count, warning_count;
    char warning[1024];
    posture now;
} troupe;

// The context counts its warnings.
int set_up_troupe(void **state);
int tear_down_troupe(void **state);
#define TROUPE_CASE(name) cmocka_unit_test_setup_teardown(name, set_up_troupe, tear_down_troupe)

sunder_part *kept(sunder_part *part);
sunder_part *garment_part(garment which);

// A chain of bones up the Y axis, `length` apart, with names that have commas between them. The part is a box
// of 0.2 m across from bone `carrier` up to the next, rigid on that bone.
sunder_part *box_on(const char *names, float length, uint32_t carrier, uint32_t material);

// The list ends with NULL. `desc` may be NULL.
sunder_part *merged(const sunder_merge_desc *desc, ...);

// The caller frees them.
sunder_vec3 *skinned(const sunder_part *part, const sunder_matrix *matrices, const float *morph_weights);

#define INFO(part) sunder_part_get_info(part)
#define BONES(part) sunder_skeleton_get_info(INFO(part)->skeleton)
#define BONE(part, name) sunder_skeleton_find(INFO(part)->skeleton, name)

#define assert_at(actual, expected, tolerance) assert_near(length(sub(actual, expected)), 0, tolerance)

#endif
