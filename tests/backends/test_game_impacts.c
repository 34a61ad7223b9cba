// What people, cars and falling things break.
#include "game_fixture.h"

static void drive(sunder_body_id body, dvec3 velocity, int steps)
{
    while (steps-- > 0) {
        sunder_body_state state = state_of(body);
        state.velocity = (sunder_vec3){(float)velocity.x, state.velocity.y, (float)velocity.z};
        state.awake = true;
        PHYSICS(set_state, body, &state);
        run_steps(1);
    }
}

// Runs a person at the panel, and returns the final Z. `motion` is 0 for a coasting body, 1 for a driven one,
// 2 for a kinematic one and 3 for a character controller.
static double run_at_panel(int motion, double speed)
{
    dvec3 start = D(random_in(-0.3, 0.3), 0.92, 1), velocity = D(0, 0, -speed);
    sunder_body_id person =
        motion == 3 ? game_test.running->add_controller(game_test.running, to_vec3(start), to_vec3(velocity))
                    : add_body(GAME_PERSON, splat(0), start, velocity, motion == 2 ? 0 : random_in(60, 100));
    if (motion == 1)
        drive(person, velocity, 90);
    else
        run_steps(90);
    return state_of(person).position.z;
}

TEST(a_person_breaks_no_brick_wall_with_any_kind_of_body)
{
    for (int i = 0; i < 12; i++) {
        start_game();
        add_panel("brick", D(random_in(2, 5), random_in(2, 3.5), random_in(0.2, 0.3)),
                  random_chunk_count(10, 500), SUNDER_ANCHOR_BOTTOM);
        double end = run_at_panel(i % 4, i < 4 ? 7 : random_in(2, 7));
        assert_int_equal(world_test.broken_bonds, 0);
        assert_true(i % 4 == 2 || end > 0.3);
    }
}

TEST(a_person_sprints_through_a_pane_but_does_not_walk_through)
{
    for (int i = 0; i < 44; i++) {
        bool sprints = i < 40;
        start_game();
        add_panel("glass", D(random_in(1.4, 3), random_in(2.1, 3), random_in(0.004, 0.005)),
                  random_chunk_count(i < 16 ? 1 : 20, i < 16 ? 20 : 300), ALL_SIDES);
        double end = run_at_panel(i % 4, sprints ? 7 : 1.3);
        assert_true(sprints ? world_test.freed_mass > 1 && end < -0.3
                            : world_test.freed_mass == 0 && (i % 4 == 2 || end > 0));
    }
}

// Adds a panel of an even number of boards to the model, so that a groove runs up its middle at x = 0.
static void add_boards(double width, uint32_t count, double height, double thickness)
{
    double lines[32];
    for (uint32_t i = 0; i <= count; i++)
        lines[i] = width * i / count - width / 2;
    add_grooved_panel(lines, count + 1, height, thickness);
}

// Adds a hollow crate of 0.8 m on the origin: thin sides, with two battens over the front and the back.
static void add_crate(uint32_t anchors, bool has_grooves)
{
    test.model.count = 0;
    for (int side = 0; side < 2; side++) {
        double at = side ? 0.388 : -0.4, batten = side ? 0.4 : -0.43;
        add_box(-0.4, 0.788 * side, -0.4, 0.4, 0.788 * side + 0.012, 0.4);
        uint32_t first = test.model.count;
        if (has_grooves) {
            add_boards(0.776, 4, 0.8, 0.012);
            move_vertices(first, D(0.4, 0.4, at), unit_quat(D(0, 0, 1), 1));
        } else {
            add_box(-0.4, 0.012, at, 0.4, 0.788, at + 0.012);
        }
        add_box(at, 0.012, -0.388, at + 0.012, 0.788, 0.388);
        add_box(-0.4, 0.1, batten, 0.4, 0.2, batten + 0.03);
        add_box(-0.4, 0.45, batten, 0.4, 0.55, batten + 0.03);
    }
    add_model_asset(50, anchors, "wood");
    add_instance();
}

