/// Snow, sand and mud that keep tracks. A snow holds surfaces, and a deformer that is pressed through the
/// snow marks each surface that it touches. Everything is in world space unless it says otherwise.
///
/// Calls that take a const snow or surface may run on many threads at once. All others need exclusive access
/// to the snow and its surfaces.
#ifndef SUNDER_SNOW_H
#define SUNDER_SNOW_H

#include "mesh.h"
#include "physics.h"

/// A set of surfaces that deformers press together.
typedef struct sunder_snow sunder_snow;

/// A layer of snow, sand or mud on a terrain or on meshes, with its tracks.
typedef struct sunder_surface sunder_surface;

/// A shape that leaves tracks, with the pose of its last press.
typedef struct sunder_deformer sunder_deformer;

#define SUNDER_MAX_PRINT_TEXELS 2048  ///< A deformer's greatest width on a terrain; half that on a mesh.
#define SUNDER_MAX_ATLAS_TEXELS 32768 ///< The greatest width and height of the maps of a mesh.

/// The material that lies on a surface.
typedef struct sunder_substance {
    float compaction; ///< The fraction of the displaced volume that compacts. The rest forms rims.
    float rim_width;  ///< As a multiple of the geometric mean of the depth and the deformer's width.
    float bow_wave;   ///< From 0 to 1: how much more of a rim rises ahead of the motion than behind.
    float repose;     ///< The angle of repose, in radians. At a right angle or more, nothing slumps.
    /// Bearing strength in pascals. The substance supports a tenth of this pressure at its surface. That
    /// rises evenly, to 1.1 times this pressure where it is pressed down by its whole depth.
    float bearing;
    float friction;
    float color[3]; ///< Linear RGB, for your renderer.
    float sparkle;  ///< For your renderer too.
    float clumping; ///< From 0, for smooth rims, to 1, for rims that break into clumps.
} sunder_substance;

/// Returns the "snow" preset.
SUNDER_API sunder_substance sunder_substance_default(void);

/// Overwrites `substance` with the preset "snow", "sand", "mud" or "none". With "none", a print has no rim
/// and never slumps. Fails with SUNDER_INVALID_ARGUMENT for any other name.
SUNDER_API sunder_result sunder_substance_preset(sunder_context *context, const char *name,
                                                 sunder_substance *substance);

/// Creates a snow with no surfaces. Destroy it with sunder_snow_destroy().
SUNDER_API sunder_result sunder_snow_create(sunder_context *context, sunder_snow **snow);

/// Frees a snow and its surfaces, but not its deformers. NULL is allowed.
SUNDER_API void sunder_snow_destroy(sunder_snow *snow);

/// Adds snowfall: fills the tracks on every surface by `metres`, and lowers rims by half as much. Untouched
/// snow keeps its depth. Snowfall takes effect in steps of 1/256 of a surface's depth, and is applied to a
/// tile only when that is read or pressed. Fails with SUNDER_INVALID_ARGUMENT if `metres` is negative or not
/// finite.
SUNDER_API sunder_result sunder_snow_fall(sunder_context *context, sunder_snow *snow, double metres);

// Surfaces.

/// Describes a surface: on meshes if it has any, and otherwise a terrain.
typedef struct sunder_surface_desc {
    /// The meshes that it lies on. Their first UVs are used if they neither overlap nor stretch much.
    /// Otherwise new UVs are generated, which are in the surface's info.
    uint32_t mesh_count;
    const sunder_mesh *meshes;
    /// On meshes, the snow thins out as a face's normal nears this angle from the world's up, and lies on
    /// nothing steeper. In radians. With the default, pi, it covers every face.
    double max_slope;

    sunder_transform transform;        ///< Its scale applies to the meshes, sizes and heights.
    double depth;                      ///< 0.2 m by default.
    double texel;                      ///< The width of a texel; 0.02 m by default.
    const sunder_substance *substance; ///< Snow by default.
    size_t max_bytes;                  ///< For tracks, 64 MB by default. Beyond it, the oldest are erased.

    /// A terrain's size in metres, centred on its origin. It is endless along an axis whose size is 0.
    double size_x, size_z;
    /// The height map under a terrain, or NULL. X varies fastest, and it is centred on the origin. Beyond its
    /// border, the heights of its edge continue.
    const float *heights;
    uint32_t height_columns, height_rows;
    double height_spacing; ///< In metres between adjacent heights.

    /// Names it in snapshots, logs and streams, whatever the order of adding. No two surfaces of a snow have
    /// the same. With 0, the default, it gets one from its shape and from where it is added.
    uint64_t key;
} sunder_surface_desc;

