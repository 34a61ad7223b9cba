// Calls that run out of memory in a world that writes a log. Each allocation fails in turn, in a new world.
#include "measure.h"
#include "sample_world.h"

typedef sunder_result action(sample_world *sample);

static sunder_damage impact_on_wall(void)
{
    sunder_damage impact = sunder_damage_default();
    impact.kind = SUNDER_DAMAGE_IMPACT;
    impact.point = D(0.3, 1.4, 0);
    impact.impulse = D(0, 0, -30000);
    impact.radius = 0.2;
    return impact;
}

static sunder_result hit_wall(sample_world *sample)
{
    sunder_damage impact = impact_on_wall();
    return sunder_world_damage(sample->context, sample->world, sample->wall, &impact);
}

static sunder_result hit_wall_by_job(sample_world *sample)
{
    sunder_damage impact = impact_on_wall();
    sunder_job *job;
    TRY(sunder_world_begin_impact(sample->context, sample->world, sample->wall, &impact, &job));
    sunder_result result = sunder_job_apply(sample->context, job, NULL);
    sunder_job_destroy(job);
    return result;
}

// These two reach both the wall and the blocks beside it.
static sunder_result weaken(sample_world *sample)
{
    sunder_damage damage = sunder_damage_default();
    damage.point = D(2.3, 1, 0);
    damage.radius = 1.5;
    damage.force = 3e5;
    damage.tag = 5;
    return sunder_world_damage(sample->context, sample->world, 0, &damage);
}

static sunder_result blow_up(sample_world *sample)
{
    return sunder_world_blast(sample->context, sample->world, D(2.3, 1, 0), 0.7, 5, 7);
}

// Through the pane, and into the wall.
static sunder_result shoot(sample_world *sample)
{
    sunder_shot shot = sunder_shot_default();
    shot.from = D(0.1, 0.5, 4);
    shot.to = D(0.1, 0.5, -1);
    return sunder_world_bullet(sample->context, sample->world, &shot);
}

static sunder_result explode(sample_world *sample)
{
    return sunder_world_explode(sample->context, sample->world, D(0.3, 1.4, 0.3), 3, 9);
}

// Passes through the pane and both characters.
static sunder_result slice(sample_world *sample)
{
    sunder_blade blade = sunder_blade_default();
    blade.point = D(0, 0.75, 0);
    blade.normal = D(0, 1, 0);
    blade.radius = 2.6;
    return sunder_world_slice(sample->context, sample->world, 0, &blade, 8, NULL);
}

static sunder_result sever(sample_world *sample)
{
    return sunder_character_sever(sample->context, sample->characters[0], "forearm.l",
                                  &(sunder_kick){.linear = V(1, 2, 0), .tag = "any"}, NULL);
}

static sunder_result degrade(sample_world *sample)
{
    return sunder_character_degrade(sample->context, sample->characters[0], "head", NULL);
}

static sunder_result behead(sample_world *sample)
{
    sunder_hit hit = sunder_hit_default();
    hit.point = D(-1, 1.68, -1);
    hit.reach = D(0, 0, -2);
    hit.amount = 100;
    return sunder_character_hit(sample->context, sample->characters[0], &hit, NULL);
}

static sunder_result carve_wound(sample_world *sample)
{
    sunder_wound wound = sunder_wound_default();
    wound.point = D(-1, 1.2, -1);
    wound.reach = D(0, 0, -2);
    wound.carves = true;
    return sunder_character_wound(sample->context, sample->characters[0], &wound, NULL);
}

static sunder_result start_ragdoll(sample_world *sample)
{
    return sunder_world_set_ragdoll(sample->context, sample->world, sample->character_ids[1], true);
}

// A snapshot includes the hash of the log so far, so this compares the logs too.
static bool is_as_saved(const sample_world *sample, bytes expected)
{
    bytes now = save_sample(sample);
    bool same = now.size == expected.size && memcmp(now.data, expected.data, now.size) == 0;
    free(now.data);
    return same;
}

static void assert_its_log_can_be_followed(sample_world *server, sample_world *client)
{
    bytes log = {0};
    step_sample(server, 1);
    take_log(server, &log);
    assert_ok(sunder_world_follow_log(test.context, open_populated(client)->world, log.data, log.size));
    step_sample(client, 1);
    assert_same_damage(server, client);
    close_sample(client);
    free(log.data);
}