// The ball has 3.4 kJ. A nail pulls out with some 10 J, and a thin board snaps with less than 100 J.
TEST(an_iron_ball_bursts_a_crate_at_a_batten_or_between_and_a_slow_one_does_not)
{
    for (int i = 0; i < 6; i++) {
        bool is_fast = i < 4;
        start_game();
        add_crate(i % 2 ? SUNDER_ANCHOR_BOTTOM : 0, false);
        sunder_body_id ball = add_body(GAME_BALL, splat(0.08), D(0.05, i & 2 ? 0.5 : 0.33, 0.8),
                                       D(0, 0, is_fast ? -20 : -1.2), 17);
        run_steps(20);
        assert_true(is_fast ? world_test.broken_bonds > 40 && state_of(ball).position.z < -0.4
                            : world_test.broken_bonds == 0);
    }
}

// The ball has 12 J. On a seam it meets two boards, which have more nails than one and not fewer.
TEST(a_slow_ball_pulls_no_boards_off_a_crate_wherever_it_meets_their_grooves)
{
    for (int i = 0; i < 12; i++) {
        start_game();
        test.desc.seed = random_bits(&game_test.rng);
        add_crate(i % 2 ? SUNDER_ANCHOR_BOTTOM : 0, i < 8);
        dvec3 start = D(random_in(-0.3, 0.3), i < 4 ? 0.4 : random_in(0.15, 0.7), 0.52);
        add_body(GAME_BALL, splat(0.08), start, D(0, 0, -1.2), 17);
        run_steps(8);
        assert_int_equal(world_test.broken_bonds, 0);
    }
}

// Drops 100 kg at 7 m/s on a floor, and returns whether the person ends up standing on it.
static bool lands_on_wooden_floor(dvec3 size, uint32_t chunks)
{
    start_game();
    world_test.instance_desc.transform.position.y = 2;
    add_panel("wood", size, chunks, SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT);
    sunder_body_id person = add_body(GAME_PERSON, splat(0), D(0, 3.1, 0), D(0, -6.8, 0), 100);
    run_steps(90);
    return state_of(person).position.y > 2.8;
}

// The person has no friction, so a sideways push from a seam would slide them off the floor.
TEST(a_person_lands_on_a_wooden_floor_without_harm_and_stays_on_it)
{
    for (int i = 0; i < 24; i++) {
        dvec3 size = D(random_in(2, 4), random_in(0.025, 0.06), random_in(2, 4));
        assert_true(lands_on_wooden_floor(size, random_chunk_count(10, 300)) && world_test.broken_bonds == 0);
    }
}

// The ball has 1,000 J, and a shard's bonds take less than 1 J. Most shards are smaller than the ball.
TEST(a_ball_never_passes_between_the_shards_of_a_pane_unnoticed)
{
    for (int i = 0; i < 24; i++) {
        start_game();
        test.model.count = 0;
        test.desc.seed = random_bits(&game_test.rng);
        add_box(-0.6, 0, -0.0025, 0.6, 1.2, 0.0025);
        add_model_asset(60, SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT, "glass");
        add_instance();
        double x = random_in(-0.3, 0.3), y = random_in(0.4, 0.9);
        add_body(GAME_BALL, splat(0.15), D(x, y, random_in(0.4, 0.46)), D(0, 0, -10), 20);
        run_steps(6);
        assert_true(world_test.broken_bonds > 0);
    }
}

// Of the last asset's bonds that face along Z, the Z of the one nearest to its middle.
static double nearest_seam_z(void)
{
    double z = INFINITY;
    const sunder_bond *bond;
    for (uint32_t i = 0; (bond = sunder_breakable_get_bond(world_test.breakable, i)); i++)
        if (fabsf(bond->normal.z) > 0.9999f && fabs(bond->centroid.z) < fabs(z))
            z = bond->centroid.z;
    return z;
}

