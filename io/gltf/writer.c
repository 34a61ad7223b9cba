// Collects a glTF's lists and buffer views, and serialises them as .gltf or .glb.
#include "gltf/writer.h"

#include "gltf/accessor.h"
#include "gltf/variants.h"

#include <math.h>

static const char *const LIST_NAMES[LIST_COUNT] = {"nodes", "meshes", "accessors", "bufferViews"};

static int append_text(const char *text, size_t size, void *target)
{
    return sio_append(target, text, size) == SUNDER_OK ? 0 : -1;
}

sunder_result sio_write_item(gltf_writer *writer, gltf_list list, json_t *item, uint32_t *index)
{
    // Nine digits are all that a float has.
    size_t flags = JSON_COMPACT | JSON_REAL_PRECISION(list == LIST_ACCESSORS ? 9u : 17u);
    bool failed = !item || append_text(",", writer->counts[list] ? 1u : 0u, &writer->lists[list]) ||
                  json_dump_callback(item, append_text, &writer->lists[list], flags);
    json_decref(item);
    if (index)
        *index = writer->counts[list];
    writer->counts[list]++;
    return JSON_RESULT(failed);
}

static uint64_t pad_to_4(uint64_t size)
{
    return (size + 3) / 4 * 4;
}

sunder_result sio_write_view(gltf_writer *writer, json_t *view, const void *data, size_t size,
                             uint32_t *index)
{
    json_t *range = json_pack("{sisIsI}", "buffer", 0, "byteOffset", (json_int_t)writer->binary_size,
                              "byteLength", (json_int_t)size);
    bool failed = json_object_update_new(view, range);
    writer->binary_size += pad_to_4(size);
    TRY(sio_write_item(writer, LIST_VIEWS, view, index));
    TRY(JSON_RESULT(failed));
    return sio_append(&writer->segments, &(bytes){data, size}, sizeof(bytes));
}

void sio_check_floats(gltf_writer *writer, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        writer->has_overflowed |= !isfinite(values[i]);
}

sunder_result sio_write_accessor(gltf_writer *writer, uint32_t view, size_t offset, int component_type,
                                 size_t components, size_t count, const sunder_view *bounded, uint32_t *index)
{
    json_t *json = sio_describe_accessor(view, offset, component_type, components, count, bounded);
    return sio_write_item(writer, LIST_ACCESSORS, json, index);
}

sunder_result sio_add_to_scene(gltf_writer *writer, uint32_t node)
{
    return sio_push(json_array_get(json_object_get(writer->root, "scenes"), 0), "nodes", json_integer(node),
                    NULL);
}

sunder_result sio_write_array(gltf_writer *writer, const void *data, int component_type, size_t components,
                              size_t count, int target, bool bounded, uint32_t *index)
{
    uint32_t view;
    size_t stride = components * (component_type == GL_UNSIGNED_SHORT ? 2 : 4);
    sio_check_floats(writer, data, component_type == GL_FLOAT ? count * components : 0);
    TRY(sio_write_view(writer, target ? json_pack("{si}", "target", target) : json_object(), data,
                       count * stride, &view));
    return sio_write_accessor(writer, view, 0, component_type, components, count,
                              bounded ? &(sunder_view){data, stride} : NULL, index);
}

// Returns `size`. With a NULL file, this and the functions built on it only measure.
static uint64_t put_bytes(FILE *file, const void *data, size_t size)
{
    if (file && size)
        fwrite(data, 1, size, file);
    return size;
}

static uint64_t put_text(FILE *file, const char *text)
{
    return put_bytes(file, text, strlen(text));
}

static void put_u32(FILE *file, uint64_t value)
{
    for (int shift = 0; shift < 32; shift += 8)
        fputc((uint8_t)(value >> shift), file);
}

static void put_base64(FILE *file, const gltf_writer *writer)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const bytes *segments = (const bytes *)writer->segments.data;
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < writer->segments.size / sizeof *segments; i++) {
        for (size_t k = 0; k < pad_to_4(segments[i].size); k++) {
            bits = bits << 8 | (k < segments[i].size ? segments[i].data[k] : 0);
            for (bit_count += 8; bit_count >= 6; bit_count -= 6)
                fputc(DIGITS[bits >> (bit_count - 6) & 63], file);
        }
    }
    if (bit_count)
        fprintf(file, "%c%s", DIGITS[bits << (6 - bit_count) & 63], bit_count == 2 ? "==" : "=");
}

