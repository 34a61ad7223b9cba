/// A world joins structures to a rigid-body engine: islands become bodies, contacts become damage and load,
/// and debris is retired. Everything here is in the world's space.
///
/// A world serves one thread at a time. Its ids are never used twice, and 0 is none.
#ifndef SUNDER_WORLD_H
#define SUNDER_WORLD_H

#include "character.h"
#include "drawing.h"
#include "physics.h"
#include "snow.h"
#include "split.h"

typedef struct sunder_world sunder_world;
typedef uint64_t sunder_asset_id, sunder_instance_id, sunder_prop_id, sunder_character_id;

/// These are built in. "world", "structure", "debris", "prop", "character" and "limb" ignore nothing.
/// "light_debris" ignores debris, characters and limbs, and "cloth" ignores debris, props and limbs.
/// "avoiding" is a limb that keeps only the world and structures, and "ghost" one that ignores everything.
/// The struct is fixed for good.
typedef struct sunder_profile {
    const char *name;
    uint32_t channel; ///< A sunder_channel.
    uint32_t ignores; ///< SUNDER_CHANNEL_BIT flags.
} sunder_profile;

/// What becomes of debris that has left the simulation.
typedef enum sunder_afterlife {
    /// It stays where it lies, and comes back in a blast or if it loses its support. Only debris below the
    /// world's `solid_mass` does; the rest stays solid.
    SUNDER_AFTERLIFE_SCENERY = 0,
    SUNDER_AFTERLIFE_FADE = 1, ///< It shrinks to nothing.
    SUNDER_AFTERLIFE_REMOVE = 2
} sunder_afterlife;

/// See sunder/replay.h.
typedef enum sunder_log_mode {
    SUNDER_LOG_NONE = 0,
    SUNDER_LOG_WRITE = 1, ///< It keeps a log of all that breaks, until you take it.
    /// Only a log breaks things in it. Calls that would harm its structures or characters fail.
    SUNDER_LOG_FOLLOW = 2
} sunder_log_mode;

/// What a step is busy with. There will be no others, so an array may have SUNDER_PHASE_COUNT items.
typedef enum sunder_phase {
    SUNDER_PHASE_NONE = 0,       ///< The step is over.
    SUNDER_PHASE_ENGINE = 1,     ///< The rigid-body engine's own step.
    SUNDER_PHASE_CONTACTS = 2,   ///< Reading poses and contacts, and turning those into damage.
    SUNDER_PHASE_STRUCTURES = 3, ///< Stress, islands and their new bodies.
    SUNDER_PHASE_CHARACTERS = 4,
    SUNDER_PHASE_SNOW = 5,
    SUNDER_PHASE_DEBRIS = 6,
    SUNDER_PHASE_COUNT = 7
} sunder_phase;

typedef struct sunder_world_desc {
    const sunder_physics *physics; ///< Required. It must outlive the world, and serve no other.

    double step_seconds; ///< 1/60 by default.
    uint32_t max_steps;  ///< In one update, which drops the rest of its time; 4 by default.
    /// For all structures together in each step; 1,000 by default. While stress is breaking bonds, a step may
    /// spend up to four times this.
    uint32_t stress_budget;
    /// Contacts that close faster than this are impacts, and others are loads; 1 m/s by default.
    double impact_speed;
    /// The most chunks that hits and blasts split from one step to the next; 8 by default. Past that, they
    /// act on the chunks as they are. Bullets and craters may chip as many more. Blades and jobs are not held
    /// back.
    uint32_t max_splits;

    double retire_seconds; ///< How long debris sleeps before it leaves the simulation; 10 by default.
    uint32_t afterlife;    ///< A sunder_afterlife.
    double fade_seconds;   ///< 1 by default.
    /// Past these, the oldest and smallest debris leaves the simulation. What is still in the air flies on
    /// without a body, until it lands. 2,000 and 8,000 by default.
    uint32_t max_awake, max_pieces;
    double max_fall; ///< Debris that has fallen this far below the origin is removed; 10,000 m by default.

    const sunder_profile *profiles; ///< These add to the built-in ones, or replace them.
    uint32_t profile_count;

    /// The pool for limbs, which is made with the first character; 256 and 32 MB by default. When it is full,
    /// the oldest go.
    uint32_t max_limbs;
    size_t limb_bytes;

    /// Debris, props, limbs and ragdolls mark it, sink into it and are slowed by it, and characters leave
    /// prints. The ground under it is yours to add. It must outlive the world.
    sunder_snow *snow;

    uint32_t log; ///< A sunder_log_mode.

    /// For a profiler: called with a sunder_phase as a step enters it. One may come several times.
    void (*on_phase)(void *user, uint32_t phase);
    void *phase_user;

    /// Debris of this many kilograms or more never becomes scenery, whatever the limits above; 1 by default.
    double solid_mass;
} sunder_world_desc;

