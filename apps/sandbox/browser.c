// The dialog for opening, saving and exporting files.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): for realpath.
#include "sandbox/editor.h"

#include <dirent.h>
#include <sys/stat.h>

#define MODELS ".glb", ".gltf", ".vrm", ".obj", ".stl", ".ply", ".fbx", ".sunder"

static const struct {
    const char *title, *verb, *extensions[10]; // They end with NULL.
    job_kind job;                              // The job that gets the chosen path, if any.
} PURPOSES[] = {
    [BROWSE_OPEN] = {"Open a model, a scene or a config", "Open", {MODELS, ".json"}, JOB_OPEN},
    [BROWSE_SAVE] = {"Save the config", "Save", {".json"}, JOB_NONE},
    [BROWSE_EXPORT] = {"Export the bake", "Export", {".glb", ".gltf", ".sunder"}, JOB_EXPORT},
    [BROWSE_PARTS] = {"Add parts from a model", "Add", {MODELS}, JOB_PARTS},
    [BROWSE_PICTURE] = {"Choose a picture", "Choose", {".png", ".jpg", ".jpeg", ".txt"}, JOB_NONE}};

// Returns the extensions that the dialog accepts, ending with NULL.
static const char *const *allowed_extensions(const editor_state *editor)
{
    static const char *const OF_SNOW[] = {".glb", ".gltf", ".png", ".r32", NULL};
    return editor->browser.purpose == BROWSE_EXPORT && document_mode(editor->document) == MODE_SURFACE
               ? OF_SNOW
               : PURPOSES[editor->browser.purpose].extensions;
}

static bool has_any_extension(const char *path, const char *const *extensions)
{
    while (*extensions && !has_extension(path, *extensions))
        extensions++;
    return *extensions != NULL;
}

static bool is_for_writing(const browser *dialog)
{
    return dialog->purpose == BROWSE_SAVE || dialog->purpose == BROWSE_EXPORT;
}

void browser_free(browser *dialog)
{
    for (uint32_t i = 0; i < dialog->entries.count; i++)
        free(dialog->entries.items[i]);
    free(dialog->entries.items);
    memset(&dialog->entries, 0, sizeof dialog->entries);
    dialog->is_listed = false;
}

static void enter_folder(browser *dialog, const char *folder)
{
    char *real = realpath(folder, NULL);
    if (real)
        snprintf(dialog->folder, sizeof dialog->folder, "%s%s", real, real[1] ? "/" : "");
    free(real);
    dialog->is_listed = false;
}

void browser_open(editor_state *editor, browser_purpose purpose, const char *key)
{
    static const char *const SUFFIXES[] = {
        [MODE_PROP] = "-broken.glb", [MODE_CHARACTER] = "-baked.glb", [MODE_SURFACE] = "-snow.glb"};
    browser *dialog = &editor->browser;
    const char *model = json_text_at(editor->document, "path"), *name = base_name(model),
               *dot = strrchr(name, '.'), *saved = purpose == BROWSE_SAVE ? editor_saved_path(editor) : "",
               *start_path = *saved ? saved : model;
    char folder[PATH_SIZE];
    browser_free(dialog);
    *dialog = (browser){purpose, key, .takes_focus = true};
    snprintf(folder, sizeof folder, "%.*s.", (int)(base_name(start_path) - start_path), start_path);
    enter_folder(dialog, folder);
    mode kind = document_mode(editor->document);
    const char *config_suffix = kind == MODE_SURFACE ? "-snow.json" : ".json";
    if (*saved)
        snprintf(dialog->name, sizeof dialog->name, "%s", base_name(saved));
    else if (is_for_writing(dialog))
        snprintf(dialog->name, sizeof dialog->name, "%.*s%s", dot ? (int)(dot - name) : 200, name,
                 purpose == BROWSE_EXPORT ? SUFFIXES[kind] : config_suffix);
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

static void list_folder(browser *dialog, const char *const *extensions)
{
    browser_free(dialog);
    dialog->is_listed = true;
    DIR *folder = opendir(dialog->folder);
    APPEND(dialog->entries, strdup("../"));
    for (struct dirent *found; folder && (found = readdir(folder));) {
        char path[2 * PATH_SIZE];
        struct stat status;
        snprintf(path, sizeof path, "%s%s", dialog->folder, found->d_name);
        if (*found->d_name == '.' || stat(path, &status) != 0 ||
            !(S_ISDIR(status.st_mode) || has_any_extension(path, extensions)))
            continue;
        snprintf(path, sizeof path, "%s%s", found->d_name, S_ISDIR(status.st_mode) ? "/" : "");
        APPEND(dialog->entries, strdup(path));
    }
    if (folder)
        closedir(folder);
    qsort(dialog->entries.items, dialog->entries.count, sizeof(char *), compare_entries);
}

static bool is_same_file(const struct stat *status, const char *path)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == status->st_dev && other.st_ino == status->st_ino;
}

