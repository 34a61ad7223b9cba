// Assembles a glTF file. Binary data is not copied before it is written. Long lists are kept as text, since
// JSON values for ten thousand chunks would take more memory than their meshes.
#pragma once

#include "gltf/model.h"

typedef enum gltf_list {
    LIST_NODES,
    LIST_MESHES,
    LIST_ACCESSORS,
    LIST_VIEWS,
    LIST_COUNT
} gltf_list;

// Start from zero and set `root`, which the writer then owns.
typedef struct gltf_writer {
    json_t *root;
    buffer lists[LIST_COUNT];
    uint32_t counts[LIST_COUNT];
    buffer segments; // `bytes`: the contents of each buffer view.
    uint64_t binary_size;
    bool has_overflowed;
    bool is_glb; // This and `head` are set when the file is finished.
    buffer head; // The text of the root's own members, without the closing brace.
    pool memory; // For the caller's data.
} gltf_writer;

// These two append to a list, and take ownership of their JSON argument even on failure. `index` may be NULL.
sunder_result sio_write_item(gltf_writer *writer, gltf_list list, json_t *item, uint32_t *index);
sunder_result sio_write_view(gltf_writer *writer, json_t *view, const void *data, size_t size,
                             uint32_t *index);

// Adds an accessor into an existing view. The arguments are those of sio_describe_accessor().
sunder_result sio_write_accessor(gltf_writer *writer, uint32_t view, size_t offset, int component_type,
                                 size_t components, size_t count, const sunder_view *bounded,
                                 uint32_t *index);

// Makes a node a root of the first scene.
sunder_result sio_add_to_scene(gltf_writer *writer, uint32_t node);

// Makes finishing the file fail if a value is not finite. Finite input can overflow on its way here.
void sio_check_floats(gltf_writer *writer, const float *values, size_t count);

// Adds a view and an accessor for packed data, which must live as long as the writer. `target` may be 0.
// `bounded` states the data's bounds, as positions need.
sunder_result sio_write_array(gltf_writer *writer, const void *data, int component_type, size_t components,
                              size_t count, int target, bool bounded, uint32_t *index);

// Makes a GLB in `memory` if `result` is SUNDER_OK. Frees the writer either way.
sunder_result sio_finish_in_memory(gltf_writer *writer, sunder_result result, pool *memory, bytes *file);

// Fills a zeroed writer with a copy of a model's document. The model must outlive the writer.
sunder_result sio_copy_model(gltf_writer *writer, const sunder_model *model);

// Writes .glb or .gltf, by the path's extension, if `result` is SUNDER_OK. Frees the writer either way.
sunder_result sio_finish_gltf(sunder_context *context, gltf_writer *writer, sunder_result result,
                              const char *path);
