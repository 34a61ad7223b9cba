// Mutates JSON one value at a time, since the JSON parser rejects most changes of single bytes.
#pragma once

#include "fuzz.h"

// libFuzzer calls the second, if a target has it, in place of the first.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

// Adds a document's keys and values to the dictionary that mutations draw from.
void add_to_dictionary(const void *text, size_t size);

// Adds a text to the dictionary, and writes it as a seed. Its single quotes stand for double ones.
void write_json_seed(const char *text);

// Returns the changed text, which you free, or NULL if it is not JSON.
char *mutate_json_value(const void *text, size_t size, unsigned seed);

// For a target whose whole input is JSON. Now and then it changes the bytes instead.
size_t mutate_json(uint8_t *data, size_t size, size_t capacity, unsigned seed);
