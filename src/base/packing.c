// Packs arrays as they are coded, without allocating.
#include "base/packing.h"

#include "base/random.h"

// The writer remembers this many rows by their hashes, and tries this many places for each.
#define REMEMBERED_ROWS 4096
#define ROW_PROBES 4

// Does not depend on the byte order, so that every platform writes the same blob.
static uint32_t hash_row(const char *row, size_t width, size_t columns)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < columns; i++, row += width) {
        uint32_t word = 0;
        uint16_t half = 0;
        memcpy(width == sizeof word ? (void *)&word : &half, row, width);
        hash = hash * 0x100000001b3u + word + half;
    }
    return (uint32_t)(mix_bits(hash) % REMEMBERED_ROWS);
}

// Remembers a row, and returns how far back an equal one lies, or 0. `latest` holds indices plus 1.
static uint32_t find_equal_row(uint32_t *latest, uint32_t hash, const char *row, uint32_t index, size_t bytes,
                               size_t stride)
{
    for (uint32_t probe = 0; probe < ROW_PROBES; probe++) {
        uint32_t *earlier = &latest[(hash + probe) % REMEMBERED_ROWS],
                 back = *earlier ? index + 1 - *earlier : 0;
        if (!back || memcmp(row, row - back * stride, bytes) == 0) {
            *earlier = index + 1;
            return back;
        }
    }
    latest[hash] = index + 1;
    return 0;
}

void su_code_rows(codec *stream, void *rows, size_t width, size_t columns, uint32_t count)
{
    if (stream->packs_arrays)
        su_code_strided_rows(stream, rows, width, columns, count, width * columns);
    else
        su_code(stream, rows, width, columns * count);
}

void su_code_strided_rows(codec *stream, void *rows, size_t width, size_t columns, uint32_t count,
                          size_t stride)
{
    uint32_t latest[REMEMBERED_ROWS] = {0};
    const size_t bytes = width * columns;
    for (uint32_t i = 0; i < count; i++) {
        char *row = (char *)rows + i * stride;
        uint32_t back =
            stream->source ? 0 : find_equal_row(latest, hash_row(row, width, columns), row, i, bytes, stride);
        su_code_small(stream, &back, (uint64_t)i + 1);
        if (!back)
            su_code(stream, row, width, columns);
        else if (stream->source)
            memcpy(row, row - back * stride, bytes);
    }
}

void su_code_sequence(codec *stream, uint32_t *values, uint32_t count)
{
    if (!stream->packs_arrays) {
        su_code(stream, values, sizeof *values, count);
        return;
    }
    for (uint32_t i = 0, last = 0; i < count; last = values[i++]) {
        uint64_t step = stream->source ? 0 : zigzag((int64_t)values[i] - last);
        su_code_number(stream, &step);
        if (stream->source)
            values[i] = last + (uint32_t)unzigzag(step);
    }
}
