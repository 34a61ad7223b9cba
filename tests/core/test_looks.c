// What a fracture adds has the look of the surface, or says that it must not be drawn.
#include "check.h"

enum {
    FRONT = 5,
    BACK = 6
};

static sunder_mesh make_card(sunder_opacity opacity, bool double_sided)
{
    test.model.count = 0;
    shape_add_quad(&test.model, V(0, 0, 0), V(2, 0, 0), V(2, 1, 0), V(0, 1, 0));
    sunder_mesh mesh = shape_mesh(&test.model);
    mesh.render_material = FRONT;
    mesh.opacity = opacity;
    mesh.double_sided = double_sided;
    return mesh;
}

// The area of the sections with a render material and an opacity. With a `facing` of 1 or -1, only that of
// the faces that are shaded as facing that way along Z.
static double area_of(const sunder_breakable *breakable, uint32_t render_material, uint32_t opacity,
                      int facing)
{
    double area = 0;
    sunder_mesh section;
    for (uint32_t i = 0; sunder_breakable_get_section(breakable, i, &section); i++) {
        for (uint32_t k = 0; k < section.index_count; k += 3) {
            dvec3 normal = area_normal(section_point(&section, k), section_point(&section, k + 1),
                                       section_point(&section, k + 2));
            if (section.render_material == render_material && section.opacity == opacity &&
                (!facing || (float)facing * section_attribute(&section, section.normals, k)[2] > 0.99f))
                area += facing ? facing * normal.z / 2 : length(normal) / 2;
        }
    }
    return area;
}

TEST(the_back_and_rim_of_a_sheet_have_its_look)
{
    sunder_mesh mesh = make_card(SUNDER_OPACITY_OPAQUE, false);
    chunk_totals sums = fracture_meshes(&mesh, 1);
    assert_close(area_of(test.breakable, FRONT, SUNDER_OPACITY_OPAQUE, -1), 2, 1e-5);
    assert_close(sums.outer_area, 2 * 2 + 6 * 0.02, 1e-5);
    assert_close(sums.interior_area, 2 * sums.bond_areas[SUNDER_BOND_CUT], 1e-4);
}

TEST(a_back_has_the_uvs_of_the_front_before_it)
{
    sunder_mesh mesh = make_card(SUNDER_OPACITY_OPAQUE, false), section;
    mesh.uvs[0] = mesh.positions;
    fracture_meshes(&mesh, 1);
    for (uint32_t i = 0; sunder_breakable_get_section(test.breakable, i, &section); i++) {
        for (uint32_t k = 0; section.render_material == FRONT && k < section.index_count; k++) {
            const float *uv = section_attribute(&section, section.uvs[0], k);
            assert_near(uv[0], section_point(&section, k).x + section.transform[12], 1e-5);
            assert_near(uv[1], section_point(&section, k).y + section.transform[13], 1e-5);
        }
    }
}

TEST(a_sheet_with_two_sides_keeps_the_look_of_each)
{
    for (int other_diagonal = 0; other_diagonal < 2; other_diagonal++) {
        const sunder_vec3 p[5] = {V(0, 0, 0), V(0, 1, 0), V(2, 1, 0), V(2, 0, 0), V(0, 0, 0)},
                          *first = p + other_diagonal;
        test.other.count = 0;
        shape_add_quad(&test.other, first[0], first[1], first[2], first[3]);
        sunder_mesh meshes[2] = {make_card(SUNDER_OPACITY_OPAQUE, false), shape_mesh(&test.other)};
        meshes[1].render_material = BACK;
        fracture_meshes(meshes, 2);
        assert_close(area_of(test.breakable, FRONT, SUNDER_OPACITY_OPAQUE, 1), 2, 1e-5);
        assert_close(area_of(test.breakable, BACK, SUNDER_OPACITY_OPAQUE, -1), 2, 1e-5);
    }
}

TEST(a_card_shows_one_layer_from_each_side_and_is_as_thin_as_a_leaf_or_a_pane)
{
    for (int round = 0; round < 4; round++) {
        sunder_opacity opacity = round % 2 ? SUNDER_OPACITY_CUT_OUT : SUNDER_OPACITY_SEE_THROUGH;
        sunder_mesh mesh = make_card(opacity, round < 2);
        chunk_totals sums = fracture_meshes(&mesh, 1);
        assert_close(sums.mass, 2400 * 2 * (round % 2 ? 0.0002 : 0.004), 1e-3);
        assert_close(sums.outer_area, mesh.double_sided ? 2 : 4, 1e-5);
        assert_close(area_of(test.breakable, FRONT, opacity, 0), sums.outer_area, 1e-9);
        assert_close(area_of(test.breakable, SUNDER_INTERIOR, SUNDER_OPACITY_INVISIBLE, 0),
                     sums.interior_area, 1e-9);
    }
}

