// Damage, islands, events and collapse.
#include "structure_fixture.h"

// The force that a square metre of concrete bears in tension.
#define CAPACITY 3e6

static void damage_and_update(sunder_damage damage)
{
    assert_ok(sunder_structure_damage(test.context, structure_test.structure, &damage));
    update_to_rest();
}

TEST(small_hits_add_up_by_area_and_material)
{
    sunder_material materials[2] = {sunder_material_default(), sunder_material_default()};
    assert_ok(sunder_material_preset(test.context, "brick", &materials[1]));
    blocks row = blocks_grid(4, 1, 1, 1, 0);
    row.bonds[1].area = 2;
    row.chunks[3].material = 1;
    structure_test.graph_desc.materials = materials;
    structure_test.graph_desc.material_count = 2;
    build_structure(row);
    for (uint32_t bond = 0; bond < 3; bond++)
        hit_bond(bond, 3e5);
    assert_close(bond_state(0).health, 0.9, 1e-6);
    assert_close(bond_state(1).health, 0.95, 1e-6);
    assert_close(bond_state(2).health, 0.25, 1e-6);
    for (int i = 0; i < 9; i++) {
        update_to_rest();
        assert_int_equal(structure_test.info->event_count, 0);
        hit_bond(0, 3e5);
    }
    update_to_rest();
    assert_int_equal(structure_test.info->island_count, 2);
}

TEST(shapes_reach_the_bonds_that_geometry_says)
{
    structure_test.desc.stress = false;
    for (uint32_t kind = SUNDER_DAMAGE_RADIAL; kind <= SUNDER_DAMAGE_PLANE; kind++) {
        build_grid(12, 12, 3, SUNDER_ANCHOR_BOTTOM);
        sunder_damage damage = sunder_damage_default();
        damage.kind = kind;
        damage.force = CAPACITY / 2;
        damage.point = D(4.2, 5.1, 1.3);
        damage.end = D(9.2, 5.1, 1.3);
        damage.normal = D(0, 7, 0);
        damage.radius = 3;
        damage.falloff = 0.5;
        damage_and_update(damage);
        for (uint32_t i = 0; i < structure_test.model.bond_count; i++) {
            dvec3 offset = sub(structure_test.model.bonds[i].centroid, damage.point);
            offset.x -= kind == SUNDER_DAMAGE_CAPSULE ? clamp(offset.x, 0, 5) : 0;
            double distance = kind != SUNDER_DAMAGE_PLANE ? length(offset)
                              : fabs(offset.y) < 0.2      ? hypot(offset.x, offset.z)
                                                          : 3;
            assert_near(bond_state(i).health, 1 - 0.5 * clamp((3 - distance) / 1.5, 0, 1), 1e-6);
        }
    }
}

TEST(a_cut_frees_an_island_with_its_mass_in_the_same_update)
{
    build_grid(4, 10, 2, SUNDER_ANCHOR_BOTTOM);
    sunder_island_id whole = sunder_structure_next_island(structure_test.structure, SUNDER_NO_ISLAND);
    sunder_damage cut = sunder_damage_default();
    cut.kind = SUNDER_DAMAGE_PLANE;
    cut.point.y = 4;
    cut.normal.y = 1;
    cut.tag = 77;
    assert_ok(sunder_structure_damage(test.context, structure_test.structure, &cut));
    assert_ok(sunder_structure_update(test.context, structure_test.structure, 0));
    assert_int_equal(count_events(SUNDER_EVENT_BOND_BROKEN), 8);
    const sunder_structure_event *freed = sunder_structure_get_event(structure_test.structure, 8);
    assert_null(sunder_structure_get_event(structure_test.structure, 9));
    assert_true(freed->kind == SUNDER_EVENT_ISLAND_FREED && freed->parent == whole && freed->tag == 77);
    assert_true(freed->chunk_count == 48 && structure_test.info->events[0].area == 1 &&
                structure_test.info->events[0].position.y == 4);

    sunder_island top = island_with(79);
    assert_true(!top.anchored && island_with(0).anchored);
    assert_close(top.mass, 48 * 2400, 1e-12);
    assert_near(length(sub(top.centre, D(2, 7, 1))), 0, 1e-12);
    assert_close(top.inertia.xx, top.mass * (36 + 4) / 12, 1e-9);
    assert_close(top.inertia.zz, top.mass * (36 + 16) / 12, 1e-9);
    assert_close(island_with(0).inertia.yy, 32 * 2400 * (16 + 4) / 12.0, 1e-9);
}

