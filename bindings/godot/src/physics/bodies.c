// The table's functions on bodies. They change the backend's own copy, which groups.c sends to Godot.
#include "physics/backend.h"

body *find_body(backend *self, sunder_body_id id)
{
    if (!(id & TABLE_BODY_BIT)) {
        body *item = gd_map_get(&self->game_bodies_by_rid, id);
        return item && read_game_body(self, item) ? item : NULL;
    }
    body *item = (uint32_t)id < self->slots.count ? self->slots.items[(uint32_t)id] : NULL;
    return item && item->id == id ? item : NULL;
}

static body *find_simulated_body(backend *self, sunder_body_id id)
{
    body *item = find_body(self, id);
    return item && (item->kind == BODY_TABLE || item->kind == BODY_GAME) ? item : NULL;
}

body *add_slot(backend *self, body_kind kind)
{
    uint32_t slot =
        self->free_slots.count ? self->free_slots.items[--self->free_slots.count] : APPEND(self->slots, NULL);
    body *item = self->slots.items[slot] = NEW(body, 1);
    *item = (body){TABLE_BODY_BIT | ++self->serial << 32 | slot, .kind = kind};
    return item;
}

void mark_changed(backend *self, body *item, uint32_t changes)
{
    if (!item->changes)
        APPEND(self->changed, item->id);
    item->changes |= changes;
}

static void add_children(body *item, const sunder_child *children, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        APPEND(item->ungrouped, children[i]);
        item->bounds = box_union(item->bounds, child_bounds(&children[i]));
    }
}

bool reuse_body(void *data, sunder_body_id id, const sunder_body_desc *desc)
{
    backend *self = data;
    body *item = find_body(self, id);
    if (self->simulated_count + self->game_bodies.count >= self->max_bodies)
        return false;
    self->simulated_count++;
    bool is_dynamic = desc->motion == SUNDER_MOTION_DYNAMIC;
    *item = (body){id,
                   BODY_TABLE,
                   desc->motion,
                   desc->channel,
                   desc->ignores,
                   is_dynamic ? desc->mass : (sunder_mass){.axes = QUAT_IDENTITY},
                   empty_box(),
                   desc->state,
                   desc->state,
                   .user = desc->user,
                   .created_at = ++self->serial,
                   .friction = desc->friction,
                   .restitution = desc->restitution,
                   .spin_damping = desc->spin_damping,
                   .fast = desc->fast,
                   .reports_contacts = desc->reports_contacts};
    item->state.awake &= desc->motion != SUNDER_MOTION_STATIC;
    add_children(item, desc->children, desc->child_count);
    mark_changed(self, item, CHANGED_SHAPES);
    return true;
}

sunder_body_id create_body(void *data, const sunder_body_desc *desc)
{
    sunder_body_id id = add_slot(data, BODY_PARKED)->id;
    if (reuse_body(data, id, desc))
        return id;
    destroy_body(data, id);
    return 0;
}

// Creating a body costs Godot little beside adding it to a space, so a parked one keeps only its id.
void park_body(void *data, sunder_body_id id)
{
    backend *self = data;
    body *item = find_body(self, id);
    self->simulated_count -= item->kind == BODY_TABLE;
    self->serial++;
    for (uint32_t i = 0; i < item->groups.count; i++)
        free_group(self, item->groups.items[i]);
    FREE_LIST(item->groups), FREE_LIST(item->ungrouped), FREE_LIST(item->ignored), FREE_LIST(item->filtered),
        FREE_LIST(item->exceptions);
    *item = (body){id, .kind = BODY_PARKED};
}

