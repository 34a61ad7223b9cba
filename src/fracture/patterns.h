// The patterns that place Voronoi sites in one material group, and their shared helpers.
#pragma once

#include "base/random.h"
#include "fracture/state.h"

typedef struct site_placer {
    const fracture_state *state;
    arena *scratch;
    const material_group *group;
    group_plan *plan;
    random_stream random;
    dvec3_array sites; // The result, in the fracture's arena.

    // A spatial hash of the sites, for `least_size`: a linked list for each grid cell.
    map last_in_cell;
    index_array previous_in_cell;
} site_placer;

static inline void load_group_triangle(const site_placer *placer, uint32_t index, dvec3 corners[3])
{
    const sunder_solid *solid = placer->state->solid;
    load_corners(solid->positions.items,
                 solid->triangles.items[placer->group->first_triangle + index].vertices, corners);
}

// How many sites to try. With a `least_size`, some of them are rejected.
static inline uint32_t candidate_site_count(const site_placer *placer)
{
    return placer->plan->target_count * (placer->state->desc.least_size > 0 ? 3 : 1);
}

// Samples points uniformly inside the group. They are allocated in the scratch arena.
sunder_result su_sample_inside(site_placer *placer, uint32_t count, dvec3 **points);

// Returns the second moments of the group's volume about its centroid, and writes that.
tensor su_group_second_moments(const site_placer *placer, dvec3 *centre);

// Returns the group's principal axes, longest first, and writes its centroid. With `upright`, one axis is Y.
plane_axes su_group_principal_axes(const site_placer *placer, bool upright, dvec3 *centre);

// The group's bounding box in the frame of `axes` and `origin`.
box su_bounds_in_axes(const site_placer *placer, const plane_axes *axes, dvec3 origin);

// Adds a site, unless it is within `least_size` of an earlier one.
sunder_result su_try_add_site(site_placer *placer, dvec3 site);

// The weight of what lies at this squared distance from an impact on wood with these bounds.
static inline double impact_weight(double squared_distance, box bounds)
{
    return 1 / (0.02 + squared_distance / square(box_max_extent(bounds)));
}

// The relative density of sites at a point.
typedef double site_density(const void *data, dvec3 point);

// Adds the plan's `target_count` of random sites, weighted by the caller's density and by `pattern`, if any.
sunder_result su_place_weighted_sites(site_placer *placer, site_density *pattern, const void *data);

typedef struct plate_outline {
    plane_axes axes;
    dvec3 origin;        // Halfway through the plate.
    dvec2_array outline; // Convex, and from the origin.
    double reach;        // To its farthest corner.
} plate_outline;

// Outlines the group around a point, or with NULL around its centroid.
sunder_result su_outline_plate(site_placer *placer, const dvec3 *origin, plate_outline *plate);

// Whether the group that was outlined is thin.
static inline bool is_plate(const plate_outline *plate)
{
    return plate->outline.count >= 3;
}

// The distances from the origin, from `x` to `y`, at which a wedge lies in the plate. The interval is empty
// if `y` < `x`. `spread` is the tangent of the wedge's half angle.
dvec2 su_clip_wedge_to_plate(const plate_outline *plate, dvec2 direction, double spread);

// Sets the plan's `grain` if the group is wood, whatever its pattern.
void su_choose_grain(site_placer *placer);

sunder_result su_place_uniform_sites(site_placer *placer);
sunder_result su_place_clustered_sites(site_placer *placer);
sunder_result su_place_splinter_sites(site_placer *placer);
sunder_result su_place_plank_sites(site_placer *placer);
sunder_result su_place_rubble_sites(site_placer *placer);
sunder_result su_place_course_sites(site_placer *placer);
sunder_result su_place_shard_sites(site_placer *placer);
sunder_result su_place_stencil_sites(site_placer *placer);
sunder_result su_place_impact_sites(site_placer *placer);
sunder_result su_place_radial_sites(site_placer *placer);
sunder_result su_place_brick_sites(site_placer *placer);

// A straight segment of the border between two regions of a stencil.
typedef struct border_segment {
    dvec2 from, to;
} border_segment;

// A stencil on the face of one material group. Points are in metres from the face's lower left corner.
typedef struct projected_stencil {
    const sunder_stencil *source;
    arena *memory;
    dvec2 size;
    ARRAY(border_segment) borders;

    uint32_t *regions; // Of a picture, with its lines filled in.
    double tolerance;  // How many pixels a segment may deviate from the border in the picture.
} projected_stencil;

// Lists the borders between the regions of a picture.
sunder_result su_trace_picture(projected_stencil *stencil);

// The region of a picture next to a point on a border, in the direction of the unit vector `away`.
uint32_t su_region_beside(const projected_stencil *stencil, dvec3 point, dvec3 away);
