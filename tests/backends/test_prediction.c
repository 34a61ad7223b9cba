// A client's own bodies go through what they break on the server, before its word has come.
#include "../core/stream_fixture.h"
#include "game_fixture.h"

#include "measure.h"

enum {
    MAX_DELAY = 12,
    MAX_CHUNKS = 512
};

typedef enum striker_kind {
    CAR,
    KINEMATIC_CAR,
    TRUCK,
    CONTROLLER,
    BALL
} striker_kind;

// The server is the game fixture's world. The client has a game of its own.
static struct {
    game *running;
    sample_world server, client;
    sunder_instance_desc instance_desc;
    sunder_instance_id instance;
    connection *link; // NULL if it follows the log.
    bytes packets[MAX_DELAY];
    uint32_t delay, step;
    sunder_body_id strikers[2]; // The server's and the client's.
    sunder_context *context;    // That of a client that follows the log. It counts into `heap`.
    tally heap;
    uint32_t predictions, marked_breaks, unmarked_breaks;
} net;

static void close_client(void)
{
    if (net.link)
        disconnect_worlds(net.link);
    free(net.link);
    for (int i = 0; i < MAX_DELAY; i++)
        free(net.packets[i].data);
    sunder_world_destroy(net.client.world);
    sunder_context_destroy(net.context);
    if (net.running) {
        net.running->physics->destroy(net.running->physics->self);
        assert_true(net.running->destroy(net.running));
    }
    memset(&net, 0, sizeof net);
}

static int tear_down_prediction(void **state)
{
    close_client();
    return tear_down_game(state);
}

static void start_server(void)
{
    close_client();
    if (game_test.running)
        end_game();
    game_test.limits = (game_limits){1024, 8192};
    world_test.desc.log = SUNDER_LOG_WRITE;
    game_test.running = NULL;
    start_game();
    net.server = (sample_world){test.context, .world = world_test.world};
    net.client.desc = sunder_world_desc_default();
}

static void step_both(int count)
{
    while (count-- > 0) {
        run_steps(1);
        net.running->step(net.running, 1.0f / 60);
        bytes *packet = &net.packets[net.step++ % net.delay];
        if (net.link) {
            step_client(net.link);
        } else {
            if (packet->size)
                assert_ok(sunder_world_follow_log(net.client.context, net.client.world, packet->data,
                                                  packet->size));
            step_sample(&net.client, 1);
        }
        packet->size = 0;
        take_log(&net.server, packet);
        for (uint32_t i = 0; i < net.client.info->event_count; i++) {
            const sunder_world_event *event = &net.client.info->events[i];
            net.predictions += event->kind == SUNDER_EVENT_BREAK_PREDICTED;
            *(event->was_predicted ? &net.marked_breaks : &net.unmarked_breaks) +=
                event->kind == SUNDER_EVENT_BOND_BROKEN;
        }
    }
}

// Gives a client the server's last instance, and 100 to 200 ms of delay.
static void start_client(bool is_streamed)
{
    net.running = new_game(game_test.limits);
    net.running->add(net.running, &(game_body){GAME_BOX, V(60, 1, 60), .position = V(0, -1, 0)});
    net.context = is_streamed ? NULL : tallied_context(&net.heap);
    net.client.context = is_streamed ? test.context : net.context;
    net.client.desc.physics = net.running->physics;
    net.client.desc.log = SUNDER_LOG_FOLLOW;
    assert_ok(sunder_world_create(net.client.context, &net.client.desc, &net.client.world));
    net.client.info = sunder_world_get_info(net.client.world);
    sunder_asset_desc asset = world_test.asset_desc;
    asset.mesh_count = 0;
    net.instance_desc = world_test.instance_desc;
    assert_ok(sunder_world_add_asset(net.client.context, net.client.world, &asset, &net.instance_desc.asset));
    assert_ok(
        sunder_world_add_instance(net.client.context, net.client.world, &net.instance_desc, &net.instance));
    net.delay = (uint32_t)random_in(6, MAX_DELAY + 0.99);
    if (!is_streamed)
        return;
    net.link = calloc(1, sizeof *net.link);
    assert_non_null(net.link);
    net.link->worlds[1] = &net.client;
    net.link->delay_steps = net.delay;
    assert_ok(sunder_stream_create(test.context, world_test.world, NULL, &net.link->streams[0]));
    assert_ok(sunder_stream_create(net.client.context, net.client.world, NULL, &net.link->streams[1]));
    step_both(4 * MAX_DELAY);
}