void destroy_body(void *data, sunder_body_id id)
{
    backend *self = data;
    body *item = find_body(self, id);
    if (item->kind == BODY_CLOTH)
        free_cloth(self, item);
    park_body(self, id);
    self->slots.items[(uint32_t)id] = NULL;
    APPEND(self->free_slots, (uint32_t)id);
    free(item);
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static bool is_listed(uint32_t id, const uint32_t *sorted, uint32_t count)
{
    return count && id >= sorted[0] && id <= sorted[count - 1] &&
           bsearch(&id, sorted, count, sizeof id, compare_ids);
}

void edit_body(void *data, sunder_body_id id, const uint32_t *removed, uint32_t removed_count,
               const sunder_child *added, uint32_t added_count, const sunder_mass *mass)
{
    body *item = find_body(data, id);
    bool is_dynamic = item->motion == SUNDER_MOTION_DYNAMIC;
    bool has_turned = is_dynamic && !same_pose(&(transform){.rotation = mass->axes},
                                               &(transform){.rotation = item->mass.axes});
    REMOVE_WHERE(item->ungrouped, i, is_listed(item->ungrouped.items[i].id, removed, removed_count));
    for (uint32_t k = 0; k < item->groups.count; k++) {
        group *part = item->groups.items[k];
        uint32_t before = part->children.count;
        if (removed_count)
            REMOVE_WHERE(part->children, i, is_listed(part->children.items[i].id, removed, removed_count));
        part->is_stale |= has_turned || part->children.count < before;
    }
    add_children(item, added, added_count);
    mark_changed(data, item, CHANGED_SHAPES);
    if (!is_dynamic)
        return;
    dvec3 centre = add(item->state.position, rotate(item->state.rotation, to_dvec3(mass->centre)));
    item->state.velocity = to_vec3(point_velocity(item, &item->state, centre));
    item->state.awake = true;
    item->mass = *mass;
    mark_changed(data, item, CHANGED_MASS | CHANGED_VELOCITY);
}

bool get_state(void *data, sunder_body_id id, sunder_body_state *state)
{
    const body *item = find_simulated_body(data, id);
    if (item)
        *state = item->state;
    return item != NULL;
}

void set_state(void *data, sunder_body_id id, const sunder_body_state *state)
{
    body *item = find_simulated_body(data, id);
    if (!item)
        return;
    transform from = pose_of(&item->state), to = pose_of(state);
    if (item->kind == BODY_GAME)
        write_game_body(item, state);
    else
        mark_changed(data, item, same_pose(&from, &to) ? CHANGED_VELOCITY : CHANGED_VELOCITY | CHANGED_POSE);
    item->state = *state;
}

void apply_impulse(void *data, sunder_body_id id, sunder_vec3 impulse, dvec3 point)
{
    body *item = find_simulated_body(data, id);
    if (!item || item->motion != SUNDER_MOTION_DYNAMIC)
        return;
    if (item->kind == BODY_GAME) {
        PhysicsServer3D_body_apply_impulse(id, impulse, to_vec3(sub(point, item->state.position)));
        sunder_body_state state = find_body(data, id)->state;
        state.awake = true;
        write_game_body(item, &state);
        return;
    }
    sunder_body_state *state = &item->state;
    quat axes = quat_mul(state->rotation, item->mass.axes);
    dvec3 torque = inverse_rotate(axes, cross(sub(point, centre_of(item, state)), to_dvec3(impulse)));
    dvec3 spin = {torque.x / item->mass.inertia.x, torque.y / item->mass.inertia.y,
                  torque.z / item->mass.inertia.z};
    state->velocity =
        to_vec3(add_scaled(to_dvec3(state->velocity), to_dvec3(impulse), 1.0 / item->mass.mass));
    state->angular_velocity = to_vec3(add(to_dvec3(state->angular_velocity), rotate(axes, spin)));
    state->awake = true;
    mark_changed(data, item, CHANGED_VELOCITY);
}

sunder_vec3 velocity_at(void *data, sunder_body_id id, dvec3 point)
{
    const body *item = find_simulated_body(data, id);
    return to_vec3(item ? point_velocity(item, &item->state, point) : splat(0));
}

bool describe_body(void *data, sunder_body_id id, sunder_body_info *info)
{
    body *item = find_simulated_body(data, id);
    if (!item)
        return false;
    if (item->kind == BODY_GAME)
        measure_game_body(item);
    *info =
        (sunder_body_info){item->motion,      item->mass.mass, item->volume, item->is_upright, item->bounds,
                           item->mass.centre, item->state,     item->before, item->user};
    return true;
}
