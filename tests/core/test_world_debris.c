// How debris sleeps, retires and keeps to its budgets, and a collapse that runs out of memory.
#include "world_fixture.h"

#include "measure.h"
#include "shared/backends.h"

static sunder_body_id (*create_body)(void *self, const sunder_body_desc *desc);
static uint32_t created_bodies;

static sunder_body_id counted_create(void *self, const sunder_body_desc *desc)
{
    created_bodies++;
    return create_body(self, desc);
}

TEST(debris_sleeps_then_stays_as_scenery_and_its_bodies_are_reused)
{
    world_test.desc.solid_mass = DBL_MAX;
    world_test.desc.retire_seconds = 1;
    add_wall(60, "concrete");
    blast_at(D(0, 1, 0.5), 10, 4);
    run_to_rest(10);
    uint32_t pieces = world_test.info->asleep_count + world_test.info->scenery_count;
    dvec3 before = chunk_position(3);
    run_steps(70);
    assert_true(world_test.info->scenery_count == pieces && pieces >= 50 &&
                same_point(before, chunk_position(3)));
    sunder_world_hit hit = sunder_world_hit_default();
    assert_true(sunder_world_cast_ray(world_test.world, add(before, D(0, 5, 0)), D(0, -9, 0), 0, &hit) &&
                !hit.instance);
    assert_nothing_floats_or_sinks();

    sunder_world_destroy(world_test.world);
    create_body = world_test.physics->create_body;
    world_test.physics->create_body = counted_create;
    world_test.desc.afterlife = SUNDER_AFTERLIFE_REMOVE;
    world_test.desc.max_fall = 1;
    assert_ok(sunder_world_create(test.context, &world_test.desc, &world_test.world));
    world_test.info = sunder_world_get_info(world_test.world);
    world_test.asset_desc.mesh_count = created_bodies = 0;
    assert_ok(sunder_world_add_asset(test.context, world_test.world, &world_test.asset_desc,
                                     &world_test.instance_desc.asset));
    for (int round = 0; round < 3; round++) {
        add_instance();
        blast_at(D(0, 1, 0.5), 10, 0);
        run_steps(90);
    }
    assert_true(created_bodies <= pieces + 1 && world_test.info->awake_count == 0);
}

TEST(scenery_falls_when_what_it_lay_on_is_gone)
{
    world_test.desc.solid_mass = DBL_MAX;
    world_test.desc.retire_seconds = 0.2;
    create_world();
    add_asset(D(-3, 2, -3), D(3, 2.4, 3), 20, SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT, "concrete");
    add_instance();
    sunder_instance_id floor = world_test.instance;
    add_asset(D(-0.5, 2.4, -0.5), D(0.5, 3.4, 0.5), 25, SUNDER_ANCHOR_BOTTOM, "wood");
    add_instance();
    sunder_damage all = sunder_damage_default();
    all.radius = 100;
    assert_ok(sunder_world_damage(test.context, world_test.world, world_test.instance, &all));
    run_to_rest(10);
    run_steps(30);
    assert_true(world_test.info->scenery_count >= 20 && world_test.info->asleep_count == 0 &&
                chunk_position(0).y > 2.4);
    assert_ok(sunder_world_remove(test.context, world_test.world, floor));
    run_to_rest(10);
    assert_nothing_floats_or_sinks();
}

TEST(budgets_hold_and_leave_nothing_in_the_air)
{
    world_test.desc.solid_mass = DBL_MAX;
    world_test.desc.max_awake = 20;
    world_test.desc.max_pieces = 30;
    add_wall(120, "concrete");
    blast_at(D(0, 0, 1), 10, 8);
    run_steps(1);
    double lightest_kept = DBL_MAX, total = 0;
    sunder_world_hit hit = sunder_world_hit_default();
    for (uint32_t i = 0; i < 100; i++) {
        double mass = sunder_breakable_get_chunk(world_test.breakable, i)->mass;
        total += mass;
        if (sunder_world_cast_ray(world_test.world, add(chunk_position(i), D(0, 0, 1)), D(0, 0, -2), 0,
                                  &hit) &&
            hit.chunk == i)
            lightest_kept = minimum(lightest_kept, mass);
    }
    assert_true(lightest_kept > total / 100 && lightest_kept < DBL_MAX);
    for (int i = 0; i < 600; i++) {
        run_steps(1);
        assert_true(world_test.info->awake_count <= 20 &&
                    world_test.info->awake_count + world_test.info->asleep_count <= 30);
    }
    assert_int_equal(world_test.info->flying_count, 0);
    assert_in_range(world_test.info->scenery_count, 80, 120);
    assert_nothing_floats_or_sinks();
}

TEST(debris_can_fade_but_a_cracked_object_stays)
{
    world_test.desc.retire_seconds = 0;
    world_test.desc.afterlife = SUNDER_AFTERLIFE_FADE;
    create_world();
    add_asset(D(0, 0, 0), D(1, 1, 1), 8, 0, "wood");
    world_test.instance_desc.asleep = true;
    add_instance();
    sunder_damage crack = sunder_damage_default();
    crack.kind = SUNDER_DAMAGE_BOND;
    crack.bond = 0;
    assert_ok(sunder_world_damage(test.context, world_test.world, world_test.instance, &crack));
    run_steps(200);
    assert_true(world_test.info->asleep_count == 1 &&
                sunder_world_get_instance(world_test.world, world_test.instance)->transforms[0].scale == 1);
    blast_at(D(0.5, 0.5, 0.5), 2, 2);
    bool shrank = false;
    for (int i = 0; i < 900; i++) {
        run_steps(1);
        shrank |= fabs(sunder_world_get_instance(world_test.world, world_test.instance)->transforms[0].scale -
                       0.5) < 0.02;
    }
    assert_true(shrank && world_test.info->scenery_count + world_test.info->asleep_count +
                                  world_test.info->awake_count ==
                              0);
}

static sunder_result try_a_collapse(sunder_context *context, sunder_world **world)
{
    TRY(sunder_world_create(context, &world_test.desc, world));
    TRY(sunder_world_add_asset(context, *world, &world_test.asset_desc, &world_test.instance_desc.asset));
    sunder_instance_desc pair[2] = {world_test.instance_desc, world_test.instance_desc};
    pair[1].transform.position.y = 3;
    TRY(sunder_world_add_bonded(context, *world, pair, 2, 0.01, NULL));
    sunder_result result = sunder_world_blast(context, *world, D(0, 1, 0), 2.2, 5, 0);
    for (int i = 0; i < 25; i++)
        result |= sunder_world_step(context, *world);
    return result;
}

TEST(each_failed_allocation_is_survived_without_a_leak)
{
    world_test.desc.max_awake = 5;
    add_wall(8, "concrete");
    sunder_world_destroy(world_test.world);
    world_test.world = NULL;
    world_test.asset_desc.mesh_count = 0;
    for (tally counts = {.failing_call = 2};; counts = (tally){.failing_call = counts.failing_call + 1}) {
        sunder_context *context = tallied_context(&counts);
        sunder_world *world = NULL;
        sunder_result result = try_a_collapse(context, &world);
        assert_true(result == SUNDER_OK || result == SUNDER_OUT_OF_MEMORY);
        bool failed = counts.calls >= counts.failing_call;
        sunder_world_destroy(world);
        sunder_context_destroy(context);
        assert_int_equal(counts.bytes, 0);
        if (!failed)
            break;
    }
}

RUN_ON_EACH_BACKEND(set_up_world, tear_down_world)
