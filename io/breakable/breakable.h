// Breakables in glTF. The SUNDER_breakable extension holds what no standard does. Its records are
// little-endian and in buffer views, as glTF has no accessor for doubles and a model may have millions.
#pragma once

#include "export/exporter.h"
#include "math/vector.h"

typedef struct chunk_record {
    sunder_dvec3 centre;
    sunder_tensor inertia;
    double mass, volume;
    uint32_t node, material, site, unused;
} chunk_record;

typedef struct bond_record {
    sunder_dvec3 centroid;
    sunder_tensor second_moments;
    double area;
    uint32_t a, b, kind, outline_count;
    sunder_vec3 normal;
    uint32_t first_outline;
} bond_record;

_Static_assert(sizeof(chunk_record) == 104 && sizeof(bond_record) == 112, "records have no padding");

// The numbers of a material that the extension holds.
static const struct material_number {
    const char *key;
    size_t offset;
} MATERIAL_NUMBERS[] = {{"density", offsetof(sunder_material, density)},
                        {"youngsModulus", offsetof(sunder_material, youngs_modulus)},
                        {"shearModulus", offsetof(sunder_material, shear_modulus)},
                        {"tensileStrength", offsetof(sunder_material, tensile_strength)},
                        {"compressiveStrength", offsetof(sunder_material, compressive_strength)},
                        {"shearStrength", offsetof(sunder_material, shear_strength)},
                        {"friction", offsetof(sunder_material, friction)},
                        {"restitution", offsetof(sunder_material, restitution)}};

// Creates a breakable from `desc`, with the lower levels taken from `blob`, which holds the same breakable as
// it was saved. Children get the render materials that their top-level chunk has in `desc`.
sunder_result sio_create_with_children(sunder_context *context, sunder_breakable_desc desc, bytes blob,
                                       sunder_breakable **breakable);

// Appends the source's materials, and a mesh for each chunk. With `cut_meshes`, a chunk's see-through
// interior also gets a visible mesh of its own; that mesh's index, or SUNDER_NONE, is written for each chunk.
sunder_result sio_write_chunk_meshes(gltf_exporter *exporter, uint32_t *cut_meshes);

// Adds the body and the collider children to the node of chunk `index`, if the chunk gets colliders. The OMI
// form also moves the node's mesh to a child.
sunder_result sio_add_chunk_physics(const gltf_exporter *exporter, uint32_t index, json_t *node);

// Writes the collider nodes and their hulls. Call it after the chunks' nodes and meshes are written.
sunder_result sio_write_colliders(gltf_exporter *exporter);

// Writes the SUNDER_breakable extension: materials, chunks, bonds and the levels below the top.
sunder_result sio_write_bond_graph(gltf_exporter *exporter);