SUNDER_API sunder_world_desc sunder_world_desc_default(void);

SUNDER_API sunder_result sunder_world_create(sunder_context *context, const sunder_world_desc *desc,
                                             sunder_world **world);

/// Takes all that it added out of the physics.
SUNDER_API void sunder_world_destroy(sunder_world *world);

// Assets, instances and props.

typedef struct sunder_asset_desc {
    const sunder_breakable *breakable; ///< Required, with colliders. It must outlive the asset.
    const sunder_mesh *meshes;         ///< As for sunder_drawable_create().
    uint32_t mesh_count;
    bool stress;                ///< True by default.
    double safety_factor;       ///< As in sunder_bond_graph_desc.
    const char *profile;        ///< Of what is anchored; "structure" by default.
    const char *debris_profile; ///< Of what is free; "debris" by default.

    /// A hard hit or a blast splits a chunk into about this many, fine at the point. With 0, the default, it
    /// splits into baked children, or else only around a hole that is much smaller than it.
    uint32_t impact_chunks;
    uint32_t impact_depth;  ///< How often that may happen to one chunk and its children; 2 by default.
    float impact_size;      ///< The least width of those children, in the world; 0.02 m by default.
    float impact_roughness; ///< As in sunder_fracture_desc.
} sunder_asset_desc;

SUNDER_API sunder_asset_desc sunder_asset_desc_default(void);

/// Makes its shapes and its drawable, so that no hit has to.
SUNDER_API sunder_result sunder_world_add_asset(sunder_context *context, sunder_world *world,
                                                const sunder_asset_desc *desc, sunder_asset_id *asset);

typedef struct sunder_instance_desc {
    bool anchored; ///< True by default. Otherwise the asset's anchors are left out.
    bool asleep;   ///< What is free starts asleep, as suits what stands on the ground.
    sunder_asset_id asset;
    /// The first instance of an asset at each scale solves and strengthens it for that size.
    sunder_transform transform;
    double strength; ///< Multiplies that of its bonds; 1 by default.
    /// A body that its anchors ride, such as a lift or a ship. Move that by its velocity.
    sunder_body_id carrier;
} sunder_instance_desc;

SUNDER_API sunder_instance_desc sunder_instance_desc_default(void);

/// `instance` may be NULL.
SUNDER_API sunder_result sunder_world_add_instance(sunder_context *context, sunder_world *world,
                                                   const sunder_instance_desc *desc,
                                                   sunder_instance_id *instance);

/// Adds instances as one structure, with bonds wherever their colliders come within `gap` metres. One that
/// stands on another loses its anchors on that side. The first gives the strength, safety factor, carrier and
/// sleep of all. One that this leaves loose, such as a door in its frame, is bonded across up to eight times
/// the gap; a warning names any that is further off. `instances` has room for `count`, or is NULL.
SUNDER_API sunder_result sunder_world_add_bonded(sunder_context *context, sunder_world *world,
                                                 const sunder_instance_desc *descs, uint32_t count,
                                                 double gap, sunder_instance_id *instances);

