// A model's internals: a glTF document whose buffer views are all in memory and uncompressed. The importers
// of other formats build such a document too.
#pragma once

#include "util/files.h"

enum {
    GL_BYTE = 5120,
    GL_UNSIGNED_BYTE = 5121,
    GL_SHORT = 5122,
    GL_UNSIGNED_SHORT = 5123,
    GL_UNSIGNED_INT = 5125,
    GL_FLOAT = 5126,
    GL_ARRAY_BUFFER = 34962,
    GL_ELEMENT_ARRAY_BUFFER = 34963
};

#define MAX_NODE_DEPTH 4096

#define BODY_EXTENSION "KHR_physics_rigid_bodies"
#define SHAPE_EXTENSION "KHR_implicit_shapes"
#define LOD_EXTENSION "MSFT_lod"
#define VARIANTS_EXTENSION "KHR_materials_variants"
#define VISIBILITY_EXTENSION "KHR_node_visibility"
#define BAKED_EXTENSION "SUNDER_breakable"
#define PHYSICS_EXTENSION "SUNDER_physics_asset"
#define CHARACTER_EXTENSION "SUNDER_character"
#define CLOTH_EXTENSION "SUNDER_cloth"

#define BAKED_VERSION 2  // Of SUNDER_breakable.
#define RIGGED_VERSION 1 // Of the other SUNDER_ extensions.

struct sunder_model {
    pool memory;
    const char *path;
    json_t *root;
    json_t *file_extensions; // The file's "extensionsUsed", as it was before decompression.
    buffer views;            // `bytes`, one for each of the root's bufferViews.
    uint32_t *parents;       // For each node, or SUNDER_NONE.
    uint32_t *order;         // The nodes, with parents before children.
    struct affine *worlds;   // The world transform of each node, at rest.
    buffer bindings;         // `mesh_binding`, one for each mesh. Empty for a blob.
    buffer meshes;           // `sunder_mesh`
    buffer mesh_nodes;       // `uint32_t`: the node of each of those, or SUNDER_NONE.
    uint32_t
        placed_mesh_count; // The length of those three. Meshes after the info's `mesh_count` are omitted.
    uint32_t *omissions;   // A sunder_omission for each node, or NULL.
    sunder_breakable *breakable; // Set if the model was read from a breakable's blob.
    uint64_t source_bytes;       // The total size of the files that it was read from.
    sunder_model_info info;
};

// The state of one read of a model.
typedef struct loader {
    sunder_context *context;
    sunder_model *model;
    pool scratch;
    const char *path;
    bool allow_outside;
    uint64_t spent; // See sio_spend_budget().
} loader;

typedef sunder_result file_reader(loader *load, bytes file);

// Reads a glTF or GLB file with all that it refers to. `file` must live as long as the model.
file_reader sio_read_gltf;

// Reads only the JSON and the buffer views of a glTF or GLB file. `file` must live as long as the model.
sunder_result sio_read_document(loader *load, bytes file);

// Has `read` build or change the model's document in a child process.
sunder_result sio_read_isolated(loader *load, const char *decoder, file_reader *read, bytes file);

// Counts `size` bytes that are about to be allocated or visited, and fails once the total is out of
// proportion to the model's files. Without this, a few bytes could ask for any amount of work, through counts
// that no data backs or through data that is used many times.
sunder_result sio_spend_budget(loader *load, uint64_t size);

// ALLOCATE(), counted by sio_spend_budget().
#define ALLOCATE_BUDGETED(load, memory, pointer, count)                                  \
    (sio_spend_budget(load, (uint64_t)(count) * sizeof *(pointer)) ? SUNDER_INVALID_DATA \
                                                                   : ALLOCATE(memory, pointer, count))

// The bounding box of meshes in world space.
sunder_box sio_bound_meshes(const sunder_mesh *meshes, uint32_t count);

// Lists the meshes of the default scene, and fills in the info.
sunder_result sio_flatten_scene(loader *load);

// Moves the meshes that sunder_find_omissions() leaves out behind the others, and out of the info's counts.
sunder_result sio_set_aside_omitted(loader *load);

// Sets the `opacity` and `double_sided` of the model's meshes, from their materials.
sunder_result sio_find_opacities(loader *load);

// Appends to the model's meshes, and updates the counts in its info.
sunder_result sio_add_mesh(sunder_model *model, const sunder_mesh *mesh, uint32_t node);

