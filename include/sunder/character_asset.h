/// A character asset is a body with all its damage levels, cuts and caps made in advance.
///
/// It is immutable, so many threads may read it at once. It keeps no pointer into its source parts.
#ifndef SUNDER_CHARACTER_ASSET_H
#define SUNDER_CHARACTER_ASSET_H

#include "breakable.h"
#include "interior.h"
#include "part.h"

/// The most damage levels that a bone can have, counting the undamaged one.
#define SUNDER_MAX_LEVELS 32
/// The render material of what is inside a character besides muscle, which has SUNDER_INTERIOR: bone, fat and
/// the edge of the skin, or plating and wires. Multiply both by the first set of vertex colours.
#define SUNDER_CORE (UINT32_MAX - 1)
/// How often the UVs of those two materials repeat in a metre.
#define SUNDER_INTERIOR_REPEATS 8

/// A baked character, which any number of characters can share.
typedef struct sunder_character_asset sunder_character_asset;

/// How a bone picks its next damage level when it degrades.
typedef enum sunder_level_mode {
    SUNDER_LEVELS_IN_SEQUENCE = 0,
    SUNDER_LEVELS_AT_RANDOM = 1
} sunder_level_mode;

/// How one of a bone's limb models is picked when the bone is severed.
typedef enum sunder_limb_choice {
    SUNDER_LIMB_FIRST = 0,
    SUNDER_LIMB_AT_RANDOM = 1,
    SUNDER_LIMB_BY_TAG = 2 ///< One with the kick's tag, or the first if none has it.
} sunder_limb_choice;

/// A severed limb that an artist made: the bone and all below it, in the bind pose.
typedef struct sunder_limb_model {
    const char *tag;                  ///< May be NULL.
    const sunder_part *const *levels; ///< A part for each damage level of its bone, from 0.
    uint32_t level_count;
} sunder_limb_model;

/// How one bone takes damage. Start from sunder_bone_rule_default().
typedef struct sunder_bone_rule {
    uint32_t mode; ///< A sunder_level_mode.
    const char *bone;
    /// An artist's parts for the levels, the undamaged one first. Without any, the leader's skin is level 0.
    const sunder_part *const *levels;
    uint32_t level_count;
    uint32_t generated_levels; ///< How many more levels to generate from level 0.

    /// An artist's limbs, at most 255. If none of them matches the limb's damage levels and the bones that it
    /// has already lost, the limb is cut from the mesh.
    const sunder_limb_model *limbs;
    uint32_t limb_count;
    uint32_t limb_choice; ///< A sunder_limb_choice.
    float health;         ///< 100 by default.
    bool severs;          ///< The bone can be severed.
    /// What comes off at this bone, by a sever or a cut, keeps its joints and its soft cloth. Otherwise it is
    /// one static mesh, as an artist's limb always is.
    bool jointed;
} sunder_bone_rule;

/// Returns a rule with a health of 100, which has no levels and does not sever. Set its `bone`.
SUNDER_API sunder_bone_rule sunder_bone_rule_default(void);

/// The axes in which a kick is given.
typedef enum sunder_space {
    SUNDER_SPACE_WORLD = 0,
    SUNDER_SPACE_COMPONENT = 1, ///< The model's axes.
    SUNDER_SPACE_BONE = 2
} sunder_space;

/// The motion that a severed limb gets on top of its bone's. Its space rotates it, and does not scale it.
typedef struct sunder_kick {
    sunder_vec3 linear, angular; ///< In m/s and rad/s, at the limb's centre of mass.
    uint32_t space;              ///< A sunder_space.
    bool is_impulse;             ///< The two vectors are impulses, not changes of velocity.
    const char *tag; ///< May be NULL. It picks among an artist's limbs. With the word "blast" or "bullet" it
                     ///< tears, and else cuts clean.
} sunder_kick;

/// What a notify does to its bone.
typedef enum sunder_notify_kind {
    SUNDER_NOTIFY_DEGRADE = 0,
    SUNDER_NOTIFY_SET_LEVEL = 1,
    SUNDER_NOTIFY_SEVER = 2
} sunder_notify_kind;

