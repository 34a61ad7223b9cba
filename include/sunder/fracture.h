/// Breaks a model into closed chunks, with their bonds, masses and colliders.
///
/// The same input and seed give the same bits, at any number of threads.
#ifndef SUNDER_FRACTURE_H
#define SUNDER_FRACTURE_H

#include "blade.h"
#include "breakable.h"
#include "solid.h"

/// The most sites of one material, and the most chunks on the last level of children.
#define SUNDER_MAX_SITES 1000000

/// Flags for the sides of a model that the ground can hold. Left, bottom and back are -X, -Y and -Z.
typedef enum sunder_anchor {
    SUNDER_ANCHOR_LEFT = 1,
    SUNDER_ANCHOR_RIGHT = 2,
    SUNDER_ANCHOR_BOTTOM = 4,
    SUNDER_ANCHOR_TOP = 8,
    SUNDER_ANCHOR_BACK = 16,
    SUNDER_ANCHOR_FRONT = 32
} sunder_anchor;

/// The stages that a fracture reports to its `progress` callback, in order.
typedef enum sunder_fracture_stage {
    SUNDER_STAGE_CUT = 0,       ///< Placing the sites and cutting the model.
    SUNDER_STAGE_BONDS = 1,     ///< Forming chunks, with their masses and bonds.
    SUNDER_STAGE_MESHES = 2,    ///< Roughening, and building the render meshes.
    SUNDER_STAGE_COLLIDERS = 3, ///< Fitting hulls, and then baking any children.
    SUNDER_STAGE_DONE = 4
} sunder_fracture_stage;

/// A 2D drawing whose regions become chunks: a picture or some outlines. It is projected through each
/// material along that material's thinnest direction. It is upright as seen from +Z or +X; on a floor it is
/// seen from above, with -Z at the top.
typedef struct sunder_stencil {
    /// A region number for each pixel, in rows from the top left, stretched over the whole face. SUNDER_NONE
    /// marks a line, whose pixels join the nearest region. From 64 pixels up, borders are smoothed.
    const uint32_t *regions;
    uint32_t width, height;

    /// Or closed polygons, as the x and y of each corner in metres from the face's lower left. Outline `i` is
    /// region `i + 1` and covers those before it; the rest is region 0. At most 10,000 corners in all.
    const float *corners;
    const uint32_t *corner_counts;
    uint32_t outline_count;
} sunder_stencil;

/// Returns an empty stencil. Set either its `regions` or its outlines.
SUNDER_API sunder_stencil sunder_stencil_default(void);

/// The longest side of a picture for sunder_stencil_find_regions(), in pixels.
#define SUNDER_MAX_STENCIL_SIDE 4096

/// Finds the `regions` of a stencil in a picture: each patch of one colour is a region, and thin dark lines
/// and blurred edges are borders. `pixels` has 3 bytes of RGB for each pixel, and `regions` gets a number for
/// each. Fails with SUNDER_INVALID_ARGUMENT if the picture is too large or has fewer than two regions.
SUNDER_API sunder_result sunder_stencil_find_regions(sunder_context *context, const uint8_t *pixels,
                                                     uint32_t width, uint32_t height, uint32_t *regions);

