// Hands some triangles of a posed mesh to the cell clipper, and makes vertices for the points that come back.
#pragma once

#include "character/cut/posed_mesh.h"
#include "geometry/dissect.h"

// The vertices at one of the clipper's points.
typedef struct clip_point {
    uint32_t welds[2];     // The first vertex on each side, or NONE.
    uint32_t last_variant; // The head of its list of variants.
} clip_point;

#define EMPTY_CLIP_POINT ((clip_point){{NONE, NONE}, NONE})

// A point has a variant for each set of attributes that meets there, as at a UV seam or the edge of a cap.
typedef struct point_variant {
    uint64_t key;
    uint32_t vertices[2]; // On each side, or NONE.
    uint32_t next;        // The point's next variant, or NONE.
} point_variant;

// Zero it, set `mesh`, and list the triangles, none with welded corners. Then call these functions in order.
typedef struct mesh_clipper {
    posed_mesh *mesh;
    index_array triangles; // The mesh's triangle for each of the solid's.
    uint32_t *same_edge;   // For each half-edge, the previous one between the same two welds, or NONE.
    index_array welds;     // The mesh's weld for each of the solid's vertices.
    sunder_solid solid;
    affine to_model;  // From the solid's space to model space.
    dissection cells; // The clipper's output.
    ARRAY(clip_point) points;
    ARRAY(point_variant) variants;
    map lookup; // Scratch.
} mesh_clipper;

// Finds each half-edge's twin; an open edge gets NONE. With `crossing_only`, so does any edge on one side.
sunder_result su_pair_clip_edges(mesh_clipper *clip, bool crossing_only);
// Builds the solid, with nudges of zero. `bodies` has each triangle's body, counting from 0.
sunder_result su_load_clip_solid(mesh_clipper *clip, const uint32_t *bodies, const affine *to_model,
                                 double tolerance);
// Cuts the solid into the Voronoi cells of these seed points.
sunder_result su_clip_into_cells(sunder_context *context, mesh_clipper *clip, const dvec3 *seeds,
                                 uint32_t count);
// Finds or adds the vertex for a point on one of the solid's triangles, on one side.
sunder_result su_get_surface_vertex(mesh_clipper *clip, uint32_t point, uint32_t triangle, uint8_t side,
                                    uint32_t *vertex);
// Finds or adds the first vertex at a point of a piece, on one side, once the surface has all of its
// vertices.
sunder_result su_get_clip_weld(mesh_clipper *clip, uint32_t point, const cell_piece *piece, uint8_t side,
                               uint32_t *weld);
// Finds or adds the vertex for a point on a cap, once the surface has all of its vertices. Cap triangles with
// the same `shading_group` and side share vertices.
sunder_result su_get_cap_vertex(mesh_clipper *clip, uint32_t point, const cell_piece *piece, uint8_t side,
                                uint32_t shading_group, const tissue_shading *shading, uint32_t *vertex);

// slice_faces.c. Replaces the triangles that a blade has cut by their parts, and caps both sides.
// `sleeves` is the sealer's.
sunder_result su_rebuild_sliced_band(mesh_clipper *clip, const sunder_blade *blade, const map *sleeves);

// The mesh's triangle for one of the solid's.
static inline const posed_triangle *clipped_triangle(const mesh_clipper *clip, uint32_t triangle)
{
    return &clip->mesh->triangles.items[clip->triangles.items[triangle]];
}

// The mesh's vertex at a corner of the solid.
static inline uint32_t vertex_of_corner(const mesh_clipper *clip, uint32_t corner)
{
    return clipped_triangle(clip, corner / 3)->corners[corner % 3];
}
