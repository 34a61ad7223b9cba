// The server: it blows up the walls one by one, and keeps a stream for each client.
#include "street.h"

#define STEPS_BETWEEN_BLASTS 40

// The result is checked once nothing has moved or been sent for this many steps.
#define QUIET_STEPS 30

typedef struct client {
    sunder_stream *stream;
    uint64_t sent_bytes;
    uint32_t quiet_steps;
    bool wants_report;
} client;

// Returns whether a client has left.
static bool handle_event(const street *level, client *clients, const ENetEvent *event)
{
    client *sender = &clients[event->peer->incomingPeerID];
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        check(level->context, sunder_stream_create(level->context, level->world, NULL, &sender->stream));
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        sunder_stream_destroy(sender->stream);
        *sender = (client){0};
    } else if (event->channelID == CHECK_CHANNEL) {
        sender->wants_report = true;
        sender->quiet_steps = 0;
    } else if (sunder_stream_receive(level->context, sender->stream, event->packet->data,
                                     event->packet->dataLength) != SUNDER_OK) {
        fprintf(stderr, "A client is dropped: %s\n", sunder_error_message(level->context));
        enet_peer_disconnect(event->peer, 0);
    }
    enet_packet_destroy(event->packet);
    return event->type == ENET_EVENT_TYPE_DISCONNECT;
}

static void report_when_quiet(const street *level, client *asker, ENetPeer *peer)
{
    static street_report report;
    const sunder_stream_info *info = sunder_stream_get_info(asker->stream);
    bool is_quiet = level->step_count > WALL_COUNT * STEPS_BETWEEN_BLASTS &&
                    info->loaded_count == WALL_COUNT && !sunder_world_get_info(level->world)->awake_count &&
                    info->sent_bytes == asker->sent_bytes && !peer->reliableDataInTransit;
    asker->sent_bytes = info->sent_bytes;
    asker->quiet_steps = is_quiet ? asker->quiet_steps + 1 : 0;
    if (!asker->wants_report || asker->quiet_steps < QUIET_STEPS)
        return;
    asker->wants_report = false;
    report_street(level, &report);
    enet_peer_send(peer, CHECK_CHANNEL,
                   enet_packet_create(&report, sizeof report, ENET_PACKET_FLAG_RELIABLE));
}

int run_server(ENetHost *host, uint32_t client_count)
{
    client clients[MAX_CLIENTS] = {{0}};
    street level = open_street(SUNDER_LOG_SERVE, true);
    for (uint32_t i = 0; i < WALL_COUNT; i++)
        load_wall(&level, i);
    while (client_count) {
        for (ENetEvent event; enet_host_service(host, &event, time_until_step(&level)) > 0;)
            client_count -= handle_event(&level, clients, &event);
        uint32_t wall = level.step_count / STEPS_BETWEEN_BLASTS;
        if (level.step_count % STEPS_BETWEEN_BLASTS == 0 && wall < WALL_COUNT)
            check(level.context, sunder_world_blast(level.context, level.world,
                                                    (sunder_dvec3){12.0 * wall - 30, 1.8, -0.2}, 1.5, 4, 0));
        step_street(&level);
        for (uint32_t i = 0; i < MAX_CLIENTS; i++) {
            if (clients[i].stream) {
                send_stream_packets(&level, clients[i].stream, &host->peers[i]);
                report_when_quiet(&level, &clients[i], &host->peers[i]);
            }
        }
    }
    close_street(&level);
    return 0;
}
