// Bullets, explosions and rays.
#include "game_fixture.h"

static const sunder_shot_info *fire_shot(sunder_shot shot, dvec3 from, dvec3 to)
{
    shot.from = from;
    shot.to = to;
    assert_ok(sunder_world_bullet(test.context, world_test.world, &shot));
    return sunder_world_get_shot_info(world_test.world);
}

// Fires a preset round along -Z through a point.
static const sunder_shot_info *fire(const char *round, dvec3 through)
{
    sunder_shot shot = sunder_shot_default();
    assert_ok(sunder_shot_preset(test.context, round, &shot));
    return fire_shot(shot, add(through, D(0, 0, 5)), sub(through, D(0, 0, 5)));
}

static bool is_open(dvec3 through)
{
    sunder_world_hit hit = sunder_world_hit_default();
    return !sunder_world_cast_ray(world_test.world, add(through, D(0, 0, 1)), D(0, 0, -2),
                                  SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_DEBRIS), &hit);
}

static void explode(dvec3 centre, double charge)
{
    assert_ok(sunder_world_explode(test.context, world_test.world, centre, charge, 3));
}

TEST(a_rifle_round_holes_a_pane_passes_a_door_and_stops_in_brick)
{
    static const struct {
        const char *material;
        double thinnest, thickest, least_speed_fraction;
    } TARGETS[] = {{"glass", 0.004, 0.006, 0.9}, {"wood", 0.02, 0.05, 0.8}, {"brick", 0.23, 0.35, 0}};
    for (int i = 0; i < 18; i++) {
        double thickness = random_in(TARGETS[i % 3].thinnest, TARGETS[i % 3].thickest);
        start_game();
        add_panel(TARGETS[i % 3].material, D(2, 2, thickness), random_chunk_count(1, 1000), ALL_SIDES);
        dvec3 spot = D(random_in(-0.8, 0.8), random_in(0.2, 1.8), 0);
        const sunder_shot_info flight = *fire("rifle", spot);
        const sunder_penetration layer = *flight.penetrations;
        assert_true(flight.penetration_count == 1 && layer.instance == world_test.instance &&
                    layer.entry_normal.z > 0.999);
        assert_string_equal(layer.material->name, TARGETS[i % 3].material);
        assert_near(layer.entry.z, thickness / 2, 1e-5);
        run_steps(1);
        assert_true(world_test.info->events->kind == SUNDER_EVENT_BULLET_HIT &&
                    world_test.info->events->material == layer.material);
        run_steps(20);
        assert_true(world_test.freed_mass > 0 && world_test.freed_mass < 1 && is_open(spot) == (i % 3 < 2));
        if (i % 3 < 2)
            assert_true(flight.exit_speed > TARGETS[i % 3].least_speed_fraction * 940 &&
                        flight.exit_speed < 940 && fabs(layer.exit.z + thickness / 2) < 1e-5 &&
                        layer.exit_normal.z < -0.999);
        else
            assert_true(flight.exit_speed == 0 && flight.end.z > -thickness / 2);
    }
}

TEST(a_rifle_round_opens_a_hole_in_the_very_groove_between_two_boards)
{
    for (int i = 0; i < 6; i++) {
        start_game();
        test.model.count = 0;
        add_grooved_panel((double[]){-0.4, -0.2, 0, 0.2, 0.4}, 5, 2, random_in(0.02, 0.05));
        add_model_asset(random_chunk_count(8, 60), ALL_SIDES, "wood");
        add_instance();
        dvec3 spot = D(0, random_in(0.2, 1.8), 0);
        assert_int_equal(fire("rifle", spot)->penetration_count, 1);
        run_steps(3);
        assert_true(is_open(spot) && world_test.freed_mass > 0 && world_test.freed_mass < 0.1);
    }
}

// Shot 14 of Forrestal, Altman, Cargile and Hanchak (1994) went 173 mm deep.
TEST(a_hard_projectile_goes_as_deep_as_was_measured)
{
    start_game();
    sunder_material concrete = sunder_material_default();
    concrete.compressive_strength = 35.2e6f;
    concrete.density = 2370;
    sunder_body_settings settings = sunder_body_settings_default();
    settings.material = &concrete;
    assert_ok(sunder_world_set_body(test.context, world_test.world,
                                    add_body(GAME_BOX, splat(1), D(0, 1, -1), splat(0), 0), &settings));
    sunder_shot shot = sunder_shot_default();
    shot.mass = 0.906;
    shot.speed = 277;
    shot.calibre = 0.0269;
    shot.expansion = 1;
    assert_close(-fire_shot(shot, D(0, 1, 3), D(0, 1, -3))->end.z, 0.173, 0.1);
}

