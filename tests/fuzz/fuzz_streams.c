// Gives one packet to a stream of the right end, which has heard what the other has loaded, and steps its
// world. Short run: 150 inputs.
#include "core/blob_mutator.h"
#include "core/checksum.h"
#include "core/worlds.h"

#include "world/replay/streams.h"

enum {
    STEP_COUNT = 4,
    MAX_SEED_BYTES = 60000
};

typedef struct stream_end {
    world_fixture fixture;
    sunder_stream *stream;
} stream_end;

static sunder_breakable *wall;
static sunder_character_asset *character_asset;

static stream_end open_end(sunder_log_mode log)
{
    stream_end end = {.fixture = open_snowy_world(small_world_desc(log), wall, character_asset)};
    MUST(sunder_stream_create(fuzz_context, end.fixture.world,
                              &(sunder_stream_desc){1u << 24, MAX_SEED_BYTES}, &end.stream));
    return end;
}

static void close_end(stream_end *end)
{
    sunder_stream_destroy(end->stream);
    close_world(&end->fixture);
}

// Takes all that a stream has to send. With `to` it delivers that, and with `seeds` it also keeps it as
// seeds.
static void drain(stream_end *from, stream_end *to, bool seeds)
{
    sunder_packet packet = sunder_packet_default();
    while (succeeds(sunder_stream_take_packet(fuzz_context, from->stream, &packet)) && packet.byte_count) {
        check_readable(packet.bytes, packet.byte_count);
        if (seeds)
            write_seed(packet.bytes, packet.byte_count);
        if (to)
            MUST(sunder_stream_receive(fuzz_context, to->stream, packet.bytes, packet.byte_count));
    }
}

// A ruin from a world without a log reaches clients as a state.
static void restore_ruin(world_fixture *server)
{
    world_fixture source = open_world(small_world_desc(SUNDER_LOG_NONE), wall, NULL);
    size_t size;
    for (int i = 0; i < 2; i++) {
        attack_world(&source);
        run_world(&source, 1);
    }
    void *snapshot = save_first_instance(&source, &size);
    MUST(sunder_world_restore_instance(fuzz_context, server->world,
                                       sunder_world_next_instance(server->world, 0), snapshot, size));
    free(snapshot);
    close_world(&source);
}

// The seed must be a stream's first packet, so the server looks for tiles twice before it sends any.
static void seed_tracks(void)
{
    stream_end server = open_end(SUNDER_LOG_SERVE), client = open_end(SUNDER_LOG_FOLLOW);
    drain(&client, &server, false);
    drag_ball(&server.fixture.snow);
    su_serve_snow(server.stream);
    run_world(&server.fixture, 5);
    su_serve_snow(server.stream);
    run_world(&server.fixture, 20);
    drain(&server, NULL, true);
    close_end(&server);
    close_end(&client);
}

// Odd seeds subscribe before the attacks, and get them as they happen. The others get a history.
int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count, (void)arguments;
    init_harness();
    wall = make_wall(5, 1);
    character_asset = make_character_asset(true);
    for (uint64_t seed = 0; seed < 16; seed++) {
        begin_seeded_choices(seed);
        stream_end server = open_end(SUNDER_LOG_SERVE), client = open_end(SUNDER_LOG_FOLLOW);
        MUST(sunder_stream_set_interest(fuzz_context, client.stream, splat(1), 50));
        if (seed % 2) {
            drain(&client, &server, seed == 1);
            su_serve_client(server.stream, false);
        }
        if (seed % 4 >= 2)
            restore_ruin(&server.fixture);
        for (int i = 1; i < STEP_COUNT; i++) {
            attack_world(&server.fixture);
            run_world(&server.fixture, 1);
        }
        drain(&client, &server, false);
        for (int tick = 0; tick < 2; tick++) {
            drain(&server, NULL, true);
            run_world(&server.fixture, 2);
        }
        close_end(&server);
        close_end(&client);
    }
    seed_tracks();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size <= EMPTY_BLOB_BYTES)
        return 0;
    begin_input();
    const uint8_t *packet = copy_with_checksums(data, size);
    stream_end end = open_end(data[BLOB_BODY_AT] == CHANNEL_TO_SERVER ? SUNDER_LOG_SERVE : SUNDER_LOG_FOLLOW);
    drain(&end, NULL, false);
    for (int round = 0; round < 2 && loads(sunder_stream_receive(fuzz_context, end.stream, packet, size));
         round++) {
        run_world(&end.fixture, STEP_COUNT / 2);
        read_snow(&end.fixture.snow);
        act_on_world(&end.fixture);
        drain(&end, NULL, false);
    }
    close_end(&end);
    end_input();
    return 0;
}
