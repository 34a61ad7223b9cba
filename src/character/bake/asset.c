// A character asset's life, and the questions that it answers.
#include "character/bake/asset.h"

#include "base/random.h"

#include <sunder/carving.h>

sunder_character_asset_desc sunder_character_asset_desc_default(void)
{
    return (sunder_character_asset_desc){.automatic = true,
                                         .damage_levels = true,
                                         .dismemberment = true,
                                         .interior_color = {0.3f, 0.012f, 0.012f, 1},
                                         .limb_profile = "limb",
                                         .avoidance_profile = "avoiding",
                                         .avoidance_seconds = 2,
                                         .avoidance_low_speed = 0.2f,
                                         .avoidance_high_speed = 20,
                                         .core_color = {0.7f, 0.6f, 0.45f, 1}};
}

// `index` is NONE if the bone is no site.
static sunder_result find_site(sunder_context *context, const sunder_character_asset *self, const char *name,
                               uint32_t *index)
{
    uint32_t bone;
    TRY(su_find_bone(context, self->part->skeleton, name, &bone));
    *index = self->sites.items[self->bone_sites[bone]].bone == bone ? self->bone_sites[bone] : NONE;
    return SUNDER_OK;
}

// Names the nearest bone that can, for a message.
static sunder_result refuse(sunder_context *context, const sunder_character_asset *self, const char *bone,
                            bool cut)
{
    const char *nearest = NULL;
    for (uint32_t i = 0; i < self->sites.count; i++)
        if ((cut ? severs(self, i) : self->sites.items[i].level_count > 1) &&
            (!nearest ||
             sunder_name_distance(bone, site_name(self, i)) < sunder_name_distance(bone, nearest)))
            nearest = site_name(self, i);
    return FAIL(context, SUNDER_INVALID_ARGUMENT, "bone \"%s\" %s; %s%.200s%s", bone,
                cut ? "does not sever" : "has no damage levels", nearest ? "\"" : "none",
                nearest ? nearest : "",
                !nearest ? (cut ? " does" : " has")
                : cut    ? "\" does"
                         : "\" has");
}

sunder_result su_find_levels(sunder_context *context, const sunder_character_asset *self, const char *bone,
                             uint32_t level, uint32_t *index)
{
    TRY(find_site(context, self, bone, index));
    REQUIRE(context, self->settings.damage_levels, "damage levels are switched off for this character");
    if (*index == NONE || self->sites.items[*index].level_count < 2)
        return refuse(context, self, bone, false);
    REQUIRE(context, level < self->sites.items[*index].level_count,
            "bone \"%s\" has the levels 0 to %u, and no %u", bone, self->sites.items[*index].level_count - 1,
            level);
    return SUNDER_OK;
}

sunder_result su_find_cut(sunder_context *context, const sunder_character_asset *self, const char *bone,
                          uint32_t *index)
{
    TRY(find_site(context, self, bone, index));
    REQUIRE(context, self->settings.dismemberment, "dismemberment is switched off for this character");
    return *index != NONE && severs(self, *index) ? SUNDER_OK : refuse(context, self, bone, true);
}

sunder_result su_check_kick(sunder_context *context, const sunder_kick *kick)
{
    REQUIRE(context, is_in_range(to_dvec3(kick->linear)) && is_in_range(to_dvec3(kick->angular)),
            "the kick is not finite");
    REQUIRE(context, kick->space <= SUNDER_SPACE_BONE, "the kick's space is %u, which is not a sunder_space",
            kick->space);
    return SUNDER_OK;
}

// One for a feature that is off is kept, and never fires.
static sunder_result check_notify(sunder_context *context, const sunder_character_asset *self,
                                  const sunder_notify *notify)
{
    uint32_t index;
    REQUIRE(context, notify->kind <= SUNDER_NOTIFY_SEVER && (notify->time == 0 || is_positive(notify->time)),
            "its kind is unknown, or its time is negative or not finite");
    TRY(su_check_kick(context, &notify->kick));
    if (!(notify->kind == SUNDER_NOTIFY_SEVER ? self->settings.dismemberment : self->settings.damage_levels))
        return SUNDER_OK;
    return notify->kind == SUNDER_NOTIFY_SEVER
               ? su_find_cut(context, self, notify->bone, &index)
               : su_find_levels(context, self, notify->bone, notify->level, &index);
}

