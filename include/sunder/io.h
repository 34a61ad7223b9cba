/// libsunder_io reads models and configs, and writes bakes and recordings. sunder.h does not include it.
///
/// Paths are UTF-8, and every error message about a file names it. This library allocates with malloc. A file
/// that is written replaces the old one only once it is complete; signals to the calling thread wait until
/// then. Unreadable or unwritable files give SUNDER_FILE_ERROR, and invalid contents give
/// SUNDER_INVALID_DATA.
#ifndef SUNDER_IO_H
#define SUNDER_IO_H

#include "sunder.h"

/// A scene as glTF holds it, including whatever Sunder does not understand. Immutable.
typedef struct sunder_model sunder_model;

/// Options for reading models.
typedef struct sunder_load_desc {
    /// Lets a model refer to buffers and textures outside its own folder tree.
    bool allow_outside;
} sunder_load_desc;

/// Returns options that confine a model to its own folder tree.
SUNDER_API sunder_load_desc sunder_load_desc_default(void);

/// Reads .gltf, .glb, .vrm, .obj, .stl, .ply, .fbx or .sunder, by the path's extension. Free the model with
/// sunder_model_destroy(). `desc` may be NULL. A missing texture is only a warning. Third-party decoders run
/// in a forked child process. Fails with SUNDER_FILE_ERROR or SUNDER_INVALID_DATA.
SUNDER_API sunder_result sunder_model_load(sunder_context *context, const char *path,
                                           const sunder_load_desc *desc, sunder_model **model);

/// Writes .glb, or .gltf with its data inside, uncompressed and with the textures embedded. A model that was
/// read from a breakable's blob is written as by sunder_breakable_export().
SUNDER_API sunder_result sunder_model_save(sunder_context *context, const sunder_model *model,
                                           const char *path);

/// Frees a model, with its info, meshes and names. Does nothing for NULL.
SUNDER_API void sunder_model_destroy(sunder_model *model);

/// A node whose mesh is not among a model's `meshes`.
typedef struct sunder_omitted_node {
    uint32_t node;     ///< Its index in SUNDER_MODEL_NODES.
    uint32_t omission; ///< A sunder_omission.
    const char *name;  ///< Its name, or else its mesh's, or "".
} sunder_omitted_node;

/// A model's meshes, and counts of what its file holds.
typedef struct sunder_model_info {
    const char *format; ///< "GLB", "glTF", "VRM", "OBJ", "STL", "PLY", "FBX" or "Sunder blob".
    /// Every instance of every triangle primitive in the default scene, with skins and morph targets at rest,
    /// ready for sunder_fracture(). `render_material` is the glTF index, or `material_count` for none.
    /// Those of `omitted_nodes` are left out.
    const sunder_mesh *meshes;
    uint32_t mesh_count;
    uint32_t other_primitive_count;        ///< Points and lines, which have no surface.
    uint64_t triangle_count, vertex_count; ///< Summed over `meshes`.
    uint32_t node_count, material_count, image_count, missing_image_count;
    /// The counts of joints, influences and morph targets are the largest of any skin, vertex and primitive.
    uint32_t skin_count, joint_count, influence_count, morph_target_count, clip_count;
    uint32_t chunk_count; ///< Above 0 in a baked file.
    /// Lower levels of detail, collision proxies and hidden nodes, by sunder_find_omissions(). A config's
    /// "nodes" or a part's reference can still pick one by its name.
    const sunder_omitted_node *omitted_nodes;
    uint32_t omitted_node_count;
} sunder_model_info;

/// Returns the model's info, which lives as long as the model, or NULL for NULL.
SUNDER_API const sunder_model_info *sunder_model_get_info(const sunder_model *model);

/// The lists of names that sunder_model_get_name() reads.
typedef enum sunder_model_list {
    SUNDER_MODEL_NODES = 0,
    SUNDER_MODEL_MATERIALS = 1,
    SUNDER_MODEL_CLIPS = 2,
    SUNDER_MODEL_EXTENSIONS = 3 ///< The glTF extensions that the file used.
} sunder_model_list;

