// The internal layout of a context, and the checks that public calls share.
#pragma once

#include "base/memory.h"

#include <sunder/context.h>

struct sunder_context {
    arena memory;
    sunder_context_desc desc;
    char message[1024];
};

PRINTF_LIKE(2) void su_set_message(sunder_context *context, const char *format, ...);

// Leaves the text as the context's message too, and sends it to the log.
#define WARN(context, ...) \
    (su_set_message(context, __VA_ARGS__), sunder_context_warn(context, (context)->message))

// Sets the context's message, and evaluates to `result`.
#define FAIL(context, result, ...) (su_set_message(context, __VA_ARGS__), (result))

// Unless `condition` holds, returns SUNDER_INVALID_ARGUMENT from the function, with a message.
#define REQUIRE(context, condition, ...)                                \
    do {                                                                \
        if (!(condition))                                               \
            return FAIL(context, SUNDER_INVALID_ARGUMENT, __VA_ARGS__); \
    } while (0)

// Ends a public call that allocates: running out of memory is the one failure raised without a message.
static inline sunder_result end_call(sunder_context *context, sunder_result result)
{
    return result == SUNDER_OUT_OF_MEMORY ? FAIL(context, result, "out of memory") : result;
}

// Allocates a zeroed object with its own arena; see su_create().
#define CREATE(context, pointer) ALLOCATED((pointer) = su_create(&(context)->memory, sizeof *(pointer)))
