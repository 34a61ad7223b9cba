// The choice of overlay, and its legend.
#include "sandbox/editor.h"

#define LEGEND_WIDTH 196
#define ROW 17

typedef struct entry {
    const float *color; // Linear; or NULL for a note.
    const char *text;
} entry;

static bool has_chunks(const rehearsal *shown)
{
    return shown->made->kind != MODE_SURFACE && shown->scene.placements.count;
}

void overlays_panel(editor *own)
{
    static const struct {
        overlay shown;
        bool for_chunks, for_roles;
        const char *label;
    } CHOICES[] = {{SHOW_NOTHING, true, true, "Plain"},      {SHOW_CHUNKS, true, false, "Chunks##overlay"},
                   {SHOW_BONDS, true, false, "Bonds"},       {SHOW_ANCHORS, true, false, "Anchors##overlay"},
                   {SHOW_STRESS, true, false, "Stress"},     {SHOW_COLLIDERS, true, false, "Colliders"},
                   {SHOW_SKELETON, false, true, "Skeleton"}, {SHOW_COLLIDERS, false, true, "Physics asset"},
                   {SHOW_CLOTH, false, true, "Cloth mesh"}};
    const rehearsal *shown = own->shown;
    bool chunks = has_chunks(shown), roles = shown->scene.roles.count;
    for (size_t i = 0, count = 0; i < COUNT_OF(CHOICES); i++) {
        if (!(chunks && CHOICES[i].for_chunks) && !(roles && CHOICES[i].for_roles))
            continue;
        if (count++ % (roles ? 2 : 3))
            ui_same_line(0);
        if (ui_button(CHOICES[i].label, own->viewer.overlay == CHOICES[i].shown, roles ? 0.5f : 1.0f / 3)) {
            own->overlays[shown->made->kind] = CHOICES[i].shown;
            viewport_take(own, shown->made);
        }
    }
    double explode = own->viewer.explode;
    if (!chunks || ui_slider("Explode", &explode, 0, 1.5, "%.2f", false))
        viewport_explode(own, chunks ? clamp(explode, 0, 100) : 0);
    if (ui_button("Frame all", false, 1))
        viewport_frame_all(own);
}

static uint32_t on_screen(const float linear[3])
{
    uint32_t color = 0xFF;
    for (int i = 0; i < 3; i++)
        color |= (uint32_t)(255 * powf(linear[i], 1 / 2.2f)) << (24 - 8 * i);
    return color;
}

// They end with one that has no text.
static void draw_entries(ui_point corner, const entry *entries)
{
    int count = 0;
    while (entries[count].text)
        count++;
    ui_rect panel = {corner.x - LEGEND_WIDTH, corner.y - (float)count * ROW - 8, LEGEND_WIDTH,
                     (float)count * ROW + 8};
    ui_fill(panel, SHADE_COLOR);
    for (int i = 0; i < count; i++) {
        float y = panel.y + 4 + (float)i * ROW;
        if (entries[i].color)
            ui_fill((ui_rect){panel.x + 7, y + 2, 12, 12}, on_screen(entries[i].color));
        ui_write((ui_point){panel.x + (entries[i].color ? 25.f : 7.f), y}, 0,
                 entries[i].color ? UI_PLAIN : UI_DIM, entries[i].text);
    }
}

static void draw_stress(const editor *own, ui_point corner)
{
    char texts[STRESS_STEPS][32];
    entry entries[STRESS_STEPS + 2] = {{NULL, "Load, of what breaks a bond"}};
    for (int i = 0; i < STRESS_STEPS; i++) {
        snprintf(texts[i], sizeof texts[i], i + 1 < STRESS_STEPS ? "%.3g%%" : "%.3g%% or less",
                 100 * own->viewer.max_usage * pow(10, -i / 2.0));
        entries[i + 1] = (entry){STRESS_RAMP[STRESS_STEPS - 1 - i], texts[i]};
    }
    draw_entries(corner,
                 own->viewer.max_usage > 0 ? entries : (entry[]){{NULL, "Nothing anchored bears load"}, {0}});
}

void legend_draw(const editor *own, ui_point corner)
{
    const scene_character *entity = rehearsal_lead(own->shown);
    overlay shown = own->viewer.overlay;
    if (shown == SHOW_STRESS)
        draw_stress(own, corner);
    else if (shown == SHOW_CHUNKS)
        draw_entries(corner, (entry[]){{NULL, "A colour for each chunk"}, {0}});
    else if (shown == SHOW_BONDS)
        draw_entries(corner, (entry[]){{NULL, "Bonds"},
                                       {BOND_COLORS[0], "Across a cut"},
                                       {BOND_COLORS[1], "Where shells touch"},
                                       {BOND_COLORS[2], "Tie to a loose shell"},
                                       {BOND_COLORS[3], "Anchor"},
                                       {0}});
    else if (shown == SHOW_ANCHORS)
        draw_entries(corner, (entry[]){{ANCHORED_TINT, "Anchored chunk"},
                                       {BOND_COLORS[3], "The face that is held"},
                                       {(float[]){0.55f, 0.55f, 0.55f}, "Held only by bonds"},
                                       {0}});
    else if (shown == SHOW_COLLIDERS)
        draw_entries(corner,
                     (entry[]){{NULL, entity ? "A colour for each body" : "A colour for each hull"}, {0}});
    else if (shown == SHOW_SKELETON)
        draw_entries(corner, (entry[]){{(float[]){0.95f, 0.2f, 0}, "Bone, from its parent"}, {0}});
    else if (shown == SHOW_CLOTH && entity && !sunder_part_get_info(entity->part)->cloth_count)
        draw_entries(corner, (entry[]){{NULL, "No cloth: make some in Parts"}, {0}});
    else if (shown == SHOW_CLOTH)
        draw_entries(corner, (entry[]){{(float[]){0.95f, 0.05f, 0}, "Pinned to the skin"},
                                       {(float[]){0, 0.25f, 0.9f}, "Simulated"},
                                       {0}});
}
