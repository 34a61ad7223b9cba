// Streams: clients that load a part of the world, over a bad network and within a budget.
#include "stream_fixture.h"

static town server, client;

static connection *open_both(const sunder_stream_desc *desc)
{
    sample_world *follower = new_sample(SUNDER_LOG_FOLLOW);
    follower->backend = other_backend();
    server = open_town(new_sample(SUNDER_LOG_SERVE));
    client = open_town(follower);
    for (uint32_t i = 0; i < TOWN_WALLS; i++)
        load_wall(&server, i, 0);
    return connect_worlds(server.sample, client.sample, desc);
}

static uint32_t broken_bonds(const town *place, uint32_t index)
{
    const sunder_instance_info *info = sunder_world_get_instance(place->sample->world, place->walls[index]);
    return sunder_structure_get_info(info->structure)->broken_count;
}

TEST(a_client_on_other_physics_ends_with_the_same_cover_and_then_hears_nothing)
{
    connection *link = open_both(NULL);
    load_wall(&client, 0, 0);
    step_connection(link, 30);
    blast_wall(&server, 0, 0);
    run_until_quiet(link);
    assert_true(broken_bonds(&client, 0) > 10 && server.sample->info->asleep_count > 5);
    assert_same_cover(&server, &client, 0);
    assert_int_equal(sunder_world_log_size(server.sample->world), 0);
}

TEST(damage_arrives_when_its_wall_is_loaded_and_makes_no_noise)
{
    connection *link = open_both(NULL);
    load_wall(&client, 2, 0);
    blast_wall(&server, 1, 0);
    step_connection(link, 30);
    blast_wall(&server, 2, 1);
    step_connection(link, 30);
    assert_true(broken_bonds(&client, 2) > 0);
    run_until_quiet(link);
    for (int round = 0; round < 2; round++) {
        load_wall(&client, 1, 0);
        for (int step = 0; step < 60; step++) {
            step_connection(link, 1);
            for (uint32_t i = 0; i < client.sample->info->event_count; i++)
                assert_int_equal(client.sample->info->events[i].kind, SUNDER_EVENT_CHUNK_SPLIT);
        }
        assert_same_cover(&server, &client, 1);
        unload_wall(&client, 1);
    }
    assert_same_cover(&server, &client, 2);
}

LONG_TEST(walls_that_come_and_go_at_random_in_a_fight_end_as_on_the_server)
{
    connection *link = open_both(&(sunder_stream_desc){8000, 576});
    random_stream rng = {3};
    for (int round = 0; round < 60; round++) {
        uint32_t index = (uint32_t)(random_bits(&rng) % TOWN_WALLS);
        if (round % 12 == 0)
            blast_wall(&server, index, random_between(&rng, -2, 2));
        else if (client.walls[index])
            unload_wall(&client, index);
        else
            load_wall(&client, index, 0);
        step_connection(link, (int)(random_bits(&rng) % 8));
    }
    for (uint32_t i = 0; i < TOWN_WALLS; i++)
        if (!client.walls[i])
            load_wall(&client, i, 0);
    run_until_quiet(link);
    for (uint32_t i = 0; i < TOWN_WALLS; i++)
        assert_same_cover(&server, &client, i);
}

TEST(no_second_has_more_bytes_than_the_budget)
{
    uint64_t sent[180];
    connection *link = open_both(&(sunder_stream_desc){8000, 576});
    for (uint32_t i = 0; i < TOWN_WALLS; i++) {
        load_wall(&client, i, 0);
        blast_wall(&server, i, 0);
    }
    for (uint32_t step = 0; step < COUNT_OF(sent); step++) {
        step_connection(link, 1);
        sent[step] = sunder_stream_get_info(link->streams[0])->sent_bytes;
        assert_true(sent[step] - (step < 60 ? 0 : sent[step - 60]) <= 8000);
    }
    assert_true(sent[100] - sent[40] > 4000);
}

