// The dialog for opening, saving and exporting files.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): for realpath.
#include "sandbox/editor.h"

#include <dirent.h>
#include <strings.h>
#include <sys/stat.h>

#define MODELS ".glb", ".gltf", ".obj", ".stl", ".ply", ".fbx", ".sunder"

static const struct {
    const char *title, *verb, *endings[9];
} ERRANDS[] = {[ERRAND_OPEN] = {"Open a model, a scene or a config", "Open", {MODELS, ".json"}},
               [ERRAND_SAVE] = {"Save the config", "Save", {".json"}},
               [ERRAND_EXPORT] = {"Export the bake", "Export", {".glb", ".gltf", ".sunder"}},
               [ERRAND_PARTS] = {"Add parts from a model", "Add", {MODELS}},
               [ERRAND_PICTURE] = {"Choose a picture", "Choose", {".png", ".jpg", ".jpeg", ".txt"}}};

// They end with NULL.
static const char *const *endings_for(const editor *own)
{
    static const char *const OF_SNOW[] = {".glb", ".gltf", ".png", ".r32", NULL};
    return own->files.purpose == ERRAND_EXPORT && mode_of(own->document) == MODE_SURFACE
               ? OF_SNOW
               : ERRANDS[own->files.purpose].endings;
}

static bool has_any(const char *path, const char *const *endings)
{
    while (*endings && !has_extension(path, *endings))
        endings++;
    return *endings != NULL;
}

static bool writes(const browser *files)
{
    return files->purpose == ERRAND_SAVE || files->purpose == ERRAND_EXPORT;
}

void browser_free(browser *files)
{
    for (uint32_t i = 0; i < files->entries.count; i++)
        free(files->entries.items[i]);
    free(files->entries.items);
    memset(&files->entries, 0, sizeof files->entries);
    files->is_listed = false;
}

static void enter(browser *files, const char *folder)
{
    char *real = realpath(folder, NULL);
    if (real)
        snprintf(files->folder, sizeof files->folder, "%s%s", real, real[1] ? "/" : "");
    free(real);
    files->is_listed = false;
}

void browser_open(editor *own, errand purpose, const char *key)
{
    static const char *const SUFFIXES[] = {
        [MODE_PROP] = "-broken.glb", [MODE_CHARACTER] = "-baked.glb", [MODE_SURFACE] = "-snow.glb"};
    browser *files = &own->files;
    const char *model = text_of(own->document, "path"), *name = file_name_of(model),
               *dot = strrchr(name, '.'), *saved = purpose == ERRAND_SAVE ? editor_saved_path(own) : "",
               *near = *saved ? saved : model;
    char folder[PATH_ROOM];
    browser_free(files);
    *files = (browser){purpose, key, .takes_focus = true};
    snprintf(folder, sizeof folder, "%.*s.", (int)(file_name_of(near) - near), near);
    enter(files, folder);
    if (*saved)
        snprintf(files->name, sizeof files->name, "%s", file_name_of(saved));
    else if (writes(files))
        snprintf(files->name, sizeof files->name, "%.*s%s", dot ? (int)(dot - name) : 200, name,
                 purpose == ERRAND_EXPORT                 ? SUFFIXES[mode_of(own->document)]
                 : mode_of(own->document) == MODE_SURFACE ? "-snow.json"
                                                          : ".json");
}

static bool is_folder_name(const char *name)
{
    return name[strlen(name) - 1] == '/';
}

static int compare_entries(const void *a, const void *b)
{
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    return is_folder_name(first) != is_folder_name(second) ? is_folder_name(second) - is_folder_name(first)
                                                           : strcasecmp(first, second);
}

static void list_folder(browser *files, const char *const *endings)
{
    browser_free(files);
    files->is_listed = true;
    DIR *folder = opendir(files->folder);
    APPEND(files->entries, strdup("../"));
    for (struct dirent *found; folder && (found = readdir(folder));) {
        char path[2 * PATH_ROOM];
        struct stat status;
        snprintf(path, sizeof path, "%s%s", files->folder, found->d_name);
        if (*found->d_name == '.' || stat(path, &status) != 0 ||
            !(S_ISDIR(status.st_mode) || has_any(path, endings)))
            continue;
        snprintf(path, sizeof path, "%s%s", found->d_name, S_ISDIR(status.st_mode) ? "/" : "");
        APPEND(files->entries, strdup(path));
    }
    if (folder)
        closedir(folder);
    qsort(files->entries.items, files->entries.count, sizeof(char *), compare_entries);
}