/// Returns the name of item `index` of a sunder_model_list: "" if the item is unnamed, and NULL past the end
/// of the list. The name lives as long as the model.
SUNDER_API const char *sunder_model_get_name(const sunder_model *model, uint32_t list, uint32_t index);

/// Returns the index of the first material with this name, or SUNDER_NONE. Either argument may be NULL.
SUNDER_API uint32_t sunder_model_find_material(const sunder_model *model, const char *name);

/// Rebuilds the breakable that a baked file holds. Free it with sunder_breakable_destroy(); it may outlive
/// the model. From glTF, each section's `render_material` is the model's index, or SUNDER_INTERIOR, and a
/// chunk without colliders gets its hull. Fails with SUNDER_INVALID_DATA unless the model's `chunk_count` is
/// above 0.
SUNDER_API sunder_result sunder_model_breakable(sunder_context *context, const sunder_model *model,
                                                sunder_breakable **breakable);

/// The glTF extension in which a breakable's bodies and colliders are written.
typedef enum sunder_collider_format {
    SUNDER_COLLIDERS_KHR = 0, ///< The draft KHR_physics_rigid_bodies.
    SUNDER_COLLIDERS_OMI = 1, ///< OMI_physics_body and OMI_physics_shape, which Godot imports.
    SUNDER_COLLIDERS_NONE = 2
} sunder_collider_format;

/// The look of one material's interior, where it is not to be the one that Sunder makes.
typedef struct sunder_interior_material {
    /// One of the source's render materials, which the interior copies, or SUNDER_NONE. The other fields
    /// override it.
    uint32_t render_material;
    /// The paths of images, or NULL, with their channels as in glTF. For the colour see `interior_textures`.
    const char *normal_texture, *metallic_roughness_texture, *occlusion_texture, *emissive_texture;
    /// glTF's factors. Each that is negative keeps its value, or becomes 1 if its texture is given.
    float metallic, roughness, normal_scale, occlusion_strength, emissive[3];
} sunder_interior_material;

/// Returns an interior material that changes nothing.
SUNDER_API sunder_interior_material sunder_interior_material_default(void);

/// Options for writing glTF. A .sunder blob ignores them.
typedef struct sunder_export_desc {
    uint32_t colliders; ///< A sunder_collider_format.
    /// The model whose materials and textures the chunks keep. With NULL, materials have only names.
    const sunder_model *source;
    /// For each of the breakable's materials, the path of an image for its interior, or NULL. A character
    /// takes the first.
    const char *const *interior_textures;
    uint32_t interior_texture_count;
    /// For each of the breakable's materials, the rest of its interior's look. An interior that is given a
    /// render material or a colour texture gets no textures of Sunder's, and is not tinted.
    const sunder_interior_material *interior_materials;
    uint32_t interior_material_count;
} sunder_export_desc;

/// Returns options for KHR colliders, with no source model and no interior textures.
SUNDER_API sunder_export_desc sunder_export_desc_default(void);

/// Writes .glb, .gltf, or the core's blob as .sunder. `desc` may be NULL. An unreadable interior texture is
/// only a warning. Fails with SUNDER_INVALID_ARGUMENT for any other extension.
SUNDER_API sunder_result sunder_breakable_export(sunder_context *context, const sunder_breakable *breakable,
                                                 const sunder_export_desc *desc, const char *path);

/// A cache of the models that parts and characters are read from. Equal materials in different files get one
/// render material. Use it from one thread at a time.
typedef struct sunder_wardrobe sunder_wardrobe;

/// Creates an empty wardrobe, which loads every model with `desc`. `desc` is copied, and may be NULL.
SUNDER_API sunder_result sunder_wardrobe_create(sunder_context *context, const sunder_load_desc *desc,
                                                sunder_wardrobe **wardrobe);