// It starts half a metre before the plane z = 0, and moves along -Z.
static sunder_body_id add_striker(game *to, striker_kind kind, double speed)
{
    sunder_vec3 velocity = to_vec3(D(0, 0, -speed));
    const game_body bodies[] = {
        [CAR] = {GAME_VEHICLE, V(0.9f, 0.55f, 2.1f), V(0, 0.85f, 2.6f), velocity, 1500},
        [KINEMATIC_CAR] = {GAME_BOX, V(0.9f, 0.55f, 2.1f), V(0, 0.85f, 2.6f), velocity, 0},
        [TRUCK] = {GAME_VEHICLE, V(1.2f, 1, 3), V(0, 1.3f, 3.5f), velocity, 8000},
        [BALL] = {GAME_BALL, V(0.2f, 0, 0), V(0, 1.5f, 0.7f), velocity, 30}};
    return kind == CONTROLLER ? to->add_controller(to, V(0, 0.92f, 0.8f), velocity)
                              : to->add(to, &bodies[kind]);
}

static void launch_in_both(striker_kind kind, double speed)
{
    net.strikers[0] = add_striker(game_test.running, kind, speed);
    net.strikers[1] = add_striker(net.running, kind, speed);
}

static sunder_body_state client_state(void)
{
    sunder_body_state state = {0};
    assert_true(net.running->physics->get_state(net.running->physics->self, net.strikers[1], &state));
    return state;
}

static void step_until_predicted(void)
{
    for (int i = 0; i < 30 && !net.predictions; i++)
        step_both(1);
    assert_true(net.predictions > 0);
}

static bool client_wall_is_solid(void)
{
    sunder_world_hit hit = sunder_world_hit_default();
    return sunder_world_cast_ray(net.client.world, D(0.1, 0.9, 0.3), D(0, 0, -0.6), 1, &hit) && hit.instance;
}

// The chunks that are not seen where they were built.
static uint32_t moved_chunk_count(void)
{
    const sunder_instance_info *info = sunder_world_get_instance(net.client.world, net.instance);
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->chunk_count; i++)
        count += info->transforms[i].scale < 0.999 || length(info->transforms[i].position) > 1e-3;
    return count;
}

static void assert_same_hash_when_sent(void)
{
    for (int i = 0; i < 600 && sunder_world_hash(net.client.world) != sunder_world_hash(world_test.world);
         i++)
        step_both(1);
    assert_int_equal(sunder_world_hash(net.client.world), sunder_world_hash(world_test.world));
}

typedef struct target {
    const char *material;
    dvec3 size;
    uint32_t chunks, impact_chunks, anchors;
} target;

static const target WHOLE_PANE = {"glass", {2.4, 2.4, 0.004}, 1, 20, ALL_SIDES},
                    SHOP_WINDOW = {"glass", {5, 3, 0.004}, 1, 0, ALL_SIDES},
                    SHARDED_PANE = {"glass", {2.4, 2.4, 0.005}, 60, 0, ALL_SIDES},
                    FENCE = {"wood", {4, 1.6, 0.025}, 40, 0, SUNDER_ANCHOR_BOTTOM},
                    WALL = {"brick", {5, 3, 0.22}, 80, 0, SUNDER_ANCHOR_BOTTOM};

static void build_in_both(const target *built, bool is_streamed)
{
    start_server();
    world_test.asset_desc.impact_chunks = built->impact_chunks;
    add_panel(built->material, built->size, built->chunks, built->anchors);
    start_client(is_streamed);
}