/// A plain body that the world interpolates, such as the ground or a cannon ball. Bodies that a game adds to
/// its own engine do just as much damage.
typedef struct sunder_prop_desc {
    const sunder_shape_desc *shape;
    uint32_t motion; ///< A sunder_motion; dynamic by default.
    sunder_transform transform;
    sunder_dvec3 velocity;
    double mass;                 ///< 1 kg by default.
    float friction, restitution; ///< 0.7 and 0.1 by default.
    const char *profile;         ///< By default "prop" if it is dynamic, and otherwise "world".
    uint64_t tag;                ///< For the events of what it breaks.
} sunder_prop_desc;

SUNDER_API sunder_prop_desc sunder_prop_desc_default(void);

/// `prop` may be NULL.
SUNDER_API sunder_result sunder_world_add_prop(sunder_context *context, sunder_world *world,
                                               const sunder_prop_desc *desc, sunder_prop_id *prop);

/// Removes a prop or a character; an instance, its debris and all that are bonded to it; or an asset that has
/// no instances. What rested on it wakes.
SUNDER_API sunder_result sunder_world_remove(sunder_context *context, sunder_world *world, uint64_t id);

// The game's own bodies.

/// How a prop, or a body or controller of the game's own, acts on the world.
typedef struct sunder_body_settings {
    /// What a body of the game's collides with among Sunder's, and which rays see it. By default it is in
    /// SUNDER_CHANNEL_WORLD and ignores nothing. A prop keeps its profile.
    uint32_t channel, ignores;
    /// In kg, for a kinematic body or a controller. With 0, the default, it has the engine's; failing that,
    /// 80 kg if it is shaped like a person, and otherwise 200 kg for each cubic metre.
    double mass;
    /// In N/m: how hard it is when it strikes. With 0, the default, this comes from its density and shape.
    double stiffness;
    /// What it strikes is this many times weaker; 1 by default. With 0 its blows do no harm.
    double damage_scale;
    /// In m/s: its blows do no harm below this speed, nor below the world's `impact_speed`.
    double threshold;
    /// What bullets go through. With NULL, the default, it stops them. Only its numbers are kept.
    const sunder_material *material;
    /// The character that it moves, whose hit boxes it then passes through. One that is shaped like a person
    /// and stands where a character does needs no telling.
    sunder_character_id character;
    uint64_t tag; ///< For the events of what a body of the game's breaks.
} sunder_body_settings;

SUNDER_API sunder_body_settings sunder_body_settings_default(void);

/// `settings` may be NULL, which forgets the body: do that when you destroy it. Snapshots do not hold these.
SUNDER_API sunder_result sunder_world_set_body(sunder_context *context, sunder_world *world,
                                               sunder_body_id body, const sunder_body_settings *settings);

/// Rests `force` newtons on an instance, at the chunk nearest to `point`, in place of the load that had this
/// `key` on its structure. It acts within 0.1 s, and stays until it is set to zero. The key, which must not
/// be 0, is the tag of what it breaks.
SUNDER_API sunder_result sunder_world_set_load(sunder_context *context, sunder_world *world,
                                               sunder_instance_id instance, uint64_t key, sunder_dvec3 force,
                                               sunder_dvec3 point);

// Characters.

typedef struct sunder_world_character_desc {
    /// Its physics asset, if it has one, gives the hit boxes, and its cloth is simulated. It must outlive the
    /// character.
    const sunder_part *part;
    sunder_transform transform;
    const sunder_matrix *matrices; ///< Each bone in the model's space; at rest if this is NULL.
    uint64_t tag;                  ///< For the events of what it breaks.
    /// In place of a part: an initialised character that takes damage. Its hit boxes and cloth go with the
    /// bones that it loses, and its limbs become debris. It can be in one world at a time.
    sunder_character *character;
    /// Names it in logs and snapshots. With 0, the default, it gets one more than the highest so far.
    uint32_t key;
} sunder_world_character_desc;

SUNDER_API sunder_world_character_desc sunder_world_character_desc_default(void);

