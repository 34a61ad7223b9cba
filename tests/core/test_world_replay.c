// Logs: replays, clients on other physics, and late joiners.
#include "sample_world.h"

#include "measure.h"

#define STEPS_BETWEEN_ATTACKS 4

static sunder_result follow(sample_world *sample, bytes log)
{
    return sunder_world_follow_log(sample->context, sample->world, log.data, log.size);
}

// Steps a server, and then a client that has been sent its packet. `client` may be NULL.
static void step_both(sample_world *server, sample_world *client, bytes *replay)
{
    size_t before = replay->size;
    step_sample(server, 1);
    take_log(server, replay);
    if (!client)
        return;
    assert_ok(follow(client, (bytes){replay->data + before, replay->size - before}));
    step_sample(client, 1);
}

static void attack_and_step(sample_world *server, sample_world *client, bytes *replay, random_stream *rng,
                            int steps)
{
    for (int step = 0; step < steps; step++) {
        if (step % STEPS_BETWEEN_ATTACKS == 0)
            attack_at_random(server, rng);
        step_both(server, client, replay);
        if (client)
            assert_int_equal(sunder_world_hash(server->world), sunder_world_hash(client->world));
    }
}

static uint32_t broken_bonds(sample_world *sample)
{
    return sunder_structure_get_info(sunder_world_get_instance(sample->world, sample->wall)->structure)
        ->broken_count;
}

TEST(a_replay_has_the_same_hash_after_every_step)
{
    uint64_t hashes[120];
    uint32_t changes = 0;
    bytes replay = {0};
    random_stream rng = {1};
    sample_world *game = open_populated(new_sample(SUNDER_LOG_WRITE)),
                 *viewer = open_populated(new_sample(SUNDER_LOG_FOLLOW));
    for (uint32_t step = 0; step < COUNT_OF(hashes); step++) {
        if (step % STEPS_BETWEEN_ATTACKS == 0)
            attack_at_random(game, &rng);
        step_sample(game, 1);
        hashes[step] = sunder_world_hash(game->world);
        changes += step && hashes[step] != hashes[step - 1];
    }
    take_log(game, &replay);
    assert_true(changes > 20 && sunder_world_log_size(game->world) == 0);
    assert_ok(follow(viewer, replay));
    for (uint32_t step = 0; step < COUNT_OF(hashes); step++) {
        step_sample(viewer, 1);
        assert_int_equal(sunder_world_hash(viewer->world), hashes[step]);
    }
    assert_int_equal(viewer->info->waiting_bytes, 0);
    assert_same_damage(game, viewer);
    free(replay.data);
}

TEST(a_client_agrees_though_its_physics_and_its_debris_differ)
{
    sample_world *server = new_sample(SUNDER_LOG_WRITE), *client = new_sample(SUNDER_LOG_FOLLOW);
    client->backend = other_backend();
    for (uint32_t seed = 0; seed < 3; seed++) {
        bytes replay = {0};
        random_stream rng = {seed + 2};
        server->desc.afterlife = seed;
        client->desc.afterlife = (seed + 1) % 3;
        server->desc.max_awake = 30;
        client->desc.max_awake = 10;
        server->desc.fade_seconds = 0.2;
        attack_and_step(open_populated(server), open_populated(client), &replay, &rng, 120);
        assert_true(broken_bonds(client) > 20);
        assert_same_damage(server, client);
        close_sample(server);
        close_sample(client);
        free(replay.data);
    }
}

LONG_TEST(a_late_joiner_takes_a_snapshot_and_then_follows)
{
    bytes replay = {0};
    random_stream rng = {7};
    sample_world *server = open_populated(new_sample(SUNDER_LOG_WRITE)),
                 *joiner = new_sample(SUNDER_LOG_FOLLOW);
    joiner->backend = other_backend();
    open_unpopulated(joiner, true);
    attack_and_step(server, NULL, &replay, &rng, 60);
    // The snapshot is taken in the middle of a packet, while some bonds are waiting to break.
    assert_ok(sunder_world_blast(test.context, server->world, D(1, 0.3, 0), 0.8, 4, 1));
    assert_true(sunder_world_log_size(server->world) > 0);
    bytes saved = save_sample(server);
    assert_ok(sunder_world_restore(test.context, joiner->world, saved.data, saved.size));
    assert_ok(follow(joiner, replay));
    assert_int_equal(joiner->info->waiting_bytes, 0);
    attack_and_step(server, joiner, &replay, &rng, 60);
    assert_same_damage(server, joiner);
    free(saved.data);
    free(replay.data);
}

static double lowest_debris_z(sample_world *sample)
{
    double least = 0;
    for (sunder_instance_id id = 0; (id = sunder_world_next_instance(sample->world, id));) {
        const sunder_instance_info *info = sunder_world_get_instance(sample->world, id);
        for (uint32_t i = 0; i < info->chunk_count; i++)
            least = minimum(least, transform_point(&info->transforms[i],
                                                   sunder_breakable_get_chunk(info->breakable, i)->centre)
                                       .z);
    }
    return least;
}

