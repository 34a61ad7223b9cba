// Reads KHR_physics_rigid_bodies as a physics asset. A body belongs to the nearest bone at or above its node.
#include "rigged/rigged.h"

#define PI_F ((float)PI)
#define WATER_DENSITY 1000

typedef struct gltf_body {
    uint32_t node; // The node of the body's bone.
    const json_t *motion, *filter;
    buffer shapes; // `sunder_bone_shape`
} gltf_body;

typedef struct physics_reader {
    loader *load;
    const rigged_model *source;
    const json_t *lists;
    uint32_t *node_bodies; // The body that each node is part of, or SUNDER_NONE.
    gltf_body *gltf_bodies;
    sunder_bone_body *bodies;
    buffer constraints, pairs;
    uint32_t count;
} physics_reader;

// The item of one of the extension's root lists whose index is `holder[key]`, or NULL.
static const json_t *get_physics_item(const physics_reader *reader, const char *list, const json_t *holder,
                                      const char *key)
{
    return json_array_get(json_object_get(reader->lists, list), get_size(holder, key, SIZE_MAX));
}

// A member of a node's KHR_physics_rigid_bodies, or NULL.
static const json_t *get_node_physics(const physics_reader *reader, size_t node, const char *key)
{
    return json_object_get(get_extension(item_at(reader->load->model, "nodes", node), BODY_EXTENSION), key);
}

// A node's pose relative to its body's bone, without that bone's scale.
static sunder_bone_pose pose_in_body(const physics_reader *reader, size_t node)
{
    const affine *worlds = reader->load->model->worlds;
    affine bone = worlds[reader->gltf_bodies[reader->node_bodies[node]].node], relative = worlds[node];
    quat q = quat_conjugate(sio_affine_to_pose(bone).rotation);
    affine to_body = sio_trs_to_affine(&(node_trs){{{0}, {q.x, q.y, q.z, q.w}, {1, 1, 1}}});
    relative.offset = sub(relative.offset, bone.offset);
    return sio_affine_to_pose(affine_mul(to_body, relative));
}

// Assigns a node to its parent's body or, if it has a "motion", to its bone's body. Parents must come first.
static void assign_body(physics_reader *reader, uint32_t node)
{
    const sunder_model *model = reader->load->model;
    const sunder_bone *bones = sunder_skeleton_get_info(reader->source->skeleton)->bones;
    uint32_t parent = model->parents[node], bone_node = node, *body = &reader->node_bodies[node];
    *body = parent == SUNDER_NONE ? SUNDER_NONE : reader->node_bodies[parent];
    if (!get_node_physics(reader, node, "motion"))
        return;
    while (bone_node != SUNDER_NONE && (reader->source->node_bones[bone_node] == SUNDER_NONE ||
                                        bones[reader->source->node_bones[bone_node]].is_helper))
        bone_node = model->parents[bone_node];
    for (*body = 0; *body < reader->count && reader->gltf_bodies[*body].node != bone_node;)
        ++*body;
    if (bone_node == SUNDER_NONE) {
        *body = SUNDER_NONE;
    } else if (*body == reader->count) {
        const json_t *extension = get_extension(item_at(model, "nodes", node), PHYSICS_EXTENSION);
        reader->gltf_bodies[reader->count] =
            (gltf_body){.node = bone_node, .motion = get_node_physics(reader, node, "motion")};
        reader->bodies[reader->count++] =
            (sunder_bone_body){bones[reader->source->node_bones[bone_node]].name, .friction = 0.6f,
                               .profile = json_string_value(json_object_get(extension, "profile"))};
    }
}

// Makes `shape` the hull of the vertices of a mesh, scaled by `size`.
static sunder_result read_hull(physics_reader *reader, const json_t *mesh, sunder_vec3 size,
                               sunder_bone_shape *shape)
{
    CHECK(reader->load->context, mesh, "a bone's collider refers to a mesh that does not exist");
    sunder_vec3 *points = NULL;
    size_t i;
    json_t *primitive;
    json_array_foreach (json_object_get(mesh, "primitives"), i, primitive) {
        accessor positions;
        size_t index = get_size(json_object_get(primitive, "attributes"), "POSITION", SIZE_MAX);
        TRY(sio_get_accessor(reader->load, index, &positions));
        TRY(ALLOCATE_BUDGETED(reader->load, &reader->load->scratch, points,
                              shape->point_count + positions.count));
        if (shape->points)
            memcpy(points, shape->points, shape->point_count * sizeof *points);
        sio_read_floats(&positions, 3, (float *)(points + shape->point_count));
        shape->points = points;
        shape->point_count += (uint32_t)positions.count;
    }
    for (i = 0; points && i < shape->point_count; i++)
        points[i] = to_vec3(mul(to_dvec3(points[i]), to_dvec3(size)));
    shape->kind = SUNDER_SHAPE_HULL;
    return SUNDER_OK;
}

