// Scalars and vectors in double precision. The headers of this folder hold only inline functions, so io and
// the apps share them with the core. None calls a libm function whose rounding varies between platforms.
#pragma once

#include <sunder/types.h>

#include <float.h>
#include <math.h>
#include <string.h>

#define PI 3.14159265358979323846

typedef sunder_dvec3 dvec3;

typedef struct dvec2 {
    double x, y;
} dvec2;

static inline double minimum(double a, double b)
{
    return a < b ? a : b;
}
static inline double maximum(double a, double b)
{
    return a > b ? a : b;
}
static inline double clamp(double value, double low, double high)
{
    return minimum(maximum(value, low), high);
}
static inline double square(double value)
{
    return value * value;
}
static inline uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}
static inline uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static inline dvec3 splat(double value)
{
    return (dvec3){value, value, value};
}
static inline dvec3 add(dvec3 a, dvec3 b)
{
    return (dvec3){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline dvec3 sub(dvec3 a, dvec3 b)
{
    return (dvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline dvec3 mul(dvec3 a, dvec3 b)
{
    return (dvec3){a.x * b.x, a.y * b.y, a.z * b.z};
}
static inline dvec3 scale(dvec3 v, double factor)
{
    return mul(v, splat(factor));
}
static inline dvec3 negate(dvec3 v)
{
    return scale(v, -1);
}
static inline dvec3 add_scaled(dvec3 a, dvec3 b, double factor)
{
    return add(a, scale(b, factor));
}
static inline dvec3 lerp(dvec3 a, dvec3 b, double t)
{
    return add_scaled(a, sub(b, a), t);
}
static inline double dot(dvec3 a, dvec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
// `normal` has a length of 1.
static inline dvec3 project_on_plane(dvec3 v, dvec3 normal)
{
    return add_scaled(v, normal, -dot(v, normal));
}
static inline double length_squared(dvec3 v)
{
    return dot(v, v);
}
static inline double length(dvec3 v)
{
    return sqrt(dot(v, v));
}
static inline double distance_squared(dvec3 a, dvec3 b)
{
    return length_squared(sub(a, b));
}
static inline dvec3 absolute(dvec3 v)
{
    return (dvec3){fabs(v.x), fabs(v.y), fabs(v.z)};
}
static inline double max_component(dvec3 v)
{
    return maximum(v.x, maximum(v.y, v.z));
}
static inline bool same_point(dvec3 a, dvec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}
static inline bool is_finite(dvec3 v)
{
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

// Past this, products of a few lengths, masses and forces would leave the range of a double.
#define LARGEST_INPUT 1e30

// Rounds to a float without leaving a float's range.
static inline float clamp_to_float(double value)
{
    return (float)clamp(value, -FLT_MAX, FLT_MAX);
}

// Whether each component is finite, and no larger than LARGEST_INPUT.
static inline bool is_in_range(dvec3 v)
{
    return is_finite(v) && max_component(absolute(v)) <= LARGEST_INPUT;
}

// Whether a value is above 0, and no larger than LARGEST_INPUT.
static inline bool is_positive(double value)
{
    return value > 0 && value <= LARGEST_INPUT;
}

static inline dvec3 to_dvec3(sunder_vec3 v)
{
    return (dvec3){v.x, v.y, v.z};
}
static inline sunder_vec3 to_vec3(dvec3 v)
{
    return (sunder_vec3){(float)v.x, (float)v.y, (float)v.z};
}
static inline dvec3 load3(const float *v)
{
    return (dvec3){v[0], v[1], v[2]};
}

static inline void store3(float *target, dvec3 v)
{
    sunder_vec3 narrowed = to_vec3(v);
    memcpy(target, &narrowed, sizeof narrowed);
}

static inline dvec3 cross(dvec3 a, dvec3 b)
{
    return (dvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline dvec3 normalize_or(dvec3 v, dvec3 fallback)
{
    double size = length(v);
    return size > 0 ? scale(v, 1 / size) : fallback;
}

// Zero stays zero.
static inline dvec3 normalize(dvec3 v)
{
    return normalize_or(v, splat(0));
}

static inline dvec3 round_vector(dvec3 v)
{
    // Adding this pushes the fraction out of a double, for any value below 2^51.
    const dvec3 shift = splat(0x1.8p52);
    return sub(add(v, shift), shift);
}

static inline double component(dvec3 v, unsigned axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}
static inline dvec3 unit_axis(unsigned axis)
{
    return (dvec3){axis == 0, axis == 1, axis == 2};
}
static inline unsigned largest_axis(dvec3 v)
{
    return v.x >= v.y && v.x >= v.z ? 0 : v.y >= v.z ? 1 : 2;
}

// The normal of a triangle, as long as twice its area.
static inline dvec3 area_normal(dvec3 a, dvec3 b, dvec3 c)
{
    return cross(sub(b, a), sub(c, a));
}

// The point with these weights for the second and third corner.
static inline dvec3 point_in_triangle(const dvec3 corners[3], double second, double third)
{
    return add_scaled(lerp(corners[0], corners[1], second), sub(corners[2], corners[0]), third);
}

// Twice the signed area of a triangle; positive if it runs counter-clockwise.
static inline double orient2d(dvec2 a, dvec2 b, dvec2 c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// Where a segment is nearest to a point, from 0 at its start to 1 at its end.
static inline double nearest_segment_fraction(dvec3 point, dvec3 from, dvec3 to)
{
    double squared = distance_squared(from, to);
    return squared > 0 ? clamp(dot(sub(point, from), sub(to, from)) / squared, 0, 1) : 0;
}

static inline dvec3 nearest_on_segment(dvec3 point, dvec3 from, dvec3 to)
{
    return add_scaled(from, sub(to, from), nearest_segment_fraction(point, from, to));
}

static inline double segment_distance_squared(dvec3 point, dvec3 from, dvec3 to)
{
    return distance_squared(point, nearest_on_segment(point, from, to));
}

// A sort key along an irrational slope, so that the points of a straight edge get distinct keys.
static inline double sweep_key(dvec2 point)
{
    return point.x + point.y * (2 / PI);
}

// Right-handed unit axes of a plane. On a wall, `u` is level and `v` points up.
typedef struct plane_axes {
    dvec3 u, v, normal;
} plane_axes;

static inline plane_axes axes_from_normal(dvec3 unit_normal)
{
    dvec3 up = fabs(unit_normal.y) < 0.9 ? unit_axis(1) : unit_axis(2);
    dvec3 u = normalize(cross(up, unit_normal));
    return (plane_axes){u, cross(unit_normal, u), unit_normal};
}

static inline dvec2 to_plane_coords(const plane_axes *axes, dvec3 v)
{
    return (dvec2){dot(v, axes->u), dot(v, axes->v)};
}

static inline dvec3 from_plane_coords(const plane_axes *axes, dvec2 v)
{
    return add_scaled(scale(axes->u, v.x), axes->v, v.y);
}
