#include "base/codec.h"

static const char MAGIC[8] = "SUNDER\r\n";

enum {
    TAG_AT = 8,
    VERSION_AT = 12,
    SIZE_AT = 16,
    HEADER_BYTES = 24,
    CHECKSUM_BYTES = 8
};

static void copy_little_endian(uint8_t *to, const uint8_t *from, size_t width, size_t count)
{
    const uint16_t probe = 1;
    if (*(const uint8_t *)&probe == 1)
        memcpy(to, from, width * count);
    else
        for (size_t i = 0; i < width * count; i++)
            to[i] = from[i - i % width + (width - 1 - i % width)];
}

// Each step is a bijection of the state, so a change within one word always shows.
static uint64_t checksum(const uint8_t *bytes, size_t size)
{
    uint64_t state = size;
    for (size_t i = 0; i < size; i += 8) {
        uint8_t padded[8] = {0};
        uint64_t word;
        memcpy(padded, bytes + i, size - i < 8 ? size - i : 8);
        copy_little_endian((uint8_t *)&word, padded, 8, 1);
        state = (state ^ word) * 0x9e3779b97f4a7c15u;
        state ^= state >> 32;
    }
    return state;
}

void su_code(codec *stream, void *values, size_t width, size_t count)
{
    if (!count)
        return;
    if (stream->source) {
        if (stream->result == SUNDER_OK && count > (stream->end - stream->offset) / width)
            stream->result = SUNDER_INVALID_DATA;
        if (stream->result != SUNDER_OK) {
            memset(values, 0, width * count);
            return;
        }
        copy_little_endian(values, stream->source + stream->offset, width, count);
    } else if (stream->target) {
        copy_little_endian(stream->target + stream->offset, values, width, count);
    }
    stream->offset += width * count;
}

void su_code_bool(codec *stream, bool *value)
{
    uint32_t word = *value;
    CODE(stream, word);
    if (stream->source)
        *value = word != 0;
}

void su_code_count(codec *stream, void *items, uint32_t *count, size_t size, size_t least_bytes)
{
    CODE(stream, *count);
    if (!stream->source)
        return;
    void *block = NULL;
    if (stream->result == SUNDER_OK && *count > (stream->end - stream->offset) / least_bytes)
        stream->result = SUNDER_INVALID_DATA;
    if (stream->result == SUNDER_OK)
        stream->result = ALLOCATED(block = su_allocate_filled(stream->memory, *count, size, 0));
    if (!block)
        *count = 0;
    memcpy(items, &block, sizeof block);
}

void su_code_string(codec *stream, const char **text)
{
    char *characters = (char *)*text;
    uint32_t count = stream->source ? 0 : (uint32_t)strlen(characters) + 1;
    CODE_COUNT(stream, characters, count, 1);
    su_code(stream, characters, 1, count);
    if (!stream->source)
        return;
    if (stream->result == SUNDER_OK && (!count || characters[count - 1] != '\0'))
        stream->result = SUNDER_INVALID_DATA;
    *text = stream->result == SUNDER_OK ? characters : "";
}

void su_code_number(codec *stream, uint64_t *value)
{
    uint64_t left = stream->source ? 0 : *value, read = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && su_expect(stream, shift < 64); shift += 7, left >>= 7) {
        byte = (uint8_t)((left & 0x7f) | (left > 0x7f ? 0x80 : 0));
        CODE(stream, byte);
        read |= (uint64_t)(byte & 0x7f) << shift;
    }
    if (stream->source)
        *value = stream->result == SUNDER_OK ? read : 0;
}

void su_code_small(codec *stream, uint32_t *value, uint64_t limit)
{
    uint64_t wide = stream->source ? 0 : *value;
    su_code_number(stream, &wide);
    if (stream->source)
        *value = su_expect(stream, wide < limit) ? (uint32_t)wide : 0;
}

void su_code_finite(codec *stream, void *doubles, size_t bytes)
{
    size_t count = bytes / sizeof(double);
    su_code(stream, doubles, sizeof(double), count);
    for (size_t i = 0; i < count; i++)
        su_expect(stream, isfinite(((const double *)doubles)[i]));
}

void su_code_pose(codec *stream, transform *pose)
{
    CODE_DOUBLES(stream, pose->position);
    CODE_FLOATS(stream, pose->rotation);
    if (stream->source && su_expect(stream, max_component(absolute(pose->position)) <= 1e9 &&
                                                is_finite(pose->position) && is_unit_quat(pose->rotation)))
        pose->scale = 1;
}

