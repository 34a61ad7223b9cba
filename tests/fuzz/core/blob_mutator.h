// Helpers for the targets whose input is a blob. Linking this also gives libFuzzer a mutator for fixed
// layouts.
#pragma once

#include "choices.h"

// Returns a copy in scratch memory in which the blob, and each blob nested in it, has a valid size and
// checksum. Returns NULL if the input is too short. The input's size field seeds the choices that follow.
const uint8_t *copy_with_checksums(const uint8_t *data, size_t size);

bool has_tag(const uint8_t *blob, const char *tag);

// Saves an object with its two public functions, and writes the blob as a seed.
#define WRITE_SEED(size_of, save, object)               \
    do {                                                \
        size_t size_ = size_of(object);                 \
        void *blob_ = scratch(size_, 1);                \
        MUST(save(fuzz_context, object, blob_, size_)); \
        write_seed(blob_, size_);                       \
    } while (0)

// Returns whether a blob loaded. Asserts that false counts in it did not exhaust the memory.
bool loads(sunder_result result);
