// The state of a live character, and the steps that change it.
//
// Nothing in src/character knows a world. The steps here take what they need as arguments and return what
// happened. The public calls that a world must see, such as sunder_character_sever(), are in
// src/world/characters, where they run these steps and pass the results on to the character's world, if any.
#pragma once

#include "base/random.h"
#include "character/bake/layer_probe.h"
#include "character/bake/stump.h"
#include "character/bake/vertices.h"
#include "character/runtime/cut_mesh.h"
#include "character/runtime/limb.h"

// The bits of a site's `pending_events`.
enum {
    LEVEL_EVENT = 1,
    SEVER_EVENT = 2
};

// Refers to the limb of a pending event. The serial tells whether the limb has been released since.
typedef struct limb_handle {
    const sunder_limb *limb;
    uint64_t serial;
} limb_handle;

typedef struct site_state {
    float health;
    uint8_t level, pending_events;
    bool gone;        // It was severed or cut off, or hung on a site that was.
    bool is_torn;     // It was severed by a blast or a bullet.
    limb_handle limb; // The limb of its pending SEVER_EVENT.
} site_state;

// A pending SUNDER_CHARACTER_CUT_OFF event.
typedef struct cut_off_event {
    sunder_character_event event;
    limb_handle limb;
} cut_off_event;

// A wound that a shader draws, skinned like one vertex. In wound space its shape is roughly the unit ball.
typedef struct shader_wound {
    affine to_mesh; // From wound space to the mesh's bind space.
    affine to_core; // From wound space to one where the limb's core is the unit ball, with its length on X.
    uint16_t joints[SUNDER_MAX_INFLUENCES];
    float weights[SUNDER_MAX_INFLUENCES];
    uint32_t site;
    float sharpness; // From 0 for an ellipsoid to 1 for a slash.
    wound_layers layers;
} shader_wound;

typedef struct wound_list {
    shader_wound items[SUNDER_MAX_WOUNDS];
    uint32_t count;
} wound_list;

// What blades and wounds have done to a character.
typedef struct cut_state {
    cut_mesh *mesh; // NULL until the mesh is cut.
    wound_list wounds;
    ARRAY(cut_off_event) events;
    sunder_matrix *palette; // Scratch, so that later hits need not allocate.
} cut_state;

struct sunder_character {
    arena memory;
    sunder_character_info info;
    sunder_character_desc desc;
    const sunder_character_asset *asset; // NULL until the character is initialised.
    random_stream rng;
    site_state *sites;

    sunder_matrix *matrices, *previous_matrices;
    float *morph_weights;
    transform previous_transform;
    dvec3 origin;        // The sum of the shifts of the origin that it has been through.
    double pose_seconds; // The time from the previous pose to the present one.

    sunder_limb_pool *own_pool; // NULL until a limb needs it, if the desc has none.
    cut_state *cuts;            // NULL until the first slice or wound, or until it joins a world.
    bool has_fall_event;        // A SUNDER_CHARACTER_CANNOT_STAND is pending.
    uint32_t shape_version;     // Changes when skin is removed or comes back.
    void *owner;                // For whatever holds the character, or NULL. This module never reads it.
};

static inline bool level_matches(const sunder_character *character, patch_condition when)
{
    return when.owner == ANY_LEVEL ||
           (uint8_t)(character->sites[when.owner].level - when.level) <= when.later_levels;
}

// NULL unless the character has been cut.
static inline cut_mesh *cut_mesh_of(const sunder_character *character)
{
    return character && character->cuts ? character->cuts->mesh : NULL;
}

static inline uint32_t count_listed_wounds(const sunder_character *character)
{
    return character && character->cuts ? character->cuts->wounds.count : 0;
}

// The mass hull of what is left of a site.
static inline const mass_hull *site_hull(const sunder_character *character, uint32_t site)
{
    return cut_mesh_of(character) ? &cut_mesh_of(character)->hulls[site]
                                  : &character->asset->sites.items[site].body;
}

// Whether a patch of a cap fits the way in which its zone was severed.
static inline bool cap_style_matches(const sunder_character *character, patch_condition when)
{
    return when.model == CAP_ANY || (when.model == CAP_TORN) == character->sites[when.zone].is_torn;
}

