// A stroke is a stretch of a deformer's path over one surface, short enough to dig and heap in one go.
#ifndef SUNDER_SNOW_STROKE_H
#define SUNDER_SNOW_STROKE_H

#include "snow/deformer.h"
#include "snow/quilt.h"

// The ceiling matters up to this many depths, since a rim rises with the room below it.
#define HEADROOM 1.4f

// What slides comes to rest at this share of the talus, as sand does. That also cuts short the last creeping.
#define AT_REST 0.93f

// Loose material takes a print with walls this steep, which slump once the deformer no longer holds them.
#define LEAST_SKIRT 3

static inline bool is_loose(const sunder_surface *own)
{
    return own->talus < LEAST_SKIRT;
}

// A deformer holds the texels where it is below the untouched level. It lets go of a few more, since a sweep
// may miss the start of a turn by a texel.
static inline float letting_go_height(const sunder_surface *own)
{
    return own->depth + 1.5f * LEAST_SKIRT;
}

// Moments of the force with which the snow bears, about the deformer's origin.
typedef struct bearing {
    const sunder_surface *surface; // The last that it met.
    double volume, overlap;
    double area, sinkage, force;
    dvec3 arm, normal;
    tensor spread;
} bearing;

typedef enum stroke_kind {
    STROKE_PRESS,
    STROKE_PROBE,
    STROKE_LET_GO, // The deformer vanishes,
    STROKE_LEAVE   // and what it held back slumps.
} stroke_kind;

// In the surface's space.
typedef struct stroke {
    stroke_kind kind;
    sunder_surface *surface;
    const sunder_deformer *deformer;
    transform ends[2];
    double shares[2]; // Of the way from its earlier points to its present ones.
    box reach;
    int32_t rim; // In texels; 0 if all packs down.
    float skirt;
    bearing *sums; // Or NULL.
} stroke;

// terrain.c, coat.c

sunder_result su_press_terrain(const stroke *pass);
sunder_result su_press_coat(const stroke *pass);

// soil.c

// Makes whole blocks of `wanted`. It lasts until `cells` is next used, and its ceiling is open.
sunder_result su_open_window(sunder_snow *snow, float_array *cells, rect wanted, window *view);

// `to_window` leads from the surface's space. The points last until the next call.
sunder_result su_place_mould(const stroke *pass, affine to_window, sweep *motion);

// In texels: a deformer that reaches no further below the ground is not asked where its top is.
#define SHALLOW 2

// After su_draw_sweep, puts in `loose` the height of the deformer's top, or on its skirt that of its outline.
void su_find_crown(const stroke *pass, sweep motion, const window *view, rect part);

// The least that a ceiling can be where the crown is so many texels below the ground.
static inline float spared(const stroke *pass, float buried)
{
    return (float)minimum(buried * maximum(pass->surface->depth, 1), OPEN_SKY);
}

// What does not fit under the ceiling is heaped again, so many times, until only this share is left.
#define MOST_HEAPINGS 12
#define UNHEAPED 1e-4f

// Blurs what is loose in these rows out to the width of a rim, leaning the way that the stroke goes.
void su_spread_loose(const stroke *pass, const window *view, const matrix *to_window, int32_t first_row,
                     int32_t row_count);

// The steepest step between two texels that is left to stand.
static inline float steepest_step(const sunder_surface *own)
{
    return 1.05f * own->talus + 2 * own->tiles.step;
}

bool su_is_too_steep(const sunder_surface *own, const window *view);

// Where `loose` is 1, lets the levels slump until they stand. Returns whether any did.
bool su_let_slump(const sunder_surface *own, const window *view);

// A ceiling this near above the snow, in texels, rests on it.
static inline bool is_touched(float level, float ceiling)
{
    return ceiling <= level + 0.01f;
}

// Adds a texel to the sums, if the deformer meets it. `ground` is in metres from the deformer's origin.
void su_bear(const stroke *pass, const sunder_surface *own, float level, float ceiling, double area,
             dvec3 ground, dvec3 normal);

// A deformer of less than full strength presses as if it were higher.
static inline float eased(const stroke *pass, float ceiling)
{
    float depth = pass->surface->depth;
    return ceiling < depth
               ? depth - (depth - (float)maximum(ceiling, 0)) * (float)pass->deformer->desc.strength
               : ceiling;
}

// Whether snow that lies this far below the deformer's origin, untouched, is within its trace.
static inline bool is_traced(const stroke *pass, double distance)
{
    return pass->deformer->desc.trace_length == 0 || distance <= pass->deformer->desc.trace_length;
}

#endif
