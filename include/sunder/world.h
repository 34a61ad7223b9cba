/// A world joins structures to a rigid-body engine: islands become bodies, contacts become damage and load,
/// and debris is retired. Everything here is in world space.
///
/// A world serves one thread at a time. Its ids are never used twice, and 0 is none. A call that takes an id
/// fails with SUNDER_INVALID_ARGUMENT if the id is wrong, as it does if a value is out of range. The "moment
/// shown" is the time within the last step to which transforms are interpolated for drawing.
#ifndef SUNDER_WORLD_H
#define SUNDER_WORLD_H

#include "character.h"
#include "drawing.h"
#include "physics.h"
#include "snow.h"
#include "split.h"

/// Owns the assets, instances, props and debris that are added to it, and their bodies.
typedef struct sunder_world sunder_world;
/// Ids of what a world holds. One id never names things of two kinds.
typedef uint64_t sunder_asset_id, sunder_instance_id, sunder_prop_id, sunder_character_id;

/// A named collision filter. These are built in: "world", "structure", "debris", "prop", "character" and
/// "limb" ignore nothing. "light_debris" ignores debris, characters and limbs, and "cloth" ignores debris,
/// props and limbs. "avoiding" is for a limb that collides only with the world and structures, and "ghost"
/// for one that collides with nothing. Whatever it ignores, a limb stops avoiding before it enters the
/// ground.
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

/// Whether a world writes or replays a log. See sunder/replay.h and sunder/stream.h.
typedef enum sunder_log_mode {
    SUNDER_LOG_NONE = 0,
    SUNDER_LOG_WRITE = 1, ///< It keeps a log of all that breaks, until you take it.
    /// Only a log breaks things in it. Calls that would damage its structures or characters fail.
    SUNDER_LOG_FOLLOW = 2,
    SUNDER_LOG_SERVE = 3 ///< It serves streams, as one that writes can too, but keeps no log for you to take.
} sunder_log_mode;

/// The parts of a step, for a profiler. An array by phase needs SUNDER_PHASE_COUNT items.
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

/// Options for sunder_world_create().
typedef struct sunder_world_desc {
    const sunder_physics *physics; ///< Required. It must outlive the world, and serve no other.

    double step_seconds; ///< 1/60 by default.
    uint32_t max_steps;  ///< In one update, which drops the rest of its time; 4 by default.
    /// For all structures together in each step; 1,000 by default. While stress is breaking bonds, a step may
    /// spend up to four times this.
    uint32_t stress_budget;
    /// Contacts that close faster than this are impacts, and others are loads; 1 m/s by default.
    double impact_speed;
    /// The most chunks that hits and blasts split in a step; 8 by default. Past that, they act on the chunks
    /// as they are. Bullets and craters may chip as many more. Blades and jobs are not limited.
    uint32_t max_splits;

    double retire_seconds; ///< How long debris sleeps before it leaves the simulation; 10 by default.
    uint32_t afterlife;    ///< A sunder_afterlife.
    double fade_seconds;   ///< 1 by default.
    /// Limits on awake debris, and on all debris with a body; 2,000 and 8,000 by default. Past these, the
    /// oldest and smallest debris loses its body. What is in the air flies on until it lands.
    uint32_t max_awake, max_pieces;
    /// Debris that has fallen this far below the absolute origin is removed; 10,000 m by default.
    double max_fall;

    const sunder_profile *profiles; ///< These add to the built-in ones, or replace them.
    uint32_t profile_count;

    /// The limb pool, made with the first character; 256 and 32 MB by default. A full one drops its oldest.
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
    /// Worlds that follow this one are told where such debris lies.
    double solid_mass;

    /// The bytes that its log spends in a second on the pieces that are moving; 32,000 by default. Where each
    /// comes to rest is logged besides. With 0 the log has neither. A stream has a budget of its own.
    uint32_t motion_bytes_per_second;
    /// The most that a world that follows keeps of records that are not yet due, and likewise of the damage
    /// that it needs for what is loaded later; 64 MB by default.
    size_t max_backlog_bytes;
    /// The most that the chunks which its log splits and the characters which that cuts may take, by the size
    /// that they have in a snapshot; 512 MB by default. Past that, a step fails and they take no more damage.
    size_t max_cut_bytes;
    /// In a world that follows, props and the game's bodies go through what they would break on the server,
    /// before the server says so. This turns that off.
    bool no_prediction;
} sunder_world_desc;

