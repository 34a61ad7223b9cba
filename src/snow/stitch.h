// Makes the heights of two surfaces meet after each has been pressed by itself.
#pragma once

#include "snow/surface.h"

// Removes the steps along their border within a box in world space, and keeps the sum of their volumes. It
// overwrites the snow's group.
sunder_result su_stitch_surfaces(sunder_surface *a, sunder_surface *b, box near);
