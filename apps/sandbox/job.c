// Runs a job on a worker thread.
#include "sandbox/job.h"

// Some systems give a thread far less stack than they give main().
#define STACK_BYTES (8 << 20)

// Opens or rebakes the job's document, and creates its preview. The caller releases `source` and `baked`.
static sunder_result bake_and_preview(worker_job *job, source_model **source, bake_result **baked)
{
    const json_t *path = json_object_get(job->document, "path");
    if (job->last_bake && json_equal(path, json_object_get(job->last_bake->document, "path")))
        *source = source_retain(job->last_bake->source);
    if (job->kind == JOB_OPEN)
        TRY(job_read_document(job, source));
    if (job->kind == JOB_PARTS)
        json_array_append_new(json_object_get(job->document, "files"), json_string_nocheck(job->path));
    TRY(*source ? SUNDER_OK : source_load(job->worker, json_text_at(job->document, "path"), source));
    sunder_result result = bake_document(job->worker, job->document, *source, job->last_bake, baked);
    TRY(job->config ? fail_in(job->worker->context, job->config, result) : result);
    return preview_create(job->worker, *baked, &job->preview);
}

static sunder_result execute_job(worker_job *job)
{
    if (job->kind == JOB_EXPORT)
        return bake_export(job->worker, job->last_bake, job->path);
    if (job->kind == JOB_REPLAY) {
        TRY(preview_create(job->worker, job->last_bake, &job->preview));
        return preview_replay(job->worker, job->preview, &job->commands, job->step);
    }
    source_model *source = NULL;
    bake_result *baked = NULL;
    sunder_result result = bake_and_preview(job, &source, &baked);
    bake_release(baked);
    source_release(source);
    return result;
}

static void *run_job_thread(void *user)
{
    worker_job *job = user;
    job->result = execute_job(job);
    job->is_done = true;
    return NULL;
}

void job_start(worker_job *job)
{
    pthread_attr_t options;
    pthread_attr_init(&options);
    pthread_attr_setstacksize(&options, STACK_BYTES);
    report_progress(job->worker, "starting", 0);
    job->has_thread = pthread_create(&job->thread, &options, run_job_thread, job) == 0;
    pthread_attr_destroy(&options);
    if (!job->has_thread)
        run_job_thread(job);
}

void job_finish(worker_job *job)
{
    if (job->has_thread)
        pthread_join(job->thread, NULL);
    preview_destroy(job->preview);
    bake_release(job->last_bake);
    json_decref(job->document);
    free(job->path);
    free(job->config);
    free(job->commands.items);
    *job = (worker_job){0};
}
