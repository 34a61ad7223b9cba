// Rays and bodies must not pass through structures, or catch on the seams between chunks.
#include "game_fixture.h"

static bool is_hit(dvec3 from, dvec3 reach)
{
    sunder_world_hit hit = sunder_world_hit_default();
    return sunder_world_cast_ray(world_test.world, from, reach, 0, &hit) && hit.instance;
}

TEST(no_ray_passes_an_unbroken_panel)
{
    for (int i = 0; i < 6; i++) {
        start_game();
        world_test.instance_desc.transform.position.y = 1;
        add_panel(i % 2 ? "glass" : "brick", D(3, 2, i % 2 ? random_in(0.003, 0.01) : random_in(0.1, 0.3)),
                  random_chunk_count(20, 400), i < 4 ? ALL_SIDES : 0);
        for (int k = 0; k < 3000; k++) {
            dvec3 direction = D(random_in(-0.5, 0.5), random_in(-0.5, 0.5), -1);
            assert_true(
                is_hit(sub(D(random_in(-1.4, 1.4), random_in(1.1, 2.9), 0), direction), scale(direction, 2)));
        }
    }
}

TEST(a_short_ray_meets_a_wide_ground_where_it_is)
{
    start_game();
    add_body(GAME_BOX, D(500, 1, 500), D(0, 4, 0), splat(0), 0);
    for (int i = 0; i < 500; i++) {
        dvec3 target = {0, 5, 0}, reach = {0, -0.04, 0};
        target.x = random_in(-490, 490);
        target.z = random_in(-490, 490);
        reach.x = random_in(-0.1, 0.1);
        sunder_world_hit hit = sunder_world_hit_default();
        assert_true(sunder_world_cast_ray(world_test.world, add_scaled(target, reach, -0.5), reach, 0, &hit));
        assert_near(hit.point.y, 5, 1e-4);
        assert_near(hit.normal.y, 1, 1e-5);
    }
}

TEST(a_ball_through_a_framed_pane_leaves_no_glass_in_its_way)
{
    for (int i = 0; i < 4; i++) {
        double radius = random_in(0.12, 0.25);
        start_game();
        test.desc.impact = &(dvec3){0, 0.7, 0};
        add_panel("glass", D(1, 1.4, 0.005), random_chunk_count(40, 150), ALL_SIDES);
        test.desc.impact = NULL;
        add_body(GAME_BALL, D(radius, radius, radius), D(0, 0.72, 0.6), D(0, 0, -9), 200);
        run_steps(150);
        for (int k = 0; k < 20; k++) {
            double x = random_in(-0.6, 0.6) * radius, y = random_in(-0.6, 0.6) * radius;
            assert_false(is_hit(D(x, 0.7 + y, 0.1), D(0, 0, -0.2)));
        }
        assert_true(is_hit(D(0.48, 0.02, 0.1), D(0, 0, -0.2)) || is_hit(D(-0.48, 1.38, 0.1), D(0, 0, -0.2)));
    }
}

// The chunks of the frame are concave, and their hulls cut into those of the pane.
TEST(no_ray_passes_a_pane_in_its_frame)
{
    start_game();
    shape_add_box(&test.model, V(-0.8f, 0.2f, -0.003f), V(0.8f, 1.8f, 0.003f));
    for (int i = 0; i < 5; i++) {
        float at = 0.4f * (float)i;
        shape_add_box(&test.model, V(at - 0.83f, 0.17f, -0.05f), V(at - 0.77f, 1.83f, 0.05f));
        shape_add_box(&test.model, V(-0.83f, at + 0.17f, -0.04f), V(0.83f, at + 0.23f, 0.04f));
    }
    sunder_mesh mesh = shape_mesh(&test.model);
    for (uint32_t i = 0; i < 3; i++) {
        test.desc.chunk_count = random_chunk_count(8, 80);
        assert_ok(sunder_fracture(test.context, &mesh, 1, &test.desc,
                                  &world_test.breakables[world_test.breakable_count]));
        world_test.asset_desc.breakable = world_test.breakables[world_test.breakable_count++];
        assert_ok(sunder_world_add_asset(test.context, world_test.world, &world_test.asset_desc,
                                         &world_test.instance_desc.asset));
        world_test.instance_desc.transform.position.x = 3 * i;
        add_instance();
        for (int k = 0; k < 3000; k++)
            assert_true(is_hit(D(3 * i + random_in(-0.8, 0.8), random_in(0.2, 1.8), 1), D(0, 0, -2)));
    }
}

