// Some of the skin as a solid for the clipper, and the vertices for the points that come back.
#ifndef SUNDER_CHARACTER_CUT_CLIPPING_H
#define SUNDER_CHARACTER_CUT_CLIPPING_H

#include "character/cut/carving.h"
#include "geometry/dissect.h"

// What there is at one of the clipper's points.
typedef struct station {
    uint32_t homes[2]; // On each side, the first vertex.
    uint32_t latest;   // Of its versions.
} station;

#define NEW_STATION ((station){{NONE, NONE}, NONE})

// A point has a version for each seam and face that meet there.
typedef struct version {
    uint64_t key;
    uint32_t vertices[2]; // On each side, or NONE.
    uint32_t earlier;
} version;

// Zero it and set `work`; list the shreds, none of them pinched; and then take these steps in order.
typedef struct clipping {
    carving *work;
    index_array shreds; // For each of the solid's triangles.
    uint32_t *earlier;  // For each half-edge, the one before it between the same places, or NONE.
    index_array welds;  // For each of the solid's vertices.
    sunder_solid solid;
    dissection parts;
    affine placed;           // From the solid's space to the model's.
    ARRAY(station) stations; // For each point.
    ARRAY(version) versions;
    map known;
} clipping;

// Finds the twins, or with `across` only those of the edges whose ends are on different sides. An open edge
// is left with NONE.
sunder_result su_pair_edges(clipping *clip, bool across);
// `bodies` numbers each triangle's from 0. The nudges are left at zero.
sunder_result su_load_solid(clipping *clip, const uint32_t *bodies, const affine *placed, double tolerance);
sunder_result su_clip_solid(clipping *clip, const dvec3 *sites, uint32_t count);

// The vertex for a point of one of the solid's triangles, on one side.
sunder_result su_surface_vertex(clipping *clip, uint32_t point, uint32_t triangle, uint8_t side,
                                uint32_t *vertex);
// Likewise for a cut face, once the surface has all of its own. Those of one `variant` and side are shared.
sunder_result su_wall_vertex(clipping *clip, uint32_t point, const cell_piece *part, uint8_t side,
                             uint32_t variant, const plane_axes *facing, uint32_t *vertex);

static inline uint32_t vertex_of_corner(const clipping *clip, uint32_t corner)
{
    return clip->work->shreds.items[clip->shreds.items[corner / 3]].corners[corner % 3];
}

#endif
