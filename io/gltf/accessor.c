// Reads and adds glTF accessors.
#include "gltf/accessor.h"

#include "math/vector.h"

static size_t component_size(size_t type)
{
    static const uint8_t SIZES[] = {1, 1, 2, 2, 0, 4, 4};
    return type >= GL_BYTE && type <= GL_FLOAT ? SIZES[type - GL_BYTE] : 0;
}

static size_t component_count(const char *type)
{
    static const struct {
        const char *name;
        size_t count;
    } TYPES[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4},
                 {"MAT2", 4},   {"MAT3", 9}, {"MAT4", 16}};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (strcmp(type, TYPES[i].name) == 0)
            return TYPES[i].count;
    return 0;
}

static uint32_t read_unsigned(const uint8_t *at, size_t type)
{
    return type <= GL_UNSIGNED_BYTE    ? at[0]
           : type <= GL_UNSIGNED_SHORT ? at[0] | (uint32_t)at[1] << 8
                                       : read_u32(at);
}

// The bytes that `holder` points to by bufferView and byteOffset, or NULL if there are too few.
static const uint8_t *locate_in_view(const loader *load, const json_t *holder, uint64_t size)
{
    bytes view = referenced_view(load->model, holder);
    size_t offset = get_size(holder, "byteOffset", 0);
    return view.data && offset <= view.size && size <= view.size - offset ? view.data + offset : NULL;
}

static size_t read_sparse_index(const accessor *source, size_t i)
{
    size_t type = source->sparse_index_type;
    return read_unsigned(source->sparse_indices + i * component_size(type), type);
}

static sunder_result read_sparse(loader *load, size_t index, const json_t *sparse, accessor *result)
{
    const json_t *indices = json_object_get(sparse, "indices");
    size_t count = get_size(sparse, "count", SIZE_MAX), type = get_size(indices, "componentType", 0);
    CHECK(load->context,
          count <= result->count &&
              (type == GL_UNSIGNED_BYTE || type == GL_UNSIGNED_SHORT || type == GL_UNSIGNED_INT),
          "accessor %zu has a wrong sparse count or index type", index);
    uint64_t value_bytes = (uint64_t)count * result->components * result->component_size;
    result->sparse_count = count;
    result->sparse_index_type = type;
    result->sparse_indices = locate_in_view(load, indices, (uint64_t)count * component_size(type));
    result->sparse_values = locate_in_view(load, json_object_get(sparse, "values"), value_bytes);
    CHECK(load->context, result->sparse_indices && result->sparse_values,
          "the sparse data of accessor %zu runs past its buffer view", index);
    TRY(sio_spend_budget(load, value_bytes));
    for (size_t i = 0; i < count; i++)
        CHECK(load->context, read_sparse_index(result, i) < result->count,
              "a sparse index of accessor %zu is out of range", index);
    return SUNDER_OK;
}

sunder_result sio_get_accessor(loader *load, size_t index, accessor *result)
{
    const json_t *source = item_at(load->model, "accessors", index);
    CHECK(load->context, source, "it refers to an accessor that does not exist");
    *result = (accessor){.count = get_size(source, "count", SIZE_MAX),
                         .components = component_count(get_string(source, "type")),
                         .component_type = get_size(source, "componentType", 0),
                         .normalized = json_is_true(json_object_get(source, "normalized"))};
    result->component_size = component_size(result->component_type);
    size_t element = result->components * result->component_size;
    bool has_view = json_object_get(source, "bufferView");
    CHECK(load->context, element, "accessor %zu has an unknown type or componentType", index);
    CHECK(load->context, result->count <= (has_view ? MAX_ELEMENTS : MAX_UNBACKED_ELEMENTS),
          "the count of accessor %zu is missing, or over the limit of %u", index,
          has_view ? MAX_ELEMENTS : MAX_UNBACKED_ELEMENTS);

    if (has_view) {
        const json_t *view = item_at(load->model, "bufferViews", get_size(source, "bufferView", 0));
        result->stride = get_size(view, "byteStride", 0) ? get_size(view, "byteStride", 0) : element;
        CHECK(load->context, result->stride >= element && result->stride <= 1024,
              "the byteStride of accessor %zu does not fit its type", index);
        result->data = locate_in_view(
            load, source, result->count ? (uint64_t)(result->count - 1) * result->stride + element : 0);
        CHECK(load->context, result->data, "accessor %zu runs past the end of its buffer view", index);
    }
    const json_t *sparse = json_object_get(source, "sparse");
    return sparse ? read_sparse(load, index, sparse, result) : SUNDER_OK;
}

