// Bodies and characters in snow, on each backend.
#include "field.h"
#include "troupe.h"
#include "yard.h"

#define DEPTH 0.3
#define BEARING 30e3

static int set_up_winter(void **state)
{
    int status = set_up_yard(state);
    field = (struct field_fixture){.desc = sunder_surface_desc_default(),
                                   .substance = sunder_substance_default()};
    field.desc.size_x = field.desc.size_z = 24;
    field.desc.depth = DEPTH;
    field.desc.substance = &field.substance;
    return status;
}

static int tear_down_winter(void **state)
{
    int status = tear_down_yard(state);
    sunder_snow_destroy(field.snow);
    return status;
}

#define WINTER_CASE(name) cmocka_unit_test_setup_teardown(name, set_up_winter, tear_down_winter)

static void let_snow(const char *preset)
{
    lay_surface(preset);
    yard.desc.snow = field.snow;
}

static sunder_prop_id drop_slab(dvec3 at, double mass)
{
    return add_prop(SUNDER_MOTION_DYNAMIC, D(0.3, 0.1, 0.3), add(at, D(0, 0.1, 0)), splat(0), mass);
}

// Where the work against Bekker's pressure has used up the fall.
static double sinkage_after(double fall, double mass)
{
    double stiffness = 0.36 * BEARING / DEPTH, surplus = mass * G - 0.1 * 0.36 * BEARING;
    return (surplus + sqrt(square(surplus) + 2 * stiffness * mass * G * fall)) / stiffness;
}

TEST(bodies_sink_by_their_weight_and_then_sleep)
{
    const double masses[] = {12, 100, 300, 5000}, fall = 0.3;
    sunder_prop_id slabs[4];
    let_snow("none");
    open_yard();
    for (int i = 0; i < 4; i++)
        slabs[i] = drop_slab(D(2 * i, DEPTH + fall, 0), masses[i]);
    run_steps(150);
    for (int i = 0; i < 4; i++) {
        double expected = DEPTH - minimum(sinkage_after(fall, masses[i]), DEPTH);
        sunder_body_state body = prop_state(slabs[i]);
        assert_false(body.awake);
        assert_near(body.position.y - 0.1, expected, 0.025);
        assert_near(height_at(2 * i, 0), maximum(body.position.y - 0.1, 0), 0.006);
    }
}

TEST(a_body_too_wide_for_the_texels_passes_through_with_one_warning)
{
    field.desc.texel = 0.002;
    let_snow("none");
    open_yard();
    sunder_prop_id raft = add_prop(SUNDER_MOTION_DYNAMIC, D(3, 0.1, 3), D(0, DEPTH + 0.2, 0), splat(0), 100);
    run_steps(60);
    assert_near(prop_state(raft).position.y, 0.1, 0.025);
    assert_near(height_at(0, 0), DEPTH, 1e-4);
    assert_int_equal(troupe.warning_count, 1);
    assert_non_null(strstr(troupe.warning, "use larger texels"));
}

TEST(a_later_body_meets_the_hole_and_a_load_on_top_does_not_creep)
{
    let_snow("none");
    open_yard();
    sunder_prop_id first = drop_slab(D(0, DEPTH + 0.3, 0), 300);
    run_steps(90);
    double hole = height_at(0, 0);
    assert_ok(sunder_world_remove(the.context, yard.world, first));
    sunder_prop_id small = add_prop(SUNDER_MOTION_DYNAMIC, D(0.2, 0.05, 0.2), D(0, DEPTH, 0), splat(0), 4);
    run_steps(90);
    assert_near(prop_state(small).position.y - 0.05, hole, 0.015);
    add_prop(SUNDER_MOTION_DYNAMIC, D(0.1, 0.05, 0.1), D(0, hole + 0.15, 0), splat(0), 4);
    run_steps(600);
    assert_near(prop_state(small).position.y - 0.05, hole, 0.02);
    assert_false(prop_state(small).awake);
}