TEST(a_clients_body_goes_through_at_once_as_fast_as_the_servers_and_nothing_hits_it_later)
{
    static const struct {
        const target *built;
        striker_kind striker;
        double speed;
    } CASES[] = {{&WHOLE_PANE, CAR, 14},
                 {&WHOLE_PANE, KINEMATIC_CAR, 14},
                 {&WHOLE_PANE, CONTROLLER, 7},
                 {&SHARDED_PANE, CAR, 14},
                 {&SHARDED_PANE, CONTROLLER, 7},
                 {&SHOP_WINDOW, CONTROLLER, 7},
                 {&SHOP_WINDOW, BALL, 12},
                 {&FENCE, CAR, 10},
                 {&FENCE, KINEMATIC_CAR, 10},
                 {&WALL, TRUCK, 14},
                 {&WALL, CAR, 20}};
    for (size_t i = 0; i < 2 * COUNT_OF(CASES); i++) {
        size_t k = i / 2;
        build_in_both(CASES[k].built, i % 2);
        uint64_t whole = sunder_world_hash(net.client.world);
        launch_in_both(CASES[k].striker, CASES[k].speed);
        step_until_predicted();
        assert_near(client_state().velocity.z, state_of(net.strikers[0]).velocity.z, 1e-3);
        double start = client_state().position.z;
        step_both(4);
        assert_int_equal(sunder_world_hash(net.client.world), whole);
        assert_true(CASES[k].built == &SHOP_WINDOW || (moved_chunk_count() && !client_wall_is_solid()));
        double early = client_state().velocity.z;
        step_both(40);
        assert_near(client_state().velocity.z, early, 0.05 * CASES[k].speed);
        // A controller on the server may stumble over the shards.
        if (CASES[k].striker == CONTROLLER)
            assert_near(client_state().position.z, start - CASES[k].speed * 44 / 60, 0.5);
        else
            assert_near(client_state().position.z, state_of(net.strikers[0]).position.z,
                        0.06 * CASES[k].speed);
        assert_true(net.marked_breaks > net.unmarked_breaks);
        assert_same_hash_when_sent();
    }
}

// 1,500 kg share their momentum with 14 kg of glass.
TEST(a_car_keeps_the_speed_that_momentum_leaves_it_without_any_server)
{
    build_in_both(&(target){"glass", {1.2, 1.2, 0.004}, 1, 15, ALL_SIDES}, false);
    net.strikers[1] = add_striker(net.running, CAR, 50 * KMH);
    step_both(6);
    assert_near(-client_state().velocity.z, 50 * KMH * 1500 / (1500 + 14.4), 0.5 * KMH);
    assert_int_equal(net.predictions, 1);
}

TEST(what_is_stopped_on_the_server_is_stopped_on_the_client)
{
    for (int i = 0; i < 2; i++) {
        build_in_both(i ? &SHARDED_PANE : &(target){"concrete", {5, 3, 0.5}, 40, 0, ALL_SIDES}, i);
        launch_in_both(i ? CONTROLLER : CAR, i ? 1.3 : 5);
        step_both(50);
        assert_true(client_state().position.z > (i ? 0.25 : 2.2) && !net.predictions && !moved_chunk_count());
        assert_near(client_state().position.z, state_of(net.strikers[0]).position.z, 0.01);
    }
}

static dvec3 shown_centre(uint32_t chunk)
{
    return transform_point(&sunder_world_get_instance(net.client.world, net.instance)->transforms[chunk],
                           sunder_breakable_get_chunk(world_test.breakable, chunk)->centre);
}

// No chunk is faster than 1.15 times the truck, and the real ones start where the truck was long ago.
TEST(real_pieces_take_over_where_the_predicted_ones_are_seen)
{
    for (int is_streamed = 0; is_streamed < 2; is_streamed++) {
        build_in_both(&WALL, is_streamed);
        launch_in_both(TRUCK, 14);
        step_until_predicted();
        uint32_t count = sunder_breakable_get_info(world_test.breakable)->chunk_count, flying = 0;
        dvec3 last[MAX_CHUNKS];
        bool flies[MAX_CHUNKS];
        assert_true(count <= MAX_CHUNKS);
        for (int step = 0; step < 25; step++, step_both(1)) {
            for (uint32_t i = 0; i < count; i++) {
                dvec3 now = shown_centre(i), move = step ? sub(now, last[i]) : splat(0);
                flies[i] = step <= 1 ? move.z < -5.0 / 60 : flies[i];
                flying += step == 1 && flies[i];
                assert_true(!flies[i] || (length(move) < 1.5 * 14 / 60 && move.z < 0.05));
                last[i] = now;
            }
        }
        assert_true(flying > 10 && net.marked_breaks > 0);
    }
}

