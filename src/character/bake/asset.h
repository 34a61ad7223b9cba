// The inside of a character asset.
//
// A site is a bone that matters: one with a rule, or with skin of some size. A zone is the skin that comes
// off with a site that severs, less that of the zones below it; the first site has the zone that stays. A
// patch is a run of triangles that are shown or hidden together, with vertices of its own.
#ifndef SUNDER_CHARACTER_BAKE_ASSET_H
#define SUNDER_CHARACTER_BAKE_ASSET_H

#include "geometry/hull.h"
#include "merge/part.h"

#include <sunder/character_asset.h>

#define MAX_SITES 1024
#define MAX_LIMB_MODELS 255

// Some skin as a solid, in a bone's space.
typedef struct bulk {
    hull shell; // Without vertices if there is no skin.
    dvec3 centre;
    tensor spread; // The second moments of each kilogram, about the centre.
    double mass;
} bulk;

bool su_bulk_is_sound(const bulk *own);

// Its mass is left as its volume. It is empty if the points are too far out, as they are for a bone that is
// scaled to almost nothing.
sunder_result su_measure_bulk(hull_builder *builder, const dvec3 *points, uint32_t count, bulk *made);
void su_code_bulk(codec *stream, bulk *own);

typedef struct bone_site {
    uint32_t bone, parent;
    uint32_t end;  // The sites below it are those from the next up to this.
    uint32_t zone; // Itself if it severs.
    uint32_t rule; // Or NONE.
    uint32_t level_count;
    uint32_t first_model;
    bulk body;
    dvec3 stump, stump_direction; // In the space of the parent's bone.
} bone_site;

typedef struct limb_model {
    const char *tag;
    uint32_t level_count;
    bulk body;
} limb_model;

typedef enum patch_kind {
    PATCH_SKIN,
    PATCH_PROP,  // What hangs on the skin, and so also on an artist's limb.
    PATCH_STUMP, // These two close the cut above their zone: on the side that stays, and on the limb.
    PATCH_CAP,
    PATCH_MODEL, // Of an artist's limb.
    PATCH_KINDS
} patch_kind;

// When a triangle is shown.
typedef struct condition {
    uint16_t zone;
    uint16_t owner; // The site whose level it goes by, or ANY_LEVEL.
    uint8_t level, kind, model, unused;
} condition;

#define ANY_LEVEL UINT16_MAX

typedef struct patch {
    condition when;
    uint32_t section;
    uint32_t first_index, index_count, first_vertex, vertex_count;
    uint32_t layer, first_in_layer; // The latter is an index.
} patch;

struct sunder_character_asset {
    arena memory;
    sunder_character_asset_info info;
    sunder_character_asset_desc settings; // Its notifies are in order of time.
    sunder_part *part;
    ARRAY(sunder_part *) layers; // Empty in merge mode.
    ARRAY(bone_site) sites;
    ARRAY(limb_model) models;
    ARRAY(patch) patches; // By section.
    uint32_t *bone_sites; // For each bone, the nearest at or above it in the flesh.
    // For each vertex, a number below their count. Those that share one stay together in every pose.
    uint32_t *welds;
    uint64_t hash;
};

static inline bool is_below(const sunder_character_asset *self, uint32_t lower, uint32_t upper)
{
    return lower >= upper && lower < self->sites.items[upper].end;
}

static inline bool severs(const sunder_character_asset *self, uint32_t index)
{
    return index && self->sites.items[index].zone == index;
}

static inline uint32_t zone_above(const sunder_character_asset *self, uint32_t index)
{
    return self->sites.items[self->sites.items[index].parent].zone;
}

static inline const char *site_name(const sunder_character_asset *self, uint32_t index)
{
    return self->part->skeleton->info.bones[self->sites.items[index].bone].name;
}

// Each fails, with the cause, unless the bone can do that.
sunder_result su_find_levels(sunder_context *context, const sunder_character_asset *self, const char *bone,
                             uint32_t level, uint32_t *index);
sunder_result su_find_cut(sunder_context *context, const sunder_character_asset *self, const char *bone,
                          uint32_t *index);
void su_code_kick(codec *stream, sunder_kick *kick);
sunder_result su_check_kick(sunder_context *context, const sunder_kick *kick);

// Checks the settings and notifies, and fills in the info. Hands the asset to the caller if all is well, or
// else destroys it.
sunder_result su_deliver_character_asset(sunder_context *context, sunder_result result,
                                         sunder_character_asset *made, sunder_character_asset **asset);

typedef struct limb_size {
    size_t vertices, indices, shapes, wounds;
} limb_size;

// What a limb that comes off this part takes of a pool.
size_t su_limb_bytes(const sunder_part *like, limb_size size);

#endif
