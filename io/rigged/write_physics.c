// A physics asset as KHR_physics_rigid_bodies. A bone's node is the body, and has its colliders and the ends
// of its constraints below it. Each body is a collision system of its own, which is how pairs are kept from
// colliding.
#include "rigged/rigged.h"

typedef struct physics_writer {
    part_writer *out;
    const sunder_physics_asset_desc *asset;
    json_t *lists, *shapes;
    uint32_t *holders; // For each body, a node in its frame.
} physics_writer;

static sunder_result add_child(const physics_writer *work, uint32_t body, const char *role,
                               sunder_vec3 position, sunder_quat rotation, json_t *extension, uint32_t *index)
{
    const char *name =
        sio_format(&work->out->bake->writer.memory, "%s_%s", work->asset->bodies[body].bone, role);
    json_t *node = name ? sio_posed_node(name, &(sunder_bone_pose){position, rotation, {1, 1, 1}}) : NULL;
    sunder_result result = extension ? set_extension(node, BODY_EXTENSION, extension) : SUNDER_OK;
    TRY(sio_add_node(work->out, work->holders[body], node, index));
    return result;
}

static sunder_result describe_hull(const physics_writer *work, const sunder_bone_shape *shape,
                                   json_t **geometry)
{
    gltf_writer *writer = &work->out->bake->writer;
    uint32_t *indices, count, positions, triangles = 0, mesh, node;
    TRY(ALLOCATE(&writer->memory, indices, SUNDER_MAX_HULL_INDICES));
    TRY(sunder_triangulate_hull(work->out->bake->context, shape->points, shape->point_count, indices,
                                &count));
    TRY(sio_write_array(writer, shape->points, GL_FLOAT, 3, shape->point_count, GL_ARRAY_BUFFER, true,
                        &positions));
    TRY(count ? sio_write_array(writer, indices, GL_UNSIGNED_INT, 1, count, GL_ELEMENT_ARRAY_BUFFER, false,
                                &triangles)
              : SUNDER_OK);
    TRY(sio_write_item(writer, LIST_MESHES,
                       json_pack("{s[{s{sI}sI}]}", "primitives", "attributes", "POSITION",
                                 (json_int_t)positions, count ? "indices" : "mode", (json_int_t)triangles),
                       &mesh));
    TRY(sio_add_node(work->out, SUNDER_NONE,
                     json_pack("{sosI}", "name", json_sprintf("hull_%u", mesh), "mesh", (json_int_t)mesh),
                     &node));
    return ALLOCATED(*geometry = json_pack("{sIsb}", "node", (json_int_t)node, "convexHull", true));
}

static sunder_result describe_shape(const physics_writer *work, const sunder_bone_shape *shape,
                                    json_t **geometry)
{
    if (shape->kind == SUNDER_SHAPE_HULL)
        return describe_hull(work, shape, geometry);
    sunder_vec3 half = shape->half_extents;
    double radius = shape->radius;
    uint32_t index;
    json_t *item = shape->kind == SUNDER_SHAPE_BOX ? json_pack("{sss{so}}", "type", "box", "box", "size",
                                                               json_vec3(to_vec3(scale(to_dvec3(half), 2))))
                   : shape->kind == SUNDER_SHAPE_SPHERE || half.y <= 0
                       ? json_pack("{sss{sf}}", "type", "sphere", "sphere", "radius", radius)
                       : json_pack("{sss{sfsfsf}}", "type", "capsule", "capsule", "height", 2.0 * half.y,
                                   "radiusBottom", radius, "radiusTop", radius);
    TRY(sio_push(work->shapes, "shapes", item, &index));
    return ALLOCATED(*geometry = json_pack("{sI}", "shape", (json_int_t)index));
}

static sunder_result write_filter(const physics_writer *work, uint32_t index)
{
    const sunder_physics_asset_desc *asset = work->asset;
    json_t *filter = json_pack("{s[o]}", "collisionSystems", sio_json_text(asset->bodies[index].bone));
    TRY(sio_push(work->lists, "collisionFilters", filter, NULL));
    for (const sunder_body_pair *pair = asset->ignored_pairs;
         pair < asset->ignored_pairs + asset->ignored_pair_count; pair++)
        if (pair->bodies[0] == index)
            TRY(sio_push(filter, "notCollideWithSystems", sio_json_text(asset->bodies[pair->bodies[1]].bone),
                         NULL));
    return SUNDER_OK;
}

