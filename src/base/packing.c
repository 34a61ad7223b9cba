// Packs arrays as they are coded, without allocating.
#include "base/packing.h"

#include "base/random.h"

// The writer remembers one row for each of this many hashes.
#define REMEMBERED_ROWS 4096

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
        uint32_t back = 0;
        if (!stream->source) {
            uint32_t *earlier = &latest[hash_row(row, width, columns)];
            back = memcmp(row, (char *)rows + *earlier * stride, bytes) == 0 ? i - *earlier : 0;
            *earlier = i;
        }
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
