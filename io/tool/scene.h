// Reads scene files.
#pragma once

#include <sunder/io.h>

/// The models, placements and timed actions of a JSON file, whose keys docs/scenes.md gives. The getters
/// return memory that the scene owns, and NULL past the end of a list.
typedef struct sunder_scene sunder_scene;

/// Reads only the scene file, and none of its models. Fails with SUNDER_INVALID_DATA, naming the line or key.
sunder_result sunder_scene_load(sunder_context *context, const char *path, sunder_scene **scene);
void sunder_scene_destroy(sunder_scene *scene);

typedef struct sunder_scene_model {
    const char *name, *path;
    sunder_config *config; ///< How to fracture the model, unless it is baked.
    double safety_factor;
    uint32_t impact_chunks, impact_depth; ///< These four are as in sunder_asset_desc.
    float impact_size, impact_roughness;
} sunder_scene_model;

typedef struct sunder_placement {
    uint32_t model;
    sunder_transform transform;
    bool anchored;
    uint32_t group; ///< The first of the placements that this one is bonded with.
} sunder_placement;

typedef struct sunder_scene_character {
    const char *name, *reference; ///< `reference` is for sunder_wardrobe_part().
    const char *clip, *config;    ///< Either may be NULL.
    sunder_transform transform;
    sunder_dvec3 velocity;
    bool falls; ///< It becomes a ragdoll when it can no longer stand.
} sunder_scene_character;

typedef struct sunder_scene_surface {
    const sunder_surface_desc *desc; ///< Without meshes.
    const char *path;                ///< The model that the surface lies on, or NULL.
    bool is_placed;                  ///< If false, a field goes on the ground, under the middle of the scene.
} sunder_scene_surface;

typedef enum sunder_action_kind {
    SUNDER_ACTION_BLAST = 0, ///< At `point`, with `radius`, and a `speed` that is negative if none was given.
    SUNDER_ACTION_SHOOT = 1, ///< A ball from `point`, with `direction` as its velocity, `radius` and `mass`.
    /// A plane through `point` with the normal `direction`, limited to `radius` if that is above 0.
    SUNDER_ACTION_CUT = 2,
    /// A blade in such a plane, with `sweep`, and a parting `speed` that is negative if none was given.
    SUNDER_ACTION_SLICE = 3,
    SUNDER_ACTION_RAGDOLL = 4, ///< The kinds from here to SUNDER_ACTION_WOUND act on `character`.
    SUNDER_ACTION_SEVER = 5,   ///< `bone`, with `direction` as its kick.
    SUNDER_ACTION_DEGRADE = 6,
    SUNDER_ACTION_SET_LEVEL = 7,
    /// A ray from `point` that reaches as far as `direction`, and takes `amount` of health.
    SUNDER_ACTION_HIT = 8,
    /// A wound of `radius` where such a ray hits, or a slash if there is a `sweep`.
    SUNDER_ACTION_WOUND = 9,
    SUNDER_ACTION_BULLET = 10,   ///< A `round` from `point` that flies as far as `direction`.
    SUNDER_ACTION_EXPLOSION = 11 ///< At `point`, with `mass` as its charge.
} sunder_action_kind;

typedef struct sunder_action {
    double time;
    uint32_t kind; ///< A sunder_action_kind.
    sunder_dvec3 point, direction;
    double radius, speed, mass;
    uint32_t character, level;
    const char *bone, *tag;
    double amount;
    sunder_dvec3 sweep;
    bool carves;       ///< As in sunder_wound.
    const char *round; ///< For sunder_shot_preset().
} sunder_action;

static inline bool sunder_action_is_for_character(const sunder_action *action)
{
    return action->kind >= SUNDER_ACTION_RAGDOLL && action->kind <= SUNDER_ACTION_WOUND;
}

typedef struct sunder_scene_info {
    double seconds;  ///< 0 if the file gives none.
    bool has_ground; ///< If false, the ground goes at the scene's lowest point.
    double ground;
    double snowfall; ///< In metres a second.
} sunder_scene_info;

const sunder_scene_info *sunder_scene_get_info(const sunder_scene *scene);
const sunder_scene_model *sunder_scene_get_model(const sunder_scene *scene, uint32_t index);
const sunder_scene_character *sunder_scene_get_character(const sunder_scene *scene, uint32_t index);
const sunder_scene_surface *sunder_scene_get_surface(const sunder_scene *scene, uint32_t index);
const sunder_placement *sunder_scene_get_placement(const sunder_scene *scene, uint32_t index);
const sunder_action *sunder_scene_get_action(const sunder_scene *scene, uint32_t index);
