// The tracks of a figure that walks. Its two feet are boxes, which never rise more than 3 cm.
#include "snow_fixture.h"

#define DEPTH 0.3
#define STRIDE 1.2 // Of two steps.
#define FOOT_LENGTH 0.24

static void create_feet(void)
{
    snow_test.desc.depth = DEPTH;
    snow_test.desc.texel = 0.02;
    snow_test.desc.size_x = 6;
    create_snow("none");
    add_box(-FOOT_LENGTH / 2, 0, -0.25, FOOT_LENGTH / 2, 0.1, -0.15);
    add_box(-FOOT_LENGTH / 2, 0, 0.15, FOOT_LENGTH / 2, 0.1, 0.25);
    snow_test.deformer_desc.figure_height = 1.8;
    use_mesh(&test.model);
}

// Each foot stands for half of a stride, and swings for the other half. The left one stands at whole strides.
// `offset` is added to all vertices.
static void pose_feet(double strides, double offset)
{
    sunder_vec3 positions[72];
    assert_int_equal(test.model.count, COUNT_OF(positions));
    for (uint32_t i = 0; i < test.model.count; i++) {
        dvec3 point = to_dvec3(test.model.vertices[i].position);
        double shift = point.z > 0 ? 0.5 : 0, phase = strides + 0.25 - shift,
               swung = maximum(2 * (phase - floor(phase)) - 1, 0);
        positions[i] = to_vec3(add(point, (dvec3){STRIDE * (floor(phase) + shift + swung - strides) + offset,
                                                  0.03 * sin(PI * swung), 0}));
    }
    assert_ok(sunder_deformer_set_positions(test.context, snow_test.deformer, &(sunder_view){positions, 0}));
}

static void assert_steps(int first, int last)
{
    for (int stride = first; stride <= last; stride++) {
        assert_near(height_at(STRIDE * stride, -0.2), 0, 1e-3);
        assert_true(height_at(STRIDE * (stride + 0.5), -0.2) > DEPTH / 2);
        assert_near(height_at(STRIDE * (stride + 0.5), 0.2), 0, 1e-3);
        assert_true(height_at(STRIDE * stride, 0.2) > DEPTH / 2);
    }
}

TEST(a_walk_in_deep_snow_leaves_steps_however_often_it_is_posed)
{
    static const int FRAMES[][2] = {{24, 1}, {60, 1}, {60, 3}}; // In a stride, and for each pose.
    create_feet();
    for (size_t run = 0; run < COUNT_OF(FRAMES); run++) {
        create_snow("none");
        assert_ok(sunder_snow_lift(test.context, snow_test.snow, snow_test.deformer));
        for (int frame = -2 * FRAMES[run][0]; frame <= 2 * FRAMES[run][0]; frame++) {
            double strides = (double)frame / FRAMES[run][0];
            if (frame % FRAMES[run][1] == 0)
                pose_feet(strides, 0);
            press(AT(STRIDE * strides, 0, 0));
        }
        assert_steps(-1, 1);
    }
}

TEST(a_figure_that_slides_ploughs_and_one_that_stops_puts_its_foot_down)
{
    create_feet();
    for (int frame = 0; frame <= 30; frame++) {
        pose_feet(0.25, 0);
        press(AT(-2.5 + frame / 30.0, 0, 0));
    }
    for (int i = 0; i < 8; i++)
        assert_near(height_at(-2.2 + 0.1 * i, 0.2), 0, 1e-3);
    assert_ok(sunder_snow_lift(test.context, snow_test.snow, snow_test.deformer));
    for (int frame = 0; frame <= 15; frame++) {
        pose_feet(frame / 30.0, 0);
        press(AT(STRIDE * frame / 30, 0, 0));
    }
    assert_true(height_at(STRIDE / 2, -0.2) > DEPTH / 2);
    for (int frame = 0; frame < 20; frame++)
        press(AT(STRIDE / 2, 0, 0));
    assert_near(height_at(STRIDE / 2, -0.2), 0.03, 1e-3);
}

TEST(the_jump_of_a_clip_with_root_motion_is_not_swept)
{
    create_feet();
    for (int frame = 0; frame < 100; frame++) {
        double strides = frame % 40 / 40.0;
        pose_feet(strides, STRIDE * strides);
        press(AT(0, 0, 0));
    }
    assert_true(height_at(STRIDE / 2, -0.2) > DEPTH / 2);
    assert_true(height_at(0.2 * STRIDE + 0.05, 0.2) > DEPTH / 2);
    assert_near(height_at(STRIDE, -0.2), 0, 1e-3);
}

RUN_TESTS(set_up_snow, tear_down_snow)