TEST(a_free_island_splits_again_and_passes_on_its_motion)
{
    build_grid(10, 1, 1, 0);
    assert_true(structure_test.info->island_count == 1 && !island_with(0).anchored);
    sunder_island_id whole = sunder_structure_island_of(structure_test.structure, 0);
    assert_ok(
        sunder_structure_set_velocity(test.context, structure_test.structure, whole, D(1, 0, 0), D(0, 0, 2)));
    hit_bond(7, SUNDER_BREAK);
    update_to_rest();
    assert_true(structure_test.info->events[1].kind == SUNDER_EVENT_ISLAND_SPLIT &&
                structure_test.info->events[1].parent == whole);
    assert_near(length(sub(island_with(9).velocity, D(1, 2 * 4, 0))), 0, 1e-12);
    assert_near(length(sub(island_with(0).velocity, D(1, 2 * -1, 0))), 0, 1e-12);
    assert_near(island_with(9).angular_velocity.z, 2, 0);

    sunder_island_id piece = sunder_structure_island_of(structure_test.structure, 9);
    sunder_damage blast = sunder_damage_default();
    blast.radius = 100;
    blast.island = piece;
    damage_and_update(blast);
    assert_true(structure_test.info->island_count == 3 && island_with(0).chunk_count == 8);
    assert_ok(sunder_structure_remove_island(test.context, structure_test.structure, piece));
    hit_bond(0, SUNDER_BREAK);
    update_to_rest();
    assert_refused(sunder_structure_damage(test.context, structure_test.structure, &blast),
                   SUNDER_INVALID_ARGUMENT, "no island");
}

TEST(anchors_come_and_go_and_unbreakable_chunks_hold)
{
    build_grid(1, 4, 1, SUNDER_ANCHOR_BOTTOM);
    for (uint32_t chunk = 0; chunk < 3; chunk++)
        assert_ok(sunder_structure_set_unbreakable(test.context, structure_test.structure, chunk, true));
    hit_sphere(D(0, 0, 0), 100, 0);
    update_to_rest();
    assert_true(island_with(0).anchored && island_with(0).chunk_count == 3);

    assert_ok(sunder_structure_set_anchored(test.context, structure_test.structure, 2, true, 0));
    assert_ok(sunder_structure_set_anchored(test.context, structure_test.structure, 0, false, 0));
    update_to_rest();
    assert_true(island_with(0).anchored);
    assert_close(bond_state(bond_at(D(0.5, 2, 0.5))).tension, 2 * CUBE_WEIGHT, 1e-6);
    assert_ok(sunder_structure_set_anchored(test.context, structure_test.structure, 2, false, 5));
    update_to_rest();
    assert_true(!island_with(0).anchored && structure_test.info->events[0].cause == SUNDER_CAUSE_RELEASE &&
                structure_test.info->events[0].tag == 5);
}

// Labels each chunk with the lowest one that it is joined to.
static void flood_fill(uint32_t *labels)
{
    for (uint32_t i = 0; i < structure_test.model.chunk_count; i++)
        labels[i] = i;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < structure_test.model.bond_count; i++) {
            sunder_bond_state bond = bond_state(i);
            if (bond.health > 0 && bond.b != SUNDER_GROUND && labels[bond.a] != labels[bond.b]) {
                labels[bond.a] = labels[bond.b] = min_u32(labels[bond.a], labels[bond.b]);
                changed = true;
            }
        }
    }
}

