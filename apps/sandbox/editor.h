// The state of the sandbox's window, and the functions that its files share.
//
// Panels change only the document (see bake_result.h), which is baked again whenever it differs from the last
// bake. A change becomes an undo step when the user releases the widget.
#pragma once

#include "sandbox/job.h"
#include "sandbox/sandbox.h"
#include "sandbox/ui/ui.h"
#include "shared/view/scene_view.h"

#define PATH_SIZE 4096
#define ERROR_COLOR 0xFF8073FFu
#define LEVELS_COLOR 0x7FC4FFFFu
#define SHADE_COLOR 0x14161AD0u

typedef enum tool {
    TOOL_SELECT,
    TOOL_SHOOT,
    TOOL_BALL,
    TOOL_BLAST,
    TOOL_BLADE,
    TOOL_DRAG,
    TOOL_COUNT
} tool;

typedef enum tab {
    TAB_BONES,
    TAB_BODIES,
    TAB_PARTS,
    TAB_RULES,
    TAB_NOTIFIES,
    TAB_COUNT
} tab;

typedef enum browser_purpose {
    BROWSE_NONE,
    BROWSE_OPEN,
    BROWSE_SAVE,
    BROWSE_EXPORT,
    BROWSE_PARTS,
    BROWSE_PICTURE // Sets a key of the config.
} browser_purpose;

// The file dialog.
typedef struct browser {
    browser_purpose purpose;
    const char *key;
    char folder[PATH_SIZE], name[PATH_SIZE], to_replace[PATH_SIZE];
    LIST(char *) entries; // A folder's name ends in a slash.
    bool is_listed, takes_focus;
    const char *problem;
} browser;

// The series of the frame time graph. They follow the phases of a world's step, which begin at 1.
enum {
    SERIES_DRAWING = SUNDER_PHASE_COUNT,
    SERIES_PANELS,
    SERIES_COUNT,
    GRAPH_FRAMES = 116
};

typedef struct frame_times {
    float spent[GRAPH_FRAMES][SERIES_COUNT], now[SERIES_COUNT]; // In milliseconds.
    uint32_t count;
    bool hidden[SERIES_COUNT];
} frame_times;

typedef struct notice {
    char text[1400];
    bool is_error;       // An error stays until it is dismissed or fixed.
    double seconds_left; // How much longer a notice that is no error is shown.
} notice;

typedef struct editor_state {
    const sandbox_options *options;
    sunder_context *context;
    ui_input input;
    notice notice;
    bool asks_to_quit, quits, has_failed;

    json_t *document;                // NULL until a file is open.
    json_t *last_baked, *undo_point; // Copies of the document: as last baked, and at the last undo step.
    json_t *undo_stack, *redo_stack;
    json_t *saved, *saved_paths; // By model and mode: the config as last saved, and its file.
    scene_preview *preview;

    worker_state worker;
    json_t *warnings;         // The running job's warnings.
    worker_job job, next_job; // The running job, and one that waits for it.
    bool needs_replay;        // The preview must be rebuilt from its commands, and does not step until then.

    scene_view viewer;
    ui_rect viewport;
    render_frame drawn;                    // The camera and size of the last frame drawn.
    double detail;                         // The resolution scale while things move.
    double last_activity_ms, last_draw_ms; // When a draw or input last happened; how long the draw took.
    overlay overlays[MODE_COUNT];
    double speed, pending_steps;
    double sizes[TOOL_COUNT], powers[TOOL_COUNT]; // As multiples of defaults that suit the scene.
    tool tool;
    uint32_t shot_preset; // An index for sunder_shot_preset_name().
    tab page;
    bool needs_redraw, is_paused, hides_help, adds_wounds;
    bool is_stroking, reveals_bone, moves_notify;

    uint32_t bone, notify; // The selected ones, or SUNDER_NONE.
    browser browser;
    frame_times times;
} editor_state;

PRINTF_LIKE(3) void editor_show_notice(editor_state *editor, bool is_error, const char *format, ...);

// Shows the context's error if `result` is a failure. Returns whether it is a success.
bool editor_check(editor_state *editor, sunder_result result);

// Queues a JOB_OPEN, JOB_PARTS or JOB_EXPORT, in place of any job that waits.
void editor_request_job(editor_state *editor, job_kind kind, const char *path);
void editor_save(editor_state *editor, const char *path);  // Saves the current config.
const char *editor_saved_path(const editor_state *editor); // Of the current config, or "".
bool editor_is_unsaved(const editor_state *editor, mode kind);
// Returns the path of a model, open now or earlier, that has unsaved changes; or NULL.
const char *editor_first_unsaved(const editor_state *editor);
bool editor_is_busy(const editor_state *editor);      // Whether a job runs or is due.
bool editor_is_replaying(const editor_state *editor); // Whether a replay runs or is due.

