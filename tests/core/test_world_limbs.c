// Limbs as debris, on each backend.
#include "geometry/shapes.h"

#include "crowd_fixture.h"

TEST(a_hull_that_overflowed_never_reaches_the_engine)
{
    sunder_vec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {NAN, -INFINITY, NAN}};
    sunder_shape_desc desc = {SUNDER_SHAPE_HULL, .points = points, .point_count = 5};
    create_world();
    assert_true(su_create_shape(world_test.physics, &desc) == 0);
    desc.point_count = 4;
    assert_true(su_create_shape(world_test.physics, &desc) != 0);
}

TEST(a_limb_takes_its_hit_boxes_and_falls_and_sleeps_and_retires)
{
    for (uint32_t combine = 0; combine < 2; combine++) {
        world_test.desc.solid_mass = DBL_MAX;
        world_test.desc.retire_seconds = 1;
        crowd.desc.combine = combine;
        sunder_character *character = add_character(splat(0));
        sunder_world_hit hit = sunder_world_hit_default();
        uint32_t limbs = SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_LIMB);
        assert_true(sunder_world_cast_ray(world_test.world, D(3, 1.68, 0), D(-6, 0, 0), limbs, &hit));
        sever_bone(character, "head", V(0, 0, 1));
        assert_false(sunder_world_cast_ray(world_test.world, D(3, 1.68, 0), D(-6, 0, 0), limbs, &hit));
        dvec3 start = limb_at(0).transform.position;
        assert_at(start, D(0, 1.68, 0), 0.05);
        run_steps(24);
        assert_at(limb_at(0).transform.position, add(start, D(0, -G * 0.08, 0.4)), 0.05);
        run_steps(700);
        assert_true(!limb_at(0).body && world_test.info->scenery_count == 1);
        assert_near(limb_at(0).transform.position.y, 0.09, 0.04);
        assert_ok(sunder_character_reset(test.context, character, 0));
        assert_true(sunder_world_cast_ray(world_test.world, D(3, 1.68, 0), D(-6, 0, 0), limbs, &hit));
        assert_false(tear_down_crowd(state) || set_up_crowd(state));
    }
}

TEST(avoidance_shortens_with_speed_and_lasts_at_least_a_step)
{
    static const struct {
        float speed;
        int steps;
    } CASES[] = {{0, 120}, {0.2f, 120}, {10.1f, 61}, {20, 1}, {90, 1}};
    for (uint32_t i = 0; i < COUNT_OF(CASES); i++) {
        int steps = 0;
        sever_bone(add_character(D(5.0 * i, 0, 0)), "forearm.l", V(0, CASES[i].speed, 0));
        for (; limb_at(i).is_avoiding && steps < 200; steps++)
            run_steps(1);
        assert_int_equal(steps, CASES[i].steps);
    }
}

TEST(an_avoiding_limb_passes_through_loose_things_and_not_even_a_ghost_through_the_ground)
{
    for (int ghost = 0; ghost < 2; ghost++) {
        crowd.desc.avoidance_profile = ghost ? "ghost" : "avoiding";
        sever_bone(add_character(splat(0)), "head", V(0, 0, 0));
        add_prop(SUNDER_MOTION_DYNAMIC, D(0.3, 0.3, 0.3), D(0, 0.3, 0.45), splat(0), 50);
        run_steps(90);
        assert_true(fabs(limb_at(0).transform.position.y - 0.1) < 0.05);
        assert_false(tear_down_crowd(state) || set_up_crowd(state));
    }
}

TEST(twenty_limbs_in_one_spot_do_not_explode)
{
    for (int i = 0; i < 20; i++)
        sever_bone(add_character(splat(0)), i % 2 ? "upperarm.l" : "forearm.l", V(0, 0, 0));
    for (int step = 0; step < 300; step++) {
        dvec3 before[20];
        for (uint32_t i = 0; i < 20; i++)
            before[i] = limb_at(i).transform.position;
        run_steps(1);
        // Until it lands, nothing is faster than a free fall from the shoulder.
        for (uint32_t i = 0; i < 20; i++)
            assert_true(60 * length(sub(limb_at(i).transform.position, before[i])) <
                        (step < 110 ? sqrt(2 * G * 1.5) : 0.5));
    }
    assert_false(limb_at(0).is_avoiding);
}

TEST(a_falling_ragdoll_loses_a_leg_that_keeps_its_motion)
{
    sunder_character *character = add_character(D(0, 6, 0));
    assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, crowd.ids[0], true));
    run_steps(30);
    sever_bone(character, "thigh.l", V(3, 0, 0));
    assert_at(to_dvec3(limb_at(0).limb->velocity), D(3, -G / 2, 0), 0.3);
    assert_near(limb_at(0).transform.position.y, 6.6 - G / 8, 0.15);
    run_steps(600);
    const sunder_character_view *view = sunder_world_get_character(world_test.world, crowd.ids[0]);
    assert_true(view->is_asleep);
    assert_true(limb_at(0).transform.position.x >
                transform_point(&view->transform, load3(view->matrices->columns[3])).x + 1.5);
}

