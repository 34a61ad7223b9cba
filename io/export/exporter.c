// Starts and finishes an exported file.
#include "export/exporter.h"

sunder_result sio_begin_document(gltf_writer *writer)
{
    writer->root = json_pack("{s{ssss+}sis[{}]s{}}", "asset", "version", "2.0", "generator", "Sunder ",
                             sunder_version(), "scene", 0, "scenes", "extensions");
    return ALLOCATED(writer->root);
}

sunder_result sio_use_extension(gltf_exporter *exporter, const char *name, json_t *value)
{
    json_t *root = exporter->writer.root, *used;
    size_t i;
    if (value)
        TRY(set_member(json_object_get(root, "extensions"), name, value));
    json_array_foreach (json_object_get(root, "extensionsUsed"), i, used)
        if (strcmp(json_string_value(used), name) == 0)
            return SUNDER_OK;
    return sio_push(root, "extensionsUsed", json_string(name), NULL);
}

sunder_result sio_write_blob(sunder_context *context, sunder_result saved, uint8_t *data, size_t size,
                             const char *path)
{
    sunder_result result = !data                ? SUNDER_OUT_OF_MEMORY
                           : saved == SUNDER_OK ? sio_write_file(context, path, (bytes){data, size})
                                                : saved;
    free(data);
    return prefix_error(context, path, result);
}

sunder_export_desc sunder_export_desc_default(void)
{
    return (sunder_export_desc){0};
}

sunder_result sunder_check_export_path(sunder_context *context, const char *path)
{
    if (path && (sio_has_extension(path, ".glb") || sio_has_extension(path, ".gltf") ||
                 sio_has_extension(path, ".sunder")))
        return SUNDER_OK;
    return FAIL(context, SUNDER_INVALID_ARGUMENT, "%s: the output must end in .glb, .gltf or .sunder",
                path ? path : "NULL");
}
