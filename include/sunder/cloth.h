/// A cloth is a coarse simulated mesh that moves some of a part's render vertices.
#ifndef SUNDER_CLOTH_H
#define SUNDER_CLOTH_H

#include "physics.h"

/// A particle of the simulated mesh.
typedef struct sunder_cloth_vertex {
    sunder_vec3 position; ///< In the space of the part's mesh.
    uint32_t skin_vertex; ///< The part's vertex whose joints and weights it shares.
    float max_distance;   ///< How many metres it may move from its skinned position; 0 pins it.
    float mass;           ///< In kilograms.
} sunder_cloth_vertex;

/// Makes a render vertex follow a simulation triangle. A vertex may have any number of bindings. If their
/// weights sum to less than 1, it follows the skin for the remainder.
typedef struct sunder_cloth_binding {
    uint32_t vertex, triangle;
    float weight;
} sunder_cloth_binding;

/// A simulated mesh, its bindings to a part's render vertices, and its solver settings. It owns no array.
typedef struct sunder_cloth {
    uint32_t render_material; ///< Its triangles' material. A merge combines the cloths of one material.
    const sunder_cloth_vertex *vertices;
    const uint32_t *indices; ///< Three for each triangle.
    const sunder_cloth_edge *edges;
    const sunder_cloth_binding *bindings; ///< By rising render vertex.
    uint32_t vertex_count, index_count, edge_count, binding_count;
    float damping;                 ///< The fraction of its speed that it loses each second; 1 by default.
    float thickness;               ///< The distance that it keeps from colliders; 0.015 m by default.
    uint32_t iterations, substeps; ///< All cloths of a part share these; 4 and 2 by default.
} sunder_cloth;

/// Returns a cloth with no geometry and the default solver settings.
SUNDER_API sunder_cloth sunder_cloth_default(void);

/// How to generate a cloth from a part's triangles.
typedef struct sunder_cloth_recipe {
    uint32_t section; ///< The section to take triangles from. SUNDER_NONE, the default, takes all.
    /// Only triangles within these vertices are taken; by default there is no limit.
    uint32_t first_vertex, vertex_count;
    /// The vertex colour set that masks the cloth; 0 by default. If its red channel varies, 0 pins a vertex
    /// and 1 gives it `max_distance`. Otherwise, or with SUNDER_NONE, the cloth is pinned along its top.
    uint32_t color_set;
    float max_distance;           ///< In metres. With 0, the default, it is the cloth's own size.
    uint32_t resolution;          ///< The most simulation vertices along its longest side; 14 by default.
    float density;                ///< 0.3 kg/m^2 by default.
    float stiffness;              ///< Resistance to bending, from 0 to 1; 0.3 by default.
    const sunder_cloth *settings; ///< Supplies damping, thickness, iterations and substeps, or is NULL.
} sunder_cloth_recipe;

/// Returns a recipe that takes all of a part's triangles, with the defaults that its fields list.
SUNDER_API sunder_cloth_recipe sunder_cloth_recipe_default(void);

#endif
