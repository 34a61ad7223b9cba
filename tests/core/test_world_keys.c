// Keys: a world that follows a log adds and removes things as it likes, and each gets its own damage.
#include "stream_fixture.h"

static town server, client;

static void open_both(size_t max_backlog_bytes)
{
    sample_world *follower = new_sample(SUNDER_LOG_FOLLOW);
    follower->backend = other_backend();
    follower->desc.max_backlog_bytes =
        max_backlog_bytes ? max_backlog_bytes : follower->desc.max_backlog_bytes;
    server = open_town(new_sample(SUNDER_LOG_WRITE));
    client = open_town(follower);
}

static void step_both(int count)
{
    while (count-- > 0) {
        bytes log = {0};
        step_sample(server.sample, 1);
        take_log(server.sample, &log);
        assert_ok(sunder_world_follow_log(test.context, client.sample->world, log.data, log.size));
        step_sample(client.sample, 1);
        free(log.data);
    }
}

static void run_both_to_rest(void)
{
    step_both(2);
    for (int seconds = 0; server.sample->info->awake_count; seconds++) {
        assert_true(seconds < 60);
        step_both(60);
    }
    step_both(100);
}

static uint64_t wall_hash(const town *place, uint32_t index)
{
    return sunder_world_instance_hash(place->sample->world, place->walls[index]);
}

TEST(walls_get_their_own_damage_in_any_order_with_keys_and_without)
{
    open_both(0);
    for (uint32_t i = 0; i < TOWN_WALLS; i++)
        load_wall(&server, i, i == 1 ? 77 : 0);
    load_wall(&client, 2, 0);
    load_wall(&client, 0, 0);
    blast_wall(&server, 1, -1);
    blast_wall(&server, 0, 1);
    step_both(5);
    assert_int_equal(wall_hash(&server, 0), wall_hash(&client, 0));
    unload_wall(&client, 0);
    blast_wall(&server, 0, -1);
    run_both_to_rest();
    load_wall(&client, 1, 77);
    load_wall(&client, 0, 0);
    step_both(10);
    for (uint32_t i = 0; i < TOWN_WALLS; i++)
        assert_same_cover(&server, &client, i);
    assert_int_equal(sunder_world_hash(server.sample->world), sunder_world_hash(client.sample->world));
}

TEST(by_default_a_log_carries_where_solid_pieces_lie)
{
    open_both(0);
    load_wall(&server, 0, 0);
    load_wall(&client, 0, 0);
    blast_wall(&server, 0, 0);
    run_both_to_rest();
    assert_true(server.sample->info->asleep_count > 5);
    assert_same_cover(&server, &client, 0);
    step_sample(server.sample, 60);
    assert_int_equal(sunder_world_log_size(server.sample->world), 0);
}

TEST(another_model_is_refused_though_it_is_added_between_the_servers_and_its_damage)
{
    open_both(0);
    load_wall(&server, 0, 0);
    blast_wall(&server, 0, 0);
    load_wall(&server, 1, 5);
    step_both(1);
    sunder_instance_desc desc = sunder_instance_desc_default();
    desc.asset = client.sample->assets[SAMPLE_BLOCK];
    desc.key = 5;
    assert_ok(sunder_world_add_instance(test.context, client.sample->world, &desc, &client.walls[1]));
    uint64_t whole = wall_hash(&client, 1);
    assert_refused(sunder_world_step(test.context, client.sample->world), SUNDER_INVALID_DATA,
                   "another model");
    blast_wall(&server, 1, 0);
    step_both(3);
    assert_int_equal(wall_hash(&client, 1), whole);
}

// Puts a wall on a lift of its own, and returns the wall's key.
static uint64_t load_wall_on_lift(town *place, uint32_t index, uint64_t lift_key)
{
    sunder_world *world = place->sample->world;
    sunder_prop_id id = 0;
    sunder_prop_desc lift = sunder_prop_desc_default();
    lift.shape = &(sunder_shape_desc){.kind = SUNDER_SHAPE_BOX, .half_extents = V(3, 0.5f, 3)};
    lift.motion = SUNDER_MOTION_KINEMATIC;
    lift.transform.position = D(30.0 * index, 1, 0);
    lift.key = lift_key;
    assert_ok(sunder_world_add_prop(test.context, world, &lift, &id));
    sunder_instance_desc desc = sunder_instance_desc_default();
    desc.asset = place->sample->assets[SAMPLE_WALL];
    desc.transform.position = D(30.0 * index, 1.5, 0);
    desc.carrier = sunder_world_get_prop(world, id, NULL);
    assert_ok(sunder_world_add_instance(test.context, world, &desc, &place->walls[index]));
    return sunder_world_get_instance(world, place->walls[index])->key;
}

TEST(walls_on_like_carriers_are_told_apart_by_the_carriers_keys_or_else_their_places)
{
    open_both(0);
    uint32_t warnings = part_test.warning_count;
    uint64_t first = load_wall_on_lift(&server, 0, 1), second = load_wall_on_lift(&server, 1, 2);
    assert_true(first != second);
    assert_int_equal(load_wall_on_lift(&client, 1, 2), second);
    first = load_wall_on_lift(&server, 0, 0);
    second = load_wall_on_lift(&server, 2, 0);
    assert_true(first != second);
    assert_int_equal(load_wall_on_lift(&client, 2, 0), second);
    assert_int_equal(part_test.warning_count, warnings);
    load_wall_on_lift(&client, 2, 0);
    assert_int_equal(part_test.warning_count, warnings + 1);
}

