// An endpoint is the hidden node whose RPCs carry the addon's messages, apart from the game's. Each
// MultiplayerAPI has one, below its root. It outlasts every level, so a message never lacks its node.
#pragma once

#include "glue/classes.h"

#define SERVER_PEER 1

// These numbers are sent.
typedef enum message_kind {
    MESSAGE_PACKET,  // Of a stream.
    MESSAGE_INVITE,  // From a server that has begun to serve a world.
    MESSAGE_OPEN,    // From a client with a new stream.
    MESSAGE_CLOSE,   // From either, once its stream has ended.
    MESSAGE_BUILDING // From a server: the keys of modules, in the order in which it has bonded them.
} message_kind;

typedef struct peer_message {
    uint32_t kind;    // A message_kind.
    uint32_t world;   // Tells the worlds of one MultiplayerAPI apart.
    uint32_t session; // Tells a stream from the earlier ones between the same peers.
    const uint8_t *bytes;
    uint32_t byte_count;
} peer_message;

typedef void message_handler(void *user, int64_t peer, const peer_message *received);

extern const gd_class ENDPOINT_CLASS;

// Gives the scene tree's own MultiplayerAPI its endpoint.
void add_main_endpoint(void);

// The endpoint of a node's MultiplayerAPI, which is added if need be. NULL until that is in the tree.
gd_object *find_endpoint(gd_object *node);

// A node's path as if its MultiplayerAPI were the tree's own, which is the same on all peers.
const char *shared_path(gd_object *node);

// Has a world's messages go to a handler; or nowhere, with NULL. Returns false if they go to another's.
bool listen_to_world(gd_object *node, uint32_t world, message_handler *handler, void *user);

// A `peer` of 0 is all of them.
void send_message(gd_object *node, int64_t peer, peer_message sent, bool is_reliable);
