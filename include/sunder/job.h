/// A job is a cut or a fracture that is worked out aside, and then applied at once.
///
/// It is begun and applied on the thread that owns its target. In between it reads only its own copies and
/// immutable assets, so it may be stepped over several frames or run on a worker, with a context of that
/// thread's. The result is the same bits either way.
#ifndef SUNDER_JOB_H
#define SUNDER_JOB_H

#include "context.h"

typedef struct sunder_job sunder_job;

/// Does the next of its few stages, if one is left. `done` may be NULL. A job that has failed stays so.
SUNDER_API sunder_result sunder_job_step(sunder_context *context, sunder_job *job, bool *done);

/// Does all the stages that are left.
SUNDER_API sunder_result sunder_job_run(sunder_context *context, sunder_job *job);

/// Runs what is left, and changes the target, which must still exist. `changed`, which may be NULL, is false
/// if the job missed, was applied before, or if what it cuts has changed since it began.
SUNDER_API sunder_result sunder_job_apply(sunder_context *context, sunder_job *job, bool *changed);

/// A job that was not applied has changed nothing. Destroy it on its target's thread, and before the assets
/// that it reads.
SUNDER_API void sunder_job_destroy(sunder_job *job);

#endif
