#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_FILE_BYTES 0xffffffffu

static sunder_result read_open_file(sunder_context *context, pool *memory, FILE *file, size_t size,
                                    bytes *contents)
{
    uint8_t *data;
    TRY(ALLOCATE(memory, data, size + 1));
    if (fread(data, 1, size, file) != size)
        return FAIL(context, SUNDER_FILE_ERROR, "cannot read it: %s",
                    ferror(file) ? strerror(errno) : "it shrank");
    *contents = (bytes){data, size};
    return SUNDER_OK;
}

sunder_result sio_read_file(sunder_context *context, pool *memory, const char *path, bytes *contents)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL(context, SUNDER_FILE_ERROR, "cannot open it: %s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(context, SUNDER_FILE_ERROR, "it is %s",
                    S_ISDIR(status.st_mode) ? "a folder" : "not an ordinary file");
    CHECK(context, (uint64_t)status.st_size < MAX_FILE_BYTES, "it is over the limit of 4 GB");
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(context, SUNDER_FILE_ERROR, "cannot open it: %s", strerror(errno));
    sunder_result result = read_open_file(context, memory, file, (size_t)status.st_size, contents);
    fclose(file);
    return result;
}

static char *put_utf8(char *out, uint32_t code)
{
    int extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(extra ? 0xff80u >> extra | code >> 6 * extra : code);
    while (extra-- > 0)
        *out++ = (char)(0x80 | (code >> 6 * extra & 0x3f));
    return out;
}

static size_t from_utf16(bytes raw, char *text)
{
    bool big = raw.data[0] == 0xfe;
    char *out = text;
    for (uint32_t i = 2, high = 0; i + 1 < raw.size; i += 2) {
        uint32_t unit = raw.data[i + big] | (uint32_t)raw.data[i + !big] << 8;
        if (unit >> 10 == 0x36)
            high = unit & 0x3ff;
        else
            out = put_utf8(out, unit >> 10 == 0x37 ? 0x10000 + (high << 10 | (unit & 0x3ff)) : unit);
    }
    return (size_t)(out - text);
}

sunder_result sio_plain_text(pool *memory, bytes raw, char **text)
{
    bool wide = starts_with(raw, "\xff\xfe") || starts_with(raw, "\xfe\xff");
    TRY(ALLOCATE(memory, *text, (wide ? 2 : 1) * raw.size + 2));
    if (wide)
        raw = (bytes){(const uint8_t *)*text, from_utf16(raw, *text)};
    // Windows tools may end a file with Ctrl-Z.
    while (raw.size && (raw.data[raw.size - 1] == 0x1a || raw.data[raw.size - 1] == 0))
        raw.size--;

    char *out = *text;
    for (size_t i = starts_with(raw, "\xef\xbb\xbf") ? 3 : 0; i < raw.size; i++) {
        char letter = (char)raw.data[i];
        if (letter != '\r' || i + 1 == raw.size || raw.data[i + 1] != '\n')
            *out++ = (char)(letter == '\r' ? '\n' : letter ? letter : '?');
    }
    *out = '\0';
    return SUNDER_OK;
}

bool sio_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

char *sio_path_beside(pool *memory, const char *origin, const char *reference)
{
    const char *slash = strrchr(origin, '/');
    int folder = slash && *reference != '/' ? (int)(slash + 1 - origin) : 0;
    char *path = sio_format(memory, "%.*s%s", folder, origin, reference);
    for (char *letter = path ? path + folder : NULL; letter && (letter = strchr(letter, '\\'));)
        *letter = '/';
    return path;
}

// Respells the last name of a path as its folder has it.
static void match_name(char *path)
{
    char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (slash == path || access(path, F_OK) == 0)
        return;
    if (slash)
        *slash = '\0';
    DIR *folder = opendir(slash ? path : ".");
    if (slash)
        *slash = '/';
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strcasecmp(entry->d_name, name) == 0) {
            memcpy(name, entry->d_name, strlen(name));
            break;
        }
    }
    if (folder)
        closedir(folder);
}

static void match_case(char *path)
{
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        match_name(path);
    }
    match_name(path);
}

// By its spelling alone, as pipelines often lay a model's files out as links.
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

sunder_result sio_read_referred(sunder_context *context, pool *memory, const char *origin,
                                const char *reference, bool allow_outside, bytes *contents)
{
    CHECK(context, !strstr(reference, "://"), "it is a web address, and Sunder reads only local files");
    CHECK(context, allow_outside || !leaves_folder(reference),
          "it lies outside the model's folder; --allow-outside permits that");
    char *path = sio_path_beside(memory, origin, reference);
    TRY(ALLOCATED(path));
    match_case(path);
    return sio_read_file(context, memory, path, contents);
}

sunder_result sio_replace_file(sunder_context *context, const char *path,
                               void (*write)(FILE *file, const void *data), const void *data)
{
    char temporary[4200];
    snprintf(temporary, sizeof temporary, "%s.%ld.part", path, (long)getpid());
    FILE *file = fopen(temporary, "wb");
    if (!file)
        return FAIL(context, SUNDER_FILE_ERROR, "cannot write it: %s", strerror(errno));
    write(file, data);
    bool written = !ferror(file);
    written = fclose(file) == 0 && written;
    if (written && rename(temporary, path) == 0)
        return SUNDER_OK;
    sio_set_message(context, "cannot write it: %s", strerror(errno));
    remove(temporary);
    return SUNDER_FILE_ERROR;
}

static void put_bytes(FILE *file, const void *data)
{
    const bytes *contents = data;
    fwrite(contents->data, 1, contents->size, file);
}

sunder_result sio_write_file(sunder_context *context, const char *path, bytes contents)
{
    return sio_replace_file(context, path, put_bytes, &contents);
}

sunder_result sunder_bytes_export(sunder_context *context, const void *data, size_t size, const char *path)
{
    if (!data || !path)
        return FAIL(context, SUNDER_INVALID_ARGUMENT, "sunder_bytes_export: an argument is NULL");
    return within(context, path, sio_write_file(context, path, (bytes){data, size}));
}
