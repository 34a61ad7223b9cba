// Small convex polygons, for measuring. They round, so cut what must stay closed with dissect.h.
#pragma once

#include "base/numerics.h"
#include "base/sort.h"

// A triangle after six planes has nine corners; rounding on a flat one can double a few.
#define POLYGON_CAPACITY 16

typedef struct convex_polygon {
    uint32_t count;
    dvec3 points[POLYGON_CAPACITY];
} convex_polygon;

static inline void polygon_from_triangle(convex_polygon *polygon, const dvec3 corners[3])
{
    polygon->count = 3;
    memcpy(polygon->points, corners, 3 * sizeof *corners);
}

// Keeps the part behind the plane through `point`.
void su_clip_polygon(convex_polygon *polygon, dvec3 normal, dvec3 point);

void su_clip_polygon_to_box(convex_polygon *polygon, box bounds);

// Keeps the part that lies over a triangle and within `gap` of its plane.
void su_clip_polygon_to_triangle(convex_polygon *polygon, const dvec3 triangle[3], double gap);

dvec3 su_nearest_on_triangle(const dvec3 triangle[3], dvec3 point);

// Writes the barycentric weights of the point of a triangle that is nearest to `point`.
void su_nearest_barycentric(const dvec3 triangle[3], dvec3 point, double weights[3]);

// Intersects the z axis with a triangle, and writes the hit's `z`. Returns 1 if the triangle faces +z, -1 if
// it faces -z, and 0 on a miss. A hit on a shared edge counts for only one triangle.
int su_intersect_z_axis(dvec3 a, dvec3 b, dvec3 c, double *z);

static inline dvec3 to_axes_coords(const plane_axes *axes, dvec3 v)
{
    return (dvec3){dot(v, axes->u), dot(v, axes->v), dot(v, axes->normal)};
}

static inline dvec3 from_axes_coords(const plane_axes *axes, dvec3 v)
{
    return add_scaled(from_plane_coords(axes, (dvec2){v.x, v.y}), axes->normal, v.z);
}

// Like su_intersect_z_axis(), for the line from `origin` along the normal of `axes`.
int su_intersect_line(const plane_axes *axes, dvec3 origin, const dvec3 triangle[3], double *distance);

// What a triangle adds to the winding number at `point`, counted along a ray towards +z.
static inline int triangle_winding_above(const dvec3 triangle[3], dvec3 point)
{
    double z = 0;
    int sign =
        su_intersect_z_axis(sub(triangle[0], point), sub(triangle[1], point), sub(triangle[2], point), &z);
    return z > 0 ? sign : 0;
}

// Replaces points by their convex hull, counter-clockwise. Drops corners flatter than `tolerance`, and then
// the smallest corners until at most `limit` remain. `order` is a buffer to reuse.
sunder_result su_convex_hull_2d(arena *memory, dvec2_array *points, key_value_array *order, double tolerance,
                                uint32_t limit);
