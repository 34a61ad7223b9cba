// Numerical functions that give the same bits on every platform, and arrays of points.
#pragma once

#include "base/memory.h"
#include "math/box.h"
#include "math/matrix.h"

typedef ARRAY(dvec3) dvec3_array;
typedef ARRAY(dvec2) dvec2_array;

// The principal values of a tensor from largest to smallest, and their right-handed unit axes.
void su_principal_axes(tensor t, double values[3], dvec3 axes[3]);

// The cosine and sine of an angle of a few turns at most.
dvec2 su_unit_circle(double angle);

double su_cube_root(double value);

// These two are right to about 1e-9. The logarithm is the natural one, of a finite value above 0.
double su_exp(double value);
double su_ln(double value);

// The place of a point along a Z-order curve through the cube that holds `bounds`, in 30 bits.
uint32_t su_morton_code(dvec3 point, box bounds);
