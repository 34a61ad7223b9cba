// The Prop panel: the settings of a fracture.
#include "sandbox/form.h"

#define MAX_MATERIALS 32

// Each of these keys replaces the chunk count and the pattern.
static const char *const CUT_KEYS[] = {"sites", "slice", "stencil"};

void draw_picture_row(editor_state *editor, json_t *config, const char *key, const char *label,
                      const char *tip)
{
    const char *path = json_text_at(config, key);
    if (!ui_begin_combo(label, *path ? base_name(path) : "none")) {
        ui_tooltip(tip);
        return;
    }
    if (ui_selectable("none", !*path, UI_PLAIN))
        json_object_del(config, key);
    if (ui_selectable("Choose a file...", false, UI_PLAIN))
        browser_open(editor, BROWSE_PICTURE, key);
    ui_end_combo();
}

static void draw_pattern_section(editor_state *editor, json_t *config, sunder_box bounds)
{
    static const char *const PATTERNS[] = {"material", "uniform", "clustered", "radial",
                                           "splinter", "bricks",  "impact",    "planks",
                                           "rubble",   "courses", "shards",    NULL};
    const char *cut_key = NULL;
    for (size_t i = 0; i < COUNT_OF(CUT_KEYS); i++)
        cut_key = json_object_get(config, CUT_KEYS[i]) ? CUT_KEYS[i] : cut_key;
    if (cut_key) {
        ui_text(UI_DIM, "It is cut by its %s.", cut_key);
        if (ui_button("Use a pattern instead", false, 1))
            json_object_del(config, cut_key);
    } else {
        form_choice(config, "pattern", "Pattern", "With \"material\", each material breaks in its own way.",
                    PATTERNS);
        form_number(
            config, "chunks", "Chunks",
            "About how many. Ctrl+click any slider to type a value, and right-click it for its default.",
            sunder_fracture_desc_default().chunk_count, 2, 2000, "%.0f");
    }
    form_number(config, "seed", "Seed", "Another number gives other chunks.", 0, 0, 99, "%.0f");
    form_number(config, "roughness", "Roughness", "Bends the cut faces. Explode the view to see them.", 0, 0,
                1, "%.2f");
    const char *pattern = json_text_at(config, "pattern"), *material = json_text_at(config, "material");
    bool is_by_material = !*pattern || strcmp(pattern, "material") == 0;
    dvec3 middle = box_centre(bounds);
    if (has_pattern_centre(config))
        form_numbers(config, "impact", "Centre", "Or click the model with the Select tool.",
                     (double[]){middle.x, middle.y, middle.z}, 3, box_radius(bounds) / 200);
    if (strcmp(pattern, "splinter") == 0 || strcmp(pattern, "planks") == 0 ||
        (is_by_material && strcmp(material, "wood") == 0))
        form_numbers(
            config, "grain", "Grain",
            "The direction of splinters. With zeros, the longest side of the model or of each plank.", NULL,
            3, 0.01);
    form_number(config, "depth", "Levels", "Above 1, chunks break into smaller ones where they are hit.", 1,
                1, 3, "%.0f");
    if (json_number_or(config, "depth", 1) > 1)
        form_number(config, "children_per_chunk", "Children", "About how many each chunk breaks into.", 8, 2,
                    24, "%.0f");
    draw_picture_row(editor, config, "density_map", "Density map",
                     "A picture that is brighter where chunks are to be smaller.");
    draw_picture_row(editor, config, "stencil", "Stencil", "A picture whose regions become the chunks.");
}

// Lists the presets and then the config's own materials, and ends the list with NULL.
static void list_materials(json_t *config, const char **names)
{
    uint32_t count = 0;
    const char *name;
    json_t *defined;
    while ((names[count] = sunder_material_preset_name(count)))
        count++;
    json_object_foreach (json_object_get(config, "materials"), name, defined)
        if (count + 1 < MAX_MATERIALS &&
            sunder_material_preset(NULL, name, &(sunder_material){0}) != SUNDER_OK)
            names[count++] = name;
    names[count] = NULL;
}

