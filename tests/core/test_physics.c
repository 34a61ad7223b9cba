// Masses, bonds, anchors and colliders.
#include "cuts.h"

static const sunder_bond *only_bond(void)
{
    assert_int_equal(test.info->bond_count, 1);
    return sunder_breakable_get_bond(test.breakable, 0);
}

static void assert_at(dvec3 actual, double x, double y, double z)
{
    assert_near(length(sub(actual, (dvec3){x, y, z})), 0, 1e-5);
}

TEST(chunks_add_up_to_the_inertia_of_the_whole)
{
    add_box(-1, -2, -3, 1, 2, 3);
    double mass = 48 * 2400;
    assert_close(fracture_model().mass, mass, 1e-9);
    tensor sum = {0};
    dvec3 moment = splat(0);
    for (uint32_t i = 0; i < test.info->chunk_count; i++) {
        const sunder_chunk *chunk = chunk_at(i);
        double shift = chunk->mass * length_squared(chunk->centre);
        sum = tensor_add_scaled(sum, chunk->inertia, 1);
        sum = tensor_add_outer(tensor_add_scaled(sum, (tensor){1, 1, 1, 0, 0, 0}, shift), chunk->centre,
                               -chunk->mass);
        moment = add_scaled(moment, chunk->centre, chunk->mass / mass);
    }
    assert_at(moment, 0, 0, 0);
    assert_close(sum.xx, mass * (16 + 36) / 12, 1e-8);
    assert_close(sum.yy, mass * (4 + 36) / 12, 1e-8);
    assert_close(sum.zz, mass * (4 + 16) / 12, 1e-8);
    assert_near(sum.xy, 0, 1e-3);
}

TEST(principal_axes_rebuild_their_tensor)
{
    random_stream random = {5};
    for (int round = 0; round < 200; round++) {
        tensor original = {0}, rebuilt = {0};
        for (int i = 0; i < round % 5; i++)
            original = tensor_add_outer(
                original, (dvec3){random_between(&random, -1, 1), random_unit(&random), random_unit(&random)},
                1);
        double values[3], q[4];
        sunder_tensor_principal(&original, values, q);
        for (unsigned i = 0; i < 3; i++) {
            dvec3 part = {q[0], q[1], q[2]}, twice = scale(cross(part, unit_axis(i)), 2);
            rebuilt = tensor_add_outer(
                rebuilt, add(add_scaled(unit_axis(i), twice, q[3]), cross(part, twice)), values[i]);
        }
        tensor miss = tensor_add_scaled(original, rebuilt, -1);
        assert_near(length((dvec3){miss.xx, miss.yy, miss.zz}) + length((dvec3){miss.xy, miss.xz, miss.yz}),
                    0, 1e-12);
    }
}

TEST(a_bond_measures_its_rectangle)
{
    add_box(0, 0, 0, 4, 2, 3);
    add_grid_sites((box){{0, 0, 0}, {4, 2, 3}}, 2, 1, 1);
    fracture_model();
    const sunder_bond *bond = only_bond();
    assert_close(bond->area, 6, 1e-6);
    assert_at(bond->centroid, 2, 1, 1.5);
    assert_at(to_dvec3(bond->normal), 1, 0, 0);
    assert_close(bond->second_moments.yy, 3 * 8 / 12.0, 1e-6);
    assert_close(bond->second_moments.zz, 2 * 27 / 12.0, 1e-6);
    assert_int_equal(bond->outline_count, 4);
    for (int i = 0; i < 4; i++)
        assert_at(absolute(to_dvec3(bond->outline[i])), 0, 1, 1.5);
}

TEST(a_bond_through_overlapping_shells_counts_its_face_once)
{
    add_box(0, 0, 0, 4, 2, 2);
    add_box(0.1, 1, 0.001, 3.9, 3, 2.001);
    add_grid_sites((box){{0, 0, 0}, {4, 2, 2}}, 2, 1, 1);
    fracture_model();
    assert_close(only_bond()->area, 6, 0.05);
}

TEST(shells_that_rest_on_each_other_are_bonded_over_their_contact)
{
    add_box(0, 0, 0, 2, 1, 2);
    add_box(1, 1, 0.5, 3, 2, 1.5);
    add_site(1, 0.5, 1);
    add_site(1, 1.5, 1);
    fracture_model();
    assert_int_equal(only_bond()->kind, SUNDER_BOND_CONTACT);
    assert_close(only_bond()->area, 1, 1e-5);
    assert_at(only_bond()->centroid, 1.5, 1, 1);
    assert_at(to_dvec3(only_bond()->normal), 0, 1, 0);
}

