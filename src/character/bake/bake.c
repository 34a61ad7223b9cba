// Bakes a character asset: checks the rules, runs the steps, and copies the settings.
#include "character/bake/baker.h"

#include "base/sort.h"

static sunder_result check_bone_rule(asset_baker *baker, const sunder_bone_rule *rule)
{
    sunder_context *context = baker->context;
    REQUIRE(context,
            rule->level_count <= SUNDER_MAX_LEVELS &&
                rule->generated_levels <= SUNDER_MAX_LEVELS - max_u32(rule->level_count, 1),
            "it has more than %d levels", SUNDER_MAX_LEVELS);
    REQUIRE(context, rule->mode <= SUNDER_LEVELS_AT_RANDOM && rule->limb_choice <= SUNDER_LIMB_BY_TAG,
            "its mode or limb_choice is unknown");
    REQUIRE(context, is_positive(rule->health), "its health is %g; it must be above 0", (double)rule->health);
    REQUIRE(context,
            (rule->levels || !rule->level_count) && (rule->limbs || !rule->limb_count) &&
                rule->limb_count <= MAX_LIMB_MODELS,
            "levels or limbs is NULL, or it has more than %d limbs", MAX_LIMB_MODELS);
    REQUIRE(context, rule->severs || !rule->limb_count, "it has limbs, but does not sever");
    for (uint32_t i = 0; i < rule->level_count; i++)
        REQUIRE(context, rule->levels[i], "level %u is NULL", i);
    for (uint32_t i = 0; i < rule->limb_count; i++) {
        REQUIRE(context,
                rule->limbs[i].levels && rule->limbs[i].level_count >= 1 &&
                    rule->limbs[i].level_count <= SUNDER_MAX_LEVELS,
                "limb %u needs from 1 to %d levels", i, SUNDER_MAX_LEVELS);
        for (uint32_t k = 0; k < rule->limbs[i].level_count; k++)
            REQUIRE(context, rule->limbs[i].levels[k] && rule->limbs[i].levels[k]->indices.count,
                    "limb %u has a level without triangles", i);
    }
    const sunder_skeleton *skeleton = baker->leader->skeleton;
    uint32_t bone = sunder_skeleton_find(skeleton, rule->bone);
    for (uint32_t i = 0; i < baker->rules.count; i++)
        REQUIRE(context,
                bone == NONE ? strcmp(baker->rules.items[i].bone, rule->bone) != 0
                             : sunder_skeleton_find(skeleton, baker->rules.items[i].bone) != bone,
                "it is listed twice");
    return SUNDER_OK;
}

// Checks and copies the rules, without the features that are switched off.
static sunder_result read_bone_rules(asset_baker *baker, const sunder_character_asset_desc *desc)
{
    REQUIRE(baker->context, (desc->rules || !desc->rule_count) && desc->rule_count < MAX_SITES,
            "rules is NULL, or there are %d or more", MAX_SITES);
    for (uint32_t i = 0; i < desc->rule_count; i++) {
        sunder_bone_rule rule = desc->rules[i];
        REQUIRE(baker->context, rule.bone, "rule %u has no bone", i);
        if (check_bone_rule(baker, &rule) != SUNDER_OK)
            return FAIL(baker->context, SUNDER_INVALID_ARGUMENT, "bone \"%s\": %s", rule.bone,
                        sunder_error_message(baker->context));
        rule.level_count = desc->damage_levels ? rule.level_count : min_u32(rule.level_count, 1);
        rule.generated_levels = desc->damage_levels ? rule.generated_levels : 0;
        rule.severs &= desc->dismemberment;
        rule.limb_count = rule.severs ? rule.limb_count : 0;
        TRY(PUSH(&baker->scratch, &baker->rules, rule));
    }
    return SUNDER_OK;
}

static sunder_result copy_optional_string(arena *memory, const char **text)
{
    return *text ? ALLOCATED(*text = su_copy_string(memory, *text)) : SUNDER_OK;
}

static sunder_result copy_sorted_notifies(asset_baker *baker)
{
    arena *memory = &baker->asset->memory;
    sunder_character_asset_desc *settings = &baker->asset->settings;
    sunder_notify *notifies;
    key_value *order;
    REQUIRE(baker->context, settings->notifies || !settings->notify_count, "notifies is NULL");
    TRY(ALLOCATE(memory, notifies, settings->notify_count));
    TRY(ALLOCATE(&baker->scratch, order, settings->notify_count));
    for (uint32_t i = 0; i < settings->notify_count; i++) {
        REQUIRE(baker->context, settings->notifies[i].clip && settings->notifies[i].bone,
                "notify %u has no clip or no bone", i);
        order[i] = (key_value){double_sort_key(settings->notifies[i].time), i};
    }
    TRY(su_sort(&baker->scratch, order, settings->notify_count));
    for (uint32_t i = 0; i < settings->notify_count; i++) {
        notifies[i] = settings->notifies[order[i].value];
        TRY(copy_optional_string(memory, &notifies[i].clip));
        TRY(copy_optional_string(memory, &notifies[i].bone));
        TRY(copy_optional_string(memory, &notifies[i].kick.tag));
    }
    settings->notifies = notifies;
    return SUNDER_OK;
}

