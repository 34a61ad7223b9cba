// Art whose hidden faces are left out is solid, and what is meant to be open stays open.
#include "check.h"

// A rectangle at depth `z` that faces +Z or -Z, in columns.
static void add_panel(double x0, double y0, double x1, double y1, double z, int facing, int columns)
{
    uint32_t first = test.model.count / 3;
    for (int i = 0; i < columns; i++) {
        double left = x0 + (x1 - x0) * i / columns, right = x0 + (x1 - x0) * (i + 1) / columns;
        shape_add_quad(&test.model, V(left, y0, z), V(right, y0, z), V(right, y1, z), V(left, y1, z));
    }
    flip_triangles(first, facing < 0 ? test.model.count / 3 - first : 0);
}

// The side of a wall, 3 m square, with a window of 1 m in its middle.
static void add_side_with_window(double z, int facing, int columns)
{
    add_panel(0, 0, 3, 1, z, facing, columns);
    add_panel(0, 1, 1, 2, z, facing, 1);
    add_panel(2, 1, 3, 2, z, facing, 1);
    add_panel(0, 2, 3, 3, z, facing, 3);
}

// Sweeps a profile of x and y along Z. It faces outwards if the profile runs clockwise.
static void add_moulding(const dvec2 *profile, uint32_t count, double length)
{
    for (const dvec2 *p = profile; p + 1 < profile + count; p++)
        shape_add_quad(&test.model, V(p[0].x, p[0].y, 0), V(p[0].x, p[0].y, length),
                       V(p[1].x, p[1].y, length), V(p[1].x, p[1].y, 0));
}

// Sweeps a profile of half widths and heights around a square. It faces outwards where the profile rises.
static void add_square_ring(const dvec2 *profile, uint32_t count)
{
    const dvec2 corners[5] = {{1, 1}, {1, -1}, {-1, -1}, {-1, 1}, {1, 1}};
    for (const dvec2 *p = profile; p + 1 < profile + count; p++)
        for (const dvec2 *c = corners; c < corners + 4; c++)
            shape_add_quad(&test.model, V(p[0].x * c[0].x, p[0].y, p[0].x * c[0].y),
                           V(p[0].x * c[1].x, p[0].y, p[0].x * c[1].y),
                           V(p[1].x * c[1].x, p[1].y, p[1].x * c[1].y),
                           V(p[1].x * c[0].x, p[1].y, p[1].x * c[0].y));
}

TEST(two_sheets_that_face_apart_are_one_wall_at_any_size_and_heading)
{
    random_stream random = {1};
    test.desc.chunk_count = 5;
    for (int round = 0; round < 12; round++) {
        double width = 1 + 5 * random_unit(&random), height = 1 + 3 * random_unit(&random),
               gap = 0.005 + 0.45 * random_unit(&random), angle = 7 * random_unit(&random);
        test.model.count = 0;
        add_panel(0, 0, width, height, gap, 1, 1 + round % 3);
        add_panel(0, 0, width, height, 0, -1, 1 + round % 5);
        sunder_mesh mesh = shape_mesh(&test.model);
        mesh.transform[0] = mesh.transform[10] = cos(angle);
        mesh.transform[2] = -(mesh.transform[8] = sin(angle));
        assert_close(fracture_meshes(&mesh, 1).volume, width * height * gap, 1e-4);
        assert_int_equal(test.report->shells, 1);
        assert_close(test.report->added_area, 2 * (width + height) * gap, 1e-4);
    }
}

TEST(the_two_sides_of_a_narrow_pier_are_one_solid)
{
    add_panel(0, 0, 0.5, 3, 0.4, 1, 1);
    add_panel(0, 0, 0.5, 3, 0, -1, 2);
    sunder_mesh mesh = shape_mesh(&test.model);
    assert_close(fracture_meshes(&mesh, 1).volume, 0.5 * 3 * 0.4, 1e-4);
}

TEST(a_window_through_both_sheets_stays_open)
{
    add_side_with_window(0.2, 1, 3);
    add_side_with_window(0, -1, 6);
    assert_close(fracture_model().volume, 8 * 0.2, 1e-5);
    assert_close(test.report->added_area, (12 + 4) * 0.2, 1e-5);
}

TEST(a_wall_whose_back_is_several_sheets_is_filled_too)
{
    add_panel(0, 0, 4, 3, 0.2, 1, 1);
    add_panel(0, 0, 1.99, 3, 0, -1, 1);
    add_panel(2.01, 0, 4, 3, 0, -1, 1);
    assert_close(fracture_model().chunk_volume, 12 * 0.2, 0.02);
}

TEST(sheets_that_are_far_apart_or_face_each_other_stay_thin)
{
    test.solid_desc.thickness = 0.01f;
    add_panel(0, 0, 3, 3, 2.5, 1, 1);
    add_panel(0, 0, 3, 3, 0, -1, 1);
    assert_close(fracture_model().volume, 18 * 0.01, 1e-4);
    test.model.count = 0;
    add_panel(0, 0, 3, 3, 0.2, -1, 1);
    add_panel(0, 0, 3, 3, 0, 1, 1);
    assert_close(fracture_model().volume, 18 * 0.01, 1e-4);
}

TEST(a_batten_with_no_back_and_no_ends_is_solid_however_flat)
{
    for (int millimetres = 10; millimetres < 200; millimetres *= 2) {
        double depth = millimetres / 1000.0;
        test.model.count = 0;
        add_moulding((dvec2[]){{0, 0}, {0, depth}, {0.1, depth}, {0.1, 0}}, 4, 1);
        assert_close(fracture_model().volume, 0.1 * depth, 1e-4);
    }
}

