// What deformers leave on a terrain.
#include "base/transform.h"
#include "snow_fixture.h"

#define DEPTH 0.2

// Loops over the texels within `half` metres of the surface's middle. TEXEL_POINT is each one's centre.
#define FOR_TEXELS(half) for (int texel = 0, side = 2 * (int)(100 * (half)); texel < side * side; texel++)
#define TEXEL_POINT                                         \
    ((dvec3){0.01 * (texel % side) - 0.005 * (side - 1), 0, \
             0.01 * floor((double)texel / side) - 0.005 * (side - 1)})

static quat axis_angle(dvec3 axis, double angle)
{
    return unit_quat(scale(normalize(axis), sin(angle / 2)), cos(angle / 2));
}

// Searches along the path, so it shares nothing with the library's closed form.
static double height_under_swept_ball(dvec3 from, dvec3 to, double radius, dvec3 at)
{
    double lowest = DEPTH;
    for (int i = 0; i <= 400; i++) {
        dvec3 centre = lerp(from, to, i / 400.0);
        double left = square(radius) - square(at.x - centre.x) - square(at.z - centre.z);
        lowest = left > 0 ? minimum(lowest, centre.y - sqrt(left)) : lowest;
    }
    return maximum(lowest, 0);
}

static double trench_error(dvec3 from, dvec3 to, double radius)
{
    double worst = 0;
    FOR_TEXELS (0.85)
        worst = maximum(worst, fabs(height_at(TEXEL_POINT.x, TEXEL_POINT.z) -
                                    height_under_swept_ball(from, to, radius, TEXEL_POINT)));
    return worst;
}

static double max_height_change(float *earlier)
{
    float *now = read_heights();
    double worst = 0;
    for (int i = 0; i < 400 * 400; i++)
        worst = maximum(worst, fabsf(now[i] - earlier[i]));
    free(now);
    free(earlier);
    return worst;
}

LONG_TEST(a_dragged_ball_leaves_the_analytic_trench_in_1_step_or_240)
{
    dvec3 from = {-0.55, 0.33, -0.2}, to = {0.5, 0.29, 0.33};
    shape_add_sphere(&test.other, V(0, 0, 0), 0.25f, 64);
    for (int run = 0; run < 4; run++) {
        create_snow("none");
        run < 2 ? use_ball(0.25) : use_mesh(&test.other);
        drag(from, to, run % 2 ? 240 : 1);
        assert_near(trench_error(from, to, 0.25), 0, run < 2 ? 2e-4 : 3e-3);
    }
}

LONG_TEST(balls_on_random_paths_leave_their_trenches)
{
    random_stream rng = {7};
    for (int run = 0; run < 6; run++) {
        double radius = random_between(&rng, 0.22, 0.35);
        dvec3 ends[2];
        for (int i = 0; i < 2; i++)
            ends[i] = (dvec3){random_between(&rng, -0.5, 0.5), radius + random_between(&rng, 0.02, 0.3),
                              random_between(&rng, -0.5, 0.5)};
        create_snow("none");
        use_ball(radius);
        drag(ends[0], ends[1], 1 + run);
        assert_near(trench_error(ends[0], ends[1], radius), 0, 1e-3);
    }
}

TEST(a_turned_and_scaled_block_leaves_its_outline_as_box_hull_or_mesh)
{
    sunder_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = V(i & 1 ? 0.2 : -0.2, i & 2 ? 0.1 : -0.1, i & 4 ? 0.05 : -0.05);
    shape_add_box(&test.other, corners[0], corners[7]);
    transform at = {{0.1, 0.27, -0.05}, axis_angle(unit_axis(1), 0.6), 2};
    for (int kind = 0; kind < 3; kind++) {
        create_snow("none");
        kind == 0 ? use_block(0.2, 0.1, 0.05)
        : kind == 1
            ? use_mesh(&test.other)
            : use_shape((sunder_shape_desc){.kind = SUNDER_SHAPE_HULL, .points = corners, .point_count = 8});
        press(&at);
        FOR_TEXELS (0.7) {
            dvec3 local = absolute(inverse_transform_point(&at, TEXEL_POINT));
            double outside = 2 * maximum(local.x - 0.2, local.z - 0.05);
            if (outside < 0 || outside > 0.01)
                assert_near(height_at(TEXEL_POINT.x, TEXEL_POINT.z), outside < 0 ? 0.07 : DEPTH, 1e-4);
        }
    }
}

