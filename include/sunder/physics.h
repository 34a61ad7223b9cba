/// What the world needs of a rigid-body engine, as a table of functions. sunder/jolt.h and sunder/bullet.h
/// fill it in, and so can you: docs/physics.md tells how to check the result.
///
/// All calls come from one thread, and never while the engine steps. Units are metres, kilograms, seconds and
/// radians, in world space unless a comment says otherwise. A "table body" is one that was created through
/// the table, and a "game body" one that the game added to the engine itself. A body's "frame" is the local
/// space in which its children are placed, whose origin need not be its centre of mass.
#ifndef SUNDER_PHYSICS_H
#define SUNDER_PHYSICS_H

#include "context.h"

/// Ids that a backend chooses. 0 is none, and tells that a call failed.
typedef uint64_t sunder_shape_id, sunder_body_id, sunder_joint_id;

/// The convex shapes that a backend must support.
typedef enum sunder_shape_kind {
    SUNDER_SHAPE_SPHERE = 0,
    SUNDER_SHAPE_BOX = 1,
    SUNDER_SHAPE_CAPSULE = 2, ///< Along Y.
    SUNDER_SHAPE_HULL = 3     ///< The convex hull of some points.
} sunder_shape_kind;

/// A convex shape. Any but a hull is centred on its origin.
typedef struct sunder_shape_desc {
    uint32_t kind;             ///< A sunder_shape_kind.
    float radius;              ///< Of a sphere or capsule.
    sunder_vec3 half_extents;  ///< Of a box. For a capsule, `y` is half the length of its straight part.
    const sunder_vec3 *points; ///< Of a hull. They may be flat, or lie very close together.
    uint32_t point_count;
} sunder_shape_desc;

/// A sphere of radius 0.
SUNDER_API sunder_shape_desc sunder_shape_desc_default(void);

/// One shape of a body, placed in the body's frame.
typedef struct sunder_child {
    sunder_shape_id shape;
    sunder_vec3 position;
    sunder_quat rotation;
    float scale; ///< Uniform, and above 0.
    uint32_t id; ///< Chosen by the caller, and reported by contacts and rays. Children may share one.
} sunder_child;

/// A body's mass properties, in its frame.
typedef struct sunder_mass {
    float mass;
    sunder_vec3 centre;
    sunder_vec3 inertia; ///< The principal moments about the centre, in kg m^2.
    sunder_quat axes;    ///< Rotates X, Y and Z to the principal axes.
} sunder_mass;

/// A body's pose and motion.
typedef struct sunder_body_state {
    sunder_dvec3 position; ///< Of the body's frame.
    sunder_quat rotation;
    sunder_vec3 velocity; ///< Of the centre of mass.
    sunder_vec3 angular_velocity;
    bool awake; ///< False for a body that sleeps or is static.
} sunder_body_state;

/// What moves a body.
typedef enum sunder_motion {
    SUNDER_MOTION_STATIC = 0,    ///< Nothing does.
    SUNDER_MOTION_KINEMATIC = 1, ///< It keeps the velocities of its state, whatever it hits.
    SUNDER_MOTION_DYNAMIC = 2    ///< Gravity, contacts and impulses do.
} sunder_motion;

/// Collision channels. Two bodies collide unless either ignores the other's channel. A game body is in
/// SUNDER_CHANNEL_WORLD until set_channel() moves it.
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

/// A channel's flag in an `ignores` mask.
#define SUNDER_CHANNEL_BIT(channel) ((uint32_t)1 << (channel))

/// A rigid body of one or more shapes. It has no linear damping.
typedef struct sunder_body_desc {
    uint32_t motion; ///< A sunder_motion.
    const sunder_child *children;
    uint32_t child_count; ///< At least 1.
    sunder_mass mass;     ///< Read only for a dynamic body. The centre of any other is its frame's origin.
    sunder_body_state state;
    float friction, restitution; ///< The table's `friction_mixing` combines two bodies' frictions.
    float spin_damping;          ///< Angular damping: the rate at which its spin decays, in 1/s.
    uint32_t channel, ignores;   ///< Its own channel, and SUNDER_CHANNEL_BIT flags of those that it passes.
    bool fast;                   ///< It needs continuous collision detection.
    bool reports_contacts;       ///< See take_contacts().
    /// Contacts and rays report it. A world uses it, so leave it NULL in bodies that you add beside one.
    void *user;
} sunder_body_desc;

