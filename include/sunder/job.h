/// A job is a cut or a fracture that is computed in the background, and then applied at once.
///
/// It is begun and applied on the thread that owns its target. In between it reads only its own copies and
/// immutable assets, so it may be stepped over several frames or run on a worker, with a context of that
/// thread's. The result is the same bits either way.
#ifndef SUNDER_JOB_H
#define SUNDER_JOB_H

#include "context.h"

/// One cut or fracture in progress, from a `begin` function such as sunder_structure_begin_slice().
typedef struct sunder_job sunder_job;

/// Runs the next of a job's stages, if one is left. `done`, which may be NULL, tells whether it has ended. A
/// job that has failed returns that failure from then on.
SUNDER_API sunder_result sunder_job_step(sunder_context *context, sunder_job *job, bool *done);

/// Runs all the stages that are left. The target does not change until the job is applied.
SUNDER_API sunder_result sunder_job_run(sunder_context *context, sunder_job *job);

/// Runs what is left, and changes the target, which must still exist. `changed`, which may be NULL, is false
/// if the job missed, was applied before, or if what it cuts has changed since it began.
SUNDER_API sunder_result sunder_job_apply(sunder_context *context, sunder_job *job, bool *changed);

/// Frees a job; one that was not applied has changed nothing. Call this on its target's thread, and before
/// you destroy the assets that it reads. Accepts NULL.
SUNDER_API void sunder_job_destroy(sunder_job *job);

#endif
