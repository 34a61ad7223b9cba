// Parallel loops whose results do not depend on the threads: a loop is cut into batches by its length
// alone, each batch keeps its own output, and outputs are joined in order.
#pragma once

#include "base/context.h"

#define BATCH_OUTPUTS 6

typedef struct batch {
    uint32_t index;
    uint32_t begin, end; // Its range of the loop.
    arena scratch;       // Released as soon as the batch ends.
    arena kept;          // Holds the outputs until the loop is released.
    struct batch_output {
        void *items;
        uint32_t count;
        uint32_t offset; // Where GATHER put the items.
    } outputs[BATCH_OUTPUTS];
    double partial_sum; // batch_sum() adds these up.
    sunder_result result;
} batch;

typedef sunder_result batch_function(void *data, batch *current);

typedef struct parallel_loop {
    sunder_context *context;
    arena memory;
    batch *batches;
    uint32_t batch_count;
} parallel_loop;

// Runs `function` over `count` items, about `grain` at a time, and then `join` (or NULL) on the calling
// thread. A batch must not touch the context.
sunder_result su_parallel(sunder_context *context, uint32_t count, uint32_t grain, void *data,
                          batch_function *function, sunder_result (*join)(void *data, parallel_loop *loop));

static inline double batch_sum(const parallel_loop *loop)
{
    double total = 0;
    for (uint32_t i = 0; i < loop->batch_count; i++)
        total += loop->batches[i].partial_sum;
    return total;
}

// In `join`: runs another function over the same batches.
sunder_result su_run_again(parallel_loop *loop, void *data, batch_function *function);

// In a batch: hands over an array that grew from `current->kept`.
#define KEEP(current, slot, array) \
    ((current)->outputs[slot] = (struct batch_output){(array).items, (array).count, 0})

// In `join`: moves one output of every batch to the end of an array.
sunder_result su_gather(parallel_loop *loop, uint32_t slot, arena *memory, void *items, uint32_t *count,
                        uint32_t *capacity, size_t size);
#define GATHER(loop, slot, memory, array)                                               \
    su_gather(loop, slot, memory, &(array)->items, &(array)->count, &(array)->capacity, \
              sizeof *(array)->items)

// Loops over the places where GATHER put one batch's output.
#define FOR_GATHERED(i, current, slot)                 \
    for (uint32_t i = (current)->outputs[slot].offset; \
         (i) < (current)->outputs[slot].offset + (current)->outputs[slot].count; (i)++)

// A small batch size for loops over cells or chunks, where a few items may hold most of the work.
static inline uint32_t fine_grain(uint32_t count)
{
    return count < 64 * 32 ? count / 32 + 1 : 64;
}
