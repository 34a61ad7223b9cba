/// Files: models in, baked chunks out. This is libsunder_io, which sunder.h does not include.
///
/// Paths are UTF-8. Every message names the file. This library allocates with malloc.
#ifndef SUNDER_IO_H
#define SUNDER_IO_H

#include "sunder.h"

/// A scene as glTF holds it, with whatever Sunder does not understand kept as it was. Immutable.
typedef struct sunder_model sunder_model;

typedef struct sunder_load_desc {
    /// Lets a model refer to buffers and textures outside its own folder tree.
    bool allow_outside;
} sunder_load_desc;

SUNDER_API sunder_load_desc sunder_load_desc_default(void);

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

/// Each name of a sunder_model_list in turn, "" where there is none, and then NULL.
SUNDER_API const char *sunder_model_get_name(const sunder_model *model, uint32_t list, uint32_t index);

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
    uint32_t colliders; ///< A sunder_collider_format.
    /// The model whose materials and textures the chunks keep. With NULL, materials have only names.
    const sunder_model *source;
    /// For each of the breakable's materials, the path of an image for its interior, or NULL.
    const char *const *interior_textures;
    uint32_t interior_texture_count;
} sunder_export_desc;

SUNDER_API sunder_export_desc sunder_export_desc_default(void);

/// Writes .glb, .gltf, or the core's blob as .sunder. `desc` may be NULL. The old file stays whole until
/// the new one is.
SUNDER_API sunder_result sunder_breakable_export(sunder_context *context, const sunder_breakable *breakable,
                                                 const sunder_export_desc *desc, const char *path);

/// Reads parts from several files, and gives looks that are alike one render material. One thread at a time.
typedef struct sunder_wardrobe sunder_wardrobe;

/// `desc` may be NULL.
SUNDER_API sunder_result sunder_wardrobe_create(sunder_context *context, const sunder_load_desc *desc,
                                                sunder_wardrobe **wardrobe);
SUNDER_API void sunder_wardrobe_destroy(sunder_wardrobe *wardrobe);

/// Reads "FILE", "FILE:MESH,MESH" by the names of nodes or meshes, or "FILE:" for no mesh at all; with the
/// file's physics asset and cloth and, if asked, its clips. Destroy the part yourself; it may outlive the
/// wardrobe.
SUNDER_API sunder_result sunder_wardrobe_part(sunder_context *context, sunder_wardrobe *wardrobe,
                                              const char *reference, bool clips, sunder_part **part);

typedef struct sunder_outfit_desc {
    const char *const *references; ///< As for sunder_wardrobe_part(). The first leads.
    uint32_t reference_count;
    const char *const *cloth_from; ///< The names of meshes to make cloth of.
    uint32_t cloth_from_count;
    bool physics;      ///< Unites the parts' physics assets, and makes one where a part has none.
    bool cloth;        ///< Keeps the parts' own cloth, as any `cloth_from` does too.
    bool hide_covered; ///< Removes the faces that other meshes cover.
} sunder_outfit_desc;

SUNDER_API sunder_outfit_desc sunder_outfit_desc_default(void);

/// Reads parts and merges them; destroy the result yourself. `hidden`, which may be NULL, gets the number of
/// covered triangles that were removed.
SUNDER_API sunder_result sunder_wardrobe_merge(sunder_context *context, sunder_wardrobe *wardrobe,
                                               const sunder_outfit_desc *desc, sunder_part **part,
                                               uint32_t *hidden);

/// A model of nothing but the materials that its parts use. It lives and grows with the wardrobe.
SUNDER_API const sunder_model *sunder_wardrobe_get_looks(const sunder_wardrobe *wardrobe);

/// Writes one skinned mesh as .glb or .gltf, or the core's blob as .sunder. Of `desc`, which may be NULL,
/// only `source` is read.
SUNDER_API sunder_result sunder_part_export(sunder_context *context, const sunder_part *part,
                                            const sunder_export_desc *desc, const char *path);

typedef struct sunder_rig_desc {
    const char *config; ///< The path of a character config, or NULL for sensible cuts and levels on any rig.
    /// Without a config, these bones sever and have levels too, however small. Unknown names are passed over.
    const char *const *bones;
    uint32_t bone_count;
    /// A config as strict JSON, in place of its file. Paths in it are relative to the working folder.
    const char *config_text;
} sunder_rig_desc;

SUNDER_API sunder_rig_desc sunder_rig_desc_default(void);

