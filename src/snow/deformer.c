// Makes deformers of shapes, meshes and depth images.
#include "snow/deformer.h"

#include "base/mesh.h"

#define MAX_DEPTH_IMAGE_SIDE 4096

// In metres. This keeps a deformer's points within a float's range on the surface with the smallest texels.
#define MAX_POINT_DISTANCE 1e9

sunder_deformer_desc sunder_deformer_desc_default(void)
{
    return (sunder_deformer_desc){.strength = 1, .teleport_distance = 10};
}

sunder_deformer *su_new_deformer(const arena *like)
{
    sunder_deformer *created = su_create(like, sizeof *created);
    if (created)
        created->desc = sunder_deformer_desc_default();
    return created;
}

void sunder_deformer_destroy(sunder_deformer *deformer)
{
    if (deformer)
        su_release(&deformer->memory);
}

static sunder_result read_point(sunder_context *context, const sunder_deformer *deformer, uint32_t mesh,
                                sunder_view view, uint32_t vertex, sunder_vec3 *point)
{
    float position[3];
    view.stride = view.stride ? view.stride : sizeof position;
    read_view(view, vertex, position, 3);
    dvec3 transformed = affine_point(&deformer->source_meshes.items[mesh].placement, load3(position));
    REQUIRE(context, length(transformed) <= MAX_POINT_DISTANCE,
            "mesh %u: the position of vertex %u is not finite, or over 1e9", mesh, vertex);
    *point = to_vec3(transformed);
    return SUNDER_OK;
}

static sunder_result add_deformer_mesh(sunder_context *context, sunder_deformer *deformer, uint32_t index)
{
    sunder_mesh mesh;
    uint32_t attributes, *point_indices;
    deformer_shape *shape = &deformer->shape;
    TRY(su_check_mesh(context, deformer->desc.meshes, index, &mesh, &attributes));
    TRY(PUSH(&deformer->memory, &deformer->source_meshes,
             (source_mesh){affine_from_doubles(mesh.transform), 0}));
    TRY(ALLOCATE_NONE(&deformer->memory, point_indices, mesh.vertex_count));
    for (uint32_t i = 0; i < mesh.index_count; i++) {
        uint32_t vertex = read_index(&mesh, i);
        if (point_indices[vertex] == NONE) {
            sunder_vec3 point;
            point_indices[vertex] = shape->points.count;
            TRY(read_point(context, deformer, index, mesh.positions, vertex, &point));
            TRY(PUSH(&deformer->memory, &shape->points, point));
            TRY(PUSH(&deformer->memory, &deformer->sources, vertex));
        }
        TRY(PUSH(&deformer->memory, &shape->triangles, point_indices[vertex]));
    }
    su_free(&deformer->memory, point_indices);
    deformer->source_meshes.items[index].end = shape->points.count;
    return SUNDER_OK;
}

// Makes a point of each pixel, and two triangles of each four. A triangle with an empty pixel is left out.
static void triangulate_depth_image(sunder_deformer *deformer, const float *depths)
{
    uint32_t columns = deformer->desc.depth_columns, rows = deformer->desc.depth_rows;
    deformer_shape *shape = &deformer->shape;
    shape->triangles.count = 0;
    for (uint32_t i = 0; i < columns * rows; i++) {
        uint32_t column = i % columns, row = i / columns;
        dvec3 pixel = {column - (columns - 1) / 2.0, 0, row - (rows - 1) / 2.0};
        shape->points.items[i] = to_vec3(scale(pixel, deformer->desc.depth_spacing));
        shape->points.items[i].y = fabsf(depths[i]) <= MAX_POINT_DISTANCE ? depths[i] : 0;
        for (uint32_t half = 0; column && row && half < 2; half++) {
            const uint32_t corners[3] = {i - columns - 1, half ? i - 1 : i - columns, i};
            if (length((dvec3){depths[corners[0]], depths[corners[1]], depths[corners[2]]}) <=
                MAX_POINT_DISTANCE) {
                memcpy(shape->triangles.items + shape->triangles.count, corners, sizeof corners);
                shape->triangles.count += 3;
            }
        }
    }
}

static sunder_result add_depth_image(sunder_context *context, sunder_deformer *deformer)
{
    uint32_t columns = deformer->desc.depth_columns, rows = deformer->desc.depth_rows;
    REQUIRE(context, min_u32(columns, rows) >= 2 && max_u32(columns, rows) <= MAX_DEPTH_IMAGE_SIDE,
            "the depth image is %u by %u; each must be from 2 to %d", columns, rows, MAX_DEPTH_IMAGE_SIDE);
    REQUIRE(context, deformer->desc.depth_spacing > 0 && deformer->desc.depth_spacing <= 1e3,
            "depth_spacing is %g; it must be above 0, and at most 1000", deformer->desc.depth_spacing);
    TRY(RESIZE(&deformer->memory, &deformer->shape.points, columns * rows));
    TRY(RESERVE(&deformer->memory, &deformer->shape.triangles, 6 * columns * rows));
    triangulate_depth_image(deformer, deformer->desc.depths);
    return SUNDER_OK;
}

