// The allocator that fails once for each call stack, and the checks on the call that it failed.
#include "oom.h"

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
    HASH_SLOTS = 1 << 20
};

// Calls that may change something before they fail: a step resumes where it stopped, a failed job stays
// failed, and a hit may succeed with fewer splits.
static const char *const NON_ATOMIC_CALLS[] = {
    "_update", "_job_", "_world_step", "_world_damage", "_world_blast", "_world_bullet", "_world_explode"};

static struct {
    bool is_on;
    const char *call, *bad_argument;
    int nesting, outer_frames; // Wrapped calls in progress, and the stack's depth outside the first.
    bool forks, is_child, has_failed, is_suspended; // While suspended, no allocation fails.
    uint64_t stack_hashes[HASH_SLOTS];
    atomic_long blocks;
} injector;

static void abort_test(const char *why)
{
    fprintf(stderr, "%s: %s\n", injector.call, why);
    _exit(1);
}

static bool is_new_call_stack(void)
{
    void *frames[MOST_FRAMES];
    uint64_t hash = 1;
    for (int i = backtrace(frames, MOST_FRAMES) - injector.outer_frames; i >= 0; i--)
        hash = mix_bits(hash ^ (uintptr_t)frames[i]);
    uint64_t *slot = &injector.stack_hashes[hash % HASH_SLOTS];
    bool is_new = !*slot;
    *slot = hash;
    return is_new;
}

// Returns true in the child. The parent waits for the child, and aborts if the child failed.
static bool fork_child(void)
{
    int status;
    fflush(NULL);
    pid_t child = fork();
    // cmocka would treat a crash in the child as a failed test, and go on to the next.
    if (!child)
        signal(SIGSEGV, SIG_DFL);
    if (child && (waitpid(child, &status, 0) != child || status != 0))
        abort_test(injector.bad_argument ? injector.bad_argument
                                         : "it crashed or failed a check when an allocation failed");
    return injector.is_child = !child;
}

static void *allocate(void *user, size_t bytes)
{
    (void)user;
    if (injector.nesting && !injector.has_failed && !injector.is_suspended && is_new_call_stack() &&
        (!injector.forks || fork_child())) {
        injector.has_failed = true;
        return NULL;
    }
    void *block = malloc(bytes);
    injector.blocks += block != NULL;
    return block;
}

static void release(void *user, void *block)
{
    (void)user;
    injector.blocks -= block != NULL;
    free(block);
}

bool fork_with_bad_argument(bool *was_tried, const char *call, const char *argument)
{
    if (!injector.is_on || injector.nesting || injector.is_child || *was_tried)
        return false;
    *was_tried = true;
    injector.call = call;
    injector.bad_argument = argument;
    injector.is_suspended = fork_child();
    injector.bad_argument = injector.is_child ? argument : NULL;
    return injector.is_child;
}

void begin_oom_call(const char *call)
{
    void *frames[MOST_FRAMES];
    if (!injector.is_on || injector.nesting++)
        return;
    injector.call = call;
    injector.outer_frames = backtrace(frames, MOST_FRAMES);
    injector.forks = false;
    for (size_t i = 0; i < COUNT_OF(NON_ATOMIC_CALLS); i++)
        injector.forks |= strstr(call, NON_ATOMIC_CALLS[i]) != NULL;
}

bool should_retry_call(const sunder_context *context, sunder_result result)
{
    if (injector.is_on && injector.nesting == 1) {
        if (injector.bad_argument && result != SUNDER_OK && !*sunder_error_message(context))
            abort_test("it fails without a message");
        bool was_refused = injector.has_failed && result == SUNDER_OUT_OF_MEMORY;
        if (was_refused && !strstr(sunder_error_message(context), "memory"))
            abort_test("its message does not mention memory");
        if (injector.is_suspended && !injector.bad_argument && result == SUNDER_OUT_OF_MEMORY &&
            !strstr(injector.call, "_job_"))
            abort_test("it still reports no memory when it is repeated");
        if (injector.is_child && !was_refused)
            exit(0);
        injector.is_suspended = injector.is_child;
        injector.has_failed = false;
        if (was_refused)
            return true;
    }
    injector.nesting -= injector.is_on;
    return false;
}

static void check_for_leaks(void)
{
    if (!injector.is_child && injector.blocks)
        abort_test("this or an earlier call leaked");
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
sunder_result __real_sunder_context_create(const sunder_context_desc *desc, sunder_context **context);

sunder_result __wrap_sunder_context_create(const sunder_context_desc *user_desc, sunder_context **context)
{
    sunder_context_desc desc = sunder_context_desc_default();
    if (!getenv("SUNDER_OOM") ||
        (user_desc && (user_desc->allocate || user_desc->release || user_desc->run_tasks)))
        return __real_sunder_context_create(user_desc, context);
    injector.is_on = injector.is_on || atexit(check_for_leaks) == 0;
    desc = user_desc ? *user_desc : desc;
    desc.allocate = allocate;
    desc.release = release;
    return __real_sunder_context_create(&desc, context);
}
// NOLINTEND(bugprone-reserved-identifier)
