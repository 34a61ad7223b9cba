#include "stream_fixture.h"

#include "shared/cover.h"

static struct {
    connection *all[4];
    uint32_t count;
} connections;

void disconnect_worlds(connection *link)
{
    for (int i = 0; i < 2; i++)
        sunder_stream_destroy(link->streams[i]);
    link->streams[0] = link->streams[1] = NULL;
    link->packet_count = 0;
}

int tear_down_streams(void **state)
{
    while (connections.count) {
        disconnect_worlds(connections.all[--connections.count]);
        free(connections.all[connections.count]);
    }
    return tear_down_samples(state);
}

town open_town(sample_world *sample)
{
    sunder_prop_desc ground = sunder_prop_desc_default();
    ground.shape = &(sunder_shape_desc){.kind = SUNDER_SHAPE_BOX, .half_extents = V(150, 1, 100)};
    ground.motion = SUNDER_MOTION_STATIC;
    ground.transform.position = D(30, -1, 0);
    assert_ok(sunder_world_add_prop(sample->context, open_unpopulated(sample, false)->world, &ground, NULL));
    return (town){.sample = sample};
}

void load_wall(town *place, uint32_t index, uint64_t key)
{
    sunder_instance_desc desc = sunder_instance_desc_default();
    desc.asset = place->sample->assets[SAMPLE_WALL];
    desc.transform.position = D(30.0 * index, 0, 0);
    desc.key = key;
    assert_ok(sunder_world_add_instance(test.context, place->sample->world, &desc, &place->walls[index]));
}

void unload_wall(town *place, uint32_t index)
{
    assert_ok(sunder_world_remove(test.context, place->sample->world, place->walls[index]));
    place->walls[index] = 0;
}

void blast_wall(const town *place, uint32_t index, double x)
{
    assert_ok(
        sunder_world_blast(test.context, place->sample->world, D(30.0 * index + x, 2.4, -0.2), 0.8, 4, 0));
}

connection *connect_worlds(sample_world *server, sample_world *client, const sunder_stream_desc *desc)
{
    assert_true(connections.count < COUNT_OF(connections.all));
    connection *link = connections.all[connections.count++] = calloc(1, sizeof *link);
    assert_non_null(link);
    link->worlds[0] = server;
    link->worlds[1] = client;
    link->delay_steps = 6;
    link->loss = 0.05;
    link->rng.state = connections.count;
    assert_ok(sunder_stream_create(test.context, server->world, desc, &link->streams[0]));
    assert_ok(sunder_stream_create(test.context, client->world, NULL, &link->streams[1]));
    return link;
}

static void send_packet(connection *link, int from, const sunder_packet *packet)
{
    bool is_lost = random_between(&link->rng, 0, 1) < link->loss;
    uint64_t due = link->step + link->delay_steps + random_bits(&link->rng) % 4;
    if (packet->is_reliable) {
        due += is_lost ? 2 * link->delay_steps : 0;
        due = link->last_reliable_steps[from] =
            (uint64_t)maximum((double)due, (double)link->last_reliable_steps[from]);
    } else if (is_lost) {
        return;
    }
    assert_true(link->packet_count < MAX_PACKETS_IN_FLIGHT &&
                packet->byte_count <= sizeof link->packets->bytes);
    delayed_packet *sent = &link->packets[link->packet_count++];
    memcpy(sent->bytes, packet->bytes, sent->size = packet->byte_count);
    sent->due_step = due;
    sent->receiver = link->streams[!from];
}

void step_client(connection *link)
{
    for (int from = 0; from < 2; from++) {
        sunder_packet packet = sunder_packet_default();
        do {
            assert_ok(sunder_stream_take_packet(test.context, link->streams[from], &packet));
            if (packet.byte_count)
                send_packet(link, from, &packet);
        } while (packet.byte_count);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < link->packet_count; i++) {
        const delayed_packet *packet = &link->packets[i];
        if (packet->due_step <= link->step)
            assert_ok(sunder_stream_receive(test.context, packet->receiver, packet->bytes, packet->size));
        else
            memmove(&link->packets[kept++], packet, sizeof *packet);
    }
    link->packet_count = kept;
    link->step++;
    step_sample(link->worlds[1], 1);
}

void step_connection(connection *link, int count)
{
    while (count-- > 0) {
        step_sample(link->worlds[0], 1);
        step_client(link);
    }
}

void run_until_quiet(connection *link)
{
    const sunder_stream_info *info = sunder_stream_get_info(link->streams[0]);
    for (int step = 0, quiet_steps = 0; quiet_steps < 120; step++) {
        uint64_t before = info->sent_bytes;
        step_connection(link, 1);
        quiet_steps = info->sent_bytes == before ? quiet_steps + 1 : 0;
        assert_true(step < 60 * 60);
    }
}

void assert_same_cover(const town *server, const town *client, uint32_t index)
{
    sunder_world *ours = server->sample->world, *theirs = client->sample->world;
    assert_int_equal(sunder_world_instance_hash(ours, server->walls[index]),
                     sunder_world_instance_hash(theirs, client->walls[index]));
    uint64_t key = sunder_world_get_instance(ours, server->walls[index])->key;
    assert_near(cover_difference(ours, theirs, key, server->sample->desc.solid_mass), 0, 0.02);
}
