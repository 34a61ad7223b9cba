// Writes the chunks' bodies and colliders, as KHR_physics_rigid_bodies or as OMI_physics_body and _shape.
//
// Each hull is a child node of its chunk, without a mesh of its own. Nodes and meshes are numbered chunks
// first, then hulls.
//
// The OMI form is for Godot, which drops the mesh of a body's node and ignores `inertiaOrientation`. So a
// chunk's node is rotated to its principal axes, its mesh is on a child, and all its children rotate back.
// The meshes' nodes come last.
#include "breakable/breakable.h"
#include "math/transform.h"

typedef struct principal_inertia {
    double moments[3];
    quat rotation;
} principal_inertia;

static const char *body_extension_name(const gltf_exporter *exporter)
{
    return exporter->desc.colliders == SUNDER_COLLIDERS_KHR ? BODY_EXTENSION : "OMI_physics_body";
}

// Orders the principal axes by quarter turns, until none brings them nearer to the model's axes.
static principal_inertia find_body_axes(const sunder_chunk *chunk)
{
    static const dvec3 TURN_AXES[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    const float MIN_GAIN = 1e-4f; // Above rounding, so that equally near orders do not alternate.
    principal_inertia body;
    double rotation[4];
    sunder_tensor_principal(&chunk->inertia, body.moments, rotation);
    body.rotation = unit_quat((dvec3){rotation[0], rotation[1], rotation[2]}, rotation[3]);
    for (size_t i = 0; i < COUNT_OF(TURN_AXES);) {
        principal_inertia next = body;
        next.rotation = quat_mul(body.rotation, unit_quat(TURN_AXES[i], 1));
        next.moments[(i + 1) % 3] = body.moments[(i + 2) % 3];
        next.moments[(i + 2) % 3] = body.moments[(i + 1) % 3];
        bool is_nearer = fabsf(next.rotation.w) > fabsf(body.rotation.w) + MIN_GAIN;
        body = is_nearer ? next : body;
        i = is_nearer ? 0 : i + 1;
    }
    return body;
}

// The rotation of a chunk's child nodes, or NULL if they have none.
static json_t *child_rotation_json(const gltf_exporter *exporter, const sunder_chunk *chunk)
{
    if (exporter->desc.colliders != SUNDER_COLLIDERS_OMI)
        return NULL;
    quat inverse = quat_conjugate(find_body_axes(chunk).rotation);
    return sio_json_floats(&inverse.x, 4);
}

// Moves the mesh of a chunk's node to its first child, and gives the node its `rotation`.
static sunder_result move_mesh_to_child(const gltf_exporter *exporter, uint32_t index, quat rotation,
                                        json_t *node)
{
    json_int_t child = (json_int_t)exporter->info->chunk_count + exporter->info->collider_count + index;
    json_object_del(node, "mesh");
    TRY(sio_push(node, "children", json_integer(child), NULL));
    return set_member(node, "rotation", sio_json_floats(&rotation.x, 4));
}

static json_t *omi_motion_json(double mass, const double moments[3])
{
    return json_pack("{sssfs[fff]s[fff]}", "type", "dynamic", "mass", mass, "centerOfMass", 0.0, 0.0, 0.0,
                     "inertiaDiagonal", moments[0], moments[1], moments[2]);
}

static json_t *khr_motion_json(double mass, const principal_inertia *body)
{
    return json_pack("{sfs[fff]s[fff]so}", "mass", mass, "centerOfMass", 0.0, 0.0, 0.0, "inertiaDiagonal",
                     body->moments[0], body->moments[1], body->moments[2], "inertiaOrientation",
                     sio_json_floats(&body->rotation.x, 4));
}

sunder_result sio_add_chunk_physics(const gltf_exporter *exporter, uint32_t index, json_t *node)
{
    const sunder_chunk *chunk = sunder_breakable_get_chunk(exporter->breakable, index);
    bool omi = exporter->desc.colliders == SUNDER_COLLIDERS_OMI;
    principal_inertia body = find_body_axes(chunk);
    if (omi)
        TRY(move_mesh_to_child(exporter, index, body.rotation, node));
    if (exporter->desc.colliders == SUNDER_COLLIDERS_NONE || !chunk->collider_count)
        return SUNDER_OK;
    uint32_t first_child = exporter->info->chunk_count + chunk->first_collider;
    for (uint32_t i = 0; i < chunk->collider_count; i++)
        TRY(sio_push(node, "children", json_integer(first_child + i), NULL));
    json_t *motion = omi ? omi_motion_json(chunk->mass, body.moments) : khr_motion_json(chunk->mass, &body);
    return set_member(node, "extensions",
                      json_pack("{s{so}}", body_extension_name(exporter), "motion", motion));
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
    for (uint32_t index = 0; index < exporter->info->chunk_count; index++) {
        const sunder_chunk *chunk = sunder_breakable_get_chunk(exporter->breakable, index);
        for (uint32_t i = 0; i < chunk->collider_count; i++) {
            json_int_t hull = (json_int_t)chunk->first_collider + i;
            bool khr = exporter->desc.colliders == SUNDER_COLLIDERS_KHR;
            json_t *shape =
                khr ? json_pack("{sIsb}", "mesh", exporter->info->chunk_count + hull, "convexHull", true)
                    : json_integer(hull);
            json_t *node = json_pack("{soso*s{s{s{sosi}}}}", "name", json_sprintf("collider_%u_%u", index, i),
                                     "rotation", child_rotation_json(exporter, chunk), "extensions",
                                     body_extension_name(exporter), "collider", khr ? "geometry" : "shape",
                                     shape, "physicsMaterial", chunk->material);
            TRY(sio_write_item(&exporter->writer, LIST_NODES, node, NULL));
        }
    }
    return SUNDER_OK;
}

static sunder_result write_omi_shapes(gltf_exporter *exporter)
{
    json_t *shapes = json_object();
    TRY(sio_use_extension(exporter, "OMI_physics_shape", shapes));
    for (uint32_t i = 0; i < exporter->info->collider_count; i++) {
        json_int_t mesh = (json_int_t)exporter->info->chunk_count + i;
        TRY(sio_push(shapes, "shapes", json_pack("{sss{sI}}", "type", "convex", "convex", "mesh", mesh),
                     NULL));
    }
    return SUNDER_OK;
}

static sunder_result write_mesh_nodes(gltf_exporter *exporter)
{
    for (uint32_t i = 0; i < exporter->info->chunk_count; i++) {
        json_t *rotation = child_rotation_json(exporter, sunder_breakable_get_chunk(exporter->breakable, i));
        json_t *node =
            json_pack("{sosiso}", "name", json_sprintf("mesh_%u", i), "mesh", i, "rotation", rotation);
        TRY(sio_write_item(&exporter->writer, LIST_NODES, node, NULL));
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
    if (exporter->desc.colliders == SUNDER_COLLIDERS_KHR)
        return SUNDER_OK;
    TRY(write_omi_shapes(exporter));
    return write_mesh_nodes(exporter);
}
