// A thread pool that runs one parallel loop at a time. The calling thread takes tasks too.
#include "shared/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

// Workers poll before they sleep: loops come within a millisecond, and a wake-up takes much of one.
enum {
    MAX_THREADS = 256,
    POLLS_BEFORE_SLEEP = 20000
};

struct thread_pool {
    pthread_t workers[MAX_THREADS];
    uint32_t worker_count;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    atomic_bool stopping;

    sunder_task *task;
    void *data;
    uint32_t count;
    // A thread may read the three fields above only after it has claimed a task by decrementing this.
    atomic_uint unclaimed;
    atomic_uint unfinished;
};

static void run_unclaimed_tasks(thread_pool *pool)
{
    for (unsigned left = atomic_load(&pool->unclaimed); left > 0;) {
        if (!atomic_compare_exchange_weak(&pool->unclaimed, &left, left - 1))
            continue;
        pool->task(pool->data, pool->count - left);
        atomic_fetch_sub(&pool->unfinished, 1);
        left = atomic_load(&pool->unclaimed);
    }
}

static bool should_wait(thread_pool *pool)
{
    return !atomic_load(&pool->unclaimed) && !atomic_load(&pool->stopping);
}

static void *run_worker(void *user)
{
    thread_pool *pool = user;
    while (!atomic_load(&pool->stopping)) {
        run_unclaimed_tasks(pool);
        for (int i = 0; i < POLLS_BEFORE_SLEEP && should_wait(pool); i++)
            sched_yield();
        if (!should_wait(pool))
            continue;
        pthread_mutex_lock(&pool->lock);
        while (should_wait(pool))
            pthread_cond_wait(&pool->wake, &pool->lock);
        pthread_mutex_unlock(&pool->lock);
    }
    return NULL;
}

static void wake_workers(thread_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

thread_pool *pool_create(uint32_t threads)
{
    thread_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return NULL;
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    if (!threads)
        threads = processors > 1 ? (uint32_t)processors : 1;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake, NULL);
    while (pool->worker_count + 1 < threads && pool->worker_count + 1 < MAX_THREADS &&
           pthread_create(&pool->workers[pool->worker_count], NULL, run_worker, pool) == 0)
        pool->worker_count++;
    return pool;
}

void pool_destroy(thread_pool *pool)
{
    if (!pool)
        return;
    atomic_store(&pool->stopping, true);
    wake_workers(pool);
    for (uint32_t i = 0; i < pool->worker_count; i++)
        pthread_join(pool->workers[i], NULL);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

uint32_t pool_thread_count(const thread_pool *pool)
{
    return pool->worker_count + 1;
}

void pool_run(void *user, sunder_task *task, void *data, uint32_t count)
{
    thread_pool *pool = user;
    pool->task = task;
    pool->data = data;
    pool->count = count;
    atomic_store(&pool->unfinished, count);
    atomic_store(&pool->unclaimed, count);
    wake_workers(pool);
    run_unclaimed_tasks(pool);
    while (atomic_load(&pool->unfinished))
        sched_yield();
}
