// One figure has the same cuts and the same ragdoll, however it is rigged, turned and scaled.
#include "rig_fixture.h"

#include "base/random.h"

static const char *const CUTS[] = {"chest",   "head",    "arm.l",  "forearm.l", "hand.l",
                                   "thigh.l", "shin.l",  "foot.l", "arm.r",     "forearm.r",
                                   "hand.r",  "thigh.r", "shin.r", "foot.r"};

static transform random_placement(random_stream *rng)
{
    double half_angle = random_between(rng, 0, PI);
    return (transform){D(random_between(rng, -5, 5), 0, random_between(rng, -5, 5)),
                       unit_quat(D(0, sin(half_angle), 0), cos(half_angle)), random_between(rng, 0.3, 4)};
}

static void bake_figure(rig_style style, transform placement)
{
    character_test.desc = sunder_character_asset_desc_default();
    character_test.desc.leader = keep_part(create_figure(style, placement));
    character_test.desc.damage_levels = false;
    bake_character();
}

static void assert_limb_volume(const char *bone, double volume, double size)
{
    assert_ok(sunder_character_reset(test.context, character_test.character, 0));
    const sunder_limb *limb = sever(bone, NULL);
    assert_close(measure_limb(limb).volume, volume * size * size * size, 1e-3);
    sunder_limb_release(limb);
}

TEST(every_style_of_rig_has_the_same_cuts_and_each_takes_all_that_lies_beyond)
{
    random_stream rng = {1};
    for (rig_style style = 0; style < RIG_STYLE_COUNT; style++) {
        transform placement = random_placement(&rng);
        bake_figure(style, placement);
        const sunder_character_asset_desc *settings =
            sunder_character_asset_get_info(character_test.asset)->settings;
        assert_int_equal(settings->rule_count, COUNT_OF(CUTS) + 1);
        for (size_t i = 0; i < COUNT_OF(CUTS); i++) {
            uint32_t rule = 0;
            while (rule < settings->rule_count && strcmp(settings->rules[rule].bone, CUTS[i]) != 0)
                rule++;
            assert_true(rule < settings->rule_count && settings->rules[rule].severs);
        }
        assert_limb_volume("forearm.l", square(ARM_WIDTH) * (FOREARM_LENGTH + HAND_LENGTH), placement.scale);
        assert_limb_volume("thigh.r", square(LEG_WIDTH) * (0.4 + 0.42 + 0.24), placement.scale);
        assert_limb_volume("head", square(HEAD_WIDTH) * HEAD_LENGTH + square(BEARD_WIDTH) * BEARD_LENGTH,
                           placement.scale);
    }
}

TEST(the_name_of_a_twist_bone_or_a_control_bone_means_its_limb)
{
    static const struct {
        rig_style style;
        const char *bone;
    } NAMES[] = {{RIG_TWIST_LEAVES, "forearm.r_b"},
                 {RIG_TWIST_SIBLINGS, "forearm.r_twist"},
                 {RIG_BARE_JOINTS, "forearm.r_twist_0"},
                 {RIG_CONTROLS, "forearm.r.001"},
                 {RIG_CONTROLS, "control-forearm.r"}};
    for (size_t i = 0; i < 2 * COUNT_OF(NAMES); i++) {
        bake_figure(NAMES[i / 2].style, translation(splat(0)));
        character_test.rules[0] = (sunder_bone_rule){.bone = NAMES[i / 2].bone, .health = 1, .severs = true};
        character_test.desc.rules = character_test.rules;
        character_test.desc.rule_count = i % 2;
        character_test.desc.automatic = i % 2 == 0;
        bake_character();
        assert_limb_volume(NAMES[i / 2].bone, square(ARM_WIDTH) * (FOREARM_LENGTH + HAND_LENGTH), 1);
    }
}