static void hold_car_at(double z, int steps)
{
    sunder_body_state car = {D(0, 0.85, z), QUAT_IDENTITY, .awake = true};
    for (; steps > 0; steps--, step_both(1))
        net.running->physics->set_state(net.running->physics->self, net.strikers[1], &car);
}

TEST(what_the_server_leaves_standing_comes_back_once_the_car_is_out_of_it)
{
    const target *const TARGETS[] = {&WHOLE_PANE, &SHARDED_PANE, &FENCE, &WALL};
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        build_in_both(TARGETS[i], i % 2);
        const sunder_structure *live = sunder_world_get_instance(net.client.world, net.instance)->structure;
        size_t size = sunder_structure_snapshot_size(live);
        uint8_t *saved = test_malloc(2 * size);
        assert_ok(sunder_structure_save(test.context, live, saved, size));
        net.strikers[1] = add_striker(net.running, CAR, 20);
        step_both(10);
        hold_car_at(client_state().position.z, 100);
        assert_true(net.predictions && moved_chunk_count() && !client_wall_is_solid());
        assert_ok(sunder_structure_save(test.context, live, saved + size, size));
        assert_memory_equal(saved, saved + size, size);
        test_free(saved);
        // The game moves the car to where the server has it: stopped, with its nose on the face.
        hold_car_at(2.1 + TARGETS[i]->size.z / 2, 2);
        assert_true(!moved_chunk_count() && client_wall_is_solid());
        assert_true(sunder_world_get_instance(net.client.world, net.instance)->is_fixed);
        assert_int_equal(sunder_world_hash(net.client.world), sunder_world_hash(world_test.world));
    }
}

TEST(a_server_that_breaks_something_else_leaves_the_client_with_that)
{
    for (int i = 0; i < 4; i++) {
        build_in_both(i < 2 ? &WHOLE_PANE : &SHARDED_PANE, i % 2);
        net.strikers[1] = add_striker(net.running, CAR, 8);
        add_body(GAME_BALL, splat(0.15), D(0.5, 1.2, 0.6), D(0, 0, -10), 20);
        step_both(110);
        assert_true(net.predictions && world_test.broken_bonds && client_state().velocity.z < -7);
        assert_same_hash_when_sent();
        for (int k = 0; k < 25; k++) {
            dvec3 from = D(-1 + 0.5 * (k % 5), 0.3 + 0.45 * floor(k / 5.0), 0.2);
            sunder_world_hit hit = sunder_world_hit_default();
            uint32_t ignores = ~SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_STRUCTURE);
            assert_int_equal(sunder_world_cast_ray(net.client.world, from, D(0, 0, -0.4), ignores, &hit),
                             sunder_world_cast_ray(world_test.world, from, D(0, 0, -0.4), ignores, &hit));
        }
    }
}

TEST(a_body_or_a_world_can_do_without_prediction)
{
    for (int for_world = 0; for_world < 2; for_world++) {
        start_server();
        add_panel("glass", SHARDED_PANE.size, 20, ALL_SIDES);
        net.client.desc.no_prediction = for_world;
        start_client(false);
        net.strikers[1] = add_striker(net.running, CAR, 14);
        sunder_body_settings settings = sunder_body_settings_default();
        settings.no_prediction = !for_world;
        assert_ok(sunder_world_set_body(net.client.context, net.client.world, net.strikers[1], &settings));
        step_both(20);
        assert_true(!net.predictions && !moved_chunk_count() && client_state().position.z > 2);
    }
}

