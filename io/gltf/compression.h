// Undoes the two kinds of mesh compression, so that the rest of the library sees plain accessors.
#ifndef SUNDER_IO_GLTF_COMPRESSION_H
#define SUNDER_IO_GLTF_COMPRESSION_H

#include "model.h"

#define MESHOPT_EXTENSION "EXT_meshopt_compression"
#define DRACO_EXTENSION "KHR_draco_mesh_compression"

// Decodes one buffer view. `settings` is its extension, and `packed` the bytes that names.
sunder_result sio_decode_meshopt(loader *load, const json_t *settings, bytes packed, bytes *view);

sunder_result sio_decode_draco(loader *load);

// Removes an object's extension, and its "extensions" if that was the last.
void sio_drop_extension(json_t *object, const char *name);

#endif
