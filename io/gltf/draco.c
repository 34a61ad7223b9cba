// Decodes primitives that use KHR_draco_mesh_compression.
#include "gltf/accessor.h"
#include "gltf/draco_decoder.h"
#include "gltf/read.h"
#include "util/isolation.h"

#define DRACO_COST 32 // The budget that decoding one byte takes, in bytes.

// Points the accessor `target` at a new buffer view of `data`.
static sunder_result redirect_accessor(sunder_model *model, json_t *target, bytes data, size_t stride,
                                       uint32_t count)
{
    uint32_t view;
    TRY(sio_add_view(model, data, stride, &view));
    json_object_del(target, "byteOffset");
    json_object_del(target, "min");
    json_object_del(target, "max");
    return JSON_RESULT(
        json_object_update_new(target, json_pack("{sisI}", "bufferView", view, "count", (json_int_t)count)));
}

// Copies the Draco attribute `id` into a new buffer view, for accessor `index`.
static sunder_result store_attribute(loader *load, const draco_mesh *mesh, uint32_t count, const char *name,
                                     size_t id, size_t index)
{
    accessor layout;
    uint8_t *data;
    TRY(sio_get_accessor(load, index, &layout));
    size_t element = layout.components * layout.component_size, stride = (element + 3) / 4 * 4;
    TRY(ALLOCATE_BUDGETED(load, &load->model->memory, data, count * stride));
    CHECK(load->context, sio_draco_attribute(mesh, (uint32_t)id, element, stride, data),
          "the Draco data has no %s of its accessor's type", name);
    json_t *target = item_at(load->model, "accessors", index);
    TRY(redirect_accessor(load->model, target, (bytes){data, count * stride}, stride, count));
    if (strcmp(name, "POSITION") != 0)
        return SUNDER_OK;

    // Compression moves the bounds, which glTF wants exact and in the accessor's own units.
    float *positions;
    TRY(sio_get_accessor(load, index, &layout));
    TRY(ALLOCATE(&load->scratch, positions, 3 * (size_t)count));
    layout.normalized = false;
    sio_read_floats(&layout, 3, positions);
    json_object_set_new(target, "min", sio_describe_bound((sunder_view){positions, 12}, 3, count, false));
    json_object_set_new(target, "max", sio_describe_bound((sunder_view){positions, 12}, 3, count, true));
    return SUNDER_OK;
}

// Points a primitive's accessors at the decoded data, and drops its Draco extension.
static sunder_result store_primitive(loader *load, json_t *primitive, const draco_mesh *mesh,
                                     uint32_t vertex_count, uint32_t index_count)
{
    const char *name;
    json_t *id;
    json_object_foreach (json_object_get(get_extension(primitive, DRACO_EXTENSION), "attributes"), name, id)
        TRY(store_attribute(load, mesh, vertex_count, name, to_size(id, 0),
                            get_size(json_object_get(primitive, "attributes"), name, SIZE_MAX)));

    uint32_t *indices, index = (uint32_t)get_size(primitive, "indices", SUNDER_NONE);
    if (index == SUNDER_NONE)
        TRY(sio_push(load->model->root, "accessors", json_pack("{ss}", "type", "SCALAR"), &index));
    json_t *target = item_at(load->model, "accessors", index);
    CHECK(load->context, json_is_object(target), "it refers to an accessor that does not exist");
    TRY(ALLOCATE_BUDGETED(load, &load->model->memory, indices, index_count));
    sio_draco_indices(mesh, indices);
    TRY(set_integer(target, "componentType", GL_UNSIGNED_INT));
    TRY(set_integer(primitive, "indices", index));
    json_object_del(primitive, "mode");
    sio_drop_extension(primitive, DRACO_EXTENSION);
    bytes data = {(const uint8_t *)indices, sizeof *indices * index_count};
    return redirect_accessor(load->model, target, data, 0, index_count);
}

static sunder_result decode_primitive(loader *load, json_t *primitive, size_t mesh)
{
    bytes packed = referenced_view(load->model, get_extension(primitive, DRACO_EXTENSION));
    uint32_t vertex_count, index_count;
    TRY(sio_spend_budget(load, (uint64_t)packed.size * DRACO_COST));
    sio_begin_limits(packed.size);
    draco_mesh *decoded =
        packed.size ? sio_draco_decode(packed.data, packed.size, &vertex_count, &index_count) : NULL;
    sio_end_limits();
    CHECK(load->context, decoded, "the Draco data of mesh %zu is damaged", mesh);
    sunder_result result = store_primitive(load, primitive, decoded, vertex_count, index_count);
    sio_draco_destroy(decoded);
    return result;
}

// Counts the compressed primitives, and also decodes them if `decodes` is set.
static sunder_result visit_draco_primitives(loader *load, bool decodes, size_t *count)
{
    size_t i, k;
    json_t *mesh, *primitive;
    json_array_foreach (get_list(load->model, "meshes"), i, mesh)
        json_array_foreach (json_object_get(mesh, "primitives"), k, primitive)
            if (get_extension(primitive, DRACO_EXTENSION) && ++*count && decodes)
                TRY(decode_primitive(load, primitive, i));
    return SUNDER_OK;
}

static sunder_result decode_all_primitives(loader *load, bytes unused)
{
    (void)unused;
    return visit_draco_primitives(load, true, &(size_t){0});
}

sunder_result sio_decode_draco(loader *load)
{
    size_t count = 0;
    TRY(visit_draco_primitives(load, false, &count));
    return count ? sio_read_isolated(load, "the Draco decoder", decode_all_primitives, (bytes){0})
                 : SUNDER_OK;
}
