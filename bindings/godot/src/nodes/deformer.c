// SunderDeformer3D: presses a body's shapes, its wheels, a mesh or a figure's feet into the snow.
#include "meshes/rig.h"
#include "nodes/nodes.h"

// A wheel has no width in Godot, so it is given this fraction of its radius.
#define WHEEL_WIDTH 0.7f

// A figure's feet are the triangles in this lowest fraction of it at rest.
#define FOOT_FRACTION 0.1

typedef struct stamp {
    sunder_deformer *deformer;
    uint64_t node; // That it moves with.
} stamp;

typedef struct deformer_node {
    member base;
    gd_value shape;
    double strength, softness;
    bool enabled;
    LIST(stamp) stamps;
    rig bones; // For feet.
    sunder_part *part;
} deformer_node;

#define SETTING(name, rest) FIELD(deformer_node, name, rest), 0

static const gd_property PROPERTIES[] = {
    {SETTING(enabled, "bool = true"), NO_HINT, "While it is off, it leaves no tracks."},
    {SETTING(shape, "Shape3D"), NO_HINT,
     "Pressed where this node is, in place of what it would find above it."},
    {SETTING(strength, "float = 1.0"), RANGE("0,1,0.01"), "Scales the depth of its tracks."},
    {SETTING(softness, "float = 0.0"), RANGE("0,0.5,0.001,or_greater,suffix:m"),
     "Widens the walls of its tracks."},
    {0}};

static void add_stamp(deformer_node *self, gd_object *node, sunder_deformer_desc desc)
{
    stamp added = {.node = gd_id(node)};
    desc.strength = self->strength;
    desc.softness = self->softness;
    desc.teleport_distance = sunder_deformer_desc_default().teleport_distance;
    if (succeeded(self->base.base.object, sunder_deformer_create(main_context(), &desc, &added.deformer)))
        APPEND(self->stamps, added);
}

static void add_shape(deformer_node *self, gd_object *node, gd_object *shape)
{
    sunder_shape_desc desc = describe_shape(Resource_get_rid(shape));
    if (desc.kind != SUNDER_SHAPE_HULL || desc.point_count)
        add_stamp(self, node, (sunder_deformer_desc){.shape = &desc});
}

static void add_body(deformer_node *self, gd_object *body)
{
    FOR_CHILDREN(child, body)
    {
        if (gd_is(child, "CollisionShape3D") && CollisionShape3D_get_shape(child) &&
            !CollisionShape3D_is_disabled(child))
            add_shape(self, child, CollisionShape3D_get_shape(child));
        if (!gd_is(child, "VehicleWheel3D"))
            continue;
        float radius = (float)VehicleWheel3D_get_radius(child);
        sunder_shape_desc wheel = cylinder_hull(radius, WHEEL_WIDTH * radius / 2);
        sunder_vec3 *points = (sunder_vec3 *)wheel.points;
        for (uint32_t i = 0; i < wheel.point_count; i++)
            points[i] = (sunder_vec3){points[i].y, points[i].x, points[i].z};
        add_stamp(self, child, (sunder_deformer_desc){.shape = &wheel});
    }
}

static void add_mesh(deformer_node *self, gd_object *node)
{
    affine placed = global_transform(node);
    transform pressed = evenly_scaled(placed);
    source only = {node, MeshInstance3D_get_mesh(node),
                   affine_mul(affine_inverse(affine_from_transform(&pressed)), placed)};
    sunder_deformer_desc desc = {0};
    desc.meshes = read_meshes(&(source_list){&only, 1, 1}, &desc.mesh_count);
    add_stamp(self, node, desc);
}

static sunder_vec3 *skin_positions(const deformer_node *self, const sunder_matrix *pose)
{
    const sunder_part_info *info = sunder_part_get_info(self->part);
    sunder_matrix *palette = SCRATCH(sunder_matrix, info->joint_count);
    sunder_vec3 *positions = SCRATCH(sunder_vec3, info->mesh->vertex_count);
    sunder_part_palette(self->part, pose, palette);
    sunder_part_skin(self->part, palette, NULL, positions, NULL, NULL);
    return positions;
}

static void add_feet(deformer_node *self, gd_object *skeleton)
{
    part_source skin = collect_skin(skeleton, false);
    leave_attachments(&skin, NULL);
    affine root = upright_root(skeleton);
    bool is_read =
        succeeded(self->base.base.object, create_rig(skeleton, root, &self->bones)) &&
        succeeded(self->base.base.object, create_part(&skin, root, gd_empty(GD_TYPE(ARRAY)), &self->part));
    FREE_LIST(skin.meshes);
    if (!is_read)
        return;
    const sunder_mesh *all = sunder_part_get_info(self->part)->mesh;
    const sunder_vec3 *positions =
        skin_positions(self, sunder_skeleton_get_info(self->bones.skeleton)->rest_matrices);
    box bounds = empty_box();
    for (uint32_t i = 0; i < all->vertex_count; i++)
        bounds = box_including(bounds, to_dvec3(positions[i]));
    sunder_mesh feet = sunder_mesh_default();
    uint32_t *indices = SCRATCH(uint32_t, all->index_count);
    for (const uint32_t *corners = all->indices; corners < (const uint32_t *)all->indices + all->index_count;
         corners += 3) {
        double lowest =
            minimum(positions[corners[0]].y, minimum(positions[corners[1]].y, positions[corners[2]].y));
        memcpy(indices + feet.index_count, corners, 3 * sizeof *corners);
        feet.index_count += lowest <= bounds.min.y + FOOT_FRACTION * box_extent(bounds).y ? 3 : 0;
    }
    feet.indices = indices;
    feet.positions.data = positions;
    feet.vertex_count = all->vertex_count;
    add_stamp(
        self, skeleton,
        (sunder_deformer_desc){.meshes = &feet, .mesh_count = 1, .figure_height = box_extent(bounds).y});
}

