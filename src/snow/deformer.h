// The internals of a deformer.
#pragma once

#include "math/affine.h"
#include "snow/deformer_shape.h"

// One of the meshes that a deformer was made of.
typedef struct source_mesh {
    affine placement;
    uint32_t end; // The index after its last point in the shape.
} source_mesh;

struct sunder_deformer {
    arena memory;
    sunder_deformer_desc desc;
    deformer_shape shape;
    ARRAY(source_mesh) source_meshes;
    index_array sources; // For each point, its vertex in its mesh.

    // Whether new points were set since the last press. If so, `previous_points` holds the points of that
    // press. Otherwise it is the buffer for the next ones.
    bool points_changed;
    sunder_vec3 *previous_points;
    box previous_bounds;
    double max_point_motion; // The furthest that a point has moved since that press.

    // Of a figure, and otherwise NULL. For each point, from 0 where it is planted to 1 where it swings.
    float *swings;
    uint32_t presses_in_pose;

    bool is_placed;
    transform pose;
    dvec3 origin;        // To which `pose` is relative.
    uint64_t pressed_at; // The snow's clock at the last press.
};

// Creates a deformer with an empty shape, or NULL without memory. Add its pieces, and then measure it.
sunder_deformer *su_new_deformer(const arena *like);

// Makes a deformer's `pose` relative to the snow's present origin.
void su_rebase_deformer(const sunder_snow *snow, sunder_deformer *deformer);