/// Reads a baked character, or bakes one from a plain model. `desc` may be NULL. `looks` gets the model that
/// has its render materials, which lives as long as the wardrobe. Destroy the asset yourself.
SUNDER_API sunder_result sunder_wardrobe_character(sunder_context *context, sunder_wardrobe *wardrobe,
                                                   const char *reference, const sunder_rig_desc *desc,
                                                   sunder_character_asset **asset,
                                                   const sunder_model **looks);

/// Writes .glb or .gltf that shows it whole and holds its blob, or that blob as .sunder. Of `desc`, only
/// `source` is read.
SUNDER_API sunder_result sunder_character_asset_export(sunder_context *context,
                                                       const sunder_character_asset *asset,
                                                       const sunder_export_desc *desc, const char *path);

/// Writes a config with an asset's settings and rules, unless it has an artist's meshes, whose files it
/// does not know.
SUNDER_API sunder_result sunder_character_config_export(sunder_context *context,
                                                        const sunder_character_asset *asset,
                                                        const char *path);

/// Writes a character as it stands, in its model's space: what remains as a skin on the node `body`, each
/// limb as `limb_<bone>`, and what was sliced off as `piece_<i>`.
SUNDER_API sunder_result sunder_character_export(sunder_context *context, const sunder_character *character,
                                                 const sunder_limb *const *limbs, uint32_t limb_count,
                                                 const sunder_export_desc *desc, const char *path);

/// Writes a surface's displaced mesh as .glb or .gltf, with its colour in its vertices. `desc` may be NULL.
SUNDER_API sunder_result sunder_surface_export(sunder_context *context, sunder_surface *surface,
                                               const sunder_surface_mesh_desc *desc, const char *path);

#define SUNDER_MAX_EXPORTED_TEXELS 16384 ///< Each way.

/// Writes a region of a surface's height map, or all if that is empty: as .r32, little-endian floats, or as a
/// 16-bit .png. Unless it is NULL, `range` gets the heights of black and white: 0 and twice the depth, or
/// wider if need be.
SUNDER_API sunder_result sunder_surface_export_heights(sunder_context *context, const sunder_surface *surface,
                                                       sunder_rect region, const char *path, double range[2]);

/// One moving breakable, part, limb or surface in a recording.
typedef struct sunder_actor {
    const sunder_breakable *breakable;
    const sunder_export_desc *looks; ///< May be NULL. Its colliders are not written.
    /// Its nodes are this and a number, which counts on through the actors of the same name; "chunk" if NULL.
    const char *name;
    /// For each frame in turn, a transform for each chunk, as sunder_world_get_instance() gives them.
    const sunder_transform *frames;
    /// In place of a breakable. It has one transform for each frame, and `poses` has each of its bones.
    const sunder_part *part;
    const sunder_bone_pose *poses;
    const uint32_t *indices; ///< With these it shows only some of itself, as from sunder_character_gather().
    const sunder_section *sections;
    uint32_t section_count;
    const sunder_limb *limb;                ///< In place of either, with one transform for each frame.
    float interior_color[4], core_color[4]; ///< Of a part or a limb.
    sunder_surface *surface;                ///< In place of a limb. It is written as it is now.
    /// For the children of a split chunk: the breakable that they descend from. If an earlier actor has that
    /// and the same `looks`, they share its materials.
    const sunder_breakable *origin;
} sunder_actor;

SUNDER_API sunder_actor sunder_actor_default(void);

/// Writes .glb or .gltf with one animation, which has channels for the chunks that move, or else for the
/// first.
SUNDER_API sunder_result sunder_recording_export(sunder_context *context, const sunder_actor *actors,
                                                 uint32_t actor_count, const float *times,
                                                 uint32_t frame_count, const char *path);

/// The settings of a fracture, as a config file and the command line give them. One thread at a time.
typedef struct sunder_config sunder_config;

SUNDER_API sunder_result sunder_config_create(sunder_context *context, sunder_config **config);
SUNDER_API void sunder_config_destroy(sunder_config *config);

/// Lays a JSON file's settings over the present ones. Paths in it are relative to that file.
SUNDER_API sunder_result sunder_config_read(sunder_context *context, sunder_config *config, const char *path);

/// The same for strict JSON, whose paths are relative to the working folder.
SUNDER_API sunder_result sunder_config_parse(sunder_context *context, sunder_config *config,
                                             const char *text);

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

/// Lays a surface config, as strict JSON, over an initialised desc and substance. docs/snow.md gives its
/// keys. It leaves the desc's own `substance` alone.
SUNDER_API sunder_result sunder_surface_config_parse(sunder_context *context, const char *text,
                                                     sunder_surface_desc *desc, sunder_substance *substance);

#endif
