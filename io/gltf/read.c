// Reads a glTF or GLB file: its document, then its compressed meshes, attribute repairs and images.
#include "gltf/read.h"

#include "gltf/accessor.h"
#include "gltf/variants.h"

// Checks that an accessor is in range, and that its floats are finite.
static sunder_result check_accessor(loader *load, size_t index)
{
    accessor source;
    TRY(sio_get_accessor(load, index, &source));
    if (source.component_type != GL_FLOAT)
        return SUNDER_OK;
    size_t first = source.data ? 0 : source.count;
    TRY(sio_spend_budget(load, (uint64_t)(source.count - first) * source.components * 4));
    for (size_t i = first; i < source.count + source.sparse_count; i++) {
        const uint8_t *element = i < source.count ? source.data : source.sparse_values;
        size_t offset = i < source.count ? i * source.stride : (i - source.count) * source.components * 4;
        for (size_t k = 0; element && k < source.components; k++)
            CHECK(load->context, (read_u32(element + offset + 4 * k) & 0x7f800000) != 0x7f800000,
                  "element %zu of accessor %zu is not finite", i, index);
    }
    return SUNDER_OK;
}

static void unlist_compression_extensions(json_t *root, const char *list)
{
    json_t *names = json_object_get(root, list);
    for (size_t i = json_array_size(names); i-- > 0;) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name || strcmp(name, MESHOPT_EXTENSION) == 0 || strcmp(name, OLD_MESHOPT_EXTENSION) == 0 ||
            strcmp(name, DRACO_EXTENSION) == 0)
            json_array_remove(names, i);
    }
    if (!json_array_size(names))
        json_object_del(root, list);
}

sunder_result sio_read_gltf(loader *load, bytes file)
{
    TRY(sio_read_document(load, file));
    load->model->file_extensions = json_deep_copy(get_list(load->model, "extensionsUsed"));
    TRY(sio_decode_draco(load));
    TRY(sio_convert_vrm(load->model));
    unlist_compression_extensions(load->model->root, "extensionsUsed");
    unlist_compression_extensions(load->model->root, "extensionsRequired");

    for (size_t index = 0; index < list_size(load->model, "accessors"); index++)
        TRY(check_accessor(load, index));
    size_t i, k;
    json_t *mesh, *primitive;
    json_array_foreach (get_list(load->model, "meshes"), i, mesh)
        json_array_foreach (json_object_get(mesh, "primitives"), k, primitive)
            TRY(sio_repair_attributes(load, json_object_get(primitive, "attributes")));
    TRY(sio_embed_images(load));
    return sio_gather_variants(load);
}
