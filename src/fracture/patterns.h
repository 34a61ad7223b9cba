// Ways to place sites in one lot of a solid.
#ifndef SUNDER_FRACTURE_PATTERNS_H
#define SUNDER_FRACTURE_PATTERNS_H

#include "base/random.h"
#include "fracture/job.h"

typedef struct sowing {
    const job *work;
    arena *scratch;
    const solid_lot *lot;
    lot_plan *plan;
    random_stream random;
    dvec3_array sites; // The result, in the job's memory.
} sowing;

// Picks points evenly from inside the lot. They are in the scratch arena.
sunder_result su_sample_inside(sowing *sow, uint32_t count, dvec3 **points);

// The lot's centre, and its directions from longest to thinnest. With `upright`, one of them is Y.
void su_main_axes(const sowing *sow, bool upright, dvec3 *centre, dvec3 axes[3]);

sunder_result su_sow_radial(sowing *sow);
sunder_result su_sow_bricks(sowing *sow);

#endif
