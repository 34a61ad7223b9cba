// A character's pages, and the settings that go for all of its bones.
#include "sandbox/form.h"

static void avoidance_section(json_t *config, const sunder_character_asset_desc *usual)
{
    static const char *const PROFILES[] = {"avoiding", "ghost", "light_debris", "debris", "limb", NULL};
    json_t *given = json_object_get(config, "avoidance"),
           *avoidance = given ? json_incref(given) : json_object();
    ui_push_id(1);
    form_flag(avoidance,
              (field){"enabled", "Enabled",
                      "A new limb wears another profile at first, so that it gets clear of the body."},
              true);
    ui_begin_disabled(json_is_false(json_object_get(avoidance, "enabled")));
    form_choice(
        avoidance,
        (field){"profile", "Its profile", "avoiding meets only the world and structures, and ghost nothing."},
        PROFILES);
    form_number(avoidance,
                (field){"seconds", "Lasts", "At the low speed. At the high one it lasts one step."},
                usual->avoidance_seconds, 0, 5, "%.2f s");
    form_numbers(avoidance, (field){"speeds", "Low, high speed", "In metres a second."},
                 (double[]){usual->avoidance_low_speed, usual->avoidance_high_speed}, 2, 0.05);
    ui_end_disabled();
    ui_pop_id();
    if (json_object_size(avoidance))
        json_object_set(config, "avoidance", avoidance);
    else
        json_object_del(config, "avoidance");
    json_decref(avoidance);
}

static void limbs_panel(json_t *config)
{
    static const char
        *const PROFILES[] = {"limb", "debris", "light_debris", "prop", "avoiding", "ghost", NULL},
               *const STUMPS[] = {"cut", "scale", NULL}, *const COMBINES[] = {"merge", "leader_pose", NULL},
               *const STARTS[] = {"on_creation", "on_request", NULL};
    const sunder_character_asset_desc usual = sunder_character_asset_desc_default();
    if (ui_section("Damage", true)) {
        form_flag(config, (field){"damage_levels", "Damage levels", NULL}, true);
        form_flag(config, (field){"dismemberment", "Dismemberment", NULL}, true);
        form_flag(config,
                  (field){"automatic", "Automatic bones",
                          "Sizeable bones that you have not set sever too, and get three levels."},
                  false);
        form_number(config, (field){"seed", "Seed", "For generated levels."}, 0, 0, 99, "%.0f");
        form_color(config, (field){"interior_color", "Inside", "The colour of caps and generated damage."},
                   usual.interior_color, 4);
        form_color(config, (field){"core_color", "Core", "What a deep wound lays bare."}, usual.core_color,
                   4);
    }
    if (ui_section("Limbs", true)) {
        form_choice(config, (field){"stumps", "Stumps", "Capped cuts, or lost bones scaled to zero."},
                    STUMPS);
        form_choice(config, (field){"limb_profile", "Profile", "What a severed limb collides with."},
                    PROFILES);
    }
    if (ui_section("Avoidance", true))
        avoidance_section(config, &usual);
    if (ui_section("In the game", true)) {
        form_choice(config,
                    (field){"combine", "Combine",
                            "One vertex buffer, or a part for each level that follows the leader's pose."},
                    COMBINES);
        form_choice(config, (field){"initialise", "Initialise", NULL}, STARTS);
    }
}

void character_panel(editor *own, json_t *config)
{
    static const char *const PAGES[TAB_COUNT] = {"Bones", "Parts", "Rules", "Notifies"};
    if (!rehearsal_lead(own->shown))
        return;
    own->page = config ? own->page : TAB_BONES;
    for (tab page = 0; config && page < TAB_COUNT; page++) {
        if (page)
            ui_same_line(0);
        own->page = ui_button(PAGES[page], own->page == page, 1.0f / TAB_COUNT) ? page : own->page;
    }
    if (own->page == TAB_BONES)
        bones_panel(own, config);
    else if (own->page == TAB_PARTS)
        parts_panel(own, config);
    else if (own->page == TAB_LIMBS)
        limbs_panel(config);
    else
        notifies_panel(own, config);
}
