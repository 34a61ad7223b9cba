// Rims: their clumps, and that frame rates and borders do not show in them.
#include "snow_fixture.h"

#include "base/random.h"

#define DEPTH 0.2

static const dvec3 FROM = {-0.6, 0.33, -0.1}, TO = {0.6, 0.33, 0.1};

// Returns the volume between two height maps, as a fraction of the volume of the first's rims.
static double rim_difference(const float *expected, const float *actual, int count)
{
    double rims = 0, between = 0;
    for (int i = 0; i < count; i++) {
        rims += maximum(expected[i] - DEPTH, 0);
        between += fabsf(expected[i] - actual[i]);
    }
    return between / rims;
}

TEST(rims_have_the_same_volume_and_shape_at_any_frame_rate)
{
    random_stream rng = {1};
    snow_test.desc.texel = 0.02;
    add_box(-0.13, -0.25, -0.1, 0.13, 0.25, 0.1);
    for (int kind = 0; kind < 2; kind++) {
        float *expected = NULL;
        kind ? use_mesh(&test.model) : use_ball(0.25);
        for (int run = 0; run < 4; run++) {
            create_snow("snow");
            drag(FROM, TO, run == 0 ? 120 : run == 1 ? 1 : (int)random_between(&rng, 3, 60));
            dvec2 volumes = displaced_volumes();
            assert_close(volumes.y, (1 - snow_test.substance.compaction) * volumes.x, 0.01);
            float *heights = read_heights();
            expected = run ? expected : heights;
            assert_near(rim_difference(expected, heights, 200 * 200), 0, 0.08);
            free(run ? heights : NULL);
        }
        free(expected);
    }
}

// Returns how much the height of the rim changes in 4 cm along a straight trench, over its mean.
static double rim_variation(float clumping)
{
    create_snow("snow");
    sunder_surface_destroy(snow_test.surface);
    snow_test.substance.clumping = clumping;
    assert_ok(sunder_snow_add_surface(test.context, snow_test.snow, &snow_test.desc, &snow_test.surface));
    drag((dvec3){-1.2, 0.33, 0}, (dvec3){1.2, 0.33, 0}, 1);
    double sum = 0, squares = 0;
    for (int i = -50; i < 50; i++) {
        double height = height_at(0.01 * i, 0.3) - DEPTH;
        sum += height / 100;
        squares += square(height_at(0.01 * i + 0.04, 0.3) - DEPTH - height) / 100;
    }
    return sqrt(squares) / sum;
}

TEST(a_rim_breaks_into_clumps_unless_its_substance_does_not)
{
    snow_test.desc.texel = 0.015;
    use_ball(0.25);
    assert_true(rim_variation(1) > 0.25);
    assert_near(rim_variation(0), 0, 0.02);
}

// Clumps differ with the texels, so the rims here are smooth.
static void add_smooth_surface(void)
{
    snow_test.substance.clumping = 0;
    assert_ok(sunder_snow_add_surface(test.context, snow_test.snow, &snow_test.desc, &snow_test.surface));
}

// Lays a terrain or a mesh on the side of x = 0 that has the sign of `side`.
static void add_half(double side, bool is_mesh, double texel)
{
    sunder_mesh mesh = shape_mesh(&test.model);
    snow_test.desc.texel = texel;
    snow_test.desc.size_x = snow_test.desc.size_z = 2.4;
    snow_test.desc.transform.position = (dvec3){1.2 * side, 0, 0.007 * side};
    snow_test.desc.meshes = &mesh;
    snow_test.desc.mesh_count = is_mesh;
    add_smooth_surface();
    snow_test.desc.meshes = NULL;
    snow_test.desc.mesh_count = 0;
}

