// Meshes and breakables: making them from choices, and judging them.
#ifndef SUNDER_FUZZ_MODELS_H
#define SUNDER_FUZZ_MODELS_H

#include "choices.h"

// Boxes, balls, rings and loose triangles around (0, 1, 0), and then harm to them. It lives in scratch
// memory, and has three vertices for each triangle.
sunder_mesh choose_mesh(void);

sunder_material choose_material(void);

// What it points at lives in scratch memory.
sunder_fracture_desc choose_fracture(void);

// A few chunks of any mesh and material, or NULL if that is refused.
sunder_breakable *choose_breakable(void);

// A concrete wall of 2 by 2 by 0.25 m that stands on the origin.
sunder_breakable *make_wall(uint32_t chunk_count, uint32_t depth);

// Each index must name a vertex, and each attribute must be there to read.
void read_mesh(const sunder_mesh *mesh);

// Zero if these triangles are closed.
uint64_t balance_of(const sunder_mesh *mesh, uint32_t first_index, uint32_t index_count);

// Reads all of it and of its children. With `closed`, insists that each chunk is.
void read_breakable(const sunder_breakable *breakable, bool closed);

#endif
