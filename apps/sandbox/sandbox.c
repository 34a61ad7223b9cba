// The sandbox's main loop.
#include "sandbox/editor.h"
#include "shared/pool.h"

// A slow frame takes at most this many steps, and drops the rest of its time.
#define MAX_STEPS 6

// The longest wait for an event: while a job runs, and otherwise.
#define WORKING_MS 4
#define IDLE_MS 50

static void show_warning(void *user, const char *message)
{
    editor_show_notice(user, false, "%s", message);
}

static void collect_warning(void *user, const char *message)
{
    json_array_append_new(user, json_string_nocheck(message));
}

static sunder_result create_context(const sandbox_options *options, thread_pool *pool,
                                    void (*log)(void *, const char *), void *user, sunder_context **context)
{
    sunder_context_desc desc = options->memory;
    desc.log = log;
    desc.log_user = user;
    desc.run_tasks = pool ? pool_run : NULL;
    desc.tasks_user = pool;
    return sunder_context_create(&desc, context);
}

static bool is_moving(const editor_state *editor)
{
    return editor->preview && !editor->is_paused && !preview_is_at_rest(editor->preview);
}

// Steps the preview by the time that has passed. While it is paused, only the Step button adds steps.
static void advance_preview(editor_state *editor)
{
    scene_preview *preview = editor->preview;
    if (!preview || editor_is_replaying(editor))
        return;
    bool moves = is_moving(editor);
    if (moves)
        editor->pending_steps =
            fmin(editor->pending_steps + editor->input.seconds * editor->speed * STEPS_PER_SECOND, MAX_STEPS);
    editor->needs_redraw |= moves || editor->pending_steps >= 1;
    while (editor->pending_steps >= 1) {
        editor->pending_steps--;
        editor->is_paused |= !editor_check(editor, preview_step(preview));
        for (int phase = 0; phase < SUNDER_PHASE_COUNT; phase++)
            editor->times.now[phase] += (float)preview->scene.timer.spent[phase];
    }
    if (preview->scene.world && editor->needs_redraw)
        sunder_world_interpolate(preview->scene.world,
                                 moves && editor->speed < 1 ? editor->pending_steps : 1);
}

static void run_frame(editor_state *editor)
{
    int wait_ms = editor->job.kind ? WORKING_MS : IDLE_MS;
    editor->input = ui_begin_frame(is_moving(editor) || editor->needs_redraw ? 0 : wait_ms);
    editor->notice.seconds_left -= fmin(editor->input.seconds, 1);
    if (editor->input.dropped)
        editor_request_job(editor, JOB_OPEN, editor->input.dropped);
    double start = now_ms();
    editor_draw_panels(editor);
    editor->times.now[SERIES_PANELS] = (float)(now_ms() - start);
    editor_update_jobs(editor);
    advance_preview(editor);

    start = now_ms();
    bool has_drawn = viewport_draw(editor);
    editor->times.now[SERIES_DRAWING] = (float)(now_ms() - start);
    frame_times_end_frame(&editor->times, has_drawn);
    ui_end_frame(editor->viewport, editor->drawn.width, editor->drawn.height, has_drawn);
}

static void run_window(editor_state *editor)
{
    const sandbox_options *options = editor->options;
    json_t *widgets = json_object();
    char *traced = NULL;
    ui_open(display_window(editor->viewer.screen));
    ui_watch(options->trace ? trace_widget : NULL, widgets);
    if (options->path) {
        editor_request_job(editor, JOB_OPEN, options->path);
        editor->next_job.config = options->config ? strdup(options->config) : NULL;
    }
    while ((!editor->quits || editor->next_job.kind == JOB_EXPORT) && !editor->has_failed) {
        run_frame(editor);
        if (options->trace)
            trace_frame(editor, widgets, &traced);
    }
    ui_close();
    free(traced);
    json_decref(widgets);
}

static editor_state *new_editor(const sandbox_options *options)
{
    editor_state *editor = xcalloc(1, sizeof *editor);
    editor->options = options;
    editor->worker.backend = options->backend;
    editor->worker.load_desc = options->load_desc;
    editor->warnings = json_array();
    editor->undo_stack = json_array();
    editor->redo_stack = json_array();
    editor->saved = json_object();
    editor->saved_paths = json_object();
    editor->viewer.explode = options->explode;
    editor->speed = editor->detail = 1;
    editor->tool = TOOL_SHOOT;
    editor->shot_preset = 1;
    for (int i = 0; i < TOOL_COUNT; i++)
        editor->sizes[i] = editor->powers[i] = 1;
    for (int i = 0; i < MODE_COUNT; i++)
        editor->overlays[i] = i == MODE_PROP && !options->overlay ? SHOW_CHUNKS : options->overlay;
    return editor;
}

static void free_editor(editor_state *editor)
{
    view_close(&editor->viewer);
    job_finish(&editor->job);
    job_finish(&editor->next_job);
    preview_destroy(editor->preview);
    browser_free(&editor->browser);
    json_t *held[] = {editor->document,   editor->last_baked, editor->undo_point,  editor->undo_stack,
                      editor->redo_stack, editor->saved,      editor->saved_paths, editor->warnings};
    for (size_t i = 0; i < sizeof held / sizeof(json_t *); i++)
        json_decref(held[i]);
    sunder_context_destroy(editor->worker.context);
    sunder_context_destroy(editor->context);
    free(editor);
}

sunder_result sandbox_run(sunder_context *context, const sandbox_options *options, uint32_t *broken_bonds)
{
    editor_state *editor = new_editor(options);
    // A pool serves one thread at a time, and baking gains the most from it.
    thread_pool *pool = pool_create(options->threads);
    bool has_contexts = create_context(options, NULL, show_warning, editor, &editor->context) == SUNDER_OK &&
                        create_context(options, pool, collect_warning, editor->warnings,
                                       &editor->worker.context) == SUNDER_OK;
    sunder_result result = has_contexts ? view_open(&editor->viewer, context, "Sunder")
                                        : sunder_context_fail(context, SUNDER_OUT_OF_MEMORY, "out of memory");
    if (result == SUNDER_OK)
        run_window(editor);
    if (editor->has_failed)
        result = sunder_context_fail(context, SUNDER_INVALID_DATA, editor->notice.text);
    *broken_bonds = editor->preview ? editor->preview->scene.broken_count : 0;
    free_editor(editor);
    pool_destroy(pool);
    return result;
}
