// Rebuilds an FBX as glTF. Assimp gives its polygons with their attributes, and its embedded images. The rest
// is read from the file's records, since Assimp drops or misreads it: visibility, LOD groups, scale
// inheritance, blend shapes without normals, the weights of shapes, bones that share a name, the tangents and
// layers of clips, and which material an instance has.
#pragma once

#include "import/fbx_layers.h"
#include "import/import.h"

// One blend shape, which becomes a morph target. A channel with several shapes passes through each in turn.
typedef struct fbx_shape {
    const char *name;
    const fbx_record *offsets;
    const fbx_object *channel;
    const char *property; // The channel's percentage.
    double rest_percent;
    const double *full_percents; // For each shape of the channel: the percentage at which it shows in full.
    size_t index, count;         // Among the shapes of the channel.
    fbx_numbers point_percents;  // Blender's mask: how much of each offset applies. Otherwise empty.
} fbx_shape;

typedef struct fbx_node {
    const fbx_object *model;
    const struct aiNode *source;
    uint32_t parent; // Among the scene's nodes.
    uint32_t lod;    // Its level of detail if its parent is an LOD group, and otherwise SUNDER_NONE.
    fbx_transform settings;
    fbx_scales scales;          // At rest.
    bool has_uneven_scale;      // Whether its total scale differs between its axes, at rest or in any clip.
    bool inherits_uneven_scale; // The same for the scale that it inherits.
    bool is_invisible;          // By its own or an inherited Visibility.
    // Its glTF node; the one above that if it needs sio_fbx_local_pose()'s compensation, or SUNDER_NONE; and
    // the one that has its mesh.
    uint32_t index, compensation_index, mesh_index;
    const fbx_shape *shapes;
    size_t shape_count;
} fbx_node;

typedef struct fbx_scene {
    importer *import;
    fbx_document document;
    fbx_node *nodes; // The root is first, and parents come before their children.
    size_t node_count;
    fbx_clip *clips;
    size_t clip_count;
} fbx_scene;

sunder_result sio_import_fbx(importer *import, bytes file);

// Adds a node's mesh with its skin and morph targets, once all nodes are added.
sunder_result sio_add_fbx_mesh(const fbx_scene *scene, fbx_node *node);

// One of a node's primitives. Deformers move the control points of its source.
typedef struct fbx_primitive {
    json_t *json;
    source_mesh source;
} fbx_primitive;

typedef struct fbx_mesh {
    const fbx_object *geometry;
    size_t control_point_count;
    affine placement; // The geometric transform, which is applied to the vertices.
    fbx_primitive *primitives;
    size_t primitive_count;
} fbx_mesh;

// Adds a mesh's morph targets with their weights at rest, and sets the node's `shapes` and `shape_count`.
sunder_result sio_add_fbx_shapes(const fbx_scene *scene, fbx_node *node, const fbx_mesh *mesh);
// A shape's weight in the clip that is bound, or at rest if none is.
double sio_evaluate_fbx_shape(const fbx_shape *shape, double time);

// Adds a mesh's skin, if it has one.
sunder_result sio_add_fbx_skin(const fbx_scene *scene, const fbx_node *node, const fbx_mesh *mesh);

// Describes a material as it is used on `geometry`. Both may be NULL.
source_material sio_read_fbx_material(const fbx_document *document, const fbx_object *material,
                                      const fbx_object *geometry);

// Sets `clips` and `clip_count`.
sunder_result sio_read_fbx_clips(fbx_scene *scene);
// Samples a clip and adds it, once all nodes and meshes are added.
sunder_result sio_add_fbx_clip(fbx_scene *scene, const fbx_clip *clip);
