// Snapshots of whole worlds.
#include "sample_world.h"

#include "measure.h"

static sunder_result restore(sample_world *sample, bytes saved)
{
    return sunder_world_restore(sample->context, sample->world, saved.data, saved.size);
}

// Leaves the world in the middle of a collapse, with a ragdoll and a limb in the air.
static sample_world *start_collapse(sample_world *sample, uint64_t seed, int attacks)
{
    random_stream rng = {seed};
    for (int i = 0; i < attacks; i++) {
        attack_at_random(sample, &rng);
        step_sample(sample, 3);
    }
    assert_ok(sunder_character_sever(sample->context, sample->characters[0], "upperarm.r", NULL, NULL));
    assert_ok(sunder_world_set_ragdoll(sample->context, sample->world, sample->character_ids[1], true));
    assert_ok(sunder_world_blast(sample->context, sample->world, D(-1, 0.3, 0), 0.7, 3, 1));
    step_sample(sample, 3);
    return sample;
}

static void assert_same_transform(const transform *a, const transform *b, double tolerance)
{
    assert_at(transform_point(a, D(0.3, 0.2, 0.1)), transform_point(b, D(0.3, 0.2, 0.1)), tolerance);
}

static void assert_same_instances(sample_world *a, sample_world *b, double tolerance)
{
    sunder_instance_id id = 0;
    do {
        sunder_instance_id next = sunder_world_next_instance(a->world, id);
        assert_int_equal(sunder_world_next_instance(b->world, id), next);
        const sunder_instance_info *ours = sunder_world_get_instance(a->world, id = next),
                                   *theirs = sunder_world_get_instance(b->world, id);
        for (uint32_t i = 0; id && i < ours->chunk_count; i++) {
            assert_true(ours->chunk_count == theirs->chunk_count && ours->origin == theirs->origin);
            assert_near(ours->transforms[i].scale, theirs->transforms[i].scale, 1e-9);
            if (ours->transforms[i].scale > 0)
                assert_same_transform(&ours->transforms[i], &theirs->transforms[i], tolerance);
        }
        for (uint32_t i = 0; id && i < sunder_drawing_get_info(ours->drawing)->draw_count; i++)
            assert_int_equal(sunder_drawing_get_info(ours->drawing)->draws[i].index_count,
                             sunder_drawing_get_info(theirs->drawing)->draws[i].index_count);
    } while (id);
}

static void assert_same_characters(sample_world *a, sample_world *b, double tolerance)
{
    for (uint32_t i = 0; i < CHARACTER_COUNT; i++) {
        const sunder_character_view *ours = sunder_world_get_character(a->world, a->character_ids[i]),
                                    *theirs = sunder_world_get_character(b->world, b->character_ids[i]);
        assert_int_equal(ours->is_ragdoll, theirs->is_ragdoll);
        assert_same_transform(&ours->transform, &theirs->transform, 0);
        for (uint32_t bone = 0; bone < 4; bone++)
            assert_at(affine_from_matrix(&ours->matrices[bone]).offset,
                      affine_from_matrix(&theirs->matrices[bone]).offset, tolerance);
    }
    uint32_t index = 0;
    for (const sunder_limb_view *ours; (ours = sunder_world_get_limb(a->world, index)); index++) {
        const sunder_limb_view *theirs = sunder_world_get_limb(b->world, index);
        assert_non_null(theirs);
        assert_same_transform(&ours->transform, &theirs->transform, tolerance);
        assert_int_equal(ours->character == a->character_ids[0], theirs->character == b->character_ids[0]);
        assert_int_equal(ours->limb->mesh->vertex_count, theirs->limb->mesh->vertex_count);
        assert_memory_equal(ours->limb->mesh->positions.data, theirs->limb->mesh->positions.data,
                            ours->limb->mesh->vertex_count * sizeof(sunder_vec3));
    }
    assert_true(index > 0 && !sunder_world_get_limb(b->world, index));
}