TEST(a_floating_shell_is_tied_to_its_nearest_neighbour)
{
    add_box(0, 0, 0, 1, 1, 1);
    add_box(4, 0, 0, 5, 1, 1);
    add_box(1.2, 0, 0, 2.2, 1, 1);
    test.desc.chunk_count = 1;
    assert_int_equal(fracture_model().bonds[SUNDER_BOND_TIE], 2);
    for (uint32_t i = 0; i < 2; i++) {
        double x = sunder_breakable_get_bond(test.breakable, i)->centroid.x;
        assert_near(x, x < 2 ? 1.1 : 3.1, 1e-5);
    }
    test.desc.anchors = SUNDER_ANCHOR_BOTTOM;
    assert_int_equal(fracture_model().bonds[SUNDER_BOND_TIE], 0);
}

TEST(each_side_anchors_its_own_face)
{
    add_box(0, 0, 0, 1, 2, 3);
    for (unsigned side = 0; side < 6; side++) {
        test.desc.anchors = 1u << side;
        assert_close(fracture_model().bond_areas[SUNDER_BOND_ANCHOR], 6.0 / (1 + (side >> 1)), 1e-5);
        const sunder_bond *bond;
        for (uint32_t i = 0; (bond = sunder_breakable_get_bond(test.breakable, i)); i++) {
            if (bond->b != SUNDER_GROUND)
                continue;
            assert_near(component(to_dvec3(bond->normal), side / 2), side % 2 ? 1 : -1, 1e-6);
            assert_near(component(bond->centroid, side / 2), side % 2 * (1 + (side >> 1)), 1e-6);
        }
    }
    test.desc.anchors = 63;
    assert_close(fracture_model().bond_areas[SUNDER_BOND_ANCHOR], 22, 1e-5);
}

TEST(a_curved_base_is_anchored_over_its_footprint)
{
    shape_add_sphere(&test.model, V(0, 1, 0), 1, 128);
    test.desc.anchors = SUNDER_ANCHOR_BOTTOM;
    assert_close(fracture_model().bond_areas[SUNDER_BOND_ANCHOR], PI * (1 - 0.96 * 0.96), 0.02);
}

TEST(a_box_anchors_the_surface_inside_it)
{
    add_box(0, 0, 0, 4, 1, 1);
    test.desc.anchor_boxes = &(box){{3, -1, -1}, {5, 2, 2}};
    test.desc.anchor_box_count = 1;
    test.desc.chunk_count = 1;
    assert_close(fracture_model().bond_areas[SUNDER_BOND_ANCHOR], 5, 1e-4);
}

TEST(the_collider_of_a_convex_chunk_is_the_chunk)
{
    add_box(0, 0, 0, 4, 3, 0.3);
    fracture_model();
    for (uint32_t i = 0; i < test.info->chunk_count; i++) {
        assert_int_equal(chunk_at(i)->collider_count, 1);
        assert_close(collider_volume(i), chunk_at(i)->volume, 0.01);
    }
    assert_colliders_apart(1e-5);
}

TEST(a_ring_gets_a_few_hulls_that_leave_its_hole_open)
{
    shape_add_torus(&test.model, V(0, 0, 0), 2, 0.3f, 48);
    test.desc.chunk_count = 1;
    fracture_model();
    assert_int_equal(chunk_at(0)->collider_count, 4);
    // Each quarter's hull lies in a prism: a quarter disc, less the triangle inside its inner chord.
    assert_true(collider_volume(0) < 4 * (PI * 2.3 * 2.3 / 4 - 1.7 * 1.7 / 2) * 0.6);
    assert_true(collider_volume(0) > chunk_at(0)->volume);
}

TEST(colliders_of_nested_shapes_do_not_overlap)
{
    shape_add_torus(&test.model, V(0, 0, 0), 2, 0.5f, 24);
    shape_add_sphere(&test.model, V(0, 0, 0), 1.3f, 16);
    for (uint32_t round = 0; round < 15; round++) {
        test.desc.chunk_count = 1 + round * round / 3;
        test.desc.pattern = round % 5;
        fracture_model();
        assert_colliders_apart(1e-4);
    }
}

