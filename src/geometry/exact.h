// Integers wide enough for any predicate on lattice points, and vectors of them.
#pragma once

#include "base/numerics.h"

// The widest predicate needs about 300 bits.
#define EXACT_DIGITS 12

typedef struct exact {
    int sign; // -1, 0 or 1.
    int length;
    uint32_t digits[EXACT_DIGITS];
} exact;

typedef struct exact3 {
    exact x, y, z;
} exact3;

exact su_exact_add(exact a, exact b);
exact su_exact_sub(exact a, exact b);
exact su_exact_mul(exact a, exact b);
double su_exact_to_double(exact a);

// The coordinates must be whole numbers below 2^53.
exact3 su_exact_vector(dvec3 v);
exact su_exact_dot(const exact3 *a, const exact3 *b);
exact3 su_exact_cross(const exact3 *a, const exact3 *b);