/// Frees a wardrobe and its models, but not the parts and assets read from it. Does nothing for NULL.
SUNDER_API void sunder_wardrobe_destroy(sunder_wardrobe *wardrobe);

/// Reads a part, with the file's physics asset and cloth, and its clips if `clips` is set. `reference` is
/// "FILE" for all meshes, "FILE:MESH,MESH" for those with these node, mesh, material or group names, or
/// "FILE:" for none. Free the part with sunder_part_destroy(); it may outlive the wardrobe. An unknown name
/// gives SUNDER_INVALID_DATA.
SUNDER_API sunder_result sunder_wardrobe_part(sunder_context *context, sunder_wardrobe *wardrobe,
                                              const char *reference, bool clips, sunder_part **part);

/// The parts that sunder_wardrobe_merge() reads, and how it merges them. A name in its lists picks the
/// meshes that have it, or if there are none, the faces whose material has it.
typedef struct sunder_outfit_desc {
    const char *const *references; ///< As for sunder_wardrobe_part(). The first is the leader.
    uint32_t reference_count;
    const char *const *cloth_from; ///< What to make cloth of.
    uint32_t cloth_from_count;
    bool physics;             ///< Merges the parts' physics assets, and generates those that are missing.
    bool cloth;               ///< Keeps the parts' cloth. Any `cloth_from` implies this.
    bool hide_covered;        ///< Removes the faces that other meshes cover.
    const char *const *masks; ///< The faces to leave out.
    uint32_t mask_count;
    /// Closed meshes that are left out, with the faces that lie wholly inside them at rest. One clips the
    /// parts before its own, or the leader if it is the leader's.
    const char *const *clipping_meshes;
    uint32_t clipping_mesh_count;
    /// For `hide_covered`: meshes from the innermost to the outermost; see sunder_merge_item.
    const char *const *layers;
    uint32_t layer_count;
} sunder_outfit_desc;

/// Returns a desc with no references and every option off.
SUNDER_API sunder_outfit_desc sunder_outfit_desc_default(void);

/// Reads parts with their clips, and merges them by sunder_merge(). Free the result with
/// sunder_part_destroy(). `hidden`, which may be NULL, gets the number of covered, masked and clipped
/// triangles that were removed. Fails with SUNDER_INVALID_ARGUMENT if there are no references.
SUNDER_API sunder_result sunder_wardrobe_merge(sunder_context *context, sunder_wardrobe *wardrobe,
                                               const sunder_outfit_desc *desc, sunder_part **part,
                                               uint32_t *hidden);

/// Returns a model that holds only the render materials of the parts read so far, to pass as an export's
/// `source`. The wardrobe owns the model, and adds to it as parts are read.
SUNDER_API const sunder_model *sunder_wardrobe_get_looks(const sunder_wardrobe *wardrobe);

/// Writes a part as one skinned mesh with its clips, physics asset and cloth, in .glb or .gltf, or writes the
/// core's blob as .sunder. `desc` may be NULL, and its `colliders` is ignored.
SUNDER_API sunder_result sunder_part_export(sunder_context *context, const sunder_part *part,
                                            const sunder_export_desc *desc, const char *path);

/// How sunder_wardrobe_character() bakes a model.
typedef struct sunder_rig_desc {
    const char *config; ///< The path of a character config, or NULL to choose cuts and levels by itself.
    /// Without a config, these bones also sever and have levels, however small. Unknown names are ignored.
    const char *const *bones;
    uint32_t bone_count;
    /// A config as strict JSON, in place of its file. Paths in it are relative to the working folder.
    const char *config_text;
    /// What some materials or meshes are made of. These overrule the config's.
    const sunder_covering *coverings;
    uint32_t covering_count;
    /// "flesh" or "machine", and the path of an image for SUNDER_INTERIOR. Each overrules the config's, or is
    /// NULL.
    const char *interior, *interior_texture;
    bool jointed; ///< Limbs stay jointed, unless the config says otherwise. A baked character is not changed.
} sunder_rig_desc;

