/// A character is one live instance of a character asset. It needs no world: give it poses, and it gives back
/// index ranges, events and limbs. A world that it is added to poses it, and takes its limbs as debris.
///
/// It serves one thread at a time, and so does a limb pool. Once it is initialised nothing here allocates,
/// unless it is in a world, or has been cut or wounded: see sunder/carving.h.
#ifndef SUNDER_CHARACTER_H
#define SUNDER_CHARACTER_H

#include "character_asset.h"

typedef struct sunder_character sunder_character;
typedef struct sunder_limb_pool sunder_limb_pool;

/// A piece that was severed or cut off, frozen in the pose of the moment. It needs nothing of its character
/// or asset.
typedef struct sunder_limb {
    uint64_t serial; ///< Counts its pool's limbs from 1.
    uint32_t bone;
    uint32_t model; ///< Which of an artist's limbs it is, or SUNDER_NONE if it was cut from the mesh.
    /// These and `shapes` are in the limb's own space, whose origin is its centre of mass.
    const sunder_mesh *mesh;
    const sunder_section *sections;
    const sunder_bone_shape *shapes;
    uint32_t section_count, shape_count;
    sunder_transform transform; ///< Into the world, with the character's scale.
    sunder_mass mass;           ///< At that scale.
    sunder_vec3 velocity, angular_velocity;
    const struct sunder_wound_shape *wounds; ///< From its own space, both at rest and in the pose.
    uint32_t wound_count;
    bool is_piece;                  ///< A blade or a wound made it.
    const struct sunder_limb *next; ///< See sunder_limb_slice().
} sunder_limb;

/// Room for this many limbs, which take at most `bytes` together; an asset's info tells what its largest
/// takes.
SUNDER_API sunder_result sunder_limb_pool_create(sunder_context *context, uint32_t limb_count, size_t bytes,
                                                 sunder_limb_pool **pool);
SUNDER_API void sunder_limb_pool_destroy(sunder_limb_pool *pool);

/// Gives a limb back to its pool. Leave those of a world to it.
SUNDER_API void sunder_limb_release(const sunder_limb *limb);

/// Copies a limb, with its mesh, sections, shapes and wounds, into memory of its own, so that the copy
/// outlives the limb's pool or world. The copy keeps the serial, has no `next`, and cannot be sliced. Free it
/// with sunder_limb_copy_destroy(). Fails with SUNDER_INVALID_ARGUMENT if the limb has been released.
SUNDER_API sunder_result sunder_limb_copy(sunder_context *context, const sunder_limb *limb,
                                          sunder_limb **copy);

/// Frees a copy that sunder_limb_copy() made; never pass it any other limb. Accepts NULL.
SUNDER_API void sunder_limb_copy_destroy(sunder_limb *copy);

typedef struct sunder_character_desc {
    const sunder_character_asset *asset; ///< May be NULL until it is initialised.
    /// It must outlive the character. Without one, bones sever and leave no limbs; a world brings its own.
    sunder_limb_pool *pool;
    uint64_t seed;
} sunder_character_desc;

SUNDER_API sunder_character_desc sunder_character_desc_default(void);

/// It is initialised at once, unless it has no asset or that says otherwise. Until then it shows nothing, and
/// calls that would change it fail.
SUNDER_API sunder_result sunder_character_create(sunder_context *context, const sunder_character_desc *desc,
                                                 sunder_character **character);

/// `asset` may be NULL for the one that it was created with. It begins whole, at rest and at the origin.
SUNDER_API sunder_result sunder_character_initialise(sunder_context *context, sunder_character *character,
                                                     const sunder_character_asset *asset);

/// This also takes it out of its world.
SUNDER_API void sunder_character_destroy(sunder_character *character);

typedef struct sunder_character_info {
    const sunder_character_asset *asset; ///< NULL until it is initialised.
    uint32_t version;                    ///< Changes with what it shows.
    sunder_transform transform;          ///< These three are as it was last posed.
    const sunder_matrix *matrices;
    const float *morph_weights;
    /// What it is drawn from: its asset's part or, once it has been cut, one of its own with the same joints
    /// and a physics asset that fits. That is replaced by each cut.
    const sunder_part *part;
} sunder_character_info;

/// It lives as long as the character, and is kept up to date.
SUNDER_API const sunder_character_info *sunder_character_get_info(const sunder_character *character);

/// `seconds` have passed since the last pose, which gives the bones their motion; 0 is a jump. With NULL,
/// `matrices` and `morph_weights` stay as they were.
SUNDER_API sunder_result sunder_character_set_pose(sunder_context *context, sunder_character *character,
                                                   const sunder_transform *transform,
                                                   const sunder_matrix *matrices, const float *morph_weights,
                                                   double seconds);

/// Makes it whole again with a new seed, and forgets its events.
SUNDER_API sunder_result sunder_character_reset(sunder_context *context, sunder_character *character,
                                                uint64_t seed);

// Damage. A wrong bone, a level out of range or a feature that is off fails and changes nothing. A bone that
// is gone takes no notice. `changed` may be NULL.

/// In sequence it goes one level up, until the last. At random it goes to any other level but the whole one.
SUNDER_API sunder_result sunder_character_degrade(sunder_context *context, sunder_character *character,
                                                  const char *bone, bool *changed);
