// Limbs and stumps, without a world.
#include "character_fixture.h"

#define BIT(material) (1ull << (material))
#define QUARTER_ABOUT_Y unit_quat(D(0, 1, 0), 1)

TEST(a_cut_is_flat_at_the_joint_and_capped_on_both_sides)
{
    bake_character();
    surface_sums whole = measure_body(), limb = measure_limb(sever("lower", NULL)), body = measure_body();
    assert_near(whole.interior_area, 0, 0);
    assert_close(limb.skin_area + body.skin_area, whole.skin_area, 1e-6);
    assert_close(limb.volume, 2 * TUBE_AREA, 1e-5);
    assert_close(body.volume, 2 * TUBE_AREA, 1e-5);
    assert_close(limb.opening.y, -TUBE_AREA, 1e-5);
    assert_close(body.opening.y, TUBE_AREA, 1e-5);
    assert_near(limb.skin_bounds.min.y, 2, 1e-5);
    assert_near(body.skin_bounds.max.y, 2, 1e-5);
    for (uint32_t bone = 0; bone < 4; bone++)
        assert_int_equal(sunder_character_is_gone(character_test.character, bone), bone >= 2);
}

TEST(a_hollow_limb_gets_a_cap_with_a_hole)
{
    character_test.desc.leader =
        merge_parts(NULL, tube_part(), create_tube((tube_options){0.1, .is_inside_out = true}), NULL);
    bake_character();
    surface_sums limb = measure_limb(sever("lower", NULL));
    assert_close(-limb.opening.y, TUBE_AREA - 0.01, 1e-5);
    assert_close(limb.volume, 2 * (TUBE_AREA - 0.01), 1e-5);
    assert_close(measure_body().opening.y, TUBE_AREA - 0.01, 1e-5);
}

TEST(a_limb_that_is_open_along_one_side_is_still_capped)
{
    character_test.desc.leader = create_tube((tube_options){0.2, .is_slit = true});
    bake_character();
    const sunder_limb *limb = sever("lower", NULL);
    double across = 0;
    for (const sunder_section *at = limb->sections; at < limb->sections + limb->section_count; at++)
        for (uint32_t i = at->first_index;
             at->render_material >= SUNDER_CORE && i < at->first_index + at->index_count; i += 3)
            across += area_normal(section_point(limb->mesh, i), section_point(limb->mesh, i + 1),
                                  section_point(limb->mesh, i + 2))
                          .y /
                      2;
    assert_close(across, -TUBE_AREA, 1e-5);
}

TEST(morph_targets_move_the_stump_and_its_cap)
{
    character_test.desc.leader = create_tube((tube_options){0.2, .swells = true});
    bake_character();
    assert_close(measure_limb(sever("lower", NULL)).volume, 2 * 4 * TUBE_AREA, 1e-5);
    assert_close(measure_body().opening.y, 4 * TUBE_AREA, 1e-5);

    const sunder_part *part = sunder_character_get_info(character_test.character)->part;
    sunder_vec3 *points = xcalloc(INFO(part)->mesh->vertex_count, sizeof *points);
    sunder_matrix palette[16];
    sunder_part_palette(part, sunder_character_get_info(character_test.character)->matrices, palette);
    sunder_character_skin(character_test.character, palette, &(float){0.5f}, points, NULL, NULL);
    box bounds = empty_box();
    for (uint32_t i = 0; i < INFO(part)->mesh->vertex_count; i++)
        bounds = box_including(bounds, to_dvec3(points[i]));
    assert_near(bounds.max.x, 0.15, 1e-6);
    free(points);
}

TEST(a_limb_is_frozen_where_it_was_at_the_scale_of_its_character)
{
    bake_character();
    set_bent_pose(PI / 2, (transform){D(8000, 0, 0), QUARTER_ABOUT_Y, 2}, 0);
    surface_sums whole = measure_body();
    assert_ok(sunder_character_sever(test.context, character_test.character, "tip", NULL, NULL));
    sunder_character_event event = {0};
    assert_int_equal(sunder_character_take_events(character_test.character, &event, 1), 1);
    surface_sums limb = measure_limb(event.limb);
    assert_close(limb.volume + measure_body().volume, whole.volume, 1e-5);
    assert_at(limb.skin_bounds.min, D(7999.8, 3.8, 2), 1e-5);
    assert_at(limb.bounds.max, D(8000.2, 4.2, 4), 1e-5);
    assert_at(event.limb->transform.position, D(8000, 4, 3), 1e-5);
    assert_at(event.position, D(8000, 4, 2), 1e-5);
    assert_at(to_dvec3(event.direction), D(0, 0, 1), 1e-5);
    assert_true(event.kind == SUNDER_CHARACTER_SEVERED && event.bone == 3 && event.limb->shape_count == 1);
    set_bent_pose(0, translation(splat(0)), 0);
    assert_at(measure_limb(event.limb).bounds.min, limb.bounds.min, 0);
    assert_true(measure_body().longest_edge <= hypot(1, 0.2));
}

