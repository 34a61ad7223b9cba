// Reads the JSON and the buffers of a glTF or GLB file, and checks its versions.
#include "gltf/read.h"

#include <ctype.h>

#define MAX_SOURCE_BYTES ((uint64_t)16 << 30)

#define GLB_HEADER 12
#define CHUNK_HEADER 8

// Finds a GLB's JSON chunk and its binary chunk.
static sunder_result split_glb(loader *load, bytes file, bytes *json, bytes *binary)
{
    CHECK(load->context, file.size >= GLB_HEADER + CHUNK_HEADER, "the file is cut off inside its GLB header");
    CHECK(load->context, read_u32(file.data + 4) == 2, "it is GLB version %u; Sunder reads version 2",
          read_u32(file.data + 4));
    size_t end = read_u32(file.data + 8);
    CHECK(load->context, end <= file.size, "the file is cut off: it has %zu bytes, and its header says %zu",
          file.size, end);
    *json = (bytes){0};
    for (size_t at = GLB_HEADER, size; at + CHUNK_HEADER <= end; at += CHUNK_HEADER + size) {
        size = read_u32(file.data + at);
        CHECK(load->context, size <= end - at - CHUNK_HEADER,
              "the file is cut off: a GLB chunk runs past its end");
        bytes *target = memcmp(file.data + at + 4, "JSON", 4) == 0  ? json
                        : memcmp(file.data + at + 4, "BIN", 4) == 0 ? binary
                                                                    : NULL;
        if (target && !target->data)
            *target = (bytes){file.data + at + CHUNK_HEADER, size};
    }
    CHECK(load->context, json->data, "the GLB has no JSON chunk");
    return SUNDER_OK;
}

static sunder_result check_extension_versions(loader *load, const json_t *holder)
{
    static const struct {
        const char *name;
        double newest;
    } EXTENSIONS[] = {{BAKED_EXTENSION, BAKED_VERSION},
                      {PHYSICS_EXTENSION, RIGGED_VERSION},
                      {CHARACTER_EXTENSION, RIGGED_VERSION},
                      {CLOTH_EXTENSION, RIGGED_VERSION}};
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS) && json_object_get(holder, "extensions"); i++) {
        const json_t *version = json_object_get(get_extension(holder, EXTENSIONS[i].name), "version");
        CHECK(load->context, !version || json_is_number(version), "the version of its %s is not a number",
              EXTENSIONS[i].name);
        CHECK(load->context, json_number_value(version) <= EXTENSIONS[i].newest,
              "its %s is of version %g, and Sunder %s reads up to %g; update Sunder", EXTENSIONS[i].name,
              json_number_value(version), sunder_version(), EXTENSIONS[i].newest);
    }
    return SUNDER_OK;
}

// Refuses what a later Sunder or a later glTF wrote, before any of it is misread.
static sunder_result check_versions(loader *load)
{
    const json_t *asset = get_list(load->model, "asset");
    const char *version = get_string(asset, "version"), *min_version = get_string(asset, "minVersion");
    CHECK(load->context, *version, "it is not glTF: it has no asset.version");
    CHECK(load->context, strtol(version, NULL, 10) == 2, "it is glTF %.20s; Sunder reads glTF 2", version);
    CHECK(load->context, strcmp(min_version, "2.1") < 0, "it needs glTF %.20s; Sunder reads glTF 2.0",
          min_version);
    TRY(sio_check_required_extensions(load));
    TRY(check_extension_versions(load, load->model->root));
    for (size_t i = 0; i < list_size(load->model, "nodes"); i++)
        TRY(check_extension_versions(load, item_at(load->model, "nodes", i)));
    return SUNDER_OK;
}

static sunder_result parse_document(loader *load, bytes json)
{
    char *text;
    json_error_t error;
    TRY(sio_decode_text(&load->scratch, json, &text));
    json_t *root = load->model->root = json_loads(text, JSON_ALLOW_NUL, &error);
    // Jansson gives no reason when memory runs out.
    TRY(ALLOCATED(root || *error.text));
    CHECK(load->context, root || json_error_code(&error) != json_error_stack_overflow,
          "its JSON nests more than %d deep", JSON_PARSER_MAX_DEPTH);
    CHECK(load->context, root, "%s at line %d, column %d: %s",
          json_error_code(&error) == json_error_premature_end_of_input ? "the file is cut off"
                                                                       : "it is not glTF: bad JSON",
          error.line, error.column, error.text);
    return check_versions(load);
}

static sunder_result decode_base64(loader *load, const char *text, bytes *contents)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t *data, values[256] = {['-'] = 63, ['_'] = 64};
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)DIGITS[i]] = i + 1;
    TRY(ALLOCATE(&load->model->memory, data, strlen(text) / 4 * 3 + 3));
    size_t size = 0;
    for (uint32_t bits = 0, bit_count = 0; *text && *text != '='; text++) {
        if (isspace((unsigned char)*text))
            continue;
        CHECK(load->context, values[(uint8_t)*text], "its data URI is not valid base64");
        bits = bits << 6 | (values[(uint8_t)*text] - 1u);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            data[size++] = (uint8_t)(bits >> bit_count);
        }
    }
    *contents = (bytes){data, size};
    return SUNDER_OK;
}

