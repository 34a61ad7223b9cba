// A small thread pool, as a context's task runner. An engine brings its own.
#ifndef SUNDER_APPS_SHARED_POOL_H
#define SUNDER_APPS_SHARED_POOL_H

#include <sunder/context.h>

typedef struct thread_pool thread_pool;

// `threads` counts the caller; with 0 there is one for each processor. Returns NULL if memory runs out.
thread_pool *pool_create(uint32_t threads);
void pool_destroy(thread_pool *pool);

// Fewer than were asked for, if the system refused some.
uint32_t pool_thread_count(const thread_pool *pool);

// A `run_tasks` whose user is the pool.
void pool_run(void *user, sunder_task *task, void *data, uint32_t count);

#endif
