/// A part is a skinned mesh on a skeleton. Parts can be merged into one, or stay separate and follow a
/// leader's pose. Both give the same posed vertices.
///
/// Give a part its clips, physics asset and cloth before you share it. After that, treat it as immutable, and
/// any number of threads may read it at once.
#ifndef SUNDER_PART_H
#define SUNDER_PART_H

#include "cloth.h"
#include "mesh.h"
#include "physics_asset.h"
#include "rig.h"

/// The most joints that may move one vertex.
#define SUNDER_MAX_INFLUENCES 8

/// A skinned mesh with its skeleton, and any morph targets, clips, cloths and physics asset.
typedef struct sunder_part sunder_part;

/// A bone with an inverse bind matrix. A vertex's weights refer to joints. A bone has several joints if
/// meshes were bound to it in different poses.
typedef struct sunder_joint {
    uint32_t bone;
    sunder_matrix inverse_bind; ///< From the mesh's space to the bone's.
} sunder_joint;

/// A morph target as input. Each view has an offset of 3 floats for each vertex, or is empty.
typedef struct sunder_morph_source {
    const char *name;
    float weight; ///< The default weight.
    sunder_view positions, normals, tangents;
} sunder_morph_source;

/// One input mesh of sunder_part_create(), with its skinning data and morph targets.
typedef struct sunder_skinned_mesh {
    const sunder_mesh *mesh; ///< Its transform and `material` are not read.
    const sunder_joint *joints;
    uint32_t joint_count;
    /// Up to two sets of four influences. Each view has 4 floats for each vertex, the indices too. Without
    /// any, the mesh moves rigidly with its first joint.
    sunder_view joint_indices[2], weights[2];
    const sunder_morph_source *morphs;
    uint32_t morph_count;
    const char *name; ///< May be NULL. Consecutive meshes with the same name and `joints` become one range.
} sunder_skinned_mesh;

/// Returns a zeroed skinned mesh. Set at least its `mesh`, `joints` and `joint_count`.
SUNDER_API sunder_skinned_mesh sunder_skinned_mesh_default(void);

/// Creates a part from copies of the skeleton and the meshes. Destroy it with sunder_part_destroy(). Meshes
/// with the same `render_material` become one section. Weights are normalised. A mesh without normals is
/// flat-shaded, and gets one vertex for each index. With no meshes, the part has only its skeleton.
///
/// Fails with SUNDER_INVALID_ARGUMENT if a mesh has no triangles, an index or joint is out of range, or a
/// position or matrix is not finite.
SUNDER_API sunder_result sunder_part_create(sunder_context *context, const sunder_skeleton *skeleton,
                                            const sunder_skinned_mesh *meshes, uint32_t mesh_count,
                                            sunder_part **part);

/// Makes an independent copy of a part, with its skeleton, clips and cloths. The copy shares the immutable
/// physics asset. It may outlive the source, and may be given more clips, cloths or another physics asset.
/// Destroy it with sunder_part_destroy().
SUNDER_API sunder_result sunder_part_copy(sunder_context *context, const sunder_part *source,
                                          sunder_part **copy);

/// Frees a part, and releases its reference to its physics asset. NULL is allowed.
SUNDER_API void sunder_part_destroy(sunder_part *part);

/// Adds a copy of a clip, whose channels target the part's bones and morph targets by index. Fails with
/// SUNDER_INVALID_ARGUMENT, naming the channel, if a target does not exist, a track does not suit its
/// property, or a key is not finite.
SUNDER_API sunder_result sunder_part_add_clip(sunder_context *context, sunder_part *part,
                                              const sunder_clip *clip);

/// Replaces the part's physics asset, or removes it if `asset` is NULL. The part holds a reference, so you
/// may destroy the asset at once. Fails with SUNDER_INVALID_ARGUMENT, naming the bone, if a body is on a bone
/// that the part lacks.
SUNDER_API sunder_result sunder_part_set_physics(sunder_context *context, sunder_part *part,
                                                 const sunder_physics_asset *asset);

