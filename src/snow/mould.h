// The shape of a deformer, and the rasteriser that draws its underside.
#ifndef SUNDER_SNOW_MOULD_H
#define SUNDER_SNOW_MOULD_H

#include "base/transform.h"
#include "geometry/hull.h"
#include "snow/kernels.h"

// A face by three corners, counter-clockwise from outside; or an edge by its ends and the far corners of the
// faces that meet there.
typedef struct mould_facet {
    uint8_t corners[4];
} mould_facet;

// A convex hull; or with a radius, a ball or capsule around one point or two.
typedef struct mould_lump {
    uint32_t first_point, point_count;
    uint32_t first_facet, face_count, edge_count; // The faces come first.
    float radius;
} mould_lump;

typedef ARRAY(sunder_vec3) vec3_array;

typedef struct mould {
    vec3_array points;
    ARRAY(mould_lump) lumps;
    ARRAY(mould_facet) facets;
    index_array triangles; // Each stands alone.
    box bounds;
    double swing; // No point is further from the origin, and turning about that moves nothing else.
} mould;

// Checks it too.
sunder_result su_add_shape(sunder_context *context, arena *memory, mould *own, const sunder_shape_desc *shape,
                           const transform *placed);
void su_measure_mould(mould *own);

// A mould that moves in a straight line, as a window sees it.
typedef struct sweep {
    const mould *shape;
    const sunder_vec3 *from, *to; // Its points, from the texel at `x` and `y`.
    int32_t x, y;
    float scale;      // Of its radii.
    float skirt;      // No wall of its print is steeper.
    float top;        // Above this, nothing matters.
    float hem;        // No skirt need be wider.
    bool is_mirrored; // Its faces run clockwise.
} sweep;

// The texels over which it reaches below `top`. `highest` gets the height of its highest point.
rect su_footprint(const sweep *motion, float *highest);

// Lowers a window's ceiling over at least the footprint's share of `part`.
void su_draw_sweep(const snow_kernels *kernels, const sweep *motion, const window *view, rect part);

#endif