/// Returns the desc of a flat, endless terrain at the origin, under 0.2 m of snow.
SUNDER_API sunder_surface_desc sunder_surface_desc_default(void);

/// Adds a surface, made from a copy of the desc's data. The snow owns it. `desc` may be NULL for the
/// defaults, and `surface` may be NULL. Fails with SUNDER_INVALID_ARGUMENT if a value is out of range, no
/// face is within `max_slope`, or the meshes need more than SUNDER_MAX_ATLAS_TEXELS.
SUNDER_API sunder_result sunder_snow_add_surface(sunder_context *context, sunder_snow *snow,
                                                 const sunder_surface_desc *desc, sunder_surface **surface);

/// Removes a surface from its snow, and frees it. NULL is allowed.
SUNDER_API void sunder_surface_destroy(sunder_surface *surface);

/// Moves a surface with its tracks. The transform's scale is ignored. Call it at most once a frame, before
/// that frame's presses, which are then swept relative to the surface. Does not allocate. Fails with
/// SUNDER_INVALID_ARGUMENT if the transform is not valid.
SUNDER_API sunder_result sunder_surface_move(sunder_context *context, sunder_surface *surface,
                                             const sunder_transform *transform);

/// Moves the origin of the snow's world space by `offset`, so that every position in that space is less by
/// it. Surfaces stay where they are, and deformers go on with their tracks. Snapshots are not affected. A
/// world does this for its snow. Does not allocate. Fails as sunder_world_shift_origin() does.
SUNDER_API sunder_result sunder_snow_shift_origin(sunder_context *context, sunder_snow *snow,
                                                  sunder_dvec3 offset);

/// A rectangle of texels in a surface's maps. On a terrain, `x` runs along X and `y` along Z.
typedef struct sunder_rect {
    int32_t x, y, width, height;
} sunder_rect;

/// A surface's settings, the layout of its maps, and its memory use.
typedef struct sunder_surface_info {
    sunder_transform transform; ///< With a scale of 1.
    const sunder_substance *substance;
    double depth, texel; ///< In metres.
    sunder_rect bounds;  ///< The texels of the maps. On a mesh, they span the UV square.
    /// On a terrain, texel (x, y) has its local centre at `corner + (x + 0.5, 0, y + 0.5) * texel`.
    sunder_dvec3 corner;
    /// On a mesh, the generated UVs: two floats for each index of each mesh. NULL if its own UVs are used.
    const float *uvs;
    uint32_t tile_count; ///< The tiles that hold tracks. Each is 64 texels square.
    size_t bytes;        ///< The memory that those tiles use.
    uint64_t key;        ///< The desc's, or the one that it was given.
} sunder_surface_info;

/// Returns the surface's info, which lives as long as the surface and stays up to date; NULL for NULL.
SUNDER_API const sunder_surface_info *sunder_surface_get_info(const sunder_surface *surface);

// Deformers.

/// Describes a deformer. Set exactly one of `shape`, `meshes` and `depths`.
typedef struct sunder_deformer_desc {
    const sunder_shape_desc *shape; ///< A hull keeps at most 32 of its points.
    const sunder_mesh *meshes;      ///< They need not be closed.
    uint32_t mesh_count;
    /// A depth image as seen from below, X fastest and centred on the origin. Each pixel is the height of the
    /// underside in metres. A pixel that is not finite is empty.
    const float *depths;
    uint32_t depth_columns, depth_rows;
    double depth_spacing; ///< In metres between adjacent pixels.

    double strength; ///< Scales the depth of its prints, from 0 to 1; 1 by default.
    double softness; ///< Widens its print's walls by up to this many metres.
    /// It marks only snow within this many metres below its origin. With 0, the default, there is no limit.
    double trace_length;
    double teleport_distance; ///< A longer move is a jump. 10 m by default.
    /// For the meshes of a figure that walks, its height in their space; 0, the default, for anything else. A
    /// foot that swings forward is then lifted over deep snow, so that the track shows steps. A new pose in
    /// which a vertex has moved by over a quarter of this height and 0.3 m, as where a clip loops, is a jump.
    double figure_height;
} sunder_deformer_desc;

/// Returns a desc with no shape, full strength and a `teleport_distance` of 10 m.
SUNDER_API sunder_deformer_desc sunder_deformer_desc_default(void);

/// Creates a deformer from a copy of the desc's data. Destroy it with sunder_deformer_destroy(). A deformer
/// remembers its last pose, so use one for each object and snow. Fails with SUNDER_INVALID_ARGUMENT unless
/// the desc has exactly one kind of shape, and its values are in range.
SUNDER_API sunder_result sunder_deformer_create(sunder_context *context, const sunder_deformer_desc *desc,
                                                sunder_deformer **deformer);

