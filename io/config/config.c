// Fills a config from files and from text.
#include "config/config.h"

#include <ctype.h>

sunder_result sunder_config_create(sunder_context *context, sunder_config **config)
{
    REQUIRE_ARGUMENTS(context, context && config);
    sunder_config *created = calloc(1, sizeof *created);
    if (!created || !(created->root = json_object())) {
        free(created);
        return FAIL(context, SUNDER_OUT_OF_MEMORY, "out of memory");
    }
    *config = created;
    return SUNDER_OK;
}

void sunder_config_destroy(sunder_config *config)
{
    if (!config)
        return;
    json_decref(config->root);
    sio_free_pool(&config->plan_memory);
    free(config);
}

// Merges `changes` into the config, unless the result is invalid. Takes ownership of `changes`.
static sunder_result apply_changes(sunder_context *context, sunder_config *config, json_t *changes)
{
    json_t *root = json_copy(config->root);
    for (const char *const *key = SIO_CUT_KEYS; *key; key++)
        for (const char *const *old = SIO_CUT_KEYS; *old && json_object_get(changes, *key); old++)
            json_object_del(root, *old);
    sunder_result result = JSON_RESULT(json_object_update_new(root, changes));
    if (result == SUNDER_OK)
        result = sio_check_config(context, root);
    json_decref(result == SUNDER_OK ? config->root : root);
    if (result == SUNDER_OK)
        config->root = root;
    return result;
}

static char *skip_string(char *text)
{
    for (text++; *text && *text != '"'; text++)
        text += *text == '\\' && text[1];
    return text + (*text != '\0');
}

// Blanks out comments and trailing commas, keeping every line and column where it was.
static void strip_json_extensions(char *text)
{
    char *comma = NULL;
    while (*text) {
        if (*text == '#' || (*text == '/' && (text[1] == '/' || text[1] == '*'))) {
            char *end = text[0] == '/' && text[1] == '*' ? strstr(text + 2, "*/") : NULL;
            for (end = end ? end + 2 : text + strcspn(text, "\n"); text < end; text++)
                *text = *text == '\n' ? '\n' : ' ';
            continue;
        }
        if (comma && (*text == ']' || *text == '}'))
            *comma = ' ';
        if (!isspace((unsigned char)*text))
            comma = *text == ',' ? text : NULL;
        text = *text == '"' ? skip_string(text) : text + 1;
    }
}

bool sio_is_path_key(const char *name)
{
    const config_key *key;
    return sio_find_key(NULL, name, ~0u, &key) == SUNDER_OK && key->type == KEY_PATH;
}

static sunder_result resolve_paths(pool *memory, json_t *value, const char *origin)
{
    const char *key;
    json_t *child;
    size_t i;
    json_object_foreach (value, key, child) {
        if (json_string_length(child) && sio_is_path_key(key))
            TRY(JSON_RESULT(
                json_string_set_nocheck(child, sio_resolve_path(memory, origin, json_string_value(child)))));
        TRY(resolve_paths(memory, child, origin));
    }
    json_array_foreach (value, i, child)
        TRY(resolve_paths(memory, child, origin));
    return SUNDER_OK;
}

// Advice for an unescaped backslash or a decimal comma, or "". `end` is just past Jansson's last token.
static const char *get_syntax_hint(const char *text, size_t end, const json_error_t *error)
{
    if (strstr(error->text, "invalid escape"))
        return "; write a backslash as two, or use a slash";
    size_t start = end;
    while (start > 0 && isdigit((unsigned char)text[start - 1]))
        start--;
    bool splits_number =
        start < end && start > 1 && text[start - 1] == ',' && isdigit((unsigned char)text[start - 2]);
    return splits_number && strstr(error->text, "string or") ? "; write a number with a decimal point" : "";
}

sunder_result sio_parse_settings(sunder_context *context, const char *text, json_t **object)
{
    json_error_t error;
    CHECK(context, text[strspn(text, " \t\r\n")] == '{', "it must be a JSON object");
    *object = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    CHECK(context, *object, "line %d, column %d: %s%s", error.line, error.column, error.text,
          get_syntax_hint(text, error.position > 0 ? (size_t)error.position : 0, &error));
    return SUNDER_OK;
}

sunder_result sio_read_json(sunder_context *context, pool *scratch, const char *path, json_t **object)
{
    bytes file;
    char *text;
    TRY(sio_read_file(context, scratch, path, &file));
    TRY(sio_decode_text(scratch, file, &text));
    strip_json_extensions(text);
    CHECK(context, file.size, "the file is empty");
    return sio_parse_settings(context, text, object);
}

sunder_result sio_read_settings(sunder_context *context, const char *path, json_t **object)
{
    pool scratch = {0};
    sunder_result result = sio_read_json(context, &scratch, path, object);
    if (result == SUNDER_OK && (result = resolve_paths(&scratch, *object, path)) != SUNDER_OK) {
        json_decref(*object);
        *object = NULL;
    }
    sio_free_pool(&scratch);
    return result;
}

sunder_result sunder_config_read(sunder_context *context, sunder_config *config, const char *path)
{
    REQUIRE_ARGUMENTS(context, context && config && path);
    json_t *changes = NULL;
    sunder_result result = sio_read_settings(context, path, &changes);
    return prefix_error(context, path,
                        result == SUNDER_OK ? apply_changes(context, config, changes) : result);
}

sunder_result sunder_config_parse(sunder_context *context, sunder_config *config, const char *text)
{
    REQUIRE_ARGUMENTS(context, context && config && text);
    json_t *changes = NULL;
    TRY(sio_parse_settings(context, text, &changes));
    return apply_changes(context, config, changes);
}

// Parses a value of the key's type. Anything else stays a string, which the check then refuses.
static json_t *parse_item(const config_key *key, const char *text, size_t size)
{
    double number;
    if (key->type <= KEY_BOXES && sio_parse_number(text, size, &number))
        return json_real(number);
    if (key->type == KEY_BOOLEAN && (strcmp(text, "true") == 0 || strcmp(text, "false") == 0))
        return json_boolean(*text == 't');
    return json_stringn_nocheck(text, size);
}

// Splits at `separators[0]`, and each item at the next separator if there is one.
static json_t *parse_list(const config_key *key, const char *text, size_t size, const char *separators)
{
    if (!*separators)
        return parse_item(key, text, size);
    json_t *list = json_array();
    for (const char *end = text + size; text <= end; text++) {
        const char *stop = memchr(text, *separators, (size_t)(end - text));
        size_t length = (size_t)((stop ? stop : end) - text);
        json_array_append_new(list, parse_list(key, text, length, separators + 1));
        text += length;
    }
    return list;
}

sunder_result sunder_config_set(sunder_context *context, sunder_config *config, const char *key,
                                const char *value)
{
    REQUIRE_ARGUMENTS(context, context && config && key && value);
    const config_key *known;
    sunder_result result = sio_find_key(context, key, IN_FRACTURE, &known);
    if (result == SUNDER_OK) {
        const char *separators = known->type == KEY_BOXES                                 ? ";,"
                                 : known->type == KEY_NUMBERS || known->type == KEY_NAMES ? ","
                                                                                          : "";
        result = apply_changes(context, config,
                               json_pack("{so}", key, parse_list(known, value, strlen(value), separators)));
    }
    return result == SUNDER_INVALID_DATA ? SUNDER_INVALID_ARGUMENT : result;
}
