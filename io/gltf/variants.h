// KHR_materials_variants. A file gives the mappings on each primitive, but a bake keeps only a material for
// each section. So in memory each material carries its mappings, and a written primitive takes those of its
// material.
#pragma once

#include "gltf/model.h"

// The member of a material that holds its mappings, and that is never written. A mapping is as in the
// extension, but has no "material" if that is the material itself.
#define MAPPINGS_KEY "sunderVariantMappings"

// Gives each material the mappings of its primitives. Where those differ, some get a copy of the material.
sunder_result sio_gather_variants(loader *load);

// Adds the variants of `source` to the document `root`, unless that has one of the same name. `indices` gets
// each one's index there, and is allocated in `memory`.
sunder_result sio_merge_variants(json_t *root, const sunder_model *source, pool *memory, uint32_t **indices);

// Renumbers the variants in the mappings of a copied material, by the `indices` from sio_merge_variants().
sunder_result sio_renumber_variants(json_t *material, const uint32_t *indices);

// Gives a primitive the mappings of its material in the document `root`, if that has any.
sunder_result sio_write_mappings(const json_t *root, json_t *primitive);
