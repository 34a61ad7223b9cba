// From a config to what it bakes. The command line and the sandbox both come this way, so they give the same
// bytes. For a character, that way is sunder_wardrobe_character().
#ifndef SUNDER_APPS_SHARED_BAKERY_H
#define SUNDER_APPS_SHARED_BAKERY_H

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
    const char *path; // The model's, for messages.
    const sunder_model *model;
    sunder_config *config;
    void (*begin)(void *user, bake_step step);
    void *user;

    // Destroy the last two whatever the result.
    const sunder_plan *plan;
    sunder_solid *solid;
    sunder_breakable *breakable;
} prop_bake;

sunder_result bake_prop(sunder_context *context, prop_bake *work);

typedef struct surface_recipe {
    sunder_surface_desc desc; // With a texel of 0, that suits its size.
    sunder_substance substance;
} surface_recipe;

// `text` is a surface config as strict JSON.
sunder_result read_surface_recipe(sunder_context *context, const char *text, surface_recipe *recipe);

// The recipe's desc for a model, or with NULL for a field. It points into both.
sunder_result describe_surface(sunder_context *context, const surface_recipe *recipe,
                               const sunder_model *model, sunder_surface_desc *desc);

// Writes a height map or a mesh, as the path's ending says. `range` is as for
// sunder_surface_export_heights().
sunder_result export_surface(sunder_context *context, sunder_surface *surface, bool is_on_model,
                             const char *path, double range[2]);

sunder_box model_bounds(const sunder_model *model);

#endif
