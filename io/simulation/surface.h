// Writes a deformable surface's mesh into a glTF.
#pragma once

#include "export/exporter.h"

// Adds the displaced mesh, with vertex colours. Positions are relative to a point in the surface's space,
// which `offset` gets. If `offset` is NULL, they are relative to the surface's origin.
sunder_result sio_write_surface_mesh(gltf_exporter *exporter, sunder_surface *surface,
                                     const sunder_surface_mesh_desc *desc, uint32_t *index,
                                     sunder_dvec3 *offset);
