// Assembles a glTF file. Binary data is written from where it lies, and long lists are kept as text,
// since a tree of JSON values for ten thousand chunks would outweigh their meshes.
#ifndef SUNDER_IO_GLTF_WRITER_H
#define SUNDER_IO_GLTF_WRITER_H

#include "gltf/model.h"

typedef enum gltf_list {
    LIST_NODES,
    LIST_MESHES,
    LIST_ACCESSORS,
    LIST_VIEWS,
    LIST_COUNT
} gltf_list;

// Zero it and set `root`, which it then owns.
typedef struct gltf_writer {
    json_t *root;
    buffer lists[LIST_COUNT];
    uint32_t counts[LIST_COUNT];
    buffer segments; // `bytes`
    uint64_t binary_size;
    bool has_overflowed;
    pool memory; // For the caller's data.
} gltf_writer;

// These take over their JSON argument, even on failure. `index` may be NULL.
sunder_result sio_write_item(gltf_writer *writer, gltf_list list, json_t *item, uint32_t *index);
sunder_result sio_write_view(gltf_writer *writer, json_t *view, bytes data, uint32_t *index);

// Adds an accessor into an existing view. The arguments are those of sio_describe_accessor().
sunder_result sio_write_accessor(gltf_writer *writer, uint32_t view, size_t offset, int component_type,
                                 size_t components, size_t count, const sunder_view *positions,
                                 uint32_t *index);

// Makes a node a root of the first scene.
sunder_result sio_add_to_scene(gltf_writer *writer, uint32_t node);

// Finite input may overflow on its way here. The file is then refused when it is finished.
void sio_note_floats(gltf_writer *writer, const float *values, size_t count);

// Adds a view and an accessor for packed data, which must live as long as the writer. `target` may be 0.
sunder_result sio_write_array(gltf_writer *writer, const void *data, int component_type, size_t components,
                              size_t count, int target, bool bounded, uint32_t *index);

// Makes a GLB in `memory`, if `result` is good. Frees the writer either way.
sunder_result sio_finish_in_memory(gltf_writer *writer, sunder_result result, pool *memory, bytes *file);

// Fills a zeroed writer with a copy of a model's document. The model must outlive the writer.
sunder_result sio_copy_model(gltf_writer *writer, const sunder_model *model);

// Writes .glb or .gltf by the path's extension, if `result` is good. Frees the writer either way.
sunder_result sio_finish_gltf(sunder_context *context, gltf_writer *writer, sunder_result result,
                              const char *path);

#endif