TEST(a_lying_capsule_and_a_depth_image_leave_their_undersides)
{
    create_snow("none");
    use_shape(
        (sunder_shape_desc){.kind = SUNDER_SHAPE_CAPSULE, .radius = 0.15f, .half_extents = {0, 0.4f, 0}});
    press(&(transform){{0, 0.25, 0}, axis_angle(unit_axis(2), PI / 2), 1});
    assert_near(trench_error((dvec3){-0.4, 0.25, 0}, (dvec3){0.4, 0.25, 0}, 0.15), 0, 2e-4);

    float depths[3][4] = {
        {0, 0.01f, 0.02f, NAN}, {0.03f, 0.04f, 0.05f, INFINITY}, {0.06f, 0.07f, 0.08f, NAN}};
    snow_test.deformer_desc.depths = *depths;
    snow_test.deformer_desc.depth_columns = 4;
    snow_test.deformer_desc.depth_rows = 3;
    snow_test.deformer_desc.depth_spacing = 0.1;
    create_deformer();
    press(AT(1, 0.1, 1));
    assert_near(height_at(0.9, 1.05), 0.1 + 0.005 + 0.045, 1e-4);
    assert_near(height_at(1.1, 1), DEPTH, 1e-4);
    depths[0][3] = depths[1][3] = depths[2][3] = 0.05f;
    assert_ok(sunder_deformer_set_depths(test.context, snow_test.deformer, *depths));
    press(AT(1, 0.1, 1));
    assert_near(height_at(1.135, 1), 0.15, 4e-3);
}

TEST(a_plank_that_turns_in_one_step_sweeps_two_sectors)
{
    create_snow("none");
    use_block(0.6, 0.1, 0.01);
    press(AT(0, 0.2, 0));
    press(&(transform){{0, 0.2, 0}, axis_angle(unit_axis(1), PI / 2), 1});
    FOR_TEXELS (0.7) {
        dvec3 at = TEXEL_POINT;
        if (at.x * at.z < 0 && length(at) < 0.595)
            assert_near(height_at(at.x, at.z), 0.1, 1e-4);
        else if (length(at) > 0.61 || (at.x * at.z > 0 && minimum(fabs(at.x), fabs(at.z)) > 0.03))
            assert_near(height_at(at.x, at.z), DEPTH, 1e-4);
    }
}

TEST(a_fast_wheel_leaves_an_unbroken_track)
{
    shape_add_torus(&test.other, V(0, 0, 0), 0.3f, 0.08f, 48);
    create_snow("snow");
    use_mesh(&test.other);
    for (int frame = 0; frame < 4; frame++)
        press(
            &(transform){{frame - 1.5, 0.5, 0},
                         quat_mul(axis_angle(unit_axis(2), -frame / 0.38), axis_angle(unit_axis(0), PI / 2)),
                         1});
    for (int i = -150; i < 150; i++)
        assert_near(height_at(i * 0.01, 0), 0.12, 2e-3);
}

TEST(a_skinned_mesh_is_swept_between_its_shapes)
{
    shape_add_box(&test.other, V(-0.1, 0.1, -0.1), V(0.1, 0.3, 0.1));
    create_snow("none");
    use_mesh(&test.other);
    press(AT(0, 0, 0));
    for (uint32_t i = 0; i < test.other.count; i++)
        test.other.vertices[i].position.x += 1;
    sunder_view positions = shape_mesh(&test.other).positions;
    assert_ok(sunder_deformer_set_positions(test.context, snow_test.deformer, &positions));
    press(AT(0, 0, 0));
    assert_close(displaced_volumes().x, 1.2 * 0.2 * 0.1, 0.01);
    test.other.vertices[5].position.y = NAN;
    assert_refused(sunder_deformer_set_positions(test.context, snow_test.deformer, &positions),
                   SUNDER_INVALID_ARGUMENT, "vertex 5");
}