// Reads a sphere, box or capsule. A cylinder becomes a capsule of equal length and mean radius.
static sunder_result read_primitive_shape(const physics_reader *reader, const json_t *json, sunder_vec3 size,
                                          sunder_bone_shape *shape)
{
    const char *type = get_string(json, "type");
    const json_t *numbers = json_object_get(json, type), *sides = json_object_get(numbers, "size");
    size = to_vec3(absolute(to_dvec3(size)));
    if (strcmp(type, "sphere") == 0) {
        shape->radius = get_float(numbers, "radius", 0.5) * fmaxf(size.x, fmaxf(size.y, size.z));
    } else if (strcmp(type, "box") == 0) {
        float half[3];
        for (size_t k = 0; k < 3; k++)
            half[k] = sides ? (float)fmin(fabs(json_number_value(json_array_get(sides, k))), 1e30) / 2 : 0.5f;
        shape->kind = SUNDER_SHAPE_BOX;
        shape->half_extents = to_vec3(mul(load3(half), to_dvec3(size)));
    } else {
        CHECK(reader->load->context, strcmp(type, "capsule") == 0 || strcmp(type, "cylinder") == 0,
              "a bone's collider has no shape, or one of the type \"%.50s\"", type);
        shape->kind = SUNDER_SHAPE_CAPSULE;
        shape->radius = (get_float(numbers, "radiusTop", 0.25) + get_float(numbers, "radiusBottom", 0.25)) /
                        2 * fmaxf(size.x, size.z);
        shape->half_extents.y =
            fmaxf(get_float(numbers, "height", 0.5) / 2 * size.y - (type[1] == 'y' ? shape->radius : 0),
                  1e-3f * shape->radius);
    }
    return SUNDER_OK;
}

static sunder_result read_collider(physics_reader *reader, uint32_t node, const json_t *collider)
{
    const json_t *geometry = json_object_get(collider, "geometry"),
                 *material = get_physics_item(reader, "physicsMaterials", collider, "physicsMaterial");
    const json_t *shapes =
        json_object_get(get_extension(reader->load->model->root, SHAPE_EXTENSION), "shapes");
    gltf_body *source = &reader->gltf_bodies[reader->node_bodies[node]];
    sunder_bone_body *body = &reader->bodies[reader->node_bodies[node]];
    sunder_bone_pose pose = pose_in_body(reader, node);
    sunder_bone_shape shape = {.position = pose.translation, .rotation = pose.rotation};
    size_t index = get_size(geometry ? geometry : collider, "shape", SIZE_MAX);
    TRY(json_object_get(geometry, "mesh") || json_object_get(geometry, "node")
            ? read_hull(reader, get_geometry_mesh(reader->load->model, geometry), pose.scale, &shape)
            : read_primitive_shape(reader, json_array_get(shapes, index), pose.scale, &shape));
    if (!source->shapes.size) {
        body->friction = get_float(material, "dynamicFriction", body->friction);
        body->restitution = get_float(material, "restitution", 0);
        source->filter = get_physics_item(reader, "collisionFilters", collider, "collisionFilter");
    }
    TRY(sio_append(&source->shapes, &shape, sizeof shape));
    body->shapes = (const sunder_bone_shape *)source->shapes.data;
    body->shape_count++;
    return SUNDER_OK;
}

// Reads a ball joint with angular limits. Linear limits are ignored, and a cone limits each of its axes.
static sunder_result read_joint(physics_reader *reader, uint32_t node, const json_t *joint)
{
    size_t other = get_size(joint, "connectedNode", SIZE_MAX), i, k;
    if (other >= reader->load->model->info.node_count || reader->node_bodies[other] == SUNDER_NONE ||
        reader->node_bodies[other] == reader->node_bodies[node])
        return SUNDER_OK;
    float lowest[3] = {-PI_F, -PI_F / 2, -PI_F / 2}, highest[3] = {PI_F, PI_F / 2, PI_F / 2};
    json_t *limit, *axis;
    json_array_foreach (json_object_get(get_physics_item(reader, "physicsJoints", joint, "joint"), "limits"),
                        i, limit) {
        json_array_foreach (json_object_get(limit, "angularAxes"), k, axis) {
            size_t index = to_size(axis, 0) % 3;
            bool is_cone = json_array_size(json_object_get(limit, "angularAxes")) > 1;
            float upper = get_float(limit, "max", PI_F),
                  lower = is_cone ? -upper : get_float(limit, "min", -PI_F);
            highest[index] = fmaxf(fminf(highest[index], upper), lowest[index]);
            lowest[index] = fminf(fmaxf(lowest[index], lower), highest[index]);
        }
    }
    sunder_bone_pose pose_a = pose_in_body(reader, node), pose_b = pose_in_body(reader, other);
    sunder_bone_constraint constraint = {{reader->node_bodies[node], reader->node_bodies[other]},
                                         {pose_a.translation, pose_b.translation},
                                         {pose_a.rotation, pose_b.rotation},
                                         {lowest[0], lowest[1], lowest[2]},
                                         {highest[0], highest[1], highest[2]}};
    return sio_append(&reader->constraints, &constraint, sizeof constraint);
}

static bool lists_intersect(const json_t *a, const json_t *b)
{
    for (size_t i = 0; i < json_array_size(a) * json_array_size(b); i++)
        if (json_equal(json_array_get(a, i % json_array_size(a)), json_array_get(b, i / json_array_size(a))))
            return true;
    return false;
}