/// An action that fires at a time of a clip. The clip may be one that only your engine has.
typedef struct sunder_notify {
    const char *clip;
    double time; ///< In seconds from the clip's start.
    const char *bone;
    uint32_t kind;    ///< A sunder_notify_kind.
    uint32_t level;   ///< For SUNDER_NOTIFY_SET_LEVEL.
    sunder_kick kick; ///< For SUNDER_NOTIFY_SEVER.
} sunder_notify;

/// How the meshes of the damage levels are handed to a renderer; see `layers` in the asset's info.
typedef enum sunder_combine_mode {
    SUNDER_COMBINE_MERGE = 0,      ///< As one part.
    SUNDER_COMBINE_LEADER_POSE = 1 ///< As separate parts that follow the leader's pose.
} sunder_combine_mode;

/// What a surface is made of. Only flesh bleeds. The others tear or dent, and show the body under them.
typedef enum sunder_covering_kind {
    SUNDER_COVERING_FLESH = 0, ///< The bare body.
    SUNDER_COVERING_HAIR = 1,
    SUNDER_COVERING_CLOTH = 2,
    SUNDER_COVERING_ARMOUR = 3 ///< Also weapons, and whatever else is hard.
} sunder_covering_kind;

/// Says what a material or a mesh is made of.
typedef struct sunder_covering {
    uint32_t kind;    ///< A sunder_covering_kind.
    const char *name; ///< Of a material or a mesh. A mesh's covering overrules those of its materials.
} sunder_covering;

/// What stumps, cuts and wounds show inside a character.
typedef enum sunder_interior_kind {
    SUNDER_INTERIOR_FLESH = 0,  ///< Skin, fat, muscle and bone.
    SUNDER_INTERIOR_MACHINE = 1 ///< Plating, struts and wires.
} sunder_interior_kind;

/// Returns the sunder_texture_kind of SUNDER_INTERIOR or SUNDER_CORE in a character of this
/// sunder_interior_kind, and SUNDER_TEXTURE_PLAIN for any other render material. sunder/interior.h makes the
/// textures.
SUNDER_API uint32_t sunder_tissue_texture_kind(uint32_t interior, uint32_t render_material);

/// What to bake. Start from sunder_character_asset_desc_default().
typedef struct sunder_character_asset_desc {
    /// The part whose skeleton the others follow; required. Its mesh may be the whole body, one face or
    /// nothing. A physics asset is generated if it has none.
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
    float interior_color[4]; ///< Linear RGBA of SUNDER_INTERIOR; red by default.

    const char *limb_profile; ///< The collision profile of severed limbs; "limb" by default.
    /// The collision profile that a new limb has first; "avoiding" by default. NULL for no such phase.
    const char *avoidance_profile;
    /// The phase lasts this long at the low speed, and one step at the high. Defaults: 2 s, 0.2 and 20 m/s.
    float avoidance_seconds, avoidance_low_speed, avoidance_high_speed;

    float core_color[4]; ///< Linear RGBA of SUNDER_CORE; the colour of bone by default.

    /// What is not listed here is judged by its names, its cloth, the two lists below, its shape and its
    /// colours.
    const sunder_covering *coverings;
    uint32_t covering_count;
    /// The render materials that are metal, and those that are blended or alpha-tested. An asset's `settings`
    /// do not keep these two lists.
    const uint32_t *metal_materials;
    uint32_t metal_material_count;
    const uint32_t *see_through_materials;
    uint32_t see_through_material_count;
    /// A sunder_interior_kind. For a machine, those of the two colours that are at their defaults turn grey.
    uint32_t interior;
    /// The name of one of your materials that SUNDER_INTERIOR is to look like, or NULL for Sunder's own look.
    const char *interior_material;

    bool jointed; ///< As in a rule, for each bone that `rules` does not list.

    /// The base colour of each render material, which tells painted clothes from skin. A material past the
    /// end has only its meshes' vertex colours. An asset's `settings` keep neither this list nor the next.
    const sunder_albedo *albedos;
    /// The metalness map of each render material, which tells painted armour. As in glTF, metalness is the
    /// blue of `pixels`, not sRGB, times that of `color`. An entry without pixels tells nothing.
    const sunder_albedo *metalness_maps;
    uint32_t albedo_count, metalness_map_count;
} sunder_character_asset_desc;