TEST(a_copy_of_the_armature_in_the_same_place_is_part_of_the_figure)
{
    character_test.desc = sunder_character_asset_desc_default();
    character_test.desc.leader = keep_part(create_two_figures(D(0.002, 0.003, 0.004)));
    character_test.desc.damage_levels = false;
    bake_character();
    assert_limb_volume("hand.l", 2 * square(ARM_WIDTH) * HAND_LENGTH, 1);
    assert_limb_volume("shin.r", 2 * square(LEG_WIDTH) * (0.42 + 0.24), 1);
}

TEST(two_figures_side_by_side_are_refused)
{
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    sunder_character_asset *asset;
    sunder_part *part = create_two_figures(D(0, 0, 1));
    desc.leader = keep_part(part);
    assert_refused(sunder_character_asset_create(test.context, &desc, &asset), SUNDER_INVALID_ARGUMENT,
                   "two figures");
    assert_refused(sunder_part_generate_physics(test.context, part, 80), SUNDER_INVALID_ARGUMENT,
                   "two figures");
}

TEST(knees_bend_backwards_and_elbows_forwards_at_any_heading)
{
    random_stream rng = {2};
    for (int round = 0; round < 4 * RIG_STYLE_COUNT; round++) {
        transform placement = random_placement(&rng);
        sunder_part *part = create_figure((rig_style)(round % RIG_STYLE_COUNT), placement);
        assert_ok(sunder_part_generate_physics(test.context, part, 80));
        const sunder_physics_asset_desc *asset = sunder_physics_asset_get_desc(INFO(part)->physics);
        uint32_t hinges = 0;
        assert_int_equal(asset->body_count, COUNT_OF(CUTS) + 1);
        for (const sunder_bone_constraint *joint = asset->constraints;
             joint < asset->constraints + asset->constraint_count; joint++) {
            const char *bone = asset->bodies[joint->bodies[1]].bone;
            if (joint->highest.x < 2)
                continue;
            // Each bone's frame is the figure's, so a positive turn about this axis moves the limb along Z.
            dvec3 axis = rotate(joint->rotations[1], D(1, 0, 0));
            bool is_knee = strncmp(bone, "shin", 4) == 0;
            assert_true(is_knee || strncmp(bone, "forearm", 7) == 0);
            assert_near(cross(axis, is_knee ? D(0, -1, 0) : D(bone[8] == 'l' ? 1 : -1, 0, 0)).z,
                        is_knee ? -1 : 1, 1e-3);
            hinges++;
        }
        assert_int_equal(hinges, 4);
        sunder_part_destroy(part);
    }
}

TEST(an_animal_has_a_hinge_in_each_leg_and_none_in_its_neck_or_tail)
{
    random_stream rng = {3};
    for (int round = 0; round < 8; round++) {
        sunder_part *part = create_quadruped(random_placement(&rng));
        assert_ok(sunder_part_generate_physics(test.context, part, 80));
        const sunder_physics_asset_desc *asset = sunder_physics_asset_get_desc(INFO(part)->physics);
        uint32_t hinges = 0;
        for (uint32_t i = 0; i < asset->constraint_count; i++) {
            const sunder_bone_constraint *joint = &asset->constraints[i];
            if (joint->highest.x < 2)
                continue;
            assert_int_equal(strncmp(asset->bodies[joint->bodies[1]].bone, "knee", 4), 0);
            assert_near(fabs(rotate(joint->rotations[1], D(1, 0, 0)).x), 1, 1e-3);
            hinges++;
        }
        assert_int_equal(hinges, 4);
        sunder_part_destroy(part);
    }
}

TEST(a_head_severs_however_small_it_is)
{
    character_test.desc = sunder_character_asset_desc_default();
    character_test.desc.leader = keep_part(create_quadruped(translation(splat(0))));
    bake_character();
    assert_limb_volume("head", square(LEG_WIDTH) * 0.1, 1);
}

