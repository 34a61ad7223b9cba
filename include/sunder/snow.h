/// Snow, sand and mud that keep tracks. A snow holds surfaces, and a deformer that is pressed through it
/// marks those that it meets. Everything is in the world's space unless it says otherwise.
///
/// Calls that take a const snow or surface may run on many threads at once. All others need the snow, with
/// its surfaces, to themselves.
#ifndef SUNDER_SNOW_H
#define SUNDER_SNOW_H

#include "mesh.h"
#include "physics.h"

typedef struct sunder_snow sunder_snow;
typedef struct sunder_surface sunder_surface;
typedef struct sunder_deformer sunder_deformer;

#define SUNDER_MAX_PRINT_TEXELS 2048  ///< How wide a deformer may be on a terrain; on a mesh, half of that.
#define SUNDER_MAX_ATLAS_TEXELS 32768 ///< Each way.

/// What lies on a surface.
typedef struct sunder_substance {
    float compaction; ///< The share of what is pushed aside that packs down. The rest rises in rims.
    float rim_width;  ///< Times the geometric mean of the depth and the deformer's width.
    float bow_wave;   ///< From 0 to 1: how much more of a rim rises ahead of the motion than behind.
    float repose;     ///< The steepest slope that stands, in radians. From a right angle on, nothing slumps.
    /// In pascals. Where it has been pressed down by a share `s` of its depth, it bears `0.1 + s` times this.
    float bearing;
    float friction;
    float color[3]; ///< Linear. Sunder only passes these two on.
    float sparkle;
} sunder_substance;

/// Fills in snow.
SUNDER_API sunder_substance sunder_substance_default(void);

/// Overwrites an initialised substance with "snow", "sand", "mud", or "none", which keeps the bare imprint.
SUNDER_API sunder_result sunder_substance_preset(sunder_context *context, const char *name,
                                                 sunder_substance *substance);

SUNDER_API sunder_result sunder_snow_create(sunder_context *context, sunder_snow **snow);

/// Destroys its surfaces too.
SUNDER_API void sunder_snow_destroy(sunder_snow *snow);

/// Fills the tracks on every surface by this much, and wears rims down by half of it. It moves in steps of a
/// 256th of a surface's depth, and a tile is brought up to date only when it is read or pressed.
SUNDER_API sunder_result sunder_snow_fall(sunder_context *context, sunder_snow *snow, double metres);

// Surfaces.

typedef struct sunder_surface_desc {
    /// What it lies on. It keeps their first UVs if no two places share a texel, and otherwise makes its own.
    uint32_t mesh_count;
    const sunder_mesh *meshes;
    /// On meshes it thins out towards this angle from the world's up, and lies on nothing steeper. With the
    /// default, a half turn, it lies all round.
    double max_slope;

    sunder_transform transform;        ///< The scale goes for the meshes, sizes and heights.
    double depth;                      ///< 0.2 m by default.
    double texel;                      ///< 0.02 m by default.
    const sunder_substance *substance; ///< Snow by default.
    size_t max_bytes;                  ///< For tracks, 64 MB by default. Past it, the oldest go.

    /// Without meshes it is a terrain, centred on its origin. It has no end along an axis whose size is 0.
    double size_x, size_z;
    /// The ground under a terrain, X fastest and centred on the origin. Past its border it goes on level.
    const float *heights;
    uint32_t height_columns, height_rows;
    double height_spacing;
} sunder_surface_desc;

SUNDER_API sunder_surface_desc sunder_surface_desc_default(void);

/// Copies its input. `surface` may be NULL.
SUNDER_API sunder_result sunder_snow_add_surface(sunder_context *context, sunder_snow *snow,
                                                 const sunder_surface_desc *desc, sunder_surface **surface);

/// Takes it out of its snow.
SUNDER_API void sunder_surface_destroy(sunder_surface *surface);

