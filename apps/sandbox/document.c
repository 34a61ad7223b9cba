// The editor's notices, its saved and unsaved configs, and undo and redo.
#include "sandbox/editor.h"

#include <stdarg.h>

#define NOTICE_SECONDS 8

void editor_show_notice(editor_state *editor, bool is_error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    editor->notice = (notice){.is_error = is_error, .seconds_left = NOTICE_SECONDS};
    vsnprintf(editor->notice.text, sizeof editor->notice.text, format,
              values); // NOLINT(clang-analyzer-valist.Uninitialized)
    va_end(values);
}

bool editor_check(editor_state *editor, sunder_result result)
{
    if (result != SUNDER_OK)
        editor_show_notice(editor, true, "%s", sunder_error_message(editor->context));
    return result == SUNDER_OK;
}

void replace_json(json_t **held, const json_t *with)
{
    json_t *copy = json_deep_copy(with);
    json_decref(*held);
    *held = copy;
}

void editor_request_job(editor_state *editor, job_kind kind, const char *path)
{
    job_finish(&editor->next_job);
    editor->next_job.kind = kind;
    editor->next_job.path = strdup(path);
}

static json_t *current_model_entry(const editor_state *editor, const json_t *by_model)
{
    return json_object_get(by_model, json_text_at(editor->document, "path"));
}

void editor_mark_saved(editor_state *editor, const char *path)
{
    const char *key = MODE_KEYS[document_mode(editor->document)];
    json_object_set_new(current_model_entry(editor, editor->saved), key,
                        json_deep_copy(document_config(editor->document)));
    json_object_set_new(current_model_entry(editor, editor->saved_paths), key, json_string_nocheck(path));
}

const char *editor_saved_path(const editor_state *editor)
{
    return json_text_at(current_model_entry(editor, editor->saved_paths),
                        MODE_KEYS[document_mode(editor->document)]);
}

void editor_save(editor_state *editor, const char *path)
{
    char *text = config_to_text(document_config(editor->document));
    if (editor_check(editor, sunder_config_text_save(editor->context, text, path))) {
        editor_mark_saved(editor, path);
        editor_show_notice(editor, false, "Saved %s", path);
    }
    free(text);
}

static bool differs_from_saved(const editor_state *editor, const json_t *document, mode kind)
{
    const json_t *config = json_object_get(document, MODE_KEYS[kind]),
                 *saved = json_object_get(editor->saved, json_text_at(document, "path"));
    return config && !json_equal(config, json_object_get(saved, MODE_KEYS[kind]));
}

bool editor_is_unsaved(const editor_state *editor, mode kind)
{
    return differs_from_saved(editor, editor->document, kind);
}

// Only the latest document of each model counts.
const char *editor_first_unsaved(const editor_state *editor)
{
    json_t *seen = json_object();
    const char *found = NULL;
    for (size_t count = json_array_size(editor->undo_stack), i = count + 1; !found && i-- > 0;) {
        const json_t *document = i == count ? editor->document : json_array_get(editor->undo_stack, i);
        const char *path = json_text_at(document, "path");
        for (mode kind = 0; kind < MODE_SCENE && !json_object_get(seen, path); kind++)
            found = differs_from_saved(editor, document, kind) ? path : found;
        json_object_set_new_nocheck(seen, path, json_null());
    }
    json_decref(seen);
    return found;
}

bool editor_needs_bake(const editor_state *editor)
{
    return editor->document && !json_equal(editor->document, editor->last_baked);
}

bool editor_is_busy(const editor_state *editor)
{
    return editor->job.kind || editor->next_job.kind || editor->needs_replay || editor_needs_bake(editor);
}

bool editor_is_replaying(const editor_state *editor)
{
    return editor->needs_replay || editor->job.kind == JOB_REPLAY;
}

void editor_run_command(editor_state *editor, user_command command)
{
    if (editor->preview && !editor_is_replaying(editor))
        editor_check(editor, preview_run_command(editor->preview, command));
    editor->needs_redraw = true;
}

void editor_seek(editor_state *editor, uint32_t clip, double time, bool plays)
{
    editor_run_command(editor, (user_command){COMMAND_SEEK, .index = clip, .power = time, .choice = plays});
}

void editor_reset(editor_state *editor)
{
    scene_preview *preview = editor->preview;
    if (!preview)
        return;
    preview->step = preview->commands.count = 0;
    APPEND(preview->commands, (user_command){COMMAND_SEEK, .index = preview->clip, .choice = preview->plays});
    editor->needs_replay = true;
}

// Returns one more than the index of the last command that is an undo step, or 0.
static uint32_t count_to_last_undoable(const scene_preview *preview)
{
    uint32_t count = preview ? preview->commands.count : 0;
    while (count && preview->commands.items[count - 1].kind >= COMMAND_PULL)
        count--;
    return count;
}

bool editor_can_undo(const editor_state *editor)
{
    return count_to_last_undoable(editor->preview) || json_array_size(editor->undo_stack);
}

// Makes the top of the stack `from` the document, and pushes the old document on `to`.
static void pop_document(editor_state *editor, json_t *from, json_t *to)
{
    size_t count = json_array_size(from);
    if (!count)
        return;
    json_array_append_new(to, json_deep_copy(editor->document));
    replace_json(&editor->document, json_array_get(from, count - 1));
    replace_json(&editor->undo_point, editor->document);
    json_array_remove(from, count - 1);
}

// Undoes the last command, or else the last edit. A bake clears the commands, so they are always the later.
void editor_undo(editor_state *editor)
{
    uint32_t count = count_to_last_undoable(editor->preview);
    if (!count || !json_equal(editor->document, editor->preview->bake->document)) {
        pop_document(editor, editor->undo_stack, editor->redo_stack);
        return;
    }
    editor->preview->commands.count = count - 1;
    editor->preview->step = editor->preview->commands.items[count - 1].step;
    editor->needs_replay = true;
}

void editor_redo(editor_state *editor)
{
    pop_document(editor, editor->redo_stack, editor->undo_stack);
}
