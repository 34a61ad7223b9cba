// Hit boxes, ragdolls and cloth, on each backend.
#include "rig_fixture.h"
#include "world_fixture.h"

static sunder_character_id add_character(const sunder_part *part, transform at)
{
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    sunder_character_id id = 0;
    desc.part = part;
    desc.transform = at;
    assert_ok(sunder_world_add_character(test.context, world_test.world, &desc, &id));
    return id;
}

// Plays the walk clip while the character moves along +Z from the origin.
static void walk(sunder_character_id id, const sunder_part *part, int steps, double speed)
{
    for (int i = 1; i <= steps; i++) {
        part_pose_sample(&part_test.current, part, INFO(part)->clips,
                         fmod(i / 60.0, INFO(part)->clips->duration));
        transform at = translation(D(0, 0, speed * i / 60));
        assert_ok(sunder_world_pose_character(test.context, world_test.world, id, &at,
                                              part_test.current.matrices, false));
        run_steps(1);
    }
}

static dvec3 bone_position(sunder_character_id id, uint32_t bone)
{
    const sunder_character_view *view = sunder_world_get_character(world_test.world, id);
    return transform_point(&view->transform, load3(view->matrices[bone].columns[3]));
}

TEST(hit_boxes_follow_the_animation_and_push_what_they_meet)
{
    create_world();
    const sunder_part *body = garment_part(GARMENT_BODY);
    sunder_character_id id = add_character(body, translation(splat(0)));
    sunder_prop_id crate = add_prop(SUNDER_MOTION_DYNAMIC, D(0.3, 0.3, 0.3), D(0, 0.3, 1), D(0, 0, 0), 5);
    walk(id, body, 80, 1.5);
    assert_true(prop_state(crate).position.z > 2);
    sunder_world_hit hit = sunder_world_hit_default();
    assert_true(sunder_world_cast_ray(world_test.world, D(3, 1.68, 2), D(-6, 0, 0), 0, &hit));
    assert_true(hit.character == id && hit.bone == BONE(body, "head"));
    assert_near(hit.point.x, 0.075, 0.02);
    assert_ok(sunder_world_remove(test.context, world_test.world, id));
    assert_false(sunder_world_cast_ray(world_test.world, D(3, 1.68, 2), D(-6, 0, 0), 0, &hit));
    assert_refused(sunder_world_set_ragdoll(test.context, world_test.world, id, true),
                   SUNDER_INVALID_ARGUMENT, "no character");
}

TEST(a_ragdoll_carries_each_bone_with_the_limb_that_it_lies_on)
{
    static const rig_style STYLES[] = {RIG_TWIST_SIBLINGS, RIG_CONTROLS};
    static const char *const PAIRS[][2] = {{"forearm.l_twist", "forearm.l"}, {"Bone.002", "head"}};
    create_world();
    for (int i = 0; i < 4; i++) {
        sunder_character_asset_desc settings = sunder_character_asset_desc_default();
        sunder_part *part = keep_part(create_figure(STYLES[i / 2], translation(splat(0))));
        sunder_character_asset *asset;
        sunder_world_character_desc desc = {.part = part, .transform = translation(D(0, 0.2, 0))};
        sunder_character_id id;
        settings.leader = part;
        assert_ok(sunder_part_generate_physics(test.context, part, 80));
        assert_ok(sunder_character_asset_create(test.context, &settings, &asset));
        assert_ok(i % 2 ? sunder_character_create(test.context, &(sunder_character_desc){.asset = asset},
                                                  &desc.character)
                        : SUNDER_OK);
        assert_ok(sunder_world_add_character(test.context, world_test.world, &desc, &id));
        uint32_t bones[2] = {BONE(part, PAIRS[i / 2][0]), BONE(part, PAIRS[i / 2][1])};
        double apart = length(sub(bone_position(id, bones[0]), bone_position(id, bones[1])));
        assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, id, true));
        run_steps(120);
        const sunder_matrix *matrices = sunder_world_get_character(world_test.world, id)->matrices;
        assert_near(length(sub(bone_position(id, bones[0]), bone_position(id, bones[1]))), apart, 1e-4);
        assert_at(load3(matrices[bones[0]].columns[0]), load3(matrices[bones[1]].columns[0]), 1e-4);
        assert_ok(sunder_world_remove(test.context, world_test.world, id));
        sunder_character_destroy(desc.character);
        sunder_character_asset_destroy(asset);
    }
}

TEST(a_hit_box_grows_with_its_bone_and_holds_it_above_the_ground)
{
    create_world();
    sunder_part *part = keep_part(create_figure(RIG_PLAIN, translation(splat(0))));
    uint32_t head = BONE(part, "head");
    assert_ok(sunder_part_generate_physics(test.context, part, 80));
    for (int size = 2; size <= 4; size++) {
        transform at = translation(D(0, 0, 0));
        sunder_character_id id = add_character(part, at);
        sunder_world_hit hit = sunder_world_hit_default();
        part_pose_sample(&part_test.current, part, NULL, 0);
        for (int k = 0; k < 3; k++)
            part_test.current.matrices[head].columns[k][k] = (float)size;
        assert_ok(sunder_world_pose_character(test.context, world_test.world, id, &at,
                                              part_test.current.matrices, false));
        run_steps(1);
        assert_true(sunder_world_cast_ray(world_test.world, D(3, 1.9, 0), D(-6, 0, 0), 0, &hit));
        assert_near(hit.point.x, size * HEAD_WIDTH / 2, 0.02);
        assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, id, true));
        run_steps(240);
        const sunder_character_view *view = sunder_world_get_character(world_test.world, id);
        affine frame = affine_from_matrix(&view->matrices[head]);
        assert_true(transform_point(&view->transform, affine_point(&frame, D(0, HEAD_LENGTH / 2, 0))).y >
                    size * HEAD_WIDTH / 2 - 0.03);
        assert_ok(sunder_world_remove(test.context, world_test.world, id));
    }
}

