// A camera that orbits a point.
#ifndef SUNDER_APPS_SHARED_RENDER_CAMERA_H
#define SUNDER_APPS_SHARED_RENDER_CAMERA_H

#include "shared/common.h"

// The tangent of half the angle that it sees from top to bottom.
#define LENS 0.33

typedef struct camera {
    dvec3 eye, target;
} camera;

typedef struct camera_axes {
    dvec3 right, up, back;
} camera_axes;

camera_axes axes_towards(dvec3 back);

// Looks at the broad side of a box, from a little above, and from as near as shows all of it.
camera camera_framing(sunder_box bounds, double aspect);

// Turns by shares of the window's height, and comes nearer by notches of a wheel.
void camera_orbit(camera *view, double sideways, double upward, double notches);

// Slides what it sees by shares of the window's height.
void camera_pan(camera *view, double sideways, double upward);

// The direction through a place in the window, as user_input gives it.
dvec3 camera_ray(const camera *view, double x, double y);

// The reverse. Returns false if the point is behind the eye.
bool camera_project(const camera *view, dvec3 point, double *x, double *y);

#endif
