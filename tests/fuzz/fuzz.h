// What every fuzz target has in common.
#pragma once

#include <stddef.h>
#include <stdint.h>

// libFuzzer calls the first once, if a target has it, and the second for each input. Both return 0.
int LLVMFuzzerInitialize(int *argument_count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Adds an input to the corpus in the folder SUNDER_FUZZ_CORPUS, if that is set. Call it from
// LLVMFuzzerInitialize, after which libFuzzer reads the corpus.
void write_seed(const void *data, size_t size);

// Ends the run as a finding unless `condition` holds.
#define FUZZ_ASSERT(condition) ((condition) ? (void)0 : report_finding(__FILE__, __LINE__, #condition))
_Noreturn void report_finding(const char *file, int line, const char *condition);
