// Generates simple triangle meshes, for the scenes, benchmarks and tests.
#pragma once

#include <sunder/fracture.h>

typedef struct shape_vertex {
    sunder_vec3 position, normal;
    float uv[2], color[4];
} shape_vertex;

// Separate triangles, three vertices each. A zeroed shape is empty. Running out of memory ends the program.
typedef struct shape {
    shape_vertex *vertices;
    uint32_t count, capacity;
    float color[4]; // The colour of what is added next. While its alpha is 0, the mesh has no colours.
} shape;

void shape_free(shape *model);

// Returns a mesh that points into the shape. Valid until the shape next changes.
sunder_mesh shape_mesh(const shape *model);

// Fractures the shape, and frees it. `name` is that of its render material. `material` may be NULL.
sunder_result shape_fracture(sunder_context *context, shape *model, const char *name,
                             const sunder_material *material, sunder_fracture_desc desc,
                             sunder_breakable **breakable);

// Returns the default desc with this many chunks, and these sunder_anchor bits.
sunder_fracture_desc fracture_desc_with(uint32_t chunk_count, uint32_t anchors);

// Adds a flat-shaded triangle, counter-clockwise from the front.
void shape_add_triangle(shape *model, sunder_vec3 a, sunder_vec3 b, sunder_vec3 c);
void shape_add_quad(shape *model, sunder_vec3 a, sunder_vec3 b, sunder_vec3 c, sunder_vec3 d);

// Adds twelve triangles, two for each side in the order left, right, bottom, top, back, front.
void shape_add_box(shape *model, sunder_vec3 min, sunder_vec3 max);

void shape_add_colored_box(shape *model, const float color[4], sunder_vec3 min, sunder_vec3 max);
// Adds a box whose edges are cut back by `bevel`, and have the colour `edge_color`.
void shape_add_block(shape *model, sunder_vec3 min, sunder_vec3 max, float bevel, const float edge_color[4]);

// Adds a smooth torus about the Y axis, with `segments` around it and half as many around its tube. `tube`
// is the tube's radius. With a `radius` of 0 it is a sphere.
void shape_add_torus(shape *model, sunder_vec3 centre, float radius, float tube, uint32_t segments);
void shape_add_sphere(shape *model, sunder_vec3 centre, float radius, uint32_t segments);

// A point of the profile of a surface of revolution, and the colour of the band above it.
typedef struct profile_point {
    float radius, height;
    const float *color;
    const float *zigzag_color; // A second colour, which reaches up into the band in a zigzag; or NULL.
} profile_point;

// Revolves a profile that runs upwards about the Y axis of `placement`, in flat facets. Every other corner is
// moved inwards by the fraction `fluting`. The result is closed if the profile begins and ends on the axis.
void shape_add_lathe(shape *model, sunder_transform placement, const profile_point *profile, uint32_t count,
                     uint32_t segments, float fluting);

// Adds 3 m storeys, 12 by 8 m from the origin on, with slabs, pillars, and end walls with a doorway.
void shape_add_building(shape *model, uint32_t storeys);
