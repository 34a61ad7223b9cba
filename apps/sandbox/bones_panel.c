// The Bones page, whose tree the Bodies page shares: a character's bone tree, the markers on the model, and
// the selected bone's rule.
#include "sandbox/form.h"

#define TREE_HEIGHT_FRACTION 0.33f

// A limb severed from this panel flies up and outwards, at this speed times the root of the scene's radius.
#define SEVER_SPEED 1.5

const sunder_bone_rule *find_bone_rule(const scene_preview *preview, const char *bone)
{
    const sunder_character_asset_desc *settings = asset_settings(preview->bake->asset);
    for (uint32_t i = 0; i < settings->rule_count; i++)
        if (strcmp(settings->rules[i].bone, bone) == 0)
            return &settings->rules[i];
    return NULL;
}

static uint32_t rule_color(const sunder_bone_rule *rule)
{
    return rule && rule->severs ? UI_ACCENT : rule_level_count(rule) > 1 ? LEVELS_COLOR : UI_DIM;
}

static bool is_descendant(const sunder_skeleton_info *skeleton, uint32_t bone, uint32_t ancestor)
{
    while (bone < skeleton->bone_count && (bone = skeleton->bones[bone].parent) != ancestor)
        continue;
    return bone == ancestor;
}

// Draws the tree nodes below `parent`. A helper bone is skipped, and its children take its place.
static void draw_bone_subtree(editor_state *editor, const sunder_skeleton_info *skeleton, uint32_t parent)
{
    for (uint32_t i = parent == SUNDER_NONE ? 0 : parent + 1; i < skeleton->bone_count; i++) {
        const sunder_bone *bone = &skeleton->bones[i];
        if (bone->parent != parent)
            continue;
        if (bone->is_helper) {
            draw_bone_subtree(editor, skeleton, i);
            continue;
        }
        ui_tree_style style = {true, editor->bone == i,
                               editor->reveals_bone && is_descendant(skeleton, editor->bone, i),
                               rule_color(find_bone_rule(editor->preview, bone->name))};
        for (uint32_t k = i + 1; style.is_leaf && k < skeleton->bone_count; k++)
            style.is_leaf = skeleton->bones[k].parent != i;
        bool clicked;
        ui_push_id(i);
        bool is_open = ui_begin_tree_node(bone->name, style, &clicked);
        if (editor->reveals_bone && editor->bone == i)
            ui_scroll_here();
        editor->bone = clicked ? i : editor->bone;
        if (is_open) {
            draw_bone_subtree(editor, skeleton, i);
            ui_end_tree_node();
        }
        ui_pop_id();
    }
}

// Draws a mesh picker for each damage level under `key`, undamaged first. `least` of them cannot be removed.
static void draw_level_rows(const editor_state *editor, json_t *config, json_t *owner, const char *key,
                            size_t least)
{
    const char *reference;
    json_t *picked;
    size_t count = 0;
    for (; (reference = json_name_at(json_object_get(owner, key), count)); count++) {
        char label[32];
        snprintf(label, sizeof label, count ? "Level %zu" : "Whole", count);
        ui_push_id(count);
        if ((picked = parts_pick_mesh(editor, config, label, base_name(reference) + (*reference == ':'))))
            json_array_set_new(json_ensure_array(owner, key), count, picked);
        ui_pop_id();
    }
    ui_next_width(count > least ? -100 : -1);
    picked = parts_pick_mesh(editor, config, "##next level", count ? "Add a level" : "Add the whole mesh");
    if (picked)
        json_array_append_new(json_ensure_array(owner, key), picked);
    if (count <= least)
        return;
    ui_same_line(0);
    if (ui_button("Remove last", false, -1))
        json_remove_item(owner, key, count - 1);
}

