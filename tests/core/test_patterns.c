// Rough faces, stencils, and sites by density.
#include "cuts.h"
#include "geometry/polygon.h"

static int winding_in(uint32_t chunk, dvec3 point)
{
    int winding = 0;
    sunder_mesh mesh = sunder_mesh_default();
    for (uint32_t i = 0; i < chunk_at(chunk)->section_count; i++) {
        sunder_breakable_get_section(test.breakable, chunk_at(chunk)->first_section + i, &mesh);
        for (uint32_t k = 0; k < mesh.index_count; k += 3)
            winding += triangle_winding_above(
                (dvec3[]){section_point(&mesh, k), section_point(&mesh, k + 1), section_point(&mesh, k + 2)},
                sub(point, chunk_at(chunk)->centre));
    }
    return winding;
}

TEST(rough_chunks_still_fill_the_model_once)
{
    add_box(0, 0, 0, 1, 1, 1);
    test.desc.chunk_count = 6;
    for (test.desc.seed = 0; test.desc.seed < 3; test.desc.seed++) {
        test.desc.roughness = 0;
        chunk_totals flat = fracture_model();
        test.desc.roughness = 1;
        chunk_totals rough = fracture_model();
        assert_close(rough.volume, 1, 1e-6);
        assert_close(rough.chunk_volume, 1, 1e-9);
        assert_true(rough.interior_area > 1.02 * flat.interior_area);
        assert_true(rough.bond_areas[SUNDER_BOND_CUT] == flat.bond_areas[SUNDER_BOND_CUT]);
        assert_colliders_apart(1e-5);
        // Overlaps would be near the cut faces.
        random_stream random = {test.desc.seed};
        for (uint32_t i = 0; i < 40; i++) {
            const sunder_bond *bond = sunder_breakable_get_bond(test.breakable, i % test.info->bond_count);
            dvec3 point =
                add_scaled(add_scaled(bond->centroid, to_dvec3(bond->outline[i % 3]), random_unit(&random)),
                           random_direction(&random), 0.02);
            int total = 0;
            for (uint32_t chunk = 0; chunk_at(chunk); chunk++)
                total += abs(winding_in(chunk, point));
            assert_int_equal(total, max_component(absolute(sub(point, splat(0.5)))) < 0.5);
        }
    }
}

TEST(both_sides_of_a_rough_face_show_with_its_bond)
{
    add_box(0, 0, 0, 2, 1, 1);
    add_grid_sites((box){splat(0), {2, 1, 1}}, 3, 1, 1);
    test.desc.roughness = 0.8f;
    fracture_model();
    sunder_drawable *drawable;
    sunder_drawing *drawing;
    assert_ok(sunder_drawable_create(test.context, test.breakable, NULL, 0, &drawable));
    assert_ok(sunder_drawing_create(test.context, drawable, &drawing));
    assert_ok(sunder_drawing_break(test.context, drawing, 0));
    // The chunk at the end has only that face.
    const sunder_bond *bond = sunder_breakable_get_bond(test.breakable, 0);
    sunder_mesh face = sunder_mesh_default();
    sunder_breakable_get_section(
        test.breakable, chunk_at(chunk_at(bond->a)->site == 1 ? bond->b : bond->a)->first_section + 1, &face);
    assert_int_equal(sunder_drawing_get_info(drawing)->draws[1].index_count, 2 * face.index_count);
    sunder_drawing_destroy(drawing);
    sunder_drawable_destroy(drawable);
}

TEST(rough_pieces_are_cut_again_without_swelling)
{
    add_box(0, 0, 0, 1, 1, 1);
    shape_add_torus(&test.model, V(0.5, 1, 0.5), 0.6f, 0.2f, 12);
    use_blade(splat(-1), unit_axis(0), 0);
    test.desc.max_colliders = 0;
    fracture_model();
    test.desc.roughness = 1;
    test.desc.chunk_count = 2;
    random_stream random = {1};
    for (int cut = 0; cut < 16; cut++) {
        use_blade(chunk_at(0)->centre, random_direction(&random), 0);
        test.desc.blade = cut % 4 == 3 ? NULL : &test.blade;
        sunder_breakable *pieces = break_and_check(test.breakable, 0);
        sunder_breakable_destroy(test.breakable);
        test.breakable = pieces;
        assert_true(sunder_breakable_get_info(pieces)->index_count / 3 < 10000);
    }
}

static double volume_of_region(uint32_t region)
{
    double volume = 0;
    for (uint32_t i = 0; chunk_at(i); i++)
        volume += chunk_at(i)->site == region ? chunk_at(i)->volume : 0;
    return volume;
}