static bool is_file(const struct stat *status, const char *path)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == status->st_dev && other.st_ino == status->st_ino;
}

static void run_errand(editor *own, const char *path)
{
    const browser *files = &own->files;
    json_t *config = config_of(own->document);
    if (files->purpose == ERRAND_SAVE) {
        editor_save(own, path);
    } else if (files->purpose == ERRAND_PICTURE) {
        json_object_set_new(config, files->key, json_string(path));
        if (strcmp(files->key, "stencil") == 0) {
            json_object_del(config, "chunks");
            json_object_del(config, "pattern");
        }
    } else {
        editor_request(own,
                       files->purpose == ERRAND_OPEN    ? JOB_OPEN
                       : files->purpose == ERRAND_PARTS ? JOB_PARTS
                                                        : JOB_EXPORT,
                       path);
    }
}

// Returns whether the dialog is done.
static bool accept_name(editor *own)
{
    browser *files = &own->files;
    char path[2 * PATH_ROOM + 16];
    struct stat status;
    int length = snprintf(path, sizeof path, "%s%s", *files->name == '/' ? "" : files->folder, files->name);
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        enter(files, path);
        *files->name = '\0';
        return false;
    }
    if (writes(files) && !strchr(file_name_of(path), '.'))
        snprintf(path + length, sizeof path - (size_t)length, "%s", *endings_for(own));
    bool exists = stat(path, &status) == 0;
    if (!writes(files))
        files->problem = exists ? NULL : "There is no such file.";
    else if (!has_any(path, endings_for(own)))
        files->problem = "Give it one of the endings above.";
    else if (exists && is_file(&status, text_of(own->document, "path")))
        files->problem = "That is the model itself. Choose another name.";
    else if (exists && !is_file(&status, editor_saved_path(own)) &&
             strcmp(files->to_replace, files->name) != 0)
        files->problem = "That file exists. Confirm again to replace it.";
    else
        files->problem = NULL;
    memcpy(files->to_replace, files->name, sizeof files->name);
    if (!files->problem)
        run_errand(own, path);
    return !files->problem;
}

// Returns whether a file was double-clicked.
static bool list_entries(browser *files)
{
    bool accepts = false;
    ui_begin_list("entries", 280);
    for (uint32_t i = 0; i < files->entries.count; i++) {
        const char *name = files->entries.items[i];
        bool picked =
            ui_item(name, strcmp(name, files->name) == 0, is_folder_name(name) ? LEVELS_COLOR : UI_PLAIN);
        char path[2 * PATH_ROOM];
        snprintf(path, sizeof path, "%s%s", files->folder, name);
        if (picked && is_folder_name(name)) {
            enter(files, path);
        } else if (!is_folder_name(name) && (picked || ui_double_clicked())) {
            snprintf(files->name, sizeof files->name, "%s", name);
            accepts = !picked;
        }
    }
    ui_end_list();
    return accepts;
}

void browser_dialog(editor *own)
{
    browser *files = &own->files;
    if (!files->purpose || !ui_begin_dialog(ERRANDS[files->purpose].title, 560))
        return;
    if (!files->is_listed)
        list_folder(files, endings_for(own));
    ui_text(UI_DIM, "%s", files->folder);
    bool accepts = list_entries(files);
    accepts |= ui_line_edit("##Name", files->name, sizeof files->name, true, files->takes_focus);
    char endings[80] = "";
    for (const char *const *ending = endings_for(own); *ending; ending++)
        snprintf(endings + strlen(endings), sizeof endings - strlen(endings), "%s  ", *ending);
    ui_text(UI_DIM, "%s", endings);
    ui_text(ERROR_COLOR, "%s", files->problem ? files->problem : " ");
    accepts |= ui_button(ERRANDS[files->purpose].verb, true, 0.5f);
    ui_same_line(0);
    bool closes =
        ui_button("Cancel", false, 0.5f) || own->input.key == '\x1b' || (accepts && accept_name(own));
    files->takes_focus = accepts;
    files->purpose = closes ? ERRAND_NONE : files->purpose;
    ui_end_dialog(closes);
}
