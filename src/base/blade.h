// Checks a blade, and tests what it reaches.
#pragma once

#include "base/codec.h"
#include "base/transform.h"

#include <sunder/blade.h>

// Checks a caller's blade. In the copy, the normal has a length of 1 and the sweep lies in the plane.
sunder_result su_read_blade(sunder_context *context, const sunder_blade *input, sunder_blade *blade);

// Places two Voronoi sites whose bisector is the blade's plane, the one behind it first. Returns false if the
// blade misses the box.
bool su_blade_sites(const sunder_blade *blade, box bounds, dvec3 sites[2]);

static inline double blade_signed_distance(const sunder_blade *blade, dvec3 point)
{
    return dot(sub(point, blade->point), blade->normal);
}

// How far a point is from the blade's line, along its plane.
static inline double blade_edge_distance(const sunder_blade *blade, dvec3 point)
{
    dvec3 offset = project_on_plane(sub(point, blade->point), blade->normal);
    return sqrt(segment_distance_squared(offset, splat(0), blade->sweep));
}

// Whether a point is within the blade's radius. That region is convex, so a polygon's corners suffice.
static inline bool blade_covers(const sunder_blade *blade, dvec3 point)
{
    return blade->radius == 0 || blade_edge_distance(blade, point) <= blade->radius;
}

// Transforms a blade into the space of `frame`.
static inline sunder_blade blade_to_local(const transform *frame, sunder_blade blade)
{
    blade.point = inverse_transform_point(frame, blade.point);
    blade.normal = normalize(inverse_rotate(frame->rotation, blade.normal));
    blade.sweep = scale(inverse_rotate(frame->rotation, blade.sweep), 1 / frame->scale);
    blade.radius /= frame->scale;
    return blade;
}

// Reads or writes a blade that su_read_blade() has checked.
void su_code_blade(codec *stream, sunder_blade *blade);
