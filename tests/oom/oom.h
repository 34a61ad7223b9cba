// Reruns any test of the core with failing allocations. The linker sends each public call through
// CALL_WITH_OOM(). With SUNDER_OOM set, the first allocation from each new call stack fails.
//
// A call that promises to change nothing when it fails is repeated, so the test's own assertions check that
// promise. Any other call fails in a forked child, where it must report the failure and then succeed when
// repeated. Each call is also tried once, in a child, with each argument NULL, NaN or out of range.
#pragma once

#include <sunder/sunder.h>

#include <math.h>

void begin_oom_call(const char *call);

// Checks a call's result, and returns whether it failed on purpose and must be repeated.
bool should_retry_call(const sunder_context *context, sunder_result result);

// Forks once for each bad argument. Returns true in the child, which exits after the call.
bool fork_with_bad_argument(bool *was_tried, const char *call, const char *argument);

#define BAD_ARGUMENT(argument, value)                                                                  \
    static bool tried_##argument;                                                                      \
    if (fork_with_bad_argument(&tried_##argument, __func__, "it crashes if " #argument " is " #value)) \
        (argument) = value;

#define CALL_WITH_OOM(name, ...)                                            \
    sunder_result result;                                                   \
    begin_oom_call(#name);                                                  \
    while (should_retry_call(context, result = __real_##name(__VA_ARGS__))) \
        ;                                                                   \
    return result
