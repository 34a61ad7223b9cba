// A client opens a stream when its world begins to follow, and again when a server invites it. So either may
// load its level first. A server ignores what is for a world that it lacks.
#include "network/sharing.h"

#include "glue/context.h"
#include "meshes/meshes.h"

static uint32_t last_session;

static void send_to(const sharing *self, const peer_link *link, peer_message sent, bool is_reliable)
{
    sent.world = self->world_key;
    sent.session = link->session;
    send_message(gd_find(self->endpoint), link->peer, sent, is_reliable);
}

// ENet lists a peer that is being dropped until that has answered, but takes no more packets for it. Its
// methods are called by name, since a build of Godot may lack them.
static bool is_being_dropped(gd_object *connection, int64_t peer)
{
    if (!gd_is(connection, "ENetMultiplayerPeer"))
        return false;
    const gd_value *remote = gd_call(gd_from_object(connection), "get_peer", GD_LIST(gd_int(peer)));
    return !gd_to_object(remote) || !gd_to_int(gd_call(remote, "get_channels", 0, NULL));
}

// Godot prints an error for an RPC to a peer that has gone.
static bool is_connected(const sharing *self, int64_t peer)
{
    gd_object *node = gd_find(self->endpoint), *connection = gd_find(self->connection);
    gd_object *api = node && Node_is_inside_tree(node) ? Node_get_multiplayer(node) : NULL;
    return api && connection && MultiplayerAPI_get_multiplayer_peer(api) == connection &&
           MultiplayerPeer_get_connection_status(connection) == MultiplayerPeer_CONNECTION_CONNECTED &&
           PackedInt32Array_has(MultiplayerAPI_get_peers(api), peer) && !is_being_dropped(connection, peer);
}

static peer_link *find_link(const sharing *self, int64_t peer)
{
    for (uint32_t i = 0; i < self->links.count; i++)
        if (self->links.items[i].peer == peer)
            return &self->links.items[i];
    return NULL;
}

static void remove_link(sharing *self, int64_t peer)
{
    if (find_link(self, peer))
        sunder_stream_destroy(find_link(self, peer)->stream);
    REMOVE_WHERE(self->links, i, self->links.items[i].peer == peer);
}

static void close_link(sharing *self, peer_link *link, const char *reason)
{
    const gd_value *text = gd_string(reason);
    gd_error(NULL, gd_format("the stream with peer %lld is closed: %s", (long long)link->peer, reason));
    sunder_stream_destroy(link->stream);
    link->stream = NULL;
    if (is_connected(self, link->peer))
        send_to(self, link, (peer_message){.kind = MESSAGE_CLOSE}, true);
    if (!gd_type_of(&self->closures))
        gd_keep(&self->closures, gd_empty(GD_TYPE(ARRAY)));
    Array_append(&self->closures, gd_array(GD_LIST(gd_int(link->peer), text)));
}

static void open_link(sharing *self, int64_t peer, uint32_t session)
{
    sunder_stream_desc desc = sunder_stream_desc_default();
    peer_link link = {peer, session, .lacks_buildings = self->mode == SUNDER_LOG_SERVE};
    desc.bytes_per_second = self->settings.bytes_per_second;
    remove_link(self, peer);
    sunder_result result = sunder_stream_create(main_context(), self->world, &desc, &link.stream);
    APPEND(self->links, link);
    if (result != SUNDER_OK)
        close_link(self, find_link(self, peer), sunder_error_message(main_context()));
    else if (self->mode == SUNDER_LOG_FOLLOW)
        send_to(self, &link, (peer_message){.kind = MESSAGE_OPEN}, true);
}

static void send_building(const sharing *self, const peer_link *link, const uint64_t *keys, uint32_t count)
{
    send_to(
        self, link,
        (peer_message){MESSAGE_BUILDING, .bytes = (const uint8_t *)keys, .byte_count = count * sizeof *keys},
        true);
}

void record_building(sharing *self, const uint64_t *keys, uint32_t count)
{
    store_building(&self->buildings, keys, count);
    for (uint32_t i = 0; i < self->links.count; i++)
        if (self->links.items[i].stream && is_connected(self, self->links.items[i].peer))
            send_building(self, &self->links.items[i], keys, count);
}

static void send_all_buildings(const sharing *self, const peer_link *link)
{
    const gd_value *modules = known_modules(&self->buildings);
    for (uint32_t i = 0, count; i < gd_count(modules); i++) {
        uint64_t key = (uint64_t)gd_to_int(gd_item(modules, i));
        const uint64_t *keys = find_building(&self->buildings, key, &count);
        if (keys && keys[0] == key)
            send_building(self, link, keys, count);
    }
}

static void receive_building(sharing *self, peer_link *link, const peer_message *received)
{
    if (accept_building(&self->buildings, received->bytes, received->byte_count))
        self->has_new_buildings = true;
    else
        close_link(self, link, "its list of a building's modules is damaged, or too long");
}

static void receive_in_session(sharing *self, peer_link *link, const peer_message *received)
{
    bool is_server = self->mode == SUNDER_LOG_SERVE;
    if (received->kind == MESSAGE_CLOSE && is_server)
        remove_link(self, link->peer);
    else if (received->kind == MESSAGE_CLOSE)
        close_link(self, link, "the server has refused it; its log says why");
    else if (received->kind == MESSAGE_BUILDING && !is_server)
        receive_building(self, link, received);
    else if (received->kind != MESSAGE_PACKET)
        close_link(self, link, "a message is damaged, or is from another version of Sunder");
    else if (sunder_stream_receive(main_context(), link->stream, received->bytes, received->byte_count) !=
             SUNDER_OK)
        close_link(self, link, sunder_error_message(main_context()));
}

