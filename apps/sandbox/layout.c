// Where the panels go, the bars above and below them, and the keys.
#include "sandbox/editor.h"

#define TOP_BAR 33
#define BOTTOM_BAR 27
#define LEFT_PANEL 320
#define RIGHT_PANEL 248
#define TIMELINE 88.f
#define SLOW_MOTION 0.2

// A button with a key, which is held with Ctrl if it is a capital.
static bool command(const editor *own, const char *label, int key, bool is_possible, bool is_lit)
{
    bool with_control = key >= 'A' && key <= 'Z';
    ui_begin_disabled(!is_possible);
    bool used = ui_button(label, is_lit, 0);
    ui_end_disabled();
    ui_same_line(0);
    return is_possible && (used || (key && own->input.control == with_control &&
                                    own->input.key == (with_control ? key - 'A' + 'a' : key)));
}

static void file_commands(editor *own)
{
    bool has_config = config_of(own->document) != NULL;
    const char *saved = editor_saved_path(own);
    if (command(own, "Open...", 'O', true, false))
        browser_open(own, ERRAND_OPEN, NULL);
    bool saves = command(own, "Save config", 'S', has_config, false);
    if (command(own, "Save as...", 0, has_config, false) || (saves && !*saved))
        browser_open(own, ERRAND_SAVE, NULL);
    else if (saves)
        editor_save(own, saved);
    if (command(own, "Export...", 'E', has_config, false))
        browser_open(own, ERRAND_EXPORT, NULL);
}

static void top_bar(editor *own)
{
    file_commands(own);
    ui_same_line(20);
    if (command(own, "Undo", 'Z', editor_can_undo(own), false))
        editor_undo(own);
    if (command(own, "Redo", 'Y', json_array_size(own->future), false))
        editor_redo(own);
    ui_same_line(20);
    bool toggles = command(own, "Pause", ' ', true, own->is_paused),
         steps = command(own, "Step", '.', own->shown, false);
    if (toggles || steps) {
        own->is_paused = steps || !own->is_paused;
        own->owed_steps = steps;
    }
    if (command(own, "Slow motion", 's', true, own->speed < 1))
        own->speed = own->speed < 1 ? 1 : SLOW_MOTION;
    ui_next_width(90);
    ui_slider("##Time", &own->speed, 0.02, 1, "%.2f x", true);
    own->speed = clamp(own->speed, 0.001, 1);
    ui_same_line(0);
    if (command(own, "Reset", 'r', own->shown, false))
        editor_reset(own);
    ui_same_line(20);
    own->hides_help ^= command(own, "Keys", 'h', true, !own->hides_help);
}

static void bottom_bar(const editor *own)
{
    const rehearsal *shown = own->shown;
    if (own->work.kind) {
        ui_progress((float)own->shop.percent / 100, LEFT_PANEL - 8, own->shop.doing);
    } else if (shown && shown->scene.world) {
        const sunder_world_info *info = sunder_world_get_info(shown->scene.world);
        ui_text(UI_PLAIN, "%s", tool_hint(own));
        ui_same_line(16);
        ui_text(UI_DIM, "%.2f s on %s: %u bonds broken, %u pieces moving.",
                (double)shown->step / STEPS_PER_SECOND, shown->scene.physics->name, shown->scene.broken_count,
                info->awake_count + info->flying_count);
        ui_same_line(16);
        const product *made = shown->made;
        if (made->breakable)
            ui_text(UI_DIM, "%u triangles, baked in %.0f ms.",
                    sunder_breakable_get_info(made->breakable)->index_count / 3, made->milliseconds);
        else
            ui_text(UI_DIM, config_of(made->document) ? "Baked in %.0f ms." : " ", made->milliseconds);
    }
}

static void mode_row(editor *own)
{
    static const char *const LABELS[MODE_COUNT] = {"Prop", "Character", "Snow", NULL, "Clips"};
    const sunder_model_info *info = sunder_model_get_info(own->shown->made->from->model);
    bool has_clips =
        info && info->clip_count && (!info->skin_count || mode_of(own->document) == MODE_PLAYBACK);
    for (mode kind = 0; kind < MODE_COUNT; kind++) {
        if (!LABELS[kind] || (kind == MODE_PLAYBACK && !has_clips))
            continue;
        if (kind)
            ui_same_line(0);
        if (ui_button(LABELS[kind], kind == mode_of(own->document),
                      !has_clips               ? 1.0f / 3
                      : kind == MODE_CHARACTER ? 0.31f
                                               : 0.23f))
            json_object_set_new(own->document, "mode", json_integer(kind));
    }
}

