#include "starving.h"

#include "base/random.h"

#include <execinfo.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_FRAMES = 64,
    PATH_SLOTS = 1 << 20
};

// A step goes on from where it is, a failed job stays so, and a hit may succeed with fewer splits.
static const char *const UNFINISHED[] = {"_update",      "_job_",         "_world_step",   "_world_damage",
                                         "_world_blast", "_world_bullet", "_world_explode"};

static struct {
    bool is_on;
    const char *call, *mistake;
    int nesting, outer_frames;
    bool forks, is_copy, has_failed, is_fed;
    uint64_t paths[PATH_SLOTS];
    atomic_long blocks;
} famine;

static void give_up(const char *why)
{
    fprintf(stderr, "%s: %s\n", famine.call, why);
    _exit(1);
}

static bool is_new_path(void)
{
    void *frames[MOST_FRAMES];
    uint64_t path = 1;
    for (int i = backtrace(frames, MOST_FRAMES) - famine.outer_frames; i >= 0; i--)
        path = mix_bits(path ^ (uintptr_t)frames[i]);
    uint64_t *slot = &famine.paths[path % PATH_SLOTS];
    bool is_new = !*slot;
    *slot = path;
    return is_new;
}

// Returns true in the copy, which the original waits for.
static bool is_forked_off(void)
{
    int status;
    fflush(NULL);
    pid_t copy = fork();
    // cmocka would take a crash in the copy for a failed test, and go on to the next.
    if (!copy)
        signal(SIGSEGV, SIG_DFL);
    if (copy && (waitpid(copy, &status, 0) != copy || status != 0))
        give_up(famine.mistake ? famine.mistake : "its copy did not survive the want of memory");
    return famine.is_copy = !copy;
}

static void *allocate(void *user, size_t bytes)
{
    (void)user;
    if (famine.nesting && !famine.has_failed && !famine.is_fed && is_new_path() &&
        (!famine.forks || is_forked_off())) {
        famine.has_failed = true;
        return NULL;
    }
    void *block = malloc(bytes);
    famine.blocks += block != NULL;
    return block;
}

static void release(void *user, void *block)
{
    (void)user;
    famine.blocks -= block != NULL;
    free(block);
}

bool makes_mistake(bool *was_made, const char *call, const char *argument)
{
    if (!famine.is_on || famine.nesting || famine.is_copy || *was_made)
        return false;
    *was_made = true;
    famine.call = call;
    famine.mistake = argument;
    famine.is_fed = is_forked_off();
    famine.mistake = famine.is_copy ? argument : NULL;
    return famine.is_copy;
}

void begin_starving(const char *call)
{
    void *frames[MOST_FRAMES];
    if (!famine.is_on || famine.nesting++)
        return;
    famine.call = call;
    famine.outer_frames = backtrace(frames, MOST_FRAMES);
    famine.forks = false;
    for (size_t i = 0; i < COUNT_OF(UNFINISHED); i++)
        famine.forks |= strstr(call, UNFINISHED[i]) != NULL;
}

bool starves_again(const sunder_context *context, sunder_result result)
{
    if (famine.is_on && famine.nesting == 1) {
        if (famine.mistake && result != SUNDER_OK && !*sunder_error_message(context))
            give_up("it fails without a message");
        bool was_refused = famine.has_failed && result == SUNDER_OUT_OF_MEMORY;
        if (was_refused && !strstr(sunder_error_message(context), "memory"))
            give_up("its message does not speak of memory");
        if (famine.is_fed && !famine.mistake && result == SUNDER_OUT_OF_MEMORY &&
            !strstr(famine.call, "_job_"))
            give_up("it goes on failing for memory");
        if (famine.is_copy && !was_refused)
            exit(0);
        famine.is_fed = famine.is_copy;
        famine.has_failed = false;
        if (was_refused)
            return true;
    }
    famine.nesting -= famine.is_on;
    return false;
}

static void check_for_leaks(void)
{
    if (!famine.is_copy && famine.blocks)
        give_up("this or an earlier call leaked");
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
sunder_result __real_sunder_context_create(const sunder_context_desc *desc, sunder_context **context);

sunder_result __wrap_sunder_context_create(const sunder_context_desc *given, sunder_context **context)
{
    sunder_context_desc desc = sunder_context_desc_default();
    if (!getenv("SUNDER_STARVE") || (given && (given->allocate || given->release || given->run_tasks)))
        return __real_sunder_context_create(given, context);
    famine.is_on = famine.is_on || atexit(check_for_leaks) == 0;
    desc = given ? *given : desc;
    desc.allocate = allocate;
    desc.release = release;
    return __real_sunder_context_create(&desc, context);
}
// NOLINTEND(bugprone-reserved-identifier)
