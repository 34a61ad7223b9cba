// The internals of a snow and its surfaces. In texel coordinates, each texel's centre is at whole numbers.
#pragma once

#include "snow/atlas.h"
#include "snow/clumps.h"
#include "snow/deformer_shape.h"
#include "snow/journal.h"

// The ground under a terrain. It is flat if `heights` is NULL.
typedef struct height_map {
    float *heights;
    uint32_t columns, rows;
    double spacing;
} height_map;

struct sunder_surface {
    arena memory;
    sunder_snow *snow;
    sunder_surface_info info;
    sunder_substance substance;
    float depth; // In texels.
    float talus; // The tangent of the angle of repose, or SNOW_INFINITY if nothing slumps.
    clump_pattern clumps;

    height_map ground;
    snow_atlas atlas; // Empty on a terrain.
    bool is_terrain;
    box extent;       // Bounds the ground, in the surface's space.
    box world_bounds; // Bounds the snow in world space, with a margin for moving.

    transform previous_pose; // Its transform before the last move.
    uint64_t moved, changed; // The snow's clock at the last move, and at the last move or snowfall.
    uint64_t added, restored,
        cleared;               // The clock when it was added, and its tracks or a region were replaced.
    double snowfall;           // The total so far, in steps of depth / SNOWFALL_STEPS.
    uint32_t group_number;     // During a press: the same in surfaces that were pressed as one.
    uint64_t own_revisions[2]; // In a follower: the tiles' revision at two recent times, the earlier first.
    tile_store tiles;
    struct tessellation *tessellation; // The last result of sunder_surface_mesh(), or NULL.
};

// One texel near a deformer, with its 3D position and normal.
typedef struct texel_sample {
    int32_t x, y;
    uint32_t member;   // Its surface in the snow's group.
    float gap;         // Its distance in texels from its triangle; 0 unless it lies in a gutter.
    float area;        // In square texels, times its coverage.
    sunder_vec3 point; // In texels from the centre of the stroke.
    sunder_vec3 normal;
    float coverage, clump_height;
    bool done; // It has been assigned to a window.
} texel_sample;

// One surface of a group.
typedef struct group_member {
    sunder_surface *surface;
    int32_t x, y; // Where its texel (0, 0) lies in the group.
    rect bounds;
} group_member;

// Adjacent surfaces that are pressed as one; see surface_group.h. The other fields cover all the members.
typedef struct surface_group {
    ARRAY(group_member) members;
    rect bounds;
    box extent;
    double peak;
    uint64_t changed;
    bool has_height_map;
    bool is_mixed; // The members share no grid, so `bounds` and theirs mean nothing.
} surface_group;

// A point on the border between two surfaces; see seams.h. It is in world space, and in metres.
typedef struct seam_point {
    dvec3 position;
    dvec3 inward;  // The direction across the border and into the first side.
    double length; // Of the border that it stands for.
    double step, depths[2];
    double given; // The volume that stitching has taken from the second side.
} seam_point;

// What stitching needs of a texel_sample beside a seam, in the same units.
typedef struct band_texel {
    dvec3 position;
    double depth, rise, weight;
} band_texel;

struct sunder_snow {
    arena memory;
    const snow_kernels *kernels;
    ARRAY(sunder_surface *) surfaces;
    map by_key;     // To the index of a surface.
    double fallen;  // All snowfall so far, in metres.
    box_tree tree;  // Over the surfaces' world bounds. It is empty while it is out of date.
    uint64_t clock; // Counts the changes to surfaces other than presses.
    clump_map_array clump_maps;
    dvec3 origin; // Of its world space, in absolute coordinates, which are those of its snapshots.

    // Scratch for a press.
    journal undo;
    ARRAY(sunder_surface *) near; // The result of su_find_surfaces().
    index_array projected; // The samples that share the current window, or the seam's points near a band.
    surface_group group;
    vec3_array points;
    float_array cells[3];
    ARRAY(texel_sample) samples;
    map sample_indices;
    ARRAY(seam_point) seam;
    ARRAY(band_texel) band; // One for each sample.
};

// A point on the snow, in the surface's space.
typedef struct surface_point {
    dvec3 ground, top, normal;
    double depth, compaction;
    dvec3 up;        // The direction in which the snow is displaced.
    double coverage; // As in atlas_vertex.
} surface_point;

