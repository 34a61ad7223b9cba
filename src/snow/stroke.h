// A stroke is a piece of a deformer's path over one surface, short enough to dig and deposit in one step.
#pragma once

#include "snow/deformer.h"
#include "snow/surface_group.h"

// The ceiling is drawn up to this many snow depths, since a rim's height depends on the room under it.
#define HEADROOM 1.4f

// Sliding material stops at this fraction of the talus slope, as sand does. That also ends slumping sooner.
#define SETTLED_SLOPE_FRACTION 0.93f

// A granular material, whose talus is below this slope, takes a print with walls of this slope. The walls
// slump once the deformer no longer holds them.
#define MIN_WALL_SLOPE 3

static inline bool is_granular(const sunder_surface *surface)
{
    return surface->talus < MIN_WALL_SLOPE;
}

// A deformer holds the texels where it is below the untouched level, and releases those where it is below
// this height. That is a few more, since a sweep may miss the start of a rotation by a texel.
static inline float release_height(const sunder_surface *surface)
{
    return surface->depth + 1.5f * MIN_WALL_SLOPE;
}

// Sums over the texels in contact: moments of the snow's supporting force about the deformer's origin.
typedef struct contact_sums {
    const sunder_surface *surface; // The last surface touched.
    double volume, overlap;
    double area, sinkage, force;
    dvec3 arm, normal;
    tensor spread;
} contact_sums;

typedef enum stroke_kind {
    STROKE_PRESS,
    STROKE_PROBE,
    STROKE_RELEASE, // Releases the texels that the deformer holds.
    STROKE_LIFT     // Releases them, and lets the material slump.
} stroke_kind;

// All of a stroke is in the surface's space.
typedef struct snow_stroke {
    stroke_kind kind;
    sunder_surface *surface;
    const sunder_deformer *deformer;
    transform ends[2];
    double blends[2]; // At each end: 0 for the deformer's previous points, 1 for its current ones.
    box bounds;
    int32_t rim; // The rim's width in texels, or 0 if all the snow compacts.
    float wall_slope;
    contact_sums *sums; // Or NULL.
} snow_stroke;

// These two apply a stroke to the snow's current group: to terrains on one grid, or to any other.
sunder_result su_press_terrain(const snow_stroke *stroke);
sunder_result su_press_mesh(const snow_stroke *stroke);

// Sets up a window of whole blocks that covers `wanted`, with no ceiling. Its arrays are stored in `cells`.
sunder_result su_open_window(sunder_snow *snow, float_array *cells, rect wanted, snow_window *window);

// Fills in a sweep with the deformer's points at both ends of the stroke. `to_window` maps from the surface's
// space. The points are valid until the next call.
sunder_result su_transform_shape(const snow_stroke *stroke, affine to_window, shape_sweep *sweep);

// A deformer's top is rasterised only if it reaches more than this many texels below the ground.
#define MIN_BURIED_DEPTH 2

// Writes to `displaced` the height of the deformer's top or, over the sloped walls, of its silhouette. Call
// it after su_rasterize_sweep().
void su_rasterize_top(const snow_stroke *stroke, shape_sweep sweep, const snow_window *window, rect part);

// Returns the lowest ceiling allowed where the deformer's top is `buried` texels below the ground. This keeps
// a deformer that passes underneath from digging.
static inline float buried_ceiling(const snow_stroke *stroke, float buried)
{
    return (float)minimum(buried * maximum(stroke->surface->depth, 1), SNOW_INFINITY);
}

// Snow that does not fit under the ceiling is spread again, this often at most, until this fraction is left.
#define MAX_DEPOSIT_ROUNDS 12
#define DEPOSIT_TOLERANCE 1e-4f

// Blurs `displaced` in these rows out to the rim's width, with a bias in the direction of motion.
void su_blur_displaced(const snow_stroke *stroke, const snow_window *window, const matrix *to_window,
                       int32_t first_row, int32_t row_count);

// Returns the largest height difference between adjacent texels that does not slump.
static inline float max_stable_step(const sunder_surface *surface)
{
    return 1.05f * surface->talus + 2 * surface->tiles.step;
}

// Whether any two adjacent cells differ by more than that.
bool su_is_too_steep(const sunder_surface *surface, const snow_window *window);

// Slumps the cells where `displaced` is 1 until their slopes are stable. Returns whether any snow moved.
bool su_slump(const sunder_surface *surface, const snow_window *window);

// Whether the deformer touches the snow in a cell, to within a hundredth of a texel.
static inline bool is_touched(float level, float ceiling)
{
    return ceiling <= level + 0.01f;
}

// Adds a touched texel to the stroke's sums. `ground` is in metres from the deformer's origin.
void su_add_contact_texel(const snow_stroke *stroke, const sunder_surface *surface, float level,
                          float ceiling, double area, dvec3 ground, dvec3 normal);

// Raises a ceiling so that the print has only the deformer's `strength` times its full depth.
static inline float apply_strength(const snow_stroke *stroke, float ceiling)
{
    float depth = stroke->surface->depth;
    return ceiling < depth
               ? depth - (depth - (float)maximum(ceiling, 0)) * (float)stroke->deformer->desc.strength
               : ceiling;
}

// Whether untouched snow at this distance below the deformer's origin is within its `trace_length`.
static inline bool is_in_trace_range(const snow_stroke *stroke, double distance)
{
    return stroke->deformer->desc.trace_length == 0 || distance <= stroke->deformer->desc.trace_length;
}
