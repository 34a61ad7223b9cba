// The welder, the loop capper and the sheet rule, which props and characters share.
#include "check.h"

#include "base/context.h"
#include "geometry/sheet.h"
#include "geometry/weld.h"

static void add_loop(loop_capper *capper, const dvec3 *points, uint32_t count)
{
    assert_ok(capper_begin_loop(capper));
    for (uint32_t i = 0; i < count; i++)
        assert_ok(capper_add_point(capper, points[i], capper->points.count));
}

// Judges the four faces from a rim to an apex. They face +z if the rim runs clockwise seen from there.
static bool pyramid_is_sheet(const dvec3 rim[4], dvec3 apex, bool is_worn)
{
    arena scratch = arena_like(&test.context->memory);
    loop_capper holes = {.polygon = {.memory = &scratch}};
    shell_measure measure = {0};
    for (int i = 0; i < 4; i++)
        su_measure_shell_triangle(&measure, (dvec3[]){rim[(i + 1) % 4], rim[i], apex});
    add_loop(&holes, rim, 4);
    assert_ok(su_cap_holes(&holes));
    bool is_sheet = su_is_sheet(&measure, &holes, is_worn);
    su_release(&scratch);
    return is_sheet;
}

// Over this base, a pyramid of height h has a cap of 1 / sqrt(1 + h * h) times its own area.
static const dvec3 BASE[4] = {{-1, -1, 0}, {-1, 1, 0}, {1, 1, 0}, {1, -1, 0}};

TEST(a_nearly_flat_shell_is_a_sheet_and_a_raised_one_encloses)
{
    assert_true(pyramid_is_sheet(BASE, (dvec3){0, 0, 0}, false));
    assert_true(pyramid_is_sheet(BASE, (dvec3){0, 0, 0.1}, false));
    assert_false(pyramid_is_sheet(BASE, (dvec3){0, 0, 0.5}, false));
}

TEST(a_shell_that_faces_inwards_encloses_only_if_its_hole_is_small)
{
    assert_true(pyramid_is_sheet(BASE, (dvec3){0, 0, -2}, false));
    assert_false(pyramid_is_sheet(BASE, (dvec3){0, 0, -5}, false));
}

// The openings are 0.32 and 0.1 of their areas.
TEST(a_hood_stays_open_and_a_shirt_encloses)
{
    assert_true(pyramid_is_sheet(BASE, (dvec3){0, 0, 3}, true));
    assert_false(pyramid_is_sheet(BASE, (dvec3){0, 0, 10}, true));
}

TEST(a_flat_hole_is_capped_around_the_hole_inside_it)
{
    arena scratch = arena_like(&test.context->memory);
    loop_capper holes = {.polygon = {.memory = &scratch}};
    add_loop(&holes, BASE, 4);
    add_loop(&holes, (dvec3[]){{-2, -2, 0}, {2, -2, 0}, {2, 2, 0}, {-2, 2, 0}}, 4);
    assert_ok(su_cap_holes(&holes));
    double area = 0;
    for (uint32_t i = 0; i < holes.corners.count; i += 3)
        area += length(area_normal(capper_corner(&holes, i)->position, capper_corner(&holes, i + 1)->position,
                                   capper_corner(&holes, i + 2)->position));
    assert_close(area / 2, 16 - 4, 1e-12);
    su_release(&scratch);
}

TEST(equal_positions_weld_whatever_the_sign_of_their_zeros)
{
    arena scratch = arena_like(&test.context->memory);
    dvec3_array points = {0};
    welder weld = {.memory = &scratch, .points = &points};
    const dvec3 positions[3] = {{0, 1, 2}, {1e-12, 1, 2}, {-0.0, 1, 2}};
    for (uint32_t i = 0, index; i < 3; i++) {
        assert_ok(su_weld_point(&weld, positions[i], &index));
        assert_int_equal(index, i % 2);
    }
    su_release(&scratch);
}

TEST(near_welds_do_not_chain)
{
    arena scratch = arena_like(&test.context->memory);
    const weld_candidate row[4] = {{{0, 0, 0}, 1}, {{0.8, 0, 0}, 1}, {{1.6, 0, 0}, 1}, {{2.4, 0, 0}, 1}};
    uint32_t targets[4];
    box_tree tree;
    assert_ok(su_build_weld_tree(&scratch, row, 4, &tree));
    assert_int_equal(su_weld_near_points(&tree, row, 4, targets), 2);
    for (uint32_t i = 0; i < 4; i++)
        assert_int_equal(targets[i], i / 2 * 2);
    su_release(&scratch);
}

RUN_TESTS(set_up, tear_down)