static void assert_islands_match_a_flood_fill(void)
{
    static uint32_t labels[1000], sizes[1000];
    static double masses[1000];
    static bool held[1000];
    flood_fill(labels);
    memset(sizes, 0, sizeof sizes);
    memset(masses, 0, sizeof masses);
    memset(held, 0, sizeof held);
    for (uint32_t i = 0; i < structure_test.model.bond_count; i++)
        held[labels[bond_state(i).a]] |= bond_state(i).b == SUNDER_GROUND && bond_state(i).health > 0;
    for (uint32_t i = 0; i < structure_test.model.chunk_count; i++) {
        sizes[labels[i]]++;
        masses[labels[i]] += structure_test.model.chunks[i].mass;
    }
    for (uint32_t i = 0; i < structure_test.model.chunk_count; i++) {
        sunder_island island = island_with(i);
        assert_true(island.anchored == held[labels[i]]);
        assert_true(sunder_structure_island_of(structure_test.structure, i) ==
                    sunder_structure_island_of(structure_test.structure, labels[i]));
        if (!island.anchored) {
            assert_int_equal(island.chunk_count, sizes[labels[i]]);
            assert_close(island.mass, masses[labels[i]], 1e-9);
        }
    }
}

LONG_TEST(random_damage_gives_the_islands_of_a_flood_fill)
{
    for (uint32_t seed = 0; seed < 24; seed++) {
        random_stream rng = {seed};
        structure_test.desc.stress = seed % 2;
        build_structure(seed % 4 < 2
                            ? blocks_grid(16, 9, 1 + seed % 3, 1, seed % 5 ? SUNDER_ANCHOR_BOTTOM : 0)
                            : blocks_building(test.context, 300));
        for (int step = 0; step < 30; step++) {
            uint32_t before = structure_test.info->island_count;
            hit_sphere(
                structure_test.model.chunks[random_bits(&rng) % structure_test.model.chunk_count].centre, 1.3,
                0);
            for (int i = 0; i < 20; i++)
                hit_bond((uint32_t)(random_bits(&rng) % structure_test.model.bond_count), SUNDER_BREAK);
            assert_ok(sunder_structure_update(test.context, structure_test.structure, 300));
            assert_islands_match_a_flood_fill();
            // The anchored island may have emptied.
            assert_near(before + structure_test.info->event_count - count_events(SUNDER_EVENT_BOND_BROKEN),
                        structure_test.info->island_count + 0.5, 0.5);
        }
    }
}

TEST(a_model_is_strengthened_to_stand_unless_told_not_to)
{
    build_grid(20, 1, 1, SUNDER_ANCHOR_LEFT);
    const sunder_bond_graph_info *report = sunder_bond_graph_get_info(structure_test.graph);
    double usage = 6 * CUBE_WEIGHT * square(20) / 2 / CAPACITY;
    assert_close(report->highest_usage, usage, 1e-5);
    assert_close(report->highest_strengthening, 3 * usage, 1e-5);
    assert_int_equal(report->strengthened_count, 17); // Overhangs of 4 m and more.
    assert_close(bond_state(0).usage, 1 / 3.0, 1e-5);
    assert_true(structure_test.info->at_rest);

    structure_test.graph_desc.safety_factor = 0;
    build_grid(20, 1, 1, SUNDER_ANCHOR_LEFT);
    update_to_rest();
    assert_int_equal(structure_test.info->broken_count, 1);
    assert_true(structure_test.info->events[0].cause == SUNDER_CAUSE_STRESS &&
                structure_test.info->events[0].position.x == 0);
    assert_true(!island_with(0).anchored && island_with(0).chunk_count == 20);
}

