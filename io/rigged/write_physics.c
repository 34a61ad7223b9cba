// Writes a physics asset as KHR_physics_rigid_bodies. A bone's node is the body, with the colliders and the
// constraints' frames as children. Each body is its own collision system, so that pairs can be excluded.
#include "rigged/rigged.h"

typedef struct physics_writer {
    part_writer *out;
    const sunder_physics_asset_desc *asset;
    json_t *lists, *shapes;
    uint32_t *body_nodes; // For each body, an unscaled node in its frame.
} physics_writer;

// Adds a node named BONE_SUFFIX below a body. Takes ownership of `extension`, which may be NULL.
static sunder_result add_body_child(const physics_writer *physics, uint32_t body, const char *suffix,
                                    sunder_vec3 position, sunder_quat rotation, json_t *extension,
                                    uint32_t *index)
{
    const char *name = sio_format(&physics->out->exporter->writer.memory, "%s_%s",
                                  physics->asset->bodies[body].bone, suffix);
    json_t *node = name ? sio_describe_node(name, &(sunder_bone_pose){position, rotation, {1, 1, 1}}) : NULL;
    sunder_result result = extension ? set_extension(node, BODY_EXTENSION, extension) : SUNDER_OK;
    TRY(sio_add_node(physics->out, physics->body_nodes[body], node, index));
    return result;
}

static sunder_result describe_hull(const physics_writer *physics, const sunder_bone_shape *shape,
                                   json_t **geometry)
{
    gltf_writer *writer = &physics->out->exporter->writer;
    uint32_t *indices, count, positions, triangles = 0, mesh;
    TRY(ALLOCATE(&writer->memory, indices, SUNDER_MAX_HULL_INDICES));
    TRY(sunder_triangulate_hull(physics->out->exporter->context, shape->points, shape->point_count, indices,
                                &count));
    TRY(sio_write_array(writer, shape->points, GL_FLOAT, 3, shape->point_count, GL_ARRAY_BUFFER, true,
                        &positions));
    if (count)
        TRY(sio_write_array(writer, indices, GL_UNSIGNED_INT, 1, count, GL_ELEMENT_ARRAY_BUFFER, false,
                            &triangles));
    // A flat hull has no triangles, and is written with mode 0, as points.
    json_t *json = json_pack("{s[{s{si}si}]}", "primitives", "attributes", "POSITION", positions,
                             count ? "indices" : "mode", triangles);
    TRY(sio_write_item(writer, LIST_MESHES, json, &mesh));
    return ALLOCATED(*geometry = json_pack("{sisb}", "mesh", mesh, "convexHull", true));
}

static sunder_result describe_shape(const physics_writer *physics, const sunder_bone_shape *shape,
                                    json_t **geometry)
{
    if (shape->kind == SUNDER_SHAPE_HULL)
        return describe_hull(physics, shape, geometry);
    sunder_vec3 half = shape->half_extents;
    double radius = shape->radius;
    uint32_t index;
    json_t *item = shape->kind == SUNDER_SHAPE_BOX ? json_pack("{sss{so}}", "type", "box", "box", "size",
                                                               json_vec3(to_vec3(scale(to_dvec3(half), 2))))
                   : shape->kind == SUNDER_SHAPE_SPHERE || half.y <= 0
                       ? json_pack("{sss{sf}}", "type", "sphere", "sphere", "radius", radius)
                       : json_pack("{sss{sfsfsf}}", "type", "capsule", "capsule", "height", 2.0 * half.y,
                                   "radiusBottom", radius, "radiusTop", radius);
    TRY(sio_push(physics->shapes, "shapes", item, &index));
    return ALLOCATED(*geometry = json_pack("{si}", "shape", index));
}

static sunder_result write_collision_filter(const physics_writer *physics, uint32_t index)
{
    const sunder_physics_asset_desc *asset = physics->asset;
    json_t *filter = json_pack("{s[o]}", "collisionSystems", sio_json_string(asset->bodies[index].bone));
    TRY(sio_push(physics->lists, "collisionFilters", filter, NULL));
    for (const sunder_body_pair *pair = asset->ignored_pairs;
         pair < asset->ignored_pairs + asset->ignored_pair_count; pair++)
        if (pair->bodies[0] == index)
            TRY(sio_push(filter, "notCollideWithSystems",
                         sio_json_string(asset->bodies[pair->bodies[1]].bone), NULL));
    return SUNDER_OK;
}

