// Decides whether an open shell is a sheet, such as a cape, or encloses something, as a cup does.
#pragma once

#include "geometry/capper.h"

// A closed shell that is thinner than this fraction of its size is a sheet with two sides.
#define FLAT_SHELL 2e-6

// A shell with flat holes, such as a brick in relief, encloses something if their caps have less than this
// fraction of its area.
#define ENCLOSING_FLAT_HOLES 0.97

// Sums over the triangles of one connected surface. It starts zeroed.
typedef struct shell_measure {
    box bounds;
    dvec3 apex;            // A point on the surface.
    double area, volume;   // The volume is signed, and lies between the triangles and `apex`.
    double two_sided_area; // Of the triangles that had a copy which faced the other way.
} shell_measure;

void su_measure_shell_triangle(shell_measure *measure, const dvec3 corners[3]);

// The volume that a shell encloses with the caps of its holes, and the area of those caps.
typedef struct closure_measure {
    double volume, cap_area;
} closure_measure;

closure_measure su_measure_closure(const shell_measure *measure, const loop_capper *holes);

// Whether a shell is a sheet. `holes` has its holes, capped by su_cap_holes() so that they close it. A shell
// that `is_worn` may have a body inside, which must stay visible through a large opening, as in a hood.
bool su_is_sheet(const shell_measure *measure, const loop_capper *holes, bool is_worn);

// Whether a closed shell is too thin to have an inside.
static inline bool is_flat_shell(box bounds, double area, double volume)
{
    return fabs(volume) <= FLAT_SHELL * box_max_extent(bounds) * area;
}
