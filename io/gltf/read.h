// The steps of reading a glTF file.
#pragma once

#include "gltf/model.h"

#define MESHOPT_EXTENSION "EXT_meshopt_compression"
#define DRACO_EXTENSION "KHR_draco_mesh_compression"

static inline bool is_data_uri(const char *uri)
{
    return strncmp(uri, "data:", 5) == 0;
}

// Reads a data URI or a file that the model refers to. The contents live as long as the model.
sunder_result sio_read_uri(loader *load, const char *uri, bytes *contents);

// Puts each image in a buffer view. An image that cannot be read causes only a warning.
sunder_result sio_embed_images(loader *load);

// Decodes one buffer view. `settings` is its meshopt extension, and `packed` its compressed bytes.
sunder_result sio_decode_meshopt(loader *load, const json_t *settings, bytes packed, bytes *view);

// Replaces every Draco-compressed primitive with plain accessors.
sunder_result sio_decode_draco(loader *load);
