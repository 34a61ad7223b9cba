// Bond forces and stresses, against statics and CHOLMOD.
#include "structure_fixture.h"

#include "math/spatial.h"

static spatial_vector anchor_reaction(dvec3 about, double nearer_than)
{
    spatial_vector sum = {0};
    for (uint32_t i = 0; i < structure_test.model.bond_count; i++) {
        sunder_bond_state bond = bond_state(i);
        if (bond.b == SUNDER_GROUND && fabs(bond.centroid.x - about.x) < nearer_than)
            sum = spatial_add_scaled(
                sum, shift_force((spatial_vector){bond.force, bond.moment}, sub(bond.centroid, about)), 1);
    }
    return sum;
}

static void assert_equilibrium(void)
{
    spatial_vector *sums = calloc(structure_test.model.chunk_count, sizeof *sums);
    for (uint32_t i = 0; i < structure_test.model.bond_count; i++) {
        sunder_bond_state bond = bond_state(i);
        for (uint32_t side = 0, chunk = bond.a; side < 2 && chunk != SUNDER_GROUND; side++, chunk = bond.b) {
            spatial_vector load = shift_force((spatial_vector){bond.force, bond.moment},
                                              sub(bond.centroid, structure_test.model.chunks[chunk].centre));
            sums[chunk] = spatial_add_scaled(sums[chunk], load, side ? -1 : 1);
        }
    }
    double weight =
        G * sunder_bond_graph_get_info(structure_test.graph)->mass / structure_test.model.chunk_count;
    for (uint32_t i = 0; i < structure_test.model.chunk_count; i++) {
        assert_near(length(sub(sums[i].linear, D(0, G * structure_test.model.chunks[i].mass, 0))), 0,
                    0.01 * weight);
        assert_near(length(sums[i].angular), 0, 0.01 * weight * cbrt(weight / CUBE_WEIGHT));
    }
    free(sums);
}

// Other platforms have no CHOLMOD. There, the hashes show that the forces equal those that it checked.
static void assert_agrees_with_cholmod(void)
{
#ifndef SUNDER_TESTS_ALONE
    comparison result = compare_with_cholmod(&structure_test.model, structure_test.structure, true);
    assert_near(result.force_error, 0, 0.01);
    assert_near(result.moment_error, 0, 0.01);
#endif
}

LONG_TEST(cantilevers_have_the_root_moment_and_stress_of_beam_theory)
{
    static const uint32_t SIZES[][3] = {{10, 1, 1},   {50, 1, 1},  {200, 1, 1},
                                        {1000, 2, 2}, {400, 4, 4}, {100, 10, 10}};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        double length = SIZES[i][0], height = SIZES[i][1], width = SIZES[i][2];
        build_grid(SIZES[i][0], SIZES[i][1], SIZES[i][2], SUNDER_ANCHOR_LEFT);
        double weight = CUBE_WEIGHT * length * height * width, moment = weight * length / 2;
        spatial_vector reaction = anchor_reaction(D(0, height / 2, width / 2), 1);
        assert_close(reaction.linear.y, weight, 1e-4);
        assert_close(reaction.angular.z, moment, 1e-4);
        // A clamp keeps a thick beam's root from warping, which raises the stress at its edges. That has died
        // away one depth further out (Saint-Venant).
        double x = height > 1 ? height : 0,
               stress = 6 * moment * square(1 - x / length) / (width * height * height);
        assert_close(bond_state(bond_at(D(x, height - 0.5, 0.5))).tension, stress, 0.01);
        assert_close(bond_state(bond_at(D(x, 0.5, 0.5))).compression, stress, 0.01);
    }
    assert_equilibrium();
}

// Beam theory takes sections to stay plane, as they do in a material that does not shear.
TEST(without_warping_a_thick_root_has_the_stress_of_beam_theory)
{
    sunder_material unshearing = sunder_material_default();
    unshearing.shear_modulus *= 100;
    structure_test.graph_desc.materials = &unshearing;
    structure_test.graph_desc.material_count = 1;
    build_grid(100, 10, 10, SUNDER_ANCHOR_LEFT);
    assert_close(bond_state(bond_at(D(0, 9.5, 0.5))).tension, 3 * CUBE_WEIGHT * square(100) / 10, 0.01);
}

