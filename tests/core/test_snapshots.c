// Snapshots, bad input and memory of structures.
#include "structure_fixture.h"

#include "measure.h"

LONG_TEST(a_loaded_structure_goes_on_exactly_as_the_saved_one)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        structure_test.desc.stress = seed > 0;
        build_structure(seed % 2 ? blocks_grid(24, 5, 3, 1, SUNDER_ANCHOR_LEFT)
                                 : blocks_building(test.context, 200));
        random_stream rng = {seed};
        sunder_structure *copy = NULL;
        for (int step = 0; step < 300; step++) {
            random_stream same = rng;
            apply_random_action(&rng, structure_test.structure);
            if (copy)
                apply_random_action(&same, copy);
            if (step % 7 == 0) {
                size_t size;
                void *snapshot = save_structure(structure_test.structure, &size);
                sunder_structure_destroy(copy);
                assert_ok(sunder_structure_load(test.context, structure_test.graph, snapshot, size, &copy));
                free(snapshot);
            }
            uint32_t budget = (uint32_t)(random_bits(&rng) % 150);
            assert_ok(sunder_structure_update(test.context, structure_test.structure, budget));
            assert_ok(sunder_structure_update(test.context, copy, budget));
            const sunder_structure_info *info = sunder_structure_get_info(copy);
            assert_true(info->event_count == structure_test.info->event_count &&
                        info->work == structure_test.info->work);
            assert_true(info->island_count == structure_test.info->island_count &&
                        info->broken_count == structure_test.info->broken_count);
            assert_same_state(structure_test.structure, copy);
        }
        sunder_structure_destroy(copy);
        update_to_rest();
    }
}

TEST(a_snapshot_is_refused_if_cut_off_damaged_or_of_another_graph)
{
    build_grid(5, 3, 1, SUNDER_ANCHOR_LEFT);
    random_stream rng = {3};
    for (int i = 0; i < 12; i++) {
        apply_random_action(&rng, structure_test.structure);
        assert_ok(sunder_structure_update(test.context, structure_test.structure, 3));
    }
    size_t size;
    uint8_t *snapshot = save_structure(structure_test.structure, &size);
    sunder_structure *copy = NULL;
    for (size_t cut = 0; cut < size; cut++)
        assert_int_equal(sunder_structure_load(test.context, structure_test.graph, snapshot, cut, &copy),
                         SUNDER_INVALID_DATA);

    // With a valid checksum, a changed byte must be refused or harmless.
    for (size_t offset = 24; offset < size - 8; offset++) {
        if (!(copy = load_corrupted(snapshot, size, offset, &rng)))
            continue;
        for (int i = 0; i < 12; i++) {
            apply_random_action(&rng, copy);
            assert_ok(sunder_structure_update(test.context, copy, SUNDER_UNLIMITED));
        }
        sunder_structure_destroy(copy);
    }

    blocks heavier = blocks_grid(5, 3, 1, 1, SUNDER_ANCHOR_LEFT);
    heavier.chunks[7].mass *= 2;
    build_structure(heavier);
    assert_refused(sunder_structure_load(test.context, structure_test.graph, snapshot, size, &copy),
                   SUNDER_INVALID_DATA, "another bond graph");
    structure_test.graph_desc.safety_factor = 0;
    build_grid(5, 3, 1, SUNDER_ANCHOR_LEFT);
    assert_refused(sunder_structure_load(test.context, structure_test.graph, snapshot, size, &copy),
                   SUNDER_INVALID_DATA, "another bond graph");
    free(snapshot);
}

