#ifndef SUNDER_IO_SIMULATION_SURFACE_H
#define SUNDER_IO_SIMULATION_SURFACE_H

#include "export/exporter.h"

// Its colour is in its vertices. They are relative to `offset` in the surface's space, or with NULL to its
// origin.
sunder_result sio_write_surface_mesh(baker *bake, sunder_surface *surface,
                                     const sunder_surface_mesh_desc *desc, uint32_t *index,
                                     sunder_dvec3 *offset);

#endif
