/// Cloth is a coarse mesh that is simulated, and that moves some of a part's vertices. Its plain structs are
/// fixed for good.
#ifndef SUNDER_CLOTH_H
#define SUNDER_CLOTH_H

#include "physics.h"

typedef struct sunder_cloth_vertex {
    sunder_vec3 position; ///< In the space of the part's mesh.
    uint32_t skin_vertex; ///< The part's vertex whose joints and weights it shares.
    float max_distance;   ///< How many metres it may stray from where those put it; 0 pins it.
    float mass;
} sunder_cloth_vertex;

/// A render vertex keeps its place relative to a simulation triangle. It may have any number of these; what
/// their weights leave of 1 follows the skin.
typedef struct sunder_cloth_binding {
    uint32_t vertex, triangle;
    float weight;
} sunder_cloth_binding;

typedef struct sunder_cloth {
    uint32_t render_material; ///< Its section's. In a merge, the cloths of one material become one.
    const sunder_cloth_vertex *vertices;
    const uint32_t *indices; ///< Three for each triangle.
    const sunder_cloth_edge *edges;
    const sunder_cloth_binding *bindings; ///< By rising render vertex.
    uint32_t vertex_count, index_count, edge_count, binding_count;
    float damping;                 ///< The share of its speed that it loses each second; 1 by default.
    float thickness;               ///< How far it keeps from what it touches; 0.015 m by default.
    uint32_t iterations, substeps; ///< All cloths of a part share these; 4 and 2 by default.
} sunder_cloth;

SUNDER_API sunder_cloth sunder_cloth_default(void);

/// How to make cloth of a part's own triangles.
typedef struct sunder_cloth_recipe {
    uint32_t section; ///< SUNDER_NONE, the default, takes all.
    /// Only triangles within these vertices are taken; by default there is no limit.
    uint32_t first_vertex, vertex_count;
    /// If the red of this set of colours varies, black pins a vertex and full red gives it `max_distance`.
    /// Otherwise, or with SUNDER_NONE, the cloth hangs from its top. 0 by default.
    uint32_t color_set;
    float max_distance;           ///< In metres. With 0, the default, it is the cloth's own size.
    uint32_t resolution;          ///< The most simulation vertices along its longest side; 14 by default.
    float density;                ///< 0.3 kg/m^2 by default.
    float stiffness;              ///< Against folding, from 0 to 1; 0.3 by default.
    const sunder_cloth *settings; ///< Gives the last four fields of the result, or is NULL.
} sunder_cloth_recipe;

SUNDER_API sunder_cloth_recipe sunder_cloth_recipe_default(void);

#endif
