// Jointed limbs, their cloth, and limbs that must not sink, on each backend.
#include "crowd_fixture.h"

#include "base/random.h"

static int set_up_jointed(void **state)
{
    int status = set_up_crowd(state);
    crowd.desc.jointed = true;
    return status;
}

static void wear_cape(void)
{
    crowd.desc.leader = merge_parts(&(sunder_merge_desc){.clips = true, .physics = true, .cloth = true},
                                    garment_part(GARMENT_BODY), garment_part(GARMENT_CAPE), NULL);
}

// Where a limb's joint is in the world.
static dvec3 limb_joint(uint32_t index, uint32_t bone)
{
    sunder_limb_view view = limb_at(index);
    return transform_point(&view.transform, load3(view.matrices[bone].columns[3]));
}

// The bounds of a limb as it is drawn.
static box drawn_bounds(uint32_t index)
{
    sunder_limb_view view = limb_at(index);
    sunder_part *part = NULL;
    assert_ok(sunder_limb_copy_part(test.context, view.limb, &part));
    sunder_vec3 *points = skin_positions(part, view.matrices, NULL);
    sunder_part_drape(part, view.cloth_targets, view.cloth_positions, points, NULL);
    box bounds = empty_box();
    for (uint32_t i = 0; i < view.limb->mesh->vertex_count; i++)
        bounds = box_including(bounds, transform_point(&view.transform, to_dvec3(points[i])));
    free(points);
    sunder_part_destroy(part);
    return bounds;
}

static void assert_same_box(box a, box b, double tolerance)
{
    assert_at(a.min, b.min, tolerance);
    assert_at(a.max, b.max, tolerance);
}

TEST(a_leg_falls_freely_holds_together_and_comes_to_lie_flat)
{
    sever_bone(add_character(D(0, 1, 0)), "thigh.l", V(0, 0, 0));
    assert_int_equal(limb_at(0).limb->bone_count, 3);
    dvec3 start = limb_at(0).transform.position, knee = limb_joint(0, 1);
    double shin = length(sub(limb_joint(0, 2), knee));
    assert_at(start, limb_at(0).limb->transform.position, 1e-6);
    run_steps(24);
    assert_at(limb_at(0).transform.position, add(start, D(0, -G * 0.08, 0)), 0.05);
    run_to_rest(20);
    assert_near(length(sub(limb_joint(0, 2), limb_joint(0, 1))), shin, 0.01);
    // It lies on the ground, and is no higher than it is wide.
    assert_near(drawn_bounds(0).min.y, 0, 0.03);
    assert_true(drawn_bounds(0).max.y < 0.35 && world_test.info->asleep_count == 3);
}

TEST(an_elbow_bends_in_the_air_and_leaves_the_arms_momentum_alone)
{
    sever_bone(add_character(D(0, 5, 0)), "upperarm.l", V(2, 0, 0));
    dvec3 start = limb_at(0).transform.position;
    double reach = length(sub(limb_joint(0, 2), limb_joint(0, 1)));
    run_steps(30);
    sunder_limb_view view = limb_at(0);
    assert_true(length(quat_xyz(rigid_part_of_matrix(&view.matrices[1]).rotation)) > sin(0.2));
    assert_near(length(sub(limb_joint(0, 2), limb_joint(0, 1))), reach, 0.01);
    assert_at(view.transform.position, add(start, D(1, -G / 8, 0)), 0.06);
}

TEST(legs_without_a_torso_fall_over)
{
    sever_bone(add_character(splat(0)), "spine", V(0, 2, 5));
    assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, crowd.ids[0], true));
    run_steps(180);
    const sunder_character_view *view = sunder_world_get_character(world_test.world, crowd.ids[0]);
    assert_true(view->matrices[BONE(crowd.desc.leader, "hips")].columns[3][1] < 0.3);
}

