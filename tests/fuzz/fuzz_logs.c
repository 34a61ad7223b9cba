// Gives a world that follows a log one packet, and steps it.
// Short run: 200 inputs.
#include "core/blob_mutator.h"
#include "core/checksum.h"
#include "core/worlds.h"

#include "world/core/log.h"

// A first packet has a position of one byte, and a hash.
enum {
    DIGEST_AT = BLOB_BODY_AT + 1,
    RECORDS_AT = DIGEST_AT + sizeof(uint64_t),
    EMPTY_PACKET_BYTES = EMPTY_BLOB_BYTES + RECORDS_AT - BLOB_BODY_AT,
    STEP_COUNT = 4
};

static sunder_breakable *wall;
static sunder_character_asset *character_asset;

// The steps are long, so that the track has settled within those that a follower takes.
static void seed_tracks(void)
{
    sunder_world_desc desc = small_world_desc(SUNDER_LOG_WRITE);
    desc.step_seconds = 0.1f;
    world_fixture fixture = open_snowy_world(desc, NULL, NULL);
    drag_ball(&fixture.snow);
    run_world(&fixture, STEP_COUNT + 1);
    WRITE_SEED(sunder_world_log_size, sunder_world_take_log, fixture.world);
    close_world(&fixture);
}

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count, (void)arguments;
    init_harness();
    wall = make_wall(5, 1);
    character_asset = make_character_asset(true);
    for (uint64_t seed = 0; seed < 24; seed++) {
        begin_seeded_choices(seed);
        sunder_world_desc desc = small_world_desc(SUNDER_LOG_WRITE);
        desc.max_pieces = seed % 2 ? desc.max_pieces : 2;
        desc.afterlife = SUNDER_AFTERLIFE_REMOVE;
        world_fixture fixture = open_world(desc, wall, character_asset);
        for (int i = 1; i < STEP_COUNT; i++) {
            attack_world(&fixture);
            run_world(&fixture, 1);
        }
        WRITE_SEED(sunder_world_log_size, sunder_world_take_log, fixture.world);
        close_world(&fixture);
    }
    seed_tracks();
    return 0;
}

static const uint8_t *fix_packet(const uint8_t *data, size_t size)
{
    uint8_t *packet = memcpy(scratch(size, 1), data, size);
    log_mark end = su_mark_after((log_mark){0}, data + RECORDS_AT, size - EMPTY_PACKET_BYTES);
    memcpy(packet + DIGEST_AT, &end.digest, sizeof end.digest);
    return copy_with_checksums(packet, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < EMPTY_PACKET_BYTES)
        return 0;
    begin_input();
    const uint8_t *packet = fix_packet(data, size);
    world_fixture fixture = open_snowy_world(small_world_desc(SUNDER_LOG_FOLLOW), wall, character_asset);
    if (loads(sunder_world_follow_log(fuzz_context, fixture.world, packet, size))) {
        run_world(&fixture, STEP_COUNT + 1);
        read_snow(&fixture.snow);
        MUST(sunder_world_follow_log(fuzz_context, fixture.world, packet, size));
        act_on_world(&fixture);
    }
    close_world(&fixture);
    end_input();
    return 0;
}
