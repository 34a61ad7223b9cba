// Cutting closed solids, above all where sites and surfaces are degenerate.
#include "check.h"

#include "base/context.h"
#include "geometry/hull.h"

static void assert_equal_chunks(uint32_t count, double volume)
{
    assert_int_equal(test.info->chunk_count, count);
    for (uint32_t i = 0; i < count; i++)
        assert_close(sunder_breakable_get_chunk(test.breakable, i)->volume, volume, 1e-5);
}

TEST(one_site_keeps_the_model_whole)
{
    add_box(0, 0, 0, 1, 2, 3);
    add_site(50, 0, 0);
    chunk_totals sums = fracture_model();
    assert_equal_chunks(1, 6);
    assert_near(sums.interior_area, 0, 0);
}

TEST(grid_sites_give_boxes_with_only_face_bonds)
{
    add_box(0, 0, 0, 4, 3, 2);
    add_grid_sites((box){{0, 0, 0}, {4, 3, 2}}, 4, 3, 2);
    chunk_totals sums = fracture_model();
    assert_equal_chunks(24, 1);
    assert_int_equal(sums.bonds[SUNDER_BOND_CUT], 3 * 3 * 2 + 4 * 2 * 2 + 4 * 3 * 1);
    assert_close(sums.interior_area, 2 * 46, 1e-5);
    assert_int_equal(sums.flat_triangles, 0);
}

TEST(grid_sites_rounded_to_floats_give_the_same)
{
    add_box(0, 0, 0, 1, 0.7, 0.3);
    add_grid_sites((box){{0, 0, 0}, {1, 0.7, 0.3}}, 10, 7, 3);
    for (uint32_t i = 0; i < test.desc.site_count; i++)
        test.sites[i] = to_dvec3(to_vec3(test.sites[i]));
    chunk_totals sums = fracture_model();
    assert_equal_chunks(210, 0.001);
    assert_int_equal(sums.bonds[SUNDER_BOND_CUT], 9 * 7 * 3 + 10 * 6 * 3 + 10 * 7 * 2);
    assert_int_equal(sums.flat_triangles, 0);
}

TEST(a_slanted_grid_gives_the_same)
{
    const double c = cos(0.7), s = sin(0.7);
    add_box(0, 0, 0, 5, 4, 3);
    add_grid_sites((box){{0, 0, 0}, {5, 4, 3}}, 5, 4, 3);
    sunder_mesh mesh = shape_mesh(&test.model);
    matrix rotation = {{c, s, 0}, {-s * c, c * c, s}, {s * s, -c * s, c}};
    memcpy(&mesh.transform[0], &rotation.x, sizeof(dvec3));
    memcpy(&mesh.transform[4], &rotation.y, sizeof(dvec3));
    memcpy(&mesh.transform[8], &rotation.z, sizeof(dvec3));
    for (uint32_t i = 0; i < test.desc.site_count; i++)
        test.sites[i] = matrix_apply(&rotation, test.sites[i]);
    chunk_totals sums = fracture_meshes(&mesh, 1);
    assert_equal_chunks(60, 1);
    assert_int_equal(sums.bonds[SUNDER_BOND_CUT], 4 * 4 * 3 + 5 * 3 * 3 + 5 * 4 * 2);
    assert_int_equal(sums.flat_triangles, 0);
}

TEST(sites_on_a_line_give_slices)
{
    add_box(0, 0, 0, 200, 1, 1);
    add_grid_sites((box){{0, 0, 0}, {200, 1, 1}}, 200, 1, 1);
    assert_int_equal(fracture_model().bonds[SUNDER_BOND_CUT], 199);
    for (uint32_t i = 0; i < 200; i++)
        assert_close(sunder_breakable_get_chunk(test.breakable, i)->volume, 1, 1e-4);
}

TEST(duplicate_and_outside_sites_add_no_chunks)
{
    add_box(0, 0, 0, 2, 1, 1);
    for (int i = 0; i < 5; i++) {
        add_site(0.5, 0.5, 0.5);
        add_site(1.5, 0.5, 0.5);
        add_site(9 + i, 9, 9);
    }
    add_site(1e30, 0, 0);
    fracture_model();
    assert_equal_chunks(2, 1);
    assert_int_equal(sunder_breakable_get_chunk(test.breakable, 1)->site, 1);
}

TEST(sites_far_outside_still_cut)
{
    add_box(0, 0, 0, 2, 1, 1);
    add_site(1 - 1e5, 0, 0);
    add_site(1 + 1e5, 0, 0);
    fracture_model();
    assert_equal_chunks(2, 1);
}

