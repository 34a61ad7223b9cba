// The context in which the core's targets try one input, and the memory that goes with it.
#ifndef SUNDER_FUZZ_TRIAL_H
#define SUNDER_FUZZ_TRIAL_H

#include "fuzz.h"

#include "base/transform.h"

#include <sunder/sunder.h>

// Its allocator refuses more than a few megabytes, so that a call which fairly asks for much ends soon.
extern sunder_context *trial;

// Makes the context. What is made before the first input is kept for all.
void open_trials(void);

// The second frees the scratch memory, and insists that the core has given back all that it took since the
// first.
void begin_trial(void);
void end_trial(void);

// Zeroed, and exactly so long that ASan sees a step past its end.
void *scratch(size_t count, size_t size);
#define SCRATCH(type, count) ((type *)scratch(count, sizeof(type)))

// Whether a call succeeded. One that failed must have left a message.
bool succeeds(sunder_result result);

// For calls that make the seeds and fixtures.
#define MUST(call) INSIST(succeeds(call))

// Reads each byte, so that ASan judges a range that the core has handed out.
void touch(const void *bytes, size_t size);

#endif