TEST(no_pellet_crosses_a_wall)
{
    start_game();
    add_panel("concrete", D(4, 3, 0.2), random_chunk_count(30, 200), SUNDER_ANCHOR_BOTTOM);
    sunder_prop_id pellets[200];
    for (size_t i = 0; i < COUNT_OF(pellets); i++)
        pellets[i] =
            add_prop(SUNDER_MOTION_DYNAMIC, D(0.003, 0, 0), D(random_in(-1.9, 1.9), random_in(0.2, 2.9), 0.6),
                     D(0, 0, -random_in(30, 90)), 2.5e-4);
    run_steps(12);
    for (size_t i = 0; i < COUNT_OF(pellets); i++)
        assert_true(prop_state(pellets[i]).position.z > 0);
}

// Steps the world, and returns the ball's greatest height above a plane through the origin, less `radius`.
static double highest_hop(sunder_body_id ball, double radius, dvec3 normal, int steps)
{
    double highest = 0;
    while (steps-- > 0) {
        run_steps(1);
        highest = maximum(highest, dot(state_of(ball).position, normal) - radius);
    }
    return highest;
}

TEST(a_rolling_ball_feels_no_seams)
{
    for (int i = 0; i < 10; i++) {
        double radius = random_in(0.05, 0.4), speed = random_in(2, 12);
        start_game();
        add_panel("concrete", D(10, 0.3, 3), random_chunk_count(10, 300), SUNDER_ANCHOR_BOTTOM);
        dvec3 start = D(-4.5, 0.3 + radius, random_in(-1, 1)), velocity = D(speed, 0, 0);
        sunder_body_id ball =
            i % 2
                ? add_body(GAME_BALL, splat(radius), start, velocity, 1)
                : sunder_world_get_prop(world_test.world,
                                        add_prop(SUNDER_MOTION_DYNAMIC, D(radius, 0, 0), start, velocity, 1),
                                        NULL);
        assert_true(highest_hop(ball, radius + 0.3, unit_axis(1), (int)(60 * 9 / speed)) < 0.02);
    }
}

TEST(a_ball_stays_on_a_height_field)
{
    for (int i = 0; i < 3; i++) {
        double slope = random_in(0.2, 0.6), radius = random_in(0.15, 0.4);
        float heights[16 * 16];
        for (int k = 0; k < 16 * 16; k++)
            heights[k] = (float)(10 - slope * (k % 16));
        start_game();
        sunder_child field = {PHYSICS(create_height_field, heights, 16, 1), .rotation = QUAT_IDENTITY, 1};
        sunder_body_desc desc = sunder_body_desc_default();
        desc.children = &field;
        desc.child_count = 1;
        sunder_body_id hill = PHYSICS(create_body, &desc);
        dvec3 normal = normalize(D(slope, 1, 0)),
              start = add_scaled(D(1, 10 - slope, random_in(4, 10)), normal, radius);
        sunder_prop_id ball =
            add_prop(SUNDER_MOTION_DYNAMIC, D(radius, 0, 0), start, splat(0), random_in(1, 900));
        assert_true(highest_hop(sunder_world_get_prop(world_test.world, ball, NULL), dot(start, normal),
                                normal, 120) < 0.02);
        PHYSICS(destroy_body, hill);
    }
}