TEST(faces_on_bisectors_stay_with_the_solid_behind_them)
{
    add_box(0, 0, 0, 2, 2, 2);
    add_grid_sites((box){{-1, -1, -1}, {3, 3, 3}}, 4, 4, 4);
    test.desc.sliver_fraction = 0;
    chunk_totals sums = fracture_model();
    assert_equal_chunks(8, 1);
    assert_close(sums.interior_area, 24, 1e-5);
    assert_int_equal(sums.flat_triangles, 0);
}

TEST(a_step_on_a_bisector_leaves_no_fin)
{
    // Three cubes with their shared faces removed, which leaves one L-shaped shell.
    add_box(0, 0, 0, 1, 1, 1);
    add_box(1, 0, 0, 2, 1, 1);
    add_box(0, 1, 0, 1, 2, 1);
    remove_triangles(28, 2);
    remove_triangles(12, 2);
    remove_triangles(6, 2);
    remove_triangles(2, 2);
    add_site(1, 1.5, 0.5);
    add_site(1, 0.5, 0.5);
    chunk_totals sums = fracture_model();
    assert_int_equal(test.report->shells, 1);
    assert_close(sums.bond_areas[SUNDER_BOND_CUT], 1, 1e-5);
    assert_close(sums.interior_area, 2, 1e-5);
}

TEST(vertices_on_bisectors_are_shared)
{
    shape_add_sphere(&test.model, V(0, 0, 0), 1, 16);
    add_grid_sites((box){{-1, -1, -1}, {1, 1, 1}}, 2, 2, 2);
    chunk_totals sums = fracture_model();
    assert_equal_chunks(8, test.report->volume / 8);
    assert_int_equal(sums.flat_triangles, 0);
}

TEST(sites_on_a_circle_or_a_sphere_meet_at_its_centre)
{
    add_box(-1, -1, -1, 1, 1, 1);
    for (int i = 0; i < 24; i++)
        add_site(cos(i * PI / 12), sin(i * PI / 12), 0);
    assert_int_equal(fracture_model().bonds[SUNDER_BOND_CUT], 24);

    test.desc.site_count = 0;
    for (int i = 0; i < 11 * 11 * 11; i++) {
        int x = i % 11 - 5, y = i / 11 % 11 - 5, z = i / 121 - 5;
        if (x * x + y * y + z * z == 25)
            add_site(x / 8.0, y / 8.0, z / 8.0);
    }
    assert_close(fracture_model().volume, 8, 1e-6);
    assert_int_equal(test.info->chunk_count, 30);
}

TEST(a_cut_face_may_have_many_holes)
{
    add_box(0, 0, 0, 9, 9, 3);
    for (uint32_t i = 0; i < 16; i++) {
        uint32_t x = 1 + i % 4 * 2, y = 1 + i / 4 * 2;
        add_box(x, y, 1, x + 1, y + 1, 2);
        flip_triangles(12 + 12 * i, 12);
    }
    add_site(4, 4, 1);
    add_site(4, 4, 2);
    chunk_totals sums = fracture_model();
    assert_equal_chunks(2, (243 - 16) / 2.0);
    assert_close(sums.interior_area, 2 * (81 - 16), 1e-6);
    assert_int_equal(sums.flat_triangles, 0);
}

TEST(disconnected_pieces_of_a_cell_are_separate_chunks)
{
    shape_add_torus(&test.model, V(0, 0, 0), 2, 0.3f, 48);
    add_grid_sites((box){{-3, -1, -1}, {3, 1, 1}}, 3, 1, 1);
    assert_int_equal(fracture_model().bonds[SUNDER_BOND_CUT], 4);
    assert_int_equal(test.info->chunk_count, 4);
}

TEST(a_sliver_joins_its_neighbour)
{
    add_box(0, 0, 0, 2, 1, 1);
    add_site(0.5, 0.5, 0.5);
    add_site(1.5, 0.5, 0.5);
    add_site(2.4998, 0.5, 0.5);
    assert_close(fracture_model().interior_area, 2, 1e-5);
    assert_equal_chunks(2, 1);
    test.desc.sliver_fraction = 0;
    fracture_model();
    assert_int_equal(test.info->chunk_count, 3);
}

