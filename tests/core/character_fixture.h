// The fixture of the character tests. Its default mesh is a tube, whose volumes and areas are known.
#pragma once

#include "part_fixture.h"

#include "base/transform.h"

#define TUBE_BONES "root,upper,lower,tip"
#define TUBE_AREA 0.04 // The area of the tube's cross-section.

// Change the desc and the rules before bake_character().
extern struct character_fixture {
    sunder_character_asset_desc desc;
    sunder_bone_rule rules[3]; // For "upper", "lower" and "tip", which all sever.
    sunder_character_asset *asset;
    sunder_limb_pool *pool;
    sunder_character *character;
    sunder_matrix matrices[4];
} character_test;

int set_up_character(void **state);
int tear_down_character(void **state);

// Runs the program's tests with this fixture, once in each combine mode.
int run_in_each_combine_mode(void);
#define RUN_IN_EACH_COMBINE_MODE()         \
    int main(void)                         \
    {                                      \
        return run_in_each_combine_mode(); \
    }

// The default leader: a closed square tube up the Y axis, 4 m long and 0.2 m across, with a joint at each
// metre and no vertices there.
sunder_part *tube_part(void);

typedef struct tube_options {
    double width;
    bool is_inside_out, is_slit; // A slit tube lacks its side at +X.
    bool swells;                 // Adds a morph target, whose default weight doubles the width.
} tube_options;

sunder_part *create_tube(tube_options options);

// Replaces the tube with authored parts: a box on each bone, with three levels on "upper" and "lower". Level
// n of bone b has the material 10 b + n.
void use_authored_parts(void);

// Creates the asset, a limb pool and the character, and destroys the previous ones.
void bake_character(void);

// Rotates "lower" about Z, and places the character at `at`. `seconds` is the time since the last pose.
void set_bent_pose(double angle, transform at, double seconds);

// Severs a bone. Returns the limb, or NULL if there was no event.
const sunder_limb *sever(const char *bone, const sunder_kick *kick);
uint32_t level_of(const char *bone);

// Measured in world space.
typedef struct surface_sums {
    double volume, skin_area, interior_area, longest_edge;
    box bounds, skin_bounds;
    dvec3 opening;      // The sum of the tissue's area vectors, which is that of flat caps.
    uint64_t materials; // A bit for each material except those of tissue.
} surface_sums;

// These two also assert that the surface is closed.
surface_sums measure_body(void);
surface_sums measure_limb(const sunder_limb *limb);
