// The connected components of a mesh that has been cut. The root component stays with the character, and each
// other becomes a limb.
#pragma once

#include "character/cut/posed_mesh.h"

// The mass hull of what one component has of one site.
typedef struct component_hull {
    uint32_t component, site;
    mass_hull hull;
} component_hull;

typedef struct component_set {
    uint32_t *of_vertex; // The component of each vertex, or NONE if no triangle uses the vertex.
    uint32_t count, root;
    uint32_t *local_indices;               // The index of each vertex within its component.
    keyed_run_array vertex_runs;           // Keyed by component. A run has one site and consecutive ids.
    keyed_run_array triangle_runs;         // Keyed by component * section count + section.
    groups vertex_groups, triangle_groups; // Those runs, grouped by key.
    ARRAY(component_hull) hulls;           // Sorted by component, and then by site.
    posed_hull *posed_hulls;               // The same hulls, with their bones.
} component_set;

// Finds what a slice or a wound has separated. This and the next set `of_vertex`, `count` and `root`.
sunder_result su_find_cut_components(posed_mesh *mesh, const sunder_blade *blade, component_set *components);
// Removes the components, other than the root, that are less than `size` across, with their triangles.
sunder_result su_drop_small_components(posed_mesh *mesh, double size, component_set *components);
// Separates the skin of a site and of those below it from the rest, and caps both.
sunder_result su_sever_mesh(posed_mesh *mesh, const sunder_character_asset *asset, uint32_t site,
                            bool is_torn, component_set *components);

// Fills `local_indices`, and the runs and groups of vertices.
sunder_result su_group_vertex_runs(const posed_mesh *mesh, component_set *components);
// Groups the vertex runs, and then fills the hulls.
sunder_result su_measure_component_hulls(const posed_mesh *mesh, component_set *components);
sunder_result su_group_triangle_runs(const posed_mesh *mesh, component_set *components);

// Makes the character's new mesh from the root component. The caller releases it, even after a failure.
sunder_result su_build_cut_mesh(sunder_context *context, const posed_mesh *mesh,
                                const component_set *components, const sunder_character_asset *asset,
                                cut_mesh **result);
// The size of a component as a limb, without any wounds.
limb_size su_measure_component(const posed_mesh *mesh, const component_set *components, uint32_t index);
// As su_bind_limb_vertices(), for all of a component's vertices.
uint32_t su_bind_component(const posed_mesh *mesh, const component_set *components, uint32_t index,
                           limb_builder *builder);
// Gives a limb that has been weighed the vertices and triangles of a component.
void su_add_component_to_limb(const posed_mesh *mesh, const component_set *components, uint32_t index,
                              limb_builder *builder);

// The index of a component's first hull. Its hulls end where the next component's begin.
static inline uint32_t first_component_hull(const component_set *components, uint32_t index)
{
    return LOWER_BOUND(components->hulls.items, components->hulls.count, index);
}

// Visits the runs that have one key.
#define FOR_RUNS(run, runs, grouped, key)                                                           \
    for (const uint32_t *at_ = group_members(grouped, key), *end_ = at_ + group_size(grouped, key); \
         at_ < end_; at_++)                                                                         \
        for (const keyed_run *(run) = &(runs).items[*at_]; (run); (run) = NULL)