TEST(thin_tiny_and_distant_objects_keep_their_volume)
{
    const struct {
        sunder_vec3 size;
        double distance;
    } objects[] = {{{2, 2, 0.002f}, 0},
                   {{0.001f, 0.001f, 0.001f}, 0},
                   {{2, 1, 0.3f}, 8000},
                   {{0.001f, 0.001f, 0.001f}, 8000}};
    test.desc.chunk_count = 300;
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        dvec3 size = to_dvec3(objects[i].size);
        test.model.count = 0;
        add_box(0, 0, 0, size.x, size.y, size.z);
        sunder_mesh mesh = shape_mesh(&test.model);
        mesh.transform[12] = mesh.transform[14] = objects[i].distance;
        assert_close(fracture_meshes(&mesh, 1).volume, size.x * size.y * size.z, 1e-5);
        assert_in_range(test.info->chunk_count, 290, 300);
    }
}

// Sites and boxes on one coarse lattice produce every kind of tie in the predicates.
TEST(random_ties_keep_every_chunk_closed)
{
    random_stream random = {1};
    for (int round = 0; round < 300; round++) {
        test.model.count = test.desc.site_count = 0;
        double size[3];
        for (int k = 0; k < 3; k++)
            size[k] = (double)(1 + random_bits(&random) % 4);
        add_box(0, 0, 0, size[0], size[1], size[2]);
        for (int i = 0; i < 2 + round % 40; i++) {
            uint64_t bits = random_bits(&random);
            add_site((double)(bits % 7) - 1, (double)(bits / 7 % 7) - 1, (double)(bits / 49 % 7) - 1);
        }
        chunk_totals sums = fracture_model();
        assert_close(sums.volume, size[0] * size[1] * size[2], 1e-6);
        assert_close(sums.interior_area, 2 * sums.bond_areas[SUNDER_BOND_CUT], 1e-5);
    }
}

TEST(every_vertex_lies_in_its_own_cell)
{
    random_stream random = {2};
    shape_add_torus(&test.model, V(0, 0, 0), 1, 0.5f, 32);
    for (int i = 0; i < 200; i++)
        add_site(random_between(&random, -2, 2), random_between(&random, -1, 1),
                 random_between(&random, -2, 2));
    test.desc.sliver_fraction = 0;
    fracture_model();
    sunder_mesh section = sunder_mesh_default();
    for (uint32_t index = 0; index < test.info->chunk_count; index++) {
        const sunder_chunk *chunk = sunder_breakable_get_chunk(test.breakable, index);
        sunder_breakable_get_section(test.breakable, chunk->first_section + chunk->section_count - 1,
                                     &section);
        for (uint32_t k = 0; k < section.index_count; k++) {
            dvec3 point = add(chunk->centre, section_point(&section, k));
            for (uint32_t i = 0; i < test.desc.site_count; i++)
                assert_true(distance_squared(point, test.sites[i]) >
                            distance_squared(point, test.sites[chunk->site]) - 1e-4);
        }
    }
}

static hull box_hull(hull_builder *builder, dvec3 half)
{
    dvec3 corners[8];
    hull result;
    for (int i = 0; i < 8; i++)
        corners[i] = mul(half, (dvec3){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1});
    assert_int_equal(su_build_hull(builder, corners, 8, &result), SUNDER_OK);
    return result;
}

// Hulls overlap where a pane runs through its frame. If a hull no longer contained its centre of mass, the
// centre could sink into the ground.
TEST(overlapping_hulls_keep_their_centres_when_they_are_separated)
{
    random_stream rng = {1};
    arena scratch = arena_like(&test.context->memory);
    hull_builder builder = {.memory = &scratch};
    for (int i = 0; i < 400; i++) {
        hull pair[2] = {box_hull(&builder, (dvec3){0.2, 0.2, 0.1}),
                        box_hull(&builder, (dvec3){0.3, 0.3, 0.004})};
        dvec3 offset = {random_between(&rng, 0.05, 0.3), random_between(&rng, -0.3, 0.3),
                        random_between(&rng, -0.1, 0.1)};
        assert_int_equal(su_separate_hulls(&builder, &pair[0], &pair[1], offset, i >= 200), SUNDER_OK);
        for (const hull *kept = pair; kept < pair + 2; kept++) {
            for (uint32_t k = 0; k < kept->index_count; k += 3) {
                dvec3 corners[3];
                load_hull_triangle(kept, k, corners);
                assert_true(dot(corners[0], area_normal(corners[0], corners[1], corners[2])) >= 0);
            }
        }
    }
    su_release(&scratch);
}

RUN_TESTS(set_up, tear_down)
