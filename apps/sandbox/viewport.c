// The viewport: its mouse handling, the text over it, and when to draw the scene again.
#include "sandbox/editor.h"

#define MARGIN 10
#define LINE 17

// While things move, the resolution drops until a frame takes about DRAWING_MS. It returns after PAUSE_MS.
#define DRAWING_MS 30
#define MIN_DETAIL 0.3
#define PAUSE_MS 500

static const char *const KEY_HELP[][2] = {
    {"Right drag", "orbit"}, {"Middle drag", "pan"}, {"Wheel", "zoom"},     {"F", "frame"},
    {"1-6", "tools"},        {"Space", "pause"},     {"Full stop", "step"}, {"S", "slow motion"},
    {"R", "reset"},          {"P", "play clip"},     {"Ctrl+Z", "undo"},    {"Ctrl+Y", "redo"},
    {"Ctrl+O", "open"},      {"Ctrl+S", "save"},     {"Ctrl+E", "export"},  {"Ctrl+Q", "quit"},
    {"H", "hide keys"}};

// Passes the mouse to the camera or the tool. A left drag moves the camera if the tool needs only clicks.
static void handle_mouse(editor_state *editor, const ui_pointer *mouse)
{
    camera *view = &editor->viewer.frame.camera;
    bool is_camera = mouse->button || editor->input.alt || (mouse->has_dragged && editor->tool < TOOL_BLADE);
    double x = mouse->moved.x / editor->viewport.height, y = -mouse->moved.y / editor->viewport.height;
    if (mouse->wheel != 0)
        camera_orbit(view, 0, 0, mouse->wheel);
    if (!is_camera || editor->is_stroking) {
        if (editor->preview->scene.world)
            tools_handle_mouse(editor, mouse);
    } else if (mouse->is_down && (x != 0 || y != 0)) {
        if (mouse->button == 2 || editor->input.shift)
            camera_pan(view, x, y);
        else
            camera_orbit(view, x, y, 0);
    }
}

// Draws the key help, wrapped to the viewport, and returns its height. With a `top` of 0 it only measures.
static float draw_key_help(const editor_state *editor, float top)
{
    ui_point at = {MARGIN, 4};
    for (size_t i = 0; i < COUNT_OF(KEY_HELP); i++) {
        float key = ui_draw_text(at, 0, 0, KEY_HELP[i][0]).x + 5,
              width = key + ui_draw_text(at, 0, 0, KEY_HELP[i][1]).x;
        at = at.x + width > editor->viewport.width - MARGIN ? (ui_point){MARGIN, at.y + LINE} : at;
        if (top > 0) {
            ui_draw_text((ui_point){editor->viewport.x + at.x, top + at.y}, 0, UI_PLAIN, KEY_HELP[i][0]);
            ui_draw_text((ui_point){editor->viewport.x + at.x + key, top + at.y}, 0, UI_DIM, KEY_HELP[i][1]);
        }
        at.x += width + 14;
    }
    return at.y + LINE + 3;
}

static void draw_notice(const editor_state *editor)
{
    const notice *message = &editor->notice;
    if (!*message->text || (!message->is_error && message->seconds_left <= 0))
        return;
    ui_point at = {editor->viewport.x + 2 * MARGIN, editor->viewport.y + MARGIN + 6};
    float width = editor->viewport.width - 4 * MARGIN;
    ui_point size = ui_draw_text(at, width, 0, message->text);
    ui_draw_rect((ui_rect){at.x - MARGIN, at.y - 6, size.x + 2 * MARGIN, size.y + 12},
                 message->is_error ? 0x7A1F18F0u : SHADE_COLOR);
    ui_draw_text(at, width, UI_PLAIN, message->text);
}

void viewport_panel(editor_state *editor)
{
    const ui_rect area = editor->viewport;
    ui_begin_panel("view", area, UI_CLEAR);
    ui_pointer mouse = ui_canvas("view", 0);
    float help = editor->hides_help ? 0 : draw_key_help(editor, 0), bottom = area.y + area.height - help;
    if (editor->preview) {
        handle_mouse(editor, &mouse);
        if (preview_character(editor->preview) && (editor->page == TAB_BONES || editor->page == TAB_BODIES))
            draw_bone_markers(editor);
        if (preview_character(editor->preview) && editor->page == TAB_BODIES)
            draw_joint_limits(editor);
        draw_legend(editor, (ui_point){area.x + area.width - MARGIN, bottom - MARGIN});
    } else if (!editor_is_busy(editor)) {
        const char *text = "Drop a model here, or press Ctrl+O.";
        float left = area.x + (area.width - ui_draw_text(mouse.at, 0, 0, text).x) / 2;
        ui_draw_text((ui_point){left, area.y + area.height / 2}, 0, UI_PLAIN, text);
    }
    if (!editor->hides_help) {
        ui_draw_rect((ui_rect){area.x, bottom, area.width, help}, SHADE_COLOR);
        draw_key_help(editor, bottom);
    }
    draw_notice(editor);
    ui_end_panel();
}

static void draw_scene(editor_state *editor)
{
    scene_view *viewer = &editor->viewer;
    viewer->max_usage = 0;
    if (editor->preview->scene.world)
        editor_check(editor, view_draw_scene(viewer, &editor->preview->scene));
    else if (viewer->objects.count)
        view_draw_model(viewer, fmod(editor->preview->playhead,
                                     fmax(sunder_animator_get_info(viewer->animator)->duration, 1e-3)));
    ui_finish_drawing();
}

// Without a GPU a frame is slow, so the last is kept until something changes, and input goes first.
bool viewport_draw(editor_state *editor)
{
    const render_frame *frame = &editor->viewer.frame;
    double start = now_ms();
    viewport_set_resolution(editor, 1);
    editor->needs_redraw |= length(sub(editor->drawn.camera.eye, frame->camera.eye)) > 0;
    bool is_coarse = editor->drawn.width != frame->width || editor->drawn.height != frame->height;
    editor->last_activity_ms = editor->input.is_idle ? editor->last_activity_ms : start;
    if (!editor->preview || editor->input.has_more ||
        !(editor->needs_redraw ||
          (is_coarse && (editor->detail == 1 || start > editor->last_activity_ms + PAUSE_MS))))
        return false;
    viewport_set_resolution(editor, editor->needs_redraw ? editor->detail : 1);
    draw_scene(editor);
    editor->last_activity_ms = now_ms();
    // One slow frame may only have loaded textures, so the resolution drops after two.
    double spent = editor->last_activity_ms - start, least = fmin(spent, editor->last_draw_ms);
    if (editor->needs_redraw && (least > 1.5 * DRAWING_MS || spent < 0.6 * DRAWING_MS))
        editor->detail = clamp(editor->detail * sqrt(DRAWING_MS / fmax(least, 1)), MIN_DETAIL, 1);
    editor->last_draw_ms = spent;
    editor->drawn = *frame;
    editor->needs_redraw = false;
    return true;
}
