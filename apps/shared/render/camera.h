// A camera that orbits a point. Window positions are in window heights from the centre, with Y up.
#pragma once

#include "shared/common.h"

// The tangent of half the vertical field of view.
#define TAN_HALF_FOV 0.33

typedef struct camera {
    dvec3 eye, target;
} camera;

typedef struct camera_axes {
    dvec3 right, up, back;
} camera_axes;

// Returns unit axes with a level `right`. `back` need not have a length of 1. If it is vertical, `right` is
// +X.
camera_axes camera_axes_from_back(dvec3 back);

// Returns the nearest camera that shows the whole box, from its broad side and a little above.
camera camera_fit_box(sunder_box bounds, double aspect);

// Orbits by a drag in window heights, and zooms in by notches of the mouse wheel.
void camera_orbit(camera *view, double sideways, double upward, double notches);

// Moves the eye and the target sideways by a drag in window heights.
void camera_pan(camera *view, double sideways, double upward);

// Returns the unit direction through a window position.
dvec3 camera_ray(const camera *view, double x, double y);

// Projects a point to a window position. Returns false if the point is behind the eye.
bool camera_project(const camera *view, dvec3 point, double *x, double *y);
