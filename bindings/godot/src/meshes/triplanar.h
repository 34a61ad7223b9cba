// A triplanar material finds its texture from where a vertex is, so the texture would slide over a piece that
// moves. Chunks are drawn with a copy of it that takes UVs, which are where each vertex was.
#pragma once

#include "glue/godot.h"

bool is_triplanar(gd_object *material);

// Gives a surface's arrays those UVs and their tangents, and returns the copy. `to_mapping` leads from the
// arrays' space to the one in which the material found its texture.
gd_object *bake_triplanar(gd_object *material, const gd_value *arrays, affine to_mapping);