static void settings_panel(editor *own)
{
    const char *path = text_of(own->document, "path");
    ui_text(UI_PLAIN, "%s", file_name_of(path));
    if (!json_is_true(json_object_get(own->document, "baked")))
        mode_row(own);
    else
        ui_text(UI_DIM, has_extension(path, ".json")
                            ? "A scene runs as its file says. Reset reads that again."
                            : "This file is baked, so you can only try it out. To tune it, open the model "
                              "that it was made from.");
    mode kind = mode_of(own->document);
    ui_push_id(kind);
    if (kind == MODE_CHARACTER)
        character_panel(own, config_of(own->document));
    else if (kind < MODE_SCENE && own->shown->made->from->model)
        (kind == MODE_PROP ? prop_panel : snow_panel)(own, config_of(own->document));
    else if (kind == MODE_PLAYBACK)
        ui_text(UI_DIM, "The model's clips, as its file has them.");
    ui_pop_id();
}

static void side_panel(editor *own)
{
    if (ui_section("Tools", true))
        tools_panel(own);
    if (own->shown && ui_section("View", true))
        overlays_panel(own);
    if (ui_section("Frame time", true))
        frame_times_panel(&own->times);
}

static void ask_to_quit(editor *own)
{
    const char *unsaved = editor_first_unsaved(own);
    own->quits |= !unsaved;
    if (own->quits || !ui_begin_dialog("Quit", 360))
        return;
    ui_text(UI_PLAIN, "%s has changes that you have not saved.", file_name_of(unsaved));
    if (strcmp(unsaved, text_of(own->document, "path")) != 0)
        ui_text(UI_DIM, "Undo leads back to it.");
    own->quits = ui_button("Quit without them", false, 0.5f);
    ui_same_line(0);
    own->asks_to_quit = !ui_button("Go back", true, 0.5f) && own->input.key != '\x1b';
    ui_end_dialog(!own->asks_to_quit);
}

static void take_keys(editor *own)
{
    int key = own->input.control ? 0 : own->input.key;
    own->asks_to_quit |= own->input.quit || (own->input.control && own->input.key == 'q');
    if (key >= '1' && key < '1' + TOOL_COUNT && !own->is_stroking)
        own->held = (tool)(key - '1');
    if (key == 'f')
        viewport_frame_all(own);
    if (key == '\x1b')
        own->said = (notice){0};
}

void editor_lay_out(editor *own)
{
    ui_point size = own->input.size;
    int key = own->input.key;
    // A dialog has the keys to itself.
    own->input.key = own->files.purpose || own->asks_to_quit ? 0 : key;
    bool has_timeline =
        own->shown && (own->shown->made->kind == MODE_CHARACTER || own->shown->made->kind == MODE_PLAYBACK);
    float height = size.y - TOP_BAR - BOTTOM_BAR - 2;
    own->view = (ui_rect){LEFT_PANEL, TOP_BAR + 1, size.x - LEFT_PANEL - RIGHT_PANEL,
                          fmaxf(height - (has_timeline ? TIMELINE : 0.f), 1)};
    take_keys(own);
    ui_begin_panel("top", (ui_rect){0, 0, size.x, TOP_BAR}, UI_BAR);
    top_bar(own);
    ui_end_panel();
    ui_begin_panel("settings", (ui_rect){0, own->view.y, LEFT_PANEL, height}, UI_PANEL);
    if (own->shown)
        settings_panel(own);
    ui_end_panel();
    ui_begin_panel("side", (ui_rect){size.x - RIGHT_PANEL, own->view.y, RIGHT_PANEL, height}, UI_PANEL);
    side_panel(own);
    ui_end_panel();
    if (has_timeline) {
        ui_begin_panel("clips",
                       (ui_rect){LEFT_PANEL, own->view.y + own->view.height, own->view.width, TIMELINE},
                       UI_BAR);
        timeline_panel(own);
        ui_end_panel();
    }
    viewport_panel(own);
    ui_begin_panel("bottom", (ui_rect){0, size.y - BOTTOM_BAR, size.x, BOTTOM_BAR}, UI_BAR);
    bottom_bar(own);
    ui_end_panel();
    own->input.key = key;
    browser_dialog(own);
    if (own->asks_to_quit && !own->files.purpose)
        ask_to_quit(own);
    char title[300];
    snprintf(title, sizeof title, "%.250s%s%sSunder", file_name_of(text_of(own->document, "path")),
             editor_is_unsaved(own, mode_of(own->document)) ? "*" : "", own->document ? " - " : "");
    ui_set_title(title);
}