/// The defaults that are listed above. It needs `physics`.
SUNDER_API sunder_world_desc sunder_world_desc_default(void);

/// Creates an empty world, and reads the engine's gravity. The desc and its profiles are copied. Fails with
/// SUNDER_INVALID_ARGUMENT if the physics table lacks a function that is not optional.
SUNDER_API sunder_result sunder_world_create(sunder_context *context, const sunder_world_desc *desc,
                                             sunder_world **world);

/// Frees a world, and removes all its bodies, shapes and joints from the physics. NULL does nothing.
SUNDER_API void sunder_world_destroy(sunder_world *world);

/// A breakable as a world uses it, which any number of instances share.
typedef struct sunder_asset_desc {
    const sunder_breakable *breakable; ///< Required, with colliders. It must outlive the asset.
    const sunder_mesh *meshes;         ///< As for sunder_drawable_create().
    uint32_t mesh_count;
    bool stress;                ///< True by default.
    double safety_factor;       ///< As in sunder_bond_graph_desc.
    const char *profile;        ///< Of its anchored islands; "structure" by default.
    const char *debris_profile; ///< Of its free islands; "debris" by default.

    /// A hard hit or a blast splits a chunk into about this many, fine at the point. With 0, the default, it
    /// splits into baked children, or else only around a hole that is much smaller than it.
    uint32_t impact_chunks;
    uint32_t impact_depth;  ///< How often that may happen to one chunk and its children; 2 by default.
    float impact_size;      ///< The least width of those children, in the world; 0.02 m by default.
    float impact_roughness; ///< As in sunder_fracture_desc.
} sunder_asset_desc;

/// The defaults that are listed above. It needs `breakable`.
SUNDER_API sunder_asset_desc sunder_asset_desc_default(void);

/// Adds an asset. This creates its collision shapes and its drawable, so that no hit has to. Fails with
/// SUNDER_INVALID_ARGUMENT if a profile is unknown, or a chunk has no collider; see
/// sunder_breakable_add_colliders().
SUNDER_API sunder_result sunder_world_add_asset(sunder_context *context, sunder_world *world,
                                                const sunder_asset_desc *desc, sunder_asset_id *asset);

/// One placed copy of an asset.
typedef struct sunder_instance_desc {
    bool anchored; ///< True by default. Otherwise the asset's anchors are left out.
    bool asleep;   ///< Its unanchored islands start asleep, as suits what stands on the ground.
    sunder_asset_id asset;
    /// The first instance of an asset at each scale solves and strengthens it for that size.
    sunder_transform transform;
    double strength; ///< Multiplies that of its bonds; 1 by default.
    /// The moving body that it is anchored to, such as a lift or a ship, or 0. Move that by its velocity.
    sunder_body_id carrier;
    /// Names it in logs, streams and snapshots. With 0, the default, it gets a key from its model and its
    /// place, or its place on a carrier that has a key. Give one if the place is not the same in all worlds,
    /// or has several.
    uint64_t key;
} sunder_instance_desc;

/// An anchored instance at the origin. It needs `asset`.
SUNDER_API sunder_instance_desc sunder_instance_desc_default(void);

/// Adds an instance as a structure of its own, with a body for each island. `instance`, which may be NULL,
/// gets its id. Fails with SUNDER_INVALID_ARGUMENT for an unknown carrier or a key that is taken, or if the
/// engine is full.
SUNDER_API sunder_result sunder_world_add_instance(sunder_context *context, sunder_world *world,
                                                   const sunder_instance_desc *desc,
                                                   sunder_instance_id *instance);

