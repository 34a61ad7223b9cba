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
    RECORD_KIND_COUNT
} record_kind;

// A place in a log: how many bytes came before it, and their hash.
typedef struct log_mark {
    uint64_t position, digest;
} log_mark;

typedef struct world_log {
    ARRAY(uint8_t) bytes; // From `consumed` on: the records that wait to be taken, or to be replayed.
    uint32_t consumed;
    log_mark first, end; // Where those records begin and end.
    uint64_t step;       // The subject of the last RECORD_STEP written.
    bool has_gap;        // Memory ran out, and no packet has shown that yet.
    bool warned_of_waiting;
} world_log;

typedef struct record_head {
    uint32_t kind, size;
    uint64_t subject;
} record_head;

// The mark that follows `mark` once these bytes have been appended.
log_mark su_mark_after(log_mark mark, const uint8_t *bytes, size_t count);
void su_code_record_head(codec *stream, record_head *head);

// Codes one uint32_t. It also serves as the layout of a record that is one number.
void su_code_index(codec *stream, void *index);

// Appends a record, whose body `layout` writes from `object`. Does nothing unless the world writes a log.
void su_log_record(sunder_world *world, record_kind kind, uint64_t subject, layout_function *layout,
                   const void *object);

// Fails in a world that follows a log, where only the log may break things.
sunder_result su_check_not_following(sunder_context *context, const sunder_world *world);
