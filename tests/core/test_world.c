// Structures in a world, on each physics backend.
#include "world_fixture.h"

static void cut_at(double height)
{
    sunder_damage cut = sunder_damage_default();
    cut.kind = SUNDER_DAMAGE_PLANE;
    cut.point.y = height;
    cut.normal.y = 1;
    assert_ok(sunder_world_damage(test.context, world_test.world, 0, &cut));
}

static sunder_island island_at(uint32_t chunk)
{
    const sunder_instance_info *info = sunder_world_get_instance(world_test.world, world_test.instance);
    sunder_island island = sunder_island_default();
    assert_true(sunder_structure_get_island(
        info->structure, sunder_structure_island_of(info->structure, info->first_chunk + chunk), &island));
    return island;
}

TEST(an_untouched_wall_does_not_move_or_work)
{
    world_test.instance_desc.transform = (transform){{3, 0, -2}, unit_quat(D(0, 0.3, 0), 1), 2.5};
    add_wall(120, "concrete");
    run_steps(3600);
    for (uint32_t i = 0; i < 100; i++)
        assert_near(length(sub(chunk_position(i),
                               transform_point(&world_test.instance_desc.transform,
                                               sunder_breakable_get_chunk(world_test.breakable, i)->centre))),
                    0, 1e-6);
    assert_true(world_test.info->awake_count + world_test.info->busy_count + world_test.broken_bonds == 0);
    assert_close(island_at(0).mass, 2400 * 4 * 3 * 0.3 * pow(2.5, 3), 1e-5);
    sunder_world_hit hit = sunder_world_hit_default();
    assert_true(sunder_world_cast_ray(world_test.world, D(3, 7, 10), D(0, 0, -20), 0, &hit) &&
                hit.instance == world_test.instance);
    assert_true(boxes_overlap(chunk_box(hit.chunk), (box){hit.point, hit.point}));
}

TEST(a_blast_throws_what_is_inside_and_all_comes_to_rest)
{
    add_wall(120, "concrete");
    blast_at(D(0, 0.8, 0), 2.3, 7);
    run_steps(1);
    assert_true(world_test.info->event_count > 0 && world_test.info->events[0].tag == 7 &&
                world_test.info->events[0].instance == world_test.instance);
    uint32_t inside = 0, thrown = 0;
    assert_true(run_to_rest(10) < 10);
    for (uint32_t i = 0; i < sunder_breakable_get_info(world_test.breakable)->chunk_count; i++) {
        dvec3 centre = sunder_breakable_get_chunk(world_test.breakable, i)->centre;
        if (length(sub(centre, D(0, 0.8, 0))) < 2.3) {
            assert_int_equal(island_at(i).chunk_count, 1);
            inside++;
            thrown += length(sub(chunk_position(i), centre)) > 0.5;
        }
    }
    assert_true(thrown > 0.8 * inside);
    assert_nothing_floats_or_sinks();
}

TEST(new_pieces_keep_their_parents_motion_and_do_not_pop_apart)
{
    world_test.instance_desc.anchored = false;
    world_test.instance_desc.transform.position.y = 200;
    add_wall(60, "concrete");
    sunder_damage nudge = impact_at(D(2, 201.5, 0), D(0, 0, 2000));
    nudge.duration = 1;
    assert_ok(sunder_world_damage(test.context, world_test.world, world_test.instance, &nudge));
    run_steps(30);
    assert_int_equal(world_test.info->awake_count, 1);
    dvec3 before[40], velocities[40];
    for (uint32_t i = 0; i < 40; i++)
        before[i] = chunk_position(i);
    run_steps(1);
    blast_at(D(0, 200, 0), 50, 0);
    for (uint32_t i = 0; i < 40; i++) {
        velocities[i] = scale(sub(chunk_position(i), before[i]), 60);
        before[i] = chunk_position(i);
    }
    run_steps(12);
    assert_true(world_test.info->awake_count >= 40);
    for (uint32_t i = 0; i < 40; i++)
        assert_near(length(sub(chunk_position(i),
                               add(add_scaled(before[i], velocities[i], 0.2), D(0, -G * 78 / 3600, 0)))),
                    0, 0.02);
}