TEST(bad_input_is_named_and_changes_nothing)
{
    build_grid(3, 3, 1, SUNDER_ANCHOR_BOTTOM);
    sunder_bond_graph *graph = NULL;
    structure_test.model.bonds[2].b = 9;
    assert_refused(sunder_bond_graph_create(test.context, &structure_test.graph_desc, &graph),
                   SUNDER_INVALID_ARGUMENT, "bond 2 joins");
    structure_test.model.chunks[4].mass = NAN;
    assert_refused(sunder_bond_graph_create(test.context, &structure_test.graph_desc, &graph),
                   SUNDER_INVALID_ARGUMENT, "chunk 4: mass");
    assert_null(graph);

    sunder_damage damage = sunder_damage_default();
    assert_refused(sunder_structure_damage(test.context, structure_test.structure, &damage),
                   SUNDER_INVALID_ARGUMENT, "radius");
    damage.kind = SUNDER_DAMAGE_PLANE;
    assert_refused(sunder_structure_damage(test.context, structure_test.structure, &damage),
                   SUNDER_INVALID_ARGUMENT, "normal is zero");
    damage = impact_at(D(NAN, 0, 0), D(1, 0, 0));
    assert_refused(sunder_structure_damage(test.context, structure_test.structure, &damage),
                   SUNDER_INVALID_ARGUMENT, "not finite");
    assert_refused(sunder_structure_set_anchored(test.context, structure_test.structure, 9, true, 0),
                   SUNDER_INVALID_ARGUMENT, "chunk is 9");
    assert_true(structure_test.info->at_rest);
}

LONG_TEST(each_failed_allocation_is_reported_and_the_outcome_is_the_same)
{
    structure_test.graph_desc.safety_factor = 1.5;
    build_grid(24, 5, 4, SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT);
    sunder_damage blast = sunder_damage_default();
    blast.point = D(24, 2.5, 2);
    blast.radius = 3;
    assert_ok(sunder_structure_damage(test.context, structure_test.structure, &blast));
    update_to_rest();
    for (tally counts = {.failing_call = 2};; counts = (tally){.failing_call = counts.failing_call + 1}) {
        sunder_context *context = tallied_context(&counts);
        sunder_bond_graph *graph = NULL;
        sunder_structure *structure = NULL;
        int failures = 0;
        while (sunder_bond_graph_create(context, &structure_test.graph_desc, &graph) == SUNDER_OUT_OF_MEMORY)
            failures++;
        while (sunder_structure_create(context, graph, NULL, &structure) == SUNDER_OUT_OF_MEMORY)
            failures++;
        while (sunder_structure_damage(context, structure, &blast) == SUNDER_OUT_OF_MEMORY)
            failures++;
        while (!sunder_structure_get_info(structure)->at_rest)
            failures += sunder_structure_update(context, structure, SUNDER_UNLIMITED) == SUNDER_OUT_OF_MEMORY;
        assert_true(failures <= 1);
        assert_int_equal(sunder_structure_get_info(structure)->broken_count,
                         structure_test.info->broken_count);
        sunder_structure_destroy(structure);
        sunder_bond_graph_destroy(graph);
        sunder_context_destroy(context);
        assert_int_equal(counts.bytes, 0);
        if (counts.calls < counts.failing_call)
            break;
    }
}

TEST(instances_share_a_graph_and_a_steady_load_allocates_nothing)
{
    build_grid(12, 12, 2, SUNDER_ANCHOR_BOTTOM);
    tally counts = {0};
    sunder_context *context = tallied_context(&counts);
    sunder_structure *second = NULL;
    assert_ok(sunder_structure_create(context, structure_test.graph, NULL, &second));
    hit_sphere(D(6, 6, 1), 3, 0);
    update_to_rest();
    size_t calls = 0;
    for (int i = 0; i < 200; i++) {
        calls = i == 3 ? counts.calls : calls;
        assert_ok(sunder_structure_set_load(context, second, 140, D(0, -1 - i, 0), D(8, 12, 0), 0));
        assert_ok(sunder_structure_update(context, second, SUNDER_UNLIMITED));
    }
    assert_int_equal(counts.calls, calls);
    assert_int_equal(sunder_structure_get_info(second)->broken_count, 0);
    size_t bytes = counts.bytes;
    sunder_structure_trim(second);
    assert_true(counts.bytes < bytes / 4);
    sunder_structure_destroy(second);
    sunder_context_destroy(context);
}

RUN_TESTS(set_up_structure, tear_down_structure)
