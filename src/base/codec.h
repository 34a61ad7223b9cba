// The binary format that blobs share: a header, little-endian fields, and a checksum.
//
// To "code" a field is to measure, write or read it, as the stream decides. One function describes a layout
// by coding each field, so the three cannot disagree.
#pragma once

#include "base/context.h"
#include "base/transform.h"

typedef struct blob_format {
    char tag[4];
    uint32_t version;
    const char *noun; // For messages.
} blob_format;

// A stream. It reads if it has a `source`, writes if it has a `target`, and otherwise measures.
typedef struct codec {
    const uint8_t *source;
    uint8_t *target;
    size_t offset, end;
    uint32_t version;     // Of the blob that it is in.
    arena *memory;        // Owns what is read.
    sunder_result result; // After a failure, reads give zeros and empty arrays.
    bool packs_arrays;    // See base/packing.h.
} codec;

// Checks a blob's header and checksum, and opens `stream` at its first field.
sunder_result su_begin_reading(sunder_context *context, const blob_format *format, const void *blob,
                               size_t size, arena *memory, codec *stream);

// Fails with a message unless all was read, and in range.
sunder_result su_end_reading(sunder_context *context, const blob_format *format, const codec *stream);

// The size of the first of several blobs that lie end to end, or `size` if its header does not tell.
size_t su_first_blob_size(const void *blobs, size_t size);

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

// These code varints (LEB128). A small one must be below `limit`, and reads as 0 otherwise.
void su_code_number(codec *stream, uint64_t *value);
void su_code_small(codec *stream, uint32_t *value, uint64_t limit);

// Maps 0, -1, 1, -2 and so on to 0, 1, 2, 3, so that small signed numbers make short varints.
static inline uint64_t zigzag(int64_t value)
{
    return value < 0 ? 2 * (uint64_t)~value + 1 : 2 * (uint64_t)value;
}

static inline int64_t unzigzag(uint64_t bits)
{
    return bits & 1 ? ~(int64_t)(bits / 2) : (int64_t)(bits / 2);
}

// Codes doubles. Reading fails unless all are finite.
void su_code_finite(codec *stream, void *doubles, size_t bytes);
#define CODE_FINITE(stream, field) su_code_finite(stream, &(field), sizeof(field))

// Codes a position and a rotation. Reading checks them, and sets the scale to 1.
void su_code_pose(codec *stream, transform *pose);

// Writes an object's blob inside another blob, by the object's public `size_of` and `save` functions.
#define NEST_BLOB(stream, size_of, save, object)                            \
    do {                                                                    \
        size_t size_ = size_of(object);                                     \
        if ((stream)->target)                                               \
            save(NULL, object, (stream)->target + (stream)->offset, size_); \
        (stream)->offset += size_;                                          \
    } while (0)
// Returns the nested blob that the stream has reached, and moves past it.
const void *su_next_blob(codec *stream, size_t *size);

// Codes a count. When reading, also allocates that many zeroed items, unless what is left of the blob
// could not hold `least_bytes` for each. `items` is the address of the pointer.
void su_code_count(codec *stream, void *items, uint32_t *count, size_t size, size_t least_bytes);
#define CODE_COUNT(stream, items, count, least_bytes) \
    su_code_count(stream, &(items), &(count), sizeof *(items), least_bytes)

#define CODE_DOUBLES(stream, field) \
    su_code(stream, &(field), sizeof(double), sizeof(field) / (sizeof(double)))
#define CODE_FLOATS(stream, field) su_code(stream, &(field), sizeof(float), sizeof(field) / (sizeof(float)))
// CODE_COUNT for a growable array. The caller then codes the items.
#define CODE_ARRAY(stream, array, least_bytes)                      \
    (CODE_COUNT(stream, (array).items, (array).count, least_bytes), \
     (void)((stream)->source && ((array).capacity = (array).count)))

// Writes all of one object, or reads it.
typedef void layout_function(codec *stream, void *object);

size_t su_blob_size(const blob_format *format, layout_function *layout, const void *object);

// Writes an object as a blob within the stream's.
void su_nest_blob(codec *stream, const blob_format *format, layout_function *layout, const void *object);

// Writes an object as a blob. Fails if `capacity` is below su_blob_size().
sunder_result su_save_blob(sunder_context *context, const blob_format *format, layout_function *layout,
                           const void *object, void *blob, size_t capacity);