size_t su_first_blob_size(const void *blobs, size_t size)
{
    uint64_t stated = 0;
    if (size >= HEADER_BYTES)
        copy_little_endian((uint8_t *)&stated, (const uint8_t *)blobs + SIZE_AT, sizeof stated, 1);
    return stated >= HEADER_BYTES && stated < size ? (size_t)stated : size;
}

const void *su_next_blob(codec *stream, size_t *size)
{
    const uint8_t *blob = stream->source + stream->offset;
    *size = su_first_blob_size(blob, stream->end - stream->offset);
    stream->offset += *size;
    return blob;
}

// Writes a header, an object and a checksum, and returns their size. With a NULL `target` it only measures.
static size_t write_blob(blob_format format, layout_function *layout, const void *object, void *target)
{
    codec stream = {.target = target, .version = format.version};
    su_code(&stream, (char *)MAGIC, 1, sizeof MAGIC);
    su_code(&stream, format.tag, 1, sizeof format.tag);
    CODE(&stream, format.version);
    stream.offset = HEADER_BYTES;
    layout(&stream, (void *)object);

    uint64_t size = stream.offset + CHECKSUM_BYTES;
    if (target) {
        copy_little_endian(stream.target + SIZE_AT, (const uint8_t *)&size, sizeof size, 1);
        uint64_t sum = checksum(stream.target, stream.offset);
        CODE(&stream, sum);
    }
    return (size_t)size;
}

size_t su_blob_size(const blob_format *format, layout_function *layout, const void *object)
{
    return object ? write_blob(*format, layout, object, NULL) : 0;
}

void su_nest_blob(codec *stream, const blob_format *format, layout_function *layout, const void *object)
{
    stream->offset +=
        write_blob(*format, layout, object, stream->target ? stream->target + stream->offset : NULL);
}

sunder_result su_save_blob(sunder_context *context, const blob_format *format, layout_function *layout,
                           const void *object, void *blob, size_t capacity)
{
    REQUIRE(context, object && blob, "the %s or the blob is NULL", format->noun);
    size_t size = su_blob_size(format, layout, object);
    REQUIRE(context, capacity >= size, "the blob needs %llu bytes, and capacity is %llu",
            (unsigned long long)size, (unsigned long long)capacity);
    write_blob(*format, layout, object, blob);
    return SUNDER_OK;
}

sunder_result su_begin_reading(sunder_context *context, const blob_format *format, const void *blob,
                               size_t size, arena *memory, codec *stream)
{
    const uint8_t *bytes = blob;
    const sunder_result bad = SUNDER_INVALID_DATA;
    if (!size || memcmp(bytes, MAGIC, size < sizeof MAGIC ? size : sizeof MAGIC) != 0)
        return FAIL(context, bad, "this is not a Sunder blob");
    if (size < HEADER_BYTES + CHECKSUM_BYTES)
        return FAIL(context, bad, "the blob is cut off inside its header");
    if (memcmp(bytes + TAG_AT, format->tag, sizeof format->tag) != 0)
        return FAIL(context, bad, "the blob does not hold a %s", format->noun);

    uint64_t stated = 0, sum = 0;
    *stream = (codec){.source = bytes, .offset = VERSION_AT, .end = size - CHECKSUM_BYTES, .memory = memory};
    CODE(stream, stream->version);
    CODE(stream, stated);
    copy_little_endian((uint8_t *)&sum, bytes + stream->end, sizeof sum, 1);
    if (stream->version > format->version)
        return FAIL(context, bad,
                    "the %s is of format version %u, and Sunder %s reads up to %u; update Sunder",
                    format->noun, stream->version, sunder_version(), format->version);
    if (stated != size)
        return FAIL(context, bad, "the blob is %s: it has %llu bytes, and its header says %llu",
                    stated > size ? "cut off" : "too long", (unsigned long long)size,
                    (unsigned long long)stated);
    if (sum != checksum(bytes, stream->end))
        return FAIL(context, bad, "the blob is damaged: its checksum does not match");
    return SUNDER_OK;
}

sunder_result su_end_reading(sunder_context *context, const blob_format *format, const codec *stream)
{
    if (stream->result == SUNDER_OUT_OF_MEMORY ||
        (stream->result == SUNDER_OK && stream->offset == stream->end))
        return stream->result;
    return FAIL(context, SUNDER_INVALID_DATA, "the %s is damaged: its values are out of range", format->noun);
}