static uint64_t put_json(FILE *file, const gltf_writer *writer)
{
    uint64_t size = put_bytes(file, writer->head.data, writer->head.size);
    for (int list = 0; list < LIST_COUNT; list++) {
        if (!writer->counts[list])
            continue;
        size += put_text(file, LABEL(",\"%s\":[", LIST_NAMES[list]));
        size += put_bytes(file, writer->lists[list].data, writer->lists[list].size);
        size += put_text(file, "]");
    }
    if (writer->binary_size) {
        size += put_text(
            file, LABEL(",\"buffers\":[{\"byteLength\":%llu", (unsigned long long)writer->binary_size));
        if (!writer->is_glb) {
            put_text(file, ",\"uri\":\"data:application/octet-stream;base64,");
            put_base64(file, writer);
            put_text(file, "\"");
        }
        size += put_text(file, "}]");
    }
    return size + put_text(file, "}");
}

static uint64_t measure_glb(const gltf_writer *writer)
{
    return 20 + pad_to_4(put_json(NULL, writer)) + (writer->binary_size ? 8 + writer->binary_size : 0);
}

// A file_writer for a whole .gltf or .glb. `data` is the gltf_writer.
static void put_document(FILE *file, const void *data)
{
    const gltf_writer *writer = data;
    if (!writer->is_glb) {
        put_json(file, writer);
        return;
    }
    put_text(file, "glTF");
    put_u32(file, 2);
    put_u32(file, measure_glb(writer));
    put_u32(file, pad_to_4(put_json(NULL, writer)));
    put_text(file, "JSON");
    uint64_t size = put_json(file, writer);
    put_bytes(file, "   ", pad_to_4(size) - size);
    if (!writer->binary_size)
        return;

    const bytes *segments = (const bytes *)writer->segments.data;
    put_u32(file, writer->binary_size);
    put_bytes(file, "BIN", 4);
    for (size_t i = 0; i < writer->segments.size / sizeof *segments; i++) {
        put_bytes(file, segments[i].data, segments[i].size);
        put_bytes(file, "\0\0", pad_to_4(segments[i].size) - segments[i].size);
    }
}

static sunder_result serialise_root(gltf_writer *writer)
{
    size_t i;
    json_t *material;
    json_array_foreach (json_object_get(writer->root, "materials"), i, material)
        json_object_del(material, MAPPINGS_KEY);
    if (!json_object_size(json_object_get(writer->root, "extensions")))
        json_object_del(writer->root, "extensions");
    TRY(JSON_RESULT(json_dump_callback(writer->root, append_text, &writer->head, JSON_COMPACT)));
    writer->head.size--;
    return SUNDER_OK;
}

static sunder_result write_document(sunder_context *context, gltf_writer *writer, const char *path)
{
    if (!writer->is_glb && !sio_has_extension(path, ".gltf"))
        return FAIL(context, SUNDER_INVALID_ARGUMENT, "a model is written as .glb or .gltf");
    TRY(serialise_root(writer));
    CHECK(context, !writer->is_glb || measure_glb(writer) <= UINT32_MAX,
          "it would be over the 4 GB that a GLB can hold");
    return sio_replace_file(context, path, put_document, writer);
}

static sunder_result write_to_memory(gltf_writer *writer, pool *memory, bytes *file)
{
    uint8_t *data;
    TRY(serialise_root(writer));
    uint64_t size = measure_glb(writer);
    TRY(size < UINT32_MAX ? ALLOCATE(memory, data, size + 1) : SUNDER_OUT_OF_MEMORY);
    FILE *stream = fmemopen(data, size + 1, "wb");
    TRY(ALLOCATED(stream));
    put_document(stream, writer);
    *file = (bytes){data, size};
    return JSON_RESULT(fclose(stream));
}

static void free_writer(gltf_writer *writer)
{
    free(writer->head.data);
    for (int list = 0; list < LIST_COUNT; list++)
        free(writer->lists[list].data);
    free(writer->segments.data);
    json_decref(writer->root);
    sio_free_pool(&writer->memory);
}

sunder_result sio_finish_gltf(sunder_context *context, gltf_writer *writer, sunder_result result,
                              const char *path)
{
    writer->is_glb = sio_has_extension(path, ".glb");
    if (writer->has_overflowed)
        result =
            FAIL(context, SUNDER_INVALID_DATA, "the model has numbers that are too large for glTF's floats");
    result = result == SUNDER_OK ? write_document(context, writer, path) : result;
    free_writer(writer);
    return prefix_error(context, path, result);
}

sunder_result sio_finish_in_memory(gltf_writer *writer, sunder_result result, pool *memory, bytes *file)
{
    writer->is_glb = true;
    result = result == SUNDER_OK ? write_to_memory(writer, memory, file) : result;
    free_writer(writer);
    return result;
}

sunder_result sio_copy_model(gltf_writer *writer, const sunder_model *model)
{
    size_t i;
    json_t *view;
    TRY(ALLOCATED(writer->root = json_deep_copy(model->root)));
    json_array_foreach (json_object_get(writer->root, "bufferViews"), i, view)
        TRY(sio_write_view(writer, json_incref(view), get_view(model, i).data, get_view(model, i).size,
                           NULL));
    json_object_del(writer->root, "bufferViews");
    return SUNDER_OK;
}
