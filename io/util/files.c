// Reads files, and finds those that a model refers to without leaving the model's folder.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): for realpath.
#include "util/files.h"

#include <dirent.h>
#include <errno.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8proc.h>

#define MAX_FILE_BYTES 0xffffffffu
#define MAX_PATH_BYTES 4096

sunder_result sio_read_file(sunder_context *context, pool *memory, const char *path, bytes *contents)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL(context, SUNDER_FILE_ERROR, "cannot open it: %s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(context, SUNDER_FILE_ERROR, "it is %s",
                    S_ISDIR(status.st_mode) ? "a folder" : "not an ordinary file");
    CHECK(context, (uint64_t)status.st_size < MAX_FILE_BYTES, "it is over the limit of 4 GB");
    size_t size = (size_t)status.st_size;
    uint8_t *data;
    TRY(ALLOCATE(memory, data, size + 1));
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(context, SUNDER_FILE_ERROR, "cannot open it: %s", strerror(errno));
    const char *cause = fread(data, 1, size, file) == size ? NULL
                        : ferror(file)                     ? strerror(errno)
                                                           : "it shrank";
    fclose(file);
    *contents = (bytes){data, size};
    return cause ? FAIL(context, SUNDER_FILE_ERROR, "cannot read it: %s", cause) : SUNDER_OK;
}

bool sio_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

char *sio_resolve_path(pool *memory, const char *origin, const char *reference)
{
    const char *slash = strrchr(origin, '/');
    int folder = slash && *reference != '/' ? (int)(slash + 1 - origin) : 0;
    char *path = sio_format(memory, "%.*s%s", folder, origin, reference);
    for (char *letter = path ? path + folder : NULL; letter && (letter = strchr(letter, '\\'));)
        *letter = '/';
    return path;
}

// Case-folds and decomposes a name, as Windows ignores case and macOS may store an accent apart from its
// letter. Free the result, which is NULL unless the name is UTF-8.
static char *fold_name(const char *name)
{
    utf8proc_uint8_t *text = NULL;
    utf8proc_map((const utf8proc_uint8_t *)name, 0, &text,
                 UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD);
    return (char *)text;
}

// Respells the last component of `path` as it is on disk. Returns how many files match that component.
static uint32_t match_last_component(pool *memory, const char **path)
{
    const char *original = *path, *slash = strrchr(original, '/'), *name = slash ? slash + 1 : original;
    if (access(original, F_OK) == 0)
        return 1;
    const char *folder_path = sio_resolve_path(memory, original, ".");
    DIR *folder = folder_path ? opendir(folder_path) : NULL;
    if (!folder)
        return 0;
    char *wanted = fold_name(name);
    uint32_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *known = fold_name(entry->d_name);
        if ((wanted && known ? strcmp(wanted, known) : strcasecmp(name, entry->d_name)) == 0 && !count++)
            *path = sio_format(memory, "%.*s%s", (int)(name - original), original, entry->d_name);
        free(known);
    }
    free(wanted);
    closedir(folder);
    return count;
}

// Respells each component of `path` as it is on disk. Fails if a component matches several files.
static sunder_result match_path_spelling(sunder_context *context, pool *memory, const char **path)
{
    const char *matched = "", *rest = *path;
    // Stops at the first component that does not exist.
    for (uint32_t count = 1; count && *rest;) {
        size_t size = 1 + strcspn(rest + 1, "/");
        TRY(ALLOCATED(matched = sio_format(memory, "%s%.*s", matched, (int)size, rest)));
        count = match_last_component(memory, &matched);
        TRY(ALLOCATED(matched));
        CHECK(context, count < 2, "it could be any of %u files whose names differ only in case or accents",
              count);
        rest += size;
    }
    return ALLOCATED(*path = sio_format(memory, "%s%s", matched, rest));
}

