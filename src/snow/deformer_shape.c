// Converts collision shapes into the convex pieces of a deformer's shape.
#include "snow/deformer_shape.h"

#include "geometry/shapes.h"

// Two faces are coplanar if the cosine between their normals is above this.
#define COPLANAR (1 - 1e-10)

// Adds the hull's faces and edges, without duplicate coplanar faces and the edges between those.
static sunder_result add_hull_features(arena *memory, deformer_shape *shape, const hull *convex,
                                       convex_piece *piece)
{
    dvec3 normals[HULL_TRIANGLES];
    uint8_t edge_starts[HULL_VERTICES][HULL_VERTICES] = {{0}}; // The index at which each edge begins.
    const uint8_t *indices = convex->indices;
    for (uint32_t i = 0; i < convex->index_count; i++)
        edge_starts[indices[i]][indices[i - i % 3 + (i + 1) % 3]] = (uint8_t)i;
    for (uint32_t face = 0; face < convex->index_count / 3; face++) {
        dvec3 corners[3];
        load_hull_triangle(convex, 3 * face, corners);
        normals[face] = normalize(area_normal(corners[0], corners[1], corners[2]));
        bool repeats = false;
        for (uint32_t other = 0; other < face; other++)
            repeats |= dot(normals[face], normals[other]) > COPLANAR;
        const uint8_t *ends = indices + 3 * face;
        if (!repeats)
            TRY(PUSH(memory, &shape->features, (hull_feature){{ends[0], ends[1], ends[2]}}));
        piece->face_count += !repeats;
    }
    for (uint32_t i = 0; i < convex->index_count; i++) {
        uint8_t from = indices[i], to = indices[i - i % 3 + (i + 1) % 3];
        uint32_t twin = edge_starts[to][from];
        if (from > to || dot(normals[i / 3], normals[twin / 3]) > COPLANAR)
            continue;
        TRY(PUSH(memory, &shape->features,
                 (hull_feature){{from, to, indices[i - i % 3 + (i + 2) % 3],
                                 indices[twin - twin % 3 + (twin + 2) % 3]}}));
        piece->edge_count++;
    }
    return SUNDER_OK;
}

// Builds the convex hull of a box or hull shape.
static sunder_result build_shape_hull(arena *scratch, const sunder_shape_desc *desc, hull *convex)
{
    bool is_box = desc->kind == SUNDER_SHAPE_BOX;
    uint32_t count = is_box ? 8 : desc->point_count;
    dvec3 *points;
    TRY(ALLOCATE(scratch, points, count));
    for (uint32_t i = 0; i < count; i++)
        points[i] = is_box ? mul(to_dvec3(desc->half_extents),
                                 (dvec3){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1})
                           : to_dvec3(desc->points[i]);
    return su_build_hull_or_box(&(hull_builder){.memory = scratch}, points, count, convex);
}

sunder_result su_add_deformer_piece(sunder_context *context, arena *memory, deformer_shape *shape,
                                    const sunder_shape_desc *desc, const transform *placement)
{
    box bounds;
    TRY(su_compute_shape_bounds(context, desc, &bounds));
    convex_piece piece = {shape->points.count, .first_feature = shape->features.count};
    hull convex = {.vertex_count = desc->kind == SUNDER_SHAPE_CAPSULE ? 2 : 1};
    if (desc->kind == SUNDER_SHAPE_SPHERE || desc->kind == SUNDER_SHAPE_CAPSULE) {
        piece.radius = clamp_to_float(desc->radius * placement->scale);
        convex.vertices[0].y = desc->kind == SUNDER_SHAPE_CAPSULE ? desc->half_extents.y : 0;
        convex.vertices[1].y = -convex.vertices[0].y;
    } else {
        arena scratch = arena_like(memory);
        TRY(release_after(&scratch, build_shape_hull(&scratch, desc, &convex)));
        TRY(add_hull_features(memory, shape, &convex, &piece));
    }
    for (; piece.point_count < convex.vertex_count; piece.point_count++)
        TRY(PUSH(memory, &shape->points,
                 to_vec3(transform_point(placement, to_dvec3(convex.vertices[piece.point_count])))));
    return PUSH(memory, &shape->pieces, piece);
}

void su_measure_deformer_shape(deformer_shape *shape)
{
    double padding = 0, max_radius = 0;
    shape->bounds = shape->points.count ? empty_box() : (box){{0, 0, 0}, {0, 0, 0}};
    for (uint32_t i = 0; i < shape->points.count; i++) {
        shape->bounds = box_including(shape->bounds, to_dvec3(shape->points.items[i]));
        max_radius = maximum(max_radius, length_squared(to_dvec3(shape->points.items[i])));
    }
    for (uint32_t i = 0; i < shape->pieces.count; i++)
        padding = maximum(padding, shape->pieces.items[i].radius);
    shape->bounds = box_expand(shape->bounds, padding);
    shape->max_radius = sqrt(max_radius);
}