// Each floor has a seam right under the person, and every other one a groove. The capsule sinks in by up to
// 0.12 m in a step, so the edge of a groove can lean its normal by half the groove's width over 0.18 m. The
// engines round off each hull by another few millimetres.
TEST(a_person_who_lands_on_a_seam_or_a_groove_is_not_thrown_aside)
{
    for (int i = 0; i < 16; i++) {
        double thickness = random_in(0.025, 0.05), half_groove = i % 2 ? thickness / 5 : 0;
        uint32_t chunks = random_chunk_count(16, 150);
        start_game();
        world_test.instance_desc.transform.position.y = 2;
        test.model.count = 0;
        if (i % 2)
            add_boards(1.92, 12, 3, thickness);
        else
            add_box(-0.96, 0, 0, 0.96, 3, thickness);
        move_vertices(0, D(-1.5, 0, 0), unit_quat(splat(-1), 1));
        test.desc.seed = random_bits(&game_test.rng);
        add_model_asset(chunks, SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT, "wood");
        add_instance();
        dvec3 start = D(0, 3.1, nearest_seam_z());
        sunder_body_id person = add_body(GAME_PERSON, splat(0), start, D(0, -6.8, 0), 100);
        for (int step = 0; step < 15; step++) {
            run_steps(1);
            assert_true(state_of(person).position.y > 2.9 + thickness - 0.125);
        }
        sunder_vec3 velocity = state_of(person).velocity;
        assert_true(fabsf(velocity.x) < 7.2 * 0.005 / 0.18 &&
                    fabsf(velocity.z) < 7.2 * (half_groove + 0.005) / 0.18);
        assert_int_equal(world_test.broken_bonds, 0);
    }
}

// By beam theory 100 kg stresses these floors to under a fifth of their strength. Fine chunks have slivers.
TEST(a_person_cracks_no_sliver_in_a_thin_wide_floor)
{
    for (int i = 0; i < 40; i++) {
        dvec3 size = D(random_in(3.5, 4), random_in(0.025, 0.037), random_in(2, 4));
        assert_true(lands_on_wooden_floor(size, random_chunk_count(200, 300)) &&
                    world_test.broken_bonds == 0);
    }
}

// By momentum alone, 20 kg of glass takes 1.3% of its speed.
TEST(a_car_keeps_its_speed_through_a_pane_and_a_kinematic_one_breaks_it_too)
{
    for (int i = 0; i < 8; i++) {
        start_game();
        add_panel("glass", D(random_in(1, 3), random_in(1.2, 2.5), random_in(0.004, 0.006)),
                  random_chunk_count(i < 4 ? 1 : 20, i < 4 ? 20 : 300), ALL_SIDES);
        sunder_body_id car =
            i % 2 ? add_car(0, 50 * KMH, 1500)
                  : add_body(GAME_BOX, D(0.9, 0.55, 2.1), D(0, 0.85, 2.6), D(0, 0, -50 * KMH), 0);
        run_steps(20);
        assert_true(world_test.freed_mass > 5 && -state_of(car).velocity.z > 0.95 * 50 * KMH);
    }
}

TEST(a_car_shares_its_momentum_with_a_pedestrian)
{
    for (int i = 0; i < 4; i++) {
        double mass = random_in(1200, 3000);
        start_game();
        sunder_character_id pedestrian = add_character(D(random_in(-0.5, 0.5), 0, 0));
        sunder_body_id car = add_car(0.3, 50 * KMH, mass);
        for (int step = 0; step < 20 && !world_test.info->collision_count; step++)
            run_steps(1);
        assert_true(world_test.info->collision_count > 0 &&
                    -world_test.info->collisions->knockback.z > 0.7 * 50 * KMH);
        assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, pedestrian, i % 2));
        run_steps(15);
        assert_near(-state_of(car).velocity.z, 50 * KMH * mass / (mass + 75), 0.04 * 50 * KMH);
    }
}

TEST(a_character_barely_moves_a_heavy_body_and_ignores_its_own_capsule)
{
    start_game();
    sunder_body_id crate = add_body(GAME_BOX, splat(0.8), D(5, 0.8, 1.5), splat(0), 1500),
                   capsule = add_body(GAME_PERSON, splat(0), D(0, 0.9, 0), splat(0), 80);
    sunder_character_id player = add_character(splat(0)), walker = add_character(D(5, 0, 0));
    const sunder_matrix *rest = BONES(part_test.parts[0])->rest_matrices;
    for (int step = 1; step <= 60; step++) {
        transform at = translation(D(5, 0, 1.5 * step / 60));
        assert_ok(sunder_world_pose_character(test.context, world_test.world, walker, &at, rest, false));
        run_steps(1);
    }
    // The crate has no friction, and keeps the velocity of one inelastic collision.
    assert_near(state_of(crate).velocity.z, 1.5 * 75 / 1575, 0.04);
    assert_at(state_of(capsule).position, D(0, 0.9, 0), 0.05);
    sunder_world_hit hit = sunder_world_hit_default();
    assert_true(sunder_world_cast_ray(world_test.world, D(0, 1.3, 3), D(0, 0, -6), 0, &hit) &&
                hit.character == player);
}

