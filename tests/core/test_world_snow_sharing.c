// Tracks reach followers through logs and streams.
#include "stream_fixture.h"

static sample_world *new_snowy(sunder_log_mode log)
{
    sample_world *sample = new_sample(log);
    sample->has_snow = true;
    return sample;
}

static sample_world *open_snowy(sunder_log_mode log)
{
    return open_unpopulated(new_snowy(log), false);
}

// A ball sinks 0.1 m into the snow, and rolls along Z.
static void roll_ball(sample_world *sample, double x, double from, double to)
{
    sunder_shape_desc ball = sunder_shape_desc_default();
    ball.kind = SUNDER_SHAPE_SPHERE;
    ball.radius = 0.5f;
    sunder_deformer_desc desc = sunder_deformer_desc_default();
    desc.shape = &ball;
    sunder_deformer *deformer;
    assert_ok(sunder_deformer_create(test.context, &desc, &deformer));
    for (int end = 0; end < 2; end++) {
        sunder_transform at = sunder_transform_at(x, 0.6, end ? to : from);
        assert_ok(sunder_snow_press(test.context, sample->snow, deformer, &at, false, NULL));
    }
    sunder_deformer_destroy(deformer);
}

static double depth_at(const sample_world *sample, double x, double z)
{
    sunder_snow_sample found = sunder_snow_sample_default();
    assert_true(sunder_snow_get_sample(sample->snow, (dvec3){x, 0.2, z}, 1, &found));
    return found.depth;
}

static void add_endless_field(sample_world *sample)
{
    sunder_surface_desc desc = sunder_surface_desc_default();
    desc.key = 5;
    sunder_surface_destroy(sample->surface);
    assert_ok(sunder_snow_add_surface(test.context, sample->snow, &desc, &sample->surface));
}

// Returns the bytes that were logged.
static size_t follow_for(sample_world *server, sample_world *client, int steps)
{
    bytes log = {0};
    step_sample(server, steps);
    take_log(server, &log);
    assert_ok(sunder_world_follow_log(test.context, client->world, log.data, log.size));
    step_sample(client, steps);
    free(log.data);
    return log.size;
}

TEST(a_log_carries_tracks_and_keeps_them_for_a_surface_that_is_added_later)
{
    sample_world *server = open_snowy(SUNDER_LOG_WRITE), *client = open_snowy(SUNDER_LOG_FOLLOW);
    roll_ball(server, 6, 4, 6);
    follow_for(server, client, 30);
    for (int k = 50; k < 70; k++)
        assert_near(depth_at(client, 0.1 * k, 5), depth_at(server, 0.1 * k, 5), 0.0008);
    assert_near(depth_at(client, 6, 5), 0.1, 0.002);

    add_endless_field(server);
    roll_ball(server, -6, 4, 6);
    follow_for(server, client, 50);
    assert_near(depth_at(client, -6, 5), 0.2, 1e-4);
    assert_ok(sunder_snow_fall(test.context, server->snow, 0.025));
    assert_ok(sunder_snow_fall(test.context, client->snow, 0.025));
    for (int loading = 0; loading < 2; loading++) {
        add_endless_field(client);
        assert_int_equal(follow_for(server, client, 25), 0);
        assert_near(depth_at(client, -6, 5), 0.125, 0.002);
    }
}

TEST(a_late_client_gets_the_tracks_in_its_area_nearest_first_and_then_nothing)
{
    sample_world *server = open_snowy(SUNDER_LOG_SERVE), *client = open_snowy(SUNDER_LOG_FOLLOW);
    add_endless_field(server);
    for (int i = 4; i > 0; i--)
        roll_ball(server, 20 * i, -3, 3);
    connection *link = connect_worlds(server, client, &(sunder_stream_desc){8000, 1200});
    assert_ok(sunder_stream_set_interest(test.context, link->streams[1], splat(0), 70));
    step_connection(link, 30);
    add_endless_field(client);
    for (int i = 0; i < 200 && depth_at(client, 20, 0.5) > 0.15; i++)
        step_connection(link, 1);
    assert_near(depth_at(client, 60, 0.5), 0.2, 1e-4);
    run_until_quiet(link);
    for (int i = 1; i <= 4; i++)
        assert_near(depth_at(client, 20 * i, 0.5), i < 4 ? 0.1 : 0.2, 0.002);

    const sunder_stream_info *info = sunder_stream_get_info(link->streams[0]);
    uint64_t sent = info->sent_bytes;
    assert_ok(sunder_snow_fall(test.context, server->snow, 0.025));
    step_connection(link, 40);
    assert_int_equal(info->sent_bytes, sent);
    assert_int_equal(info->behind_count, 0);
    assert_ok(sunder_stream_set_interest(test.context, link->streams[1], (dvec3){80, 0, 0}, 10));
    run_until_quiet(link);
    assert_near(depth_at(client, 80, 0.5), 0.125, 0.002);
}

TEST(the_servers_tiles_spare_a_clients_newest_track_and_a_restore_erases_all)
{
    sample_world *server = open_snowy(SUNDER_LOG_SERVE), *client = open_snowy(SUNDER_LOG_FOLLOW);
    uint8_t fresh[256];
    size_t size = sunder_snow_snapshot_size(server->snow);
    assert_ok(sunder_snow_save(test.context, server->snow, fresh, sizeof fresh));
    connection *link = connect_worlds(server, client, NULL);
    roll_ball(client, 5.5, 5, 7.5);
    roll_ball(server, 5.5, 5, 6);
    roll_ball(server, 7.2, 5, 6);
    for (int i = 0; i < 70; i++) {
        step_connection(link, 1);
        for (int k = 50; k <= 75; k++)
            assert_near(depth_at(client, 5.5, 0.1 * k), 0.1, 0.002);
    }
    assert_near(depth_at(client, 7.2, 5.5), 0.1, 0.002);
    assert_ok(sunder_snow_restore(test.context, server->snow, fresh, size));
    step_connection(link, 40);
    assert_near(depth_at(client, 7.2, 5.5), 0.2, 1e-4);
}

TEST(tracks_and_rubble_share_a_budget)
{
    town server = open_town(new_snowy(SUNDER_LOG_SERVE)), client = open_town(new_snowy(SUNDER_LOG_FOLLOW));
    town *both[] = {&server, &client};
    for (int i = 0; i < 2; i++) {
        sunder_surface_destroy(both[i]->sample->surface);
        sunder_surface_desc desc = sunder_surface_desc_default();
        desc.transform.position.x = 200;
        desc.size_x = 100;
        assert_ok(sunder_snow_add_surface(test.context, both[i]->sample->snow, &desc, NULL));
        load_wall(both[i], 0, 1);
    }
    for (int i = 0; i < 12; i++)
        roll_ball(server.sample, 160 + 3 * i, -4, 4);
    blast_wall(&server, 0, 0);
    connection *link = connect_worlds(server.sample, client.sample, &(sunder_stream_desc){8000, 1200});
    assert_ok(sunder_stream_set_interest(test.context, link->streams[1], splat(0), 500));
    step_connection(link, 120);
    assert_true(sunder_stream_get_info(link->streams[0])->sent_bytes <= 2 * 8000);
    assert_true(sunder_world_instance_hash(server.sample->world, server.walls[0]) ==
                sunder_world_instance_hash(client.sample->world, client.walls[0]));
    assert_near(depth_at(client.sample, 160, 0.5), 0.1, 0.002);
    assert_near(depth_at(client.sample, 193, 3.5), 0.2, 1e-4);
}

RUN_ON_EACH_BACKEND(set_up_samples, tear_down_streams)
