// Decodes what KHR_meshopt_compression adds to EXT_meshopt_compression: version 1 of the attribute stream,
// and the colour filter. It follows the extension's appendices A and B. meshoptimizer has both only from its
// release 1.0, which is newer than that of stable distributions.
#include "gltf/read.h"
#include "math/affine.h"

enum {
    GROUP_SIZE = 16,
    MAX_BLOCK_ELEMENTS = 256,
    MAX_BLOCK_BYTES = 8192,
    MIN_TAIL_BYTES = 24
};

// How one byte of the elements is stored in a block. The first two have groups of varying widths.
enum {
    CONTROL_NARROW,
    CONTROL_WIDE,
    CONTROL_ZERO,
    CONTROL_LITERAL
};

// How four bytes of an element differ from those of the element before it.
enum {
    CHANNEL_BYTES,
    CHANNEL_SHORTS,
    CHANNEL_XOR
};

// Removes `size` bytes from the start of `stream` and returns them, or returns NULL if it has fewer.
static const uint8_t *take_bytes(bytes *stream, size_t size)
{
    if (size > stream->size)
        return NULL;
    const uint8_t *taken = stream->data;
    *stream = (bytes){taken + size, stream->size - size};
    return taken;
}

static unsigned two_bits_at(const uint8_t *packed, size_t index)
{
    return packed[index / 4] >> 2 * (index % 4) & 3;
}

// Reads deltas of `width` bits. One that has all of fewer than 8 bits set stands for a byte after the group.
static bool read_group(bytes *stream, unsigned width, uint8_t deltas[GROUP_SIZE])
{
    const uint8_t *packed = take_bytes(stream, GROUP_SIZE * width / 8);
    unsigned mask = (1u << width) - 1;
    for (unsigned i = 0; packed && width && i < GROUP_SIZE; i++) {
        unsigned shift = width == 1 ? i % 8 : 8 - width - i * width % 8;
        deltas[i] = (uint8_t)(packed[i * width / 8] >> shift & mask);
        const uint8_t *whole = width < 8 && deltas[i] == mask ? take_bytes(stream, 1) : &deltas[i];
        if (!whole)
            return false;
        deltas[i] = *whole;
    }
    return packed != NULL;
}

// Reads the deltas of one byte of `count` elements into `deltas`, which starts as zeros.
static bool read_deltas(bytes *stream, unsigned control, size_t count, uint8_t deltas[MAX_BLOCK_ELEMENTS])
{
    static const unsigned WIDTHS[] = {0, 1, 2, 4, 8};
    if (control == CONTROL_ZERO)
        return true;
    size_t groups = (count + GROUP_SIZE - 1) / GROUP_SIZE;
    const uint8_t *start = take_bytes(stream, control == CONTROL_LITERAL ? count : (groups + 3) / 4);
    if (!start)
        return false;
    if (control == CONTROL_LITERAL)
        memcpy(deltas, start, count);
    for (size_t i = 0; control != CONTROL_LITERAL && i < groups; i++)
        if (!read_group(stream, WIDTHS[control + two_bits_at(start, i)], deltas + i * GROUP_SIZE))
            return false;
    return true;
}

static uint32_t apply_delta(uint32_t previous, uint32_t delta, unsigned channel)
{
    unsigned rotation = channel >> 4, width = channel == CHANNEL_BYTES ? 8 : 16;
    if ((channel & 15) == CHANNEL_XOR)
        return previous ^ (delta >> rotation | delta << ((32 - rotation) & 31));
    uint32_t value = 0, mask = (1u << width) - 1;
    for (unsigned shift = 0; shift < 32; shift += width) {
        uint32_t zigzag = delta >> shift & mask, step = zigzag & 1 ? ~(zigzag >> 1) : zigzag >> 1;
        value |= (((previous >> shift & mask) + (step & mask)) & mask) << shift;
    }
    return value;
}

// Decodes `count` elements that follow the element `previous`. `channels` has a mode for every four bytes.
static bool decode_block(bytes *stream, const uint8_t *channels, const uint8_t *previous, uint8_t *data,
                         size_t count, size_t stride)
{
    const uint8_t *controls = take_bytes(stream, stride / 4);
    for (size_t offset = 0; controls && offset < stride; offset += 4) {
        uint8_t deltas[4][MAX_BLOCK_ELEMENTS] = {{0}};
        for (size_t k = 0; k < 4; k++)
            if (!read_deltas(stream, two_bits_at(controls, offset + k), count, deltas[k]))
                return false;
        uint32_t value = read_u32(previous + offset);
        for (size_t i = 0; i < count; i++) {
            const uint8_t delta[4] = {deltas[0][i], deltas[1][i], deltas[2][i], deltas[3][i]};
            value = apply_delta(value, read_u32(delta), channels[offset / 4]);
            for (size_t k = 0; k < 4; k++)
                data[i * stride + offset + k] = (uint8_t)(value >> 8 * k);
        }
    }
    return controls != NULL;
}

bool sio_decode_meshopt_v1(bytes packed, uint8_t *data, size_t count, size_t stride)
{
    size_t tail = stride + stride / 4, padded_tail = tail < MIN_TAIL_BYTES ? MIN_TAIL_BYTES : tail;
    if (packed.size <= padded_tail)
        return false;
    const uint8_t *previous = packed.data + packed.size - tail, *channels = previous + stride;
    for (size_t i = 0; i < stride / 4; i++)
        if (channels[i] > CHANNEL_SHORTS && (channels[i] & 15) != CHANNEL_XOR)
            return false;
    bytes stream = {packed.data + 1, packed.size - 1 - padded_tail};
    size_t block_size =
        min_u32((uint32_t)(MAX_BLOCK_BYTES / stride / GROUP_SIZE * GROUP_SIZE), MAX_BLOCK_ELEMENTS);
    for (size_t first = 0, size; first < count; first += size) {
        size = count - first < block_size ? count - first : block_size;
        if (!decode_block(&stream, channels, previous, data + first * stride, size, stride))
            return false;
        previous = data + (first + size - 1) * stride;
    }
    return stream.size == 0;
}

void sio_decode_meshopt_colors(uint8_t *data, size_t count, size_t stride)
{
    const size_t width = stride / 4;
    const int32_t full = width == 1 ? UINT8_MAX : UINT16_MAX;
    for (uint8_t *color = data; color < data + count * stride; color += stride) {
        int32_t input[4], one = 1;
        for (size_t k = 0; k < 4; k++)
            input[k] = width == 1 ? color[k] : color[2 * k] | color[2 * k + 1] << 8;
        // Alpha's highest bit gives the precision of all four.
        while (one < input[3])
            one = 2 * one + 1;
        int32_t luma = input[0], alpha = input[3] & one / 2,
                orange = input[1] > full / 2 ? input[1] - full - 1 : input[1],
                green = input[2] > full / 2 ? input[2] - full - 1 : input[2];
        const int32_t rgba[4] = {luma + orange - green, luma + green, luma - orange - green,
                                 2 * alpha + alpha % 2};
        for (size_t k = 0; k < 4; k++) {
            uint32_t value = (uint32_t)lround(clamp((double)rgba[k] / one, 0, 1) * full);
            for (size_t i = 0; i < width; i++)
                color[k * width + i] = (uint8_t)(value >> 8 * i);
        }
    }
}
