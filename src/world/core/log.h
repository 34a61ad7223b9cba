// The log that one world writes and others follow, which means to replay it. docs/formats.md has the layout.
#pragma once

#include "base/codec.h"

#include <sunder/replay.h>

// The most bytes that a record_head takes.
#define RECORD_HEAD_BYTES ((size_t)16)

// These numbers are stored, so a new kind goes last. A record's subject says what it is about.
typedef enum record_kind {
    RECORD_STEP, // Its subject is the step in which the following records happen.
    RECORD_BLAST,
    // The subject of these is a structure's key.
    RECORD_BREAK,
    RECORD_SPLIT,
    RECORD_REMOVAL,
    RECORD_KICK,
    // The subject of these is a character's key.
    RECORD_CHARACTER,
    RECORD_RAGDOLL,
    // From version 2 on. The first two have no subject, and the third is about a structure.
    RECORD_SHOT,
    RECORD_EXPLOSION,
    RECORD_COMPACTION,
    // From version 4 on. The first is about a structure.
    RECORD_STATE,
    // The body of these begins with the replica_kind of their subject.
    RECORD_BEGIN,
    RECORD_END,
    RECORD_RESTS,
    RECORD_MOTION,
    // Only streams have these. There, the subject of a record about a replica is a subscription's handle.
    RECORD_BACKLOG,
    RECORD_CAUGHT_UP,
    RECORD_SUBSCRIBE,
    RECORD_UNSUBSCRIBE,
    RECORD_INTEREST,
    RECORD_SNOW, // In logs too. Its subject is always a surface's key.
    RECORD_KIND_COUNT
} record_kind;

// A place in a log: how many bytes came before it, and their hash.
typedef struct log_mark {
    uint64_t position, digest;
} log_mark;

typedef ARRAY(uint8_t) byte_array;

typedef struct world_log {
    byte_array bytes; // From `consumed` on: the records that wait to be taken, or to be replayed.
    uint32_t consumed;
    uint32_t filed;       // In a world that writes: how many of them the histories and the streams have had.
    log_mark first, end;  // Where those records begin and end.
    uint64_t step;        // The subject of the last RECORD_STEP written.
    bool has_gap;         // Memory ran out, and no packet has shown that yet.
    bool has_unfiled_gap; // The same, and the histories have yet to be written anew.
} world_log;

typedef struct record_head {
    uint32_t kind, size;
    uint64_t subject;
} record_head;

// The mark that follows `mark` once these bytes have been appended.
log_mark su_mark_after(log_mark mark, const uint8_t *bytes, size_t count);
void su_code_record_head(codec *stream, record_head *head);

// Appends a record, whose body `layout` writes from `object`. Without a layout the body is empty.
sunder_result su_append_record(arena *memory, byte_array *bytes, record_kind kind, uint64_t subject,
                               layout_function *layout, const void *object);

// A record that lies in an array of bytes.
typedef struct record_view {
    record_head head;
    codec body; // Reads the record from after its head. Its `source` and `end` span the whole record.
} record_view;

// Views the record at `offset`. Returns false if the bytes end before it does, or its head is damaged.
bool su_view_record(const byte_array *bytes, uint32_t offset, record_view *record);

// Appends a copy of a record, with another subject.
sunder_result su_copy_record(arena *memory, byte_array *bytes, const record_view *record, uint64_t subject);

// The layout of bytes that are stored as they are, up to the end of their record or blob.
typedef struct byte_span {
    const uint8_t *bytes;
    uint32_t count;
} byte_span;

void su_code_byte_span(codec *stream, void *object);
sunder_result su_append_bytes(arena *memory, byte_array *bytes, byte_span more);

// Removes an array's first `*consumed` bytes once they are most of it, and sets that to 0.
void su_drop_consumed_bytes(byte_array *bytes, uint32_t *consumed);

// Codes one uint32_t. It also serves as the layout of a record that is one number.
void su_code_index(codec *stream, void *index);

// Codes a vector in multiples of `unit`, each at most `most_units` from 0, and leaves it as it is stored.
void su_code_quantised_vector(codec *stream, dvec3 *vector, double unit, uint32_t most_units);

// Appends a record to the world's log. Does nothing unless the world writes one.
void su_log_record(sunder_world *world, record_kind kind, uint64_t subject, layout_function *layout,
                   const void *object);

// Fails in a world that follows a log, where only the log may break things.
sunder_result su_check_not_following(sunder_context *context, const sunder_world *world);
