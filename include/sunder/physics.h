/// What the world needs of a rigid-body engine, as a table of functions. sunder/jolt.h and sunder/bullet.h
/// fill it in, and so can you: docs/physics.md tells how to check the result.
///
/// Only the table and the descs can grow; the other structs here are fixed for good. All calls come from one
/// thread, and never while the engine steps.
#ifndef SUNDER_PHYSICS_H
#define SUNDER_PHYSICS_H

#include "context.h"

/// A backend chooses its own ids. 0 is none, and tells that a call failed.
typedef uint64_t sunder_shape_id, sunder_body_id, sunder_joint_id;

typedef enum sunder_shape_kind {
    SUNDER_SHAPE_SPHERE = 0,
    SUNDER_SHAPE_BOX = 1,
    SUNDER_SHAPE_CAPSULE = 2, ///< Along Y.
    SUNDER_SHAPE_HULL = 3
} sunder_shape_kind;

typedef struct sunder_shape_desc {
    uint32_t kind;            ///< A sunder_shape_kind.
    float radius;             ///< Of a sphere or capsule.
    sunder_vec3 half_extents; ///< Of a box. A capsule's straight part takes `y`.
    const sunder_vec3 *points;
    uint32_t point_count;
} sunder_shape_desc;

SUNDER_API sunder_shape_desc sunder_shape_desc_default(void);

/// A shape in a body's frame.
typedef struct sunder_child {
    sunder_shape_id shape;
    sunder_vec3 position;
    sunder_quat rotation;
    float scale;
    uint32_t id; ///< The caller's, which contacts and rays report. Children may share one.
} sunder_child;

/// In the body's frame.
typedef struct sunder_mass {
    float mass;
    sunder_vec3 centre;
    sunder_vec3 inertia; ///< About the centre, along the axes that `axes` turns X, Y and Z to.
    sunder_quat axes;
} sunder_mass;

typedef struct sunder_body_state {
    sunder_dvec3 position; ///< Of the body's frame.
    sunder_quat rotation;
    sunder_vec3 velocity; ///< Of the centre of mass. A kinematic body keeps moving by these two.
    sunder_vec3 angular_velocity;
    bool awake;
} sunder_body_state;

typedef enum sunder_motion {
    SUNDER_MOTION_STATIC = 0,
    SUNDER_MOTION_KINEMATIC = 1,
    SUNDER_MOTION_DYNAMIC = 2
} sunder_motion;

/// Two bodies collide unless either ignores the other's channel. Bodies that a game made without the table
/// are in SUNDER_CHANNEL_WORLD.
typedef enum sunder_channel {
    SUNDER_CHANNEL_WORLD = 0,
    SUNDER_CHANNEL_STRUCTURE = 1,
    SUNDER_CHANNEL_DEBRIS = 2,
    SUNDER_CHANNEL_PROP = 3,
    SUNDER_CHANNEL_CHARACTER = 4,
    SUNDER_CHANNEL_LIMB = 5,
    SUNDER_CHANNEL_CLOTH = 6,
    SUNDER_CHANNEL_USER = 8, ///< This and those above it are yours.
    SUNDER_CHANNEL_COUNT = 24
} sunder_channel;

#define SUNDER_CHANNEL_BIT(channel) ((uint32_t)1 << (channel))

typedef struct sunder_body_desc {
    uint32_t motion; ///< A sunder_motion.
    const sunder_child *children;
    uint32_t child_count; ///< At least 1.
    sunder_mass mass;     ///< Only a dynamic body has one; the centre of any other is its frame's origin.
    sunder_body_state state;
    float friction, restitution; ///< Two bodies have the geometric mean of their frictions.
    float spin_damping;          ///< The share of its spin that it loses each second.
    uint32_t channel, ignores;   ///< The latter has SUNDER_CHANNEL_BIT flags.
    bool fast;                   ///< It must not pass through what is thin, at any speed.
    bool reports_contacts;
    void *user; ///< The world keeps its own there, so leave it NULL in bodies that you add beside a world.
} sunder_body_desc;

SUNDER_API sunder_body_desc sunder_body_desc_default(void);

/// Holds the origins of two frames together, and limits how the second turns in the first.
typedef struct sunder_joint_desc {
    sunder_body_id bodies[2];
    sunder_vec3 positions[2]; ///< Each in its body's frame.
    sunder_quat rotations[2];
    /// Radians about X, the twist, and then Y and Z, which stay within a quarter turn. All zeros are rigid.
    sunder_vec3 lowest, highest;
    uint32_t iterations; ///< The least that the solver spends on it.
} sunder_joint_desc;

