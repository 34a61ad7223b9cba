// Damage levels of a character that has been cut, and damage that is copied to another character.
#include "cut_fixture.h"

#include "measure.h"

static void set_level(const char *bone, uint32_t level)
{
    assert_ok(sunder_character_set_level(test.context, character_test.character, bone, level));
}

// A wound on "upper", a slice through the bent "lower", and a sever of what the slice has left of "tip".
static void make_three_cuts(uint64_t seed)
{
    random_stream rng = {seed};
    assert_true(wound(sphere_wound(D(0.1, random_between(&rng, 1.2, 1.6), 0), 0.04, true)));
    set_bent_pose(random_between(&rng, -0.3, 0.3), AT_ORIGIN, 0);
    assert_true(slice(blade_at(D(0, random_between(&rng, 3.3, 3.6), 0), D(0.3, 1, 0), 0)));
    if (seed % 2)
        sever("tip", NULL);
    set_bent_pose(0, AT_ORIGIN, 0);
}

TEST(a_level_looks_the_same_before_and_after_cuts_and_a_snapshot)
{
    for (int i = 0; i < 3; i++)
        character_test.rules[i].generated_levels = 3;
    for (uint64_t seed = 0; seed < 6; seed++) {
        const char *bone = seed < 3 ? "upper" : "lower";
        size_t size;
        new_character();
        set_level(bone, 2);
        make_three_cuts(seed);
        surface_sums expected = measure_body();

        new_character();
        make_three_cuts(seed);
        surface_sums before = measure_body();
        void *saved = save_character(&size);
        new_character();
        assert_ok(sunder_character_restore(test.context, character_test.character, saved, size));
        set_level(bone, 2);
        assert_true(level_of(bone) == 2 && !collect_limbs() && before.volume > expected.volume + 1e-5);
        // A sever is made again with its baked cap, which is not flat.
        assert_near(measure_body().volume, expected.volume,
                    0.01 * (before.volume - expected.volume) + (seed % 2 ? 3e-4 : 0));
        assert_close(measure_body().skin_area, expected.skin_area, 0.002);
        set_level(bone, 0);
        assert_close(measure_body().skin_area, before.skin_area, 0.002);
        free(saved);
    }
}

TEST(an_artists_level_shows_after_a_slice_through_it)
{
    use_authored_parts();
    new_character();
    assert_true(slice(blade_at(D(0, 2.5, 0), D(0, 1, 0), 0)));
    set_level("lower", 1);
    assert_true(measure_body().materials >> 20 == 2);
    assert_near(measure_body().skin_bounds.max.y, 2.5, 1e-5);
}

TEST(damage_carries_over_to_a_wider_body)
{
    sunder_character *before;
    sunder_character_asset *asset;
    sunder_hit hit = {D(0, 1.5, 0), .radius = 0.1, .amount = 0.25f * character_test.rules[0].health,
                      .leaves_no_wound = true};
    assert_ok(sunder_character_asset_create(test.context, &character_test.desc, &asset));
    assert_ok(sunder_character_create(test.context, &(sunder_character_desc){.asset = asset}, &before));
    sunder_blade blade = blade_at(D(0, 2.5, 0), D(0, 1, 0), 0);
    sunder_wound graze = sphere_wound(D(0.1, 0.5, 0), 0.04, false);
    assert_ok(sunder_character_hit(test.context, before, &hit, NULL));
    assert_ok(sunder_character_slice(test.context, before, &blade, NULL));
    assert_ok(sunder_character_wound(test.context, before, &graze, NULL));

    character_test.desc.leader = create_tube((tube_options){.width = 0.24});
    new_character();
    assert_ok(sunder_character_copy_damage(test.context, character_test.character, before));
    assert_close(measure_body().volume, 2.5 * square(0.24), 1e-4);
    assert_true(sunder_character_is_gone(character_test.character, 3) && !collect_limbs());
    assert_close(sunder_character_get_health(character_test.character, 1), 3 * hit.amount, 1e-6);
    sunder_wound_shape shapes[SUNDER_MAX_WOUNDS];
    assert_int_equal(sunder_character_get_wounds(character_test.character, NULL, shapes), 1);
    sunder_character_destroy(before);
    sunder_character_asset_destroy(asset);
}

TEST(a_level_after_a_cut_that_runs_out_of_memory_changes_nothing)
{
    tally counts = {0};
    sunder_context *failing_context = tallied_context(&counts);
    size_t size;
    character_test.rules[0].generated_levels = 1;
    new_character();
    assert_true(slice(blade_at(D(0, 1.7, 0), D(1, 1, 0.3), 0)));
    void *before = save_character(&size);
    for (size_t call = 1;; call++) {
        counts.failing_call = counts.calls + call;
        sunder_result result =
            sunder_character_degrade(failing_context, character_test.character, "upper", NULL);
        if (result == SUNDER_OK)
            break;
        assert_true(result == SUNDER_OUT_OF_MEMORY);
        assert_state(before, size);
    }
    assert_int_equal(level_of("upper"), 1);
    assert_ok(sunder_character_reset(test.context, character_test.character, 0));
    sunder_context_destroy(failing_context);
    assert_int_equal(counts.bytes, 0);
    free(before);
}

RUN_IN_EACH_COMBINE_MODE()