static void assert_same_snow(const sample_world *a, const sample_world *b)
{
    sunder_rect all = sunder_surface_get_info(a->surface)->bounds;
    size_t count = (size_t)all.width * (size_t)all.height;
    float *heights = malloc(2 * count * sizeof *heights), least = FLT_MAX;
    assert_ok(sunder_surface_read(test.context, a->surface, all, heights, NULL, 0));
    assert_ok(sunder_surface_read(test.context, b->surface, all, heights + count, NULL, 0));
    for (size_t i = 0; i < count; i++) {
        assert_near(heights[count + i], heights[i], sunder_surface_get_info(a->surface)->depth / 256 + 1e-6);
        least = fminf(least, heights[i]);
    }
    assert_true(least < heights[0] - 0.05f);
    free(heights);
}

TEST(a_world_saved_during_a_collapse_restores_on_any_backend)
{
    sample_world *original = new_sample(SUNDER_LOG_NONE), *copy = new_sample(SUNDER_LOG_NONE);
    original->has_snow = copy->has_snow = true;
    original->desc.max_awake = copy->desc.max_awake = 60;
    original->desc.solid_mass = copy->desc.solid_mass = DBL_MAX;
    copy->backend = other_backend();
    bytes saved = save_sample(start_collapse(open_populated(original), 3, 25));
    assert_true(original->info->awake_count > 20 && original->info->flying_count > 0);
    assert_ok(restore(open_unpopulated(copy, true), saved));
    assert_same_damage(original, copy);
    assert_same_instances(original, copy, 1e-4);
    assert_same_characters(original, copy, 1e-4);
    assert_same_snow(original, copy);
    assert_true(copy->info->step_count == original->info->step_count &&
                copy->info->awake_count == original->info->awake_count &&
                copy->info->flying_count == original->info->flying_count);
    // The lift still rises, and takes its crate along.
    step_sample(copy, 60);
    sunder_transform lift;
    sunder_world_hit hit = sunder_world_hit_default();
    assert_true(sunder_world_get_prop(copy->world, original->lift, &lift));
    assert_near(lift.position.y, 1 + 0.2 * (double)copy->info->step_count / 60, 1e-3);
    assert_true(sunder_world_cast_ray(copy->world, D(-5, 5, 0.1), D(0, -5, 0), 0, &hit));
    assert_near(hit.point.y, lift.position.y + 1, 0.02);
    free(saved.data);
}

TEST(what_was_falling_or_about_to_break_goes_on_as_it_would_have)
{
    sample_world *original = open_populated(new_sample(SUNDER_LOG_NONE)),
                 *copy = open_unpopulated(new_sample(SUNDER_LOG_NONE), false);
    sunder_blade blade = sunder_blade_default();
    blade.point = D(3, 1.5, 0);
    blade.normal = D(0, 1, 0);
    blade.radius = 0.7;
    blade.parting_speed = 3;
    assert_ok(sunder_character_sever(test.context, original->characters[0], "head",
                                     &(sunder_kick){.linear = V(0, 4, 0)}, NULL));
    step_sample(original, 5);
    assert_ok(sunder_world_slice(test.context, original->world, 0, &blade, 0, NULL));
    bytes saved = save_sample(original);
    assert_ok(restore(copy, saved));
    step_sample(original, 15);
    step_sample(copy, 15);
    assert_true(original->info->awake_count > 1);
    assert_same_damage(original, copy);
    assert_same_instances(original, copy, 0.01);
    assert_same_characters(original, copy, 0.01);
    free(saved.data);
}

TEST(a_stress_solve_that_was_running_at_the_save_still_collapses_the_wall)
{
    sample_world *original = new_sample(SUNDER_LOG_NONE), *copy = new_sample(SUNDER_LOG_NONE);
    original->desc.stress_budget = copy->desc.stress_budget = 2;
    sunder_damage damage = sunder_damage_default();
    damage.kind = SUNDER_DAMAGE_CAPSULE;
    damage.point = D(-1.1, 0, 0);
    damage.end = D(3, 0, 0);
    damage.radius = 0.3;
    damage.falloff = 0;
    sunder_instance_desc desc = sunder_instance_desc_default();
    desc.asset = open_unpopulated(original, false)->assets[SAMPLE_WALL];
    desc.strength = 0.2;
    assert_ok(sunder_world_add_instance(test.context, original->world, &desc, &original->wall));
    assert_ok(sunder_world_damage(test.context, original->world, original->wall, &damage));
    step_sample(original, 2);
    uint64_t standing = sunder_world_hash(original->world);
    bytes saved = save_sample(original);
    assert_ok(restore(open_unpopulated(copy, false), saved));
    assert_int_equal(copy->info->busy_count, 1);
    for (int step = 0; step < 600 && sunder_world_hash(original->world) == standing; step++) {
        step_sample(original, 1);
        step_sample(copy, 1);
    }
    assert_true(sunder_world_hash(original->world) != standing);
    assert_same_damage(original, copy);
    free(saved.data);
}