/// Frees a deformer. If it may stand in sand or mud, call sunder_snow_lift() first. NULL is allowed.
SUNDER_API void sunder_deformer_destroy(sunder_deformer *deformer);

/// Copies new vertex positions, such as skinned ones, into a deformer that was made of meshes. The next press
/// sweeps each vertex from its old position. `positions` has one view for each mesh. Only the vertices that
/// the meshes' indices use are read, so those may be just the feet. Does not allocate. Fails with
/// SUNDER_INVALID_ARGUMENT for another kind of deformer, or a position that is not finite.
SUNDER_API sunder_result sunder_deformer_set_positions(sunder_context *context, sunder_deformer *deformer,
                                                       const sunder_view *positions);

/// Copies a new depth image, of the same size, into a deformer that was made of one. Does not allocate. Fails
/// with SUNDER_INVALID_ARGUMENT for another kind of deformer.
SUNDER_API sunder_result sunder_deformer_set_depths(sunder_context *context, sunder_deformer *deformer,
                                                    const float *depths);

/// Where a deformer touches the snow, and how much load the snow supports there.
typedef struct sunder_snow_contact {
    const sunder_surface *surface; ///< The last surface touched. If it is NULL, the other fields are 0.
    double volume;                 ///< The volume that the deformer displaces, in cubic metres.
    double overlap;                ///< Its deepest penetration into the snow, in metres.
    double area;                   ///< The area in contact, in square metres.
    double sinkage;                ///< The mean depth of that area below the untouched level.
    double resistance;             ///< The force in newtons that the snow supports without yielding.
    sunder_dvec3 centre, normal;   ///< The centre and direction of that force.
    sunder_tensor spread;          ///< The covariance of the points where that force acts.
} sunder_snow_contact;

/// Returns a zeroed contact, which touches nothing.
SUNDER_API sunder_snow_contact sunder_snow_contact_default(void);

/// Sweeps a deformer from the pose of its last press to `transform`, and leaves its track. The first press,
/// one with `jump`, or a move beyond `teleport_distance` stamps it at `transform` without a sweep. `contact`
/// gets what it touches, and may be NULL. Allocates only for new tiles, and for a press larger than any
/// before.
///
/// Fails with SUNDER_INVALID_ARGUMENT if the deformer is wider than SUNDER_MAX_PRINT_TEXELS, or moves too far
/// at once for its size. A failed press leaves the tracks as they were.
SUNDER_API sunder_result sunder_snow_press(sunder_context *context, sunder_snow *snow,
                                           sunder_deformer *deformer, const sunder_transform *transform,
                                           bool jump, sunder_snow_contact *contact);

/// Takes a deformer out of the snow without a track, and lets the sand or mud that it held back slump. Its
/// next press does not sweep. Call it before destroying a deformer that may stand in a print.
SUNDER_API sunder_result sunder_snow_lift(sunder_context *context, sunder_snow *snow,
                                          sunder_deformer *deformer);

/// Reports in `contact` what a deformer would touch at `transform`, without leaving a track. Fails with
/// SUNDER_INVALID_ARGUMENT if the deformer is wider than SUNDER_MAX_PRINT_TEXELS.
SUNDER_API sunder_result sunder_snow_probe(sunder_context *context, sunder_snow *snow,
                                           const sunder_deformer *deformer, const sunder_transform *transform,
                                           sunder_snow_contact *contact);

// Reading.

/// The snow at one point.
typedef struct sunder_snow_sample {
    const sunder_surface *surface;
    sunder_dvec3 point; ///< On top of the snow. On a level terrain, its `y` is the height.
    sunder_vec3 normal;
    float depth;      ///< In metres from there to the ground.
    float compaction; ///< From 0, loose, to 1.
} sunder_snow_sample;

/// Returns a zeroed sample, with no surface.
SUNDER_API sunder_snow_sample sunder_snow_sample_default(void);

/// Finds the nearest snow that `point` lies over, under or in, within `reach` metres. Returns false, and
/// leaves `sample` alone, if there is none. Does not allocate.
SUNDER_API bool sunder_snow_get_sample(const sunder_snow *snow, sunder_dvec3 point, double reach,
                                       sunder_snow_sample *sample);

/// Returns the rectangles of the maps that have changed since the last call, and their number in `count`.
/// They may overlap. The surface owns the array, which lasts until the next change or call.
SUNDER_API const sunder_rect *sunder_surface_take_changes(sunder_surface *surface, uint32_t *count);

