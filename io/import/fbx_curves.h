// FBX's animation curves: one number over time.
#pragma once

#include "import/fbx_objects.h"

// Indices for the two sides of a key or a curve.
enum {
    BEFORE,
    AFTER
};

typedef struct fbx_key {
    double time, value; // In seconds, and in the property's unit.
    double slopes[2];   // Of its tangents.
    double weights[2];  // The share of the time to the neighbouring key that each tangent spans.
    uint32_t flags;
} fbx_key;

typedef struct fbx_curve {
    fbx_key *keys;
    size_t key_count;
    struct {
        int64_t mode; // A letter: Constant, Keep the slope, Repeat, Mirror, or repeat and Add up.
        double cycles;
    } extrapolation[2];
} fbx_curve;

// Sets an animation curve's `curve`, unless it has no keys.
sunder_result sio_read_fbx_curve(loader *load, fbx_object *object, double ticks_per_second);

double sio_evaluate_fbx_curve(const fbx_curve *curve, double time);

// Whether the curve jumps beside a key, on the side `side`.
bool sio_fbx_curve_jumps(const fbx_curve *curve, size_t key, int side);
