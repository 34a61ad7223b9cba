// Bodies and colliders, as KHR_physics_rigid_bodies or as OMI_physics_body with OMI_physics_shape.
//
// Each hull is a child node of its chunk, without a mesh of its own. Nodes and meshes are numbered chunks
// first, then hulls; the KHR form then has one more node for each hull's mesh, outside the scene.
#include "breakable/breakable.h"

static const char *body_extension(const baker *bake)
{
    return bake->desc.colliders == SUNDER_COLLIDERS_KHR ? BODY_EXTENSION : "OMI_physics_body";
}

sunder_result sio_chunk_physics(const baker *bake, uint32_t index, json_t **extensions, json_t **children)
{
    const sunder_chunk *chunk = sunder_breakable_get_chunk(bake->breakable, index);
    if (bake->desc.colliders == SUNDER_COLLIDERS_NONE || !chunk->collider_count)
        return SUNDER_OK;
    double inertia[3], turn[4];
    sunder_tensor_principal(&chunk->inertia, inertia, turn);
    *extensions = json_pack("{s{s{ss*sfs[fff]s[fff]s[ffff]}}}", body_extension(bake), "motion", "type",
                            bake->desc.colliders == SUNDER_COLLIDERS_OMI ? "dynamic" : NULL, "mass",
                            chunk->mass, "centerOfMass", 0.0, 0.0, 0.0, "inertiaDiagonal", inertia[0],
                            inertia[1], inertia[2], "inertiaOrientation", turn[0], turn[1], turn[2], turn[3]);
    *children = json_array();
    bool failed = !*extensions;
    for (uint32_t i = 0; i < chunk->collider_count; i++)
        failed |= json_array_append_new(
                      *children, json_integer(bake->info->chunk_count + chunk->first_collider + i)) != 0;
    if (failed) {
        json_decref(*extensions);
        json_decref(*children);
    }
    return STORED(failed);
}

static sunder_result write_hull_meshes(baker *bake)
{
    size_t vertex_count = 0, index_count = 0;
    for (uint32_t i = 0; i < bake->info->collider_count; i++) {
        vertex_count += sunder_breakable_get_collider(bake->breakable, i)->vertex_count;
        index_count += sunder_breakable_get_collider(bake->breakable, i)->index_count;
    }
    sunder_vec3 *vertices;
    uint16_t *indices;
    uint32_t vertex_view, index_view;
    TRY(ALLOCATE(&bake->writer.memory, vertices, vertex_count));
    TRY(ALLOCATE(&bake->writer.memory, indices, index_count));
    TRY(sio_write_view(&bake->writer,
                       json_pack("{sisi}", "byteStride", (int)sizeof *vertices, "target", GL_ARRAY_BUFFER),
                       (bytes){(const uint8_t *)vertices, vertex_count * sizeof *vertices}, &vertex_view));
    TRY(sio_write_view(&bake->writer, json_pack("{si}", "target", GL_ELEMENT_ARRAY_BUFFER),
                       (bytes){(const uint8_t *)indices, index_count * sizeof *indices}, &index_view));

    vertex_count = index_count = 0;
    for (uint32_t i = 0, positions, triangles; i < bake->info->collider_count; i++) {
        const sunder_collider *hull = sunder_breakable_get_collider(bake->breakable, i);
        TRY(sio_write_accessor(&bake->writer, vertex_view, vertex_count * sizeof *vertices, GL_FLOAT, 3,
                               hull->vertex_count, &(sunder_view){hull->vertices, sizeof *vertices},
                               &positions));
        TRY(sio_write_accessor(&bake->writer, index_view, index_count * sizeof *indices, GL_UNSIGNED_SHORT, 1,
                               hull->index_count, NULL, &triangles));
        TRY(sio_write_item(&bake->writer, LIST_MESHES,
                           json_pack("{s[{s{sI}sI}]}", "primitives", "attributes", "POSITION",
                                     (json_int_t)positions, "indices", (json_int_t)triangles),
                           NULL));
        for (uint32_t k = 0; k < hull->vertex_count; k++)
            vertices[vertex_count++] = hull->vertices[k];
        for (uint32_t k = 0; k < hull->index_count; k++)
            indices[index_count++] = hull->indices[k];
    }
    return SUNDER_OK;
}

static sunder_result write_hull_nodes(baker *bake)
{
    json_int_t first_holder = (json_int_t)bake->info->chunk_count + bake->info->collider_count;
    for (uint32_t index = 0; index < bake->info->chunk_count; index++) {
        const sunder_chunk *chunk = sunder_breakable_get_chunk(bake->breakable, index);
        for (uint32_t i = 0; i < chunk->collider_count; i++) {
            json_int_t hull = (json_int_t)chunk->first_collider + i;
            bool khr = bake->desc.colliders == SUNDER_COLLIDERS_KHR;
            json_t *shape = khr ? json_pack("{sIsb}", "node", first_holder + hull, "convexHull", true)
                                : json_integer(hull);
            TRY(sio_write_item(&bake->writer, LIST_NODES,
                               json_pack("{sos{s{s{sosI}}}}", "name",
                                         json_sprintf("collider_%u_%u", index, i), "extensions",
                                         body_extension(bake), "collider", khr ? "geometry" : "shape", shape,
                                         "physicsMaterial", (json_int_t)chunk->material),
                               NULL));
        }
    }
    return SUNDER_OK;
}

// Gives each hull's mesh what the colliders refer to: a node, or a shape.
static sunder_result write_hull_holders(baker *bake)
{
    bool khr = bake->desc.colliders == SUNDER_COLLIDERS_KHR;
    json_t *shapes = khr ? NULL : json_object();
    if (!khr)
        TRY(sio_use_extension(bake, "OMI_physics_shape", shapes));
    for (uint32_t i = 0; i < bake->info->collider_count; i++) {
        json_int_t mesh = (json_int_t)bake->info->chunk_count + i;
        if (khr)
            TRY(sio_write_item(&bake->writer, LIST_NODES,
                               json_pack("{sosI}", "name", json_sprintf("hull_%u", i), "mesh", mesh), NULL));
        else
            TRY(sio_push(shapes, "shapes", json_pack("{sss{sI}}", "type", "convex", "convex", "mesh", mesh),
                         NULL));
    }
    return SUNDER_OK;
}

sunder_result sio_write_colliders(baker *bake)
{
    if (bake->desc.colliders == SUNDER_COLLIDERS_NONE)
        return SUNDER_OK;
    json_t *extension = json_object();
    TRY(sio_use_extension(bake, body_extension(bake), extension));
    for (uint32_t i = 0; i < bake->info->material_count; i++) {
        const sunder_material *material = sunder_breakable_get_material(bake->breakable, i);
        TRY(sio_push(extension, "physicsMaterials",
                     physics_material_json(material->friction, material->restitution), NULL));
    }
    TRY(write_hull_meshes(bake));
    TRY(write_hull_nodes(bake));
    return write_hull_holders(bake);
}
