// What becomes of debris, and of a world without memory.
#include "yard.h"

#include "measure.h"
#include "shared/backends.h"

static sunder_body_id (*create_body)(void *self, const sunder_body_desc *desc);
static uint32_t bodies_made;

static sunder_body_id counted_create(void *self, const sunder_body_desc *desc)
{
    bodies_made++;
    return create_body(self, desc);
}

TEST(debris_sleeps_then_stays_as_scenery_and_its_bodies_are_reused)
{
    yard.desc.solid_mass = DBL_MAX;
    yard.desc.retire_seconds = 1;
    add_wall(60, "concrete");
    blast_at(D(0, 1, 0.5), 10, 4);
    run_to_rest(10);
    uint32_t pieces = yard.info->asleep_count + yard.info->scenery_count;
    dvec3 before = chunk_place(3);
    run_steps(70);
    assert_true(yard.info->scenery_count == pieces && pieces >= 50 && same_point(before, chunk_place(3)));
    sunder_world_hit hit = sunder_world_hit_default();
    assert_true(sunder_world_cast_ray(yard.world, add(before, D(0, 5, 0)), D(0, -9, 0), 0, &hit) &&
                !hit.instance);
    assert_nothing_floats_or_sinks();

    sunder_world_destroy(yard.world);
    create_body = yard.physics->create_body;
    yard.physics->create_body = counted_create;
    yard.desc.afterlife = SUNDER_AFTERLIFE_REMOVE;
    yard.desc.max_fall = 1;
    assert_ok(sunder_world_create(the.context, &yard.desc, &yard.world));
    yard.info = sunder_world_get_info(yard.world);
    yard.asset.mesh_count = bodies_made = 0;
    assert_ok(sunder_world_add_asset(the.context, yard.world, &yard.asset, &yard.instance.asset));
    for (int round = 0; round < 3; round++) {
        add_instance();
        blast_at(D(0, 1, 0.5), 10, 0);
        run_steps(90);
    }
    assert_true(bodies_made <= pieces + 1 && yard.info->awake_count == 0);
}

TEST(scenery_falls_when_what_it_lay_on_is_gone)
{
    yard.desc.solid_mass = DBL_MAX;
    yard.desc.retire_seconds = 0.2;
    open_yard();
    add_asset(D(-3, 2, -3), D(3, 2.4, 3), 20, SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT, "concrete");
    add_instance();
    sunder_instance_id floor = yard.wall;
    add_asset(D(-0.5, 2.4, -0.5), D(0.5, 3.4, 0.5), 25, SUNDER_ANCHOR_BOTTOM, "wood");
    add_instance();
    sunder_damage all = sunder_damage_default();
    all.radius = 100;
    assert_ok(sunder_world_damage(the.context, yard.world, yard.wall, &all));
    run_to_rest(10);
    run_steps(30);
    assert_true(yard.info->scenery_count >= 20 && yard.info->asleep_count == 0 && chunk_place(0).y > 2.4);
    assert_ok(sunder_world_remove(the.context, yard.world, floor));
    run_to_rest(10);
    assert_nothing_floats_or_sinks();
}

TEST(budgets_hold_and_leave_nothing_in_the_air)
{
    yard.desc.solid_mass = DBL_MAX;
    yard.desc.max_awake = 20;
    yard.desc.max_pieces = 30;
    add_wall(120, "concrete");
    blast_at(D(0, 0, 1), 10, 8);
    run_steps(1);
    double lightest_kept = DBL_MAX, total = 0;
    sunder_world_hit hit = sunder_world_hit_default();
    for (uint32_t i = 0; i < 100; i++) {
        double mass = sunder_breakable_get_chunk(yard.breakable, i)->mass;
        total += mass;
        if (sunder_world_cast_ray(yard.world, add(chunk_place(i), D(0, 0, 1)), D(0, 0, -2), 0, &hit) &&
            hit.chunk == i)
            lightest_kept = minimum(lightest_kept, mass);
    }
    assert_true(lightest_kept > total / 100 && lightest_kept < DBL_MAX);
    for (int i = 0; i < 600; i++) {
        run_steps(1);
        assert_true(yard.info->awake_count <= 20 && yard.info->awake_count + yard.info->asleep_count <= 30);
    }
    assert_int_equal(yard.info->flying_count, 0);
    assert_in_range(yard.info->scenery_count, 80, 120);
    assert_nothing_floats_or_sinks();
}

TEST(debris_can_fade_but_a_cracked_object_stays)
{
    yard.desc.retire_seconds = 0;
    yard.desc.afterlife = SUNDER_AFTERLIFE_FADE;
    open_yard();
    add_asset(D(0, 0, 0), D(1, 1, 1), 8, 0, "wood");
    yard.instance.asleep = true;
    add_instance();
    sunder_damage crack = sunder_damage_default();
    crack.kind = SUNDER_DAMAGE_BOND;
    crack.bond = 0;
    assert_ok(sunder_world_damage(the.context, yard.world, yard.wall, &crack));
    run_steps(200);
    assert_true(yard.info->asleep_count == 1 &&
                sunder_world_get_instance(yard.world, yard.wall)->transforms[0].scale == 1);
    blast_at(D(0.5, 0.5, 0.5), 2, 2);
    bool shrank = false;
    for (int i = 0; i < 900; i++) {
        run_steps(1);
        shrank |= fabs(sunder_world_get_instance(yard.world, yard.wall)->transforms[0].scale - 0.5) < 0.02;
    }
    assert_true(shrank && yard.info->scenery_count + yard.info->asleep_count + yard.info->awake_count == 0);
}

static sunder_result try_a_collapse(sunder_context *context, sunder_world **world)
{
    TRY(sunder_world_create(context, &yard.desc, world));
    TRY(sunder_world_add_asset(context, *world, &yard.asset, &yard.instance.asset));
    sunder_instance_desc pair[2] = {yard.instance, yard.instance};
    pair[1].transform.position.y = 3;
    TRY(sunder_world_add_bonded(context, *world, pair, 2, 0.01, NULL));
    sunder_result result = sunder_world_blast(context, *world, D(0, 1, 0), 2.2, 5, 0);
    for (int i = 0; i < 25; i++)
        result |= sunder_world_step(context, *world);
    return result;
}

TEST(each_failed_allocation_is_survived_without_a_leak)
{
    yard.desc.max_awake = 5;
    add_wall(8, "concrete");
    sunder_world_destroy(yard.world);
    yard.world = NULL;
    yard.asset.mesh_count = 0;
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

RUN_IN_YARDS(YARD_CASE(debris_sleeps_then_stays_as_scenery_and_its_bodies_are_reused),
             YARD_CASE(scenery_falls_when_what_it_lay_on_is_gone),
             YARD_CASE(budgets_hold_and_leave_nothing_in_the_air),
             YARD_CASE(debris_can_fade_but_a_cracked_object_stays),
             YARD_CASE(each_failed_allocation_is_survived_without_a_leak))