TEST(a_collapse_spreads_and_keeps_the_tag_of_its_cause)
{
    build_grid(40, 3, 2, SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT);
    hit_sphere(D(40, 1.5, 1), 1.2, 9);
    update_to_rest();
    assert_false(island_with(20).anchored);
    assert_true(count_events(SUNDER_EVENT_BOND_BROKEN) > 6);
    for (uint32_t i = 0; i < structure_test.info->event_count; i++)
        assert_int_equal(structure_test.info->events[i].tag, 9);
    for (uint32_t i = 0; i < structure_test.model.bond_count; i++)
        assert_true(bond_state(i).usage <= 1);
}

TEST(a_resting_load_or_a_small_hit_brings_down_what_just_stood)
{
    structure_test.graph_desc.safety_factor = 0;
    for (int cause = 0; cause < 3; cause++) {
        build_grid(6, 1, 1, SUNDER_ANCHOR_LEFT);
        double spare = CAPACITY / 6 - CUBE_WEIGHT * 18;
        for (int over = 0; over < 2; over++) {
            double fraction = over ? 1.01 : 0.99;
            if (cause == 0)
                assert_ok(sunder_structure_set_load(test.context, structure_test.structure, 5,
                                                    D(0, -fraction * spare / 6, 0), D(6, 1, 0.5), 0));
            else if (cause == 1)
                hit_bond(0, 6 * spare * (over ? 0.02 : 0.99));
            else
                assert_ok(
                    sunder_structure_set_gravity(test.context, structure_test.structure,
                                                 D(0, 0, G * fraction * CAPACITY / (108 * CUBE_WEIGHT))));
            update_to_rest();
            assert_true(island_with(5).anchored == !over);
        }
    }
}

TEST(a_harder_impact_leaves_a_wider_hole)
{
    structure_test.desc.stress = false;
    uint32_t freed[3];
    for (int i = 0; i < 3; i++) {
        build_grid(21, 21, 1, SUNDER_ANCHOR_BOTTOM);
        // One chunk has four bonds, and its neighbours twelve more.
        damage_and_update(impact_at(D(10.4, 10.6, 1), D(0, 0,
                                                        -0.01 * CAPACITY *
                                                            (i == 0   ? 2
                                                             : i == 1 ? 4.1
                                                                      : 16.1))));
        freed[i] = count_events(SUNDER_EVENT_ISLAND_FREED);
        if (i == 0) {
            assert_close(bond_state(bond_at(D(10, 10.5, 0.5))).health, 0.5, 1e-5);
            assert_close(bond_state(bond_at(D(9, 10.5, 0.5))).health, 1 - 1.0 / 12, 1e-5);
        }
    }
    assert_true(freed[0] == 0 && freed[1] == 1 && freed[2] == 5);
}

TEST(a_falling_slab_breaks_across_the_ridge_that_it_lands_on)
{
    for (int hard = 0; hard < 2; hard++) {
        build_structure(blocks_grid(20, 1, 5, 0.2, 0));
        // It bends by F L / 8, on a section modulus of b h^2 / 6.
        double breaking_impulse = 0.01 * CAPACITY * (1 * 0.04 / 6) / (4.0 / 8);
        damage_and_update(impact_at(D(2, 0, 0.5), D(0, breaking_impulse * (hard ? 1.5 : 0.6), 0)));
        assert_true((sunder_structure_island_of(structure_test.structure, 0) !=
                     sunder_structure_island_of(structure_test.structure, 19)) == hard);
        assert_true(island_with(0).chunk_count >= 40 && island_with(19).chunk_count >= 40);
    }
}

TEST(every_hard_impact_topples_a_tower_but_a_bullet_does_not)
{
    for (int power = 0; power < 8; power++) {
        build_grid(1, 20, 1, SUNDER_ANCHOR_BOTTOM);
        sunder_damage impact = impact_at(D(0, 19.5, 0.5), D(power ? 300 * pow(3, power) : 8, 0, 0));
        impact.duration = power ? 0.01 : 1e-4;
        damage_and_update(impact);
        assert_true(island_with(10).anchored == !power);
    }
}

