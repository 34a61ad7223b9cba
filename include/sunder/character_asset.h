/// A character asset is a body prepared to take damage and lose limbs: every level, cut and cap is made in
/// advance.
///
/// It is immutable and may be read by many threads at once. It keeps nothing of the parts that it was made
/// from.
#ifndef SUNDER_CHARACTER_ASSET_H
#define SUNDER_CHARACTER_ASSET_H

#include "breakable.h"
#include "part.h"

#define SUNDER_MAX_LEVELS 32
/// The render material of what a deep wound lays bare.
#define SUNDER_CORE (UINT32_MAX - 1)

typedef struct sunder_character_asset sunder_character_asset;

typedef enum sunder_level_mode {
    SUNDER_LEVELS_IN_SEQUENCE = 0,
    SUNDER_LEVELS_AT_RANDOM = 1
} sunder_level_mode;

typedef enum sunder_limb_choice {
    SUNDER_LIMB_FIRST = 0,
    SUNDER_LIMB_AT_RANDOM = 1,
    SUNDER_LIMB_BY_TAG = 2 ///< Among those with the sever's tag; failing that, the first.
} sunder_limb_choice;

/// An artist's limb: the bone and all below it, in the bind pose. Fixed for good.
typedef struct sunder_limb_model {
    const char *tag;                  ///< May be NULL.
    const sunder_part *const *levels; ///< For each damage level of its bone, as far as they go.
    uint32_t level_count;
} sunder_limb_model;

typedef struct sunder_bone_rule {
    uint32_t mode; ///< A sunder_level_mode.
    const char *bone;
    /// An artist's, the whole one first. Without any, the leader's skin is that.
    const sunder_part *const *levels;
    uint32_t level_count;
    uint32_t generated_levels; ///< How many more to make from the whole one.

    /// Where none of these shows the limb as it is, with its levels and what it has lost, it is cut from the
    /// mesh.
    const sunder_limb_model *limbs;
    uint32_t limb_count;
    uint32_t limb_choice; ///< A sunder_limb_choice.
    float health;         ///< 100 by default.
    bool severs;
} sunder_bone_rule;

SUNDER_API sunder_bone_rule sunder_bone_rule_default(void);

typedef enum sunder_space {
    SUNDER_SPACE_WORLD = 0,
    SUNDER_SPACE_COMPONENT = 1, ///< The model's axes.
    SUNDER_SPACE_BONE = 2
} sunder_space;

/// What a limb gets on top of its bone's own motion. A space turns it, and does not scale it. Fixed for good.
typedef struct sunder_kick {
    sunder_vec3 linear, angular; ///< At its centre of mass.
    uint32_t space;              ///< A sunder_space.
    bool is_impulse;             ///< They are momenta, and not changes of velocity.
    const char *tag;             ///< Picks among an artist's limbs, or is NULL.
} sunder_kick;

typedef enum sunder_notify_kind {
    SUNDER_NOTIFY_DEGRADE = 0,
    SUNDER_NOTIFY_SET_LEVEL = 1,
    SUNDER_NOTIFY_SEVER = 2
} sunder_notify_kind;

/// An action at a time of a clip, which may be one that only your engine has. Fixed for good.
typedef struct sunder_notify {
    const char *clip;
    double time;
    const char *bone;
    uint32_t kind; ///< A sunder_notify_kind.
    uint32_t level;
    sunder_kick kick;
} sunder_notify;

typedef enum sunder_combine_mode {
    SUNDER_COMBINE_MERGE = 0,
    SUNDER_COMBINE_LEADER_POSE = 1
} sunder_combine_mode;

typedef struct sunder_character_asset_desc {
    /// Required. Its mesh may be the whole body, one face or nothing. A physics asset is generated if it has
    /// none.
    const sunder_part *leader;
    const sunder_bone_rule *rules;
    uint32_t rule_count;
    const sunder_notify *notifies;
    uint32_t notify_count;
    /// Every sizeable bone without a rule severs, and has three generated levels. True by default.
    bool automatic;
    bool damage_levels, dismemberment; ///< True by default.
    /// Severed skin is still drawn, and sunder_character_collapse() scales its bones to zero.
    bool hides_by_scale;
    bool initialises_later;  ///< Characters wait for sunder_character_initialise().
    uint32_t combine;        ///< A sunder_combine_mode.
    uint64_t seed;           ///< For generated levels.
    float interior_color[4]; ///< Linear RGBA; dark red by default.

    const char *limb_profile; ///< "limb" by default.
    /// What a new limb wears first; "avoiding" by default. NULL for no such phase.
    const char *avoidance_profile;
    /// The phase lasts this long at the low speed, and one step at the high one; 2 s, 0.2 and 20 m/s by
    /// default.
    float avoidance_seconds, avoidance_low_speed, avoidance_high_speed;

    float core_color[4]; ///< Of what lies deep in the interior; that of bone by default.
} sunder_character_asset_desc;

SUNDER_API sunder_character_asset_desc sunder_character_asset_desc_default(void);

SUNDER_API sunder_result sunder_character_asset_create(sunder_context *context,
                                                       const sunder_character_asset_desc *desc,
                                                       sunder_character_asset **asset);

/// Destroy its characters first.
SUNDER_API void sunder_character_asset_destroy(sunder_character_asset *asset);

typedef struct sunder_character_asset_info {
    /// All levels, caps and limbs in one vertex buffer, with the skeleton, clips, cloth and physics asset.
    /// What Sunder adds has the render material SUNDER_INTERIOR.
    const sunder_part *part;
    /// What sunder_character_get_ranges() refers to. In merge mode that part alone; in leader-pose mode the
    /// leader's mesh, and then a part for each level of each bone. All take the same bone matrices.
    const sunder_part *const *layers;
    uint32_t layer_count;
    uint32_t max_ranges; ///< That a character can show.
    size_t limb_bytes;   ///< What its largest limb takes of a pool.
    /// As given, but without parts: `leader` is NULL, and the rules, automatic ones too, have only their
    /// counts.
    const sunder_character_asset_desc *settings;
} sunder_character_asset_info;

SUNDER_API const sunder_character_asset_info *
sunder_character_asset_get_info(const sunder_character_asset *asset);

/// How long a limb that starts at this speed wears the avoidance profile: never less than one step, or 0 for
/// none.
SUNDER_API double sunder_character_asset_avoidance_seconds(const sunder_character_asset *asset, double speed,
                                                           double step_seconds);

SUNDER_API size_t sunder_character_asset_blob_size(const sunder_character_asset *asset);
SUNDER_API sunder_result sunder_character_asset_save(sunder_context *context,
                                                     const sunder_character_asset *asset, void *blob,
                                                     size_t capacity);

/// Fails with SUNDER_INVALID_DATA if the blob is damaged, newer or of another kind.
SUNDER_API sunder_result sunder_character_asset_load(sunder_context *context, const void *blob, size_t size,
                                                     sunder_character_asset **asset);

#endif