TEST(a_client_hears_of_a_far_wall_only_once_it_is_near)
{
    connection *link = open_both(NULL);
    load_wall(&client, 2, 0);
    assert_ok(sunder_stream_set_interest(test.context, link->streams[1], D(0, 0, 0), 20));
    step_connection(link, 40);
    uint64_t before = sunder_stream_get_info(link->streams[0])->sent_bytes;
    blast_wall(&server, 2, 0);
    run_until_quiet(link);
    assert_int_equal(sunder_stream_get_info(link->streams[0])->sent_bytes, before);
    assert_int_equal(broken_bonds(&client, 2), 0);
    // The server's word counts, whatever the client says afterwards.
    assert_ok(sunder_stream_set_interest(test.context, link->streams[0], D(50, 0, 0), 20));
    assert_ok(sunder_stream_set_interest(test.context, link->streams[1], D(-99, 0, 0), 1));
    run_until_quiet(link);
    assert_true(broken_bonds(&client, 2) > 10);
    assert_same_cover(&server, &client, 2);
}

static dvec3 shown_centre(const town *place, uint32_t chunk)
{
    const sunder_instance_info *info = sunder_world_get_instance(place->sample->world, place->walls[0]);
    return transform_point(&info->transforms[chunk],
                           sunder_breakable_get_chunk(info->breakable, chunk)->centre);
}

static sunder_prop_id add_crate(const town *place, uint64_t key, dvec3 at, dvec3 velocity)
{
    sunder_prop_desc desc = sunder_prop_desc_default();
    sunder_prop_id id = 0;
    desc.shape = &(sunder_shape_desc){.kind = SUNDER_SHAPE_BOX, .half_extents = V(0.3f, 0.3f, 0.3f)};
    desc.transform.position = at;
    desc.velocity = velocity;
    desc.mass = 30;
    desc.key = key;
    assert_ok(sunder_world_add_prop(test.context, place->sample->world, &desc, &id));
    return id;
}

static dvec3 shown_prop(const town *place, sunder_prop_id prop)
{
    transform shown;
    assert_true(sunder_world_get_prop(place->sample->world, prop, &shown));
    return shown.position;
}

// The client's crate starts 1 m from the server's, and a correction that was not smoothed would jump that.
TEST(a_correction_is_drawn_as_a_glide)
{
    connection *link = open_both(NULL);
    sunder_prop_id ours = add_crate(&server, 7, D(0, 0.3, 5), splat(0));
    sunder_prop_id theirs = add_crate(&client, 7, D(1, 0.3, 5), splat(0));
    for (int step = 0; step < 120; step++) {
        dvec3 before = shown_prop(&client, theirs);
        step_connection(link, 1);
        sunder_world_interpolate(client.sample->world, 0);
        assert_at(shown_prop(&client, theirs), before, 0.003);
        sunder_world_interpolate(client.sample->world, 1);
        assert_at(shown_prop(&client, theirs), before, 0.06);
    }
    assert_at(shown_prop(&client, theirs), shown_prop(&server, ours), 0.01);
}

// Two equal crates share their momentum, so the struck one leaves at 2.5 m/s or more, and slides
// v^2 / (2 * 0.7 * g) = 0.45 m.
TEST(what_only_the_client_pushes_gives_way_at_once_and_then_goes_back)
{
    connection *link = open_both(NULL);
    sunder_prop_id ours = add_crate(&server, 7, D(0, 0.3, 5), splat(0));
    sunder_prop_id theirs = add_crate(&client, 7, D(0, 0.3, 5), splat(0));
    run_until_quiet(link);
    sunder_prop_id pusher = add_crate(&client, 0, D(-0.7, 0.3, 5), D(5.2, 0, 0));
    step_connection(link, 40);
    assert_true(shown_prop(&client, theirs).x > 0.35);
    assert_ok(sunder_world_remove(test.context, client.sample->world, pusher));
    step_connection(link, 150);
    assert_at(shown_prop(&client, theirs), shown_prop(&server, ours), 0.01);
}

