// What the backend knows of the game's own bodies.
#include "physics/backend.h"

#include "glue/classes.h"

// A body without a node of its own, such as one of a GridMap, is forgotten after so many steps unseen.
#define FORGETTING_STEPS 600

static game_body_kind kind_of_node(gd_object *node)
{
    return gd_is(node, "VehicleBody3D")                                  ? GAME_VEHICLE
           : gd_is(node, "RigidBody3D") || gd_is(node, "PhysicalBone3D") ? GAME_RIGID
           : gd_is(node, "CharacterBody3D")                              ? GAME_CHARACTER
           : gd_is(node, "AnimatableBody3D")                             ? GAME_ANIMATED
           : gd_is(node, "PhysicsBody3D")                                ? GAME_STATIC
                                                                         : GAME_OTHER;
}

static void read_from_server(body *item)
{
    int64_t mode = PhysicsServer3D_body_get_mode(item->id);
    item->motion = mode == PhysicsServer3D_BODY_MODE_STATIC      ? SUNDER_MOTION_STATIC
                   : mode == PhysicsServer3D_BODY_MODE_KINEMATIC ? SUNDER_MOTION_KINEMATIC
                                                                 : SUNDER_MOTION_DYNAMIC;
    gd_object *state = PhysicsServer3D_body_get_direct_state(item->id);
    if (!state)
        return;
    transform pose = rigid_part(from_godot(PhysicsDirectBodyState3D_get_transform(state)));
    item->state = (sunder_body_state){
        pose.position, pose.rotation, PhysicsDirectBodyState3D_get_linear_velocity(state),
        PhysicsDirectBodyState3D_get_angular_velocity(state),
        item->motion != SUNDER_MOTION_STATIC && !PhysicsDirectBodyState3D_is_sleeping(state)};
    bool is_dynamic = item->motion == SUNDER_MOTION_DYNAMIC;
    item->mass.mass = is_dynamic ? (float)(1 / PhysicsDirectBodyState3D_get_inverse_mass(state)) : 0;
    item->mass.centre =
        is_dynamic ? PhysicsDirectBodyState3D_get_center_of_mass_local(state) : (sunder_vec3){0};
}

// The velocity that a character had before move_and_slide() stopped it.
static sunder_vec3 intended_velocity(gd_object *node)
{
    if (!CharacterBody3D_get_slide_collision_count(node))
        return CharacterBody3D_get_real_velocity(node);
    gd_scope scope = gd_begin();
    gd_object *first = CharacterBody3D_get_slide_collision(node, 0);
    dvec3 motion = add(to_dvec3(KinematicCollision3D_get_travel(first)),
                       to_dvec3(KinematicCollision3D_get_remainder(first)));
    gd_end(scope);
    return to_vec3(scale(motion, 1 / maximum(Node_get_physics_process_delta_time(node), 1e-6)));
}

bool read_game_body(const backend *self, body *item)
{
    // Godot prints an error for an RID that is gone, and only a node can say that it is not.
    if (item->game_kind == GAME_OTHER)
        return item->motion == SUNDER_MOTION_STATIC || item->seen_at == self->step_count;
    gd_object *node = gd_find(item->node);
    if (!node || PhysicsServer3D_body_get_space(item->id) != self->space)
        return false;
    read_from_server(item);
    if (item->game_kind == GAME_CHARACTER)
        item->state.velocity = intended_velocity(node);
    return true;
}

body *note_game_body(backend *self, gd_rid rid, uint64_t node_id)
{
    body *item = gd_map_get(&self->game_bodies_by_rid, rid);
    if (item && (item->game_kind != GAME_OTHER || item->seen_at == self->step_count))
        return item->game_kind == GAME_OTHER || gd_find(item->node) ? item : NULL;
    gd_object *node = gd_find(node_id);
    if ((node_id && !node) || gd_is(node, "SoftBody3D") || gd_map_get(&self->cloths_by_rid, rid) ||
        (gd_any_instance(node) && !gd_is(node, "PhysicsBody3D")))
        return NULL;
    if (!item) {
        item = NEW(body, 1);
        *item = (body){rid,
                       BODY_GAME,
                       .mass.axes = QUAT_IDENTITY,
                       .state.rotation = QUAT_IDENTITY,
                       .node = node_id,
                       .game_kind = kind_of_node(node)};
        APPEND(self->game_bodies, item);
        gd_map_set(&self->game_bodies_by_rid, rid, item);
    }
    item->seen_at = self->step_count;
    read_from_server(item);
    measure_game_body(item);
    item->before = item->state;
    return item;
}

