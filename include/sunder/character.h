/// A character is one live instance of a character asset. It needs no world: give it poses, and it gives back
/// index ranges, events and limbs. In a world, the world poses it and takes its limbs as debris.
///
/// A character serves one thread at a time, and so does a limb pool. Once a character is initialised, its
/// functions do not allocate, unless it is in a world or has been cut or wounded: see sunder/carving.h.
///
/// A call that changes a character fails with SUNDER_INVALID_ARGUMENT, and changes nothing, if the character
/// is not initialised or its world follows a log. So does one that names an unknown bone, a level out of
/// range, or a feature that the asset has switched off. A call on a bone that is gone succeeds and does
/// nothing.
#ifndef SUNDER_CHARACTER_H
#define SUNDER_CHARACTER_H

#include "character_asset.h"

/// The damage, pose and pending events of one character.
typedef struct sunder_character sunder_character;

/// A fixed block of memory for limbs. Several characters may share one.
typedef struct sunder_limb_pool sunder_limb_pool;

/// The most bones that a jointed limb has.
#define SUNDER_MAX_LIMB_BONES 32

/// A piece that was severed or cut off, with its mesh in the pose of that moment. It lives in a pool until it
/// is released, and needs nothing of its character or asset.
typedef struct sunder_limb {
    uint64_t serial; ///< Counts its pool's limbs from 1. It is 0 once the limb is released.
    uint32_t bone;   ///< The bone that was severed, or the topmost bone of a piece.
    uint32_t model;  ///< Which of its rule's artist-made limbs it is, or SUNDER_NONE if it is skin.
    /// The mesh and the shapes are in the limb's own space, whose origin is its centre of mass.
    const sunder_mesh *mesh;
    const sunder_section *sections;
    const sunder_bone_shape *shapes; ///< Convex hulls for its collider.
    uint32_t section_count, shape_count;
    sunder_transform transform; ///< From its own space to world space, with the character's scale.
    sunder_mass mass;           ///< At that scale.
    sunder_vec3 velocity, angular_velocity;  ///< In world space, when it came off.
    const struct sunder_wound_shape *wounds; ///< For a shader. Both maps start in the limb's space.
    uint32_t wound_count;
    bool is_piece;                  ///< It was cut off by a blade or a wound, not severed.
    const struct sunder_limb *next; ///< The next piece from sunder_limb_slice(), or NULL.
    /// A jointed limb has bones of its own; see sunder_limb_copy_part(). For each, this is the character's
    /// bone that it was. The count is 0 for a static limb, and for one with neither a joint nor cloth.
    const uint32_t *bones;
    uint32_t bone_count;
    uint32_t cloth_vertex_count; ///< Of a jointed limb's soft cloth.
} sunder_limb;

/// Creates a pool with room for `limb_count` limbs that take at most `bytes` together. An asset's info tells
/// how many bytes its largest limb takes. Fails with SUNDER_INVALID_ARGUMENT if either number is 0.
SUNDER_API sunder_result sunder_limb_pool_create(sunder_context *context, uint32_t limb_count, size_t bytes,
                                                 sunder_limb_pool **pool);

/// Destroys a pool and all limbs in it. Destroy the characters that use the pool first. Accepts NULL.
SUNDER_API void sunder_limb_pool_destroy(sunder_limb_pool *pool);

/// Gives a limb back to its pool, after which the limb must not be used. Accepts NULL. Do not release the
/// limbs of a world, which does that itself.
SUNDER_API void sunder_limb_release(const sunder_limb *limb);

/// Copies a limb, with its mesh, sections, shapes and wounds, into memory of its own, so that the copy
/// outlives the limb's pool or world. The copy keeps the serial, has no `next`, and cannot be sliced. Free it
/// with sunder_limb_copy_destroy(). Fails with SUNDER_INVALID_ARGUMENT if the limb has been released.
SUNDER_API sunder_result sunder_limb_copy(sunder_context *context, const sunder_limb *limb,
                                          sunder_limb **copy);

/// Like sunder_limb_copy(), but carves the limb's wounds into the copy's mesh and lists none, for a file or
/// for a renderer without a wound shader. The mass and the shapes stay as they are.
SUNDER_API sunder_result sunder_limb_copy_carved(sunder_context *context, const sunder_limb *limb,
                                                 sunder_limb **copy);

/// Frees a copy that one of those two made; never pass it any other limb. Accepts NULL.
SUNDER_API void sunder_limb_copy_destroy(sunder_limb *copy);