TEST(a_beam_fixed_at_both_ends_has_the_end_and_midspan_moments_of_beam_theory)
{
    static const uint32_t SIZES[][2] = {{40, 1}, {2000, 1}, {120, 5}};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        double length = SIZES[i][0], side = SIZES[i][1], moment = CUBE_WEIGHT * square(side * length);
        build_grid(SIZES[i][0], SIZES[i][1], SIZES[i][1], SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT);
        assert_close(anchor_reaction(D(0, side / 2, side / 2), 1).angular.z, moment / 12, 0.01);
        assert_close(bond_state(bond_at(D(length / 2, 0.5, 0.5))).tension, moment / 24 * 6 / pow(side, 3),
                     0.01);
    }
}

// Equal weights at equal spacing on a parabola are carried without bending, by a thrust of w L^2 / 8 f.
TEST(a_parabolic_arch_has_the_funicular_thrust)
{
    const double span = 60, rise = 15, edge = 0.3;
    blocks arch = blocks_grid(60, 1, 1, 1, SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT);
    for (uint32_t i = 0; i < arch.chunk_count; i++)
        arch.chunks[i].centre.y =
            4 * rise * arch.chunks[i].centre.x * (span - arch.chunks[i].centre.x) / square(span);
    for (sunder_bond *bond = arch.bonds; bond < arch.bonds + arch.bond_count; bond++) {
        dvec3 centroid =
            D(bond->centroid.x, 4 * rise * bond->centroid.x * (span - bond->centroid.x) / square(span), 0.5);
        *bond = (sunder_bond){.centroid = centroid, .area = square(edge), .a = bond->a, .b = bond->b};
    }
    build_structure(arch);
    double thrust = CUBE_WEIGHT * square(span) / (8 * rise);
    spatial_vector reaction = anchor_reaction(D(0, 0, 0.5), 1);
    assert_close(reaction.linear.x, thrust, 0.01);
    assert_close(reaction.linear.y, CUBE_WEIGHT * span / 2, 0.01);
    assert_near(reaction.angular.z, 0, 0.01 * thrust * rise);
    assert_equilibrium();
}

TEST(masses_of_ten_to_one_weigh_what_they_should)
{
    blocks beam = blocks_grid(40, 6, 6, 1, SUNDER_ANCHOR_LEFT);
    double moment = 0;
    for (sunder_chunk *chunk = beam.chunks; chunk < beam.chunks + beam.chunk_count; chunk++) {
        chunk->mass *= chunk->centre.x > 30 ? 10 : 1;
        moment += G * chunk->mass * chunk->centre.x;
    }
    build_structure(beam);
    assert_close(anchor_reaction(D(0, 3, 3), 1).angular.z, moment, 1e-4);
    assert_equilibrium();
    assert_agrees_with_cholmod();
}

TEST(stress_follows_the_shape_of_the_face)
{
    // A right triangle with legs of 3 along Y and Z, under a moment about Z: unsymmetric bending.
    blocks one = blocks_grid(1, 1, 1, 1, SUNDER_ANCHOR_LEFT);
    one.bonds[0] = (sunder_bond){.centroid = {0, 0.5, 0.5},
                                 .second_moments = {.yy = 2.25, .zz = 2.25, .yz = -1.125},
                                 .area = 4.5,
                                 .normal = {-1, 0, 0},
                                 .outline = {{0, -1, -1}, {0, 2, -1}, {0, -1, 2}},
                                 .outline_count = 3,
                                 .b = SUNDER_GROUND};
    build_structure(one);
    double moment = CUBE_WEIGHT / 2, determinant = square(2.25) - square(1.125);
    assert_close(bond_state(0).tension, moment * (2 * 2.25 - 1.125) / determinant, 1e-5);
    assert_close(bond_state(0).compression, moment * (2.25 + 1.125) / determinant, 1e-5);

    // A load beside a square beam twists it: T r / J at a corner, with the plain shear added along Y.
    structure_test.desc.strength = 1e3;
    build_grid(1, 1, 1, SUNDER_ANCHOR_LEFT);
    assert_ok(sunder_structure_set_load(test.context, structure_test.structure, 0, D(0, -1e5, 0),
                                        D(0, 0.5, 2.5), 0));
    update_to_rest();
    double twist = 2e5 * 0.5 * 6;
    assert_close(bond_state(0).shear, hypot(twist, twist + 1e5 + CUBE_WEIGHT), 1e-5);
}

LONG_TEST(a_fractured_building_is_in_equilibrium_far_from_the_origin)
{
    blocks building = blocks_building(test.context, 1500);
    for (uint32_t i = 0; i < building.chunk_count; i++)
        building.chunks[i].centre.x += 8000;
    for (uint32_t i = 0; i < building.bond_count; i++)
        building.bonds[i].centroid.x += 8000;
    build_structure(building);
    assert_equilibrium();
    assert_agrees_with_cholmod();
}

