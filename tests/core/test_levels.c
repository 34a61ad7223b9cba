// Damage levels, notifies, hits, and a character's initialisation, snapshots and reset.
#include "character_fixture.h"

#include "measure.h"

#define BIT(material) (1ull << (material))

static bool degrade(const char *bone)
{
    bool changed = false;
    assert_ok(sunder_character_degrade(test.context, character_test.character, bone, &changed));
    return changed;
}

TEST(a_sequence_climbs_to_its_last_level_and_stays)
{
    use_authored_parts();
    bake_character();
    for (uint32_t level = 0; level < 3; level++) {
        assert_int_equal(level_of("upper"), level);
        assert_int_equal(measure_body().materials, BIT(0) | BIT(10 + level) | BIT(20) | BIT(30));
        assert_int_equal(degrade("upper"), level < 2);
    }
    assert_ok(sunder_character_set_level(test.context, character_test.character, "upper", 0));
    assert_ok(sunder_character_set_level(test.context, character_test.character, "lower", 2));
    assert_int_equal(measure_body().materials, BIT(0) | BIT(10) | BIT(22) | BIT(30));
    assert_close(measure_body().volume, 4 * TUBE_AREA, 1e-5);
}

TEST(a_random_level_always_changes_is_never_0_and_follows_the_seed)
{
    character_test.rules[0].generated_levels = 4;
    character_test.rules[0].mode = SUNDER_LEVELS_AT_RANDOM;
    bake_character();
    uint64_t histories[3] = {0};
    for (int run = 0; run < 3; run++) {
        uint32_t seen = 0;
        assert_ok(sunder_character_reset(test.context, character_test.character, run == 2));
        for (uint32_t i = 0, last = 0; i < 40; i++) {
            assert_true(degrade("upper"));
            assert_int_not_equal(level_of("upper"), last);
            seen |= 1u << (last = level_of("upper"));
            histories[run] = 5 * histories[run] + last;
        }
        assert_int_equal(seen, 0x1e);
    }
    assert_true(histories[0] == histories[1] && histories[0] != histories[2]);
}

TEST(generated_levels_grow_worse_and_keep_their_borders)
{
    character_test.rules[0].generated_levels = character_test.rules[1].generated_levels = 3;
    for (character_test.desc.seed = 0; character_test.desc.seed < 5; character_test.desc.seed++) {
        bake_character();
        surface_sums before = measure_body();
        assert_near(before.interior_area, 0, 0);
        for (int level = 1; level <= 3; level++) {
            degrade("lower");
            surface_sums now = measure_body();
            assert_true(now.interior_area > before.interior_area && now.volume < before.volume &&
                        now.volume > 3.5 * TUBE_AREA);
            before = now;
        }
        set_bent_pose(1, translation(splat(0)), 0);
        assert_true(measure_limb(sever("lower", NULL)).interior_area >
                    TUBE_AREA + 0.5 * before.interior_area);
        assert_true(measure_body().interior_area < 1.1 * TUBE_AREA);
    }
}

TEST(a_damaged_character_needs_one_draw_call_per_material)
{
    character_test.rules[0].generated_levels = character_test.rules[1].generated_levels = 2;
    bake_character();
    degrade("upper");
    sever("tip", NULL);
    const sunder_character_asset_info *asset = sunder_character_asset_get_info(character_test.asset);
    uint32_t *indices = xcalloc(INFO(asset->part)->mesh->index_count, sizeof *indices), listed = 0;
    sunder_section sections[3];
    sunder_index_range ranges[128];
    assert_int_equal(asset->layer_count, character_test.desc.combine == SUNDER_COMBINE_MERGE ? 1 : 7);
    assert_int_equal(sunder_character_gather(character_test.character, indices, sections), 3);
    assert_true(sections[0].render_material == 0 && sections[1].render_material == SUNDER_INTERIOR &&
                sections[2].render_material == SUNDER_CORE);
    for (uint32_t i = sunder_character_get_ranges(character_test.character, ranges); i-- > 0;)
        listed += ranges[i].index_count;
    assert_int_equal(listed, sections[0].index_count + sections[1].index_count + sections[2].index_count);
    free(indices);
}

