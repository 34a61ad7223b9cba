// A character for tests to work on, in each combine mode in turn.
#ifndef SUNDER_TESTS_PUPPET_H
#define SUNDER_TESTS_PUPPET_H

#include "troupe.h"

#include "base/transform.h"

#define PUPPET_BONES "root,upper,lower,tip"
#define PUPPET_SECTION 0.04 // The area across it.

// Change the desc and the rules before bake().
extern struct puppet {
    sunder_character_asset_desc desc;
    sunder_bone_rule rules[3]; // For "upper", "lower" and "tip", which all sever.
    sunder_character_asset *asset;
    sunder_limb_pool *pool;
    sunder_character *character;
    sunder_matrix matrices[4];
} puppet;

int set_up_puppet(void **state);
int tear_down_puppet(void **state);
#define PUPPET_CASE(name) cmocka_unit_test_setup_teardown(name, set_up_puppet, tear_down_puppet)

int run_in_each_combine_mode(const struct CMUnitTest *tests, size_t count);
#define RUN_WITH_PUPPETS(...)                                    \
    int main(void)                                               \
    {                                                            \
        const struct CMUnitTest tests[] = {__VA_ARGS__};         \
        return run_in_each_combine_mode(tests, COUNT_OF(tests)); \
    }

// The default leader: a closed square tube up the Y axis, 4 m long and 0.2 m across, with a joint at each
// metre and no vertices there.
sunder_part *tube_part(void);

typedef struct tube {
    double width;
    bool is_inside_out, is_slit; // A slit one lacks its side at +X.
    bool swells;                 // By a morph target, which doubles its width at its default weight.
} tube;

sunder_part *tube_like(tube kind);

// An artist's body in its place: a box on each bone, with three levels on "upper" and "lower". Level n of
// bone b has the material 10 b + n.
void use_authored_parts(void);

// Makes the asset, a pool and the character, in place of the last.
void bake(void);

// Turns "lower" about Z, and places the character.
void bend(double angle, transform at, double seconds);

// Returns the limb, or NULL if there was no event.
const sunder_limb *sever(const char *bone, const sunder_kick *kick);
uint32_t level_of(const char *bone);

// In the world's space. Each asserts that the surface is closed.
typedef struct surface_sums {
    double volume, skin_area, interior_area, longest_edge;
    box bounds;
    uint64_t materials; // A bit for each but the interior.
} surface_sums;

surface_sums measure_body(void);
surface_sums measure_limb(const sunder_limb *limb);

#endif