TEST(repeated_restores_use_no_more_memory_and_cancel_jobs)
{
    tally heap = {0};
    sample_world *sample = new_sample(SUNDER_LOG_NONE);
    sunder_context *context = sample->context = tallied_context(&heap);
    bytes saved = save_sample(start_collapse(open_populated(sample), 4, 6));
    uint64_t hash = sunder_world_hash(sample->world);
    sunder_blade blade = sunder_blade_default();
    blade.normal = D(1, 0, 0);
    size_t sizes[6];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        sunder_job *job = NULL;
        bool changed = true, done = false;
        start_collapse(sample, 5, 4);
        assert_true(sunder_world_hash(sample->world) != hash);
        assert_ok(sunder_world_begin_slice(context, sample->world, sample->wall, &blade, 0, &job));
        assert_ok(restore(sample, saved));
        while (!done)
            assert_ok(sunder_job_step(context, job, &done));
        assert_ok(sunder_job_apply(context, job, &changed));
        sunder_job_destroy(job);
        assert_true(!changed && sunder_world_hash(sample->world) == hash);
        sizes[i] = heap.bytes;
    }
    assert_close((double)sizes[5], (double)sizes[2], 0.01);
    close_sample(sample);
    sunder_context_destroy(context);
    assert_int_equal(heap.bytes, 0);
    free(saved.data);
}

TEST(a_snapshot_names_what_the_world_lacks)
{
    sample_world *original = new_sample(SUNDER_LOG_NONE),
                 *copy = open_unpopulated(new_sample(SUNDER_LOG_NONE), false);
    original->has_snow = true;
    bytes saved = save_sample(open_populated(original));
    assert_refused(restore(copy, saved), SUNDER_INVALID_DATA, "snow");
    assert_ok(sunder_world_remove(test.context, copy->world, copy->character_ids[1]));
    assert_refused(restore(copy, saved), SUNDER_INVALID_DATA, "key 11");
    assert_ok(sunder_world_remove(test.context, copy->world, copy->assets[SAMPLE_PANE]));
    assert_refused(restore(copy, saved), SUNDER_INVALID_DATA, "asset of the snapshot's instance number 2");
    assert_refused(restore(copy, (bytes){saved.data, saved.size - 1}), SUNDER_INVALID_DATA, "cut off");
    assert_refused(sunder_world_save(test.context, original->world, saved.data, 100), SUNDER_INVALID_ARGUMENT,
                   "capacity");
    assert_int_equal(sunder_world_next_instance(copy->world, 0), 0);
    free(saved.data);
}

TEST(running_out_of_memory_leaves_the_world_as_it_was)
{
    tally heap = {0};
    sample_world *original = new_sample(SUNDER_LOG_NONE), *copy = new_sample(SUNDER_LOG_NONE);
    original->has_snow = copy->has_snow = true;
    sunder_context *context = copy->context = tallied_context(&heap);
    bytes saved = save_sample(start_collapse(open_populated(original), 6, 2)),
          before = save_sample(open_populated(copy));
    uint32_t failures = 0, stride = getenv("SUNDER_SOAK") ? 1 : 23;
    for (size_t failing = 1;; failing += stride, failures++) {
        heap.failing_call = heap.calls + failing;
        sunder_result result = restore(copy, saved);
        bool reached = heap.calls >= heap.failing_call;
        heap.failing_call = 0;
        if (result == SUNDER_OK && !reached)
            break;
        if (result == SUNDER_OK) {
            assert_same_damage(original, copy);
            assert_ok(restore(copy, before));
            free(before.data);
            before = save_sample(copy);
            continue;
        }
        assert_int_equal(result, SUNDER_OUT_OF_MEMORY);
        bytes after = save_sample(copy);
        assert_int_equal(after.size, before.size);
        assert_memory_equal(after.data, before.data, before.size);
        free(after.data);
    }
    assert_true(failures > 10);
    assert_same_damage(original, copy);
    close_sample(copy);
    sunder_context_destroy(context);
    assert_int_equal(heap.bytes, 0);
    free(saved.data);
    free(before.data);
}

