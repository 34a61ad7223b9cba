// Lays out the panels, draws the top and bottom bars, and handles the shortcut keys.
#include "sandbox/editor.h"

#define TOP_BAR 33
#define BOTTOM_BAR 27
#define LEFT_PANEL 320
#define RIGHT_PANEL 248
#define TIMELINE 88.f
#define SLOW_MOTION 0.2

// Draws a button, and returns whether it or its key was pressed. A capital `key` needs Ctrl.
static bool shortcut_button(const editor_state *editor, const char *label, int key, bool is_enabled,
                            bool is_active)
{
    bool with_control = key >= 'A' && key <= 'Z';
    ui_begin_disabled(!is_enabled);
    bool used = ui_button(label, is_active, 0);
    ui_end_disabled();
    ui_same_line(0);
    return is_enabled && (used || (key && editor->input.control == with_control &&
                                   editor->input.key == (with_control ? key - 'A' + 'a' : key)));
}

static void draw_file_buttons(editor_state *editor)
{
    bool has_config = document_config(editor->document) != NULL;
    const char *saved = editor_saved_path(editor);
    if (shortcut_button(editor, "Open...", 'O', true, false))
        browser_open(editor, BROWSE_OPEN, NULL);
    bool saves = shortcut_button(editor, "Save config", 'S', has_config, false);
    if (shortcut_button(editor, "Save as...", 0, has_config, false) || (saves && !*saved))
        browser_open(editor, BROWSE_SAVE, NULL);
    else if (saves)
        editor_save(editor, saved);
    if (shortcut_button(editor, "Export...", 'E', has_config, false))
        browser_open(editor, BROWSE_EXPORT, NULL);
}

static void draw_top_bar(editor_state *editor)
{
    draw_file_buttons(editor);
    ui_same_line(20);
    if (shortcut_button(editor, "Undo", 'Z', editor_can_undo(editor), false))
        editor_undo(editor);
    if (shortcut_button(editor, "Redo", 'Y', json_array_size(editor->redo_stack), false))
        editor_redo(editor);
    ui_same_line(20);
    bool toggles = shortcut_button(editor, "Pause", ' ', true, editor->is_paused),
         steps = shortcut_button(editor, "Step", '.', editor->preview, false);
    if (toggles || steps) {
        editor->is_paused = steps || !editor->is_paused;
        editor->pending_steps = steps;
    }
    if (shortcut_button(editor, "Slow motion", 's', true, editor->speed < 1))
        editor->speed = editor->speed < 1 ? 1 : SLOW_MOTION;
    ui_next_width(90);
    ui_slider("##Time", &editor->speed, 0.02, 1, "%.2f x", true);
    editor->speed = clamp(editor->speed, 0.001, 1);
    ui_same_line(0);
    if (shortcut_button(editor, "Reset", 'r', editor->preview, false))
        editor_reset(editor);
    ui_same_line(20);
    editor->hides_help ^= shortcut_button(editor, "Keys", 'h', true, !editor->hides_help);
}

static void draw_status_bar(const editor_state *editor)
{
    const scene_preview *preview = editor->preview;
    if (editor->job.kind) {
        ui_progress((float)editor->worker.percent / 100, LEFT_PANEL - 8, editor->worker.activity);
    } else if (preview && preview->scene.world) {
        const sunder_world_info *info = sunder_world_get_info(preview->scene.world);
        ui_text(UI_PLAIN, "%s", tool_hint(editor));
        ui_same_line(16);
        ui_text(UI_DIM, "%.2f s on %s: %u bonds broken, %u pieces moving.",
                (double)preview->step / STEPS_PER_SECOND, preview->scene.physics->name,
                preview->scene.broken_count, info->awake_count + info->flying_count);
        ui_same_line(16);
        const bake_result *bake = preview->bake;
        if (bake->breakable)
            ui_text(UI_DIM, "%u triangles, baked in %.0f ms.",
                    sunder_breakable_get_info(bake->breakable)->index_count / 3, bake->milliseconds);
        else
            ui_text(UI_DIM, document_config(bake->document) ? "Baked in %.0f ms." : " ", bake->milliseconds);
    }
}

static void draw_mode_buttons(editor_state *editor)
{
    static const char *const LABELS[MODE_COUNT] = {"Prop", "Character", "Snow", NULL, "Clips"};
    const sunder_model_info *info = sunder_model_get_info(editor->preview->bake->source->model);
    bool has_clips =
        info && info->clip_count && (!info->skin_count || document_mode(editor->document) == MODE_PLAYBACK);
    for (mode kind = 0; kind < MODE_COUNT; kind++) {
        if (!LABELS[kind] || (kind == MODE_PLAYBACK && !has_clips))
            continue;
        if (kind)
            ui_same_line(0);
        float width_of_four = kind == MODE_CHARACTER ? 0.31f : 0.23f;
        if (ui_button(LABELS[kind], kind == document_mode(editor->document),
                      has_clips ? width_of_four : 1.0f / 3))
            json_object_set_new(editor->document, "mode", json_integer(kind));
    }
}

