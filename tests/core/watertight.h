// Tells whether triangles make a closed surface.
#pragma once

#include "base/random.h"

static inline uint64_t edge_balance(dvec3 from, dvec3 to)
{
    return mix_bits(hash_point(from) + 3 * hash_point(to)) - mix_bits(hash_point(to) + 3 * hash_point(from));
}

// On a closed surface each edge is traversed equally often in both directions, so these hashes sum to zero.
static inline uint64_t triangle_balance(dvec3 a, dvec3 b, dvec3 c)
{
    return edge_balance(a, b) + edge_balance(b, c) + edge_balance(c, a);
}
