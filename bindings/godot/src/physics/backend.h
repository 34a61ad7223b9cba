// The backend's state, and the functions of its table.
#pragma once

#include "physics/physics.h"

typedef struct shape {
    gd_rid rid;
    box bounds;
    uint32_t index; // In the backend's list.
} shape;

// One body of Godot's. An immovable table body has several, since an edit costs Godot all of a body's shapes.
typedef struct group {
    struct body *body;
    gd_rid rid;
    gd_object *state;            // Its PhysicsDirectBodyState3D.
    LIST(sunder_child) children; // In the order of Godot's shapes.
    box bounds;                  // In the table body's frame.
    body_owner owner;
    uint32_t max_contacts;
    bool is_stale; // Godot does not yet have its children.
} group;

typedef enum body_kind {
    BODY_TABLE,
    BODY_PARKED,
    BODY_CLOTH,
    BODY_GAME
} body_kind;

// What Godot has yet to be told of a table body.
enum {
    CHANGED_SHAPES = 1,
    CHANGED_MASS = 2,
    CHANGED_POSE = 4,
    CHANGED_VELOCITY = 8,
    CHANGED_FILTER = 16
};

typedef enum game_body_kind {
    GAME_OTHER,
    GAME_STATIC,
    GAME_RIGID,
    GAME_VEHICLE,
    GAME_CHARACTER,
    GAME_ANIMATED
} game_body_kind;

typedef struct body {
    sunder_body_id id; // A game body's is its RID.
    body_kind kind;
    uint32_t motion, channel, ignores;
    sunder_mass mass;
    box bounds; // In its frame.
    sunder_body_state state, before;

    // Of a table body. Godot's frame is its own, turned to the principal axes of its mass.
    void *user;
    uint64_t created_at;
    float friction, restitution, spin_damping;
    bool fast, reports_contacts, is_polled;
    uint32_t changes, hidden_layers;
    LIST(group *) groups;
    LIST(sunder_child) ungrouped;
    LIST(sunder_body_id) ignored, filtered; // What it passes through as a pair, and by its channel.
    LIST(gd_rid) exceptions;                // Those that Godot has.

    // Of a game body.
    uint64_t node, seen_at;
    game_body_kind game_kind;
    float volume;
    bool is_measured, is_upright;

    struct cloth *cloth;
} body;

typedef struct joint_record {
    gd_rid rid;
    sunder_body_id bodies[2];
} joint_record;

struct backend {
    sunder_physics table;
    gd_rid space;
    owner_finder *find_owner;
    void *owner_user;
    double step_seconds;
    uint32_t max_bodies, max_contacts, simulated_count;
    LIST(shape *) shapes;
    LIST(body *) slots; // Table bodies and cloths, by the low half of their ids; NULL where one is free.
    LIST(uint32_t) free_slots;
    LIST(body *) game_bodies;
    LIST(sunder_body_id) changed;
    LIST(joint_record) joints;
    gd_value groups_by_rid, game_bodies_by_rid, cloths_by_rid, ray_query;
    uint64_t serial, step_count, prepared_frame, read_at, filtered_at;
    bool is_jolt, is_prepared, is_overloaded;
    float least_speed;
    LIST(sunder_contact) contacts;
    LIST(sunder_ray_hit) hits;
    LIST(sunder_body_id) found;
};

#define TABLE_BODY_BIT ((uint64_t)1 << 63)

