// Measures how long each phase of a world's step takes.
#pragma once

#include <sunder/world.h>

#include <time.h>

// A zeroed stopwatch is stopped.
typedef struct stopwatch {
    double spent[SUNDER_PHASE_COUNT]; // In milliseconds. SUNDER_PHASE_NONE stays at 0.
    double phase_start;
    uint32_t phase;
    bool counts_cpu; // Measures the thread's CPU time in place of wall time.
} stopwatch;

static inline const char *phase_name(uint32_t phase)
{
    static const char *const NAMES[SUNDER_PHASE_COUNT] = {"",           "engine", "contacts", "structures",
                                                          "characters", "snow",   "debris"};
    return NAMES[phase];
}

static inline double clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline double now_ms(void)
{
    return clock_ms(CLOCK_MONOTONIC);
}

// Ends the current phase and starts `phase`. Serves as a world's `on_phase`, with the stopwatch as `user`.
static inline void stopwatch_enter(void *user, uint32_t phase)
{
    stopwatch *watch = user;
    double now = clock_ms(watch->counts_cpu ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC);
    watch->spent[watch->phase] += watch->phase == SUNDER_PHASE_NONE ? 0 : now - watch->phase_start;
    watch->phase = phase;
    watch->phase_start = now;
}
