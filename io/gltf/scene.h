// What placing the default scene's meshes needs.
#ifndef SUNDER_IO_GLTF_SCENE_H
#define SUNDER_IO_GLTF_SCENE_H

#include "gltf/accessor.h"
#include "math/affine.h"

#define UNMOVED ((node_parts){{{0}, {0, 0, 0, 1}, {1, 1, 1}}})

enum {
    MAX_INFLUENCE_SETS = 8
};

typedef struct influences {
    sunder_view joints[MAX_INFLUENCE_SETS], weights[MAX_INFLUENCE_SETS];
    uint32_t sets;
} influences;

// A skinned mesh as it was before it was posed.
typedef struct skinning {
    sunder_mesh mesh;
    influences weights;
    const json_t *skin;
} skinning;

// How one of a model's meshes follows its nodes.
typedef struct binding {
    const skinning *skinned; // Or NULL.
    affine within_node;
    const json_t *primitive;
} binding;

typedef struct skin_joint {
    uint32_t node;
    affine bind; // Inverted.
} skin_joint;

// Translation, rotation and scale.
typedef struct node_parts {
    double at[3][4];
} node_parts;

typedef struct placer {
    const json_t *primitive; // The one in hand,
    const skinning *skinned; // and its skin.
    loader *load;
    affine *worlds; // For each node.
    // For each accessor, its data once it has been converted; primitives and nodes share them.
    struct converted {
        const void *data;
        size_t components; // 0 for indices.
    } * converted;
} placer;

affine sio_from_parts(const node_parts *parts);

// Both return false if a value is not a number.
bool sio_node_parts(const json_t *node, node_parts *parts);
bool sio_local_transform(const json_t *node, affine *local);

// Writes a column-major 4x4 matrix, as sunder_mesh has it.
void sio_affine_to_doubles(affine mapping, double columns[16]);

// Rounds to floats, each clamped as by clamp_input().
sunder_matrix sio_narrow(affine mapping);

// Rounds to floats, and decomposes into translation, rotation and scale.
sunder_bone_pose sio_affine_to_pose(affine mapping);

// Rounds to a float within the range that the core accepts.
static inline float clamp_input(double value)
{
    return (float)clamp(value, -LARGEST_INPUT, LARGEST_INPUT);
}

// Leaves out what is at its default.
json_t *sio_posed_node(const char *name, const sunder_bone_pose *pose);

static inline json_t *json_vec3(sunder_vec3 v)
{
    return json_pack("[fff]", (double)v.x, (double)v.y, (double)v.z);
}

// The joints are in the loader's scratch.
sunder_result sio_read_skin(loader *load, const json_t *skin, skin_joint **joints, size_t *count);

// A view of a vertex attribute as floats, or an empty one if `attributes` has none of that name.
sunder_result sio_attribute(placer *place, const json_t *attributes, const char *name, size_t components,
                            uint32_t vertex_count, sunder_view *view);

// Reads a primitive in its own space. One without triangles gets no indices.
sunder_result sio_read_primitive(placer *place, const json_t *primitive, sunder_mesh *mesh);

// Applies the default weights of a primitive's morph targets, and then the node's skin if it has one.
// Skinned vertices are in the world's space, and the mesh's transform becomes the identity.
sunder_result sio_pose_at_rest(placer *place, const json_t *node, const json_t *primitive, sunder_mesh *mesh);

// One channel of a clip. `property` is a sunder_property; for morph weights, the track holds all of the
// node's.
typedef struct node_channel {
    sunder_track track;
    uint32_t node, property;
} node_channel;

// Keys are converted once, into `memory`; `converted` has a zeroed place for each accessor. Appends to
// `channels`.
sunder_result sio_read_clip(loader *load, const json_t *clip, pool *memory, float **converted,
                            buffer *channels, double *duration);

static inline const char *property_path(uint32_t property)
{
    static const char *const PATHS[] = {"translation", "rotation", "scale", "weights"};
    return PATHS[property];
}

static inline const char *interpolation_name(uint32_t interpolation)
{
    static const char *const NAMES[] = {"LINEAR", "STEP", "CUBICSPLINE"};
    return NAMES[interpolation];
}

static inline void read_vector(sunder_view view, size_t vertex, float *target, size_t components)
{
    memcpy(target, (const char *)view.data + vertex * view.stride, components * sizeof *target);
}

// Adds a channel by which `sampler` animates a sunder_property of `node`.
sunder_result sio_add_channel(json_t *animation, uint32_t sampler, uint32_t node, uint32_t property);

// The "min" and "max" that glTF requires of an accessor of key times.
static inline json_t *time_range_json(const float *times, size_t count)
{
    return json_pack("{s[f]s[f]}", "min", (double)times[0], "max", (double)times[count - 1]);
}

#endif