/// Adds instances as one structure, with bonds wherever their colliders come within `gap` metres. An instance
/// that stands on another loses its anchors on that side. The first gives the strength, safety factor,
/// carrier, key and sleep of all. A part that would be left loose, such as a door in its frame, is bonded
/// across up to eight times the gap; a warning names one that is further off. `instances` has room for
/// `count` ids, or is NULL. Fails as sunder_world_add_instance() does.
SUNDER_API sunder_result sunder_world_add_bonded(sunder_context *context, sunder_world *world,
                                                 const sunder_instance_desc *descs, uint32_t count,
                                                 double gap, sunder_instance_id *instances);

/// Begins a job that does the slow part of sunder_world_add_bonded(), or with a `count` of 1 of
/// sunder_world_add_instance(): it bonds the instances and solves them. Applying it adds nothing, but adding
/// them is quick from then on, anywhere and at any heading, until the job is destroyed and after that while
/// any such are in the world. Its steps take about a millisecond each. It reads the assets' breakables.
SUNDER_API sunder_result sunder_world_begin_bonding(sunder_context *context, sunder_world *world,
                                                    const sunder_instance_desc *descs, uint32_t count,
                                                    double gap, sunder_job **job);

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
    /// A dynamic prop with a key moves as the server's prop with that key does. With 0, the default, it is
    /// this world's own.
    uint64_t key;
} sunder_prop_desc;

/// A dynamic prop at rest at the origin. It needs `shape`.
SUNDER_API sunder_prop_desc sunder_prop_desc_default(void);

/// Adds a prop, and copies its shape. `prop`, which may be NULL, gets its id. Fails with
/// SUNDER_INVALID_ARGUMENT if it is faster than 2,000 m/s, its profile is unknown, or the engine is full.
SUNDER_API sunder_result sunder_world_add_prop(sunder_context *context, sunder_world *world,
                                               const sunder_prop_desc *desc, sunder_prop_id *prop);

/// Removes a prop or a character; an instance, with its debris and all that are bonded to it; or an asset.
/// What rested on it wakes. Fails with SUNDER_INVALID_ARGUMENT for an asset that still has instances.
SUNDER_API sunder_result sunder_world_remove(sunder_context *context, sunder_world *world, uint64_t id);

/// Removes one instance's chunks and their debris, and leaves the instances that are bonded to it, which may
/// then fall. The instance keeps its id and its asset until sunder_world_remove(). Fails with
/// SUNDER_INVALID_ARGUMENT for the children of a split chunk, or if the world follows a log.
SUNDER_API sunder_result sunder_world_remove_chunks(sunder_context *context, sunder_world *world,
                                                    sunder_instance_id instance);

/// Tells what a body in the engine belongs to, from the `user` that the world gave the body and the `id` of
/// one of its children. Returns the instance that you added, or the character of a hit box or a limb;
/// otherwise 0.
SUNDER_API uint64_t sunder_world_find_owner(const sunder_world *world, const void *user, uint32_t child);

/// How a prop, or a body or controller of the game's own, strikes and loads structures.
typedef struct sunder_body_settings {
    /// What a body of the game's collides with among Sunder's, and which rays see it. By default it is in
    /// SUNDER_CHANNEL_WORLD and ignores nothing. A prop keeps its profile.
    uint32_t channel, ignores;
    /// In kg, for a kinematic body or a controller. With 0, the default, it has the engine's; failing that,
    /// 80 kg if it is shaped like a person, and otherwise 200 kg for each cubic metre.
    double mass;
    /// In N/m: how hard it is when it strikes. With 0, the default, this comes from its density and shape.
    double stiffness;
    /// What it strikes is this many times weaker; 1 by default. With 0 it does no damage.
    double damage_scale;
    /// In m/s: it does no damage below this speed, nor below the world's `impact_speed`.
    double threshold;
    /// What bullets go through. With NULL, the default, it stops them. Only its numbers are kept.
    const sunder_material *material;
    /// The character that it moves, whose hit boxes it then passes through. One that is shaped like a person
    /// and stands where a character does is matched with it automatically.
    sunder_character_id character;
    uint64_t tag; ///< For the events of what a body of the game's breaks.
    /// In a world that follows, it does not go through what it would break until the server says so. For a
    /// body that is shown late, such as another player's car.
    bool no_prediction;
} sunder_body_settings;