SUNDER_API sunder_joint_desc sunder_joint_desc_default(void);

/// Where two children touched in a step. A wheel and a character controller touch what they stand on, too.
typedef struct sunder_contact {
    sunder_body_id bodies[2];
    void *users[2];       ///< NULL for a body that was made without the table,
    uint32_t children[2]; ///< whose child is SUNDER_NONE.
    float masses[2];      ///< 0 unless it is dynamic.
    sunder_dvec3 point;
    sunder_vec3 normal;  ///< From the first body into the second.
    sunder_vec3 impulse; ///< That the second received: an estimate, or zero. The world does not read it.
    sunder_vec3 velocities[2]; ///< Of each body at the point, before they touched.
} sunder_contact;

typedef struct sunder_ray_hit {
    sunder_body_id body;
    void *user;
    uint32_t child;
    uint32_t motion;
    float fraction; ///< Of the ray's length.
    sunder_vec3 normal;
} sunder_ray_hit;

/// What a backend knows of a body, which may be one of the game's.
typedef struct sunder_body_info {
    uint32_t motion;    ///< A sunder_motion. A character controller is kinematic.
    float mass;         ///< 0 if the engine has none for it.
    float volume;       ///< 0 if it is not known.
    bool upright;       ///< It is a character controller, or the engine keeps it from tipping over.
    sunder_box bounds;  ///< In its frame.
    sunder_vec3 centre; ///< Of mass, in its frame.
    sunder_body_state state;
    /// Its state before the last step's impacts, if it had any. Otherwise this is `state`.
    sunder_body_state before;
    void *user;
} sunder_body_info;

/// Keeps two vertices of a cloth as far apart as they began.
typedef struct sunder_cloth_edge {
    uint32_t vertices[2];
    float compliance; ///< In metres a newton; 0 is rigid.
} sunder_cloth_edge;

typedef struct sunder_cloth_desc {
    sunder_dvec3 origin; ///< Its positions are relative to this.
    const sunder_vec3 *positions;
    const float *masses;
    const float *max_distances; ///< From each vertex's target; 0 pins it.
    const uint32_t *indices;    ///< Three for each triangle.
    const sunder_cloth_edge *edges;
    uint32_t vertex_count, index_count, edge_count;
    uint32_t iterations, substeps;
    float damping, thickness;
    uint32_t channel, ignores;
} sunder_cloth_desc;

SUNDER_API sunder_cloth_desc sunder_cloth_desc_default(void);

/// Past this ratio of masses, an engine's solver lets the heavier of two bodies sink into the lighter.
#define SUNDER_MASS_RATIO 16