TEST(a_bullet_reports_each_thing_in_turn_and_pushes_what_stops_it)
{
    start_game();
    add_panel("wood", D(2, 2, 0.03), 20, ALL_SIDES);
    sunder_character_id shooter = add_character(D(0, 0, 3)), target = add_character(D(0, 0, -1));
    sunder_body_id crate = add_body(GAME_BOX, D(0.3, 0.8, 0.3), D(0, 1.3, -3), splat(0), 10);
    sunder_shot shot = sunder_shot_default();
    shot.ignored_character = shooter;
    const sunder_shot_info *flight = fire_shot(shot, D(0, 1.3, 5), D(0, 1.3, -5));
    const sunder_penetration *last = &flight->penetrations[flight->penetration_count - 1];
    assert_true(flight->penetration_count >= 3 && flight->penetrations[0].instance == world_test.instance &&
                flight->penetrations[1].character == target);
    assert_true(flight->penetrations[1].bone != SUNDER_NONE && last->body == crate &&
                flight->exit_speed == 0);
    assert_close(-state_of(crate).velocity.z * 10, shot.mass * last->entry_speed, 1e-3);

    sunder_ray ray = sunder_ray_default();
    ray.from = D(0, 1.3, 2);
    ray.to = D(0, 1.3, -5);
    ray.ignored_character = target;
    const sunder_ray_info *found = sunder_world_list_hits(test.context, world_test.world, &ray);
    assert_true(found->hit_count == 2 && found->hits[0].material && found->hits[1].body == crate);
    ray.ignored_body = crate;
    assert_int_equal(sunder_world_list_hits(test.context, world_test.world, &ray)->hit_count, 1);
    assert_refused(sunder_world_bullet(test.context, world_test.world, &shot), SUNDER_INVALID_ARGUMENT,
                   "same point");
    assert_refused(sunder_shot_preset(test.context, "rocket", &shot), SUNDER_INVALID_ARGUMENT,
                   "pistol, rifle and heavy");
    assert_refused(sunder_world_explode(test.context, world_test.world, splat(0), 0, 0),
                   SUNDER_INVALID_ARGUMENT, "charge");
}

TEST(a_grenade_blows_out_glass_and_leaves_concrete_whole)
{
    for (int i = 0; i < 10; i++) {
        dvec3 size = i % 2 ? D(random_in(2, 5), random_in(2, 4), random_in(0.3, 0.4))
                           : D(random_in(0.8, 1.5), random_in(1, 1.5), random_in(0.004, 0.008));
        start_game();
        add_panel(i % 2 ? "concrete" : "glass", size, random_chunk_count(1, 500),
                  i % 2 ? SUNDER_ANCHOR_BOTTOM : ALL_SIDES);
        explode(D(0, i < 4 ? 0 : 0.6, 1.5), 0.2);
        run_steps(10);
        assert_true(i % 2 ? world_test.broken_bonds == 0
                          : world_test.freed_mass > 0.7 * size.x * size.y * size.z * 2500);
    }
}

TEST(five_kilograms_hole_a_wall_and_leave_it_standing)
{
    for (int i = 0; i < 10; i++) {
        dvec3 size = D(random_in(4, 6), random_in(3, 4), 0.25),
              spot = D(random_in(-0.5, 0.5), random_in(1, 1.5), 0);
        start_game();
        add_panel(i % 2 ? "brick" : "concrete", size, random_chunk_count(i < 2 ? 1 : 20, i < 2 ? 10 : 800),
                  SUNDER_ANCHOR_BOTTOM);
        explode(add(spot, D(0, 0, 0.125 + random_in(0, 0.3))), 5);
        run_steps(60);
        assert_true(is_open(spot) && world_test.freed_mass > 30 &&
                    world_test.freed_mass < 0.25 * size.x * size.y * size.z * 1900);
    }
}

// Kingery and Bulmash give a reflected impulse of 269.6 Pa s/kg^(1/3) at 2.565 m/kg^(1/3), and 125.6 at 5.
TEST(an_explosion_throws_bodies_by_their_area_unless_they_have_cover)
{
    start_game();
    add_body(GAME_BOX, D(3, 2, 0.1), D(0, 2, -1), splat(0), 0);
    world_test.instance_desc.transform.position.z = -2;
    add_panel("glass", D(1, 2, 0.004), 20, ALL_SIDES);
    double charge = random_in(0.5, 8), root = cbrt(charge);
    sunder_body_id near = add_body(GAME_BOX, splat(0.05), D(2.565 * root, 1, 0), splat(0), 1),
                   far = add_body(GAME_BOX, splat(0.1), D(0, 1, 5 * root), splat(0), 2),
                   hidden = add_body(GAME_BOX, splat(0.05), D(1, 1, -1.5), splat(0), 1);
    sunder_character_id standing = add_character(D(-1.5, 0, 0)), fallen = add_character(D(-1, 0, 1));
    assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, fallen, true));
    explode(D(0, 1, 0), charge);
    assert_close(state_of(near).velocity.x, 269.6 * root * 0.01, 0.03);
    assert_close(state_of(far).velocity.z, 125.6 * root * 0.04 / 2, 0.03);
    assert_near(length(to_dvec3(state_of(hidden).velocity)), 0, 0);
    run_steps(1);
    assert_true(world_test.broken_bonds == 0 && world_test.info->collisions->character == standing &&
                world_test.info->collisions->knockback.x < -1);
    assert_true(state_of(sunder_world_get_character(world_test.world, fallen)->bodies[0]).velocity.x < -1);
}

RUN_ON_EACH_BACKEND(set_up_game, tear_down_game)