// Draws a combo box that assigns a physical material to one of the model's render materials.
static void draw_rule_row(json_t *config, const char *render_material, const char *const *names)
{
    json_t *rules = json_object_get(config, "rules"), *rule;
    size_t index = 0;
    while ((rule = json_array_get(rules, index)) &&
           (json_object_get(rule, "node") || !json_has_name(rule, "source_material", render_material)))
        index++;
    char label[24];
    snprintf(label, sizeof label, "%.15s", render_material);
    if (!ui_begin_combo(label, *json_text_at(rule, "material") ? json_text_at(rule, "material") : "as above"))
        return;
    if (ui_selectable("as above", !rule, UI_PLAIN) && rule)
        json_remove_item(config, "rules", index);
    for (; *names; names++) {
        if (!ui_selectable(*names, false, UI_PLAIN))
            continue;
        if (!rule)
            json_array_append_new(json_ensure_array(config, "rules"),
                                  rule = json_pack("{ss}", "source_material", render_material));
        json_object_set_new(rule, "material", json_string(*names));
    }
    ui_end_combo();
}

// Draws a combo box that gives cut faces one of the model's render materials.
static void draw_interior_material_row(json_t *config, const sunder_model *model)
{
    const char *chosen = json_text_at(config, "interior_material"), *name;
    if (!ui_begin_combo("Inside material", *chosen ? chosen : "generated"))
        return;
    if (ui_selectable("generated", !*chosen, UI_PLAIN))
        json_object_del(config, "interior_material");
    for (uint32_t i = 0; (name = sunder_model_get_name(model, SUNDER_MODEL_MATERIALS, i)); i++) {
        ui_push_id(i);
        if (*name && ui_selectable(name, false, UI_PLAIN))
            json_object_set_new(config, "interior_material", json_string(name));
        ui_pop_id();
    }
    ui_end_combo();
}

static void draw_material_section(editor_state *editor, json_t *config)
{
    const char *choices[1 + MAX_MATERIALS] = {"(none)"}, **names = choices + 1, *render_material;
    list_materials(config, names);
    if (form_choice(config, "material", "Material",
                    "Chooses how it breaks. With none, it is concrete in uniform cells.", choices)) {
        if (strcmp(json_text_at(config, "material"), choices[0]) == 0)
            json_object_del(config, "material");
        json_object_del(config, "density");
        json_object_del(config, "interior_color");
    }
    const json_t *defined =
        json_object_get(json_object_get(config, "materials"), json_text_at(config, "material"));
    sunder_material preset = sunder_material_default();
    const char *base = json_text_at(defined, "base");
    sunder_material_preset(NULL, *base ? base : json_text_at(config, "material"), &preset);
    form_number(config, "strength", "Strength",
                "Times the material's. What would fall under its own weight is made strong enough to stand.",
                1, 0.01, 100, "%.2f x");
    form_number(config, "density", "Density", NULL, json_number_or(defined, "density", preset.density), 100,
                10000, "%.0f kg/m3");
    form_color(config, "interior_color", "Inside", "The colour of cut faces.",
               *json_text_at(config, "interior_texture") ? (float[]){1, 1, 1, 1} : preset.interior_color, 4);
    draw_picture_row(editor, config, "interior_texture", "Inside texture",
                     "For cut faces, in place of the material's.");
    draw_picture_row(editor, config, "interior_normal_texture", "Inside normals",
                     "A normal map for cut faces.");
    const sunder_model *model = editor->preview->bake->source->model;
    if (sunder_model_get_info(model)->material_count <= 1)
        return;
    draw_interior_material_row(config, model);
    ui_text(UI_DIM, "By the model's materials:");
    for (uint32_t i = 0; (render_material = sunder_model_get_name(model, SUNDER_MODEL_MATERIALS, i)); i++) {
        ui_push_id(i);
        if (*render_material)
            draw_rule_row(config, render_material, names);
        ui_pop_id();
    }
}