static float read_component(const accessor *source, const uint8_t *at)
{
    float value, largest = 1;
    switch (source->component_type) {
    case GL_FLOAT: {
        uint32_t bits = read_u32(at);
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    case GL_BYTE:
        value = (int8_t)at[0];
        largest = 127;
        break;
    case GL_SHORT:
        value = (int16_t)read_unsigned(at, GL_UNSIGNED_SHORT);
        largest = 32767;
        break;
    default:
        value = (float)read_unsigned(at, source->component_type);
        largest = (float)(((uint64_t)1 << 8 * source->component_size) - 1);
    }
    return !source->normalized ? value : value < -largest ? -1 : value / largest;
}

static void read_element(const accessor *source, const uint8_t *at, size_t components, float *target)
{
    for (size_t k = 0; k < components; k++)
        target[k] = k >= source->components ? 1
                    : at                    ? read_component(source, at + k * source->component_size)
                                            : 0;
}

static const uint8_t *get_sparse_value(const accessor *source, size_t i)
{
    return source->sparse_values + i * source->components * source->component_size;
}

void sio_read_floats(const accessor *source, size_t components, float *target)
{
    for (size_t i = 0; i < source->count; i++)
        read_element(source, source->data ? source->data + i * source->stride : NULL, components,
                     target + i * components);
    for (size_t i = 0; i < source->sparse_count; i++)
        read_element(source, get_sparse_value(source, i), components,
                     target + read_sparse_index(source, i) * components);
}

void sio_read_indices(const accessor *source, uint32_t *target)
{
    for (size_t i = 0; i < source->count; i++)
        target[i] =
            source->data ? read_unsigned(source->data + i * source->stride, source->component_type) : 0;
    for (size_t i = 0; i < source->sparse_count; i++)
        target[read_sparse_index(source, i)] =
            read_unsigned(get_sparse_value(source, i), source->component_type);
}

json_t *sio_describe_bound(sunder_view vectors, size_t components, size_t count, bool highest)
{
    float bound[3] = {0}, point[3];
    for (size_t i = 0; i < count; i++) {
        memcpy(point, (const char *)vectors.data + i * vectors.stride, components * sizeof *point);
        for (size_t k = 0; k < components; k++)
            bound[k] = i == 0 || (point[k] > bound[k]) == highest ? point[k] : bound[k];
    }
    return sio_json_floats(bound, components);
}

json_t *sio_describe_accessor(uint32_t view, size_t offset, int component_type, size_t components,
                              size_t count, const sunder_view *bounded)
{
    static const char *const TYPES[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    json_t *low = bounded ? sio_describe_bound(*bounded, components, count, false) : NULL;
    json_t *high = bounded ? sio_describe_bound(*bounded, components, count, true) : NULL;
    return json_pack("{so*so*sisssIso*so*}", "bufferView", view == SUNDER_NONE ? NULL : json_integer(view),
                     "byteOffset", offset ? json_integer((json_int_t)offset) : NULL, "componentType",
                     component_type, "type", components == 16 ? "MAT4" : TYPES[components - 1], "count",
                     (json_int_t)count, "min", low, "max", high);
}

sunder_result sio_add_accessor(sunder_model *model, const void *data, size_t count, int component_type,
                               size_t components, json_t *holder, const char *name)
{
    uint32_t view, index;
    size_t stride = component_size((size_t)component_type) * components;
    bool has_bounds = strcmp(name, "POSITION") == 0 || strcmp(name, "input") == 0;
    TRY(sio_add_view(model, (bytes){data, stride * count}, 0, &view));
    json_t *json = sio_describe_accessor(view, 0, component_type, components, count,
                                         has_bounds ? &(sunder_view){data, stride} : NULL);
    TRY(sio_push(model->root, "accessors", json, &index));
    return set_integer(holder, name, index);
}

bool sio_normalize_floats(float *v)
{
    double size = length(load3(v));
    store3(v, size > 0 ? (dvec3){v[0] / size, v[1] / size, v[2] / size} : unit_axis(0));
    return size > 0;
}