typedef struct sunder_physics {
    const char *name;
    void *self; ///< The first argument of every function.

    /// Frees the table and all that was made through it. Destroy a world before its physics.
    void (*destroy)(void *self);
    /// NULL if the game steps its own engine.
    void (*step)(void *self, float seconds);
    sunder_vec3 (*gravity)(void *self);

    /// A shape must outlive the bodies that use it, except parked ones.
    sunder_shape_id (*create_shape)(void *self, const sunder_shape_desc *desc);
    void (*destroy_shape)(void *self, sunder_shape_id shape);

    sunder_body_id (*create_body)(void *self, const sunder_body_desc *desc);
    /// Destroy its joints first.
    void (*destroy_body)(void *self, sunder_body_id body);
    /// Takes a body out of the simulation, until reuse_body() makes it anew. That may fail, and leave it
    /// parked.
    void (*park_body)(void *self, sunder_body_id body);
    bool (*reuse_body)(void *self, sunder_body_id body, const sunder_body_desc *desc);
    /// Takes away the children whose ids are in the sorted list `removed`, and adds others; one must be left.
    /// The frame stays where it is, and moves as it did. A dynamic body wakes, and takes `mass`.
    void (*edit_body)(void *self, sunder_body_id body, const uint32_t *removed, uint32_t removed_count,
                      const sunder_child *added, uint32_t added_count, const sunder_mass *mass);

    /// These four also take the game's own bodies. The first returns false if there is no such body now.
    bool (*get_state)(void *self, sunder_body_id body, sunder_body_state *state);
    /// This also wakes a body or puts it to sleep.
    void (*set_state)(void *self, sunder_body_id body, const sunder_body_state *state);
    void (*apply_impulse)(void *self, sunder_body_id body, sunder_vec3 impulse, sunder_dvec3 point);
    /// Keeps `body`, which the table made, from colliding with `other`, until it is undone or `body` is
    /// parked.
    void (*ignore_pair)(void *self, sunder_body_id body, sunder_body_id other, bool ignored);
    /// The velocity of a body's material at a point.
    sunder_vec3 (*velocity_at)(void *self, sunder_body_id body, sunder_dvec3 point);
    /// Wakes the bodies whose bounds meet these.
    void (*wake_in)(void *self, const sunder_box *bounds);

    /// Its bodies still collide, unless they are told to ignore each other.
    sunder_joint_id (*create_joint)(void *self, const sunder_joint_desc *desc);
    void (*destroy_joint)(void *self, sunder_joint_id joint);

    /// Finds the first body from `origin` to `origin + reach` that is not in an ignored channel.
    bool (*cast_ray)(void *self, sunder_dvec3 origin, sunder_vec3 reach, uint32_t ignores,
                     sunder_ray_hit *hit);
    /// The last step's contacts. With a `least_speed` of 0 those are all in which a body is awake. Above 0
    /// only these are needed, of a body that reports contacts: those that closed at that speed or more,
    /// those of an animated hit box, and those of two dynamic bodies whose masses differ by more than
    /// SUNDER_MASS_RATIO times. Call it once after each step, before any other change. They are valid until
    /// the next call.
    const sunder_contact *(*take_contacts)(void *self, float least_speed, uint32_t *count);

    /// The rest are NULL in a backend without that ability.

    /// A shape for a static body: a square of heights, X fastest, that lie `spacing` apart from the origin
    /// on.
    sunder_shape_id (*create_height_field)(void *self, const float *heights, uint32_t side, float spacing);
    /// destroy_body() ends it.
    sunder_body_id (*create_cloth)(void *self, const sunder_cloth_desc *desc);
    /// Gives each vertex its target for the end of the next step. With `jump` it is put there, at rest.
    void (*steer_cloth)(void *self, sunder_body_id cloth, sunder_dvec3 origin, const sunder_vec3 *targets,
                        bool jump);
    void (*read_cloth)(void *self, sunder_body_id cloth, sunder_dvec3 origin, sunder_vec3 *positions);

    /// Returns false if there is no such body now. Without this, a body of the game's strikes as a ball.
    bool (*describe_body)(void *self, sunder_body_id body, sunder_body_info *info);
    /// Tells the `least_speed` of the next take_contacts(), so that the step need not collect the rest.
    void (*expect_contacts)(void *self, float least_speed);
    /// Like cast_ray(), but gives each child that the ray enters, the nearest first. They are valid until
    /// the next call. Without this, rays and bullets end at the first body.
    const sunder_ray_hit *(*list_ray_hits)(void *self, sunder_dvec3 origin, sunder_vec3 reach,
                                           uint32_t ignores, uint32_t *count);
    /// The game's own dynamic bodies whose bounds meet these, for an explosion to throw. They are valid
    /// until the next call.
    const sunder_body_id *(*list_game_bodies)(void *self, const sunder_box *bounds, uint32_t *count);
    /// Puts a body of the game's in a channel. That decides only what it meets of the table's bodies and
    /// rays.
    void (*set_channel)(void *self, sunder_body_id body, uint32_t channel, uint32_t ignores);
    /// Tells the tolerance that suits the world's chunks. A backend that was given one keeps that.
    void (*suggest_tolerance)(void *self, float tolerance);
    /// Whether the last step may have dropped contacts, for want of room.
    bool (*is_overloaded)(void *self);
} sunder_physics;

/// Options for the backends that come with Sunder.
typedef struct sunder_physics_desc {
    /// The game's own JPH::PhysicsSystem or btDiscreteDynamicsWorld, which it goes on stepping itself. With
    /// NULL the backend makes one, from the next three.
    void *attach_to;
    sunder_vec3 gravity;
    /// How deep bodies may rest in each other. With 0, the default, it is 1.5% of the mean size of the
    /// world's chunks, and 0.005 m without any.
    float tolerance;
    uint32_t max_bodies; ///< For Jolt; 16,384 by default.
    /// For Jolt, when attached: the object layers for static bodies and for all others.
    uint32_t static_layer, moving_layer;
    /// For Jolt, when attached: the Jolt user data of the bodies that the table makes; 0 by default.
    uint64_t user_data;
    /// For Jolt, when attached: the `inMaxContactConstraints` of the game's system, which Jolt does not tell.
    /// With 0, the default, it is taken to be the system's most bodies.
    uint32_t max_contacts;
} sunder_physics_desc;

SUNDER_API sunder_physics_desc sunder_physics_desc_default(void);

#endif
