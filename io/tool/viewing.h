// What a viewer needs of a model: its materials and its animation.
#pragma once

#include <sunder/io.h>

/// An encoded image file, and how it is sampled. `data` is NULL if there is no texture.
typedef struct sunder_texture {
    const void *data;
    size_t bytes;
    uint32_t wrap[2]; ///< OpenGL's constants, as in glTF.
    bool nearest;
} sunder_texture;

/// What a plain renderer needs of a glTF material.
typedef struct sunder_pbr_material {
    float color[4]; ///< Linear. Transmission counts as transparency.
    float emissive[3], metallic, roughness;
    float alpha_cutoff; ///< 0 unless it is masked.
    bool blended;
    uint32_t uv_set;       ///< This and `uv_transform` are those of the first of the maps below that exists.
    float uv_transform[6]; ///< Three columns of two.
    sunder_texture color_map, metal_rough_map, normal_map, emissive_map;
    float normal_scale;
} sunder_pbr_material;

/// Plain, rough white.
sunder_pbr_material sunder_pbr_material_default(void);

/// Reads one of a model's materials. Gives the default if `model` is NULL or has no such material.
void sunder_model_get_pbr_material(const sunder_model *model, uint32_t material, sunder_pbr_material *result);

/// sunder_breakable_tint_interiors() with the base colours of a model's materials. `model` may be NULL.
sunder_result sunder_model_tint_interiors(sunder_context *context, const sunder_model *model,
                                          const sunder_breakable *breakable, sunder_vec3 *colors);

/// All that an export's desc says of one material's interior.
typedef struct sunder_interior_look {
    uint32_t kind; ///< A sunder_texture_kind. It is plain if the desc replaces Sunder's textures.
    const char *color_texture;
    sunder_interior_material given; ///< With a factor of 1 for each texture that has none.
} sunder_interior_look;

/// `kind` is the material's own `interior_kind`.
sunder_interior_look sunder_export_desc_get_interior(const sunder_export_desc *desc, uint32_t material,
                                                     uint32_t kind);

/// Samples a clip as matrices for a vertex shader. Morph targets stay at their default weights.
typedef struct sunder_animator sunder_animator;

/// If `clip` is SUNDER_NONE, the model stays at rest. The model must outlive the animator.
sunder_result sunder_animator_create(sunder_context *context, const sunder_model *model, uint32_t clip,
                                     sunder_animator **animator);
void sunder_animator_destroy(sunder_animator *animator);
void sunder_animator_seek(sunder_animator *animator, double seconds);

typedef struct sunder_animator_info {
    double duration;
    const double *matrices; ///< 16 each, column-major, into the scene's space.
    uint32_t matrix_count;
} sunder_animator_info;

const sunder_animator_info *sunder_animator_get_info(const sunder_animator *animator);

typedef struct sunder_animated_mesh {
    const sunder_mesh *mesh; ///< Before skinning; its transform is not used.
    uint32_t first_matrix;   ///< The mesh's only matrix, or that of its joint 0.
    /// Sets of 4 floats for each vertex. A rigid mesh has neither set, and 4 influences need only the first.
    sunder_view joints[2], weights[2];
    uint32_t node;    ///< The node that places it, or SUNDER_NONE. A node's meshes are next to each other.
    bool is_attached; ///< In a recording, it hangs from the chunk before it, as cracks do.
} sunder_animated_mesh;

/// How the model's mesh `index` is drawn, or NULL past the last mesh.
const sunder_animated_mesh *sunder_animator_get_mesh(const sunder_animator *animator, uint32_t index);