TEST(outlines_are_pushed_through_a_wall)
{
    // An L; a triangle that hangs out of the wall; a square that shares part of the L's edge; and one over
    // it.
    static const float CORNERS[] = {0.5f, 0.5f, 2,     0.5f,  2, 1,     1, 1,     1,     2.5f, 0.5f, 2.5f,
                                    3,    1,    5,     1,     3, 3,     1, 1.5f,  1.5f,  1.5f, 1.5f, 2,
                                    1,    2,    1.25f, 1.75f, 2, 1.75f, 2, 2.25f, 1.25f, 2.25f};
    sunder_stencil stencil = sunder_stencil_default();
    stencil.corners = CORNERS;
    stencil.corner_counts = (uint32_t[]){6, 3, 4, 4};
    stencil.outline_count = 4;
    test.desc.stencil = &stencil;
    const double areas[] = {12 - 1.5 - 1.5 - 0.1875 - 0.375, 1.5, 1.5, 0.1875, 0.375};
    for (int facing = 0; facing < 2; facing++) {
        test.model.count = 0;
        add_box(10, 0, 0, facing ? 10.2 : 14, 3, facing ? 4 : 0.2);
        fracture_model();
        // The triangle parts the top right corner from the rest.
        assert_int_equal(test.info->chunk_count, 6);
        for (uint32_t region = 0; region < 5; region++)
            assert_close(volume_of_region(region), 0.2 * areas[region], 1e-4);
        // Seen from +X, the right is -Z.
        for (uint32_t i = 0; chunk_at(i); i++)
            assert_true(chunk_at(i)->site != 2 ||
                        (facing ? chunk_at(i)->centre.z < 1 : chunk_at(i)->centre.x > 13));
    }
    sunder_breakable *untouched = NULL;
    stencil.corner_counts = (uint32_t[]){6, 2, 4, 4};
    assert_refused(sunder_fracture_solid(test.context, test.solid, &test.desc, &untouched),
                   SUNDER_INVALID_ARGUMENT, "outline 1");
    stencil.outline_count = 0;
    assert_refused(sunder_fracture_solid(test.context, test.solid, &test.desc, &untouched),
                   SUNDER_INVALID_ARGUMENT, "regions or outlines");
}

TEST(a_corner_on_another_outline_does_not_leak)
{
    // The second has a corner on the first's slope, and covers none of it.
    sunder_stencil stencil = sunder_stencil_default();
    stencil.corners = (float[]){0, 3, 3, 0, 4, 3, 2.5f, 0.5f, 1, 1.5f, 1, 1};
    stencil.corner_counts = (uint32_t[]){3, 3};
    stencil.outline_count = 2;
    test.desc.stencil = &stencil;
    add_box(0, 0, 0, 4, 3, 0.1);
    fracture_model();
    assert_close(volume_of_region(1), 0.6, 1e-4);
    assert_close(volume_of_region(2), 0.0375, 1e-3);
}

TEST(a_picture_gives_a_chunk_for_each_region)
{
    enum {
        SIDE = 128
    };
    // A disc with a line around it, in the upper left; and a slanted border.
    static uint32_t regions[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            double radius = hypot(x + 0.5 - 40, y + 0.5 - 40);
            regions[y][x] = fabs(radius - 30) < 2            ? SUNDER_NONE
                            : radius < 30                    ? 7
                            : x + 0.5 + (y + 0.5) / 2 > SIDE ? 8
                                                             : 9;
        }
    }
    sunder_stencil stencil = sunder_stencil_default();
    stencil.regions = regions[0];
    stencil.width = stencil.height = SIDE;
    test.desc.stencil = &stencil;
    add_box(0, 0, 0, 2, 1, 0.1);
    fracture_model();
    assert_int_equal(test.info->chunk_count, 3);
    assert_close(volume_of_region(7), 0.2 * PI * square(30.0 / SIDE), 0.04);
    assert_close(volume_of_region(8), 0.2 / 4, 0.02);
    for (uint32_t i = 0; i < 3; i++)
        assert_true(chunk_at(i)->site != 7 ||
                    length(sub(chunk_at(i)->centre, (dvec3){0.625, 0.6875, 0.05})) < 0.01);
}

TEST(a_small_picture_is_taken_pixel_for_pixel)
{
    add_box(0, 0, 0, 3, 2, 0.1);
    for (uint64_t seed = 0; seed < 6; seed++) {
        uint32_t regions[6 * 5], counts[3] = {0};
        random_stream random = {seed};
        for (size_t i = 0; i < COUNT_OF(regions); i++)
            counts[regions[i] = (uint32_t)(random_bits(&random) % 3)]++;
        sunder_stencil stencil = {regions, 6, .height = 5};
        test.desc.stencil = &stencil;
        fracture_model();
        for (uint32_t region = 0; region < 3; region++)
            assert_close(volume_of_region(region), 0.6 * counts[region] / 30, 1e-4);
    }
}

static double four_times_on_the_left(void *user, dvec3 point)
{
    return point.x < 1 ? 4 : point.x < 2 ? 1 : *(double *)user;
}

TEST(sites_follow_a_density)
{
    add_box(0, 0, 0, 3, 1, 1);
    double beyond = 0;
    test.desc.density = four_times_on_the_left;
    test.desc.density_user = &beyond;
    test.desc.chunk_count = 200;
    test.desc.max_colliders = 0;
    fracture_model();
    uint32_t left = 0;
    for (uint32_t i = 0; chunk_at(i); i++)
        left += chunk_at(i)->centre.x < 1;
    // Three standard deviations of a binomial count.
    assert_near(left, 160, 17);
    beyond = NAN;
    sunder_breakable *untouched = NULL;
    assert_refused(sunder_fracture_solid(test.context, test.solid, &test.desc, &untouched),
                   SUNDER_INVALID_ARGUMENT, "the density is");
}

TEST(a_rough_stencil_without_memory_leaks_nothing)
{
    add_box(0, 0, 0, 3, 2, 0.1);
    test.desc.chunk_count = 1;
    fracture_model();
    test.desc.stencil = &(sunder_stencil){(uint32_t[]){1, SUNDER_NONE, 2}, 3, .height = 1};
    test.desc.roughness = 1;
    assert_no_leak_without_memory(0);
}

RUN_TESTS(set_up, tear_down)