TEST(severing_twice_spawns_one_limb_and_a_parent_comes_off_without_its_child)
{
    bake_character();
    assert_close(measure_limb(sever("tip", NULL)).volume, TUBE_AREA, 1e-5);
    assert_null(sever("tip", NULL));
    surface_sums limb = measure_limb(sever("upper", NULL));
    assert_close(limb.volume, 2 * TUBE_AREA, 1e-5);
    assert_true(limb.interior_area > 2 * TUBE_AREA && length(limb.opening) < 1e-6);
    assert_null(sever("lower", NULL));
    assert_close(measure_body().opening.y, TUBE_AREA, 1e-5);
}

TEST(a_kick_is_in_the_space_that_it_names_and_adds_to_the_motion_of_the_bone)
{
    const dvec3 expected[3] = {D(1, 0, 0), D(0, 0, -1), D(0, 1, 0)};
    bake_character();
    for (uint32_t space = 0; space < 3; space++) {
        assert_ok(sunder_character_reset(test.context, character_test.character, 0));
        set_bent_pose(PI / 2, (transform){splat(0), QUARTER_ABOUT_Y, 3}, 0);
        const sunder_limb *limb = sever("tip", &(sunder_kick){{1, 0, 0}, {2, 0, 0}, .space = space});
        assert_at(to_dvec3(limb->velocity), expected[space], 1e-5);
        assert_at(to_dvec3(limb->angular_velocity), scale(expected[space], 2), 1e-5);
    }
    assert_ok(sunder_character_reset(test.context, character_test.character, 0));
    set_bent_pose(-0.002, translation(D(0, 0, -0.005)), 0);
    set_bent_pose(0, translation(splat(0)), 0.001);
    const sunder_limb *limb = sever("tip", &(sunder_kick){.linear = {0, 1, 0}});
    assert_at(to_dvec3(limb->velocity), D(-2 * 1.5, 1, 5), 0.01);
    assert_at(to_dvec3(limb->angular_velocity), D(0, 0, 2), 0.01);
}

TEST(an_impulse_is_divided_by_the_mass_and_inertia_of_the_limb)
{
    assert_ok(sunder_part_generate_physics(test.context, part_test.parts[1], 100));
    bake_character();
    const sunder_limb *limb = sever("tip", &(sunder_kick){{50, 0, 0}, {0, 0, 3}, .is_impulse = true});
    assert_close(limb->mass.mass, 25, 1e-4);
    assert_at(to_dvec3(limb->velocity), D(2, 0, 0), 1e-3);
    assert_at(to_dvec3(limb->angular_velocity), D(0, 0, 3 / (25 * 1.04 / 12)), 1e-3);
}

TEST(a_limb_shows_its_levels_and_takes_what_hangs_on_it)
{
    use_authored_parts();
    character_test.desc.leader =
        merge_parts(NULL, character_test.desc.leader, box_on_bone(TUBE_BONES ",sword", 1, 4, 40), NULL);
    bake_character();
    assert_ok(sunder_character_set_level(test.context, character_test.character, "lower", 2));
    assert_int_equal(measure_limb(sever("upper", NULL)).materials, BIT(10) | BIT(22) | BIT(30) | BIT(40));
    assert_int_equal(measure_body().materials, BIT(0));
}

