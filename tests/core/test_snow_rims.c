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

RUN_TESTS(set_up_snow, tear_down_snow)