/// The settings of a body that has been given none.
SUNDER_API sunder_body_settings sunder_body_settings_default(void);

/// Copies a body's settings. Pass NULL `settings` before you destroy the body. Snapshots do not hold them.
/// Fails with SUNDER_INVALID_ARGUMENT for an unknown body, or that of a chunk, a hit box or a limb.
SUNDER_API sunder_result sunder_world_set_body(sunder_context *context, sunder_world *world,
                                               sunder_body_id body, const sunder_body_settings *settings);

/// Puts a steady force, in newtons, on the instance's chunk that is nearest to `point`. It replaces the load
/// that had this `key` on the same structure, acts within six steps, and stays until it is set to zero. The
/// key is also the tag of what it breaks. Fails with SUNDER_INVALID_ARGUMENT if the key is 0, the asset has
/// no `stress`, or the world follows a log.
SUNDER_API sunder_result sunder_world_set_load(sunder_context *context, sunder_world *world,
                                               sunder_instance_id instance, uint64_t key, sunder_dvec3 force,
                                               sunder_dvec3 point);

/// A skinned character in a world. Give either `part` or `character`.
typedef struct sunder_world_character_desc {
    /// Its physics asset, if any, gives the hit boxes; its cloth is simulated. It must outlive the character.
    const sunder_part *part;
    sunder_transform transform;
    const sunder_matrix *matrices; ///< Each bone in the model's space; at rest if this is NULL.
    uint64_t tag;                  ///< For the events of what it breaks.
    /// In place of a part: a character that takes damage. Its hit boxes and cloth go with the
    /// bones that it loses, and its limbs become debris. It can be in one world at a time.
    sunder_character *character;
    /// Names it in logs and snapshots. With 0, the default, it gets one more than the highest so far.
    uint32_t key;
} sunder_world_character_desc;

/// A character at the origin, in its rest pose. It needs `part` or `character`.
SUNDER_API sunder_world_character_desc sunder_world_character_desc_default(void);

/// Adds an animated character, with a kinematic body for each hit box, and copies its pose. Fails with
/// SUNDER_INVALID_ARGUMENT if the pose is not finite, its key is taken, or it is in a world already.
SUNDER_API sunder_result sunder_world_add_character(sunder_context *context, sunder_world *world,
                                                    const sunder_world_character_desc *desc,
                                                    sunder_character_id *character);

/// Sets a character's animated pose. `matrices` has one for each bone, in model space, and is copied. The hit
/// boxes travel there in the next step, and push what they meet with the character's real mass. With `jump`,
/// they and the cloth are teleported. The transform's scale is ignored: a character keeps its first. A
/// ragdoll ignores the call.
SUNDER_API sunder_result sunder_world_pose_character(sunder_context *context, sunder_world *world,
                                                     sunder_character_id character,
                                                     const sunder_transform *transform,
                                                     const sunder_matrix *matrices, bool jump);

/// Makes a character a ragdoll, which keeps its motion, or returns it to its animation. Fails with
/// SUNDER_INVALID_ARGUMENT if it has no physics asset, or the backend has no joints.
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

/// A character as it is to be drawn.
typedef struct sunder_character_view {
    sunder_transform transform;                         ///< A ragdoll's stays where it began to fall.
    const sunder_matrix *matrices;                      ///< For each bone, in model space.
    const sunder_vec3 *cloth_targets, *cloth_positions; ///< For sunder_part_drape(), in the model's space.
    const sunder_body_id *bodies; ///< For each body of the physics asset; 0 once that is severed.
    bool is_ragdoll, is_asleep;
} sunder_character_view;

/// Computes a character's pose at the moment shown. Valid until the world next changes; NULL for a wrong id.
SUNDER_API const sunder_character_view *sunder_world_get_character(sunder_world *world,
                                                                   sunder_character_id character);

