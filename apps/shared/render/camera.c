// Frames, orbits and pans the camera, and converts between rays and window positions.
#include "shared/render/camera.h"

#define MARGIN 1.12 // The view is this many times as large as a box that it is fitted to.

camera_axes camera_axes_from_back(dvec3 back)
{
    back = normalize(back);
    dvec3 right = back.x == 0 && back.z == 0 ? (dvec3){1, 0, 0} : normalize(cross((dvec3){0, 1, 0}, back));
    return (camera_axes){right, cross(back, right), back};
}

camera camera_fit_box(sunder_box bounds, double aspect)
{
    dvec3 size = box_extent(bounds), target = box_centre(bounds);
    double rise = size.y < 0.2 * fmin(size.x, size.z) ? 1 : 0.4, distance = 0;
    camera_axes axes =
        camera_axes_from_back(size.x < 0.5 * size.z ? (dvec3){1, rise, 0.55} : (dvec3){0.55, rise, 1});
    for (int i = 0; i < 8; i++) {
        dvec3 corner = sub(box_corner(bounds, i), target);
        double half_height = fmax(fabs(dot(corner, axes.right)) / aspect, fabs(dot(corner, axes.up)));
        distance = fmax(distance, dot(corner, axes.back) + MARGIN * half_height / TAN_HALF_FOV);
    }
    return (camera){add_scaled(target, axes.back, distance), target};
}

void camera_orbit(camera *view, double sideways, double upward, double notches)
{
    dvec3 back = sub(view->eye, view->target);
    double heading = atan2(back.x, back.z) - 3 * sideways,
           pitch = clamp(asin(normalize(back).y) - 3 * upward, -0.05, 1.5);
    back = scale((dvec3){sin(heading) * cos(pitch), sin(pitch), cos(heading) * cos(pitch)},
                 length(back) * pow(0.88, notches));
    view->eye = add(view->target, back);
}

dvec3 camera_ray(const camera *view, double x, double y)
{
    camera_axes axes = camera_axes_from_back(sub(view->eye, view->target));
    return normalize(add_scaled(add_scaled(negate(axes.back), axes.right, 2 * TAN_HALF_FOV * x), axes.up,
                                2 * TAN_HALF_FOV * y));
}

void camera_pan(camera *view, double sideways, double upward)
{
    dvec3 back = sub(view->eye, view->target);
    camera_axes axes = camera_axes_from_back(back);
    dvec3 shift =
        scale(add_scaled(scale(axes.right, sideways), axes.up, upward), -2 * TAN_HALF_FOV * length(back));
    *view = (camera){add(view->eye, shift), add(view->target, shift)};
}

bool camera_project(const camera *view, dvec3 point, double *x, double *y)
{
    camera_axes axes = camera_axes_from_back(sub(view->eye, view->target));
    dvec3 from_eye = sub(point, view->eye);
    double height = -2 * TAN_HALF_FOV * dot(from_eye, axes.back);
    *x = height > 0 ? dot(from_eye, axes.right) / height : 0;
    *y = height > 0 ? dot(from_eye, axes.up) / height : 0;
    return height > 0;
}
