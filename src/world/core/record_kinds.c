// What a record is about.
#include "world/core/record_kinds.h"

replica_kind su_record_subject_kind(record_view record)
{
    uint32_t kind = record.head.kind, subject_kind = 0;
    if (kind == RECORD_CHARACTER || kind == RECORD_RAGDOLL)
        return REPLICA_CHARACTER;
    if (kind == RECORD_KICK || is_history_record(kind))
        return REPLICA_STRUCTURE;
    if (kind < RECORD_BEGIN || kind > RECORD_MOTION)
        return REPLICA_KIND_COUNT;
    su_code_small(&record.body, &subject_kind, REPLICA_KIND_COUNT);
    return record.body.result == SUNDER_OK ? (replica_kind)subject_kind : REPLICA_KIND_COUNT;
}
