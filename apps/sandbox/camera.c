// Puts the preview into the viewport, and manages the viewport's camera.
#include "sandbox/editor.h"

void viewport_set_resolution(editor *own, double detail)
{
    own->room.shot.width = (int)fmax(own->view.width * own->input.density * detail, 1);
    own->room.shot.height = (int)fmax(own->view.height * own->input.density * detail, 1);
}

static void grow_view(frame *shot, double factor)
{
    dvec3 foot = {shot->origin.x, shot->ground, shot->origin.z};
    shot->view = (camera){lerp(foot, shot->view.eye, factor), lerp(foot, shot->view.target, factor)};
}

void viewport_explode(editor *own, double share)
{
    double factor = (1 + share) / (1 + own->room.explode);
    if (factor == 1)
        return;
    grow_view(&own->room.shot, factor);
    own->room.shot.radius *= factor;
    own->room.explode = share;
    own->is_stale = true;
}

void viewport_frame_all(editor *own)
{
    if (own->shown)
        viewport_take(own, NULL);
}

void viewport_take(editor *own, const product *last)
{
    studio *room = &own->room;
    const product *made = own->shown->made;
    const frame before = room->shot;
    bool is_same = last && last->from == made->from;
    studio_clear(room, is_same && last->plan && made->plan && !last->interiors);
    room->interiors = made->interiors;
    viewport_set_resolution(own, 1);
    room->shown = own->overlays[made->kind];
    if (made->kind == MODE_PLAYBACK)
        editor_check(own, studio_take_model(room, own->context, made->from->model,
                                            own->shown->clip == SUNDER_NONE ? 0 : own->shown->clip));
    else
        studio_take_stage(room, &own->shown->scene, NULL);
    if (!is_same && made->kind != MODE_PLAYBACK) {
        sunder_box bounds = own->shown->scene.bounds;
        dvec3 room_around = scale((dvec3){1, 0.5, 1}, 0.2 * box_radius(bounds));
        room->shot.view =
            camera_framing((sunder_box){sub(bounds.min, room_around), add(bounds.max, room_around)},
                           (double)room->shot.width / room->shot.height);
        grow_view(&room->shot, 1 + room->explode);
    }
    // The camera stays where the user put it, unless the model has changed its size.
    if (is_same && fabs(log(room->shot.radius / before.radius)) < log(3)) {
        room->shot.view = before.view;
        room->shot.sun = before.sun;
    }
    own->is_stale = true;
}

dvec3 viewport_ray(const editor *own, ui_point at)
{
    ui_rect view = own->view;
    return camera_ray(&own->room.shot.view, (at.x - view.x - view.width / 2) / view.height,
                      0.5 - (at.y - view.y) / view.height);
}

bool viewport_place(const editor *own, dvec3 point, ui_point *at)
{
    double x, y;
    bool is_ahead = camera_project(&own->room.shot.view, point, &x, &y);
    *at = (ui_point){own->view.x + own->view.width / 2 + (float)x * own->view.height,
                     own->view.y + (0.5f - (float)y) * own->view.height};
    return is_ahead;
}