TEST(a_ruin_that_is_given_another_key_reaches_the_wall_with_that_one)
{
    open_both(0);
    load_wall(&server, 0, 1);
    load_wall(&server, 1, 2);
    load_wall(&client, 0, 77);
    blast_wall(&server, 0, 0);
    step_both(20);
    assert_refused(sunder_world_set_instance_key(test.context, server.sample->world, server.walls[0], 2),
                   SUNDER_INVALID_ARGUMENT, "is taken");
    assert_ok(sunder_world_set_instance_key(test.context, server.sample->world, server.walls[0], 77));
    run_both_to_rest();
    assert_same_cover(&server, &client, 0);
}

TEST(what_the_server_has_removed_is_forgotten)
{
    open_both(0);
    step_both(1);
    uint64_t before = client.sample->info->backlog_bytes;
    load_wall(&server, 0, 0);
    uint64_t whole = wall_hash(&server, 0);
    blast_wall(&server, 0, 0);
    step_both(5);
    assert_true(client.sample->info->backlog_bytes > before);
    unload_wall(&server, 0);
    step_both(1);
    assert_int_equal(client.sample->info->backlog_bytes, before);
    load_wall(&client, 0, 0);
    step_both(1);
    assert_int_equal(wall_hash(&client, 0), whole);
}

TEST(damage_that_there_was_no_room_to_keep_is_reported_and_not_half_applied)
{
    open_both(1500);
    load_wall(&server, 0, 5);
    uint64_t whole = wall_hash(&server, 0);
    blast_wall(&server, 0, 0);
    run_both_to_rest();
    assert_true(client.sample->info->backlog_bytes <= 1500);
    load_wall(&client, 0, 5);
    assert_refused(sunder_world_step(test.context, client.sample->world), SUNDER_INVALID_DATA,
                   "instance with the key 5: its damage is lost");
    step_both(2);
    assert_int_equal(wall_hash(&client, 0), whole);
}

TEST(a_log_cannot_split_a_followers_chunks_past_its_limit)
{
    sample_world *follower = new_sample(SUNDER_LOG_FOLLOW);
    follower->desc.max_cut_bytes = 1;
    server = open_town(new_sample(SUNDER_LOG_WRITE));
    client = open_town(follower);
    load_wall(&server, 0, 5);
    load_wall(&client, 0, 5);
    bytes log = {0};
    for (int i = 0; i < 2; i++) {
        sunder_blade blade = sunder_blade_default();
        blade.point = D(i - 0.5, 0, 0);
        blade.normal = D(1, 0, 0);
        assert_ok(sunder_world_slice(test.context, server.sample->world, server.walls[0], &blade, 0, NULL));
    }
    take_log(server.sample, &log);
    assert_ok(sunder_world_follow_log(test.context, follower->world, log.data, log.size));
    assert_refused(sunder_world_step(test.context, follower->world), SUNDER_INVALID_DATA, "max_cut_bytes");
    free(log.data);
}

TEST(a_flood_of_records_is_spread_over_steps)
{
    bytes log = {0};
    open_both(0);
    for (int i = 0; i < 3000; i++)
        assert_ok(sunder_world_blast(test.context, server.sample->world, D(0, 50, 0), 1, 1, 0));
    step_sample(server.sample, 1);
    take_log(server.sample, &log);
    assert_ok(sunder_world_follow_log(test.context, client.sample->world, log.data, log.size));
    step_sample(client.sample, 1);
    assert_in_range(client.sample->info->waiting_bytes, log.size / 2, log.size - 1000);
    step_sample(client.sample, 4);
    assert_int_equal(client.sample->info->waiting_bytes, 0);
    free(log.data);
}

LONG_TEST(a_character_that_is_hurt_and_healed_for_ever_needs_no_more_memory)
{
    open_both(0);
    sunder_character *character = server.sample->characters[0];
    for (int step = 0; step < 60; step++) {
        for (int i = 0; i < 200; i++) {
            assert_ok(sunder_character_reset(test.context, character, 1));
            assert_ok(sunder_character_degrade(test.context, character, "head", NULL));
        }
        step_both(1);
        assert_true(client.sample->info->backlog_bytes < 80 << 10);
    }
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    desc.character = client.sample->characters[0];
    desc.key = 10;
    assert_ok(sunder_world_remove(test.context, client.sample->world, client.sample->character_ids[0]));
    assert_ok(sunder_character_reset(test.context, desc.character, 0));
    assert_ok(
        sunder_world_add_character(test.context, client.sample->world, &desc, client.sample->character_ids));
    step_both(1);
    assert_int_equal(sunder_world_hash(server.sample->world), sunder_world_hash(client.sample->world));
}

RUN_ON_EACH_BACKEND(set_up_samples, tear_down_streams)
