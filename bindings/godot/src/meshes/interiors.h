// The materials of cut faces, and their colours.
#pragma once

#include "meshes/meshes.h"

// A material of a linear colour, with the textures of a sunder_texture_kind. Its meshes need tangents.
gd_object *textured_interior(uint32_t kind, const float color[4]);

// The base colour of a material, which may be NULL. Its pixels are temporary.
sunder_albedo read_albedo(gd_object *material);

// The metalness map of a material, which may be NULL. Its pixels are temporary, and NULL if it has none.
sunder_albedo read_metalness_map(gd_object *material);

// Frees the textures that these keep from call to call.
void forget_interiors(void);
