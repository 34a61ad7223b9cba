// The view of the scene: its camera, and what is written over it.
#include "sandbox/editor.h"

#define MARGIN 10
#define LINE 17

// While things change it draws fewer pixels, to take about this long; and all of them after this pause.
#define DRAWING_MS 30
#define LEAST_DETAIL 0.3
#define PAUSE_MS 500

static const char *const KEY_HELP[][2] = {
    {"Right drag", "orbit"}, {"Middle drag", "pan"}, {"Wheel", "zoom"},     {"F", "frame"},
    {"1-6", "tools"},        {"Space", "pause"},     {"Full stop", "step"}, {"S", "slow motion"},
    {"R", "reset"},          {"P", "play clip"},     {"Ctrl+Z", "undo"},    {"Ctrl+Y", "redo"},
    {"Ctrl+O", "open"},      {"Ctrl+S", "save"},     {"Ctrl+E", "export"},  {"Ctrl+Q", "quit"},
    {"H", "hide keys"}};

// A tool that is only clicked leaves the left button's drags to the camera too.
static void steer(editor *own, const ui_pointer *mouse)
{
    camera *view = &own->viewer.frame.camera;
    bool is_camera = mouse->button || own->input.alt || (mouse->has_dragged && own->held < TOOL_BLADE);
    double x = mouse->moved.x / own->view.height, y = -mouse->moved.y / own->view.height;
    if (mouse->wheel != 0)
        camera_orbit(view, 0, 0, mouse->wheel);
    if (!is_camera || own->is_stroking) {
        if (own->shown->scene.world)
            tools_use(own, mouse);
    } else if (mouse->is_down && (x != 0 || y != 0)) {
        if (mouse->button == 2 || own->input.shift)
            camera_pan(view, x, y);
        else
            camera_orbit(view, x, y, 0);
    }
}

// Returns the height that it takes. With a `top` of 0 it only measures.
static float flow_help(const editor *own, float top)
{
    ui_point at = {MARGIN, 4};
    for (size_t i = 0; i < COUNT_OF(KEY_HELP); i++) {
        float key = ui_write(at, 0, 0, KEY_HELP[i][0]).x + 5,
              width = key + ui_write(at, 0, 0, KEY_HELP[i][1]).x;
        at = at.x + width > own->view.width - MARGIN ? (ui_point){MARGIN, at.y + LINE} : at;
        if (top > 0) {
            ui_write((ui_point){own->view.x + at.x, top + at.y}, 0, UI_PLAIN, KEY_HELP[i][0]);
            ui_write((ui_point){own->view.x + at.x + key, top + at.y}, 0, UI_DIM, KEY_HELP[i][1]);
        }
        at.x += width + 14;
    }
    return at.y + LINE + 3;
}

static void draw_notice(const editor *own)
{
    const notice *said = &own->said;
    if (!*said->text || (!said->is_error && said->seconds_left <= 0))
        return;
    ui_point at = {own->view.x + 2 * MARGIN, own->view.y + MARGIN + 6};
    float width = own->view.width - 4 * MARGIN;
    ui_point size = ui_write(at, width, 0, said->text);
    ui_fill((ui_rect){at.x - MARGIN, at.y - 6, size.x + 2 * MARGIN, size.y + 12},
            said->is_error ? 0x7A1F18F0u : SHADE_COLOR);
    ui_write(at, width, UI_PLAIN, said->text);
}

void viewport_panel(editor *own)
{
    ui_begin_panel("view", own->view, UI_CLEAR);
    ui_pointer mouse = ui_canvas("view", 0);
    float help = own->hides_help ? 0 : flow_help(own, 0), bottom = own->view.y + own->view.height - help;
    if (own->shown) {
        steer(own, &mouse);
        if (rehearsal_lead(own->shown) && own->page == TAB_BONES)
            bones_mark(own);
        legend_draw(own, (ui_point){own->view.x + own->view.width - MARGIN, bottom - MARGIN});
    } else if (!editor_is_busy(own)) {
        const char *text = "Drop a model here, or press Ctrl+O.";
        ui_write((ui_point){own->view.x + (own->view.width - ui_write(mouse.at, 0, 0, text).x) / 2,
                            own->view.y + own->view.height / 2},
                 0, UI_PLAIN, text);
    }
    if (!own->hides_help) {
        ui_fill((ui_rect){own->view.x, bottom, own->view.width, help}, SHADE_COLOR);
        flow_help(own, bottom);
    }
    draw_notice(own);
    ui_end_panel();
}

static void draw_scene(editor *own)
{
    scene_view *viewer = &own->viewer;
    viewer->max_usage = 0;
    if (own->shown->scene.world)
        editor_check(own, view_draw_scene(viewer, &own->shown->scene));
    else if (viewer->instances.count)
        view_draw_model(
            viewer, fmod(own->shown->playhead, fmax(sunder_player_get_info(viewer->player)->duration, 1e-3)));
    ui_finish_drawing();
}

// Without a GPU a frame is slow, so the last one serves until something changes, and presses go first.
bool viewport_draw(editor *own)
{
    const render_frame *frame = &own->viewer.frame;
    double start = milliseconds();
    viewport_set_resolution(own, 1);
    own->is_stale |= length(sub(own->drawn.camera.eye, frame->camera.eye)) > 0;
    bool is_coarse = own->drawn.width != frame->width || own->drawn.height != frame->height;
    own->drawn_at = own->input.is_idle ? own->drawn_at : start;
    if (!own->shown || own->input.has_more ||
        !(own->is_stale || (is_coarse && (own->detail == 1 || start > own->drawn_at + PAUSE_MS))))
        return false;
    viewport_set_resolution(own, own->is_stale ? own->detail : 1);
    draw_scene(own);
    own->drawn_at = milliseconds();
    // One slow frame may only have loaded textures, so it takes two.
    double spent = own->drawn_at - start, least = fmin(spent, own->last_drawing);
    if (own->is_stale && (least > 1.5 * DRAWING_MS || spent < 0.6 * DRAWING_MS))
        own->detail = clamp(own->detail * sqrt(DRAWING_MS / fmax(least, 1)), LEAST_DETAIL, 1);
    own->last_drawing = spent;
    own->drawn = *frame;
    own->is_stale = false;
    return true;
}
