// Errors, memory and text for all of libsunder_io. Names with external linkage begin with `sio_`.
#pragma once

#include "math/macros.h"

#include <io_tool.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

// Sets the context's error message.
PRINTF_LIKE(2) void sio_set_message(sunder_context *context, const char *format, ...);
PRINTF_LIKE(2) void sio_warn(sunder_context *context, const char *format, ...);

// Sets the error message, and evaluates to `result`.
#define FAIL(context, result, ...) (sio_set_message(context, __VA_ARGS__), (result))

// Fails the calling function with SUNDER_INVALID_DATA and a printf-style message, unless `condition` holds.
#define CHECK(context, condition, ...)                              \
    do {                                                            \
        if (!(condition))                                           \
            return FAIL(context, SUNDER_INVALID_DATA, __VA_ARGS__); \
    } while (0)

// Returns `result`. If that is a failure, first puts "`where`: " before the error message.
static inline sunder_result prefix_error(sunder_context *context, const char *where, sunder_result result)
{
    if (result != SUNDER_OK)
        sio_set_message(context, "%s: %s", where,
                        result == SUNDER_OUT_OF_MEMORY ? "out of memory" : sunder_error_message(context));
    return result;
}

typedef struct bytes {
    const uint8_t *data;
    size_t size;
} bytes;

// Bytes that grow at the end. A zeroed buffer is empty; free its `data`.
typedef struct buffer {
    uint8_t *data;
    size_t size, capacity;
} buffer;

sunder_result sio_append(buffer *target, const void *data, size_t size);

// Owns blocks and JSON values until they are freed together. A zeroed pool is empty.
typedef struct pool {
    buffer blocks; // `void *`
    json_t *values;
} pool;

// Hands a block from malloc() to the pool, and returns it. If that fails, frees the block and returns NULL.
void *sio_adopt(pool *memory, void *block);
// Like sio_adopt(), for a reference to a JSON value.
json_t *sio_adopt_json(pool *memory, json_t *value);
// Returns zeroed memory that the pool owns, or NULL.
void *sio_allocate(pool *memory, size_t count, size_t size);
// Like sprintf, into memory that the pool owns. Returns NULL if memory runs out.
PRINTF_LIKE(2) char *sio_format(pool *memory, const char *format, ...);
void sio_free_pool(pool *memory);

// Like sprintf, for a short text that lasts until the end of the enclosing block.
#define LABEL_BYTES 300
#define LABEL(...) sio_format_label((char[LABEL_BYTES]){0}, __VA_ARGS__)
PRINTF_LIKE(2) const char *sio_format_label(char *label, const char *format, ...);

// The result of an allocation that gave `pointer`. ALLOCATE() sets `pointer` to `count` zeroed elements.
#define ALLOCATED(pointer) ((pointer) ? SUNDER_OK : SUNDER_OUT_OF_MEMORY)
#define ALLOCATE(memory, pointer, count) ALLOCATED((pointer) = sio_allocate(memory, count, sizeof *(pointer)))

// Converts the status of a Jansson function, which is nonzero when memory runs out.
#define JSON_RESULT(status) ((status) ? SUNDER_OUT_OF_MEMORY : SUNDER_OK)

// Looks for a name, and for the nearest one in case it is misspelt. Start with only `wanted` set.
typedef struct name_search {
    const char *wanted, *best;
    size_t distance;
    bool found;
    char hint[160];
} name_search;

// Offers one known name to a search, and returns whether it is the wanted one.
bool sio_match_name(name_search *search, const char *known);

// Returns `; did you mean "name"?`, or "" if no name was offered.
const char *sio_format_hint(name_search *search);

// Reads a little-endian integer at any alignment.
static inline uint32_t read_u32(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline bool starts_with(bytes data, const char *prefix)
{
    return data.size >= strlen(prefix) && memcmp(data.data, prefix, strlen(prefix)) == 0;
}

// The member `key` of an object, or "" if that is missing or not a string.
static inline const char *get_string(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

// Sets `object[key]`. Takes ownership of `value`, even on failure.
static inline sunder_result set_member(json_t *object, const char *key, json_t *value)
{
    return JSON_RESULT(json_object_set_new(object, key, value));
}

// Makes a JSON array of numbers.
json_t *sio_json_floats(const float *values, size_t count);

static inline bool has_utf16_bom(bytes data)
{
    return starts_with(data, "\xff\xfe") || starts_with(data, "\xfe\xff");
}

// Makes a JSON string. Text that is not valid UTF-8 is read as Latin-1.
json_t *sio_json_string(const char *text);

// Whether all of `text` is one number, with a decimal point whatever the locale.
bool sio_parse_number(const char *text, size_t size, double *number);

// Copies a text file into `memory` as zero-terminated UTF-8 with "\n" line endings and no byte-order mark.
sunder_result sio_decode_text(pool *memory, bytes raw, char **text);

// Replaces a text file with a decoded copy that has no blank lines and no spaces around lines, for Assimp.
sunder_result sio_trim_lines(pool *memory, bytes *file);