/// A severed limb as it is to be drawn.
typedef struct sunder_limb_view {
    const sunder_limb *limb;
    sunder_transform transform;    ///< At the moment shown.
    sunder_character_id character; ///< That it came from.
    sunder_body_id body;           ///< 0 once it has retired.
    bool is_avoiding;              ///< It has its avoidance profile, and not yet its usual one.
    /// For each bone of a jointed limb, in the limb's space; otherwise NULL. Draw sunder_limb_copy_part()
    /// with these. The limb's space moves with its centre of mass and turns with its first bone, whose body
    /// `body` is.
    const sunder_matrix *matrices;
    const sunder_vec3 *cloth_targets, *cloth_positions; ///< For sunder_part_drape(), or NULL without cloth.
} sunder_limb_view;

/// The limb at `index`, the oldest first; NULL past the last. Valid until the next call or change.
SUNDER_API const sunder_limb_view *sunder_world_get_limb(sunder_world *world, uint32_t index);

/// Damages structures. With an `instance`, only its structure is damaged, and `chunk` and `bond` are indices
/// in its breakable. With 0, a radial, capsule or plane damage reaches every structure, and other kinds fail.
/// `island` is not read.
///
/// An impact also pushes what it hits, and may split the chunk first. If its chunk has been split, or is
/// SUNDER_NONE, it takes the nearest one, children included. Where chunks can split, it also knocks out those
/// within its `radius`, if it is hard enough. An impact of under a millisecond only holes or chips an
/// anchored chunk that is much larger than what it crushes. For a bullet, see sunder/weapons.h.
///
/// This call, slices and blasts fail in a world that follows a log. What they break comes apart in the next
/// step. A hit or a blast that has split one chunk and has no memory for the next does not fail: it warns,
/// and acts on the chunks as they are.
SUNDER_API sunder_result sunder_world_damage(sunder_context *context, sunder_world *world,
                                             sunder_instance_id instance, const sunder_damage *damage);

/// Like sunder_world_damage() for an impact, but as a job that computes the first split. The hit lands when
/// the job is applied, where its target point has moved to. Destroy the job on the world's thread.
SUNDER_API sunder_result sunder_world_begin_impact(sunder_context *context, sunder_world *world,
                                                   sunder_instance_id instance, const sunder_damage *impact,
                                                   sunder_job **job);

/// Cuts the chunks, limbs and damageable characters that a blade crosses. They are cut at once, and move
/// apart in the next step. With an `instance`, only its structure is cut. Props have no mesh, and are never
/// cut. `changed`, which may be NULL, gets false if the blade missed.
SUNDER_API sunder_result sunder_world_slice(sunder_context *context, sunder_world *world,
                                            sunder_instance_id instance, const sunder_blade *blade,
                                            uint64_t tag, bool *changed);

/// Like sunder_world_slice(), but as a job. It cuts things where the blade met them when the job began.
/// Destroy it on the world's thread.
SUNDER_API sunder_result sunder_world_begin_slice(sunder_context *context, sunder_world *world,
                                                  sunder_instance_id instance, const sunder_blade *blade,
                                                  uint64_t tag, sunder_job **job);

/// Frees the chunks whose centres are within `radius` metres, and throws them and the debris there outward.
/// The nearest leave at `speed`, which may be up to 2,000 m/s, and those at the edge at 40% of it. For a
/// physical explosion, see sunder_world_explode().
SUNDER_API sunder_result sunder_world_blast(sunder_context *context, sunder_world *world, sunder_dvec3 centre,
                                            double radius, double speed, uint64_t tag);

/// Wakes the bodies in a box, and has the scenery there simulated again. Call it when you remove or move a
/// static body of your own. Does not fail for a finite box.
SUNDER_API sunder_result sunder_world_wake(sunder_context *context, sunder_world *world,
                                           const sunder_box *bounds);

/// Where a ray enters a body.
typedef struct sunder_world_hit {
    sunder_dvec3 point;
    sunder_vec3 normal;
    sunder_body_id body;
    sunder_instance_id instance;     ///< 0 unless it is a chunk.
    uint32_t chunk;                  ///< Its index in that instance, or SUNDER_NONE.
    sunder_character_id character;   ///< 0 unless it is a hit box.
    uint32_t bone;                   ///< The hit box's, or SUNDER_NONE.
    const sunder_material *material; ///< A chunk's, or NULL. It lives as long as the instance's structure.
} sunder_world_hit;

