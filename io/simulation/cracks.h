#pragma once

#include "export/exporter.h"

// Writes the mesh of one chunk's recorded cracks, relative to the chunk's centre.
sunder_result sio_write_crack_mesh(gltf_exporter *exporter, const sunder_recorded_cracks *cracks,
                                   uint32_t *mesh);