// Loops over the table bodies that are in the simulation.
#define FOR_TABLE_BODIES(item, self)                                                                 \
    for (uint32_t item##_slot = 0; item##_slot < (self)->slots.count; item##_slot++)                 \
        for (body * (item) = (self)->slots.items[item##_slot]; (item) && (item)->kind == BODY_TABLE; \
             (item) = NULL)

static inline transform pose_of(const sunder_body_state *state)
{
    return (transform){state->position, state->rotation, 1};
}

static inline dvec3 centre_of(const body *item, const sunder_body_state *state)
{
    return add(state->position, rotate(state->rotation, to_dvec3(item->mass.centre)));
}

static inline dvec3 point_velocity(const body *item, const sunder_body_state *state, dvec3 point)
{
    return add(to_dvec3(state->velocity),
               cross(to_dvec3(state->angular_velocity), sub(point, centre_of(item, state))));
}

static inline box world_bounds(const body *item)
{
    transform pose = pose_of(&item->state);
    return transform_box(&pose, item->bounds);
}

static inline bool is_ignoring(const body *a, const body *b)
{
    return (a->ignores & SUNDER_CHANNEL_BIT(b->channel)) || (b->ignores & SUNDER_CHANNEL_BIT(a->channel));
}

static inline shape *shape_of(sunder_shape_id id)
{
    return (shape *)(uintptr_t)id; // NOLINT(performance-no-int-to-ptr)
}

static inline box child_bounds(const sunder_child *child)
{
    return transform_box(&(transform){to_dvec3(child->position), child->rotation, child->scale},
                         shape_of(child->shape)->bounds);
}

// The id of the child that is one of Godot's shapes.
static inline uint32_t child_id(const group *part, int64_t shape_index)
{
    return part->children.items[shape_index >= 0 && shape_index < part->children.count ? shape_index : 0].id;
}

// shapes.c
sunder_shape_id create_shape(void *data, const sunder_shape_desc *desc);
sunder_shape_id create_height_field(void *data, const float *heights, uint32_t side, float spacing);
void destroy_shape(void *data, sunder_shape_id id);
// The bounds of a convex shape, and its volume; that of a hull is an estimate.
box measure_shape(const sunder_shape_desc *desc, double *volume);

// bodies.c
// Any body that exists now, parked ones and cloths included; or NULL.
body *find_body(backend *self, sunder_body_id id);
body *add_slot(backend *self, body_kind kind);
void mark_changed(backend *self, body *item, uint32_t changes);
sunder_body_id create_body(void *data, const sunder_body_desc *desc);
void destroy_body(void *data, sunder_body_id id);
void park_body(void *data, sunder_body_id id);
bool reuse_body(void *data, sunder_body_id id, const sunder_body_desc *desc);
void edit_body(void *data, sunder_body_id id, const uint32_t *removed, uint32_t removed_count,
               const sunder_child *added, uint32_t added_count, const sunder_mass *mass);
bool get_state(void *data, sunder_body_id id, sunder_body_state *state);
void set_state(void *data, sunder_body_id id, const sunder_body_state *state);
void apply_impulse(void *data, sunder_body_id id, sunder_vec3 impulse, dvec3 point);
sunder_vec3 velocity_at(void *data, sunder_body_id id, dvec3 point);
bool describe_body(void *data, sunder_body_id id, sunder_body_info *info);

// groups.c
void free_group(backend *self, group *part);
void send_changes(backend *self, body *item);
void read_table_body(const backend *self, body *item);
// Sends a kinematic body to where its velocities take it in the coming step.
void move_kinematic_body(const backend *self, body *item);
void apply_owner(backend *self, group *part);

// filters.c
void ignore_pair(void *data, sunder_body_id id, sunder_body_id other, bool ignored);
void set_channel(void *data, sunder_body_id id, uint32_t channel, uint32_t ignores);
void send_exceptions(backend *self, body *item);
// Has bodies that are near each other ignore each other if their channels say so.
void apply_channels(backend *self);

// game_bodies.c
// The game body that a ray or a contact has just reported, or NULL if that is a body of Sunder's that is
// gone.
body *note_game_body(backend *self, gd_rid rid, uint64_t node);
// Brings a game body's state up to date. Returns false if it no longer exists.
bool read_game_body(const backend *self, body *item);
void measure_game_body(body *item);
void write_game_body(body *item, const sunder_body_state *state);
void record_game_bodies(backend *self);

// contacts.c
void read_contacts(backend *self);
void set_contact_side(sunder_contact *contact, int side, const body *item, const group *part,
                      int64_t shape_index);
const sunder_contact *take_contacts(void *data, float least_speed, uint32_t *count);

// controllers.c
// Adds the contacts that Godot does not report: those of characters, animated bodies and wheels.
void add_controller_contacts(backend *self, body *item);

// queries.c
// Finds the first shape along a ray, apart from those of the RIDs in `excluded`.
bool find_ray_hit(backend *self, dvec3 from, dvec3 to, const gd_value *excluded, uint32_t ignores,
                  sunder_ray_hit *hit);
bool cast_ray(void *data, dvec3 origin, sunder_vec3 reach, uint32_t ignores, sunder_ray_hit *hit);
const sunder_ray_hit *list_ray_hits(void *data, dvec3 origin, sunder_vec3 reach, uint32_t ignores,
                                    uint32_t *count);
const sunder_body_id *list_game_bodies(void *data, const sunder_box *bounds, uint32_t *count);
void wake_in(void *data, const sunder_box *bounds);

// joints.c
sunder_joint_id create_joint(void *data, const sunder_joint_desc *desc);
void destroy_joint(void *data, sunder_joint_id id);

// cloth.c
sunder_body_id create_cloth(void *data, const sunder_cloth_desc *desc);
void steer_cloth(void *data, sunder_body_id id, dvec3 origin, const sunder_vec3 *targets, bool jump);
void read_cloth(void *data, sunder_body_id id, dvec3 origin, sunder_vec3 *positions);
void free_cloth(backend *self, body *item);