/// Copies a limb into a plain part, to skin it and to simulate it as a ragdoll. The part's model space is the
/// limb's own, and its rest pose is the limb's mesh. It has the limb's bones in their order, or one bone for
/// a static limb, and a joint and a body for each bone. It also has their constraints, and the limb's cloth.
/// Destroy it with sunder_part_destroy(). Fails with SUNDER_INVALID_ARGUMENT if the limb has been released.
SUNDER_API sunder_result sunder_limb_copy_part(sunder_context *context, const sunder_limb *limb,
                                               sunder_part **part);

/// Options for sunder_character_create(). Start from sunder_character_desc_default().
typedef struct sunder_character_desc {
    /// It must outlive the character. With NULL, sunder_character_initialise() gives the asset later.
    const sunder_character_asset *asset;
    /// Where its limbs go. It must outlive the character. With NULL, the character allocates a pool of its
    /// own for its first limb, and its limbs then last no longer than it does. In a world, the world's pool
    /// is used instead.
    sunder_limb_pool *pool;
    uint64_t seed; ///< For random damage levels and choices of limb.
} sunder_character_desc;

/// Returns options with no asset, no pool and a seed of 0.
SUNDER_API sunder_character_desc sunder_character_desc_default(void);

/// Creates a character; `desc` may be NULL for the defaults. The character is initialised at once, unless it
/// has no asset or the asset has `initialises_later`. Until then it shows nothing. Destroy it with
/// sunder_character_destroy().
SUNDER_API sunder_result sunder_character_create(sunder_context *context, const sunder_character_desc *desc,
                                                 sunder_character **character);

/// Allocates a character's state. The character begins whole, in its rest pose and at the origin. `asset`
/// must outlive it, and may be NULL for the one that it was created with. Fails with SUNDER_INVALID_ARGUMENT
/// if there is no asset, or if the character is initialised already.
SUNDER_API sunder_result sunder_character_initialise(sunder_context *context, sunder_character *character,
                                                     const sunder_character_asset *asset);

/// Takes a character out of its world, if any, and destroys it. Releases the limbs of its own pool that wait
/// with events which were not taken. Accepts NULL.
SUNDER_API void sunder_character_destroy(sunder_character *character);

/// A character's present state, for drawing.
typedef struct sunder_character_info {
    const sunder_character_asset *asset; ///< NULL until the character is initialised.
    uint32_t version;                    ///< Changes whenever its index ranges or its part change.
    sunder_transform transform;          ///< From model space to world space, in the last pose.
    const sunder_matrix *matrices;       ///< For each bone, in model space, in the last pose.
    const float *morph_weights;          ///< For each of the part's morph targets.
    /// The part to draw from. It is the asset's until the character is cut. Each cut then replaces it by a
    /// part that the character owns, with the same joints and a physics asset that fits.
    const sunder_part *part;
} sunder_character_info;

/// Returns a character's info, which lives as long as the character and stays up to date; NULL for NULL.
SUNDER_API const sunder_character_info *sunder_character_get_info(const sunder_character *character);

/// Copies a pose: a model-space matrix for each bone, and a weight for each morph target. Either may be NULL,
/// which keeps the last. `seconds` is the time since the last pose, and gives the bones the velocity that
/// limbs inherit; 0 is a jump, with no velocity. In a world, use sunder_world_pose_character() for the
/// transform and the matrices. Fails with SUNDER_INVALID_ARGUMENT if a value is not finite or `seconds` is
/// negative.
SUNDER_API sunder_result sunder_character_set_pose(sunder_context *context, sunder_character *character,
                                                   const sunder_transform *transform,
                                                   const sunder_matrix *matrices, const float *morph_weights,
                                                   double seconds);

/// Makes a character whole again, with a new random seed, and drops its pending events. It keeps its pose.
/// Limbs that have been handed out, or are in a world, stay.
SUNDER_API sunder_result sunder_character_reset(sunder_context *context, sunder_character *character,
                                                uint64_t seed);

/// Changes a bone's damage level by its rule. With SUNDER_LEVELS_IN_SEQUENCE the level goes up by one, until
/// the last. With SUNDER_LEVELS_AT_RANDOM it goes to any other level but 0, the undamaged one. `changed`,
/// which may be NULL, tells whether the level changed. A character that has been cut is cut again, at the new
/// level.
SUNDER_API sunder_result sunder_character_degrade(sunder_context *context, sunder_character *character,
                                                  const char *bone, bool *changed);
/// Sets a bone's damage level, where 0 is undamaged, and queues an event if the level changed. The bone's
/// health stays as it is. A character that has been cut is cut again, at the new level.
SUNDER_API sunder_result sunder_character_set_level(sunder_context *context, sunder_character *character,
                                                    const char *bone, uint32_t level);
