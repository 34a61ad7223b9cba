// Reads KHR_physics_rigid_bodies as a physics asset. A body belongs to its own node's bone, or the nearest
// above.
#include "rigged/rigged.h"

#define HALF_TURN ((float)PI)
#define WATER 1000

typedef struct found_body {
    uint32_t node; // Its bone's.
    const json_t *motion, *filter;
    buffer shapes; // `sunder_bone_shape`
} found_body;

typedef struct physics_reader {
    loader *load;
    const rigged_model *source;
    const json_t *lists;
    uint32_t *node_bodies; // The body that each node is part of, or SUNDER_NONE.
    found_body *found;
    sunder_bone_body *bodies;
    buffer constraints, pairs;
    uint32_t count;
} physics_reader;

static const json_t *listed(const physics_reader *in, const char *list, const json_t *holder, const char *key)
{
    return json_array_get(json_object_get(in->lists, list), size_of(holder, key, SIZE_MAX));
}

static const json_t *property_of(const physics_reader *in, size_t node, const char *key)
{
    return json_object_get(extension_of(item_at(in->load->model, "nodes", node), BODY_EXTENSION), key);
}

// Where a node lies in its body's frame.
static sunder_bone_pose pose_in_body(const physics_reader *in, size_t node)
{
    affine bone = in->source->worlds[in->found[in->node_bodies[node]].node],
           relative = in->source->worlds[node];
    quat q = quat_conjugate(sio_affine_to_pose(bone).rotation);
    affine to_body = sio_from_parts(&(node_parts){{{0}, {q.x, q.y, q.z, q.w}, {1, 1, 1}}});
    relative.offset = sub(relative.offset, bone.offset);
    return sio_affine_to_pose(affine_mul(to_body, relative));
}

static void find_body(physics_reader *in, uint32_t node)
{
    const sunder_model *model = in->load->model;
    const sunder_bone *bones = sunder_skeleton_get_info(in->source->skeleton)->bones;
    uint32_t parent = model->parents[node], holder = node, *body = &in->node_bodies[node];
    *body = parent == SUNDER_NONE ? SUNDER_NONE : in->node_bodies[parent];
    if (!property_of(in, node, "motion"))
        return;
    while (holder != SUNDER_NONE &&
           (in->source->node_bones[holder] == SUNDER_NONE || bones[in->source->node_bones[holder]].is_helper))
        holder = model->parents[holder];
    for (*body = 0; *body < in->count && in->found[*body].node != holder;)
        ++*body;
    if (holder == SUNDER_NONE) {
        *body = SUNDER_NONE;
    } else if (*body == in->count) {
        const json_t *own = extension_of(item_at(model, "nodes", node), PHYSICS_EXTENSION);
        in->found[in->count] = (found_body){.node = holder, .motion = property_of(in, node, "motion")};
        in->bodies[in->count++] =
            (sunder_bone_body){bones[in->source->node_bones[holder]].name, .friction = 0.6f,
                               .profile = json_string_value(json_object_get(own, "profile"))};
    }
}

