// The shape of a deformer, and the rasteriser that draws its underside into a window's ceiling.
#pragma once

#include "base/transform.h"
#include "geometry/hull.h"
#include "snow/kernels.h"

// A face or an edge of a hull. A face has three corners, counter-clockwise from outside. An edge has its two
// ends, and then the opposite corners of its two faces.
typedef struct hull_feature {
    uint8_t corners[4];
} hull_feature;

// A convex hull. With a radius, it is a sphere around one point or a capsule around two.
typedef struct convex_piece {
    uint32_t first_point, point_count;
    uint32_t first_feature, face_count, edge_count; // The faces come first.
    float radius;
} convex_piece;

typedef ARRAY(sunder_vec3) vec3_array;

typedef struct deformer_shape {
    vec3_array points;
    ARRAY(convex_piece) pieces;
    ARRAY(hull_feature) features;
    index_array triangles; // Three points for each. They need not form a closed mesh.
    box bounds;
    double max_radius; // The largest distance of a point from the origin, not counting radii.
} deformer_shape;

// Validates a collision shape, and adds it to `shape` as a convex piece.
sunder_result su_add_deformer_piece(sunder_context *context, arena *memory, deformer_shape *shape,
                                    const sunder_shape_desc *desc, const transform *placement);

// Updates the shape's `bounds` and `max_radius` from its points.
void su_measure_deformer_shape(deformer_shape *shape);

// A shape whose points move in straight lines, in the coordinates of a window.
typedef struct shape_sweep {
    const deformer_shape *shape;
    const sunder_vec3 *from, *to; // Its points at each end, relative to the texel (`x`, `y`).
    int32_t x, y;
    float scale;      // Of its radii.
    float wall_slope; // The steepest slope that a wall of its print may have.
    float top;        // The shape is ignored above this height.
    float wall_width; // The widest that a sloped wall needs to be.
    bool is_mirrored; // Its faces run clockwise.
} shape_sweep;

// Returns the texels where the sweep reaches below `top`. `highest` gets the height of its highest point.
rect su_sweep_footprint(const shape_sweep *sweep, float *highest);

// Lowers a window's ceiling to the sweep's underside, at least where `part` and the footprint overlap.
void su_rasterize_sweep(const snow_kernels *kernels, const shape_sweep *sweep, const snow_window *window,
                        rect part);
