// The glTF materials of cut faces, and their tints.
#pragma once

#include "export/exporter.h"

// Gives a metallic-roughness material the textures and factors of a sunder_texture_kind. Each kind's images
// are written once.
sunder_result sio_add_interior_textures(gltf_exporter *exporter, uint32_t kind, json_t *material);

// Appends the material "interior" for one physical material: of `color` and `kind`, but as the export's desc
// overrides it. `kind` is a sunder_texture_kind.
sunder_result sio_add_interior_material(gltf_exporter *exporter, uint32_t material, const float color[4],
                                        uint32_t kind, uint32_t *index);

// tissues.c. Finds or adds a character's material for SUNDER_INTERIOR or SUNDER_CORE.
sunder_result sio_get_tissue_material(gltf_exporter *exporter, uint32_t render_material, uint32_t *index);

// Sets the exporter's `tints` to those of its breakable.
sunder_result sio_tint_interiors(gltf_exporter *exporter);

// The factor by which a chunk's interior differs from its material's colour, as the RGBA bytes of a vertex
// colour. Returns false if the chunks of its material need none. The chunk may be of a split.
bool sio_get_chunk_tint(const gltf_exporter *exporter, uint32_t chunk, uint8_t color[4]);