sunder_body_id backend_track_node(backend *self, gd_object *node)
{
    if (!gd_is(node, "PhysicsBody3D"))
        return 0;
    gd_rid rid = CollisionObject3D_get_rid(node);
    return PhysicsServer3D_body_get_space(rid) == self->space && note_game_body(self, rid, gd_id(node)) ? rid
                                                                                                        : 0;
}

void measure_game_body(body *item)
{
    if (item->game_kind == GAME_OTHER && item->is_measured)
        return;
    gd_scope scope = gd_begin();
    box bounds = empty_box();
    double total = 0, volume;
    int64_t count = item->motion == SUNDER_MOTION_STATIC ? 0 : PhysicsServer3D_body_get_shape_count(item->id);
    for (int64_t i = 0; i < count; i++) {
        sunder_shape_desc desc = describe_shape(PhysicsServer3D_body_get_shape(item->id, i));
        affine placed = from_godot(PhysicsServer3D_body_get_shape_transform(item->id, i));
        bounds = box_union(bounds, affine_box(&placed, measure_shape(&desc, &volume)));
        total += volume * fabs(matrix_determinant(placed.linear));
    }
    item->bounds = count ? bounds : (box){0};
    item->volume = (float)total;
    item->is_upright = item->game_kind == GAME_CHARACTER ||
                       PhysicsServer3D_body_get_mode(item->id) == PhysicsServer3D_BODY_MODE_RIGID_LINEAR ||
                       (PhysicsServer3D_body_is_axis_locked(item->id, PhysicsServer3D_BODY_AXIS_ANGULAR_X) &&
                        PhysicsServer3D_body_is_axis_locked(item->id, PhysicsServer3D_BODY_AXIS_ANGULAR_Z));
    item->is_measured = count > 0 || item->game_kind == GAME_OTHER;
    gd_end(scope);
}

void write_game_body(body *item, const sunder_body_state *state)
{
    if (item->motion != SUNDER_MOTION_DYNAMIC)
        return;
    gd_scope scope = gd_begin();
    gd_object *direct = PhysicsServer3D_body_get_direct_state(item->id), *node = gd_find(item->node);
    transform from = pose_of(&item->state), to = pose_of(state);
    if (!same_pose(&from, &to))
        PhysicsDirectBodyState3D_set_transform(direct, pose_to_godot(to));
    PhysicsDirectBodyState3D_set_linear_velocity(direct, state->velocity);
    PhysicsDirectBodyState3D_set_angular_velocity(direct, state->angular_velocity);
    // The node has its own copy, which the game's scripts are about to read.
    if (gd_is(node, "RigidBody3D")) {
        RigidBody3D_set_linear_velocity(node, state->velocity);
        RigidBody3D_set_angular_velocity(node, state->angular_velocity);
    }
    PhysicsDirectBodyState3D_set_sleep_state(direct, !state->awake);
    gd_end(scope);
}

void record_game_bodies(backend *self)
{
    for (uint32_t i = 0; i < self->game_bodies.count; i++) {
        body *item = self->game_bodies.items[i];
        bool is_gone = item->game_kind == GAME_OTHER ? self->step_count - item->seen_at > FORGETTING_STEPS
                                                     : !gd_find(item->node);
        if (is_gone) {
            gd_map_set(&self->game_bodies_by_rid, item->id, NULL);
            free(item);
            self->game_bodies.items[i--] = self->game_bodies.items[--self->game_bodies.count];
        } else if (item->game_kind > GAME_STATIC) {
            if (!read_game_body(self, item))
                item->state.awake = false;
            if (item->state.awake && !item->is_measured)
                measure_game_body(item);
            item->before = item->state;
        }
    }
}