// Returns an upper bound of the snow's height above the ground, in metres.
static inline double max_snow_height(const sunder_surface *surface)
{
    return surface->tiles.peak * surface->tiles.step * surface->info.texel;
}

static inline dvec3 terrain_point(const sunder_surface *surface, dvec2 texel)
{
    return add_scaled(surface->info.corner, (dvec3){texel.x + 0.5, 0, texel.y + 0.5}, surface->info.texel);
}

static inline dvec2 terrain_texel(const sunder_surface *surface, dvec3 point)
{
    dvec3 texels = scale(sub(point, surface->info.corner), 1 / surface->info.texel);
    return (dvec2){texels.x - 0.5, texels.z - 0.5};
}

static inline rect terrain_texels_under(const sunder_surface *surface, box bounds)
{
    return rect_within(terrain_texel(surface, bounds.min), terrain_texel(surface, bounds.max));
}

static inline transform transform_between_surfaces(const sunder_surface *from, const sunder_surface *to)
{
    return from == to ? (transform){splat(0), QUAT_IDENTITY, 1}
                      : relative_transform(&to->info.transform, &from->info.transform);
}

// Converts the absolute position that was saved for a surface. Rounding alone does not move the surface.
dvec3 su_find_saved_position(const sunder_surface *surface, dvec3 absolute);

// A tile may lie just outside the surface, where the edge of a window did.
static inline bool may_have_tile(const sunder_surface *surface, int32_t x, int32_t y)
{
    return rect_has(rect_expand(surface->info.bounds, 2 * TILE_SIDE), x, y);
}

// A key that a surface is given from its shape and place has this bit, and none above it.
#define DERIVED_SURFACE_KEY ((uint64_t)1 << 48)

// Sets the key of a surface that is about to be added, and makes room for su_index_surfaces().
sunder_result su_choose_surface_key(sunder_context *context, sunder_surface *surface, uint64_t wanted);

// Call it when the list of surfaces has changed. Does not allocate.
void su_index_surfaces(sunder_snow *snow);

// Returns the surface with this key, or NULL.
sunder_surface *su_find_surface(const sunder_snow *snow, uint64_t key);

// A hash of what two surfaces must have in common to exchange tiles.
uint32_t su_surface_fingerprint(const sunder_surface *surface);

// Erases the tracks in a region, or all of them if that is empty.
void su_clear_tracks(sunder_surface *surface, rect region);

// Whether some of the ground may lie in a box in the surface's space.
bool su_has_ground_in(const sunder_surface *surface, box bounds);

// Lists in `snow->near` the surfaces whose snow may overlap a box in world space.
sunder_result su_find_surfaces(sunder_snow *snow, box bounds);

// Whether any surface's snow may overlap the box. Also true if memory runs out.
bool su_may_reach_snow(sunder_snow *snow, box bounds);

// Updates the tile count and bytes in the surface's info.
void su_update_tile_info(sunder_surface *surface);

// Fails, naming the field, if one is out of range.
sunder_result su_check_substance(sunder_context *context, const sunder_substance *substance);

// Validates and copies the desc's heights, scaled by its transform.
sunder_result su_copy_height_map(sunder_context *context, arena *memory, const sunder_surface_desc *desc,
                                 height_map *ground);

// Returns the ground's height above or below a point in the surface's space.
double su_ground_height(const height_map *ground, dvec3 point);

// Returns the lowest ground under a box in `x`, and the highest in `y`.
dvec2 su_ground_range(const height_map *ground, box bounds);

// Writes the ground's height above `floor`, in texels, for each cell of a window.
void su_fill_ground(const sunder_surface *surface, rect area, double floor, float *cells);

// These two sample the snow at a terrain's texel coordinates, or at barycentric weights in a triangle.
surface_point su_sample_terrain(const sunder_surface *surface, dvec2 texel);
surface_point su_sample_triangle(const sunder_surface *surface, const atlas_triangle *triangle,
                                 dvec2 weights);

// Samples the snow at the point of the ground that is nearest to a point in the surface's space. Returns
// false if that is beyond `reach`.
bool su_sample_nearest(const sunder_surface *surface, dvec3 point, double reach, surface_point *found);
