// Creates a document from a file: chooses its mode, and gives it default configs or those found beside it.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): for realpath.
#include "sandbox/job.h"

#include <unistd.h>

// The default snow depth is about this fraction of the model's size, and this many texels.
#define SNOW_DEPTH_FRACTION 0.025
#define TEXELS_PER_DEPTH 6

static double round_to_one_digit(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.1g", value > 1e-4 ? fmin(value, 1e3) : 1e-4);
    return strtod(text, NULL);
}

static json_t *new_document(const char *path, const source_model *source)
{
    const sunder_model_info *info = sunder_model_get_info(source->model);
    bool is_scene = !info || info->chunk_count,
         is_baked = !is_scene && find_model_name(source->model, SUNDER_MODEL_EXTENSIONS,
                                                 "SUNDER_character") != SUNDER_NONE;
    mode kind = is_baked || (info && info->skin_count) ? MODE_CHARACTER : MODE_PROP;
    if (is_scene || find_model_name(source->model, SUNDER_MODEL_CLIPS, "simulation") != SUNDER_NONE)
        kind = is_scene ? MODE_SCENE : MODE_PLAYBACK;
    json_t *document = json_pack("{sosis[]sb}", "path", json_string_nocheck(path), "mode", kind, "files",
                                 "baked", is_scene || is_baked);
    if (is_scene || is_baked)
        return document;
    double depth = round_to_one_digit(SNOW_DEPTH_FRACTION * 2 * box_radius(source->bounds));
    json_object_update_new(
        document, json_pack("{s{sisis[s]}s{sisb}s{sisfsfsi}}", MODE_KEYS[MODE_PROP], "version", 1, "chunks",
                            80, "anchor", "bottom", MODE_KEYS[MODE_CHARACTER], "version", 1, "automatic",
                            true, MODE_KEYS[MODE_SURFACE], "version", 1, "depth", depth, "texel",
                            round_to_one_digit(depth / TEXELS_PER_DEPTH), "max_slope", 60));
    return document;
}

// Adds to `files` the other models that a character's config takes meshes from.
static void collect_model_paths(json_t *files, json_t *value)
{
    const char *reference = json_string_value(value), *key;
    json_t *child;
    size_t i;
    if (reference && *reference == '/') {
        json_t *file = json_stringn(reference, (size_t)(base_name(reference) - reference) +
                                                   strcspn(base_name(reference), ":"));
        const char *path = json_string_value(file);
        if (path && json_find_name(files, path) == json_array_size(files) && access(path, R_OK) == 0)
            json_array_append(files, file);
        json_decref(file);
    }
    json_object_foreach (value, key, child)
        collect_model_paths(strcmp(key, "$schema") != 0 ? files : NULL, child);
    json_array_foreach (value, i, child)
        collect_model_paths(files, child);
}

// Loads a config into the document, and sets `kind` to its mode. For a scene file it only sets `kind`.
static sunder_result load_config(worker_job *job, const char *path, uint32_t *kind)
{
    sunder_context *context = job->worker->context;
    char *text = NULL;
    *kind = document_mode(job->document);
    TRY(sunder_config_text_load(context, path, kind, &text));
    json_t *config = json_loads(text, 0, NULL);
    free(text);
    if (*kind == MODE_SCENE || !json_object_get(job->document, MODE_KEYS[*kind])) {
        json_decref(config);
        return *kind == MODE_SCENE
                   ? SUNDER_OK
                   : reject_file(context, path, "it is a config, so open the model that it is for first");
    }
    if (*kind == MODE_CHARACTER)
        collect_model_paths(json_object_get(job->document, "files"), config);
    json_object_set_new(job->document, MODE_KEYS[*kind], config);
    json_object_set_new(job->document, "mode", json_integer(*kind));
    char *copy = strdup(path);
    free(job->config);
    job->config = copy;
    return SUNDER_OK;
}

// Loads the config with the model's name and this ending. It may be an unrelated file, so it is skipped, with
// a warning, if it does not bake.
static void try_adjacent_config(worker_job *job, source_model *source, const char *ending)
{
    const char *model = json_text_at(job->document, "path"), *dot = strrchr(model, '.');
    char path[4200], warning[1400];
    uint32_t kind = MODE_SCENE;
    snprintf(path, sizeof path, "%.*s%s", dot ? (int)(dot - model) : 0, model, ending);
    if (!dot || !document_config(job->document) || access(path, R_OK) != 0)
        return;
    json_t *backup = json_deep_copy(job->document);
    bake_result *trial = NULL;
    sunder_result result = load_config(job, path, &kind);
    if (result == SUNDER_OK && kind != MODE_SCENE)
        result = bake_document(job->worker, job->document, source, NULL, &trial);
    bake_release(trial);
    if (result != SUNDER_OK) {
        snprintf(warning, sizeof warning, "%.200s is not used: %s", base_name(path),
                 sunder_error_message(job->worker->context));
        sunder_context_warn(job->worker->context, warning);
        json_object_update(job->document, backup);
        free(job->config);
        job->config = NULL;
    }
    json_decref(backup);
}

sunder_result job_read_document(worker_job *job, source_model **source)
{
    uint32_t kind = MODE_SCENE;
    TRY(has_extension(job->path, ".json") ? load_config(job, job->path, &kind) : SUNDER_OK);
    if (kind != MODE_SCENE)
        return SUNDER_OK;
    source_release(*source);
    TRY(source_load(job->worker, job->path, source));
    // A symbolic link is not resolved, since textures are looked for in the link's folder.
    char *here = *job->path == '/' ? NULL : realpath(".", NULL), path[8400];
    snprintf(path, sizeof path, "%s%s%s", here ? here : "", here ? "/" : "", job->path);
    free(here);
    json_decref(job->document);
    job->document = new_document(path, *source);
    if (!job->config) {
        try_adjacent_config(job, *source, ".json");
        if (!job->config)
            try_adjacent_config(job, *source, "-snow.json");
        return SUNDER_OK;
    }
    TRY(load_config(job, job->config, &kind));
    return kind != MODE_SCENE
               ? SUNDER_OK
               : reject_file(job->worker->context, job->config, "it is a scene, and not a config");
}
