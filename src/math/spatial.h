// Spatial vectors (Featherstone, 2008).
#pragma once

#include "math/vector.h"

// A force and a moment, or a displacement and a rotation.
typedef struct spatial_vector {
    dvec3 linear, angular;
} spatial_vector;

static inline spatial_vector spatial_add_scaled(spatial_vector a, spatial_vector b, double factor)
{
    return (spatial_vector){add_scaled(a.linear, b.linear, factor), add_scaled(a.angular, b.angular, factor)};
}

static inline double spatial_dot(spatial_vector a, spatial_vector b)
{
    return dot(a.linear, b.linear) + dot(a.angular, b.angular);
}

// Takes a force and moment about a point P, and returns them about P - arm.
static inline spatial_vector shift_force(spatial_vector load, dvec3 arm)
{
    return (spatial_vector){load.linear, add(load.angular, cross(arm, load.linear))};
}

// Takes the rigid motion of a point P, and returns that of P + arm.
static inline spatial_vector shift_motion(spatial_vector motion, dvec3 arm)
{
    return (spatial_vector){add(motion.linear, cross(motion.angular, arm)), motion.angular};
}