TEST(a_cape_leaves_with_the_chest_and_a_full_pool_drops_the_oldest_limb)
{
    world_test.desc.max_limbs = 2;
    crowd.desc.leader = merge_parts(&(sunder_merge_desc){.clips = true, .physics = true, .cloth = true},
                                    garment_part(GARMENT_BODY), garment_part(GARMENT_CAPE), NULL);
    sunder_character *character = add_character(splat(0));
    run_steps(30);
    sever_bone(character, "shin.l", V(0, 0, 0));
    sever_bone(character, "shin.r", V(0, 0, 0));
    sever_bone(character, "chest", V(0, 0, 0));
    run_steps(30);
    assert_null(sunder_world_get_limb(world_test.world, 2));
    const sunder_limb *chest = limb_at(1).limb;
    const sunder_section *cape = INFO(garment_part(GARMENT_CAPE))->sections;
    uint32_t taken = 0;
    for (uint32_t i = 0; i < chest->section_count; i++)
        taken +=
            chest->sections[i].render_material == cape->render_material ? chest->sections[i].index_count : 0;
    assert_true(taken >= cape->index_count);
}

TEST(a_blade_shortens_hit_boxes_and_the_ragdoll_and_cuts_the_pieces_again)
{
    add_character(splat(0));
    sunder_world_hit hit = sunder_world_hit_default();
    uint32_t bodies = SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_LIMB), before = 0, after = 0;
    assert_false(slice_at(D(0, 2, 0), D(0, 1, 0)));
    assert_true(slice_at(D(0, 1.33, 0), D(0, 1, 0)));
    run_steps(1);
    assert_true(sunder_world_cast_ray(world_test.world, D(0, 3, 0), D(0, -3, 0), bodies, &hit));
    assert_true(hit.character == crowd.ids[0]);
    assert_near(hit.point.y, 1.33, 0.02);

    double mass = mass_of_limbs(&before);
    assert_true(slice_at(D(0, 1.55, 0), D(0, 1, 0)));
    assert_near(mass_of_limbs(&after), mass, 0.1 * mass);
    assert_true(after > before);

    assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, crowd.ids[0], true));
    run_steps(5);
    assert_true(slice_at(D(0, 0.3, 0), D(0, 1, 0)));
    run_steps(700);
    assert_true(sunder_world_get_character(world_test.world, crowd.ids[0])->is_asleep);
    mass_of_limbs(&after);
    for (uint32_t i = 0; i < after; i++)
        assert_near(limb_at(i).transform.position.y, 0.2, 0.2);
}

TEST(a_cut_cape_hangs_on_and_keeps_to_its_length)
{
    crowd.desc.leader = merge_parts(&(sunder_merge_desc){.clips = true, .physics = true, .cloth = true},
                                    garment_part(GARMENT_BODY), garment_part(GARMENT_CAPE), NULL);
    sunder_character *character = add_character(D(0, 1, 0));
    run_steps(30);
    assert_true(slice_at(D(0, 1.85, 0), D(0, 1, 0)));
    run_steps(120);
    const sunder_part *part = sunder_character_get_info(character)->part;
    const sunder_character_view *view = sunder_world_get_character(world_test.world, crowd.ids[0]);
    uint32_t count = INFO(part)->mesh->vertex_count;
    sunder_matrix palette[64];
    sunder_vec3 *points = calloc(count, sizeof *points);
    sunder_part_palette(part, view->matrices, palette);
    sunder_part_skin(part, palette, NULL, points, NULL, NULL);
    sunder_part_drape(part, view->cloth_targets, view->cloth_positions, points, NULL);
    assert_int_equal(INFO(part)->cloth_count, 1);
    for (uint32_t i = 0; i < INFO(part)->mesh->index_count; i++)
        assert_true(points[((const uint32_t *)INFO(part)->mesh->indices)[i]].y > 0.8);
    free(points);
}

TEST(a_slice_job_skips_a_character_that_was_removed_meanwhile)
{
    sunder_character *leaver = add_character(splat(0)), *stayer = add_character(D(2, 0, 0));
    sunder_job *job;
    bool changed = false;
    assert_ok(sunder_world_begin_slice(test.context, world_test.world, 0,
                                       &(sunder_blade){D(0, 1.55, 0), D(0, 1, 0), .radius = 0}, 0, &job));
    for (bool done = false; !done; run_steps(1))
        assert_ok(sunder_job_step(test.context, job, &done));
    assert_null(sunder_world_get_limb(world_test.world, 0));
    assert_ok(sunder_world_remove(test.context, world_test.world, crowd.ids[0]));
    assert_ok(sunder_job_apply(test.context, job, &changed));
    sunder_job_destroy(job);
    assert_true(changed &&
                sunder_character_get_info(stayer)->version > sunder_character_get_info(leaver)->version);
    assert_at(limb_at(0).transform.position, D(2, 1.68, 0), 0.05);
    assert_null(sunder_world_get_limb(world_test.world, 1));
}

RUN_ON_EACH_BACKEND(set_up_crowd, tear_down_crowd)