TEST(a_ridge_is_solid_on_a_board_and_a_folded_sheet_by_itself)
{
    add_moulding((dvec2[]){{0.4, 0}, {0.5, 0.05}, {0.6, 0}}, 3, 1);
    fracture_model();
    assert_int_equal(test.report->thickened_sheets, 1);
    add_box(0, -0.1, 0, 1, 0, 1);
    assert_close(fracture_model().volume, 0.1 + 0.2 * 0.05 / 2, 1e-5);
}

TEST(a_hoop_with_no_back_is_a_solid_ring)
{
    add_square_ring((dvec2[]){{0.4, 0}, {0.45, 0}, {0.45, 0.1}, {0.4, 0.1}}, 4);
    assert_close(fracture_model().volume, (0.9 * 0.9 - 0.8 * 0.8) * 0.1, 1e-5);
}

TEST(a_bucket_is_hollow_if_its_inside_is_drawn_or_holds_something)
{
    test.solid_desc.thickness = 0.01f;
    add_square_ring((dvec2[]){{0.5, 0}, {0.5, 1}}, 2);
    shape_add_quad(&test.model, V(-0.5, 0, -0.5), V(0.5, 0, -0.5), V(0.5, 0, 0.5), V(-0.5, 0, 0.5));
    sunder_mesh mesh = shape_mesh(&test.model);
    assert_close(fracture_meshes(&mesh, 1).volume, 1, 1e-5);
    mesh.double_sided = true;
    double walls = 1 - 0.98 * 0.98 * 0.99;
    assert_close(fracture_meshes(&mesh, 1).volume, walls, 0.01);
    add_box(-0.48, 0.1, -0.48, 0.48, 0.2, 0.48);
    assert_close(fracture_model().volume, walls + 0.96 * 0.96 * 0.1, 0.01);
}

TEST(a_seam_between_two_looks_is_welded_across_a_step_of_quantisation)
{
    add_box(0, 0, 0, 1, 1, 1);
    remove_triangles(10, 2);
    shape_add_quad(&test.other, V(0.0003, 0, 1), V(1, 0.0002, 1.0002), V(1, 1, 0.9997), V(0, 1.0004, 1));
    sunder_mesh meshes[2] = {shape_mesh(&test.model), shape_mesh(&test.other)};
    meshes[1].render_material = 1;
    assert_close(fracture_meshes(meshes, 2).volume, 1, 1e-3);
    assert_int_equal(test.report->added_triangles, 0);
}

TEST(a_back_does_not_break_through_the_surface_behind_it)
{
    add_box(0, 0, 0, 2, 2, 0.002);
    add_panel(0.5, 0.5, 1.5, 1.5, 0.003, 1, 1);
    fracture_model();
    sunder_mesh section;
    for (uint32_t i = 0; sunder_breakable_get_section(test.breakable, i, &section); i++)
        for (uint32_t k = 0; k < section.index_count; k++)
            assert_true(section_point(&section, k).z + section.transform[14] > -1e-6);
}

TEST(a_narrow_strip_is_much_thinner_than_it_is_wide)
{
    for (int round = 0; round < 3; round++) {
        double length = 1 + 4 * round, width = 0.02;
        test.model.count = 0;
        add_panel(0, 0, length, width, 0, 1, 3);
        assert_in_range(1000 * fracture_model().volume / (length * square(width)), 50, 100);
    }
}

TEST(a_back_does_not_bury_a_rib_that_stands_out_behind_it)
{
    add_panel(0, 0, 2, 2, 0, 1, 1);
    add_box(0.8, 0, -0.014, 1.1, 2, 0.1);
    fracture_model();
    double sheet_volume = test.report->volume - 0.3 * 2 * 0.114;
    assert_true(sheet_volume > 4 * 0.002 && sheet_volume < 4 * 0.014);
}

TEST(a_pot_is_not_capped_over_the_soil_around_its_plant)
{
    test.solid_desc.thickness = 0.01f;
    add_square_ring((dvec2[]){{0.5, 0}, {0.5, 1}}, 2);
    shape_add_quad(&test.model, V(-0.5, 0, -0.5), V(0.5, 0, -0.5), V(0.5, 0, 0.5), V(-0.5, 0, 0.5));
    add_box(-0.48, 0.8, -0.48, 0.48, 0.9, 0.48);
    add_box(-0.45, 0.85, -0.45, 0.45, 1.5, 0.45);
    double walls = 1 - 0.98 * 0.98 * 0.99;
    assert_close(fracture_model().volume, walls + 0.96 * 0.96 * 0.1 + 0.9 * 0.9 * 0.65, 0.01);
}

TEST(a_road_that_lies_in_its_own_open_base_gets_a_depth)
{
    test.solid_desc.thickness = 0.01f;
    add_moulding((dvec2[]){{0, 0}, {0, 0.1}, {0.2, 0.1}, {0.2, 0}, {0.8, 0}, {0.8, 0.1}, {1, 0.1}, {1, 0}}, 8,
                 1);
    for (int end = 0; end < 2; end++) {
        add_panel(0, 0, 0.2, 0.1, end, end ? 1 : -1, 1);
        add_panel(0.8, 0, 1, 0.1, end, end ? 1 : -1, 1);
    }
    fracture_model();
    assert_int_equal(test.report->thickened_sheets, 1);
    assert_int_equal(test.report->closed_holes, 0);
}

LONG_TEST(a_pile_of_hundreds_of_layers_weighs_what_its_union_does)
{
    for (int i = 0; i < 300; i++)
        add_box(i * 0.001, 0, 0, 1 + i * 0.001, 1 + i * 1e-6, 1);
    test.desc.chunk_count = 4;
    assert_close(fracture_model().chunk_volume, 1.299, 0.05);
    assert_int_equal(test.info->chunk_count, 4);
}

RUN_TESTS(set_up, tear_down)
