// A character asset's defaults, validation, look-ups and destruction.
#include "character/bake/asset.h"

#include "base/name_words.h"
#include "base/random.h"
#include "merge/segmentation.h"

#include <sunder/carving.h>

sunder_bone_rule sunder_bone_rule_default(void)
{
    return (sunder_bone_rule){.health = 100};
}

sunder_character_asset_desc sunder_character_asset_desc_default(void)
{
    return (sunder_character_asset_desc){.automatic = true,
                                         .damage_levels = true,
                                         .dismemberment = true,
                                         .interior_color = {0.5f, 0.085f, 0.075f, 1},
                                         .limb_profile = "limb",
                                         .avoidance_profile = "avoiding",
                                         .avoidance_seconds = 2,
                                         .avoidance_low_speed = 0.2f,
                                         .avoidance_high_speed = 20,
                                         .core_color = {0.7f, 0.6f, 0.45f, 1}};
}

// Whether a bone that is no site stands for its site, as a twist bone or a control bone does.
static bool stands_for_site(const sunder_character_asset *asset, uint32_t bone)
{
    const sunder_skeleton_info *skeleton = &asset->part->skeleton->info;
    const uint32_t index = asset->bone_sites[bone];
    const bone_site *sites = asset->sites.items;
    dvec3 joint = load3(skeleton->rest_matrices[bone].columns[3]),
          from = load3(skeleton->rest_matrices[sites[index].bone].columns[3]);
    affine to_model = affine_from_matrix(&skeleton->rest_matrices[sites[index].bone]);
    bool lies_along =
        su_lies_along_limb(joint, from, lerp(from, affine_point(&to_model, sites[index].body.centre), 0.5));
    for (uint32_t child = index + 1; child < sites[index].end; child = sites[child].end)
        lies_along |=
            su_lies_along_limb(joint, from, load3(skeleton->rest_matrices[sites[child].bone].columns[3]));
    return lies_along || su_is_twist_name(skeleton->bones[bone].name);
}

// Finds the site that a bone's name means, or NONE.
static sunder_result find_site(sunder_context *context, const sunder_character_asset *asset, const char *name,
                               uint32_t *index)
{
    uint32_t bone;
    TRY(su_find_bone(context, asset->part->skeleton, name, &bone));
    *index = asset->sites.items[asset->bone_sites[bone]].bone == bone || stands_for_site(asset, bone)
                 ? asset->bone_sites[bone]
                 : NONE;
    return SUNDER_OK;
}

// Fails for a bone that cannot sever or has no levels, and suggests the most similar name that would do.
static sunder_result fail_with_nearest_bone(sunder_context *context, const sunder_character_asset *asset,
                                            const char *bone, bool severing)
{
    const char *nearest = NULL;
    for (uint32_t i = 0; i < asset->sites.count; i++)
        if ((severing ? site_can_sever(asset, i) : asset->sites.items[i].level_count > 1) &&
            (!nearest ||
             sunder_name_distance(bone, site_name(asset, i)) < sunder_name_distance(bone, nearest)))
            nearest = site_name(asset, i);
    const char *problem = severing ? "does not sever" : "has no damage levels",
               *verb = severing ? "does" : "has";
    REQUIRE(context, nearest, "bone \"%s\" %s; none %s", bone, problem, verb);
    return FAIL(context, SUNDER_INVALID_ARGUMENT, "bone \"%s\" %s; \"%.200s\" %s", bone, problem, nearest,
                verb);
}

sunder_result su_find_damageable_site(sunder_context *context, const sunder_character_asset *asset,
                                      const char *bone, uint32_t level, uint32_t *index)
{
    TRY(find_site(context, asset, bone, index));
    REQUIRE(context, asset->settings.damage_levels, "damage levels are switched off for this character");
    if (*index == NONE || asset->sites.items[*index].level_count < 2)
        return fail_with_nearest_bone(context, asset, bone, false);
    uint32_t last = asset->sites.items[*index].level_count - 1;
    REQUIRE(context, level <= last, "bone \"%s\" has the levels 0 to %u, and no %u", bone, last, level);
    return SUNDER_OK;
}

sunder_result su_find_severable_site(sunder_context *context, const sunder_character_asset *asset,
                                     const char *bone, uint32_t *index)
{
    TRY(find_site(context, asset, bone, index));
    REQUIRE(context, asset->settings.dismemberment, "dismemberment is switched off for this character");
    bool severs = *index != NONE && site_can_sever(asset, *index);
    return severs ? SUNDER_OK : fail_with_nearest_bone(context, asset, bone, true);
}

sunder_result su_find_notify_site(sunder_context *context, const sunder_character_asset *asset,
                                  const sunder_notify *notify, uint32_t *index)
{
    return notify->kind == SUNDER_NOTIFY_SEVER
               ? su_find_severable_site(context, asset, notify->bone, index)
               : su_find_damageable_site(context, asset, notify->bone, notify->level, index);
}

