// The texels of a group near a stroke, as samples in the space and the units of the group's first surface.
#pragma once

#include "snow/stroke.h"

// Returns an upper bound of the height of the group's snow and of its samples' levels, in metres.
double su_max_sample_height(const surface_group *group);

// Fills the snow's `samples`. Their points are measured from `origin`.
sunder_result su_gather_samples(const snow_stroke *stroke, dvec3 origin);

// The same for the texels whose ground is in a box.
sunder_result su_gather_samples_in(const surface_group *group, box near, dvec3 origin);

// Like su_read_texel() and su_write_texel(). `point` is the sample's place on the ground, in metres. `last`
// keeps the tile of the last write.
dvec2 su_read_sample(const surface_group *group, const texel_sample *sample);
sunder_result su_write_sample(const surface_group *group, const texel_sample *sample, dvec2 values,
                              dvec3 point, snow_tile **last);

static inline sunder_surface *surface_of_sample(const surface_group *group, const texel_sample *sample)
{
    return group->members.items[sample->member].surface;
}