LONG_TEST(forces_agree_with_cholmod_after_long_cracks_and_scattered_loss)
{
    structure_test.desc.strength = 1e9;
    for (uint64_t seed = 0; seed < 6; seed++) {
        random_stream rng = {seed};
        build_structure(seed % 3 == 0   ? blocks_grid(60, 60, 1, 1, SUNDER_ANCHOR_BOTTOM)
                        : seed % 3 == 1 ? blocks_grid(40, 7, 7, 1, SUNDER_ANCHOR_LEFT)
                                        : blocks_building(test.context, 1500));
        for (uint32_t i = 0; i < structure_test.model.bond_count; i++) {
            const sunder_bond *bond = &structure_test.model.bonds[i];
            bool crosses =
                bond->b != SUNDER_GROUND && (structure_test.model.chunks[bond->a].centre.y < 5) !=
                                                (structure_test.model.chunks[bond->b].centre.y < 5);
            if (seed < 3 ? crosses && bond->centroid.x > 4 : random_unit(&rng) < 0.2)
                hit_bond(i, SUNDER_BREAK);
        }
        update_to_rest();
        assert_true(island_with(0).chunk_count > 0 && structure_test.info->broken_count > 20);
        assert_agrees_with_cholmod();
    }
}

LONG_TEST(a_wall_that_hangs_by_a_sliver_loads_it_as_statics_says)
{
    blocks wall = blocks_grid(40, 30, 2, 1, SUNDER_ANCHOR_LEFT);
    dvec3 hinge = D(20, 29.5, 0.5);
    uint32_t kept = 0;
    for (sunder_bond *bond = wall.bonds; bond < wall.bonds + wall.bond_count; bond++) {
        if (same_point(bond->centroid, hinge))
            *bond = (sunder_bond){.centroid = hinge, .area = 1e-7, .a = bond->a, .b = bond->b};
        if (bond->centroid.x != hinge.x || bond->area < 1)
            wall.bonds[kept++] = *bond;
    }
    wall.bond_count = kept;
    build_structure(wall);
    assert_close(bond_state(bond_at(hinge)).moment.z, -1200 * CUBE_WEIGHT * 10, 1e-3);
}

TEST(a_pin_holds_as_the_ground_does)
{
    structure_test.desc.strength = 1e3;
    build_grid(41, 1, 1, 0);
    assert_ok(sunder_structure_set_anchored(test.context, structure_test.structure, 0, true, 0));
    assert_ok(sunder_structure_set_anchored(test.context, structure_test.structure, 40, true, 0));
    update_to_rest();
    // From centre to centre it spans 40 m, and the face is half a metre in.
    assert_close(bond_state(0).moment.z, -CUBE_WEIGHT * (square(40) / 12 - 10), 0.01);
}

TEST(a_free_beam_balances_its_loads_by_inertia)
{
    structure_test.desc.strength = 1e3;
    build_grid(20, 1, 1, 0);
    assert_ok(sunder_structure_set_load(test.context, structure_test.structure, 0, D(0, 1e4, 0),
                                        D(0, 0.5, 0.5), 0));
    update_to_rest();
    // A rod pushed at one end bends most a third of the way along, by 4 F L / 27.
    assert_close(fabs(bond_state(bond_at(D(7, 0.5, 0.5))).moment.z), 4 * 1e4 * 20 / 27, 0.01);
    assert_ok(sunder_structure_set_load(test.context, structure_test.structure, 19, D(0, 1e4, 0),
                                        D(20, 0.5, 0.5), 0));
    update_to_rest();
    assert_close(fabs(bond_state(bond_at(D(10, 0.5, 0.5))).moment.z), 2e4 * 20 / 8, 0.001);
    for (uint32_t chunk = 0; chunk < 20; chunk += 19)
        assert_ok(sunder_structure_set_load(test.context, structure_test.structure, chunk, D(0, 0, 0),
                                            D(0, 0, 0), 0));
    update_to_rest();
    assert_near(bond_state(9).usage, 0, 0);
}

LONG_TEST(a_chain_of_a_million_chunks_hangs_and_parts)
{
    build_grid(1, 1000000, 1, SUNDER_ANCHOR_TOP);
    assert_close(bond_state(999999).tension, 1e6 * CUBE_WEIGHT, 1e-5);
    hit_bond(599999, SUNDER_BREAK);
    update_to_rest();
    assert_int_equal(island_with(0).chunk_count, 600000);
    assert_close(island_with(0).centre.y, 300000, 1e-9);
    assert_close(bond_state(999999).tension, 4e5 * CUBE_WEIGHT, 1e-5);
}

RUN_TESTS(set_up_structure, tear_down_structure)
