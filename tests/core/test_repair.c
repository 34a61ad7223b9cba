// Repair turns broken meshes into the solids that they look like.
#include "check.h"

static void assert_solid(double volume, double source_area)
{
    chunk_totals sums = fracture_model();
    assert_close(sums.volume, volume, 1e-5);
    assert_close(sums.outer_area, source_area + test.report->added_area, 1e-5);
}

static void add_sheet(void)
{
    shape_add_quad(&test.model, V(0, 0, 0), V(2, 0, 0), V(2, 1, 0), V(0, 1, 0));
}

TEST(a_missing_face_is_closed)
{
    add_box(0, 0, 0, 1, 2, 3);
    remove_triangles(4, 2);
    assert_solid(6, 22 - 3);
    assert_close(test.report->added_area, 3, 1e-9);
    assert_int_equal(test.report->closed_holes, 1);
    assert_int_equal(test.report->boundary_edges, 4);
}

TEST(a_bent_hole_is_closed)
{
    add_box(0, 0, 0, 4, 3, 1);
    remove_triangles(4, 2);
    remove_triangles(0, 4);
    assert_solid(12, 12 + 12 + 4);
}

TEST(the_open_end_of_a_pipe_is_closed_as_a_ring)
{
    shape_add_torus(&test.model, V(0, 0, 0), 2, 1, 16);
    double whole = fracture_model().volume;
    for (uint32_t t = test.model.count / 3; t-- > 0;) {
        const shape_vertex *v = &test.model.vertices[(size_t)3 * t];
        if (v[0].position.y + v[1].position.y + v[2].position.y < 0)
            remove_triangles(t, 1);
    }
    assert_close(fracture_model().volume, whole / 2, 1e-5);
    assert_close(test.report->volume, whole / 2, 1e-5);
}

TEST(a_sheet_is_thickened_behind_its_front)
{
    add_sheet();
    assert_solid(2 * 0.02, 2);
    test.solid_desc.thickness = 0.1f;
    assert_solid(2 * 0.1, 2);
    assert_int_equal(test.report->thickened_sheets, 1);
    assert_true(sunder_breakable_get_chunk(test.breakable, 0)->centre.z < 0);
}

TEST(a_folded_sheet_is_thickened_and_not_filled)
{
    add_sheet();
    shape_add_quad(&test.model, V(2, 0, 0), V(2, 0, -2), V(2, 1, -2), V(2, 1, 0));
    test.solid_desc.thickness = 0.1f;
    assert_close(fracture_model().volume, 4 * 0.1 - 0.01, 0.01);
}

TEST(the_two_sides_of_a_sheet_become_one_thickened_sheet)
{
    add_sheet();
    copy_triangles(0, 2);
    flip_triangles(2, 2);
    assert_solid(0.04, 2);
    assert_int_equal(test.report->doubled_triangles, 2);

    remove_triangles(2, 2);
    shape_add_quad(&test.model, V(2, 0, 0), V(0, 0, 0), V(0, 1, 0), V(2, 1, 0));
    assert_solid(0.04, 2);
    assert_int_equal(test.report->doubled_triangles, 2);
}

TEST(duplicate_and_back_faces_of_a_solid_are_removed)
{
    add_box(0, 0, 0, 1, 2, 3);
    copy_triangles(0, 12);
    copy_triangles(0, 12);
    flip_triangles(0, 7);
    flip_triangles(19, 5);
    assert_solid(6, 22);
    assert_int_equal(test.report->doubled_triangles, 24);
}

TEST(an_inverted_shell_is_flipped_with_its_normals)
{
    add_box(-1, -1, -1, 1, 1, 1);
    flip_triangles(0, 12);
    test.desc.chunk_count = 1;
    assert_solid(8, 24);
    assert_int_equal(test.report->turned_shells, 1);
    sunder_mesh section = sunder_mesh_default();
    sunder_breakable_get_section(test.breakable, 0, &section);
    for (uint32_t k = 0; k < section.index_count; k++)
        assert_near(dot(load3(section_attribute(&section, section.normals, k)), section_point(&section, k)),
                    1, 1e-6);

    remove_triangles(0, 2);
    assert_solid(8, 20);
}

TEST(stray_flipped_triangles_follow_the_rest)
{
    add_box(0, 0, 0, 1, 2, 3);
    flip_triangles(3, 1);
    flip_triangles(8, 2);
    assert_solid(6, 22);
    assert_int_equal(test.report->flipped_triangles, 3);
}

TEST(a_cavity_is_kept_even_in_an_inverted_model)
{
    add_box(0, 0, 0, 3, 3, 3);
    add_box(1, 1, 1, 2, 2, 2);
    flip_triangles(12, 12);
    for (int pass = 0; pass < 4; pass++) {
        test.desc.chunk_count = pass % 2 ? 1 : 40;
        if (pass == 2)
            flip_triangles(0, 24);
        assert_solid(26, 60);
        assert_int_equal(test.report->cavities, 1);
    }
    assert_int_equal(test.info->chunk_count, 1);
}