TEST(a_closed_shell_that_is_cut_out_weighs_as_a_sheet_and_shows_one_layer)
{
    for (int round = 0; round < 8; round++) {
        test.model.count = 0;
        add_box(0, 0, 0, 1, 2, 3);
        flip_triangles(0, round & 1 ? 12 : 0);
        remove_triangles(0, round & 2 ? 2 : 0);
        sunder_mesh mesh = shape_mesh(&test.model);
        mesh.opacity = SUNDER_OPACITY_CUT_OUT;
        mesh.double_sided = round & 6;
        test.desc.chunk_count = round & 4 ? 1 : 20;
        chunk_totals sums = fracture_meshes(&mesh, 1);
        assert_close(sums.mass, 2400 * sums.outer_area * 0.0002, 0.01);
        assert_in_range(sums.outer_area + 0.5, round & 2 ? 16 : 22, 22);
        assert_close(area_of(test.breakable, SUNDER_INTERIOR, SUNDER_OPACITY_INVISIBLE, 0),
                     sums.interior_area, 1e-9);
    }
}

TEST(a_card_stays_one_when_it_is_saved_and_broken_further)
{
    sunder_mesh mesh = make_card(SUNDER_OPACITY_CUT_OUT, true);
    test.desc.chunk_count = 3;
    fracture_meshes(&mesh, 1);
    size_t size;
    void *blob = save_breakable(test.breakable, &size);
    sunder_breakable *loaded, *pieces;
    assert_ok(sunder_breakable_load(test.context, blob, size, &loaded));
    assert_ok(sunder_fracture_chunk(test.context, loaded, 0, &test.desc, &pieces));
    assert_int_equal(sunder_breakable_get_info(pieces)->chunk_count, 3);
    assert_close(area_of(pieces, SUNDER_INTERIOR, SUNDER_OPACITY_INVISIBLE, 0),
                 measure_breakable(pieces).interior_area, 1e-9);
    sunder_breakable_destroy(pieces);
    sunder_breakable_destroy(loaded);
    free(blob);
}

// Whether a drawing of `test.breakable` has any interior once a bond is broken.
static bool draws_interior(void)
{
    sunder_drawable *drawable;
    sunder_drawing *drawing;
    assert_ok(sunder_drawable_create(test.context, test.breakable, NULL, 0, &drawable));
    assert_ok(sunder_drawing_create(test.context, drawable, &drawing));
    assert_ok(sunder_drawing_break(test.context, drawing, 0));
    const sunder_drawing_info *info = sunder_drawing_get_info(drawing);
    bool found = false;
    for (uint32_t i = 0; i < info->draw_count; i++)
        found |= info->draws[i].render_material == SUNDER_INTERIOR && info->draws[i].index_count;
    sunder_drawing_destroy(drawing);
    sunder_drawable_destroy(drawable);
    return found;
}

TEST(the_cuts_of_a_see_through_solid_are_drawn_once_broken_and_those_of_a_card_never)
{
    sunder_mesh mesh = make_card(SUNDER_OPACITY_SEE_THROUGH, true);
    fracture_meshes(&mesh, 1);
    assert_false(draws_interior());

    test.model.count = 0;
    add_box(0, 0, 0, 1, 2, 3);
    mesh = shape_mesh(&test.model);
    mesh.opacity = SUNDER_OPACITY_SEE_THROUGH;
    chunk_totals sums = fracture_meshes(&mesh, 1);
    assert_close(sums.volume, 6, 1e-5);
    assert_close(area_of(test.breakable, SUNDER_INTERIOR, SUNDER_OPACITY_SEE_THROUGH, 0), sums.interior_area,
                 1e-9);
    assert_true(draws_interior());

    mesh.opacity = SUNDER_OPACITY_INVISIBLE + 1;
    assert_refused(sunder_solid_create(test.context, &mesh, 1, NULL, &(sunder_solid *){NULL}),
                   SUNDER_INVALID_ARGUMENT, "opacity is 4");
}

RUN_TESTS(set_up, tear_down)