bool su_tag_tears(const char *tag)
{
    return tag &&
           su_has_listed_word(tag, (const char *[]){"blast", "bullet", "explosion", "tear", "torn", NULL});
}

sunder_result su_check_kick(sunder_context *context, const sunder_kick *kick)
{
    REQUIRE(context, is_in_range(to_dvec3(kick->linear)) && is_in_range(to_dvec3(kick->angular)),
            "the kick is not finite");
    REQUIRE(context, kick->space <= SUNDER_SPACE_BONE, "the kick's space is %u, which is not a sunder_space",
            kick->space);
    return SUNDER_OK;
}

// A notify for a feature that is switched off is accepted, and never fires.
static sunder_result check_notify(sunder_context *context, const sunder_character_asset *asset,
                                  const sunder_notify *notify)
{
    uint32_t index;
    REQUIRE(context, notify->kind <= SUNDER_NOTIFY_SEVER && (notify->time == 0 || is_positive(notify->time)),
            "its kind is unknown, or its time is negative or not finite");
    TRY(su_check_kick(context, &notify->kick));
    bool is_enabled =
        notify->kind == SUNDER_NOTIFY_SEVER ? asset->settings.dismemberment : asset->settings.damage_levels;
    return is_enabled ? su_find_notify_site(context, asset, notify, &index) : SUNDER_OK;
}

static sunder_result check_settings(sunder_context *context, const sunder_character_asset *asset)
{
    const sunder_character_asset_desc *settings = &asset->settings;
    REQUIRE(context,
            settings->avoidance_seconds >= 0 && settings->avoidance_seconds <= 3600 &&
                settings->avoidance_low_speed >= 0 &&
                is_positive((double)settings->avoidance_high_speed - settings->avoidance_low_speed),
            "avoidance_seconds must be from 0 to 3600, and the avoidance speeds must rise from 0 or more");
    for (int i = 0; i < 4; i++)
        REQUIRE(context,
                settings->interior_color[i] >= 0 && settings->interior_color[i] <= 1 &&
                    settings->core_color[i] >= 0 && settings->core_color[i] <= 1,
                "interior_color and core_color must be from 0 to 1");
    for (const sunder_notify *notify = settings->notifies;
         notify < settings->notifies + settings->notify_count; notify++)
        if (check_notify(context, asset, notify) != SUNDER_OK)
            return FAIL(context, SUNDER_INVALID_ARGUMENT, "the notify at %g s of \"%s\": %s", notify->time,
                        notify->clip, sunder_error_message(context));
    return SUNDER_OK;
}

size_t su_limb_bytes(const sunder_part *like, limb_size size)
{
    size_t bytes = align_limb_bytes(size.vertices * sizeof(sunder_vec3)) +
                   align_limb_bytes(size.vertices * sizeof(uint32_t)) + align_limb_bytes(size.vertices) +
                   align_limb_bytes(size.indices * sizeof(uint32_t)) +
                   align_limb_bytes(like->joints.count * sizeof(sunder_matrix)) +
                   align_limb_bytes((like->sections.count + CUT_SECTIONS) * sizeof(sunder_section)) +
                   CUT_SECTIONS * align_limb_bytes(sizeof "interior") +
                   align_limb_bytes(size.shapes * sizeof(sunder_bone_shape)) +
                   size.shapes * align_limb_bytes(HULL_VERTICES * sizeof(sunder_vec3)) +
                   size.wounds * sizeof(sunder_wound_shape);
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        if (like->attributes[which])
            bytes += align_limb_bytes(size.vertices * attribute_floats(which) * sizeof(float));
    for (uint32_t i = 0; i < like->sections.count; i++)
        bytes += align_limb_bytes(strlen(like->sections.items[i].render_material_name) + 1);
    limb_rig rig;
    su_size_limb_rig(&rig, like, size);
    return bytes + su_lay_out_limb_rig(&rig, NULL);
}

limb_size su_largest_limb_size(const sunder_character_asset *asset, size_t vertices, size_t indices,
                               size_t shapes)
{
    limb_size size = {vertices, indices, shapes, .wounds = SUNDER_MAX_WOUNDS};
    for (uint32_t i = 0; i < asset->sites.count; i++)
        size.is_jointed |= is_site_jointed(asset, i);
    for (uint32_t i = 0; size.is_jointed && i < asset->part->cloths.count; i++)
        size.bindings += asset->part->cloths.items[i].binding_count;
    return size;
}

