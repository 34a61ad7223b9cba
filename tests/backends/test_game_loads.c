// Resting loads on structures, and the collapse of overloaded ones.
#include "game_fixture.h"

#define ENDS (SUNDER_ANCHOR_FRONT | SUNDER_ANCHOR_BACK)

// Returns the force on the anchors of the last instance, less the instance's own weight.
static dvec3 extra_load(void)
{
    const sunder_structure *structure =
        sunder_world_get_instance(world_test.world, world_test.instance)->structure;
    sunder_bond_state bond = sunder_bond_state_default();
    dvec3 sum = splat(0);
    for (uint32_t i = 0; sunder_structure_get_bond(structure, i, &bond); i++)
        sum = bond.b == SUNDER_GROUND ? add(sum, bond.force) : sum;
    for (uint32_t i = 0; i < sunder_breakable_get_info(world_test.breakable)->chunk_count; i++)
        sum.y -= G * sunder_breakable_get_chunk(world_test.breakable, i)->mass;
    return sum;
}

// Adds a bridge along Z, with its top at y = 3.
static void add_bridge(const char *material, double span, double thickness)
{
    world_test.instance_desc.transform.position.y = 3 - thickness;
    add_panel(material, D(4, thickness, span), random_chunk_count(30, 300), ENDS);
}

TEST(a_bridge_feels_the_weight_of_whatever_is_on_it)
{
    for (int load_kind = 0; load_kind < 5; load_kind++) {
        double mass = load_kind == 0 ? 20000 : load_kind < 3 ? random_in(500, 20000) : 80;
        start_game();
        add_bridge("concrete", 8, 0.8);
        if (load_kind == 0)
            add_body(GAME_VEHICLE, D(1.2, 1, 3), D(0, 4.3, 0.5), D(0, 0, -0.3), mass);
        for (int i = 0; load_kind == 1 && i < 3; i++)
            add_body(GAME_BOX, splat(0.5), D(0, 3.5 + i, 0), splat(0), mass / 3);
        if (load_kind == 2)
            assert_ok(sunder_world_set_load(test.context, world_test.world, world_test.instance, 7,
                                            D(0, -G * mass, 0), D(1, 3, 1)));
        sunder_body_settings settings = sunder_body_settings_default();
        settings.mass = mass = load_kind < 3 ? mass : 5000;
        sunder_body_id walker =
            load_kind == 3 ? add_body(GAME_BOX, splat(0.5), D(0, 3.5, 1), D(0, 0, -0.2), 0)
            : load_kind == 4
                ? game_test.running->add_controller(game_test.running, V(0, 3.95f, 1), V(0, 0, -0.2f))
                : 0;
        if (walker)
            assert_ok(sunder_world_set_body(test.context, world_test.world, walker, &settings));
        run_steps(119);
        assert_close(extra_load().y, G * mass, 0.05);
        assert_ok(sunder_world_set_load(test.context, world_test.world, world_test.instance, 7, splat(0),
                                        splat(0)));
        run_steps(20);
        assert_true(world_test.broken_bonds == 0 &&
                    (load_kind == 2) == (fabs(extra_load().y) < 0.01 * G * mass));
    }
}

// A deck that is held at both ends has a moment of about P l / 8 there: over 220 kNm for the truck, and under
// 23 for the car. It bears s b t^2 / 6, which is 96 to 130.
TEST(a_light_bridge_bears_a_car_and_fails_under_a_truck)
{
    for (int i = 0; i < 4; i++) {
        bool is_truck = i < 3;
        double span = random_in(9, 12);
        start_game();
        add_bridge("wood", span, random_in(0.06, 0.07));
        for (int side = -1; side <= 1; side += 2)
            add_body(GAME_BOX, D(3, 1.5, 6), D(0, 1.5, side * (span / 2 + 6.05)), splat(0), 0);
        sunder_body_id vehicle = add_body(GAME_VEHICLE, D(1.1, 0.6, 2.2), D(0, 3.9, span / 2 + 2.5),
                                          D(0, 0, -random_in(3, 6)), is_truck ? 20000 : 1500);
        run_steps(240);
        assert_true(is_truck ? world_test.freed_mass > 0 && state_of(vehicle).position.y < 3
                             : world_test.freed_mass == 0 && state_of(vehicle).position.z < 0);
    }
}