/// Reads a rectangle of the height and normal maps. Output rows are `stride` texels apart, or packed if that
/// is 0. `heights` and `normals` may each be NULL. Does not allocate. Fails with SUNDER_INVALID_ARGUMENT if
/// the rectangle is not within the surface's bounds, or is wider than a `stride` other than 0.
///
/// `heights` gets a float for each texel, in metres above a terrain's origin or the mesh. `normals` gets four
/// signed bytes, where 127 is 1: the normal along `x`, outward and along `y`, and the compaction.
SUNDER_API sunder_result sunder_surface_read(sunder_context *context, const sunder_surface *surface,
                                             sunder_rect rect, float *heights, int8_t *normals,
                                             size_t stride);

/// The options of sunder_surface_mesh().
typedef struct sunder_surface_mesh_desc {
    sunder_rect region; ///< The texels of a terrain to mesh. If empty, the whole terrain.
    /// Level of detail: no edge is split once it is shorter than `growth` times its distance from `eye`. With
    /// the default growth, 0, each texel near a track has a vertex.
    sunder_dvec3 eye;
    double growth;          ///< From 0 to 1.
    uint32_t max_triangles; ///< The call fails rather than make more; 16 million by default.
    bool walls;             ///< Adds walls down to the ground at borders and creases. True by default.
} sunder_surface_mesh_desc;

/// Returns a desc for the whole surface at full detail, with walls.
SUNDER_API sunder_surface_mesh_desc sunder_surface_mesh_desc_default(void);

/// Builds a crack-free mesh of the snow's top, finely divided where there are tracks. Its attributes are
/// interleaved, the position first, and its transform maps to the surface's space. A vertex's first colour is
/// (compaction, depth / twice the untouched depth, 0, 1).
///
/// The mesh belongs to the surface, and is valid until the next call for it. `desc` may be NULL. Fails with
/// SUNDER_INVALID_ARGUMENT if it needs more than `max_triangles`, or an endless terrain has no `region`.
SUNDER_API sunder_result sunder_surface_mesh(sunder_context *context, sunder_surface *surface,
                                             const sunder_surface_mesh_desc *desc, const sunder_mesh **mesh);

// Snapshots.

/// Returns the number of bytes that sunder_snow_save() would write now.
SUNDER_API size_t sunder_snow_snapshot_size(const sunder_snow *snow);

/// Writes a portable snapshot of each surface's tracks, snowfall and transform. Heights are rounded to 1/128
/// of the depth or finer, and saving what was restored loses no more. Fails if `capacity` is less than
/// sunder_snow_snapshot_size().
SUNDER_API sunder_result sunder_snow_save(sunder_context *context, const sunder_snow *snow, void *snapshot,
                                          size_t capacity);

/// Replaces the surfaces' tracks, snowfall and transforms by a snapshot's. Lift your deformers first. The
/// snow must have surfaces of the same sizes, depths and texels, with the same keys or, if their descs gave
/// none, in the same order. Otherwise, or if the snapshot is damaged, it fails with SUNDER_INVALID_DATA and
/// changes nothing.
SUNDER_API sunder_result sunder_snow_restore(sunder_context *context, sunder_snow *snow, const void *snapshot,
                                             size_t size);

/// Returns the number of bytes that sunder_surface_save() would write now.
SUNDER_API size_t sunder_surface_snapshot_size(const sunder_surface *surface, sunder_rect region);

/// Writes a portable snapshot of the tracks in a region, as exact as sunder_snow_save()'s. A region has the
/// whole tiles whose first texel is in it, so its edges are rounded up to multiples of 64, and adjacent
/// regions share none. An empty one stands for the whole surface. Fails if `capacity` is less than
/// sunder_surface_snapshot_size().
SUNDER_API sunder_result sunder_surface_save(sunder_context *context, const sunder_surface *surface,
                                             sunder_rect region, void *snapshot, size_t capacity);

/// Erases the tracks in a region, which is as for sunder_surface_save(), and frees its tiles. They are listed
/// among the surface's changes. A NULL surface is allowed.
SUNDER_API void sunder_surface_clear(sunder_surface *surface, sunder_rect region);

/// Replaces the tracks in the region of a snapshot from sunder_surface_save(), and leaves the rest. The snow
/// that has fallen on this surface since then fills them. Fails with SUNDER_INVALID_DATA, and changes
/// nothing, if the snapshot is damaged or is of a surface of another size, depth or texel.
SUNDER_API sunder_result sunder_surface_restore(sunder_context *context, sunder_surface *surface,
                                                const void *snapshot, size_t size);

#endif