TEST(large_debris_stays_solid_and_wakes_and_only_crumbs_retire)
{
    world_test.desc.retire_seconds = 0.5;
    world_test.desc.max_awake = world_test.desc.max_pieces = 10;
    start_game();
    add_panel("brick", D(0.15, 0.15, 0.15), 20, SUNDER_ANCHOR_BOTTOM);
    world_test.instance_desc.transform.position.x = 5;
    add_panel("brick", D(2, 1, 0.3), 30, SUNDER_ANCHOR_BOTTOM);
    blast_at(D(2.5, 0, 0), 5, 0.5);
    run_to_rest(10);
    run_steps(120);
    assert_true(world_test.info->scenery_count >= 15 && world_test.info->asleep_count >= 30);
    for (uint32_t chunk = 0; chunk < 30; chunk++)
        assert_true(is_hit(add(chunk_position(chunk), D(0, 3, 0)), D(0, -3, 0)));
    double moved = 0;
    for (uint32_t chunk = 0; chunk < 30; chunk++)
        moved += chunk_position(chunk).z / 30;
    add_body(GAME_BOX, D(3, 0.5, 0.5), D(5, 0.51, 3), D(0, 0, -4), 0);
    run_steps(90);
    for (uint32_t chunk = 0; chunk < 30; chunk++)
        moved -= chunk_position(chunk).z / 30;
    assert_true(moved > 2);
}

TEST(a_heavy_slab_rests_on_light_rubble)
{
    for (int i = 0; i < 4; i++) {
        double edge = random_in(0.07, 0.2), thickness = random_in(0.2, 0.5);
        start_game();
        add_asset(D(-edge / 2, 0, -edge / 2), D(edge / 2, edge, edge / 2), 1, 0, "concrete");
        for (int k = 0; k < 4; k++) {
            world_test.instance_desc.transform.position = D(k & 1 ? 0.8 : -0.8, 0, k & 2 ? 0.8 : -0.8);
            add_instance();
        }
        dvec3 half = D(1, thickness / 2, 1), at = D(0, edge + thickness / 2 + 0.02, 0);
        sunder_body_id slab = sunder_world_get_prop(
            world_test.world, add_prop(SUNDER_MOTION_DYNAMIC, half, at, splat(0), 4 * thickness * 2400),
            NULL);
        run_steps(180);
        // An engine's defaults let each contact sink in by 2 cm.
        assert_near(state_of(slab).position.y - half.y, edge, 0.045);
    }
}

TEST(an_engine_at_its_capacity_loses_no_piece_and_warns)
{
    for (int i = 0; i < 2; i++) {
        game_test.limits = i ? (game_limits){4096, 300} : (game_limits){60, 4096};
        start_game();
        test.desc.pattern = SUNDER_PATTERN_UNIFORM;
        add_panel("concrete", D(3, 2, 1), 250, SUNDER_ANCHOR_BOTTOM);
        blast_at(D(0, 0, 0), 5, 2);
        run_steps(300);
        for (uint32_t chunk = 0; chunk < sunder_breakable_get_info(world_test.breakable)->chunk_count;
             chunk++)
            assert_true(chunk_position(chunk).y > 0 && chunk_position(chunk).y < 2);
        // Bullet has no such limits.
        assert_true(strcmp(world_test.backend, "bullet") == 0 ||
                    strstr(part_test.warning, i ? "contacts" : "bodies"));
    }
}

// Rubble has chips that are hundreds of times lighter than its blocks.
TEST(falling_rubble_buries_no_chip)
{
    for (int i = 0; i < 2; i++) {
        start_game();
        add_panel("concrete", D(3, 2, 1), 250, SUNDER_ANCHOR_BOTTOM);
        blast_at(D(0, 0, 0), 5, 2);
        run_steps(300);
        // An engine's defaults let each contact sink in by 2 cm.
        for (uint32_t chunk = 0; chunk < sunder_breakable_get_info(world_test.breakable)->chunk_count;
             chunk++)
            assert_true(chunk_position(chunk).y > -0.03);
    }
}

RUN_ON_EACH_BACKEND(set_up_game, tear_down_game)