/// Returns a desc with no config and no extra bones.
SUNDER_API sunder_rig_desc sunder_rig_desc_default(void);

/// Reads a baked character, or bakes one if the model is plain or a config, coverings or mesh names
/// are given.
/// `reference` is as for sunder_wardrobe_part(), and `desc` may be NULL. `looks` gets the model that has the
/// asset's render materials, which lives as long as the wardrobe. Free the asset with
/// sunder_character_asset_destroy().
SUNDER_API sunder_result sunder_wardrobe_character(sunder_context *context, sunder_wardrobe *wardrobe,
                                                   const char *reference, const sunder_rig_desc *desc,
                                                   sunder_character_asset **asset,
                                                   const sunder_model **looks);

/// Writes a .glb or .gltf that shows the undamaged character and embeds the asset's blob, or writes that blob
/// as .sunder. `desc` may be NULL, and its `colliders` is ignored.
SUNDER_API sunder_result sunder_character_asset_export(sunder_context *context,
                                                       const sunder_character_asset *asset,
                                                       const sunder_export_desc *desc, const char *path);

/// Writes a JSON config with an asset's settings, bone rules, notifies and bodies. Fails with
/// SUNDER_INVALID_ARGUMENT if a rule has authored level or limb meshes, as the asset does not know their
/// files.
SUNDER_API sunder_result sunder_character_config_export(sunder_context *context,
                                                        const sunder_character_asset *asset,
                                                        const char *path);

/// Writes a character's current pose and damage as .glb or .gltf, in its model's space. What remains is a
/// skin on the node `body`, each limb is a node `limb_<bone>`, and each sliced-off piece is `piece_<i>`.
/// `desc` may be NULL. Fails with SUNDER_INVALID_ARGUMENT if the character is not initialised or a limb is
/// released.
SUNDER_API sunder_result sunder_character_export(sunder_context *context, const sunder_character *character,
                                                 const sunder_limb *const *limbs, uint32_t limb_count,
                                                 const sunder_export_desc *desc, const char *path);

/// Writes a surface's displaced mesh as .glb or .gltf, with vertex colours. `desc` may be NULL. Calls
/// sunder_surface_mesh(), and so replaces its last result. Fails if the region has no triangles.
SUNDER_API sunder_result sunder_surface_export(sunder_context *context, sunder_surface *surface,
                                               const sunder_surface_mesh_desc *desc, const char *path);

#define SUNDER_MAX_EXPORTED_TEXELS 16384 ///< The greatest width and height of an exported height map.

/// Writes a region of a surface's height map, or the whole map if `region` is empty, as little-endian floats
/// in .r32 or as a 16-bit grey .png. `range`, which may be NULL, gets the heights of black and white: 0 and
/// twice the depth, widened to cover every height. Fails with SUNDER_INVALID_ARGUMENT for any other
/// extension, or above SUNDER_MAX_EXPORTED_TEXELS.
SUNDER_API sunder_result sunder_surface_export_heights(sunder_context *context, const sunder_surface *surface,
                                                       sunder_rect region, const char *path, double range[2]);

/// The cracks that one chunk shows for a part of a recording.
typedef struct sunder_recorded_cracks {
    const sunder_crack *edges; ///< From sunder_cracks_get_info(), and all of one chunk.
    uint32_t edge_count;
    uint32_t first_frame, end_frame; ///< They are gone in `end_frame`, which may be past the last.
    float color[3];                  ///< Linear.
} sunder_recorded_cracks;