// Whether the collision filter `filter` forbids contact with a collider whose filter is `other`.
static bool filter_excludes(const json_t *filter, const json_t *other)
{
    const json_t *systems = json_object_get(other, "collisionSystems"),
                 *only = json_object_get(filter, "collideWithSystems");
    return lists_intersect(json_object_get(filter, "notCollideWithSystems"), systems) ||
           (only && !lists_intersect(only, systems));
}

// Counts the cost of comparing each body's collision filter with every other against the budget.
static sunder_result spend_on_filter_pairs(const physics_reader *reader)
{
    uint64_t systems = 0, filters = 0;
    for (const gltf_body *body = reader->gltf_bodies; body < reader->gltf_bodies + reader->count; body++) {
        systems += 1 + json_array_size(json_object_get(body->filter, "collisionSystems"));
        filters += 1 + json_array_size(json_object_get(body->filter, "collideWithSystems")) +
                   json_array_size(json_object_get(body->filter, "notCollideWithSystems"));
    }
    return sio_spend_budget(reader->load, (uint64_t)fmin(4.0 * (double)systems * (double)filters, 1e18));
}

// Treats each shape as a sphere of water of about the same width.
static float estimate_mass(const sunder_bone_body *body)
{
    float mass = 0;
    for (uint32_t k = 0; k < body->shape_count; k++) {
        const sunder_bone_shape *shape = &body->shapes[k];
        const sunder_vec3 *points = shape->points;
        float radius =
            shape->radius + (shape->half_extents.x + shape->half_extents.y + shape->half_extents.z) / 3;
        for (uint32_t i = 0; i < shape->point_count; i++)
            radius +=
                hypotf(hypotf(points[i].x - points->x, points[i].y - points->y), points[i].z - points->z) /
                (1.5f * (float)shape->point_count);
        mass += 4 * WATER_DENSITY * radius * radius * radius;
    }
    return mass;
}

static sunder_result read_asset(physics_reader *reader, sunder_physics_asset **asset)
{
    const sunder_model *model = reader->load->model;
    const json_t *settings = get_extension(model->root, PHYSICS_EXTENSION), *json;
    TRY(ALLOCATE(&reader->load->scratch, reader->node_bodies, model->info.node_count));
    TRY(ALLOCATE(&reader->load->scratch, reader->gltf_bodies, model->info.node_count));
    TRY(ALLOCATE(&reader->load->scratch, reader->bodies, model->info.node_count));
    for (uint32_t i = 0; i < model->info.node_count; i++)
        assign_body(reader, model->order[i]);
    for (uint32_t node = 0; node < model->info.node_count; node++) {
        if (reader->node_bodies[node] != SUNDER_NONE && (json = get_node_physics(reader, node, "collider")))
            TRY(read_collider(reader, node, json));
        if (reader->node_bodies[node] != SUNDER_NONE && (json = get_node_physics(reader, node, "joint")))
            TRY(read_joint(reader, node, json));
    }
    TRY(spend_on_filter_pairs(reader));
    for (uint32_t b = 0; b < reader->count; b++) {
        float mass = get_float(reader->gltf_bodies[b].motion, "mass", 0);
        reader->bodies[b].mass = mass > 0 ? mass : estimate_mass(&reader->bodies[b]);
        for (uint32_t a = 0; a < b; a++)
            if (filter_excludes(reader->gltf_bodies[a].filter, reader->gltf_bodies[b].filter) ||
                filter_excludes(reader->gltf_bodies[b].filter, reader->gltf_bodies[a].filter))
                TRY(sio_append(&reader->pairs, &(sunder_body_pair){{a, b}}, sizeof(sunder_body_pair)));
    }
    sunder_physics_asset_desc desc = sunder_physics_asset_desc_default();
    desc.bodies = reader->bodies;
    desc.body_count = reader->count;
    desc.constraints = (const void *)reader->constraints.data;
    desc.constraint_count = (uint32_t)(reader->constraints.size / sizeof *desc.constraints);
    desc.ignored_pairs = (const void *)reader->pairs.data;
    desc.ignored_pair_count = (uint32_t)(reader->pairs.size / sizeof *desc.ignored_pairs);
    desc.iterations = (uint32_t)get_size(settings, "iterations", desc.iterations);
    desc.spin_damping = get_float(settings, "spinDamping", desc.spin_damping);
    return reader->count ? sunder_physics_asset_create(reader->load->context, &desc, asset) : SUNDER_OK;
}

sunder_result sio_read_physics(loader *load, rigged_model *source)
{
    physics_reader reader = {load, source, .lists = get_extension(load->model->root, BODY_EXTENSION)};
    sunder_result result = load->model->info.skin_count ? read_asset(&reader, &source->physics) : SUNDER_OK;
    for (uint32_t i = 0; i < reader.count; i++)
        free(reader.gltf_bodies[i].shapes.data);
    free(reader.constraints.data);
    free(reader.pairs.data);
    return prefix_error(load->context, "its physics", result);
}
