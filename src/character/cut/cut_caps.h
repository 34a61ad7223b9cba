// Adds the caps of a slice or a sever to a posed mesh.
#pragma once

#include "character/bake/stump.h"
#include "character/cut/posed_mesh.h"

// Adds an edge of the rim, between two vertices of a triangle that has this section.
sunder_result su_add_cut_rim_edge(const posed_mesh *mesh, stump_builder *builder, uint32_t from, uint32_t to,
                                  uint32_t section);

// Caps the builder's rim. What the mesh knows of the cut need not be set. The new vertices are on `site`, or
// with NONE on the sites of the rim.
sunder_result su_add_cut_cap(posed_mesh *mesh, stump_builder *builder, stump_cut *cut, uint32_t site);
