// Snapshots of a snow and of its regions, and the keys of surfaces.
#include "snow_fixture.h"

static uint8_t saved[2][400000];

static size_t save_snow(int index)
{
    assert_ok(sunder_snow_save(test.context, snow_test.snow, saved[index], sizeof saved[index]));
    return sunder_snow_snapshot_size(snow_test.snow);
}

static size_t save_region(sunder_rect region)
{
    assert_ok(sunder_surface_save(test.context, snow_test.surface, region, saved[0], sizeof saved[0]));
    return sunder_surface_snapshot_size(snow_test.surface, region);
}

static void assert_heights(const float *expected, double tolerance)
{
    float *heights = read_heights();
    sunder_rect bounds = sunder_surface_get_info(snow_test.surface)->bounds;
    double worst = 0;
    for (int32_t i = 0; i < bounds.width * bounds.height; i++)
        worst = fmax(worst, fabsf(heights[i] - expected[i]));
    free(heights);
    assert_near(worst, 0, tolerance);
}

TEST(a_snapshot_is_small_loses_under_a_millimetre_and_then_no_more)
{
    static const char *const PRESETS[] = {"snow", "sand", "mud"};
    snow_test.desc.texel = 0.02;
    for (size_t i = 0; i < COUNT_OF(PRESETS); i++) {
        create_snow(PRESETS[i]);
        use_ball(0.3);
        double y = i ? 0.45 : 0.3;
        drag((dvec3){-1.2, y, -1}, (dvec3){1, y, 0.7}, 6);
        assert_ok(sunder_snow_lift(test.context, snow_test.snow, snow_test.deformer));
        assert_ok(sunder_snow_fall(test.context, snow_test.snow, 0.004));
        float *before = read_heights();
        dvec2 volumes = displaced_volumes();
        double compaction = sample_at((dvec3){-0.1, 0.2, -0.15}).compaction;
        size_t size = save_snow(0);
        assert_true(size * 20 < sunder_surface_get_info(snow_test.surface)->bytes);
        create_snow(PRESETS[i]);
        assert_ok(sunder_snow_restore(test.context, snow_test.snow, saved[0], size));
        assert_heights(before, 0.2 / 256 + 1e-6);
        assert_close(displaced_volumes().x, volumes.x, 0.005);
        assert_close(displaced_volumes().y, volumes.y, 0.01);
        assert_near(sample_at((dvec3){-0.1, 0.2, -0.15}).compaction, compaction, 0.01);
        assert_int_equal(save_snow(1), size);
        assert_memory_equal(saved[0], saved[1], size);
        free(before);
    }
}

TEST(a_region_of_an_endless_terrain_is_taken_out_and_put_back)
{
    snow_test.desc.size_x = snow_test.desc.size_z = 0;
    create_snow("none");
    use_ball(0.3);
    drag((dvec3){-2, 0.4, 0.3}, (dvec3){2, 0.4, 0.3}, 2);
    const sunder_surface_info *info = sunder_surface_get_info(snow_test.surface);
    const sunder_rect west = {-1000, -1000, 1000, 2000};
    uint32_t tiles = info->tile_count, count;
    size_t size = save_region(west);
    sunder_surface_take_changes(snow_test.surface, NULL);
    sunder_surface_clear(snow_test.surface, west);
    sunder_surface_take_changes(snow_test.surface, &count);
    assert_int_equal(count, tiles / 2);
    assert_int_equal(info->tile_count, tiles / 2);
    assert_near(height_at(-0.1, 0.3), 0.2, 1e-4);
    assert_near(height_at(0.1, 0.3), 0.1, 1e-3);

    drag((dvec3){-5, 0.4, 0}, (dvec3){-5, 0.4, 0.1}, 1);
    assert_refused(sunder_surface_restore(test.context, snow_test.surface, saved[0], size - 1),
                   SUNDER_INVALID_DATA, "cut off");
    assert_ok(sunder_snow_fall(test.context, snow_test.snow, 0.025));
    sunder_surface_take_changes(snow_test.surface, NULL);
    assert_ok(sunder_surface_restore(test.context, snow_test.surface, saved[0], size));
    sunder_surface_take_changes(snow_test.surface, &count);
    assert_true(count >= tiles / 2);
    assert_int_equal(info->tile_count, tiles);
    assert_near(height_at(-5, 0), 0.2, 1e-4);
    assert_near(height_at(-1, 0.3), 0.125, 1e-3);
    assert_near(height_at(1, 0.3), 0.125, 1e-3);

    snow_test.desc.depth = 0.3;
    add_surface("none");
    assert_refused(sunder_surface_restore(test.context, snow_test.surface, saved[0], size),
                   SUNDER_INVALID_DATA, "depth");
}

static void add_field(double x, uint64_t key)
{
    snow_test.desc.transform.position.x = x;
    snow_test.desc.key = key;
    add_surface("none");
}

TEST(surfaces_are_restored_by_their_keys_in_any_order)
{
    for (uint64_t keyed = 0; keyed < 2; keyed++) {
        snow_test.desc.key = 0;
        create_snow("none");
        sunder_surface_destroy(snow_test.surface);
        add_field(0, keyed * 7);
        sunder_surface *first = snow_test.surface;
        add_field(10, keyed * 8);
        use_ball(0.3);
        press(AT(10, 0.4, 0));
        size_t size = save_snow(0);
        sunder_surface_destroy(first);
        add_field(0, keyed * 7);
        assert_ok(sunder_snow_restore(test.context, snow_test.snow, saved[0], size));
        assert_int_equal(sunder_surface_get_info(snow_test.surface)->tile_count, 0);
        assert_near(sunder_surface_get_info(snow_test.surface)->transform.position.x, 0, 0);
        assert_near(height_at(10, 0), 0.1, 1e-3);
        sunder_surface_destroy(snow_test.surface);
        add_field(0, 9);
        assert_refused(sunder_snow_restore(test.context, snow_test.snow, saved[0], size), SUNDER_INVALID_DATA,
                       "key");
        assert_refused(sunder_snow_add_surface(test.context, snow_test.snow, &snow_test.desc, NULL),
                       SUNDER_INVALID_ARGUMENT, "taken");
    }
}

RUN_TESTS(set_up_snow, tear_down_snow)