// A stone frame with a pane whose edge is `sunk` into it.
static chunk_totals fracture_window(sunder_material materials[2], double sunk)
{
    test.model.count = test.other.count = 0;
    add_box(0, 0, 0, 3, 1, 0.4);
    add_box(0, 2, 0, 3, 3, 0.4);
    shape_add_box(&test.other, V(0.5, 1 - sunk, 0.2), V(2.5, 2 + sunk, 0.21));
    sunder_mesh meshes[2] = {shape_mesh(&test.model), shape_mesh(&test.other)};
    meshes[1].material = 1;
    test.desc.materials = materials;
    test.desc.material_count = 2;
    return fracture_meshes(meshes, 2);
}

static uint32_t chunks_of(uint32_t material)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < test.info->chunk_count; i++)
        count += chunk_at(i)->material == material;
    return count;
}

TEST(materials_break_by_themselves_and_are_bonded)
{
    sunder_material materials[2] = {sunder_material_default(), sunder_material_default()};
    assert_ok(sunder_material_preset(test.context, "stone", &materials[0]));
    assert_ok(sunder_material_preset(test.context, "glass", &materials[1]));
    materials[1].chunk_size = 0.2f;
    chunk_totals sums = fracture_window(materials, 0);
    assert_close(sums.mass, 2.4 * 2600 + 0.02 * 2500, 1e-5);
    assert_close(sums.bond_areas[SUNDER_BOND_CONTACT], 2 * 2 * 0.01, 0.01);
    assert_in_range(chunks_of(0), 48, 55);
    assert_in_range(chunks_of(1), 45, 55);

    materials[0].unbreakable = true;
    sums = fracture_window(materials, 0.05);
    assert_int_equal(chunks_of(0), 2);
    assert_true(sums.bonds[SUNDER_BOND_CONTACT] > 10 && sums.bonds[SUNDER_BOND_TIE] == 0);
    assert_colliders_apart(1e-5);
}

TEST(where_materials_overlap_the_smaller_body_gets_the_volume)
{
    sunder_material materials[2] = {sunder_material_default(), sunder_material_default()};
    materials[1].density = 500;
    add_box(0, 0, 0, 3, 2, 1);
    shape_add_box(&test.other, V(1, 1, 0.25), V(2, 3, 0.75));
    sunder_mesh meshes[2] = {shape_mesh(&test.model), shape_mesh(&test.other)};
    meshes[1].material = 1;
    test.desc.materials = materials;
    test.desc.material_count = 2;
    assert_close(fracture_meshes(meshes, 2).mass, 5.5 * 2400 + 500, 0.005);
}

TEST(a_pane_in_the_surface_of_a_solid_gets_a_recess)
{
    sunder_material materials[2] = {sunder_material_default(), sunder_material_default()};
    add_box(0, 0, 0, 1, 1, 1);
    remove_triangles(10, 2);
    shape_add_quad(&test.other, V(0, 0, 1), V(1, 0, 1), V(1, 1, 1), V(0, 1, 1));
    sunder_mesh meshes[2] = {shape_mesh(&test.model), shape_mesh(&test.other)};
    meshes[1].material = 1;
    test.desc.materials = materials;
    test.desc.material_count = 2;
    test.solid_desc.thickness = 0.1f;
    assert_close(fracture_meshes(meshes, 2).volume, 1, 1e-5);
}

TEST(a_buried_face_adds_nothing_to_an_anchor)
{
    add_box(0, 0, 0, 2, 1, 1);
    add_box(0.5, 0.01, 0.25, 1.5, 2, 0.75);
    test.desc.anchors = SUNDER_ANCHOR_BOTTOM;
    assert_close(fracture_model().bond_areas[SUNDER_BOND_ANCHOR], 2, 0.03);
}

TEST(a_chunk_of_many_small_pieces_is_covered_by_its_colliders)
{
    for (int x = 0; x < 20; x++)
        for (int y = 0; y < 20; y++)
            add_box(0.11 * x, 0.11 * y, 0, 0.11 * x + 0.1, 0.11 * y + 0.1, 0.1);
    test.desc.chunk_count = 10;
    for (uint32_t most = 1; most <= 4; most += 3) {
        test.desc.max_colliders = most;
        fracture_model();
        for (uint32_t i = 0; i < test.info->chunk_count; i++)
            assert_true(collider_volume(i) > 0.5 * chunk_at(i)->volume);
        assert_colliders_apart(1e-4);
    }
}

RUN_TESTS(set_up, tear_down)
