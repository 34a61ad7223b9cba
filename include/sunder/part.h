/// A part is a skinned mesh on a skeleton. Parts merge into one, or stay apart and follow a leader's pose;
/// both ways give the same posed vertices.
///
/// Give a part its clips, physics asset and cloth before you share it. From then on it is immutable, and many
/// threads may read it at once. The structs here that are neither sized nor an info are fixed for good.
#ifndef SUNDER_PART_H
#define SUNDER_PART_H

#include "cloth.h"
#include "mesh.h"
#include "physics_asset.h"
#include "rig.h"

#define SUNDER_MAX_INFLUENCES 8

typedef struct sunder_part sunder_part;

/// What a vertex's weights refer to. A bone has several joints where meshes were bound to it in different
/// poses.
typedef struct sunder_joint {
    uint32_t bone;
    sunder_matrix inverse_bind; ///< From the mesh's space to the bone's.
} sunder_joint;

/// Offsets of 3 floats for each vertex. Any of the views may be empty.
typedef struct sunder_morph_source {
    const char *name;
    float weight; ///< Its default.
    sunder_view positions, normals, tangents;
} sunder_morph_source;

typedef struct sunder_skinned_mesh {
    const sunder_mesh *mesh; ///< Its transform and `material` are not read.
    const sunder_joint *joints;
    uint32_t joint_count;
    /// 4 floats each, the indices too. Without any, the mesh is rigid and hangs on its first joint.
    sunder_view joint_indices[2], weights[2];
    const sunder_morph_source *morphs;
    uint32_t morph_count;
    const char *name; ///< May be NULL. Meshes in a row that share one, and their joints, become one range.
} sunder_skinned_mesh;

SUNDER_API sunder_skinned_mesh sunder_skinned_mesh_default(void);

/// Copies its input, the skeleton too. Meshes with the same `render_material` become one section.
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

/// Copies a clip, whose targets are the part's bones and morph targets.
SUNDER_API sunder_result sunder_part_add_clip(sunder_context *context, sunder_part *part,
                                              const sunder_clip *clip);

/// The part keeps the asset alive. NULL takes it away. Fails, naming the bone, if the part lacks one.
SUNDER_API sunder_result sunder_part_set_physics(sunder_context *context, sunder_part *part,
                                                 const sunder_physics_asset *asset);

/// Gives the part a new physics asset: a hull for the skin of each bone that is large enough, cloth aside,
/// and constraints that follow the body where its bones do not. It takes Y to be up. With a `mass` of 0 it is
/// as dense as water.
SUNDER_API sunder_result sunder_part_generate_physics(sunder_context *context, sunder_part *part,
                                                      double mass);

/// Where the part's physics asset is in several pieces, as a merge of parts' own may be, gives it one in
/// which each hangs on the body that its flesh does.
SUNDER_API sunder_result sunder_part_join_physics(sunder_context *context, sunder_part *part);

/// Copies a cloth.
SUNDER_API sunder_result sunder_part_add_cloth(sunder_context *context, sunder_part *part,
                                               const sunder_cloth *cloth);

/// Adds a cloth that is made from the part at rest. `recipe` may be NULL.
SUNDER_API sunder_result sunder_part_generate_cloth(sunder_context *context, sunder_part *part,
                                                    const sunder_cloth_recipe *recipe);

/// One draw call.
typedef struct sunder_section {
    uint32_t render_material;
    uint32_t first_index, index_count;
    const char *render_material_name;
} sunder_section;

typedef struct sunder_morph_offset {
    uint32_t vertex;
    sunder_vec3 position, normal, tangent;
} sunder_morph_offset;

/// It lists only the vertices that it moves, in rising order.
typedef struct sunder_morph {
    const char *name;
    float weight;
    const sunder_morph_offset *offsets;
    uint32_t offset_count;
} sunder_morph;

/// Where a source mesh's vertices are.
typedef struct sunder_range {
    const char *name;
    uint32_t first_vertex, vertex_count;
    sunder_matrix placement; ///< From that mesh's space to the part's.
} sunder_range;

