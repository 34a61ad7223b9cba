// Pushing a character in a world.
#include "part_fixture.h"
#include "world_fixture.h"

// Adds the mannequin high above the ground, so that it touches nothing.
static sunder_character_id add_mannequin(sunder_part *part)
{
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    sunder_character_id id = 0;
    create_world();
    desc.part = part;
    desc.transform = translation(D(0, 50, 0));
    assert_ok(sunder_world_add_character(test.context, world_test.world, &desc, &id));
    return id;
}

static sunder_part *mannequin_with_physics(void)
{
    sunder_part *part = garment_part(GARMENT_BODY);
    assert_ok(sunder_part_generate_physics(test.context, part, 0));
    return part;
}

// Sums the momentum of a ragdoll's bodies, and finds the bone of the fastest.
static dvec3 ragdoll_momentum(const sunder_part *part, sunder_character_id id, const char **fastest_bone)
{
    const sunder_physics_asset_desc *asset = sunder_physics_asset_get_desc(INFO(part)->physics);
    const sunder_body_id *bodies = sunder_world_get_character(world_test.world, id)->bodies;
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
    assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, id, true));
    assert_ok(sunder_world_push_character(test.context, world_test.world, id, D(0, 51.72, 0), D(12, 0, 0)));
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
    assert_ok(sunder_world_push_character(test.context, world_test.world, id, D(0, 51, 0), D(0, 0, 90)));
    run_steps(30);
    assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, id, true));
    assert_at(ragdoll_momentum(part, id, &fastest_bone), splat(0), 0.01);
    assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, id, false));
    assert_ok(sunder_world_push_character(test.context, world_test.world, id, D(0, 51, 0), D(0, 0, 90)));
    assert_ok(sunder_world_set_ragdoll(test.context, world_test.world, id, true));
    assert_at(ragdoll_momentum(part, id, &fastest_bone), D(0, 0, 90), 0.01);
}

TEST(a_wrong_push_is_refused)
{
    sunder_character_id id = add_mannequin(box_on_bone("root,tip", 1, 0, 0));
    assert_refused(sunder_world_push_character(test.context, world_test.world, id + 1, splat(0), splat(1)),
                   SUNDER_INVALID_ARGUMENT, "no character");
    assert_refused(sunder_world_push_character(test.context, world_test.world, id, splat(0), splat(NAN)),
                   SUNDER_INVALID_ARGUMENT, "not finite");
    assert_refused(sunder_world_push_character(test.context, world_test.world, id, splat(0), splat(1)),
                   SUNDER_INVALID_ARGUMENT, "no physics asset");
}

RUN_ON_EACH_BACKEND(set_up_world, tear_down_world)
