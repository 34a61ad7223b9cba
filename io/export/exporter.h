// The state and the materials that all glTF exports share. docs/formats.md describes the files.
#pragma once

#include "gltf/variants.h"
#include "gltf/writer.h"

// The interior colours of a breakable.
typedef struct interior_tints {
    const sunder_breakable *breakable;
    sunder_vec3 *chunks;
    struct material_tint {
        sunder_dvec3 color; // Of its glTF material.
        bool varies;        // Vertex colours darken that for each chunk.
    } * materials;
} interior_tints;

typedef struct gltf_exporter {
    sunder_context *context;
    const sunder_breakable *breakable; // NULL when exporting anything else.
    const sunder_breakable_info *info;
    sunder_export_desc desc;
    gltf_writer writer;
    json_t *added_materials; // The indices of materials that the source lacks, by INTERIOR_KEY() or the like.
    uint32_t source_material_count, first_material;
    sunder_character_asset_desc tissues; // Used if there is no breakable.
    bool reuses_interiors;               // Use a baked source's interior materials, and add none.
    bool shares_materials; // The materials were copied for an earlier breakable, and are not copied again.
    interior_tints tints;  // Of the breakable for which the materials were copied.
    json_t *generated_textures; // The first texture of each kind that has been written, by its name.
} gltf_exporter;

#define INTERIOR_KEY(material, opacity) LABEL("interior %u %u", material, opacity)

// Gives the writer a root with one empty scene.
sunder_result sio_begin_document(gltf_writer *writer);

// Writes `data` if `saved`, the result of filling it, is SUNDER_OK, and frees it. NULL means out of memory.
sunder_result sio_write_blob(sunder_context *context, sunder_result saved, uint8_t *data, size_t size,
                             const char *path);

// If `reuses_interiors` is set, gives section `index` the material that it has in a baked source.
void sio_reuse_interior_material(const gltf_exporter *exporter, uint32_t index, sunder_mesh *section);

// Appends the source's materials, textures and images, in their order, and adds its material variants.
sunder_result sio_copy_materials(gltf_exporter *exporter);

// Finds the glTF material of a section, and adds one if the source has none for it.
sunder_result sio_get_material_index(gltf_exporter *exporter, const sunder_mesh *section, uint32_t *index);

// Replaces `index`, the material of a see-through interior section, by a visible copy.
sunder_result sio_reveal_interior_material(gltf_exporter *exporter, const sunder_mesh *section,
                                           uint32_t *index);

// How many sets of UVs a material's textures read.
size_t sio_count_uv_sets(json_t *material);

// Lists an extension as used, and stores any `value` under its name in the root. Takes ownership of `value`.
sunder_result sio_use_extension(gltf_exporter *exporter, const char *name, json_t *value);

static inline json_t *physics_material_json(double friction, double restitution)
{
    return json_pack("{sfsfsf}", "staticFriction", friction, "dynamicFriction", friction, "restitution",
                     restitution);
}
