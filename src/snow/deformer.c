// Makes deformers of shapes, meshes and depth images.
#include "snow/deformer.h"

#include "base/mesh.h"

#define MOST_PIXELS 4096 // Each way.

// In metres. This keeps its points within a float's range on the finest surface.
#define FURTHEST_POINT 1e9

sunder_deformer_desc sunder_deformer_desc_default(void)
{
    return (sunder_deformer_desc){.strength = 1, .teleport_distance = 10};
}

sunder_deformer *su_new_deformer(const arena *like)
{
    sunder_deformer *made = su_create(like, sizeof *made);
    if (made)
        made->desc = sunder_deformer_desc_default();
    return made;
}

void sunder_deformer_destroy(sunder_deformer *deformer)
{
    if (deformer)
        su_release(&deformer->memory);
}

static sunder_result read_point(sunder_context *context, const sunder_deformer *own, uint32_t mesh,
                                sunder_view view, uint32_t vertex, sunder_vec3 *point)
{
    float position[3];
    view.stride = view.stride ? view.stride : sizeof position;
    read_view(view, vertex, position, 3);
    dvec3 placed = affine_point(&own->donors.items[mesh].placed, load3(position));
    REQUIRE(context, length(placed) <= FURTHEST_POINT,
            "mesh %u: the position of vertex %u is not finite, or over 1e9", mesh, vertex);
    *point = to_vec3(placed);
    return SUNDER_OK;
}

static sunder_result add_mesh(sunder_context *context, sunder_deformer *own, uint32_t index)
{
    sunder_mesh mesh;
    uint32_t attributes, *places;
    mould *shape = &own->shape;
    TRY(su_check_mesh(context, own->desc.meshes, index, &mesh, &attributes));
    TRY(PUSH(&own->memory, &own->donors, (donor){affine_from_doubles(mesh.transform), 0}));
    TRY(ALLOCATE_NONE(&own->memory, places, mesh.vertex_count));
    for (uint32_t i = 0; i < mesh.index_count; i++) {
        uint32_t vertex = read_index(&mesh, i);
        if (places[vertex] == NONE) {
            sunder_vec3 point;
            places[vertex] = shape->points.count;
            TRY(read_point(context, own, index, mesh.positions, vertex, &point));
            TRY(PUSH(&own->memory, &shape->points, point));
            TRY(PUSH(&own->memory, &own->sources, vertex));
        }
        TRY(PUSH(&own->memory, &shape->triangles, places[vertex]));
    }
    su_free(&own->memory, places);
    own->donors.items[index].end = shape->points.count;
    return SUNDER_OK;
}

// Two triangles join each four pixels, where they see something.
static void read_image(sunder_deformer *own, const float *depths)
{
    uint32_t columns = own->desc.depth_columns, rows = own->desc.depth_rows;
    mould *shape = &own->shape;
    shape->triangles.count = 0;
    for (uint32_t i = 0; i < columns * rows; i++) {
        uint32_t column = i % columns, row = i / columns;
        shape->points.items[i] = to_vec3((dvec3){(column - (columns - 1) / 2.0) * own->desc.depth_spacing,
                                                 fabsf(depths[i]) <= FURTHEST_POINT ? depths[i] : 0,
                                                 (row - (rows - 1) / 2.0) * own->desc.depth_spacing});
        for (uint32_t half = 0; column && row && half < 2; half++) {
            const uint32_t corners[3] = {i - columns - 1, half ? i - 1 : i - columns, i};
            if (length((dvec3){depths[corners[0]], depths[corners[1]], depths[corners[2]]}) <=
                FURTHEST_POINT) {
                memcpy(shape->triangles.items + shape->triangles.count, corners, sizeof corners);
                shape->triangles.count += 3;
            }
        }
    }
}

static sunder_result add_image(sunder_context *context, sunder_deformer *own)
{
    uint32_t columns = own->desc.depth_columns, rows = own->desc.depth_rows;
    REQUIRE(context, min_u32(columns, rows) >= 2 && max_u32(columns, rows) <= MOST_PIXELS,
            "the depth image is %u by %u; each must be from 2 to %d", columns, rows, MOST_PIXELS);
    REQUIRE(context, own->desc.depth_spacing > 0 && own->desc.depth_spacing <= 1e3,
            "depth_spacing is %g; it must be above 0, and at most 1000", own->desc.depth_spacing);
    TRY(RESIZE(&own->memory, &own->shape.points, columns * rows));
    TRY(RESERVE(&own->memory, &own->shape.triangles, 6 * columns * rows));
    read_image(own, own->desc.depths);
    return SUNDER_OK;
}

