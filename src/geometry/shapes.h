// The bounds and mass of collision shapes.
#pragma once

#include "base/context.h"
#include "base/transform.h"
#include "geometry/hull.h"

#include <sunder/physics_asset.h>

static inline sunder_shape_desc bone_shape_to_desc(const sunder_bone_shape *shape)
{
    return (sunder_shape_desc){shape->kind, shape->radius, shape->half_extents, shape->points,
                               shape->point_count};
}

// Fails unless the shape is finite and has a size along each axis.
sunder_result su_compute_shape_bounds(sunder_context *context, const sunder_shape_desc *shape, box *bounds);

// Creates a shape in the engine, or returns 0 if it is not finite. A skin can overflow when it is posed, and
// an engine's hull builder may never return from such points.
sunder_shape_id su_create_shape(const sunder_physics *physics, const sunder_shape_desc *shape);

// Returns the bounds of a body's shapes, in the body's frame.
box su_body_bounds(const sunder_bone_body *body);

// Returns the mass properties of a solid box.
sunder_mass su_box_mass(box bounds, double mass);

// Builds the hull of the points, or their padded box if they are coplanar.
sunder_result su_build_hull_or_box(hull_builder *builder, const dvec3 *points, uint32_t count, hull *result);