static void draw_settings_panel(editor_state *editor)
{
    const char *path = json_text_at(editor->document, "path");
    ui_text(UI_PLAIN, "%s", base_name(path));
    if (!json_is_true(json_object_get(editor->document, "baked")))
        draw_mode_buttons(editor);
    else
        ui_text(UI_DIM, has_extension(path, ".json")
                            ? "A scene runs as its file says. Reset reads that again."
                            : "This file is baked, so you can only try it out. To tune it, open the model "
                              "that it was made from.");
    mode kind = document_mode(editor->document);
    ui_push_id(kind);
    if (kind == MODE_CHARACTER)
        character_panel(editor, document_config(editor->document));
    else if (kind < MODE_SCENE && editor->preview->bake->source->model)
        (kind == MODE_PROP ? prop_panel : snow_panel)(editor, document_config(editor->document));
    else if (kind == MODE_PLAYBACK)
        ui_text(UI_DIM, "The model's clips, as its file has them.");
    ui_pop_id();
}

static void draw_side_panel(editor_state *editor)
{
    if (ui_section("Tools", true))
        tools_panel(editor);
    if (editor->preview && ui_section("View", true))
        overlays_panel(editor);
    if (ui_section("Frame time", true))
        frame_times_panel(&editor->times);
}

// Quits at once if all is saved, and otherwise asks first.
static void confirm_quit(editor_state *editor)
{
    const char *unsaved = editor_first_unsaved(editor);
    editor->quits |= !unsaved;
    if (editor->quits || !ui_begin_dialog("Quit", 360))
        return;
    ui_text(UI_PLAIN, "%s has changes that you have not saved.", base_name(unsaved));
    if (strcmp(unsaved, json_text_at(editor->document, "path")) != 0)
        ui_text(UI_DIM, "Undo leads back to it.");
    editor->quits = ui_button("Quit without them", false, 0.5f);
    ui_same_line(0);
    editor->asks_to_quit = !ui_button("Go back", true, 0.5f) && editor->input.key != '\x1b';
    ui_end_dialog(!editor->asks_to_quit);
}

static void handle_keys(editor_state *editor)
{
    int key = editor->input.control ? 0 : editor->input.key;
    editor->asks_to_quit |= editor->input.quit || (editor->input.control && editor->input.key == 'q');
    if (key >= '1' && key < '1' + TOOL_COUNT && !editor->is_stroking)
        editor->tool = (tool)(key - '1');
    if (key == 'f' && editor->preview)
        viewport_set_preview(editor, NULL);
    if (key == '\x1b')
        editor->notice = (notice){0};
}

void editor_draw_panels(editor_state *editor)
{
    ui_point size = editor->input.size;
    int key = editor->input.key;
    // While a dialog is open, only it gets the keys.
    editor->input.key = editor->browser.purpose || editor->asks_to_quit ? 0 : key;
    bool has_timeline = editor->preview && (editor->preview->bake->kind == MODE_CHARACTER ||
                                            editor->preview->bake->kind == MODE_PLAYBACK);
    float height = size.y - TOP_BAR - BOTTOM_BAR - 2;
    editor->viewport = (ui_rect){LEFT_PANEL, TOP_BAR + 1, size.x - LEFT_PANEL - RIGHT_PANEL,
                                 fmaxf(height - (has_timeline ? TIMELINE : 0.f), 1)};
    handle_keys(editor);
    ui_begin_panel("top", (ui_rect){0, 0, size.x, TOP_BAR}, UI_BAR);
    draw_top_bar(editor);
    ui_end_panel();
    ui_begin_panel("settings", (ui_rect){0, editor->viewport.y, LEFT_PANEL, height}, UI_PANEL);
    if (editor->preview)
        draw_settings_panel(editor);
    ui_end_panel();
    ui_begin_panel("side", (ui_rect){size.x - RIGHT_PANEL, editor->viewport.y, RIGHT_PANEL, height},
                   UI_PANEL);
    draw_side_panel(editor);
    ui_end_panel();
    if (has_timeline) {
        float top = editor->viewport.y + editor->viewport.height;
        ui_begin_panel("clips", (ui_rect){LEFT_PANEL, top, editor->viewport.width, TIMELINE}, UI_BAR);
        timeline_panel(editor);
        ui_end_panel();
    }
    viewport_panel(editor);
    ui_begin_panel("bottom", (ui_rect){0, size.y - BOTTOM_BAR, size.x, BOTTOM_BAR}, UI_BAR);
    draw_status_bar(editor);
    ui_end_panel();
    editor->input.key = key;
    browser_dialog(editor);
    if (editor->asks_to_quit && !editor->browser.purpose)
        confirm_quit(editor);
    char title[300];
    snprintf(title, sizeof title, "%.250s%s%sSunder", base_name(json_text_at(editor->document, "path")),
             editor_is_unsaved(editor, document_mode(editor->document)) ? "*" : "",
             editor->document ? " - " : "");
    ui_set_title(title);
}
