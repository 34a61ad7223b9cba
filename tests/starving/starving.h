// Runs any test of the core with too little memory. The linker sends each public call through STARVED(), and
// with SUNDER_STARVE set, the first allocation on each new path through the core fails.
//
// A call that promises to change nothing when it fails is made again, so the test's own assertions judge that
// promise. Any other meets its failure in a forked copy, where it must report it and work when it is
// repeated. Each call is also tried once, in a copy, with each argument NULL, NaN or out of range.
#ifndef SUNDER_TESTS_STARVING_H
#define SUNDER_TESTS_STARVING_H

#include <sunder/sunder.h>

#include <math.h>

void begin_starving(const char *call);
bool starves_again(const sunder_context *context, sunder_result result);

// Returns true in a copy, whose next call is its last.
bool makes_mistake(bool *was_made, const char *call, const char *argument);

#define MISTAKE(argument, value)                                                                \
    static bool spoiled_##argument;                                                             \
    if (makes_mistake(&spoiled_##argument, __func__, "it crashes if " #argument " is " #value)) \
        (argument) = value;

#define STARVED(name, ...)                                              \
    sunder_result result;                                               \
    begin_starving(#name);                                              \
    while (starves_again(context, result = __real_##name(__VA_ARGS__))) \
        ;                                                               \
    return result

#endif