TEST(standing_still_digs_no_deeper_and_a_teleport_leaves_no_trench)
{
    create_snow("snow");
    use_ball(0.25);
    drag((dvec3){-1, 1, 0}, (dvec3){-1, 0.33, 0}, 9);
    float *first = read_heights();
    for (int i = 0; i < 50; i++)
        press(AT(-1, 0.33, 0));
    assert_true(max_height_change(first) == 0);
    drag((dvec3){0, 0.33, 0}, (dvec3){0, 0.33, 0}, 0);
    snow_test.deformer_desc.teleport_distance = 0.5;
    use_ball(0.25);
    drag((dvec3){0, 0.33, 0}, (dvec3){1, 0.33, 0}, 1);
    for (int i = -2; i <= 2; i++)
        assert_near(height_at(i / 2.0, 0), i % 2 ? DEPTH : 0.08, 2e-3);
}

TEST(strength_softness_and_trace_length_belong_to_each_deformer)
{
    create_snow("none");
    snow_test.deformer_desc.strength = 0.25;
    use_block(0.1, 0.1, 0.1);
    drag((dvec3){-1, 0.14, 0}, (dvec3){-1.1, 0.14, 0}, 20);
    assert_near(height_at(-1.05, 0), DEPTH - 0.25 * 0.16, 1e-4);
    snow_test.deformer_desc.strength = 1;
    snow_test.deformer_desc.softness = 0.09;
    use_block(0.1, 0.1, 0.1);
    press(AT(0, 0.1, 0));
    assert_near(height_at(0.15, 0), DEPTH / 2, 1e-3);
    snow_test.deformer_desc.trace_length = 0.5;
    use_block(0.1, 0.7, 0.1);
    press(AT(1, 0.75, 0));
    assert_near(height_at(1, 0), DEPTH, 1e-6);
    press(AT(1, 0.69, 0));
    assert_near(height_at(1, 0), 0, 1e-6);
}

LONG_TEST(rims_hold_what_does_not_pack_down_at_any_frame_rate)
{
    use_ball(0.25);
    for (int run = 0; run < 3; run++) {
        create_snow(run < 2 ? "sand" : "mud");
        drag((dvec3){-0.7, 0.35, -0.2}, (dvec3){0.6, 0.35, 0.3}, run % 2 ? 240 : 1);
        dvec2 volumes = displaced_volumes();
        assert_true(volumes.x > 0.03);
        assert_close(volumes.y, (1 - snow_test.substance.compaction) * volumes.x, run < 2 ? 0.002 : 0.01);
    }
    create_snow("snow");
    drag((dvec3){0, 0.35, 0}, (dvec3){0, 0.35, 0}, 0);
    assert_close(displaced_volumes().y, 0.15 * PI * 0.01 * (0.25 - 0.1 / 3), 0.01);
    assert_near(sample_at(splat(0)).compaction, 0.85 * 0.5, 0.01);
    assert_true(sample_at((dvec3){0.25, 0, 0}).compaction == 0);
}

TEST(a_track_in_snow_is_the_same_in_1_step_or_240_and_heaps_most_ahead)
{
    float *first = NULL;
    use_ball(0.25);
    for (int run = 0; run < 2; run++) {
        create_snow("snow");
        drag((dvec3){-0.7, 0.35, 0}, (dvec3){0.6, 0.35, 0}, run ? 240 : 1);
        first = run ? first : read_heights();
        for (int i = -18; i <= 18; i++)
            assert_near(height_at(0.005, i * 0.01 + 0.005), 0.35 - sqrt(0.0625 - square(i * 0.01 + 0.005)),
                        1e-3);
    }
    assert_near(max_height_change(first), 0, 0.02);
    create_snow("snow");
    drag((dvec3){-0.1, 0.45, 0}, (dvec3){0, 0.35, 0}, 1);
    assert_true(height_at(0.24, 0) - DEPTH > 3 * (height_at(-0.26, 0) - DEPTH));
}

