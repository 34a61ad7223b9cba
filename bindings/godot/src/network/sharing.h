// Shares one world over a MultiplayerAPI: as its server, with a stream for each client, or as a client.
#pragma once

#include "network/buildings.h"
#include "network/endpoint.h"

typedef struct sharing_settings {
    bool is_off;
    double interest_radius;
    uint32_t bytes_per_second;
    uint64_t interest_node; // Or 0 for the camera.
} sharing_settings;

#define DEFAULT_SHARING ((sharing_settings){.interest_radius = 300, .bytes_per_second = 32000})

// The stream to one peer.
typedef struct peer_link {
    int64_t peer;
    uint32_t session;
    sunder_stream *stream; // NULL once a bad packet has closed it.
    bool lacks_buildings;
} peer_link;

typedef struct sharing {
    sharing_settings settings;
    sunder_world *world;
    uint32_t mode; // The world's sunder_log_mode.
    uint32_t world_key;
    uint64_t endpoint, connection; // The second is the MultiplayerPeer.
    int64_t own_peer;
    LIST(peer_link) links;
    building_table buildings; // A client has the server's.
    bool has_new_buildings;
    gd_value closures; // For each stream that has been closed and not yet reported: its peer and the reason.
} sharing;

// Gives the world the role that the MultiplayerAPI of `node` has now. `viewport` shows the world.
void update_role(sharing *self, sunder_world *world, gd_object *node, gd_object *viewport);

// Sends what the streams have after a step.
void send_packets(sharing *self, gd_object *viewport);

// Closes all streams and forgets all, before the world is destroyed.
void end_sharing(sharing *self);

// Notes that modules have been bonded in this order, and tells the clients.
void record_building(sharing *self, const uint64_t *keys, uint32_t count);