// Appends `item` to the array `object[list]`, which is created if missing. Takes ownership of `item`, even on
// failure. `index` may be NULL.
sunder_result sio_push(json_t *object, const char *list, json_t *item, uint32_t *index);

// Makes `node` the parent of a scene's roots, if it has any. Takes ownership of `node`.
sunder_result sio_add_scene_root(sunder_model *model, json_t *scene, json_t *node);

// Removes an object's extension, and its "extensions" member if that was the last.
void sio_drop_extension(json_t *object, const char *name);

// Makes the plain material that a mesh without one gets.
json_t *sio_describe_default_material(const char *name);

// Warns that a texture is left out, for the reason in the context's message, and counts it as missing.
void sio_report_missing_image(loader *load, const char *name);

// Adds a buffer view of `data`, which must live as long as the model. `stride` may be 0.
sunder_result sio_add_view(sunder_model *model, bytes data, size_t stride, uint32_t *index);

// A top-level member of the document, such as "nodes", or NULL.
static inline json_t *get_list(const sunder_model *model, const char *list)
{
    return json_object_get(model->root, list);
}

// Reads a count, offset or index. Returns `fallback` for NULL, and SIZE_MAX unless it fits a uint32_t.
static inline size_t to_size(const json_t *value, size_t fallback)
{
    double number = json_is_number(value) ? json_number_value(value) : -1;
    if (!value)
        return fallback;
    return number >= 0 && number <= UINT32_MAX && number == (double)(uint32_t)number ? (size_t)number
                                                                                     : SIZE_MAX;
}

static inline size_t get_size(const json_t *object, const char *key, size_t fallback)
{
    return to_size(json_object_get(object, key), fallback);
}

// The number of items in one of the document's top-level lists.
static inline uint32_t list_size(const sunder_model *model, const char *list)
{
    return (uint32_t)json_array_size(get_list(model, list));
}

// Item `index` of one of the document's top-level lists, or NULL.
static inline json_t *item_at(const sunder_model *model, const char *list, size_t index)
{
    return json_array_get(get_list(model, list), index);
}

// The item of a top-level list whose index is the member `key` of `object`, or NULL.
static inline json_t *referenced_item(const sunder_model *model, const char *list, const json_t *object,
                                      const char *key)
{
    return item_at(model, list, get_size(object, key, SIZE_MAX));
}

static inline sunder_result set_integer(json_t *object, const char *key, size_t value)
{
    return set_member(object, key, json_integer((json_int_t)value));
}

// The node that places one of the model's meshes, or SUNDER_NONE.
static inline uint32_t mesh_node(const sunder_model *model, size_t mesh)
{
    return ((const uint32_t *)model->mesh_nodes.data)[mesh];
}

// Whether a node's mesh is left out unless it is picked by name. `node` may be SUNDER_NONE.
static inline bool is_omitted(const sunder_model *model, uint32_t node)
{
    return model->omissions && node != SUNDER_NONE && model->omissions[node] != SUNDER_OMISSION_NONE;
}

static inline json_t *get_extension(const json_t *object, const char *name)
{
    return json_object_get(json_object_get(object, "extensions"), name);
}

// The mesh that a geometry of KHR_physics_rigid_bodies names, or NULL. Until 2026 the draft named a node
// instead.
static inline const json_t *get_geometry_mesh(const sunder_model *model, const json_t *geometry)
{
    const json_t *node = referenced_item(model, "nodes", geometry, "node");
    return referenced_item(model, "meshes", json_object_get(geometry, "mesh") ? geometry : node, "mesh");
}

// Sets an extension of a JSON object. Takes ownership of `value`.
static inline sunder_result set_extension(json_t *object, const char *name, json_t *value)
{
    if (!json_object_get(object, "extensions"))
        json_object_set_new(object, "extensions", json_object());
    return set_member(json_object_get(object, "extensions"), name, value);
}

// The contents of a buffer view, or no data if there is no such view.
static inline bytes get_view(const sunder_model *model, size_t index)
{
    return index < model->views.size / sizeof(bytes) ? ((const bytes *)model->views.data)[index] : (bytes){0};
}

// The contents of the buffer view whose index is the "bufferView" of `object`, or no data.
static inline bytes referenced_view(const sunder_model *model, const json_t *object)
{
    return get_view(model, get_size(object, "bufferView", SIZE_MAX));
}

// Reads the base colour, or else the metalness map, of each of a model's materials.
sunder_result sio_read_albedos(sunder_context *context, pool *memory, const sunder_model *model,
                               bool reads_metalness, const sunder_albedo **albedos);