static sunder_result write_body(const physics_writer *work, uint32_t index)
{
    part_writer *out = work->out;
    const sunder_bone_body *body = &work->asset->bodies[index];
    uint32_t bone = sunder_skeleton_find(out->info->skeleton, body->bone), child;
    json_t *node = json_array_get(out->nodes, bone), *geometry = NULL;
    TRY(set_extension(node, BODY_EXTENSION, json_pack("{s{sf}}", "motion", "mass", (double)body->mass)));
    TRY(set_extension(node, PHYSICS_EXTENSION, json_pack("{so}", "profile", sio_json_text(body->profile))));
    TRY(sio_push(work->lists, "physicsMaterials", physics_material_json(body->friction, body->restitution),
                 NULL));
    TRY(write_filter(work, index));
    sunder_vec3 size = sunder_matrix_pose(&out->skeleton->rest_matrices[bone]).scale;
    work->holders[index] = out->first_node + bone;
    if (fabsf(size.x - 1) + fabsf(size.y - 1) + fabsf(size.z - 1) > 1e-4f &&
        fabsf(size.x * size.y * size.z) > 1e-30f)
        TRY(sio_add_node(
            out, work->holders[index],
            sio_posed_node("in_metres", &(sunder_bone_pose){.rotation.w = 1,
                                                            .scale = {1 / size.x, 1 / size.y, 1 / size.z}}),
            &work->holders[index]));
    for (const sunder_bone_shape *shape = body->shapes; shape && shape < body->shapes + body->shape_count;
         shape++) {
        TRY(describe_shape(work, shape, &geometry));
        TRY(add_child(work, index, "collider", shape->position, shape->rotation,
                      json_pack("{s{sosIsI}}", "collider", "geometry", geometry, "physicsMaterial",
                                (json_int_t)index, "collisionFilter", (json_int_t)index),
                      &child));
    }
    return SUNDER_OK;
}

static json_t *angular_limit(int axis, double lowest, double highest)
{
    return json_pack("{s[i]sfsf}", "angularAxes", axis, "min", lowest, "max", highest);
}

static sunder_result write_constraint(const physics_writer *work, const sunder_bone_constraint *link)
{
    uint32_t joint, far, near;
    TRY(sio_push(work->lists, "physicsJoints",
                 json_pack("{s[{s[iii]sfsf}ooo]}", "limits", "linearAxes", 0, 1, 2, "min", 0.0, "max", 0.0,
                           angular_limit(0, link->lowest.x, link->highest.x),
                           angular_limit(1, link->lowest.y, link->highest.y),
                           angular_limit(2, link->lowest.z, link->highest.z)),
                 &joint));
    TRY(add_child(work, link->bodies[1], "pivot", link->positions[1], link->rotations[1], NULL, &far));
    return add_child(
        work, link->bodies[0], "socket", link->positions[0], link->rotations[0],
        json_pack("{s{sIsI}}", "joint", "connectedNode", (json_int_t)far, "joint", (json_int_t)joint), &near);
}

sunder_result sio_write_physics(part_writer *out)
{
    physics_writer work = {out, sunder_physics_asset_get_desc(out->info->physics), .lists = json_object()};
    TRY(work.lists ? sio_use_extension(out->bake, BODY_EXTENSION, work.lists) : SUNDER_OUT_OF_MEMORY);
    TRY(sio_use_extension(out->bake, PHYSICS_EXTENSION,
                          json_pack("{sisIsf}", "version", RIGGED_VERSION, "iterations",
                                    (json_int_t)work.asset->iterations, "spinDamping",
                                    (double)work.asset->spin_damping)));
    TRY(ALLOCATE(&out->bake->writer.memory, work.holders, work.asset->body_count));
    for (uint32_t i = 0; i < work.asset->body_count; i++) {
        for (uint32_t k = 0; !work.shapes && k < work.asset->bodies[i].shape_count; k++)
            if (work.asset->bodies[i].shapes[k].kind != SUNDER_SHAPE_HULL)
                TRY(sio_use_extension(out->bake, SHAPE_EXTENSION, work.shapes = json_object()));
        TRY(write_body(&work, i));
    }
    for (uint32_t i = 0; i < work.asset->constraint_count; i++)
        TRY(write_constraint(&work, &work.asset->constraints[i]));
    return SUNDER_OK;
}
