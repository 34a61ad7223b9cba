// Puts the preview into the viewport, and manages the viewport's camera.
#include "sandbox/editor.h"

void viewport_set_resolution(editor *own, double detail)
{
    own->viewer.frame.width = (int)fmax(own->view.width * own->input.density * detail, 1);
    own->viewer.frame.height = (int)fmax(own->view.height * own->input.density * detail, 1);
}

static void grow_view(render_frame *frame, double factor)
{
    dvec3 foot = {frame->origin.x, frame->ground, frame->origin.z};
    frame->camera = (camera){lerp(foot, frame->camera.eye, factor), lerp(foot, frame->camera.target, factor)};
}

void viewport_explode(editor *own, double share)
{
    double factor = (1 + share) / (1 + own->viewer.explode);
    if (factor == 1)
        return;
    grow_view(&own->viewer.frame, factor);
    own->viewer.frame.radius *= factor;
    own->viewer.explode = share;
    own->is_stale = true;
}

void viewport_frame_all(editor *own)
{
    if (own->shown)
        viewport_take(own, NULL);
}

void viewport_take(editor *own, const product *last)
{
    scene_view *viewer = &own->viewer;
    const product *made = own->shown->made;
    const render_frame before = viewer->frame;
    bool is_same = last && last->from == made->from;
    view_clear(viewer, is_same && last->plan && made->plan && !last->interiors);
    viewer->interiors = made->interiors;
    viewport_set_resolution(own, 1);
    viewer->overlay = own->overlays[made->kind];
    if (made->kind == MODE_PLAYBACK)
        editor_check(own, view_set_model(viewer, own->context, made->from->model,
                                         own->shown->clip == SUNDER_NONE ? 0 : own->shown->clip));
    else
        view_set_scene(viewer, &own->shown->scene, NULL);
    if (!is_same && made->kind != MODE_PLAYBACK) {
        sunder_box bounds = own->shown->scene.bounds;
        dvec3 room_around = scale((dvec3){1, 0.5, 1}, 0.2 * box_radius(bounds));
        viewer->frame.camera =
            camera_fit_box((sunder_box){sub(bounds.min, room_around), add(bounds.max, room_around)},
                           (double)viewer->frame.width / viewer->frame.height);
        grow_view(&viewer->frame, 1 + viewer->explode);
    }
    // The camera stays where the user put it, unless the model has changed its size.
    if (is_same && fabs(log(viewer->frame.radius / before.radius)) < log(3)) {
        viewer->frame.camera = before.camera;
        viewer->frame.sun = before.sun;
    }
    own->is_stale = true;
}

dvec3 viewport_ray(const editor *own, ui_point at)
{
    ui_rect view = own->view;
    return camera_ray(&own->viewer.frame.camera, (at.x - view.x - view.width / 2) / view.height,
                      0.5 - (at.y - view.y) / view.height);
}

bool viewport_place(const editor *own, dvec3 point, ui_point *at)
{
    double x, y;
    bool is_ahead = camera_project(&own->viewer.frame.camera, point, &x, &y);
    *at = (ui_point){own->view.x + own->view.width / 2 + (float)x * own->view.height,
                     own->view.y + (0.5f - (float)y) * own->view.height};
    return is_ahead;
}