/// An empty hit: all zeros.
SUNDER_API sunder_world_hit sunder_world_hit_default(void);

/// Finds the first body from `origin` to `origin + reach`. It skips cloth, the channels whose bits are in
/// `ignores`, and a capsule that moves a character with hit boxes. Returns false, and leaves `hit` alone, if
/// there is none or the ray is not finite.
SUNDER_API bool sunder_world_cast_ray(const sunder_world *world, sunder_dvec3 origin, sunder_dvec3 reach,
                                      uint32_t ignores, sunder_world_hit *hit);

/// A line segment for sunder_world_list_hits().
typedef struct sunder_ray {
    uint32_t ignores; ///< SUNDER_CHANNEL_BIT flags.
    sunder_dvec3 from, to;
    sunder_body_id ignored_body;           ///< Such as the shooter's own, or 0.
    sunder_character_id ignored_character; ///< Likewise.
} sunder_ray;

/// A ray that ignores nothing. It needs `from` and `to`.
SUNDER_API sunder_ray sunder_ray_default(void);

/// All that a ray enters.
typedef struct sunder_ray_info {
    const sunder_world_hit *hits; ///< The nearest first.
    uint32_t hit_count;
} sunder_ray_info;

/// Lists each chunk, hit box and other body that a ray enters. The result is valid until the next such call.
/// It is NULL, with a message, if the ray is not finite or memory ran out.
SUNDER_API const sunder_ray_info *sunder_world_list_hits(sunder_context *context, sunder_world *world,
                                                         const sunder_ray *ray);

/// Advances the world by a frame of `seconds`: takes the fixed steps that are due, up to `max_steps`, and
/// sets the moment shown by the time left over. If memory runs out it still finishes the steps, without the
/// pieces that got none, and then fails. Fails with SUNDER_INVALID_ARGUMENT if the backend is attached.
SUNDER_API sunder_result sunder_world_update(sunder_context *context, sunder_world *world, double seconds);

/// Takes one step, and makes its end the moment shown. With an attached backend, call this after each of the
/// engine's steps. Runs out of memory as sunder_world_update() does.
SUNDER_API sunder_result sunder_world_step(sunder_context *context, sunder_world *world);

/// For a game that calls sunder_world_step(): sets the moment shown, from 0 at the start of the last step to
/// 1 at its end. Other values are ignored.
SUNDER_API void sunder_world_interpolate(sunder_world *world, double share);

/// Moves the world's origin by `offset`, to keep the action where an engine's floats are fine. Every position
/// that the world, its characters and its snow take or give is then less by `offset`, and nothing else
/// changes. Logs, streams and snapshots are in absolute coordinates, so each world may have an origin of its
/// own.
///
/// Call it between frames: never between an attached engine's step and sunder_world_step(). Move the bodies
/// that you added to the engine yourself first, and afterwards fetch all transforms again, fixed ones too.
/// Does not allocate. Fails with SUNDER_INVALID_ARGUMENT if the origin would be more than 1e9 m from where it
/// began.
SUNDER_API sunder_result sunder_world_shift_origin(sunder_context *context, sunder_world *world,
                                                   sunder_dvec3 offset);

/// A world's events have these kinds besides those of a structure's.
typedef enum sunder_world_event_kind {
    SUNDER_EVENT_DEBRIS_LANDED = 4, ///< A loose piece ran into something at `impact_speed` or more.
    SUNDER_EVENT_BULLET_HIT = 5,    ///< A bullet entered something.
    SUNDER_EVENT_EXPLOSION = 6,     ///< Its `mass` is the charge.
    /// In a world that follows, a body went through a structure before the server said so. Its `mass` is that
    /// of the chunks that are seen to go, and its `normal` and `velocity` are those of the body's way
    /// through.
    SUNDER_EVENT_BREAK_PREDICTED = 7,
    /// An instance that you added was restored or made whole in place; see its `revision`.
    SUNDER_EVENT_INSTANCE_RESTORED = 8
} sunder_world_event_kind;

