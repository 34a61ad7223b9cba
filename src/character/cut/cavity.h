// Lines the cavity that a wound leaves in one layer.
#pragma once

#include "character/cut/carve_layers.h"
#include "character/cut/clipping.h"

// Adds the faces of the wound's cell, reversed. The clipper's points are in the ragged wound's space, and the
// surface has all of its vertices. `is_open` has a flag for each body: an open covering gets no lining.
sunder_result su_line_cavity(mesh_clipper *clip, const carve_layer *layer, const shader_wound *wound,
                             const bool *is_open);
