// What a record is about, and whether a replica takes and keeps it.
#pragma once

#include "world/core/core.h"

// Whether a record changes its subject for good, and so belongs to that one's history.
static inline bool is_history_record(uint32_t kind)
{
    return kind == RECORD_BREAK || kind == RECORD_SPLIT || kind == RECORD_REMOVAL ||
           kind == RECORD_COMPACTION || kind == RECORD_STATE || kind == RECORD_CHARACTER ||
           kind == RECORD_RAGDOLL;
}

// Whether a record is about no replica, but about a place, with whose coordinates its body begins.
static inline bool is_place_record(uint32_t kind)
{
    return kind == RECORD_BLAST || kind == RECORD_SHOT || kind == RECORD_EXPLOSION;
}

// Whether a replica's object takes records as they come.
static inline bool is_replica_live(const replica *subject)
{
    return subject->object && !subject->is_behind && !subject->is_refused;
}

static inline bool keeps_histories(const sunder_world *world)
{
    return world->desc.log != SUNDER_LOG_NONE && !world->replicas.is_streamed;
}

// The kind of replica that a record is about, or REPLICA_KIND_COUNT for none.
replica_kind su_record_subject_kind(record_view record);
