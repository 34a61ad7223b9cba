// The ragged shape of a carved wound. The shaders' wound_surface.gdshaderinc has the same.
#pragma once

#include "character/runtime/character.h"

// No point of a ragged shape is further out than this, in wound space.
#define MAX_WOUND_REACH 1.35

// A wound's shape in one layer of the character.
typedef struct wound_shape {
    affine to_model, to_wound;
    double sharpness;
    double seed;  // Nearly equal seeds give nearly equal shapes.
    double flare; // How much wider it is at its mouth.
    double teeth; // How far its rim strays besides, as a fraction of its radius.
} wound_shape;

// From -1 to 1, with a period of 4. Like a sine, it is odd.
static inline double triangle_wave(double x)
{
    return fabs(x - 4 * floor((x - 1) / 4) - 3) - 1;
}

// How many times as far out as the smooth shape the ragged one lies, towards a point of wound space. What it
// gains in one direction it loses in the one that is opposite about Z, so the volume is the same.
static inline double wound_reach_towards(const wound_shape *shape, dvec3 point)
{
    dvec3 d = normalize_or(point, unit_axis(2));
    double a = triangle_wave(shape->seed), b = triangle_wave(1.7 * shape->seed + 1),
           waves = 0.45 * triangle_wave(d.x * (3.5 + a) + 2 * b * d.y) +
                   0.3 * triangle_wave(d.y * (7.5 + b) - 4 * a * d.x) * triangle_wave(5 * d.z + 1) +
                   0.25 * triangle_wave(d.x * (10 - b) + d.y * (7 + 2 * a)) * triangle_wave(9 * d.z + 1);
    return su_cube_root(1 + (0.7 - 0.35 * shape->sharpness) * waves) *
           (1 + shape->flare * square(1 - fabs(d.z)));
}

// These two map between wound space, and one in which the shape is smooth.
static inline dvec3 smooth_wound_point(const wound_shape *shape, dvec3 point)
{
    return scale(point, 1 / wound_reach_towards(shape, point));
}

static inline dvec3 fray_wound_point(const wound_shape *shape, dvec3 point)
{
    return scale(point, wound_reach_towards(shape, point));
}

// For a point in wound space, a value that is below 1 inside the ragged shape.
static inline double ragged_wound_distance(const wound_shape *shape, dvec3 point)
{
    return wound_distance(shape->sharpness, point) / wound_reach_towards(shape, point);
}
