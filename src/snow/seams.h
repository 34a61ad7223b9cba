// A seam is the border between two surfaces that cannot be pressed as one group.
#pragma once

#include "snow/surface.h"

// Replaces the snow's `seam` with the points at which two surfaces meet within a box in world space. Unless
// there are some, the surfaces do not adjoin there.
sunder_result su_trace_seam(sunder_surface *const sides[2], box near);

// Returns how far the snow of the second side stands above that of the first at a point of the seam, beyond
// the step that their untouched depths or their common slope explain. `depths` gets the snow's depth on each.
double su_measure_seam_step(sunder_surface *const sides[2], const seam_point *at, double depths[2]);

// Returns how high the snow is heaped above its untouched level, on the side where that is more, at a
// distance from a point of the seam.
double su_heap_beside_seam(sunder_surface *const sides[2], const seam_point *at, double distance);
