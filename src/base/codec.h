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

// Checks the header and the checksum.
sunder_result su_begin_reading(sunder_context *context, const blob_format *format, const void *blob,
                               size_t size, arena *memory, codec *stream);

// Codes `count` integers or floats, each `width` bytes wide.
void su_code(codec *stream, void *values, size_t width, size_t count);
#define CODE(stream, field) su_code(stream, &(field), sizeof(field), 1)

// When reading, fails unless `condition` holds. Returns whether all is well.
static inline bool su_expect(codec *stream, bool condition)
{
    if (stream->source && stream->result == SUNDER_OK && !condition)
        stream->result = SUNDER_INVALID_DATA;
    return stream->result == SUNDER_OK;
}

void su_code_bool(codec *stream, bool *value);
void su_code_string(codec *stream, const char **text);

// Codes a count. When reading, also allocates that many zeroed items, unless what is left of the blob
// could not hold `least_bytes` for each. `items` is the address of the pointer.
void su_code_count(codec *stream, void *items, uint32_t *count, size_t size, size_t least_bytes);
#define CODE_COUNT(stream, items, count, least_bytes) \
    su_code_count(stream, &(items), &(count), sizeof *(items), least_bytes)

#define CODE_DOUBLES(stream, field) \
    su_code(stream, &(field), sizeof(double), sizeof(field) / (sizeof(double)))
#define CODE_FLOATS(stream, field) su_code(stream, &(field), sizeof(float), sizeof(field) / (sizeof(float)))
#define CODE_ARRAY(stream, array, least_bytes)                      \
    (CODE_COUNT(stream, (array).items, (array).count, least_bytes), \
     (void)((stream)->source && ((array).capacity = (array).count)))

// Writes all of one object, or reads it.
typedef void layout_function(codec *stream, void *object);

size_t su_blob_size(const blob_format *format, layout_function *layout, const void *object);

// Fails if `capacity` is too small.
sunder_result su_save_blob(sunder_context *context, const blob_format *format, layout_function *layout,
                           const void *object, void *blob, size_t capacity);

#endif
