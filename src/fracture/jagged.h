// Makes cut faces jagged, or fibrous, right up to the outer surface.
//
// Points are added to a cap and to the cracks where it meets the surface, and are then moved one at a time.
// Both pieces share the cap, so they still fit. A point on the surface stays in its triangle, so the surface
// does not change. A cap stays a height field, within the space that is nearer to its two sites than to any
// neighbour's. That space is convex and the cap's own, so caps cannot cross.
#pragma once

#include "fracture/state.h"
#include "geometry/cap_mesh.h"

// A triangle of the solid that a cap comes near and must not cross.
typedef struct cap_obstacle {
    dvec3 corners[3], normal;
    box bounds;
    uint32_t source;
} cap_obstacle;

// Keeps its buffers from one cap to the next.
typedef struct cap_shaper {
    const fracture_state *state;
    dissection *jagged;
    cap_mesh mesh;
    const cap *face;
    dvec3 axis; // The cap is a height field along this: its normal, or the grain.
    double tolerance;
    ARRAY(half_space) limits; // Its points must stay in these.
    ARRAY(cap_obstacle) obstacles;
    ARRAY(box) other_caps; // Of other bodies, between the same cells. Where they overlap it, it stays flat.
    dvec3_array ring; // The neighbours of the moving point, in order. Inside a cap, the last is the first.
} cap_shaper;

// Lists the limits and obstacles of `face`, whose points will leave its plane by at most `reach`.
sunder_result su_list_cap_limits(cap_shaper *shaper, double reach);

// Moves the point at which a half-edge starts by `fraction` of `offset`, or of as much of it as there is room
// for. On the outline, that must be the outline's half-edge. `source` is the triangle of the solid that the
// point must stay in, or NONE. Writes how much of `offset` it moved.
sunder_result su_move_cap_point(cap_shaper *shaper, uint32_t half_edge, uint32_t source, dvec3 offset,
                                double fraction, double *moved);

// An edge of a cap that crosses one triangle of the solid, and the points that it gained, in the cap's order.
typedef struct surface_crack {
    uint32_t cap, source, ends[2];
    double length; // In widths of a chunk, as seen along the cap's axis.
    double least_spacing;
    uint32_t first_point, point_count;
} surface_crack;

// What became of the flat caps.
typedef struct cap_changes {
    ARRAY(surface_crack) cracks;
    map crack_of_edge;    // By the cap's direction.
    bool *slides;         // For each flat point: it moves along the edge of the solid that it lies on.
    uint32_t *first_caps; // For each flat cap, the first that replaces it; and then their number.
} cap_changes;

// Fills in the facets of `jagged`, which has its points and caps, and measures its pieces. If a chunk would
// have no volume left, it clears `jagged->solid`.
sunder_result su_rebuild_jagged_pieces(const fracture_state *state, arena *scratch,
                                       const cap_changes *changes, dissection *jagged);