TEST(snow_slows_a_ball_that_ploughs_it)
{
    let_snow("snow");
    open_yard();
    sunder_prop_id ploughs = add_prop(SUNDER_MOTION_DYNAMIC, D(0.3, 0, 0), D(0, 0.55, 0), D(6, 0, 0), 200);
    sunder_prop_id rolls = add_prop(SUNDER_MOTION_DYNAMIC, D(0.3, 0, 0), D(0, 0.3, 20), D(6, 0, 0), 200);
    run_steps(360);
    double reach = prop_state(ploughs).position.x;
    assert_true(reach > 1 && reach < 0.7 * prop_state(rolls).position.x);
    for (int i = 1; i < 10; i++)
        assert_true(height_at(reach * i / 10, prop_state(ploughs).position.z * i / 10) < DEPTH - 0.03);
    assert_false(prop_state(ploughs).awake);
}

TEST(rubble_marks_the_snow_and_comes_to_rest)
{
    let_snow("snow");
    add_wall(60, "concrete");
    blast_at(D(0, 2, 0.5), 2.5, 5);
    assert_true(run_to_rest(20) < 20);
    assert_true(dug_and_heaped().x > 0.3);
}

TEST(a_walker_leaves_prints_and_a_ragdoll_lies_in_its_own_hollow)
{
    field.desc.depth = 0.25;
    let_snow("snow");
    open_yard();
    sunder_character_id id;
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    desc.part = garment_part(GARMENT_BODY);
    desc.transform = sunder_transform_at(0, 0.2, 0);
    assert_ok(sunder_world_add_character(the.context, yard.world, &desc, &id));
    run_steps(2);
    assert_true(height_at(0.1, 0.03) < 0.215 && height_at(-0.1, 0.03) < 0.215 && height_at(0, 0.5) > 0.249);
    desc.transform = (transform){{4, 0.7, 0}, {0.7071f, 0, 0, 0.7071f}, 1};
    assert_ok(sunder_world_pose_character(the.context, yard.world, id, &desc.transform,
                                          sunder_world_get_character(yard.world, id)->matrices, true));
    run_steps(2);
    assert_ok(sunder_world_set_ragdoll(the.context, yard.world, id, true));
    run_steps(400);
    assert_true(sunder_world_get_character(yard.world, id)->is_asleep);
    assert_near(height_at(2, 0), 0.25, 1e-6);
    assert_near(height_at(4, 1.2), 0.14, 0.09);
}

TEST(a_severed_head_lies_on_the_snow)
{
    let_snow("snow");
    open_yard();
    sunder_character_asset_desc baking = sunder_character_asset_desc_default();
    sunder_character_asset *asset;
    sunder_character_id id;
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    baking.damage_levels = false;
    baking.leader = garment_part(GARMENT_BODY);
    assert_ok(sunder_character_asset_create(the.context, &baking, &asset));
    assert_ok(
        sunder_character_create(the.context, &(sunder_character_desc){.asset = asset}, &desc.character));
    assert_ok(sunder_world_add_character(the.context, yard.world, &desc, &id));
    assert_ok(sunder_character_sever(the.context, desc.character, "head", &(sunder_kick){.linear = {0, 0, 2}},
                                     NULL));
    run_steps(200);
    dvec3 at = sunder_world_get_limb(yard.world, 0)->transform.position;
    assert_true(at.y > 0.13 && height_at(at.x, at.z) < DEPTH - 0.05);
    assert_int_equal(yard.info->asleep_count, 1);
    sunder_character_destroy(desc.character);
    sunder_world_destroy(yard.world);
    yard.world = NULL;
    sunder_character_asset_destroy(asset);
}

RUN_IN_YARDS(WINTER_CASE(bodies_sink_by_their_weight_and_then_sleep),
             WINTER_CASE(a_later_body_meets_the_hole_and_a_load_on_top_does_not_creep),
             WINTER_CASE(a_body_too_wide_for_the_texels_passes_through_with_one_warning),
             WINTER_CASE(snow_slows_a_ball_that_ploughs_it),
             WINTER_CASE(rubble_marks_the_snow_and_comes_to_rest),
             WINTER_CASE(a_walker_leaves_prints_and_a_ragdoll_lies_in_its_own_hollow),
             WINTER_CASE(a_severed_head_lies_on_the_snow))
