// The character panel's tabs, and the settings that apply to all bones.
#include "sandbox/form.h"

static void draw_avoidance_section(json_t *config, const sunder_character_asset_desc *defaults)
{
    static const char *const PROFILES[] = {"avoiding", "ghost", "light_debris", "debris", "limb", NULL};
    json_t *existing = json_object_get(config, "avoidance"),
           *avoidance = existing ? json_incref(existing) : json_object();
    ui_push_id(1);
    form_flag(avoidance, "enabled", "Enabled",
              "A new limb uses another profile at first, so that it gets clear of the body.", true);
    ui_begin_disabled(json_is_false(json_object_get(avoidance, "enabled")));
    form_choice(avoidance, "profile", "Its profile",
                "avoiding meets only the world and structures, and ghost nothing.", PROFILES);
    form_number(avoidance, "seconds", "Lasts", "At the low speed. At the high one it lasts one step.",
                defaults->avoidance_seconds, 0, 5, "%.2f s");
    form_numbers(avoidance, "speeds", "Low, high speed", "In metres a second.",
                 (double[]){defaults->avoidance_low_speed, defaults->avoidance_high_speed}, 2, 0.05);
    ui_end_disabled();
    ui_pop_id();
    if (json_object_size(avoidance))
        json_object_set(config, "avoidance", avoidance);
    else
        json_object_del(config, "avoidance");
    json_decref(avoidance);
}

// A row for each material. The config lists only those that are not left to Sunder.
static void draw_coverings_section(const editor_state *editor, json_t *config)
{
    static const char *const KINDS[] = {"automatic", "flesh", "hair", "cloth", "armour", NULL};
    const sunder_character_asset_info *asset = sunder_character_asset_get_info(editor->preview->bake->asset);
    const sunder_part_info *part = sunder_part_get_info(asset ? asset->part : NULL);
    json_t *existing = json_object_get(config, "coverings"),
           *coverings = existing ? json_incref(existing) : json_object();
    for (uint32_t i = 0; part && i < part->section_count; i++) {
        const char *name = part->sections[i].render_material_name;
        if (!*name || part->sections[i].render_material >= SUNDER_CORE)
            continue;
        ui_push_id(i);
        form_choice(coverings, name, name, "Only flesh bleeds. The others tear or dent.", KINDS);
        ui_pop_id();
        if (strcmp(json_text_at(coverings, name), KINDS[0]) == 0)
            json_object_del(coverings, name);
    }
    if (json_object_size(coverings))
        json_object_set(config, "coverings", coverings);
    else
        json_object_del(config, "coverings");
    json_decref(coverings);
}

static void draw_rules_page(editor_state *editor, json_t *config)
{
    static const char *const PROFILES[] = {"limb",  "debris", "light_debris", "prop", "avoiding",
                                           "ghost", NULL};
    static const char *const INTERIORS[] = {"flesh", "machine", NULL};
    static const char *const STUMPS[] = {"cut", "scale", NULL};
    static const char *const COMBINES[] = {"merge", "leader_pose", NULL};
    static const char *const STARTS[] = {"on_creation", "on_request", NULL};
    const sunder_character_asset_desc defaults = sunder_character_asset_desc_default();
    if (ui_section("Damage", true)) {
        form_flag(config, "damage_levels", "Damage levels", NULL, true);
        form_flag(config, "dismemberment", "Dismemberment", NULL, true);
        form_flag(config, "automatic", "Automatic bones",
                  "Sizeable bones that you have not set sever too, and get three levels.", false);
        form_number(config, "seed", "Seed", "For generated levels.", 0, 0, 99, "%.0f");
        form_choice(config, "interior", "Interior", "Flesh and bone, or plating and wires.", INTERIORS);
        form_color(config, "interior_color", "Inside", "The colour of muscle.", defaults.interior_color, 4);
        draw_picture_row(editor, config, "interior_texture", "Inside texture",
                         "For muscle, in place of Sunder's.");
        form_color(config, "core_color", "Core", "The colour of bone.", defaults.core_color, 4);
    }
    if (editor->preview && ui_section("Coverings", false))
        draw_coverings_section(editor, config);
    if (ui_section("Limbs", true)) {
        form_choice(config, "stumps", "Stumps", "Capped cuts, or lost bones scaled to zero.", STUMPS);
        form_flag(config, "jointed", "Jointed", "Severed parts keep their joints and their soft cloth.",
                  true);
        form_choice(config, "limb_profile", "Profile", "What a severed limb collides with.", PROFILES);
    }
    if (ui_section("Avoidance", true))
        draw_avoidance_section(config, &defaults);
    if (ui_section("In the game", true)) {
        form_choice(config, "combine", "Combine",
                    "One vertex buffer, or a part for each level that follows the leader's pose.", COMBINES);
        form_choice(config, "initialise", "Initialise", NULL, STARTS);
    }
}

void character_panel(editor_state *editor, json_t *config)
{
    static const char *const PAGES[TAB_COUNT] = {"Bones", "Bodies", "Parts", "Rules", "Notifies"};
    if (!preview_character(editor->preview))
        return;
    editor->page = config ? editor->page : TAB_BONES;
    for (tab page = 0; config && page < TAB_COUNT; page++) {
        if (!ui_grid_button(PAGES[page], editor->page == page, page, TAB_COUNT))
            continue;
        // The bodies are shown while they are edited.
        if (page == TAB_BODIES || editor->page == TAB_BODIES) {
            editor->overlays[MODE_CHARACTER] = page == TAB_BODIES ? SHOW_COLLIDERS : SHOW_NOTHING;
            viewport_set_preview(editor, editor->preview->bake);
        }
        editor->page = page;
    }
    if (editor->page == TAB_BONES || editor->page == TAB_BODIES)
        bones_panel(editor, config);
    else if (editor->page == TAB_PARTS)
        parts_panel(editor, config);
    else if (editor->page == TAB_RULES)
        draw_rules_page(editor, config);
    else
        notifies_panel(editor, config);
}
