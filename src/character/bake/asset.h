// The internals of a character asset.
//
// A site is a bone that can be damaged: one with a rule, or with skin of some size. A zone is the skin that
// comes off when a site is severed, less the zones below it. The first site has the zone that never comes
// off. A patch is a run of triangles that are shown or hidden together, and has its own vertices.
#pragma once

#include "character/bake/covering.h"
#include "character/bake/limb_rig.h"
#include "geometry/hull.h"
#include "merge/part.h"

#include <sunder/character_asset.h>

#define MAX_SITES 1024
#define MAX_LIMB_MODELS 255
// The sections that a cut may add: the interior and the core.
#define CUT_SECTIONS 2

// The convex hull of some skin, with its mass properties, in a bone's space.
typedef struct mass_hull {
    hull convex; // Without vertices if there is no skin.
    dvec3 centre;
    tensor unit_moments; // The second moments per kilogram, about the centre.
    double mass;
} mass_hull;

bool su_mass_hull_is_valid(const mass_hull *body);

// Builds a mass hull at a density of 1. It is empty if the points are out of range, as they are for a bone
// that is scaled to almost nothing.
sunder_result su_build_mass_hull(hull_builder *builder, const dvec3 *points, uint32_t count, mass_hull *body);
void su_code_mass_hull(codec *stream, mass_hull *body);

// Sites are in depth-first order.
typedef struct bone_site {
    uint32_t bone, parent;
    uint32_t end;  // Its descendants are the sites after it, up to this index.
    uint32_t zone; // The nearest site at or above it that severs, or 0.
    uint32_t rule; // Or NONE.
    uint32_t level_count;
    uint32_t first_model; // The first of its rule's limbs in `models`.
    mass_hull body;
    dvec3 stump, stump_direction; // In the space of the parent's bone.
    bool is_trunk; // The body branches at it or below it. This is found when the asset is finished.
} bone_site;

// A severed limb that an artist made.
typedef struct limb_model {
    const char *tag;
    uint32_t level_count;
    mass_hull body;
} limb_model;

typedef enum patch_kind {
    PATCH_SKIN,
    PATCH_PROP,  // Cloth or a rigid attachment. It also stays on an artist's limb.
    PATCH_STUMP, // Closes the cut above its zone, on the body's side.
    PATCH_CAP,   // Closes the same cut on the limb's side.
    PATCH_MODEL, // Of an artist's limb.
    PATCH_KINDS
} patch_kind;

// The `model` of a stump's or a cap's patch. Assets of version 1 have only the first.
enum {
    CAP_ANY,
    CAP_CLEAN,
    CAP_TORN
};

// When a triangle is shown.
typedef struct patch_condition {
    uint16_t zone;
    uint16_t owner;             // The site that must be at `level`, or ANY_LEVEL.
    uint8_t level, kind, model; // `kind` is a patch_kind, and `model` counts the site's limbs.
    uint8_t later_levels;       // How many of the levels after `level` show it too.
} patch_condition;

#define ANY_LEVEL UINT16_MAX

typedef struct patch {
    patch_condition when;
    uint32_t section;
    uint32_t first_index, index_count, first_vertex, vertex_count;
    uint32_t layer, first_in_layer; // Its layer, and its first index there.
    uint32_t next_skin;             // The next patch whose kind is skin or a prop. It is not stored.
    uint8_t covering;               // A sunder_covering_kind.
    uint32_t last_level; // The last of the patches from here on that have its owner, and rising levels.
    uint32_t last_alike; // The last of those from here on that a whole character shows with it, in one range.
} patch;

// The mass of a site and those below it, and how far their skin reaches at rest.
typedef struct subtree_extent {
    dvec3 lowest;
    double top, mass;
} subtree_extent;

#define EMPTY_EXTENT ((subtree_extent){{0, DBL_MAX, 0}, -DBL_MAX, 0})

typedef struct figure_leg {
    uint32_t site;
    subtree_extent whole;
} figure_leg;

