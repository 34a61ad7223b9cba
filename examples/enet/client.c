// A client: it joins late, loads and unloads walls at random for a while, and then checks itself against the
// server.
#include "relay.h"
#include "street.h"

#include <math.h>
#include <string.h>

#define STREAMING_STEPS 240
#define STEPS_BETWEEN_CHANGES 12
#define MAX_STEPS (120 * 60)

// In metres.
#define COVER_TOLERANCE 0.02

typedef struct connection {
    relay *network;
    ENetHost *host;
    ENetPeer *server;
    sunder_stream *stream; // NULL until it is connected.
    bool has_report;
    street_report report;
} connection;

static void handle_event(const street *level, connection *link, const ENetEvent *event)
{
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        check(level->context, sunder_stream_create(level->context, level->world, NULL, &link->stream));
    } else if (event->type == ENET_EVENT_TYPE_RECEIVE && event->channelID != CHECK_CHANNEL) {
        check(level->context, sunder_stream_receive(level->context, link->stream, event->packet->data,
                                                    event->packet->dataLength));
    } else if (event->type == ENET_EVENT_TYPE_RECEIVE && event->packet->dataLength == sizeof link->report) {
        memcpy(&link->report, event->packet->data, sizeof link->report);
        link->has_report = true;
    }
    enet_packet_destroy(event->packet);
}

static void run_frame(street *level, connection *link)
{
    do {
        run_relay(link->network);
        for (ENetEvent event; enet_host_service(link->host, &event, time_until_step(level) ? 2 : 0) > 0;)
            handle_event(level, link, &event);
    } while (time_until_step(level));
    step_street(level);
    if (link->stream)
        send_stream_packets(level, link->stream, link->server);
}

static void stream_walls(street *level, connection *link, uint32_t rng)
{
    for (uint32_t step = 0; step < STREAMING_STEPS; step++) {
        uint32_t wall = random_below(&rng, WALL_COUNT);
        if (step % STEPS_BETWEEN_CHANGES == 0)
            (level->walls[wall] ? unload_wall : load_wall)(level, wall);
        run_frame(level, link);
    }
    for (uint32_t wall = 0; wall < WALL_COUNT; wall++)
        if (!level->walls[wall])
            load_wall(level, wall);
}

static double furthest_apart(const street_report *a, const street_report *b)
{
    double furthest = 0;
    for (uint32_t i = 0; i < WALL_COUNT * WALL_CHUNKS * 3; i++) {
        uint32_t wall = i / 3 / WALL_CHUNKS, chunk = i / 3 % WALL_CHUNKS;
        sunder_dvec3 p = a->points[wall][chunk][i % 3], q = b->points[wall][chunk][i % 3];
        furthest = fmax(furthest, hypot(hypot(p.x - q.x, p.y - q.y), p.z - q.z));
    }
    return furthest;
}

static bool agrees_with_server(street *level, connection *link, uint32_t seed)
{
    static street_report ours;
    enet_peer_send(link->server, CHECK_CHANNEL, enet_packet_create("", 1, ENET_PACKET_FLAG_RELIABLE));
    while ((!link->has_report || sunder_world_get_info(level->world)->awake_count) &&
           level->step_count < MAX_STEPS)
        run_frame(level, link);
    report_street(level, &ours);
    double apart = furthest_apart(&ours, &link->report);
    printf("Client %u on %s: hashes %s; %u loose pieces, at most %.1f mm from the server's; %llu bytes came, "
           "and "
           "%u of %u datagrams were lost\n",
           seed, level->physics->name, ours.hash == link->report.hash ? "equal" : "DIFFER",
           sunder_world_get_info(level->world)->asleep_count, 1000 * apart,
           (unsigned long long)sunder_stream_get_info(link->stream)->received_bytes,
           link->network->lost_count, link->network->carried_count);
    return link->has_report && ours.hash == link->report.hash && apart <= COVER_TOLERANCE;
}

int run_client(enet_uint16 port, uint32_t seed)
{
    static connection link;
    ENetAddress own_address = loopback_address(0);
    link.network = open_relay(port, seed);
    link.host = enet_host_create(&own_address, 1, CHANNEL_COUNT, 0, 0);
    if (!link.network || !link.host) {
        fputs("The client has no socket.\n", stderr);
        return 1;
    }
    street level = open_street(SUNDER_LOG_FOLLOW, seed % 2 == 0);
    uint32_t rng = 2654435761u * seed | 1;
    for (uint32_t wait = 30 + random_below(&rng, 150); wait; wait--)
        run_frame(&level, &link);
    link.server = enet_host_connect(link.host, &link.network->address, CHANNEL_COUNT, 0);
    while (!link.stream && level.step_count < MAX_STEPS)
        run_frame(&level, &link);
    stream_walls(&level, &link, rng);
    bool agrees = link.stream && agrees_with_server(&level, &link, seed);

    sunder_stream_destroy(link.stream);
    link.stream = NULL;
    enet_peer_disconnect(link.server, 0);
    while (link.server->state != ENET_PEER_STATE_DISCONNECTED && level.step_count < MAX_STEPS)
        run_frame(&level, &link);
    enet_host_destroy(link.host);
    close_relay(link.network);
    close_street(&level);
    return !agrees;
}