/// Returns the default options, which are given beside each field. Set `leader` before baking.
SUNDER_API sunder_character_asset_desc sunder_character_asset_desc_default(void);

/// Bakes an asset. It copies all that it needs from `desc`. The caller destroys it with
/// sunder_character_asset_destroy().
///
/// Fails with SUNDER_INVALID_ARGUMENT if an option is out of range, there is no skin, a level does not fit
/// the leader's skeleton, or a rule or a notify names a bone that is missing or cannot do what it asks.
SUNDER_API sunder_result sunder_character_asset_create(sunder_context *context,
                                                       const sunder_character_asset_desc *desc,
                                                       sunder_character_asset **asset);

/// Frees an asset, with its info and parts. Destroy its characters first. Does nothing for NULL.
SUNDER_API void sunder_character_asset_destroy(sunder_character_asset *asset);

/// Makes an exact copy with the allocator of `context`. The copy shares no memory with `asset`, opens the
/// same snapshots, and is the caller's to destroy.
SUNDER_API sunder_result sunder_character_asset_copy(sunder_context *context,
                                                     const sunder_character_asset *asset,
                                                     sunder_character_asset **copy);

/// What an asset holds. The asset owns all that this points to.
typedef struct sunder_character_asset_info {
    /// All levels, caps and limbs in one vertex buffer, with the skeleton, clips, cloth and physics asset.
    /// The tissue that Sunder adds has the render materials SUNDER_INTERIOR and SUNDER_CORE.
    const sunder_part *part;
    /// What sunder_character_get_ranges() refers to. In merge mode that part alone; in leader-pose mode the
    /// leader's mesh, and then a part for each level of each bone. All take the same bone matrices.
    const sunder_part *const *layers;
    uint32_t layer_count;
    uint32_t max_ranges; ///< The most ranges that a character can show.
    size_t limb_bytes;   ///< The most bytes that one of its limbs takes in a pool.
    /// As given, but without parts: `leader` is NULL, and all rules, automatic too, have only their counts.
    const sunder_character_asset_desc *settings;
} sunder_character_asset_info;

/// Returns the asset's info, which lives as long as the asset. Returns NULL for NULL.
SUNDER_API const sunder_character_asset_info *
sunder_character_asset_get_info(const sunder_character_asset *asset);

/// Returns the sunder_covering_kind of a render material, for a wound shader. A material that serves several
/// kinds is flesh if any of it is. Returns SUNDER_COVERING_FLESH for NULL, or a material that it lacks.
SUNDER_API uint32_t sunder_character_asset_get_covering(const sunder_character_asset *asset,
                                                        uint32_t render_material);

/// Returns how many seconds a limb that starts at `speed`, in m/s, keeps the avoidance profile. That is at
/// least `step_seconds`, or 0 if the asset has no such profile.
SUNDER_API double sunder_character_asset_avoidance_seconds(const sunder_character_asset *asset, double speed,
                                                           double step_seconds);

/// Returns the bytes that sunder_character_asset_save() writes.
SUNDER_API size_t sunder_character_asset_blob_size(const sunder_character_asset *asset);

/// Writes the asset to the caller's `blob`. Fails with SUNDER_INVALID_ARGUMENT if `capacity` is less than
/// sunder_character_asset_blob_size().
SUNDER_API sunder_result sunder_character_asset_save(sunder_context *context,
                                                     const sunder_character_asset *asset, void *blob,
                                                     size_t capacity);

/// Makes an asset from a saved blob, and keeps no pointer into the blob. The caller destroys the asset. Fails
/// with SUNDER_INVALID_DATA if the blob is damaged, newer or of another kind.
SUNDER_API sunder_result sunder_character_asset_load(sunder_context *context, const void *blob, size_t size,
                                                     sunder_character_asset **asset);

#endif
