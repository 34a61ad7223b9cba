// Limbs that stay jointed, and figures that can no longer stand, without a world.
#include "cut_fixture.h"
#include "measure.h"
#include "rig_fixture.h"

#include "base/random.h"

#include <sunder/carving.h>

static void bake_figure(sunder_part *leader)
{
    character_test.desc = sunder_character_asset_desc_default();
    character_test.desc.leader = leader;
    character_test.desc.damage_levels = false;
    character_test.desc.jointed = true;
    bake_character();
}

static sunder_part *part_of_limb(const sunder_limb *limb)
{
    sunder_part *part = NULL;
    assert_ok(sunder_limb_copy_part(test.context, limb, &part));
    return keep_part(part);
}

static uint32_t limb_bone(const sunder_limb *limb, const char *name)
{
    uint32_t index = 0;
    while (index < limb->bone_count && limb->bones[index] != BONE(character_test.desc.leader, name))
        index++;
    assert_true(index < limb->bone_count);
    return index;
}

// Poses a limb's part with one bone turned by a right angle about Z.
static void bend_limb(const sunder_part *part, uint32_t bone, sunder_matrix *matrices)
{
    sunder_bone_pose pose[SUNDER_MAX_LIMB_BONES];
    memcpy(pose, BONES(part)->rest_pose, BONES(part)->bone_count * sizeof *pose);
    pose[bone].rotation = unit_quat(D(0, 0, 1), 1);
    sunder_skeleton_pose(INFO(part)->skeleton, pose, matrices);
}

static box bounds_of_limb(const sunder_limb *limb, const sunder_matrix *matrices)
{
    const sunder_part *part = part_of_limb(limb);
    sunder_vec3 *points = skin_positions(part, matrices, NULL);
    box bounds = empty_box();
    for (uint32_t i = 0; i < INFO(part)->mesh->index_count; i++)
        bounds = box_including(
            bounds, transform_point(&limb->transform,
                                    to_dvec3(points[((const uint32_t *)INFO(part)->mesh->indices)[i]])));
    free(points);
    return bounds;
}

TEST(a_limb_is_static_unless_its_rule_says_otherwise)
{
    character_test.rules[1].jointed = true;
    new_character();
    assert_int_equal(sever("upper", NULL)->bone_count, 0);
    new_character();
    assert_int_equal(sever("lower", NULL)->bone_count, 2);
    character_test.rules[2].jointed = true;
    new_character();
    assert_int_equal(sever("tip", NULL)->bone_count, 0);
}

TEST(a_jointed_limb_rests_as_it_came_off_and_bends_at_its_joint)
{
    character_test.rules[0].jointed = true;
    for (int is_sliced = 0; is_sliced < 2; is_sliced++) {
        new_character();
        assert_true(!is_sliced || slice((sunder_blade){D(0, 1.5, 0), .normal = D(0, 1, 0)}));
        const sunder_limb *limb = is_sliced ? loose.items[0] : sever("upper", NULL);
        const sunder_part *part = part_of_limb(limb);
        assert_int_equal(limb->bone_count, 3);
        box rest = bounds_of_limb(limb, NULL);
        assert_at(rest.min, D(-0.1, is_sliced ? 1.5 : 1, -0.1), 0.1);
        assert_at(rest.max, D(0.1, 4, 0.1), 1e-5);
        // The last metre turns about its joint at 3 m, from +Y to -X.
        sunder_matrix matrices[3];
        bend_limb(part, limb_bone(limb, "tip"), matrices);
        assert_near(bounds_of_limb(limb, matrices).min.x, -1, 1e-5);
        assert_near(bounds_of_limb(limb, matrices).max.y, 3.1, 0.11);

        const sunder_physics_asset_desc *ragdoll = sunder_physics_asset_get_desc(INFO(part)->physics);
        assert_true(ragdoll->body_count == 3 && ragdoll->constraint_count == 2);
        assert_close(ragdoll->bodies[0].mass + ragdoll->bodies[1].mass + ragdoll->bodies[2].mass,
                     limb->mass.mass, 1e-5);
    }
}