/// Reads a bone's damage level. Fails with SUNDER_INVALID_ARGUMENT if the character is not initialised, or
/// the bone is unknown or has no damage levels.
SUNDER_API sunder_result sunder_character_get_level(sunder_context *context,
                                                    const sunder_character *character, const char *bone,
                                                    uint32_t *level);

/// Takes off a bone and all that hangs on it, in the last pose, and queues an event with the limb. The limb
/// has its bone's velocity, plus `kick`, which may be NULL. If the pool is full, this warns and makes no
/// limb; a world first removes its oldest limbs. `changed`, which may be NULL, is set to false if the bone
/// was gone already.
SUNDER_API sunder_result sunder_character_sever(sunder_context *context, sunder_character *character,
                                                const char *bone, const sunder_kick *kick, bool *changed);

/// Returns whether the bone with this index was severed or cut off, or hung on one that was. Returns false
/// for an index out of range.
SUNDER_API bool sunder_character_is_gone(const sunder_character *character, uint32_t bone);

/// Returns whether a character still has over half of its legs, and two thirds of its trunk. Legs are the
/// pairs of limbs that reach the ground at rest, and one is lost with its foot. Returns true for a figure
/// that never had legs, and false for a character that is not initialised.
SUNDER_API bool sunder_character_can_stand(const sunder_character *character);

/// A ray or a point that damages a character, in world space. Start from sunder_hit_default().
typedef struct sunder_hit {
    sunder_dvec3 point; ///< The start of the ray, or the point.
    /// The ray's direction and length. With zero, the nearest bone within `radius` of `point` is hit.
    sunder_dvec3 reach;
    double radius;        ///< In metres. A ray ignores it.
    float amount;         ///< The health to take away.
    sunder_kick kick;     ///< For the limb, if the hit severs the bone. Without a tag it is a "bullet".
    float wound_radius;   ///< In metres. With 0, the wound's size follows the share of health that it takes.
    bool leaves_no_wound; ///< As a punch does.
} sunder_hit;

/// Returns a hit at the origin with a radius of 0.1 m, which takes no health.
SUNDER_API sunder_hit sunder_hit_default(void);

/// Takes health from the nearest bone with a rule, at or above the bone that is hit in the last pose. Damage
/// levels change at equal intervals of health. At zero health the bone is severed, if its rule allows.
/// A hit with an amount also lists a wound for a shader where it meets the skin, or widens one that is there.
/// `bone`, which may be NULL, gets that bone's index, or SUNDER_NONE for a miss. Fails with
/// SUNDER_INVALID_ARGUMENT if a vector is not finite, or a radius or the amount is negative.
SUNDER_API sunder_result sunder_character_hit(sunder_context *context, sunder_character *character,
                                              const sunder_hit *hit, uint32_t *bone);

/// Returns the remaining health of the bone with this index, or 0 if the bone has no rule or is gone.
SUNDER_API float sunder_character_get_health(const sunder_character *character, uint32_t bone);

/// A stretch of a clip that has been played.
typedef struct sunder_playback {
    const char *clip; ///< The name that the asset's notifies use.
    /// In seconds, not wrapped to the clip's length. In reverse, `to` is less than `from`. The earlier time
    /// is included, and the later is not.
    double from, to;
    bool loops;
    double duration; ///< The clip's length in seconds. With 0, it is taken from the asset's clip.
} sunder_playback;

/// Fires each of the clip's notifies once for each time that the playback passed it, in order. `fired`, which
/// may be NULL, gets how many fired. In a world that follows a log, this succeeds and fires none. Fails with
/// SUNDER_INVALID_ARGUMENT if the duration is unknown, or the playback spans over 100,000 passes of the clip.
SUNDER_API sunder_result sunder_character_play(sunder_context *context, sunder_character *character,
                                               const sunder_playback *playback, uint32_t *fired);

/// What a sunder_character_event reports.
typedef enum sunder_character_event_kind {
    SUNDER_CHARACTER_LEVEL_CHANGED = 0,
    SUNDER_CHARACTER_SEVERED = 1,
    SUNDER_CHARACTER_CUT_OFF = 2, ///< A blade or a wound cut a piece off. Each piece has an event.
    /// sunder_character_can_stand() has become false. The event has the body's root bone, and no limb.
    SUNDER_CHARACTER_CANNOT_STAND = 3
} sunder_character_event_kind;

/// Something that has happened to a character.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): programs may rely on the order.
typedef struct sunder_character_event {
    uint32_t kind;           ///< A sunder_character_event_kind.
    uint32_t bone, level;    ///< The bone's index, and its damage level.
    sunder_dvec3 position;   ///< In world space: the stump, the cut, or the middle of the bone's skin.
    sunder_vec3 direction;   ///< Out of the stump or the cut; zero for any other event.
    const sunder_limb *limb; ///< Or NULL. Without a world, you must release it.
} sunder_character_event;

