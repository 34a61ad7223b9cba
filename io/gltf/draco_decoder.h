// Draco's decoder, for C.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct draco_mesh draco_mesh;

// Returns NULL if the data is damaged.
draco_mesh *sio_draco_decode(const uint8_t *data, size_t size, uint32_t *vertex_count, uint32_t *index_count);
void sio_draco_destroy(draco_mesh *mesh);

// Writes three indices for each triangle.
void sio_draco_indices(const draco_mesh *mesh, uint32_t *indices);

// Writes an element for each vertex. Returns false if the attribute is missing or of another element size.
bool sio_draco_attribute(const draco_mesh *mesh, uint32_t id, size_t element_size, size_t stride,
                         uint8_t *target);

#ifdef __cplusplus
}
#endif
