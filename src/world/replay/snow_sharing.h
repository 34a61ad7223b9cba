// Shares the tracks in a world's snow with its followers, as whole tiles. Each world adds snowfall itself.
#pragma once

#include "snow/tile_coder.h"
#include "world/replay/replay.h"

// What a RECORD_SNOW does. Its body begins with this, and its subject is a surface's key.
typedef enum snow_action {
    SNOW_PUT_TILE,
    SNOW_CLEAR,
    SNOW_SUBSCRIBE, // These two go from a client to its server.
    SNOW_UNSUBSCRIBE,
    SNOW_ACTION_COUNT
} snow_action;

// A tile that has changed since a follower was last sent it.
typedef struct unsent_tile {
    int32_t x, y;
    uint64_t pressed;
    double first_change, last_change; // In the world's time.
    bool is_sent;
} unsent_tile;

// What one follower has been sent of one surface. On a client: what the server has been told of it.
typedef struct snow_feed {
    uint64_t key;
    uint64_t
        loaded; // The snow's clock when the surface was last added or restored, or 0 before the first look.
    uint64_t revision; // The tiles that were pressed up to this have been sent, or are in `unsent`.
    bool needs_clear;
    ARRAY(unsent_tile) unsent;
} snow_feed;

// A tile that may be sent now.
typedef struct due_tile {
    snow_feed *feed;
    unsent_tile *tile;
} due_tile;

// The snow of a log or of a stream.
typedef struct snow_sender {
    ARRAY(snow_feed) feeds;
    map by_key;
    ARRAY(due_tile) due;
    key_value_array nearest; // Indices into `due`.
    double looked_at;        // The world's time when it last looked for tiles to send.
    double free_bytes;
    dvec3 centre; // These two give the area of interest at that time.
    double radius;
    uint32_t behind_count; // The surfaces with unsent tiles in that area.
} snow_sender;

// The last record of a plain log about one tile, for when its surface is added.
typedef struct kept_tile {
    uint64_t key, id; // Its surface's key, and a hash of that and its position.
    uint64_t applied; // The `added` of the surface that has had it.
    double fallen;    // The snow's, when it came.
    uint8_t *body;
    uint32_t size;
} kept_tile;

typedef struct snow_sharing {
    snow_sender log;

    // In a world that follows.
    ARRAY(kept_tile) kept;
    map kept_indices; // By id.
    size_t kept_bytes;
    uint32_t next_kept;  // Those before this have been offered to their surfaces.
    uint64_t last_added; // The highest `added` of the surfaces that they have been offered to.
    double aged_at;      // The world's time when the surfaces' `own_revisions` last moved on.
} snow_sharing;

// snow_sending.c

// In a step of a world that writes: logs the tiles that are due.
void su_log_snow(sunder_world *world);

// On the server: queues the tiles that are due in the client's area, within the snow's part of the budget.
sunder_result su_serve_snow(struct sunder_stream *stream);

// On the client: queues which surfaces have been added and removed.
sunder_result su_report_surfaces(struct sunder_stream *stream);

// On the server: applies such a record.
sunder_result su_read_snow_subscription(struct sunder_stream *stream, record_view record);

// snow_following.c

// Applies a RECORD_SNOW, or keeps it. Returns false as su_follow_record() does.
bool su_follow_snow_record(sunder_world *world, record_view record);

// In each step of a follower: gives surfaces that have been added the tiles that were kept for them.
void su_catch_up_snow(sunder_world *world);