/// Replaces the part's physics asset by a generated one: a convex hull around the skin of each bone that is
/// large enough, ignoring cloth, and a constraint to each body's parent. Parents follow the skin where the
/// skeleton differs from it. Y must be up. `mass` is the total in kilograms; with 0 the bodies are as dense
/// as water. Fails with SUNDER_INVALID_ARGUMENT if no named bone has skin.
SUNDER_API sunder_result sunder_part_generate_physics(sunder_context *context, sunder_part *part,
                                                      double mass);

/// Connects a physics asset whose bodies form separate groups, as they may after a merge. Each group gets a
/// constraint to the body that its skin is attached to. The part gets a new asset unless all was connected
/// already. Fails with SUNDER_INVALID_ARGUMENT if the part has no physics asset.
SUNDER_API sunder_result sunder_part_join_physics(sunder_context *context, sunder_part *part);

/// Adds a copy of a cloth. It takes the `iterations` and `substeps` of the part's first cloth, and warns if
/// its own differ. Fails with SUNDER_INVALID_ARGUMENT if an index or a setting is out of range.
SUNDER_API sunder_result sunder_part_add_cloth(sunder_context *context, sunder_part *part,
                                               const sunder_cloth *cloth);

/// Adds a cloth that is generated from the part's triangles in the rest pose. `recipe` may be NULL for the
/// defaults. Fails with SUNDER_INVALID_ARGUMENT if the recipe selects no triangles, some that are cloth
/// already, or a strip too narrow for its resolution.
SUNDER_API sunder_result sunder_part_generate_cloth(sunder_context *context, sunder_part *part,
                                                    const sunder_cloth_recipe *recipe);

/// A run of indices with one render material: one draw call.
typedef struct sunder_section {
    uint32_t render_material;
    uint32_t first_index, index_count;
    const char *render_material_name;
} sunder_section;

/// What a morph target adds to one vertex at a weight of 1.
typedef struct sunder_morph_offset {
    uint32_t vertex;
    sunder_vec3 position, normal, tangent;
} sunder_morph_offset;

/// A part's morph target. It lists only the vertices that it moves, in rising order.
typedef struct sunder_morph {
    const char *name;
    float weight;
    const sunder_morph_offset *offsets;
    uint32_t offset_count;
} sunder_morph;

/// The vertices of a part that came from one source mesh.
typedef struct sunder_range {
    const char *name;
    uint32_t first_vertex, vertex_count;
    sunder_matrix placement; ///< From that mesh's space to the part's.
} sunder_range;

/// How far a clip carries the whole figure. To loop such a clip, move the figure on by `translation` at each
/// repeat. To play it in place, move the figure back by the fraction of `translation` that has been played.
typedef struct sunder_root_motion {
    uint32_t bone;           ///< The bone that carries the figure, or SUNDER_NONE if the clip plays in place.
    sunder_vec3 translation; ///< From the clip's start to its end, in metres in the model's space.
} sunder_root_motion;

/// A read-only view of a part's contents.
typedef struct sunder_part_info {
    const sunder_skeleton *skeleton;
    /// All the vertices and 32-bit indices, with each attribute packed. It always has normals, and has each
    /// other attribute that any source mesh had.
    const sunder_mesh *mesh;
    const uint16_t *joint_indices; ///< `influence_count` for each vertex, the heaviest first.
    const float *weights;          ///< One for each of the joint indices.
    uint32_t influence_count;      ///< 4 or 8.
    const sunder_joint *joints;
    const sunder_section *sections;
    const sunder_morph *morphs;
    const sunder_clip *clips;
    const sunder_cloth *cloths;
    const sunder_range *ranges;
    uint32_t joint_count, section_count, morph_count, clip_count, cloth_count, range_count;
    uint32_t cloth_vertex_count;            ///< The simulation vertices of all the cloths.
    const sunder_physics_asset *physics;    ///< Or NULL.
    const sunder_root_motion *root_motions; ///< One for each clip.
} sunder_part_info;

