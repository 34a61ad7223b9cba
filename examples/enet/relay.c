#include "relay.h"

#include <stdlib.h>

// Each way, a datagram is lost this many times in 100. The others take from 80 to 120 ms, and so pass each
// other.
#define LOSS_PERCENT 5
#define LEAST_DELAY 80
#define JITTER 41

// Marsaglia's xorshift.
uint32_t random_below(uint32_t *rng, uint32_t limit)
{
    *rng ^= *rng << 13;
    *rng ^= *rng >> 17;
    *rng ^= *rng << 5;
    return (*rng >> 8) % limit;
}

ENetAddress loopback_address(enet_uint16 port)
{
    ENetAddress address = {0, port};
    enet_address_set_host_ip(&address, "127.0.0.1");
    return address;
}

relay *open_relay(enet_uint16 server_port, uint32_t seed)
{
    relay *network = calloc(1, sizeof *network);
    if (!network)
        return NULL;
    network->socket = enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM);
    network->address = loopback_address(0);
    network->server = loopback_address(server_port);
    network->rng = 2 * seed + 1;
    if (enet_socket_bind(network->socket, &network->address) == 0 &&
        enet_socket_get_address(network->socket, &network->address) == 0 &&
        enet_socket_set_option(network->socket, ENET_SOCKOPT_NONBLOCK, 1) == 0)
        return network;
    close_relay(network);
    return NULL;
}

void close_relay(relay *network)
{
    enet_socket_destroy(network->socket);
    free(network);
}

static void receive_datagram(relay *network, datagram *slot)
{
    ENetAddress sender;
    int size = enet_socket_receive(network->socket, &sender,
                                   &(ENetBuffer){.data = slot->bytes, .dataLength = sizeof slot->bytes}, 1);
    if (size <= 0)
        return;
    if (sender.port != network->server.port)
        network->client = sender;
    slot->size = random_below(&network->rng, 100) < LOSS_PERCENT ? 0 : (size_t)size;
    slot->destination = sender.port == network->server.port ? network->client : network->server;
    slot->due_at = enet_time_get() + LEAST_DELAY + random_below(&network->rng, JITTER);
    network->carried_count++;
    network->lost_count += !slot->size;
}

void run_relay(relay *network)
{
    uint32_t carried_before = network->carried_count - 1;
    for (datagram *slot = network->delayed; slot < network->delayed + MAX_DATAGRAMS; slot++) {
        if (slot->size && slot->due_at <= enet_time_get()) {
            enet_socket_send(network->socket, &slot->destination,
                             &(ENetBuffer){.data = slot->bytes, .dataLength = slot->size}, 1);
            slot->size = 0;
        }
        // It stops asking once the socket has had nothing.
        if (!slot->size && network->carried_count != carried_before) {
            carried_before = network->carried_count;
            receive_datagram(network, slot);
        }
    }
}
