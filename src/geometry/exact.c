// Schoolbook arithmetic on a sign and base 2^32 digits.
#include "geometry/exact.h"

static void trim_leading_zeros(exact *a)
{
    while (a->length > 0 && a->digits[a->length - 1] == 0)
        a->length--;
    if (a->length == 0)
        a->sign = 0;
}

static exact exact_from_double(double whole)
{
    uint64_t magnitude = (uint64_t)fabs(whole);
    exact a = {whole < 0 ? -1 : 1, 2, {(uint32_t)magnitude, (uint32_t)(magnitude >> 32)}};
    trim_leading_zeros(&a);
    return a;
}

static bool smaller_magnitude(const exact *a, const exact *b)
{
    if (a->length != b->length)
        return a->length < b->length;
    for (int i = a->length - 1; i >= 0; i--)
        if (a->digits[i] != b->digits[i])
            return a->digits[i] < b->digits[i];
    return false;
}

// Digits past a number's length are always zero.
exact su_exact_add(exact a, exact b)
{
    const exact *large = smaller_magnitude(&a, &b) ? &b : &a, *small = large == &a ? &b : &a;
    exact sum = {large->sign, large->length + 1, {0}};
    int64_t carry = 0, direction = (int64_t)large->sign * small->sign;
    for (int i = 0; i < sum.length; i++) {
        carry += large->digits[i] + direction * small->digits[i];
        sum.digits[i] = (uint32_t)carry;
        carry = (carry - sum.digits[i]) / ((int64_t)1 << 32);
    }
    trim_leading_zeros(&sum);
    return sum;
}

exact su_exact_sub(exact a, exact b)
{
    b.sign = -b.sign;
    return su_exact_add(a, b);
}

exact su_exact_mul(exact a, exact b)
{
    exact product = {a.sign * b.sign, a.length + b.length, {0}};
    for (int i = 0; i < a.length; i++) {
        uint64_t carry = 0;
        for (int k = 0; k < b.length; k++) {
            carry += (uint64_t)a.digits[i] * b.digits[k] + product.digits[i + k];
            product.digits[i + k] = (uint32_t)carry;
            carry >>= 32;
        }
        product.digits[i + b.length] = (uint32_t)carry;
    }
    trim_leading_zeros(&product);
    return product;
}

double su_exact_to_double(exact a)
{
    double value = 0;
    for (int i = a.length - 1; i >= 0; i--)
        value = value * 0x1p32 + a.digits[i];
    return a.sign * value;
}

exact3 su_exact_vector(dvec3 v)
{
    return (exact3){exact_from_double(v.x), exact_from_double(v.y), exact_from_double(v.z)};
}

exact su_exact_dot(const exact3 *a, const exact3 *b)
{
    return su_exact_add(su_exact_add(su_exact_mul(a->x, b->x), su_exact_mul(a->y, b->y)),
                        su_exact_mul(a->z, b->z));
}

exact3 su_exact_cross(const exact3 *a, const exact3 *b)
{
    return (exact3){su_exact_sub(su_exact_mul(a->y, b->z), su_exact_mul(a->z, b->y)),
                    su_exact_sub(su_exact_mul(a->z, b->x), su_exact_mul(a->x, b->z)),
                    su_exact_sub(su_exact_mul(a->x, b->y), su_exact_mul(a->y, b->x))};
}