typedef struct sunder_part_info {
    const sunder_skeleton *skeleton;
    /// All its vertices and indices, each attribute packed. It has normals, and whatever else any source had.
    const sunder_mesh *mesh;
    const uint16_t *joint_indices; ///< These two have `influence_count` for each vertex, the heaviest first.
    const float *weights;
    uint32_t influence_count; ///< 4 or 8.
    const sunder_joint *joints;
    const sunder_section *sections;
    const sunder_morph *morphs;
    const sunder_clip *clips;
    const sunder_cloth *cloths;
    const sunder_range *ranges;
    uint32_t joint_count, section_count, morph_count, clip_count, cloth_count, range_count;
    uint32_t cloth_vertex_count;         ///< Of all its cloths.
    const sunder_physics_asset *physics; ///< Or NULL.
} sunder_part_info;

SUNDER_API const sunder_part_info *sunder_part_get_info(const sunder_part *part);

/// Writes a matrix for each joint, from one for each bone: what a vertex shader needs.
SUNDER_API void sunder_part_palette(const sunder_part *part, const sunder_matrix *bone_matrices,
                                    sunder_matrix *palette);

/// Morphs and skins every vertex. `morph_weights` is NULL for the defaults. `normals` may be NULL, and so may
/// `tangents`, which has 4 floats for each vertex and needs a part that has them. Does not allocate.
SUNDER_API void sunder_part_skin(const sunder_part *part, const sunder_matrix *palette,
                                 const float *morph_weights, sunder_vec3 *positions, sunder_vec3 *normals,
                                 float *tangents);

/// Skins the simulation vertices, cloth after cloth.
SUNDER_API void sunder_part_skin_cloth(const sunder_part *part, const sunder_matrix *palette,
                                       sunder_vec3 *targets);

/// Moves skinned vertices by as much as the simulation vertices have left their targets. `normals` may be
/// NULL.
SUNDER_API void sunder_part_drape(const sunder_part *part, const sunder_vec3 *targets,
                                  const sunder_vec3 *simulated, sunder_vec3 *positions, sunder_vec3 *normals);

SUNDER_API size_t sunder_part_blob_size(const sunder_part *part);
SUNDER_API sunder_result sunder_part_save(sunder_context *context, const sunder_part *part, void *blob,
                                          size_t capacity);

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
} sunder_merge_item;

/// Returns an item with no part, no removed triangles and no cloth recipes.
SUNDER_API sunder_merge_item sunder_merge_item_default(void);

/// The options of sunder_merge().
typedef struct sunder_merge_desc {
    /// Copies every part's clips. Clips of one name become one clip, in which a later part animates only the
    /// bones and morph targets that it adds. True by default.
    bool clips;
    bool physics; ///< Combines the parts' physics assets. By default the result has the leader's asset.
    bool cloth;   ///< Keeps the parts' cloths. By default the result has no cloth.
    /// Generates bodies, as dense as water, for each part that has no physics asset, and connects them to the
    /// other parts' bodies. If no part has an asset, one is generated for the whole result. Turns on
    /// `physics`.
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
/// parts have come after them. Vertices keep their order, part after part, even where triangles are removed.
///
/// Fails with SUNDER_INVALID_ARGUMENT where sunder_skeleton_link(), sunder_part_generate_cloth() or
/// sunder_part_generate_physics() would. A message about one item starts with "part N", counting from 1.
SUNDER_API sunder_result sunder_merge(sunder_context *context, const sunder_merge_item *items,
                                      uint32_t item_count, const sunder_merge_desc *desc,
                                      sunder_part **merged);

/// Sets the flags of the triangles that another of the part's ranges covers within `distance` metres, both at
/// rest and in poses from its clips. Cloth covers nothing, nor does a section whose flag is set in
/// `see_through`, which may be NULL. Merge the part again to be rid of them.
SUNDER_API sunder_result sunder_part_find_covered(sunder_context *context, const sunder_part *part,
                                                  const bool *see_through, double distance, bool *removed);

// These two set the flags of the triangles that they find, and leave the others. Give them meshes in one
// pose, such as sunder_part_skin() makes at rest, and keep the flags for as long as the pairing lasts.

/// Finds the triangles that lie wholly inside a closed mesh.
SUNDER_API sunder_result sunder_mesh_find_inside(sunder_context *context, const sunder_mesh *mesh,
                                                 const sunder_mesh *volume, bool *removed);

/// Finds the triangles that `cover` hides from straight ahead and from a slant, within `distance` metres.
SUNDER_API sunder_result sunder_mesh_find_covered(sunder_context *context, const sunder_mesh *mesh,
                                                  const sunder_mesh *cover, double distance, bool *removed);

#endif
