// The settings of a config that say how a material's interior looks.
#pragma once

#include "config/config.h"

// Overrides the interior of `material` by merged settings, and removes from those the keys that it then
// holds. Fails if they name a material that the model lacks. The paths point into `settings`.
sunder_result sio_take_interior(sunder_context *context, const sunder_model *model, json_t *settings,
                                sunder_material *material, const char **color_texture,
                                sunder_interior_material *look);

// Copies the keys of `settings` that are about interiors into `merged`.
sunder_result sio_merge_interior(json_t *merged, json_t *settings);