TEST(flying_rubble_stays_near_the_servers_and_never_jumps)
{
    dvec3 before[64];
    connection *link = open_both(NULL);
    load_wall(&client, 0, 0);
    step_connection(link, 30);
    uint32_t count = sunder_world_get_instance(client.sample->world, client.walls[0])->chunk_count;
    assert_true(count <= COUNT_OF(before));
    sunder_damage damage = sunder_damage_default();
    damage.radius = 10;
    assert_ok(sunder_world_damage(test.context, server.sample->world, server.walls[0], &damage));
    for (int step = 0; step < 200; step++) {
        for (uint32_t i = 0; i < count; i++)
            before[i] = shown_centre(&client, i);
        step_connection(link, 1);
        // A fall from the wall's top of 3 m reaches 7.7 m/s, which is 0.13 m in a step.
        const sunder_instance_info *info = sunder_world_get_instance(client.sample->world, client.walls[0]);
        for (uint32_t i = 0; i < count; i++)
            if (info->transforms[i].scale == 1)
                assert_at(shown_centre(&client, i), before[i], 0.2);
    }
}

static dvec3 bone_position(const sunder_character_view *view, uint32_t bone)
{
    const float *column = view->matrices[bone].columns[3];
    return transform_point(&view->transform, D(column[0], column[1], column[2]));
}

static void assert_same_bodies(uint32_t index)
{
    const sunder_character_view *ours =
        sunder_world_get_character(server.sample->world, server.sample->character_ids[index]);
    const sunder_character_view *theirs =
        sunder_world_get_character(client.sample->world, client.sample->character_ids[index]);
    assert_true(ours->is_ragdoll && theirs->is_ragdoll);
    const sunder_part *part =
        sunder_character_asset_get_info(sunder_character_get_info(server.sample->characters[index])->asset)
            ->part;
    for (uint32_t i = 0; i < sunder_skeleton_get_info(sunder_part_get_info(part)->skeleton)->bone_count; i++)
        if (!sunder_character_is_gone(server.sample->characters[index], i))
            assert_at(bone_position(ours, i), bone_position(theirs, i), 0.02);
    sunder_transform limb = sunder_world_get_limb(server.sample->world, 0)->transform;
    assert_at(sunder_world_get_limb(client.sample->world, 0)->transform.position, limb.position, 0.02);
    assert_null(sunder_world_get_limb(client.sample->world, 1));
}

TEST(a_ragdoll_and_its_limb_lie_as_on_the_server_also_after_joining_again)
{
    connection *link = open_both(NULL);
    step_connection(link, 30);
    sample_world *game = server.sample;
    assert_ok(sunder_character_sever(test.context, game->characters[0], "upperarm.r",
                                     &(sunder_kick){.linear = V(-2, 2, -1)}, NULL));
    assert_ok(sunder_world_set_ragdoll(test.context, game->world, game->character_ids[0], true));
    assert_ok(sunder_world_push_character(test.context, game->world, game->character_ids[0], D(-1, 1.4, -2),
                                          D(20, 0, -150)));
    for (int round = 0; round < 2; round++) {
        run_until_quiet(link);
        assert_same_bodies(0);
        disconnect_worlds(link);
        link = connect_worlds(server.sample, client.sample, NULL);
    }
}

static dvec3 limb_vertex(const sunder_limb_view *view, uint32_t index)
{
    sunder_view positions = view->limb->mesh->positions;
    const sunder_vec3 *vertex =
        (const void *)((const char *)positions.data +
                       index * (positions.stride ? positions.stride : sizeof *vertex));
    return transform_point(&view->transform, to_dvec3(*vertex));
}

// The client hears of the fall and the sever at once, while its figure still stands.
TEST(a_limb_has_the_servers_shape_whatever_the_clients_pose)
{
    connection *link = open_both(NULL);
    sample_world *game = server.sample;
    assert_ok(sunder_world_set_ragdoll(test.context, game->world, game->character_ids[0], true));
    assert_ok(sunder_world_push_character(test.context, game->world, game->character_ids[0], D(-1, 1.4, -2),
                                          D(20, 0, -150)));
    step_sample(game, 90);
    assert_ok(sunder_character_sever(test.context, game->characters[0], "upperarm.r", NULL, NULL));
    run_until_quiet(link);
    sunder_limb_view ours = *sunder_world_get_limb(game->world, 0);
    const sunder_limb_view *theirs = sunder_world_get_limb(client.sample->world, 0);
    assert_int_equal(ours.limb->mesh->vertex_count, theirs->limb->mesh->vertex_count);
    for (uint32_t i = 0; i < ours.limb->mesh->vertex_count; i++)
        assert_at(limb_vertex(theirs, i), limb_vertex(&ours, i), 0.02);
}