SUNDER_API sunder_result sunder_world_add_character(sunder_context *context, sunder_world *world,
                                                    const sunder_world_character_desc *desc,
                                                    sunder_character_id *character);

/// Says where the animation has a character now. Its hit boxes travel there in the next step, and push what
/// they meet with its real mass; with `jump` they and its cloth are put there. It keeps its first scale. A
/// ragdoll takes no notice.
SUNDER_API sunder_result sunder_world_pose_character(sunder_context *context, sunder_world *world,
                                                     sunder_character_id character,
                                                     const sunder_transform *transform,
                                                     const sunder_matrix *matrices, bool jump);

/// Lets a character fall, with the motion that it has, or gives it back to its animation.
SUNDER_API sunder_result sunder_world_set_ragdoll(sunder_context *context, sunder_world *world,
                                                  sunder_character_id character, bool ragdoll);

/// Gives a character an impulse, in newton seconds, at a point in world space. On a ragdoll it goes to the
/// nearest hit box and wakes it, and the joints pass it on. An animated character does not move, but if it
/// becomes a ragdoll within 0.1 s it starts with the velocity of the strongest such push or collision of the
/// last step that had one. Like a pose, a push is not logged. Does not allocate. Fails with
/// SUNDER_INVALID_ARGUMENT if the id is wrong, a vector is not finite, or the character has no physics asset.
SUNDER_API sunder_result sunder_world_push_character(sunder_context *context, sunder_world *world,
                                                     sunder_character_id character, sunder_dvec3 point,
                                                     sunder_dvec3 impulse);

typedef struct sunder_character_view {
    sunder_transform transform; ///< A ragdoll's stays where it began to fall.
    const sunder_matrix *matrices;
    const sunder_vec3 *cloth_targets, *cloth_positions; ///< For sunder_part_drape(), in the model's space.
    const sunder_body_id *bodies;                       ///< For each of the physics asset's.
    bool is_ragdoll, is_asleep;
} sunder_character_view;

/// Works out a character for the moment shown. Valid until the world next changes; NULL for a wrong id.
SUNDER_API const sunder_character_view *sunder_world_get_character(sunder_world *world,
                                                                   sunder_character_id character);

typedef struct sunder_limb_view {
    const sunder_limb *limb;
    sunder_transform transform; ///< At the moment shown.
    sunder_character_id character;
    sunder_body_id body; ///< 0 once it has retired.
    bool is_avoiding;
} sunder_limb_view;

/// Each limb in turn, the oldest first, and then NULL. Valid until the next call, or until the world changes.
SUNDER_API const sunder_limb_view *sunder_world_get_limb(sunder_world *world, uint32_t index);

// Breaking things. It takes effect in the next step. A hit or a blast that has split one chunk and finds no
// memory for the next does not fail: it warns, and acts on the chunks as they are.

/// With an `instance`, its structure alone is harmed, and `chunk` and `bond` are its own. Without one, a
/// radial, capsule or plane damage reaches all. `island` is not read. An impact also pushes what it hits,
/// and may split it first. If its chunk has been split, or it names none, it takes the nearest, children
/// included. Where chunks split, it also knocks out those within its `radius`, if it is hard enough.
/// One of under a millisecond only holes or chips an anchored chunk that is much larger than what it crushes.
/// For a bullet, see sunder/weapons.h.
SUNDER_API sunder_result sunder_world_damage(sunder_context *context, sunder_world *world,
                                             sunder_instance_id instance, const sunder_damage *damage);

/// The same for an impact, as a job that works out the first split. The hit lands when the job is applied, on
/// the spot that it was aimed at, wherever that has moved. Destroy the job on the world's thread.
SUNDER_API sunder_result sunder_world_begin_impact(sunder_context *context, sunder_world *world,
                                                   sunder_instance_id instance, const sunder_damage *impact,
                                                   sunder_job **job);