#define MAX_LEGS 16

struct sunder_character_asset {
    arena memory;
    sunder_character_asset_info info;
    sunder_character_asset_desc settings; // Its notifies are in order of time.
    sunder_part *part;
    ARRAY(sunder_part *) layers; // Empty in merge mode.
    ARRAY(bone_site) sites;
    ARRAY(limb_model) models;
    ARRAY(patch) patches; // By section.
    uint32_t *bone_sites; // For each bone, the nearest site at or above it in the body's segmentation.
    // For each vertex, a number below the vertex count. Equal numbers mean one position in every pose.
    uint32_t *welds;
    uint64_t hash;
    figure_leg legs[MAX_LEGS];
    uint32_t leg_count;
    double trunk_mass;
};

// Whether the site `lower` is `upper` or one of its descendants.
static inline bool site_is_in_subtree(const sunder_character_asset *asset, uint32_t lower, uint32_t upper)
{
    return lower >= upper && lower < asset->sites.items[upper].end;
}

static inline bool site_can_sever(const sunder_character_asset *asset, uint32_t index)
{
    return index && asset->sites.items[index].zone == index;
}

static inline uint32_t parent_zone(const sunder_character_asset *asset, uint32_t index)
{
    return asset->sites.items[asset->sites.items[index].parent].zone;
}

// Whether what comes off at a site stays jointed.
static inline bool is_site_jointed(const sunder_character_asset *asset, uint32_t index)
{
    uint32_t rule = asset->sites.items[index].rule;
    return rule == NONE ? asset->settings.jointed : asset->settings.rules[rule].jointed;
}

static inline const char *site_name(const sunder_character_asset *asset, uint32_t index)
{
    return asset->part->skeleton->info.bones[asset->sites.items[index].bone].name;
}

// Finds a bone's site. Fails with the cause unless the bone has that damage level.
sunder_result su_find_damageable_site(sunder_context *context, const sunder_character_asset *asset,
                                      const char *bone, uint32_t level, uint32_t *index);
// Finds a bone's site. Fails with the cause unless the bone can sever.
sunder_result su_find_severable_site(sunder_context *context, const sunder_character_asset *asset,
                                     const char *bone, uint32_t *index);
// Finds the site that a notify acts on, by whichever of those two fits the notify's kind.
sunder_result su_find_notify_site(sunder_context *context, const sunder_character_asset *asset,
                                  const sunder_notify *notify, uint32_t *index);
// Codes a sunder_covering_kind for each of `count` vertices.
void su_code_coverings(codec *stream, uint8_t *coverings, uint32_t count);
// The tag of a hit that has none.
#define HIT_TAG "bullet"
// Whether a kick with this tag, which may be NULL, tears its limb off.
bool su_tag_tears(const char *tag);
void su_code_kick(codec *stream, sunder_kick *kick);
sunder_result su_check_kick(sunder_context *context, const sunder_kick *kick);

// Adds what a site has left of its skin to an extent.
void su_add_site_to_extent(const sunder_character_asset *asset, uint32_t site, const mass_hull *body,
                           subtree_extent *extent);
// Sets `legs`, `leg_count`, `trunk_mass` and each site's `is_trunk`.
void su_find_legs(sunder_character_asset *asset);

// Ends a bake or a load with this `result`. Checks the settings and notifies, fills in the info and sets
// `output`. On any failure it destroys the asset.
sunder_result su_finish_character_asset(sunder_context *context, sunder_result result,
                                        sunder_character_asset *asset, sunder_character_asset **output);

// What a limb that comes off this part takes of a pool. It must cover all that su_allocate_in_limb() takes.
size_t su_limb_bytes(const sunder_part *like, limb_size size);
// The size of a limb that has all of an asset's cloth, and is jointed if any of the asset's limbs is.
limb_size su_largest_limb_size(const sunder_character_asset *asset, size_t vertices, size_t indices,
                               size_t shapes);
