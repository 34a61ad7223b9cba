// The steps of reading a glTF file.
#pragma once

#include "gltf/model.h"

#define MESHOPT_EXTENSION "KHR_meshopt_compression"
#define OLD_MESHOPT_EXTENSION "EXT_meshopt_compression"
#define DRACO_EXTENSION "KHR_draco_mesh_compression"

static inline bool is_data_uri(const char *uri)
{
    return strncmp(uri, "data:", 5) == 0;
}

// Fails, with its name, if the document requires an extension that Sunder does not know.
sunder_result sio_check_required_extensions(loader *load);

// If the document is a VRM avatar, turns it to face +Z and gives its toon materials a plain glTF form.
sunder_result sio_convert_vrm(sunder_model *model);

// Reads a data URI or a file that the model refers to. The contents live as long as the model.
sunder_result sio_read_uri(loader *load, const char *uri, bytes *contents);

// Puts each image in a buffer view. An image that cannot be read causes only a warning.
sunder_result sio_embed_images(loader *load);

// Decodes one buffer view. `settings` is its meshopt extension, and `packed` its compressed bytes.
sunder_result sio_decode_meshopt(loader *load, const json_t *settings, bytes packed, bytes *view);

// Decodes version 1 of meshopt's attribute stream, and returns false if it is damaged. `stride` is a multiple
// of 4, from 4 to 256.
bool sio_decode_meshopt_v1(bytes packed, uint8_t *data, size_t count, size_t stride);

// Applies meshopt's COLOR filter in place. `stride` is 4 or 8.
void sio_decode_meshopt_colors(uint8_t *data, size_t count, size_t stride);

// Replaces every Draco-compressed primitive with plain accessors.
sunder_result sio_decode_draco(loader *load);
