// Keeps the bake and the preview up to date with the document: starts jobs, and takes their results.
#include "sandbox/editor.h"

// Continues, in the new preview, the clip that was playing. The first preview plays the options' clip.
static void resume_clip(editor_state *editor, const scene_preview *last)
{
    const scene_character *entity = preview_character(editor->preview);
    const bake_result *bake = editor->preview->bake;
    const char *wanted = last ? NULL : editor->options->clip;
    const sunder_clip *clip = NULL;
    if (bake->kind == MODE_PLAYBACK) {
        uint32_t index = wanted ? find_model_name(bake->source->model, SUNDER_MODEL_CLIPS, wanted) : 0;
        editor_seek(editor, index == SUNDER_NONE ? 0 : index, 0, true);
    } else if (entity && last && last->bake->source == bake->source) {
        if (last->clip < sunder_part_get_info(entity->part)->clip_count)
            editor_seek(editor, last->clip, last->playhead, last->plays);
    } else if (entity && wanted &&
               editor_check(editor, find_clip(editor->context, entity->part, wanted, &clip))) {
        editor_seek(editor, (uint32_t)(clip - sunder_part_get_info(entity->part)->clips), 0, true);
    }
}

// Shows the job's preview, and leaves the old one in the job to be destroyed.
static void take_preview(editor_state *editor, worker_job *done)
{
    scene_preview *last = editor->preview;
    editor->preview = done->preview;
    editor->preview->scene.context = editor->context;
    done->preview = last;
    editor->is_stroking = false;
    if (!last || last->bake->source != editor->preview->bake->source)
        editor->bone = editor->notify = SUNDER_NONE;
    viewport_set_preview(editor, last ? last->bake : NULL);
    if (done->kind != JOB_REPLAY) {
        editor->needs_replay = false;
        resume_clip(editor, last);
    }
}

// Adopts the document that the job opened or added parts to.
static void take_document(editor_state *editor, const worker_job *done)
{
    if (done->kind == JOB_OPEN &&
        (!editor->preview || editor->preview->bake->source != done->preview->bake->source)) {
        const char *path = json_text_at(done->document, "path");
        json_object_set_new_nocheck(editor->saved, path, json_deep_copy(done->document));
        json_object_set_new_nocheck(editor->saved_paths, path, json_object());
    }
    replace_json(&editor->document, done->document);
    replace_json(&editor->last_baked, done->document);
    if (done->config) {
        editor_mark_saved(editor, done->config);
        editor_show_notice(editor, false, "Using %s", done->config);
    }
}

// Adopts what a finished job made, and shows its error or warnings.
static void take_result(editor_state *editor, worker_job *done)
{
    if (done->result != SUNDER_OK) {
        editor_show_notice(editor, true, "%s", sunder_error_message(editor->worker.context));
        editor->has_failed = !editor->preview && editor->options->path;
        return;
    }
    if (editor->notice.is_error && done->kind != JOB_REPLAY)
        editor->notice = (notice){0};
    if (done->kind == JOB_OPEN || done->kind == JOB_PARTS)
        take_document(editor, done);
    if (done->kind == JOB_EXPORT)
        editor_show_notice(editor, false, "Exported %s", done->path);
    else if (done->kind != JOB_REPLAY || !editor->needs_replay)
        take_preview(editor, done);
    size_t count = done->kind == JOB_REPLAY ? 0 : json_array_size(editor->warnings);
    if (count && done->kind != JOB_EXPORT)
        editor_show_notice(editor, false, count > 1 ? "%s (and %zu more)" : "%s",
                           json_name_at(editor->warnings, 0), count - 1);
}

// Sets up the job that is due, if any. An export waits until all earlier edits are baked.
static void choose_job(editor_state *editor, worker_job *job)
{
    if (editor->next_job.kind && (editor->next_job.kind != JOB_EXPORT || !editor_needs_bake(editor))) {
        *job = editor->next_job;
        editor->next_job = (worker_job){0};
    } else if (editor_needs_bake(editor)) {
        job->kind = JOB_BAKE;
    } else if (editor->needs_replay) {
        job->kind = JOB_REPLAY;
        job->step = editor->preview->step;
        for (uint32_t i = 0; i < editor->preview->commands.count; i++)
            APPEND(job->commands, editor->preview->commands.items[i]);
        editor->needs_replay = false;
    }
    if (job->kind == JOB_BAKE)
        replace_json(&editor->last_baked, editor->document);
    if (job->kind == JOB_EXPORT && !json_equal(editor->document, editor->preview->bake->document)) {
        editor_show_notice(
            editor, true, "Nothing was exported, since these settings do not bake. Put them right, or undo.");
        job_finish(job);
    }
}

void editor_update_jobs(editor_state *editor)
{
    worker_job *job = &editor->job;
    if (job->is_done) {
        take_result(editor, job);
        ui_wake(&editor->input);
        job_finish(job);
    }
    if (editor->document && !ui_is_editing() && !json_equal(editor->document, editor->undo_point)) {
        if (editor->undo_point)
            json_array_append(editor->undo_stack, editor->undo_point);
        json_array_clear(editor->redo_stack);
        replace_json(&editor->undo_point, editor->document);
    }
    if (job->kind)
        return;
    choose_job(editor, job);
    if (!job->kind)
        return;
    job->worker = &editor->worker;
    job->document = json_deep_copy(editor->document);
    job->last_bake = editor->preview ? bake_retain(editor->preview->bake) : NULL;
    json_array_clear(editor->warnings);
    job_start(job);
}