/// A static body at the origin with a friction of 0.5, in SUNDER_CHANNEL_WORLD. It needs children.
SUNDER_API sunder_body_desc sunder_body_desc_default(void);

/// A ball joint with limits. Each body has a joint frame. The joint holds the origins of the two together,
/// and limits the rotation of the second in the first.
typedef struct sunder_joint_desc {
    sunder_body_id bodies[2];
    sunder_vec3 positions[2]; ///< The joint frames, each in its body's frame.
    sunder_quat rotations[2];
    /// Limits in radians about X, the twist, and about Y and Z, which stay within a quarter turn. All zeros
    /// make the joint rigid.
    sunder_vec3 lowest, highest;
    uint32_t iterations; ///< The least number of solver iterations for this joint.
} sunder_joint_desc;

/// A rigid joint at the origins of both bodies. It needs its bodies.
SUNDER_API sunder_joint_desc sunder_joint_desc_default(void);

/// Where two children touched in a step. Wheels and character controllers make contacts too, with what they
/// stand on or walk into.
typedef struct sunder_contact {
    sunder_body_id bodies[2];
    void *users[2];       ///< Each body's `user`, or NULL for a game body.
    uint32_t children[2]; ///< Each child's `id`, or SUNDER_NONE for a game body.
    float masses[2];      ///< 0 unless the body is dynamic.
    sunder_dvec3 point;
    sunder_vec3 normal;        ///< A unit vector, from the first body into the second.
    sunder_vec3 impulse;       ///< On the second body: an estimate, or zero. The world does not read it.
    sunder_vec3 velocities[2]; ///< Of each body at the point, before the solver ran.
} sunder_contact;

/// Where a ray enters a child of a body.
typedef struct sunder_ray_hit {
    sunder_body_id body;
    void *user;         ///< The body's `user`, or NULL for a game body.
    uint32_t child;     ///< The child's `id`, or SUNDER_NONE for a game body.
    uint32_t motion;    ///< The body's sunder_motion.
    float fraction;     ///< Of the ray's length.
    sunder_vec3 normal; ///< A unit vector, out of the surface.
} sunder_ray_hit;

/// What a backend knows of a table body, a game body or a character controller.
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
    void *user; ///< NULL unless it is a table body.
} sunder_body_info;

/// A distance constraint, which keeps two vertices of a cloth as far apart as they began.
typedef struct sunder_cloth_edge {
    uint32_t vertices[2];
    float compliance; ///< In m/N; 0 is rigid.
} sunder_cloth_edge;

/// A cloth whose vertices stay near targets that steer_cloth() moves. The first targets are `positions`.
typedef struct sunder_cloth_desc {
    sunder_dvec3 origin; ///< Its positions are relative to this.
    const sunder_vec3 *positions;
    const float *masses;        ///< For each vertex.
    const float *max_distances; ///< How far each vertex may be from its target; 0 pins it.
    const uint32_t *indices;    ///< Three for each triangle.
    const sunder_cloth_edge *edges;
    uint32_t vertex_count, index_count, edge_count;
    uint32_t iterations, substeps; ///< Solver iterations in a substep, and substeps in a step.
    float damping, thickness;      ///< Of velocity, in 1/s; and each vertex's collision radius.
    uint32_t channel, ignores;     ///< As for a body.
} sunder_cloth_desc;

/// An empty cloth: all zeros.
SUNDER_API sunder_cloth_desc sunder_cloth_desc_default(void);

/// Past this ratio of masses, an engine's solver lets the heavier of two bodies sink into the lighter.
#define SUNDER_MASS_RATIO 16

/// The friction that an engine gives the contact of two bodies, from their own.
typedef enum sunder_friction_mixing {
    SUNDER_FRICTION_GEOMETRIC_MEAN = 0,
    SUNDER_FRICTION_MINIMUM = 1
} sunder_friction_mixing;

