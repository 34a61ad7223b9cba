// One ruin of the stored wall is stored as an instance snapshot, a log and a stream, and each must open to
// the same. With SUNDER_STORE set to a folder, the test first writes the files there, and then reads those.
#include "stream_fixture.h"

#include <stdio.h>

#define WALL_KEY 9

static sunder_breakable *stored_wall;

static FILE *open_stored(const char *name, const char *mode)
{
    char path[4096];
    const char *folder = getenv("SUNDER_STORE") && !strchr(name, '/') ? getenv("SUNDER_STORE") : STORED "/4";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, mode);
    assert_non_null(file);
    return file;
}

// The bytes last until the next call.
static bytes read_stored(const char *name)
{
    static uint8_t contents[1 << 18];
    FILE *file = open_stored(name, "rb");
    bytes read = {contents, fread(contents, 1, sizeof contents, file)};
    assert_int_equal(fclose(file), 0);
    return read;
}

static void write_stored(const char *name, const char *mode, const void *data, size_t size)
{
    FILE *file = open_stored(name, mode);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static town open_stored_wall(sunder_log_mode log)
{
    town place = open_town(new_sample(log));
    sunder_asset_desc asset = sunder_asset_desc_default();
    sunder_instance_desc desc = sunder_instance_desc_default();
    asset.breakable = stored_wall;
    desc.key = WALL_KEY;
    assert_ok(sunder_world_add_asset(test.context, place.sample->world, &asset, &desc.asset));
    assert_ok(sunder_world_add_instance(test.context, place.sample->world, &desc, place.walls));
    return place;
}

static void store_ruin(void)
{
    static uint8_t snapshot[1 << 18];
    town server = open_stored_wall(SUNDER_LOG_WRITE), client = open_stored_wall(SUNDER_LOG_FOLLOW);
    connection *link = connect_worlds(server.sample, client.sample, NULL);
    sunder_world *world = server.sample->world;
    sunder_packet packet = sunder_packet_default();
    assert_ok(sunder_stream_take_packet(test.context, link->streams[1], &packet));
    assert_ok(sunder_stream_receive(test.context, link->streams[0], packet.bytes, packet.byte_count));
    assert_ok(sunder_world_blast(test.context, world, D(0.5, 1, -0.1), 1, 3, 0));
    write_stored("ruin.stream", "wb", "", 0);
    for (int step = 0; step < 5 || server.sample->info->awake_count || step % 30; step++) {
        step_sample(server.sample, 1);
        do {
            assert_ok(sunder_stream_take_packet(test.context, link->streams[0], &packet));
            write_stored("ruin.stream", "ab", packet.byte_count ? packet.bytes : snapshot, packet.byte_count);
        } while (packet.byte_count);
    }
    bytes log = {0};
    take_log(server.sample, &log);
    write_stored("ruin.log", "wb", log.data, log.size);
    free(log.data);
    assert_ok(sunder_world_save_instance(test.context, world, server.walls[0], snapshot, sizeof snapshot));
    write_stored("ruin.snapshot", "wb", snapshot,
                 sunder_world_instance_snapshot_size(world, server.walls[0]));
}

// A blob's size is the u64 at its byte 16.
static void receive_stored_stream(sunder_stream *stream, bytes packets)
{
    sunder_packet subscriptions = sunder_packet_default();
    assert_ok(sunder_stream_take_packet(test.context, stream, &subscriptions));
    for (size_t offset = 0, size; offset < packets.size; offset += size) {
        size = packets.data[offset + 16] + 256 * (size_t)packets.data[offset + 17];
        assert_ok(sunder_stream_receive(test.context, stream, packets.data + offset, size));
    }
}

TEST(a_stored_ruin_is_the_same_by_its_snapshot_its_log_and_its_stream)
{
    bytes file = read_stored("../breakable.sunder");
    assert_ok(sunder_breakable_load(test.context, file.data, file.size, &stored_wall));
    world_test.breakables[world_test.breakable_count++] = stored_wall;
    if (getenv("SUNDER_STORE"))
        store_ruin();
    town saved = open_stored_wall(SUNDER_LOG_NONE), viewer = open_stored_wall(SUNDER_LOG_FOLLOW),
         client = open_stored_wall(SUNDER_LOG_FOLLOW);
    uint64_t whole = sunder_world_instance_hash(saved.sample->world, saved.walls[0]);
    file = read_stored("ruin.snapshot");
    assert_ok(sunder_world_restore_instance(test.context, saved.sample->world, saved.walls[0], file.data,
                                            file.size));
    assert_int_not_equal(sunder_world_instance_hash(saved.sample->world, saved.walls[0]), whole);
    assert_true(saved.sample->info->asleep_count > 1);

    file = read_stored("ruin.log");
    assert_ok(sunder_world_follow_log(test.context, viewer.sample->world, file.data, file.size));
    while (viewer.sample->info->waiting_bytes)
        step_sample(viewer.sample, 1);
    step_sample(viewer.sample, 100);
    assert_same_cover(&saved, &viewer, 0);

    sunder_stream *stream = NULL;
    assert_ok(sunder_stream_create(test.context, client.sample->world, NULL, &stream));
    receive_stored_stream(stream, read_stored("ruin.stream"));
    step_sample(client.sample, 100);
    sunder_stream_destroy(stream);
    assert_same_cover(&saved, &client, 0);
}

// A ball of radius 0.3 m, whose centre is 0.35 m above the ground, leaves 0.05 m of snow under it.
TEST(a_stored_region_of_snow_has_its_print)
{
    sample_world *sample = new_sample(SUNDER_LOG_NONE);
    sample->has_snow = true;
    open_unpopulated(sample, false);
    if (getenv("SUNDER_STORE")) {
        static uint8_t region[1 << 16];
        sunder_deformer *ball = NULL;
        sunder_deformer_desc desc = sunder_deformer_desc_default();
        desc.shape = &(sunder_shape_desc){.kind = SUNDER_SHAPE_SPHERE, .radius = 0.3f};
        assert_ok(sunder_deformer_create(test.context, &desc, &ball));
        assert_ok(sunder_snow_press(test.context, sample->snow, ball,
                                    &(transform){{1, 0.35, 2}, QUAT_IDENTITY, 1}, true, NULL));
        sunder_deformer_destroy(ball);
        assert_ok(
            sunder_surface_save(test.context, sample->surface, (sunder_rect){0}, region, sizeof region));
        write_stored("snow.region", "wb", region,
                     sunder_surface_snapshot_size(sample->surface, (sunder_rect){0}));
        sunder_surface_clear(sample->surface, (sunder_rect){0});
    }
    bytes file = read_stored("snow.region");
    assert_ok(sunder_surface_restore(test.context, sample->surface, file.data, file.size));
    sunder_snow_sample found = sunder_snow_sample_default();
    assert_true(sunder_snow_get_sample(sample->snow, D(1, 0, 2), 1, &found));
    assert_near(found.depth, 0.05, 0.005);
}

RUN_ON_EACH_BACKEND(set_up_samples, tear_down_streams)
