#include "sandbox/job.h"

// Some systems give a thread far less stack than they give main().
#define STACK_BYTES (8 << 20)

static sunder_result bake(job *work, source **from, product **baked)
{
    const json_t *path = json_object_get(work->document, "path");
    if (work->last && json_equal(path, json_object_get(work->last->document, "path")))
        *from = source_keep(work->last->from);
    if (work->kind == JOB_OPEN)
        TRY(job_read_document(work, from));
    if (work->kind == JOB_PARTS)
        json_array_append_new(json_object_get(work->document, "files"), json_string_nocheck(work->path));
    TRY(*from ? SUNDER_OK : source_load(work->shop, text_of(work->document, "path"), from));
    sunder_result result = product_bake(work->shop, work->document, *from, work->last, baked);
    TRY(work->config ? fail_in(work->shop->context, work->config, result) : result);
    return rehearsal_create(work->shop, *baked, &work->made);
}

static sunder_result perform(job *work)
{
    if (work->kind == JOB_EXPORT)
        return product_export(work->shop, work->last, work->path);
    if (work->kind == JOB_REPLAY) {
        TRY(rehearsal_create(work->shop, work->last, &work->made));
        return rehearsal_replay(work->shop, work->made, &work->deeds, work->step);
    }
    source *from = NULL;
    product *baked = NULL;
    sunder_result result = bake(work, &from, &baked);
    product_release(baked);
    source_release(from);
    return result;
}

static void *run(void *user)
{
    job *work = user;
    work->result = perform(work);
    work->is_done = true;
    return NULL;
}

void job_start(job *work)
{
    pthread_attr_t options;
    pthread_attr_init(&options);
    pthread_attr_setstacksize(&options, STACK_BYTES);
    workshop_report(work->shop, "starting", 0);
    work->has_thread = pthread_create(&work->thread, &options, run, work) == 0;
    pthread_attr_destroy(&options);
    if (!work->has_thread)
        run(work);
}

void job_end(job *work)
{
    if (work->has_thread)
        pthread_join(work->thread, NULL);
    rehearsal_destroy(work->made);
    product_release(work->last);
    json_decref(work->document);
    free(work->path);
    free(work->config);
    free(work->deeds.items);
    *work = (job){0};
}
