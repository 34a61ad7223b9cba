// Keeps the document, its history and what is baked from it in step.
#include "sandbox/editor.h"

#include <stdarg.h>

#define NOTICE_SECONDS 8

void editor_say(editor *own, bool is_error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    own->said = (notice){.is_error = is_error, .seconds_left = NOTICE_SECONDS};
    vsnprintf(own->said.text, sizeof own->said.text, format,
              values); // NOLINT(clang-analyzer-valist.Uninitialized)
    va_end(values);
}

bool editor_check(editor *own, sunder_result result)
{
    if (result != SUNDER_OK)
        editor_say(own, true, "%s", sunder_error_message(own->context));
    return result == SUNDER_OK;
}

void replace_json(json_t **held, const json_t *with)
{
    json_t *copy = json_deep_copy(with);
    json_decref(*held);
    *held = copy;
}

void editor_request(editor *own, job_kind kind, const char *path)
{
    job_end(&own->next);
    own->next.kind = kind;
    own->next.path = strdup(path);
}

static json_t *for_model(const editor *own, const json_t *by_model)
{
    return json_object_get(by_model, text_of(own->document, "path"));
}

void editor_mark_saved(editor *own, const char *path)
{
    const char *key = MODE_KEYS[mode_of(own->document)];
    json_object_set_new(for_model(own, own->saved), key, json_deep_copy(config_of(own->document)));
    json_object_set_new(for_model(own, own->saved_paths), key, json_string_nocheck(path));
}

const char *editor_saved_path(const editor *own)
{
    return text_of(for_model(own, own->saved_paths), MODE_KEYS[mode_of(own->document)]);
}

void editor_save(editor *own, const char *path)
{
    char *text = config_text(config_of(own->document));
    if (editor_check(own, sunder_config_text_save(own->context, text, path))) {
        editor_mark_saved(own, path);
        editor_say(own, false, "Saved %s", path);
    }
    free(text);
}

static bool differs_from_saved(const editor *own, const json_t *document, mode kind)
{
    const json_t *config = json_object_get(document, MODE_KEYS[kind]),
                 *saved = json_object_get(own->saved, text_of(document, "path"));
    return config && !json_equal(config, json_object_get(saved, MODE_KEYS[kind]));
}

bool editor_is_unsaved(const editor *own, mode kind)
{
    return differs_from_saved(own, own->document, kind);
}

// Of each model, only the latest document counts.
const char *editor_first_unsaved(const editor *own)
{
    json_t *seen = json_object();
    const char *found = NULL;
    for (size_t count = json_array_size(own->past), i = count + 1; !found && i-- > 0;) {
        const json_t *document = i == count ? own->document : json_array_get(own->past, i);
        const char *path = text_of(document, "path");
        for (mode kind = 0; kind < MODE_SCENE && !json_object_get(seen, path); kind++)
            found = differs_from_saved(own, document, kind) ? path : found;
        json_object_set_new_nocheck(seen, path, json_null());
    }
    json_decref(seen);
    return found;
}

bool editor_needs_bake(const editor *own)
{
    return own->document && !json_equal(own->document, own->attempted);
}

bool editor_is_busy(const editor *own)
{
    return own->work.kind || own->next.kind || own->rewinds || editor_needs_bake(own);
}

static bool is_rewinding(const editor *own)
{
    return own->rewinds || own->work.kind == JOB_REPLAY;
}

void editor_do(editor *own, deed given)
{
    if (own->shown && !is_rewinding(own))
        editor_check(own, rehearsal_do(own->shown, given));
    own->is_stale = true;
}

void editor_seek(editor *own, uint32_t clip, double time, bool plays)
{
    editor_do(own, (deed){DEED_SEEK, .index = clip, .power = time, .choice = plays});
}

void editor_reset(editor *own)
{
    rehearsal *shown = own->shown;
    if (!shown)
        return;
    shown->step = shown->deeds.count = 0;
    APPEND(shown->deeds, (deed){DEED_SEEK, .index = shown->clip, .choice = shown->plays});
    own->rewinds = true;
}

// One more than the index of the last deed to undo, or 0.
static uint32_t deeds_up_to_last(const rehearsal *shown)
{
    uint32_t count = shown ? shown->deeds.count : 0;
    while (count && shown->deeds.items[count - 1].kind >= DEED_PULL)
        count--;
    return count;
}

bool editor_can_undo(const editor *own)
{
    return deeds_up_to_last(own->shown) || json_array_size(own->past);
}

static void travel(editor *own, json_t *from, json_t *to)
{
    size_t count = json_array_size(from);
    if (!count)
        return;
    json_array_append_new(to, json_deep_copy(own->document));
    replace_json(&own->document, json_array_get(from, count - 1));
    replace_json(&own->steady, own->document);
    json_array_remove(from, count - 1);
}

// A bake starts afresh, so all deeds are later than the last change of the document that was baked.
void editor_undo(editor *own)
{
    uint32_t count = deeds_up_to_last(own->shown);
    if (!count || !json_equal(own->document, own->shown->made->document)) {
        travel(own, own->past, own->future);
        return;
    }
    own->shown->deeds.count = count - 1;
    own->shown->step = own->shown->deeds.items[count - 1].step;
    own->rewinds = true;
}

void editor_redo(editor *own)
{
    travel(own, own->future, own->past);
}
