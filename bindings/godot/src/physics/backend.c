// Creates the backend, and keeps it in step with Godot.
#include "physics/backend.h"

// Past this fraction of the engine's limits, the backend counts as full, to leave the game some room.
#define USABLE_FRACTION 0.9

static sunder_vec3 gravity(void *data)
{
    const backend *self = data;
    gd_scope scope = gd_begin();
    dvec3 down =
        gd_to_vector(PhysicsServer3D_area_get_param(self->space, PhysicsServer3D_AREA_PARAM_GRAVITY_VECTOR));
    double size =
        gd_to_float(PhysicsServer3D_area_get_param(self->space, PhysicsServer3D_AREA_PARAM_GRAVITY));
    gd_end(scope);
    return to_vec3(scale(down, size));
}

static void destroy(void *data)
{
    backend *self = data;
    while (self->joints.count)
        destroy_joint(self, self->joints.items[0].rid);
    for (uint32_t i = 0; i < self->slots.count; i++)
        if (self->slots.items[i])
            destroy_body(self, self->slots.items[i]->id);
    while (self->shapes.count)
        destroy_shape(self, (uintptr_t)self->shapes.items[0]);
    for (uint32_t i = 0; i < self->game_bodies.count; i++)
        free(self->game_bodies.items[i]);
    gd_keep(&self->groups_by_rid, NULL);
    gd_keep(&self->game_bodies_by_rid, NULL);
    gd_keep(&self->cloths_by_rid, NULL);
    gd_keep(&self->ray_query, NULL);
    FREE_LIST(self->shapes), FREE_LIST(self->slots), FREE_LIST(self->free_slots),
        FREE_LIST(self->game_bodies);
    FREE_LIST(self->changed), FREE_LIST(self->joints), FREE_LIST(self->contacts), FREE_LIST(self->hits);
    FREE_LIST(self->found);
    free(self);
}

static void expect_contacts(void *data, float least_speed)
{
    ((backend *)data)->least_speed = least_speed;
}

static bool is_overloaded(void *data)
{
    return ((backend *)data)->is_overloaded;
}

// One of Jolt's limits. Godot's own engine has none.
static uint32_t engine_limit(const backend *self, const char *name)
{
    if (!self->is_jolt)
        return UINT32_MAX;
    const char *setting = gd_format("physics/jolt_physics_3d/limits/%s", name);
    return (uint32_t)(USABLE_FRACTION * gd_to_float(ProjectSettings_get_setting_with_override(setting)));
}

backend *backend_create(gd_rid space, owner_finder *find_owner, void *user)
{
    backend *self = NEW(backend, 1);
    *self = (backend){.space = space, .find_owner = find_owner, .owner_user = user};
    self->step_seconds = 1.0 / (double)Engine_get_physics_ticks_per_second();
    const char *engine = gd_to_text(ProjectSettings_get_setting_with_override("physics/3d/physics_engine"));
    self->is_jolt = strcmp(engine, "Jolt Physics") == 0;
    self->max_bodies = engine_limit(self, "max_bodies");
    self->max_contacts = engine_limit(self, "max_contact_constraints");
    gd_keep(&self->ray_query, gd_from_object(gd_new("PhysicsRayQueryParameters3D")));
    PhysicsRayQueryParameters3D_set_hit_back_faces(gd_to_object(&self->ray_query), false);
    self->table = (sunder_physics){.name = "godot",
                                   .self = self,
                                   .destroy = destroy,
                                   .gravity = gravity,
                                   .create_shape = create_shape,
                                   .destroy_shape = destroy_shape,
                                   .create_body = create_body,
                                   .destroy_body = destroy_body,
                                   .park_body = park_body,
                                   .reuse_body = reuse_body,
                                   .edit_body = edit_body,
                                   .get_state = get_state,
                                   .set_state = set_state,
                                   .apply_impulse = apply_impulse,
                                   .ignore_pair = ignore_pair,
                                   .velocity_at = velocity_at,
                                   .wake_in = wake_in,
                                   .create_joint = create_joint,
                                   .destroy_joint = destroy_joint,
                                   .cast_ray = cast_ray,
                                   .take_contacts = take_contacts,
                                   .create_height_field = create_height_field,
                                   .create_cloth = create_cloth,
                                   .steer_cloth = steer_cloth,
                                   .read_cloth = read_cloth,
                                   .describe_body = describe_body,
                                   .expect_contacts = expect_contacts,
                                   .list_ray_hits = list_ray_hits,
                                   .list_game_bodies = list_game_bodies,
                                   .set_channel = set_channel,
                                   .is_overloaded = is_overloaded,
                                   .friction_mixing = SUNDER_FRICTION_MINIMUM};
    return self;
}

sunder_physics *backend_table(backend *self)
{
    return &self->table;
}

void backend_read_step(backend *self)
{
    if (!self->is_prepared ||
        (Engine_is_in_physics_frame() && (uint64_t)Engine_get_physics_frames() == self->prepared_frame))
        return;
    self->is_prepared = false;
    self->step_count++;
    self->read_at = ++self->serial;
    FOR_TABLE_BODIES(item, self)
    read_table_body(self, item);
    read_contacts(self);
}

void backend_flush(backend *self)
{
    for (uint32_t i = 0; i < self->changed.count; i++) {
        gd_scope scope = gd_begin();
        body *item = find_body(self, self->changed.items[i]);
        if (item && item->kind == BODY_TABLE)
            send_changes(self, item);
        gd_end(scope);
    }
    // Only now does every body have the RIDs that others may have to ignore.
    for (uint32_t i = 0; i < self->changed.count; i++) {
        body *item = find_body(self, self->changed.items[i]);
        if (item && item->changes & CHANGED_FILTER)
            send_exceptions(self, item);
        if (item)
            item->changes = 0;
    }
    self->changed.count = 0;
}

void backend_prepare_step(backend *self)
{
    record_game_bodies(self);
    apply_channels(self);
    backend_flush(self);
    FOR_TABLE_BODIES(item, self)
    if (item->motion == SUNDER_MOTION_KINEMATIC)
        move_kinematic_body(self, item);
    self->is_prepared = true;
    self->prepared_frame = (uint64_t)Engine_get_physics_frames();
}

void backend_refresh_owners(backend *self)
{
    FOR_TABLE_BODIES(item, self)
    for (uint32_t i = 0; i < item->groups.count; i++)
        if (!item->groups.items[i]->is_stale)
            apply_owner(self, item->groups.items[i]);
}

gd_object *backend_body_node(backend *self, sunder_body_id id)
{
    const body *item = find_body(self, id);
    return !item ? NULL : gd_find(item->groups.count ? item->groups.items[0]->owner.node : item->node);
}
