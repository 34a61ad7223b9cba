// What the server and its clients share: the level, and how a stream's packets go over ENet.
#ifndef EXAMPLES_ENET_STREET_H
#define EXAMPLES_ENET_STREET_H

#include "../wall.h"

#include <enet/enet.h>

enum {
    WALL_COUNT = 6,
    WALL_CHUNKS = 40,
    MAX_CLIENTS = 8
};

// The last is the example's own, for checking the result.
enum {
    RELIABLE_CHANNEL,
    UNRELIABLE_CHANNEL,
    CHECK_CHANNEL,
    CHANNEL_COUNT
};

typedef struct street {
    sunder_context *context;
    sunder_physics *physics;
    sunder_world *world;
    sunder_breakable *breakable;
    sunder_asset_id asset;
    sunder_instance_id walls[WALL_COUNT]; // 0 while one is not loaded.
    enet_uint32 started_at;               // In milliseconds.
    uint32_t step_count;
} street;

// What is broken, and where three points of each solid chunk are.
typedef struct street_report {
    uint64_t hash;
    sunder_dvec3 points[WALL_COUNT][WALL_CHUNKS][3];
} street_report;

// Makes a world with ground and no walls. It is on Jolt if that is wanted and was built, and else on Bullet.
street open_street(uint32_t log, bool wants_jolt);
void close_street(street *level);

void load_wall(street *level, uint32_t index);
void unload_wall(street *level, uint32_t index);

// How many milliseconds are left until the next step is due.
enet_uint32 time_until_step(const street *level);
void step_street(street *level);

void send_stream_packets(const street *level, sunder_stream *stream, ENetPeer *peer);

// All walls must be loaded.
void report_street(const street *level, street_report *report);

// Each returns the program's exit status. The server ends when its clients have come and gone.
int run_server(ENetHost *host, uint32_t client_count);
int run_client(enet_uint16 port, uint32_t seed);

#endif
