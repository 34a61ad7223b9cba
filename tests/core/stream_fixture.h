// A server and clients that talk through streams, over a network that delays, loses and reorders.
#pragma once

#include "sample_world.h"

enum {
    MAX_PACKETS_IN_FLIGHT = 512,
    TOWN_WALLS = 3
};

typedef struct delayed_packet {
    uint8_t bytes[1200];
    uint32_t size;
    uint64_t due_step;
    sunder_stream *receiver;
} delayed_packet;

// Index 0 is the server's end, and 1 the client's.
typedef struct connection {
    sample_world *worlds[2];
    sunder_stream *streams[2];
    uint32_t delay_steps; // 6 by default. An unreliable packet takes up to 3 more.
    double loss;          // Of unreliable packets; 0.05 by default. A reliable one comes again, later.
    random_stream rng;
    uint64_t step, last_reliable_steps[2];
    delayed_packet packets[MAX_PACKETS_IN_FLIGHT];
    uint32_t packet_count;
} connection;

// A sample world with only ground, characters and assets. Its walls are 30 m apart along X.
typedef struct town {
    sample_world *sample;
    sunder_instance_id walls[TOWN_WALLS];
} town;

int tear_down_streams(void **state);

town open_town(sample_world *sample);

// With a `key` of 0 the wall gets one from its place.
void load_wall(town *place, uint32_t index, uint64_t key);
void unload_wall(town *place, uint32_t index);
void blast_wall(const town *place, uint32_t index, double x);

// The connection lasts until the test ends. `desc` is for the server's end, and may be NULL.
connection *connect_worlds(sample_world *server, sample_world *client, const sunder_stream_desc *desc);

// Destroys both streams, and loses what is on its way.
void disconnect_worlds(connection *link);

// Carries one step's packets both ways, and steps the client.
void step_client(connection *link);

// Steps the server too.
void step_connection(connection *link, int count);

// Steps until nothing has been sent for two seconds.
void run_until_quiet(connection *link);

// Asserts that a wall is broken alike in both, and that all its solid pieces are within 2 cm.
void assert_same_cover(const town *server, const town *client, uint32_t index);