TEST(a_ball_that_breaks_through_goes_on_and_one_that_does_not_falls_back)
{
    add_wall(150, "brick");
    sunder_prop_id slow = add_prop(SUNDER_MOTION_DYNAMIC, D(0.1, 0, 0), D(1, 1, 1), D(0, 0, -8), 2);
    run_steps(30);
    assert_true(world_test.broken_bonds == 0 && prop_state(slow).position.z > 0.2);
    sunder_prop_id fast = add_prop(SUNDER_MOTION_DYNAMIC, D(0.12, 0, 0), D(0, 1.8, 3), D(0, 0, -90), 60);
    uint64_t tag = 0;
    for (int i = 0; i < 12; i++) {
        run_steps(1);
        tag = world_test.info->event_count ? world_test.info->events[0].tag : tag;
        assert_true(prop_state(fast).velocity.z < 0);
    }
    sunder_body_state after = prop_state(fast);
    assert_true(after.position.z < -1.5 && after.velocity.z < -15 && after.velocity.z > -70 && tag == 42);
}

TEST(a_resting_load_breaks_a_shelf_as_statics_says)
{
    world_test.asset_desc.safety_factor = 0;
    create_world();
    test.desc.site_count = 0;
    for (int i = 0; i < 8; i++)
        add_site(0.125 + 0.25 * i, 2.05, 0);
    add_asset(D(0, 2, -0.5), D(2, 2.1, 0.5), 8, SUNDER_ANCHOR_LEFT, "concrete");
    // The root bears 3 MPa on a section modulus of 1/600, of which its own weight takes some.
    double breaking_mass = (3e6 / 600 - 480 * G) / (1.625 * G);
    for (int heavy = 0; heavy < 2; heavy++) {
        world_test.instance_desc.transform.position.z = 5 * heavy;
        add_instance();
        add_prop(SUNDER_MOTION_DYNAMIC, D(0.1, 0.1, 0.1), D(1.625, 2.2, 5 * heavy), D(0, 0, 0),
                 breaking_mass * (heavy ? 1.5 : 0.7));
        run_steps(90);
        assert_true(island_at(7).anchored == !heavy);
    }
}

TEST(a_slab_breaks_after_a_long_fall_but_not_after_a_short_one)
{
    create_world();
    add_asset(D(-2, 0, -0.5), D(2, 0.2, 0.5), 40, 0, "concrete");
    add_prop(SUNDER_MOTION_STATIC, D(0.1, 0.5, 2), D(0, 0.5, 5), D(0, 0, 0), 1);
    for (int high = 0; high < 2; high++) {
        world_test.instance_desc.transform.position = high ? D(0, 3, 5) : D(0, 0.02, 0);
        add_instance();
        run_steps(120);
        assert_true(high ? island_at(0).chunk_count < 30 : world_test.broken_bonds == 0);
    }
}

TEST(taking_a_support_away_wakes_what_rested_on_it)
{
    add_wall(120, "concrete");
    sunder_prop_id crate = add_prop(SUNDER_MOTION_DYNAMIC, D(0.1, 0.1, 0.1), D(0, 3.1, 0), D(0, 0, 0), 5);
    run_steps(240);
    assert_false(prop_state(crate).awake);
    assert_ok(sunder_world_remove(test.context, world_test.world, world_test.instance));
    run_steps(120);
    assert_near(prop_state(crate).position.y, 0.1, 0.02);
    assert_null(sunder_world_get_instance(world_test.world, world_test.instance));
    assert_ok(sunder_world_remove(test.context, world_test.world, world_test.instance_desc.asset));
}

TEST(fast_shards_do_not_pass_through_a_thin_floor)
{
    create_world();
    add_prop(SUNDER_MOTION_STATIC, D(60, 0.02, 60), D(0, 10, 0), D(0, 0, 0), 1);
    add_asset(D(-0.3, 11, -0.3), D(0.3, 11.03, 0.3), 40, SUNDER_ANCHOR_LEFT, "glass");
    add_instance();
    blast_at(D(0, 11.5, 0), 2, 90);
    run_steps(20);
    for (uint32_t i = 0; i < 30; i++)
        assert_true(chunk_position(i).y > 10);
}

TEST(anchors_ride_a_lift_and_what_breaks_off_keeps_its_speed)
{
    create_world();
    sunder_prop_id lift = add_prop(SUNDER_MOTION_KINEMATIC, D(3, 0.1, 1), D(0, 20, 0), D(5, 1, 0), 1);
    add_asset(D(-2, 0, -0.15), D(2, 3, 0.15), 60, SUNDER_ANCHOR_BOTTOM, "concrete");
    world_test.instance_desc.transform.position.y = 20.1;
    world_test.instance_desc.carrier = sunder_world_get_prop(world_test.world, lift, NULL);
    add_instance();
    run_steps(120);
    assert_near(length(sub(chunk_position(5),
                           add(sunder_breakable_get_chunk(world_test.breakable, 5)->centre, D(10, 22.1, 0)))),
                0, 1e-3);
    sunder_world_hit hit = sunder_world_hit_default();
    assert_true(sunder_world_cast_ray(world_test.world, D(10.1, 24.5, 5), D(0, 0, -10), 0, &hit) &&
                hit.instance == world_test.instance);
    cut_at(23.6);
    run_steps(1);
    dvec3 before = chunk_position(hit.chunk);
    run_steps(6);
    assert_false(island_at(hit.chunk).anchored);
    assert_near(chunk_position(hit.chunk).x - before.x, 0.5, 0.02);
}

