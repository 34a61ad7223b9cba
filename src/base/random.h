// Random numbers that are the same everywhere: SplitMix64 (Steele, Lea and Flood, 2014).
#pragma once

#include "base/numerics.h"

typedef struct random_stream {
    uint64_t state;
} random_stream;

static inline uint64_t mix_bits(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

// Equal points hash alike, whatever the signs of their zeros.
// Adds 32-bit words to a hash.
static inline uint64_t hash_words(uint64_t hash, const void *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (const char *)words + i * sizeof word, sizeof word);
        hash = mix_bits(hash + word);
    }
    return hash;
}

static inline uint64_t hash_point(dvec3 point)
{
    uint64_t bits[3];
    point = add(point, splat(0));
    memcpy(bits, &point, sizeof bits);
    return mix_bits(bits[0] ^ mix_bits(bits[1] ^ mix_bits(bits[2] + 1)));
}

static inline uint64_t random_bits(random_stream *stream)
{
    return mix_bits(stream->state += 0x9e3779b97f4a7c15u);
}

// From 0 up to but not including 1.
static inline double random_unit(random_stream *stream)
{
    return (double)(random_bits(stream) >> 11) * 0x1p-53;
}

static inline double random_between(random_stream *stream, double low, double high)
{
    return low + (high - low) * random_unit(stream);
}

static inline dvec3 random_point_in_triangle(random_stream *random, const dvec3 corners[3])
{
    dvec3 on_edge = lerp(corners[1], corners[2], random_unit(random));
    return lerp(corners[0], on_edge, sqrt(random_unit(random)));
}