static sunder_result build_deformer(sunder_context *context, sunder_deformer *deformer)
{
    const sunder_deformer_desc *desc = &deformer->desc;
    REQUIRE(context, !!desc->shape + (desc->meshes && desc->mesh_count) + !!desc->depths == 1,
            "a deformer needs one of shape, meshes and depths");
    REQUIRE(context, desc->strength >= 0 && desc->strength <= 1, "strength is %g; it must be from 0 to 1",
            desc->strength);
    REQUIRE(context, desc->softness >= 0 && desc->softness <= 1e3,
            "softness is %g; it must be from 0 to 1000", desc->softness);
    REQUIRE(context, desc->trace_length >= 0 && desc->teleport_distance >= 0,
            "trace_length and teleport_distance must not be negative");
    REQUIRE(context, desc->figure_height >= 0 && desc->figure_height <= MAX_POINT_DISTANCE,
            "figure_height is %g; it must be from 0 to 1e9", desc->figure_height);
    if (desc->shape) {
        TRY(su_add_deformer_piece(context, &deformer->memory, &deformer->shape, desc->shape,
                                  &(transform){{0, 0, 0}, QUAT_IDENTITY, 1}));
    } else if (desc->depths) {
        TRY(add_depth_image(context, deformer));
    } else {
        for (uint32_t i = 0; i < desc->mesh_count; i++)
            TRY(add_deformer_mesh(context, deformer, i));
        REQUIRE(context, deformer->shape.triangles.count, "the meshes have no triangles");
        TRY(ALLOCATE(&deformer->memory, deformer->previous_points, deformer->shape.points.count));
    }
    if (desc->figure_height > 0)
        TRY(ALLOCATE_ZERO(&deformer->memory, deformer->swings, deformer->shape.points.count));
    su_measure_deformer_shape(&deformer->shape);
    REQUIRE(context, box_max_extent(deformer->shape.bounds) <= 2 * MAX_POINT_DISTANCE,
            "the shape is over 1e9 m in size");
    return SUNDER_OK;
}

sunder_result sunder_deformer_create(sunder_context *context, const sunder_deformer_desc *desc,
                                     sunder_deformer **deformer)
{
    REQUIRE_ARGUMENTS(context, context && desc && deformer);
    sunder_deformer *created;
    TRY(end_call(context, CREATE(context, created)));
    created->desc = *desc;
    sunder_result result = build_deformer(context, created);
    if (result == SUNDER_OK)
        *deformer = created;
    else
        sunder_deformer_destroy(created);
    return end_call(context, result);
}

// Reads the shape's points from the caller's views. If `points` is NULL, it only validates them.
static sunder_result read_positions(sunder_context *context, const sunder_deformer *deformer,
                                    const sunder_view *positions, sunder_vec3 *points)
{
    sunder_vec3 discarded;
    for (uint32_t mesh = 0, i = 0; mesh < deformer->source_meshes.count; mesh++) {
        for (; i < deformer->source_meshes.items[mesh].end; i++) {
            REQUIRE(context, positions[mesh].data, "mesh %u: positions.data is NULL", mesh);
            TRY(read_point(context, deformer, mesh, positions[mesh], deformer->sources.items[i],
                           points ? &points[i] : &discarded));
        }
    }
    return SUNDER_OK;
}

sunder_result sunder_deformer_set_positions(sunder_context *context, sunder_deformer *deformer,
                                            const sunder_view *positions)
{
    REQUIRE_ARGUMENTS(context, deformer && positions);
    REQUIRE(context, deformer->source_meshes.count, "the deformer was not made of meshes");
    deformer_shape *shape = &deformer->shape;
    TRY(read_positions(context, deformer, positions,
                       deformer->points_changed ? NULL : deformer->previous_points));
    if (deformer->points_changed) {
        TRY(read_positions(context, deformer, positions, shape->points.items));
    } else {
        SWAP(sunder_vec3 *, deformer->previous_points, shape->points.items);
        deformer->previous_bounds = shape->bounds;
    }
    double furthest = 0;
    for (uint32_t i = 0; i < shape->points.count; i++)
        furthest = maximum(furthest, distance_squared(to_dvec3(shape->points.items[i]),
                                                      to_dvec3(deformer->previous_points[i])));
    deformer->max_point_motion = sqrt(furthest);
    deformer->points_changed = true;
    su_measure_deformer_shape(shape);
    return SUNDER_OK;
}

sunder_result sunder_deformer_set_depths(sunder_context *context, sunder_deformer *deformer,
                                         const float *depths)
{
    REQUIRE_ARGUMENTS(context, deformer && depths);
    REQUIRE(context, deformer->desc.depths, "the deformer was not made of a depth image");
    triangulate_depth_image(deformer, depths);
    su_measure_deformer_shape(&deformer->shape);
    deformer->pressed_at = 0;
    return SUNDER_OK;
}
