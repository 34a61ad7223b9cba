// What the apps need for writing plain files and for editing models and configs.
#pragma once

#include <sunder/io.h>

/// Fails with SUNDER_INVALID_ARGUMENT if sunder_breakable_export() knows no format for this path.
sunder_result sunder_check_export_path(sunder_context *context, const char *path);

/// Warns if these meshes of a model are so large that its unit may not be the metre.
void sunder_model_warn_about_units(sunder_context *context, const sunder_model *model,
                                   const sunder_mesh *meshes, uint32_t mesh_count);

/// Does the same for each model that a wardrobe has read. `wardrobe` may be NULL.
void sunder_wardrobe_warn_about_units(sunder_context *context, const sunder_wardrobe *wardrobe);

/// What the nodes that are left out for this sunder_omission are, such as "collision proxies".
const char *sunder_omission_describe(uint32_t omission);

/// Warns of the model's omitted nodes. `selected` has a flag for each node that says whether to, or is NULL.
void sunder_model_warn_about_omissions(sunder_context *context, const sunder_model *model,
                                       const bool *selected);

/// Puts the scene under a scaled node, for sunder_model_save(). The model's `meshes` do not change. Fails if
/// the model is baked or does not have exactly one scene.
sunder_result sunder_model_scale(sunder_context *context, sunder_model *model, double factor);

/// Whether a file is a baked character. False if it cannot be read.
bool sunder_wardrobe_is_baked(sunder_context *context, sunder_wardrobe *wardrobe, const char *reference);

/// Returns the sunder_covering_kind that a config calls `name`, or SUNDER_NONE.
uint32_t sunder_find_covering_kind(const char *name);

/// Writes `size` bytes as a file, which replaces the old one only once it is complete.
sunder_result sunder_bytes_export(sunder_context *context, const void *data, size_t size, const char *path);

/// Writes a PNG from rows of 8-bit RGB, top row first.
sunder_result sunder_png_export(sunder_context *context, const uint8_t *pixels, uint32_t width,
                                uint32_t height, const char *path);

typedef enum sunder_config_kind {
    SUNDER_CONFIG_FRACTURE = 0,
    SUNDER_CONFIG_CHARACTER = 1,
    SUNDER_CONFIG_SURFACE = 2,
    SUNDER_CONFIG_SCENE = 3
} sunder_config_kind;

/// Reads a config, unchecked, as strict JSON with absolute paths. Release `text` with free(). `kind`, which
/// may be NULL, holds the expected sunder_config_kind, and changes if another kind fits more keys.
sunder_result sunder_config_text_load(sunder_context *context, const char *path, uint32_t *kind, char **text);

/// Writes such text indented, with paths relative to the file and numbers to 15 digits.
sunder_result sunder_config_text_save(sunder_context *context, const char *text, const char *path);
