// Bakes props and snow surfaces from their configs. The command line and the sandbox both use these
// functions, so they write the same bytes. For characters, both use sunder_wardrobe_character().
#pragma once

#include "shared/loading.h"

typedef enum bake_step {
    STEP_LOAD,
    STEP_PREPARE,
    STEP_CUT,
    STEP_BONDS,
    STEP_MESHES,
    STEP_COLLIDERS,
    STEP_WRITE,
    STEP_END
} bake_step;

extern const char *const STEP_NAMES[STEP_END];

typedef struct prop_bake {
    const char *path; // The model's path, for messages.
    const sunder_model *model;
    sunder_config *config;
    void (*on_step)(void *user, bake_step step);
    void *user;

    // Outputs. Destroy `solid` and `breakable` whatever the result.
    const sunder_plan *plan;
    sunder_solid *solid;
    sunder_breakable *breakable;
} prop_bake;

// Applies the config to the model, repairs the model and fractures it. Calls `on_step` as each step begins.
sunder_result bake_prop(sunder_context *context, prop_bake *bake);

typedef struct surface_config {
    sunder_surface_desc desc; // A texel of 0 is chosen to suit the surface's size.
    sunder_substance substance;
} surface_config;

// Parses a surface config from `text`, which is strict JSON.
sunder_result parse_surface_config(sunder_context *context, const char *text, surface_config *config);

// Describes a surface on `model`, or a flat field for NULL. `desc` points into `config` and `model`.
sunder_result describe_surface(sunder_context *context, const surface_config *config,
                               const sunder_model *model, sunder_surface_desc *desc);

// Writes a height map or a mesh, by the path's extension. `range` is as in sunder_surface_export_heights().
sunder_result export_surface(sunder_context *context, sunder_surface *surface, bool is_on_model,
                             const char *path, double range[2]);

sunder_box model_bounds(const sunder_model *model);
