// Calls on a logging world that run out of memory. Each allocation fails in turn, in a world of its own.
#include "measure.h"
#include "realm.h"

typedef sunder_result action(realm *own);

static sunder_damage impact_on_wall(void)
{
    sunder_damage impact = sunder_damage_default();
    impact.kind = SUNDER_DAMAGE_IMPACT;
    impact.point = D(0.3, 1.4, 0);
    impact.impulse = D(0, 0, -30000);
    impact.radius = 0.2;
    return impact;
}

static sunder_result strike(realm *own)
{
    sunder_damage impact = impact_on_wall();
    return sunder_world_damage(own->context, own->world, own->wall, &impact);
}

static sunder_result strike_by_job(realm *own)
{
    sunder_damage impact = impact_on_wall();
    sunder_job *job;
    TRY(sunder_world_begin_impact(own->context, own->world, own->wall, &impact, &job));
    sunder_result result = sunder_job_apply(own->context, job, NULL);
    sunder_job_destroy(job);
    return result;
}

// These two reach both the wall and the blocks beside it.
static sunder_result weaken(realm *own)
{
    sunder_damage damage = sunder_damage_default();
    damage.point = D(2.3, 1, 0);
    damage.radius = 1.5;
    damage.force = 3e5;
    damage.tag = 5;
    return sunder_world_damage(own->context, own->world, 0, &damage);
}

static sunder_result blow_up(realm *own)
{
    return sunder_world_blast(own->context, own->world, D(2.3, 1, 0), 0.7, 5, 7);
}

// Through the pane, and into the wall.
static sunder_result shoot(realm *own)
{
    sunder_shot shot = sunder_shot_default();
    shot.from = D(0.1, 0.5, 4);
    shot.to = D(0.1, 0.5, -1);
    return sunder_world_bullet(own->context, own->world, &shot);
}

static sunder_result explode(realm *own)
{
    return sunder_world_explode(own->context, own->world, D(0.3, 1.4, 0.3), 3, 9);
}

// Through the pane and both figures.
static sunder_result slice(realm *own)
{
    sunder_blade blade = sunder_blade_default();
    blade.point = D(0, 0.75, 0);
    blade.normal = D(0, 1, 0);
    blade.radius = 2.6;
    return sunder_world_slice(own->context, own->world, 0, &blade, 8, NULL);
}

static sunder_result sever(realm *own)
{
    return sunder_character_sever(own->context, own->figures[0], "forearm.l",
                                  &(sunder_kick){.linear = V(1, 2, 0), .tag = "any"}, NULL);
}

static sunder_result degrade(realm *own)
{
    return sunder_character_degrade(own->context, own->figures[0], "head", NULL);
}

static sunder_result behead(realm *own)
{
    sunder_hit hit = sunder_hit_default();
    hit.point = D(-1, 1.68, -1);
    hit.reach = D(0, 0, -2);
    hit.amount = 100;
    return sunder_character_hit(own->context, own->figures[0], &hit, NULL);
}

static sunder_result carve(realm *own)
{
    sunder_wound wound = sunder_wound_default();
    wound.point = D(-1, 1.2, -1);
    wound.reach = D(0, 0, -2);
    wound.carves = true;
    return sunder_character_wound(own->context, own->figures[0], &wound, NULL);
}

static sunder_result go_limp(realm *own)
{
    return sunder_world_set_ragdoll(own->context, own->world, own->figure_ids[1], true);
}

// A snapshot has the hash of the log so far.
static bool is_as_saved(const realm *own, bytes expected)
{
    bytes now = save_realm(own);
    bool same = now.size == expected.size && memcmp(now.data, expected.data, now.size) == 0;
    free(now.data);
    return same;
}

static void assert_its_log_can_be_followed(realm *server, realm *client)
{
    bytes log = {0};
    step_realm(server, 1);
    take_log(server, &log);
    assert_ok(sunder_world_follow_log(the.context, open_full(client)->world, log.data, log.size));
    step_realm(client, 1);
    assert_same_damage(server, client);
    close_realm(client);
    free(log.data);
}

