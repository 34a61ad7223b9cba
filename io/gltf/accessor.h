// Typed arrays in a model's buffer views.
#ifndef SUNDER_IO_GLTF_ACCESSOR_H
#define SUNDER_IO_GLTF_ACCESSOR_H

#include "gltf/model.h"

// The second is for a count that no bytes back up.
#define MAX_ELEMENTS 150000000u
#define MAX_UNBACKED_ELEMENTS 16000000u

typedef struct accessor {
    const uint8_t *data; // NULL for all zeros.
    size_t stride, count;
    size_t components, component_size;
    size_t component_type;
    bool normalized;
    // Elements that replace those at these indices.
    size_t sparse_count, sparse_index_type;
    const uint8_t *sparse_indices, *sparse_values;
} accessor;

// Checks that accessor `index` lies within its views.
sunder_result sio_accessor(loader *load, size_t index, accessor *result);

// Writes each element as `components` floats: more are dropped, and missing ones are 1.
void sio_read_floats(const accessor *source, size_t components, float *target);

// Writes the first component of each element, as if it were of an unsigned type.
void sio_read_indices(const accessor *source, uint32_t *target);

// A new accessor as JSON. Without a view it is all zeros. `positions` is NULL unless it holds them, and so
// must state their bounds.
json_t *sio_describe_accessor(uint32_t view, size_t offset, int component_type, size_t components,
                              size_t count, const sunder_view *positions);

// Adds packed components, which must live as long as the model, as the member `name` of `holder`.
sunder_result sio_add_accessor(sunder_model *model, const void *data, size_t count, int component_type,
                               size_t components, json_t *holder, const char *name);

// Normalises a primitive's weights and clamps its colours, where they need it.
sunder_result sio_mend_attributes(loader *load, json_t *attributes);

// The JSON "min" or "max" of some positions.
json_t *sio_position_bound(const void *positions, size_t stride, size_t count, bool highest);

// Scales three floats to unit length. A zero vector becomes the X axis, and the result is then false.
bool sio_normalize_floats(float *v);

#endif