TEST(a_torso_slumps_from_a_sever_or_a_slice)
{
    for (int is_sliced = 0; is_sliced < 2; is_sliced++) {
        sunder_character *character = add_character(splat(0));
        if (is_sliced)
            assert_true(slice_at(D(0, 1.12, 0), D(0, 1, 0)));
        else
            sever_bone(character, "spine", V(0, 0, 2));
        uint32_t torso = 0, count = 0;
        for (mass_of_limbs(&count); count--;)
            torso = limb_at(count).limb->mass.mass > limb_at(torso).limb->mass.mass ? count : torso;
        assert_ok(sunder_world_remove(test.context, world_test.world, crowd.ids[0]));
        run_to_rest(20);
        sunder_limb_view view = limb_at(torso);
        double most_bend = 0;
        for (uint32_t i = 1; i < view.limb->bone_count; i++)
            most_bend =
                maximum(most_bend, length(quat_xyz(rigid_part_of_matrix(&view.matrices[i]).rotation)));
        assert_true(view.limb->bone_count >= 6 && most_bend > sin(0.15));
        assert_near(drawn_bounds(torso).min.y, 0, 0.04);
        assert_true(drawn_bounds(torso).max.y < 0.45);
        assert_false(tear_down_crowd(state) || set_up_jointed(state));
    }
}

TEST(a_cape_props_no_torso_up_and_stays_soft_on_a_jointed_one)
{
    for (int jointed = 0; jointed < 2; jointed++) {
        wear_cape();
        crowd.desc.jointed = jointed;
        sunder_character *character = add_character(splat(0));
        assert_ok(sunder_character_sever(test.context, character, "chest",
                                         &(sunder_kick){V(0, 0, 2), .angular = V(3, 0, 0)}, NULL));
        // The cape reaches below the hips, and the hulls do not.
        const sunder_limb *limb = limb_at(0).limb;
        assert_true(drawn_bounds(0).min.y < 0.7);
        for (uint32_t i = 0; i < limb->shape_count; i++)
            for (uint32_t k = 0; k < limb->shapes[i].point_count; k++)
                assert_true(limb->transform.position.y + limb->shapes[i].points[k].y > 0.7);
        assert_true(run_to_rest(20) < 20);
        assert_near(limb_at(0).transform.position.y, 0.12, 0.08);
        assert_int_equal(limb_at(0).cloth_positions != NULL, jointed);
        if (jointed && world_test.physics->create_cloth)
            assert_true(drawn_bounds(0).min.y > -0.04 && drawn_bounds(0).max.y < 0.45);
        assert_false(tear_down_crowd(state) || set_up_jointed(state));
    }
}

TEST(a_limb_retires_whole_as_it_lies_and_comes_back_in_a_blast)
{
    for (uint32_t afterlife = 0; afterlife <= SUNDER_AFTERLIFE_REMOVE; afterlife++) {
        world_test.desc.solid_mass = DBL_MAX;
        world_test.desc.retire_seconds = 1;
        world_test.desc.afterlife = afterlife;
        sunder_character *character = add_character(splat(0));
        sever_bone(character, "thigh.l", V(2, 0, 0));
        sever_bone(character, "upperarm.r", V(-2, 0, 0));
        run_to_rest(20);
        box before = sunder_world_get_limb(world_test.world, 0) ? drawn_bounds(0) : empty_box();
        run_steps(200);
        assert_int_equal(world_test.info->awake_count + world_test.info->asleep_count, 0);
        assert_int_equal(world_test.info->scenery_count, afterlife == SUNDER_AFTERLIFE_SCENERY ? 2 : 0);
        if (afterlife == SUNDER_AFTERLIFE_SCENERY) {
            assert_same_box(drawn_bounds(0), before, 1e-3);
            blast_at(sub(box_centre(before), D(0, 0.2, 0)), 0.6, 12);
            run_steps(10);
            assert_true(limb_at(0).body && box_centre(drawn_bounds(0)).y > box_centre(before).y + 0.1);
        }
        assert_false(tear_down_crowd(state) || set_up_jointed(state));
    }
}

TEST(each_segment_counts_towards_the_limits_on_debris)
{
    world_test.desc.solid_mass = DBL_MAX;
    world_test.desc.max_awake = 7;
    world_test.desc.max_limbs = 5;
    crowd.desc.avoidance_profile = NULL;
    for (int i = 0; i < 8; i++)
        sever_bone(add_character(D(2.0 * i, 0, 0)), "thigh.l", V(0, 1, 2));
    run_steps(2);
    assert_true(world_test.info->awake_count == 6 && world_test.info->flying_count == 3);
    run_to_rest(20);
    for (uint32_t i = 0; i < 5; i++)
        assert_near(drawn_bounds(i).min.y, 0, 0.05);
}

