// Bodies and characters in snow, on each backend.
#include "part_fixture.h"
#include "snow_fixture.h"
#include "world_fixture.h"

#define DEPTH 0.3
#define BEARING 30e3

static int set_up_snowy_world(void **state)
{
    int status = set_up_world(state);
    snow_test =
        (struct snow_fixture){.desc = sunder_surface_desc_default(), .substance = sunder_substance_default()};
    snow_test.desc.size_x = snow_test.desc.size_z = 24;
    snow_test.desc.depth = DEPTH;
    snow_test.desc.substance = &snow_test.substance;
    return status;
}

static int tear_down_snowy_world(void **state)
{
    int status = tear_down_world(state);
    sunder_snow_destroy(snow_test.snow);
    return status;
}

static void use_snow(const char *preset)
{
    create_snow(preset);
    world_test.desc.snow = snow_test.snow;
}

static sunder_prop_id drop_slab(dvec3 at, double mass)
{
    return add_prop(SUNDER_MOTION_DYNAMIC, D(0.3, 0.1, 0.3), add(at, D(0, 0.1, 0)), splat(0), mass);
}

// Returns the depth at which the work against Bekker's pressure equals the energy of the fall.
static double sinkage_after(double fall, double mass)
{
    double stiffness = 0.36 * BEARING / DEPTH, surplus = mass * G - 0.1 * 0.36 * BEARING;
    return (surplus + sqrt(square(surplus) + 2 * stiffness * mass * G * fall)) / stiffness;
}

TEST(bodies_sink_by_their_weight_and_then_sleep)
{
    const double masses[] = {12, 100, 300, 5000}, fall = 0.3;
    sunder_prop_id slabs[4];
    use_snow("none");
    create_world();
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
    snow_test.desc.texel = 0.002;
    use_snow("none");
    create_world();
    sunder_prop_id raft = add_prop(SUNDER_MOTION_DYNAMIC, D(3, 0.1, 3), D(0, DEPTH + 0.2, 0), splat(0), 100);
    run_steps(60);
    assert_near(prop_state(raft).position.y, 0.1, 0.025);
    assert_near(height_at(0, 0), DEPTH, 1e-4);
    assert_int_equal(part_test.warning_count, 1);
    assert_non_null(strstr(part_test.warning, "use larger texels"));
}

TEST(a_later_body_meets_the_hole_and_a_load_on_top_does_not_creep)
{
    use_snow("none");
    create_world();
    sunder_prop_id first = drop_slab(D(0, DEPTH + 0.3, 0), 300);
    run_steps(90);
    double hole = height_at(0, 0);
    assert_ok(sunder_world_remove(test.context, world_test.world, first));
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
    use_snow("snow");
    create_world();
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
    use_snow("snow");
    add_wall(60, "concrete");
    blast_at(D(0, 2, 0.5), 2.5, 5);
    assert_true(run_to_rest(20) < 20);
    assert_true(displaced_volumes().x > 0.3);
}

TEST(a_walker_leaves_prints_and_a_ragdoll_lies_in_its_own_hollow)
{
    snow_test.desc.depth = 0.25;
    use_snow("snow");
    create_world();
    sunder_character_id id;
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    desc.part = garment_part(GARMENT_BODY);
    desc.transform = sunder_transform_at(0, 0.2, 0);
    assert_ok(sunder_world_add_character(test.context, world_test.world, &desc, &id));
    run_steps(2);
    assert_true(height_at(0.1, 0.03) < 0.215 && height_at(-0.1, 0.03) < 0.215 && height_at(0, 0.5) > 0.249);
    desc.transform = (transform){{4, 0.7, 0}, {0.7071f, 0, 0, 0.7071f}, 1};
    assert_ok(sunder_world_pose_character(test.context, world_test.world, id, &desc.transform,
                                          sunder_world_get_character(world_test.world, id)->matrices, true));
    run_steps(2);
    assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, id, true));
    run_steps(400);
    assert_true(sunder_world_get_character(world_test.world, id)->is_asleep);
    assert_near(height_at(2, 0), 0.25, 1e-6);
    assert_near(height_at(4, 1.2), 0.14, 0.09);
}

// The clip's feet lift by less than the snow is deep.
TEST(a_walk_in_deep_snow_leaves_holes_with_snow_between_them)
{
    snow_test.desc.depth = 0.35;
    use_snow("snow");
    create_world();
    sunder_character_id id;
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    desc.part = garment_part(GARMENT_BODY);
    desc.transform = sunder_transform_at(0, 0, -2);
    assert_ok(sunder_world_add_character(test.context, world_test.world, &desc, &id));
    const sunder_part_info *part = sunder_part_get_info(desc.part);
    const sunder_skeleton_info *skeleton = sunder_skeleton_get_info(part->skeleton);
    sunder_bone_pose pose[32];
    sunder_matrix matrices[32];
    memcpy(pose, skeleton->rest_pose, skeleton->bone_count * sizeof *pose);
    for (int step = 0; step < 200; step++) {
        sunder_clip_sample(part->clips, fmod(step / 60.0, part->clips->duration), pose, NULL);
        sunder_skeleton_pose(part->skeleton, pose, matrices);
        desc.transform.position.z += MANNEQUIN_SPEED / 60;
        assert_ok(sunder_world_pose_character(test.context, world_test.world, id, &desc.transform, matrices,
                                              false));
        run_steps(1);
    }
    // Any one stride has a hole and a bridge.
    double lowest = 1, highest = 0;
    for (int i = 0; i < 100; i++) {
        double height = height_at(0.1, MANNEQUIN_SPEED * MANNEQUIN_STRIDE_SECONDS * i / 100 - 0.7);
        lowest = minimum(lowest, height);
        highest = maximum(highest, height);
    }
    assert_true(lowest < 0.04 && highest > 0.25);
}

TEST(a_severed_head_lies_on_the_snow)
{
    use_snow("snow");
    create_world();
    sunder_character_asset_desc asset_desc = sunder_character_asset_desc_default();
    sunder_character_asset *asset;
    sunder_character_id id;
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    asset_desc.damage_levels = false;
    asset_desc.leader = garment_part(GARMENT_BODY);
    assert_ok(sunder_character_asset_create(test.context, &asset_desc, &asset));
    assert_ok(
        sunder_character_create(test.context, &(sunder_character_desc){.asset = asset}, &desc.character));
    assert_ok(sunder_world_add_character(test.context, world_test.world, &desc, &id));
    assert_ok(sunder_character_sever(test.context, desc.character, "head",
                                     &(sunder_kick){.linear = {0, 0, 2}}, NULL));
    run_steps(200);
    dvec3 at = sunder_world_get_limb(world_test.world, 0)->transform.position;
    assert_true(at.y > 0.13 && height_at(at.x, at.z) < DEPTH - 0.05);
    assert_int_equal(world_test.info->asleep_count, 1);
    sunder_character_destroy(desc.character);
    sunder_world_destroy(world_test.world);
    world_test.world = NULL;
    sunder_character_asset_destroy(asset);
}

RUN_ON_EACH_BACKEND(set_up_snowy_world, tear_down_snowy_world)