static sunder_result build_deformer(sunder_context *context, sunder_deformer *own,
                                    const sunder_deformer_desc *given)
{
    const sunder_deformer_desc *desc = &own->desc;
    if (given)
        own->desc = *given;
    REQUIRE(context, !!desc->shape + (desc->meshes && desc->mesh_count) + !!desc->depths == 1,
            "a deformer needs one of shape, meshes and depths");
    REQUIRE(context, desc->strength >= 0 && desc->strength <= 1, "strength is %g; it must be from 0 to 1",
            desc->strength);
    REQUIRE(context, desc->softness >= 0 && desc->softness <= 1e3,
            "softness is %g; it must be from 0 to 1000", desc->softness);
    REQUIRE(context, desc->trace_length >= 0 && desc->teleport_distance >= 0,
            "trace_length and teleport_distance must not be negative");
    if (desc->shape) {
        sunder_shape_desc shape = desc->shape ? *desc->shape : sunder_shape_desc_default();
        TRY(su_add_shape(context, &own->memory, &own->shape, &shape,
                         &(transform){{0, 0, 0}, QUAT_IDENTITY, 1}));
    } else if (desc->depths) {
        TRY(add_image(context, own));
    } else {
        for (uint32_t i = 0; i < desc->mesh_count; i++)
            TRY(add_mesh(context, own, i));
        REQUIRE(context, own->shape.triangles.count, "the meshes have no triangles");
        TRY(ALLOCATE(&own->memory, own->earlier, own->shape.points.count));
    }
    su_measure_mould(&own->shape);
    REQUIRE(context, box_max_extent(own->shape.bounds) <= 2 * FURTHEST_POINT,
            "the shape is over 1e9 m in size");
    return SUNDER_OK;
}

sunder_result sunder_deformer_create(sunder_context *context, const sunder_deformer_desc *desc,
                                     sunder_deformer **deformer)
{
    REQUIRE(context, context && desc && deformer, "sunder_deformer_create: an argument is NULL");
    sunder_deformer *made = su_new_deformer(&context->memory);
    sunder_result result = made ? build_deformer(context, made, desc) : SUNDER_OUT_OF_MEMORY;
    if (result == SUNDER_OK)
        *deformer = made;
    else
        sunder_deformer_destroy(made);
    return end_call(context, result);
}

// With NULL for `points` it only checks them.
static sunder_result read_positions(sunder_context *context, const sunder_deformer *own,
                                    const sunder_view *positions, sunder_vec3 *points)
{
    sunder_vec3 unkept;
    for (uint32_t mesh = 0, i = 0; mesh < own->donors.count; mesh++) {
        for (; i < own->donors.items[mesh].end; i++) {
            REQUIRE(context, positions[mesh].data, "mesh %u: positions.data is NULL", mesh);
            TRY(read_point(context, own, mesh, positions[mesh], own->sources.items[i],
                           points ? &points[i] : &unkept));
        }
    }
    return SUNDER_OK;
}

sunder_result sunder_deformer_set_positions(sunder_context *context, sunder_deformer *deformer,
                                            const sunder_view *positions)
{
    REQUIRE(context, deformer && positions, "sunder_deformer_set_positions: an argument is NULL");
    REQUIRE(context, deformer->donors.count, "the deformer was not made of meshes");
    mould *shape = &deformer->shape;
    TRY(read_positions(context, deformer, positions, deformer->reshaped ? NULL : deformer->earlier));
    if (deformer->reshaped) {
        TRY(read_positions(context, deformer, positions, shape->points.items));
    } else {
        SWAP(sunder_vec3 *, deformer->earlier, shape->points.items);
        deformer->earlier_bounds = shape->bounds;
    }
    double furthest = 0;
    for (uint32_t i = 0; i < shape->points.count; i++)
        furthest = maximum(
            furthest, distance_squared(to_dvec3(shape->points.items[i]), to_dvec3(deformer->earlier[i])));
    deformer->travel = sqrt(furthest);
    deformer->reshaped = true;
    su_measure_mould(shape);
    return SUNDER_OK;
}

sunder_result sunder_deformer_set_depths(sunder_context *context, sunder_deformer *deformer,
                                         const float *depths)
{
    REQUIRE(context, deformer && depths, "sunder_deformer_set_depths: an argument is NULL");
    REQUIRE(context, deformer->desc.depths, "the deformer was not made of a depth image");
    read_image(deformer, depths);
    su_measure_mould(&deformer->shape);
    deformer->pressed = 0;
    return SUNDER_OK;
}
