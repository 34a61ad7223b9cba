// What placing the default scene's meshes needs.
#ifndef SUNDER_IO_GLTF_SCENE_H
#define SUNDER_IO_GLTF_SCENE_H

#include "gltf/accessor.h"

// Column-major.
typedef struct transform {
    double m[16];
} transform;

typedef struct placer {
    loader *load;
    transform *worlds; // For each node.
    // For each accessor, its data once it has been converted; primitives and nodes share them.
    struct converted {
        const void *data;
        size_t components; // 0 for indices.
    } * converted;
} placer;

transform sio_compose(const transform *outer, const transform *inner);

// A view of a vertex attribute as floats, or an empty one if `attributes` has none of that name.
sunder_result sio_attribute(placer *place, const json_t *attributes, const char *name, size_t components,
                            uint32_t vertex_count, sunder_view *view);

// Reads a primitive in its own space. One without triangles gets no indices.
sunder_result sio_read_primitive(placer *place, const json_t *primitive, sunder_mesh *mesh);

// Applies the default weights of a primitive's morph targets, and then the node's skin if it has one.
// Skinned vertices are in the world's space, and the mesh's transform becomes the identity.
sunder_result sio_pose_at_rest(placer *place, const json_t *node, const json_t *primitive, sunder_mesh *mesh);

static inline void read_vector(sunder_view view, size_t vertex, float *target, size_t components)
{
    memcpy(target, (const char *)view.data + vertex * view.stride, components * sizeof *target);
}

#endif