// Whether a patch is part of the character as it is now, stumps included.
static inline bool is_patch_attached(const sunder_character *character, patch_condition when)
{
    bool gone = character->sites[when.zone].gone;
    if (when.kind <= PATCH_PROP)
        return !gone & level_matches(character, when);
    return when.kind == PATCH_STUMP && gone && cap_style_matches(character, when) &&
           !character->sites[parent_zone(character->asset, when.zone)].gone && level_matches(character, when);
}

// The map from the space of a site's bone to model space, in the last pose.
static inline affine site_to_model(const sunder_character *character, uint32_t site)
{
    return affine_from_matrix(&character->matrices[character->asset->sites.items[site].bone]);
}

// A bone's frame in world space: the rigid part of its matrix, under the model's transform.
static inline transform bone_world_frame(const transform *model, const sunder_matrix *bone)
{
    transform frame = rigid_part_of_matrix(bone);
    return transform_mul(model, &frame);
}

// The health that a site starts with; 0 if it has no rule.
static inline float full_health(const sunder_character_asset *asset, uint32_t site)
{
    uint32_t rule = asset->sites.items[site].rule;
    return rule == NONE ? 0 : asset->settings.rules[rule].health;
}

static inline bool is_site_state_valid(const sunder_character_asset *asset, uint32_t site,
                                       const site_state *state)
{
    return state->level < asset->sites.items[site].level_count && state->health >= 0 &&
           state->health <= full_health(asset, site);
}

// character.c

// Fails if the character is NULL or not initialised.
sunder_result su_check_character(sunder_context *context, const sunder_character *character);
// Makes the character whole again, and drops its pending events.
void su_reset_character(sunder_character *character, uint64_t seed);
void su_destroy_character(sunder_character *character);
// Replaces the cut mesh, and takes over the caller's reference. NULL goes back to the asset's mesh.
void su_set_cut_mesh(sunder_character *character, cut_mesh *mesh);
// Gives a character that has no limb pool and no owner a pool of its own. Without a context it does nothing.
sunder_result su_reserve_limb_pool(sunder_context *context, sunder_character *character);
// Allocates `cuts`, unless the character has it already.
sunder_result su_reserve_cut_state(sunder_character *character);
// The site on exactly this bone, or NONE. Accepts any character and any number.
uint32_t su_find_site_on_bone(const sunder_character *character, uint32_t bone);
// The velocity of a bone's origin in world space, from the last two poses.
spatial_vector su_bone_velocity(const sunder_character *character, uint32_t bone);

// damage.c

// Changes a site's damage level, and queues the event. A cut mesh stays as it is.
void su_set_level(sunder_character *character, uint32_t site, uint32_t level);
// Chooses the level that degrading a site leads to, which may be its present one. May draw a random number.
uint32_t su_choose_next_level(sunder_character *character, uint32_t site);
// The site that a ray or a point hits, or NONE.
uint32_t su_find_hit_site(const sunder_character *character, const sunder_hit *hit);
// Takes health from a site with a rule. Returns the level that this calls for, and leaves that to be set.
uint32_t su_reduce_health(sunder_character *character, uint32_t site, float amount);
// Marks a site and all sites below it as gone, and removes their shader wounds.
void su_mark_site_gone(sunder_character *character, uint32_t site);

// bones.c

// Writes the bone that leads to a site's joint, and the site's own if it has no children. Returns how many.
uint32_t su_get_site_bones(const sunder_character_asset *asset, const sunder_matrix *matrices, uint32_t index,
                           bone_segment bones[2]);

// drawing.c

// Makes each lost bone follow the one that holds its stump, as at rest. Does nothing if lost bones shrink
// instead.
void su_pin_lost_bones(const sunder_character *character, sunder_matrix *matrices);

// events.c

// Finds where a site that severs has its stump in the last pose, in world space.
void su_locate_stump(const sunder_character *character, uint32_t site, dvec3 *position,
                     sunder_vec3 *direction);
// Removes up to `capacity` pending events, writes them out, and returns how many.
uint32_t su_take_character_events(sunder_character *character, sunder_character_event *events,
                                  uint32_t capacity);
// Drops all pending events, and releases those of their limbs that are in the character's own pool.
void su_drop_character_events(sunder_character *character);
// Takes the limbs of this pool out of the pending events. With `release` it also releases those limbs.
void su_clear_event_limbs(sunder_character *character, const sunder_limb_pool *pool, bool release);

// notifies.c

