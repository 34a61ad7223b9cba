// Mutates single fields of a blob, and fixes its checksums.
#include "blob_mutator.h"

#include "base/random.h"
#include "core/checksum.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

const uint8_t *copy_with_checksums(const uint8_t *data, size_t size)
{
    if (size < EMPTY_BLOB_BYTES)
        return NULL;
    uint8_t *blob = memcpy(scratch(size, 1), data, size);
    uint64_t stated;
    memcpy(&stated, data + BLOB_SIZE_AT, sizeof stated);
    begin_seeded_choices(stated);
    for (size_t at = size - EMPTY_BLOB_BYTES; at >= BLOB_BODY_AT; at--) {
        size_t inner = blob[at] == 'S' && memcmp(blob + at, "SUNDER", 6) == 0
                           ? su_first_blob_size(blob + at, size - at)
                           : 0;
        if (inner >= EMPTY_BLOB_BYTES)
            fix_checksum(blob + at, inner);
    }
    fix_checksum(blob, size);
    return blob;
}

bool has_tag(const uint8_t *blob, const char *tag)
{
    return blob && memcmp(blob + BLOB_TAG_AT, tag, 4) == 0;
}

bool loads(sunder_result result)
{
    FUZZ_ASSERT(result != SUNDER_OUT_OF_MEMORY);
    return succeeds(result);
}

static bool is_plausible(double value)
{
    return fabs(value) > 1e-6 && fabs(value) < 1e6;
}

// Strings leave fields unaligned, so this guesses the field's type from its bytes. Returns false, and changes
// nothing, if no type fits.
static bool mutate_field(uint8_t *field, random_stream *rng)
{
    uint32_t kind = (uint32_t)(random_bits(rng) % 4), which = (uint32_t)random_bits(rng), word;
    float single;
    double wide;
    memcpy(&word, field, sizeof word);
    memcpy(&single, field, sizeof single);
    memcpy(&wide, field, sizeof wide);
    if (kind == 0 && (is_plausible(wide) || (wide == 0 && which % 7 == 0))) {
        memcpy(field, &(double){extreme_number(which)}, sizeof wide);
    } else if (kind == 1 && (is_plausible(single) || (single == 0 && which % 7 == 0))) {
        memcpy(field, &(float){(float)extreme_number(which)}, sizeof single);
    } else if (kind > 1 && (word == NONE || (word ? word < 256 : which % 7 == 0))) {
        const uint32_t words[] = {0,           1,           word + 1, word - 1, word + 3, word / 2,
                                  which >> 28, which >> 25, NONE,     1u << 31, 1u << 24};
        memcpy(field, &words[which % COUNT_OF(words)], sizeof word);
    } else {
        return false;
    }
    return true;
}

// Most of libFuzzer's own mutations shift the bytes that follow, so the blob fails the parser's first check.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    random_stream rng = {seed};
    bool in_place = size > sizeof(double) && random_bits(&rng) % 8;
    for (int tries = 0; in_place && tries < 64; tries++)
        if (mutate_field(data + random_bits(&rng) % (size - sizeof(double)), &rng))
            return size;
    return LLVMFuzzerMutate(data, size, capacity);
}
