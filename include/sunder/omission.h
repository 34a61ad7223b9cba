/// Tells which meshes of a scene are no part of the model's surface: lower levels of detail, collision
/// proxies and hidden nodes. docs/formats.md lists the names that mark them.
#ifndef SUNDER_OMISSION_H
#define SUNDER_OMISSION_H

#include "context.h"

/// Why a node is left out.
typedef enum sunder_omission {
    SUNDER_OMISSION_NONE = 0,  ///< It is used.
    SUNDER_OMISSION_LOD = 1,   ///< It is a lower level of detail of another.
    SUNDER_OMISSION_PROXY = 2, ///< It is a shape for collision, navigation or occlusion.
    SUNDER_OMISSION_HIDDEN = 3
} sunder_omission;

/// One node of a scene graph.
typedef struct sunder_scene_node {
    const char *name;  ///< May be NULL.
    uint32_t parent;   ///< An earlier node, or SUNDER_NONE.
    uint32_t omission; ///< A sunder_omission. What the file or the engine states for this node.
    bool has_mesh;
    bool has_material; ///< Whether its mesh has any render material.
    sunder_box bounds; ///< Of its own mesh, in the scene's space.
} sunder_scene_node;

/// Returns an unnamed root without a mesh.
SUNDER_API sunder_scene_node sunder_scene_node_default(void);

/// Writes a sunder_omission for each node to `omissions`, from what the nodes state, their names
/// and their bounds. A rule that would leave no mesh at all is not applied. Fails with
/// SUNDER_INVALID_ARGUMENT if a parent does not come before its child.
SUNDER_API sunder_result sunder_find_omissions(sunder_context *context, const sunder_scene_node *nodes,
                                               uint32_t node_count, uint32_t *omissions);

#endif
