// What the wall examples share: an error check, and a wall from plain arrays.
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

#endif
