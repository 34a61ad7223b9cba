// Rectangles of texels.
#ifndef SUNDER_SNOW_RECT_H
#define SUNDER_SNOW_RECT_H

#include "base/numerics.h"

#include <sunder/snow.h>

typedef sunder_rect rect;

// No texel is further from the origin, so sums of a few stay within 32 bits.
#define FURTHEST_TEXEL (1 << 29)

static inline int32_t least_of(int32_t a, int32_t b)
{
    return a < b ? a : b;
}
static inline int32_t most_of(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

// Rounds down.
static inline int32_t texel_at(double place)
{
    place = clamp(place, -FURTHEST_TEXEL, FURTHEST_TEXEL);
    int32_t whole = (int32_t)place;
    return whole - (whole > place);
}

// Rounds down to a multiple of a power of two.
static inline int32_t aligned(int32_t value, int32_t multiple)
{
    return value & -multiple;
}

static inline int32_t right_of(rect r)
{
    return r.x + r.width;
}
static inline int32_t bottom_of(rect r)
{
    return r.y + r.height;
}
static inline bool is_empty(rect r)
{
    return r.width <= 0 || r.height <= 0;
}
static inline size_t texels_in(rect r)
{
    return (size_t)r.width * (size_t)r.height;
}
static inline bool rect_has(rect r, int32_t x, int32_t y)
{
    return x >= r.x && x < right_of(r) && y >= r.y && y < bottom_of(r);
}

static inline rect rect_between(int32_t left, int32_t top, int32_t right, int32_t bottom)
{
    return (rect){left, top, right - left, bottom - top};
}

static inline rect rect_grown(rect r, int32_t margin)
{
    return (rect){r.x - margin, r.y - margin, r.width + 2 * margin, r.height + 2 * margin};
}

static inline rect rect_shared(rect a, rect b)
{
    return rect_between(most_of(a.x, b.x), most_of(a.y, b.y), least_of(right_of(a), right_of(b)),
                        least_of(bottom_of(a), bottom_of(b)));
}

static inline rect rect_union(rect a, rect b)
{
    if (is_empty(a) || is_empty(b))
        return is_empty(a) ? b : a;
    return rect_between(least_of(a.x, b.x), least_of(a.y, b.y), most_of(right_of(a), right_of(b)),
                        most_of(bottom_of(a), bottom_of(b)));
}

static inline bool rect_holds(rect outer, rect inner)
{
    return rect_has(outer, inner.x, inner.y) && rect_has(outer, right_of(inner) - 1, bottom_of(inner) - 1);
}

// The whole numbers within these bounds.
static inline rect rect_within(dvec2 low, dvec2 high)
{
    return rect_between(-texel_at(-low.x), -texel_at(-low.y), texel_at(high.x) + 1, texel_at(high.y) + 1);
}

#endif