// What it presses: the nearest body, skeleton or mesh above it, or a skeleton in the scene that it is a child
// of.
static gd_object *find_target(const deformer_node *self)
{
    gd_object *node = Node_get_parent(self->base.base.object);
    for (; node && !gd_is(node, "Viewport"); node = Node_get_parent(node)) {
        if (gd_is(node, "CollisionObject3D") || gd_is(node, "Skeleton3D"))
            return node;
        if (gd_is(node, "MeshInstance3D") && MeshInstance3D_get_mesh(node) && !MeshInstance3D_get_skin(node))
            return node;
        gd_object *skeleton = node == Node_get_parent(self->base.base.object) ? find_skeleton(node) : NULL;
        if (skeleton && Node_is_ancestor_of(node, skeleton))
            return skeleton;
    }
    return NULL;
}

#define NO_TARGET \
    "It has nothing to press. Put it below a physics body, a rigged figure or a mesh, or give it a Shape."

static void build(member *node)
{
    deformer_node *self = (deformer_node *)node;
    gd_object *target = find_target(self);
    if (gd_to_object(&self->shape))
        add_shape(self, node->base.object, gd_to_object(&self->shape));
    else if (gd_is(target, "CollisionObject3D"))
        add_body(self, target);
    else if (gd_is(target, "Skeleton3D"))
        add_feet(self, target);
    else if (target)
        add_mesh(self, target);
    if (!self->stamps.count)
        gd_warn(node->base.object, NO_TARGET);
}

static void lift(member *node)
{
    deformer_node *self = (deformer_node *)node;
    for (uint32_t i = 0; i < self->stamps.count; i++)
        sunder_snow_lift(main_context(), node->simulation->snow, self->stamps.items[i].deformer);
}

static void remove_stamps(member *node)
{
    deformer_node *self = (deformer_node *)node;
    lift(node);
    for (uint32_t i = 0; i < self->stamps.count; i++)
        sunder_deformer_destroy(self->stamps.items[i].deformer);
    FREE_LIST(self->stamps);
    sunder_part_destroy(self->part);
    self->part = NULL;
    free_rig(&self->bones);
}

static void press(member *node)
{
    deformer_node *self = (deformer_node *)node;
    for (const stamp *next = self->stamps.items;
         self->enabled && next < self->stamps.items + self->stamps.count; next++) {
        gd_object *moved = gd_find(next->node);
        if (!moved || !Node_is_inside_tree(moved) ||
            (self->part && Skeleton3D_get_bone_count(moved) + 1 < self->bones.bone_count))
            continue;
        transform placed = self->part ? rig_transform(&self->bones) : evenly_scaled(global_transform(moved));
        if (self->part) {
            sunder_matrix *pose = SCRATCH(sunder_matrix, self->bones.bone_count);
            read_rig_pose(&self->bones, pose);
            sunder_deformer_set_positions(main_context(), next->deformer,
                                          &(sunder_view){skin_positions(self, pose), 0});
        }
        // One error is enough.
        self->enabled = succeeded(node->base.object, sunder_snow_press(main_context(), node->simulation->snow,
                                                                       next->deformer, &placed, false, NULL));
    }
}

static void resume(member *node, const gd_value *saved)
{
    (void)saved;
    lift(node);
}

static const member_type DEFORMER_MEMBER = {
    .build = build, .remove = remove_stamps, .before_step = press, .resume = resume};

static const gd_value *teleport(void *data, const gd_value *const *arguments)
{
    (void)arguments;
    if (begin_call(data))
        lift(data);
    return NULL;
}

static const gd_method METHODS[] = {{"lift()", teleport,
                                     "Keeps its next press from leaving a trench behind it. Call it when you "
                                     "teleport its body by less than 10 m."},
                                    {0}};

static void changed(void *self, const gd_property *property)
{
    (void)property;
    rebuild_member(self);
    if (Engine_is_editor_hint())
        Node_update_configuration_warnings(((gd_instance *)self)->object);
}

static void notify(void *self, int32_t what)
{
    notify_member(self, &DEFORMER_MEMBER, what);
}

static const char *warning(void *self)
{
    return gd_to_object(&((deformer_node *)self)->shape) || find_target(self) ? NULL : NO_TARGET;
}

const gd_class DEFORMER_CLASS = {"SunderDeformer3D",
                                 "Node3D",
                                 sizeof(deformer_node),
                                 "Leaves tracks in every [SunderSnow3D].",
                                 "Below a physics body it presses that body's shapes, and a vehicle's "
                                 "wheels. Below a skeleton or a rigged scene it presses the "
                                 "figure's feet, with their treads, and below a [MeshInstance3D] that mesh.",
                                 PROPERTIES,
                                 METHODS,
                                 .notify = notify,
                                 .changed = changed,
                                 .warning = warning};