static void draw_anchor_box(json_t *config, size_t index, double step)
{
    json_t *corners = json_array_get(json_object_get(config, "anchor_boxes"), index);
    for (size_t corner = 0; corner < 2; corner++) {
        double values[3];
        for (size_t k = 0; k < 3; k++)
            values[k] = json_number_value(json_array_get(corners, 3 * corner + k));
        bool changed = ui_numbers(corner ? "to" : "Box from", values, 3, step);
        for (size_t k = 0; changed && k < 3; k++)
            json_array_set_new(corners, 3 * corner + k, json_short_number(values[k]));
    }
    if (ui_button("Remove box", false, 0))
        json_remove_item(config, "anchor_boxes", index);
}

static void draw_anchor_section(json_t *config, sunder_box bounds)
{
    static const char *const SIDES[] = {"bottom", "left", "back", "top", "right", "front"};
    for (size_t i = 0; i < COUNT_OF(SIDES); i++) {
        bool is_anchored = json_has_name(config, "anchor", SIDES[i]);
        if (ui_grid_button(SIDES[i], is_anchored, i, 3))
            json_set_name(config, "anchor", SIDES[i], !is_anchored);
    }
    for (size_t i = 0; i < json_array_size(json_object_get(config, "anchor_boxes")); i++) {
        ui_push_id(i);
        draw_anchor_box(config, i, box_radius(bounds) / 200);
        ui_pop_id();
    }
    dvec3 low = bounds.min, middle = box_centre(bounds);
    const double corners[6] = {low.x, low.y, low.z, middle.x, middle.y, bounds.max.z};
    if (ui_button("Add a box", false, 1))
        json_array_append_new(json_ensure_array(config, "anchor_boxes"), json_short_numbers(corners, 6));
    ui_tooltip("The ground also holds whatever surface lies inside it.");
}

static void draw_model_section(json_t *config, sunder_box bounds)
{
    static const char *const COLLIDERS[] = {"khr", "omi", "none", NULL};
    double size = 2 * box_radius(bounds);
    form_number(config, "scale", "Scale", "0.001 for a model in millimetres.", 1, 0.001, 100, "%.3f x");
    form_number(config, "thickness", "Sheets", "The thickness that open surfaces get.", size / 100,
                size / 1000, size / 9, "%.4f m");
    form_number(config, "max_colliders", "Hulls", "The most that a concave chunk gets.", 4, 1, 16, "%.0f");
    form_choice(config, "colliders", "glTF physics",
                "The extensions that hold the colliders. Godot reads omi.", COLLIDERS);
}

static void draw_summary(const editor_state *editor)
{
    const sunder_breakable *breakable = editor->preview->bake->breakable;
    const sunder_breakable_info *info = sunder_breakable_get_info(breakable);
    dvec3 size = box_extent(editor->preview->scene.bounds);
    double mass = 0;
    uint32_t anchors = 0;
    for (uint32_t i = 0; i < info->chunk_count; i++)
        mass += sunder_breakable_get_chunk(breakable, i)->mass;
    for (uint32_t i = 0; i < info->bond_count; i++)
        anchors += sunder_breakable_get_bond(breakable, i)->b == SUNDER_GROUND;
    ui_text(UI_DIM, "%u chunks, %u bonds, %u anchors\n%.3g x %.3g x %.3g m, %.3g %s", info->chunk_count,
            info->bond_count - anchors, anchors, size.x, size.y, size.z, mass < 1000 ? mass : mass / 1000,
            mass < 1000 ? "kg" : "t");
}

void prop_panel(editor_state *editor, json_t *config)
{
    sunder_box bounds = editor->preview->bake->source->bounds;
    double factor = json_number_or(config, "scale", 1);
    bounds = (sunder_box){scale(bounds.min, factor), scale(bounds.max, factor)};
    if (editor->preview->bake->breakable)
        draw_summary(editor);
    if (ui_section("Fracture", true))
        draw_pattern_section(editor, config, bounds);
    if (ui_section("Anchors", true))
        draw_anchor_section(config, bounds);
    if (ui_section("Substance", true))
        draw_material_section(editor, config);
    if (ui_section("Size and colliders", true))
        draw_model_section(config, bounds);
}
