// Frames messages, and passes them through the RPCs of an endpoint.
#include "network/endpoint.h"

#define ENDPOINT_NAME "SunderEndpoint"

// A message's kind, world and session.
#define HEAD_BYTES 9

typedef struct listener {
    uint32_t world;
    message_handler *handler;
    void *user;
} listener;

typedef struct endpoint {
    gd_instance base;
    LIST(listener) listeners;
} endpoint;

static const gd_value *receive(void *data, const gd_value *const *arguments)
{
    const endpoint *self = data;
    int64_t peer = MultiplayerAPI_get_remote_sender_id(Node_get_multiplayer(self->base.object));
    if (gd_count(arguments[0]) < HEAD_BYTES)
        return NULL;
    const uint8_t *bytes = gd_data(arguments[0]);
    peer_message received = {bytes[0], .bytes = bytes + HEAD_BYTES,
                             .byte_count = gd_count(arguments[0]) - HEAD_BYTES};
    memcpy(&received.world, bytes + 1, sizeof received.world);
    memcpy(&received.session, bytes + 5, sizeof received.session);
    for (uint32_t i = 0; i < self->listeners.count; i++)
        if (self->listeners.items[i].world == received.world)
            self->listeners.items[i].handler(self->listeners.items[i].user, peer, &received);
    return NULL;
}

void send_message(gd_object *node, int64_t peer, peer_message sent, bool is_reliable)
{
    gd_scope scope = gd_begin();
    gd_value *packed = gd_packed(GD_TYPE(PACKED_BYTE_ARRAY), HEAD_BYTES + (size_t)sent.byte_count, NULL);
    uint8_t *bytes = gd_data(packed);
    bytes[0] = (uint8_t)sent.kind;
    memcpy(bytes + 1, &sent.world, sizeof sent.world);
    memcpy(bytes + 5, &sent.session, sizeof sent.session);
    if (sent.byte_count)
        memcpy(bytes + HEAD_BYTES, sent.bytes, sent.byte_count);
    MultiplayerAPI_rpc(Node_get_multiplayer(node), peer, node, is_reliable ? "_reliable" : "_unreliable",
                       gd_array(GD_LIST(packed)));
    gd_end(scope);
}

bool listen_to_world(gd_object *node, uint32_t world, message_handler *handler, void *user)
{
    endpoint *self = gd_instance_of(node, &ENDPOINT_CLASS);
    REMOVE_WHERE(self->listeners, i, self->listeners.items[i].user == user);
    for (uint32_t i = 0; i < self->listeners.count; i++)
        if (self->listeners.items[i].world == world)
            return false;
    if (handler)
        APPEND(self->listeners, (listener){world, handler, user});
    return true;
}

static void configure_rpc(gd_object *node, const char *method, int64_t transfer_mode)
{
    gd_value *config = gd_empty(GD_TYPE(DICTIONARY));
    gd_keep(GD_AT(config, "rpc_mode"), gd_int(MultiplayerAPI_RPC_MODE_ANY_PEER));
    gd_keep(GD_AT(config, "transfer_mode"), gd_int(transfer_mode));
    Node_rpc_config(node, method, config);
}

static void add_endpoint(gd_object *root, const gd_value *const *arguments)
{
    (void)arguments;
    if (Node_get_node_or_null(root, ENDPOINT_NAME))
        return;
    gd_object *node = ((gd_instance *)gd_instantiate(&ENDPOINT_CLASS))->object;
    Node_set_name(node, ENDPOINT_NAME);
    configure_rpc(node, "_reliable", MultiplayerPeer_TRANSFER_MODE_RELIABLE);
    configure_rpc(node, "_unreliable", MultiplayerPeer_TRANSFER_MODE_UNRELIABLE);
    Node_add_child(root, node, false, Node_INTERNAL_MODE_FRONT);
}

void add_main_endpoint(void)
{
    gd_scope scope = gd_begin();
    if (!Engine_is_editor_hint() && gd_is(Engine_get_main_loop(), "SceneTree"))
        add_endpoint(SceneTree_get_root(Engine_get_main_loop()), NULL);
    gd_end(scope);
}

// The highest node that has the same MultiplayerAPI.
static gd_object *multiplayer_root(gd_object *node)
{
    gd_object *api = Node_get_multiplayer(node), *tree = Node_get_tree(node);
    if (api == SceneTree_get_multiplayer(tree, ""))
        return SceneTree_get_root(tree);
    while (Node_get_parent(node) && Node_get_multiplayer(Node_get_parent(node)) == api)
        node = Node_get_parent(node);
    return node;
}

gd_object *find_endpoint(gd_object *node)
{
    gd_object *root = multiplayer_root(node), *found = Node_get_node_or_null(root, ENDPOINT_NAME);
    // The root may be in the middle of adding a scene.
    if (!found)
        gd_call(gd_callable(root, add_endpoint), "call_deferred", 0, NULL);
    return gd_instance_of(found, &ENDPOINT_CLASS) && Node_is_inside_tree(found) ? found : NULL;
}

const char *shared_path(gd_object *node)
{
    return gd_format("%s%s", Node_get_path(SceneTree_get_root(Node_get_tree(node))),
                     Node_get_path(node) + strlen(Node_get_path(multiplayer_root(node))));
}

static void destroy(void *data)
{
    FREE_LIST(((endpoint *)data)->listeners);
}

static const gd_method METHODS[] = {{"_reliable(bytes: PackedByteArray)", receive, NULL},
                                    {"_unreliable(bytes: PackedByteArray)", receive, NULL},
                                    {0}};

const gd_class ENDPOINT_CLASS = {ENDPOINT_NAME, "Node", sizeof(endpoint), .methods = METHODS,
                                 .destroy = destroy};