static sunder_result check_settings(sunder_context *context, const sunder_character_asset *self)
{
    const sunder_character_asset_desc *own = &self->settings;
    REQUIRE(context,
            own->avoidance_seconds >= 0 && own->avoidance_seconds <= 3600 && own->avoidance_low_speed >= 0 &&
                is_positive((double)own->avoidance_high_speed - own->avoidance_low_speed),
            "avoidance_seconds must be from 0 to 3600, and the avoidance speeds must rise from 0 or more");
    for (int i = 0; i < 4; i++)
        REQUIRE(context,
                own->interior_color[i] >= 0 && own->interior_color[i] <= 1 && own->core_color[i] >= 0 &&
                    own->core_color[i] <= 1,
                "interior_color and core_color must be from 0 to 1");
    for (const sunder_notify *at = own->notifies; at < own->notifies + own->notify_count; at++)
        if (check_notify(context, self, at) != SUNDER_OK)
            return FAIL(context, SUNDER_INVALID_ARGUMENT, "the notify at %g s of \"%s\": %s", at->time,
                        at->clip, sunder_error_message(context));
    return SUNDER_OK;
}

// An upper bound: each bone counts at its largest level, and an artist's limbs all count.
static size_t largest_limb(const sunder_character_asset *self, uint32_t cut)
{
    size_t vertices = 0, indices = 0;
    for (uint32_t owner = 0; owner <= self->sites.count; owner++) {
        size_t sums[SUNDER_MAX_LEVELS][2] = {{0}}, most[2] = {0};
        for (const patch *at = self->patches.items;
             (owner == self->sites.count || self->sites.items[owner].level_count > 1) &&
             at < END_OF(self->patches);
             at++) {
            if (min_u32(at->when.owner, self->sites.count) != owner || !is_below(self, at->when.zone, cut))
                continue;
            size_t *sum = sums[owner < self->sites.count ? at->when.level : 0];
            most[0] = (sum[0] += at->vertex_count) > most[0] ? sum[0] : most[0];
            most[1] = (sum[1] += at->index_count) > most[1] ? sum[1] : most[1];
        }
        vertices += most[0];
        indices += most[1];
    }
    return su_limb_bytes(self->part,
                         (limb_size){vertices, indices, self->sites.items[cut].end - cut, SUNDER_MAX_WOUNDS});
}

static void describe(sunder_character_asset *self)
{
    self->info = (sunder_character_asset_info){
        self->part,
        (const sunder_part *const *)(self->layers.count ? self->layers.items : &self->part),
        max_u32(self->layers.count, 1),
        self->patches.count + 2, // A cut may add the interior and the core.
        0,
        &self->settings};
    self->hash = self->part->skeleton->hash;
    for (uint32_t i = 0; i < self->sites.count; i++) {
        const bone_site *own = &self->sites.items[i];
        size_t bytes = severs(self, i) && !zone_above(self, i) ? largest_limb(self, i) : 0;
        self->info.limb_bytes = bytes > self->info.limb_bytes ? bytes : self->info.limb_bytes;
        self->hash = mix_bits(mix_bits(self->hash ^ pair_key(own->bone, own->zone)) ^
                              pair_key(own->end, own->level_count));
    }
}

sunder_result su_deliver_character_asset(sunder_context *context, sunder_result result,
                                         sunder_character_asset *made, sunder_character_asset **asset)
{
    result = result == SUNDER_OK ? check_settings(context, made) : result;
    if (result == SUNDER_OK)
        describe(*asset = made);
    else
        sunder_character_asset_destroy(made);
    return end_call(context, result);
}

void sunder_character_asset_destroy(sunder_character_asset *asset)
{
    if (!asset)
        return;
    for (uint32_t i = 0; i < asset->layers.count; i++)
        sunder_part_destroy(asset->layers.items[i]);
    sunder_part_destroy(asset->part);
    su_release(&asset->memory);
}

const sunder_character_asset_info *sunder_character_asset_get_info(const sunder_character_asset *asset)
{
    return asset ? &asset->info : NULL;
}

double sunder_character_asset_avoidance_seconds(const sunder_character_asset *asset, double speed,
                                                double step_seconds)
{
    if (!asset || !asset->settings.avoidance_profile)
        return 0;
    const sunder_character_asset_desc *own = &asset->settings;
    double slowness = clamp((own->avoidance_high_speed - speed) /
                                ((double)own->avoidance_high_speed - own->avoidance_low_speed),
                            0, 1);
    return step_seconds + slowness * maximum(own->avoidance_seconds - step_seconds, 0);
}
