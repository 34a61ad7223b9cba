// Characters, animated bodies and wheels make no contacts with what is anchored, so theirs are found here.
#include "physics/backend.h"

// In metres. What a wheel or a character stands on is looked for this far above and below it.
#define PROBE_LENGTH 0.1

#define MAX_SWEEP_CONTACTS 8

// `normal` points out of the table body.
static void add_contact(backend *self, const body *item, sunder_contact contact, dvec3 point,
                        sunder_vec3 normal)
{
    const body *touched = find_body(self, contact.bodies[1]);
    set_contact_side(&contact, 0, item, NULL, 0);
    contact.point = point;
    contact.normal = to_vec3(negate(to_dvec3(normal)));
    contact.velocities[0] = to_vec3(point_velocity(item, &item->before, point));
    contact.velocities[1] = to_vec3(point_velocity(touched, &touched->before, point));
    APPEND(self->contacts, contact);
}

static void add_collision(backend *self, const body *item, gd_rid collider, int64_t shape_index,
                          sunder_vec3 point, sunder_vec3 normal)
{
    const group *part = gd_map_get(&self->groups_by_rid, collider);
    sunder_contact contact = {0};
    if (!part)
        return;
    set_contact_side(&contact, 1, part->body, part, shape_index);
    add_contact(self, item, contact, to_dvec3(point), normal);
}

static void add_support(backend *self, const body *item, dvec3 point, dvec3 up)
{
    sunder_ray_hit hit;
    if (!find_ray_hit(self, add_scaled(point, up, PROBE_LENGTH), add_scaled(point, up, -PROBE_LENGTH),
                      gd_array(GD_LIST(gd_box(GD_TYPE(RID), &item->id))),
                      SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CHARACTER), &hit) ||
        !(hit.body & TABLE_BODY_BIT))
        return;
    sunder_contact contact = {0};
    set_contact_side(&contact, 1, find_body(self, hit.body), NULL, 0);
    contact.children[1] = hit.child;
    add_contact(self, item, contact, point, hit.normal);
}

static void add_character_contacts(backend *self, const body *item, gd_object *node)
{
    uint32_t first = self->contacts.count;
    for (int64_t i = 0; i < CharacterBody3D_get_slide_collision_count(node); i++) {
        gd_object *slide = CharacterBody3D_get_slide_collision(node, i);
        for (int64_t k = 0; k < KinematicCollision3D_get_collision_count(slide); k++)
            add_collision(self, item, KinematicCollision3D_get_collider_rid(slide, k),
                          KinematicCollision3D_get_collider_shape_index(slide, k),
                          KinematicCollision3D_get_position(slide, k),
                          KinematicCollision3D_get_normal(slide, k));
    }
    // A character that is only snapped to the floor has no collision with it.
    if (self->least_speed > 0 || self->contacts.count > first || !CharacterBody3D_is_on_floor(node))
        return;
    dvec3 middle = box_centre(item->bounds);
    transform pose = rigid_part(global_transform(node));
    add_support(self, item, transform_point(&pose, (dvec3){middle.x, item->bounds.min.y, middle.z}),
                to_dvec3(CharacterBody3D_get_up_direction(node)));
}

static void add_swept_contacts(backend *self, const body *item)
{
    if (!(length(to_dvec3(item->state.velocity)) + length(to_dvec3(item->state.angular_velocity)) > 0))
        return;
    gd_object *query = gd_new("PhysicsTestMotionParameters3D"), *result = gd_new("PhysicsTestMotionResult3D");
    PhysicsTestMotionParameters3D_set_from(query, pose_to_godot(pose_of(&item->state)));
    PhysicsTestMotionParameters3D_set_motion(
        query, to_vec3(scale(to_dvec3(item->state.velocity), self->step_seconds)));
    PhysicsTestMotionParameters3D_set_max_collisions(query, MAX_SWEEP_CONTACTS);
    PhysicsTestMotionParameters3D_set_recovery_as_collision_enabled(query, true);
    // Otherwise the ground that it slides on, or what it pushes, would end the sweep.
    gd_value *excluded = gd_empty(GD_TYPE(ARRAY));
    for (uint32_t i = 0; i < self->game_bodies.count; i++)
        Array_append(excluded, gd_box(GD_TYPE(RID), &self->game_bodies.items[i]->id));
    PhysicsTestMotionParameters3D_set_exclude_bodies(query, excluded);
    if (!PhysicsServer3D_body_test_motion(item->id, query, result))
        return;
    for (int64_t k = 0; k < PhysicsTestMotionResult3D_get_collision_count(result); k++)
        add_collision(self, item, PhysicsTestMotionResult3D_get_collider_rid(result, k),
                      PhysicsTestMotionResult3D_get_collider_shape(result, k),
                      PhysicsTestMotionResult3D_get_collision_point(result, k),
                      PhysicsTestMotionResult3D_get_collision_normal(result, k));
}

void add_controller_contacts(backend *self, body *item)
{
    if (!read_game_body(self, item))
        return;
    gd_scope scope = gd_begin();
    gd_object *node = gd_find(item->node);
    if (item->game_kind != GAME_VEHICLE)
        item->before = item->state;
    if (item->game_kind == GAME_CHARACTER) {
        add_character_contacts(self, item, node);
    } else if (item->game_kind == GAME_ANIMATED) {
        add_swept_contacts(self, item);
    } else if (self->least_speed <= 0) {
        FOR_CHILDREN(wheel, node)
        if (gd_is(wheel, "VehicleWheel3D") && VehicleWheel3D_is_in_contact(wheel))
            add_support(self, item, to_dvec3(VehicleWheel3D_get_contact_point(wheel)),
                        to_dvec3(VehicleWheel3D_get_contact_normal(wheel)));
    }
    gd_end(scope);
}
