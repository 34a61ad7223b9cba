#include "base/job.h"

sunder_result sunder_job_step(sunder_context *context, sunder_job *job, bool *done)
{
    REQUIRE(context, context && job, "the context or the job is NULL");
    if (job->failure != SUNDER_OK)
        return FAIL(context, job->failure, "the job has failed before; begin it again");
    if (!job->done)
        job->failure = end_call(context, job->kind->step(context, job, job->stage++, &job->done));
    if (done)
        *done = job->done || job->failure != SUNDER_OK;
    return job->failure;
}

sunder_result sunder_job_run(sunder_context *context, sunder_job *job)
{
    for (bool done = false; !done;)
        TRY(sunder_job_step(context, job, &done));
    return SUNDER_OK;
}

sunder_result sunder_job_apply(sunder_context *context, sunder_job *job, bool *changed)
{
    bool has_changed = false;
    TRY(sunder_job_run(context, job));
    TRY(job->applied ? SUNDER_OK : end_call(context, job->kind->apply(context, job, &has_changed)));
    job->applied = true;
    if (changed)
        *changed = has_changed;
    return SUNDER_OK;
}

void sunder_job_destroy(sunder_job *job)
{
    if (!job)
        return;
    if (job->kind && job->kind->end)
        job->kind->end(job);
    su_release(&job->memory);
}

sunder_result su_deliver_job(sunder_context *context, sunder_result result, sunder_job *created,
                             sunder_job **job)
{
    if (result == SUNDER_OK)
        *job = created;
    else
        sunder_job_destroy(created);
    return end_call(context, result);
}

sunder_result su_finish_job(sunder_context *context, sunder_result begun, sunder_job **job, bool *changed)
{
    TRY(begun);
    sunder_result result = sunder_job_apply(context, *job, changed);
    sunder_job_destroy(*job);
    return result;
}
