// The state of the sandbox's window, and what its panels share.
//
// Panels only change the document. Whenever that differs from what was last baked it is baked again, and
// whenever the user lets go of a widget that is a step to undo.
#ifndef SUNDER_APPS_SANDBOX_EDITOR_H
#define SUNDER_APPS_SANDBOX_EDITOR_H

#include "sandbox/job.h"
#include "sandbox/sandbox.h"
#include "sandbox/ui/ui.h"
#include "shared/view/studio.h"

#define PATH_ROOM 4096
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
    TAB_PARTS,
    TAB_LIMBS,
    TAB_NOTIFIES,
    TAB_COUNT
} tab;

typedef enum errand {
    ERRAND_NONE,
    ERRAND_OPEN,
    ERRAND_SAVE,
    ERRAND_EXPORT,
    ERRAND_PARTS,
    ERRAND_PICTURE // For a key of the config.
} errand;

// The dialog for files.
typedef struct browser {
    errand purpose;
    const char *key;
    char folder[PATH_ROOM], name[PATH_ROOM], to_replace[PATH_ROOM];
    LIST(char *) entries; // A folder's name ends in a slash.
    bool is_listed, takes_focus;
    const char *problem;
} browser;

// After the phases of a world's step, which begin at 1.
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
    bool is_error;       // It then stays until it is dismissed or put right.
    double seconds_left; // Otherwise.
} notice;

typedef struct editor {
    const sandbox_options *options;
    sunder_context *context;
    ui_input input;
    notice said;
    bool asks_to_quit, quits, has_failed;

    json_t *document;           // NULL until a file is open.
    json_t *attempted, *steady; // As it was last baked, and at the last step to undo.
    json_t *past, *future;
    json_t *saved, *saved_paths; // By model and mode: the config as its file has it, and that file.
    rehearsal *shown;

    workshop shop;
    json_t *warnings; // The running job's.
    job work, next;   // The latter waits for its turn.
    bool rewinds;     // The rehearsal is to be made again from its deeds, and stands still until it is.

    scene_view viewer;
    ui_rect view;
    render_frame drawn; // Its camera and size, when it was last drawn.
    double detail;      // The share of the view's pixels, each way, that it draws while things change.
    double drawn_at,
        last_drawing; // In milliseconds: when it or the user last did something, and how long it took.
    overlay overlays[MODE_COUNT];
    double speed, owed_steps;
    double sizes[TOOL_COUNT], powers[TOOL_COUNT]; // As multiples of what suits the scene.
    tool held;
    uint32_t round; // Its index among the presets of a shot.
    tab page;
    bool is_stale, is_paused, hides_help, leaves_wounds;
    bool is_stroking, reveals_bone, moves_notify;

    uint32_t bone, notify; // Those that are selected, or SUNDER_NONE.
    browser files;
    frame_times times;
} editor;

// document.c

#ifdef __GNUC__
__attribute__((format(printf, 3, 4)))
#endif
void editor_say(editor *own, bool is_error, const char *format, ...);

// Shows the message of a failure in the window's context, and returns whether all went well.
bool editor_check(editor *own, sunder_result result);

// For JOB_OPEN, JOB_PARTS and JOB_EXPORT.
void editor_request(editor *own, job_kind kind, const char *path);
void editor_save(editor *own, const char *path);
const char *editor_saved_path(const editor *own); // Of the present config, or "".
bool editor_is_unsaved(const editor *own, mode kind);
const char *editor_first_unsaved(const editor *own); // The path of a model, open now or before; or NULL.
bool editor_is_busy(const editor *own);

void editor_do(editor *own, deed given);
void editor_seek(editor *own, uint32_t clip, double time, bool plays);
void editor_reset(editor *own);
bool editor_can_undo(const editor *own);
void editor_undo(editor *own);
void editor_redo(editor *own);

bool editor_needs_bake(const editor *own);
void editor_mark_saved(editor *own, const char *path);
void replace_json(json_t **held, const json_t *with);
// Notes steps to undo, takes what a job has made, and starts the next.
void editor_keep_up(editor *own);

// viewport.c

// Shows another rehearsal or overlay. `last` is the product that was shown before, or NULL.
void viewport_take(editor *own, const product *last);
void viewport_set_resolution(editor *own, double detail);
void viewport_frame_all(editor *own);

// The camera moves out with the chunks.
void viewport_explode(editor *own, double share);
void viewport_panel(editor *own);

// Returns false if the last frame still serves.
bool viewport_draw(editor *own);

// The direction through a place in the window, and the place of a point; false if that is behind the eye.
dvec3 viewport_ray(const editor *own, ui_point at);
bool viewport_place(const editor *own, dvec3 point, ui_point *at);

// picking.c: each finds where a ray first meets a skin or a model.

uint32_t pick_bone(const rehearsal *shown, dvec3 eye, dvec3 ray);
bool pick_model(const rehearsal *shown, dvec3 eye, dvec3 ray, dvec3 *point, dvec3 *normal);

// tools.c

void tools_use(editor *own, const ui_pointer *mouse);
void tools_panel(editor *own);
const char *tool_hint(const editor *own);

// Other panels.

void prop_panel(editor *own, json_t *config);
void snow_panel(editor *own, json_t *config);
void character_panel(editor *own, json_t *config);
void bones_panel(editor *own, json_t *config);
void bones_mark(editor *own);
void parts_panel(editor *own, json_t *config);
void notifies_panel(editor *own, json_t *config);
void timeline_panel(editor *own);
void overlays_panel(editor *own);
void legend_draw(const editor *own, ui_point corner); // Its lower right one.
void frame_times_panel(frame_times *times);
void frame_times_end_frame(frame_times *times, bool is_kept);
void editor_lay_out(editor *own);

// A combo of the meshes at hand. It returns a new reference to the one that was picked, or NULL.
json_t *parts_pick_mesh(const editor *own, json_t *config, const char *label, const char *shown);

// The baked rule of a bone, or NULL.
const sunder_bone_rule *rule_of(const rehearsal *shown, const char *bone);
uint32_t level_count_of(const sunder_bone_rule *rule);

void browser_open(editor *own, errand purpose, const char *key);
void browser_dialog(editor *own);
void browser_free(browser *files);

// trace.c

void trace_widget(void *widgets, const char *label, ui_rect place);

// `last` keeps the line before.
void trace_frame(const editor *own, json_t *widgets, char **last);

#endif
