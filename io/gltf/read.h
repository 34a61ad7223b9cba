// What the steps of reading glTF share.
#ifndef SUNDER_IO_GLTF_READ_H
#define SUNDER_IO_GLTF_READ_H

#include "model.h"

static inline bool is_data_uri(const char *uri)
{
    return strncmp(uri, "data:", 5) == 0;
}

// The contents live as long as the model.
sunder_result sio_read_uri(loader *load, const char *uri, bytes *contents);

// Puts each image in a buffer view. One that cannot be read is a warning.
sunder_result sio_embed_images(loader *load);

#endif
