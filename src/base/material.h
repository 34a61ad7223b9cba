#pragma once

#include "base/context.h"

#include <sunder/material.h>

// Checks a caller's array of materials and copies it, names and all. An empty array gives concrete.
sunder_result su_copy_materials(sunder_context *context, arena *memory, const sunder_material *input,
                                uint32_t input_count, sunder_material **copies, uint32_t *count);

sunder_result su_check_material(sunder_context *context, const sunder_material *material);

// Whether a pattern's cut faces stray from the flat ones that bonds and hulls have.
static inline bool is_jagged_pattern(uint32_t pattern)
{
    return pattern >= SUNDER_PATTERN_PLANKS && pattern != SUNDER_PATTERN_COURSES;
}
