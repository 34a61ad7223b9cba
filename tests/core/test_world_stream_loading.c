// The life of a stream in few steps and without splits, so that it can be run with each allocation failing.
#include "stream_fixture.h"

static void load_block(town *place)
{
    sunder_instance_desc desc = sunder_instance_desc_default();
    desc.asset = place->sample->assets[SAMPLE_BLOCK];
    assert_ok(sunder_world_add_instance(test.context, place->sample->world, &desc, place->walls));
}

TEST(a_block_that_is_loaded_again_lies_as_on_the_server)
{
    town server = open_town(new_sample(SUNDER_LOG_SERVE)), client = open_town(new_sample(SUNDER_LOG_FOLLOW));
    load_block(&server);
    load_block(&client);
    connection *link = connect_worlds(server.sample, client.sample, NULL);
    assert_ok(sunder_stream_set_interest(test.context, link->streams[1], splat(0), 100));
    step_connection(link, 20);
    assert_ok(sunder_world_blast(test.context, server.sample->world, D(0, 0.9, -0.3), 0.6, 2, 0));
    run_until_quiet(link);
    assert_true(server.sample->info->asleep_count > 0);
    assert_same_cover(&server, &client, 0);
    unload_wall(&client, 0);
    load_block(&client);
    run_until_quiet(link);
    assert_same_cover(&server, &client, 0);
}

RUN_ON_EACH_BACKEND(set_up_samples, tear_down_streams)
