// Macros that the core, io and the apps all use.
#pragma once

// NOLINTNEXTLINE(bugprone-sizeof-expression): items may be pointers.
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Returns from the calling function if `call` fails.
#define TRY(call)                        \
    do {                                 \
        sunder_result outcome_ = (call); \
        if (outcome_ != SUNDER_OK)       \
            return outcome_;             \
    } while (0)

// Has the compiler check a format, which is the parameter at `position`, against the arguments after it.
#ifdef __GNUC__
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#else
#define PRINTF_LIKE(position)
#endif

// Fails with SUNDER_INVALID_ARGUMENT, naming the calling function, unless `all_present` is true.
// The core and io each define FAIL().
#define REQUIRE_ARGUMENTS(context, all_present) \
    TRY((all_present) ? SUNDER_OK               \
                      : FAIL(context, SUNDER_INVALID_ARGUMENT, "%s: an argument is NULL", __func__))