typedef struct crash {
    double speed, freed_mass;
} crash;

static crash crash_into_wall(uint64_t seed, dvec3 size, uint32_t chunks, double speed)
{
    start_game();
    game_test.rng.state = seed;
    add_panel("brick", size, chunks, SUNDER_ANCHOR_BOTTOM);
    sunder_body_id car = add_car(size.z / 2, speed, 1500);
    run_steps((int)(60 * 0.5 / speed) + 15);
    crash result = {maximum(-state_of(car).velocity.z, 0), 0};
    run_steps(45);
    result.freed_mass = world_test.freed_mass;
    return result;
}

TEST(a_faster_car_breaks_no_less_and_the_chunk_count_hardly_matters)
{
    static const double SPEEDS[] = {5, 15, 30, 50, 75, 100};
    for (int wall = 0; wall < 2; wall++) {
        dvec3 size =
            D(random_in(4, 6), random_in(2.5, 3), wall ? random_in(0.2, 0.3) : random_in(0.11, 0.15));
        uint64_t seed = random_bits(&game_test.rng);
        crash before[2] = {{0, 0}, {0, 0}};
        for (size_t i = 0; i < COUNT_OF(SPEEDS); i++) {
            for (int fine = 0; fine < 2; fine++) {
                crash now = crash_into_wall(seed, size, fine ? 500 : 50, SPEEDS[i] * KMH);
                assert_true(now.speed > before[fine].speed - 0.5 * KMH &&
                            now.freed_mass >= 0.75 * before[fine].freed_mass);
                before[fine] = now;
            }
            assert_near(before[0].speed, before[1].speed, 10 * KMH);
        }
        // At 100 km/h the bonds hardly count beside the mass that is in its way, down to the ground.
        assert_near(before[0].speed, 100 * KMH * 1500 / (1500 + 1.15 * 1.8 * 1.4 * size.z * 1900), 10 * KMH);
    }
}

// Just above the speed that breaks through, the car is slow and the pieces are heavy.
TEST(pieces_that_wedge_in_the_hole_do_not_stop_a_car)
{
    for (int i = 0; i < 24; i++) {
        dvec3 size = D(random_in(4, 6), random_in(2.5, 3), random_in(0.25, 0.27));
        assert_true(crash_into_wall(random_bits(&game_test.rng), size, 50, 30 * KMH).speed > 3 * KMH);
    }
}

TEST(a_car_that_rises_on_its_springs_makes_the_same_hole)
{
    for (int wall = 0; wall < 4; wall++) {
        uint64_t seed = random_bits(&game_test.rng);
        double freed[2];
        for (int rises = 0; rises < 2; rises++) {
            start_game();
            game_test.rng.state = seed;
            add_panel("brick", D(5, 3, 0.12), 500, SUNDER_ANCHOR_BOTTOM);
            add_body(GAME_VEHICLE, D(0.9, 0.55, 2.1), D(0, 0.85, 2.2), D(0, 0.4 * rises, -15 * KMH), 1500);
            run_steps(6);
            freed[rises] = world_test.freed_mass;
        }
        assert_close(freed[1], freed[0], 0.05);
    }
}

// Its whole traction would snap this wall, but it moves along the wall and not into it.
TEST(a_car_that_grazes_a_thin_wall_leaves_it_standing)
{
    for (int i = 0; i < 12; i++) {
        start_game();
        add_panel("brick", D(0.11, 2.5, 2), 40, SUNDER_ANCHOR_BOTTOM);
        dvec3 velocity = D(-0.1, 0, -3);
        drive(add_body(GAME_VEHICLE, D(0.9, 0.55, 2.1), D(0.96 + 0.002 * i, 0.85, 1), velocity, 1500),
              velocity, 40);
        assert_true(world_test.freed_mass == 0);
    }
}