LONG_TEST(sand_slumps_to_its_angle_of_repose_once_the_block_is_gone)
{
    for (int jumps = 0; jumps < 2; jumps++) {
        create_snow("sand");
        use_block(0.3, 0.2, 0.3);
        drag((dvec3){0, 0.5, 0}, (dvec3){0, 0.25, 0}, 5);
        assert_near(height_at(0.29, 0), 0.05, 1e-3);
        assert_ok(
            sunder_snow_press(test.context, snow_test.snow, snow_test.deformer, AT(0, 3, 0), jumps, NULL));
        double steepest = 0;
        FOR_TEXELS (1)
            steepest = maximum(steepest, acosf(sample_at(TEXEL_POINT).normal.y));
        assert_near(steepest * 180 / PI, 35, 3);
        assert_close(displaced_volumes().y, displaced_volumes().x, 0.002);
    }
}

static double steepest_step(void)
{
    float *heights = read_heights();
    double most = 0;
    for (int i = 400; i < 400 * 400; i++)
        most =
            maximum(most, maximum(fabsf(heights[i] - heights[i - 1]), fabsf(heights[i] - heights[i - 400])));
    free(heights);
    return most;
}

LONG_TEST(sand_ploughed_in_one_step_stays_under_the_ball_and_slumps_when_that_is_lifted)
{
    create_snow("sand");
    use_ball(0.3);
    drag((dvec3){-1, 0.35, 0}, (dvec3){1, 0.35, 0}, 1);
    for (int i = -25; i <= 25; i++)
        assert_true(height_at(1 + 0.01 * i, 0) < 0.352 - sqrt(0.09 - square(0.01 * i)));
    assert_true(steepest_step() > 0.02 && steepest_step() < 0.035);
    assert_ok(sunder_snow_lift(test.context, snow_test.snow, snow_test.deformer));
    assert_true(steepest_step() < 0.01 * tan(36 * PI / 180));
    press(AT(1, 0.35, 1.5));
    assert_near(height_at(1, 0.85), DEPTH, 1e-4);
}

LONG_TEST(sand_does_not_slump_into_a_hole_that_another_block_still_fills)
{
    create_snow("sand");
    use_block(0.1, 0.2, 0.1);
    press(AT(0, 0.25, 0));
    sunder_deformer *standing = snow_test.deformer;
    snow_test.deformer = NULL;
    use_block(0.05, 0.2, 0.05);
    drag((dvec3){0.25, 0.25, -0.3}, (dvec3){0.25, 0.25, 0.3}, 10);
    assert_near(height_at(0.09, 0), 0.05, 1e-3);
    assert_ok(sunder_snow_press(test.context, snow_test.snow, standing, AT(0, 1, 0), false, NULL));
    assert_true(height_at(-0.09, 0) > 0.1);
    sunder_deformer_destroy(standing);
}

TEST(a_probe_reports_the_contact_and_leaves_no_mark)
{
    sunder_snow_contact contact = sunder_snow_contact_default();
    create_snow("none");
    use_block(0.3, 0.1, 0.1);
    assert_ok(sunder_snow_probe(test.context, snow_test.snow, snow_test.deformer, AT(1, 0.25, 0), &contact));
    assert_ptr_equal(contact.surface, snow_test.surface);
    assert_close(contact.area, 0.12, 1e-3);
    assert_close(contact.volume, 0.12 * 0.05, 1e-3);
    assert_close(contact.resistance, 0.12 * 30e3 * (0.1 + 0.25), 1e-3);
    assert_near(length(sub(contact.centre, (dvec3){1, 0.15, 0})), 0, 1e-4);
    assert_close(contact.spread.xx, 0.36 / 12, 1e-2);
    assert_int_equal(sunder_surface_get_info(snow_test.surface)->tile_count, 0);
}

RUN_TESTS(set_up_snow, tear_down_snow)