/// Something that happened in a step, for sounds, particles and game logic.
typedef struct sunder_world_event {
    uint32_t kind;  ///< A sunder_structure_event_kind. It may also be a sunder_world_event_kind.
    uint32_t cause; ///< A sunder_cause.
    uint64_t tag;   ///< That of the damage, prop or character that caused it.
    sunder_dvec3 position;
    sunder_instance_id instance;     ///< For a split chunk, the new instance that holds its children.
    uint32_t chunk;                  ///< A chunk of that instance that it is about, or SUNDER_NONE.
    float area, mass;                ///< As in sunder_structure_event.
    const sunder_material *material; ///< The chunk's, or NULL. It lives as long as the instance's structure.
    /// Of a bond's face, or of the surface that was landed on or shot. For a piece that came loose, the
    /// direction in which it leaves, if it moves.
    sunder_vec3 normal;
    sunder_vec3 velocity;          ///< Of the piece or the bullet; just before it hit, if it did.
    sunder_character_id character; ///< 0 unless it is about a hit box or a limb.
    uint32_t bone;                 ///< That one's bone; otherwise SUNDER_NONE.
    /// A SUNDER_EVENT_BREAK_PREDICTED has come before this damage, so its sound and dust have been played.
    bool was_predicted;
} sunder_world_event;

/// Something ran into a character's hit box at `impact_speed` or more. The world does not damage the
/// character: that is yours to decide. Static and anchored bodies collide only with ragdolls.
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
    /// The velocity that the step's hardest impact so far gives the whole of an animated character. Move it
    /// by this, or make it a ragdoll at once, which then starts with it.
    sunder_dvec3 knockback;
} sunder_collision;

/// What the last update or step did, and what the world now holds.
typedef struct sunder_world_info {
    const sunder_world_event *events; ///< Those of the last update or step.
    uint32_t event_count;
    uint64_t step_count;
    /// Free islands: those with a body that is awake or asleep, in the air without one, and retired.
    uint32_t awake_count, asleep_count, flying_count, scenery_count;
    uint32_t busy_count; ///< Structures that are not at rest.
    /// Those of the last update or step. One impact may give several.
    const sunder_collision *collisions;
    uint32_t collision_count;
    uint32_t waiting_bytes; ///< The bytes of a followed log that have yet to be applied to what is loaded.
    uint64_t stress_work;   ///< What the last step spent on stress, in the units of `stress_budget`.
    uint64_t backlog_bytes; ///< What a world that follows keeps, so that it can damage what is loaded later.
    /// The sum of the offsets of sunder_world_shift_origin(). A position plus this is absolute.
    sunder_dvec3 origin;
} sunder_world_info;

/// The struct lives as long as the world, and stays up to date. Its arrays last until the next change.
SUNDER_API const sunder_world_info *sunder_world_get_info(const sunder_world *world);

/// An instance as it is to be drawn. The children of a split chunk are an instance of their own, in the same
/// structure and model space, with its own breakable and drawable. The world removes that instance, and frees
/// those, when its last chunk is gone or split.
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
    bool is_fixed; ///< All its chunks are anchored, where they were placed.
    uint64_t key;  ///< Of its structure: the one that it was given, or else the one that it got.
    /// Rises when a snapshot or a log restores it in place, or makes it whole. It then has another `drawing`,
    /// whatever that one's version is, another `structure` and other bodies, and its children have new ids.
    uint32_t revision;
} sunder_instance_info;

/// Iterates over all instances, children included. Pass 0 for the first; it returns 0 after the last.
SUNDER_API sunder_instance_id sunder_world_next_instance(const sunder_world *world,
                                                         sunder_instance_id instance);

/// Computes an instance's transforms at the moment shown. Valid until the world changes; NULL for a bad id.
SUNDER_API const sunder_instance_info *sunder_world_get_instance(sunder_world *world,
                                                                 sunder_instance_id instance);

/// Returns a prop's body, or 0 for a bad id. `transform`, which may be NULL, gets its shown transform.
SUNDER_API sunder_body_id sunder_world_get_prop(const sunder_world *world, sunder_prop_id prop,
                                                sunder_transform *transform);

#endif