// Fails each of the action's first 20 allocations, and then every `stride`th. Returns how many failures the
// action survived by splitting fewer chunks.
static uint32_t fail_each_allocation(action *act, size_t stride)
{
    sample_world *server = new_sample(SUNDER_LOG_WRITE), *client = new_sample(SUNDER_LOG_FOLLOW);
    server->desc.max_splits = 2;
    bytes before = save_sample(open_populated(server));
    assert_ok(act(server));
    bytes after = save_sample(server);
    assert_false(is_as_saved(server, before));
    close_sample(server);
    uint32_t partial_successes = 0;
    for (size_t failing = 1, reached = 1; reached; failing += failing < 20 ? 1 : stride) {
        tally heap = {0};
        server->context = tallied_context(&heap);
        open_populated(server);
        heap.failing_call = heap.calls + failing;
        sunder_result result = act(server);
        reached = heap.calls >= heap.failing_call;
        heap.failing_call = 0;
        assert_true(reached || failing > 1);
        if (result != SUNDER_OK) {
            assert_int_equal(result, SUNDER_OUT_OF_MEMORY);
            assert_true(is_as_saved(server, before));
            assert_ok(act(server));
        }
        if (!is_as_saved(server, after)) {
            assert_int_equal(result, SUNDER_OK);
            assert_non_null(strstr(sunder_error_message(server->context), "no further"));
            if (partial_successes++ % 16 == 0)
                assert_its_log_can_be_followed(server, client);
        }
        close_sample(server);
        sunder_context_destroy(server->context);
        assert_int_equal(heap.bytes, 0);
    }
    free(before.data);
    free(after.data);
    return partial_successes;
}

static size_t stride_of_long_calls(void)
{
    return getenv("SUNDER_QUICK") ? 7 : 1;
}

TEST(damage_to_several_structures_is_done_to_all_or_none)
{
    assert_int_equal(fail_each_allocation(weaken, 1), 0);
}

TEST(a_hit_fails_before_its_first_split_or_not_at_all)
{
    assert_true(fail_each_allocation(hit_wall, stride_of_long_calls()) > 0);
    assert_true(fail_each_allocation(hit_wall_by_job, stride_of_long_calls()) > 0);
    assert_true(fail_each_allocation(blow_up, stride_of_long_calls()) > 0);
}

// A weapon may damage one target before it runs out of memory at the next.
TEST(whatever_a_weapon_did_before_memory_ran_out_is_in_the_log)
{
    action *weapons[] = {shoot, explode};
    sample_world *server = new_sample(SUNDER_LOG_WRITE), *client = new_sample(SUNDER_LOG_FOLLOW);
    for (size_t i = 0; i < COUNT_OF(weapons); i++) {
        for (size_t failing = 1, reached = 1; reached; failing += 1 + failing / 4) {
            tally heap = {0};
            server->context = tallied_context(&heap);
            open_populated(server);
            heap.failing_call = heap.calls + failing;
            sunder_result result = weapons[i](server);
            reached = heap.calls >= heap.failing_call;
            heap.failing_call = 0;
            assert_true(result == SUNDER_OK || (reached && result == SUNDER_OUT_OF_MEMORY));
            assert_its_log_can_be_followed(server, client);
            close_sample(server);
            sunder_context_destroy(server->context);
            assert_int_equal(heap.bytes, 0);
        }
    }
}

TEST(a_blade_cuts_all_that_it_meets_or_nothing)
{
    assert_int_equal(fail_each_allocation(slice, 5 * stride_of_long_calls()), 0);
}

TEST(a_character_is_damaged_only_if_its_world_has_memory_for_the_change)
{
    assert_int_equal(fail_each_allocation(sever, 1) + fail_each_allocation(degrade, 1) +
                         fail_each_allocation(behead, 1),
                     0);
}

TEST(a_wound_or_a_ragdoll_is_logged_or_changes_nothing)
{
    assert_int_equal(fail_each_allocation(carve_wound, stride_of_long_calls()) +
                         fail_each_allocation(start_ragdoll, 1),
                     0);
}

TEST(the_memory_that_a_hit_takes_is_freed_at_rest)
{
    tally heap = {0};
    sample_world *sample = new_sample(SUNDER_LOG_NONE);
    sample->context = tallied_context(&heap);
    sunder_damage tap = impact_on_wall();
    tap.impulse = splat(0);
    step_sample(open_populated(sample), 320);
    size_t idle = heap.bytes;
    assert_ok(sunder_world_damage(sample->context, sample->world, sample->wall, &tap));
    size_t taken = heap.bytes - idle;
    step_sample(sample, 320);
    assert_true(heap.bytes < idle + taken / 5);
    close_sample(sample);
    sunder_context_destroy(sample->context);
}

RUN_ON_EACH_BACKEND(set_up_plain_samples, tear_down_samples)
