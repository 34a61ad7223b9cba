// Pushing a character in a world, and copying a limb out of its pool.
#include "puppet.h"

// Pushes need a physics backend.
#ifndef SUNDER_TESTS_ALONE
#include "yard.h"

// Adds the mannequin high above the ground, so that it touches nothing.
static sunder_character_id add_mannequin(sunder_part *part)
{
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    sunder_character_id id = 0;
    open_yard();
    desc.part = part;
    desc.transform = translation(D(0, 50, 0));
    assert_ok(sunder_world_add_character(the.context, yard.world, &desc, &id));
    return id;
}

static sunder_part *mannequin_with_physics(void)
{
    sunder_part *part = garment_part(GARMENT_BODY);
    assert_ok(sunder_part_generate_physics(the.context, part, 0));
    return part;
}

// Sums the momentum of a ragdoll's bodies, and finds the bone of the fastest.
static dvec3 ragdoll_momentum(const sunder_part *part, sunder_character_id id, const char **fastest_bone)
{
    const sunder_physics_asset_desc *asset = sunder_physics_asset_get_desc(INFO(part)->physics);
    const sunder_body_id *bodies = sunder_world_get_character(yard.world, id)->bodies;
    dvec3 momentum = splat(0);
    double top_speed = -1;
    for (uint32_t i = 0; i < asset->body_count; i++) {
        sunder_body_state state;
        assert_true(PHYSICS(get_state, bodies[i], &state));
        momentum = add_scaled(momentum, to_dvec3(state.velocity), asset->bodies[i].mass);
        *fastest_bone = length(to_dvec3(state.velocity)) > top_speed ? asset->bodies[i].bone : *fastest_bone;
        top_speed = maximum(top_speed, length(to_dvec3(state.velocity)));
    }
    return momentum;
}

TEST(a_push_gives_a_ragdoll_its_momentum_at_the_nearest_hit_box)
{
    sunder_part *part = mannequin_with_physics();
    sunder_character_id id = add_mannequin(part);
    const char *fastest_bone = "";
    assert_ok(sunder_world_set_ragdoll(the.context, yard.world, id, true));
    assert_ok(sunder_world_push_character(the.context, yard.world, id, D(0, 51.72, 0), D(12, 0, 0)));
    assert_at(ragdoll_momentum(part, id, &fastest_bone), D(12, 0, 0), 0.01);
    assert_string_equal(fastest_bone, "head");
    run_steps(5);
    assert_near(ragdoll_momentum(part, id, &fastest_bone).x, 12, 1);
}

TEST(a_push_on_an_animated_character_starts_the_ragdoll_that_follows_at_once)
{
    sunder_part *part = mannequin_with_physics();
    sunder_character_id id = add_mannequin(part);
    const char *fastest_bone = "";
    assert_ok(sunder_world_push_character(the.context, yard.world, id, D(0, 51, 0), D(0, 0, 90)));
    run_steps(30);
    assert_ok(sunder_world_set_ragdoll(the.context, yard.world, id, true));
    assert_at(ragdoll_momentum(part, id, &fastest_bone), splat(0), 0.01);
    assert_ok(sunder_world_set_ragdoll(the.context, yard.world, id, false));
    assert_ok(sunder_world_push_character(the.context, yard.world, id, D(0, 51, 0), D(0, 0, 90)));
    assert_ok(sunder_world_set_ragdoll(the.context, yard.world, id, true));
    assert_at(ragdoll_momentum(part, id, &fastest_bone), D(0, 0, 90), 0.01);
}

TEST(a_wrong_push_is_refused)
{
    sunder_character_id id = add_mannequin(box_on("root,tip", 1, 0, 0));
    assert_refused(sunder_world_push_character(the.context, yard.world, id + 1, splat(0), splat(1)),
                   SUNDER_INVALID_ARGUMENT, "no character");
    assert_refused(sunder_world_push_character(the.context, yard.world, id, splat(0), splat(NAN)),
                   SUNDER_INVALID_ARGUMENT, "not finite");
    assert_refused(sunder_world_push_character(the.context, yard.world, id, splat(0), splat(1)),
                   SUNDER_INVALID_ARGUMENT, "no physics asset");
}
#endif

TEST(a_copied_limb_outlives_its_pool)
{
    sunder_limb *copy = NULL, *second_copy = NULL;
    bake();
    sever("tip", NULL);
    const sunder_limb *limb = sever("upper", NULL);
    assert_ok(sunder_limb_copy(the.context, limb, &copy));
    sunder_limb_release(limb);
    assert_refused(sunder_limb_copy(the.context, limb, &second_copy), SUNDER_INVALID_ARGUMENT, "released");
    assert_ok(sunder_limb_copy(the.context, copy, &second_copy));
    sunder_limb_copy_destroy(copy);
    bake();
    sever("lower", NULL);
    // The two middle metres of the tube.
    assert_close(measure_limb(second_copy).volume, 2 * PUPPET_SECTION, 1e-4);
    assert_int_equal(second_copy->serial, 2);
    assert_string_equal(second_copy->sections[second_copy->section_count - 1].render_material_name,
                        "interior");
    assert_true(second_copy->shape_count && length(to_dvec3(second_copy->shapes->points[0])) < 2);
    sunder_limb_copy_destroy(second_copy);
    sunder_limb_copy_destroy(NULL);
}

int main(void)
{
    const struct CMUnitTest copies[] = {PUPPET_CASE(a_copied_limb_outlives_its_pool)};
    int failures = run_in_each_combine_mode(copies, COUNT_OF(copies));
#ifndef SUNDER_TESTS_ALONE
    const struct CMUnitTest pushes[] = {
        YARD_CASE(a_push_gives_a_ragdoll_its_momentum_at_the_nearest_hit_box),
        YARD_CASE(a_push_on_an_animated_character_starts_the_ragdoll_that_follows_at_once),
        YARD_CASE(a_wrong_push_is_refused)};
    failures += run_on_each_backend(pushes, COUNT_OF(pushes));
#endif
    return failures;
}