void editor_run_command(editor_state *editor, user_command command); // Ignored during a replay.
void editor_seek(editor_state *editor, uint32_t clip, double time, bool plays);
// Drops all commands and restarts the preview.
void editor_reset(editor_state *editor);
bool editor_can_undo(const editor_state *editor);
void editor_undo(editor_state *editor);
void editor_redo(editor_state *editor);

bool editor_needs_bake(const editor_state *editor);
// Records that the current config is saved at `path`.
void editor_mark_saved(editor_state *editor, const char *path);
// Replaces `*held` by a deep copy of `with`.
void replace_json(json_t **held, const json_t *with);
// Takes the result of a finished job, records an undo step if one is due, and starts the next job.
void editor_update_jobs(editor_state *editor);

// Shows the current preview and overlay. `last` is the bake shown before, or NULL to reframe the camera.
void viewport_set_preview(editor_state *editor, const bake_result *last);
// Sets the frame's size to this fraction of the viewport's pixels in each direction.
void viewport_set_resolution(editor_state *editor, double detail);

// Sets how far the chunks are moved apart, and moves the camera out to match.
void viewport_explode(editor_state *editor, double fraction);
void viewport_panel(editor_state *editor);

// Draws the scene if anything has changed, and returns whether it did.
bool viewport_draw(editor_state *editor);

// Returns the unit direction from the eye through a window position.
dvec3 viewport_ray(const editor_state *editor, ui_point at);
// Projects a point to a window position. Returns false if the point is behind the eye.
bool viewport_project(const editor_state *editor, dvec3 point, ui_point *at);

// Returns the strongest bone of the skin vertex nearest to where the ray hits, or SUNDER_NONE.
uint32_t pick_bone(const scene_preview *preview, dvec3 eye, dvec3 ray);
// Finds where the ray first hits the source model, and the normal there, which faces the eye.
bool pick_model(const scene_preview *preview, dvec3 eye, dvec3 ray, dvec3 *point, dvec3 *normal);

// Applies the current tool to a click or drag in the viewport.
void tools_handle_mouse(editor_state *editor, const ui_pointer *mouse);
void tools_panel(editor_state *editor);
const char *tool_hint(const editor_state *editor);

// Each of these draws a part of the window. Those with a `config` apply the user's edits to it.
void prop_panel(editor_state *editor, json_t *config);
void snow_panel(editor_state *editor, json_t *config);
void character_panel(editor_state *editor, json_t *config);
// A row of such a panel that chooses the file of a picture.
void draw_picture_row(editor_state *editor, json_t *config, const char *key, const char *label,
                      const char *tip);
void bones_panel(editor_state *editor, json_t *config);
void body_editor(const editor_state *editor, json_t *config, const char *bone);
void draw_bone_markers(editor_state *editor);
void draw_joint_limits(const editor_state *editor);
void parts_panel(editor_state *editor, json_t *config);
void notifies_panel(editor_state *editor, json_t *config);
void timeline_panel(editor_state *editor);
void overlays_panel(editor_state *editor);
void draw_legend(const editor_state *editor, ui_point corner); // `corner` is the lower right one.
void frame_times_panel(frame_times *times);
// Adds the frame's times to the graph if `is_kept`, and clears them for the next frame.
void frame_times_end_frame(frame_times *times, bool is_kept);
void editor_draw_panels(editor_state *editor);

// Draws a combo box of the available meshes. Returns a new reference to the picked one's name, or NULL.
json_t *parts_pick_mesh(const editor_state *editor, json_t *config, const char *label, const char *current);

// Returns the baked rule of a bone, or NULL.
const sunder_bone_rule *find_bone_rule(const scene_preview *preview, const char *bone);

// Opens the file dialog. `key` is the config key for BROWSE_PICTURE.
void browser_open(editor_state *editor, browser_purpose purpose, const char *key);
void browser_dialog(editor_state *editor);
void browser_free(browser *dialog);

// Records a widget's rectangle in the JSON object `widgets`. Serves as the callback of ui_watch().
void trace_widget(void *widgets, const char *label, ui_rect rect);

// Prints the window's state as a line of JSON, if it differs from `*last`, which it updates.
void trace_frame(const editor_state *editor, json_t *widgets, char **last);

// Whether a prop's config breaks it around its "impact".
bool has_pattern_centre(const json_t *config);