/// Cuts the chunks, limbs and damageable characters that a blade crosses at once, and the pieces part in the
/// next step. With an `instance`, its structure alone is cut. Props have no mesh, and are not. `changed`,
/// which may be NULL, is false if it missed.
SUNDER_API sunder_result sunder_world_slice(sunder_context *context, sunder_world *world,
                                            sunder_instance_id instance, const sunder_blade *blade,
                                            uint64_t tag, bool *changed);

/// The same as a job, which cuts things where the blade met them when it began. Destroy it on the world's
/// thread.
SUNDER_API sunder_result sunder_world_begin_slice(sunder_context *context, sunder_world *world,
                                                  sunder_instance_id instance, const sunder_blade *blade,
                                                  uint64_t tag, sunder_job **job);

/// Frees the chunks whose centres are within `radius`, and throws them and the debris there outward, the
/// nearest at `speed`.
SUNDER_API sunder_result sunder_world_blast(sunder_context *context, sunder_world *world, sunder_dvec3 centre,
                                            double radius, double speed, uint64_t tag);

/// Wakes what lies in a box, scenery too. Call it when you take away or move a static body of your own.
SUNDER_API sunder_result sunder_world_wake(sunder_context *context, sunder_world *world,
                                           const sunder_box *bounds);

typedef struct sunder_world_hit {
    sunder_dvec3 point;
    sunder_vec3 normal;
    sunder_body_id body;
    sunder_instance_id instance;     ///< If it is a chunk,
    uint32_t chunk;                  ///< and which.
    sunder_character_id character;   ///< If it is a hit box,
    uint32_t bone;                   ///< and whose.
    const sunder_material *material; ///< A chunk's, or NULL. It lives as long as the instance's structure.
} sunder_world_hit;

SUNDER_API sunder_world_hit sunder_world_hit_default(void);

/// Fills in an initialised `hit` with the first body from `origin` to `origin + reach`, if there is one.
SUNDER_API bool sunder_world_cast_ray(const sunder_world *world, sunder_dvec3 origin, sunder_dvec3 reach,
                                      uint32_t ignores, sunder_world_hit *hit);

typedef struct sunder_ray {
    uint32_t ignores; ///< SUNDER_CHANNEL_BIT flags.
    sunder_dvec3 from, to;
    sunder_body_id ignored_body;           ///< Such as the shooter's own, or 0.
    sunder_character_id ignored_character; ///< Likewise.
} sunder_ray;

SUNDER_API sunder_ray sunder_ray_default(void);

typedef struct sunder_ray_info {
    const sunder_world_hit *hits; ///< The nearest first.
    uint32_t hit_count;
} sunder_ray_info;

/// Lists each chunk, hit box and other body that a ray enters. The result is valid until the next such call.
/// It is NULL, with a message, if the ray is not finite or memory ran out.
SUNDER_API const sunder_ray_info *sunder_world_list_hits(sunder_context *context, sunder_world *world,
                                                         const sunder_ray *ray);

// Stepping and reading.

/// Takes as many fixed steps as are due, and interpolates across what is left. If memory runs out it still
/// ends the steps, without the pieces that found none.
SUNDER_API sunder_result sunder_world_update(sunder_context *context, sunder_world *world, double seconds);

/// Takes one step, and shows its end. With an attached backend, call this after each of the engine's steps.
SUNDER_API sunder_result sunder_world_step(sunder_context *context, sunder_world *world);

/// For a game that steps by itself: shows the moment that lies this share of the way through the last step.
SUNDER_API void sunder_world_interpolate(sunder_world *world, double share);

/// A world's events have these kinds besides those of a structure's.
typedef enum sunder_world_event_kind {
    SUNDER_EVENT_DEBRIS_LANDED = 4, ///< A loose piece ran into something at `impact_speed` or more.
    SUNDER_EVENT_BULLET_HIT = 5,    ///< A bullet entered something.
    SUNDER_EVENT_EXPLOSION = 6      ///< Its `mass` is the charge.
} sunder_world_event_kind;

