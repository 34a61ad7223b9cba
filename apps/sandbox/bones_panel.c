// A character's bones: their tree, their marks on the model, and the rule of the one that is selected.
#include "sandbox/form.h"

#define TREE_SHARE 0.33f

// A limb that is severed to try it flies up and away from its stump, at about this many radii a second.
#define TRIAL_SPEED 1.5

const sunder_bone_rule *rule_of(const rehearsal *shown, const char *bone)
{
    const sunder_character_asset_desc *settings = asset_settings(shown->made->asset);
    for (const sunder_bone_rule *rule = settings->rules; rule < settings->rules + settings->rule_count;
         rule++)
        if (strcmp(rule->bone, bone) == 0)
            return rule;
    return NULL;
}

uint32_t level_count_of(const sunder_bone_rule *rule)
{
    return rule ? (rule->level_count ? rule->level_count : 1) + rule->generated_levels : 1;
}

static uint32_t color_of(const sunder_bone_rule *rule)
{
    return rule && rule->severs ? UI_ACCENT : level_count_of(rule) > 1 ? LEVELS_COLOR : UI_DIM;
}

static bool is_below(const sunder_skeleton_info *skeleton, uint32_t bone, uint32_t elder)
{
    while (bone < skeleton->bone_count && (bone = skeleton->bones[bone].parent) != elder)
        continue;
    return bone == elder;
}

// A helper is left out, and its children stand in its place.
static void list_children(editor *own, const sunder_skeleton_info *skeleton, uint32_t parent)
{
    for (uint32_t i = parent == SUNDER_NONE ? 0 : parent + 1; i < skeleton->bone_count; i++) {
        const sunder_bone *bone = &skeleton->bones[i];
        if (bone->parent != parent)
            continue;
        if (bone->is_helper) {
            list_children(own, skeleton, i);
            continue;
        }
        ui_branch style = {true, own->bone == i, true, own->reveals_bone && is_below(skeleton, own->bone, i),
                           color_of(rule_of(own->shown, bone->name))};
        for (uint32_t k = i + 1; style.is_leaf && k < skeleton->bone_count; k++)
            style.is_leaf = skeleton->bones[k].parent != i;
        bool clicked;
        ui_push_id(i);
        bool is_open = ui_begin_branch(bone->name, style, &clicked);
        if (own->reveals_bone && own->bone == i)
            ui_scroll_here();
        own->bone = clicked ? i : own->bone;
        if (is_open) {
            list_children(own, skeleton, i);
            ui_end_branch();
        }
        ui_pop_id();
    }
}

// A mesh for each level, the whole one first.
static void level_rows(const editor *own, json_t *config, json_t *holder, const char *key, size_t least)
{
    const char *reference;
    json_t *picked;
    size_t count = 0;
    for (; (reference = name_at(json_object_get(holder, key), count)); count++) {
        char label[32];
        snprintf(label, sizeof label, count ? "Level %zu" : "Whole", count);
        ui_push_id(count);
        if ((picked = parts_pick_mesh(own, config, label, file_name_of(reference) + (*reference == ':'))))
            json_array_set_new(list_in(holder, key), count, picked);
        ui_pop_id();
    }
    ui_next_width(count > least ? -100 : -1);
    if ((picked = parts_pick_mesh(own, config, "##next level", count ? "Add a level" : "Add the whole mesh")))
        json_array_append_new(list_in(holder, key), picked);
    if (count <= least)
        return;
    ui_same_line(0);
    if (ui_button("Remove last", false, -1))
        remove_item(holder, key, count - 1);
}

static void variant_rows(const editor *own, json_t *config, json_t *rule)
{
    static const char *const CHOICES[] = {"first", "random", "tag", NULL};
    json_t *limb, *picked;
    size_t i;
    if (json_object_get(rule, "limbs"))
        form_choice(rule, (field){"limb_choice", "Pick", "Which variant a cut leaves."}, CHOICES);
    json_array_foreach (json_object_get(rule, "limbs"), i, limb) {
        ui_push_id(100 + i);
        ui_text(UI_ACCENT, "Variant %zu", i + 1);
        form_text(limb, (field){"tag", "Tag", "A cut with this tag picks it, such as blade or blast."});
        level_rows(own, config, limb, "mesh", 1);
        bool removes = ui_button("Remove variant", false, 1);
        ui_pop_id();
        if (removes) {
            remove_item(rule, "limbs", i);
            break;
        }
    }
    if ((picked = parts_pick_mesh(own, config, "##variant", "Add a variant"))) {
        json_array_append_new(list_in(rule, "limbs"), json_pack("{s[o]}", "mesh", picked));
        json_object_set_new(rule, "sever", json_true());
    }
}

