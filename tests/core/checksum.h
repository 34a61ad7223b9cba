// Rewrites the checksum of a modified blob, so that the blob reaches the parser.
#pragma once

#include "base/codec.h"

#include <stdlib.h>

enum {
    BLOB_TAG_AT = 8,
    BLOB_SIZE_AT = 16,
    BLOB_BODY_AT = 24,
    EMPTY_BLOB_BYTES = 32
};

static inline void write_bytes(codec *stream, void *object)
{
    const codec *input = object;
    su_code(stream, (void *)input->source, 1, input->end);
}

// Keeps the blob's tag and body, and rewrites the rest of the header and the checksum.
static inline void fix_checksum(uint8_t *blob, size_t size)
{
    blob_format format = {.version = blob[BLOB_TAG_AT + sizeof format.tag], .noun = ""};
    uint8_t *body = malloc(size);
    memcpy(format.tag, blob + BLOB_TAG_AT, sizeof format.tag);
    memcpy(body, blob + BLOB_BODY_AT, size - EMPTY_BLOB_BYTES);
    su_save_blob(NULL, &format, write_bytes, &(codec){.source = body, .end = size - EMPTY_BLOB_BYTES}, blob,
                 size);
    free(body);
}