// A cantilever of height h and thickness t has a stress of 3 rho a h^2 / t at its foot.
TEST(a_carriers_acceleration_is_a_load_but_a_lifts_jolt_is_not)
{
    for (int i = 0; i < 3; i++) {
        double limit = 0.4e6 * 0.2 / (3 * 1900 * 2 * 2), acceleration = i == 0   ? 0.3 * limit
                                                                        : i == 1 ? 3 * limit
                                                                                 : 0;
        start_game();
        sunder_prop_id deck = add_prop(SUNDER_MOTION_KINEMATIC, D(3, 0.1, 3), D(0, 0.9, 0), splat(0), 1);
        world_test.instance_desc.carrier = sunder_world_get_prop(world_test.world, deck, NULL);
        world_test.instance_desc.transform.position.y = 1;
        add_panel("brick", D(3, 2, 0.2), random_chunk_count(30, 150), SUNDER_ANCHOR_BOTTOM);
        for (int step = 0; step < 60; step++) {
            sunder_body_state moving = prop_state(deck);
            moving.velocity.z = (float)(i < 2 ? acceleration * step / 60 : step / 20 % 2 * 2);
            moving.awake = true;
            PHYSICS(set_state, world_test.instance_desc.carrier, &moving);
            run_steps(1);
        }
        assert_int_equal(world_test.broken_bonds > 0, i == 1);
    }
}

// Adds two storeys of 6 by 4 m, made of walls of 2 by 3 m. Returns the total mass.
static double add_house(void)
{
    sunder_instance_desc parts[32];
    uint32_t count = 0;
    add_asset(D(-1, 0, -0.06), D(1, 2.9, 0.06), random_chunk_count(15, 40), SUNDER_ANCHOR_BOTTOM, "brick");
    sunder_instance_desc wall = world_test.instance_desc;
    add_asset(D(-1, 2.9, -1.06), D(1, 3, 1.06), 8, 0, "wood");
    for (int storey = 0; storey < 2; storey++) {
        for (int i = 0; i < 10; i++) {
            parts[count] = wall;
            parts[count].transform.position = i < 6 ? D(2 * (i % 3) - 2, 3 * storey, i < 3 ? 2.06 : -2.06)
                                                    : D(i & 1 ? 2.94 : -2.94, 3 * storey, i & 2 ? 1 : -1);
            parts[count++].transform.rotation = unit_quat(D(0, i >= 6, 0), 1);
        }
        for (int i = 0; i < 6; i++) {
            parts[count] = world_test.instance_desc;
            parts[count++].transform.position = D(2 * (i % 3) - 2, 3 * storey, i < 3 ? 1.06 : -1.06);
        }
    }
    assert_ok(sunder_world_add_bonded(test.context, world_test.world, parts, count, 0.02, NULL));
    return 20 * (2 * 2.9 * 0.12 * 1900) + 12 * (2 * 0.1 * 2.12 * 550);
}

TEST(an_undercut_house_collapses_at_once_and_comes_to_rest)
{
    for (int has_snow = 0; has_snow < 2; has_snow++) {
        if (has_snow) {
            end_game();
            sunder_surface_desc surface = sunder_surface_desc_default();
            surface.size_x = surface.size_z = 30;
            surface.texel = 0.05f;
            assert_ok(sunder_snow_create(test.context, &game_test.snow));
            assert_ok(
                sunder_snow_add_surface(test.context, world_test.desc.snow = game_test.snow, &surface, NULL));
        }
        start_game();
        double mass = add_house();
        for (int i = 0; i < 8; i++)
            blast_at(i < 4 ? D(1.8 * i - 2.7, 1, 1.8) : D(i & 1 ? 2.7 : -2.7, 1, i & 2 ? 0.3 : -1.3), 1.6, 6);
        for (int step = 1;
             step <= 15 * 60 && (step < 30 || world_test.info->awake_count || world_test.info->busy_count);
             step++) {
            run_steps(1);
            assert_true(world_test.info->stress_work <= 4 * world_test.desc.stress_budget &&
                        (step != 30 || world_test.freed_mass > 0.7 * mass));
        }
        uint32_t broken = world_test.broken_bonds;
        for (int step = 0; step < 15 * 60; step++) {
            assert_true(world_test.info->awake_count == 0 && world_test.broken_bonds == broken);
            run_steps(1);
        }
    }
}

TEST(a_door_with_a_small_gap_is_bonded_and_a_distant_one_gets_a_warning)
{
    for (int far = 0; far < 2; far++) {
        start_game();
        add_asset(D(-1, 0, -0.1), D(0, 2, 0.1), 10, SUNDER_ANCHOR_BOTTOM, "brick");
        sunder_instance_desc parts[2] = {world_test.instance_desc};
        add_asset(D(far ? 0.3 : random_in(0.03, 0.15), 0.05, -0.02), D(1, 2, 0.02), 10, 0, "wood");
        parts[1] = world_test.instance_desc;
        assert_ok(sunder_world_add_bonded(test.context, world_test.world, parts, 2, 0.02, NULL));
        assert_true(world_test.info->awake_count == (uint32_t)far &&
                    part_test.warning_count == (uint32_t)far);
        assert_true(!far || strstr(part_test.warning, "instance 1 of the 2"));
    }
}

RUN_ON_EACH_BACKEND(set_up_game, tear_down_game)