TEST(a_wrong_call_is_refused_and_changes_nothing)
{
    use_authored_parts();
    character_test.rules[2].severs = false;
    bake_character();
    sunder_character *character = character_test.character;
    uint32_t version = sunder_character_get_info(character)->version;
    assert_refused(sunder_character_degrade(test.context, character, "uper", NULL), SUNDER_INVALID_ARGUMENT,
                   "\"upper\"");
    assert_refused(sunder_character_set_level(test.context, character, "upper", 3), SUNDER_INVALID_ARGUMENT,
                   "0 to 2");
    assert_refused(sunder_character_sever(test.context, character, "tip", NULL, NULL),
                   SUNDER_INVALID_ARGUMENT, "does not sever");
    assert_refused(
        sunder_character_sever(test.context, character, "lower", &(sunder_kick){.linear = {NAN, 0, 0}}, NULL),
        SUNDER_INVALID_ARGUMENT, "finite");
    assert_int_equal(sunder_character_get_info(character)->version, version);
    character_test.rules[0].bone = "root";
    sunder_character_asset *none = NULL;
    assert_refused(sunder_character_asset_create(test.context, &character_test.desc, &none),
                   SUNDER_INVALID_ARGUMENT, "whole body");
}

TEST(each_feature_is_switched_on_by_itself)
{
    use_authored_parts();
    character_test.desc.dismemberment = false;
    bake_character();
    assert_true(degrade("upper"));
    assert_refused(sunder_character_sever(test.context, character_test.character, "upper", NULL, NULL),
                   SUNDER_INVALID_ARGUMENT, "switched off");
    character_test.desc.dismemberment = true;
    character_test.desc.damage_levels = false;
    bake_character();
    assert_refused(sunder_character_degrade(test.context, character_test.character, "upper", NULL),
                   SUNDER_INVALID_ARGUMENT, "switched off");
    assert_close(measure_limb(sever("upper", NULL)).volume, 3 * TUBE_AREA, 1e-5);
}

TEST(a_character_can_wait_to_be_initialised)
{
    character_test.desc.initialises_later = true;
    bake_character();
    assert_int_equal(measure_body().materials, 0);
    assert_refused(sunder_character_sever(test.context, character_test.character, "tip", NULL, NULL),
                   SUNDER_INVALID_ARGUMENT, "not initialised");
    assert_ok(sunder_character_initialise(test.context, character_test.character, NULL));
    assert_close(measure_body().volume, 4 * TUBE_AREA, 1e-6);
}

static uint32_t play(double from, double to, bool loops)
{
    uint32_t fired = 0;
    assert_ok(sunder_character_play(test.context, character_test.character,
                                    &(sunder_playback){"run", from, to, loops, 0.7}, &fired));
    return fired;
}

TEST(notifies_fire_once_a_pass_in_any_steps_and_in_reverse)
{
    use_authored_parts();
    const sunder_notify notifies[] = {{"run", 0.7, "upper", SUNDER_NOTIFY_SET_LEVEL, .level = 2},
                                      {"run", 0, "upper", SUNDER_NOTIFY_SET_LEVEL, .level = 1},
                                      {"run", 0.3, "lower", .kind = SUNDER_NOTIFY_DEGRADE},
                                      {"die", 0.3, "tip", .kind = SUNDER_NOTIFY_SEVER}};
    character_test.desc.notifies = notifies;
    character_test.desc.notify_count = COUNT_OF(notifies);
    bake_character();
    assert_int_equal(play(0, 5, false), 3);
    assert_true(level_of("upper") == 2 && level_of("lower") == 1);
    assert_int_equal(play(0.7, 0, false), 3);
    assert_int_equal(level_of("upper"), 1);
    random_stream rng = {3};
    for (int run = 0; run < 40; run++) {
        uint32_t fired = 0;
        double direction = run % 2 ? -1 : 1, longest = run < 20 ? 0.05 : 3;
        double at = 0.1;
        while (at < 7.1) {
            double next = minimum(at + (run % 4 < 2 ? 0.1 : random_between(&rng, 0, longest)), 7.1);
            fired += play(direction * at, direction * next, true);
            at = next;
        }
        assert_int_equal(fired, 30);
    }
    assert_false(sunder_character_is_gone(character_test.character, 3));
    assert_ok(sunder_character_play(test.context, character_test.character,
                                    &(sunder_playback){"die", 0, 1, false, 1}, NULL));
    assert_true(sunder_character_is_gone(character_test.character, 3));
}

static uint32_t hit(dvec3 point, dvec3 reach, float amount)
{
    uint32_t bone = 0;
    assert_ok(sunder_character_hit(test.context, character_test.character,
                                   &(sunder_hit){point, reach, 0.1, .amount = amount}, &bone));
    return bone;
}

