// Decodes buffer views that use KHR_meshopt_compression or EXT_meshopt_compression.
#include "gltf/read.h"

#include <meshoptimizer.h>

#define MAX_MESHOPT_RATIO 1024 // The codecs spend at least two bits on 256 bytes.
#define ATTRIBUTES_V1_HEADER "\xa1"

// Returns false for an unknown filter, or for a forbidden stride, on which meshoptimizer would assert.
static bool decode_filter(const char *filter, uint8_t *data, size_t count, size_t stride)
{
    if (strcmp(filter, "OCTAHEDRAL") == 0 && (stride == 4 || stride == 8))
        meshopt_decodeFilterOct(data, count, stride);
    else if (strcmp(filter, "QUATERNION") == 0 && stride == 8)
        meshopt_decodeFilterQuat(data, count, stride);
    else if (strcmp(filter, "EXPONENTIAL") == 0)
        meshopt_decodeFilterExp(data, count, stride);
    else if (strcmp(filter, "COLOR") == 0 && (stride == 4 || stride == 8))
        sio_decode_meshopt_colors(data, count, stride);
    else
        return !*filter || strcmp(filter, "NONE") == 0;
    return true;
}

static bool decode_stream(const json_t *settings, bytes packed, uint8_t *data, size_t count, size_t stride)
{
    const char *mode = get_string(settings, "mode");
    if (strcmp(mode, "ATTRIBUTES") == 0)
        return stride % 4 == 0 &&
               (starts_with(packed, ATTRIBUTES_V1_HEADER)
                    ? sio_decode_meshopt_v1(packed, data, count, stride)
                    : meshopt_decodeVertexBuffer(data, count, stride, packed.data, packed.size) == 0) &&
               decode_filter(get_string(settings, "filter"), data, count, stride);
    if (stride != 2 && stride != 4)
        return false;
    if (strcmp(mode, "TRIANGLES") == 0)
        return count % 3 == 0 &&
               meshopt_decodeIndexBuffer(data, count, stride, packed.data, packed.size) == 0;
    return strcmp(mode, "INDICES") == 0 &&
           meshopt_decodeIndexSequence(data, count, stride, packed.data, packed.size) == 0;
}

sunder_result sio_decode_meshopt(loader *load, const json_t *settings, bytes packed, bytes *view)
{
    size_t count = get_size(settings, "count", SIZE_MAX), stride = get_size(settings, "byteStride", 0);
    CHECK(load->context, stride > 0 && stride <= 256 && count <= packed.size * MAX_MESHOPT_RATIO / stride,
          "a meshopt buffer view has a wrong count or byteStride");
    uint8_t *data;
    TRY(ALLOCATE_BUDGETED(load, &load->model->memory, data, count * stride));
    CHECK(load->context, decode_stream(settings, packed, data, count, stride),
          "a meshopt buffer view is damaged, or of an unknown mode, version or filter");
    *view = (bytes){data, count * stride};
    return SUNDER_OK;
}
