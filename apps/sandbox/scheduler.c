// Keeps the bake and the preview up to date with the document: starts jobs, and takes their results.
#include "sandbox/editor.h"

// What was playing goes on in the new bake. Otherwise it is the clip that was asked for.
static void carry_clip(editor *own, const rehearsal *last)
{
    const scene_character *entity = rehearsal_lead(own->shown);
    const product *made = own->shown->made;
    const char *wanted = last ? NULL : own->options->clip;
    const sunder_clip *clip = NULL;
    if (made->kind == MODE_PLAYBACK) {
        uint32_t index = wanted ? find_model_name(made->from->model, SUNDER_MODEL_CLIPS, wanted) : 0;
        editor_seek(own, index == SUNDER_NONE ? 0 : index, 0, true);
    } else if (entity && last && last->made->from == made->from) {
        if (last->clip < sunder_part_get_info(entity->part)->clip_count)
            editor_seek(own, last->clip, last->playhead, last->plays);
    } else if (entity && wanted && editor_check(own, find_clip(own->context, entity->part, wanted, &clip))) {
        editor_seek(own, (uint32_t)(clip - sunder_part_get_info(entity->part)->clips), 0, true);
    }
}

static void take_rehearsal(editor *own, job *done)
{
    rehearsal *last = own->shown;
    own->shown = done->made;
    own->shown->scene.context = own->context;
    done->made = last;
    own->is_stroking = false;
    if (!last || last->made->from != own->shown->made->from)
        own->bone = own->notify = SUNDER_NONE;
    viewport_take(own, last ? last->made : NULL);
    if (done->kind != JOB_REPLAY) {
        own->rewinds = false;
        carry_clip(own, last);
    }
}

static void take_document(editor *own, const job *done)
{
    if (done->kind == JOB_OPEN && (!own->shown || own->shown->made->from != done->made->made->from)) {
        const char *path = text_of(done->document, "path");
        json_object_set_new_nocheck(own->saved, path, json_deep_copy(done->document));
        json_object_set_new_nocheck(own->saved_paths, path, json_object());
    }
    replace_json(&own->document, done->document);
    replace_json(&own->attempted, done->document);
    if (done->config) {
        editor_mark_saved(own, done->config);
        editor_say(own, false, "Using %s", done->config);
    }
}

static void take_result(editor *own, job *done)
{
    if (done->result != SUNDER_OK) {
        editor_say(own, true, "%s", sunder_error_message(own->shop.context));
        own->has_failed = !own->shown && own->options->path;
        return;
    }
    if (own->said.is_error && done->kind != JOB_REPLAY)
        own->said = (notice){0};
    if (done->kind == JOB_OPEN || done->kind == JOB_PARTS)
        take_document(own, done);
    if (done->kind == JOB_EXPORT)
        editor_say(own, false, "Exported %s", done->path);
    else if (done->kind != JOB_REPLAY || !own->rewinds)
        take_rehearsal(own, done);
    size_t count = done->kind == JOB_REPLAY ? 0 : json_array_size(own->warnings);
    if (count && done->kind != JOB_EXPORT)
        editor_say(own, false, count > 1 ? "%s (and %zu more)" : "%s", name_at(own->warnings, 0), count - 1);
}

// An export waits for the bake of all that was changed before it.
static void choose_job(editor *own, job *work)
{
    if (own->next.kind && (own->next.kind != JOB_EXPORT || !editor_needs_bake(own))) {
        *work = own->next;
        own->next = (job){0};
    } else if (editor_needs_bake(own)) {
        work->kind = JOB_BAKE;
    } else if (own->rewinds) {
        work->kind = JOB_REPLAY;
        work->step = own->shown->step;
        for (uint32_t i = 0; i < own->shown->deeds.count; i++)
            APPEND(work->deeds, own->shown->deeds.items[i]);
        own->rewinds = false;
    }
    if (work->kind == JOB_BAKE)
        replace_json(&own->attempted, own->document);
    if (work->kind == JOB_EXPORT && !json_equal(own->document, own->shown->made->document)) {
        editor_say(own, true,
                   "Nothing was exported, since these settings do not bake. Put them right, or undo.");
        job_end(work);
    }
}

void editor_keep_up(editor *own)
{
    job *work = &own->work;
    if (work->is_done) {
        take_result(own, work);
        ui_wake(&own->input);
        job_end(work);
    }
    if (own->document && !ui_is_editing() && !json_equal(own->document, own->steady)) {
        if (own->steady)
            json_array_append(own->past, own->steady);
        json_array_clear(own->future);
        replace_json(&own->steady, own->document);
    }
    if (work->kind)
        return;
    choose_job(own, work);
    if (!work->kind)
        return;
    work->shop = &own->shop;
    work->document = json_deep_copy(own->document);
    work->last = own->shown ? product_keep(own->shown->made) : NULL;
    json_array_clear(own->warnings);
    job_start(work);
}