// One whole terrain is the reference. The ball crosses the border, or runs along it with most of its width on
// one side.
LONG_TEST(a_rim_crosses_a_border_between_any_two_surfaces_without_a_step)
{
    shape_add_quad(&test.model, V(-1.2, 0, 1.2), V(1.2, 0, 1.2), V(1.2, 0, -1.2), V(-1.2, 0, -1.2));
    use_ball(0.25);
    for (int run = 0; run < 6; run++) {
        dvec3 from = run % 2 ? (dvec3){0.26, 0.33, -0.6} : FROM, to = run % 2 ? (dvec3){0.26, 0.33, 0.6} : TO;
        double heights[2][2][40];
        for (int is_split = 0; is_split < 2; is_split++) {
            create_snow(run == 2 ? "sand" : "snow");
            sunder_surface_destroy(snow_test.surface);
            add_half(-is_split, is_split && run >= 4, 0.03);
            if (is_split)
                add_half(1, run >= 2, 0.02);
            drag(from, to, 10);
            for (int i = 0; i < 80; i++)
                heights[is_split][i / 40][i % 40] =
                    height_at(i < 40 ? -0.016 : 0.016, 0.025 * (i % 40) - 0.5);
        }
        double highest = 0;
        for (int i = 0; i < 40; i++)
            highest = maximum(highest, heights[0][0][i] - DEPTH);
        assert_true(highest > 0.005);
        for (int i = 2; i < 38; i++) {
            // The walls of the print are too steep to compare.
            bool is_on_rim = heights[0][0][i - 2] >= DEPTH && heights[0][0][i + 2] >= DEPTH;
            if (is_on_rim)
                assert_near(heights[1][1][i] - heights[1][0][i], heights[0][1][i] - heights[0][0][i],
                            0.25 * highest);
        }
    }
}

typedef struct border_side {
    const char *preset;
    double texel;
    bool is_mesh;
} border_side;

// Lays two squares that meet at x = 0, with the first where x is negative.
static void lay_sides(const border_side sides[2], double size, sunder_surface *laid[2])
{
    sunder_mesh mesh = shape_mesh(&test.model);
    for (int i = 0; i < 2; i++) {
        snow_test.desc.texel = sides[i].texel;
        snow_test.desc.size_x = snow_test.desc.size_z = size;
        snow_test.desc.transform.position = (dvec3){(i - 0.5) * size, 0, 0};
        snow_test.desc.meshes = sides[i].is_mesh ? &mesh : NULL;
        snow_test.desc.mesh_count = sides[i].is_mesh;
        i ? add_surface(sides[i].preset) : create_snow(sides[i].preset);
        laid[i] = snow_test.surface;
    }
    snow_test.desc.meshes = NULL;
    snow_test.desc.mesh_count = 0;
}

// Returns the largest step across x = 0 that the slope on both sides does not explain.
static double largest_step(double texel, double reach)
{
    double largest = 0;
    for (int i = (int)(-reach / texel); i < reach / texel; i++) {
        double z = (i + 0.5) * texel, left = height_at(-0.5 * texel, z), right = height_at(0.5 * texel, z);
        double slope =
            minimum(fabs(left - height_at(-1.5 * texel, z)), fabs(height_at(1.5 * texel, z) - right));
        largest = maximum(largest, fabs(right - left) - slope);
    }
    return largest;
}

// Returns the volume that two terrains have gained.
static double gained_volume(sunder_surface *const laid[2])
{
    double gained = 0;
    for (int i = 0; i < 2; i++) {
        snow_test.surface = laid[i];
        dvec2 volumes = displaced_volumes();
        gained += volumes.y - volumes.x;
    }
    return gained;
}

// The volume of the trench that a ball of radius 0.25 at the height of FROM cuts in a path of this length.
static double trench_volume(double path)
{
    double radius = 0.25, sunk = DEPTH + radius - FROM.y, above = radius - sunk;
    double section = square(radius) * acos(above / radius) - above * sqrt(square(radius) - square(above));
    return section * path + PI * square(sunk) * (radius - sunk / 3);
}

LONG_TEST(heights_meet_between_any_substances_and_texels)
{
    static const border_side PAIRS[][2] = {
        {{"snow", 0.02, false}, {"sand", 0.02, false}}, {{"mud", 0.02, false}, {"snow", 0.025, false}},
        {{"sand", 0.025, false}, {"mud", 0.02, true}},  {{"snow", 0.02, false}, {"none", 0.02, false}},
        {{"snow", 0.02, false}, {"snow", 0.15, false}}, {{"sand", 0.3, false}, {"sand", 0.02, false}}};
    random_stream rng = {2};
    shape_add_quad(&test.model, V(-1.2, 0, 1.2), V(1.2, 0, 1.2), V(1.2, 0, -1.2), V(-1.2, 0, -1.2));
    use_ball(0.25);
    for (size_t run = 0; run < 2 * COUNT_OF(PAIRS); run++) {
        sunder_surface *laid[2];
        double x = random_between(&rng, -0.3, 0.3);
        lay_sides(PAIRS[run / 2], 2.4, laid);
        drag(run % 2 ? (dvec3){x, 0.33, -0.4} : FROM, run % 2 ? (dvec3){x, 0.33, 0.4} : TO, run % 3 ? 8 : 1);
        assert_ok(sunder_snow_lift(test.context, snow_test.snow, snow_test.deformer));
        assert_near(largest_step(0.02, 1), 0, 0.05 * DEPTH);
    }
}