// Whether a path is absolute or climbs above its folder. Reads only the text, so touches no outside file.
static bool leaves_folder(const char *reference)
{
    int depth = 0;
    if (*reference == '/' || *reference == '\\')
        return true;
    for (const char *name = reference; *name && depth >= 0; name += *name != '\0') {
        size_t size = strcspn(name, "/\\");
        if (size == 2 && name[0] == '.' && name[1] == '.')
            depth--;
        else if (size > 1 || (size == 1 && *name != '.'))
            depth++;
        name += size;
    }
    return depth < 0;
}

static bool is_in_folder_of(const char *real_path, const char *file_path)
{
    return file_path && strncmp(real_path, file_path, (size_t)(strrchr(file_path, '/') + 1 - file_path)) == 0;
}

// Whether `path` is a link that leaves the folder of the model `origin`. Pipelines often lay a model's files
// out as links, so the folder that the model itself links into counts as inside.
static bool links_outside(pool *memory, const char *origin, const char *path)
{
    const char *folder_path = sio_resolve_path(memory, origin, ".");
    const char *real_path = sio_adopt(memory, realpath(path, NULL));
    const char *folder = folder_path ? sio_adopt(memory, realpath(folder_path, NULL)) : NULL;
    if (!real_path)
        return access(path, F_OK) == 0;
    // An empty name, or ".", is the folder itself.
    if (folder && strcmp(real_path, folder) == 0)
        return false;
    return !is_in_folder_of(real_path, sio_adopt(memory, realpath(origin, NULL))) &&
           !is_in_folder_of(real_path, folder && folder[1] ? sio_format(memory, "%s/", folder) : folder);
}

// Whether `reference` names an image that does not exist. Exporters write paths from the artist's machine,
// which no permission would mend. Other kinds of file are not looked for, so a model cannot probe for them.
static bool is_missing_image(sunder_context *context, pool *memory, const char *origin, const char *reference)
{
    static const char *const EXTENSIONS[] = {".png", ".jpg",  ".jpeg", ".tga", ".bmp",  ".gif",  ".psd",
                                             ".tif", ".tiff", ".exr",  ".dds", ".webp", ".ktx2", ".avif"};
    bool is_image = false;
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        is_image |= sio_has_extension(reference, EXTENSIONS[i]);
    const char *path = is_image ? sio_resolve_path(memory, origin, reference) : NULL;
    return path && match_path_spelling(context, memory, &path) == SUNDER_OK && access(path, F_OK) != 0;
}

static sunder_result resolve_reference(sunder_context *context, pool *memory, const char *origin,
                                       const char *reference, bool allow_outside, const char **path)
{
    CHECK(context, !strstr(reference, "://"), "it is a web address, and Sunder reads only local files");
    CHECK(context, strlen(reference) < MAX_PATH_BYTES, "its path is over %d bytes long", MAX_PATH_BYTES);
    if (is_missing_image(context, memory, origin, reference))
        return FAIL(context, SUNDER_FILE_ERROR, "there is no such file");
    CHECK(context, allow_outside || !leaves_folder(reference),
          "it lies outside the model's folder; --allow-outside permits that");
    TRY(ALLOCATED(*path = sio_resolve_path(memory, origin, reference)));
    TRY(access(*path, F_OK) == 0 ? SUNDER_OK : match_path_spelling(context, memory, path));
    CHECK(context, allow_outside || !links_outside(memory, origin, *path),
          "it is a link that leads outside the model's folder; --allow-outside permits that");
    return SUNDER_OK;
}

sunder_result sio_read_reference(sunder_context *context, pool *memory, const char *origin,
                                 const char *reference, bool allow_outside, bytes *contents)
{
    pool scratch = {0};
    const char *path;
    sunder_result result = resolve_reference(context, &scratch, origin, reference, allow_outside, &path);
    result = result == SUNDER_OK ? sio_read_file(context, memory, path, contents) : result;
    sio_free_pool(&scratch);
    return result;
}