/// One moving object in a recording. Set exactly one of `breakable`, `part`, `limb` and `surface`.
typedef struct sunder_actor {
    const sunder_breakable *breakable;
    const sunder_export_desc *looks; ///< Its materials, or NULL. Colliders are not written.
    /// Nodes are called `<name>_<i>`, counting through all actors with this name. NULL means "chunk".
    const char *name;
    /// The transforms of frame 0, then of frame 1, and so on. A breakable has one for each chunk, as
    /// sunder_world_get_instance() gives them; any other actor has one. A scale of 0 hides the node.
    const sunder_transform *frames;
    /// A skinned part. For each frame in turn, `poses` has a pose for each of its bones.
    const sunder_part *part;
    const sunder_bone_pose *poses;
    const uint32_t *indices; ///< If set, these and `sections` replace the part's triangles.
    const sunder_section *sections;
    uint32_t section_count;
    const sunder_limb *limb;
    float interior_color[4], core_color[4]; ///< Used for a part or a limb.
    sunder_surface *surface;                ///< Written with its current heights.
    /// For the children of a split chunk, the breakable that they descend from. If an earlier actor has that
    /// breakable and the same `looks`, the two share their materials.
    const sunder_breakable *origin;
    /// For a breakable. Each becomes a child of its chunk's node, called `cracks`.
    const sunder_recorded_cracks *cracks;
    uint32_t crack_count;
    /// For a part or a limb, NULL or its asset's settings, which give its tissue its look in place of the
    /// colours.
    const sunder_character_asset_desc *settings;
} sunder_actor;

/// Returns an actor with every field zero.
SUNDER_API sunder_actor sunder_actor_default(void);

/// Writes .glb or .gltf with one animation, which has channels for the first node and for all that move.
/// `times` has `frame_count` strictly rising times in seconds, none negative. Fails with
/// SUNDER_INVALID_ARGUMENT if a count is 0, or a time, transform or pose is not finite.
SUNDER_API sunder_result sunder_recording_export(sunder_context *context, const sunder_actor *actors,
                                                 uint32_t actor_count, const float *times,
                                                 uint32_t frame_count, const char *path);

/// The settings of a fracture, from config files or the command line. Use it from one thread at a time.
typedef struct sunder_config sunder_config;

/// Creates a config with every setting at its default. Free it with sunder_config_destroy().
SUNDER_API sunder_result sunder_config_create(sunder_context *context, sunder_config **config);

/// Frees a config and its last plan. Does nothing for NULL.
SUNDER_API void sunder_config_destroy(sunder_config *config);

/// Overrides the config's settings with those of a JSON file, which may have comments and trailing commas.
/// Paths in the file are relative to it. An unknown key or a bad value fails, and changes nothing.
SUNDER_API sunder_result sunder_config_read(sunder_context *context, sunder_config *config, const char *path);

/// Like sunder_config_read(), but from strict JSON text, whose paths are relative to the working folder.
SUNDER_API sunder_result sunder_config_parse(sunder_context *context, sunder_config *config,
                                             const char *text);

/// Sets one key from text, with commas between the items of a list: "anchor", "bottom,left". Fails with
/// SUNDER_INVALID_ARGUMENT, and changes nothing, for an unknown key or a bad value.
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

/// Selects and scales the model's meshes, gives each its material, and reads any sites, stencil or density
/// map. The plan points into the config and the model, and lasts until the config is next applied, changed or
/// destroyed. Fails with SUNDER_INVALID_DATA if a named node or material is missing, or no triangles are
/// selected.
SUNDER_API sunder_result sunder_config_apply(sunder_context *context, sunder_config *config,
                                             const sunder_model *model, const sunder_plan **plan);

/// Overrides an initialised desc and substance with a surface config in strict JSON, whose keys docs/snow.md
/// gives. Leaves `desc->substance` alone. Fails with SUNDER_INVALID_DATA for an unknown key or a bad value.
SUNDER_API sunder_result sunder_surface_config_parse(sunder_context *context, const char *text,
                                                     sunder_surface_desc *desc, sunder_substance *substance);

#endif
