// The state of reading one part from a model.
#pragma once

#include "rigged/rigged.h"

typedef struct part_reader {
    loader *load;
    sunder_wardrobe *wardrobe;
    rigged_model *source;
    mesh_reader mesh_data;
    bool *picked; // For each of the model's meshes, which are glTF's primitives.
    bool *is_node_picked,
        *is_node_split; // For each node: some of its primitives are picked, or some are not.
    sunder_skinned_mesh *meshes;
    uint32_t *mesh_nodes, count;
    buffer node_channels, channels; // Of the clip being read: `node_channel` and `sunder_clip_channel`.
} part_reader;

static inline const json_t *get_node(const part_reader *reader, uint32_t node)
{
    return item_at(reader->source->model, "nodes", node);
}

static inline const json_t *get_node_mesh(const part_reader *reader, uint32_t node)
{
    return referenced_item(reader->source->model, "meshes", get_node(reader, node), "mesh");
}

// The name of a node, or else of its mesh, or else "node_N".
static inline const char *get_mesh_name(const part_reader *reader, uint32_t node)
{
    const char *name = get_string(get_node(reader, node), "name"),
               *mesh = get_string(get_node_mesh(reader, node), "name");
    return *name ? name : *mesh ? mesh : sio_format(&reader->load->scratch, "node_%u", node);
}

// Sets `picked` from `names`, which is as for sio_read_part().
sunder_result sio_pick_meshes(part_reader *reader, const char *names);