TEST(each_limb_of_each_rig_keeps_its_shape_and_the_limits_of_its_joints)
{
    random_stream rng = {20};
    for (rig_style style = 0; style < RIG_STYLE_COUNT; style++) {
        double angle = random_between(&rng, 0, 3);
        bake_figure(keep_part(
            create_figure(style, (transform){splat(0), unit_quat(D(0, sin(angle), 0), cos(angle)), 1})));
        const sunder_limb *limb = sever("thigh.l", NULL);
        const sunder_part *part = part_of_limb(limb);
        assert_int_equal(limb->bone_count, 3);
        sunder_vec3 *points = skin_positions(part, NULL, NULL);
        for (uint32_t i = 0; i < limb->mesh->vertex_count; i++)
            assert_at(to_dvec3(points[i]), to_dvec3(((const sunder_vec3 *)limb->mesh->positions.data)[i]),
                      1e-5);
        free(points);
        // A knee bends by over a right angle, and hardly swings.
        const sunder_bone_constraint *knee = sunder_physics_asset_get_desc(INFO(part)->physics)->constraints;
        assert_true(knee->highest.x - knee->lowest.x > PI / 2 && knee->highest.y < 0.2);
        sunder_part_destroy(part_test.parts[--part_test.part_count]);
    }
}

TEST(a_bent_limb_is_sliced_where_it_lies_and_its_pieces_stay_jointed)
{
    character_test.rules[0].jointed = true;
    new_character();
    const sunder_limb *limb = sever("upper", NULL), *pieces = NULL;
    sunder_matrix matrices[3];
    bend_limb(part_of_limb(limb), limb_bone(limb, "lower"), matrices);
    double mass = limb->mass.mass;
    sunder_blade blade = {D(-1.6, 2, 0), .normal = D(1, 0, 0)};
    assert_ok(sunder_limb_slice(test.context, limb, &limb->transform, &blade, &pieces));
    assert_null(pieces);
    assert_ok(sunder_limb_slice_posed(test.context, limb, &limb->transform, matrices, &blade, &pieces));
    assert_true(pieces && pieces->next && !pieces->next->next);
    const sunder_limb *end = pieces->bone_count ? pieces->next : pieces,
                      *rest = end == pieces ? pieces->next : pieces;
    assert_true(end && rest && end->bone_count == 0 && rest->bone_count == 3);
    assert_at(bounds_of_limb(end, NULL).min, D(-2, 1.9, -0.1), 1e-4);
    assert_near(bounds_of_limb(rest, NULL).min.x, -1.6, 0.1);
    assert_close(end->mass.mass + rest->mass.mass, mass, 0.01);
}

TEST(a_wound_follows_its_bone_and_a_carved_copy_still_bends)
{
    character_test.rules[0].jointed = true;
    new_character();
    assert_true(wound(sphere_wound(D(0, 3.5, 0.1), 0.05, false)));
    const sunder_limb *limb = sever("upper", NULL);
    sunder_matrix matrices[3];
    sunder_wound_shape wounds[SUNDER_MAX_WOUNDS];
    bend_limb(part_of_limb(limb), limb_bone(limb, "tip"), matrices);
    assert_int_equal(sunder_limb_get_wounds(limb, matrices, wounds), 1);
    dvec3 centre = inverse_transform_point(&limb->transform, D(-0.5, 3, 0.1));
    for (int row = 0; row < 3; row++)
        assert_near(dot(load3(wounds->from_pose[row]), centre) + wounds->from_pose[row][3], 0, 1e-3);

    for (int carves = 0; carves < 2; carves++) {
        sunder_limb *copy = NULL;
        assert_ok(carves ? sunder_limb_copy_carved(test.context, limb, &copy)
                         : sunder_limb_copy(test.context, limb, &copy));
        assert_int_equal(copy->mesh->index_count > limb->mesh->index_count, carves);
        assert_near(bounds_of_limb(copy, matrices).min.x, -1, 1e-5);
        sunder_limb_copy_destroy(copy);
    }
}

