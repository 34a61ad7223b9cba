// Plain files, and configs as an editor holds them.
#ifndef SUNDER_IO_TOOL_EDITING_H
#define SUNDER_IO_TOOL_EDITING_H

#include <sunder/io.h>

/// Fails with SUNDER_INVALID_ARGUMENT if sunder_breakable_export() knows no format for this path.
sunder_result sunder_check_export_path(sunder_context *context, const char *path);

/// Warns if these meshes of a model are so large that its unit may not be the metre.
void sunder_model_hint_at_units(sunder_context *context, const sunder_model *model, const sunder_mesh *meshes,
                                uint32_t mesh_count);

/// The same for each model that it has read. It may be NULL.
void sunder_wardrobe_hint_at_units(sunder_context *context, const sunder_wardrobe *wardrobe);

/// Hangs its scene on a node with this scale, for sunder_model_save(); the model's meshes stay as they are.
/// Fails if anything is baked into it.
sunder_result sunder_model_scale(sunder_context *context, sunder_model *model, double scale);

/// Whether a file is a baked character. False if it cannot be read.
bool sunder_wardrobe_is_baked(sunder_context *context, sunder_wardrobe *wardrobe, const char *reference);

/// Writes any file. The old one stays whole until the new one is.
sunder_result sunder_bytes_export(sunder_context *context, const void *data, size_t size, const char *path);

/// Writes rows of 8-bit RGB, the top one first.
sunder_result sunder_png_export(sunder_context *context, const uint8_t *pixels, uint32_t width,
                                uint32_t height, const char *path);

// An editor holds a config of any kind as strict JSON with absolute paths, and bakes from that.

typedef enum sunder_config_kind {
    SUNDER_CONFIG_FRACTURE = 0,
    SUNDER_CONFIG_CHARACTER = 1,
    SUNDER_CONFIG_SURFACE = 2,
    SUNDER_CONFIG_SCENE = 3
} sunder_config_kind;

/// Reads a file into such text; release that with free(). Its settings are checked only when they are used.
/// `kind` may be NULL. It holds the sunder_config_kind that you expect, and is changed if another knows more
/// of the file's keys.
sunder_result sunder_config_text_load(sunder_context *context, const char *path, uint32_t *kind, char **text);

/// Writes such text for people to read, with its paths relative to the file and its numbers to 15 digits. The
/// old file stays whole until the new one is.
sunder_result sunder_config_text_save(sunder_context *context, const char *text, const char *path);

#endif
