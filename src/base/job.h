// The internal layout of a job. Each kind is a struct that begins with one of these.
#pragma once

#include "base/context.h"

#include <sunder/job.h>

typedef struct job_kind {
    // Does the stage of this number, and sets `done` after the last.
    sunder_result (*step)(sunder_context *context, sunder_job *job, uint32_t stage, bool *done);
    // Changes the job's target. A failure changes nothing.
    sunder_result (*apply)(sunder_context *context, sunder_job *job, bool *changed);
    // Frees what its arena does not own. May be NULL.
    void (*end)(sunder_job *job);
} job_kind;

struct sunder_job {
    arena memory;
    const job_kind *kind;
    uint32_t stage;
    sunder_result failure;
    bool done, applied;
};

// Ends a call that began a job: hands it to the caller if `result` is good, or else destroys it.
sunder_result su_deliver_job(sunder_context *context, sunder_result result, sunder_job *created,
                             sunder_job **job);

// For the blocking form of a call: applies and destroys `*job`, unless `begun` is a failure.
sunder_result su_finish_job(sunder_context *context, sunder_result begun, sunder_job **job, bool *changed);
