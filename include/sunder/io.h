/// Files: models in, baked chunks out. This is libsunder_io, which sunder.h does not include.
///
/// Paths are UTF-8. Every message names the file. This library allocates with malloc.
#ifndef SUNDER_IO_H
#define SUNDER_IO_H

#include "sunder.h"

/// A scene as glTF holds it, with whatever Sunder does not understand kept as it was. Immutable.
typedef struct sunder_model sunder_model;

typedef struct sunder_load_desc {
    uint32_t size;
    /// Lets a model refer to buffers and textures outside its own folder tree.
    bool allow_outside;
} sunder_load_desc;

SUNDER_API void sunder_load_desc_init(sunder_load_desc *desc, size_t size);

static inline sunder_load_desc sunder_load_desc_default(void)
{
    sunder_load_desc desc;
    sunder_load_desc_init(&desc, sizeof desc);
    return desc;
}

/// Reads .gltf, .glb, .obj, .stl, .ply, .fbx or .sunder. `desc` may be NULL. A missing texture is only a
/// warning. Fails with SUNDER_FILE_ERROR or SUNDER_INVALID_DATA.
SUNDER_API sunder_result sunder_model_load(sunder_context *context, const char *path,
                                           const sunder_load_desc *desc, sunder_model **model);

/// Writes .glb, or .gltf with its data inside, uncompressed and with the textures embedded. The old file
/// stays whole until the new one is.
SUNDER_API sunder_result sunder_model_save(sunder_context *context, const sunder_model *model,
                                           const char *path);

SUNDER_API void sunder_model_destroy(sunder_model *model);

typedef struct sunder_model_info {
    const char *format;
    /// Every placed copy of every triangle primitive in the default scene, with skins and morph targets
    /// at rest: ready for sunder_fracture(). `render_material` is the glTF index, or `material_count`.
    const sunder_mesh *meshes;
    uint32_t mesh_count;
    uint32_t other_primitive_count; ///< Points and lines, which have no surface.
    uint64_t triangle_count, vertex_count;
    uint32_t node_count, material_count, image_count, missing_image_count;
    uint32_t skin_count, joint_count, influence_count, morph_target_count, clip_count;
    uint32_t chunk_count; ///< Above 0 in a baked file.
} sunder_model_info;

/// Like the names below, it lives as long as the model.
SUNDER_API const sunder_model_info *sunder_model_get_info(const sunder_model *model);

typedef enum sunder_model_list {
    SUNDER_MODEL_NODES = 0,
    SUNDER_MODEL_MATERIALS = 1,
    SUNDER_MODEL_CLIPS = 2,
    SUNDER_MODEL_EXTENSIONS = 3 ///< Those that the file used.
} sunder_model_list;

/// Each name of a list in turn, "" where there is none, and then NULL.
SUNDER_API const char *sunder_model_name(const sunder_model *model, sunder_model_list list, uint32_t index);

/// Rebuilds the breakable that a baked file holds; destroy it yourself. From glTF, its sections'
/// `render_material` is the model's, or SUNDER_INTERIOR. Fails with SUNDER_INVALID_DATA if the model is not
/// baked, which a `chunk_count` of 0 tells beforehand.
SUNDER_API sunder_result sunder_model_breakable(sunder_context *context, const sunder_model *model,
                                                sunder_breakable **breakable);

typedef enum sunder_collider_format {
    SUNDER_COLLIDERS_KHR = 0, ///< The draft KHR_physics_rigid_bodies.
    SUNDER_COLLIDERS_OMI = 1, ///< OMI_physics_body and OMI_physics_shape, which Godot imports.
    SUNDER_COLLIDERS_NONE = 2
} sunder_collider_format;

typedef struct sunder_export_desc {
    uint32_t size;
    uint32_t colliders; ///< A sunder_collider_format.
    /// The model whose materials and textures the chunks keep. With NULL, materials have only names.
    const sunder_model *source;
    /// For each of the breakable's materials, the path of an image for its interior, or NULL.
    const char *const *interior_textures;
    uint32_t interior_texture_count;
} sunder_export_desc;

SUNDER_API void sunder_export_desc_init(sunder_export_desc *desc, size_t size);

static inline sunder_export_desc sunder_export_desc_default(void)
{
    sunder_export_desc desc;
    sunder_export_desc_init(&desc, sizeof desc);
    return desc;
}

/// Writes .glb, .gltf, or the core's blob as .sunder. `desc` may be NULL. The old file stays whole until
/// the new one is.
SUNDER_API sunder_result sunder_breakable_export(sunder_context *context, const sunder_breakable *breakable,
                                                 const sunder_export_desc *desc, const char *path);

/// Fails with SUNDER_INVALID_ARGUMENT if sunder_breakable_export() knows no format for this path.
SUNDER_API sunder_result sunder_check_export_path(sunder_context *context, const char *path);

/// The settings of a fracture, as a config file and the command line give them. One thread at a time.
typedef struct sunder_config sunder_config;

SUNDER_API sunder_result sunder_config_create(sunder_context *context, sunder_config **config);
SUNDER_API void sunder_config_destroy(sunder_config *config);

/// Lays a JSON file's settings over the present ones. Paths in it are relative to that file.
SUNDER_API sunder_result sunder_config_read(sunder_context *context, sunder_config *config, const char *path);

/// Sets one key from text, with commas between the items of a list: "anchor", "bottom,left".
SUNDER_API sunder_result sunder_config_set(sunder_context *context, sunder_config *config, const char *key,
                                           const char *value);

/// The arguments for sunder_solid_create(), sunder_fracture_solid() and sunder_breakable_export().
typedef struct sunder_plan {
    const sunder_mesh *meshes;
    uint32_t mesh_count;
    const sunder_solid_desc *solid;
    const sunder_fracture_desc *fracture;
    const sunder_export_desc *output;
} sunder_plan;

/// Picks and scales the model's meshes, gives each its material, and reads the sites file. The plan
/// points into both arguments, and lasts until the config is next applied, changed or destroyed.
SUNDER_API sunder_result sunder_config_apply(sunder_context *context, sunder_config *config,
                                             const sunder_model *model, const sunder_plan **plan);

#endif