TEST(severing_a_jointed_torso_with_its_cape_allocates_nothing_and_fits_the_assets_bytes)
{
    bake_figure(merge_parts(&(sunder_merge_desc){.physics = true, .cloth = true}, garment_part(GARMENT_BODY),
                            garment_part(GARMENT_CAPE), NULL));
    tally counts = {0};
    sunder_context *context = tallied_context(&counts);
    sunder_limb_pool *pool = NULL;
    sunder_character *character = NULL;
    sunder_character_event event = {0};
    assert_ok(sunder_limb_pool_create(
        context, 1, sunder_character_asset_get_info(character_test.asset)->limb_bytes, &pool));
    assert_ok(sunder_character_create(context, &(sunder_character_desc){character_test.asset, pool, 0},
                                      &character));
    size_t calls = counts.calls;
    assert_ok(sunder_character_sever(context, character, "spine", NULL, NULL));
    assert_true(sunder_character_take_events(character, &event, 1) && event.limb && counts.calls == calls);
    assert_int_equal(INFO(part_of_limb(event.limb))->cloth_vertex_count,
                     INFO(character_test.desc.leader)->cloth_vertex_count);
    sunder_character_destroy(character);
    sunder_limb_pool_destroy(pool);
    sunder_context_destroy(context);
}

static uint32_t count_falls(void)
{
    uint32_t count = 0;
    for (sunder_character_event event = {0};
         sunder_character_take_events(character_test.character, &event, 1);) {
        count += event.kind == SUNDER_CHARACTER_CANNOT_STAND;
        sunder_limb_release(event.limb);
    }
    return count;
}

// Severs a bone, and returns whether an event then says that the figure cannot stand.
static bool falls_without(const char *bone)
{
    assert_ok(sunder_character_sever(test.context, character_test.character, bone, NULL, NULL));
    return count_falls() == 1;
}

TEST(a_biped_of_any_rig_stands_without_arms_and_head_and_falls_once_without_a_foot)
{
    for (rig_style style = 0; style < RIG_STYLE_COUNT; style++) {
        bake_figure(keep_part(
            create_figure(style, (transform){D(1, 2, 3), unit_quat(D(0, style, 0), 1), 1 + style})));
        assert_false(falls_without("arm.l") || falls_without("arm.r") || falls_without("head"));
        assert_true(sunder_character_can_stand(character_test.character));
        assert_true(falls_without(style % 2 ? "foot.l" : "shin.r"));
        assert_false(falls_without("thigh.l") || sunder_character_can_stand(character_test.character));
        assert_ok(sunder_character_reset(test.context, character_test.character, 0));
        assert_true(sunder_character_can_stand(character_test.character) && !count_falls());
        assert_true(falls_without("chest"));
    }
}

TEST(a_figure_that_never_had_legs_always_stands)
{
    bake_character();
    assert_false(falls_without("upper") || !sunder_character_can_stand(character_test.character));
}

TEST(a_quadruped_stands_on_three_legs_and_without_its_tail)
{
    bake_figure(keep_part(create_quadruped(AT_ORIGIN)));
    assert_false(falls_without("tail1") || falls_without("knee.fore.l"));
    assert_true(falls_without("knee.hind.r"));
}

TEST(a_slice_fells_a_figure_through_a_leg_or_the_waist_and_not_through_the_neck)
{
    static const double CUTS[][4] = {{0.1, 0.3, 0.12, true}, {0, 1.1, 0, true}, {0, 1.62, 0, false}};
    bake_figure(keep_part(create_figure(RIG_PLAIN, AT_ORIGIN)));
    for (size_t i = 0; i < COUNT_OF(CUTS); i++) {
        assert_ok(sunder_character_reset(test.context, character_test.character, 0));
        assert_ok(sunder_character_slice(
            test.context, character_test.character,
            &(sunder_blade){D(CUTS[i][0], CUTS[i][1], 0), D(0, 1, 0), .radius = CUTS[i][2]}, NULL));
        assert_int_equal(count_falls(), (uint32_t)CUTS[i][3]);
    }
}

RUN_TESTS(set_up_character, tear_down_character)