TEST(a_car_goes_through_a_loose_wall_that_is_heavier)
{
    start_server();
    add_panel("brick", D(9, 3, 0.12), 100, 0);
    start_client(false);
    step_both(20);
    launch_in_both(CAR, 20);
    step_until_predicted();
    step_both(5);
    assert_true(state_of(net.strikers[0]).velocity.z < -10);
    assert_near(client_state().velocity.z, state_of(net.strikers[0]).velocity.z, 1);
}

TEST(a_prediction_ends_with_its_structure)
{
    for (int i = 0; i < 4; i++) {
        build_in_both(i % 2 ? &WHOLE_PANE : &SHARDED_PANE, false);
        net.strikers[1] = add_striker(net.running, CAR, 14);
        step_until_predicted();
        step_both(20);
        if (i < 2) {
            assert_ok(sunder_world_remove(net.client.context, net.client.world, net.instance));
            assert_ok(sunder_world_add_instance(net.client.context, net.client.world, &net.instance_desc,
                                                &net.instance));
        } else {
            bytes saved = save_sample(&net.client);
            assert_ok(sunder_world_restore(net.client.context, net.client.world, saved.data, saved.size));
            free(saved.data);
        }
        step_sample(&net.client, 2);
        assert_true(!moved_chunk_count() && client_wall_is_solid());
    }
}

TEST(a_shift_of_the_origin_takes_predicted_chunks_along)
{
    build_in_both(&WALL, false);
    net.strikers[1] = add_striker(net.running, TRUCK, 14);
    step_both(8);
    dvec3 before[MAX_CHUNKS], offset = D(30, 0, -20);
    uint32_t count = sunder_breakable_get_info(world_test.breakable)->chunk_count;
    assert_true(count <= MAX_CHUNKS && moved_chunk_count() > 10);
    for (uint32_t i = 0; i < count; i++)
        before[i] = shown_centre(i);
    assert_ok(sunder_world_shift_origin(net.client.context, net.client.world, offset));
    for (uint32_t i = 0; i < count; i++)
        assert_at(shown_centre(i), sub(before[i], offset), 1e-6);
    step_sample(&net.client, 80);
    sunder_world_hit hit = sunder_world_hit_default();
    assert_true(sunder_world_cast_ray(net.client.world, sub(D(0, 1, 1), offset), D(0, 0, -2), 1, &hit));
}

// On the server it is so slow that it must push the slabs aside, and they stop it.
TEST(a_car_that_barely_breaks_through_does_not_drive_on_through_the_pieces)
{
    for (int i = 0; i < 2; i++) {
        build_in_both(&(target){"brick", {3.7, 2.4, 0.16}, 6, 0, SUNDER_ANCHOR_BOTTOM}, i);
        launch_in_both(CAR, 3.2);
        step_until_predicted();
        assert_true(client_state().velocity.z > -2);
        step_both(75);
        assert_near(client_state().position.z, state_of(net.strikers[0]).position.z, 0.6);
    }
}

// The wall is the same as that of a client whose car stands still, so their snapshots are too.
TEST(a_prediction_changes_no_snapshot_and_allocates_nothing_while_it_stands)
{
    for (int i = 0; i < 2; i++) {
        bytes saved[2];
        uint64_t seed = random_bits(&game_test.rng);
        for (int drives = 0; drives < 2; drives++) {
            game_test.rng.state = seed;
            build_in_both(i ? &WHOLE_PANE : &WALL, false);
            net.strikers[1] = add_striker(net.running, TRUCK, 14 * drives);
            step_both(20);
            size_t calls = net.heap.calls;
            step_both(20);
            assert_int_equal(moved_chunk_count() > 0, drives);
            assert_int_equal(net.heap.calls, calls);
            saved[drives] = save_sample(&net.client);
        }
        bool is_same = saved[0].size == saved[1].size && !memcmp(saved[0].data, saved[1].data, saved[0].size);
        free(saved[0].data);
        free(saved[1].data);
        assert_true(is_same);
    }
}

RUN_ON_EACH_BACKEND(set_up_game, tear_down_prediction)
