// Samples the inside of a closed surface along a jittered grid of parallel lines.
#ifndef SUNDER_GEOMETRY_COLUMNS_H
#define SUNDER_GEOMETRY_COLUMNS_H

#include "base/numerics.h"
#include "base/sort.h"
#include "math/moments.h"

// A stretch of one line, running along the grid's normal, over which the winding number is not zero.
typedef struct column_span {
    dvec3 start;
    double length;
    int winding;
    bool taken; // It is also inside a rival.
} column_span;

typedef struct column_hit {
    double depth;
    uint32_t column;
    int16_t sign;
    bool rival;
} column_hit;

typedef struct column_grid {
    plane_axes axes;
    dvec3 origin;
    dvec2 spacing;
    uint32_t width, height;
    uint64_t seed;
} column_grid;

// Keeps its buffers from one use to the next. Zero it and set `memory`.
typedef struct columns {
    arena *memory;
    column_grid grid;
    key_value_array order;
    ARRAY(column_hit) hits;
    ARRAY(column_span) spans; // The result.
} columns;

// Lays about `count` lines over a box that is given in the coordinates of `axes`, relative to `origin`.
void su_columns_begin(columns *lines, plane_axes axes, dvec3 origin, box bounds, double count, uint64_t seed);

// The same, through the thinnest side of a box in the model's space.
void su_columns_across(columns *lines, box bounds, double count, uint64_t seed);

// Makes the triangles added so far a thin slab through the origin, so that they have an inside.
sunder_result su_columns_thicken(columns *lines, double thickness);

// A rival is a closed surface whose inside does not count.
sunder_result su_columns_add(columns *lines, const dvec3 triangle[3], bool rival);
sunder_result su_columns_end(columns *lines);

// Takes exact moments that count each overlap as often as it is covered, relative to `origin`, and
// subtracts the excess that the columns found. Without overlaps they stay exact.
moments su_count_overlaps_once(const columns *lines, moments exact, dvec3 origin);

static inline dvec3 in_axes(const plane_axes *axes, dvec3 v)
{
    return (dvec3){dot(v, axes->u), dot(v, axes->v), dot(v, axes->normal)};
}

#endif
