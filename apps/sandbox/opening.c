// Makes a document of a file: tells what it is, and gives it configs to start from.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): for realpath.
#include "sandbox/job.h"

#include <unistd.h>

// Snow starts at about this share of the model's size, with this many texels to its depth.
#define SNOW_SHARE 0.025
#define TEXELS_TO_DEPTH 6

static double to_one_digit(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.1g", value > 1e-4 ? fmin(value, 1e3) : 1e-4);
    return strtod(text, NULL);
}

static json_t *new_document(const char *path, const source *from)
{
    const sunder_model_info *info = sunder_model_get_info(from->model);
    bool is_scene = !info || info->chunk_count,
         is_baked = !is_scene &&
                    find_model_name(from->model, SUNDER_MODEL_EXTENSIONS, "SUNDER_character") != SUNDER_NONE;
    mode kind = is_scene ? MODE_SCENE
                : find_model_name(from->model, SUNDER_MODEL_CLIPS, "simulation") != SUNDER_NONE
                    ? MODE_PLAYBACK
                : is_baked || info->skin_count ? MODE_CHARACTER
                                               : MODE_PROP;
    json_t *document = json_pack("{sosis[]sb}", "path", json_string_nocheck(path), "mode", kind, "files",
                                 "baked", is_scene || is_baked);
    if (is_scene || is_baked)
        return document;
    double depth = to_one_digit(SNOW_SHARE * 2 * box_radius(from->bounds));
    json_object_update_new(document,
                           json_pack("{s{sisis[s]}s{sisb}s{sisfsfsi}}", MODE_KEYS[MODE_PROP], "version", 1,
                                     "chunks", 80, "anchor", "bottom", MODE_KEYS[MODE_CHARACTER], "version",
                                     1, "automatic", true, MODE_KEYS[MODE_SURFACE], "version", 1, "depth",
                                     depth, "texel", to_one_digit(depth / TEXELS_TO_DEPTH), "max_slope", 60));
    return document;
}

// Notes the other models that a character's config takes meshes from.
static void note_files(json_t *files, json_t *value)
{
    const char *reference = json_string_value(value), *key;
    json_t *child;
    size_t i;
    if (reference && *reference == '/') {
        json_t *file = json_stringn(reference, (size_t)(file_name_of(reference) - reference) +
                                                   strcspn(file_name_of(reference), ":"));
        for (i = 0; i < json_array_size(files) && !json_equal(file, json_array_get(files, i));)
            i++;
        if (i == json_array_size(files) && access(json_string_value(file), R_OK) == 0)
            json_array_append(files, file);
        json_decref(file);
    }
    json_object_foreach (value, key, child)
        note_files(strcmp(key, "$schema") != 0 ? files : NULL, child);
    json_array_foreach (value, i, child)
        note_files(files, child);
}

// A scene is left alone, and only told by `kind`.
static sunder_result take_config(job *work, const char *path, uint32_t *kind)
{
    sunder_context *context = work->shop->context;
    char *text = NULL;
    *kind = mode_of(work->document);
    TRY(sunder_config_text_load(context, path, kind, &text));
    json_t *config = json_loads(text, 0, NULL);
    free(text);
    if (*kind == MODE_SCENE || !json_object_get(work->document, MODE_KEYS[*kind])) {
        json_decref(config);
        return *kind == MODE_SCENE
                   ? SUNDER_OK
                   : fail_in(context, path,
                             sunder_context_fail(context, SUNDER_INVALID_DATA,
                                                 "it is a config, so open the model that it is for first"));
    }
    if (*kind == MODE_CHARACTER)
        note_files(json_object_get(work->document, "files"), config);
    json_object_set_new(work->document, MODE_KEYS[*kind], config);
    json_object_set_new(work->document, "mode", json_integer(*kind));
    char *taken = strdup(path);
    free(work->config);
    work->config = taken;
    return SUNDER_OK;
}

// A config's name beside a model may be any kind of file's, so one that does not bake is passed over.
static void take_neighbour(job *work, source *from, const char *ending)
{
    const char *model = text_of(work->document, "path"), *dot = strrchr(model, '.');
    char path[4200], warning[1400];
    uint32_t kind = MODE_SCENE;
    snprintf(path, sizeof path, "%.*s%s", dot ? (int)(dot - model) : 0, model, ending);
    if (!dot || !config_of(work->document) || access(path, R_OK) != 0)
        return;
    json_t *plain = json_deep_copy(work->document);
    product *trial = NULL;
    sunder_result result = take_config(work, path, &kind);
    if (result == SUNDER_OK && kind != MODE_SCENE)
        result = product_bake(work->shop, work->document, from, NULL, &trial);
    product_release(trial);
    if (result != SUNDER_OK) {
        snprintf(warning, sizeof warning, "%.200s is not used: %s", file_name_of(path),
                 sunder_error_message(work->shop->context));
        sunder_context_warn(work->shop->context, warning);
        json_object_update(work->document, plain);
        free(work->config);
        work->config = NULL;
    }
    json_decref(plain);
}

sunder_result job_read_document(job *work, source **from)
{
    uint32_t kind = MODE_SCENE;
    TRY(has_extension(work->path, ".json") ? take_config(work, work->path, &kind) : SUNDER_OK);
    if (kind != MODE_SCENE)
        return SUNDER_OK;
    source_release(*from);
    TRY(source_load(work->shop, work->path, from));
    // A link keeps its own name and folder, where its textures are looked for.
    char *here = *work->path == '/' ? NULL : realpath(".", NULL), path[8400];
    snprintf(path, sizeof path, "%s%s%s", here ? here : "", here ? "/" : "", work->path);
    free(here);
    json_decref(work->document);
    work->document = new_document(path, *from);
    if (!work->config) {
        take_neighbour(work, *from, ".json");
        if (!work->config)
            take_neighbour(work, *from, "-snow.json");
        return SUNDER_OK;
    }
    TRY(take_config(work, work->config, &kind));
    return kind != MODE_SCENE ? SUNDER_OK
                              : fail_in(work->shop->context, work->config,
                                        sunder_context_fail(work->shop->context, SUNDER_INVALID_DATA,
                                                            "it is a scene, and not a config"));
}
