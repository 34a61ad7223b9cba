// For targets whose input is a blob. Linking this also gives libFuzzer a mutator that suits fixed layouts.
#ifndef SUNDER_FUZZ_FORGERY_H
#define SUNDER_FUZZ_FORGERY_H

#include "choices.h"

// A copy in scratch memory with the right size and checksum, and so the blobs within it; or NULL if it is too
// short to be one. The size that the input states seeds the choices of what is then done with it.
const uint8_t *forge(const uint8_t *data, size_t size);

bool has_tag(const uint8_t *blob, const char *tag);

// Saves an object by its two public functions, as a seed.
#define WRITE_SEED(size_of, save, object)        \
    do {                                         \
        size_t size_ = size_of(object);          \
        void *blob_ = scratch(size_, 1);         \
        MUST(save(trial, object, blob_, size_)); \
        write_seed(blob_, size_);                \
    } while (0)

// Whether a small blob was read. One that lies about its counts must be refused before memory runs out.
bool loads(sunder_result result);

#endif