TEST(an_authored_limb_is_the_first_or_random_or_chosen_by_tag)
{
    const sunder_part *meshes[3];
    sunder_limb_model models[3];
    use_authored_parts();
    for (uint32_t i = 0; i < 3; i++) {
        meshes[i] = box_on_bone(TUBE_BONES, 1, 2, 50 + i);
        models[i] = (sunder_limb_model){(const char *[]){NULL, "blade", "blast"}[i], &meshes[i], 1};
    }
    character_test.rules[1].limbs = models;
    character_test.rules[1].limb_count = 3;
    const uint64_t expected[3] = {BIT(50), BIT(50) | BIT(51) | BIT(52), BIT(52)};
    for (uint32_t choice = 0; choice < 3; choice++) {
        uint64_t seen = 0;
        character_test.rules[1].limb_choice = choice;
        bake_character();
        set_bent_pose(PI / 2, translation(splat(0)), 0);
        for (uint64_t seed = 0; seed < 20; seed++) {
            assert_ok(sunder_character_reset(test.context, character_test.character, seed));
            surface_sums limb = measure_limb(sever("lower", &(sunder_kick){.tag = "blast"}));
            assert_at(limb.bounds.min, D(-1, 1.9, -0.1), 1e-5);
            seen |= limb.materials;
        }
        assert_int_equal(seen, expected[choice]);
    }
    // An authored limb includes its tip, so it is not used once the tip is gone.
    assert_ok(sunder_character_reset(test.context, character_test.character, 0));
    sever("tip", NULL);
    assert_int_equal(measure_limb(sever("lower", NULL)).materials, BIT(20));
}

TEST(a_prop_keeps_its_place_on_an_authored_limb)
{
    use_authored_parts();
    character_test.desc.leader =
        merge_parts(NULL, character_test.desc.leader, box_on_bone(TUBE_BONES, 1, 3, 40), NULL);
    const sunder_part *mesh = box_on_bone(TUBE_BONES, 1, 1, 50);
    character_test.rules[0].limbs = &(sunder_limb_model){NULL, &mesh, 1};
    character_test.rules[0].limb_count = 1;
    bake_character();
    set_bent_pose(PI / 2, translation(splat(0)), 0);
    surface_sums limb = measure_limb(sever("upper", NULL));
    assert_int_equal(limb.materials, BIT(40) | BIT(50));
    assert_at(limb.bounds.max, D(0.1, 4, 0.1), 1e-5);
}

TEST(bones_can_be_hidden_by_scale_instead)
{
    character_test.desc.hides_by_scale = true;
    bake_character();
    set_bent_pose(0, translation(splat(0)), 0);
    assert_close(measure_limb(sever("lower", NULL)).volume, 2 * TUBE_AREA, 1e-5);
    sunder_character_collapse(character_test.character, character_test.matrices);
    assert_ok(sunder_character_set_pose(test.context, character_test.character,
                                        &(transform){splat(0), QUAT_IDENTITY, 1}, character_test.matrices,
                                        NULL, 0));
    surface_sums body = measure_body();
    assert_near(body.bounds.max.y, 2, 1e-5);
    assert_near(body.interior_area, 0, 0);
}

TEST(a_full_pool_warns_and_takes_limbs_again_once_one_is_released)
{
    bake_character();
    const sunder_limb *limbs[33];
    for (int i = 0; i < 33; i++) {
        assert_ok(sunder_character_reset(test.context, character_test.character, 0));
        limbs[i] = sever("upper", NULL);
    }
    assert_true(limbs[31] && !limbs[32] && part_test.warning_count == 1 &&
                sunder_character_is_gone(character_test.character, 1));
    sunder_limb_release(limbs[7]);
    assert_ok(sunder_character_reset(test.context, character_test.character, 0));
    assert_close(measure_limb(sever("upper", NULL)).volume, measure_limb(limbs[8]).volume, 0);
}

TEST(a_character_keeps_its_volume_through_any_order_of_cuts)
{
    character_test.desc.leader = garment_part(GARMENT_BODY);
    character_test.desc.rule_count = 0;
    character_test.desc.automatic = true;
    character_test.desc.damage_levels = false;
    bake_character();
    const sunder_character_asset_desc *settings =
        sunder_character_asset_get_info(character_test.asset)->settings;
    random_stream rng = {5};
    for (int run = 0; run < 4; run++) {
        assert_ok(sunder_character_reset(test.context, character_test.character, 0));
        part_pose_sample(&part_test.current, character_test.desc.leader,
                         INFO(character_test.desc.leader)->clips, random_unit(&rng));
        assert_ok(sunder_character_set_pose(test.context, character_test.character,
                                            &(transform){splat(0), QUAT_IDENTITY, 1},
                                            part_test.current.matrices, NULL, 0));
        double whole = measure_body().volume, lost = 0;
        for (int i = 0; i < 8; i++) {
            const sunder_bone_rule *rule = &settings->rules[random_bits(&rng) % settings->rule_count];
            const sunder_limb *limb = rule->severs ? sever(rule->bone, NULL) : NULL;
            lost += limb ? measure_limb(limb).volume : 0;
        }
        assert_true(lost > 0);
        assert_close(lost + measure_body().volume, whole, 1e-4);
    }
}

RUN_IN_EACH_COMBINE_MODE()