/// How to break a model. Lengths are in metres, in the model's space. No pointer is kept after the call.
typedef struct sunder_fracture_desc {
    /// About how many chunks to make; 50 by default. The materials without a `chunk_size` divide this count.
    uint32_t chunk_count;
    uint64_t seed;    ///< Each seed gives other chunks.
    uint32_t pattern; ///< A sunder_pattern. By default, each material breaks by its own.

    /// The Voronoi sites, in the model's space, in place of a count and a pattern. They may repeat and lie
    /// outside the model.
    uint32_t site_count;
    const sunder_dvec3 *sites;

    /// One capped cut, in place of a count, a pattern and sites; unbreakable materials stay whole. Shells of
    /// one material on one side become one chunk if they touch, overlap or have a tie bond. Its `site` is 0
    /// behind the plane and 1 in front. The faces that the blade cuts are ordinary bonds.
    const sunder_blade *blade;

    /// In place of a count, a pattern and sites. A chunk's `site` is then its region.
    const sunder_stencil *stencil;

    /// The relative density of sites at a point, for the uniform, clustered, splinter, planks and rubble
    /// patterns: in any unit, and at least 0. It is called on the calling thread, about 32 times for each
    /// chunk.
    double (*density)(void *user, sunder_dvec3 point);
    void *density_user;

    /// The centre of the radial, impact and shards patterns; with NULL, the model's or each pane's. Planks
    /// and rubble are finer near it.
    const sunder_dvec3 *impact;
    /// The direction of splinters and of wood's fibres; with zero, the longest side of the model or of each
    /// plank.
    sunder_vec3 grain;

    /// A pattern places no site nearer to another than about this, and so may make fewer chunks.
    float least_size;

    /// A piece below this fraction of the mean volume merges with a much larger neighbour. When negative, as
    /// by default, it is 0.02 for a pattern but 0.0002 for rubble and shards, 0.001 for given sites or a
    /// stencil, and 1e-6 for a blade.
    float sliver_fraction;

    /// From 0, for cut faces as the pattern makes them, to 1. Noise bends both sides of a face alike, in
    /// proportion to the size of the faces, and leaves the outer surface alone. Bonds and colliders are those
    /// of the flat faces.
    float roughness;

    /// The levels of chunks: 1 by default, at most SUNDER_MAX_DEPTH. Each chunk above the last level breaks
    /// into about `children_per_chunk`, 8 by default. See sunder_breakable_get_children().
    uint32_t depth, children_per_chunk;

    /// Flags of sunder_anchor. The ground holds the outer surface that faces each side and lies within
    /// `anchor_depth` of it; with 0, within 2% of the model's extent that way.
    uint32_t anchors;
    float anchor_depth;
    /// The ground also holds whatever surface lies inside these boxes.
    const sunder_box *anchor_boxes;
    uint32_t anchor_box_count;

    /// What the meshes' `material` indices refer to. With none, all is sunder_material_default().
    uint32_t material_count;
    const sunder_material *materials;

    /// The most hulls that a concave chunk is split into; 4 by default, at most 16. With 0, there are none.
    uint32_t max_colliders;

    /// Called with a sunder_fracture_stage as it begins, on the calling thread.
    void (*progress)(void *user, uint32_t stage);
    void *progress_user;
} sunder_fracture_desc;

/// Returns the options for 50 chunks with colliders and without anchors. Until `materials` are given, they
/// are uniform chunks of concrete with flat faces.
SUNDER_API sunder_fracture_desc sunder_fracture_desc_default(void);

/// Repairs the meshes with the default options, and breaks them together as one model. `desc` may be NULL for
/// the defaults. The result keeps no pointer into the input; free it with sunder_breakable_destroy().
///
/// Fails with SUNDER_INVALID_ARGUMENT, naming the field, on a bad value or a model that encloses no volume.
SUNDER_API sunder_result sunder_fracture(sunder_context *context, const sunder_mesh *meshes,
                                         uint32_t mesh_count, const sunder_fracture_desc *desc,
                                         sunder_breakable **breakable);

/// Like sunder_fracture(), for a model that sunder_solid_create() has already repaired. The solid may be
/// fractured again, or destroyed as soon as this returns.
SUNDER_API sunder_result sunder_fracture_solid(sunder_context *context, const sunder_solid *solid,
                                               const sunder_fracture_desc *desc,
                                               sunder_breakable **breakable);

/// Breaks one chunk into a new breakable, in the same model space. Free it with sunder_breakable_destroy().
/// It has the materials of `breakable`: those of `desc`, and each material's `chunk_size`, are ignored.
/// Anchors hold the sides of the chunk. Old and new interior faces share one section, and the masses and
/// volumes add up to the chunk's.
///
/// A chunk that is unbreakable, too small or missed by the blade gives a breakable of one chunk. The cost
/// depends on the chunk alone, and the result keeps no pointer into `breakable`. `desc` may be NULL. Fails if
/// `chunk` is out of range.
SUNDER_API sunder_result sunder_fracture_chunk(sunder_context *context, const sunder_breakable *breakable,
                                               uint32_t chunk, const sunder_fracture_desc *desc,
                                               sunder_breakable **pieces);

#endif