// The ball goes as far on each side, so each loses its own part of half of the trench.
LONG_TEST(substances_that_meet_keep_their_own_volumes_and_slopes)
{
    sunder_surface *laid[2];
    use_ball(0.25);
    for (int steps = 1; steps < 50; steps *= 40) {
        lay_sides((border_side[]){{"snow", 0.02, false}, {"sand", 0.02, false}}, 2.4, laid);
        drag((dvec3){-0.8, 0.33, 0}, (dvec3){0.8, 0.33, 0}, steps);
        assert_ok(sunder_snow_lift(test.context, snow_test.snow, snow_test.deformer));
        double steepest[2] = {0, 0};
        for (int i = 0; i < 100; i++) {
            double x = i % 2 ? 0.41 : -0.41, z = 0.01 * (i - i % 2) - 0.49;
            steepest[i % 2] = maximum(steepest[i % 2], fabs(height_at(x, z + 0.02) - height_at(x, z)) / 0.02);
        }
        assert_true(steepest[0] > 1.2);
        assert_true(steepest[1] < 1.05 * tan(34 * PI / 180));
        assert_close(gained_volume(laid), -0.85 * trench_volume(1.6) / 2, 0.02);
    }
}

// Sand does not pack down, so its volume stays as it was.
LONG_TEST(a_border_between_very_different_texels_keeps_the_volume)
{
    sunder_surface *laid[2];
    use_ball(0.25);
    lay_sides((border_side[]){{"sand", 0.02, false}, {"sand", 0.15, false}}, 2.4, laid);
    drag(FROM, TO, 10);
    assert_near(gained_volume(laid), 0, 0.002 * trench_volume(1.2));
}

// The ball ploughs beside the border, so a rim of its own would leave the moving surface flat.
LONG_TEST(a_rim_crosses_onto_a_surface_that_moves_past)
{
    sunder_surface *laid[2];
    use_ball(0.25);
    lay_sides((border_side[]){{"sand", 0.02, false}, {"sand", 0.02, false}}, 2.4, laid);
    press(AT(-0.3, 0.33, -0.3));
    for (int i = 1; i <= 10; i++) {
        assert_ok(sunder_surface_move(test.context, laid[1], AT(1.2, 0, -0.02 * i)));
        press(AT(-0.3, 0.33, 0.05 * i - 0.3));
    }
    assert_true(height_at(0.01, 0) > 1.1 * DEPTH);
    assert_near(largest_step(0.02, 0.9), 0, 0.05 * DEPTH);
    assert_near(gained_volume(laid), 0, 0.002 * trench_volume(0.5));
}

// The plank is 550 texels long, and lies beside the border.
LONG_TEST(the_rim_of_a_very_large_deformer_crosses_a_border)
{
    sunder_surface *laid[2];
    use_block(0.1, 0.1, 5.5);
    lay_sides((border_side[]){{"mud", 0.02, false}, {"mud", 0.025, false}}, 12, laid);
    press(AT(-0.16, 0.2, 0));
    assert_true(height_at(0.01, 0) > 1.02 * DEPTH);
    assert_near(largest_step(0.02, 5.9), 0, 0.05 * DEPTH);
    // A quarter of the print packs down. Its walls have a slope of 3.
    assert_close(gained_volume(laid), -0.25 * 11 * 0.1 * (0.2 + 0.1 / 3), 0.02);
}

// The road's ground is higher by as much as its snow is thinner, so the untouched tops are level.
TEST(a_print_in_deep_snow_ends_at_the_kerb_of_a_road)
{
    snow_test.desc.texel = 0.02;
    snow_test.desc.transform.position = (dvec3){-2, 0, 0};
    create_snow("snow");
    snow_test.desc.depth = 0.03;
    snow_test.desc.transform.position = (dvec3){2, DEPTH - 0.03, 0};
    add_surface("snow");
    use_block(0.2, 0.1, 0.2);
    press(AT(0, 0.15, 0));
    assert_near(height_at(-0.01, 0), 0.05, 0.003);
    assert_near(height_at(0.01, 0), DEPTH - 0.03, 0.003);
    for (int i = 0; i < 8; i++)
        assert_near(height_at(-0.01, 0.25 + 0.02 * i), height_at(0.01, 0.25 + 0.02 * i), 0.05 * DEPTH);
}

RUN_TESTS(set_up_snow, tear_down_snow)