/// Returns the part's contents, or NULL if `part` is NULL. The struct lives as long as the part. Adding a
/// clip or a cloth may move the `clips`, `root_motions` or `cloths` array.
SUNDER_API const sunder_part_info *sunder_part_get_info(const sunder_part *part);

/// Computes the skinning matrices that a vertex shader needs. `bone_matrices` has a model-space matrix for
/// each bone, and `palette` gets the info's `joint_count` matrices. Does not allocate.
SUNDER_API void sunder_part_palette(const sunder_part *part, const sunder_matrix *bone_matrices,
                                    sunder_matrix *palette);

/// Morphs and skins every vertex into model space. `morph_weights` has one weight for each morph target, or
/// is NULL for the defaults. `positions` and `normals` get one element for each vertex, and `tangents` 4
/// floats for each. `normals` and `tangents` may be NULL, and `tangents` is left alone if the part has none.
/// Does not allocate.
SUNDER_API void sunder_part_skin(const sunder_part *part, const sunder_matrix *palette,
                                 const float *morph_weights, sunder_vec3 *positions, sunder_vec3 *normals,
                                 float *tangents);

/// Skins the simulation vertices of all the cloths, one cloth after another. `targets` gets the info's
/// `cloth_vertex_count` positions. Does not allocate.
SUNDER_API void sunder_part_skin_cloth(const sunder_part *part, const sunder_matrix *palette,
                                       sunder_vec3 *targets);

/// Applies simulated cloth to the `positions` and `normals` from sunder_part_skin(), in place. Each render
/// vertex follows the motion of its simulation triangles from `targets` to `simulated`, which both have
/// `cloth_vertex_count` positions in model space. `normals` may be NULL. Does not allocate.
SUNDER_API void sunder_part_drape(const sunder_part *part, const sunder_vec3 *targets,
                                  const sunder_vec3 *simulated, sunder_vec3 *positions, sunder_vec3 *normals);

/// Returns the number of bytes that sunder_part_save() writes.
SUNDER_API size_t sunder_part_blob_size(const sunder_part *part);

/// Writes the part, with its skeleton, clips, cloths and physics asset, to a portable blob. Fails if
/// `capacity` is less than sunder_part_blob_size().
SUNDER_API sunder_result sunder_part_save(sunder_context *context, const sunder_part *part, void *blob,
                                          size_t capacity);

/// Creates a part from a blob, which may be freed afterwards. Destroy the part with sunder_part_destroy().
/// Fails with SUNDER_INVALID_DATA if the blob is damaged, newer or of another kind.
SUNDER_API sunder_result sunder_part_load(sunder_context *context, const void *blob, size_t size,
                                          sunder_part **part);

/// One input of sunder_merge().
typedef struct sunder_merge_item {
    const sunder_part *part;
    const bool *removed; ///< A flag for each of the part's triangles, set to leave it out. NULL keeps all.
    /// The result gets a cloth from each recipe, as if sunder_part_generate_cloth() had been called on this
    /// part. Any recipe turns on the desc's `cloth`.
    const sunder_cloth_recipe *cloth_recipes;
    uint32_t cloth_recipe_count;
    const char *name; ///< Names its clips that are kept apart from an earlier part's. May be NULL.
    /// For `hide_covered`: a layer for each of the part's triangles, or NULL for 0. Of two layers above 0,
    /// the higher is worn over the lower, and is never hidden by it. Otherwise a later item is worn over an
    /// earlier one, unless their shapes clearly show the reverse.
    const uint8_t *layers;
    /// A number for each of the part's triangles, or NULL for 0. Those of one number above 0 are a closed
    /// clipping mesh. It is left out, with the triangles that it encloses at rest: those of the earlier
    /// items, or of the leader if it is the leader's own.
    const uint8_t *clipping_meshes;
} sunder_merge_item;

/// Returns an item with no part, no removed triangles and no cloth recipes.
SUNDER_API sunder_merge_item sunder_merge_item_default(void);