/// Its tracks go with it, and it keeps its first scale. Call it at most once a frame, before that frame's
/// presses, which are then swept as the surface sees them.
SUNDER_API sunder_result sunder_surface_move(sunder_context *context, sunder_surface *surface,
                                             const sunder_transform *transform);

/// Texels of a surface's maps. On a terrain, `x` runs along X and `y` along Z. Fixed for good.
typedef struct sunder_rect {
    int32_t x, y, width, height;
} sunder_rect;

typedef struct sunder_surface_info {
    sunder_transform transform; ///< With a scale of 1.
    const sunder_substance *substance;
    double depth, texel;
    sunder_rect bounds; ///< On a mesh, the whole of the UV square.
    /// On a terrain, the centre of texel (x, y) is at `corner + (x + 0.5, 0, y + 0.5) * texel` in its own
    /// space.
    sunder_dvec3 corner;
    /// On a mesh, two floats for each index of each mesh in turn. NULL if the meshes' own UVs serve.
    const float *uvs;
    uint32_t tile_count; ///< Each is 64 texels square.
    size_t bytes;        ///< That the tiles take.
} sunder_surface_info;

/// It lives as long as the surface, and is kept up to date.
SUNDER_API const sunder_surface_info *sunder_surface_get_info(const sunder_surface *surface);

// Deformers.

/// Give a shape, meshes or a depth image.
typedef struct sunder_deformer_desc {
    const sunder_shape_desc *shape; ///< A hull keeps at most 32 of its points.
    const sunder_mesh *meshes;      ///< They need not be closed.
    uint32_t mesh_count;
    /// What a camera below sees: for each pixel, X fastest and centred on the origin, the height of the
    /// underside in metres. A pixel that is not finite sees nothing.
    const float *depths;
    uint32_t depth_columns, depth_rows;
    double depth_spacing;

    double strength; ///< From 0 to 1, the default: the share of its full depth that its print has.
    double softness; ///< Widens its print's walls by up to this many metres.
    /// It marks only snow that lies within this distance below its origin. With 0, the default, any.
    double trace_length;
    double teleport_distance; ///< A longer move is a jump. 10 m by default.
} sunder_deformer_desc;

SUNDER_API sunder_deformer_desc sunder_deformer_desc_default(void);

/// Copies its input. A deformer remembers where it was, so each object needs its own, for one snow.
SUNDER_API sunder_result sunder_deformer_create(sunder_context *context, const sunder_deformer_desc *desc,
                                                sunder_deformer **deformer);
SUNDER_API void sunder_deformer_destroy(sunder_deformer *deformer);

/// Gives a deformer of meshes its shape for the next press, such as a skinned one. `positions` has a view
/// for each mesh. It reads only the vertices that the indices named, so those may be just the feet's.
SUNDER_API sunder_result sunder_deformer_set_positions(sunder_context *context, sunder_deformer *deformer,
                                                       const sunder_view *positions);

/// Gives a deformer of a depth image a new one, of the same size.
SUNDER_API sunder_result sunder_deformer_set_depths(sunder_context *context, sunder_deformer *deformer,
                                                    const float *depths);

/// Where a deformer bears on the snow.
typedef struct sunder_snow_contact {
    const sunder_surface *surface; ///< The last that it met. With NULL, the rest are 0.
    double volume;                 ///< That it pushes aside.
    double overlap;                ///< How far the deepest of that reached into it.
    double area;
    double sinkage;              ///< Of that area below the untouched level, on average.
    double resistance;           ///< The force in newtons that the snow bears there without giving way.
    sunder_dvec3 centre, normal; ///< Of that force,
    sunder_tensor spread;        ///< and the covariance of where it acts.
} sunder_snow_contact;

SUNDER_API sunder_snow_contact sunder_snow_contact_default(void);

/// Sweeps a deformer from where it was last pressed to `transform`. The first press, or one with `jump`,
/// only puts it there. `contact` is initialised, or NULL. It allocates only for new tiles and a larger press
/// than any before.
SUNDER_API sunder_result sunder_snow_press(sunder_context *context, sunder_snow *snow,
                                           sunder_deformer *deformer, const sunder_transform *transform,
                                           bool jump, sunder_snow_contact *contact);