// Opens, saves or exports `path`, or stores it in the config, as the dialog's purpose says.
static void use_chosen_path(editor_state *editor, const char *path)
{
    const browser *dialog = &editor->browser;
    json_t *config = document_config(editor->document);
    if (dialog->purpose == BROWSE_SAVE) {
        editor_save(editor, path);
    } else if (dialog->purpose == BROWSE_PICTURE) {
        json_object_set_new(config, dialog->key, json_string(path));
        if (strcmp(dialog->key, "stencil") == 0) {
            json_object_del(config, "chunks");
            json_object_del(config, "pattern");
        }
    } else {
        editor_request_job(editor, PURPOSES[dialog->purpose].job, path);
    }
}

// Enters the typed folder, or checks and uses the typed file. Returns whether the dialog is done.
static bool accept_name(editor_state *editor)
{
    browser *dialog = &editor->browser;
    char path[2 * PATH_SIZE + 16];
    struct stat status;
    int length =
        snprintf(path, sizeof path, "%s%s", *dialog->name == '/' ? "" : dialog->folder, dialog->name);
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        enter_folder(dialog, path);
        *dialog->name = '\0';
        return false;
    }
    if (is_for_writing(dialog) && !strchr(base_name(path), '.'))
        snprintf(path + length, sizeof path - (size_t)length, "%s", *allowed_extensions(editor));
    bool exists = stat(path, &status) == 0;
    if (!is_for_writing(dialog))
        dialog->problem = exists ? NULL : "There is no such file.";
    else if (!has_any_extension(path, allowed_extensions(editor)))
        dialog->problem = "Give it one of the endings above.";
    else if (exists && is_same_file(&status, json_text_at(editor->document, "path")))
        dialog->problem = "That is the model itself. Choose another name.";
    else if (exists && !is_same_file(&status, editor_saved_path(editor)) &&
             strcmp(dialog->to_replace, dialog->name) != 0)
        dialog->problem = "That file exists. Confirm again to replace it.";
    else
        dialog->problem = NULL;
    memcpy(dialog->to_replace, dialog->name, sizeof dialog->name);
    if (!dialog->problem)
        use_chosen_path(editor, path);
    return !dialog->problem;
}

// Draws the folder's entries. Returns whether a file was double-clicked.
static bool draw_entries(browser *dialog)
{
    bool accepts = false;
    ui_begin_list("entries", 280);
    for (uint32_t i = 0; i < dialog->entries.count; i++) {
        const char *name = dialog->entries.items[i];
        bool picked = ui_selectable(name, strcmp(name, dialog->name) == 0,
                                    is_folder_name(name) ? LEVELS_COLOR : UI_PLAIN);
        char path[2 * PATH_SIZE];
        snprintf(path, sizeof path, "%s%s", dialog->folder, name);
        if (picked && is_folder_name(name)) {
            enter_folder(dialog, path);
        } else if (!is_folder_name(name) && (picked || ui_double_clicked())) {
            snprintf(dialog->name, sizeof dialog->name, "%s", name);
            accepts = !picked;
        }
    }
    ui_end_list();
    return accepts;
}

void browser_dialog(editor_state *editor)
{
    browser *dialog = &editor->browser;
    if (!dialog->purpose || !ui_begin_dialog(PURPOSES[dialog->purpose].title, 560))
        return;
    if (!dialog->is_listed)
        list_folder(dialog, allowed_extensions(editor));
    ui_text(UI_DIM, "%s", dialog->folder);
    bool accepts = draw_entries(dialog);
    accepts |= ui_line_edit("##Name", dialog->name, sizeof dialog->name, true, dialog->takes_focus);
    char extensions[80] = "";
    for (const char *const *extension = allowed_extensions(editor); *extension; extension++)
        snprintf(extensions + strlen(extensions), sizeof extensions - strlen(extensions), "%s  ", *extension);
    ui_text(UI_DIM, "%s", extensions);
    ui_text(ERROR_COLOR, "%s", dialog->problem ? dialog->problem : " ");
    accepts |= ui_button(PURPOSES[dialog->purpose].verb, true, 0.5f);
    ui_same_line(0);
    bool closes =
        ui_button("Cancel", false, 0.5f) || editor->input.key == '\x1b' || (accepts && accept_name(editor));
    dialog->takes_focus = accepts;
    dialog->purpose = closes ? BROWSE_NONE : dialog->purpose;
    ui_end_dialog(closes);
}
