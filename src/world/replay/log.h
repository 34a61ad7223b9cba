// The log that one world writes and others follow; docs/formats.md gives the layout.
#ifndef SUNDER_WORLD_REPLAY_LOG_H
#define SUNDER_WORLD_REPLAY_LOG_H

#include "base/codec.h"

#include <sunder/replay.h>

// A kick's velocities are stored in whole numbers of this, in metres or radians a second.
#define KICK_UNIT (1.0 / 64)

// The most that a record's head takes.
#define RECORD_HEAD_BYTES ((size_t)16)

typedef enum record_kind {
    RECORD_STEP, // Its subject is the step in which those after it happen.
    RECORD_BLAST,
    // These are about an assembly,
    RECORD_BREAK,
    RECORD_SPLIT,
    RECORD_REMOVAL,
    RECORD_KICK,
    // and these about a character.
    RECORD_DEED,
    RECORD_RAGDOLL,
    RECORD_KIND_COUNT
} record_kind;

// What splits one chunk of a record.
typedef enum split_way {
    SPLIT_BY_IMPACT,
    SPLIT_BY_BLADE,
    SPLIT_BY_SAME_BLADE,
    SPLIT_WAY_COUNT
} split_way;

// A place in a log: how many bytes came before it, and their hash.
typedef struct log_mark {
    uint64_t position, digest;
} log_mark;

typedef struct world_log {
    ARRAY(uint8_t) bytes; // From `used` on: what waits to be taken, or to happen.
    uint32_t used;
    log_mark first, end; // Of those.
    uint64_t stamp;      // Of the last step record written.
    bool has_gap;        // Memory ran out, and no packet has shown that yet.
    bool told_of_waiting;
} world_log;

typedef struct record_head {
    uint32_t kind, size;
    uint64_t subject;
} record_head;

typedef struct packet {
    uint64_t position, digest; // Of its first byte, and up to its last.
    const uint8_t *bytes;
    uint32_t count;
} packet;

typedef struct nudge {
    uint32_t chunk;
    six velocity;
} nudge;

struct assembly;
struct piece;
struct push;
struct surgery;

// packets.c

log_mark su_mark_after(log_mark mark, const uint8_t *bytes, size_t count);
void su_code_record_head(codec *stream, record_head *head);

// Does nothing unless the world writes a log.
void su_log(sunder_world *world, record_kind kind, uint64_t subject, layout_function *layout,
            const void *object);

// records.c

// What the structure's last update broke.
void su_log_breaks(sunder_world *world, const struct assembly *own);
void su_log_splits(sunder_world *world, const struct assembly *own, const struct surgery *work);
size_t su_split_record_bytes(const struct surgery *work);
void su_log_removal(sunder_world *world, const struct assembly *own, uint32_t chunk);
void su_log_kick(sunder_world *world, const struct piece *own, six velocity);
void su_log_blast(sunder_world *world, const struct push *blast);
void su_log_ragdoll(sunder_world *world, uint32_t key, bool ragdoll);

// A record that is one number.
void su_code_index(codec *stream, void *index);
void su_code_nudge(codec *stream, void *object);
void su_code_blast(codec *stream, void *object);

// follow.c

// Does what has come due.
void su_follow_records(sunder_world *world);

#endif
