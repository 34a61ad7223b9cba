// Puts the preview into the viewport, and manages the viewport's camera.
#include "sandbox/editor.h"

void viewport_set_resolution(editor_state *editor, double detail)
{
    editor->viewer.frame.width = (int)fmax(editor->viewport.width * editor->input.density * detail, 1);
    editor->viewer.frame.height = (int)fmax(editor->viewport.height * editor->input.density * detail, 1);
}

// Scales the camera's eye and target about the scene's centre.
static void scale_camera(render_frame *frame, double factor)
{
    dvec3 base = frame->origin;
    frame->camera = (camera){lerp(base, frame->camera.eye, factor), lerp(base, frame->camera.target, factor)};
}

void viewport_explode(editor_state *editor, double fraction)
{
    double factor = (1 + fraction) / (1 + editor->viewer.explode);
    if (factor == 1)
        return;
    scale_camera(&editor->viewer.frame, factor);
    editor->viewer.frame.radius *= factor;
    editor->viewer.explode = fraction;
    editor->needs_redraw = true;
}

void viewport_set_preview(editor_state *editor, const bake_result *last)
{
    scene_view *viewer = &editor->viewer;
    const bake_result *bake = editor->preview->bake;
    const render_frame before = viewer->frame;
    bool is_same = last && last->source == bake->source;
    view_clear(viewer, is_same && last->plan && bake->plan);
    viewport_set_resolution(editor, 1);
    viewer->overlay = editor->overlays[bake->kind];
    if (bake->kind == MODE_PLAYBACK)
        editor_check(editor,
                     view_set_model(viewer, editor->context, bake->source->model,
                                    editor->preview->clip == SUNDER_NONE ? 0 : editor->preview->clip));
    else
        view_set_scene(viewer, &editor->preview->scene, NULL);
    if (!is_same && bake->kind != MODE_PLAYBACK) {
        sunder_box bounds = editor->preview->scene.bounds;
        dvec3 margin = scale((dvec3){1, 0.5, 1}, 0.2 * box_radius(bounds));
        viewer->frame.camera = camera_fit_box((sunder_box){sub(bounds.min, margin), add(bounds.max, margin)},
                                              (double)viewer->frame.width / viewer->frame.height);
        scale_camera(&viewer->frame, 1 + viewer->explode);
    }
    // The camera stays where the user put it, unless the model has changed its size.
    if (is_same && fabs(log(viewer->frame.radius / before.radius)) < log(3)) {
        viewer->frame.camera = before.camera;
        viewer->frame.sun = before.sun;
    }
    editor->needs_redraw = true;
}

dvec3 viewport_ray(const editor_state *editor, ui_point at)
{
    ui_rect view = editor->viewport;
    return camera_ray(&editor->viewer.frame.camera, (at.x - view.x - view.width / 2) / view.height,
                      0.5 - (at.y - view.y) / view.height);
}

bool viewport_project(const editor_state *editor, dvec3 point, ui_point *at)
{
    double x, y;
    bool is_ahead = camera_project(&editor->viewer.frame.camera, point, &x, &y);
    *at = (ui_point){editor->viewport.x + editor->viewport.width / 2 + (float)x * editor->viewport.height,
                     editor->viewport.y + (0.5f - (float)y) * editor->viewport.height};
    return is_ahead;
}
