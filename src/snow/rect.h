// Rectangles of texels.
#pragma once

#include "base/numerics.h"

#include <sunder/snow.h>

typedef sunder_rect rect;

// No texel coordinate is larger in magnitude, so sums of a few stay within 32 bits.
#define MAX_TEXEL_COORD (1 << 29)

static inline int32_t min_i32(int32_t a, int32_t b)
{
    return a < b ? a : b;
}
static inline int32_t max_i32(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

// Rounds down to a texel coordinate, within the allowed range.
static inline int32_t floor_texel(double coordinate)
{
    coordinate = clamp(coordinate, -MAX_TEXEL_COORD, MAX_TEXEL_COORD);
    int32_t whole = (int32_t)coordinate;
    return whole - (whole > coordinate);
}

// These two round to a `multiple` that is a power of two.
static inline int32_t align_down(int32_t value, int32_t multiple)
{
    return value & -multiple;
}
static inline int32_t align_up(int32_t value, int32_t multiple)
{
    return align_down(value + multiple - 1, multiple);
}

static inline int32_t rect_right(rect r)
{
    return r.x + r.width;
}
static inline int32_t rect_bottom(rect r)
{
    return r.y + r.height;
}
static inline bool rect_empty(rect r)
{
    return r.width <= 0 || r.height <= 0;
}
static inline size_t texels_in(rect r)
{
    return (size_t)r.width * (size_t)r.height;
}
static inline bool rect_has(rect r, int32_t x, int32_t y)
{
    return x >= r.x && x < rect_right(r) && y >= r.y && y < rect_bottom(r);
}

static inline rect rect_from_edges(int32_t left, int32_t top, int32_t right, int32_t bottom)
{
    return (rect){left, top, right - left, bottom - top};
}

static inline rect rect_expand(rect r, int32_t margin)
{
    return (rect){r.x - margin, r.y - margin, r.width + 2 * margin, r.height + 2 * margin};
}

static inline rect rect_intersect(rect a, rect b)
{
    return rect_from_edges(max_i32(a.x, b.x), max_i32(a.y, b.y), min_i32(rect_right(a), rect_right(b)),
                           min_i32(rect_bottom(a), rect_bottom(b)));
}

static inline rect rect_union(rect a, rect b)
{
    if (rect_empty(a) || rect_empty(b))
        return rect_empty(a) ? b : a;
    return rect_from_edges(min_i32(a.x, b.x), min_i32(a.y, b.y), max_i32(rect_right(a), rect_right(b)),
                           max_i32(rect_bottom(a), rect_bottom(b)));
}

static inline bool rect_contains(rect outer, rect inner)
{
    return rect_has(outer, inner.x, inner.y) &&
           rect_has(outer, rect_right(inner) - 1, rect_bottom(inner) - 1);
}

// Returns the texels whose centres, which are at whole numbers, lie within these bounds.
static inline rect rect_within(dvec2 low, dvec2 high)
{
    return rect_from_edges(-floor_texel(-low.x), -floor_texel(-low.y), floor_texel(high.x) + 1,
                           floor_texel(high.y) + 1);
}
