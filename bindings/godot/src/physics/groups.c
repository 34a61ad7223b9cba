// Keeps Godot's bodies like the backend's table bodies.
#include "physics/backend.h"

// The most shapes in one group of an immovable body.
#define GROUP_SIZE 64

// Godot reports this many contact points of a body, and two more for each of its shapes up to the second
// number.
#define MIN_CONTACT_POINTS 12
#define MAX_CONTACT_POINTS 128

static body_owner owner_of(const backend *self, const body *item, uint32_t child)
{
    body_owner owner =
        self->find_owner ? self->find_owner(self->owner_user, item->user, child) : (body_owner){0, 1, 1};
    owner.layer |= item->channel == SUNDER_CHANNEL_CHARACTER ? HIT_BOX_LAYER : 0;
    return owner;
}

void apply_owner(backend *self, group *part)
{
    part->owner = owner_of(self, part->body, part->children.items[0].id);
    PhysicsServer3D_body_attach_object_instance_id(part->rid, (int64_t)part->owner.node);
    PhysicsServer3D_body_set_collision_layer(part->rid, part->owner.layer & ~part->body->hidden_layers);
    PhysicsServer3D_body_set_collision_mask(part->rid, part->owner.mask);
}

void free_group(backend *self, group *part)
{
    gd_map_set(&self->groups_by_rid, part->rid, NULL);
    PhysicsServer3D_free_rid(part->rid);
    FREE_LIST(part->children);
    free(part);
}

static int64_t body_mode(const body *item)
{
    return item->motion == SUNDER_MOTION_DYNAMIC     ? PhysicsServer3D_BODY_MODE_RIGID
           : item->motion == SUNDER_MOTION_KINEMATIC ? PhysicsServer3D_BODY_MODE_KINEMATIC
                                                     : PhysicsServer3D_BODY_MODE_STATIC;
}

static group *add_group(backend *self, body *item, body_owner owner)
{
    group *part = NEW(group, 1);
    gd_rid rid = PhysicsServer3D_body_create();
    *part = (group){item, rid, .owner = owner};
    APPEND(item->groups, part);
    gd_map_set(&self->groups_by_rid, rid, part);
    PhysicsServer3D_body_set_mode(rid, body_mode(item));
    PhysicsServer3D_body_set_param(rid, PhysicsServer3D_BODY_PARAM_FRICTION, gd_float(item->friction));
    // Godot adds the restitutions of two bodies.
    PhysicsServer3D_body_set_param(rid, PhysicsServer3D_BODY_PARAM_BOUNCE, gd_float(item->restitution / 2));
    if (item->motion == SUNDER_MOTION_DYNAMIC) {
        const gd_value *replaces = gd_int(PhysicsServer3D_BODY_DAMP_MODE_REPLACE);
        PhysicsServer3D_body_set_param(rid, PhysicsServer3D_BODY_PARAM_LINEAR_DAMP_MODE, replaces);
        PhysicsServer3D_body_set_param(rid, PhysicsServer3D_BODY_PARAM_ANGULAR_DAMP_MODE, replaces);
        PhysicsServer3D_body_set_param(rid, PhysicsServer3D_BODY_PARAM_ANGULAR_DAMP,
                                       gd_float(item->spin_damping));
        PhysicsServer3D_body_set_enable_continuous_collision_detection(rid, item->fast);
    }
    item->changes |= CHANGED_MASS | (item->ignored.count ? CHANGED_FILTER : 0);
    return part;
}

// Each group has one owner, so that a ray names the right node.
static void assign_children(backend *self, body *item)
{
    for (uint32_t i = 0; i < item->ungrouped.count; i++) {
        group *last = item->groups.count ? item->groups.items[item->groups.count - 1] : NULL;
        body_owner owner = owner_of(self, item, item->ungrouped.items[i].id);
        if (!last || (item->motion != SUNDER_MOTION_DYNAMIC &&
                      (last->children.count >= GROUP_SIZE || last->owner.node != owner.node)))
            last = add_group(self, item, owner);
        APPEND(last->children, item->ungrouped.items[i]);
        last->is_stale = true;
    }
    FREE_LIST(item->ungrouped);
}

static void send_transform(const group *part, const sunder_body_state *state)
{
    gd_transform placed =
        pose_to_godot((transform){state->position, quat_mul(state->rotation, part->body->mass.axes), 1});
    PhysicsServer3D_body_set_state(part->rid, PhysicsServer3D_BODY_STATE_TRANSFORM,
                                   gd_box(GD_TYPE(TRANSFORM3D), &placed));
}

// A kinematic body would sweep to its new place.
static void teleport(const group *part)
{
    bool is_kinematic = part->body->motion == SUNDER_MOTION_KINEMATIC;
    if (is_kinematic)
        PhysicsServer3D_body_set_mode(part->rid, PhysicsServer3D_BODY_MODE_STATIC);
    send_transform(part, &part->body->state);
    if (!is_kinematic)
        return;
    PhysicsServer3D_body_set_mode(part->rid, PhysicsServer3D_BODY_MODE_KINEMATIC);
    // Godot's own engine keeps a kinematic body's target apart from its transform.
    send_transform(part, &part->body->state);
}

