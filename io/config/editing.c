// Loads and saves configs for editors. Paths are absolute in the editor's text, and relative in the file.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): for realpath.
#include "config/config.h"

#include <errno.h>

// Makes a path absolute or relative. `folder` is absolute, has no links in it, and ends in a slash.
typedef char *path_converter(pool *memory, const char *folder, const char *path);

static char *make_absolute(pool *memory, const char *folder, const char *path)
{
    size_t kept = *path == '/' ? 0 : strlen(folder);
    for (; kept > 1 && strncmp(path, "../", 3) == 0; path += 3)
        for (kept--; folder[kept - 1] != '/';)
            kept--;
    return sio_format(memory, "%.*s%s", (int)kept, folder, path);
}

static char *make_relative(pool *memory, const char *folder, const char *path)
{
    size_t common = 0;
    for (size_t i = 0; folder[i] && folder[i] == path[i]; i++)
        common = folder[i] == '/' ? i + 1 : common;
    char *relative = sio_format(memory, "%s", path + common);
    for (size_t i = common; relative && *path == '/' && folder[i]; i++)
        relative = folder[i] == '/' ? sio_format(memory, "../%s", relative) : relative;
    return relative;
}

// Whether a key holds FILE:MESH, or :MESH for a mesh of the model itself.
static bool is_mesh_reference_key(const char *key)
{
    return strcmp(key, "leader") == 0 || strcmp(key, "parts") == 0 || strcmp(key, "levels") == 0 ||
           strcmp(key, "mesh") == 0;
}

static sunder_result convert_paths(pool *memory, json_t *value, const char *key, const char *folder,
                                   path_converter *convert)
{
    const char *path = json_string_value(value), *name;
    json_t *child;
    size_t i;
    if (path && *path && (is_mesh_reference_key(key) ? *path != ':' : sio_is_path_key(key))) {
        path = sio_resolve_path(memory, "", path);
        TRY(JSON_RESULT(!path || json_string_set_nocheck(value, convert(memory, folder, path))));
    }
    json_object_foreach (value, name, child)
        TRY(convert_paths(memory, child, name, folder, convert));
    json_array_foreach (value, i, child)
        TRY(convert_paths(memory, child, key, folder, convert));
    return SUNDER_OK;
}

// Converts every path in `root`, against the folder of the config file `path`.
static sunder_result convert_config_paths(sunder_context *context, pool *memory, json_t *root,
                                          const char *path, path_converter *convert)
{
    char *here = sio_resolve_path(memory, path, "."), *real = here ? realpath(here, NULL) : NULL;
    if (!real)
        return FAIL(context, SUNDER_FILE_ERROR, "cannot open its folder: %s", strerror(errno));
    char *folder = sio_format(memory, "%s%s", real, real[1] ? "/" : "");
    free(real);
    return folder ? convert_paths(memory, root, "", folder, convert) : SUNDER_OUT_OF_MEMORY;
}

// The sunder_config_kind that knows most of the object's keys. A tie goes to `expected`.
static uint32_t guess_config_kind(json_t *root, uint32_t expected)
{
    // By sunder_config_kind.
    static const unsigned SCOPES[] = {IN_FRACTURE, IN_CHARACTER, IN_SURFACE_CONFIG, IN_SCENE};
    uint32_t known[COUNT_OF(SCOPES)] = {0}, best = expected < COUNT_OF(SCOPES) ? expected : 0;
    const config_key *key;
    const char *name;
    json_t *value;
    json_object_foreach (root, name, value)
        for (uint32_t kind = 0; kind < COUNT_OF(SCOPES); kind++)
            known[kind] += sio_find_key(NULL, name, SCOPES[kind], &key) == SUNDER_OK;
    for (uint32_t kind = 0; kind < COUNT_OF(SCOPES); kind++)
        best = known[kind] > known[best] ? kind : best;
    return best;
}

static sunder_result load_text(sunder_context *context, pool *memory, const char *path, json_t **root,
                               char **text)
{
    TRY(sio_read_json(context, memory, path, root));
    TRY(convert_config_paths(context, memory, *root, path, make_absolute));
    CHECK(context, (*text = json_dumps(*root, 0)), "its folder's name is not UTF-8");
    return SUNDER_OK;
}

sunder_result sunder_config_text_load(sunder_context *context, const char *path, uint32_t *kind, char **text)
{
    REQUIRE_ARGUMENTS(context, context && path && text);
    pool memory = {0};
    json_t *root = NULL;
    sunder_result result = load_text(context, &memory, path, &root, text);
    if (result == SUNDER_OK && kind)
        *kind = guess_config_kind(root, *kind);
    json_decref(root);
    sio_free_pool(&memory);
    return prefix_error(context, path, result);
}

static sunder_result save_text(sunder_context *context, pool *memory, const char *text, json_t **root,
                               const char *path)
{
    TRY(sio_parse_settings(context, text, root));
    TRY(convert_config_paths(context, memory, *root, path, make_relative));
    char *pretty = sio_adopt(memory, json_dumps(*root, JSON_INDENT(2) | JSON_REAL_PRECISION(15)));
    TRY(ALLOCATED(pretty && (pretty = sio_format(memory, "%s\n", pretty))));
    return sio_write_file(context, path, (bytes){(const uint8_t *)pretty, strlen(pretty)});
}

sunder_result sunder_config_text_save(sunder_context *context, const char *text, const char *path)
{
    REQUIRE_ARGUMENTS(context, context && text && path);
    pool memory = {0};
    json_t *root = NULL;
    sunder_result result = save_text(context, &memory, text, &root, path);
    json_decref(root);
    sio_free_pool(&memory);
    return prefix_error(context, path, result);
}