TEST(hits_find_the_posed_bone_and_degrade_and_then_sever_it)
{
    use_authored_parts();
    bake_character();
    set_bent_pose(PI / 2, translation(D(10, 0, 0)), 0);
    assert_int_equal(hit(D(10, 2.5, -3), D(0, 0, 6), 50), NONE);
    assert_int_equal(hit(D(9.5, 2.3, 0), splat(0), 50), NONE);
    assert_int_equal(hit(D(0, 2, 0), D(20, 0, 0), 0), 3);
    for (uint32_t i = 1; i <= 3; i++) {
        assert_int_equal(i % 2 ? hit(D(9.5, 2, -3), D(0, 0, 6), 30) : hit(D(9.5, 2.15, 0), splat(0), 30), 2);
        assert_int_equal(level_of("lower"), i - 1);
        assert_near(sunder_character_get_health(character_test.character, 2), 100 - 30 * i, 1e-4);
    }
    assert_int_equal(hit(D(9.5, 2, 0), splat(0), 30), 2);
    assert_true(sunder_character_is_gone(character_test.character, 2));
    assert_int_equal(hit(D(9.5, 2, -3), D(0, 0, 6), 30), NONE);
}

TEST(a_snapshot_restores_onto_a_loaded_asset_and_a_reset_undoes_all_damage)
{
    character_test.rules[0].generated_levels = 5;
    character_test.rules[0].mode = SUNDER_LEVELS_AT_RANDOM;
    bake_character();
    degrade("upper");
    sever("tip", NULL);
    char snapshot[512];
    size_t size = sunder_character_snapshot_size(character_test.character),
           blob_size = sunder_character_asset_blob_size(character_test.asset);
    void *blob = xcalloc(blob_size, 1);
    assert_ok(sunder_character_save(test.context, character_test.character, snapshot, sizeof snapshot));
    assert_ok(sunder_character_asset_save(test.context, character_test.asset, blob, blob_size));
    degrade("upper");
    surface_sums expected = measure_body();

    sunder_character_destroy(character_test.character);
    sunder_character_asset_destroy(character_test.asset);
    assert_int_equal(sunder_character_asset_load(test.context, blob, blob_size - 1, &character_test.asset),
                     SUNDER_INVALID_DATA);
    sunder_character_asset *loaded = NULL;
    assert_ok(sunder_character_asset_load(test.context, blob, blob_size, &loaded));
    assert_ok(sunder_character_asset_copy(test.context, loaded, &character_test.asset));
    sunder_character_asset_destroy(loaded);
    assert_ok(sunder_character_create(test.context, &(sunder_character_desc){.asset = character_test.asset},
                                      &character_test.character));
    for (size_t cut = 0; cut < size; cut++)
        assert_int_equal(sunder_character_restore(test.context, character_test.character, snapshot, cut),
                         SUNDER_INVALID_DATA);
    assert_ok(sunder_character_restore(test.context, character_test.character, snapshot, size));
    degrade("upper");
    assert_near(measure_body().volume, expected.volume, 0);
    assert_ok(sunder_character_reset(test.context, character_test.character, 0));
    assert_close(measure_body().volume, 4 * TUBE_AREA, 1e-6);
    character_test.rules[0].generated_levels = 4;
    bake_character();
    assert_refused(sunder_character_restore(test.context, character_test.character, snapshot, size),
                   SUNDER_INVALID_DATA, "another");
    free(blob);
}

LONG_TEST(a_bake_survives_each_failed_allocation_and_damage_allocates_nothing)
{
    tally counts = {0};
    sunder_context *context = tallied_context(&counts);
    size_t idle = counts.bytes;
    sunder_character_asset *asset = NULL;
    character_test.rules[1].generated_levels = 1;
    for (size_t failing = 1; !asset; failing++) {
        assert_int_equal(counts.bytes, idle);
        counts.failing_call = counts.calls + failing;
        sunder_result result = sunder_character_asset_create(context, &character_test.desc, &asset);
        assert_int_equal(result, asset ? SUNDER_OK : SUNDER_OUT_OF_MEMORY);
    }
    counts.failing_call = 0;
    sunder_limb_pool *pool = NULL;
    sunder_character *character = NULL;
    assert_ok(sunder_limb_pool_create(context, 1, sunder_character_asset_get_info(asset)->limb_bytes, &pool));
    assert_ok(sunder_character_create(context, &(sunder_character_desc){asset, pool, 0}, &character));
    size_t calls = counts.calls;
    sunder_character_event events[3] = {{0}};
    assert_ok(sunder_character_degrade(context, character, "lower", NULL));
    assert_ok(sunder_character_sever(context, character, "upper", NULL, NULL));
    assert_int_equal(sunder_character_take_events(character, events, 3), 2);
    assert_true(events[0].limb && events[1].kind == SUNDER_CHARACTER_LEVEL_CHANGED && counts.calls == calls);
    sunder_character_destroy(character);
    sunder_limb_pool_destroy(pool);
    sunder_character_asset_destroy(asset);
    sunder_context_destroy(context);
}

RUN_IN_EACH_COMBINE_MODE()