// The most pool bytes that a site's limb can take: each bone at its largest level, and all artist's limbs.
static size_t limb_bytes_bound(const sunder_character_asset *asset, uint32_t cut)
{
    size_t vertices = 0, indices = 0;
    // The patches of one section and owner lie together.
    for (const patch *first = asset->patches.items, *at = first; first < END_OF(asset->patches); first = at) {
        size_t sums[SUNDER_MAX_LEVELS][2] = {{0}}, most[2] = {0}; // Of vertices and of indices.
        for (; at < END_OF(asset->patches) && at->when.owner == first->when.owner; at++) {
            if (!site_is_in_subtree(asset, at->when.zone, cut))
                continue;
            for (uint32_t i = 0; i <= at->when.later_levels; i++) {
                size_t *sum = sums[at->when.owner == ANY_LEVEL ? 0 : at->when.level + i];
                most[0] = (sum[0] += at->vertex_count) > most[0] ? sum[0] : most[0];
                most[1] = (sum[1] += at->index_count) > most[1] ? sum[1] : most[1];
            }
        }
        vertices += most[0];
        indices += most[1];
    }
    return su_limb_bytes(asset->part,
                         su_largest_limb_size(asset, vertices, indices, asset->sites.items[cut].end - cut));
}

static void link_patch_levels(sunder_character_asset *asset)
{
    for (uint32_t i = asset->patches.count; i-- > 0;) {
        patch *run = &asset->patches.items[i];
        bool goes_on = i + 1 < asset->patches.count && run[1].when.owner == run->when.owner &&
                       run[1].when.level >= run->when.level;
        run->last_level = goes_on ? run[1].last_level : i;
        bool is_alike = goes_on && run[1].when.level == run->when.level &&
                        run[1].when.later_levels >= run->when.later_levels &&
                        run[1].when.kind <= PATCH_PROP && run[1].section == run->section &&
                        run[1].layer == run->layer &&
                        run[1].first_in_layer == run->first_in_layer + run->index_count;
        run->last_alike = is_alike ? run[1].last_alike : i;
    }
}

static void fill_asset_info(sunder_character_asset *asset)
{
    link_patch_levels(asset);
    sunder_part *const *layers = asset->layers.count ? asset->layers.items : &asset->part;
    asset->info = (sunder_character_asset_info){
        asset->part, (const sunder_part *const *)layers, max_u32(asset->layers.count, 1),
        asset->patches.count + CUT_SECTIONS, .settings = &asset->settings};
    for (uint32_t i = asset->patches.count, next = i; i-- > 0;) {
        asset->patches.items[i].next_skin = next;
        next = asset->patches.items[i].when.kind <= PATCH_PROP ? i : next;
    }
    su_find_legs(asset);
    asset->hash = asset->part->skeleton->hash;
    for (uint32_t i = 0; i < asset->sites.count; i++) {
        const bone_site *site = &asset->sites.items[i];
        size_t bytes = site_can_sever(asset, i) && !parent_zone(asset, i) ? limb_bytes_bound(asset, i) : 0;
        asset->info.limb_bytes = bytes > asset->info.limb_bytes ? bytes : asset->info.limb_bytes;
        asset->hash = mix_bits(mix_bits(asset->hash ^ pair_key(site->bone, site->zone)) ^
                               pair_key(site->end, site->level_count));
    }
}

sunder_result su_finish_character_asset(sunder_context *context, sunder_result result,
                                        sunder_character_asset *asset, sunder_character_asset **output)
{
    result = result == SUNDER_OK ? check_settings(context, asset) : result;
    if (result == SUNDER_OK)
        fill_asset_info(*output = asset);
    else
        sunder_character_asset_destroy(asset);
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

uint32_t sunder_character_asset_get_covering(const sunder_character_asset *asset, uint32_t render_material)
{
    uint32_t indices[COVERING_KINDS] = {0}, most = SUNDER_COVERING_FLESH;
    for (uint32_t i = 0; asset && i < asset->patches.count; i++) {
        const patch *run = &asset->patches.items[i];
        if (asset->part->sections.items[run->section].render_material == render_material &&
            run->when.kind <= PATCH_PROP && !run->when.level)
            indices[solid_covering(run->covering)] += run->index_count;
    }
    for (uint32_t kind = 0; !indices[SUNDER_COVERING_FLESH] && kind < COVERING_KINDS; kind++)
        most = indices[kind] > indices[most] ? kind : most;
    return most;
}

double sunder_character_asset_avoidance_seconds(const sunder_character_asset *asset, double speed,
                                                double step_seconds)
{
    if (!asset || !asset->settings.avoidance_profile)
        return 0;
    const sunder_character_asset_desc *settings = &asset->settings;
    double slowness = clamp((settings->avoidance_high_speed - speed) /
                                ((double)settings->avoidance_high_speed - settings->avoidance_low_speed),
                            0, 1);
    return step_seconds + slowness * maximum(settings->avoidance_seconds - step_seconds, 0);
}