static char *percent_decode(pool *memory, const char *uri)
{
    char *name = sio_format(memory, "%s", uri), *out = name;
    for (; name && *uri; uri++) {
        bool escaped = *uri == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        *out++ = (char)(escaped ? strtol((char[]){uri[1], uri[2], '\0'}, NULL, 16) : *uri);
        uri += escaped ? 2 : 0;
    }
    if (name)
        *out = '\0';
    return name;
}

sunder_result sio_read_uri(loader *load, const char *uri, bytes *contents)
{
    if (is_data_uri(uri)) {
        const char *start = strstr(uri, ";base64,");
        CHECK(load->context, start, "its data URI is not base64");
        return decode_base64(load, start + 8, contents);
    }
    CHECK(load->context, load->model->source_bytes < MAX_SOURCE_BYTES,
          "the model's files are over the limit of 16 GB in all");
    // Some exporters do not escape a percent sign, so the name is also tried as it stands.
    const char *name = percent_decode(&load->scratch, uri);
    TRY(ALLOCATED(name));
    pool *memory = &load->model->memory;
    sunder_result result =
        sio_read_reference(load->context, memory, load->path, name, load->allow_outside, contents);
    if (result == SUNDER_FILE_ERROR && strcmp(name, uri) != 0)
        result = sio_read_reference(load->context, memory, load->path, uri, load->allow_outside, contents);
    load->model->source_bytes += result == SUNDER_OK ? contents->size : 0;
    return result;
}

// Reads a buffer from its URI. A buffer without a URI is the GLB's chunk `binary`.
static sunder_result read_buffer(loader *load, const json_t *source, bytes binary, bytes *contents)
{
    const char *uri = get_string(source, "uri");
    size_t byte_length = get_size(source, "byteLength", 0);
    *contents = binary;
    if (*uri)
        TRY(sio_read_uri(load, uri, contents));
    CHECK(load->context, contents->size >= byte_length,
          "it is cut off: it has %zu bytes, and the model needs %zu", contents->size, byte_length);
    return SUNDER_OK;
}

static const json_t *get_meshopt_extension(const json_t *holder)
{
    const json_t *settings = get_extension(holder, MESHOPT_EXTENSION);
    return settings ? settings : get_extension(holder, OLD_MESHOPT_EXTENSION);
}

// Reads every buffer, and fills the model's `views` with their decompressed contents.
static sunder_result read_buffer_views(loader *load, bytes binary)
{
    json_t *item;
    bytes *buffers;
    size_t i, count = list_size(load->model, "buffers");
    TRY(ALLOCATE(&load->scratch, buffers, count));
    json_array_foreach (get_list(load->model, "buffers"), i, item) {
        const char *uri = get_string(item, "uri");
        const char *name =
            LABEL(*uri && !is_data_uri(uri) ? "buffer %zu, \"%.256s\"" : "buffer %zu%.0s", i, uri);
        if (!json_is_true(json_object_get(get_meshopt_extension(item), "fallback")) && (*uri || i == 0))
            TRY(prefix_error(load->context, name,
                             read_buffer(load, item, i == 0 ? binary : (bytes){0}, &buffers[i])));
    }

    json_array_foreach (get_list(load->model, "bufferViews"), i, item) {
        const json_t *packed = get_meshopt_extension(item), *range = packed ? packed : item;
        size_t index = get_size(range, "buffer", SIZE_MAX), offset = get_size(range, "byteOffset", 0),
               size = get_size(range, "byteLength", SIZE_MAX);
        CHECK(load->context,
              index < count && buffers[index].data && offset <= buffers[index].size &&
                  size <= buffers[index].size - offset,
              "buffer view %zu runs past the end of its buffer", i);
        bytes view = {buffers[index].data + offset, size};
        TRY(sio_spend_budget(load, size));
        if (packed)
            TRY(sio_decode_meshopt(load, packed, view, &view));
        sio_drop_extension(item, MESHOPT_EXTENSION);
        sio_drop_extension(item, OLD_MESHOPT_EXTENSION);
        TRY(sio_append(&load->model->views, &view, sizeof view));
    }
    json_object_del(load->model->root, "buffers");
    return SUNDER_OK;
}

sunder_result sio_read_document(loader *load, bytes file)
{
    bytes json = file, binary = {0};
    load->model->source_bytes += file.size;
    if (starts_with(file, "glTF") || (file.size < 4 && memcmp(file.data, "glTF", file.size) == 0))
        TRY(split_glb(load, file, &json, &binary));
    TRY(parse_document(load, json));
    return read_buffer_views(load, binary);
}