TEST(a_snapshot_keeps_how_a_limb_and_its_cloth_lie_and_a_blade_cuts_it_there)
{
    wear_cape();
    assert_ok(sunder_character_sever(test.context, add_character(splat(0)), "spine",
                                     &(sunder_kick){V(0, 0, 3), .angular = V(3, 0, 1)}, NULL));
    run_steps(60);
    box before = drawn_bounds(0);
    size_t size = sunder_world_snapshot_size(world_test.world);
    void *snapshot = malloc(size);
    assert_ok(sunder_world_save(test.context, world_test.world, snapshot, size));
    run_steps(3);
    dvec3 later = limb_joint(0, limb_at(0).limb->bone_count - 1);
    assert_ok(sunder_world_restore(test.context, world_test.world, snapshot, size));
    free(snapshot);
    assert_same_box(drawn_bounds(0), before, 1e-4);
    run_steps(3);
    assert_at(limb_joint(0, limb_at(0).limb->bone_count - 1), later, 0.03);

    assert_ok(sunder_world_remove(test.context, world_test.world, crowd.ids[0]));
    before = drawn_bounds(0);
    uint32_t count;
    double mass = mass_of_limbs(&count);
    assert_true(slice_at(limb_at(0).transform.position, D(1, 0, 0.2)));
    assert_close(mass_of_limbs(&count), mass, 0.05);
    box after = empty_box();
    for (uint32_t i = 0; i < count; i++)
        after = box_union(after, drawn_bounds(i));
    assert_true(count > 1);
    assert_same_box(after, before, 0.02);
    assert_true(run_to_rest(30) < 30);
}

TEST(a_world_that_follows_a_log_gets_the_same_jointed_limbs)
{
    world_test.desc.log = SUNDER_LOG_WRITE;
    sever_bone(add_character(splat(0)), "upperarm.l", V(1, 0, 0));
    assert_true(slice_at(D(0, 0.7, 0), D(0, 1, 0)));
    run_steps(1);
    uint32_t count, bones[8] = {0}, replayed;
    double mass = mass_of_limbs(&count);
    for (uint32_t i = 0; i < count; i++)
        bones[i] = limb_at(i).limb->bone_count;
    size_t size = sunder_world_log_size(world_test.world);
    void *log = malloc(size);
    assert_ok(sunder_world_take_log(test.context, world_test.world, log, size));
    assert_false(tear_down_crowd(state) || set_up_jointed(state));
    world_test.desc.log = SUNDER_LOG_FOLLOW;
    sunder_character *follower = add_character(splat(0));
    assert_ok(sunder_world_follow_log(test.context, world_test.world, log, size));
    free(log);
    run_steps(2);
    assert_close(mass_of_limbs(&replayed), mass, 1e-6);
    assert_true(count == 3 && replayed == 3 && !sunder_character_can_stand(follower));
    for (uint32_t i = 0; i < count; i++)
        assert_true(bones[i] == 3 && limb_at(i).limb->bone_count == 3);
}

TEST(no_limb_is_lost_under_the_ground_whatever_its_avoidance_ignores)
{
    static const char *const BONES[] = {"head", "foot.l", "thigh.r", "upperarm.l"};
    random_stream rng = {7};
    for (int jointed = 0; jointed < 2; jointed++) {
        crowd.desc.jointed = jointed;
        crowd.desc.avoidance_profile = "ghost";
        crowd.desc.avoidance_high_speed = 1000;
        sunder_character *character = add_character(splat(0));
        for (size_t i = 0; i < COUNT_OF(BONES); i++) {
            double sideways = random_between(&rng, -3, 3);
            sever_bone(character, BONES[i], to_vec3(D(sideways, random_between(&rng, -25, 3), 1)));
        }
        assert_true(limb_at(0).is_avoiding);
        run_steps(240);
        for (uint32_t i = 0; i < COUNT_OF(BONES); i++)
            assert_near(drawn_bounds(i).min.y, 0, 0.1);
        assert_false(tear_down_crowd(state) || set_up_jointed(state));
    }
}

TEST(what_is_cut_off_under_the_ground_comes_up)
{
    add_character(D(0, -0.5, 0));
    assert_true(slice_at(D(0, -0.2, 0), D(0, 1, 0)));
    for (uint32_t i = 0; i < 2; i++)
        assert_near(drawn_bounds(i).min.y, 0, 0.03);
}

RUN_ON_EACH_BACKEND(set_up_jointed, tear_down_crowd)
