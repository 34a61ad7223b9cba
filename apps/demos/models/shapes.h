// Models made by code, for the demo and the tests.
#ifndef SUNDER_APPS_DEMOS_MODELS_SHAPES_H
#define SUNDER_APPS_DEMOS_MODELS_SHAPES_H

#include <sunder/mesh.h>

typedef struct shape_vertex {
    sunder_vec3 position, normal;
    float uv[2], color[4];
} shape_vertex;

// Separate triangles, three vertices each. A zeroed shape is empty. Running out of memory ends the program.
typedef struct shape {
    shape_vertex *vertices;
    uint32_t count, capacity;
    float paint[4]; // The colour of what is added next. While its alpha is 0, the mesh has no colours.
} shape;

void shape_free(shape *model);

// A view of it, valid until it next changes.
sunder_mesh shape_mesh(const shape *model);

// Flat, and counter-clockwise from the front.
void shape_add_triangle(shape *model, sunder_vec3 a, sunder_vec3 b, sunder_vec3 c);
void shape_add_quad(shape *model, sunder_vec3 a, sunder_vec3 b, sunder_vec3 c, sunder_vec3 d);

// Twelve triangles, two for each side in the order left, right, bottom, top, back, front.
void shape_add_box(shape *model, sunder_vec3 min, sunder_vec3 max);

void shape_add_colored_box(shape *model, const float color[4], sunder_vec3 min, sunder_vec3 max);
// A box whose edges are cut back by `bevel`, and have the colour of `edge_paint`.
void shape_add_block(shape *model, sunder_vec3 min, sunder_vec3 max, float bevel, const float edge_paint[4]);

// A smooth ring lying flat, with `segments` around it and half as many around its tube.
void shape_add_torus(shape *model, sunder_vec3 centre, float radius, float tube_radius, uint32_t segments);

void shape_add_sphere(shape *model, sunder_vec3 centre, float radius, uint32_t segments);

// Where a turned shape's outline passes, and the colour of the band that follows.
typedef struct contour {
    float radius, height;
    const float *paint;
    const float *teeth; // Another paint, which reaches up into that band in a zigzag; or NULL.
} contour;

// Turns an outline that runs upwards about the Y axis of `placed`, in flat facets. Every other corner is
// drawn in by the share `fluting`. It is closed if the outline begins and ends on the axis.
void shape_add_turned(shape *model, sunder_transform placed, const contour *outline, uint32_t count,
                      uint32_t segments, float fluting);

// Storeys of 3 m on a plan of 12 by 8 m from the origin on: slabs, pillars, and end walls with a doorway.
void shape_add_building(shape *model, uint32_t storeys);

#endif
