// A mesh that snow lies on, and where in the maps each part of it is.
#ifndef SUNDER_SNOW_ATLAS_H
#define SUNDER_SNOW_ATLAS_H

#include "base/box_tree.h"
#include "base/context.h"
#include "snow/rect.h"

// Texels this far outside a chart go on as if it did, so that filtering and normals cross its seams.
#define GUTTER 2.25

// Panels share one unless a crease parts them.
typedef struct post {
    dvec3 position;
    sunder_vec3 normal;
    sunder_vec3 ridge; // The normal that the snow on all sides of a crease shares.
    float cover;       // The share of the depth that lies here.
} post;

typedef struct panel {
    uint32_t posts[3];
    uint32_t neighbours[3]; // Past the edge that begins at each corner; NONE at a crease or border.
    dvec2 texels[3];
    uint32_t source; // Its place among the triangles that were given.
    uint8_t creases; // A bit for each edge past which there is snow, but no neighbour.
    bool has_gutter;
    bool mirrored; // Its corners are those of its source in reverse.
} panel;

typedef struct atlas {
    ARRAY(post) posts;
    ARRAY(panel) panels;
    box_tree tree;
    rect bounds;
    float *uvs; // NULL if the meshes' own serve.
} atlas;

static inline void panel_corners(const atlas *own, const panel *face, dvec3 corners[3])
{
    for (int i = 0; i < 3; i++)
        corners[i] = own->posts.items[face->posts[i]].position;
}

static inline dvec3 panel_normal(const atlas *own, const panel *face)
{
    dvec3 corners[3];
    panel_corners(own, face, corners);
    return area_normal(corners[0], corners[1], corners[2]);
}

// `weights` are those of the second and third corner.
static inline dvec2 panel_texel(const panel *face, dvec2 weights)
{
    const dvec2 *at = face->texels;
    return (dvec2){at[0].x + (at[1].x - at[0].x) * weights.x + (at[2].x - at[0].x) * weights.y,
                   at[0].y + (at[1].y - at[0].y) * weights.x + (at[2].y - at[0].y) * weights.y};
}

// atlas.c

sunder_result su_make_atlas(sunder_context *context, arena *memory, const sunder_surface_desc *desc,
                            atlas *own);
post su_blend_posts(const atlas *own, const panel *face, dvec2 weights);

// charts.c

// The panels come with their meshes' UVs in `texels`, if `has_uvs`.
sunder_result su_lay_out(sunder_context *context, arena *memory, atlas *own, double texel, bool has_uvs,
                         uint32_t source_count);

// scan.c

// Walks the texels of a panel and its gutter, row by row.
typedef struct scan {
    dvec3 corners[3];       // In the map, with a z of 0.
    dvec3 across, down, at; // The three weights: their change along each axis, and their values at (0, 0).
    dvec3 least;
    double gutter;
    rect area;
    int32_t x, y, end;

    dvec2 weights; // Of the texel at `x` and `y`,
    dvec2 nearest; // and of the panel's point nearest to it,
    double gap;    // which is this far away.
} scan;

// The map is taken to be `coarseness` times smaller.
scan su_begin_scan(const panel *face, double coarseness, double gutter, rect within);
bool su_scan_on(scan *walk);

#endif
