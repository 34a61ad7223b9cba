// The surfaces that a stroke presses together. Windows and boxes are in the first one's texels and space.
#ifndef SUNDER_SNOW_QUILT_H
#define SUNDER_SNOW_QUILT_H

#include "snow/surface.h"

#define FOR_PLOTS_FROM(first, name, all)                    \
    for (const plot *(name) = (all)->plots.items + (first); \
         (name) < (all)->plots.items + (all)->plots.count; (name)++)
#define FOR_PLOTS(name, all) FOR_PLOTS_FROM(0, name, all)
#define FOR_OTHER_PLOTS(name, all) FOR_PLOTS_FROM(1, name, all)

// The same cells, in the plot's own texels.
static inline window seen_from(const plot *own, const window *view)
{
    window seen = *view;
    seen.area.x -= own->x;
    seen.area.y -= own->y;
    return seen;
}

sunder_result su_begin_quilt(quilt *own, sunder_surface *first);

// Takes a terrain that is like the first, on its grid, and clear of the others.
sunder_result su_offer_plot(quilt *own, sunder_surface *next, bool *taken);

// NULL where there is none.
const plot *su_plot_at(const quilt *own, int32_t x, int32_t y);
dvec2 su_read_plot(const plot *own, int32_t x, int32_t y);

// As for one terrain. The ground goes into `spare`.
dvec2 su_quilt_ground_range(const quilt *own, box bounds);
void su_lay_quilt_ground(const quilt *own, const window *view, double floor);
void su_unpack_quilt(const quilt *own, const window *view);
sunder_result su_pack_quilt(quilt *own, const window *view, rect changed);

#endif
