// The two ends of a stream; docs/blobs.md gives the layout of its packets.
//
// Each end writes records into a queue of bytes, which reliable packets carry in order. The client's records
// subscribe to the replicas that it has loaded. A subscription is "live" while the server forwards each
// record about it as it happens. Otherwise the server sends it the rest of the replica's history when there
// is room, and the client applies that at once when it has all. The states of moving pieces go in packets of
// their own.
#pragma once

#include "world/replay/motion.h"
#include "world/replay/snow_sharing.h"

#include <sunder/stream.h>

// IPv4's and UDP's headers, and those of a library such as ENet.
#define NETWORK_HEADER_BYTES 48

// A packet's own header and checksum take no more than this.
#define PACKET_FRAME_BYTES 44

typedef enum packet_channel {
    CHANNEL_TO_CLIENT,
    CHANNEL_MOTION,
    CHANNEL_TO_SERVER,
    CHANNEL_COUNT
} packet_channel;

// One replica that the client has loaded.
typedef struct subscription {
    replica_kind kind;
    uint64_t key;
    uint64_t handle;      // The client's name for this loading of it. None is used twice.
    uint64_t load_serial; // On the client: that of its replica.

    // On the server.
    bool is_live;
    bool is_pending; // Its handle is in the stream's `pending`.
    bool is_held;    // The client has had a part of the history, and waits for the rest.
    uint64_t epoch;  // Unless it is live, the client has `sent_bytes` of the history of this epoch.
    uint32_t sent_bytes;
    uint64_t rest_serial; // The client has all rests up to this.
} subscription;

// A sphere in absolute coordinates.
typedef struct interest_area {
    dvec3 centre;
    double radius;
    bool is_set;
} interest_area;

// What a RECORD_SUBSCRIBE holds.
typedef struct subscribe_record {
    uint32_t kind; // A replica_kind.
    uint64_t key;
} subscribe_record;

struct sunder_stream {
    arena memory;
    sunder_world *world; // NULL once that has been destroyed.
    sunder_stream_desc desc;
    sunder_stream_info info;
    interest_area area;
    bool is_server;
    bool owns_area;  // This end has set the area. On the server, the client then cannot.
    bool is_sending; // It has not yet given an empty packet in this tick.
    bool is_broken;  // It has been given a damaged record, and takes no more.

    ARRAY(subscription) subscriptions; // In no order.
    map by_handle, by_key[REPLICA_KIND_COUNT];
    uint64_t last_handle;
    snow_sender snow;

    byte_array queue; // From `queue_start` on: the records that wait to be sent.
    uint32_t queue_start;
    uint64_t sent_position; // How many bytes of them have been.
    byte_array received;    // From `received_start` on: the records that wait to be applied.
    uint32_t received_start;
    uint64_t received_position;
    uint64_t checked_position; // Where the first record begins whose head has not been checked.
    byte_array motion;         // From `motion_start` on: records of moving pieces, to be sent or applied.
    uint32_t motion_start;
    byte_array packet; // The last that was taken.

    double ticked_at;  // The world's time when it last chose what to send.
    uint64_t tick;     // How often it has. On the client: the server's, for the records that come next.
    double free_bytes; // What the budget has left.

    // On the server.
    ARRAY(uint64_t) pending; // The handles of the subscriptions that may have something to send.
    key_value_array nearest; // Scratch.
    uint32_t restart_count;  // That of the world's replicas, when it last looked.
    uint64_t stamped_tick;   // The last that the queue has named.

    // On the client.
    uint64_t revision;    // That of the world's replicas, when it last looked.
    uint64_t first_stamp; // Added to the server's ticks, so that they are later than any earlier stream's.
    interest_area sent_area;
};

static inline uint32_t queued_bytes(const sunder_stream *stream)
{
    return stream->queue.count - stream->queue_start;
}

// Appends a record to a stream's queue.
static inline sunder_result queue_record(sunder_stream *stream, record_kind kind, uint64_t subject,
                                         layout_function *layout, const void *object)
{
    return su_append_record(&stream->memory, &stream->queue, kind, subject, layout, object);
}

// subscriptions.c

// These give NULL if there is none.
subscription *su_find_subscription(const sunder_stream *stream, replica_kind kind, uint64_t key);
subscription *su_find_handle(const sunder_stream *stream, uint64_t handle);

// Adds a subscription, whose handle and key must be new. A failure changes nothing.
sunder_result su_add_subscription(sunder_stream *stream, subscription added);

// Removes a subscription. The last one takes its place.
void su_remove_subscription(sunder_stream *stream, subscription *removed);

void su_code_subscribe_record(codec *stream, void *object);

// The layout of a RECORD_INTEREST, from an interest_area.
void su_code_interest_area(codec *stream, void *object);

// stream_forwarding.c

// Gives the records that have been logged since the last call to the streams and to the histories.
void su_publish_records(sunder_world *world);

// Tells the streams of the replicas whose pieces have come to rest in this step.
void su_announce_rests(sunder_world *world);

// Lists a subscription among those that may have something to send. There is always room.
void su_mark_pending(sunder_stream *stream, subscription *subscribed);

// Starts all subscriptions again if the world's histories have.
void su_check_for_restart(sunder_stream *stream);

// A replica's distance from the centre of the area of interest, or a negative number if it is outside.
double su_distance_in_area(const sunder_stream *stream, replica *subject);

// stream_server.c

// Applies the whole records that a client has sent. Fails with a message if one is wrong.
sunder_result su_read_client_records(sunder_context *context, sunder_stream *stream);

// Queues histories and rests, and with `sends_motion` fills `motion`, as far as the budget allows.
sunder_result su_serve_client(sunder_stream *stream, bool sends_motion);

// stream_client.c

// Queues what has been loaded and unloaded since the last call, and where the area of interest has moved.
sunder_result su_report_to_server(sunder_stream *stream);

// In a step: applies the whole records that the server has sent.
void su_replay_stream(sunder_stream *stream);
