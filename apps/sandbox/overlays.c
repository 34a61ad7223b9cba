// The choice of overlay, and its legend.
#include "sandbox/editor.h"

#define LEGEND_WIDTH 196
#define ROW 17

typedef struct legend_entry {
    const float *color; // Linear; or NULL for a note.
    const char *text;
} legend_entry;

// The legends that never change, by overlay.
static const legend_entry LEGENDS[SHOW_COUNT][6] = {
    [SHOW_BONDS] = {{NULL, "Bonds"},
                    {BOND_COLORS[0], "Across a cut"},
                    {BOND_COLORS[1], "Where shells touch"},
                    {BOND_COLORS[2], "Tie to a loose shell"},
                    {BOND_COLORS[3], "Anchor"}},
    [SHOW_COLLIDERS] = {{NULL, "A colour for each hull"}},
    [SHOW_ANCHORS] = {{ANCHORED_TINT, "Anchored chunk"},
                      {BOND_COLORS[3], "The face that is held"},
                      {(const float[]){0.55f, 0.55f, 0.55f}, "Held only by bonds"}},
    [SHOW_CHUNKS] = {{NULL, "A colour for each chunk"}},
    [SHOW_SKELETON] = {{BONE_COLOR, "Bone, from its parent"}},
    [SHOW_CLOTH] = {{PINNED_COLOR, "Pinned to the skin"}, {CLOTH_COLOR, "Simulated"}}};

void overlays_panel(editor_state *editor)
{
    static const struct {
        overlay kind;
        bool for_chunks, for_characters;
        const char *label;
    } CHOICES[] = {{SHOW_NOTHING, true, true, "Plain"},      {SHOW_CHUNKS, true, false, "Chunks##overlay"},
                   {SHOW_BONDS, true, false, "Bonds"},       {SHOW_ANCHORS, true, false, "Anchors##overlay"},
                   {SHOW_STRESS, true, false, "Stress"},     {SHOW_COLLIDERS, true, false, "Colliders"},
                   {SHOW_SKELETON, false, true, "Skeleton"}, {SHOW_COLLIDERS, false, true, "Physics asset"},
                   {SHOW_CLOTH, false, true, "Cloth mesh"}};
    const scene_preview *preview = editor->preview;
    bool chunks = preview->bake->kind != MODE_SURFACE && preview->scene.placements.count;
    bool characters = preview->scene.characters.count;
    for (size_t i = 0, count = 0; i < COUNT_OF(CHOICES); i++) {
        if (!(chunks && CHOICES[i].for_chunks) && !(characters && CHOICES[i].for_characters))
            continue;
        if (ui_grid_button(CHOICES[i].label, editor->viewer.overlay == CHOICES[i].kind, count++,
                           characters ? 2 : 3)) {
            editor->overlays[preview->bake->kind] = CHOICES[i].kind;
            viewport_set_preview(editor, preview->bake);
        }
    }
    double explode = editor->viewer.explode;
    if (!chunks || ui_slider("Explode", &explode, 0, 1.5, "%.2f", false))
        viewport_explode(editor, chunks ? clamp(explode, 0, 100) : 0);
    if (ui_button("Frame all", false, 1))
        viewport_set_preview(editor, NULL);
}

static uint32_t linear_to_ui_color(const float linear[3])
{
    uint32_t color = 0xFF;
    for (int i = 0; i < 3; i++)
        color |= (uint32_t)(255 * powf(linear[i], 1 / 2.2f)) << (24 - 8 * i);
    return color;
}

// Draws a legend. The last entry has no text.
static void draw_entries(ui_point corner, const legend_entry *entries)
{
    int count = 0;
    while (entries[count].text)
        count++;
    ui_rect panel = {corner.x - LEGEND_WIDTH, corner.y - (float)count * ROW - 8, LEGEND_WIDTH,
                     (float)count * ROW + 8};
    ui_draw_rect(panel, SHADE_COLOR);
    for (int i = 0; i < count; i++) {
        float y = panel.y + 4 + (float)i * ROW;
        if (entries[i].color)
            ui_draw_rect((ui_rect){panel.x + 7, y + 2, 12, 12}, linear_to_ui_color(entries[i].color));
        ui_draw_text((ui_point){panel.x + (entries[i].color ? 25.f : 7.f), y}, 0,
                     entries[i].color ? UI_PLAIN : UI_DIM, entries[i].text);
    }
}

static void draw_stress_legend(const editor_state *editor, ui_point corner)
{
    char texts[STRESS_STEPS][32];
    legend_entry entries[STRESS_STEPS + 2] = {{NULL, "Load, of what breaks a bond"}};
    for (int i = 0; i < STRESS_STEPS; i++) {
        snprintf(texts[i], sizeof texts[i], i + 1 < STRESS_STEPS ? "%.3g%%" : "%.3g%% or less",
                 100 * editor->viewer.max_usage * pow(10, -i / 2.0));
        entries[i + 1] = (legend_entry){STRESS_RAMP[STRESS_STEPS - 1 - i], texts[i]};
    }
    draw_entries(corner, editor->viewer.max_usage > 0
                             ? entries
                             : (legend_entry[]){{NULL, "Nothing anchored bears load"}, {0}});
}

void draw_legend(const editor_state *editor, ui_point corner)
{
    const scene_character *entity = preview_character(editor->preview);
    overlay kind = editor->viewer.overlay;
    if (kind == SHOW_STRESS)
        draw_stress_legend(editor, corner);
    else if (kind == SHOW_COLLIDERS && entity)
        draw_entries(corner, (legend_entry[]){{NULL, "A colour for each body"}, {0}});
    else if (kind == SHOW_CLOTH && entity && !sunder_part_get_info(entity->part)->cloth_count)
        draw_entries(corner, (legend_entry[]){{NULL, "No cloth: make some in Parts"}, {0}});
    else if (kind != SHOW_NOTHING)
        draw_entries(corner, LEGENDS[kind]);
}
