// Creates meshes and breakables from choices, and checks them.
#pragma once

#include "choices.h"

// Returns boxes, spheres, tori and loose triangles around (0, 1, 0), with defects. The mesh is in scratch
// memory, and has three vertices for each triangle.
sunder_mesh choose_mesh(void);

sunder_material choose_material(void);

// The desc's pointers are to scratch memory.
sunder_fracture_desc choose_fracture(void);

// A few chunks of any mesh and material, or NULL if that is refused.
sunder_breakable *choose_breakable(void);

// A concrete wall of 2 by 2 by 0.25 m that stands on the origin.
sunder_breakable *make_wall(uint32_t chunk_count, uint32_t depth);

// Asserts that each index is in range, and that each attribute is readable.
void read_mesh(const sunder_mesh *mesh);

// Returns zero if the triangles form a closed surface.
uint64_t sum_edge_balance(const sunder_mesh *mesh, uint32_t first_index, uint32_t index_count);

// Reads all of a breakable and its children. With `closed`, asserts that each chunk is closed.
void read_breakable(const sunder_breakable *breakable, bool closed);
