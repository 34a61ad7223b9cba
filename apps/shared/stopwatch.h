// Shares the time of a frame out among the subsystems.
#ifndef SUNDER_APPS_SHARED_STOPWATCH_H
#define SUNDER_APPS_SHARED_STOPWATCH_H

#include <sunder/world.h>

#include <time.h>

// A zeroed one is stopped.
typedef struct stopwatch {
    double spent[SUNDER_PHASE_COUNT]; // In milliseconds. That of SUNDER_PHASE_NONE stays 0.
    double since;
    uint32_t phase;
    bool counts_cpu; // The thread's own time, which leaves out other programs'.
} stopwatch;

static inline const char *phase_name(uint32_t phase)
{
    static const char *const NAMES[SUNDER_PHASE_COUNT] = {"",           "engine", "contacts", "structures",
                                                          "characters", "snow",   "debris"};
    return NAMES[phase];
}

static inline double milliseconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline double milliseconds(void)
{
    return milliseconds_on(CLOCK_MONOTONIC);
}

// Serves as a world's `on_phase`.
static inline void stopwatch_enter(void *user, uint32_t phase)
{
    stopwatch *watch = user;
    double now = milliseconds_on(watch->counts_cpu ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC);
    watch->spent[watch->phase] += watch->phase == SUNDER_PHASE_NONE ? 0 : now - watch->since;
    watch->phase = phase;
    watch->since = now;
}

#endif