TEST(a_client_throws_its_debris_as_the_server_did_and_has_its_events)
{
    bytes replay = {0};
    sample_world *server = open_populated(new_sample(SUNDER_LOG_WRITE)),
                 *client = open_populated(new_sample(SUNDER_LOG_FOLLOW));
    assert_ok(sunder_world_blast(test.context, server->world, D(0, 2.6, 0.3), 0.8, 10, 77));
    step_both(server, client, &replay);
    assert_true(server->info->event_count > 20);
    assert_int_equal(client->info->event_count, server->info->event_count);
    for (uint32_t i = 0; i < client->info->event_count; i++) {
        const sunder_world_event *ours = &server->info->events[i], *theirs = &client->info->events[i];
        assert_true(ours->kind == theirs->kind && ours->tag == theirs->tag && ours->cause == theirs->cause);
        assert_at(ours->position, theirs->position, 1e-6);
    }
    for (int step = 0; step < 20; step++)
        step_both(server, client, &replay);
    assert_true(lowest_debris_z(server) < -1);
    assert_close(lowest_debris_z(client), lowest_debris_z(server), 0.2);
    free(replay.data);
}

TEST(a_collapse_logs_a_few_bytes_per_bond)
{
    bytes replay = {0};
    sample_world *server = new_sample(SUNDER_LOG_WRITE);
    server->desc.motion_bytes_per_second = 0;
    open_populated(server);
    sunder_damage damage = sunder_damage_default();
    damage.radius = 10;
    step_sample(server, 30);
    assert_int_equal(sunder_world_log_size(server->world), 0);
    assert_ok(sunder_world_damage(test.context, server->world, server->wall, &damage));
    step_both(server, NULL, &replay);
    assert_true(broken_bonds(server) > 80 && replay.size < 64 + 2 * broken_bonds(server));
    free(replay.data);
}

TEST(only_its_log_breaks_things_in_a_client)
{
    sample_world *client = open_populated(new_sample(SUNDER_LOG_FOLLOW));
    uint64_t whole = sunder_world_hash(client->world);
    sunder_blade blade = sunder_blade_default();
    sunder_damage damage = sunder_damage_default();
    blade.normal = D(1, 0, 0);
    damage.radius = 1;
    const sunder_result bad = SUNDER_INVALID_ARGUMENT;
    assert_refused(sunder_world_blast(test.context, client->world, D(0, 1, 0), 1, 5, 0), bad,
                   "follows a log");
    assert_refused(sunder_world_damage(test.context, client->world, 0, &damage), bad, "follows a log");
    assert_refused(sunder_world_slice(test.context, client->world, 0, &blade, 0, NULL), bad, "follows a log");
    assert_refused(sunder_character_sever(test.context, client->characters[0], "head", NULL, NULL), bad,
                   "log");
    assert_refused(sunder_world_take_log(test.context, client->world, &whole, 0), bad, "SUNDER_LOG_WRITE");
    sunder_shape_desc ball = {SUNDER_SHAPE_SPHERE, .radius = 0.2f};
    sunder_prop_desc prop = sunder_prop_desc_default();
    prop.shape = &ball;
    prop.mass = 500;
    prop.transform.position = D(1, 2, 2);
    prop.velocity = D(0, 0, -80);
    assert_ok(sunder_world_add_prop(test.context, client->world, &prop, NULL));
    step_sample(client, 20);
    assert_int_equal(sunder_world_hash(client->world), whole);
}

TEST(missing_repeated_foreign_and_cut_off_packets_are_told_apart)
{
    bytes first = {0}, second = {0}, foreign = {0};
    sample_world *server = open_populated(new_sample(SUNDER_LOG_WRITE)),
                 *client = open_populated(new_sample(SUNDER_LOG_FOLLOW)),
                 *other_server = open_populated(new_sample(SUNDER_LOG_WRITE));
    for (int i = 0; i < 2; i++) {
        assert_ok(sunder_world_blast(test.context, server->world, D(2 * i - 1, 2, 0), 0.4, 1, 0));
        step_both(server, NULL, i ? &second : &first);
    }
    assert_ok(sunder_world_blast(test.context, other_server->world, D(0, 1, 0), 2, 1, 0));
    step_both(other_server, NULL, &foreign);
    assert_refused(follow(client, second), SUNDER_INVALID_DATA, "missing");
    for (size_t size = 1; size < first.size; size++)
        assert_int_equal(follow(client, (bytes){first.data, size}), SUNDER_INVALID_DATA);
    assert_int_equal(client->info->waiting_bytes, 0);
    assert_ok(follow(client, first));
    assert_true(foreign.size > first.size);
    assert_refused(follow(client, foreign), SUNDER_INVALID_DATA, "another log");
    for (int i = 0; i < 3; i++)
        assert_ok(follow(client, i == 1 ? first : second));
    step_sample(client, 2);
    assert_same_damage(server, client);
    free(first.data);
    free(second.data);
    free(foreign.data);
}