TEST(a_new_character_with_an_old_key_leaves_the_old_ones_limb)
{
    connection *link = open_both(NULL);
    for (int life = 0; life < 2; life++) {
        assert_ok(
            sunder_character_sever(test.context, server.sample->characters[0], "upperarm.r", NULL, NULL));
        step_connection(link, 40);
        for (int i = 0; i < 2; i++) {
            sample_world *game = link->worlds[i];
            sunder_world_character_desc desc = sunder_world_character_desc_default();
            desc.character = game->characters[0];
            desc.key = 10;
            assert_ok(sunder_world_remove(test.context, game->world, game->character_ids[0]));
            assert_ok(sunder_character_reset(test.context, desc.character, 0));
            assert_ok(sunder_world_add_character(test.context, game->world, &desc, game->character_ids));
        }
        step_connection(link, 40);
    }
    assert_non_null(sunder_world_get_limb(client.sample->world, 1));
    assert_null(sunder_world_get_limb(client.sample->world, 2));
}

TEST(a_corpse_that_has_come_to_rest_can_lose_a_limb)
{
    connection *link = open_both(NULL);
    sample_world *game = server.sample;
    step_connection(link, 30);
    assert_ok(sunder_world_set_ragdoll(test.context, game->world, game->character_ids[0], true));
    run_until_quiet(link);
    assert_ok(sunder_character_sever(test.context, game->characters[0], "upperarm.r", NULL, NULL));
    for (int step = 0; step < 60; step++) {
        step_connection(link, 1);
        assert_int_equal(client.sample->info->scenery_count, 0);
        assert_ok(sunder_world_wake(test.context, client.sample->world, &(sunder_box){splat(-5), splat(5)}));
    }
    run_until_quiet(link);
    assert_same_bodies(0);
}

static void remove_character(sample_world *sample, uint32_t index)
{
    assert_ok(sunder_world_remove(test.context, sample->world, sample->character_ids[index]));
}

static void add_character_again(sample_world *sample, uint32_t index)
{
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    desc.character = sample->characters[index];
    desc.transform.position.z = -2.0 * index - 2;
    desc.key = 10 + index;
    assert_ok(sunder_world_add_character(test.context, sample->world, &desc, &sample->character_ids[index]));
}

TEST(a_character_that_is_added_with_damage_has_the_servers_everywhere)
{
    connection *link = open_both(NULL);
    sample_world *const ends[] = {server.sample, client.sample};
    step_connection(link, 30);
    for (uint32_t i = 0; i < 2; i++) {
        remove_character(ends[i], i);
        assert_ok(sunder_character_sever(test.context, ends[i]->characters[i], "head", NULL, NULL));
        add_character_again(ends[i], i);
    }
    step_connection(link, 60);
    for (uint32_t i = 0; i < 2; i++) {
        const sunder_character *shown = client.sample->characters[i];
        const sunder_part *part =
            sunder_character_asset_get_info(sunder_character_get_info(shown)->asset)->part;
        uint32_t head = sunder_skeleton_find(sunder_part_get_info(part)->skeleton, "head");
        assert_int_equal(sunder_character_is_gone(shown, head), i == 0);
    }
}

TEST(a_ruin_is_never_whole_while_its_history_comes_again)
{
    connection *link = open_both(NULL);
    load_wall(&client, 0, 0);
    // The history must be longer than a packet.
    sunder_blade blade = sunder_blade_default();
    blade.point.y = 2.5;
    blade.normal.y = 1;
    assert_ok(sunder_world_slice(test.context, server.sample->world, server.walls[0], &blade, 0, NULL));
    blast_wall(&server, 0, -1);
    blast_wall(&server, 0, 1);
    step_connection(link, 60);
    disconnect_worlds(link);
    link = connect_worlds(server.sample, client.sample, &(sunder_stream_desc){64000, 576});
    link->loss = 0.5;
    uint32_t revision = sunder_world_get_instance(client.sample->world, client.walls[0])->revision;
    for (int step = 0; step < 120; step++) {
        step_connection(link, 1);
        assert_true(broken_bonds(&client, 0) > 0);
    }
    assert_true(sunder_world_get_instance(client.sample->world, client.walls[0])->revision > revision);
}

