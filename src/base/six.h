// Spatial vectors (Featherstone, 2008).
#ifndef SUNDER_BASE_SIX_H
#define SUNDER_BASE_SIX_H

#include "base/vector.h"

// A force and a moment, or a displacement and a rotation.
typedef struct six {
    dvec3 linear, angular;
} six;

static inline six six_add_scaled(six a, six b, double factor)
{
    return (six){add_scaled(a.linear, b.linear, factor), add_scaled(a.angular, b.angular, factor)};
}

static inline double six_dot(six a, six b)
{
    return dot(a.linear, b.linear) + dot(a.angular, b.angular);
}

// A force and moment about one point, taken about the point that lies `arm` before it.
static inline six force_from(six load, dvec3 arm)
{
    return (six){load.linear, add(load.angular, cross(arm, load.linear))};
}

// A rigid motion of one point, as seen at the point that lies `arm` beyond it.
static inline six motion_at(six motion, dvec3 arm)
{
    return (six){add(motion.linear, cross(motion.angular, arm)), motion.angular};
}

#endif