// All notifies of an asset, once for each pass of a playback through its clip, in playing order.
typedef struct notify_timeline {
    const sunder_character_asset_desc *settings;
    const sunder_playback *playback;
    double duration, first_pass;
    uint64_t length;
} notify_timeline;

// Checks a caller's playback. The timeline points to it.
sunder_result su_make_notify_timeline(sunder_context *context, const sunder_character_asset *asset,
                                      const sunder_playback *playback, notify_timeline *timeline);
// The notify at an index below the timeline's length, or NULL if the playback does not pass it.
const sunder_notify *su_get_passed_notify(const notify_timeline *timeline, uint64_t index);

// baked_limb.c: the limb that an uncut character loses, made of the patches that the bake prepared.

typedef struct baked_limb {
    uint32_t site;
    uint32_t model; // Which of the site's artist-made limbs stands in for its skin, or NONE.
    limb_size size;
} baked_limb;

// Measures the limb of an attached site. Choosing its model may draw a random number. `tag` may be NULL.
baked_limb su_plan_baked_limb(sunder_character *character, uint32_t site, const char *tag);
// Builds the limb in the last pose, without a velocity. Does not allocate.
void su_build_baked_limb(const sunder_character *character, const baked_limb *plan, cloth_pose cloth,
                         limb_slot *slot);

// shader_wounds.c

// A limb's core is an ellipsoid along its bone. These are its length and width, as multiples of the length
// and the least width of the site's mass hull.
#define CORE_LENGTH 2.0
#define CORE_WIDTH 0.28

// The direction from a site's joint to its centre of mass, in its bone's space.
static inline dvec3 hull_bone_axis(const mass_hull *body)
{
    return normalize_or(body->centre, unit_axis(1));
}

// The map from model space to one where a limb's core is the unit ball.
affine su_model_to_core(posed_hull limb);
// Sets a wound's maps and weights, so that it moves with a vertex which is now at `posed`. `to_model` leads
// from wound space to model space. Returns false if the skin there has collapsed.
bool su_bind_wound(const sunder_matrix *palette, const unpacked_vertex *vertex, dvec3 posed, posed_hull limb,
                   const affine *to_model, shader_wound *wound);

// For a point in wound space, a value that is below 1 inside the wound.
static inline double wound_distance(double sharpness, dvec3 point)
{
    return (1 - sharpness) * length(point) +
           sharpness * (sqrt(square(point.x) + square(point.z)) + fabs(point.y));
}

// The map from wound space to model space, for these bone matrices.
affine su_wound_to_model(const sunder_part *part, const shader_wound *wound, const sunder_matrix *bones);
// Adds a wound. If the list is full, the two wounds that are nearest to each other are merged.
void su_add_shader_wound(const sunder_part *part, wound_list *wounds, const shader_wound *added);
void su_code_shader_wound(codec *stream, const sunder_character_asset *asset, shader_wound *wound);

// hit_wounds.c

// A hit as it wounds, in world space.
typedef struct wounding_hit {
    dvec3 point, reach; // As in a sunder_hit.
    double severity;    // From 0 for a graze to 1, which gives the largest wound.
    double radius;      // In metres; or 0 to go by the severity.
} wounding_hit;

// Finds the wound that a hit on a site leaves, if any. `replaced` gets the index of the listed wound that it
// takes the place of, or NONE. The character must have its `cuts`, whose palette it changes.
bool su_find_hit_wound(sunder_character *character, uint32_t site, const wounding_hit *hit,
                       shader_wound *wound, uint32_t *replaced);

// snapshot.c

// A snapshot that has been read and checked, but not applied. It still points into the snapshot's bytes.
typedef struct saved_character {
    cut_state cuts;
    uint64_t rng_state;
    codec sites; // Positioned at the sites' states.
} saved_character;

// Zero `saved` first, and release it afterwards, even after a failure.
sunder_result su_read_character(sunder_context *context, sunder_character *character, const void *snapshot,
                                size_t size, saved_character *saved);
// Gives the character the saved state, and drops its pending events. Cannot fail.
void su_apply_saved_character(sunder_character *character, saved_character *saved);
void su_release_saved_character(saved_character *saved);
// Hashes the levels, health, cuts and wounds.
uint64_t su_hash_character(const sunder_character *character);
// Whether it differs from a new character in anything that the hash covers.
bool su_is_character_damaged(const sunder_character *character);
