// Shares what happens in a world with others: through a log, or through the streams of streams.h.
#pragma once

#include "world/core/record_kinds.h"
#include "world/weapons/weapons.h"

// Whether a record may split, cut or replace meshes. A character's commands that do are long, with a pose or
// a snapshot in them.
static inline bool adds_meshes(const record_head *head)
{
    return head->kind == RECORD_SPLIT || head->kind == RECORD_STATE ||
           (head->kind == RECORD_CHARACTER && head->size > 4 * sizeof(sunder_matrix));
}

// follow_limits.c

// Fails the step with a message that names a replica, or with NULL none, and a reason.
void su_report_misfit(sunder_world *world, const replica *subject, const char *reason);

// Does that, and gives the replica's object no more records.
void su_refuse_replica(sunder_world *world, replica *subject, const char *reason);

// Each step has so much work to spend on records. Once it is spent, this is false, and they wait for the
// next.
void su_renew_step_work(sunder_world *world);
bool su_take_step_work(sunder_world *world, const record_head *head);

// Whether a record may add meshes to a loaded replica. If not, the replica is refused.
bool su_may_add_meshes(sunder_world *world, replica *subject);

// Counts those that one has added: a character's, or the children of a structure's splits from this one on.
void su_count_added_meshes(sunder_world *world, const replica *subject, uint32_t first_split);

// record_replay.c

// Applies a record about a place, or a kick or a history record about a loaded replica. Fails with
// SUNDER_INVALID_DATA, and no message, if it does not fit.
sunder_result su_replay_record(sunder_world *world, replica *subject, record_view record);

// Makes a replica's object whole.
sunder_result su_reset_replica(sunder_world *world, replica *subject);

// histories.c

// In a world that writes: adds a logged record to its subject's history, or begins that again.
void su_file_record(sunder_world *world, replica *subject, record_view record);

// Has a long history written anew, if that would make it shorter.
void su_limit_history(sunder_world *world, replica *subject);

// Writes the histories anew that need it. Those for which there is no memory wait for the next call.
void su_rewrite_histories(sunder_world *world);

// Drops all histories, and has those of loaded objects written anew. Streams then start again.
void su_forget_histories(sunder_world *world);

// Gives a replica whose history is to be written anew a copy of these records in place of that, if there is
// memory for it. A follower keeps to the state, which also tells where the pieces lie.
void su_adopt_history(sunder_world *world, replica *subject, const byte_array *records);

// After a world has been restored: asks for its histories to begin with what it now holds.
void su_begin_restored_histories(sunder_world *world);

// follow.c

// Applies a record, or keeps it until its subject can take it. `subject` is NULL for a record about a place,
// and may be destroyed. Returns false if memory or the step's work ran out, so that the record must be given
// again. Failures go to track_result().
bool su_follow_record(sunder_world *world, replica *subject, record_view record, uint64_t stamp);

// Replays the log's records whose step has come.
void su_replay_due_records(sunder_world *world);

// catch_up.c

// Gives the objects that are behind their histories and rests, or a part if that would take long.
void su_catch_up(sunder_world *world);