static sunder_result copy_given_coverings(arena *memory, sunder_character_asset_desc *settings)
{
    settings->metal_materials = settings->see_through_materials = NULL;
    settings->metal_material_count = settings->see_through_material_count = 0;
    settings->albedos = settings->metalness_maps = NULL;
    settings->albedo_count = settings->metalness_map_count = 0;
    sunder_covering *coverings;
    TRY(ALLOCATE(memory, coverings, settings->covering_count));
    for (uint32_t i = 0; i < settings->covering_count; i++) {
        coverings[i] = settings->coverings[i];
        TRY(copy_optional_string(memory, &coverings[i].name));
    }
    settings->coverings = coverings;
    return SUNDER_OK;
}

static sunder_result copy_settings(asset_baker *baker)
{
    sunder_character_asset_desc *settings = &baker->asset->settings;
    sunder_bone_rule *rules =
        su_copy(&baker->asset->memory, baker->rules.items, baker->rules.count, sizeof *rules);
    TRY(ALLOCATED(settings->rules = rules));
    settings->rule_count = baker->rules.count;
    settings->leader = NULL;
    for (uint32_t i = 0; i < settings->rule_count; i++) {
        rules[i].levels = NULL;
        rules[i].limbs = NULL;
        TRY(copy_optional_string(&baker->asset->memory, &rules[i].bone));
    }
    TRY(copy_optional_string(&baker->asset->memory, &settings->limb_profile));
    TRY(copy_optional_string(&baker->asset->memory, &settings->avoidance_profile));
    TRY(copy_given_coverings(&baker->asset->memory, settings));
    TRY(copy_optional_string(&baker->asset->memory, &settings->interior_material));
    return copy_sorted_notifies(baker);
}

// Replaces the default colours, which are those of flesh.
static void use_machine_colors(sunder_character_asset_desc *settings)
{
    const sunder_character_asset_desc flesh = sunder_character_asset_desc_default();
    if (same_point(load3(settings->interior_color), load3(flesh.interior_color)))
        store3(settings->interior_color, (dvec3){0.13, 0.135, 0.15});
    if (same_point(load3(settings->core_color), load3(flesh.core_color)))
        store3(settings->core_color, (dvec3){0.72, 0.73, 0.76});
}

static sunder_result bake_character(asset_baker *baker, const sunder_character_asset_desc *desc)
{
    sunder_character_asset_desc *settings = &baker->asset->settings;
    *settings = *desc;
    REQUIRE(baker->context, (baker->leader = settings->leader) && settings->limb_profile,
            "leader or limb_profile is NULL");
    REQUIRE(baker->context, settings->combine <= SUNDER_COMBINE_LEADER_POSE,
            "combine is %u, which is not a sunder_combine_mode", settings->combine);
    REQUIRE(baker->context, settings->interior <= SUNDER_INTERIOR_MACHINE,
            "interior is %u, which is not a sunder_interior_kind", settings->interior);
    if (settings->interior == SUNDER_INTERIOR_MACHINE)
        use_machine_colors(settings);
    TRY(read_bone_rules(baker, settings));
    TRY(su_merge_bake_inputs(baker));
    TRY(su_choose_sites(baker));
    TRY(su_split_into_zones(baker));
    TRY(su_move_stray_skin(baker));
    TRY(su_cap_zone_cuts(baker));
    TRY(su_add_joint_stumps(baker));
    TRY(su_compute_site_masses(baker));
    TRY(su_generate_damage_levels(baker));
    TRY(su_pack_patches(baker));
    return copy_settings(baker);
}

sunder_result sunder_character_asset_create(sunder_context *context, const sunder_character_asset_desc *desc,
                                            sunder_character_asset **asset)
{
    REQUIRE_ARGUMENTS(context, context && desc && asset);
    asset_baker baker = {.context = context, .scratch = arena_like(&context->memory)};
    TRY(end_call(context, CREATE(context, baker.asset)));
    sunder_result result = bake_character(&baker, desc);
    for (uint32_t i = 0; i < baker.owned.count; i++)
        sunder_part_destroy(baker.owned.items[i]);
    return su_finish_character_asset(context, release_after(&baker.scratch, result), baker.asset, asset);
}
