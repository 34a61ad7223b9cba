// Runs a job that bonds a building on a worker thread.
#include "world/bonding.h"

#include "glue/context.h"

#include <stdatomic.h>

// A job that ends within this many microseconds on the main thread needs no worker.
#define INLINE_MICROSECONDS 2000

struct bonding {
    sunder_job *job;
    int64_t task; // In the WorkerThreadPool, or -1.
    atomic_bool is_cancelled;
};

// A job that fails is left to sunder_world_add_bonded(), which says why.
static void run_on_worker(void *data)
{
    bonding *self = data;
    sunder_context *context = create_worker_context();
    for (bool done = false; !done && !self->is_cancelled;)
        if (sunder_job_step(context, self->job, &done) != SUNDER_OK)
            break;
    sunder_context_destroy(context);
}

bonding *begin_bonding(sunder_world *world, const sunder_instance_desc *descs, uint32_t count, double gap)
{
    bonding *self = NEW(bonding, 1);
    int64_t start = Time_get_ticks_usec();
    bool done = false;
    sunder_result result = sunder_world_begin_bonding(main_context(), world, descs, count, gap, &self->job);
    while (result == SUNDER_OK && !done && Time_get_ticks_usec() - start < INLINE_MICROSECONDS)
        result = sunder_job_step(main_context(), self->job, &done);
    self->task =
        result != SUNDER_OK || done
            ? -1
            : gd.worker_thread_pool_add_native_task(WorkerThreadPool_singleton(), run_on_worker, self, true,
                                                    gd_payload(gd_string("Sunder bonding")));
    return self;
}

bool is_bonding_done(const bonding *self)
{
    return self->task < 0 || WorkerThreadPool_is_task_completed(self->task);
}

static void wait_for_worker(bonding *self)
{
    if (self->task >= 0)
        WorkerThreadPool_wait_for_task_completion(self->task);
    self->task = -1;
}

void apply_bonding(bonding *self)
{
    wait_for_worker(self);
    if (self->job)
        sunder_job_apply(main_context(), self->job, NULL);
}

void free_bonding(bonding *self)
{
    self->is_cancelled = true;
    wait_for_worker(self);
    sunder_job_destroy(self->job);
    free(self);
}
