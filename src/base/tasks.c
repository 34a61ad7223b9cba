#include "base/tasks.h"

typedef struct batch_tasks {
    batch *batches;
    batch_function *function;
    void *data;
} batch_tasks;

static void run_batch(void *data, uint32_t index)
{
    const batch_tasks *tasks = data;
    batch *current = &tasks->batches[index];
    current->result = release_after(&current->scratch, tasks->function(tasks->data, current));
}

sunder_result su_run_again(parallel_loop *loop, void *data, batch_function *function)
{
    const sunder_context_desc *desc = &loop->context->desc;
    batch_tasks tasks = {loop->batches, function, data};
    if (desc->run_tasks && loop->batch_count > 1)
        desc->run_tasks(desc->tasks_user, run_batch, &tasks, loop->batch_count);
    else
        for (uint32_t i = 0; i < loop->batch_count; i++)
            run_batch(&tasks, i);

    for (uint32_t i = 0; i < loop->batch_count; i++)
        TRY(loop->batches[i].result);
    return SUNDER_OK;
}

sunder_result su_parallel(sunder_context *context, uint32_t count, uint32_t grain, void *data,
                          batch_function *function, sunder_result (*join)(void *data, parallel_loop *loop))
{
    arena empty = arena_like(&context->memory);
    parallel_loop loop = {context, empty, NULL, (count + grain - 1) / grain};
    TRY(ALLOCATE(&loop.memory, loop.batches, loop.batch_count));
    for (uint32_t i = 0; i < loop.batch_count; i++)
        loop.batches[i] = (batch){.index = i,
                                  .begin = (uint32_t)((uint64_t)count * i / loop.batch_count),
                                  .end = (uint32_t)((uint64_t)count * (i + 1) / loop.batch_count),
                                  .scratch = empty,
                                  .kept = empty};

    sunder_result result = su_run_again(&loop, data, function);
    if (result == SUNDER_OK && join)
        result = join(data, &loop);
    for (uint32_t i = 0; i < loop.batch_count; i++)
        su_release(&loop.batches[i].kept);
    return release_after(&loop.memory, result);
}

typedef struct gather_target {
    char *items;
    size_t size;
    uint32_t slot;
} gather_target;

static sunder_result move_output(void *data, batch *current)
{
    const gather_target *target = data;
    struct batch_output *output = &current->outputs[target->slot];
    if (output->count)
        memcpy(target->items + output->offset * target->size, output->items, output->count * target->size);
    su_free(&current->kept, output->items);
    output->items = NULL;
    return SUNDER_OK;
}

sunder_result su_gather(parallel_loop *loop, uint32_t slot, arena *memory, void *items, uint32_t *count,
                        uint32_t *capacity, size_t size)
{
    size_t total = *count;
    for (uint32_t i = 0; i < loop->batch_count; i++) {
        loop->batches[i].outputs[slot].offset = (uint32_t)total;
        total += loop->batches[i].outputs[slot].count;
    }
    if (total > *capacity || !*capacity)
        TRY(su_grow(memory, items, capacity, total, size));
    *count = (uint32_t)total;

    gather_target target = {NULL, size, slot};
    memcpy(&target.items, items, sizeof target.items);
    return su_run_again(loop, &target, move_output);
}