static void send_mass(const group *part)
{
    const sunder_mass *mass = &part->body->mass;
    PhysicsServer3D_body_set_param(part->rid, PhysicsServer3D_BODY_PARAM_MASS, gd_float(mass->mass));
    PhysicsServer3D_body_set_param(part->rid, PhysicsServer3D_BODY_PARAM_INERTIA,
                                   gd_vector(to_dvec3(mass->inertia)));
    PhysicsServer3D_body_set_param(part->rid, PhysicsServer3D_BODY_PARAM_CENTER_OF_MASS,
                                   gd_vector(inverse_rotate(mass->axes, to_dvec3(mass->centre))));
}

// In a space, Godot would build the compound shape again for each shape that is added.
static void take_out_and_send_shapes(backend *self, group *part)
{
    const body *item = part->body;
    if (part->state) {
        PhysicsServer3D_body_set_space(part->rid, 0);
        PhysicsServer3D_body_clear_shapes(part->rid);
    }
    part->bounds = empty_box();
    transform axes = {{0, 0, 0}, item->mass.axes, 1};
    for (uint32_t i = 0; i < part->children.count; i++) {
        const sunder_child *child = &part->children.items[i];
        transform placed = {to_dvec3(child->position), child->rotation, child->scale};
        PhysicsServer3D_body_add_shape(part->rid, shape_of(child->shape)->rid,
                                       pose_to_godot(relative_transform(&axes, &placed)), false);
        part->bounds = box_union(part->bounds, child_bounds(child));
    }
    part->max_contacts = min_u32(MIN_CONTACT_POINTS + 2 * part->children.count, MAX_CONTACT_POINTS);
    PhysicsServer3D_body_set_max_contacts_reported(part->rid, part->max_contacts);
    apply_owner(self, part);
}

static void send_group(backend *self, group *part)
{
    const body *item = part->body;
    bool is_dynamic = item->motion == SUNDER_MOTION_DYNAMIC;
    if (part->is_stale)
        take_out_and_send_shapes(self, part);
    if (is_dynamic && item->changes & CHANGED_MASS)
        send_mass(part);
    if (part->is_stale || item->changes & CHANGED_POSE)
        teleport(part);
    if (part->is_stale) {
        PhysicsServer3D_body_set_space(part->rid, self->space);
        part->state = PhysicsServer3D_body_get_direct_state(part->rid);
    }
    if (is_dynamic && (part->is_stale || item->changes & CHANGED_VELOCITY)) {
        PhysicsDirectBodyState3D_set_linear_velocity(part->state, item->state.velocity);
        PhysicsDirectBodyState3D_set_angular_velocity(part->state, item->state.angular_velocity);
        PhysicsDirectBodyState3D_set_sleep_state(part->state, !item->state.awake);
    }
    part->is_stale = false;
}

void send_changes(backend *self, body *item)
{
    assign_children(self, item);
    for (uint32_t i = 0; i < item->groups.count; i++) {
        group *part = item->groups.items[i];
        if (part->children.count) {
            send_group(self, part);
            // A dynamic body is one group.
            if (item->motion == SUNDER_MOTION_DYNAMIC)
                item->bounds = part->bounds;
        } else {
            free_group(self, part);
            item->groups.items[i] = NULL;
        }
    }
    REMOVE_WHERE(item->groups, i, !item->groups.items[i]);
    item->changes &= CHANGED_FILTER;
}

static sunder_body_state advance(sunder_body_state state, double seconds)
{
    dvec3 spin = to_dvec3(state.angular_velocity);
    double half_angle = length(spin) * seconds / 2;
    state.position = add_scaled(state.position, to_dvec3(state.velocity), seconds);
    if (half_angle > 0)
        state.rotation =
            quat_mul(unit_quat(scale(normalize(spin), sin(half_angle)), cos(half_angle)), state.rotation);
    return state;
}

static bool is_moving(const sunder_body_state *state)
{
    return length_squared(to_dvec3(state->velocity)) + length_squared(to_dvec3(state->angular_velocity)) > 0;
}

void move_kinematic_body(const backend *self, body *item)
{
    if (!is_moving(&item->state))
        return;
    gd_scope scope = gd_begin();
    sunder_body_state target = advance(item->state, self->step_seconds);
    for (uint32_t i = 0; i < item->groups.count; i++)
        send_transform(item->groups.items[i], &target);
    gd_end(scope);
}

void read_table_body(const backend *self, body *item)
{
    item->before = item->state;
    if (item->motion == SUNDER_MOTION_KINEMATIC)
        item->state = advance(item->state, self->step_seconds);
    if (item->motion != SUNDER_MOTION_DYNAMIC)
        return;
    gd_object *state = item->groups.items[0]->state;
    item->state.awake = !PhysicsDirectBodyState3D_is_sleeping(state);
    if (!item->state.awake && !item->before.awake)
        return;
    affine placed = from_godot(PhysicsDirectBodyState3D_get_transform(state));
    item->state.position = placed.offset;
    item->state.rotation = quat_mul(quat_from_matrix(placed.linear), quat_conjugate(item->mass.axes));
    item->state.velocity = PhysicsDirectBodyState3D_get_linear_velocity(state);
    item->state.angular_velocity = PhysicsDirectBodyState3D_get_angular_velocity(state);
}