TEST(overlapping_shells_weigh_what_their_union_does)
{
    add_box(0, 0, 0, 2, 2, 2);
    add_box(1, 1, 1, 3, 3, 3);
    for (test.desc.chunk_count = 1; test.desc.chunk_count <= 1000; test.desc.chunk_count *= 10) {
        chunk_totals sums = fracture_model();
        assert_close(sums.chunk_volume, 15, 0.003);
        assert_close(sums.outer_area, 48, 1e-5);
        assert_true(test.info->chunk_count <= 1.1 * test.desc.chunk_count);
    }
}

TEST(a_buried_shell_survives_and_adds_no_mass)
{
    add_box(0, 0, 0, 3, 3, 3);
    add_box(1, 1, 1, 2, 2, 2);
    test.desc.chunk_count = 1;
    chunk_totals sums = fracture_model();
    assert_int_equal(test.info->chunk_count, 1);
    assert_close(sums.outer_area, 60, 1e-6);
    assert_close(sums.chunk_volume, 27, 0.003);
}

TEST(boxes_that_share_an_edge_or_a_face_stay_whole)
{
    add_box(0, 0, 0, 1, 1, 1);
    add_box(1, 1, 0, 2, 2, 1);
    assert_solid(2, 12);
    assert_int_equal(test.report->nonmanifold_edges, 1);

    test.model.count = 0;
    for (int i = 0; i < 27; i++) {
        int x = i % 3, y = i / 3 % 3, z = i / 9;
        add_box(x, y, z, x + 1, y + 1, z + 1);
    }
    assert_solid(27, 27 * 6);
    assert_int_equal(test.report->shells, 27);
}

TEST(a_fin_on_an_edge_becomes_a_thin_solid)
{
    add_box(0, 0, 0, 1, 1, 1);
    shape_add_quad(&test.model, V(1, 1, 0), V(2, 2, 0), V(2, 2, 1), V(1, 1, 1));
    test.solid_desc.thickness = 0.01f;
    assert_solid(1 + 0.01 * sqrt(2), 6 + sqrt(2));
}

TEST(cracks_and_t_junctions_are_shut_without_new_faces)
{
    add_box(0, 0, 0, 2, 1, 1);
    remove_triangles(10, 2);
    shape_add_quad(&test.model, V(0, 0, 1), V(0.7, 0, 1), V(0.7, 1, 1), V(0, 1, 1));
    shape_add_quad(&test.model, V(0.7, 0, 1), V(2, 0, 1), V(2, 1.000002, 1), V(0.7, 1, 1));
    assert_solid(2, 10);
    assert_int_equal(test.report->stitched_junctions, 2);
    assert_int_equal(test.report->welded_vertices, 1);
    assert_int_equal(test.report->added_triangles, 0);
}

// Few distinct vertices give doubled faces, non-manifold edges, degenerate triangles and self-intersections.
LONG_TEST(random_triangle_soups_give_closed_chunks)
{
    random_stream random = {3};
    for (uint32_t round = 0; round < 400; round++) {
        sunder_vec3 points[16];
        for (size_t i = 0; i < COUNT_OF(points); i++) {
            uint64_t bits = random_bits(&random), steps = round % 2 ? 3 : 1000;
            points[i] = V(bits % steps, bits / steps % steps, bits / steps / steps % steps);
        }
        test.model.count = 0;
        shape_add_triangle(&test.model, V(0, 0, 0), V(1, 0, 0), V(0, 2, 1));
        for (uint32_t i = 0; i < round % 60; i++) {
            uint64_t bits = random_bits(&random), used = 5 + round % 11;
            shape_add_triangle(&test.model, points[bits % used], points[bits / 16 % used],
                               points[bits / 256 % used]);
        }
        test.desc.seed = round;
        test.desc.pattern = round % 5;
        test.desc.chunk_count = 1 + round % 37;
        fracture_model();
    }
}

LONG_TEST(randomly_damaged_solids_give_closed_chunks)
{
    random_stream random = {4};
    for (uint32_t round = 0; round < 100; round++) {
        test.model.count = 0;
        shape_add_torus(&test.model, V(0, 0, 0), 1, 0.5f, 12);
        shape_add_sphere(&test.model, V(random_unit(&random), 0.5, 0), 0.8f, 8);
        for (uint32_t i = 0; i < round / 2; i++) {
            void (*const DEFECTS[])(uint32_t, uint32_t) = {flip_triangles, copy_triangles, remove_triangles};
            DEFECTS[i % 3]((uint32_t)(random_bits(&random) % (test.model.count / 3 - 4)), 1 + i % 4);
        }
        test.desc.seed = round;
        fracture_model();
    }
}

RUN_TESTS(set_up, tear_down)