static sunder_result write_body(const physics_writer *physics, uint32_t index)
{
    part_writer *out = physics->out;
    const sunder_bone_body *body = &physics->asset->bodies[index];
    uint32_t bone = sunder_skeleton_find(out->info->skeleton, body->bone), child;
    json_t *node = json_array_get(out->nodes, bone), *geometry = NULL;
    TRY(set_extension(node, BODY_EXTENSION, json_pack("{s{sf}}", "motion", "mass", (double)body->mass)));
    TRY(set_extension(node, PHYSICS_EXTENSION, json_pack("{so}", "profile", sio_json_string(body->profile))));
    TRY(sio_push(physics->lists, "physicsMaterials", physics_material_json(body->friction, body->restitution),
                 NULL));
    TRY(write_collision_filter(physics, index));
    sunder_vec3 size = sunder_matrix_pose(&out->skeleton->rest_matrices[bone]).scale;
    physics->body_nodes[index] = out->first_node + bone;
    if (fabsf(size.x - 1) + fabsf(size.y - 1) + fabsf(size.z - 1) > 1e-4f &&
        fabsf(size.x * size.y * size.z) > 1e-30f) {
        sunder_bone_pose unscaled = {.rotation.w = 1, .scale = {1 / size.x, 1 / size.y, 1 / size.z}};
        TRY(sio_add_node(out, out->first_node + bone, sio_describe_node("in_metres", &unscaled),
                         &physics->body_nodes[index]));
    }
    for (const sunder_bone_shape *shape = body->shapes; shape && shape < body->shapes + body->shape_count;
         shape++) {
        TRY(describe_shape(physics, shape, &geometry));
        json_t *collider = json_pack("{s{sosisi}}", "collider", "geometry", geometry, "physicsMaterial",
                                     index, "collisionFilter", index);
        TRY(add_body_child(physics, index, "collider", shape->position, shape->rotation, collider, &child));
    }
    return SUNDER_OK;
}

static json_t *describe_angular_limit(int axis, double lowest, double highest)
{
    return json_pack("{s[i]sfsf}", "angularAxes", axis, "min", lowest, "max", highest);
}

static sunder_result write_constraint(const physics_writer *physics, const sunder_bone_constraint *constraint)
{
    uint32_t joint, pivot, socket;
    TRY(sio_push(physics->lists, "physicsJoints",
                 json_pack("{s[{s[iii]sfsf}ooo]}", "limits", "linearAxes", 0, 1, 2, "min", 0.0, "max", 0.0,
                           describe_angular_limit(0, constraint->lowest.x, constraint->highest.x),
                           describe_angular_limit(1, constraint->lowest.y, constraint->highest.y),
                           describe_angular_limit(2, constraint->lowest.z, constraint->highest.z)),
                 &joint));
    TRY(add_body_child(physics, constraint->bodies[1], "pivot", constraint->positions[1],
                       constraint->rotations[1], NULL, &pivot));
    return add_body_child(physics, constraint->bodies[0], "socket", constraint->positions[0],
                          constraint->rotations[0],
                          json_pack("{s{sisi}}", "joint", "connectedNode", pivot, "joint", joint), &socket);
}

sunder_result sio_write_physics(part_writer *out)
{
    physics_writer physics = {out, sunder_physics_asset_get_desc(out->info->physics), .lists = json_object()};
    TRY(ALLOCATED(physics.lists));
    TRY(sio_use_extension(out->exporter, BODY_EXTENSION, physics.lists));
    TRY(sio_use_extension(out->exporter, PHYSICS_EXTENSION,
                          json_pack("{sisIsf}", "version", RIGGED_VERSION, "iterations",
                                    (json_int_t)physics.asset->iterations, "spinDamping",
                                    (double)physics.asset->spin_damping)));
    TRY(ALLOCATE(&out->exporter->writer.memory, physics.body_nodes, physics.asset->body_count));
    for (uint32_t i = 0; i < physics.asset->body_count; i++) {
        for (uint32_t k = 0; !physics.shapes && k < physics.asset->bodies[i].shape_count; k++)
            if (physics.asset->bodies[i].shapes[k].kind != SUNDER_SHAPE_HULL)
                TRY(sio_use_extension(out->exporter, SHAPE_EXTENSION, physics.shapes = json_object()));
        TRY(write_body(&physics, i));
    }
    for (uint32_t i = 0; i < physics.asset->constraint_count; i++)
        TRY(write_constraint(&physics, &physics.asset->constraints[i]));
    return SUNDER_OK;
}
