// A small thread pool, as a context's task runner. An engine brings its own.
#pragma once

#include <sunder/context.h>

typedef struct thread_pool thread_pool;

// `threads` counts the caller; with 0 there is one for each processor. Returns NULL if memory runs out.
thread_pool *pool_create(uint32_t threads);
void pool_destroy(thread_pool *pool);

// Includes the caller. It is less than was asked for if the system refused some threads.
uint32_t pool_thread_count(const thread_pool *pool);

// Serves as a context's `run_tasks`, with the pool as `user`. Returns when all tasks have finished.
void pool_run(void *user, sunder_task *task, void *data, uint32_t count);
