// Checks, bounds and hulls of collision shapes.
#include "geometry/shapes.h"

// The thickness that flat points are given, as a fraction of their length.
#define LEAST_THICKNESS 0.05

sunder_result su_compute_shape_bounds(sunder_context *context, const sunder_shape_desc *shape, box *bounds)
{
    REQUIRE(context, shape->kind <= SUNDER_SHAPE_HULL,
            "the shape's kind is %u, which is not a sunder_shape_kind", shape->kind);
    dvec3 half = shape->kind == SUNDER_SHAPE_BOX ? to_dvec3(shape->half_extents) : splat(shape->radius);
    half.y += shape->kind == SUNDER_SHAPE_CAPSULE ? shape->half_extents.y : 0;
    *bounds = shape->kind == SUNDER_SHAPE_HULL ? empty_box() : (box){negate(half), half};
    for (uint32_t i = 0; shape->kind == SUNDER_SHAPE_HULL && shape->points && i < shape->point_count; i++) {
        REQUIRE(context, is_finite(to_dvec3(shape->points[i])), "the shape's point %u is not finite", i);
        *bounds = box_including(*bounds, to_dvec3(shape->points[i]));
    }
    dvec3 extent = box_extent(*bounds);
    REQUIRE(context, is_positive(extent.x) && is_positive(extent.y) && is_positive(extent.z),
            "the shape must be finite, and have a size each way");
    return SUNDER_OK;
}

sunder_shape_id su_create_shape(const sunder_physics *physics, const sunder_shape_desc *shape)
{
    bool is_valid = isfinite(shape->radius) && is_finite(to_dvec3(shape->half_extents));
    for (uint32_t i = 0; shape->kind == SUNDER_SHAPE_HULL && i < shape->point_count; i++)
        is_valid &= is_finite(to_dvec3(shape->points[i]));
    return is_valid ? physics->create_shape(physics->self, shape) : 0;
}

box su_body_bounds(const sunder_bone_body *body)
{
    box all = empty_box(), shape_bounds = all;
    for (const sunder_bone_shape *shape = body->shapes; shape < body->shapes + body->shape_count; shape++) {
        sunder_shape_desc desc = bone_shape_to_desc(shape);
        su_compute_shape_bounds(NULL, &desc, &shape_bounds);
        transform pose = {to_dvec3(shape->position), shape->rotation, 1};
        all = box_union(all, transform_box(&pose, shape_bounds));
    }
    return all;
}

sunder_mass su_box_mass(box bounds, double mass)
{
    dvec3 squares = mul(box_extent(bounds), box_extent(bounds));
    dvec3 inertia = scale(sub(splat(squares.x + squares.y + squares.z), squares), mass / 12);
    return (sunder_mass){(float)mass, to_vec3(box_centre(bounds)), to_vec3(inertia), QUAT_IDENTITY};
}

sunder_result su_build_hull_or_box(hull_builder *builder, const dvec3 *points, uint32_t count, hull *result)
{
    TRY(su_build_hull(builder, points, count, result));
    if (result->vertex_count)
        return SUNDER_OK;
    box bounds = box_of_points(points, count);
    bounds = box_expand(bounds, LEAST_THICKNESS / 2 * box_max_extent(bounds) + 1e-4);
    dvec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = add(bounds.min, mul(box_extent(bounds), (dvec3){i & 1, i >> 1 & 1, i >> 2}));
    return su_build_hull(builder, corners, 8, result);
}

static sunder_result triangulate_hull(arena *scratch, const sunder_vec3 *source, uint32_t count,
                                      uint32_t *indices, uint32_t *index_count)
{
    dvec3 *points;
    hull convex;
    TRY(ALLOCATE(scratch, points, count));
    for (uint32_t i = 0; i < count; i++)
        points[i] = to_dvec3(source[i]);
    TRY(su_build_hull(&(hull_builder){.memory = scratch}, points, count, &convex));
    *index_count = convex.vertex_count ? convex.index_count : 0;
    for (uint32_t i = 0; i < *index_count; i++) {
        dvec3 corner = to_dvec3(convex.vertices[convex.indices[i]]);
        indices[i] = 0;
        for (uint32_t k = 1; k < count; k++)
            if (distance_squared(points[k], corner) < distance_squared(points[indices[i]], corner))
                indices[i] = k;
    }
    return SUNDER_OK;
}

sunder_result sunder_triangulate_hull(sunder_context *context, const sunder_vec3 *points,
                                      uint32_t point_count, uint32_t indices[SUNDER_MAX_HULL_INDICES],
                                      uint32_t *index_count)
{
    box bounds;
    REQUIRE_ARGUMENTS(context, context && points && indices && index_count);
    sunder_shape_desc shape = {.kind = SUNDER_SHAPE_HULL, .points = points, .point_count = point_count};
    TRY(su_compute_shape_bounds(context, &shape, &bounds));
    arena scratch = arena_like(&context->memory);
    return end_call(context, release_after(&scratch, triangulate_hull(&scratch, points, point_count, indices,
                                                                      index_count)));
}