TEST(damage_levels_press_a_head_in_and_leave_each_tuft_of_hair_whole_or_take_it_along)
{
    uint32_t tufts = 0;
    character_test.desc = sunder_character_asset_desc_default();
    character_test.desc.leader = keep_part(create_figure(RIG_CONTROLS, translation(splat(0))));
    for (character_test.desc.seed = 0; character_test.desc.seed < 3; character_test.desc.seed++) {
        sunder_part *copy;
        bake_character();
        double whole = measure_body().volume;
        assert_ok(sunder_character_set_level(test.context, character_test.character, "head", 3));
        assert_true(measure_body().volume < whole - 1e-5);
        assert_ok(sunder_character_copy_part(test.context, character_test.character, &copy));
        uint32_t hair = 0;
        for (uint32_t i = 0; i < INFO(copy)->section_count; i++)
            hair += INFO(copy)->sections[i].render_material == 1 ? INFO(copy)->sections[i].index_count : 0;
        // Each of the three tufts is a box. One that stands in a wound would float.
        assert_true(hair % 36 == 0 && hair <= 3 * 36);
        tufts += hair / 36;
        sunder_part_destroy(copy);
    }
    assert_in_range(tufts, 1, 3 * 3 - 1);
}

TEST(a_stump_keeps_its_shape_whatever_its_lost_bone_does)
{
    bake_character();
    sunder_limb_release(sever("lower", NULL));
    surface_sums at_rest = measure_body();
    set_bent_pose(1.5, translation(splat(0)), 0);
    assert_close(measure_body().skin_area, at_rest.skin_area, 1e-6);
    assert_near(measure_body().bounds.max.y, at_rest.bounds.max.y, 1e-6);
}

TEST(a_plain_copy_has_the_wounds_and_the_shape_and_no_weight_on_a_lost_bone)
{
    sunder_part *copy;
    sunder_wound wound = {.point = D(0.1, 0.5, 0), .radii = V(0.04, 0.04, 0.04)};
    bake_character();
    set_bent_pose(1, translation(splat(0)), 0);
    sunder_limb_release(sever("lower", NULL));
    assert_ok(sunder_character_wound(test.context, character_test.character, &wound, NULL));
    assert_ok(sunder_character_copy_part(test.context, character_test.character, &copy));
    const sunder_part_info *info = INFO(keep_part(copy));
    for (uint32_t i = 0; i < info->mesh->vertex_count * info->influence_count; i++)
        assert_true(info->weights[i] == 0 || info->joints[info->joint_indices[i]].bone < BONE(copy, "lower"));
    sunder_vec3 *points = skin_positions(copy, character_test.matrices, NULL);
    const uint32_t *corners = info->mesh->indices;
    double volume = 0;
    for (uint32_t i = 0; i < info->mesh->index_count; i += 3)
        volume += dot(to_dvec3(points[corners[i]]),
                      cross(to_dvec3(points[corners[i + 1]]), to_dvec3(points[corners[i + 2]]))) /
                  6;
    assert_close(measure_body().volume - volume, 2 * PI / 3 * pow(0.04, 3), 0.02);
    free(points);
}

TEST(a_character_without_a_pool_gives_its_limbs)
{
    sunder_character *character;
    sunder_character_event event;
    sunder_blade blade = sunder_blade_default();
    blade.point = D(0, 0.5, 0);
    blade.normal = D(0, 1, 0);
    bake_character();
    assert_ok(sunder_character_create(test.context, &(sunder_character_desc){.asset = character_test.asset},
                                      &character));
    for (int i = 0; i < 2; i++) {
        assert_ok(i ? sunder_character_slice(test.context, character, &blade, NULL)
                    : sunder_character_sever(test.context, character, "lower", NULL, NULL));
        assert_int_equal(sunder_character_take_events(character, &event, 1), 1);
        assert_close(measure_limb(event.limb).volume, (i ? 1.5 : 2) * TUBE_AREA, 0.02);
    }
    sunder_character_destroy(character);
}

RUN_IN_EACH_COMBINE_MODE()