/// Returns an event that is all zero.
SUNDER_API sunder_character_event sunder_character_event_default(void);

/// Moves up to `capacity` pending events into `events`, and returns how many. They are ordered by bone, and
/// then the pieces by cut; SUNDER_CHARACTER_CANNOT_STAND comes last. All of a bone's changes of level since
/// the last call make one event.
SUNDER_API uint32_t sunder_character_take_events(sunder_character *character, sunder_character_event *events,
                                                 uint32_t capacity);

/// Finds where the stump of the bone with this index is, or would be, in the last pose. The position and the
/// unit direction out of the stump are in world space. Returns false, and writes nothing, if the bone cannot
/// be severed or a pointer is NULL.
SUNDER_API bool sunder_character_get_stump(const sunder_character *character, uint32_t bone,
                                           sunder_dvec3 *position, sunder_vec3 *direction);

/// A range of indices to draw with one material.
typedef struct sunder_index_range {
    uint32_t layer; ///< One of the asset's layers, or SUNDER_NONE for the part in the character's info.
    uint32_t render_material;
    uint32_t first_index, index_count;
} sunder_index_range;

/// Lists the index ranges that a character shows, and returns how many there are. Ranges with one material
/// are adjacent, for a multi-draw. `ranges` needs room for the `max_ranges` of the asset's info.
SUNDER_API uint32_t sunder_character_get_ranges(const sunder_character *character,
                                                sunder_index_range *ranges);

/// For plain draw calls: copies the indices that a character shows into one section for each material, and
/// returns how many sections there are. The indices refer to the vertices of the part in the character's
/// info. `indices` needs room for that part's index count, and `sections` for its section count.
SUNDER_API uint32_t sunder_character_gather(const sunder_character *character, uint32_t *indices,
                                            sunder_section *sections);

/// Like sunder_part_skin() on the part in the character's info, but skins only the vertices that are shown.
/// The outputs need room for all of that part's vertices; the other entries are left alone.
SUNDER_API void sunder_character_skin(const sunder_character *character, const sunder_matrix *palette,
                                      const float *morph_weights, sunder_vec3 *positions,
                                      sunder_vec3 *normals, float *tangents);

/// Makes each lost bone follow the bone that holds its stump, so that an animation cannot stretch the stump.
/// `matrices` has one for each bone, in model space. Call it on a pose of your own before you skin with it;
/// the matrices in the character's info and in a world's view have had this done. If the asset has
/// `hides_by_scale` and the character has not been cut, it instead shrinks each lost bone's skin to the
/// severed joint, and those need it too.
SUNDER_API void sunder_character_collapse(const sunder_character *character, sunder_matrix *matrices);

/// Copies what a character shows into a plain part, for a file or for a renderer that only skins. Its wounds
/// are carved, and no weight is on a lost bone. In the character's last pose it has the same shape. Destroy
/// it with sunder_part_destroy().
SUNDER_API sunder_result sunder_character_copy_part(sunder_context *context,
                                                    const sunder_character *character, sunder_part **part);

/// Like sunder_character_copy_part(), but leaves the listed wounds to a shader, which is much faster.
SUNDER_API sunder_result sunder_character_copy_uncarved_part(sunder_context *context,
                                                             const sunder_character *character,
                                                             sunder_part **part);

/// Returns the bytes that sunder_character_save() needs now, or 0 if the character is not initialised. The
/// size changes with cuts and wounds.
SUNDER_API size_t sunder_character_snapshot_size(const sunder_character *character);
/// Writes a snapshot of a character's levels, health, lost bones, cuts, wounds and random state. The snapshot
/// does not hold its pose, events or limbs. Fails if `capacity` is less than
/// sunder_character_snapshot_size().
SUNDER_API sunder_result sunder_character_save(sunder_context *context, const sunder_character *character,
                                               void *snapshot, size_t capacity);

/// Gives a character the state in a snapshot, and drops its pending events. The snapshot is not needed
/// afterwards. Fails with SUNDER_INVALID_DATA if the snapshot is damaged, or is of another asset.
SUNDER_API sunder_result sunder_character_restore(sunder_context *context, sunder_character *character,
                                                  const void *snapshot, size_t size);

/// Replaces a character's damage by that of `source`, which may be of another asset, such as the same body in
/// other clothes. Levels, health and lost bones carry over by bone name, and slices and wounds are made
/// again. No limbs come off, and pending events are dropped. Fails where sunder_skeleton_link() would.
SUNDER_API sunder_result sunder_character_copy_damage(sunder_context *context, sunder_character *character,
                                                      const sunder_character *source);

#endif