// A client that has sent a bad packet gets no other stream until it connects again.
static void receive_message(void *user, int64_t peer, const peer_message *received)
{
    sharing *self = user;
    bool is_server = self->mode == SUNDER_LOG_SERVE;
    peer_link *link = find_link(self, peer);
    if (!is_server && peer != SERVER_PEER)
        return;
    if (is_server && received->kind == MESSAGE_OPEN && (!link || link->stream))
        open_link(self, peer, received->session);
    else if (!is_server && received->kind == MESSAGE_INVITE && is_connected(self, peer))
        open_link(self, peer, ++last_session);
    else if (link && link->stream && link->session == received->session)
        receive_in_session(self, link, received);
}

static void leave_role(sharing *self)
{
    if (self->mode == SUNDER_LOG_FOLLOW && self->links.count && is_connected(self, SERVER_PEER))
        send_to(self, self->links.items, (peer_message){.kind = MESSAGE_CLOSE}, true);
    for (uint32_t i = 0; i < self->links.count; i++)
        sunder_stream_destroy(self->links.items[i].stream);
    FREE_LIST(self->links);
    if (gd_find(self->endpoint))
        listen_to_world(gd_find(self->endpoint), self->world_key, NULL, self);
    self->endpoint = self->connection = 0;
    self->own_peer = 0;
}

// The node's MultiplayerPeer if that is connected to a network, or hosts one; otherwise NULL.
static gd_object *find_connection(gd_object *node)
{
    gd_object *api = Node_get_multiplayer(node),
              *found = api ? MultiplayerAPI_get_multiplayer_peer(api) : NULL;
    return found && !gd_is(found, "OfflineMultiplayerPeer") &&
                   MultiplayerPeer_get_connection_status(found) == MultiplayerPeer_CONNECTION_CONNECTED
               ? found
               : NULL;
}

// Worlds are told apart by the viewports that show them.
static void start_listening(sharing *self, gd_object *node, gd_object *viewport)
{
    gd_object *found = find_endpoint(node);
    if (!found)
        return;
    bool is_below = Node_is_ancestor_of(Node_get_parent(found), viewport);
    self->world_key = is_below ? (uint32_t)(hash_text(1, shared_path(viewport)) >> 32) : 0;
    if (!listen_to_world(found, self->world_key, receive_message, self))
        return;
    self->endpoint = gd_id(found);
    if (self->mode == SUNDER_LOG_SERVE)
        send_to(self, &(peer_link){0}, (peer_message){.kind = MESSAGE_INVITE}, true);
}

void update_role(sharing *self, sunder_world *world, gd_object *node, gd_object *viewport)
{
    gd_object *connection = self->settings.is_off ? NULL : find_connection(node);
    int64_t own_peer = connection ? MultiplayerPeer_get_unique_id(connection) : 0;
    if (gd_id(connection) != self->connection || own_peer != self->own_peer) {
        leave_role(self);
        self->world = world;
        self->connection = gd_id(connection);
        self->own_peer = own_peer;
        self->mode = !connection               ? SUNDER_LOG_NONE
                     : own_peer == SERVER_PEER ? SUNDER_LOG_SERVE
                                               : SUNDER_LOG_FOLLOW;
        succeeded(NULL, sunder_world_set_log(main_context(), world, self->mode));
    }
    if (connection && !gd_find(self->endpoint))
        start_listening(self, node, viewport);
    // A client is connected before it has been authenticated.
    if (self->mode == SUNDER_LOG_FOLLOW && !self->links.count && is_connected(self, SERVER_PEER))
        open_link(self, SERVER_PEER, ++last_session);
}

static sunder_result set_interest(const sharing *self, sunder_stream *stream, gd_object *viewport)
{
    gd_object *node = gd_find(self->settings.interest_node);
    if (!node || !Node_is_inside_tree(node))
        node = Viewport_get_camera_3d(viewport);
    dvec3 centre = node ? global_transform(node).offset : splat(0);
    bool is_limited = node && self->settings.interest_radius > 0 && is_in_range(centre);
    return sunder_stream_set_interest(main_context(), stream, is_limited ? centre : splat(0),
                                      is_limited ? self->settings.interest_radius : INFINITY);
}

static sunder_result drain_link(const sharing *self, peer_link *link, gd_object *viewport)
{
    if (link->lacks_buildings)
        send_all_buildings(self, link);
    link->lacks_buildings = false;
    TRY(self->mode == SUNDER_LOG_FOLLOW ? set_interest(self, link->stream, viewport) : SUNDER_OK);
    for (sunder_packet packet;;) {
        TRY(sunder_stream_take_packet(main_context(), link->stream, &packet));
        if (!packet.byte_count)
            return SUNDER_OK;
        send_to(self, link,
                (peer_message){MESSAGE_PACKET, .bytes = packet.bytes, .byte_count = packet.byte_count},
                packet.is_reliable);
    }
}

void send_packets(sharing *self, gd_object *viewport)
{
    for (uint32_t i = self->links.count; i-- > 0;) {
        peer_link *link = &self->links.items[i];
        if (!is_connected(self, link->peer))
            remove_link(self, link->peer);
        else if (link->stream && drain_link(self, link, viewport) != SUNDER_OK)
            close_link(self, link, sunder_error_message(main_context()));
    }
}

void end_sharing(sharing *self)
{
    leave_role(self);
    free_buildings(&self->buildings);
    gd_keep(&self->closures, NULL);
    *self = (sharing){.settings = DEFAULT_SHARING};
}
