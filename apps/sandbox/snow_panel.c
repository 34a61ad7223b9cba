// The Snow panel: the settings of a surface.
#include "sandbox/form.h"

static void draw_substance_section(const editor_state *editor, json_t *config)
{
    static const char *const PRESETS[] = {"snow", "sand", "mud", "none", NULL};
    static const char *const PRESET_KEYS[] = {"compaction", "rim_width", "bow_wave", "repose",  "bearing",
                                              "friction",   "color",     "sparkle",  "clumping"};
    if (form_choice(config, "preset", "Preset", "It sets all of the values below.", PRESETS))
        for (size_t i = 0; i < COUNT_OF(PRESET_KEYS); i++)
            json_object_del(config, PRESET_KEYS[i]);
    sunder_substance preset = sunder_substance_default();
    if (*json_text_at(config, "preset"))
        sunder_substance_preset(editor->context, json_text_at(config, "preset"), &preset);
    form_number(config, "compaction", "Packs down",
                "The fraction of what is pushed aside that packs down. The rest rises in rims.",
                preset.compaction, 0, 1, "%.2f");
    form_number(config, "rim_width", "Rim width", NULL, preset.rim_width, 0, 3, "%.2f");
    form_number(config, "bow_wave", "Bow wave", "How much more of a rim rises ahead of the motion.",
                preset.bow_wave, 0, 1, "%.2f");
    form_number(config, "repose", "Repose", "The steepest slope that stands.",
                fmin(preset.repose * 180 / PI, 90), 6, 90, "%.0f\xC2\xB0");
    form_number(config, "bearing", "Bears", "Bodies sink until it bears them.", preset.bearing, 1e3, 1e6,
                "%.0f Pa");
    form_number(config, "friction", "Friction", NULL, preset.friction, 0, 2, "%.2f");
    form_number(config, "clumping", "Clumping", "How much rims break into clumps.", preset.clumping, 0, 1,
                "%.2f");
    form_color(config, "color", "Colour", NULL, preset.color, 3);
    form_number(config, "sparkle", "Sparkle", NULL, preset.sparkle, 0, 1, "%.2f");
}

void snow_panel(editor_state *editor, json_t *config)
{
    const scene_preview *preview = editor->preview;
    double size = 2 * box_radius(preview->bake->source->bounds);
    if (preview->bake->kind == MODE_SURFACE) {
        const sunder_surface_info *info = sunder_surface_get_info(preview->scene.surfaces.items->surface);
        ui_text(UI_DIM, "%d x %d texels, in %s\n%u tiles have tracks", info->bounds.width,
                info->bounds.height, info->uvs ? "a chart of Sunder's" : "the model's UVs", info->tile_count);
    }
    if (ui_section("Cover", true)) {
        form_number(config, "depth", "Depth", NULL, sunder_surface_desc_default().depth, size / 1000,
                    size / 8, "%.4f m");
        form_number(config, "texel", "Texel", "Smaller ones keep finer tracks, and cost more.",
                    preview->bake->surface.texel, size / 1000, size / 9, "%.4f m");
        form_number(config, "max_slope", "Steepest",
                    "It thins out towards this angle from level. At 180 it lies all round.", 180, 1, 180,
                    "%.0f\xC2\xB0");
    }
    if (ui_section("Substance", true))
        draw_substance_section(editor, config);
}
