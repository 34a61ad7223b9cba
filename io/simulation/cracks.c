// Writes cracks as dark quads.
#include "simulation/cracks.h"

#include <math.h>

static sunder_result get_crack_material(gltf_exporter *exporter, const float color[3], uint32_t *index)
{
    const char *id = LABEL("cracks %g %g %g", (double)color[0], (double)color[1], (double)color[2]);
    *index = (uint32_t)get_size(exporter->added_materials, id, SUNDER_NONE);
    if (*index != SUNDER_NONE)
        return SUNDER_OK;
    TRY(sio_push(exporter->writer.root, "materials",
                 json_pack("{sss{s[ffff]sf}}", "name", "cracks", "pbrMetallicRoughness", "baseColorFactor",
                           fmin(fmax(color[0], 0), 1), fmin(fmax(color[1], 0), 1), fmin(fmax(color[2], 0), 1),
                           1.0, "metallicFactor", 0.0),
                 index));
    return set_integer(exporter->added_materials, id, *index);
}

// The quads get no normals, as a viewer then shades them flat.
sunder_result sio_write_crack_mesh(gltf_exporter *exporter, const sunder_recorded_cracks *cracks,
                                   uint32_t *mesh)
{
    static const uint8_t QUAD[] = {0, 1, 2, 0, 2, 3};
    gltf_writer *writer = &exporter->writer;
    size_t count = COUNT_OF(QUAD) * (size_t)cracks->edge_count;
    sunder_vec3 *corners;
    uint32_t positions, material;
    TRY(ALLOCATE(&writer->memory, corners, count));
    for (size_t i = 0; i < count; i++)
        corners[i] = cracks->edges[i / COUNT_OF(QUAD)].corners[QUAD[i % COUNT_OF(QUAD)]];
    TRY(sio_write_array(writer, corners, GL_FLOAT, 3, count, GL_ARRAY_BUFFER, true, &positions));
    TRY(get_crack_material(exporter, cracks->color, &material));
    return sio_write_item(writer, LIST_MESHES,
                          json_pack("{sss[{s{si}si}]}", "name", "cracks", "primitives", "attributes",
                                    "POSITION", positions, "material", material),
                          mesh);
}
