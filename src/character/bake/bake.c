// Makes a character asset.
#include "character/bake/draft.h"

#include "base/sort.h"

static sunder_result check_rule(bakery *work, const sunder_bone_rule *rule)
{
    sunder_context *context = work->context;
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
    for (uint32_t i = 0; i < work->rules.count; i++)
        REQUIRE(context, strcmp(work->rules.items[i].bone, rule->bone) != 0, "it is listed twice");
    return SUNDER_OK;
}

// What is switched off is not baked.
static sunder_result read_rules(bakery *work, const sunder_character_asset_desc *desc)
{
    REQUIRE(work->context, (desc->rules || !desc->rule_count) && desc->rule_count < MAX_SITES,
            "rules is NULL, or there are %d or more", MAX_SITES);
    for (uint32_t i = 0; i < desc->rule_count; i++) {
        sunder_bone_rule rule = sunder_bone_rule_default();
        rule = desc->rules[i];
        REQUIRE(work->context, rule.bone, "rule %u has no bone", i);
        if (check_rule(work, &rule) != SUNDER_OK)
            return FAIL(work->context, SUNDER_INVALID_ARGUMENT, "bone \"%s\": %s", rule.bone,
                        sunder_error_message(work->context));
        rule.level_count = desc->damage_levels ? rule.level_count : min_u32(rule.level_count, 1);
        rule.generated_levels = desc->damage_levels ? rule.generated_levels : 0;
        rule.severs &= desc->dismemberment;
        rule.limb_count = rule.severs ? rule.limb_count : 0;
        TRY(PUSH(&work->scratch, &work->rules, rule));
    }
    return SUNDER_OK;
}

static sunder_result own_text(arena *memory, const char **text)
{
    return *text ? ALLOCATED(*text = su_copy_string(memory, *text)) : SUNDER_OK;
}

static sunder_result keep_notifies(bakery *work)
{
    arena *memory = &work->made->memory;
    sunder_character_asset_desc *own = &work->made->settings;
    sunder_notify *notifies;
    key_value *order;
    REQUIRE(work->context, own->notifies || !own->notify_count, "notifies is NULL");
    TRY(ALLOCATE(memory, notifies, own->notify_count));
    TRY(ALLOCATE(&work->scratch, order, own->notify_count));
    for (uint32_t i = 0; i < own->notify_count; i++) {
        REQUIRE(work->context, own->notifies[i].clip && own->notifies[i].bone,
                "notify %u has no clip or no bone", i);
        order[i] = (key_value){double_sort_key(own->notifies[i].time), i};
    }
    TRY(su_sort(&work->scratch, order, own->notify_count));
    for (uint32_t i = 0; i < own->notify_count; i++) {
        notifies[i] = own->notifies[order[i].value];
        TRY(own_text(memory, &notifies[i].clip));
        TRY(own_text(memory, &notifies[i].bone));
        TRY(own_text(memory, &notifies[i].kick.tag));
    }
    own->notifies = notifies;
    return SUNDER_OK;
}

static sunder_result keep_settings(bakery *work)
{
    sunder_character_asset_desc *own = &work->made->settings;
    sunder_bone_rule *rules =
        su_copy(&work->made->memory, work->rules.items, work->rules.count, sizeof *rules);
    TRY(ALLOCATED(own->rules = rules));
    own->rule_count = work->rules.count;
    own->leader = NULL;
    for (uint32_t i = 0; i < own->rule_count; i++) {
        rules[i].levels = NULL;
        rules[i].limbs = NULL;
        TRY(own_text(&work->made->memory, &rules[i].bone));
    }
    TRY(own_text(&work->made->memory, &own->limb_profile));
    TRY(own_text(&work->made->memory, &own->avoidance_profile));
    return keep_notifies(work);
}

static sunder_result bake(bakery *work, const sunder_character_asset_desc *given)
{
    sunder_character_asset_desc *desc = &work->made->settings;
    *desc = given ? *given : sunder_character_asset_desc_default();
    REQUIRE(work->context, (work->leader = desc->leader) && desc->limb_profile,
            "leader or limb_profile is NULL");
    REQUIRE(work->context, desc->combine <= SUNDER_COMBINE_LEADER_POSE,
            "combine is %u, which is not a sunder_combine_mode", desc->combine);
    TRY(read_rules(work, desc));
    TRY(su_gather_ingredients(work));
    TRY(su_choose_sites(work));
    TRY(su_cut_zones(work));
    TRY(su_cap_cuts(work));
    TRY(su_weigh_sites(work));
    TRY(su_wear_levels(work));
    TRY(su_pack_patches(work));
    return keep_settings(work);
}

sunder_bone_rule sunder_bone_rule_default(void)
{
    return (sunder_bone_rule){.health = 100};
}

sunder_result sunder_character_asset_create(sunder_context *context, const sunder_character_asset_desc *desc,
                                            sunder_character_asset **asset)
{
    REQUIRE(context, context && desc && asset, "sunder_character_asset_create: an argument is NULL");
    bakery work = {.context = context, .scratch = arena_like(&context->memory)};
    TRY(end_call(context, CREATE(context, work.made)));
    sunder_result result = bake(&work, desc);
    for (uint32_t i = 0; i < work.owned.count; i++)
        sunder_part_destroy(work.owned.items[i]);
    return su_deliver_character_asset(context, release_after(&work.scratch, result), work.made, asset);
}