TEST(rubble_that_the_server_keeps_awake_does_not_fade_on_a_client)
{
    sample_world *ends[] = {new_sample(SUNDER_LOG_SERVE), new_sample(SUNDER_LOG_FOLLOW)};
    for (int i = 0; i < 2; i++) {
        ends[i]->desc.afterlife = SUNDER_AFTERLIFE_FADE;
        ends[i]->desc.retire_seconds = 4;
    }
    server = open_town(ends[0]);
    client = open_town(ends[1]);
    load_wall(&server, 0, 0);
    load_wall(&client, 0, 0);
    connection *link = connect_worlds(server.sample, client.sample, NULL);
    assert_ok(sunder_world_blast(test.context, server.sample->world, D(1.8, 2.8, 0), 0.5, 2, 0));
    for (int step = 0; step < 600; step++) {
        assert_ok(sunder_world_wake(test.context, server.sample->world, &(sunder_box){splat(-9), splat(9)}));
        step_connection(link, 1);
    }
    assert_true(server.sample->info->awake_count + server.sample->info->asleep_count > 0);
    assert_same_cover(&server, &client, 0);
}

TEST(a_prop_that_jumps_out_of_a_clients_area_does_not_stay_there)
{
    connection *link = open_both(NULL);
    sunder_prop_id ids[2];
    sunder_prop_desc desc = sunder_prop_desc_default();
    desc.shape = &(sunder_shape_desc){.kind = SUNDER_SHAPE_BOX, .half_extents = V(0.5f, 0.5f, 0.5f)};
    desc.transform.position = D(0, 0.5, 5);
    desc.key = 3;
    for (int i = 0; i < 2; i++)
        assert_ok(sunder_world_add_prop(test.context, link->worlds[i]->world, &desc, &ids[i]));
    assert_ok(sunder_stream_set_interest(test.context, link->streams[0], D(0, 0, 0), 20));
    step_connection(link, 60);
    sunder_physics *physics = server.sample->physics;
    sunder_body_state far = {.position = D(0, 0.5, 80), .rotation = {0, 0, 0, 1}, .awake = true};
    physics->set_state(physics->self, sunder_world_get_prop(server.sample->world, ids[0], NULL), &far);
    step_connection(link, 200);
    assert_at(shown_prop(&client, ids[1]), D(0, 0.5, 80), 0.05);
}

TEST(a_limb_of_a_saved_game_follows_though_the_client_has_added_its_character_again)
{
    connection *link = open_both(NULL);
    sample_world *game = server.sample;
    assert_ok(sunder_character_sever(test.context, game->characters[0], "upperarm.r", NULL, NULL));
    step_connection(link, 60);
    bytes saved = save_sample(game);
    assert_ok(sunder_world_restore(test.context, game->world, saved.data, saved.size));
    free(saved.data);
    remove_character(client.sample, 0);
    add_character_again(client.sample, 0);
    dvec3 before = sunder_world_get_limb(game->world, 0)->transform.position;
    assert_ok(sunder_world_blast(test.context, game->world, add(before, D(0, -0.2, 0.3)), 1, 3, 0));
    run_until_quiet(link);
    dvec3 after = sunder_world_get_limb(game->world, 0)->transform.position;
    assert_true(length(sub(after, before)) > 0.1);
    assert_at(sunder_world_get_limb(client.sample->world, 0)->transform.position, after, 0.02);
}