// Draws the editors of a bone's limb variants.
static void draw_variant_rows(const editor_state *editor, json_t *config, json_t *rule)
{
    static const char *const CHOICES[] = {"first", "random", "tag", NULL};
    json_t *limb, *picked;
    size_t i;
    if (json_object_get(rule, "limbs"))
        form_choice(rule, "limb_choice", "Pick", "Which variant a cut leaves.", CHOICES);
    json_array_foreach (json_object_get(rule, "limbs"), i, limb) {
        ui_push_id(100 + i);
        ui_text(UI_ACCENT, "Variant %zu", i + 1);
        form_text(limb, "tag", "Tag", "A cut with this tag picks it, such as blade or blast.");
        draw_level_rows(editor, config, limb, "mesh", 1);
        bool removes = ui_button("Remove variant", false, 1);
        ui_pop_id();
        if (removes) {
            json_remove_item(rule, "limbs", i);
            break;
        }
    }
    if ((picked = parts_pick_mesh(editor, config, "##variant", "Add a variant"))) {
        json_array_append_new(json_ensure_array(rule, "limbs"), json_pack("{s[o]}", "mesh", picked));
        json_object_set_new(rule, "sever", json_true());
    }
}

// A bone that the config does not list shows its automatic rule, and is added once that is edited.
static void draw_rule_editor(const editor_state *editor, json_t *config, const char *name)
{
    static const char *const MODES[] = {"sequence", "random", NULL};
    const sunder_bone_rule *baked = find_bone_rule(editor->preview, name);
    size_t index = json_find_bone(config, "bones", name);
    json_t *listed = json_array_get(json_object_get(config, "bones"), index);
    json_t *rule = listed ? json_incref(listed)
                          : json_pack("{sssbsi}", "bone", name, "sever", baked && baked->severs,
                                      "generated_levels", baked ? (int)baked->generated_levels : 0),
           *before = json_deep_copy(rule);
    form_flag(rule, "sever", "Cut here", "It can be severed at its joint.",
              json_object_get(rule, "limbs") != NULL);
    form_flag(rule, "jointed", "Jointed", "What comes off here keeps its joints and its soft cloth.",
              !json_is_false(json_object_get(config, "jointed")));
    form_number(rule, "generated_levels", "Generated levels",
                "How many levels of damage Sunder makes, after any of your own.", 0, 0, 8, "%.0f");
    form_choice(rule, "mode", "Mode", "Whether damage takes its levels in turn or at random.", MODES);
    form_number(rule, "health", "Health",
                "Damage levels change at equal intervals of health. At zero the bone is severed.",
                sunder_bone_rule_default().health, 10, 1000, "%.0f");
    bool removes = listed && ui_button("Forget these settings", false, 1);
    if (ui_section("Modelled levels", json_object_get(rule, "levels") != NULL))
        draw_level_rows(editor, config, rule, "levels", 0);
    if (ui_section("Limb variants", json_object_get(rule, "limbs") != NULL))
        draw_variant_rows(editor, config, rule);
    if (removes)
        json_remove_item(config, "bones", index);
    else if (!listed && rule && !json_equal(rule, before))
        json_array_append(json_ensure_array(config, "bones"), rule);
    json_decref(before);
    json_decref(rule);
}

static void sever_selected_bone(editor_state *editor, uint32_t variant)
{
    dvec3 stump;
    sunder_vec3 outward = {0, 0, 0};
    sunder_character_get_stump(preview_character(editor->preview)->character, editor->bone, &stump, &outward);
    dvec3 kick = scale(add(to_dvec3(outward), (dvec3){0, 1, 0}),
                       SEVER_SPEED * sqrt(box_radius(editor->preview->scene.bounds)));
    editor_run_command(editor,
                       (user_command){COMMAND_SEVER, .ray = kick, .index = editor->bone, .choice = variant});
}