/// Takes a deformer out without a mark, and lets the sand or mud that it held back slump. Its next press only
/// puts it there. Call it before destroying one that may stand in a print.
SUNDER_API sunder_result sunder_snow_lift(sunder_context *context, sunder_snow *snow,
                                          sunder_deformer *deformer);

/// Tells what a deformer would meet at `transform`, and leaves no mark.
SUNDER_API sunder_result sunder_snow_probe(sunder_context *context, sunder_snow *snow,
                                           const sunder_deformer *deformer, const sunder_transform *transform,
                                           sunder_snow_contact *contact);

// Reading.

typedef struct sunder_snow_sample {
    const sunder_surface *surface;
    sunder_dvec3 point; ///< On top of the snow. On a level terrain, its `y` is the height.
    sunder_vec3 normal;
    float depth;      ///< From there to the ground.
    float compaction; ///< From 0, loose, to 1.
} sunder_snow_sample;

SUNDER_API sunder_snow_sample sunder_snow_sample_default(void);

/// Fills in an initialised `sample` with the nearest snow that `point` lies over or under, if there is any
/// within `reach` metres.
SUNDER_API bool sunder_snow_get_sample(const sunder_snow *snow, sunder_dvec3 point, double reach,
                                       sunder_snow_sample *sample);

/// What has changed in the maps since the last call. The rectangles may overlap, and are valid until the snow
/// next changes.
SUNDER_API const sunder_rect *sunder_surface_take_changes(sunder_surface *surface, uint32_t *count);

/// Writes a rectangle of the maps, in rows that are `stride` texels apart; 0 packs them. Either may be NULL.
///
/// `heights` are in metres: on a terrain above its origin, and on a mesh above that. `normals` have four
/// signed bytes each, in which 127 is 1: along `x`, outward, along `y`, and the compaction.
SUNDER_API sunder_result sunder_surface_read(sunder_context *context, const sunder_surface *surface,
                                             sunder_rect rect, float *heights, int8_t *normals,
                                             size_t stride);

typedef struct sunder_surface_mesh_desc {
    sunder_rect region; ///< Of a terrain. If it is empty, the whole, which must then have an end each way.
    /// No edge is made shorter than `growth` times its distance from `eye`. With the default, 0, each texel
    /// near a track has a vertex.
    sunder_dvec3 eye;
    double growth;
    uint32_t max_triangles; ///< It fails rather than make more; 16 million by default.
    bool walls;             ///< Closes it down to the ground at its borders and creases. True by default.
} sunder_surface_mesh_desc;

SUNDER_API sunder_surface_mesh_desc sunder_surface_mesh_desc_default(void);

/// The displaced surface, fine where there are tracks and without cracks. A vertex's first colour holds its
/// compaction, its depth as a share of twice the untouched one, 0 and 1.
/// Its attributes are interleaved, the position first. Its transform leads to the surface's space. It is
/// valid until the next call for this surface. `desc` may be NULL.
SUNDER_API sunder_result sunder_surface_mesh(sunder_context *context, sunder_surface *surface,
                                             const sunder_surface_mesh_desc *desc, const sunder_mesh **mesh);

// Snapshots hold the tracks, the snowfall and the place of each surface.

SUNDER_API size_t sunder_snow_snapshot_size(const sunder_snow *snow);
SUNDER_API sunder_result sunder_snow_save(sunder_context *context, const sunder_snow *snow, void *snapshot,
                                          size_t capacity);

/// The snow must have like surfaces, in the same order; otherwise, or if the snapshot is damaged, it fails
/// with SUNDER_INVALID_DATA. Lift your deformers first.
SUNDER_API sunder_result sunder_snow_restore(sunder_context *context, sunder_snow *snow, const void *snapshot,
                                             size_t size);

#endif
