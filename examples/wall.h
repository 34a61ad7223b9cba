// What the wall examples share: an error check, a wall from plain arrays, the ground and a cannon.
#ifndef EXAMPLES_WALL_H
#define EXAMPLES_WALL_H

#include <sunder/sunder.h>

#include <stdio.h>
#include <stdlib.h>

static inline void check(sunder_context *context, sunder_result result)
{
    if (result != SUNDER_OK) {
        fprintf(stderr, "%s\n", sunder_error_message(context));
        exit(1);
    }
}

// Concrete, 4 m wide and 3 m high.
static inline sunder_breakable *fracture_wall(sunder_context *context, uint32_t chunk_count)
{
    static const float POSITIONS[8][3] = {{0, 0, 0},    {4, 0, 0},    {0, 3, 0},    {4, 3, 0},
                                          {0, 0, 0.3f}, {4, 0, 0.3f}, {0, 3, 0.3f}, {4, 3, 0.3f}};
    static const uint32_t INDICES[36] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                         2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    sunder_mesh mesh = sunder_mesh_default();
    mesh.positions.data = POSITIONS;
    mesh.vertex_count = 8;
    mesh.indices = INDICES;
    mesh.index_count = 36;

    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = chunk_count;
    desc.anchors = SUNDER_ANCHOR_BOTTOM;
    sunder_breakable *wall = NULL;
    check(context, sunder_fracture(context, &mesh, 1, &desc, &wall));
    return wall;
}

static inline void add_ground(sunder_context *context, sunder_world *world)
{
    sunder_shape_desc slab = sunder_shape_desc_default();
    slab.kind = SUNDER_SHAPE_BOX;
    slab.half_extents = (sunder_vec3){50, 1, 50};
    sunder_prop_desc prop = sunder_prop_desc_default();
    prop.shape = &slab;
    prop.motion = SUNDER_MOTION_STATIC;
    prop.transform = sunder_transform_at(0, -1, 0);
    check(context, sunder_world_add_prop(context, world, &prop, NULL));
}

static inline void shoot(sunder_context *context, sunder_world *world, double x, double y)
{
    sunder_shape_desc ball = sunder_shape_desc_default();
    ball.kind = SUNDER_SHAPE_SPHERE;
    ball.radius = 0.15f;
    sunder_prop_desc prop = sunder_prop_desc_default();
    prop.shape = &ball;
    prop.transform = sunder_transform_at(x, y, 5);
    prop.velocity.z = -80;
    prop.mass = 110;
    check(context, sunder_world_add_prop(context, world, &prop, NULL));
}

#endif