static sunder_result read_hull(physics_reader *in, size_t node, sunder_vec3 size, sunder_bone_shape *shape)
{
    const sunder_model *model = in->load->model;
    const json_t *mesh = referenced_item(model, "meshes", item_at(model, "nodes", node), "mesh");
    sunder_vec3 *points = NULL;
    size_t i;
    json_t *primitive;
    json_array_foreach (json_object_get(mesh, "primitives"), i, primitive) {
        accessor positions;
        TRY(sio_accessor(in->load, size_of(json_object_get(primitive, "attributes"), "POSITION", SIZE_MAX),
                         &positions));
        TRY(UNFOLD(in->load, &in->load->scratch, points, shape->point_count + positions.count));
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

// A cylinder becomes the capsule that is as long, and a tapered one is as thick as its mean.
static sunder_result read_primitive_shape(const physics_reader *in, const json_t *given, sunder_vec3 size,
                                          sunder_bone_shape *shape)
{
    const char *type = text_of(given, "type");
    const json_t *numbers = json_object_get(given, type), *sides = json_object_get(numbers, "size");
    size = to_vec3(absolute(to_dvec3(size)));
    if (strcmp(type, "sphere") == 0) {
        shape->radius = float_of(numbers, "radius", 0.5) * fmaxf(size.x, fmaxf(size.y, size.z));
    } else if (strcmp(type, "box") == 0) {
        float half[3];
        for (size_t k = 0; k < 3; k++)
            half[k] = sides ? (float)fmin(fabs(json_number_value(json_array_get(sides, k))), 1e30) / 2 : 0.5f;
        shape->kind = SUNDER_SHAPE_BOX;
        shape->half_extents = to_vec3(mul(load3(half), to_dvec3(size)));
    } else {
        CHECK(in->load->context, strcmp(type, "capsule") == 0 || strcmp(type, "cylinder") == 0,
              "a bone's collider has no shape, or one of the type \"%.50s\"", type);
        shape->kind = SUNDER_SHAPE_CAPSULE;
        shape->radius = (float_of(numbers, "radiusTop", 0.25) + float_of(numbers, "radiusBottom", 0.25)) / 2 *
                        fmaxf(size.x, size.z);
        shape->half_extents.y =
            fmaxf(float_of(numbers, "height", 0.5) / 2 * size.y - (type[1] == 'y' ? shape->radius : 0),
                  1e-3f * shape->radius);
    }
    return SUNDER_OK;
}

static sunder_result read_collider(physics_reader *in, uint32_t node, const json_t *collider)
{
    const json_t *geometry = json_object_get(collider, "geometry"),
                 *material = listed(in, "physicsMaterials", collider, "physicsMaterial");
    const json_t *shapes = json_object_get(extension_of(in->load->model->root, SHAPE_EXTENSION), "shapes");
    found_body *found = &in->found[in->node_bodies[node]];
    sunder_bone_body *body = &in->bodies[in->node_bodies[node]];
    sunder_bone_pose pose = pose_in_body(in, node);
    sunder_bone_shape shape = {.position = pose.translation, .rotation = pose.rotation};
    TRY(json_object_get(geometry, "node")
            ? read_hull(in, size_of(geometry, "node", 0), pose.scale, &shape)
            : read_primitive_shape(
                  in, json_array_get(shapes, size_of(geometry ? geometry : collider, "shape", SIZE_MAX)),
                  pose.scale, &shape));
    if (!found->shapes.size) {
        body->friction = float_of(material, "dynamicFriction", body->friction);
        body->restitution = float_of(material, "restitution", 0);
        found->filter = listed(in, "collisionFilters", collider, "collisionFilter");
    }
    TRY(sio_append(&found->shapes, &shape, sizeof shape));
    body->shapes = (const sunder_bone_shape *)found->shapes.data;
    body->shape_count++;
    return SUNDER_OK;
}

// Linear limits are taken to hold the ends together, and a cone to limit each of its axes.
static sunder_result read_joint(physics_reader *in, uint32_t node, const json_t *joint)
{
    size_t other = size_of(joint, "connectedNode", SIZE_MAX), i, k;
    if (other >= in->load->model->info.node_count || in->node_bodies[other] == SUNDER_NONE ||
        in->node_bodies[other] == in->node_bodies[node])
        return SUNDER_OK;
    float lowest[3] = {-HALF_TURN, -HALF_TURN / 2, -HALF_TURN / 2},
          highest[3] = {HALF_TURN, HALF_TURN / 2, HALF_TURN / 2};
    json_t *limit, *axis;
    json_array_foreach (json_object_get(listed(in, "physicsJoints", joint, "joint"), "limits"), i, limit) {
        json_array_foreach (json_object_get(limit, "angularAxes"), k, axis) {
            size_t which = whole_number(axis, 0) % 3;
            float most = float_of(limit, "max", HALF_TURN),
                  least = json_array_size(json_object_get(limit, "angularAxes")) > 1
                              ? -most
                              : float_of(limit, "min", -HALF_TURN);
            highest[which] = fmaxf(fminf(highest[which], most), lowest[which]);
            lowest[which] = fminf(fmaxf(lowest[which], least), highest[which]);
        }
    }
    sunder_bone_pose near = pose_in_body(in, node), far = pose_in_body(in, other);
    sunder_bone_constraint made = {{in->node_bodies[node], in->node_bodies[other]},
                                   {near.translation, far.translation},
                                   {near.rotation, far.rotation},
                                   {lowest[0], lowest[1], lowest[2]},
                                   {highest[0], highest[1], highest[2]}};
    return sio_append(&in->constraints, &made, sizeof made);
}

static bool lists_meet(const json_t *a, const json_t *b)
{
    for (size_t i = 0; i < json_array_size(a) * json_array_size(b); i++)
        if (json_equal(json_array_get(a, i % json_array_size(a)), json_array_get(b, i / json_array_size(a))))
            return true;
    return false;
}

static bool shuns(const json_t *filter, const json_t *other)
{
    const json_t *systems = json_object_get(other, "collisionSystems"),
                 *only = json_object_get(filter, "collideWithSystems");
    return lists_meet(json_object_get(filter, "notCollideWithSystems"), systems) ||
           (only && !lists_meet(only, systems));
}

// Each body's lists are held against those of every other.
static sunder_result spend_on_pairs(const physics_reader *in)
{
    uint64_t own = 0, others = 0;
    for (const found_body *body = in->found; body < in->found + in->count; body++) {
        own += 1 + json_array_size(json_object_get(body->filter, "collisionSystems"));
        others += 1 + json_array_size(json_object_get(body->filter, "collideWithSystems")) +
                  json_array_size(json_object_get(body->filter, "notCollideWithSystems"));
    }
    return sio_spend(in->load, (uint64_t)fmin(4.0 * (double)own * (double)others, 1e18));
}

// As if each shape were a ball of water that is as wide.
static float guess_mass(const sunder_bone_body *body)
{
    float mass = 0;
    for (const sunder_bone_shape *shape = body->shapes; shape && shape < body->shapes + body->shape_count;
         shape++) {
        float radius =
            shape->radius + (shape->half_extents.x + shape->half_extents.y + shape->half_extents.z) / 3;
        for (uint32_t i = 0; i < shape->point_count; i++)
            radius +=
                hypotf(hypotf(shape->points[i].x - shape->points->x, shape->points[i].y - shape->points->y),
                       shape->points[i].z - shape->points->z) /
                (1.5f * (float)shape->point_count);
        mass += 4 * WATER * radius * radius * radius;
    }
    return mass;
}

static sunder_result read_asset(physics_reader *in, sunder_physics_asset **asset)
{
    const sunder_model *model = in->load->model;
    const json_t *settings = extension_of(model->root, PHYSICS_EXTENSION), *given;
    TRY(ALLOCATE(&in->load->scratch, in->node_bodies, model->info.node_count));
    TRY(ALLOCATE(&in->load->scratch, in->found, model->info.node_count));
    TRY(ALLOCATE(&in->load->scratch, in->bodies, model->info.node_count));
    for (uint32_t i = 0; i < model->info.node_count; i++)
        find_body(in, model->order[i]);
    for (uint32_t node = 0; node < model->info.node_count; node++) {
        TRY(in->node_bodies[node] != SUNDER_NONE && (given = property_of(in, node, "collider"))
                ? read_collider(in, node, given)
                : SUNDER_OK);
        TRY(in->node_bodies[node] != SUNDER_NONE && (given = property_of(in, node, "joint"))
                ? read_joint(in, node, given)
                : SUNDER_OK);
    }
    TRY(spend_on_pairs(in));
    for (uint32_t b = 0; b < in->count; b++) {
        float mass = float_of(in->found[b].motion, "mass", 0);
        in->bodies[b].mass = mass > 0 ? mass : guess_mass(&in->bodies[b]);
        for (uint32_t a = 0; a < b; a++)
            if (shuns(in->found[a].filter, in->found[b].filter) ||
                shuns(in->found[b].filter, in->found[a].filter))
                TRY(sio_append(&in->pairs, &(sunder_body_pair){{a, b}}, sizeof(sunder_body_pair)));
    }
    sunder_physics_asset_desc desc = sunder_physics_asset_desc_default();
    desc = (sunder_physics_asset_desc){in->bodies,
                                       (const void *)in->constraints.data,
                                       (const void *)in->pairs.data,
                                       in->count,
                                       (uint32_t)(in->constraints.size / sizeof *desc.constraints),
                                       (uint32_t)(in->pairs.size / sizeof *desc.ignored_pairs),
                                       (uint32_t)size_of(settings, "iterations", desc.iterations),
                                       float_of(settings, "spinDamping", desc.spin_damping)};
    return in->count ? sunder_physics_asset_create(in->load->context, &desc, asset) : SUNDER_OK;
}

sunder_result sio_read_physics(loader *load, rigged_model *source)
{
    physics_reader in = {load, source, .lists = extension_of(load->model->root, BODY_EXTENSION)};
    sunder_result result = load->model->info.skin_count ? read_asset(&in, &source->physics) : SUNDER_OK;
    for (uint32_t i = 0; i < in.count; i++)
        free(in.found[i].shapes.data);
    free(in.constraints.data);
    free(in.pairs.data);
    return within(load->context, "its physics", result);
}