TEST(a_ball_and_its_plug_keep_momentum_and_gain_no_energy)
{
    for (int i = 0; i < 6; i++) {
        double mass = random_in(100, 600), speed = random_in(15, 25), momentum = 0, energy = 0;
        start_game();
        add_panel("brick", D(4, 4, random_in(0.1, 0.25)), random_chunk_count(50, 500), ALL_SIDES);
        sunder_body_id ball =
            add_body(GAME_BALL, splat(random_in(0.25, 0.4)), D(0, 2, 1), D(0, 0, -speed), mass);
        for (int step = 0; step < 10 && !world_test.broken_bonds; step++)
            run_steps(1);
        for (uint32_t k = 0; k < world_test.info->event_count; k++) {
            const sunder_world_event *event = &world_test.info->events[k];
            momentum -= event->kind == SUNDER_EVENT_ISLAND_FREED ? event->mass * event->velocity.z : 0;
            energy += event->kind == SUNDER_EVENT_ISLAND_FREED
                          ? event->mass * length_squared(to_dvec3(event->velocity)) / 2
                          : 0;
        }
        double left = -state_of(ball).velocity.z;
        assert_true(left > 0.3 * speed && mass * square(left) / 2 + energy < mass * square(speed) / 2);
        // The rim passes the rest to the ground.
        assert_true(mass * left + momentum <= 1.001 * mass * speed &&
                    mass * left + momentum > 0.75 * mass * speed);
    }
}

TEST(a_block_that_falls_far_scatters_and_one_that_is_set_down_stays_whole)
{
    for (int i = 0; i < 6; i++) {
        double edge = random_in(0.5, 2), height = i < 4 ? 30 : 0.1;
        uint32_t landings = 0;
        start_game();
        world_test.instance_desc.transform.position.y = height;
        add_panel(i % 2 ? "brick" : "concrete", splat(edge), random_chunk_count(20, 120), 0);
        for (int step = 0; step < 270; step++) {
            run_steps(1);
            for (uint32_t k = 0; k < world_test.info->event_count; k++) {
                const sunder_world_event *event = &world_test.info->events[k];
                if (event->kind == SUNDER_EVENT_DEBRIS_LANDED && !landings++)
                    assert_true(event->normal.y > 0.99 &&
                                fabs(event->velocity.y + sqrt(2 * G * height)) < 0.5 &&
                                event->material->density > 1800);
            }
        }
        box spread = empty_box();
        for (uint32_t chunk = 0; chunk < sunder_breakable_get_info(world_test.breakable)->chunk_count;
             chunk++)
            spread = box_including(spread, chunk_position(chunk));
        assert_true(landings > 0);
        assert_true(i < 4 ? box_extent(spread).x * box_extent(spread).z > 4 * square(edge)
                          : world_test.broken_bonds == 0);
    }
}

TEST(a_bodys_settings_change_what_it_does)
{
    for (int i = 0; i < 5; i++) {
        start_game();
        add_panel(i < 2 ? "brick" : "glass", D(3, 3, i < 2 ? 0.11 : 0.004), 80, ALL_SIDES);
        sunder_body_id person =
            add_body(GAME_PERSON, splat(0), D(0, 0.92, 1), D(0, 0, -7), i == 1 ? 400 : 80);
        sunder_body_settings settings = sunder_body_settings_default();
        settings.damage_scale = i == 0 ? 50 : i == 2 ? 0 : 1;
        settings.stiffness = i == 1 ? 1e9 : 0;
        settings.threshold = i == 3 ? 8 : 0;
        settings.channel = SUNDER_CHANNEL_USER;
        settings.ignores = i == 4 ? SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_STRUCTURE) : 0;
        assert_ok(sunder_world_set_body(test.context, world_test.world, person, &settings));
        run_steps(40);
        assert_int_equal(world_test.broken_bonds > 0, i < 2);
        assert_true(i < 2 || (state_of(person).position.z < 0) == (i == 4));
        settings.stiffness = -1;
        assert_refused(sunder_world_set_body(test.context, world_test.world, person, &settings),
                       SUNDER_INVALID_ARGUMENT, "stiffness");
        assert_ok(sunder_world_set_body(test.context, world_test.world, person, NULL));
    }
}

RUN_ON_EACH_BACKEND(set_up_game, tear_down_game)
