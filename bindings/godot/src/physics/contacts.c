// Reads the contacts that Godot reports for the table bodies.
#include "physics/backend.h"

// The fastest that any point of a body moved as the step began.
static double top_speed(const body *item)
{
    return length(to_dvec3(item->before.velocity)) +
           length(to_dvec3(item->before.angular_velocity)) * length(box_extent(item->bounds)) / 2;
}

// Of two bodies that close at the least speed, one has at least half of it. Gravity adds to that in the step.
static bool is_fast(const backend *self, const body *item)
{
    return top_speed(item) + 10 * self->step_seconds >= self->least_speed / 2;
}

void set_contact_side(sunder_contact *contact, int side, const body *item, const group *part,
                      int64_t shape_index)
{
    contact->bodies[side] = item->id;
    contact->users[side] = item->user;
    contact->masses[side] = item->mass.mass;
    contact->children[side] = part ? child_id(part, shape_index) : SUNDER_NONE;
}

static bool is_wanted(const backend *self, const body *first, const body *second,
                      const sunder_contact *contact)
{
    dvec3 closing = sub(to_dvec3(contact->velocities[0]), to_dvec3(contact->velocities[1]));
    double light = minimum(first->mass.mass, second->mass.mass),
           heavy = maximum(first->mass.mass, second->mass.mass);
    return self->least_speed <= 0 || dot(closing, to_dvec3(contact->normal)) >= self->least_speed ||
           first->channel == SUNDER_CHANNEL_CHARACTER || second->channel == SUNDER_CHANNEL_CHARACTER ||
           (light > 0 && heavy > SUNDER_MASS_RATIO * light);
}

// Godot reports each point of a manifold. Those from `first` to `end` become one contact, at their mean.
static void add_manifold(backend *self, const group *part, int64_t first, int64_t end, gd_rid collider)
{
    gd_object *state = part->state;
    const group *other_part = gd_map_get(&self->groups_by_rid, collider);
    const body *item = part->body, *other = other_part ? other_part->body : NULL;
    // Two table bodies both report their contact, and it is taken from one dynamic body.
    if (other && (item->motion != SUNDER_MOTION_DYNAMIC ||
                  (other->is_polled && other->motion == SUNDER_MOTION_DYNAMIC && other->id < item->id)))
        return;
    if (!other)
        other = note_game_body(self, collider,
                               (uint64_t)PhysicsDirectBodyState3D_get_contact_collider_id(state, first));
    if (!other || (item->motion != SUNDER_MOTION_DYNAMIC && other->motion != SUNDER_MOTION_DYNAMIC))
        return;
    dvec3 point = splat(0), own = splat(0), others = splat(0);
    double weight = 1.0 / (double)(end - first);
    for (int64_t i = first; i < end; i++) {
        point = add_scaled(point, to_dvec3(PhysicsDirectBodyState3D_get_contact_local_position(state, i)),
                           weight);
        own = add_scaled(
            own, to_dvec3(PhysicsDirectBodyState3D_get_contact_local_velocity_at_position(state, i)), weight);
        if (other->motion != SUNDER_MOTION_STATIC)
            others = add_scaled(
                others,
                to_dvec3(PhysicsDirectBodyState3D_get_contact_collider_velocity_at_position(state, i)),
                weight);
    }
    sunder_contact contact = {.point = point, .velocities = {to_vec3(own), to_vec3(others)}};
    contact.normal =
        to_vec3(negate(to_dvec3(PhysicsDirectBodyState3D_get_contact_local_normal(state, first))));
    if (!is_wanted(self, item, other, &contact))
        return;
    set_contact_side(&contact, 0, item, part, PhysicsDirectBodyState3D_get_contact_local_shape(state, first));
    set_contact_side(&contact, 1, other, other_part,
                     PhysicsDirectBodyState3D_get_contact_collider_shape(state, first));
    APPEND(self->contacts, contact);
}

static void read_group_contacts(backend *self, const group *part)
{
    gd_object *state = part->state;
    int64_t count = PhysicsDirectBodyState3D_get_contact_count(state), first = 0, shapes[2] = {0, 0};
    gd_rid collider = 0;
    for (int64_t i = 0; i < count; i++) {
        gd_rid next = PhysicsDirectBodyState3D_get_contact_collider(state, i);
        int64_t own_shape =
                    part->children.count > 1 ? PhysicsDirectBodyState3D_get_contact_local_shape(state, i) : 0,
                other_shape = PhysicsDirectBodyState3D_get_contact_collider_shape(state, i);
        if (i && (next != collider || own_shape != shapes[0] || other_shape != shapes[1])) {
            add_manifold(self, part, first, i, collider);
            first = i;
        }
        collider = next, shapes[0] = own_shape, shapes[1] = other_shape;
    }
    if (count)
        add_manifold(self, part, first, count, collider);
    // Godot forgets a body's contacts only when it steps that body.
    if (count && part->body->motion == SUNDER_MOTION_STATIC) {
        PhysicsServer3D_body_set_max_contacts_reported(part->rid, 0);
        PhysicsServer3D_body_set_max_contacts_reported(part->rid, part->max_contacts);
    }
}

// A slow piece must be asked too if something that does not report to the backend may have struck it.
static void poll_near(backend *self, const body *striker)
{
    transform pose = pose_of(&striker->before);
    box swept =
        box_expand(transform_box(&pose, striker->bounds), 0.1 + top_speed(striker) * self->step_seconds);
    FOR_TABLE_BODIES(item, self)
    item->is_polled |= item->state.awake && boxes_overlap(swept, world_bounds(item));
}

void read_contacts(backend *self)
{
    self->contacts.count = 0;
    FOR_TABLE_BODIES(item, self)
    item->is_polled = item->motion != SUNDER_MOTION_DYNAMIC ||
                      ((item->state.awake || item->before.awake) && is_fast(self, item));
    for (uint32_t i = 0; i < self->game_bodies.count && self->least_speed > 0; i++)
        if (self->game_bodies.items[i]->before.awake && is_fast(self, self->game_bodies.items[i]))
            poll_near(self, self->game_bodies.items[i]);
    FOR_TABLE_BODIES(item, self)
    if (item->motion == SUNDER_MOTION_KINEMATIC && self->least_speed > 0 && is_fast(self, item))
        poll_near(self, item);
    FOR_TABLE_BODIES(item, self)
    for (uint32_t i = 0; item->is_polled && i < item->groups.count; i++)
        read_group_contacts(self, item->groups.items[i]);
    if (self->least_speed <= 0)
        self->is_overloaded = self->contacts.count > self->max_contacts;
    for (uint32_t i = 0; i < self->game_bodies.count; i++)
        if (self->game_bodies.items[i]->game_kind > GAME_RIGID)
            add_controller_contacts(self, self->game_bodies.items[i]);
}

// Whether a table body has been parked, or reused, since the contacts were read.
static bool has_gone(backend *self, sunder_body_id id)
{
    const body *item = id & TABLE_BODY_BIT ? find_body(self, id) : NULL;
    return id & TABLE_BODY_BIT && (!item || item->kind != BODY_TABLE || item->created_at > self->read_at);
}

const sunder_contact *take_contacts(void *data, float least_speed, uint32_t *count)
{
    (void)least_speed;
    backend *self = data;
    if (self->serial > self->read_at)
        REMOVE_WHERE(self->contacts, i,
                     has_gone(self, self->contacts.items[i].bodies[0]) ||
                         has_gone(self, self->contacts.items[i].bodies[1]));
    *count = self->contacts.count;
    self->contacts.count = 0;
    return self->contacts.items;
}
