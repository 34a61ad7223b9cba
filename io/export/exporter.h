// Writes a breakable as ordinary glTF. docs/formats.md describes the file.
#ifndef SUNDER_IO_EXPORT_EXPORTER_H
#define SUNDER_IO_EXPORT_EXPORTER_H

#include "gltf/writer.h"

typedef struct baker {
    sunder_context *context;
    const sunder_breakable *breakable;
    const sunder_breakable_info *info;
    sunder_export_desc desc;
    gltf_writer writer;
    json_t *made_materials; // Indices, by the id that they were made for.
    uint32_t source_material_count, first_material;
    float interior_color[4], core_color[4]; // Without a breakable.
    bool keeps_interiors;                   // Those that a baked source has already.
    bool has_looks; // They were copied for an earlier breakable, and the three fields for them are set.
} baker;

sunder_result sio_begin_document(gltf_writer *writer);

// Writes the file as sio_finish_gltf() does, and frees the rest of the exporter.
sunder_result sio_finish_bake(baker *bake, sunder_result result, const char *path);

// Writes and frees a blob from malloc, which may be NULL. `saved` is the result of filling it.
sunder_result sio_write_blob(sunder_context *context, sunder_result saved, uint8_t *data, size_t size,
                             const char *path);

// Gives an interior section the material that it had in a baked source.
void sio_keep_interior(const baker *bake, uint32_t index, sunder_mesh *section);

// Appends the source's materials, textures and images, in their order.
sunder_result sio_copy_looks(baker *bake);

// The glTF material of a section, which is made if the source has none for it.
sunder_result sio_material_for(baker *bake, const sunder_mesh *section, uint32_t *index);

// How many sets of UVs a material's textures read.
size_t sio_uv_sets_needed(json_t *material);

// Adds an extension to the root, or with a NULL `value` only lists it as used.
sunder_result sio_use_extension(baker *bake, const char *name, json_t *value);

static inline json_t *physics_material_json(double friction, double restitution)
{
    return json_pack("{sfsfsf}", "staticFriction", friction, "dynamicFriction", friction, "restitution",
                     restitution);
}

#endif
