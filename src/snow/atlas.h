// The texture atlas of a mesh that snow lies on: the welded triangles, and the texels that each one covers.
#pragma once

#include "base/box_tree.h"
#include "base/context.h"
#include "snow/rect.h"

// Charts extend this many texels past their borders, so that filtering and normals work across seams.
#define GUTTER 2.25

// Adjacent triangles share a vertex unless a crease separates them.
typedef struct atlas_vertex {
    dvec3 position;
    sunder_vec3 normal;
    sunder_vec3 crease_normal; // The normal averaged over all sides of a crease.
    float coverage;            // The fraction of the snow's depth that lies here; less on steep slopes.
} atlas_vertex;

typedef struct atlas_triangle {
    uint32_t vertices[3];
    uint32_t neighbours[3]; // Across the edge that starts at each corner; NONE at a crease or border.
    dvec2 texels[3];
    uint32_t source; // Its index among the caller's triangles.
    uint8_t creases; // A bit for each edge that has snow beyond it, but no neighbour.
    bool has_gutter; // It lies at a chart's border.
    bool mirrored;   // Its corners are those of its source in reverse.
} atlas_triangle;

typedef struct snow_atlas {
    ARRAY(atlas_vertex) vertices;
    ARRAY(atlas_triangle) triangles;
    box_tree tree;
    rect bounds;
    float *uvs; // The generated UVs, or NULL if the meshes' UVs are used.
    // The dot product of `up` with a normal, plus `flatness_offset`, is 0 where the snow ends and 1 where it
    // has its full depth.
    dvec3 up;
    double flatness_offset;
} snow_atlas;

static inline double slope_flatness(const snow_atlas *atlas, dvec3 normal)
{
    return dot(atlas->up, normal) + atlas->flatness_offset;
}

// Returns the fraction of the snow's depth that lies on a slope with this normal.
static inline float slope_coverage(const snow_atlas *atlas, dvec3 normal)
{
    double fraction = clamp(slope_flatness(atlas, normal), 0, 1);
    return (float)(fraction * (2 - fraction));
}

static inline void atlas_triangle_corners(const snow_atlas *atlas, const atlas_triangle *triangle,
                                          dvec3 corners[3])
{
    for (int i = 0; i < 3; i++)
        corners[i] = atlas->vertices.items[triangle->vertices[i]].position;
}

// The normal's length is twice the triangle's area.
static inline dvec3 atlas_triangle_normal(const snow_atlas *atlas, const atlas_triangle *triangle)
{
    dvec3 corners[3];
    atlas_triangle_corners(atlas, triangle, corners);
    return area_normal(corners[0], corners[1], corners[2]);
}

// Returns a point's texel coordinates. `weights` are the barycentric weights of the second and third corner.
static inline dvec2 atlas_triangle_texel(const atlas_triangle *triangle, dvec2 weights)
{
    const dvec2 *at = triangle->texels;
    return (dvec2){at[0].x + (at[1].x - at[0].x) * weights.x + (at[2].x - at[0].x) * weights.y,
                   at[0].y + (at[1].y - at[0].y) * weights.x + (at[2].y - at[0].y) * weights.y};
}

// Builds the atlas of the desc's meshes in `memory`.
sunder_result su_make_atlas(sunder_context *context, arena *memory, const sunder_surface_desc *desc,
                            snow_atlas *atlas);

// Interpolates a triangle's vertices. The coverage is that of the interpolated normal, so that the edge of
// the snow crosses triangles. It takes `weights` as for atlas_triangle_texel().
atlas_vertex su_interpolate_atlas(const snow_atlas *atlas, const atlas_triangle *triangle, dvec2 weights);

// Sets the atlas's bounds and each triangle's `texels`, which on entry hold the meshes' UVs if `has_uvs`.
sunder_result su_layout_charts(sunder_context *context, arena *memory, arena *scratch, snow_atlas *atlas,
                               double texel, bool has_uvs, uint32_t source_count);

// An iterator over the texels of a triangle and its gutter, row by row.
typedef struct texel_scan {
    dvec3 corners[3];                // In texels, with a z of 0.
    dvec3 step_x, step_y, at_origin; // The barycentric weights: their steps in x and y, and values at (0, 0).
    dvec3 min_weights;               // Each weight's value at the outer edge of the gutter.
    double gutter;
    rect area;
    int32_t x, y, end;

    dvec2 weights; // The barycentric weights of the current texel, (`x`, `y`).
    dvec2 nearest; // The weights of the triangle's point that is nearest to that texel.
    double gap;    // The distance to that point, in texels.
} texel_scan;

// Starts a scan that is clipped to `within`, on a grid whose cells are `coarseness` texels wide.
texel_scan su_begin_scan(const atlas_triangle *triangle, double coarseness, double gutter, rect within);

// Moves to the next texel, or returns false at the end.
bool su_next_texel(texel_scan *scan);
