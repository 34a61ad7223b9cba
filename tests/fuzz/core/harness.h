// The context that the core's fuzz targets share, with a leak check and scratch memory for each input.
#pragma once

#include "fuzz.h"

#include "base/transform.h"

#include <sunder/sunder.h>

// Its allocator refuses to go over 24 MB, so that a valid call that needs much memory ends early.
extern sunder_context *fuzz_context;

// Creates the context. Objects that are created before the first input last for all inputs.
void init_harness(void);

// end_input() frees the scratch memory, and asserts that the core has freed all that it allocated since
// begin_input().
void begin_input(void);
void end_input(void);

// Returns zeroed memory until end_input(). Its size is exact, so that ASan catches an overrun.
void *scratch(size_t count, size_t size);
#define SCRATCH(type, count) ((type *)scratch(count, sizeof(type)))

// Returns whether a call succeeded, and asserts that a failed call left a message.
bool succeeds(sunder_result result);

// For the calls that create seeds and fixtures, which must not fail.
#define MUST(call) FUZZ_ASSERT(succeeds(call))

// Has ASan check that a range which the core returned is readable.
void check_readable(const void *bytes, size_t size);
