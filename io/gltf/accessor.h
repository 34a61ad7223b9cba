// Typed arrays in a model's buffer views.
#pragma once

#include "gltf/model.h"

// Limits on an accessor's count, with and without a buffer view.
#define MAX_ELEMENTS 150000000u
#define MAX_UNBACKED_ELEMENTS 16000000u

typedef struct accessor {
    const uint8_t *data; // NULL for all zeros.
    size_t stride, count;
    size_t components, component_size;
    size_t component_type;
    bool normalized;
    // Sparse storage: the values replace the elements at the indices.
    size_t sparse_count, sparse_index_type;
    const uint8_t *sparse_indices, *sparse_values;
} accessor;

// Looks up accessor `index`, and checks that it lies within its buffer views.
sunder_result sio_get_accessor(loader *load, size_t index, accessor *result);

// Writes each element as `components` floats. Extra components are dropped, and missing ones become 1.
void sio_read_floats(const accessor *source, size_t components, float *target);

// Writes the first component of each element, as if it were of an unsigned type.
void sio_read_indices(const accessor *source, uint32_t *target);

// Makes the JSON of an accessor, which is all zeros if `view` is SUNDER_NONE. Positions and key times must
// state their bounds: for those pass the data as `bounded`, and otherwise NULL.
json_t *sio_describe_accessor(uint32_t view, size_t offset, int component_type, size_t components,
                              size_t count, const sunder_view *bounded);

// Adds a view and an accessor for tightly packed `data`, which must live as long as the model. Stores the
// accessor's index as `holder[name]`.
sunder_result sio_add_accessor(sunder_model *model, const void *data, size_t count, int component_type,
                               size_t components, json_t *holder, const char *name);

// Normalises a primitive's weights and clamps its colours, where they need it.
sunder_result sio_repair_attributes(loader *load, json_t *attributes);

// Makes the JSON "max" of vectors of up to 3 floats if `highest` is set, and otherwise their "min".
json_t *sio_describe_bound(sunder_view vectors, size_t components, size_t count, bool highest);

// Scales three floats to unit length. A zero vector becomes the X axis, and the result is then false.
bool sio_normalize_floats(float *v);