TEST(another_model_under_the_same_key_is_named_and_left_whole)
{
    connection *link = open_both(NULL);
    sunder_instance_desc desc = sunder_instance_desc_default();
    desc.asset = client.sample->assets[SAMPLE_BLOCK];
    desc.key = sunder_world_get_instance(server.sample->world, server.walls[0])->key;
    assert_ok(sunder_world_add_instance(test.context, client.sample->world, &desc, &client.walls[0]));
    assert_refused(sunder_world_add_instance(test.context, client.sample->world, &desc, NULL),
                   SUNDER_INVALID_ARGUMENT, "is taken");
    blast_wall(&server, 0, 0);
    uint32_t failures = 0;
    sunder_packet packet = sunder_packet_default();
    for (int step = 0; step < 20; step++) {
        step_sample(server.sample, 1);
        for (int from = 0; from < 2; from++) {
            assert_ok(sunder_stream_take_packet(test.context, link->streams[from], &packet));
            if (packet.byte_count)
                assert_ok(sunder_stream_receive(test.context, link->streams[!from], packet.bytes,
                                                packet.byte_count));
        }
        if (sunder_world_step(test.context, client.sample->world) != SUNDER_OK)
            failures += strstr(sunder_error_message(test.context), "another model") != NULL;
    }
    assert_int_equal(failures, 1);
    assert_int_equal(broken_bonds(&client, 0), 0);
}

TEST(running_worlds_can_become_a_server_and_a_client_and_part_again)
{
    server = open_town(new_sample(SUNDER_LOG_NONE));
    client = open_town(new_sample(SUNDER_LOG_NONE));
    load_wall(&server, 0, 0);
    load_wall(&client, 0, 0);
    sunder_world *host = server.sample->world, *guest = client.sample->world;
    assert_refused(sunder_world_set_log(test.context, host, 9), SUNDER_INVALID_ARGUMENT, "sunder_log_mode");
    assert_ok(sunder_world_set_log(test.context, host, SUNDER_LOG_SERVE));
    assert_ok(sunder_world_set_log(test.context, guest, SUNDER_LOG_FOLLOW));
    connection *link = connect_worlds(server.sample, client.sample, NULL);
    assert_refused(sunder_world_set_log(test.context, guest, SUNDER_LOG_NONE), SUNDER_INVALID_ARGUMENT,
                   "streams");
    blast_wall(&server, 0, 1);
    run_until_quiet(link);
    assert_same_cover(&server, &client, 0);
    disconnect_worlds(link);
    assert_ok(sunder_world_set_log(test.context, guest, SUNDER_LOG_NONE));
    blast_wall(&client, 0, -1);
    step_sample(client.sample, 2);
    assert_true(broken_bonds(&client, 0) > broken_bonds(&server, 0));
}

TEST(damaged_missing_and_misdirected_packets_are_told_apart)
{
    connection *link = open_both(NULL);
    uint8_t packets[2][1200];
    uint32_t sizes[2];
    for (uint32_t i = 0; i < 2; i++) {
        sunder_packet packet = sunder_packet_default();
        load_wall(&client, i, 0);
        step_sample(client.sample, 2);
        assert_ok(sunder_stream_take_packet(test.context, link->streams[1], &packet));
        memcpy(packets[i], packet.bytes, sizes[i] = packet.byte_count);
    }
    const sunder_result bad = SUNDER_INVALID_DATA;
    assert_refused(sunder_stream_receive(test.context, link->streams[0], packets[1], sizes[1]), bad,
                   "missing");
    assert_refused(sunder_stream_receive(test.context, link->streams[1], packets[0], sizes[0]), bad,
                   "from a client");
    assert_int_equal(sunder_stream_receive(test.context, link->streams[0], packets[0], sizes[0] - 1), bad);
    for (uint32_t i = 0; i < 4; i++)
        assert_ok(sunder_stream_receive(test.context, link->streams[0], packets[i % 2], sizes[i % 2]));
    assert_int_equal(sunder_stream_get_info(link->streams[0])->loaded_count, 2 + CHARACTER_COUNT);
    close_sample(server.sample);
    assert_refused(sunder_stream_receive(test.context, link->streams[0], packets[0], sizes[0]),
                   SUNDER_INVALID_ARGUMENT, "destroyed");
}

RUN_ON_EACH_BACKEND(set_up_samples, tear_down_streams)
