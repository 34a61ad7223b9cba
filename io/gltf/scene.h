// Reads the nodes, meshes, skins and clips of a glTF document.
#pragma once

#include "gltf/accessor.h"
#include "math/affine.h"

#define TRS_IDENTITY ((node_trs){{{0}, {0, 0, 0, 1}, {1, 1, 1}}})

#define MAX_INFLUENCE_SETS 8

// A primitive's JOINTS_n and WEIGHTS_n attributes.
typedef struct influences {
    sunder_view joints[MAX_INFLUENCE_SETS], weights[MAX_INFLUENCE_SETS];
    uint32_t sets;
} influences;

// A skinned mesh as it was before it was posed.
typedef struct skinned_source {
    sunder_mesh mesh;
    influences weights;
    const json_t *skin;
} skinned_source;

// How one of a model's meshes follows its nodes.
typedef struct mesh_binding {
    const skinned_source *skinned; // NULL for a rigid mesh.
    affine instance_transform;
    const json_t *primitive;
} mesh_binding;

typedef struct skin_joint {
    uint32_t node;
    affine inverse_bind;
} skin_joint;

// Translation, rotation and scale.
typedef struct node_trs {
    double values[3][4];
} node_trs;

// The state of reading a model's primitives.
typedef struct mesh_reader {
    const json_t *primitive;       // The primitive being read.
    const skinned_source *skinned; // That primitive before skinning, or NULL.
    loader *load;
    // Each accessor's data, converted on first use and then shared by all primitives and nodes.
    struct converted {
        const void *data;
        size_t components; // 0 for indices.
    } * converted;
} mesh_reader;

affine sio_trs_to_affine(const node_trs *trs);

// These two read a node's transform, and return false if a value is not a number.
bool sio_read_trs(const json_t *node, node_trs *trs);
bool sio_read_local_transform(const json_t *node, affine *local);

// Writes a column-major 4x4 matrix, as sunder_mesh has it.
void sio_affine_to_doubles(affine mapping, double columns[16]);

// Rounds to floats, each clamped as by clamp_input().
sunder_matrix sio_affine_to_floats(affine mapping);

// Rounds to floats, and decomposes into translation, rotation and scale.
sunder_bone_pose sio_affine_to_pose(affine mapping);

// Rounds to a float within the range that the core accepts.
static inline float clamp_input(double value)
{
    return (float)clamp(value, -LARGEST_INPUT, LARGEST_INPUT);
}

// Makes the JSON of a node, without the parts of the pose that are at their default.
json_t *sio_describe_node(const char *name, const sunder_bone_pose *pose);

static inline json_t *json_vec3(sunder_vec3 v)
{
    return json_pack("[fff]", (double)v.x, (double)v.y, (double)v.z);
}

// Reads a skin's joints into the loader's scratch pool.
sunder_result sio_read_skin(loader *load, const json_t *skin, skin_joint **joints, size_t *count);

// A view of a vertex attribute as floats, or an empty one if `attributes` has none of that name.
sunder_result sio_read_attribute(mesh_reader *reader, const json_t *attributes, const char *name,
                                 size_t components, uint32_t vertex_count, sunder_view *view);

// Like sio_read_attribute() for a morph target, but the view is also empty if its accessor has no data. A
// merged part has such zeros for every target that does not move a primitive, which would take far more
// memory than the rest.
sunder_result sio_read_morph_offsets(mesh_reader *reader, const json_t *target, const char *name,
                                     uint32_t vertex_count, sunder_view *view);

// Reads a primitive in its local space. A primitive without triangles gets an `index_count` of 0.
sunder_result sio_read_primitive(mesh_reader *reader, const json_t *primitive, sunder_mesh *mesh);

// Applies the default weights of a primitive's morph targets, and then the node's skin if it has one.
// Skinned vertices are in the world's space, and the mesh's transform becomes the identity.
sunder_result sio_pose_at_rest(mesh_reader *reader, const json_t *node, const json_t *primitive,
                               sunder_mesh *mesh);

// One channel of a clip. `property` is a sunder_property. A morph track holds all of the node's weights.
typedef struct node_channel {
    sunder_track track;
    uint32_t node, property;
} node_channel;

// Appends an animation's channels to `channels`, and raises `duration` to cover them. `converted` starts as
// one NULL for each accessor, and caches the keys, which are allocated in `memory`.
sunder_result sio_read_clip(loader *load, const json_t *clip, pool *memory, float **converted,
                            buffer *channels, double *duration);

// The glTF name of a sunder_property.
static inline const char *property_path(uint32_t property)
{
    static const char *const PATHS[] = {"translation", "rotation", "scale", "weights"};
    return PATHS[property];
}

// The glTF name of a sunder_interpolation.
static inline const char *interpolation_name(uint32_t interpolation)
{
    static const char *const NAMES[] = {"LINEAR", "STEP", "CUBICSPLINE"};
    return NAMES[interpolation];
}

static inline void read_vector(sunder_view view, size_t vertex, float *target, size_t components)
{
    memcpy(target, (const char *)view.data + vertex * view.stride, components * sizeof *target);
}

// Adds `sampler`, and a channel that applies it to a sunder_property of `node`. Takes ownership.
sunder_result sio_add_channel(json_t *animation, json_t *sampler, uint32_t node, uint32_t property);
