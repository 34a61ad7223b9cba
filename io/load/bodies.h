// The `bodies` of a character config, which edit a physics asset.
#pragma once

#include "config/config.h"

// Gives a part `original` as its physics asset, with the edits in `list`.
sunder_result sio_edit_bodies(sunder_context *context, pool *scratch, json_t *list,
                              const sunder_physics_asset *original, sunder_part *part);