TEST(a_collapse_has_the_tag_of_the_largest_load_change)
{
    build_grid(10, 1, 1, SUNDER_ANCHOR_LEFT);
    for (uint64_t tag = 1; tag <= 3; tag++)
        assert_ok(sunder_structure_set_load(test.context, structure_test.structure, tag == 3 ? 8 : 9,
                                            D(0, tag == 2 ? -1e6 : -1, 0), D(9, 1, 0.5), tag));
    update_to_rest();
    assert_true(structure_test.info->event_count > 0 && structure_test.info->events[0].tag == 2);
}

TEST(no_change_is_lost_in_the_middle_of_a_solve)
{
    for (int delay = 0, done = 0; !done; delay++) {
        for (int pinned = 0; pinned < 2; pinned++) {
            build_grid(20, 5, 1, 0);
            assert_ok(sunder_structure_set_gravity(test.context, structure_test.structure, D(0, -0.01, 0)));
            assert_ok(pinned
                          ? sunder_structure_set_anchored(test.context, structure_test.structure, 0, true, 0)
                          : sunder_structure_set_load(test.context, structure_test.structure, 0, D(0, 1e4, 0),
                                                      D(0, 0, 0), 0));
            for (int i = 0; i < delay; i++)
                assert_ok(sunder_structure_update(test.context, structure_test.structure, 5));
            done = structure_test.info->at_rest;
            assert_ok(sunder_structure_set_load(test.context, structure_test.structure, 0, D(0, 0, 0),
                                                D(0, 0, 0), 0));
            hit_bond(0, 0.997 * CAPACITY);
            update_to_rest();
            assert_true(pinned ? bond_state(0).health == 0 : bond_state(0).usage == 0);
        }
    }
}

TEST(a_budget_spreads_the_same_collapse_over_updates)
{
    static float healths[2][4000];
    for (int budgeted = 0; budgeted < 2; budgeted++) {
        build_grid(50, 5, 5, SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT);
        hit_sphere(D(50, 2.5, 2.5), 3, 0);
        assert_ok(sunder_structure_update(test.context, structure_test.structure, 0));
        uint32_t updates = 0, broken = structure_test.info->broken_count;
        for (; !structure_test.info->at_rest; updates++) {
            assert_ok(sunder_structure_update(test.context, structure_test.structure,
                                              budgeted ? 100 : SUNDER_UNLIMITED));
            assert_true(!budgeted ||
                        structure_test.info->work <= (count_events(SUNDER_EVENT_ISLAND_FREED) ? 200 : 150));
            assert_true(!budgeted || updates > 10 || structure_test.info->broken_count == broken);
        }
        assert_true(structure_test.info->broken_count > broken);
        update_to_rest();
        assert_true(structure_test.info->work == 0 && structure_test.info->event_count == 0);
        for (uint32_t i = 0; i < structure_test.model.bond_count; i++)
            healths[budgeted][i] = (float)bond_state(i).health;
    }
    assert_memory_equal(healths[0], healths[1], sizeof healths[0]);
}

TEST(a_stream_of_hits_does_not_delay_a_collapse)
{
    build_grid(50, 5, 5, SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT);
    hit_sphere(D(50, 2.5, 2.5), 3, 0);
    for (uint32_t i = 0; i < 3000 && island_with(25).anchored; i++) {
        sunder_damage tap = impact_at(D(30, 5, 2), D(0, 10, 0));
        assert_ok(sunder_structure_damage(test.context, structure_test.structure, &tap));
        assert_ok(sunder_structure_set_load(test.context, structure_test.structure, 40, D(0, i, 0),
                                            D(40, 0, 0), 0));
        assert_ok(sunder_structure_update(test.context, structure_test.structure, 500));
    }
    assert_false(island_with(25).anchored);
}

RUN_TESTS(set_up_structure, tear_down_structure)
