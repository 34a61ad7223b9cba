// Which triangles a renderer is given, and animation tracks.
#include "structure_fixture.h"

#include "base/transform.h"

typedef struct draw_totals {
    double outer_area, interior_area;
    uint32_t triangles, calls;
} draw_totals;

static draw_totals measure_drawing(const sunder_drawable *drawable, const sunder_drawing *drawing)
{
    const sunder_drawing_info *info = sunder_drawing_get_info(drawing);
    sunder_mesh mesh = *sunder_drawable_get_info(drawable)->mesh;
    mesh.indices = info->indices;
    draw_totals sum = {.calls = info->draw_count};
    for (const sunder_draw *draw = info->draws; draw < info->draws + info->draw_count; draw++) {
        for (uint32_t i = draw->first_index; i < draw->first_index + draw->index_count;
             i += 3, sum.triangles++) {
            double area = length(area_normal(section_point(&mesh, i), section_point(&mesh, i + 1),
                                             section_point(&mesh, i + 2))) /
                          2;
            *(draw->render_material == SUNDER_INTERIOR ? &sum.interior_area : &sum.outer_area) += area;
        }
    }
    return sum;
}

TEST(only_the_faces_of_broken_bonds_are_drawn_and_the_original_until_then)
{
    for (uint32_t pattern = SUNDER_PATTERN_UNIFORM; pattern <= SUNDER_PATTERN_BRICKS; pattern++) {
        shape_free(&test.model);
        add_box(100, 0, 0, 104, 3, 0.5);
        test.desc.pattern = pattern;
        chunk_totals whole = fracture_model();
        sunder_mesh original = shape_mesh(&test.model);
        sunder_drawable *drawable = NULL;
        sunder_drawing *drawing = NULL;
        assert_ok(sunder_drawable_create(test.context, test.breakable, &original, 1, &drawable));
        assert_ok(sunder_drawing_create(test.context, drawable, &drawing));
        assert_int_equal(measure_drawing(drawable, drawing).triangles, 12);

        double exposed = 0;
        for (uint32_t i = 0; i < test.info->bond_count; i++) {
            for (int twice = 0; twice < 2; twice++)
                assert_ok(sunder_drawing_break(test.context, drawing, i));
            exposed += 2 * sunder_breakable_get_bond(test.breakable, i)->area;
            draw_totals now = measure_drawing(drawable, drawing);
            assert_near(now.interior_area, exposed, 1e-4 * whole.interior_area);
            assert_close(now.outer_area, 31, 1e-4);
            assert_int_equal(now.calls, 2);
        }
        sunder_drawing_destroy(drawing);
        sunder_drawable_destroy(drawable);
    }
}

TEST(tracks_interpolate_by_step_lerp_slerp_and_cubic_spline)
{
    const float times[3] = {1, 3, 4}, line[3] = {10, 20, 0};
    float value[4];
    sunder_track track = {times, line, 3, 1, SUNDER_INTERPOLATION_LINEAR, false};
    static const double EXPECTED[][3] = {{0, 10, 10}, {1.5, 12.5, 10}, {3, 20, 20}, {3.75, 5, 20}, {9, 0, 0}};
    for (size_t i = 0; i < 2 * COUNT_OF(EXPECTED); i++) {
        track.interpolation = i % 2;
        sunder_track_sample(&track, EXPECTED[i / 2][0], value);
        assert_near(value[0], EXPECTED[i / 2][1 + i % 2], 1e-6);
    }

    // The first track is t cubed, with its slopes. The second rotates 3 radians about Z, and its last key is
    // negated.
    const float cubic[6] = {3, 1, 3, 27, 27, 27}, rotations[8] = {0, 0, 0, 1, 0, 0, -sinf(1.5f), -cosf(1.5f)};
    sunder_track_sample(&(sunder_track){times, cubic, 2, 1, SUNDER_INTERPOLATION_CUBIC, false}, 1.5, value);
    assert_near(value[0], pow(1.5, 3), 1e-5);
    sunder_track_sample(&(sunder_track){times, rotations, 2, 4, SUNDER_INTERPOLATION_LINEAR, true}, 1.46,
                        value);
    assert_near(value[2] / value[3], tan(0.23 * 1.5), 1e-6);
}

RUN_TESTS(set_up, tear_down)
