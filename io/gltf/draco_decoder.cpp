// Wraps Draco's C++ decoder for C.
#include "gltf/draco_decoder.h"

#include <draco/compression/decode.h>

struct draco_mesh {
    draco::Mesh mesh;
};

draco_mesh *sio_draco_decode(const uint8_t *data, size_t size, uint32_t *vertex_count, uint32_t *index_count)
try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(data), size);
    auto decoded = std::make_unique<draco_mesh>();
    if (!draco::Decoder().DecodeBufferToGeometry(&buffer, &decoded->mesh).ok())
        return nullptr;
    *vertex_count = decoded->mesh.num_points();
    *index_count = 3 * decoded->mesh.num_faces();
    return decoded.release();
} catch (const std::exception &) {
    return nullptr;
}

void sio_draco_destroy(draco_mesh *mesh)
{
    delete mesh;
}

void sio_draco_indices(const draco_mesh *mesh, uint32_t *indices)
{
    for (draco::FaceIndex face(0); face < mesh->mesh.num_faces(); ++face)
        for (draco::PointIndex corner : mesh->mesh.face(face))
            *indices++ = corner.value();
}

bool sio_draco_attribute(const draco_mesh *mesh, uint32_t id, size_t element_size, size_t stride,
                         uint8_t *target)
{
    const draco::PointAttribute *attribute = mesh->mesh.GetAttributeByUniqueId(id);
    if (!attribute || static_cast<size_t>(attribute->byte_stride()) != element_size)
        return false;
    for (draco::PointIndex point(0); point < mesh->mesh.num_points(); ++point)
        attribute->GetMappedValue(point, target + point.value() * stride);
    return true;
}
