// A bad network on one machine. It lies below ENet, which has to send lost datagrams again.
#ifndef EXAMPLES_ENET_RELAY_H
#define EXAMPLES_ENET_RELAY_H

#include <enet/enet.h>

#include <stdint.h>

enum {
    MAX_DATAGRAMS = 256
};

typedef struct datagram {
    uint8_t bytes[ENET_HOST_DEFAULT_MTU];
    size_t size; // 0 while it is unused.
    ENetAddress destination;
    enet_uint32 due_at;
} datagram;

// Carries datagrams between one client and its server.
typedef struct relay {
    ENetSocket socket;
    ENetAddress address; // What the client connects to.
    ENetAddress server, client;
    uint32_t rng;
    uint32_t carried_count, lost_count;
    datagram delayed[MAX_DATAGRAMS];
} relay;

// A random number below `limit`, from a state that is not 0.
uint32_t random_below(uint32_t *rng, uint32_t limit);

// The address of a port on this machine.
ENetAddress loopback_address(enet_uint16 port);

// Returns NULL if no socket could be had.
relay *open_relay(enet_uint16 server_port, uint32_t seed);
void close_relay(relay *network);

// Takes what has come, and sends on what is due.
void run_relay(relay *network);

#endif