/// Something that happened, placed in the world.
typedef struct sunder_world_event {
    uint32_t kind;  ///< A sunder_structure_event_kind. It may also be a sunder_world_event_kind.
    uint32_t cause; ///< A sunder_cause.
    uint64_t tag;
    sunder_dvec3 position;
    sunder_instance_id instance; ///< For a split chunk, the new instance that holds its children.
    uint32_t chunk;              ///< One that it is about.
    float area, mass;
    const sunder_material *material; ///< The chunk's, or NULL. It lives as long as the instance's structure.
    /// Of a bond's face, or of the surface that was landed on or shot. For a piece that came loose, the
    /// direction in which it leaves, if it moves.
    sunder_vec3 normal;
    sunder_vec3 velocity;          ///< Of the piece or the bullet; just before it hit, if it did.
    sunder_character_id character; ///< If it is about a hit box or a limb,
    uint32_t bone;                 ///< and which; otherwise SUNDER_NONE.
} sunder_world_event;

/// Something ran into a character's hit box at `impact_speed` or more. The world does it no harm: that is
/// yours to decide. What is fixed meets only ragdolls.
typedef struct sunder_collision {
    sunder_character_id character;
    uint32_t bone;
    float mass;   ///< Of the other body; 0 unless that is dynamic.
    uint64_t tag; ///< A prop's or a character's, or that of what broke a piece off.
    sunder_body_id body;
    sunder_dvec3 point;
    sunder_vec3 normal;   ///< Into the character.
    sunder_vec3 velocity; ///< Of the other body at the point, before they met.
    float speed;          ///< At which they closed.
    /// The velocity that the step's hardest blow so far gives the whole of an animated character. Move it by
    /// this, or make it a ragdoll at once, which then starts with it.
    sunder_dvec3 knockback;
} sunder_collision;

typedef struct sunder_world_info {
    const sunder_world_event *events; ///< Those of the last update or step.
    uint32_t event_count;
    uint64_t step_count;
    /// Free islands: those with a body that is awake or asleep, in the air without one, and retired.
    uint32_t awake_count, asleep_count, flying_count, scenery_count;
    uint32_t busy_count; ///< Structures that are not at rest.
    /// Those of the last update or step. One blow may give several.
    const sunder_collision *collisions;
    uint32_t collision_count;
    uint32_t waiting_bytes; ///< Of a log that it follows: those whose step has not come.
    uint64_t stress_work;   ///< What the last step spent on stress, in the units of `stress_budget`.
} sunder_world_info;

/// It lives as long as the world, and is kept up to date.
SUNDER_API const sunder_world_info *sunder_world_get_info(const sunder_world *world);

/// The children of a split chunk are an instance of their own, in the same structure and model space, with
/// its own breakable and drawable. The world removes it, and frees those, when its last chunk is gone or
/// split.
typedef struct sunder_instance_info {
    const sunder_drawable *drawable; ///< Its asset's, or its own.
    const sunder_drawing *drawing;
    /// For each chunk, from the model's space to the world's. One that is gone or split has a scale of 0.
    const sunder_transform *transforms;
    uint32_t chunk_count;
    /// For reading stress and health. This instance's chunks begin at `first_chunk` there.
    const sunder_structure *structure;
    uint32_t first_chunk;
    const sunder_breakable *breakable;
    /// For children, the instance of yours that they descend from, whose materials they have. Otherwise 0.
    sunder_instance_id origin;
} sunder_instance_info;

/// The first instance after `instance`, children included. Start with 0, which also follows the last.
SUNDER_API sunder_instance_id sunder_world_next_instance(const sunder_world *world,
                                                         sunder_instance_id instance);

/// Works out the transforms for the moment shown. Valid until the world next changes; NULL for a wrong id.
SUNDER_API const sunder_instance_info *sunder_world_get_instance(sunder_world *world,
                                                                 sunder_instance_id instance);

/// Gives a prop's transform at the moment shown, and returns its body; or 0 for a wrong id. `transform` may
/// be NULL.
SUNDER_API sunder_body_id sunder_world_get_prop(const sunder_world *world, sunder_prop_id prop,
                                                sunder_transform *transform);

#endif
