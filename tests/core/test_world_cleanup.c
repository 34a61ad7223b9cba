// What a running world frees and what it leaves undamaged; the default log; exp and log.
#include "measure.h"
#include "sample_world.h"

#include "base/context.h"

#include <unistd.h>

TEST(a_graph_cached_for_one_orientation_is_freed_with_its_last_instance)
{
    tally heap = {0};
    sample_world *sample = new_sample(SUNDER_LOG_NONE);
    sample->context = tallied_context(&heap);
    open_unpopulated(sample, false);
    size_t early = 0, with_one = 0;
    for (int i = 0; i < 60; i++) {
        sunder_instance_desc desc = sunder_instance_desc_default();
        sunder_instance_id id;
        desc.asset = sample->assets[SAMPLE_WALL];
        desc.transform.scale = 1 + i / 100.0;
        desc.transform.rotation = unit_quat(D(0, 0, i / 1000.0), 1);
        assert_ok(sunder_world_add_instance(sample->context, sample->world, &desc, &id));
        with_one = heap.bytes;
        assert_ok(sunder_world_remove(sample->context, sample->world, id));
        step_sample(sample, 1);
        early = i == 20 ? heap.bytes : early;
    }
    assert_true(heap.bytes < with_one && heap.bytes <= early + 1000);
    close_sample(sample);
    sunder_context_destroy(sample->context);
}

static uint32_t bond_count(const sample_world *sample)
{
    const sunder_structure *structure = sunder_world_get_instance(sample->world, sample->wall)->structure;
    sunder_bond_state bond = sunder_bond_state_default();
    uint32_t count = 0;
    while (sunder_structure_get_bond(structure, count, &bond))
        count++;
    return count;
}

TEST(the_broken_bonds_of_splits_are_freed_on_both_server_and_client)
{
    sample_world *server = new_sample(SUNDER_LOG_WRITE), *client = new_sample(SUNDER_LOG_FOLLOW);
    random_stream rng = {5};
    uint32_t most = 0;
    open_populated(server);
    open_populated(client);
    for (int i = 0; i < 40; i++) {
        sunder_damage impact = sunder_damage_default();
        impact.kind = SUNDER_DAMAGE_IMPACT;
        impact.point = D(random_between(&rng, -2, 2), 3 - i / 16.0, 0);
        impact.impulse = D(0, 0, -30000);
        assert_ok(sunder_world_damage(test.context, server->world, server->wall, &impact));
        step_sample(server, 1);
        most = max_u32(most, bond_count(server));
    }
    assert_ok(sunder_world_blast(test.context, server->world, D(0, 1, 0), 4, 1, 7));
    step_sample(server, 900);
    assert_true(bond_count(server) < most / 2);
    bytes log = {0};
    take_log(server, &log);
    assert_ok(sunder_world_follow_log(test.context, client->world, log.data, log.size));
    step_sample(client, 941);
    assert_same_damage(server, client);
    free(log.data);
}

TEST(damage_without_an_island_misses_debris_that_has_moved_away)
{
    world_test.instance_desc.transform.position.y = 30;
    create_world();
    add_asset(splat(-0.5), splat(0.5), 20, 0, "concrete");
    add_instance();
    run_steps(60);
    sunder_damage damage = sunder_damage_default();
    damage.radius = 1;
    damage.force = 1e9;
    for (int there = 0; there < 2; there++) {
        damage.point = there ? chunk_position(0) : D(0, 30, 0);
        assert_ok(sunder_world_damage(test.context, world_test.world, world_test.instance, &damage));
        run_steps(1);
        assert_int_equal(world_test.broken_bonds > 0, there);
    }
}

TEST(a_default_context_prints_its_warnings)
{
    sunder_context *context;
    char printed[64] = "";
    FILE *capture = tmpfile();
    int original = dup(STDERR_FILENO);
    assert_ok(sunder_context_create(NULL, &context));
    assert_true(capture && dup2(fileno(capture), STDERR_FILENO) >= 0);
    WARN(context, "a loose door");
    assert_true(fflush(stderr) == 0 && dup2(original, STDERR_FILENO) >= 0 && close(original) == 0);
    assert_true(fseek(capture, 0, SEEK_SET) == 0 && fgets(printed, sizeof printed, capture) &&
                fclose(capture) == 0);
    assert_string_equal(printed, "Sunder: a loose door\n");
    sunder_context_destroy(context);
}

TEST(exponentials_and_logarithms_agree_with_the_c_library)
{
    random_stream rng = {6};
    for (int i = 0; i < 1000; i++) {
        double power = random_between(&rng, -40, 40);
        assert_close(su_exp(power), exp(power), 1e-9);
        assert_near(su_ln(exp(power)), power, 1e-9);
    }
}

RUN_ON_EACH_BACKEND(set_up_plain_samples, tear_down_samples)
