// The binary format that blobs share: a header, little-endian fields, and a checksum.
//
// One function describes a layout by calling the codec on each field. The same function then measures,
// writes and reads it, so the three cannot disagree.
#ifndef SUNDER_BASE_CODEC_H
#define SUNDER_BASE_CODEC_H

#include "base/context.h"

typedef struct blob_format {
    char tag[4];
    uint32_t version;
    const char *noun; // For messages.
} blob_format;

// It reads if it has a `source`, writes if it has a `target`, and otherwise measures.
typedef struct codec {
    const uint8_t *source;
    uint8_t *target;
    size_t offset, end;
    arena *memory;        // Owns what is read.
    sunder_result result; // After a failure, reads give zeros and empty arrays.
} codec;

// `target` may be NULL, to measure. Ending returns the size of the blob.
codec su_begin_writing(const blob_format *format, void *target);
size_t su_end_writing(codec *stream);

// Checks the header and the checksum.
sunder_result su_begin_reading(sunder_context *context, const blob_format *format, const void *blob,
                               size_t size, arena *memory, codec *stream);

// Codes `count` integers or floats, each `width` bytes wide.
void su_code(codec *stream, void *values, size_t width, size_t count);
#define CODE(stream, field) su_code(stream, &(field), sizeof(field), 1)

void su_code_bool(codec *stream, bool *value);
void su_code_string(codec *stream, const char **text);

// Codes a count. When reading, also allocates that many zeroed items, unless what is left of the blob
// could not hold `least_bytes` for each. `items` is the address of the pointer.
void su_code_count(codec *stream, void *items, uint32_t *count, size_t size, size_t least_bytes);
#define CODE_COUNT(stream, items, count, least_bytes) \
    su_code_count(stream, &(items), &(count), sizeof *(items), least_bytes)

#endif
