// Materials for wounds that a shader draws. shaders/wounds.gdshaderinc has their uniforms.
#pragma once

#include "glue/godot.h"

// Copies an array of materials, with those that a shader can wound replaced by copies of their own. With
// `converts`, standard materials become ones of wounded.gdshader. The last two give the colours of the
// layers.
gd_value *copy_wound_materials(const gd_value *materials, bool converts);

void send_wounds(const gd_value *materials, const sunder_wound_shape *wounds, uint32_t count);