TEST(a_structure_stays_where_it_is_when_its_carrier_is_removed)
{
    create_world();
    sunder_prop_id deck = add_prop(SUNDER_MOTION_DYNAMIC, D(3, 0.5, 1), D(0, 0.5, 0), D(0, 0, 0), 5000);
    add_asset(D(-2, 0.8, -0.15), D(2, 3, 0.15), 30, SUNDER_ANCHOR_BOTTOM, "concrete");
    world_test.instance_desc.carrier = sunder_world_get_prop(world_test.world, deck, NULL);
    add_instance();
    run_steps(60);
    assert_ok(sunder_world_remove(test.context, world_test.world, deck));
    add_prop(SUNDER_MOTION_DYNAMIC, D(1, 0, 0), D(50, 20, 50), D(0, 0, 0), 1);
    run_steps(30);
    assert_near(length(sub(chunk_position(5), sunder_breakable_get_chunk(world_test.breakable, 5)->centre)),
                0, 0.03);
    assert_int_equal(world_test.broken_bonds, 0);
}

TEST(a_small_object_of_many_chunks_does_not_pass_through_a_floor)
{
    create_world();
    add_prop(SUNDER_MOTION_STATIC, D(60, 0.05, 60), D(0, 10, 0), D(0, 0, 0), 1);
    add_asset(D(0, 0, 0), D(0.2, 0.015, 0.15), 8, 0, "wood");
    for (int i = 0; i < 10; i++) {
        world_test.instance_desc.transform.position = D(3 * i, 15 + 1.5 * i, 0);
        add_instance();
        run_steps(130);
        assert_true(chunk_position(0).y > 10);
    }
}

TEST(bonded_kit_walls_hold_each_other_up)
{
    create_world();
    add_asset(D(-1, 0, -0.15), D(1, 2, 0.15), 30, SUNDER_ANCHOR_BOTTOM, "concrete");
    // One on the ground, one on top of it, and one in the air beside that, at a right angle.
    sunder_instance_desc kit[3] = {world_test.instance_desc, world_test.instance_desc,
                                   world_test.instance_desc};
    sunder_instance_id ids[3];
    kit[1].transform.position.y = 2.005;
    kit[2].transform = (transform){{0.85, 2, 1.15}, unit_quat(D(0, 1, 0), 1), 1};
    kit[2].anchored = false;
    assert_ok(sunder_world_add_bonded(test.context, world_test.world, kit, 3, 0.02, ids));
    world_test.instance = ids[2];
    run_steps(120);
    assert_true(island_at(0).anchored && world_test.broken_bonds == 0);

    const sunder_instance_info *upper = sunder_world_get_instance(world_test.world, ids[1]);
    sunder_bond_state bond = sunder_bond_state_default();
    double area = 0, force = 0;
    for (uint32_t i = 0; sunder_structure_get_bond(upper->structure, i, &bond); i++) {
        bool between = bond.a < upper->first_chunk && bond.b >= upper->first_chunk && bond.b != SUNDER_GROUND;
        area += between && bond.b < 2 * upper->first_chunk ? bond.area : 0;
        force += between ? bond.force.y : 0;
    }
    assert_close(area, 2 * 0.3, 0.05);
    assert_close(force, -2 * CUBE_WEIGHT * 2 * 2 * 0.3, 1e-3);

    blast_at(D(0, 0.5, 0), 1.3, 6);
    run_steps(150);
    assert_true(!island_at(0).anchored && chunk_position(0).y < 2.2);
    assert_ok(sunder_world_remove(test.context, world_test.world, ids[0]));
    assert_null(sunder_world_get_instance(world_test.world, ids[2]));
}

// The owner of what a ray along -Z meets first, or 0.
static uint64_t owner_at(double x, double y)
{
    sunder_ray_hit hit;
    return PHYSICS(cast_ray, D(x, y, 3), (sunder_vec3){0, 0, -6}, 0, &hit)
               ? sunder_world_find_owner(world_test.world, hit.user, hit.child)
               : 0;
}

