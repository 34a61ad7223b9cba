// Ways to place sites in one lot of a solid.
#ifndef SUNDER_FRACTURE_PATTERNS_H
#define SUNDER_FRACTURE_PATTERNS_H

#include "base/random.h"
#include "fracture/state.h"

typedef struct sowing {
    const job *work;
    arena *scratch;
    const solid_lot *lot;
    lot_plan *plan;
    random_stream random;
    dvec3_array sites; // The result, in the job's memory.

    // The offered sites by cubes as large as `least_size`: the last in each, and the one before each.
    map last_in_cube;
    index_array earlier;
} sowing;

static inline void load_lot_triangle(const sowing *sow, uint32_t index, dvec3 corners[3])
{
    const sunder_solid *solid = sow->work->solid;
    load_corners(solid->positions.items, solid->triangles.items[sow->lot->first_triangle + index].vertices,
                 corners);
}

// With a least size, some are turned down.
static inline uint32_t sites_to_offer(const sowing *sow)
{
    return sow->plan->wanted * (sow->work->desc.least_size > 0 ? 3 : 1);
}

// Picks points evenly from inside the lot. They are in the scratch arena.
sunder_result su_sample_inside(sowing *sow, uint32_t count, dvec3 **points);

// The lot's centre, and its directions from longest to thinnest. With `upright`, one of them is Y.
void su_main_axes(const sowing *sow, bool upright, dvec3 *centre, dvec3 axes[3]);

// The lot's bounds in some axes, from `origin`.
box su_bounds_in_axes(const sowing *sow, const plane_axes *axes, dvec3 origin);

// Adds a site, unless it is nearer than `least_size` to one that was offered before.
sunder_result su_offer_site(sowing *sow, dvec3 site);

sunder_result su_sow_stencil(sowing *sow);
sunder_result su_sow_impact(sowing *sow);
sunder_result su_sow_radial(sowing *sow);
sunder_result su_sow_bricks(sowing *sow);

// A straight stretch of the border between two regions.
typedef struct seam {
    dvec2 from, to;
} seam;

// Points are in metres from the lower left corner of the lot.
typedef struct laid_stencil {
    const sunder_stencil *given;
    arena *memory;
    dvec2 size;
    ARRAY(seam) seams;

    uint32_t *regions; // Of a picture, with its lines filled in.
    double slack;      // How many pixels a seam may be from the border that it stands for.
} laid_stencil;

// Lists the seams of a picture.
sunder_result su_trace_picture(laid_stencil *laid);

// The region of a picture that lies beside a point of a seam, in the direction of the unit vector `away`.
uint32_t su_region_beside(const laid_stencil *laid, dvec2 point, dvec2 away);

#endif
