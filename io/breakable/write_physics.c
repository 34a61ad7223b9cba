// Writes the chunks' bodies and colliders, as KHR_physics_rigid_bodies or as OMI_physics_body and _shape.
//
// Each hull is a child node of its chunk, without a mesh of its own. Nodes and meshes are numbered chunks
// first, then hulls. The KHR form then has one more node for each hull's mesh, outside the scene.
#include "breakable/breakable.h"

static const char *body_extension_name(const gltf_exporter *exporter)
{
    return exporter->desc.colliders == SUNDER_COLLIDERS_KHR ? BODY_EXTENSION : "OMI_physics_body";
}

sunder_result sio_add_chunk_physics(const gltf_exporter *exporter, uint32_t index, json_t *node)
{
    const sunder_chunk *chunk = sunder_breakable_get_chunk(exporter->breakable, index);
    if (exporter->desc.colliders == SUNDER_COLLIDERS_NONE || !chunk->collider_count)
        return SUNDER_OK;
    uint32_t first_child = exporter->info->chunk_count + chunk->first_collider;
    for (uint32_t i = 0; i < chunk->collider_count; i++)
        TRY(sio_push(node, "children", json_integer(first_child + i), NULL));
    double inertia[3], orientation[4];
    sunder_tensor_principal(&chunk->inertia, inertia, orientation);
    json_t *extensions =
        json_pack("{s{s{ss*sfs[fff]s[fff]s[ffff]}}}", body_extension_name(exporter), "motion", "type",
                  exporter->desc.colliders == SUNDER_COLLIDERS_OMI ? "dynamic" : NULL, "mass", chunk->mass,
                  "centerOfMass", 0.0, 0.0, 0.0, "inertiaDiagonal", inertia[0], inertia[1], inertia[2],
                  "inertiaOrientation", orientation[0], orientation[1], orientation[2], orientation[3]);
    return set_member(node, "extensions", extensions);
}

static sunder_result write_hull_meshes(gltf_exporter *exporter)
{
    gltf_writer *writer = &exporter->writer;
    size_t vertex_count = 0, index_count = 0;
    for (uint32_t i = 0; i < exporter->info->collider_count; i++) {
        vertex_count += sunder_breakable_get_collider(exporter->breakable, i)->vertex_count;
        index_count += sunder_breakable_get_collider(exporter->breakable, i)->index_count;
    }
    sunder_vec3 *vertices;
    uint16_t *indices;
    uint32_t vertex_view, index_view;
    TRY(ALLOCATE(&writer->memory, vertices, vertex_count));
    TRY(ALLOCATE(&writer->memory, indices, index_count));
    TRY(sio_write_view(writer,
                       json_pack("{sisi}", "byteStride", (int)sizeof *vertices, "target", GL_ARRAY_BUFFER),
                       vertices, vertex_count * sizeof *vertices, &vertex_view));
    TRY(sio_write_view(writer, json_pack("{si}", "target", GL_ELEMENT_ARRAY_BUFFER), indices,
                       index_count * sizeof *indices, &index_view));

    vertex_count = index_count = 0;
    for (uint32_t i = 0, positions, triangles; i < exporter->info->collider_count; i++) {
        const sunder_collider *hull = sunder_breakable_get_collider(exporter->breakable, i);
        TRY(sio_write_accessor(writer, vertex_view, vertex_count * sizeof *vertices, GL_FLOAT, 3,
                               hull->vertex_count, &(sunder_view){hull->vertices, sizeof *vertices},
                               &positions));
        TRY(sio_write_accessor(writer, index_view, index_count * sizeof *indices, GL_UNSIGNED_SHORT, 1,
                               hull->index_count, NULL, &triangles));
        json_t *mesh = json_pack("{s[{s{si}si}]}", "primitives", "attributes", "POSITION", positions,
                                 "indices", triangles);
        TRY(sio_write_item(writer, LIST_MESHES, mesh, NULL));
        for (uint32_t k = 0; k < hull->vertex_count; k++)
            vertices[vertex_count++] = hull->vertices[k];
        for (uint32_t k = 0; k < hull->index_count; k++)
            indices[index_count++] = hull->indices[k];
    }
    return SUNDER_OK;
}

static sunder_result write_collider_nodes(gltf_exporter *exporter)
{
    json_int_t first_shape_node = (json_int_t)exporter->info->chunk_count + exporter->info->collider_count;
    for (uint32_t index = 0; index < exporter->info->chunk_count; index++) {
        const sunder_chunk *chunk = sunder_breakable_get_chunk(exporter->breakable, index);
        for (uint32_t i = 0; i < chunk->collider_count; i++) {
            json_int_t hull = (json_int_t)chunk->first_collider + i;
            bool khr = exporter->desc.colliders == SUNDER_COLLIDERS_KHR;
            json_t *shape = khr ? json_pack("{sIsb}", "node", first_shape_node + hull, "convexHull", true)
                                : json_integer(hull);
            json_t *node = json_pack("{sos{s{s{sosi}}}}", "name", json_sprintf("collider_%u_%u", index, i),
                                     "extensions", body_extension_name(exporter), "collider",
                                     khr ? "geometry" : "shape", shape, "physicsMaterial", chunk->material);
            TRY(sio_write_item(&exporter->writer, LIST_NODES, node, NULL));
        }
    }
    return SUNDER_OK;
}

// Writes what a collider refers to for each hull's mesh: a node for KHR, or a shape for OMI.
static sunder_result write_hull_shapes(gltf_exporter *exporter)
{
    bool khr = exporter->desc.colliders == SUNDER_COLLIDERS_KHR;
    json_t *shapes = khr ? NULL : json_object();
    if (!khr)
        TRY(sio_use_extension(exporter, "OMI_physics_shape", shapes));
    for (uint32_t i = 0; i < exporter->info->collider_count; i++) {
        json_int_t mesh = (json_int_t)exporter->info->chunk_count + i;
        if (khr)
            TRY(sio_write_item(&exporter->writer, LIST_NODES,
                               json_pack("{sosI}", "name", json_sprintf("hull_%u", i), "mesh", mesh), NULL));
        else
            TRY(sio_push(shapes, "shapes", json_pack("{sss{sI}}", "type", "convex", "convex", "mesh", mesh),
                         NULL));
    }
    return SUNDER_OK;
}

sunder_result sio_write_colliders(gltf_exporter *exporter)
{
    if (exporter->desc.colliders == SUNDER_COLLIDERS_NONE)
        return SUNDER_OK;
    json_t *extension = json_object();
    TRY(sio_use_extension(exporter, body_extension_name(exporter), extension));
    for (uint32_t i = 0; i < exporter->info->material_count; i++) {
        const sunder_material *material = sunder_breakable_get_material(exporter->breakable, i);
        TRY(sio_push(extension, "physicsMaterials",
                     physics_material_json(material->friction, material->restitution), NULL));
    }
    TRY(write_hull_meshes(exporter));
    TRY(write_collider_nodes(exporter));
    return write_hull_shapes(exporter);
}