TEST(what_runs_into_a_character_is_reported_with_its_bone_mass_and_speed)
{
    create_world();
    const sunder_part *body = garment_part(GARMENT_BODY);
    sunder_character_id id = add_character(body, translation(splat(0)));
    run_steps(10);
    assert_int_equal(world_test.info->collision_count, 0);
    sunder_prop_id ball = add_prop(SUNDER_MOTION_DYNAMIC, D(0.1, 0, 0), D(0.6, 1.7, 0), D(-8, 0, 0), 3);
    for (int i = 0; i < 10 && !world_test.info->collision_count; i++)
        run_steps(1);
    assert_true(world_test.info->collision_count > 0);
    const sunder_collision *collision = world_test.info->collisions;
    assert_true(collision->character == id && collision->bone == BONE(body, "head"));
    assert_true(collision->body == sunder_world_get_prop(world_test.world, ball, NULL));
    assert_near(collision->mass, 3, 1e-4);
    assert_near(collision->velocity.x, -8, 0.1);
    assert_near(collision->speed, 8, 1);
    assert_at(to_dvec3(collision->normal), D(-1, 0, 0), 0.5);
    assert_at(collision->point, D(0.08, 1.68, 0), 0.12);
    run_steps(5);
    assert_int_equal(world_test.info->collision_count, 0);
}

TEST(a_falling_slab_keeps_its_speed_through_a_character_that_gives_way)
{
    create_world();
    sunder_character_id id = add_character(garment_part(GARMENT_BODY), translation(splat(0)));
    add_asset(D(-1, 5, -1), D(1, 6, 1), 1, 0, "stone");
    add_instance();
    for (int i = 0; i < 60 && !world_test.info->collision_count; i++)
        run_steps(1);
    assert_true(world_test.info->collision_count > 0);
    assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, id, true));
    double height = chunk_position(0).y;
    run_steps(6);
    // A fall of 3.2 m gives 7.9 m/s. From rest it would drop 0.05 m in this time.
    assert_near(height - chunk_position(0).y, 0.79, 0.15);
}

TEST(a_ragdoll_keeps_its_motion_and_settles_in_one_piece_at_any_scale)
{
    create_world();
    const sunder_part *body = garment_part(GARMENT_BODY);
    for (int size = 1; size <= 2; size++) {
        sunder_character_id id = add_character(body, (transform){splat(0), QUAT_IDENTITY, size});
        walk(id, body, 20, 3);
        dvec3 hips = bone_position(id, 0);
        assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, id, true));
        assert_at(bone_position(id, 0), hips, 1e-4);
        run_steps(3);
        assert_near(bone_position(id, 0).z - hips.z, 3 * 3 / 60.0, 0.03);
        run_steps(600);
        assert_true(sunder_world_get_character(world_test.world, id)->is_asleep);
        for (uint32_t i = 1; i < BONES(body)->bone_count; i++) {
            const sunder_bone *bone = &BONES(body)->bones[i];
            assert_near(length(sub(bone_position(id, i), bone_position(id, bone->parent))),
                        size * length(to_dvec3(bone->rest.translation)), 0.02 * size);
            assert_near(bone_position(id, i).y, 0.3 * size, 0.3 * size);
        }
        hips = bone_position(id, 0);
        blast_at(add(hips, D(0, -0.5, 0)), 4, 5);
        run_steps(20);
        assert_true(bone_position(id, 0).y > hips.y + 0.1);
        assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, id, false));
        walk(id, body, 2, 0);
        assert_near(bone_position(id, 0).y, 0.98 * size, 0.02);
        assert_ok(sunder_world_remove(test.context, world_test.world, id));
    }
}

TEST(cloth_hangs_and_keeps_out_of_the_body_or_else_follows_the_skin_with_one_warning)
{
    create_world();
    const sunder_part *part = merge_parts(&(sunder_merge_desc){.clips = true, .physics = true, .cloth = true},
                                          garment_part(GARMENT_BODY), garment_part(GARMENT_CAPE), NULL);
    const sunder_cloth *cloth = INFO(part)->cloths;
    // Face down, high above the ground: the cape must come to lie on its back.
    sunder_character_id ids[2] = {
        add_character(part, (transform){D(5, 3, 0), unit_quat(D(1, 0, 0), 1), 1}),
        add_character(part, (transform){D(-5, 3, 0), unit_quat(D(-1, 0, 0), 1), 1})};
    run_steps(240);
    assert_int_equal(part_test.warning_count, !world_test.physics->create_cloth);
    for (int face_up = 0; face_up < 2; face_up++) {
        const sunder_character_view *view = sunder_world_get_character(world_test.world, ids[face_up]);
        double furthest = 0;
        for (uint32_t i = 0; i < cloth->vertex_count; i++) {
            dvec3 p = to_dvec3(view->cloth_positions[i]);
            double strayed = length(sub(p, to_dvec3(view->cloth_targets[i])));
            assert_true(strayed <= cloth->vertices[i].max_distance + 0.005);
            assert_false(fabs(p.x) < 0.08 && p.y > 0.95 && p.y < 1.4 && p.z > -0.06);
            furthest = maximum(furthest, strayed);
        }
        assert_true(!world_test.physics->create_cloth ? furthest == 0 : furthest > (face_up ? 0.7 : 0.1));
    }
}

RUN_ON_EACH_BACKEND(set_up_world, tear_down_world)
