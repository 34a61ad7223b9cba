// Reads and writes skinned parts and characters as glTF. docs/formats.md describes the files.
#pragma once

#include "export/exporter.h"
#include "gltf/scene.h"

// A loaded model, with the skeleton and physics asset that all of its parts share.
typedef struct rigged_model {
    sunder_model *model;
    uint32_t *node_bones; // Each node's own bone, or SUNDER_NONE.
    sunder_skeleton *skeleton;
    sunder_physics_asset *physics;
    bool *picked_by_name; // For each of the model's meshes, whether it has been picked by name.
    uint32_t *materials;  // For each material, its index in the wardrobe plus one; 0 until it is used.
    uint32_t *variants;   // For each material variant, its index in the wardrobe.
} rigged_model;

struct sunder_wardrobe {
    sunder_load_desc desc;
    sunder_model *material_library; // Holds the materials of all parts, and nothing else.
    buffer models;                  // `rigged_model`
};

// Finds the wardrobe's render material that equals a model's `material`, and adds it if it is new.
sunder_result sio_intern_material(sunder_wardrobe *wardrobe, rigged_model *source, uint32_t material,
                                  uint32_t *index);

// Adds a model's copyright notice and required extensions to the wardrobe's model of materials.
sunder_result sio_copy_notices(sunder_model *library, const sunder_model *source);

// Sets the skeleton and `node_bones` of `source`.
sunder_result sio_read_skeleton(loader *load, rigged_model *source);
// Sets the physics asset of `source`, if the file has one. Call it after sio_read_skeleton().
sunder_result sio_read_physics(loader *load, rigged_model *source);

// As `names` below, selects all meshes that have not been picked by name.
extern const char SIO_REMAINING_MESHES[];

// Makes a part of the meshes in `names`, a comma-separated list, or of all meshes if that is NULL.
sunder_result sio_read_part(loader *load, sunder_wardrobe *wardrobe, rigged_model *source, const char *names,
                            bool clips, sunder_part **part);

// Adds the cloth of a mesh node, whose vertices are this range.
sunder_result sio_read_cloth(loader *load, sunder_wardrobe *wardrobe, rigged_model *source,
                             const json_t *node, const sunder_range *range, sunder_part *part);

// What to write of a part. Every field but the first may be left zero.
typedef struct part_state {
    const sunder_part *part;
    const sunder_bone_pose *pose;
    const float *morph_weights;
    const uint32_t *indices; // If set, these and `sections` replace the part's triangles.
    const sunder_section *sections;
    uint32_t section_count;
    bool is_complete;  // Also write the clips, physics asset and cloth.
    json_t *root_node; // If set, gets the root bones as children. The caller writes this node.
} part_state;

typedef struct part_writer {
    gltf_exporter *exporter;
    part_state state;
    const sunder_part_info *info;
    const sunder_skeleton_info *skeleton;
    json_t *nodes; // The bones come first. All are written at the end, once they have their children.
    uint32_t first_node;
    uint32_t *file_vertices; // Each vertex's number, counted through the primitives, or SUNDER_NONE.
    uint32_t vertex_count;
} part_writer;

// Writes a part's nodes, skin and mesh. Its bones become the next nodes of the file.
sunder_result sio_write_part(gltf_exporter *exporter, const part_state *state);

// Takes ownership of `node`. `parent` is the file index of one of the part's nodes, or SUNDER_NONE.
sunder_result sio_add_node(part_writer *out, uint32_t parent, json_t *node, uint32_t *index);

// Adds an unskinned mesh with a primitive for each section. With no sections, `index` gets SUNDER_NONE.
sunder_result sio_write_rigid_mesh(gltf_exporter *exporter, const sunder_mesh *source,
                                   const sunder_section *sections, uint32_t count, uint32_t *index);

// Writes a limb's mesh, with its wounds carved.
sunder_result sio_write_limb_mesh(gltf_exporter *exporter, const sunder_limb *limb, uint32_t *index);

// Adds a wet material with the image at `path` to the wardrobe's, and gives its name, which lives as long. An
// image that cannot be read is only warned of, and leaves `name` as it is.
sunder_result sio_add_interior_image(sunder_context *context, sunder_wardrobe *wardrobe, const char *path,
                                     const float color[4], const char **name);

// Starts a document, and fills it with a part and its clips, physics asset and cloth.
sunder_result sio_write_part_document(gltf_exporter *exporter, const sunder_part *part);

// Starts a document, and fills it with the undamaged character and the asset's blob.
sunder_result sio_write_character_asset(gltf_exporter *exporter, const sunder_character_asset *asset);

// Adds a node for each bone, under one root.
sunder_result sio_write_bones(part_writer *out);

// Adds the skin, and gives its index.
sunder_result sio_write_skin(part_writer *out, uint32_t *index);

// Adds the mesh, and fills in `file_vertices`. `index` gets SUNDER_NONE if there are no triangles.
sunder_result sio_write_skinned_mesh(part_writer *out, uint32_t *index);

// Adds a clip as an animation. Morph channels target `skin_node`, and are left out if that is SUNDER_NONE.
sunder_result sio_write_clip(part_writer *part, const sunder_clip *clip, uint32_t skin_node);

// Adds the physics asset's bodies, colliders and constraints to the bones' nodes.
sunder_result sio_write_physics(part_writer *out);

// Adds the SUNDER_cloth extension to the mesh's node. Call it after sio_write_skinned_mesh().
sunder_result sio_write_cloth(part_writer *out, json_t *node);

// The number of values in each component of a track. A cubic key has two tangents beside its value.
static inline size_t count_key_values(const sunder_track *track)
{
    return (size_t)track->key_count * (track->interpolation == SUNDER_INTERPOLATION_CUBIC ? 3 : 1);
}

static inline float get_float(const json_t *object, const char *key, double fallback)
{
    const json_t *value = json_object_get(object, key);
    return clamp_input(json_is_number(value) ? json_number_value(value) : fallback);
}
