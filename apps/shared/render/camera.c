#include "shared/render/camera.h"

#define MARGIN 1.12

camera_axes axes_towards(vector back)
{
    back = unit(back);
    vector right = unit(across((vector){0, 1, 0}, back));
    return (camera_axes){right, across(back, right), back};
}

camera camera_framing(sunder_box bounds, double aspect)
{
    vector size = plus(bounds.max, bounds.min, -1), target = middle_of(bounds);
    double rise = size.y < 0.2 * fmin(size.x, size.z) ? 1 : 0.4, distance = 0;
    camera_axes axes =
        axes_towards(size.x < 0.5 * size.z ? (vector){1, rise, 0.55} : (vector){0.55, rise, 1});
    for (int i = 0; i < 8; i++) {
        vector corner = plus(corner_of(bounds, i), target, -1);
        double reach = fmax(fabs(inner(corner, axes.right)) / aspect, fabs(inner(corner, axes.up)));
        distance = fmax(distance, inner(corner, axes.back) + MARGIN * reach / LENS);
    }
    return (camera){plus(target, axes.back, distance), target};
}

void camera_orbit(camera *view, double sideways, double upward, double notches)
{
    vector back = plus(view->eye, view->target, -1);
    double heading = atan2(back.x, back.z) - 3 * sideways,
           pitch = fmin(fmax(asin(unit(back).y) - 3 * upward, -0.05), 1.5);
    back = times((vector){sin(heading) * cos(pitch), sin(pitch), cos(heading) * cos(pitch)},
                 norm(back) * pow(0.88, notches));
    view->eye = plus(view->target, back, 1);
}

vector camera_ray(const camera *view, double x, double y)
{
    camera_axes axes = axes_towards(plus(view->eye, view->target, -1));
    return unit(plus(plus(times(axes.back, -1), axes.right, 2 * LENS * x), axes.up, 2 * LENS * y));
}

void camera_pan(camera *view, double sideways, double upward)
{
    vector back = plus(view->eye, view->target, -1);
    camera_axes axes = axes_towards(back);
    vector slide = times(plus(times(axes.right, sideways), axes.up, upward), -2 * LENS * norm(back));
    *view = (camera){plus(view->eye, slide, 1), plus(view->target, slide, 1)};
}

bool camera_project(const camera *view, vector point, double *x, double *y)
{
    camera_axes axes = axes_towards(plus(view->eye, view->target, -1));
    vector from_eye = plus(point, view->eye, -1);
    double height = -2 * LENS * inner(from_eye, axes.back);
    *x = height > 0 ? inner(from_eye, axes.right) / height : 0;
    *y = height > 0 ? inner(from_eye, axes.up) / height : 0;
    return height > 0;
}