/// A backend. Pointers that a function is given, descs and their arrays too, last only for the call and are
/// not NULL unless it says so. No function may throw: it fails with 0, false or an empty list.
typedef struct sunder_physics {
    const char *name; ///< Such as "jolt". It lives as long as the table.
    void *self;       ///< The first argument of every function.

    /// Frees the table, and every shape, body and joint made through it. Destroy its world first.
    void (*destroy)(void *self);
    /// Advances the engine. NULL if the game steps its own engine.
    void (*step)(void *self, float seconds);
    /// The engine's gravity in m/s^2. A world reads it once, when it is created.
    sunder_vec3 (*gravity)(void *self);

    /// Creates a shape that any number of children may share, each at its own scale. Returns 0 on failure.
    sunder_shape_id (*create_shape)(void *self, const sunder_shape_desc *desc);
    /// Frees a shape. No body uses it any more, except perhaps parked ones.
    void (*destroy_shape)(void *self, sunder_shape_id shape);

    /// Creates a body and adds it to the simulation. Returns 0 if the engine has no room.
    sunder_body_id (*create_body)(void *self, const sunder_body_desc *desc);
    /// Frees a table body, parked or not, or a cloth. Its joints have been destroyed.
    void (*destroy_body)(void *self, sunder_body_id body);
    /// Takes a table body out of the simulation and keeps its id, so that the world can pool bodies. A parked
    /// body has no contacts, ray hits or state, and forgets its ignored pairs.
    void (*park_body)(void *self, sunder_body_id body);
    /// Puts a parked body back under the same id, as if create_body() had made it from `desc`. Returns false
    /// on failure, and leaves it parked.
    bool (*reuse_body)(void *self, sunder_body_id body, const sunder_body_desc *desc);
    /// Removes the children whose ids are in `removed`, which is sorted, and adds the `added` ones. Either
    /// list may be empty and NULL, and at least one child is left. The body's frame keeps its pose and its
    /// motion, so if the centre of mass moves, its velocity is that of the new point. A dynamic body wakes
    /// and takes `mass`; for any other, `mass` is not read and may be NULL. A wall is edited at each hit, so
    /// the cost should not grow with the children that stay.
    void (*edit_body)(void *self, sunder_body_id body, const uint32_t *removed, uint32_t removed_count,
                      const sunder_child *added, uint32_t added_count, const sunder_mass *mass);

    /// Reads the state of a table body, a game body or a controller. Returns false if it is parked or has
    /// been destroyed, so it must accept stale ids.
    bool (*get_state)(void *self, sunder_body_id body, sunder_body_state *state);
    /// Teleports a table or game body, sets its velocities, and wakes it or puts it to sleep.
    void (*set_state)(void *self, sunder_body_id body, const sunder_body_state *state);
    /// Gives a dynamic table or game body an impulse in N s, and wakes it. Its velocities change at once. It
    /// does nothing to any other body.
    void (*apply_impulse)(void *self, sunder_body_id body, sunder_vec3 impulse, sunder_dvec3 point);
    /// Turns collisions between the table body `body` and any `other` off, or on again, from the next step
    /// on. Parking `body` turns them on too. `other` may have been destroyed.
    void (*ignore_pair)(void *self, sunder_body_id body, sunder_body_id other, bool ignored);
    /// The velocity at `point` of a body of the table or of the game; zero if there is no such body.
    sunder_vec3 (*velocity_at)(void *self, sunder_body_id body, sunder_dvec3 point);
    /// Wakes every body, game bodies too, whose bounds overlap these.
    void (*wake_in)(void *self, const sunder_box *bounds);

    /// Joins two table bodies, which still collide unless ignore_pair() says otherwise. Returns 0 on failure.
    /// This and destroy_joint() may be NULL, and characters then cannot become ragdolls.
    sunder_joint_id (*create_joint)(void *self, const sunder_joint_desc *desc);
    /// Removes a joint, and wakes its bodies.
    void (*destroy_joint)(void *self, sunder_joint_id joint);

    /// Finds the first table or game body from `origin` to `origin + reach`, skipping sensors and the
    /// channels whose bits are in `ignores`. Returns false, and leaves `hit` alone, if there is none.
    bool (*cast_ray)(void *self, sunder_dvec3 origin, sunder_vec3 reach, uint32_t ignores,
                     sunder_ray_hit *hit);
    /// Returns the last step's contacts, and their number in `count`. With a `least_speed` of 0, those are
    /// all in which a body is awake. Above 0, a contact may be left out unless one of its bodies has
    /// `reports_contacts`, and:
    /// - the bodies closed along the normal at `least_speed` or more, or
    /// - one is an animated hit box (kinematic, and in SUNDER_CHANNEL_CHARACTER), or
    /// - both are dynamic, and their masses differ by more than SUNDER_MASS_RATIO times.
    ///
    /// It is called once after each step, before any other change. The backend owns the array, which is valid
    /// until the next step or call.
    const sunder_contact *(*take_contacts)(void *self, float least_speed, uint32_t *count);

    /// This and all the functions below are optional: leave NULL what the engine cannot do.
    ///
    /// Creates a static body's shape from `side` by `side` heights, X fastest, `spacing` apart along X and Z
    /// from the origin on. Returns 0 on failure. It is for the game's ground; the world never calls it.
    sunder_shape_id (*create_height_field)(void *self, const float *heights, uint32_t side, float spacing);
    /// Creates a cloth and adds it to the simulation, until destroy_body(). Returns 0 on failure. Without all
    /// three cloth functions, cloth only follows its skinning.
    sunder_body_id (*create_cloth)(void *self, const sunder_cloth_desc *desc);
    /// Gives each vertex its target for the end of the next step, relative to `origin`. With `jump`, the
    /// vertices are put there at once, at rest.
    void (*steer_cloth)(void *self, sunder_body_id cloth, sunder_dvec3 origin, const sunder_vec3 *targets,
                        bool jump);
    /// Writes each vertex's position, relative to `origin`. `positions` has room for all of them.
    void (*read_cloth)(void *self, sunder_body_id cloth, sunder_dvec3 origin, sunder_vec3 *positions);

    /// Fills in `info` for a table body, a game body or a controller. Returns false if there is no such body
    /// now. Without this, a game body strikes as a ball of its mass.
    bool (*describe_body)(void *self, sunder_body_id body, sunder_body_info *info);
    /// Announces the `least_speed` of the next take_contacts(), so that the step need not collect the rest.
    /// It only saves time.
    void (*expect_contacts)(void *self, float least_speed);
    /// Like cast_ray(), but returns each child that the ray enters, the nearest first, and their number in
    /// `count`. The backend owns the array, which is valid until the next call. Without this, rays and
    /// bullets end at the first body.
    const sunder_ray_hit *(*list_ray_hits)(void *self, sunder_dvec3 origin, sunder_vec3 reach,
                                           uint32_t ignores, uint32_t *count);
    /// Returns the dynamic game bodies whose bounds overlap these, and their number in `count`. The backend
    /// owns the array, which is valid until the next call. Without this, explosions do not throw game bodies.
    const sunder_body_id *(*list_game_bodies)(void *self, const sunder_box *bounds, uint32_t *count);
    /// Puts a game body or a controller in a channel. That decides only which table bodies it collides with,
    /// and which of the table's rays hit it. Without this, game bodies stay in SUNDER_CHANNEL_WORLD.
    void (*set_channel)(void *self, sunder_body_id body, uint32_t channel, uint32_t ignores);
    /// Offers the penetration depth, in metres, that suits the size of the world's chunks. It is called as
    /// instances are added. A backend that is attached, or was given a tolerance, ignores it.
    void (*suggest_tolerance)(void *self, float tolerance);
    /// Whether the last step may have dropped contacts for lack of room. The world then takes the lightest
    /// debris out of the simulation, which would otherwise sink through the ground.
    bool (*is_overloaded)(void *self);

    uint32_t friction_mixing; ///< A sunder_friction_mixing.

    /// Moves every table body and cloth by minus `offset`, and changes nothing else: velocities, sleep,
    /// joints and cached contacts carry on. The game has moved its own bodies by then. Without this, a world
    /// teleports its bodies with set_state(), and its cloth loses its velocity.
    void (*shift_origin)(void *self, sunder_dvec3 offset);
} sunder_physics;

/// Options for the backends that come with Sunder.
typedef struct sunder_physics_desc {
    /// The game's own JPH::PhysicsSystem or btDiscreteDynamicsWorld, which it goes on stepping itself. With
    /// NULL the backend creates an engine from the next three fields.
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

/// An engine of the backend's own, with a gravity of (0, -9.81, 0).
SUNDER_API sunder_physics_desc sunder_physics_desc_default(void);

#endif
