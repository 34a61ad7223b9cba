// Materials for wounds that a shader draws. shaders/wounds.gdshaderinc has their uniforms.
#pragma once

#include "glue/godot.h"

// Returns an array of materials that draw wounds: by a second pass if `as_overlay`, and otherwise with
// wounded.gdshader in place of standard materials. The last two, which are muscle and bone, stay as they are.
gd_value *make_wound_materials(const gd_value *materials, const sunder_character_asset *asset,
                               bool as_overlay);

// Copies such an array, so that it can have other wounds.
gd_value *copy_wound_materials(const gd_value *materials);

void send_wounds(const gd_value *materials, const sunder_wound_shape *wounds, uint32_t count);