SUNDER_API sunder_result sunder_character_set_level(sunder_context *context, sunder_character *character,
                                                    const char *bone, uint32_t level);
SUNDER_API sunder_result sunder_character_get_level(sunder_context *context,
                                                    const sunder_character *character, const char *bone,
                                                    uint32_t *level);

/// Takes off the bone and all that hangs on it. `kick` may be NULL. If the pool is full, it warns and makes
/// no limb.
SUNDER_API sunder_result sunder_character_sever(sunder_context *context, sunder_character *character,
                                                const char *bone, const sunder_kick *kick, bool *changed);

/// Whether a bone was severed, or hung on one that was.
SUNDER_API bool sunder_character_is_gone(const sunder_character *character, uint32_t bone);

/// In the world's space.
typedef struct sunder_hit {
    sunder_dvec3 point;
    /// A ray goes this far from `point`. With zero, the nearest bone within `radius` is hit.
    sunder_dvec3 reach;
    double radius;    ///< 0.1 m by default.
    float amount;     ///< Of health.
    sunder_kick kick; ///< If it severs.
} sunder_hit;

SUNDER_API sunder_hit sunder_hit_default(void);

/// Wears down the nearest bone with a rule, at or above the one that is hit. Its levels come at even steps of
/// its health, and at none it severs. `bone`, which may be NULL, gets that bone or SUNDER_NONE.
SUNDER_API sunder_result sunder_character_hit(sunder_context *context, sunder_character *character,
                                              const sunder_hit *hit, uint32_t *bone);

/// What is left of a bone's health, or 0 if it has no rule.
SUNDER_API float sunder_character_get_health(const sunder_character *character, uint32_t bone);

/// A stretch of a clip that has been played. Fixed for good.
typedef struct sunder_playback {
    const char *clip;
    /// In seconds, not wrapped; in reverse `to` is the less. The earlier end is included, and the later is
    /// not.
    double from, to;
    bool loops;
    double duration; ///< With 0, that of the asset's clip.
} sunder_playback;

/// Fires each notify once for each time that it was passed, in order. `fired` may be NULL.
SUNDER_API sunder_result sunder_character_play(sunder_context *context, sunder_character *character,
                                               const sunder_playback *playback, uint32_t *fired);

typedef enum sunder_character_event_kind {
    SUNDER_CHARACTER_LEVEL_CHANGED = 0,
    SUNDER_CHARACTER_SEVERED = 1,
    SUNDER_CHARACTER_CUT_OFF = 2 ///< By a blade or a wound; one for each piece.
} sunder_character_event_kind;

typedef struct sunder_character_event {
    uint32_t kind; ///< A sunder_character_event_kind.
    uint32_t bone, level;
    sunder_dvec3 position;   ///< In the world: of the stump, or of the middle of the bone's skin.
    sunder_vec3 direction;   ///< Out of the stump.
    const sunder_limb *limb; ///< Or NULL. Without a world, it is now yours to release.
} sunder_character_event;

SUNDER_API sunder_character_event sunder_character_event_default(void);

/// Takes up to `capacity` of the events that wait, and returns how many. A bone's changes of level count as
/// one.
SUNDER_API uint32_t sunder_character_take_events(sunder_character *character, sunder_character_event *events,
                                                 uint32_t capacity);

/// Where a bone's stump is, or would be, in the last pose. Returns false if it does not sever.
SUNDER_API bool sunder_character_get_stump(const sunder_character *character, uint32_t bone,
                                           sunder_dvec3 *position, sunder_vec3 *direction);

// Drawing.

/// In one of the asset's layers, or with SUNDER_NONE in the character's own part. Fixed for good.
typedef struct sunder_index_range {
    uint32_t layer, render_material;
    uint32_t first_index, index_count;
} sunder_index_range;

/// Lists what it shows, with those of one material side by side for a multi-draw. Returns how many there are.
/// `ranges` needs room for its asset's `max_ranges`.
SUNDER_API uint32_t sunder_character_get_ranges(const sunder_character *character,
                                                sunder_index_range *ranges);

/// For plain draw calls: copies what it shows into one section for each material, and returns how many. Both
/// arrays need as much room as its info's part has, and refer to its vertices.
SUNDER_API uint32_t sunder_character_gather(const sunder_character *character, uint32_t *indices,
                                            sunder_section *sections);

/// As sunder_part_skin() for its info's part, but only the vertices that it shows.
SUNDER_API void sunder_character_skin(const sunder_character *character, const sunder_matrix *palette,
                                      const float *morph_weights, sunder_vec3 *positions,
                                      sunder_vec3 *normals, float *tangents);

/// With `hides_by_scale`, shrinks the bones that are gone to their stumps. Otherwise it does nothing.
SUNDER_API void sunder_character_collapse(const sunder_character *character, sunder_matrix *matrices);

// Snapshots hold levels, health, what is gone, cuts, wounds and the random state; not the pose, events or
// limbs.

SUNDER_API size_t sunder_character_snapshot_size(const sunder_character *character);
SUNDER_API sunder_result sunder_character_save(sunder_context *context, const sunder_character *character,
                                               void *snapshot, size_t capacity);

/// Fails with SUNDER_INVALID_DATA if it is damaged, or of another asset.
SUNDER_API sunder_result sunder_character_restore(sunder_context *context, sunder_character *character,
                                                  const void *snapshot, size_t size);

#endif
