// The window's loop.
#include "sandbox/editor.h"
#include "shared/pool.h"

// A slow frame takes at most this many steps, and drops the rest of its time.
#define MOST_STEPS 6

// How often a still window looks at its job, and at anything else.
#define WORKING_MS 4
#define IDLE_MS 50

static void show_warning(void *user, const char *message)
{
    editor_say(user, false, "%s", message);
}

static void keep_warning(void *user, const char *message)
{
    json_array_append_new(user, json_string_nocheck(message));
}

static sunder_result make_context(const sandbox_options *options, thread_pool *pool,
                                  void (*log)(void *, const char *), void *user, sunder_context **context)
{
    sunder_context_desc desc = options->memory;
    desc.log = log;
    desc.log_user = user;
    desc.run_tasks = pool ? pool_run : NULL;
    desc.tasks_user = pool;
    return sunder_context_create(&desc, context);
}

static bool is_moving(const editor *own)
{
    return own->shown && !own->is_paused && !rehearsal_is_still(own->shown);
}

// While it is paused, the button that steps it is all that it owes.
static void let_time_pass(editor *own)
{
    rehearsal *shown = own->shown;
    if (!shown || own->rewinds || own->work.kind == JOB_REPLAY)
        return;
    bool moves = is_moving(own);
    if (moves)
        own->owed_steps =
            fmin(own->owed_steps + own->input.seconds * own->speed * STEPS_PER_SECOND, MOST_STEPS);
    own->is_stale |= moves || own->owed_steps >= 1;
    while (own->owed_steps >= 1) {
        own->owed_steps--;
        own->is_paused |= !editor_check(own, rehearsal_step(shown));
        for (int phase = 0; phase < SUNDER_PHASE_COUNT; phase++)
            own->times.now[phase] += (float)shown->scene.watch.spent[phase];
    }
    if (shown->scene.world && own->is_stale)
        sunder_world_interpolate(shown->scene.world, moves && own->speed < 1 ? own->owed_steps : 1);
}

static void run_frame(editor *own)
{
    own->input = ui_begin_frame(is_moving(own) || own->is_stale ? 0 : own->work.kind ? WORKING_MS : IDLE_MS);
    own->said.seconds_left -= fmin(own->input.seconds, 1);
    if (own->input.dropped)
        editor_request(own, JOB_OPEN, own->input.dropped);
    double start = milliseconds();
    editor_lay_out(own);
    own->times.now[SERIES_PANELS] = (float)(milliseconds() - start);
    editor_keep_up(own);
    let_time_pass(own);
    start = milliseconds();

    bool has_drawn = viewport_draw(own);
    own->times.now[SERIES_DRAWING] = (float)(milliseconds() - start);
    frame_times_end_frame(&own->times, has_drawn);
    ui_end_frame(own->view, own->drawn.width, own->drawn.height, has_drawn);
}

static void run_window(editor *own)
{
    const sandbox_options *options = own->options;
    json_t *widgets = json_object();
    char *traced = NULL;
    ui_open(display_window(own->viewer.screen));
    ui_watch(options->trace ? trace_widget : NULL, widgets);
    if (options->path) {
        editor_request(own, JOB_OPEN, options->path);
        own->next.config = options->config ? strdup(options->config) : NULL;
    }
    while ((!own->quits || own->next.kind == JOB_EXPORT) && !own->has_failed) {
        run_frame(own);
        if (options->trace)
            trace_frame(own, widgets, &traced);
    }
    ui_close();
    free(traced);
    json_decref(widgets);
}

static editor *new_editor(const sandbox_options *options)
{
    editor *own = zeroed(1, sizeof *own);
    own->options = options;
    own->shop.backend = options->backend;
    own->shop.allow_outside = options->allow_outside;
    own->warnings = json_array();
    own->past = json_array();
    own->future = json_array();
    own->saved = json_object();
    own->saved_paths = json_object();
    own->viewer.explode = options->explode;
    own->speed = own->detail = 1;
    own->held = TOOL_SHOOT;
    own->round = 1;
    for (int i = 0; i < TOOL_COUNT; i++)
        own->sizes[i] = own->powers[i] = 1;
    for (int i = 0; i < MODE_COUNT; i++)
        own->overlays[i] = i == MODE_PROP && !options->overlay ? SHOW_CHUNKS : options->overlay;
    return own;
}

static void free_editor(editor *own)
{
    view_close(&own->viewer);
    job_end(&own->work);
    job_end(&own->next);
    rehearsal_destroy(own->shown);
    browser_free(&own->files);
    json_t *held[] = {own->document, own->attempted, own->steady,      own->past,
                      own->future,   own->saved,     own->saved_paths, own->warnings};
    for (size_t i = 0; i < sizeof held / sizeof(json_t *); i++)
        json_decref(held[i]);
    sunder_context_destroy(own->shop.context);
    sunder_context_destroy(own->context);
    free(own);
}

sunder_result sandbox_run(sunder_context *context, const sandbox_options *options, uint32_t *broken_bonds)
{
    editor *own = new_editor(options);
    // A pool serves one thread at a time, and baking gains the most from it.
    thread_pool *pool = pool_create(options->threads);
    sunder_result result =
        make_context(options, NULL, show_warning, own, &own->context) == SUNDER_OK &&
                make_context(options, pool, keep_warning, own->warnings, &own->shop.context) == SUNDER_OK
            ? view_open(&own->viewer, context, "Sunder")
            : sunder_context_fail(context, SUNDER_OUT_OF_MEMORY, "out of memory");
    if (result == SUNDER_OK)
        run_window(own);
    if (own->has_failed)
        result = sunder_context_fail(context, SUNDER_INVALID_DATA, own->said.text);
    *broken_bonds = own->shown ? own->shown->scene.broken_count : 0;
    free_editor(own);
    pool_destroy(pool);
    return result;
}
