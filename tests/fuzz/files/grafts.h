// Changes JSON value by value, since most changes of single bytes end in the JSON parser.
#ifndef SUNDER_FUZZ_GRAFTS_H
#define SUNDER_FUZZ_GRAFTS_H

#include "fuzz.h"

// libFuzzer calls the second, if a target has it, in place of the first.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

// Makes a document's keys and values the dictionary for later changes.
void learn_json(const void *text, size_t size);

// The same for a text that is a seed too. Its single quotes stand for double ones.
void write_json_seed(const char *text);

// Returns the changed text, which you free, or NULL if it is not JSON.
char *graft_json(const void *text, size_t size, unsigned seed);

// For a target whose whole input is JSON. Now and then it changes the bytes instead.
size_t mutate_json(uint8_t *data, size_t size, size_t room, unsigned seed);

#endif