TEST(a_bonded_instance_can_be_taken_out_and_what_stood_on_it_falls)
{
    create_world();
    add_asset(D(-0.5, 0, -0.5), D(0.5, 1, 0.5), 12, SUNDER_ANCHOR_BOTTOM, "concrete");
    sunder_instance_desc cubes[3] = {world_test.instance_desc, world_test.instance_desc,
                                     world_test.instance_desc};
    sunder_instance_id ids[3];
    cubes[1].transform.position.x = 1;
    cubes[2].transform.position = D(-0.2, 1, 0);
    assert_ok(sunder_world_add_bonded(test.context, world_test.world, cubes, 3, 0.02, ids));
    assert_true(owner_at(0, 0.5) == ids[0] && owner_at(1, 0.5) == ids[1] && owner_at(-0.2, 1.5) == ids[2]);
    assert_true(sunder_world_get_instance(world_test.world, ids[2])->is_fixed);

    assert_ok(sunder_world_remove_chunks(test.context, world_test.world, ids[0]));
    assert_int_equal(owner_at(0, 0.5), 0);
    run_steps(90);
    assert_close(world_test.freed_mass, CUBE_WEIGHT / G, 1e-3);
    assert_true(owner_at(-0.2, 0.5) == ids[2] && owner_at(-0.2, 1.5) == 0 && owner_at(1, 0.5) == ids[1]);
    assert_true(sunder_world_get_instance(world_test.world, ids[1])->is_fixed &&
                !sunder_world_get_instance(world_test.world, ids[2])->is_fixed);
    assert_refused(sunder_world_remove_chunks(test.context, world_test.world, ids[2] + 1),
                   SUNDER_INVALID_ARGUMENT, "no instance");
}

TEST(a_profile_decides_what_debris_collides_with)
{
    sunder_profile ghost = {"ghost", SUNDER_CHANNEL_USER, ~0u};
    world_test.desc.profiles = &ghost;
    world_test.desc.profile_count = 1;
    world_test.desc.max_fall = 20;
    world_test.asset_desc.debris_profile = "ghost";
    add_wall(30, "concrete");
    blast_at(D(0, 0, 0), 10, 0);
    run_steps(200);
    assert_true(world_test.info->awake_count == 0 &&
                sunder_world_get_instance(world_test.world, world_test.instance)->transforms[0].scale == 0);
    world_test.asset_desc.profile = "gost";
    sunder_asset_id id;
    assert_refused(sunder_world_add_asset(test.context, world_test.world, &world_test.asset_desc, &id),
                   SUNDER_INVALID_ARGUMENT, "\"gost\"");
}

TEST(transforms_are_interpolated_between_fixed_steps)
{
    create_world();
    sunder_prop_id slider = add_prop(SUNDER_MOTION_KINEMATIC, D(1, 1, 1), D(0, 5, 0), D(6, 0, 0), 1);
    transform shown;
    for (int frame = 1; frame <= 100; frame++) {
        assert_ok(sunder_world_update(test.context, world_test.world, 1.0 / 144));
        sunder_world_get_prop(world_test.world, slider, &shown);
        assert_near(shown.position.x, 6 * maximum(frame / 144.0 - 1.0 / 60, 0), 1e-4);
    }
    assert_int_equal(world_test.info->step_count, 100 * 60 / 144);
    assert_ok(sunder_world_update(test.context, world_test.world, 1e6));
    assert_int_equal(world_test.info->step_count, 100 * 60 / 144 + 4);
    assert_refused(sunder_world_update(test.context, world_test.world, NAN), SUNDER_INVALID_ARGUMENT,
                   "seconds");
}

TEST(hulls_that_are_only_a_line_or_a_point_land_on_the_ground)
{
    const sunder_vec3 points[] = {{0, 0, 0}, {0.5f, 0, 0.5f}};
    create_world();
    for (uint32_t count = 1; count <= COUNT_OF(points); count++) {
        sunder_shape_desc shape_desc = {SUNDER_SHAPE_HULL, .points = points, .point_count = count};
        sunder_child child = {PHYSICS(create_shape, &shape_desc), .rotation = QUAT_IDENTITY, .scale = 1};
        sunder_body_desc desc = sunder_body_desc_default();
        desc.motion = SUNDER_MOTION_DYNAMIC;
        desc.children = &child;
        desc.child_count = 1;
        desc.mass = (sunder_mass){1, .inertia = V(1, 1, 1), .axes = QUAT_IDENTITY};
        desc.state.position.y = 0.1;
        assert_true(child.shape);
        sunder_body_id body = PHYSICS(create_body, &desc);
        run_steps(120);
        assert_true(PHYSICS(get_state, body, &desc.state));
        assert_near(desc.state.position.y, 0, 0.05);
        PHYSICS(destroy_body, body);
    }
}

RUN_ON_EACH_BACKEND(set_up_world, tear_down_world)
