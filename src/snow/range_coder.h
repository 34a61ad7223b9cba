// An adaptive binary range coder without carries, on a codec. Like that, it measures, writes or reads.
#pragma once

#include "base/codec.h"

// What has been learnt of one kind of bit. Zeroed, it knows nothing.
typedef struct bit_model {
    int16_t bias; // The probability of a 1 less a half, in 65536ths.
    uint16_t count;
} bit_model;

// Probabilities follow about this many recent bits.
#define BIT_MEMORY 160

typedef struct range_coder {
    codec *stream;
    uint32_t low, high;
    uint32_t window; // When reading: the next four bytes.
} range_coder;

static inline void shift_range(range_coder *coder)
{
    uint8_t byte = (uint8_t)(coder->low >> 24);
    CODE(coder->stream, byte);
    coder->window = coder->window << 8 | byte;
    coder->low <<= 8;
    coder->high = coder->high << 8 | 0xff;
}

static inline range_coder begin_range(codec *stream)
{
    range_coder coder = {stream, .high = UINT32_MAX};
    for (int i = 0; stream->source && i < 4; i++)
        shift_range(&coder);
    return coder;
}

static inline void end_range(range_coder *coder)
{
    for (int i = 0; !coder->stream->source && i < 4; i++)
        shift_range(coder);
}

// Returns the bit that was read, or else `bit`.
static inline bool code_bit(range_coder *coder, bit_model *model, bool bit)
{
    uint32_t middle =
        coder->low + (uint32_t)((uint64_t)(coder->high - coder->low) * (uint32_t)(model->bias + 32768) >> 16);
    bit = coder->stream->source ? coder->window <= middle : bit;
    coder->low = bit ? coder->low : middle + 1;
    coder->high = bit ? middle : coder->high;
    model->bias = (int16_t)(model->bias + ((bit ? 32767 : -32767) - model->bias) / (model->count + 2));
    model->count = (uint16_t)(model->count + (model->count < BIT_MEMORY));
    while (!((coder->low ^ coder->high) >> 24))
        shift_range(coder);
    return bit;
}

// The model of a signed number below 2^17 in magnitude, which is coded by its length in bits and then those.
typedef struct number_model {
    bit_model longer[17], second_bits[4], sign;
} number_model;

static inline int32_t code_signed(range_coder *coder, number_model *model, int32_t value)
{
    uint32_t magnitude = (uint32_t)(value < 0 ? -value : value), length = 0, read = 1;
    while (length < COUNT_OF(model->longer) && code_bit(coder, &model->longer[length], magnitude >> length))
        length++;
    if (!length)
        return 0;
    for (uint32_t i = length - 1; i-- > 0;) {
        bit_model even = {0};
        bool is_modelled = i == length - 2 && i < COUNT_OF(model->second_bits);
        read = 2 * read + code_bit(coder, is_modelled ? &model->second_bits[i] : &even, magnitude >> i & 1);
    }
    return code_bit(coder, &model->sign, value < 0) ? -(int32_t)read : (int32_t)read;
}