// Returns how many of the failures it survived by splitting less. Past the first few, it takes every
// `stride`th.
static uint32_t starve(action *act, size_t stride)
{
    realm *server = new_realm(SUNDER_LOG_WRITE), *client = new_realm(SUNDER_LOG_FOLLOW);
    server->desc.max_splits = 2;
    bytes before = save_realm(open_full(server));
    assert_ok(act(server));
    bytes after = save_realm(server);
    assert_false(is_as_saved(server, before));
    close_realm(server);
    uint32_t coarse = 0;
    for (size_t failing = 1, reached = 1; reached; failing += failing < 20 ? 1 : stride) {
        tally heap = {0};
        server->context = tallied_context(&heap);
        open_full(server);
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
            if (coarse++ % 16 == 0)
                assert_its_log_can_be_followed(server, client);
        }
        close_realm(server);
        sunder_context_destroy(server->context);
        assert_int_equal(heap.bytes, 0);
    }
    free(before.data);
    free(after.data);
    return coarse;
}

static size_t stride_of_long_calls(void)
{
    return getenv("SUNDER_QUICK") ? 7 : 1;
}

TEST(damage_to_several_structures_is_done_to_all_or_none)
{
    assert_int_equal(starve(weaken, 1), 0);
}

TEST(a_hit_fails_before_its_first_split_or_not_at_all)
{
    assert_true(starve(strike, stride_of_long_calls()) > 0);
    assert_true(starve(strike_by_job, stride_of_long_calls()) > 0);
    assert_true(starve(blow_up, stride_of_long_calls()) > 0);
}

// A weapon may have harmed one layer before it runs out at the next.
TEST(whatever_a_weapon_did_before_memory_ran_out_is_in_the_log)
{
    action *weapons[] = {shoot, explode};
    realm *server = new_realm(SUNDER_LOG_WRITE), *client = new_realm(SUNDER_LOG_FOLLOW);
    for (size_t i = 0; i < COUNT_OF(weapons); i++) {
        for (size_t failing = 1, reached = 1; reached; failing += 1 + failing / 4) {
            tally heap = {0};
            server->context = tallied_context(&heap);
            open_full(server);
            heap.failing_call = heap.calls + failing;
            sunder_result result = weapons[i](server);
            reached = heap.calls >= heap.failing_call;
            heap.failing_call = 0;
            assert_true(result == SUNDER_OK || (reached && result == SUNDER_OUT_OF_MEMORY));
            assert_its_log_can_be_followed(server, client);
            close_realm(server);
            sunder_context_destroy(server->context);
            assert_int_equal(heap.bytes, 0);
        }
    }
}

TEST(a_blade_cuts_all_that_it_meets_or_nothing)
{
    assert_int_equal(starve(slice, 5 * stride_of_long_calls()), 0);
}

TEST(a_character_is_harmed_only_if_its_world_has_room_to_follow)
{
    assert_int_equal(starve(sever, 1) + starve(degrade, 1) + starve(behead, 1), 0);
}

TEST(a_wound_or_a_fall_is_logged_or_not_made)
{
    assert_int_equal(starve(carve, stride_of_long_calls()) + starve(go_limp, 1), 0);
}

TEST(the_room_that_a_hit_takes_is_given_back_at_rest)
{
    tally heap = {0};
    realm *own = new_realm(SUNDER_LOG_NONE);
    own->context = tallied_context(&heap);
    sunder_damage tap = impact_on_wall();
    tap.impulse = splat(0);
    step_realm(open_full(own), 320);
    size_t idle = heap.bytes;
    assert_ok(sunder_world_damage(own->context, own->world, own->wall, &tap));
    size_t taken = heap.bytes - idle;
    step_realm(own, 320);
    assert_true(heap.bytes < idle + taken / 5);
    close_realm(own);
    sunder_context_destroy(own->context);
}

RUN_IN_YARDS(REALM_CASE(the_room_that_a_hit_takes_is_given_back_at_rest),
             REALM_CASE(damage_to_several_structures_is_done_to_all_or_none),
             REALM_CASE(a_hit_fails_before_its_first_split_or_not_at_all),
             REALM_CASE(whatever_a_weapon_did_before_memory_ran_out_is_in_the_log),
             REALM_CASE(a_blade_cuts_all_that_it_meets_or_nothing),
             REALM_CASE(a_character_is_harmed_only_if_its_world_has_room_to_follow),
             REALM_CASE(a_wound_or_a_fall_is_logged_or_not_made))