// The blobs nested in a snapshot have their own checksums, and their own tests.
static bool is_in_a_nested_blob(bytes saved, size_t offset)
{
    size_t start = 24;
    while (start + 24 < saved.size && start <= offset) {
        uint64_t size = 0;
        if (memcmp(saved.data + start, "SUNDER\r\n", 8) == 0)
            memcpy(&size, saved.data + start + 16, sizeof size);
        if (offset < start + size)
            return true;
        start += size ? size : 1;
    }
    return false;
}

TEST(a_corrupted_snapshot_is_refused_or_harmless)
{
    random_stream rng = {9};
    sample_world *sample = start_collapse(open_populated(new_sample(SUNDER_LOG_NONE)), 8, 3);
    assert_ok(sunder_world_blast(test.context, sample->world, D(3, 1, 0), 0.5, 3, 1));
    bytes saved = save_sample(sample);
    uint32_t refused = 0, rounds = getenv("SUNDER_SOAK") ? 5000 : 60;
    for (uint32_t round = 0; round < rounds; round++) {
        size_t offset;
        do
            offset = 24 + random_bits(&rng) % (round % 2 ? saved.size - 32 : 600);
        while (is_in_a_nested_blob(saved, offset));
        uint8_t flip = (uint8_t)(1 << random_bits(&rng) % 8);
        saved.data[offset] ^= flip;
        fix_checksum(saved.data, saved.size);
        sunder_result result = restore(sample, saved);
        assert_true(result == SUNDER_OK || result == SUNDER_INVALID_DATA);
        refused += result != SUNDER_OK;
        step_sample(sample, result == SUNDER_OK ? 2 : 0);
        saved.data[offset] ^= flip;
    }
    assert_true(refused > 0 && refused < rounds);
    free(saved.data);
}

// Small enough to be run again with each allocation failing.
TEST(a_sliced_pane_is_restored_in_a_server_and_its_follower_and_then_made_whole)
{
    const sunder_log_mode modes[3] = {SUNDER_LOG_NONE, SUNDER_LOG_WRITE, SUNDER_LOG_FOLLOW};
    sample_world *samples[3];
    sunder_instance_id pane = 0;
    for (int i = 0; i < 3; i++) {
        sunder_instance_desc desc = sunder_instance_desc_default();
        samples[i] = open_unpopulated(new_sample(modes[i]), false);
        desc.asset = samples[i]->assets[SAMPLE_PANE];
        assert_ok(sunder_world_add_instance(test.context, samples[i]->world, &desc, &pane));
    }
    sunder_blade blade = blade_at(D(0, 0.5, 0), D(0, 1, 0), 2);
    bytes saved[2];
    for (int i = 0; i < 2; i++) {
        saved[i].data = malloc(saved[i].size = sunder_world_instance_snapshot_size(samples[0]->world, pane));
        assert_ok(
            sunder_world_save_instance(test.context, samples[0]->world, pane, saved[i].data, saved[i].size));
        assert_ok(sunder_world_slice(test.context, samples[0]->world, pane, &blade, 0, NULL));
    }
    for (int i = 2; i-- > 0;) {
        bytes log = {0};
        assert_ok(sunder_world_restore_instance(test.context, samples[1]->world, pane, saved[i].data,
                                                saved[i].size));
        step_sample(samples[1], 1);
        take_log(samples[1], &log);
        assert_ok(sunder_world_follow_log(test.context, samples[2]->world, log.data, log.size));
        step_sample(samples[2], 1);
        assert_int_equal(sunder_world_next_instance(samples[2]->world, pane) != 0, i);
        assert_int_equal(sunder_world_hash(samples[2]->world), sunder_world_hash(samples[1]->world));
        free(saved[i].data);
        free(log.data);
    }
}

RUN_ON_EACH_BACKEND(set_up_plain_samples, tear_down_samples)