// Draws the slider and buttons that try a bone's damage levels and severing on the preview.
static void draw_rule_preview(editor_state *editor, const char *name)
{
    const sunder_bone_rule *rule = find_bone_rule(editor->preview, name);
    const sunder_character *character = preview_character(editor->preview)->character;
    uint32_t level = 0;
    ui_begin_disabled(sunder_character_is_gone(character, editor->bone));
    if (rule_level_count(rule) > 1 &&
        sunder_character_get_level(editor->context, character, name, &level) == SUNDER_OK) {
        double wanted = level;
        if (ui_slider("Show level", &wanted, 0, rule_level_count(rule) - 1, "%.0f", false) && wanted >= 0 &&
            wanted < SUNDER_MAX_LEVELS && (uint32_t)wanted != level)
            editor_run_command(
                editor, (user_command){COMMAND_SET_LEVEL, .index = editor->bone, .choice = (uint32_t)wanted});
    }
    bool by_tag =
        rule && rule->limb_choice == SUNDER_LIMB_BY_TAG && bake_limb_tag(editor->preview->bake, name, 0);
    for (uint32_t i = 0; rule && rule->severs && i < (by_tag ? rule->limb_count : 1); i++) {
        const char *tag = by_tag ? bake_limb_tag(editor->preview->bake, name, i) : NULL;
        char label[160];
        snprintf(label, sizeof label, "Sever %s%.100s", tag ? "as " : "now", tag ? tag : "");
        ui_push_id(i);
        if (ui_grid_button(label, false, i, by_tag ? 2 : 1))
            sever_selected_bone(editor, by_tag ? i : SUNDER_NONE);
        ui_pop_id();
    }
    ui_end_disabled();
}

void bones_panel(editor_state *editor, json_t *config)
{
    const sunder_skeleton_info *skeleton = part_skeleton(preview_character(editor->preview)->part);
    ui_begin_list("tree", TREE_HEIGHT_FRACTION * editor->input.size.y);
    draw_bone_subtree(editor, skeleton, SUNDER_NONE);
    ui_end_list();
    editor->reveals_bone = false;
    if (editor->bone >= skeleton->bone_count || skeleton->bones[editor->bone].is_helper) {
        ui_text(UI_DIM, "Pick a bone here, or on the model with the Select tool.");
        ui_text(UI_ACCENT, "These bones sever,");
        ui_text(LEVELS_COLOR, "and these only have damage levels.");
        return;
    }
    const char *name = skeleton->bones[editor->bone].name;
    ui_begin_list("rule", 0);
    ui_push_id(editor->bone);
    ui_text(rule_color(find_bone_rule(editor->preview, name)), "%s", name);
    if (editor->page == TAB_BODIES)
        body_editor(editor, config, name);
    else
        draw_rule_preview(editor, name);
    if (config && editor->page == TAB_BONES)
        draw_rule_editor(editor, config, name);
    ui_pop_id();
    ui_end_list();
}

void draw_bone_markers(editor_state *editor)
{
    const scene_character *entity = preview_character(editor->preview);
    const sunder_skeleton_info *skeleton = part_skeleton(entity->part);
    const sunder_character_view *view = sunder_world_get_character(editor->preview->scene.world, entity->id);
    ui_point *points = xcalloc(skeleton->bone_count, sizeof *points);
    for (uint32_t i = 0; i < skeleton->bone_count; i++) {
        const sunder_bone *bone = &skeleton->bones[i];
        const sunder_bone_rule *rule = bone->is_helper ? NULL : find_bone_rule(editor->preview, bone->name);
        if (!viewport_project(editor, joint_position(view, i), &points[i]) ||
            sunder_character_is_gone(entity->character, i))
            continue;
        if (bone->parent == editor->bone && editor->bone != SUNDER_NONE) {
            ui_draw_line(points[bone->parent], points[i], 5, SHADE_COLOR);
            ui_draw_line(points[bone->parent], points[i], 2.5f, UI_PLAIN);
        }
        if (i == editor->bone || (rule && editor->tool == TOOL_SELECT)) {
            ui_draw_disc(points[i], i == editor->bone ? 8 : 5, i == editor->bone ? UI_PLAIN : SHADE_COLOR);
            ui_draw_disc(points[i], i == editor->bone ? 5.5f : 3.5f, rule_color(rule));
        }
    }
    free(points);
}
