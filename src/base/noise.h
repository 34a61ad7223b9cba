// Seeded noise that is the same everywhere. A point is in cells of the noise's lattice. With a `period` above
// 0 the noise repeats after that many cells along each axis, so that a texture tiles.
#pragma once

#include "base/numerics.h"

// Smooth value noise from -1 to 1. It is faster where z is whole.
double su_value_noise(uint64_t seed, dvec3 point, uint32_t period);

// A sum of `octaves` of value noise, each with half the wavelength and half the amplitude of the last, scaled
// to lie from -1 to 1.
double su_fractal_noise(uint64_t seed, dvec3 point, uint32_t period, unsigned octaves);

// Worley's cellular noise (1996) in the plane, with one feature point in each cell.
typedef struct cellular_noise {
    double nearest, second; // The distances to the two nearest feature points.
    double value;           // From 0 to 1, and the same wherever one feature point is the nearest.
} cellular_noise;

cellular_noise su_cellular_noise(uint64_t seed, dvec2 point, uint32_t period);