// A bone that the config does not list shows what it was given automatically, and is listed once that
// changes.
static void edit_rule(const editor *own, json_t *config, const char *name)
{
    static const char *const MODES[] = {"sequence", "random", NULL};
    const sunder_bone_rule *baked = rule_of(own->shown, name);
    json_t *listed;
    size_t index = 0;
    while ((listed = json_array_get(json_object_get(config, "bones"), index)) &&
           strcmp(text_of(listed, "bone"), name) != 0)
        index++;
    json_t *rule = listed ? json_incref(listed)
                          : json_pack("{sssbsi}", "bone", name, "sever", baked && baked->severs,
                                      "generated_levels", baked ? (int)baked->generated_levels : 0),
           *before = json_deep_copy(rule);
    form_flag(rule, (field){"sever", "Cut here", "It can be severed at its joint."},
              json_object_get(rule, "limbs") != NULL);
    form_number(rule,
                (field){"generated_levels", "Generated levels",
                        "How many levels of damage Sunder makes, after any of your own."},
                0, 0, 8, "%.0f");
    form_choice(rule, (field){"mode", "Mode", "Whether damage takes its levels in turn or at random."},
                MODES);
    form_number(rule,
                (field){"health", "Health", "Its levels come at even steps of this, and at none it severs."},
                sunder_bone_rule_default().health, 10, 1000, "%.0f");
    bool forgets = listed && ui_button("Forget these settings", false, 1);
    if (ui_section("Modelled levels", json_object_get(rule, "levels") != NULL))
        level_rows(own, config, rule, "levels", 0);
    if (ui_section("Limb variants", json_object_get(rule, "limbs") != NULL))
        variant_rows(own, config, rule);
    if (forgets)
        remove_item(config, "bones", index);
    else if (!listed && rule && !json_equal(rule, before))
        json_array_append(list_in(config, "bones"), rule);
    json_decref(before);
    json_decref(rule);
}

static void sever(editor *own, uint32_t variant)
{
    dvec3 stump;
    sunder_vec3 outward = {0, 0, 0};
    sunder_character_get_stump(rehearsal_lead(own->shown)->character, own->bone, &stump, &outward);
    dvec3 kick = scale(add(to_dvec3(outward), (dvec3){0, 1, 0}),
                       TRIAL_SPEED * sqrt(box_radius(own->shown->scene.bounds)));
    editor_do(own, (deed){DEED_SEVER, .reach = kick, .index = own->bone, .choice = variant});
}

static void try_rule(editor *own, const char *name)
{
    const sunder_bone_rule *rule = rule_of(own->shown, name);
    const sunder_character *character = rehearsal_lead(own->shown)->character;
    uint32_t level = 0;
    ui_begin_disabled(sunder_character_is_gone(character, own->bone));
    if (level_count_of(rule) > 1 &&
        sunder_character_get_level(own->context, character, name, &level) == SUNDER_OK) {
        double wanted = level;
        if (ui_slider("Show level", &wanted, 0, level_count_of(rule) - 1, "%.0f", false) && wanted >= 0 &&
            wanted < SUNDER_MAX_LEVELS && (uint32_t)wanted != level)
            editor_do(own, (deed){DEED_SET_LEVEL, .index = own->bone, .choice = (uint32_t)wanted});
    }
    bool by_tag =
        rule && rule->limb_choice == SUNDER_LIMB_BY_TAG && product_limb_tag(own->shown->made, name, 0);
    for (uint32_t i = 0; rule && rule->severs && i < (by_tag ? rule->limb_count : 1); i++) {
        const char *tag = by_tag ? product_limb_tag(own->shown->made, name, i) : NULL;
        char label[160];
        snprintf(label, sizeof label, "Sever %s%.100s", tag ? "as " : "now", tag ? tag : "");
        if (i % 2)
            ui_same_line(0);
        ui_push_id(i);
        if (ui_button(label, false, by_tag ? 0.5f : 1))
            sever(own, by_tag ? i : SUNDER_NONE);
        ui_pop_id();
    }
    ui_end_disabled();
}

void bones_panel(editor *own, json_t *config)
{
    const sunder_skeleton_info *skeleton = part_skeleton(rehearsal_lead(own->shown)->part);
    ui_begin_list("tree", TREE_SHARE * own->input.size.y);
    list_children(own, skeleton, SUNDER_NONE);
    ui_end_list();
    own->reveals_bone = false;
    if (own->bone >= skeleton->bone_count || skeleton->bones[own->bone].is_helper) {
        ui_text(UI_DIM, "Pick a bone here, or on the model with the Select tool.");
        ui_text(UI_ACCENT, "These bones sever,");
        ui_text(LEVELS_COLOR, "and these only have damage levels.");
        return;
    }
    const char *name = skeleton->bones[own->bone].name;
    ui_begin_list("rule", 0);
    ui_push_id(own->bone);
    ui_text(color_of(rule_of(own->shown, name)), "%s", name);
    try_rule(own, name);
    if (config)
        edit_rule(own, config, name);
    ui_pop_id();
    ui_end_list();
}

void bones_mark(editor *own)
{
    const scene_character *entity = rehearsal_lead(own->shown);
    const sunder_skeleton_info *skeleton = part_skeleton(rehearsal_lead(own->shown)->part);
    const sunder_character_view *view = sunder_world_get_character(own->shown->scene.world, entity->id);
    ui_point *places = zeroed(skeleton->bone_count, sizeof *places);
    for (uint32_t i = 0; i < skeleton->bone_count; i++) {
        const sunder_bone *bone = &skeleton->bones[i];
        const sunder_bone_rule *rule = bone->is_helper ? NULL : rule_of(own->shown, bone->name);
        dvec3 joint =
            transform_point(&view->transform, to_dvec3(sunder_matrix_pose(&view->matrices[i]).translation));
        if (!viewport_place(own, joint, &places[i]) || sunder_character_is_gone(entity->character, i))
            continue;
        if (bone->parent == own->bone && own->bone != SUNDER_NONE) {
            ui_line(places[bone->parent], places[i], 5, SHADE_COLOR);
            ui_line(places[bone->parent], places[i], 2.5f, UI_PLAIN);
        }
        if (i == own->bone || (rule && own->held == TOOL_SELECT)) {
            ui_disc(places[i], i == own->bone ? 8 : 5, i == own->bone ? UI_PLAIN : SHADE_COLOR);
            ui_disc(places[i], i == own->bone ? 5.5f : 3.5f, color_of(rule));
        }
    }
    free(places);
}