/// The options of sunder_merge().
typedef struct sunder_merge_desc {
    /// Copies every part's clips, fitted to the leader's proportions. Clips of one name become one if they
    /// are the same animation: a later part then animates only the bones and morph targets that it adds.
    /// Otherwise the later clip is renamed. True by default.
    bool clips;
    bool physics; ///< Combines the parts' physics assets. By default the result has the leader's asset.
    bool cloth;   ///< Keeps the parts' cloths. By default the result has no cloth.
    /// Generates bodies, as dense as water, for each part that has no physics asset, and connects them to the
    /// other parts' bodies. If no part has an asset, the whole result gets one. Turns on `physics`.
    bool generate_physics;
    /// Removes the triangles that other meshes cover, as sunder_part_find_covered() finds them in the result.
    bool hide_covered;
    /// For `hide_covered`: how many metres a cover may lie above the triangle that it hides. With 0, the
    /// default, it is 6% of the result's height at rest.
    double cover_distance;
    /// For `hide_covered`: the render materials that hide nothing, such as blended and alpha-tested ones.
    const uint32_t *see_through_materials;
    uint32_t see_through_material_count;
} sunder_merge_desc;

/// Returns a desc with `clips` on and every other option off.
SUNDER_API sunder_merge_desc sunder_merge_desc_default(void);

/// Merges parts into a new part with one section for each render material. Destroy the result with
/// sunder_part_destroy(). The inputs are not changed, and need not outlive the result. `desc` may be NULL.
///
/// The first item is the leader: its bones and morph targets keep their indices, and those that only other
/// parts have come after them. Morph targets of one name become one, unless their default weights differ: the
/// later one is then "name.2". Vertices keep their order, part after part, even where triangles are removed.
///
/// Fails with SUNDER_INVALID_ARGUMENT where sunder_skeleton_link(), sunder_part_generate_cloth() or
/// sunder_part_generate_physics() would. A message about one item starts with "part N", counting from 1.
SUNDER_API sunder_result sunder_merge(sunder_context *context, const sunder_merge_item *items,
                                      uint32_t item_count, const sunder_merge_desc *desc,
                                      sunder_part **merged);

/// Finds the triangles that another of the part's ranges covers within `distance` metres, or that poke
/// through their cover by up to 30% of that. The cover must be skinned much as they are, and hide them from
/// every side: at rest, throughout the part's clips, with each morph target on, and with its bones bent by 45
/// degrees. `removed` has a flag for each triangle: those of covered triangles are set, and the others are
/// left alone. Pass it to sunder_merge() to remove them, or use that function's `hide_covered`, which also
/// knows the order of the parts.
///
/// Cloth neither covers nor is covered. `see_through` is NULL, or has a flag for each section, set if the
/// section covers nothing. Fails with SUNDER_INVALID_ARGUMENT unless `distance` is above 0.
SUNDER_API sunder_result sunder_part_find_covered(sunder_context *context, const sunder_part *part,
                                                  const bool *see_through, double distance, bool *removed);

/// Finds the triangles of `mesh` that lie wholly inside the closed mesh `volume`. `removed` has a flag for
/// each triangle of `mesh`: those found are set, and the others are left alone. Both meshes must be in the
/// same pose, such as the rest pose from sunder_part_skin(). The flags can be kept for that pair of meshes.
SUNDER_API sunder_result sunder_mesh_find_inside(sunder_context *context, const sunder_mesh *mesh,
                                                 const sunder_mesh *volume, bool *removed);

/// Finds the triangles of `mesh` that `cover` hides within `distance` metres, both along their normals and at
/// a slant. The meshes and `removed` are as for sunder_mesh_find_inside(). Fails with SUNDER_INVALID_ARGUMENT
/// unless `distance` is above 0.
SUNDER_API sunder_result sunder_mesh_find_covered(sunder_context *context, const sunder_mesh *mesh,
                                                  const sunder_mesh *cover, double distance, bool *removed);

#endif