TEST(a_log_keeps_what_is_missing_until_it_is_added_and_skips_what_is_removed)
{
    bytes replay = {0};
    sample_world *both[] = {open_populated(new_sample(SUNDER_LOG_WRITE)),
                            open_populated(new_sample(SUNDER_LOG_FOLLOW))};
    sunder_instance_desc desc = sunder_instance_desc_default();
    desc.asset = both[0]->assets[SAMPLE_BLOCK];
    desc.transform.position = D(0, 0, 1);
    assert_ok(sunder_world_add_instance(test.context, both[0]->world, &desc, NULL));
    assert_ok(sunder_world_blast(test.context, both[0]->world, D(0, 0.5, 0.5), 0.8, 1, 0));
    step_both(both[0], NULL, &replay);
    for (int i = 0; i < 2; i++)
        assert_ok(sunder_world_remove(test.context, both[i]->world, both[i]->wall));
    assert_ok(follow(both[1], replay));
    step_sample(both[1], 3);
    assert_true(both[1]->info->waiting_bytes == 0 && both[1]->info->backlog_bytes > 0);
    assert_int_not_equal(sunder_world_hash(both[0]->world), sunder_world_hash(both[1]->world));
    assert_ok(sunder_world_add_instance(test.context, both[1]->world, &desc, NULL));
    step_sample(both[1], 1);
    assert_int_equal(both[1]->info->waiting_bytes, 0);
    assert_int_equal(sunder_world_hash(both[0]->world), sunder_world_hash(both[1]->world));
    free(replay.data);
}

// A packet that begins a log has one byte of position, and then the FNV-1a hash of the rest.
static void fix_digest(bytes log)
{
    uint64_t digest = 0;
    for (size_t i = 33; i < log.size - 8; i++)
        digest = (digest ^ log.data[i]) * 0x100000001b3u;
    memcpy(log.data + 25, &digest, sizeof digest);
    fix_checksum(log.data, log.size);
}

TEST(a_corrupted_log_is_refused_or_harmless)
{
    bytes replay = {0};
    random_stream rng = {5};
    sample_world *server = open_populated(new_sample(SUNDER_LOG_WRITE)),
                 *client = open_populated(new_sample(SUNDER_LOG_FOLLOW));
    bytes whole = save_sample(client);
    for (int i = 0; i < 12; i++) {
        attack_at_random(server, &rng);
        step_sample(server, i % 3 == 2);
    }
    take_log(server, &replay);
    uint32_t refused = 0, rounds = getenv("SUNDER_SOAK") ? 5000 : 40;
    for (uint32_t round = 0; round < rounds; round++) {
        size_t offset = 33 + random_bits(&rng) % (replay.size - 41);
        uint8_t flip = (uint8_t)(1 << random_bits(&rng) % 8);
        replay.data[offset] ^= flip;
        fix_digest(replay);
        assert_ok(sunder_world_restore(test.context, client->world, whole.data, whole.size));
        sunder_result result = follow(client, replay);
        for (int step = 0; step < 4 && result == SUNDER_OK; step++)
            result = sunder_world_step(test.context, client->world);
        assert_true(result == SUNDER_OK || result == SUNDER_INVALID_DATA);
        refused += result != SUNDER_OK;
        replay.data[offset] ^= flip;
    }
    assert_true(refused > 0 && refused < rounds);
    free(whole.data);
    free(replay.data);
}

TEST(a_step_that_runs_out_of_memory_for_its_log_leaves_a_gap)
{
    tally heap = {0};
    bytes replay = {0};
    sample_world *server = new_sample(SUNDER_LOG_WRITE),
                 *client = open_populated(new_sample(SUNDER_LOG_FOLLOW));
    sunder_context *context = server->context = tallied_context(&heap);
    open_populated(server);
    // A blast in the air needs no memory in the step but for its record.
    step_sample(server, 1);
    assert_ok(sunder_world_blast(context, server->world, D(0, 20, 0), 1, 1, 0));
    heap.failing_call = heap.calls + 1;
    assert_int_equal(sunder_world_step(context, server->world), SUNDER_OUT_OF_MEMORY);
    take_log(server, &replay);
    assert_refused(follow(client, replay), SUNDER_INVALID_DATA, "missing");
    close_sample(server);
    sunder_context_destroy(context);
    free(replay.data);
}

static void record_phase(void *user, uint32_t phase)
{
    uint32_t *seen = user;
    seen[0] |= 1u << phase;
    seen[1] = phase;
}

TEST(the_phase_callback_reports_every_phase_and_the_end)
{
    uint32_t seen[2] = {0, NONE};
    sample_world *sample = new_sample(SUNDER_LOG_NONE);
    sample->desc.on_phase = record_phase;
    sample->desc.phase_user = seen;
    step_sample(open_populated(sample), 1);
    assert_true(seen[0] == (1u << SUNDER_PHASE_COUNT) - 1 && seen[1] == SUNDER_PHASE_NONE);
}

RUN_ON_EACH_BACKEND(set_up_plain_samples, tear_down_samples)
